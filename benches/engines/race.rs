//! `native` against a bare Verilator model, in CPU time.

use gatesmith::dsl::netlist::Direction;
use gatesmith::prelude::*;

use crate::bare::{self, Bare, ports, stored};
use crate::workloads::{Job, Workload};
use crate::{Result, cpu};

/// After a million cycles, the two take so many turns, so that both meet the same load.
const ROUNDS: usize = 25;
const MILLION: u64 = 1_000_000;

/// The cycles a second of each.
struct Round {
    own: f64,
    other: f64,
}

impl Round {
    fn ratio(&self) -> f64 {
        self.own / self.other
    }
}

pub(crate) fn run<'a>(workloads: impl Iterator<Item = &'a Workload>) -> Result {
    let mut ratios = Vec::new();
    for workload in workloads {
        if ratios.is_empty() {
            print!("| design | cycles a second | Verilator's | ratio ");
            println!("| first cycle, s | Verilator's | millionth, s | Verilator's |");
            println!("|---|---|---|---|---|---|---|---|");
        }
        ratios.push(race(workload)?);
    }
    if !ratios.is_empty() {
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        println!("The geometric mean of the ratios is {mean:.2}.");
    }
    Ok(())
}

/// Prints a row, and returns the ratio of the speeds.
fn race(workload: &Workload) -> Result<f64> {
    let Workload { name, cycles, make } = *workload;
    let folder = tempfile::tempdir()?;
    // Before the edit, it finds its files and compiles any program.
    make()?;
    let (Job { circuit, original, open }, making) = cpu::in_all(make)?;
    let opening = open()?;
    let building = bare::build(folder.path(), &original()?, &opening)?;

    let (mut sim, starting) = cpu::on_this_thread(|| {
        let mut sim = Sim::new(&circuit, Engine::Native)?;
        replay(&mut sim, &circuit, &opening[..1])?;
        Ok(sim)
    })?;
    let rest = MILLION - opening.len() as u64;
    let ((), first_million) = cpu::in_all(|| {
        replay(&mut sim, &circuit, &opening[1..])?;
        Ok(sim.run(rest)?)
    })?;
    let mut bare = Bare::start(folder.path(), &circuit)?;
    let (_, bare_million) = bare.run(rest)?;

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let ((), own) = cpu::on_this_thread(|| Ok(sim.run(cycles)?))?;
        let (expected, other) = bare.run(cycles)?;
        assert!(outputs(&mut sim, &circuit)? == expected, "the two differ on `{name}`");
        rounds.push(Round { own: cycles as f64 / own, other: cycles as f64 / other });
    }
    bare.finish()?;
    rounds.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    let median = &rounds[ROUNDS / 2];

    let first = making + starting;
    println!(
        "| `{name}` | {:.0} | {:.0} | {:.2} | {first:.3} | {building:.2} | {:.2} | {:.2} |",
        median.own,
        median.other,
        median.ratio(),
        first + first_million,
        building + bare_million,
    );
    Ok(median.ratio())
}

fn replay(sim: &mut Sim, circuit: &Circuit, opening: &[Vec<BigUint>]) -> Result {
    for row in opening {
        for (port, value) in ports(circuit, Direction::Input).zip(row) {
            sim.poke(port.name.as_str(), value.clone())?;
        }
        sim.step()?;
    }
    Ok(())
}

fn outputs(sim: &mut Sim, circuit: &Circuit) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for port in ports(circuit, Direction::Output) {
        bytes.extend(stored(&sim.peek_wide(port.name.as_str())?, port));
    }
    Ok(bytes)
}
