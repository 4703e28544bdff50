//! Stores that need not happen, or not always. There is one write port, so they set most loops' pace.

use gatesmith_frontend::loops::Opcode;
use rustc_hash::FxHashSet;

use super::aliasing::Meeting;
use super::{Action, Graph, Id, Place};

/// Drops each store that the same iteration repeats before anything can load its word.
pub(super) fn drop_overwritten(graph: &mut Graph) {
    let accesses = graph.accesses();
    let mut dropped = FxHashSet::default();
    for (position, &(store, place)) in accesses.iter().enumerate() {
        let matters = |&&(id, other): &&(Id, Place)| match graph.is_store(id) {
            true => other == place,
            false => graph.may_coincide(place, other),
        };
        let next = accesses[position + 1..].iter().find(matters);
        if graph.is_store(store) && next.is_some_and(|&(id, _)| graph.is_store(id)) {
            dropped.insert(store);
        }
    }
    graph.effects.retain(|effect| !dropped.contains(effect));
}

/// A store that chooses between a new word and the old one happens only for the new.
pub(super) fn make_conditional(graph: &mut Graph) {
    let accesses = graph.accesses();
    for &(store, place) in &accesses {
        let word = graph.nodes[store].inputs[1];
        let Some([yes, no, condition]) = word.and_then(|word| graph.as_select(word)) else {
            continue;
        };
        let is_old = |load: Id| {
            let disturbs = |&(other, at): &(Id, Place)| {
                (load..store).contains(&other)
                    && graph.is_store(other)
                    && graph.may_coincide(at, place)
            };
            graph.nodes[load].action == Action::Load(place) && !accesses.iter().any(disturbs)
        };
        let (word, condition) = if is_old(no) {
            (yes, condition)
        } else if is_old(yes) {
            let zero = graph.constant(0);
            (no, graph.compute(Opcode::Equal, condition, zero))
        } else {
            continue;
        };
        graph.nodes[store].inputs[1] = Some(word);
        graph.nodes[store].inputs[2] = Some(condition);
    }
}

/// Drops the stores to each `private` variable that is no longer loaded.
pub(super) fn drop_unread(graph: &mut Graph, private: &FxHashSet<usize>) {
    let mut unread = private.clone();
    for node in &graph.nodes {
        if let Action::Load(place) = node.action {
            unread.remove(&place.variable);
        }
    }
    let nodes = &graph.nodes;
    graph.effects.retain(|&id| match nodes[id].action {
        Action::Store { place, .. } => !unread.contains(&place.variable),
        _ => true,
    });
}

/// Of the stores to one element that nothing else in the loop reaches, only the last is needed.
pub(super) fn keep_final(graph: &mut Graph) {
    let varies = graph.varying();
    let accesses = graph.accesses();
    for &(store, place) in &accesses {
        let is_apart = |&(other, at): &(Id, Place)| {
            other == store || !varies[other] || graph.meeting(place, at) == Meeting::Never
        };
        let is_needless = graph.meeting(place, place) == Meeting::Always
            && graph.nodes[store].inputs[2].is_none()
            && accesses.iter().all(is_apart);
        if let Action::Store { is_final, .. } = &mut graph.nodes[store].action {
            *is_final = is_needless;
        }
    }
}
