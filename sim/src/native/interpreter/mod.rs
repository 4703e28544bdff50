//! The flattened netlist as a list of word operations, which is ready at once.

mod compile;
mod narrow;
mod wide;

use std::ops::Range;

use super::Model;
use crate::words;
use narrow::Instruction;
use wide::WideOp;

/// Where a value lives among the words.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    start: u32,
    width: u32,
}

impl Slot {
    pub(super) fn words(self) -> Range<usize> {
        self.start as usize..self.start as usize + words::count(self.width)
    }
}

struct Ram {
    words: Vec<u64>,
    /// The 64-bit words in each of its own.
    stride: usize,
}

impl Ram {
    /// Where a word is, if the address is within the depth.
    fn span(&self, address: u64) -> Option<Range<usize>> {
        let start = address as usize * self.stride;
        (start < self.words.len()).then_some(start..start + self.stride)
    }
}

struct RamWrite {
    ram: usize,
    enable: usize,
    address: usize,
    data: Slot,
    low: u32,
}

/// One word of a register, and the word that it loads.
struct Load {
    register: u32,
    next: u32,
}

/// What happens at one clock's edge.
#[derive(Default)]
struct Edge {
    loads: Vec<Load>,
    writes: Vec<RamWrite>,
}

/// A register takes `value` at once while the word `active` is 1.
struct AsyncReset {
    active: usize,
    register: Slot,
    value: Slot,
}

#[derive(Default)]
pub(super) struct Interpreter {
    values: Vec<u64>,
    /// By node.
    slots: Vec<Slot>,
    pins: Vec<Slot>,
    /// Logic that no input reaches, which need not run again after a poke.
    state_logic: Vec<Instruction>,
    input_logic: Vec<Instruction>,
    wide_ops: Vec<WideOp>,
    rams: Vec<Ram>,
    edges: Vec<Edge>,
    async_resets: Vec<AsyncReset>,
    loaded: Vec<u64>,
    state_settled: bool,
    inputs_settled: bool,
}

impl Model for Interpreter {
    fn write(&mut self, pin: usize, value: &[u64]) {
        self.values[self.pins[pin].words()].copy_from_slice(value);
        self.inputs_settled = false;
    }

    fn write_clock(&mut self, pin: usize, level: u64) {
        self.values[self.pins[pin].start as usize] = level;
    }

    fn read(&mut self, pin: usize, value: &mut [u64]) {
        self.settle();
        value.copy_from_slice(&self.values[self.pins[pin].words()]);
    }

    fn take_edges(&mut self, edges: &[usize]) {
        self.settle();
        let edges = edges.iter().map(|&edge| &self.edges[edge]);
        take_edges(edges, &mut self.values, &mut self.rams, &mut self.loaded);
        self.state_settled = false;
    }

    fn apply_async_resets(&mut self) -> bool {
        self.settle();
        let values = &mut self.values;
        let has_effect = |reset: &&AsyncReset| {
            values[reset.active] == 1
                && values[reset.register.words()] != values[reset.value.words()]
        };
        let acting: Vec<_> = self.async_resets.iter().filter(has_effect).collect();
        for reset in &acting {
            values.copy_within(reset.value.words(), reset.register.start as usize);
        }
        self.state_settled &= acting.is_empty();
        !acting.is_empty()
    }
}

impl Interpreter {
    fn settle(&mut self) {
        if !self.state_settled {
            self.state_settled = true;
            self.inputs_settled = false;
            narrow::run(&self.state_logic, &mut self.values, &self.wide_ops, &self.rams);
        }
        if !self.inputs_settled {
            self.inputs_settled = true;
            narrow::run(&self.input_logic, &mut self.values, &self.wide_ops, &self.rams);
        }
    }
}

/// What the compiler needs of it.
#[cfg(feature = "jit")]
impl Interpreter {
    /// By node.
    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub(super) fn settled_words(&mut self) -> &[u64] {
        self.settle();
        &self.values
    }

    /// The words of an input or a register, to read or to change.
    pub(super) fn value(&mut self, node: gatesmith_dsl::netlist::NodeId) -> &mut [u64] {
        self.state_settled = false;
        &mut self.values[self.slots[node.index()].words()]
    }

    pub(super) fn swap_rams(&mut self, others: &mut Vec<Vec<u64>>) {
        self.state_settled = false;
        others.resize(self.rams.len(), Vec::new());
        for (ram, other) in self.rams.iter_mut().zip(others) {
            std::mem::swap(&mut ram.words, other);
        }
    }
}

/// Everything is read, into `loaded`, before any register changes.
fn take_edges<'a>(
    edges: impl Iterator<Item = &'a Edge> + Clone,
    values: &mut [u64],
    rams: &mut [Ram],
    loaded: &mut Vec<u64>,
) {
    loaded.clear();
    for edge in edges.clone() {
        loaded.extend(edge.loads.iter().map(|load| values[load.next as usize]));
        for write in edge.writes.iter().filter(|write| values[write.enable] == 1) {
            let ram = &mut rams[write.ram];
            let Some(span) = ram.span(values[write.address]) else { continue };
            let data = &values[write.data.words()];
            words::copy_bits(&mut ram.words[span], write.low, data, 0, write.data.width);
        }
    }
    let mut loaded = &loaded[..];
    for edge in edges {
        for (load, &value) in edge.loads.iter().zip(loaded) {
            values[load.register as usize] = value;
        }
        loaded = &loaded[edge.loads.len()..];
    }
}
