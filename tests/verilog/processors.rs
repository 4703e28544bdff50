//! Two real processors give the bus trace that Verilator gives from their source.
//!
//! `GATESMITH_CYCLES=1000000` makes the runs longer.

use gatesmith::prelude::*;

use crate::common::processors::{Computer, Processor};
use crate::common::start;

/// More than a round of the program takes on either.
const CYCLES: u64 = 30_000;

#[derive(Default)]
struct Run {
    /// Every output of the buses, in each cycle.
    trace: Vec<Vec<u64>>,
    results: Vec<u64>,
}

fn run(computer: &Computer, engine: Engine) -> Run {
    let cycles = std::env::var("GATESMITH_CYCLES").map_or(CYCLES, |it| it.parse().unwrap());
    let circuit = elaborate(computer).unwrap();
    let io = circuit.io();
    let mut sim = start(&circuit, engine);
    let mut run = Run::default();
    sim.reset().unwrap();
    for _ in 0..cycles {
        run.trace.push(io.bus.0.iter().map(|&(_, port)| sim.peek(port).unwrap()).collect());
        if sim.peek(io.results).unwrap() > run.results.len() as u64 {
            run.results.push(sim.peek(io.result).unwrap());
        }
        sim.step().unwrap();
    }
    run
}

fn first_difference(a: &Run, b: &Run) -> Option<usize> {
    a.trace.iter().zip(&b.trace).position(|(a, b)| a != b)
}

/// `right` is a part of the source, which `wrong` is put in place of to see the traces differ.
fn gives_verilators_trace(processor: Processor, right: &str, wrong: &str) {
    let computer = Computer::new(processor);
    let original = computer.with_original_source();
    let expected = run(&original, Engine::Verilator);
    // The primes below 200, and the check value of CRC-32.
    assert_eq!(expected.results[..2], [46, 0xcbf4_3926]);
    assert!(expected.results.len() >= 4, "{:?}", expected.results);
    assert_eq!(first_difference(&run(&computer, Engine::Native), &expected), None);
    assert_eq!(first_difference(&run(&original, Engine::Native), &expected), None);

    let folder = tempfile::tempdir().unwrap();
    let faulty = folder.path().join("faulty.v");
    let source = std::fs::read_to_string(processor.source()).unwrap();
    assert!(source.contains(right));
    std::fs::write(&faulty, source.replace(right, wrong)).unwrap();
    let faulty = Computer::around(processor, processor.import(faulty));
    assert!(first_difference(&run(&faulty, Engine::Native), &expected).is_some());
}

#[test]
fn picorv32() {
    gives_verilators_trace(Processor::PicoRv32, "$signed(reg_op1) >>> 4", "$signed(reg_op1) >> 4");
}

#[test]
fn vexriscv() {
    gives_verilators_trace(Processor::VexRiscv, ">>> execute_FullBarrel", "<<< execute_FullBarrel");
}
