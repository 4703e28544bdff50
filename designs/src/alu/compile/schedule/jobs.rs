//! The nodes of one kernel, as the scheduler sees them.

use gatesmith_frontend::loops::Operator;
use rustc_hash::FxHashMap;

use crate::alu::Fabric;
use crate::alu::compile::graph::{Action, Graph, Id, Site};
use crate::alu::hardware::ISSUE_LAG;
use crate::alu::hardware::instruction::Role;
use crate::alu::pool::Pool;

/// From an access's order to its word on the network.
const LOAD_CYCLES: i64 = 4;
const STEP_CYCLES: i64 = 3;
/// Until a cached store will be in the banks for the next kernel.
const STORE_CYCLES: i64 = 1;
/// Until the sequencer, which is ahead of the units, has a limit.
const LIMIT_CYCLES: i64 = 2 + ISSUE_LAG as i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Unit {
    Cell(usize),
    Load(usize),
    Store,
    Stepper,
    Limit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Inlet {
    pub unit: Unit,
    /// Which of the unit's operands.
    pub side: usize,
}

/// The units that can do a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Cell(Role),
    /// An adder that can shift.
    Shifter,
    Load,
    Only(Unit),
}

#[derive(Debug, Clone)]
pub(super) enum Input {
    Zero,
    /// A node that the prologue computes.
    Steady(Id),
    /// The result of a job, so many iterations ago as there are `initial` nodes.
    Result {
        job: usize,
        initial: Vec<Id>,
    },
}

/// A value that must be in a register before a loop begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Deposit {
    pub node: Id,
    pub inlet: Inlet,
    pub register: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Job {
    pub action: Action,
    pub site: Option<Site>,
    pub stride: i64,
    pub is_conditional: bool,
    pub need: Need,
    pub latency: i64,
    pub inputs: [Input; 3],
    pub deposits: Vec<Deposit>,
}

/// `to` comes at least `latency` cycles after the `from` of `distance` iterations before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub latency: i64,
    pub distance: i64,
    /// The operand that it is, unless it only keeps two accesses in order.
    pub side: Option<usize>,
}

pub(super) struct Jobs {
    pub all: Vec<Job>,
    pub edges: Vec<Edge>,
    /// For each job, the edges at either of whose ends it is.
    pub touching: Vec<Vec<Edge>>,
    of_node: FxHashMap<Id, usize>,
}

impl Need {
    fn is_adder(self) -> bool {
        matches!(self, Self::Cell(Role::Adder) | Self::Shifter)
    }

    pub(super) fn units(self, pool: &Pool) -> Vec<Unit> {
        match self {
            Self::Cell(role) => pool.cells_of(role).map(Unit::Cell).collect(),
            Self::Shifter => {
                let adders = pool.cells_of(Role::Adder);
                adders.filter(|&cell| cell < pool.fabric.shifters()).map(Unit::Cell).collect()
            }
            Self::Load => (0..pool.fabric.read_ports()).map(Unit::Load).collect(),
            Self::Only(unit) => vec![unit],
        }
    }
}

impl Job {
    fn new(action: Action, inputs: [Input; 3]) -> Self {
        let operator =
            |operator| (Need::Cell(Role::of(operator)), Fabric::latency(operator).into());
        let (need, latency) = match action {
            Action::Compute(opcode) if opcode.is_shift() => {
                (Need::Shifter, operator(Operator::Add).1)
            }
            Action::Compute(opcode) => operator(opcode.operator()),
            Action::Copy | Action::Carried { .. } => operator(Operator::Add),
            Action::Load(_) => (Need::Load, LOAD_CYCLES),
            Action::Step(_) => (Need::Only(Unit::Stepper), STEP_CYCLES),
            Action::Store { .. } => (Need::Only(Unit::Store), STORE_CYCLES),
            Action::Limit => (Need::Only(Unit::Limit), LIMIT_CYCLES),
        };
        let deposits = Vec::new();
        Self {
            action,
            site: None,
            stride: 0,
            is_conditional: false,
            need,
            latency,
            inputs,
            deposits,
        }
    }
}

