//! Moves each node out of the loops in which it cannot change, and drops those of no use.
//!
//! Lowering and each pass end with this.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::graph::{Graph, MemoryKind, Op, ROOT, Scope, Target, Value};

/// Settles every node's scope, and lists the members of each.
pub(crate) fn settle(mut graph: Graph) -> Graph {
    let written = written_in_scopes(&graph);
    let mut standing_for: Vec<_> = graph.values().collect();
    for value in graph.values() {
        replace(&mut graph[value].inputs, &standing_for);
        let node = &graph[value];
        let scopes = node.inputs.iter().map(|&input| graph[input].scope);
        let needed = scopes.max_by_key(|&scope| graph.loops[scope].depth).unwrap_or(ROOT);
        let scope = match node.op {
            Op::Final(scope) if needed != scope => {
                standing_for[value.index()] = node.inputs[0];
                needed
            }
            Op::Final(scope) => graph.loops[scope].parent,
            Op::Load | Op::Read(_) if graph.site(value).sharing.is_none() => {
                let targets = &graph.site(value).targets;
                let is_written = |scope| targets.iter().any(|&it| written.contains(&(scope, it)));
                let stays = |&scope: &Scope| scope == needed || is_written(scope);
                let outermost = graph.nest(node.scope).find(stays);
                outermost.filter(|_| !targets.is_empty()).unwrap_or(node.scope)
            }
            Op::Carried(_) => node.scope,
            op if op.has_effect() => node.scope,
            _ => needed,
        };
        let node = &mut graph[value];
        if let Some(site) = &mut node.site {
            site.is_hoisted |= scope != node.scope;
        }
        node.scope = scope;
    }
    // A carried value has an input that comes after it.
    for node in &mut graph.nodes {
        replace(&mut node.inputs, &standing_for);
    }
    replace(graph.result.as_mut_slice(), &standing_for);
    list_members(&mut graph);
    graph
}

/// Each scope, paired with all that may be written within it. At a barrier, that is all that any
/// work-item writes.
fn written_in_scopes(graph: &Graph) -> FxHashSet<(Scope, Target)> {
    let mut written = FxHashSet::default();
    for store in graph.values().filter(|&value| graph[value].op.writes()) {
        for scope in graph.nest(graph[store].scope) {
            written.extend(graph.site(store).targets.iter().map(|&target| (scope, target)));
        }
    }
    let barriers = graph.values().filter(|&value| graph[value].op == Op::Barrier);
    let waiting: FxHashSet<_> =
        barriers.flat_map(|barrier| graph.nest(graph[barrier].scope)).collect();
    let anywhere: FxHashSet<_> = written.iter().map(|&(_, target)| target).collect();
    for scope in waiting {
        written.extend(anywhere.iter().map(|&target| (scope, target)));
    }
    written
}

fn replace(values: &mut [Value], standing_for: &[Value]) {
    for value in values {
        *value = standing_for[value.index()];
    }
}

/// A write on chip matters only if a read of its memory does.
fn list_members(graph: &mut Graph) {
    let mut pending = Vec::from_iter(graph.result);
    let mut writes = FxHashMap::<_, Vec<_>>::default();
    for value in graph.values() {
        match graph[value].op {
            Op::Load | Op::Store | Op::Shared(_) | Op::Barrier | Op::Check(_) => {
                pending.push(value)
            }
            Op::Loop(scope) if graph.loops[scope].waits => pending.push(value),
            Op::Write(memory) if graph.memories[memory].kind == MemoryKind::Cache => {
                pending.push(value)
            }
            Op::Write(memory) => writes.entry(memory).or_default().push(value),
            _ => {}
        }
    }
    let mut matters = vec![false; graph.nodes.len()];
    while let Some(value) = pending.pop() {
        if !matters[value.index()] {
            matters[value.index()] = true;
            let node = &graph[value];
            pending.extend(&node.inputs);
            pending.extend(graph.loops[node.scope].node);
            if let Op::Read(memory) = node.op {
                pending.extend(writes.remove(&memory).unwrap_or_default());
            }
        }
    }
    for value in graph.values().filter(|value| matters[value.index()]) {
        let scope = graph[value].scope;
        graph.loops[scope].members.push(value);
    }
}
