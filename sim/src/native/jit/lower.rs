//! From the netlist to a graph of words, and a place for each input and register.

use gatesmith_dsl::netlist::{self, BinaryOp, Node, NodeId, Reduction, Usage};

use super::activity::Flags;
use super::arithmetic::masks;
use super::banks::{self, Bank};
use super::graph::Binary::*;
use super::graph::{Graph, Op, RamColumn, Word};
use super::layout::{Cell, Layout};
use crate::native::prepare::Prepared;
use crate::words;

#[derive(Clone, Copy)]
pub(super) struct RamShape {
    pub depth: u64,
    /// The 64-bit words at each address.
    pub columns: u32,
}

pub(super) struct Lowered<'a> {
    pub design: &'a Prepared,
    pub graph: Graph,
    pub layout: Layout,
    /// For each edge.
    pub banks: Vec<Bank>,
    pub rams: Vec<RamShape>,
    /// For each node, the cells of its words if it is an input or a register.
    pub cells: Vec<Vec<Cell>>,
    /// The inputs lie after the flags, and before this.
    pub inputs_end: u32,
    /// For each node.
    values: Vec<Vec<Word>>,
}

impl<'a> Lowered<'a> {
    pub(super) fn new(design: &'a Prepared) -> Self {
        let flat = &design.flat;
        let shape = |memory: &netlist::Memory| RamShape {
            depth: if memory.usage == Usage::Dead { 0 } else { memory.depth },
            columns: words::count(memory.width) as u32,
        };
        let mut lowered = Self {
            design,
            graph: Graph::default(),
            layout: Layout { size: Flags::BYTES as u32 },
            banks: Vec::new(),
            rams: flat.memories.iter().map(shape).collect(),
            cells: vec![Vec::new(); flat.nodes.len()],
            inputs_end: 0,
            values: vec![Vec::new(); flat.nodes.len()],
        };
        lowered.place_inputs();
        lowered.banks = banks::place(design, &mut lowered.layout, &mut lowered.cells);
        for &id in &flat.sorted {
            lowered.values[id.index()] = lowered.lower(id);
        }
        lowered
    }

    pub(super) fn value(&self, id: NodeId) -> &[Word] {
        &self.values[id.index()]
    }

    pub(super) fn width(&self, id: NodeId) -> u32 {
        self.design.flat.nodes[id.index()].width
    }

    /// Whether a RAM has an address.
    pub(super) fn is_within(&mut self, ram: usize, address: Word) -> Word {
        self.graph.with(Lt, address, self.rams[ram].depth)
    }

    fn place_inputs(&mut self) {
        let flat = &self.design.flat;
        for &id in &flat.sorted {
            if let Node { op: netlist::Op::Input(_), width } = flat.nodes[id.index()] {
                self.cells[id.index()] = masks(width).map(|_| self.layout.cell(8)).collect();
            }
        }
        self.inputs_end = self.layout.size;
    }

    fn lower(&mut self, id: NodeId) -> Vec<Word> {
        let Node { ref op, width } = self.design.flat.nodes[id.index()];
        let Self { graph, values, .. } = self;
        let value = |id: NodeId| &values[id.index()][..];
        match *op {
            _ if width == 0 => vec![graph.constant(0)],
            netlist::Op::Const(ref constant) => {
                let mut digits = vec![0; words::count(width)];
                words::store(&mut digits, &constant.value);
                digits.into_iter().map(|digit| graph.constant(digit)).collect()
            }
            netlist::Op::Input(_) | netlist::Op::Register(_) => {
                let cells = self.cells[id.index()].iter().zip(masks(width));
                cells.map(|(&cell, mask)| graph.add(Op::Load(cell), mask)).collect()
            }
            netlist::Op::Pass(source) => value(source).to_vec(),
            netlist::Op::Not(a) => {
                let words = value(a).iter().zip(masks(width));
                words.map(|(&word, mask)| graph.with(Xor, word, mask)).collect()
            }
            netlist::Op::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b)
                if value(b).iter().all(|&word| graph.value(word) == Some(0)) =>
            {
                let any = self.reduce(Reduction::Or, a);
                vec![if op == BinaryOp::Eq { self.graph.not(any) } else { any }]
            }
            netlist::Op::Binary(op, a, b) => {
                let width = self.design.flat.nodes[a.index()].width;
                graph.operator(op, [value(a), value(b)], width, &mut self.layout)
            }
            netlist::Op::Mux(condition, high, low) => {
                let pairs = value(high).iter().zip(value(low));
                pairs.map(|(&high, &low)| graph.mux(value(condition)[0], high, low)).collect()
            }
            netlist::Op::Slice(a, low) => {
                let word = |done: u32| graph.bits(value(a), low + done, (width - done).min(64));
                (0..width).step_by(64).map(word).collect()
            }
            netlist::Op::Repeat(bit) => graph.repeat(value(bit)[0], width),
            netlist::Op::Concat(ref parts) => self.concat(parts, width),
            netlist::Op::Reduce(how, a) => vec![self.reduce(how, a)],
            netlist::Op::Read { memory, address, .. } => self.read(memory, address, width),
            netlist::Op::InstanceOutput { .. } => unreachable!("flattening has joined them"),
        }
    }

    fn concat(&mut self, parts: &[NodeId], width: u32) -> Vec<Word> {
        let mut whole = vec![self.graph.constant(0); words::count(width)];
        let mut low = 0;
        for &part in parts {
            let width = self.width(part);
            self.graph.insert(&mut whole, low, &self.values[part.index()], width);
            low += width;
        }
        whole
    }

    /// Bits that were joined only to be reduced are not moved into place.
    fn reduce(&mut self, how: Reduction, operand: NodeId) -> Word {
        let parts = match &self.design.flat.nodes[self.design.source(operand).index()].op {
            netlist::Op::Concat(parts) => &parts[..],
            _ => &[operand],
        };
        let mut results = Vec::new();
        for &part in parts {
            let width = self.width(part);
            let words = &self.values[part.index()];
            match how {
                Reduction::Or => results.extend(words),
                _ => results.push(self.graph.reduce(how, words, width)),
            }
        }
        match how {
            Reduction::And => self.graph.join(And, &results),
            Reduction::Or => self.graph.any(&results),
            Reduction::Xor => self.graph.join(Xor, &results),
        }
    }

    fn read(&mut self, ram: u32, address: NodeId, width: u32) -> Vec<Word> {
        let address = self.value(address)[0];
        let exists = self.is_within(ram as usize, address);
        let zero = self.graph.constant(0);
        let read = |(column, mask)| {
            let word = self.graph.add(Op::Read(RamColumn { ram, column }, address), mask);
            self.graph.mux(exists, word, zero)
        };
        (0..).zip(masks(width)).map(read).collect()
    }
}
