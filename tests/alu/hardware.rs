//! The simulated fabric against the C compiler.

use gatesmith::designs::alu::{Costs, Driver, Fabric, Heuristic, Values};
use gatesmith::prelude::*;

use crate::common::start;
use crate::loops::{Case, everyday, livermore, random, realistic};
use crate::support::{
    agree, compiled_by_cc, every_way, in_all_of_c, options, outputs, reconfiguring_at,
};

/// Three cells and two read ports, so that most operations wait their turn.
fn small() -> Fabric {
    Fabric::new(23, 4).unwrap().with_memory(4096, 1024).unwrap()
}

#[test]
fn realistic_loops_agree_under_every_heuristic() {
    let fabric = Fabric::default();
    let cases = [realistic(60, 17), livermore(33), everyday(50)].concat();
    agree(&cases, &every_way(&fabric), &fabric, Engine::Verilator);
}

fn count(usual: u64) -> u64 {
    std::env::var("GATESMITH_LOOPS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_loops_in_all_of_c_agree_on_a_small_fabric_and_the_default() {
    let cases = Vec::from_iter((0..count(40)).map(in_all_of_c));
    agree(&cases, &every_way(&small())[..3], &small(), Engine::Native);
    agree(&cases, &every_way(&Fabric::default())[1..3], &Fabric::default(), Engine::Native);
}

#[test]
fn a_statement_or_a_loop_that_is_too_long_for_a_kernel_runs_in_pieces() {
    let terms = (0..150).map(|k| format!("(a[(b[i] + {k}) & 7] ^ {k}) * b[i + {}]", k % 5));
    let statement = format!("a[(s + i) & 7] = {};", Vec::from_iter(terms).join(" - "));
    let chain = (0..120).map(|k| format!("s = s * b[i + {}] + (s >> {});", k % 3, k % 9));
    let cases =
        [statement.replace("a[(s + i) & 7]", "c[i]"), statement, chain.collect()].map(|body| {
            let heading = "int f(int s, int a[8], int b[], int c[])";
            Case::new(
                &format!("{heading} {{ for (int i = 0; i < 3; i++) {{ {body} }} return s; }}"),
                &[],
            )
        });
    let fabric = small().with_memory(512, 8192).unwrap();
    agree(&cases, &every_way(&fabric)[..1], &fabric, Engine::Native);
}

#[test]
fn what_is_left_of_an_unrolled_loop_still_stores_what_the_rest_will_load() {
    let text = "int f(int x[]) { int t[41], s = 0; t[40] = 0; for (int j = 0; j < 2; j++)
        for (int i = 0; i < 41; i++) { t[i] = x[i]; s += t[40]; } return s; }";
    let fabric = Fabric::default();
    agree(&[Case::new(text, &[])], &every_way(&fabric), &fabric, Engine::Native);
}

#[test]
fn one_program_takes_arguments_of_any_size() {
    let fabric = small();
    let circuit = elaborate(&fabric).unwrap();
    let mut sim = start(&circuit, Engine::Native);
    let mut driver = Driver::new(&fabric, &mut sim, circuit.io()).unwrap();
    let text = "int f(int n, int x[], int table[]) {
        int sum = 0; for (int i = 0; i < n; i++) sum += table[x[i]]; return sum; }";
    let program = Case::new(text, &[]).plan(&options(|o| o.space = 23)).compile(&fabric).unwrap();
    for n in [0, 1, 7, 300] {
        let table = (0..=n).map(|index| 2 * index).collect();
        let values = [("n", vec![n]), ("x", (1..=n).collect()), ("table", table)];
        let values = values.map(|(name, elements)| (name.to_owned(), elements));
        assert_eq!(driver.run(&program, &values.into()).unwrap().result, Some(n * (n + 1)));
    }
}

#[test]
fn random_loops_agree_under_every_heuristic() {
    let cases = Vec::from_iter((0..count(60)).map(|seed| random(seed, 1 + seed as usize % 8, 14)));
    let runs = agree(&cases, &every_way(&small()), &small(), Engine::Native);
    let reconfigured = runs.iter().flatten().filter(|run| run.reconfigurations > 0).count();
    assert!(reconfigured * 5 > cases.len(), "only {reconfigured} runs reconfigured");
}

#[test]
fn fabrics_of_other_shapes_agree() {
    let cases = [Case::fixture("project", &[("n", 37)]), Case::fixture("solve", &[("n", 5)])];
    for (units, lanes, unit_cycles, engine) in
        [(15, 2, 3, Engine::Icarus), (31, 8, 1, Engine::Native), (170, 64, 2, Engine::Native)]
    {
        let fabric = Fabric::new(units, lanes).unwrap().with_unit_cycles(unit_cycles);
        let fabric = fabric.unwrap().with_memory(512, 128).unwrap();
        agree(&cases, &every_way(&fabric)[..1], &fabric, engine);
    }
}

fn run(case: &Case, values: &[(&str, Vec<i32>)]) -> Result<Values, String> {
    let fabric = small();
    let values = values.iter().map(|(name, v)| (name.to_string(), v.clone()));
    let program = case.plan(&options(|o| o.space = 23)).compile(&fabric).unwrap();
    let circuit = elaborate(&fabric).unwrap();
    let mut sim = start(&circuit, Engine::Native);
    let mut driver = Driver::new(&fabric, &mut sim, circuit.io()).unwrap();
    driver.set_pause(0.3).unwrap();
    let found = driver.run(&program, &values.collect());
    found.map(|found| found.values).map_err(|error| error.to_string())
}

