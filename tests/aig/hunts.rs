//! The search for bad states.

use std::path::Path;

use gatesmith::aiger::{Aig, Cycle, Lit, Trit, Witness};
use gatesmith::prelude::*;
use gatesmith::sim::aig::{Cpu, RandomRun, Vectors};
use gatesmith::synth::{Exported, export};
use gatesmith::verify::{Findings, Hunt, coverage};
use rand::prelude::*;
use serde_json::json;

use crate::common::{Aby, aby, adhoc, gatesmith, printed, tool};
use crate::mutants::parts;
use crate::support::{Sample, assert_refused, circuit, failed, model, rng};

fn checks(widths: [u32; 2], build: impl Fn(&Module, Aby)) -> Aig {
    let design = adhoc(aby(widths[0], widths[1], 1), |m, io: Aby| {
        io.y.drive(io.a.eq(0) & io.b.eq(0));
        build(m, io);
    });
    export(&elaborate(&design).unwrap(), Exported::Checks).unwrap()
}

/// The checker of witnesses must confirm each property, in the cycle that the hunt gave.
#[track_caller]
fn confirmed<'a>(aig: &Aig, hunt: &Hunt<'a>, cpu: Cpu) -> Findings<'a> {
    let findings = hunt.run(cpu).unwrap();
    let text =
        String::from_iter(findings.counterexamples().unwrap().iter().map(|it| it.to_string()));
    if !findings.reached.is_empty() {
        let claims = Witness::parse(text.as_bytes(), aig).unwrap().check();
        assert_eq!(claims.len(), findings.reached.len());
        for reached in &findings.reached {
            let claim = claims.iter().find(|claim| claim.property == reached.property).unwrap();
            assert_eq!((claim.confirmed, claim.cycle), (Some(true), Some(reached.cycle as usize)));
        }
    }
    findings
}

#[track_caller]
fn shortest(aig: &Aig, hunt: &Hunt) -> Option<Vec<Cycle>> {
    let run = confirmed(aig, hunt, Cpu::new()).shortest_counterexample().unwrap()?;
    Some(run.trace(aig).collect())
}

#[test]
fn what_random_circuits_reach_is_real_and_the_same_on_any_vectors() {
    let mut count = 0;
    for seed in 0..120 {
        let rng = &mut rng(seed);
        let mut parts = parts(&circuit(rng, 80, 12));
        let variables = parts.first_gate_var() + parts.gates.len();
        let mut any = || Lit::new(rng.random_range(0..variables), rng.random());
        parts.bad = Vec::from_iter((0..8).map(|_| any()));
        parts.constraints = Vec::from_iter((0..seed % 3).map(|_| any()));
        let aig = Aig::from(parts);
        let run = RandomRun::new(70, [1, 33, 1500][seed as usize / 3 % 3]).seed(seed);
        let hunt = Hunt::new(&aig, run).steer_every(1 + seed % 5);
        let found = confirmed(&aig, &hunt, Cpu::new().threads(2));
        let plainest = hunt.run(Cpu::new().threads(1).vectors(Vectors::Portable)).unwrap();
        assert_eq!(json!(found), json!(plainest), "seed {seed}");
        count += found.reached.len();
    }
    assert!(count > 400, "{count}");
}

#[test]
fn with_no_steering_it_reaches_what_the_model_does_under_the_same_inputs() {
    for seed in 0..40 {
        let mut parts = parts(&circuit(&mut rng(seed), 80, 12));
        // Inputs that no property needs are not drawn.
        parts.bad = Vec::from_iter((0..=parts.inputs).map(|var| Lit::new(var, false)));
        parts.bad.extend(parts.outputs.clone());
        let aig = Aig::from(parts);
        let run = RandomRun::new(12, 35).seed(seed);
        let traces =
            Vec::from_iter((0..35).map(|it| model(&aig, &run.stimulus(&aig, it), Trit::Zero)));
        let first = |bad: usize| {
            let mut places = (0..12).flat_map(|cycle| (0..35).map(move |pattern| (cycle, pattern)));
            let place =
                places.find(|&(cycle, pattern)| traces[pattern][cycle].bad[bad] == Trit::One);
            place.map(|(_, pattern)| (bad, pattern as u64))
        };
        let found = Hunt::new(&aig, run).steer_every(0).starting_at_zero().run(Cpu::new()).unwrap();
        let found = Vec::from_iter(found.reached.iter().map(|it| (it.index, it.pattern)));
        assert_eq!(found, Vec::from_iter((0..aig.bad().len()).filter_map(first)), "seed {seed}");
    }
}

