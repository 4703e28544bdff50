//! The order that a unit keeps among its operations on what is shared.
//!
//! Each goes through its channel in every iteration, enabled or not. So it is enough that each
//! follows the one before it, and the first of a loop the last.

use std::collections::BTreeMap;

use super::addresses::Addresses;
use super::dependences::Dependence;
use crate::kernel::graph::{Atomic, Graph, Op, ROOT, Shared, Value};

pub(super) fn of(graph: &Graph, addresses: &Addresses) -> Vec<Dependence> {
    let mut found = Vec::new();
    for row in rows(graph).iter().filter(|row| !has_any_order(graph, row)) {
        let dependence = |earlier, later, is_carried| {
            let scope = addresses.common_scope(earlier, later);
            Dependence { earlier, later, scope, is_carried }
        };
        found.extend(row.windows(2).map(|pair| dependence(pair[0], pair[1], false)));
        for scope in ROOT + 1..graph.loops.len() {
            let mut within = row.iter().filter(|&&it| graph.is_within(graph[it].scope, scope));
            let ends = within.next().zip(within.next_back());
            let round = ends.map(|(&first, &last)| dependence(last, first, true));
            found.extend(round.filter(|round| round.scope == scope));
        }
    }
    found
}

/// Those that keep their order: all of them, or those of each buffer if that is enough.
fn rows(graph: &Graph) -> Vec<Vec<Value>> {
    let shared = graph.shared();
    if graph.synchronizes || shared.iter().any(|&value| graph.site(value).targets.len() > 1) {
        return vec![shared];
    }
    let mut by_buffer = BTreeMap::<_, Vec<_>>::new();
    for value in shared {
        by_buffer.entry(&graph.site(value).targets).or_default().push(value);
    }
    by_buffer.into_values().collect()
}

/// Whether they are all loads, or all one commutative update of which nothing reads the result.
fn has_any_order(graph: &Graph, row: &[Value]) -> bool {
    let Some(op) = row.first().map(|&first| graph[first].op) else { return true };
    let is_read = || graph.members().flat_map(|it| &graph[it].inputs).any(|it| row.contains(it));
    let commutes = match op {
        Op::Shared(Shared::Update(Atomic::Exchange | Atomic::CompareExchange)) => false,
        Op::Shared(Shared::Update(_)) => !is_read(),
        _ => op == Op::Shared(Shared::Load),
    };
    commutes && !graph.synchronizes && row.iter().all(|&value| graph[value].op == op)
}
