//! Divides a kernel into access units and an execute unit.

use std::collections::{BTreeMap, BTreeSet};

use gatesmith_frontend::kernel::graph::{Graph, Op, Value};

/// The part of a kernel that one unit runs.
#[derive(Debug, Default)]
pub(crate) struct Slice {
    /// What it hands to a channel: a load's address, a store, a fence, a loop's result, or
    /// what it has read on chip.
    pub sends: BTreeSet<Value>,
    /// What it takes from a channel.
    pub receives: BTreeSet<Value>,
    /// What it works out itself, its loops included.
    pub computes: BTreeSet<Value>,
    /// The invariants that it reads, other than constants.
    pub invariants: BTreeSet<Value>,
}

/// All that must be at hand to work out `value`.
fn needs(graph: &Graph, value: Value) -> impl Iterator<Item = Value> {
    let left = if let Op::Final(inner) = graph[value].op { graph.loops[inner].node } else { None };
    graph[value].inputs.iter().copied().filter(|&input| graph[input].op != Op::Store).chain(left)
}

impl Slice {
    /// The least that gives `sends` and `values`, if what `is_sent` comes from a channel.
    fn of(
        graph: &Graph,
        sends: BTreeSet<Value>,
        values: Vec<Value>,
        is_invariant: &[bool],
        is_sent: impl Fn(Value) -> bool,
    ) -> Self {
        let around = |value: Value| graph.loops[graph[value].scope].node;
        let mut pending = values;
        for &value in &sends {
            pending.extend(needs(graph, value).chain(around(value)));
        }
        let mut slice = Self { sends, ..Self::default() };
        while let Some(value) = pending.pop() {
            if is_invariant[value.0] {
                if graph.constant(value).is_none() {
                    slice.invariants.insert(value);
                }
            } else if is_sent(value) {
                slice.receives.insert(value);
                pending.extend(around(value));
            } else if slice.computes.insert(value) {
                pending.extend(needs(graph, value).chain(around(value)));
            }
        }
        slice
    }
}

/// Whether a value comes out of a memory. Only the execute unit has those on chip.
fn is_fetched(graph: &Graph, value: Value) -> bool {
    graph[value].op.is_asked_for() || graph[value].op == Op::Relay
}

/// The loads, in groups by the number of loads that lead up to their addresses.
fn chained_loads(graph: &Graph) -> impl Iterator<Item = BTreeSet<Value>> {
    let mut levels = vec![0; graph.nodes.len()];
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for value in graph.values() {
        let level = needs(graph, value).map(|needed| levels[needed.0]).max().unwrap_or(0);
        levels[value.0] = level + u32::from(is_fetched(graph, value));
        if graph[value].op.is_asked_for() {
            groups.entry(level).or_default().insert(value);
        }
    }
    groups.into_values()
}

/// Whether `value` leaves a loop, and depends on a load within it. Such a value is worked out once
/// and sent, since a copy of the loop would need a copy of the load's channel.
fn sums_up_loads(graph: &Graph, value: Value) -> bool {
    let Op::Final(inner) = graph[value].op else { return false };
    let mut pending = vec![value];
    let mut seen = BTreeSet::new();
    while let Some(value) = pending.pop() {
        for needed in needs(graph, value) {
            let node = &graph[needed];
            let is_inside = graph.is_within(node.scope, inner) || node.op == Op::Loop(inner);
            if is_inside && seen.insert(needed) {
                pending.push(needed);
            }
        }
    }
    seen.into_iter().any(|needed| is_fetched(graph, needed))
}

pub(crate) fn units(graph: &Graph, is_invariant: &[bool]) -> Vec<Slice> {
    let members = || graph.members();
    let is_load = |value: Value| graph[value].op.is_asked_for();
    let is_memory = |value| is_load(value) || matches!(graph[value].op, Op::Store | Op::Fence(_));
    let sums: BTreeSet<_> = members().filter(|&value| sums_up_loads(graph, value)).collect();
    let comes_by_channel =
        |value| is_memory(value) || is_fetched(graph, value) || sums.contains(&value);
    let access_unit = |loads| Slice::of(graph, loads, Vec::new(), is_invariant, comes_by_channel);
    let mut units: Vec<_> = chained_loads(graph).map(access_unit).collect();

    let is_received = |value| units.iter().any(|unit| unit.receives.contains(&value));
    let is_sent = |value| is_memory(value) || is_received(value);
    let sends = members().filter(|&value| is_sent(value) && !is_load(value)).collect();
    // Some unit has to take each value that is loaded.
    let left_over = members().filter(|&value| is_load(value) && !is_received(value));
    let effects = members().filter(|&value| match graph[value].op {
        Op::Loop(inner) => graph.loops[inner].waits,
        op => matches!(op, Op::Write(_) | Op::Check(_)),
    });
    let values = left_over.chain(effects).chain(graph.result).collect();
    let execute_unit = Slice::of(graph, sends, values, is_invariant, is_sent);
    units.push(execute_unit);
    units
}