impl Jobs {
    pub(super) fn of(graph: &Graph, pool: &Pool, nodes: &[Id]) -> Self {
        let needs_unit = |&id: &Id| {
            graph.as_constant(id) != Some(0)
                && !matches!(graph.nodes[id].action, Action::Carried { .. })
        };
        let nodes = Vec::from_iter(nodes.iter().copied().filter(needs_unit));
        let of_node = FxHashMap::from_iter(nodes.iter().copied().zip(0..));
        let mut jobs = Self { all: Vec::new(), edges: Vec::new(), touching: Vec::new(), of_node };
        for id in nodes {
            let node = &graph.nodes[id];
            let stride = match node.action {
                Action::Load(place) | Action::Store { place, .. } => graph.stride(place.index),
                _ => 0,
            };
            let job =
                Job::new(node.action.clone(), node.inputs.map(|input| jobs.input(graph, input)));
            jobs.all.push(Job {
                site: node.site,
                stride,
                is_conditional: node.inputs[2].is_some(),
                ..job
            });
        }
        jobs.touching = vec![Vec::new(); jobs.all.len()];
        for job in 0..jobs.all.len() {
            jobs.link_inputs(job);
        }
        for order in graph.orders(|id| jobs.of_node.contains_key(&id)) {
            let from = jobs.of_node[&order.earlier];
            let to = jobs.of_node[&order.later];
            let flows = jobs.all[to].need == Need::Load;
            let latency = if flows { pool.fabric.store_cycles().into() } else { 1 };
            jobs.link(Edge { from, to, latency, distance: order.distance, side: None });
        }
        jobs
    }

    fn input(&self, graph: &Graph, input: Option<Id>) -> Input {
        let Some(id) = input.filter(|&id| graph.as_constant(id) != Some(0)) else {
            return Input::Zero;
        };
        match (&graph.nodes[id].action, self.of_node.get(&id)) {
            (Action::Carried { from, initial, .. }, _) => {
                Input::Result { job: self.of_node[from], initial: initial.clone() }
            }
            (_, Some(&job)) => Input::Result { job, initial: Vec::new() },
            (_, None) => Input::Steady(id),
        }
    }

    fn link_inputs(&mut self, to: usize) {
        for (side, input) in self.all[to].inputs.clone().into_iter().enumerate() {
            let Input::Result { job: from, initial } = input else { continue };
            // An adder has its own result a cycle before the network does.
            let are_adders = [from, to].iter().all(|&job| self.all[job].need.is_adder());
            let latency = self.all[from].latency - i64::from(are_adders);
            self.link(Edge { from, to, latency, distance: initial.len() as i64, side: Some(side) });
        }
    }

    fn link(&mut self, edge: Edge) {
        self.edges.push(edge);
        self.touching[edge.from].push(edge);
        if edge.to != edge.from {
            self.touching[edge.to].push(edge);
        }
    }

    /// The same jobs, whose results also go into a loop's registers.
    pub(super) fn depositing(mut self, deposits: &[Deposit]) -> Self {
        for &deposit in deposits {
            let mut job = self.of_node[&deposit.node];
            // An inlet captures a result into one register, so a second needs a second result.
            if self.all[job].deposits.iter().any(|other| other.inlet == deposit.inlet) {
                let original = Input::Result { job, initial: Vec::new() };
                job = self.all.len();
                self.all.push(Job::new(Action::Copy, [original, Input::Zero, Input::Zero]));
                self.touching.push(Vec::new());
                self.link_inputs(job);
            }
            self.all[job].deposits.push(deposit);
        }
        self
    }

    /// What the busiest kind of unit allows.
    pub(super) fn least_interval(&self, pool: &Pool) -> i64 {
        let mut counts: FxHashMap<Need, usize> = FxHashMap::default();
        for job in &self.all {
            *counts.entry(job.need).or_default() += 1;
            if job.need == Need::Shifter {
                *counts.entry(Need::Cell(Role::Adder)).or_default() += 1;
            }
        }
        let turns = counts.into_iter().map(|(need, count)| count.div_ceil(need.units(pool).len()));
        turns.max().unwrap_or(1) as i64
    }
}
