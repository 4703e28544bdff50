//! What ties a loop's iterations to one another.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::kernel::graph::{Binary, Float, Graph, Op, Scope, Value, mask};
use crate::kernel::passes::addresses::Addresses;
use crate::numbers::Precision;

/// A value that a loop only adds terms to, in a way whose order does not matter.
pub(super) struct Reduction {
    pub carried: Value,
    pub next: Value,
    pub term: Value,
    /// The term that changes nothing.
    pub neutral: u64,
}

/// A sum of floats is one only if they `may_be_reordered`.
pub(super) fn reductions(graph: &Graph, scope: Scope, may_be_reordered: bool) -> Vec<Reduction> {
    let body = &graph.loops[scope];
    let users = |value: Value| {
        let readers = body.members.iter().copied().chain(body.node);
        readers.flat_map(|member| &graph[member].inputs).filter(|&&input| input == value).count()
    };
    let reduction = |carried: Value| {
        let next = graph[carried].inputs[1];
        let width = graph[next].width;
        let neutral = match graph[next].op {
            Op::Binary(Binary::Add | Binary::Or | Binary::Xor) => 0,
            Op::Binary(Binary::And) => mask(width),
            Op::Float(Float::Add) if may_be_reordered => Precision::of_width(width).sign(),
            _ => return None,
        };
        let inputs = &graph[next].inputs;
        let term = inputs[1 - inputs.iter().position(|&input| input == carried)?];
        let leaves_early = graph.finals(scope).any(|last| graph[last].inputs[0] == carried);
        let is_alone = users(carried) == 1 && users(next) == 1 && !leaves_early;
        is_alone.then_some(Reduction { carried, next, term, neutral })
    };
    graph.carried(scope).filter_map(reduction).collect()
}

/// The carried values that take a float operator, or a load, to get from one iteration to the next.
pub(crate) fn slow_recurrences(graph: &Graph, scope: Scope) -> Vec<Value> {
    let is_slow = |&carried: &Value| {
        let cone = graph.cone(graph[carried].inputs[1], scope);
        let mut followers = graph.followers(carried, cone);
        followers.any(|value| matches!(graph[value].op, Op::Float(_) | Op::Call(_) | Op::Load))
    };
    graph.carried(scope).filter(is_slow).collect()
}

/// The members that lead from one iteration to the next.
pub(super) fn control_of(graph: &Graph, scope: Scope) -> BTreeSet<Value> {
    let nexts = graph.carried(scope).map(|carried| graph[carried].inputs[1]);
    nexts.chain([graph.again(scope)]).flat_map(|value| graph.cone(value, scope)).collect()
}

/// Whether no iteration may touch what another writes.
pub(super) fn keeps_apart(graph: &Graph, addresses: &Addresses, scope: Scope) -> bool {
    let mut accesses = graph.all_within(scope);
    if accesses.iter().any(|&value| matches!(graph[value].op, Op::Shared(_))) {
        return false;
    }
    accesses.retain(|&value| graph[value].op.is_access());
    // One store keeps its own order, unless an inner loop of it is joined with those of other lanes.
    let clash = |&earlier: &Value, &later: &Value| {
        (earlier != later || graph[earlier].scope != scope)
            && addresses.clash_later(earlier, later, scope)
    };
    !accesses.iter().any(|earlier| accesses.iter().any(|later| clash(earlier, later)))
}

/// Whether the inner loops of several iterations may run as one.
pub(super) fn may_be_joined(graph: &Graph, addresses: &Addresses, scope: Scope) -> bool {
    let is_plain = |op: Op| !op.has_effect() && !matches!(op, Op::Final(_));
    control_of(graph, scope).into_iter().all(|value| is_plain(graph[value].op))
        && keeps_apart(graph, addresses, scope)
}

/// What may differ between the iterations of a loop, within it. A load does if its address does,
/// which is enough where the loop [`keeps_apart`].
pub(super) fn varying_in(graph: &Graph, scope: Scope) -> FxHashSet<Value> {
    let within = graph.all_within(scope);
    let mut varying: FxHashSet<_> = graph.carried(scope).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &value in &within {
            let node = &graph[value];
            let varies = match node.op {
                Op::Load | Op::Read(_) => varying.contains(&node.inputs[1]),
                Op::Final(inner) if varying.contains(&graph.again(inner)) => true,
                _ => node.inputs.iter().any(|input| varying.contains(input)),
            };
            has_changed |= varies && varying.insert(value);
        }
    }
    varying
}
