//! A design as a system that moves in steps. In each step any of its clocks may have an edge.

use std::collections::BTreeMap;

use super::query::Query;
use gatesmith_aig::Lit;
use gatesmith_aig::graph::{Graph, Node, word_within};
use gatesmith_dsl::netlist::Edge;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Source {
    /// Any value in each step: an input, an `x`, or whether a clock has an edge.
    Free,
    Register(usize),
    /// A bit of one of [`Model::reads`]. It follows that read's address in the graph.
    Read {
        port: usize,
        bit: usize,
    },
}

#[derive(Default)]
pub(crate) struct Model {
    pub graph: Graph<Source>,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub reads: Vec<Read>,
    /// By their paths from the top, with dots.
    pub nets: BTreeMap<String, Vec<Lit>>,
    /// For an edge of the net of a clock, whether this step ends in it.
    pub edges: BTreeMap<(Lit, Edge), Lit>,
}

pub(crate) struct Register {
    pub init: Option<bool>,
    pub next: Lit,
}

pub(crate) struct Memory {
    pub width: usize,
    pub addresses: std::ops::Range<u64>,
    pub init: BTreeMap<u64, Vec<Option<bool>>>,
    /// Later ones win.
    pub writes: Vec<Write>,
}

pub(crate) struct Read {
    pub memory: usize,
    pub address: Vec<Lit>,
}

pub(crate) struct Write {
    pub address: Vec<Lit>,
    /// One for each bit of `data`.
    pub enables: Vec<Lit>,
    pub data: Vec<Lit>,
}

impl Write {
    pub(crate) fn within(&self, image: &[Lit]) -> Self {
        Self {
            address: word_within(&self.address, image),
            enables: word_within(&self.enables, image),
            data: word_within(&self.data, image),
        }
    }

    /// Makes `word`, which lies at `address`, what it is after this write.
    pub(crate) fn apply(&self, query: &mut Query, address: &[Lit], word: &mut [Lit]) {
        let hit = query.equal(&self.address, address);
        for ((bit, &enable), &new) in word.iter_mut().zip(&self.enables).zip(&self.data) {
            let written = query.and(hit, enable);
            *bit = query.mux(written, new, *bit);
        }
    }
}

impl Model {
    /// Copies one step's logic into `query`, and returns what each node became. `read` gives
    /// the word at an address of a memory.
    pub(crate) fn step(
        &self,
        query: &mut Query,
        registers: &[Lit],
        mut read: impl FnMut(&mut Query, usize, &[Lit]) -> Vec<Lit>,
    ) -> Vec<Lit> {
        let mut words = vec![None; self.reads.len()];
        let mut image = Vec::with_capacity(self.graph.nodes.len());
        for &node in &self.graph.nodes {
            image.push(match node {
                Node::False => Lit::FALSE,
                Node::And(a, b) => query.and(a.within(&image), b.within(&image)),
                Node::Leaf(Source::Free) => query.input(),
                Node::Leaf(Source::Register(index)) => registers[index],
                Node::Leaf(Source::Read { port, bit }) => {
                    let Read { memory, address } = &self.reads[port];
                    let fetch = || read(query, *memory, &word_within(address, &image));
                    words[port].get_or_insert_with(fetch)[bit]
                }
            });
        }
        image
    }
}
