//! Turns tasks into lines, with the loads and stores of what the registers cannot hold.

use std::collections::BTreeSet;
use std::ops::Range;

use gatesmith_frontend::aiger::plan::{Network, Node, Op, Pool};

use super::{Line, Pieces, Place, RANDOM_WORD, Register, Shape};
use crate::straight::{Stay, Stays, Task, overflow};

/// Where a value is now.
#[derive(Clone, Copy, Default)]
struct Copies {
    register: Option<Register>,
    near: Option<u32>,
    far: Option<u32>,
}

pub(super) fn write(network: &Network, tasks: &[Task], shape: Shape) -> Pieces {
    let cuts = cut(network, tasks, shape.length);
    assert!(shape.near_latches == 0 || cuts.len() == 1, "shared memory lasts for one kernel");
    let stays = stays(network, tasks, shape, &cuts);
    let mut writer = Writer {
        network,
        shape,
        copies: vec![Copies::default(); network.size()],
        near: Pool::starting_at(shape.near_latches),
        far: Pool::default(),
        loaded: BTreeSet::new(),
        last_register: 0,
        lines: Vec::new(),
    };
    let piece = |times: Range<usize>| {
        for time in times {
            writer.perform(tasks[time], stays[time]);
        }
        writer.last_register = 0;
        std::mem::take(&mut writer.lines)
    };
    let pieces = cuts.into_iter().map(piece).collect();
    Pieces { shape, near: writer.near.end, far: writer.far.end, pieces }
}

/// About how many instructions a task takes, with the inputs that it reads first.
fn lengths(network: &Network, tasks: &[Task]) -> impl Iterator<Item = usize> {
    let mut is_drawn = vec![false; network.inputs().end as usize];
    tasks.iter().map(move |task| {
        let mut draws = |&node: &Node| {
            network.inputs().contains(&node)
                && !std::mem::replace(&mut is_drawn[node as usize], true)
        };
        let inputs = task.touches(network).iter().filter(|node| draws(node)).count();
        1 + RANDOM_WORD * (inputs + usize::from(matches!(task, Task::Observe(_))))
    })
}

pub(super) fn length(network: &Network, tasks: &[Task]) -> usize {
    lengths(network, tasks).sum()
}

/// At least one piece, of about equal lengths.
fn cut(network: &Network, tasks: &[Task], most: usize) -> Vec<Range<usize>> {
    let total = length(network, tasks);
    let each = total.div_ceil(total.div_ceil(most).max(1));
    let mut cuts = Vec::new();
    let mut start = 0;
    let mut sum = 0;
    for (time, length) in lengths(network, tasks).enumerate() {
        if sum >= each {
            cuts.push(start..time);
            start = time;
            sum = 0;
        }
        sum += length;
    }
    cuts.push(start..tasks.len());
    cuts
}

/// For each task, where the values that it touches stay afterwards.
fn stays(network: &Network, tasks: &[Task], shape: Shape, cuts: &[Range<usize>]) -> Vec<[Stay; 4]> {
    let piece_at = |time| cuts.partition_point(|cut| cut.end <= time);
    let mut stays = Stays::new(network, tasks, shape.registers, piece_at);
    let mut spilled = std::mem::take(&mut stays.spilled);
    let first_latch = network.latches().start;
    spilled.retain(|gap| !(first_latch..first_latch + shape.near_latches).contains(&gap.node));
    stays.mark(&spilled, Stay::Near);
    stays.mark(&overflow(&spilled, (shape.near - shape.near_latches) as usize), Stay::Memory);
    stays.after
}

struct Writer<'a> {
    network: &'a Network,
    shape: Shape,
    copies: Vec<Copies>,
    near: Pool,
    far: Pool,
    /// Values in registers that keep their near copy until its place is needed, to save a store.
    loaded: BTreeSet<Node>,
    last_register: Register,
    lines: Vec<Line>,
}

impl Writer<'_> {
    fn perform(&mut self, task: Task, stays: [Stay; 4]) {
        let touched = task.touches(self.network);
        let line = match task {
            Task::Compute(node) => {
                let Op { operands, table } = self.network.op(node);
                let operands = operands.map(|operand| self.fetch(operand));
                Line::Gate { result: self.name(node), operands, table }
            }
            Task::Observe(index) => {
                let signal = self.network.inputs().len() as u32 + index;
                Line::Add { value: self.fetch(touched[0]), signal }
            }
            Task::Commit(index) => {
                Line::Store { value: self.fetch(touched[0]), to: self.place_of_latch(index) }
            }
        };
        self.lines.push(line);
        // Those that stay near go last, since they may need the places of the others.
        let mut leaving = Vec::from_iter(touched.into_iter().zip(stays));
        leaving.sort_by_key(|&(node, stay)| {
            stay == Stay::Near && self.copies[node as usize].near.is_none()
        });
        for (node, stay) in leaving {
            self.leave(node, stay);
        }
    }

    fn place_of_latch(&self, index: u32) -> Place {
        if index < self.shape.near_latches { Place::Near(index) } else { Place::State(index) }
    }

    fn name(&mut self, node: Node) -> Register {
        self.last_register += 1;
        self.copies[node as usize].register = Some(self.last_register);
        self.last_register
    }

    fn fetch(&mut self, node: Node) -> Register {
        let Copies { register, near, far } = self.copies[node as usize];
        if node == 0 || register.is_some() {
            return register.unwrap_or(0);
        }
        let result = self.name(node);
        let latches = self.network.latches();
        let line = if let Some(slot) = near {
            self.loaded.insert(node);
            Line::Load { result, from: Place::Near(slot) }
        } else if node < latches.start {
            Line::Draw { result, signal: node - self.network.inputs().start }
        } else if node < latches.end {
            Line::Load { result, from: self.place_of_latch(node - latches.start) }
        } else {
            Line::Load { result, from: Place::Far(far.expect("a spilled value has a copy")) }
        };
        self.lines.push(line);
        result
    }

    fn leave(&mut self, node: Node, stay: Stay) {
        if node == 0 || stay == Stay::Register {
            return;
        }
        self.loaded.remove(&node);
        let Copies { register, mut near, mut far } = self.copies[node as usize];
        let value = register.expect("a task has just touched it");
        if stay != Stay::Near {
            self.near.free.extend(near.take());
        }
        match stay {
            Stay::Nowhere => self.far.free.extend(far.take()),
            Stay::Near if near.is_none() => {
                let slot = *near.insert(self.take_near());
                self.lines.push(Line::Store { value, to: Place::Near(slot) });
            }
            // A latch has a place of its own, and an input is drawn again.
            Stay::Memory if far.is_none() && self.network.ops().contains(&node) => {
                let slot = *far.insert(self.far.take());
                self.lines.push(Line::Store { value, to: Place::Far(slot) });
            }
            _ => {}
        }
        self.copies[node as usize] = Copies { register: None, near, far };
    }

    fn take_near(&mut self) -> u32 {
        if !self.near.free.is_empty() || self.near.end < self.shape.near {
            return self.near.take();
        }
        let holder = self.loaded.pop_first().expect("no more values stay near than fit");
        self.copies[holder as usize].near.take().expect("it has a near copy")
    }
}
