//! A kernel's accesses to its buffers, and how each strides.

use serde::Serialize;

use super::Parameter;
use super::graph::{Binary, Graph, Op, Scope, Shared, Value};
use super::sums::{self, Sum};

/// The baseline's stall percentage from which the heuristic takes a kernel to be saturated.
const SATURATED_PERCENT: f64 = 40.0;
const SHALLOW: u32 = 4;
const DEEP: u32 = 64;

/// Whether an access reads or writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum AccessKind {
    Load,
    Store,
}

/// How far an access moves from one iteration to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StrideClass {
    /// By at most 2 elements.
    Short,
    /// By at most 16.
    Long,
    /// Further, or not by a constant, or its address depends on a load.
    Variable,
}

/// A load from a buffer, or a store to one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Access {
    /// The parameter that it goes through; several, joined by `|`, if the kernel chooses.
    pub buffer: String,
    /// Load or store.
    pub kind: AccessKind,
    /// The size of its element.
    pub bytes: u64,
    /// Whether its address depends on no load.
    pub decouplable: bool,
    /// The elements that it moves in an iteration of its innermost loop, or from one work-item to
    /// the next, if that is constant and it is decouplable.
    pub stride: Option<i64>,
    /// Its `file:line`.
    pub place: String,
    #[doc(hidden)]
    pub node: Value,
    /// The numbers of the parameters in `buffer`.
    #[doc(hidden)]
    pub buffers: Vec<usize>,
    /// The bytes that it mostly moves in an iteration of its node's scope, or 0 if it jumps about.
    /// This is a guess, on which only speed depends.
    #[doc(hidden)]
    pub usual_step: i64,
}

/// For each value, the innermost scope of any load that it depends on.
pub(super) fn loaded_within(graph: &Graph) -> Vec<Option<Scope>> {
    let mut users = vec![Vec::new(); graph.nodes.len()];
    for value in graph.values() {
        // A token only orders.
        for input in graph[value].inputs.iter().filter(|&&input| graph[input].width > 0) {
            users[input.index()].push(value);
        }
    }
    let is_load =
        |&value: &Value| matches!(graph[value].op, Op::Load | Op::Read(_) | Op::Shared(_));
    let mut loads: Vec<_> = graph.values().filter(is_load).collect();
    loads.sort_by_key(|&load| std::cmp::Reverse(graph.loops[graph[load].scope].depth));
    let mut within = vec![None; graph.nodes.len()];
    for load in loads {
        let mut pending = vec![load];
        while let Some(value) = pending.pop() {
            if within[value.index()].is_none() {
                within[value.index()] = Some(graph[load].scope);
                pending.extend(&users[value.index()]);
            }
        }
    }
    within
}

/// What is known of an access's address.
pub(super) struct Address<'a> {
    pub sum: &'a Sum,
    /// The innermost scope of any load that it depends on.
    pub loaded_within: Option<Scope>,
}

impl Address<'_> {
    /// In elements, of which a part counts as a whole one.
    fn stride(&self, graph: &Graph, access: Value) -> Option<i64> {
        let site = graph.site(access);
        if self.loaded_within.is_some() {
            return None;
        }
        let step =
            if site.is_hoisted { 0 } else { sums::step(self.sum, graph, graph[access].scope)? };
        let elements = step.unsigned_abs().div_ceil(site.bytes).min(1 << 62);
        Some(step.signum() * elements as i64)
    }

    fn usual_step(&self, graph: &Graph, access: Value) -> i64 {
        let node = &graph[access];
        if let Some(step) = sums::step(self.sum, graph, node.scope) {
            return step;
        }
        let moves_only_by = |is_kind: fn(Op) -> bool| {
            sums::unsteady(self.sum, graph, node.scope).all(|term| is_kind(graph[term].op))
        };
        let is_indirect =
            self.loaded_within.is_some_and(|scope| graph.is_within(scope, node.scope));
        let appends = node.op == Op::Store && moves_only_by(|op| matches!(op, Op::Carried(_)));
        let is_product = moves_only_by(|op| op == Op::Binary(Binary::Multiply));
        let jumps = (is_indirect && !appends) || is_product;
        if jumps { 0 } else { graph.site(access).bytes as i64 }
    }
}

impl Access {
    pub(super) fn new(
        graph: &Graph,
        node: Value,
        parameters: &[Parameter],
        address: Address,
    ) -> Self {
        let site = graph.site(node);
        let names: Vec<_> = site.buffers().map(|buffer| &parameters[buffer].name[..]).collect();
        let is_load = !matches!(graph[node].op, Op::Store | Op::Shared(Shared::Store));
        Self {
            buffer: names.join("|"),
            kind: if is_load { AccessKind::Load } else { AccessKind::Store },
            bytes: site.bytes,
            decouplable: address.loaded_within.is_none(),
            stride: address.stride(graph, node),
            place: site.place.to_string(),
            node,
            buffers: site.buffers().collect(),
            usual_step: address.usual_step(graph, node),
        }
    }

    /// The class of its stride.
    pub fn class(&self) -> StrideClass {
        match self.stride.map(i64::unsigned_abs) {
            Some(..=2) => StrideClass::Short,
            Some(..=16) => StrideClass::Long,
            _ => StrideClass::Variable,
        }
    }

    /// The depth that its class asks for: 4, or 64 for a variable stride.
    pub fn safe_depth(&self) -> u32 {
        if self.class() == StrideClass::Variable { DEEP } else { SHALLOW }
    }

    /// The heuristic's depth, for a kernel whose coupled baseline stalls this much: the safe depth,
    /// but 4 from 40% on.
    pub fn heuristic_depth(&self, stall_percent: f64) -> u32 {
        if stall_percent >= SATURATED_PERCENT { SHALLOW } else { self.safe_depth() }
    }
}
