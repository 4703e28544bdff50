//! Guesses how long the engines take, to choose among them. Only speed depends on it. The numbers
//! are seconds, from trials on an H200 and a server's cores.

use gatesmith_frontend::aiger::Aig;
use gatesmith_frontend::aiger::plan::Network;

use crate::{Gpu, RandomRun};

/// An operation on a lane, in the interpreter on one multiprocessor.
const INTERPRETED: f64 = 0.33e-9;
/// A shorter run than this would end before the compiler had begun.
const SHORTEST_COMPILED: f64 = 0.1;

/// The warps of compiled code that a run has for each multiprocessor. A thread has a lane, and
/// with no latches it need have only one of its cycles.
pub(crate) fn warps(network: &Network, gpu: Gpu, run: RandomRun) -> f64 {
    let abreast = if network.latches().is_empty() { run.cycles } else { 1 };
    (run.patterns.div_ceil(32) * abreast) as f64 / (32 * gpu.multiprocessors) as f64
}

/// A cycle in the GPU's interpreter, if the lanes fill the GPU.
pub(crate) fn interpreted(network: &Network, gpu: Gpu, lanes: u64) -> f64 {
    INTERPRETED * network.size() as f64 * lanes as f64 / gpu.multiprocessors as f64
}

pub(crate) fn is_worth_compiling(network: &Network, gpu: Gpu, run: RandomRun) -> bool {
    interpreted(network, gpu, run.patterns.div_ceil(32)) * run.cycles as f64 > SHORTEST_COMPILED
}

/// The gates, and the signals at what each costs beside a gate.
fn size(aig: &Aig) -> f64 {
    (aig.gates().len() + aig.latches().len() + 8 * (aig.inputs() + aig.observed().len())) as f64
}

/// A whole run on the `cpu` engine.
pub(crate) fn on_cpu(aig: &Aig, run: RandomRun, threads: usize) -> f64 {
    // A gate for 512 patterns, with the values in a core's own cache and beyond it.
    let gate = if size(aig) < 100_000.0 { 0.25e-9 } else { 1e-9 };
    let batches = run.patterns.div_ceil(512);
    let passes = batches as f64 * run.cycles as f64;
    let jobs = if aig.latches().is_empty() { passes } else { batches as f64 };
    gate * size(aig) * passes / jobs.clamp(1.0, threads as f64)
}

/// A whole run on the `cuda` engine, with the driver's start and the plan.
pub(crate) fn on_gpu(aig: &Aig, run: RandomRun) -> f64 {
    let size = size(aig);
    let levels = aig.stats().levels as f64;
    let in_clusters = run.patterns.div_ceil(32) as f64 * (3e-6 + 20e-9 * levels + 3e-12 * size);
    let in_steps = 30e-9 * levels.max(size / 128.0);
    let latency = if aig.latches().is_empty() { 0.0 } else { in_clusters.min(in_steps + 1e-6) };
    // A block takes at least 256 patterns.
    let when_full = size * run.patterns.max(256) as f64 / 3e13;
    0.5 + 1e-6 * size + latency.max(when_full) * run.cycles as f64
}
