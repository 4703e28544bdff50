//! Serves the operations of a unit that take turns: on a memory's port, or at a shared operator.

use std::collections::BTreeMap;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::Value;

use super::cache::{Cache, CacheIo};
use super::on_chip::{self, Words};
use super::operations::{label, operate};
use crate::dae::plan::{Cost, Plan, Port, cost};

/// An operation's side of a port.
pub(crate) struct Claim {
    pub value: Value,
    /// A bit for each of its lanes.
    pub enable: Sig,
    /// An iteration stands ready to use the port.
    pub wants: Sig,
    /// It uses the port at this edge.
    pub takes: Sig,
    /// Without the enable of an access.
    pub inputs: Vec<Sig>,
    /// Only an access to a cache has one.
    pub approach: Option<Approach>,
    /// These are wires for the port to drive.
    pub is_granted: Sig,
    pub is_answered: Sig,
    pub answer: Sig,
}

/// The iteration that is one step before its access.
#[derive(Clone, Copy)]
pub(crate) struct Approach {
    pub address: Sig,
    /// It moves on at this edge.
    pub arrives: Sig,
    /// The access's own stage holds an iteration.
    pub has_arrived: Sig,
}

pub(crate) type Claims = BTreeMap<Port, Vec<Claim>>;

/// Where a value stands in the schedule: its step, after that of each loop around it. Whether a
/// stage moves depends only on stages that stand later.
fn standing(plan: &Plan, value: Value) -> Vec<(u32, usize)> {
    let graph = &plan.graph;
    let start = |value: Value| plan.spans[value.index()].start;
    let around = graph.nest(graph[value].scope);
    let loops = around.filter_map(|scope| Some((start(graph.loops[scope].node?), scope)));
    let mut path: Vec<_> = [(start(value), 0)].into_iter().chain(loops).collect();
    path.reverse();
    path
}

/// That of the claim which takes the port.
pub(crate) fn chosen(claims: &[Claim], signal: impl Fn(&Claim) -> Sig) -> Sig {
    let (last, others) = claims.split_last().expect("a port is made for a claim");
    others.iter().fold(signal(last), |other, claim| claim.takes.mux(signal(claim), other))
}

pub(crate) fn is_taken(claims: &[Claim]) -> Sig {
    claims.iter().fold(lit(0, 1), |any, claim| any | claim.takes)
}

/// The latest in the schedule goes first, which makes no loop of logic and frees the stages behind.
/// A claim is granted only if it `is_possible` too.
pub(crate) fn arbitrate(claims: &[Claim], mut is_possible: impl FnMut(&Claim) -> Sig) {
    let mut is_free = lit(1, 1);
    for claim in claims {
        claim.is_granted.drive(is_free & is_possible(claim));
        is_free &= !claim.takes;
    }
}

/// `caches` has the outside of each memory that is one.
pub(crate) fn serve(m: &Module, plan: &Plan, mut all: Claims, caches: &BTreeMap<usize, CacheIo>) {
    for claims in all.values_mut() {
        claims.sort_by_cached_key(|claim| std::cmp::Reverse(standing(plan, claim.value)));
    }
    let mut memories = BTreeMap::<usize, (Vec<&[Claim]>, &[Claim])>::new();
    for (&port, claims) in &all {
        match port {
            Port::Read { memory, .. } => memories.entry(memory).or_default().0.push(claims),
            Port::Write { memory } => memories.entry(memory).or_default().1 = claims,
            Port::Shared(_) => share(m, plan, claims),
        }
    }
    for (number, (read_ports, writes)) in memories {
        let words = Words::of(m, &plan.graph, &read_ports, writes);
        match caches.get(&number) {
            Some(&io) => {
                Cache::new(m, words, io).serve(read_ports.first().unwrap_or(&&[][..]), writes)
            }
            None => on_chip::serve(m, &plan.graph.memories[number], words, &read_ports, writes),
        }
    }
}

/// The operator never waits, and the claim's number goes through it beside the operands.
fn share(m: &Module, plan: &Plan, claims: &[Claim]) {
    arbitrate(claims, |_| lit(1, 1));
    let graph = &plan.graph;
    let value = claims[0].value;
    let Cost::Stages(stages) = cost(graph, value, plan.pace) else {
        unreachable!("logic is not shared")
    };
    let inputs =
        (0..claims[0].inputs.len()).map(|index| chosen(claims, |claim| claim.inputs[index]));
    let advance = vec![lit(1, 1); stages as usize - 1];
    let answer = operate(m, graph, value, plan.pace, &inputs.collect::<Vec<_>>(), &advance);

    let name = format!("shared_{}", label(graph, value));
    let nobody = lit(0, upto(claims.len() as u64).width());
    let numbers = (1u64..).zip(claims);
    let mut owner = numbers.fold(nobody, |other, (number, claim)| claim.takes.mux(number, other));
    for stage in 1..stages {
        owner = m.delay(owner).reset(0).named(&format!("{name}_owner_at{stage}"));
    }
    for (number, claim) in (1u64..).zip(claims) {
        claim.is_answered.drive(owner.eq(number));
        claim.answer.drive(answer);
    }
}
