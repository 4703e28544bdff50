//! Decides which values a small, fast store holds between their uses.

use std::collections::BTreeSet;

use gatesmith_frontend::aiger::plan::{Network, Node};

use super::Task;

/// The time from one task that touches a value to the next.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub node: Node,
    from: u32,
    to: u32,
    /// The value's place in [`Task::touches`] of the first task.
    place: u8,
}

/// Where a value waits for the next task that touches it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stay {
    /// There is no such task.
    Nowhere,
    Register,
    /// In a GPU's shared memory.
    Near,
    Memory,
}

pub(crate) struct Stays {
    /// For each task, where the values that it touches stay afterwards.
    pub after: Vec<[Stay; 4]>,
    /// The gaps within a block for which there is no register.
    pub spilled: Vec<Gap>,
}

impl Stays {
    /// With `room` registers, none of which keeps its value from one block of tasks to another.
    pub(crate) fn new(
        network: &Network,
        tasks: &[Task],
        room: usize,
        block_at: impl Fn(usize) -> usize,
    ) -> Self {
        let mut stays = Self { after: vec![[Stay::Nowhere; 4]; tasks.len()], spilled: Vec::new() };
        let mut gaps = gaps(network, tasks);
        stays.mark(&gaps, Stay::Memory);
        gaps.retain(|gap| block_at(gap.from as usize) == block_at(gap.to as usize));
        stays.mark(&gaps, Stay::Register);
        let spilled = overflow(&gaps, room);
        stays.mark(&spilled, Stay::Memory);
        Self { spilled, ..stays }
    }

    pub(crate) fn mark(&mut self, gaps: &[Gap], stay: Stay) {
        for gap in gaps {
            self.after[gap.from as usize][usize::from(gap.place)] = stay;
        }
    }
}

/// In the order that they start.
pub(super) fn gaps(network: &Network, tasks: &[Task]) -> Vec<Gap> {
    let mut next_touch = vec![0; network.size()];
    let mut gaps = Vec::new();
    for (time, task) in tasks.iter().enumerate().rev() {
        for (place, node) in (0..).zip(task.touches(network)) {
            let to = std::mem::replace(&mut next_touch[node as usize], time as u32);
            if node != 0 && to != 0 {
                gaps.push(Gap { node, from: time as u32, to, place });
            }
        }
    }
    gaps.reverse();
    gaps
}

/// The fewest of `gaps` to leave out, so that no more than `room` are open at once. This is
/// Belady's rule: the value that is needed last makes way.
pub(crate) fn overflow(gaps: &[Gap], room: usize) -> Vec<Gap> {
    let mut open = BTreeSet::new();
    let mut is_left_out = vec![false; gaps.len()];
    for (index, gap) in gaps.iter().enumerate() {
        while open.first().is_some_and(|&(to, _)| to <= gap.from) {
            open.pop_first();
        }
        open.insert((gap.to, index));
        if open.len() > room
            && let Some((_, longest)) = open.pop_last()
        {
            is_left_out[longest] = true;
        }
    }
    gaps.iter().zip(is_left_out).filter_map(|(&gap, out)| out.then_some(gap)).collect()
}
