//! How often a loop can go round.

use rustc_hash::FxHashMap;

use crate::kernel::evaluate::Number;
use crate::kernel::graph::{Binary, Compare, Graph, Op, ROOT, Scope, Value};

/// A longer loop, or one with a longer test, counts as unknown.
const MOST_TRIPS: u64 = 1024;
const MOST_OPERATIONS: usize = 8;

/// The two values whose equality ends a loop that is not skipped, if nothing else does.
pub(super) fn until_equal(graph: &Graph, scope: Scope) -> Option<[Value; 2]> {
    let mut tests = graph.conjuncts(graph[graph.loops[scope].node?].inputs[0]);
    tests.retain(|&test| graph[test].scope == scope);
    let [test] = tests[..] else { return None };
    let (Op::Binary(Binary::Xor), &[equal, one]) = (graph[test].op, &graph[test].inputs[..]) else {
        return None;
    };
    let is_unequal =
        graph.constant(one) == Some(1) && graph[equal].op == Op::Compare(Compare::Equal);
    is_unequal.then(|| [0, 1].map(|side| graph[equal].inputs[side]))
}

/// The most iterations in one run of a loop, where constants alone decide that.
pub(super) fn most(graph: &Graph, scope: Scope) -> Option<u64> {
    if scope == ROOT || graph.loops[scope].members.is_empty() {
        return None;
    }
    let conditions = graph.conjuncts(graph.again(scope)).into_iter();
    conditions.filter_map(|condition| until_false(graph, scope, condition)).min()
}

/// Runs just what one condition needs.
fn until_false(graph: &Graph, scope: Scope, condition: Value) -> Option<u64> {
    let is_carried = |value: &Value| graph[*value].op == Op::Carried(scope);
    let mut needed = graph.cone(condition, scope);
    for carried in needed.clone().into_iter().filter(is_carried) {
        needed.extend(graph.cone(graph[carried].inputs[1], scope));
    }
    if needed.len() > MOST_OPERATIONS {
        return None;
    }
    let (carried, computed): (Vec<_>, Vec<_>) = needed.into_iter().partition(is_carried);
    let mut known = FxHashMap::default();
    let number = |known: &FxHashMap<Value, u64>, value: Value| {
        let bits = graph.constant(value).or(known.get(&value).copied())?;
        Some(Number { bits, width: graph[value].width })
    };
    for trip in 1..=MOST_TRIPS {
        let source = |&value: &Value| {
            Some((value, number(&known, graph[value].inputs[usize::from(trip > 1)])?.bits))
        };
        known = carried.iter().map(source).collect::<Option<_>>()?;
        for &value in &computed {
            let node = &graph[value];
            let inputs = node.inputs.iter().map(|&input| number(&known, input));
            let bits = graph.evaluate(node.op, &inputs.collect::<Option<Vec<_>>>()?, node.width)?;
            known.insert(value, bits);
        }
        if number(&known, condition)?.bits == 0 {
            return Some(trip);
        }
    }
    None
}
