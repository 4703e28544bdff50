//! Finds what the compute units of a kernel would share, if it had several.
//!
//! They share each buffer that has a `volatile` or an atomic access. If the kernel also waits for
//! one, or has a fence or a lock, they may hand each other any data, and share all that it writes.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::kernel::graph::{Graph, LockNumbers, Op, Scope, Shared, Sharing, Site, Value};
use crate::kernel::llvm::Token;
use crate::kernel::passes::WorkItems;

/// OpenCL's `CLK_GLOBAL_MEM_FENCE`.
const GLOBAL_FENCE: u64 = 2;
/// The orderings of LLVM's atomics that order other accesses too.
const ORDERINGS: [&str; 4] = ["acquire", "release", "acq_rel", "seq_cst"];

impl Lowering<'_> {
    /// That of the access in hand.
    pub(super) fn sharing(&mut self) -> Option<Sharing> {
        let has = |word: &str| self.statement.rest.contains(&Token::Word(word));
        self.found.synchronizes |= ORDERINGS.into_iter().any(has);
        (has("volatile") || has("atomic")).then_some(Sharing::Volatile)
    }

    pub(super) fn synchronize(&mut self, what: Shared, operands: &[Value]) -> Value {
        self.found.synchronizes = true;
        let inputs = [&[self.enable], operands].concat();
        self.builder.at_site(Op::Shared(what), &inputs, 0, Site::new(self.place(), 0));
        self.builder.truth(false)
    }

    /// Local memory belongs to one unit, whose accesses keep their order anyway.
    pub(super) fn memory_fence(&mut self, flags: Value) -> Value {
        match self.builder.graph.constant(flags) {
            Some(flags) if flags & GLOBAL_FENCE == 0 => self.builder.truth(false),
            _ => self.synchronize(Shared::Fence, &[]),
        }
    }

    pub(super) fn lock(&mut self, what: fn(LockNumbers) -> Shared, number: Value) -> Value {
        let number = self.builder.resize(number, u32::BITS, false);
        self.synchronize(what(LockNumbers::default()), &[number])
    }
}

/// Leaves a [`Sharing`] on all the accesses to shared buffers, and on no others.
pub(super) fn mark(graph: &mut Graph, synchronizes: bool) {
    let accesses: Vec<_> = graph.values().filter(|&value| graph[value].op.is_access()).collect();
    let buffers_of = |is_meant: &dyn Fn(Value) -> bool| -> BTreeSet<usize> {
        let meant = accesses.iter().filter(|&&access| is_meant(access));
        meant.flat_map(|&access| graph.site(access).buffers()).collect()
    };
    let written = buffers_of(&|access| graph[access].op.writes());
    let mut shared = buffers_of(&|access| graph.site(access).sharing.is_some());
    let mut waiting = Vec::new();
    for scope in 1..graph.loops.len() {
        for buffer in awaited_by(graph, scope) {
            if written.contains(&buffer) {
                waiting.push(scope);
            } else {
                // A wait for what the kernel never writes stays a loop that cannot end.
                shared.remove(&buffer);
            }
        }
    }
    if synchronizes || !waiting.is_empty() {
        shared.extend(written);
    }
    let mut shared = graph.with_alternatives(&accesses, shared);
    if WorkItems::of(graph, None).dimensions == 0 {
        shared.clear();
        waiting.clear();
    }

    waiting.into_iter().for_each(|scope| graph.loops[scope].waits = true);
    for access in accesses {
        let site = graph[access].site.as_mut().expect("it is an access");
        let is_shared = site.buffers().any(|buffer| shared.contains(&buffer));
        site.sharing = is_shared.then_some(site.sharing.unwrap_or(Sharing::Plain));
    }
}

/// The buffers of the `volatile` and atomic loads in a loop that its end depends on.
fn awaited_by(graph: &Graph, scope: Scope) -> Vec<usize> {
    let mut buffers = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter(graph.loops[scope].node.map(|_| graph.again(scope)));
    while let Some(value) = pending.pop() {
        let node = &graph[value];
        if graph.is_within(node.scope, scope) && seen.insert(value) {
            pending.extend(&node.inputs);
            let site = node.site.iter().filter(|site| site.sharing.is_some());
            buffers.extend(site.flat_map(|site| site.buffers()));
        }
    }
    buffers
}
