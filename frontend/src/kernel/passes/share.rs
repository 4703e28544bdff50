//! Makes each access to a shared buffer one that goes to the memory by itself, if there are several
//! units. One unit shares nothing, and needs no fence or lock.

use std::collections::BTreeMap;

use super::ranges;
use super::rewrite::{Rewriter, rewrite};
use crate::kernel::graph::{Graph, LockNumbers, Op, ROOT, Shared, Sharing, Site, Value};

/// For one use of a lock to choose among.
const MOST_LOCKS: i128 = 64;

pub(super) fn among(graph: &Graph, units: u32) -> Graph {
    if units == 1 {
        return rewrite(graph, alone);
    }
    let locks = lock_numbers(graph);
    Graph { units, ..rewrite(graph, |rewriter, value| with_others(rewriter, value, &locks)) }
}

/// For each use of a lock, the numbers that it may have, unless those are too many.
pub(crate) fn lock_numbers(graph: &Graph) -> BTreeMap<Value, Option<LockNumbers>> {
    let ranges = ranges::of(graph);
    let numbers = |value: Value| {
        let Op::Shared(Shared::Lock(_) | Shared::Unlock(_)) = graph[value].op else { return None };
        let range = ranges[graph[value].inputs[1].index()];
        let are_few = range.least >= 0 && range.most - range.least < MOST_LOCKS;
        let numbers = LockNumbers { first: range.least as u32, last: range.most as u32 };
        Some((value, are_few.then_some(numbers)))
    };
    graph.members().filter_map(numbers).collect()
}

fn alone(rewriter: &mut Rewriter, value: Value) -> Option<Value> {
    let node = &rewriter.old[value];
    if let Op::Shared(_) = node.op {
        return Some(rewriter.new.truth(false));
    }
    let site = Site { sharing: None, ..node.site.as_deref()?.clone() };
    let mut inputs = rewriter.inputs(value);
    if node.op == Op::Load {
        inputs.truncate(2);
    }
    Some(rewriter.new.at_site(node.op, &inputs, node.width, site))
}

fn with_others(
    rewriter: &mut Rewriter,
    value: Value,
    locks: &BTreeMap<Value, Option<LockNumbers>>,
) -> Option<Value> {
    let graph = rewriter.old;
    let node = &graph[value];
    let site = node.site.as_deref()?;
    let numbers = || locks[&value].expect("too many were refused");
    let (shared, width) = match (node.op, site.sharing) {
        (Op::Shared(Shared::Fence), _) if is_pause(graph, value) => return None,
        (Op::Shared(Shared::Fence), _) | (_, Some(Sharing::WriteBack)) => {
            return Some(rewriter.new.truth(false));
        }
        (Op::Shared(Shared::Lock(_)), _) => (Shared::Lock(numbers()), 0),
        (Op::Shared(Shared::Unlock(_)), _) => (Shared::Unlock(numbers()), 0),
        (_, None) => return alone(rewriter, value),
        (_, Some(Sharing::Fetch(atomic))) => {
            (Shared::Update(atomic.expect("any other was refused")), node.width)
        }
        (Op::Load, _) => (Shared::Load, node.width),
        _ => (Shared::Store, 0),
    };
    let inputs = rewriter.inputs(value);
    Some(rewriter.new.at_site(Op::Shared(shared), &inputs, width, site.clone()))
}

/// What is shared keeps its order anyway. So a fence matters only as all that a loop does, which is
/// how a kernel sleeps.
fn is_pause(graph: &Graph, fence: Value) -> bool {
    let scope = graph[fence].scope;
    let mut sites = graph.loops[scope].members.iter().filter_map(|&it| graph[it].site.as_ref());
    scope != ROOT && sites.all(|site| site.sharing.is_none())
}
