//! Which unit does what, and when.
//!
//! Each unit is a slice of the kernel with loops of its own, and all follow one schedule. Taking
//! its steps in order, in every unit together, needs room for just one value in each channel. So
//! the earliest step that is left can always be taken, and no depth deadlocks.

mod cost;
mod interval;
mod ports;
mod schedule;
mod slice;
mod timing;

use std::collections::BTreeSet;

use gatesmith_frontend::kernel::graph::{
    Function, Graph, Memory, MemoryKind, Op, ROOT, Scope, Value,
};
use gatesmith_frontend::kernel::{Access, Kernel, Shaped, Shaping};

pub(crate) use cost::{Cost, cost, operator};
pub(crate) use interval::{Cause, Interval};
pub(crate) use ports::{Port, Ports};
pub(crate) use slice::Slice;
pub(crate) use timing::Span;

use super::error::{Result, unsuitable};
use crate::pace::Pace;

const MOST_ACCESSES: usize = 1024;
const MOST_OPERATIONS: usize = 100_000;

#[derive(Debug)]
pub(crate) struct Plan {
    pub kernel: Kernel,
    pub graph: Graph,
    pub pace: Pace,
    pub shaping: Shaping,
    /// The loads and stores that go to the memory, each after the number of its source's access.
    pub channels: Vec<(usize, Access)>,
    /// For each value, whether it follows from the arguments alone.
    pub is_invariant: Vec<bool>,
    /// For each value, its steps within an iteration of its loop.
    pub spans: Vec<Span>,
    /// For each operation that takes turns with others, where.
    pub ports: Ports,
    /// The access units, each of which may need what those before it load, and the execute unit.
    pub units: Vec<Slice>,
}

impl Plan {
    pub(crate) fn of(kernel: &Kernel, pace: Pace, shaping: Shaping) -> Result<Self> {
        kernel.check_synthesizable()?;
        let too_large = || {
            unsuitable(format!(
                "`{}` is too large: hardware has at most {MOST_ACCESSES} loads and stores, and \
                 {MOST_OPERATIONS} operations, in all its lanes and units",
                kernel.name()
            ))
        };
        if kernel.accesses().len() > MOST_ACCESSES {
            return too_large();
        }
        let Shaped { mut graph, channels } = kernel.shaped(&shaping);
        let copies = shaping.units as usize;
        if copies * operations(&graph) > MOST_OPERATIONS || copies * channels.len() > MOST_ACCESSES
        {
            return too_large();
        }
        check_memories(kernel, &graph)?;
        let ports = ports::ports(&graph);
        // An operator that is shared has one width for all its uses.
        ports.keys().for_each(|&value| graph[value].narrowing = None);
        let is_invariant = invariants(&graph, &ports);
        let units = slice::units(&graph, &is_invariant);
        let is_sent = |value| units.iter().any(|unit| unit.sends.contains(&value));
        let spans = schedule::spans(&graph, &is_invariant, &ports, pace, is_sent);
        Ok(Self {
            kernel: kernel.clone(),
            graph,
            pace,
            shaping,
            channels,
            is_invariant,
            spans,
            ports,
            units,
        })
    }

    pub(crate) fn operations(&self) -> usize {
        operations(&self.graph)
    }

    /// The numbers of the memories that are caches.
    pub(crate) fn caches(&self) -> BTreeSet<usize> {
        let memories = self.ports.values().filter_map(|port| port.memory());
        memories.filter(|&number| self.graph.memories[number].kind == MemoryKind::Cache).collect()
    }

    /// The writes whose addresses a read compares with its own.
    pub(crate) fn hazards(&self, read: Value) -> impl Iterator<Item = Value> {
        self.graph[read].inputs.iter().filter_map(|&input| match self.graph[input].op {
            Op::Hazard(write) => Some(write),
            _ => None,
        })
    }

    /// The steps of a loop at which a unit has something to do, each of which is a stage.
    pub(crate) fn steps(&self, unit: &Slice, scope: Scope) -> BTreeSet<u32> {
        let mut steps = BTreeSet::from([0]);
        for value in &self.graph.loops[scope].members {
            let Span { start, end } = self.spans[value.index()];
            if unit.sends.contains(value) {
                steps.insert(start);
            }
            if unit.receives.contains(value) {
                steps.insert(end);
            }
            if unit.computes.contains(value) && self.graph.is_cached(*value) {
                steps.insert(start - 1);
            }
            match (unit.computes.contains(value), self.ports.contains_key(value)) {
                (true, true) => steps.extend([start, end]),
                (true, false) => steps.extend(start..=end),
                (false, _) => {}
            }
        }
        steps
    }

    /// The step at which a loop's iteration has `value`.
    pub(crate) fn step_of(&self, value: Value, scope: usize) -> u32 {
        if self.graph[value].scope == scope { self.spans[value.0].end } else { 0 }
    }
}

fn operations(graph: &Graph) -> usize {
    graph.loops.iter().map(|body| body.members.len()).sum()
}

fn check_memories(kernel: &Kernel, graph: &Graph) -> Result<()> {
    let accesses = graph.accesses().into_iter();
    let used: BTreeSet<_> = accesses.flat_map(|access| graph.site(access).memories()).collect();
    let memories = used.iter().map(|&number| &graph.memories[number]);
    let bytes = memories.clone().fold(0, |sum: u64, memory| sum.saturating_add(memory.bytes));
    match memories.max_by_key(|memory| memory.bytes) {
        Some(largest) if bytes > Memory::MOST_BYTES => unsuitable(format!(
            "`{}` needs {bytes} bytes on chip, {} of them for `{}`, and may have 16 MiB",
            kernel.name(),
            largest.bytes,
            largest.name
        )),
        _ => Ok(()),
    }
}

fn invariants(graph: &Graph, ports: &Ports) -> Vec<bool> {
    let mut found = vec![false; graph.nodes.len()];
    for &value in &graph.loops[ROOT].members {
        let node = &graph[value];
        let needs_unit = node.op.has_effect() || ports.contains_key(&value);
        found[value.0] = !needs_unit && node.inputs.iter().all(|input| found[input.0]);
    }
    found
}

/// A function of the library as a pipeline that never waits.
pub(crate) struct Staged<'a> {
    pub function: &'a Function,
    pub pace: Pace,
    pub spans: Vec<Span>,
}

impl<'a> Staged<'a> {
    pub(crate) fn of(function: &'a Function, pace: Pace) -> Self {
        let graph = &function.graph;
        let is_constant: Vec<_> = graph.values().map(|it| graph.constant(it).is_some()).collect();
        let spans = schedule::spans(graph, &is_constant, &Ports::new(), pace, |_| false);
        Self { function, pace, spans }
    }

    pub(crate) fn result(&self) -> Value {
        self.function.graph.result.expect("a function of the library has a result")
    }

    pub(crate) fn stages(&self) -> u32 {
        self.spans[self.result().index()].end + 1
    }
}