#[test]
fn steering_opens_a_lock_that_chance_does_not() {
    let lock = checks([5, 1], |m, io| {
        let stage = m.reg(bits(5)).init(0);
        stage.next(io.a.eq(stage ^ 21).mux(stage + 1, 0));
        m.assert("it stays shut", stage.ne(20));
    });
    let hunt = Hunt::new(&lock, RandomRun::new(200, 4096));
    assert!(shortest(&lock, &hunt).unwrap().len() > 20);
    assert!(shortest(&lock, &hunt.steer_every(0)).is_none());
}

#[test]
fn constraints_are_kept_even_where_chance_would_never_keep_them() {
    let aig = checks([32, 32], |m, io| {
        let count = m.reg(bits(8)).init(0);
        let before = m.reg(bits(32)).init(0);
        count.next(count + 1);
        before.next(io.b);
        m.assume("a follows b", io.a.eq(before));
        m.assert("it ends", count.ne(100));
        m.assert("it is what was assumed", io.a.eq(before));
    });
    let found = confirmed(&aig, &Hunt::new(&aig, RandomRun::new(150, 64)), Cpu::new());
    assert_eq!(Vec::from_iter(found.reached.iter().map(|it| (it.index, it.cycle))), [(0, 100)]);
}

#[test]
fn patterns_that_break_a_constraint_a_cycle_later_are_replaced() {
    let aig = checks([3, 1], |m, io| {
        let count = m.reg(bits(8)).init(0);
        let before = m.reg(bits(3)).init(0);
        count.next(count + 1);
        before.next(io.a);
        m.assume("it was small", before.lt(3));
        m.assert("it ends", count.ne(200));
    });
    let hunt = Hunt::new(&aig, RandomRun::new(260, 256)).steer_every(0);
    assert_eq!(shortest(&aig, &hunt).unwrap().len(), 201);
}

#[test]
fn inputs_are_held_scripted_and_biased() {
    let aig = checks([8, 40], |m, io| {
        let count = m.reg(bits(10)).init(0);
        count.next(count + 1);
        m.assert("it ends", count.ne(999) | (io.a.eq(7) & io.b.eq(7)));
    });
    let hunt = || Hunt::new(&aig, RandomRun::new(1000, 1));
    let [a, b] = ["a", "b"].map(|name| gatesmith::aiger::Names::new(&aig).find(name).unwrap());

    let scripted =
        hunt().script("a", &["1", "0xfe", "x", "-1"]).unwrap().hold("b[0]", "1").unwrap();
    let trace = shortest(&aig, &scripted).unwrap();
    assert_eq!([0, 1, 3, 999].map(|cycle| a.text(&trace[cycle])), ["0x01", "0xfe", "0xff", "0xff"]);
    assert!(trace.iter().all(|cycle| b.bits(cycle)[0] == Trit::One));

    for probability in [0.0, 0.01, 0.3, 0.5, 0.9, 1.0] {
        let trace = shortest(&aig, &hunt().bias("b", probability).unwrap()).unwrap();
        let high = trace.iter().flat_map(|cycle| b.bits(cycle)).filter(|&bit| bit == Trit::One);
        let error = high.count() as f64 / 40_000.0 - probability;
        let spread = (probability * (1.0 - probability) / 40_000.0).sqrt();
        assert!(error.abs() <= 5.0 * spread, "{probability} is off by {error}");
    }
}

#[test]
fn patterns_too_many_to_run_together_take_turns() {
    let aig = checks([24, 1], |m, io| m.assert("it is never so", io.a.ne(0x5a_c391)));
    let run = RandomRun::new(1, 1 << 27);
    let found = confirmed(&aig, &Hunt::new(&aig, run), Cpu::new());
    let pattern = found.reached[0].pattern;
    assert!(pattern > 1 << 22 && found.patterns < run.patterns, "{pattern}");
    let missed = |patterns| coverage(&aig, RandomRun::new(1, patterns), Cpu::new()).unwrap().missed;
    assert!(missed(pattern + 1).len() < missed(pattern).len());
}

