//! Chooses how a multiprocessor's memory is shared out. The numbers are from trials on an H200.

use gatesmith_frontend::aiger::plan::Network;

use super::{Line, Pieces, Place, RANDOM_WORD, lines};
use crate::cuda::tile::Gpu;
use crate::straight::Task;

/// A thread has 255. The others are for loads under way, addresses and random words.
pub(super) const REGISTERS: usize = 170;
/// The longest code that stays in one piece, which takes about two seconds to compile.
const WHOLE: usize = 20_000;
/// The length of the pieces of longer code. With their loads they fit the instruction cache.
const PIECE: usize = 6_000;
/// The clocks in which a multiprocessor fetches an instruction of straight code, for all its warps.
const FETCH: f64 = 6.0;
/// The clocks that a load or store takes a warp if it misses the cache, and the least between two
/// on one multiprocessor.
const MISS: f64 = 70.0;
const BETWEEN_MISSES: f64 = 11.0;
/// How much of the cache the threads' words can fill, and still stay there.
const USABLE_CACHE: f64 = 0.6;

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    /// The threads of a block. With fewer, each has more of the shared memory.
    pub threads: usize,
    /// The most values that wait in a thread's registers.
    pub registers: usize,
    /// The most words that a thread has in shared memory.
    pub near: u32,
    /// How many of those are the places of the first latches.
    pub near_latches: u32,
    /// About the most instructions in a piece, other than loads and spills.
    pub length: usize,
}

/// What a plan is for.
#[derive(Debug, Clone, Copy)]
pub struct Target {
    pub gpu: Gpu,
    /// The size of the cache before global memory.
    pub cache_bytes: usize,
    /// The most warps that a multiprocessor has work for, from 1 to 8.
    pub warps: usize,
}

/// More warps share each fetch of an instruction, and fewer keep more of their values on the chip.
pub(super) fn fastest(network: &Network, tasks: &[Task], target: Target) -> Pieces {
    let most = target.warps;
    let length = lines::length(network, tasks);
    if length > WHOLE {
        return lines::write(network, tasks, shape(target.gpu, most, PIECE));
    }
    let warps = [1, 2, 4].into_iter().filter(|&warps| warps < most).chain([most]);
    let plans = warps.map(|warps| whole(network, tasks, shape(target.gpu, warps, WHOLE)));
    let clocks = |plan: &Pieces| clocks_per_warp(network, plan, target);
    plans.min_by(|a, b| clocks(a).total_cmp(&clocks(b))).expect("there is at least one warp")
}

fn shape(gpu: Gpu, warps: usize, length: usize) -> Shape {
    let threads = 32 * warps;
    let near = (gpu.shared_bytes / 4 / threads) as u32;
    Shape { threads, registers: REGISTERS, near, near_latches: 0, length }
}

/// Latches get the shared memory that the spills leave.
fn whole(network: &Network, tasks: &[Task], shape: Shape) -> Pieces {
    let left = shape.near - lines::write(network, tasks, shape).near;
    let near_latches = left.min(network.latches().len() as u32);
    lines::write(network, tasks, Shape { near_latches, ..shape })
}

/// A guess at the time of a cycle on a multiprocessor, shared among its warps.
fn clocks_per_warp(network: &Network, plan: &Pieces, target: Target) -> f64 {
    let Shape { threads, near_latches, .. } = plan.shape;
    let warps = threads as f64 / 32.0;
    let mut instructions = 0;
    let mut far_accesses = 0;
    for line in plan.pieces.iter().flatten() {
        instructions += 1;
        match line {
            Line::Draw { .. } | Line::Add { .. } => instructions += RANDOM_WORD,
            Line::Load { from: place, .. } | Line::Store { to: place, .. } => {
                far_accesses += u32::from(!matches!(place, Place::Near(_)));
            }
            Line::Gate { .. } => {}
        }
    }
    let far_words = network.latches().len() - near_latches as usize + plan.far as usize;
    let far_bytes = 4 * far_words * threads * target.gpu.multiprocessors;
    let is_cached = far_bytes as f64 <= USABLE_CACHE * target.cache_bytes as f64;
    let misses = if is_cached { 0.0 } else { f64::from(far_accesses) };
    (FETCH * instructions as f64).max(misses * MISS.max(BETWEEN_MISSES * warps)) / warps
}
