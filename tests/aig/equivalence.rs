//! Comparisons of two circuits.

use std::path::Path;
use std::time::Duration;

use gatesmith::aiger::{Aig, Lit, Parts, Stimulus, SymbolKind, Trit, Witness};
use gatesmith::prelude::*;
use gatesmith::sim::aig::Cpu;
use gatesmith::synth::{Exported, export};
use gatesmith::verify::{Comparison, Equivalence, Matching, Status};
use rand::prelude::*;
use serde_json::json;

use crate::common::{Aby, aby, adhoc, gatesmith, json, printed};
use crate::mutants::{mutant, parts};
use crate::support::{Sample, assert_refused, circuit, failed, model, rng, trace};

fn function(width: u32, of: impl Fn(&Module, Sig, Sig) -> Sig) -> Aig {
    let design = adhoc(aby(width, width, width), |m, io: Aby| io.y.drive(of(m, io.a, io.b)));
    export(&elaborate(&design).unwrap(), Exported::Outputs).unwrap()
}

fn observed(aig: &Aig, stimulus: &Stimulus) -> Vec<Vec<Trit>> {
    model(aig, stimulus, Trit::Zero).iter().map(|cycle| cycle.observed()).collect()
}

/// A difference must be a witness of the miter.
#[track_caller]
fn compare(equivalence: Equivalence) -> Comparison {
    let comparison = equivalence.run(Cpu::new()).unwrap();
    assert_eq!(comparison.difference.is_some(), comparison.status == Status::Different);
    if let Some(difference) = &comparison.difference {
        let text = difference.counterexample.to_string();
        let claims = Witness::parse(text.as_bytes(), &comparison.miter).unwrap().check();
        assert_eq!((claims[0].confirmed, claims[0].cycle), (Some(true), Some(difference.cycle)));
    }
    comparison
}

/// The same function, with `a & b` as `a & !(a & !b)` here and there.
fn rewritten(rng: &mut impl Rng, aig: &Aig) -> Aig {
    let mut parts = parts(aig);
    parts.gates.clear();
    let mut image = Vec::from_iter((0..aig.first_gate_var()).map(|var| Lit::new(var, false)));
    for operands in aig.gates() {
        let [a, mut b] = operands.map(|lit| lit.within(&image));
        let mut and = |both| {
            parts.gates.push(both);
            Lit::new(aig.first_gate_var() + parts.gates.len() - 1, false)
        };
        if rng.random() {
            b = !and([a, !b]);
        }
        image.push(and([a, b]));
    }
    let Parts { latches, resets, outputs, bad, .. } = &mut parts;
    let next = latches.iter_mut().map(|latch| &mut latch.next);
    next.chain(resets.values_mut())
        .chain(outputs)
        .chain(bad)
        .for_each(|lit| *lit = lit.within(&image));
    parts.into()
}

