//! What it costs to compile ever larger circuits.

use gatesmith::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{Aby, aby, adhoc};
use crate::{Result, cpu};

/// The gates for each register.
const GATES_A_REGISTER: usize = 16;
/// How far back a gate's second operand may be.
const REACH: usize = 1000;

/// Random gates, each of which reads the one before, so that none is unused.
fn gates(m: &Module, io: Aby, count: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut nets = vec![io.a, io.b];
    for index in 0..count {
        let last = nets[nets.len() - 1];
        let other = nets[rng.random_range(nets.len().saturating_sub(REACH)..nets.len() - 1)];
        let gate = match rng.random_range(0..3) {
            0 => last & other,
            1 => last | other,
            _ => last ^ other,
        };
        nets.push(if index % GATES_A_REGISTER == 0 { m.delay(gate) } else { gate });
    }
    io.y.drive(nets[nets.len() - 1]);
}

/// The most memory that this process has had since the last call.
fn peak_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak")?;
    std::fs::write("/proc/self/clear_refs", "5")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

pub(crate) fn run() -> Result {
    println!("| gates | seconds to compile | peak MB |\n|---|---|---|");
    for count in [10_000, 100_000, 1_000_000] {
        let circuit = elaborate(&adhoc(aby(1, 1, 1), |m, io| gates(m, io, count)))?;
        peak_megabytes()?;
        let options = SimOptions::new(Engine::Native).compile_after(0);
        let (_sim, compiling) = cpu::on_this_thread(|| Ok(options.start(&circuit)?))?;
        let megabytes = peak_megabytes()?;
        println!("| {count} | {compiling:.3} | {megabytes:.0} |");
    }
    Ok(())
}
