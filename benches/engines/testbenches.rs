//! How soon each engine starts, and how fast it runs under a testbench that acts in every cycle.

use std::hint::black_box;
use std::time::{Duration, Instant};

use gatesmith::prelude::*;

use crate::designs::{Pipeline, PipelineIo};

/// Pokes, steps and peeks in each cycle. Returns the cycles a second, and what came out.
fn run_in_steps(sim: &mut Sim, io: PipelineIo, cycles: u64) -> Result<(f64, u64), SimError> {
    let start = Instant::now();
    let mut signature = 0u64;
    for cycle in 0..cycles {
        sim.poke(io.word, cycle.wrapping_mul(40_503) & 0xFFFF)?;
        sim.step()?;
        signature = signature.rotate_left(7) ^ sim.peek(io.result)?;
    }
    Ok((cycles as f64 / start.elapsed().as_secs_f64(), signature))
}

/// The same in two processes, of which one pokes and the other peeks.
fn run_in_processes(sim: &mut Sim, io: PipelineIo, cycles: u64) -> Result<f64, SimError> {
    let start = Instant::now();
    sim.run_processes(async |p| {
        p.background("monitor", async |p| {
            loop {
                p.rising_edge("").await?;
                black_box(p.peek(io.result)?);
            }
        });
        for cycle in 0..cycles {
            p.poke(io.word, cycle.wrapping_mul(40_503) & 0xFFFF)?;
            p.rising_edge("").await?;
        }
        Ok(())
    })?;
    Ok(cycles as f64 / start.elapsed().as_secs_f64())
}

pub(crate) fn run() -> Result<(), SimError> {
    let cache = tempfile::tempdir().unwrap();
    let start = |engine, circuit: &Circuit<PipelineIo>| -> Result<(Sim, Duration), SimError> {
        let began = Instant::now();
        Ok((SimOptions::new(engine).cache(cache.path()).start(circuit)?, began.elapsed()))
    };
    let (_, first) = start(Engine::Verilator, &elaborate(&Pipeline { stages: 1 })?)?;
    println!("Verilator's first model, with its run-time library: {first:.1?}");

    let circuit = elaborate(&Pipeline { stages: 64 })?;
    let mut signatures = Vec::new();
    for &engine in Engine::ALL {
        let (mut sim, started) = start(engine, &circuit)?;
        let (mut best, signature) = run_in_steps(&mut sim, circuit.io(), 2_000)?;
        let mut best_in_processes = run_in_processes(&mut sim, circuit.io(), 2_000)?;
        for _ in 0..if engine == Engine::Icarus { 0 } else { 50 } {
            best = best.max(run_in_steps(&mut sim, circuit.io(), 20_000)?.0);
            let in_processes = run_in_processes(&mut sim, circuit.io(), 20_000)?;
            best_in_processes = best_in_processes.max(in_processes);
        }
        println!("{engine}: starts in {started:.2?}, then {best:.0} cycles a second");
        println!("  a cycle of two processes takes {:.2} times as long", best / best_in_processes);
        signatures.push(signature);
    }
    assert!(signatures.iter().all(|&signature| signature == signatures[0]));
    Ok(())
}
