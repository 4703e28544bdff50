//! A design as routines of machine code, and the order in which they run.

use gatesmith_dsl::netlist::NodeId;

use super::Refusal;
use super::activity::{Activity, Flags};
use super::changes::Changes;
use super::code::Code;
use super::emit::Surroundings;
use super::graph::Graph;
use super::guards::guard;
use super::layout::Cell;
use super::lower::Lowered;
use super::plan::{AsyncReset, Plan, Shown, Stage};
use super::profile::{Profile, Sampler};
use super::program::{Program, Routine};
use super::schedule::{Step, schedule};
use super::work::Work;
use crate::native::Model;
use crate::native::interpreter::Interpreter;
use crate::native::prepare::Prepared;

struct Edge {
    prepare: Routine,
    write_rams: Routine,
    copy: Routine,
    changes: Changes,
}

pub(crate) struct Compiled {
    code: Code,
    pins: Vec<Shown>,
    /// For each word of the inputs, by its offset, if it has any.
    input_flags: Vec<Option<Flags>>,
    resets: Vec<AsyncReset>,
    from_state: Routine,
    from_inputs: Routine,
    edges: Vec<Edge>,
    stage: Stage,
    /// The inputs and the registers.
    cells: Vec<(NodeId, Vec<Cell>)>,
}

/// The work for the pins that follow the state, for the other pins, and then for each edge.
fn works(graph: &Graph, plan: &Plan, profile: &Profile) -> Vec<Work> {
    let mut is_ready = vec![false; graph.len()];
    let mut works = Vec::new();
    for assignments in [&plan.from_state, &plan.from_inputs] {
        let work = guard(graph, assignments, &is_ready, profile);
        work.always.iter().for_each(|word| is_ready[word.index()] = true);
        works.push(work);
    }
    works.extend(plan.edges.iter().map(|edge| guard(graph, &edge.prepare, &is_ready, profile)));
    works
}

