//! Gives each operation its steps within an iteration.
//!
//! Accesses and inner loops start as early as they can. The rest comes as late as it can without
//! holding those up, which keeps recurrences short and saves registers.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut, RangeInclusive};

use gatesmith_frontend::kernel::graph::{Graph, Op, Scope, Value};

use super::timing::{Shape, Span, Timing, Turns};
use super::{Cost, Ports, cost};
use crate::pace::Pace;

/// The steps from entering an inner loop to leaving it, and so the runs of it that can overlap.
const LOOP_STEPS: RangeInclusive<u32> = 3..=8;
/// Enough runs overlap to keep an inner loop full, if each has this many iterations.
const SHORT_RUN: u32 = 4;

/// Something for each value of a graph.
struct PerValue<T> {
    items: Vec<T>,
}

impl<T: Clone> PerValue<T> {
    fn new(graph: &Graph, item: T) -> Self {
        Self { items: vec![item; graph.nodes.len()] }
    }
}

impl<T> Index<Value> for PerValue<T> {
    type Output = T;

    fn index(&self, Value(index): Value) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<Value> for PerValue<T> {
    fn index_mut(&mut self, Value(index): Value) -> &mut T {
        &mut self.items[index]
    }
}

fn shape(graph: &Graph, value: Value, ports: &Ports, pace: Pace, is_sent: bool) -> Shape {
    let in_a_step = |delay: u32| delay.min(pace.step - 1);
    match (graph[value].op, cost(graph, value, pace)) {
        (Op::Store | Op::Check(_), _) => Shape::Fixed,
        // A lane of the word is chosen too.
        (Op::Read(_), _) => Shape::Read(in_a_step(pace.ram() + pace.gates(2))),
        (Op::Write(_), _) => Shape::Write,
        // The channel has a register after its RAM.
        (Op::Load, _) if pace.is_tight => Shape::Sent(pace.gates(1)),
        _ if is_sent && pace.is_tight => Shape::Sent(pace.gates(2)),
        _ if is_sent => Shape::Sent(pace.ram()),
        (Op::Final(_), _) => Shape::Fixed,
        (Op::Loop(_), _) => Shape::Loop(*LOOP_STEPS.start()),
        (_, Cost::Logic(delay)) => Shape::Logic(delay),
        // The result of a shared operator waits in a register.
        (_, Cost::Stages(count)) => Shape::Steps(count + u32::from(ports.contains_key(&value))),
    }
}

/// Fits the logic that counts a loop's iterations into one step, even if the clock is too fast for
/// that: a second step would halve the loop's rate.
fn squeeze_counts(
    graph: &Graph,
    awaited: &PerValue<Vec<Value>>,
    shapes: &mut PerValue<Shape>,
    pace: Pace,
) {
    let longest_count = pace.add(64) + pace.less(64) + pace.gates(3);
    // For what follows by logic alone from an iteration's start, how long that takes.
    let mut lengths = PerValue::new(graph, None::<u32>);
    for (scope, body) in graph.loops.iter().enumerate() {
        for &value in &body.members {
            let Shape::Logic(delay) = shapes[value] else { continue };
            let mut inputs = awaited[value].iter();
            let before = inputs.try_fold(0, |most: u32, &input| Some(most.max(lengths[input]?)));
            lengths[value] = before.map(|before| before + delay);
        }
        let Some(again) = body.node.map(|node| graph[node].inputs[0]) else { continue };
        let is_count = |length: &u32| (pace.step..=longest_count).contains(length);
        let Some(length) = lengths[again].filter(is_count) else { continue };
        let mut pending = Vec::from_iter((graph[again].scope == scope).then_some(again));
        let mut seen = HashSet::new();
        while let Some(value) = pending.pop() {
            if let (true, Shape::Logic(delay)) = (seen.insert(value), shapes[value]) {
                shapes[value] = Shape::Logic(delay * (pace.step - 1) / length);
                pending.extend(&awaited[value]);
            }
        }
    }
}

pub(crate) fn spans(
    graph: &Graph,
    is_invariant: &[bool],
    ports: &Ports,
    pace: Pace,
    is_sent: impl Fn(Value) -> bool,
) -> Vec<Span> {
    let is_invariant = PerValue { items: is_invariant.to_vec() };
    let awaited = awaited(graph, &is_invariant);
    let mut shapes = PerValue::new(graph, Shape::Fixed);
    for value in graph.members().filter(|&value| !is_invariant[value]) {
        shapes[value] = shape(graph, value, ports, pace, is_sent(value));
    }
    squeeze_counts(graph, &awaited, &mut shapes, pace);
    let look_up = (pace.ram() + pace.equal(u32::BITS)).min(pace.step - 1);
    let mut timings = PerValue::new(graph, Timing::default());
    let mut deadlines = PerValue::new(graph, u32::MAX);
    // An inner loop has a higher number, and its length is needed first.
    for (scope, body) in graph.loops.iter().enumerate().rev() {
        let members = || body.members.iter().copied().filter(|&value| !is_invariant[value]);
        // The second round reads each delayed value only when its source is there to replace it.
        let delayed = delayed(graph, scope);
        let mut turns = Turns::new(graph, ports, pace);
        for _ in 0..if delayed.is_empty() { 1 } else { 2 } {
            turns = Turns::new(graph, ports, pace);
            for value in members() {
                let inputs = awaited[value].iter().map(|&input| timings[input].ready);
                let inputs = inputs.max().unwrap_or(0);
                let after = |value: Value| (timings[value].ready + look_up) / pace.step + 1;
                let steps = looked_up(graph, value)
                    .map(after)
                    .chain(graph.is_cached(value).then_some(1))
                    .chain(delayed.get(&value).map(|&source| timings[source].span.end))
                    // A fence would otherwise flush its store for as long as the loop before it runs.
                    .chain(matches!(graph[value].op, Op::Fence(_)).then(|| inputs / pace.step + 1));
                let inputs = inputs.max(steps.max().unwrap_or(0) * pace.step);
                timings[value] = turns.earliest(value, shapes[value], inputs);
            }
        }
        for value in recurring(graph, scope).filter(|&value| graph[value].scope == scope) {
            let Timing { ready, span, .. } = timings[value];
            deadlines[value] = ready.max((span.end + 1) * pace.step - 1);
        }
        for value in users_first(graph, members()) {
            if deadlines[value] != u32::MAX {
                timings[value] =
                    turns.latest(value, shapes[value], timings[value], deadlines[value]);
            }
            for &input in &awaited[value] {
                deadlines[input] = deadlines[input].min(timings[value].begins);
            }
            if let Some(next) = handed_on(graph, value) {
                let step_ends = (timings[value].span.start + 1) * pace.step - 1;
                deadlines[next] = deadlines[next].min(step_ends.max(timings[next].ready));
            }
            for input in looked_up(graph, value) {
                let deadline = timings[value].span.start * pace.step - 1 - look_up;
                deadlines[input] = deadlines[input].min(deadline);
            }
        }
        if let Some(node) = body.node {
            let length = members().map(|value| timings[value].span.end).max().unwrap_or(0);
            shapes[node] =
                Shape::Loop((length / SHORT_RUN + 2).clamp(*LOOP_STEPS.start(), *LOOP_STEPS.end()));
        }
    }
    timings.items.into_iter().map(|timing| timing.span).collect()
}

/// The carried value that another takes over in the next iteration, and so must not come after that.
fn handed_on(graph: &Graph, value: Value) -> Option<Value> {
    let node = &graph[value];
    let next = matches!(node.op, Op::Carried(_)).then(|| node.inputs[1])?;
    (graph[next].op == node.op).then_some(next)
}

/// A loop's members, each before those that it reads or takes over.
fn users_first(graph: &Graph, members: impl DoubleEndedIterator<Item = Value>) -> Vec<Value> {
    let (mut carried, others): (Vec<_>, Vec<_>) =
        members.rev().partition(|&value| matches!(graph[value].op, Op::Carried(_)));
    let count = carried.len();
    carried.sort_by_cached_key(|&value| {
        let line = std::iter::successors(Some(value), |&later| handed_on(graph, later));
        std::cmp::Reverse(line.take(count).count())
    });
    [others, carried].concat()
}

/// The enable and the address of an access to a cache, where its own loop works them out. They
/// come from an earlier step, in which the tag is looked up.
fn looked_up(graph: &Graph, value: Value) -> impl Iterator<Item = Value> {
    let node = &graph[value];
    let inputs = node.inputs.iter().copied().take(if graph.is_cached(value) { 2 } else { 0 });
    inputs.filter(move |&input| graph[input].scope == node.scope)
}

/// The carried values that are only a member as it was some iterations ago, each with that member,
/// which depends on none of them.
fn delayed(graph: &Graph, scope: Scope) -> HashMap<Value, Value> {
    let carried: Vec<_> = graph.carried(scope).filter(|&value| graph[value].width > 0).collect();
    let with_source = |&value: &Value| {
        let earlier =
            std::iter::successors(Some(value), |&later| graph[later].inputs.get(1).copied());
        let source = earlier.take(carried.len() + 1).find(|earlier| !carried.contains(earlier))?;
        let is_apart = graph[source].scope == scope && !graph.cone(source, scope).contains(&value);
        is_apart.then_some((value, source))
    };
    let found: HashMap<_, _> = carried.iter().filter_map(with_source).collect();
    let is_free =
        |source: Value| !graph.cone(source, scope).iter().any(|needed| found.contains_key(needed));
    found
        .iter()
        .map(|(&value, &source)| (value, source))
        .filter(|&(_, source)| is_free(source))
        .collect()
}

/// What a loop's next iteration needs of the one before.
fn recurring(graph: &Graph, scope: Scope) -> impl Iterator<Item = Value> {
    let body = &graph.loops[scope];
    let members = body.members.iter().map(move |&member| &graph[member]);
    let carried = members.filter(move |node| node.op == Op::Carried(scope));
    let condition = body.node.map(|node| graph[node].inputs[0]);
    // One that is only handed further down the line would be held early for nothing.
    let is_worked_out = move |&next: &Value| graph[next].op != Op::Carried(scope);
    carried.map(|node| node.inputs[1]).filter(is_worked_out).chain(condition)
}

/// For each operation, those of the same iteration that come before it. A loop follows all that
/// is read within it.
fn awaited(graph: &Graph, is_invariant: &PerValue<bool>) -> PerValue<Vec<Value>> {
    let mut awaited = PerValue::new(graph, Vec::new());
    for value in graph.members() {
        for &input in graph[value].inputs.iter().filter(|&&input| !is_invariant[input]) {
            let user = graph.member_for(value, graph[input].scope);
            if let Some(user) = user.filter(|&user| !matches!(graph[user].op, Op::Carried(_))) {
                awaited[user].push(input);
            }
        }
        if let Op::Final(inner) = graph[value].op {
            awaited[value].extend(graph.loops[inner].node);
        }
    }
    awaited
}
