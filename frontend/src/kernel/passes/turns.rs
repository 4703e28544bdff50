//! The order that a unit keeps among its operations on what is shared.
//!
//! Each goes through its channel in every iteration, enabled or not. So it is enough that each
//! follows the one before it, and the first of a loop the last.

use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::Addresses;
use super::dependences::Dependence;
use crate::kernel::graph::{Atomic, Graph, Op, ROOT, Shared, Value};

pub(super) fn of(graph: &Graph, addresses: &Addresses) -> Vec<Dependence> {
    let row = graph.shared();
    if has_any_order(graph, &row) {
        return Vec::new();
    }
    let dependence = |earlier, later, is_carried| {
        let scope = addresses.common_scope(earlier, later);
        Dependence { earlier, later, scope, is_carried }
    };
    let mut found: Vec<_> =
        row.windows(2).map(|pair| dependence(pair[0], pair[1], false)).collect();
    for scope in ROOT + 1..graph.loops.len() {
        let mut within = row.iter().filter(|&&it| graph.is_within(graph[it].scope, scope));
        let ends = within.next().zip(within.next_back());
        let round = ends.map(|(&first, &last)| dependence(last, first, true));
        found.extend(round.filter(|round| round.scope == scope));
    }
    found
}

/// Whether no unit could tell: each buffer has only loads, or only one commutative update of which
/// nothing reads the result.
fn has_any_order(graph: &Graph, row: &[Value]) -> bool {
    let read: FxHashSet<_> = graph.members().flat_map(|member| &graph[member].inputs).collect();
    let mut by_buffer = FxHashMap::default();
    row.iter().all(|value| {
        let op = graph[*value].op;
        let commutes = match op {
            Op::Shared(Shared::Update(Atomic::Exchange | Atomic::CompareExchange)) => false,
            Op::Shared(Shared::Update(_)) => !read.contains(value),
            _ => op == Op::Shared(Shared::Load),
        };
        let mut buffers = graph.site(*value).buffers();
        commutes && buffers.all(|buffer| *by_buffer.entry(buffer).or_insert(op) == op)
    })
}