#[test]
fn each_operator_is_right_at_the_ends_of_its_range() {
    let edges = [0, 1, 2, 3, 7, 8, 63, 46341, 1 << 30, 0x5555_5555, i32::MAX];
    let edges = Vec::from_iter(edges.into_iter().flat_map(|edge| [edge, !edge]));
    // C cannot divide the least `int` by -1, so that pair has a test of its own.
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let (a, b): (Vec<_>, Vec<_>) = pairs.filter(|&pair| pair != (i32::MIN, -1)).unzip();
    let infix = "+ - * & | ^ == != < <= > >=".split(' ').map(|operator| format!("x {operator} y"));
    let others = "y ? x / y : 0, y ? x % y : 0, x << (y & 31), x >> (y & 31), x < y ? x : y, \
        x < y ? y : x, x / 8, x % 8, x / 1073741824, x / 7";
    let mut cases = Vec::new();
    for value in infix.chain(others.split(", ").map(String::from)) {
        for kind in ["int", "unsigned"] {
            let body = format!("{kind} x = a[i], y = b[i]; a[i] = {value};");
            let text = format!(
                "void f(int a[], int b[]) {{ for (int i = 0; i < {}; i++) {{ {body} }} }}",
                a.len()
            );
            cases.push(Case::new(&text, &[]));
        }
    }
    let fabric = small();
    let compile = |case: &Case| case.plan(&options(|o| o.space = 23)).compile(&fabric).unwrap();
    let programs = Vec::from_iter(cases.iter().map(compile));
    let values = Values::from([("a".into(), a), ("b".into(), b)]);
    let calls = Vec::from_iter(cases.iter().zip(&programs).map(|(case, it)| (case, it, &values)));
    let circuit = elaborate(&fabric).unwrap();
    let mut sim = start(&circuit, Engine::Native);
    let mut driver = Driver::new(&fabric, &mut sim, circuit.io()).unwrap();
    for (&(case, program, _), expected) in calls.iter().zip(compiled_by_cc(&calls)) {
        let found = driver.run(program, &values).unwrap();
        assert!(outputs(program, &found) == expected, "{}", case.text);
    }
}

#[test]
fn the_least_int_divided_by_minus_one_wraps() {
    let case = Case::new("void f(int a[]) { a[2] = a[0] / a[1]; a[3] = a[0] % a[1]; }", &[]);
    assert_eq!(run(&case, &[("a", vec![i32::MIN, -1, 5, 5])]).unwrap()["a"][2..], [i32::MIN, 0]);
}

#[test]
fn a_subscript_outside_its_array_is_reported_unless_its_branch_is_not_taken() {
    let text =
        "void f(int x[], int h[]) {\n for (int i = 0; i < 3; i++)\n if (x[i] != 9)\n h[x[i]]++; }";
    let count = |x: [i32; 3]| run(&Case::new(text, &[]), &[("x", x.into()), ("h", vec![0; 4])]);
    assert_eq!(count([3, 9, 3]).unwrap()["h"], [0, 0, 0, 2]);
    for outside in [[0, 1, 4], [-1, 0, 0], [0, i32::MIN, 0]] {
        assert_eq!(count(outside).unwrap_err(), "f.c:4: S2 uses an element outside the 4 of `h`");
    }
}

#[test]
fn an_argument_outside_its_type_is_refused() {
    let case = Case::new("void f(short a[]) { a[0]++; }", &[]);
    let error = run(&case, &[("a", vec![40000])]).unwrap_err();
    assert_eq!(error, "f.c:1: `a` is of int16, which does not hold 40000");
}

#[test]
fn a_division_by_zero_is_reported_at_its_line_and_a_zero_that_is_not_used_is_not() {
    let text = "void f(int a[], int b[]) {\n for (int i = 0; i < 7; i++) {\n a[i] = a[i] / 2;\n a[i] /= b[i]; } }";
    for zero in 0..8 {
        let divisors = Vec::from_iter((0..8).map(|index| i32::from(index != zero)));
        let found = run(&Case::new(text, &[]), &[("a", vec![6; 7]), ("b", divisors)]);
        let expected =
            if zero < 7 { Err("f.c:4: division by zero in S2") } else { Ok(&[3; 7][..]) };
        assert_eq!(found.as_ref().map(|found| &found["a"][..]).map_err(String::as_str), expected);
    }
}

#[test]
fn a_configuration_loads_while_the_one_before_it_runs() {
    let cycles = |trips: u32, unit_cycles| {
        let body = "a[i] *= b[i]; b[i] += a[i];";
        let text = format!(
            "void f(int a[], int b[]) {{ for (int i = 0; i < {trips}; i++) {{ {body} }} }}"
        );
        let way = [options(|o| (o.space, o.costs) = (23, reconfiguring_at(0.0)))];
        let fabric = small().with_unit_cycles(unit_cycles).unwrap();
        let run = &agree(&[Case::new(&text, &[])], &way, &fabric, Engine::Native)[0][0];
        assert_eq!(run.reconfigurations, 1);
        run.cycles
    };
    // Two cells become multipliers, and then adders again. Only a long loop hides the second change.
    assert_eq!(cycles(300, 101) - cycles(300, 1), 200);
    assert!(cycles(50, 101) - cycles(50, 1) > 300);
}

#[test]
fn the_cost_of_a_plan_under_the_fabrics_costs_is_its_cycles() {
    let fabric = small();
    for heuristic in [Heuristic::Match, Heuristic::Optimal] {
        let way = options(|o| {
            (o.space, o.heuristic, o.costs) = (23, heuristic, Costs::of_fabric(&fabric))
        });
        let case = Case::fixture("six", &[]);
        let cost = case.plan(&way).cost;
        assert_eq!(
            agree(&[case], &[way], &fabric, Engine::Native)[0][0].cycles as f64,
            cost.round()
        );
    }
}
