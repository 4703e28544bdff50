//! Options, arguments, and the C compiler as the oracle.

use std::path::{Path, PathBuf};
use std::process::Output;

use gatesmith::designs::alu::{
    Costs, Cutset, Driver, Fabric, Heuristic, PlanOptions, Program, Results, Values, Variable,
};
use gatesmith::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{attempt, printed, start, tool};
use crate::loops::Case;

pub(crate) const HEURISTICS: [Heuristic; 3] =
    [Heuristic::Match, Heuristic::Space, Heuristic::Optimal];

pub(crate) fn options(change: impl FnOnce(&mut PlanOptions)) -> PlanOptions {
    let mut options = PlanOptions::default();
    change(&mut options);
    options
}

pub(crate) fn reconfiguring_at(time: f64) -> Costs {
    Costs::default().with_reconfiguration(time).unwrap()
}

/// As in `S1 S2 {<*,20>}; S3 {<+,9>}`.
pub(crate) fn shown(cutsets: &[Cutset]) -> String {
    let show =
        |cutset: &Cutset| format!("{} {}", cutset.statements.join(" "), cutset.configuration);
    Vec::from_iter(cutsets.iter().map(show)).join("; ")
}

/// Every heuristic, with and without transformations, and the fabric's own costs.
pub(crate) fn every_way(fabric: &Fabric) -> Vec<PlanOptions> {
    let ways = [
        (Heuristic::Match, true, reconfiguring_at(1.0)),
        (Heuristic::Match, false, Costs::default()),
        (Heuristic::Space, true, Costs::of_fabric(fabric)),
        (Heuristic::Optimal, true, Costs::of_fabric(fabric).with_reconfiguration(2.0).unwrap()),
    ];
    let way = |(heuristic, transform, costs)| {
        options(|o| {
            (o.space, o.heuristic, o.transform, o.costs) =
                (fabric.units(), heuristic, transform, costs)
        })
    };
    ways.map(way).into()
}

/// A [random function](crate::random::function), with the lengths that it needs.
pub(crate) fn in_all_of_c(seed: u64) -> Case {
    let text = crate::random::function(seed, 1 + seed as usize % 8, [6, 14, 40][seed as usize % 3]);
    Case::new(&text, &["a", "b", "c", "d", "e"].map(|array| (array, 256)))
}

fn parameters(program: &Program) -> impl Iterator<Item = &Variable> {
    program.variables().iter().filter(|variable| variable.is_parameter)
}

/// Numbers of every magnitude but 0 and -1, by which C cannot always divide. Each array has two
/// more than the function uses, to show that they stay, unless the case gives its length.
pub(crate) fn arguments(case: &Case, program: &Program) -> Values {
    let mut rng = ChaCha8Rng::seed_from_u64(case.text.len() as u64);
    let mut number = || match rng.random::<i32>() >> rng.random_range(0..30) {
        0 | -1 => i32::MIN,
        other => other,
    };
    let values = parameters(program).map(|Variable { name, length, is_array, element, .. }| {
        let count = match (is_array, case.sizes.get(name)) {
            (false, Some(&size)) => return (name.clone(), vec![size]),
            (false, None) => 1,
            (true, given) => given.map_or(length + 2, |&length| length as u64),
        };
        (name.clone(), (0..count).map(|_| element.to_word(number() as u64)).collect())
    });
    values.collect()
}

const PRELUDE: &str = "#include <stdint.h>
#include <stdio.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(a) ((a) < 0 ? -(a) : (a))
";

