//! Chains of an associative operator become trees, which is exact for integers that wrap.
//!
//! What is there first is combined first. So invariants come together, and leave the loop, and a
//! recurrence joins last, through one operation.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use gatesmith_frontend::loops::Opcode;

use super::{Action, Graph, Id};

/// How late the last iteration's result counts as, in operations.
const RECURRENCE: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Leaf {
    /// The operations before it. An invariant has none.
    lateness: u32,
    id: Id,
    is_negated: bool,
}

/// The operator whose chains a node can be part of.
fn family(graph: &Graph, id: Id) -> Option<Opcode> {
    use Opcode::{Add, And, Max, MaxUnsigned, Min, MinUnsigned, Multiply, Or, Subtract, Xor};
    match graph.nodes[id].action {
        Action::Compute(Add | Subtract) => Some(Add),
        Action::Compute(
            opcode @ (Multiply | And | Or | Xor | Min | MinUnsigned | Max | MaxUnsigned),
        ) => Some(opcode),
        _ => None,
    }
}

pub(super) fn balance(graph: &mut Graph) {
    let live = graph.live();
    let varies = graph.varying();
    let is_inner = inner_nodes(graph, &live);
    let mut lateness = vec![0; graph.nodes.len()];
    for id in live.into_iter().filter(|&id| !is_inner[id]) {
        let inputs = graph.nodes[id].inputs.into_iter().flatten();
        let latest = inputs.map(|input| lateness[input]).max().unwrap_or(0);
        lateness[id] = match (&graph.nodes[id].action, family(graph, id)) {
            (Action::Carried { initial, is_recurrence: true, .. }, _) => {
                RECURRENCE / initial.len() as u32
            }
            (_, Some(opcode)) => {
                let leaves = leaves(graph, id, &is_inner, &lateness);
                rebuild(graph, id, opcode, leaves)
            }
            _ => latest + u32::from(varies[id] || graph.around.is_none()),
        };
    }
}

/// For each node: whether its one use is in a chain that it belongs to.
fn inner_nodes(graph: &Graph, live: &[Id]) -> Vec<bool> {
    let mut uses = vec![0; graph.nodes.len()];
    let mut is_inner = vec![false; graph.nodes.len()];
    let mut add_use = |id: Id, by: Option<Opcode>| {
        uses[id] += 1;
        is_inner[id] = uses[id] == 1 && by.is_some() && family(graph, id) == by;
    };
    for &id in live {
        for input in graph.nodes[id].inputs.into_iter().flatten() {
            add_use(input, family(graph, id));
        }
        if let Action::Carried { from, .. } = graph.nodes[id].action {
            add_use(from, None);
        }
    }
    is_inner
}

fn leaves(graph: &Graph, root: Id, is_inner: &[bool], lateness: &[u32]) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    let mut open = vec![(root, false)];
    while let Some((id, is_negated)) = open.pop() {
        let node = &graph.nodes[id];
        if id != root && !is_inner[id] {
            leaves.push(Leaf { lateness: lateness[id], id, is_negated });
            continue;
        }
        let subtracts = node.action == Action::Compute(Opcode::Subtract);
        open.extend(node.inputs.into_iter().flatten().zip([is_negated, is_negated != subtracts]));
    }
    leaves
}

/// Makes `root` the top of a new tree. Returns its lateness.
fn rebuild(graph: &mut Graph, root: Id, opcode: Opcode, leaves: Vec<Leaf>) -> u32 {
    let mut waiting = BinaryHeap::from_iter(leaves.into_iter().map(Reverse));
    let Reverse(mut first) = waiting.pop().expect("an operation has operands");
    while let Some(Reverse(second)) = waiting.pop() {
        let lateness = second.lateness + u32::from(second.lateness > 0);
        let [left, right] = if first.is_negated { [second, first] } else { [first, second] };
        let opcode = if left.is_negated == right.is_negated { opcode } else { Opcode::Subtract };
        let id = graph.push(Action::Compute(opcode), [Some(left.id), Some(right.id), None]);
        waiting.push(Reverse(Leaf { lateness, id, is_negated: left.is_negated }));
        Reverse(first) = waiting.pop().expect("one was just added");
    }
    // The chain's first operand was not negated, and so neither is the whole.
    graph.nodes[root] = graph.nodes[first.id].clone();
    first.lateness
}