impl Compiled {
    /// It has no state until it takes over.
    pub(super) fn new(
        design: &Prepared,
        sampler: &Sampler,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Self, Refusal> {
        let mut lowered = Lowered::new(design);
        let mut profile = Profile::new(&mut lowered, sampler);
        let plan = Plan::new(&mut lowered);
        let Lowered { mut graph, mut layout, banks, rams, cells, inputs_end, .. } = lowered;
        let mut works = works(&graph, &plan, &profile);
        let register_bytes = banks.iter().map(|bank| bank.current.len()).sum();
        let activity = Activity::new(&mut graph, &mut works, &mut profile, register_bytes);

        let mut program = Program::default();
        let steps = |work: usize| {
            let mut steps = schedule(&graph, &works[work]);
            steps.extend(
                (activity.of_works[work] != Flags::default()).then_some(Step::Done { work }),
            );
            steps
        };
        let from_state = program.add(steps(0));
        let from_inputs = program.add(steps(1));
        let mut edges = Vec::new();
        for ((edge, bank), work) in plan.edges.into_iter().zip(banks).zip(2..) {
            let changes = Changes::new(bank, &activity.of_cells);
            let prepare = program.add(steps(work));
            let write_rams = program.add(edge.write_rams);
            let copy = program.add(changes.copies());
            edges.push(Edge { prepare, write_rams, copy, changes });
        }
        let mut input_flags = vec![None; inputs_end as usize / 8];
        for &(cell, flags) in activity.of_cells.iter().filter(|(cell, _)| cell.offset < inputs_end)
        {
            input_flags[cell.offset as usize / 8] = Some(flags);
        }

        let usage = program.usage(&graph, &activity, &mut layout);
        let around = Surroundings {
            graph: &graph,
            activity: &activity,
            profile: &profile,
            usage: &usage,
            rams: &rams,
            size: layout.size,
        };
        Ok(Self {
            code: Code::new(&program.functions, around, is_wanted)?,
            pins: plan.pins,
            input_flags,
            resets: plan.resets,
            from_state,
            from_inputs,
            edges,
            stage: Stage::Nothing,
            cells: (0..).map(NodeId).zip(cells).filter(|(_, cells)| !cells.is_empty()).collect(),
        })
    }

    pub(super) fn take_over(&mut self, interpreter: &mut Interpreter) {
        let mut rams = Vec::new();
        interpreter.swap_rams(&mut rams);
        self.code.give_rams(rams);
        let state = self.code.state();
        for (node, cells) in &self.cells {
            for (cell, &mut word) in cells.iter().zip(interpreter.value(*node)) {
                cell.set(state, word);
            }
        }
        for bank in self.edges.iter().map(|edge| &edge.changes.bank) {
            state.copy_within(bank.current.clone(), bank.next().start);
        }
        Flags::ALL.raise_in(state);
        self.stage = Stage::Nothing;
    }

    pub(super) fn hand_back(&mut self, interpreter: &mut Interpreter) {
        interpreter.swap_rams(&mut self.code.take_rams());
        for (node, cells) in &self.cells {
            for (cell, word) in cells.iter().zip(interpreter.value(*node)) {
                *word = cell.get(self.code.state());
            }
        }
    }

    #[inline(always)]
    fn reach(&mut self, stage: Stage) {
        if self.stage < stage {
            let first =
                if self.stage < Stage::State { &self.from_state } else { &self.from_inputs };
            let last = if stage == Stage::Inputs { &self.from_inputs } else { &self.from_state };
            self.code.run(&(first.start..last.end));
            self.stage = stage;
        }
    }

    fn words_of(&mut self, shown: Shown) -> &mut [[u8; 8]] {
        self.code.state()[shown.offset as usize..].as_chunks_mut().0
    }
}

impl Model for Compiled {
    fn write(&mut self, pin: usize, value: &[u64]) {
        let state = self.code.state();
        for (index, word) in (self.pins[pin].offset as usize / 8..).zip(value) {
            let bytes = &mut state.as_chunks_mut().0[index];
            let has_changed = std::mem::replace(bytes, word.to_le_bytes()) != word.to_le_bytes();
            if let Some(flags) = self.input_flags[index].as_ref().filter(|_| has_changed) {
                flags.raise_in(state);
            }
            // With no branch, which a random input would defeat.
            self.stage = self.stage.min(if has_changed { Stage::State } else { Stage::Inputs });
        }
    }

    fn write_clock(&mut self, pin: usize, level: u64) {
        self.words_of(self.pins[pin])[0] = level.to_le_bytes();
    }

    #[inline]
    fn read(&mut self, pin: usize, value: &mut [u64]) {
        let shown = self.pins[pin];
        self.reach(shown.stage);
        for (word, &mut bytes) in value.iter_mut().zip(self.words_of(shown)) {
            *word = u64::from_le_bytes(bytes);
        }
    }

    #[inline(always)]
    fn take_edges(&mut self, edges: &[usize]) {
        self.reach(Stage::Inputs);
        self.stage = Stage::Nothing;
        if let [only] = *edges {
            let edge = &self.edges[only];
            self.code.run(&(edge.prepare.start..edge.copy.end));
            return edge.changes.commit(self.code.state());
        }
        for &edge in edges {
            self.code.run(&self.edges[edge].prepare);
        }
        for &edge in edges {
            self.code.run(&self.edges[edge].write_rams);
        }
        for &edge in edges {
            self.code.run(&self.edges[edge].copy);
            self.edges[edge].changes.commit(self.code.state());
        }
    }

    fn apply_async_resets(&mut self) -> bool {
        let mut has_changed = false;
        for index in 0..self.resets.len() {
            self.reach(self.resets[index].active.stage);
        }
        for index in 0..self.resets.len() {
            if self.words_of(self.resets[index].active)[0] != [0; 8] {
                let state = self.code.state();
                for word in &self.resets[index].words {
                    has_changed |= word.current.get(state) != word.value;
                    word.current.set(state, word.value);
                    word.next.set(state, word.value);
                }
            }
        }
        if has_changed {
            Flags::ALL.raise_in(self.code.state());
            self.stage = Stage::Nothing;
        }
        has_changed
    }
}
