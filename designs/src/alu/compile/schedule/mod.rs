//! Modulo scheduling: a unit and a cycle for each operation, such that an iteration can begin
//! every `interval` cycles.

mod jobs;
mod placement;
mod registers;
mod windows;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub(crate) use jobs::{Inlet, Unit};

use super::graph::{Action, Graph, Site};
use crate::alu::hardware::instruction::{Feed, STAGES};
use crate::alu::pool::Pool;
use jobs::{Deposit, Jobs};
use windows::Windows;

/// The instructions of one kernel.
const MOST_INTERVAL: i64 = 1024;
/// The placements that are tried at each interval: for a few jobs, and for more.
const ATTEMPTS: [usize; 2] = [12, 3];
const FEW_JOBS: usize = 48;
/// A loop that fits at none of so many intervals lacks registers, which a longer one does not give.
const INTERVALS_OF_A_LOOP: usize = 12;

/// Instructions that run again and again, each time for a later iteration.
#[derive(Debug)]
pub(crate) struct Kernel {
    pub pace: Pace,
    pub rotates: bool,
    pub operations: Vec<Placed>,
    pub captures: Vec<Capture>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    /// The instructions of a pass.
    pub interval: usize,
    /// The passes that one iteration takes.
    pub stages: usize,
}

#[derive(Debug)]
pub(crate) struct Placed {
    pub action: Action,
    pub site: Option<Site>,
    /// What its address moves by in each iteration.
    pub stride: i64,
    pub is_conditional: bool,
    pub unit: Unit,
    /// From the start of its iteration.
    pub time: usize,
    /// For each of the unit's inlets, with the register that it reads.
    pub feeds: [(Feed, usize); 3],
}

#[derive(Debug)]
pub(crate) struct Capture {
    pub inlet: Inlet,
    pub source: Unit,
    pub time: usize,
    pub register: usize,
}

/// A loop's kernel, and the one before it that puts its invariants and first values in place.
pub(super) struct Pipeline {
    pub prologue: Option<Kernel>,
    pub kernel: Kernel,
}

impl Pace {
    /// With the instruction that starts it.
    pub(crate) fn cycles(self, trips: u64) -> f64 {
        1.0 + (trips + self.stages as u64 - 1) as f64 * self.interval as f64
    }
}

/// For a graph that runs once. Nothing if it is too large.
pub(super) fn once(graph: &Graph, pool: &Pool) -> Option<Kernel> {
    let jobs = Jobs::of(graph, pool, &graph.live());
    search(&jobs, pool, false).map(|(kernel, _)| kernel)
}

/// For the graph of a loop. Nothing if it is too large.
pub(super) fn pipeline(graph: &Graph, pool: &Pool) -> Option<Pipeline> {
    let varies = graph.varying();
    let (varying, steady): (Vec<_>, Vec<_>) = graph.live().into_iter().partition(|&id| varies[id]);
    let (kernel, deposits) = search(&Jobs::of(graph, pool, &varying), pool, true)?;
    let jobs = Jobs::of(graph, pool, &steady).depositing(&deposits);
    let prologue = if jobs.all.is_empty() { None } else { Some(search(&jobs, pool, false)?.0) };
    Some(Pipeline { prologue, kernel })
}

/// The kernel of the least interval that is found, and what must be in its registers.
fn search(jobs: &Jobs, pool: &Pool, rotates: bool) -> Option<(Kernel, Vec<Deposit>)> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let longer = |&interval: &i64| Some(interval + 1 + interval / 16);
    let intervals = std::iter::successors(Some(jobs.least_interval(pool)), longer);
    let possible = intervals
        .take_while(|&interval| interval <= MOST_INTERVAL)
        .filter_map(|interval| Windows::new(jobs, interval));
    for windows in possible.take(if rotates { INTERVALS_OF_A_LOOP } else { usize::MAX }) {
        for attempt in 0..ATTEMPTS[usize::from(jobs.all.len() > FEW_JOBS)] {
            let random = (attempt > 0).then_some(&mut random);
            let Some(seats) = placement::place(jobs, pool, windows.clone(), random) else {
                continue;
            };
            let found = registers::allocate(jobs, &seats, windows.interval as usize, rotates);
            if let Some(found) = found.filter(|(kernel, _)| kernel.pace.stages <= STAGES) {
                return Some(found);
            }
        }
    }
    None
}
