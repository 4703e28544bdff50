//! What compiled code has to store: the pins, and what changes at each edge.

use gatesmith_dsl::netlist::{NodeId, Write};
use rustc_hash::FxHashMap;

use super::arithmetic::masks;
use super::graph::{Binary, Op, RamColumn, Word};
use super::lanes::vectorize;
use super::layout::Cell;
use super::lower::Lowered;
use super::regions::Condition;
use super::schedule::Step;
use super::work::Assignment;
use crate::words;

/// How much of the logic has followed the latest change. Each stage needs those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Nothing,
    /// The pins that follow from registers and memories alone.
    State,
    /// All the pins.
    Inputs,
}

/// Words side by side that show a value, once the logic has followed as far as `stage`.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub offset: u32,
    pub stage: Stage,
}

/// The registers that one signal resets at once.
pub(super) struct AsyncReset {
    pub active: Shown,
    pub words: Vec<ResetWord>,
}

pub(super) struct ResetWord {
    pub current: Cell,
    pub next: Cell,
    pub value: u64,
}

/// Nothing that logic reads changes before every edge of the moment is prepared.
#[derive(Default)]
pub(super) struct EdgePlan {
    pub prepare: Vec<Assignment>,
    pub write_rams: Vec<Step>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub pins: Vec<Shown>,
    pub resets: Vec<AsyncReset>,
    pub from_state: Vec<Assignment>,
    pub from_inputs: Vec<Assignment>,
    pub edges: Vec<EdgePlan>,
}

struct Planner<'a, 'b> {
    lowered: &'a mut Lowered<'b>,
    /// For each word that the netlist has.
    follows_input: Vec<bool>,
    shown: FxHashMap<NodeId, Shown>,
    plan: Plan,
}

impl Plan {
    pub(super) fn new(lowered: &mut Lowered) -> Self {
        let design = lowered.design;
        let follows_input = follows_input(lowered);
        let mut planner =
            Planner { lowered, follows_input, shown: FxHashMap::default(), plan: Self::default() };
        planner.plan.edges.resize_with(design.edge_count(), EdgePlan::default);
        planner.plan.pins = design.pins.iter().map(|&pin| planner.show(pin)).collect();
        planner.registers();
        for (ram, memory) in design.flat.memories.iter().enumerate() {
            if planner.lowered.rams[ram].depth > 0 {
                memory.writes.iter().for_each(|write| planner.write(ram, write));
            }
        }
        let Planner { lowered, mut plan, .. } = planner;
        for (edge, bank) in plan.edges.iter_mut().zip(&lowered.banks) {
            vectorize(&mut lowered.graph, &mut edge.prepare, &bank.packs);
        }
        plan
    }
}

fn follows_input(lowered: &Lowered) -> Vec<bool> {
    let graph = &lowered.graph;
    let mut follows = Vec::new();
    for word in graph.words() {
        let mut does = matches!(graph.op(word), Op::Load(cell) if cell.offset < lowered.inputs_end);
        graph.for_each_operand(word, |operand| does |= follows[operand.index()]);
        follows.push(does);
    }
    follows
}

impl Planner<'_, '_> {
    fn show(&mut self, node: NodeId) -> Shown {
        let Self { lowered, follows_input, shown, plan } = self;
        let node = lowered.design.source(node);
        if let Some(cell) = lowered.cells[node.index()].first()
            && cell.offset < lowered.inputs_end
        {
            return Shown { offset: cell.offset, stage: Stage::Nothing };
        }
        *shown.entry(node).or_insert_with(|| {
            let offset = lowered.layout.words(lowered.value(node).len());
            let words = lowered.value(node);
            let (stage, assignments) = match words.iter().any(|it| follows_input[it.index()]) {
                true => (Stage::Inputs, &mut plan.from_inputs),
                false => (Stage::State, &mut plan.from_state),
            };
            for (index, &value) in (0..).zip(words) {
                assignments.push(Assignment { cell: Cell::word(offset, index), value, held: None });
            }
            Shown { offset, stage }
        })
    }

    fn registers(&mut self) {
        let design = self.lowered.design;
        let mut resets = FxHashMap::default();
        for register in &design.flat.registers {
            let edge = design.edge_of(register.clock);
            let distance = self.lowered.banks[edge].distance();
            let cells = self.lowered.cells[register.node.index()].clone();
            for (index, cell) in cells.iter().enumerate() {
                self.plan.edges[edge].prepare.push(Assignment {
                    cell: cell.moved(distance),
                    value: self.lowered.value(register.next)[index],
                    held: Some(self.lowered.value(register.node)[index]),
                });
            }
            let Some(reset) = register.async_reset else { continue };
            let group = *resets.entry(self.lowered.value(reset.signal)[0]).or_insert_with(|| {
                let active = self.show(reset.signal);
                self.plan.resets.push(AsyncReset { active, words: Vec::new() });
                self.plan.resets.len() - 1
            });
            for (&current, &word) in cells.iter().zip(self.lowered.value(reset.value)) {
                let value = self.lowered.graph.value(word).expect("a reset's value is a constant");
                let next = current.moved(distance);
                self.plan.resets[group].words.push(ResetWord { current, next, value });
            }
        }
    }

    fn write(&mut self, ram: usize, write: &Write) {
        let lowered = &mut *self.lowered;
        let edge = lowered.design.edge_of(write.clock);
        let address = lowered.value(write.address)[0];
        let exists = lowered.is_within(ram, address);
        let enable = lowered.value(write.enable)[0];
        let enable = lowered.graph.binary(Binary::And, enable, exists);

        let data = lowered.value(write.data).to_vec();
        let width = lowered.width(write.data);
        let ram_width = lowered.design.flat.memories[ram].width;
        let mut row = vec![lowered.graph.constant(0); words::count(ram_width)];
        lowered.graph.insert(&mut row, write.low, &data, width);
        let mut written = vec![0; row.len()];
        words::copy_bits(&mut written, write.low, &vec![u64::MAX; data.len()], 0, width);

        let happens = self.note(edge, enable, None);
        let address = self.note(edge, address, Some(enable));
        let mut steps = vec![Step::If(Condition { word: happens, holds: true })];
        for (index, whole) in masks(ram_width).enumerate().filter(|&(at, _)| written[at] != 0) {
            steps.push(Step::Write {
                column: RamColumn { ram: ram as u32, column: index as u32 },
                address,
                data: self.note(edge, row[index], Some(enable)),
                mask: written[index] | !whole,
            });
        }
        steps.extend([Step::Written { ram: ram as u32 }, Step::End]);
        self.plan.edges[edge].write_rams.extend(steps);
    }

    /// Keeps `value` as it is when `edge` is prepared, at least if `enable` is set then.
    fn note(&mut self, edge: usize, value: Word, enable: Option<Word>) -> Word {
        let Lowered { graph, layout, .. } = self.lowered;
        // The RAMs are written before any register changes.
        if graph.is_leaf(value) {
            return value;
        }
        let cell = layout.cell(8);
        let noted = graph.add(Op::Load(cell), graph.mask(value));
        let value = enable.map_or(value, |enable| graph.mux(enable, value, noted));
        self.plan.edges[edge].prepare.push(Assignment { cell, value, held: Some(noted) });
        noted
    }
}
