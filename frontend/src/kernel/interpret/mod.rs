//! Runs a graph in software, before or after any pass.

mod item;
mod memories;
mod races;
mod units;

use std::collections::BTreeSet;

use super::Kernel;
use super::graph::{Graph, Value};
use super::passes::WorkItems;
use item::{Item, Stop};
use memories::Memories;
use races::Touches;

/// A kernel's inputs, as its hardware gets them.
#[derive(Debug, Clone)]
pub struct Machine {
    /// For each parameter, its bits, its buffer's address, or the bytes of its local memory.
    pub values: Vec<u64>,
    /// For each parameter, the size of its buffer.
    pub sizes: Vec<u64>,
    pub global_size: [u32; 3],
    pub global_offset: [u32; 3],
    /// How many sizes the host gave.
    pub dimensions: u32,
    /// From address 0.
    pub memory: Vec<u8>,
}

struct Run<'a> {
    graph: &'a Graph,
    machine: &'a mut Machine,
    memories: Memories,
    local_size: [u32; 3],
    iterations_left: u64,
    /// The compute unit whose turn it is.
    unit: usize,
    /// The numbers of the locks that are held.
    held: BTreeSet<u64>,
    touches: Option<Touches>,
    race: Option<Value>,
}

/// How the compute units take their turns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schedule {
    InOrder,
    Reversed,
    /// In order, up to the first race.
    Watched,
}

pub(super) struct Ending {
    pub result: Option<u64>,
    /// The access that stopped it.
    pub race: Option<Value>,
}

impl Kernel {
    /// Returns the result, or 0. There is none if an access leaves its array, a check fails, or the
    /// loops take more than `iterations` in all.
    #[doc(hidden)]
    pub fn interpret(&self, machine: &mut Machine, iterations: u64) -> Option<u64> {
        self.interpret_graph(&self.graph, machine, iterations)
    }

    /// The same for one of its [`stages`](Self::stages).
    #[doc(hidden)]
    pub fn interpret_graph(
        &self,
        graph: &Graph,
        machine: &mut Machine,
        iterations: u64,
    ) -> Option<u64> {
        self.run(graph, machine, iterations, Schedule::InOrder).result
    }

    pub(super) fn run(
        &self,
        graph: &Graph,
        machine: &mut Machine,
        iterations: u64,
        schedule: Schedule,
    ) -> Ending {
        let mut run = Run {
            graph,
            local_size: self.range.group.unwrap_or(machine.global_size),
            touches: (schedule == Schedule::Watched)
                .then(|| Touches::new(machine.memory.len(), graph.units as usize)),
            machine,
            memories: Memories::default(),
            iterations_left: iterations,
            unit: 0,
            held: BTreeSet::new(),
            race: None,
        };
        let result = if graph.has_all_items { run.units(schedule) } else { run.items(self.range) };
        Ending { result, race: run.race }
    }
}

/// With dimension 0 innermost.
fn points([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let rows = (0..depth).flat_map(move |z| (0..height).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (0..width).map(move |x| [x, y, z]))
}

impl Run<'_> {
    fn items(&mut self, range: WorkItems) -> Option<u64> {
        let (global_size, local_size) = (self.machine.global_size, self.local_size);
        if !range.cooperate || global_size.contains(&0) {
            return points(global_size).try_fold(0, |_, item| self.together(&[item]));
        }
        points([0, 1, 2].map(|at| global_size[at] / local_size[at])).try_fold(0, |_, group| {
            let in_range =
                |local: [u32; 3]| [0, 1, 2].map(|at| group[at] * local_size[at] + local[at]);
            self.together(&points(local_size).map(in_range).collect::<Vec<_>>())
        })
    }

    /// Takes the work-items with these numbers from barrier to barrier. Returns the last's result.
    fn together(&mut self, numbers: &[[u32; 3]]) -> Option<u64> {
        let mut items: Vec<_> =
            numbers.iter().map(|&number| Item::new(self.graph, number)).collect();
        loop {
            let stops: Vec<_> =
                items.iter_mut().map(|item| item.resume(self)).collect::<Option<_>>()?;
            if stops.iter().any(|&stop| stop != stops[0]) {
                return None;
            }
            if stops[0] == Stop::End {
                let last = items.last()?;
                return Some(self.graph.result.map_or(0, |result| last.bits(result)));
            }
        }
    }
}
