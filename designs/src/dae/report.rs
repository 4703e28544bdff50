//! What a kernel's loops and memories have become, in the terms of its source.

use std::collections::{BTreeMap, BTreeSet};

use gatesmith_frontend::kernel::graph::{Graph, MemoryKind, Op, Scope, Shared, Target, Value};
use gatesmith_tools::Place;
use serde::Serialize;

use super::Dae;
use super::plan::{Cause, Interval, Plan, Port};

/// What [`Dae::report`] gives.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Each before those within it. A loop that was unrolled whole is gone.
    pub loops: Vec<LoopReport>,
    /// The RAMs of the execute unit.
    pub memories: Vec<MemoryReport>,
}

/// A loop of the hardware.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    /// Where the source has it. A loop over work-items has none.
    pub line: Option<usize>,
    /// How many loops are around it.
    pub depth: usize,
    /// The source's iterations that each of its own does.
    pub lanes: u32,
    /// The cycles from one iteration to the next, if it is innermost, while the memory keeps up.
    pub interval: Option<f64>,
    /// The same if every access happens, and all that may meet do.
    pub longest_interval: Option<f64>,
    /// Whether each iteration takes a trip to the memory besides.
    pub waits_for_memory: bool,
    /// The steps of an iteration, without its waits, if it is innermost.
    pub latency: Option<u32>,
    /// What keeps it from starting an iteration a cycle.
    pub limited_by: Option<String>,
    /// What would lift that.
    pub remedy: Option<&'static str>,
}

/// A memory on chip.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MemoryReport {
    /// That of the array, of the buffers in a cache, or of a value that is kept across a barrier.
    pub name: String,
    /// `constant`, `static`, `private`, `local`, `per work-item` or `cache`.
    pub kind: &'static str,
    /// Of one copy.
    pub bytes: u64,
    /// A device makes a copy for each.
    pub read_ports: usize,
}

impl Dae {
    /// How fast each loop goes and why, and what is on chip.
    pub fn report(&self) -> Report {
        let plan = &*self.plan;
        let is_used = |&scope: &Scope| !plan.graph.loops[scope].members.is_empty();
        let loops = (1..plan.graph.loops.len()).filter(is_used).map(|scope| of_loop(plan, scope));
        Report { loops: loops.collect(), memories: memories(plan) }
    }
}

fn line_of(place: Option<Place>) -> Option<usize> {
    match place? {
        Place::Line(line) | Place::Column { line, .. } => Some(line),
        Place::Byte(_) => None,
    }
}

fn of_loop(plan: &Plan, scope: Scope) -> LoopReport {
    let body = &plan.graph.loops[scope];
    let interval = plan.graph.is_innermost(scope).then(|| plan.interval(scope));
    let cause = match &interval {
        Some(interval) => interval.cause,
        None => plan.awaited(scope).map(Cause::Memory),
    };
    let (limited_by, remedy) = cause.map(|cause| explain(plan, cause)).unzip();
    let hundredths = |cycles: f64| (100.0 * cycles).round() / 100.0;
    let steps = body.members.iter().map(|member| plan.spans[member.index()].end + 1).max();
    LoopReport {
        line: line_of(body.place.as_ref().and_then(|location| location.place)),
        depth: body.depth - 1,
        lanes: body.lanes.max(1),
        interval: interval.as_ref().map(|&Interval { least, .. }| hundredths(least)),
        longest_interval: interval.as_ref().map(|&Interval { most, .. }| hundredths(most)),
        waits_for_memory: matches!(cause, Some(Cause::Memory(_))),
        latency: interval.and(steps),
        limited_by,
        remedy,
    }
}

/// Such as "the store to `y` at line 4".
fn describe(plan: &Plan, access: Value) -> String {
    let site = plan.graph.site(access);
    let name = |target: &Target| match *target {
        Target::Buffer(parameter) => &plan.kernel.parameters()[parameter].name[..],
        Target::Memory(number) => &plan.graph.memories[number].name,
    };
    let names: Vec<_> = site.targets.iter().map(name).collect();
    let line = line_of(site.place.place).map(|line| format!(" at line {line}")).unwrap_or_default();
    let kind = match plan.graph[access].op {
        Op::Shared(Shared::Fence) => return format!("the fence{line}"),
        Op::Shared(Shared::Lock(_) | Shared::Unlock(_)) => return format!("the lock{line}"),
        Op::Shared(Shared::Update(_)) => "atomic operation on",
        Op::Store | Op::Write(_) | Op::Shared(Shared::Store) => "store to",
        _ => "load from",
    };
    format!("the {kind} `{}`{line}", names.join("|"))
}