#[test]
fn uninitialised_latches_start_at_random_unless_told_otherwise() {
    let aig = Aig::parse(b"aag 3 0 2 0 1 1\n2 2 2\n4 4 4\n6\n6 2 4\n").unwrap();
    let hunt = Hunt::new(&aig, RandomRun::new(3, 64));
    assert_eq!(shortest(&aig, &hunt).unwrap()[0].state, [Trit::One; 2]);
    assert!(shortest(&aig, &hunt.starting_at_zero()).is_none());
}

/// Whether ABC's simulator finds the output high under the inputs of a witness.
pub(crate) fn abc_confirms(circuit: &Path, witness: &Path) -> bool {
    let folder = witness.parent().unwrap();
    let text = std::fs::read_to_string(witness).unwrap();
    let inputs = Vec::from_iter(text.lines().skip(3).take_while(|&line| line != "."));
    std::fs::write(folder.join("inputs.txt"), inputs.concat() + "\n").unwrap();
    let unrolled = format!("read {}; frames -i -F {}; orpos", circuit.display(), inputs.len());
    let script = format!("{unrolled}; sim -A inputs.txt");
    let said = tool(folder, "yosys-abc", ["-c", &script]);
    assert!(said.contains("assert"), "{said}");
    !said.contains("did not assert")
}

#[test]
fn the_command_writes_a_witness_that_abc_confirms_and_a_waveform() {
    let mut parts = parts(&Aig::parse(include_bytes!("../fixtures/counter.aag")).unwrap());
    parts.outputs.drain(..2);
    parts.symbols.retain(|_, name| name == "enable");
    let sample = Sample::new(&Aig::from(parts).to_binary(), "");
    let [circuit, witness, vcd] = ["c.aig", "c.wit", "c.vcd"].map(|name| sample.file(name));
    std::fs::copy(sample.circuit(), &circuit).unwrap();
    let paths: [&Path; 5] = [&circuit, "-o".as_ref(), &witness, "--vcd".as_ref(), &vcd];
    let found = failed("aig hunt --script enable=0,0,1 --show latches,o0", &paths);
    assert_eq!(
        found["reached"],
        json!([{"property": "b0", "name": null, "cycle": 5, "pattern": 0}])
    );
    let text = std::fs::read_to_string(&witness).unwrap();
    assert_eq!(text, "1\nb0\n00\n0\n0\n1\n1\n1\n1\n.\n");
    assert!(std::fs::read_to_string(&vcd).unwrap().contains("$var wire 2 ! latches $end"));
    assert!(gatesmith("aig check", &[&circuit, &witness]).status.success());
    assert!(abc_confirms(&circuit, &witness));
    std::fs::write(&witness, text.replace("1\n.", "0\n.")).unwrap();
    assert!(!abc_confirms(&circuit, &witness));

    let nothing = gatesmith("aig hunt --hold enable=0", &paths);
    assert!(nothing.status.success() && printed(&nothing).contains("c.wit is as it was"));
}

#[test]
fn a_hunt_that_the_constraints_cut_short_says_so() {
    // The constraint is that the latch is low, and it rises after a cycle. Or it is false.
    for circuit in ["aag 1 0 1 0 0 1 1\n2 1\n2\n3\n", "aag 1 1 0 0 0 1 1\n2\n2\n0\n"] {
        let sample = Sample::new(circuit.as_bytes(), "");
        let output = gatesmith("aig hunt --cycles 9", &[&sample.circuit()]);
        assert!(output.status.success());
        assert!(printed(&output).contains("every pattern broke a constraint"));
    }
}

#[test]
fn what_cannot_be_hunted_is_refused() {
    let counter = Path::new("tests/fixtures/counter.aag");
    for (flags, cause) in [
        ("--hold enabel=0", "there is no input `enabel`; the circuit has `enable`"),
        ("--hold enable=2", "`2` for `enable` does not fit in 1 bit"),
        ("--hold enable", "expected a name, `=` and a value"),
        ("--hold enable=0 --script i0=1,0", "\"enable\" is held or scripted twice"),
        ("--bias enable=1.5", "no probability"),
        ("--bias enable=NaN", "no probability"),
        ("--bias enable=10%", "such as 0.01"),
        ("--show carry", "add --vcd"),
    ] {
        assert_refused(&format!("aig hunt {flags}"), &[counter], cause);
    }
    let sample = Sample::new(b"aag 1 1 0 0 0 0 0 1\n2\n1\n2\n", "");
    assert_refused("aig hunt", &[&sample.circuit()], "justice properties are not hunted for");
}
