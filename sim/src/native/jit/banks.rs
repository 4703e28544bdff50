//! Places the registers of each edge, with like ones side by side so that they can share vectors.

use std::hash::BuildHasher;
use std::mem::discriminant;
use std::ops::Range;

use gatesmith_dsl::netlist::{Flat, NodeId, Op, Register};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::arithmetic::masks;
use super::lanes::{LANE_BITS, LANES};
use super::layout::{Cell, LINE, Layout, bytes_for};
use crate::native::prepare::Prepared;

/// The registers of one edge. Their next values gather in a copy, and then replace them all at once.
pub(super) struct Bank {
    /// Whole lines.
    pub current: Range<usize>,
    /// The cells of the copy that have a register in each lane.
    pub packs: Vec<Cell>,
}

/// What registers with the same logic have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    /// They are one register of a module that has many instances.
    Instances {
        module: usize,
        node: u32,
    },
    Shape(u64),
}

impl Bank {
    /// From each cell to its copy.
    pub(super) fn distance(&self) -> u32 {
        self.current.len() as u32
    }

    pub(super) fn next(&self) -> Range<usize> {
        self.current.end..self.current.end + self.current.len()
    }
}

/// Returns a bank for each edge, and notes the `cells` of each register's node.
pub(super) fn place(design: &Prepared, layout: &mut Layout, cells: &mut [Vec<Cell>]) -> Vec<Bank> {
    let shapes = shapes(&design.flat);
    let mut counts = FxHashMap::default();
    design.instances.iter().for_each(|instance| *counts.entry(instance.module).or_insert(0) += 1);
    let kind_of = |register: &Register| {
        let later = design.instances.partition_point(|it| it.first_node <= register.node);
        let instance = design.instances[later - 1];
        let node = register.node.0 - instance.first_node.0;
        match counts[&instance.module] {
            LANES.. => Kind::Instances { module: instance.module, node },
            _ => Kind::Shape(shapes[register.next.index()]),
        }
    };
    let mut by_edge = vec![Vec::new(); design.edge_count()];
    for register in &design.flat.registers {
        by_edge[design.edge_of(register.clock)].push((register.node, kind_of(register)));
    }
    by_edge.iter().map(|registers| place_bank(&design.flat, registers, layout, cells)).collect()
}

fn place_bank(
    flat: &Flat,
    registers: &[(NodeId, Kind)],
    layout: &mut Layout,
    cells: &mut [Vec<Cell>],
) -> Bank {
    let width = |id: NodeId| flat.nodes[id.index()].width;
    let mut alike: FxHashMap<Kind, Vec<NodeId>> = FxHashMap::default();
    for &(id, kind) in registers.iter().filter(|&&(id, _)| width(id) <= LANE_BITS) {
        alike.entry(kind).or_default().push(id);
    }
    let mut alike: Vec<_> = alike.into_values().filter(|group| group.len() >= LANES).collect();
    alike.sort();

    let start = layout.room(0, LINE);
    let mut packs = Vec::new();
    for group in alike {
        let offset = layout.room(0, Cell::VECTOR_BYTES);
        let first = Cell { offset, bytes: Cell::VECTOR_BYTES };
        packs.extend((0..group.len() / LANES).map(|pack| first.moved(pack as u32 * first.bytes)));
        group.iter().for_each(|id| cells[id.index()] = vec![layout.cell(2)]);
    }
    for &(id, _) in registers {
        if cells[id.index()].is_empty() {
            cells[id.index()] = masks(width(id)).map(|it| layout.cell(bytes_for(it))).collect();
        }
    }
    let end = layout.room(0, LINE);
    layout.room(end - start, LINE);
    let packs = packs.into_iter().map(|pack| pack.moved(end - start)).collect();
    Bank { current: start as usize..end as usize, packs }
}

/// For each node, a hash of its logic that leaves out which registers and constants it reads.
fn shapes(flat: &Flat) -> Vec<u64> {
    let mut shapes = vec![0; flat.nodes.len()];
    for &id in &flat.sorted {
        let node = &flat.nodes[id.index()];
        let mut shape = match node.op {
            Op::Pass(source) => {
                shapes[id.index()] = shapes[source.index()];
                continue;
            }
            Op::Binary(op, ..) => FxBuildHasher.hash_one((op, node.width)),
            ref op => FxBuildHasher.hash_one((discriminant(op), node.width)),
        };
        node.op.for_each_operand(|it| shape = FxBuildHasher.hash_one((shape, shapes[it.index()])));
        shapes[id.index()] = shape;
    }
    shapes
}