/// The access that a token stands for.
fn access_behind(graph: &Graph, token: Value) -> Value {
    match graph[token].op {
        op if op.is_access() || op.is_asked_for() => token,
        Op::Fence(store) => store,
        _ => access_behind(graph, graph[token].inputs[0]),
    }
}

fn explain(plan: &Plan, cause: Cause) -> (String, &'static str) {
    let graph = &plan.graph;
    let access = |value| describe(plan, access_behind(graph, value));
    let apart = "indices that are sums of loop counters and never meet, or separate arrays";
    match cause {
        Cause::Recurrence(carried) if graph[carried].width == 0 => {
            (format!("{}, which the next iteration must follow", access(carried)), apart)
        }
        Cause::Recurrence(carried) => recurrence(graph, carried),
        Cause::Test => {
            ("the test for its end".to_owned(), "a count of iterations that is known as it starts")
        }
        Cause::Hazard(write) => {
            (format!("{}, where the next iteration loads the same", access(write)), apart)
        }
        Cause::Port(Port::Shared(value)) if graph.loops[graph[value].scope].turns > 1 => {
            ("the operators that its interleaved sums share".to_owned(), "--lanes")
        }
        Cause::Port(Port::Shared(_)) => (
            "a divider or a function that many uses share".to_owned(),
            "fewer uses of it in the loop",
        ),
        Cause::Port(Port::Read { memory, .. }) => (
            format!("the read ports of `{}`", graph.memories[memory].name),
            "fewer loads from it, or several arrays",
        ),
        Cause::Port(Port::Write { memory }) => (
            format!("the write port of `{}`", graph.memories[memory].name),
            "fewer stores to it, or several arrays",
        ),
        Cause::Bus => (
            "the beats of the bus".to_owned(),
            "more --bus-bits, or accesses to neighbouring elements",
        ),
        Cause::Memory(load) if graph[load].op == Op::Load => (
            format!("{}, which cannot be asked for ahead", access(load)),
            "an address and an end that depend on nothing that the loop loads; or a private array",
        ),
        Cause::Memory(shared) if graph[shared].op.is_asked_for() => (
            format!("{}, which keeps its order for the other units", access(shared)),
            "fewer locks, atomics and `volatile` accesses in the loop",
        ),
        Cause::Memory(fence) => {
            (format!("{}, which the next iteration waits for", access(fence)), apart)
        }
    }
}

fn recurrence(graph: &Graph, carried: Value) -> (String, &'static str) {
    let node = &graph[carried];
    // What clang adds to the source's name follows a dot.
    let name = node.name.split('.').next().filter(|name| !name.is_empty());
    let name = name.map_or("a value".to_owned(), |name| format!("`{name}`"));
    let is_of_floats = matches!(graph[node.inputs[1]].op, Op::Float(_));
    let remedy = match is_of_floats {
        true => "--fast-math, if it is a sum; or a loop around it over neighbouring elements",
        false => "fewer operations from one iteration's value to the next's",
    };
    (format!("{name}, which each iteration needs of the one before"), remedy)
}

fn memories(plan: &Plan) -> Vec<MemoryReport> {
    let mut read_ports = BTreeMap::<usize, BTreeSet<u64>>::new();
    for &port in plan.ports.values() {
        if let Port::Read { memory, copy } = port {
            read_ports.entry(memory).or_default().insert(copy);
        }
    }
    let report = |(number, ports): (usize, BTreeSet<u64>)| {
        let memory = &plan.graph.memories[number];
        let kind = match memory.kind {
            MemoryKind::Constant => "constant",
            MemoryKind::Static => "static",
            MemoryKind::Private => "private",
            MemoryKind::Local | MemoryKind::Passed(_) => "local",
            MemoryKind::PerItem => "per work-item",
            MemoryKind::Cache => "cache",
        };
        MemoryReport {
            name: memory.name.clone(),
            kind,
            bytes: memory.bytes,
            read_ports: ports.len(),
        }
    };
    read_ports.into_iter().map(report).collect()
}