/// For each call: the elements of its arrays, and then its result if it has one.
pub(crate) fn compiled_by_cc(calls: &[(&Case, &Program, &Values)]) -> Vec<Vec<i32>> {
    let mut functions = PRELUDE.to_owned();
    let mut main = String::new();
    for (index, (case, program, values)) in calls.iter().enumerate() {
        functions += &format!("#define {0} f{index}\n{1}\n#undef {0}\n", case.name, case.text);
        let mut passed = Vec::new();
        let mut prints = String::new();
        main += "{\n";
        for Variable { name, is_array, element, .. } in parameters(program) {
            let list = Vec::from_iter(values[name].iter().map(i32::to_string)).join(",");
            main += &format!("static {element}_t {name}[] = {{{list}}};\n");
            passed.push(if *is_array { format!("(void *){name}") } else { format!("*{name}") });
            let count = if *is_array { values[name].len() } else { 0 };
            prints += &format!("for (int _ = 0; _ < {count}; _++) printf(\"%d \", {name}[_]);\n");
        }
        let call = format!("f{index}({})", passed.join(", "));
        let returns = case.text.contains("return");
        main += &match returns {
            true => format!("int _result = {call};\n{prints}printf(\"%d\\n\", _result);\n}}\n"),
            false => format!("{call};\n{prints}puts(\"\");\n}}\n"),
        };
    }
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "oracle.c", format!("{functions}int main(void) {{\n{main}}}\n"));
    tool(folder.path(), "cc", ["-std=c11", "-fwrapv", "-w", "oracle.c", "-o", "oracle"]);
    let said = tool(folder.path(), folder.path().join("oracle").to_str().unwrap(), [""; 0]);
    said.lines().map(|line| line.split_whitespace().map(|n| n.parse().unwrap()).collect()).collect()
}

/// What a run gave, in the order of [`compiled_by_cc`].
pub(crate) fn outputs(program: &Program, found: &Results) -> Vec<i32> {
    let arrays = parameters(program).filter(|variable| variable.is_array);
    let elements = arrays.flat_map(|array| found.values[&array.name].iter().copied());
    elements.chain(found.result).collect()
}

/// Runs each case, planned in each way, on one piece of hardware. Each must give what the C
/// compiler does, in the cycles predicted. Returns the runs of each case.
pub(crate) fn agree(
    cases: &[Case],
    ways: &[PlanOptions],
    fabric: &Fabric,
    engine: Engine,
) -> Vec<Vec<Results>> {
    let compile = |case: &Case| {
        Vec::from_iter(ways.iter().map(|way| case.plan(way).compile(fabric).unwrap()))
    };
    let programs = Vec::from_iter(cases.iter().map(compile));
    let firsts = || cases.iter().zip(&programs).map(|(case, programs)| (case, &programs[0]));
    let values = Vec::from_iter(firsts().map(|(case, program)| arguments(case, program)));
    let calls =
        Vec::from_iter(firsts().zip(&values).map(|((case, first), values)| (case, first, values)));
    let expected = compiled_by_cc(&calls);

    let circuit = elaborate(fabric).unwrap();
    let mut sim = start(&circuit, engine);
    let mut driver = Driver::new(fabric, &mut sim, circuit.io()).unwrap();
    let mut run = |index: usize, way: usize| {
        let program = &programs[index][way];
        let context = format!("{:?}\n{}", ways[way], cases[index].text);
        let found =
            driver.run(program, &values[index]).unwrap_or_else(|e| panic!("{e}: {context}"));
        assert!(outputs(program, &found) == expected[index], "case {index}: {context}");
        match program.is_in_dram() {
            true => assert!(found.cycles >= program.predicted_cycles(), "{context}"),
            false => assert_eq!(found.cycles, program.predicted_cycles(), "{context}"),
        }
        found
    };
    (0..cases.len()).map(|index| (0..ways.len()).map(|way| run(index, way)).collect()).collect()
}

pub(crate) fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(folder.join(name), contents).unwrap();
    folder.join(name)
}

/// Runs `gatesmith` in a folder, with arguments split at spaces.
pub(crate) fn gatesmith_in(folder: &Path, arguments: &str) -> Output {
    attempt(folder, env!("CARGO_BIN_EXE_gatesmith"), arguments.split_whitespace())
}

#[track_caller]
pub(crate) fn assert_refused(output: Output, cause: &str) {
    let said = printed(&output);
    assert!(output.status.code() == Some(2) && output.stdout.is_empty(), "{cause}: {said}");
    assert!(said.contains(cause), "expected {cause:?} in {said}");
}