#[test]
fn the_verdict_on_random_circuits_is_that_of_trying_every_input() {
    let mut counts = [0, 0];
    for seed in 0..160 {
        let rng = &mut rng(seed);
        let first = circuit(rng, 40, if seed % 2 == 0 { 0 } else { 5 });
        if first.outputs().is_empty() {
            continue;
        }
        let second = rewritten(rng, &first);
        assert_eq!(compare(Equivalence::new(&first, &second)).status, Status::Equivalent);

        // A changed input keeps reset functions free of cycles.
        let second = mutant(rng, &second);
        let inputs = first.inputs();
        let cycles = if first.latches().is_empty() { 1 } else { 8 / inputs.max(1) };
        let stimulus = |bits: usize| {
            Stimulus::from_fn(inputs, cycles, |cycle, input| {
                bits >> (cycle * inputs + input) & 1 == 1
            })
        };
        let mut all = (0..1 << (inputs * cycles)).map(stimulus);
        let differs = all.any(|it| observed(&first, &it) != observed(&second, &it));
        let status =
            compare(Equivalence::new(&first, &second).cycles(cycles as u64).patterns(1)).status;
        assert_eq!(
            status,
            if differs { Status::Different } else { Status::Equivalent },
            "seed {seed}"
        );
        counts[usize::from(differs)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}

#[test]
fn the_solver_proves_an_identity_and_finds_the_one_input_that_breaks_another() {
    let sum = function(32, |_, a, b| a + b);
    let by_carries = function(32, |_, a, b| (a ^ b) + ((a & b) << 1));
    assert_eq!(compare(Equivalence::new(&sum, &by_carries)).status, Status::Equivalent);

    let needle = |a: Sig, b: Sig| a.eq(0x9e37_79b9u32) & (a + b).eq(0x1234_5678);
    let wrong = function(32, |_, a, b| needle(a, b).mux(a, a + b));
    let difference = compare(Equivalence::new(&sum, &wrong)).difference.unwrap();
    assert_eq!((&*difference.output, difference.values), ("y[0]", [false, true]));
}

#[test]
fn a_proof_that_runs_out_of_time_is_undecided() {
    let [ab, ba] = [function(32, |_, a, b| a * b), function(32, |_, a, b| b * a)];
    let hasty = Equivalence::new(&ab, &ba).time_limit(Duration::from_millis(200));
    assert_eq!(compare(hasty).status, Status::Undecided);
}

#[test]
fn a_bound_ends_just_before_or_just_after_a_deep_difference() {
    let plain = function(24, |_, a, _| a);
    let late = function(24, |m, a, b| {
        let count = m.reg(bits(6)).init(0);
        let was_keyed = m.reg(bit()).init(0);
        count.next(count.eq(63).mux(count, count + 1));
        was_keyed.next(was_keyed | (count.eq(3) & (a + b).eq(0x5a_c391) & a.eq(0x37_79b9)));
        (was_keyed & count.eq(40)).mux(!a, a)
    });
    let verdict = |equivalence| {
        let Comparison { status, cycles, difference, .. } = compare(equivalence);
        (status, cycles, difference.map(|difference| difference.cycle))
    };
    let both = || Equivalence::new(&plain, &late).patterns(64);
    assert_eq!(verdict(both().cycles(40)), (Status::Equivalent, Some(40), None));
    assert_eq!(verdict(both().cycles(41)), (Status::Different, None, Some(40)));
    assert_eq!(verdict(both()), (Status::Undecided, Some(32), None));
}

/// `y = a & !b` and `z = a`, and the same with both lists of ports reversed.
const PORTS: &[u8] = b"aag 3 2 0 2 1\n2\n4\n6\n2\n6 2 5\ni0 a\ni1 b\no0 y\no1 z\n";
const REVERSED: &[u8] = b"aag 3 2 0 2 1\n2\n4\n4\n6\n6 4 3\ni0 b\ni1 a\no0 z\no1 y\n";

#[test]
fn ports_are_paired_by_name_or_by_order() {
    let [first, second] = [PORTS, REVERSED].map(|text| Aig::parse(text).unwrap());
    let both = || Equivalence::new(&first, &second);
    assert_eq!(compare(both()).status, Status::Equivalent);
    assert_eq!(compare(both().matching(Matching::Order)).status, Status::Different);

    let changed = |change: &dyn Fn(&mut Parts)| {
        let mut parts = parts(&first);
        change(&mut parts);
        let result = Equivalence::new(&first, &parts.into()).run(Cpu::new());
        result.map_or_else(
            |error| error.to_string(),
            |it| format!("{:?} {:?}", it.status, it.matched_by),
        )
    };
    let rename = |kind, name: &str| changed(&|it| drop(it.symbols.insert((kind, 1), name.into())));
    assert_eq!(changed(&|parts| parts.symbols.clear()), "Equivalent Order");
    assert_eq!(rename(SymbolKind::Input, "c"), "Equivalent Order");
    let moved = changed(&|parts| {
        parts.symbols.insert((SymbolKind::Input, 0), "c".into());
        parts.symbols.insert((SymbolKind::Input, 1), "a".into());
    });
    assert!(moved.starts_with("only the first circuit's inputs have \"b\""), "{moved}");
    assert!(
        changed(&|parts| parts.bad.push(Lit::FALSE)).ends_with("the first has 0, and the second 1")
    );

    let with_clock = b"aag 4 3 0 2 1\n2\n4\n6\n8\n4\n8 4 7\ni0 clk\ni1 a\ni2 b\no0 y\no1 z\n";
    let with_clock = Aig::parse(with_clock).unwrap();
    assert_eq!(compare(Equivalence::new(&first, &with_clock)).status, Status::Equivalent);
    assert_eq!(compare(Equivalence::new(&with_clock, &first)).status, Status::Equivalent);
}

#[test]
fn the_command_gives_a_difference_with_its_input() {
    let sample = Sample::new(PORTS, "");
    let [other, witness, miter, vcd] =
        ["b.aag", "d.wit", "m.aig", "d.vcd"].map(|it| sample.file(it));
    std::fs::write(&other, REVERSED).unwrap();
    let first = sample.circuit();
    assert_eq!(json("aig equiv", &[&first, &other])["status"], "equivalent");

    let wrong = String::from_utf8(REVERSED.to_vec()).unwrap().replace("6 4 3", "6 4 4");
    std::fs::write(&other, wrong).unwrap();
    let flags = ["-o", "--miter", "--vcd"].map(Path::new);
    let result = failed(
        "aig equiv",
        &[&first, &other, flags[0], &witness, flags[1], &miter, flags[2], &vcd],
    );
    assert_eq!(result["status"], "different");
    assert_eq!(
        result["difference"],
        json!({"output": "y", "cycle": 0, "values": [0, 1], "inputs": ["11"]})
    );
    assert!(gatesmith("aig check", &[&miter, &witness]).status.success());
    assert_eq!(
        [&first, &other].map(|it| trace(it, &vcd, "--show y")),
        ["cycle  y\n0      0\n", "cycle  y\n0      1\n"]
    );

    let table = printed(&gatesmith("aig equiv", &[&first, &other, flags[0], &sample.stimulus()]));
    assert!(
        table.contains("y is 0 in A and 1 in B, in cycle 0") && table.contains("a=1, b=1"),
        "{table}"
    );
    assert_eq!(std::fs::read_to_string(sample.stimulus()).unwrap(), "11\n");
    assert_refused("aig equiv", &[&first, &other, flags[1], &other], "named twice");
    assert_refused("aig equiv --cycles 0", &[&first, &other], "--cycles is from 1");
}
