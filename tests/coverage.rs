//! Which arms, states and transitions a test never reached.

mod common;

use common::{Aby, aby, adhoc, json, start};
use gatesmith::dsl::elaborate_with_coverage;
use gatesmith::prelude::*;

#[derive(Clone, Copy, State)]
enum Phase {
    Idle,
    Busy,
    Done,
}

/// `a` starts it, and `b` aborts it. Each mark names the line that it is on.
struct Machine;

impl Design for Machine {
    type Io = Aby;

    fn io(&self) -> Aby {
        aby(1, 1, 1)
    }

    #[named]
    fn build(&self, m: &Module, io: Aby) {
        let phase = m.state(Phase::Idle); // declared
        m.each_state(phase, |now| match now {
            Phase::Idle => m.on(io.a, || phase.next(Phase::Busy)), // started
            Phase::Busy => phase.next(io.a.mux(Phase::Busy.lit(), Phase::Done.lit())), // finished
            Phase::Done => phase.next(Phase::Idle),                // returned
        });
        m.when(io.b & !phase.is(Phase::Done), || phase.next(Phase::Idle)); // aborted
        m.when(lit(0, 1), || phase.next(Phase::Done));
        io.y.drive(phase.is(Phase::Done));
    }
}

/// What is unreached after a cycle for each `(a, b)`, with the marks of the lines.
fn unreached(engine: Engine, inputs: &[(u8, u8)]) -> Vec<String> {
    let twice = adhoc(aby(1, 1, 1), |m, io: Aby| {
        io.drive(m.instance(&Machine));
        let idle = m.instance(&Machine);
        (idle.a, idle.b).drive((lit(0, 1), lit(0, 1)));
    });
    let mut sim = start(&elaborate_with_coverage(&twice).unwrap(), engine);
    // What happens in reset does not count.
    sim.poke("a", 1).and(sim.poke("b", 1)).and(sim.reset()).unwrap();
    for &(a, b) in inputs {
        sim.poke("a", a).and(sim.poke("b", b)).and(sim.step()).unwrap();
    }
    let lines = Vec::from_iter(include_str!("coverage.rs").lines());
    let describe = |point: gatesmith::sim::CoverPoint| {
        let line: usize = point.location.split(':').nth(1).unwrap().parse().unwrap();
        format!("{}: {}", lines[line - 1].rsplit("// ").next().unwrap(), point.name)
    };
    sim.coverage().into_iter().filter(|point| point.hits == 0).map(describe).collect()
}

#[test]
fn what_is_unreached_is_given_by_its_line() {
    let all_but_idle = [
        "declared: state Busy of `phase`",
        "declared: state Done of `phase`",
        "started: arm",
        "started: transition Idle -> Busy of `phase`",
        "finished: transition Busy -> Done of `phase`",
        "returned: transition Done -> Idle of `phase`",
        "aborted: arm",
        "aborted: transition Busy -> Idle of `phase`",
    ];
    assert_eq!(unreached(Engine::Native, &[(0, 0)]), all_but_idle);
    let one_round = [(1, 0), (1, 0), (0, 0), (0, 0)];
    for &engine in Engine::ALL {
        assert_eq!(unreached(engine, &one_round), all_but_idle[6..], "{engine}");
    }
    // An assignment that a later one overrides is no transition.
    assert!(unreached(Engine::Native, &[(1, 1)]).contains(&all_but_idle[3].to_owned()));
    assert_eq!(unreached(Engine::Native, &[&one_round[..], &[(1, 0), (1, 1)]].concat()), [""; 0]);
}

#[test]
fn logic_with_no_clock_gets_none_and_its_arms_are_counted() {
    let decoder = adhoc(aby(2, 0, 2), |m, io: Aby| {
        m.switch(io.a)
            .case(0, || io.y.drive(1))
            .case(1, || io.y.drive(2))
            .otherwise(|| io.y.drive(0));
    });
    let circuit = elaborate_with_coverage(&decoder).unwrap();
    assert_eq!(circuit.netlist().top().ports.len(), 2);
    let mut sim = start(&circuit, Engine::Native);
    sim.run(3).and(sim.poke("a", 3)).and(sim.step()).unwrap();
    let hits = Vec::from_iter(sim.coverage().iter().map(|point| point.hits));
    assert_eq!(hits, [3, 0, 1]);
    assert_eq!(start(&elaborate(&decoder).unwrap(), Engine::Native).coverage(), []);
}

#[test]
fn the_command_reports_it_and_runs_the_same_test() {
    let plain = json("sim i2c --engine native", &[]);
    let covered = json("sim i2c --engine native --coverage", &[]);
    assert_eq!((&covered["passed"], &covered["cycles"]), (&plain["passed"], &plain["cycles"]));
    let points = covered["coverage"].as_array().unwrap();
    let is_taken = |point: &serde_json::Value| {
        point["name"].as_str().unwrap().starts_with("transition") && point["hits"] != 0
    };
    assert!(points.iter().any(is_taken) && plain["coverage"].is_null(), "{covered}");
}
