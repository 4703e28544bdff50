//! Lends [`Hunt`] to proofs, whose crate is kept too small to have it.

use std::time::Duration;

use gatesmith_synth::Hunter;

use crate::aiger::{Aig, Parts, Trit};
use crate::sim::aig::{Cpu, RandomRun};
use crate::verify::{Hunt, Reached};

const PATTERNS: u64 = 512;

/// A [`Hunt`] on the `cpu` engine, for [`ProofOptions::hunter`](crate::synth::ProofOptions::hunter).
pub const HUNTER: Hunter = Hunter::new(|parts, steps, time, seed| {
    // What is beyond the engine's limits is left to the solvers.
    runs(parts, steps, time, seed).unwrap_or_default()
});

fn runs(
    parts: Parts,
    steps: u64,
    time: Duration,
    seed: u64,
) -> crate::Result<Vec<Vec<Vec<usize>>>> {
    let aig = Aig::from(parts);
    let hunt = Hunt::new(&aig, RandomRun::new(steps, PATTERNS).seed(seed)).time_limit(time);
    let findings = hunt.run(Cpu::new())?;
    let high = |inputs: &[Trit]| (0..inputs.len()).filter(|&it| inputs[it] == Trit::One).collect();
    let mut runs = Vec::new();
    for run in findings.counterexamples()? {
        let is_on_it = |reached: &&Reached| run.properties.contains(&reached.index);
        for reached in findings.reached.iter().filter(is_on_it) {
            runs.push(run.stimulus.cycles().take(reached.cycle as usize + 1).map(high).collect());
        }
    }
    runs.sort_by_key(Vec::len);
    runs.dedup();
    Ok(runs)
}
