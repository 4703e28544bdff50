//! Puts a cache before each buffer whose loads would keep waiting for its stores to reach memory.
//!
//! A miss holds up the kernel, where a channel would have run ahead, and a cache serves one load a
//! cycle. So a buffer gets none if the loops between two such waits would lose more by that.

use std::collections::BTreeSet;

use super::addresses::Addresses;
use super::dependences::{self, Dependence};
use super::rewrite::{Rewriter, rewrite};
use super::unroll::slow_recurrences;
use crate::kernel::graph::{
    Binary, Check, Graph, Memory, MemoryKind, Op, POINTER_BITS, ROOT, Value,
};
use crate::kernel::{Parameter, Shaping};

type Buffers = BTreeSet<usize>;

pub(super) fn add_caches(graph: &Graph, shaping: &Shaping, parameters: &[Parameter]) -> Graph {
    let cached = if shaping.has_caches { worth_caching(graph, shaping) } else { Vec::new() };
    let mut with_caches = graph.clone();
    for buffers in &cached {
        let name = names(buffers.iter().copied(), parameters);
        let bytes = Memory::CACHE_LINES * Memory::LINE_BEATS * shaping.beat_bytes;
        with_caches.memories.push(Memory::new(&name, bytes, MemoryKind::Cache));
    }
    rewrite(&with_caches, |rewriter, value| {
        let node = &graph[value];
        let site = node.site.as_deref()?;
        let number =
            cached.iter().position(|buffers| site.buffers().any(|it| buffers.contains(&it)))?;
        let cache = graph.memories.len() + number;
        let inputs = rewriter.inputs(value);
        check_bounds(rewriter, value, parameters);
        if node.op == Op::Store {
            return Some(rewriter.new.at_site(Op::Write(cache), &inputs, 0, site.clone()));
        }
        let read = rewriter.new.at_site(Op::Read(cache), &inputs, node.width, site.clone());
        Some(rewriter.new.pure(Op::Relay, &[read], node.width))
    })
}

fn names(buffers: impl Iterator<Item = usize>, parameters: &[Parameter]) -> String {
    buffers.map(|buffer| &parameters[buffer].name[..]).collect::<Vec<_>>().join("|")
}

fn worth_caching(graph: &Graph, shaping: &Shaping) -> Vec<Buffers> {
    let addresses = Addresses::of(graph);
    let accesses = graph.accesses();
    let line_bytes = Memory::LINE_BEATS * shaping.beat_bytes;
    let mut cached: Vec<Buffers> = Vec::new();
    for Dependence { earlier, later, scope, .. } in dependences::of(graph, &addresses) {
        let is_known =
            |buffers: &Buffers| graph.site(later).buffers().any(|it| buffers.contains(&it));
        let waits = graph[earlier].op == Op::Store && graph[later].op == Op::Load && scope != ROOT;
        if !waits || cached.iter().any(is_known) {
            continue;
        }
        let buffers = graph.with_alternatives(&accesses, graph.site(later).buffers().collect());
        let is_own = |&access: &Value| graph.site(access).buffers().any(|it| buffers.contains(&it));
        let own: Vec<_> = accesses.iter().copied().filter(is_own).collect();
        let waiting_depth = graph.loops[scope].depth;
        let keeps_its_pace = |&access: &Value| {
            let node = &graph[access];
            let walks =
                addresses.step(access).is_some_and(|step| step.unsigned_abs() <= line_bytes);
            let alike = own
                .iter()
                .filter(|&&other| (graph[other].op, graph[other].scope) == (node.op, node.scope));
            let has_port = alike.count() == 1 || !slow_recurrences(graph, node.scope).is_empty();
            let flows = walks && has_port && !steers_a_load(graph, access, &own);
            let is_rare = !graph.is_innermost(node.scope) && !steers_a_load(graph, access, &own);
            is_rare || graph.loops[node.scope].depth <= waiting_depth + usize::from(flows)
        };
        if graph.is_innermost(scope) || own.iter().all(keeps_its_pace) {
            cached.push(buffers);
        }
    }
    cached
}

/// Whether a load that is not among `own` follows from `access`. Behind a cache it could not run ahead.
fn steers_a_load(graph: &Graph, access: Value, own: &[Value]) -> bool {
    let mut followers = graph.followers(access, graph.values());
    followers.any(|value| graph[value].op == Op::Load && !own.contains(&value))
}

/// What a channel would have checked.
fn check_bounds(rewriter: &mut Rewriter, access: Value, parameters: &[Parameter]) {
    let site = rewriter.old.site(access);
    let kind = if rewriter.old[access].op.writes() { "a store to" } else { "a load from" };
    let inputs = rewriter.inputs(access);
    let new = &mut *rewriter.new;
    let mut is_outside = new.truth(true);
    for buffer in site.buffers() {
        let start = new.pure(Op::Parameter(buffer), &[], POINTER_BITS);
        let size = new.pure(Op::Size(buffer), &[], POINTER_BITS);
        let offset = new.binary(Binary::Subtract, inputs[1], start);
        let end = new.with(Binary::Add, offset, site.bytes);
        let [starts_past, ends_past] = [offset, end].map(|place| new.less(size, place, false));
        let is_past = new.or(starts_past, ends_past);
        is_outside = new.and(is_outside, is_past);
    }
    let low = new.with(Binary::And, inputs[1], site.bytes - 1);
    let is_misaligned = new.is_nonzero(low);
    let is_stray = new.or(is_outside, is_misaligned);
    let fails = new.and(inputs[0], is_stray);
    let name = names(site.buffers(), parameters);
    let cause = format!("{kind} `{name}` is outside the buffer, or not aligned");
    new.check(fails, Check { fault: site.place.clone().fault(cause), is_of_bounds: true });
}
