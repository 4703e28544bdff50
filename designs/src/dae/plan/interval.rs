//! How often an innermost loop can start an iteration, and what keeps it from starting more.

use std::collections::BTreeSet;

use gatesmith_frontend::kernel::graph::{Op, Scope, Value};

use super::{Plan, Port, Slice};

/// The handshakes of a pipeline are followed for this many iterations, after as many to fill it.
const ITERATIONS: u32 = 120;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Each iteration needs this carried value or token of the one before.
    Recurrence(Value),
    /// The test for its end takes long.
    Test,
    /// A read may meet this write.
    Hazard(Value),
    Port(Port),
    /// The beats that its accesses need.
    Bus,
    /// Each iteration waits for the answer to this load, or for this fence.
    Memory(Value),
}

pub(crate) struct Interval {
    /// Where no condition holds that may fail, and no addresses meet that may differ.
    pub least: f64,
    /// Where all do. Neither counts a wait for the memory.
    pub most: f64,
    pub cause: Option<Cause>,
}

/// A stage moves only while no iteration is in the stages after it, up to `to`.
struct Gap {
    from: usize,
    to: usize,
    cause: Cause,
}

/// The handshakes of one unit's pipeline, with stages for steps.
struct Handshakes {
    stages: usize,
    gaps: Vec<Gap>,
    turns: Vec<(usize, Port)>,
}

impl Plan {
    pub(crate) fn interval(&self, scope: Scope) -> Interval {
        let node = self.graph.loops[scope].node.expect("it is a loop");
        let units = || self.units.iter().filter(|unit| unit.computes.contains(&node));
        let cycles = |is_worst: bool| {
            let pipelines = units().map(|unit| self.handshakes(unit, scope, is_worst).interval());
            pipelines.fold(self.beats(scope, is_worst).max(1.0), f64::max)
        };
        let limits = units().flat_map(|unit| self.handshakes(unit, scope, true).limits());
        let limits = limits
            .chain([(self.beats(scope, true), Cause::Bus)])
            .filter(|&(cycles, _)| cycles > 1.0);
        let tightest = limits.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, cause)| cause);
        Interval {
            least: cycles(false),
            most: cycles(true),
            cause: self.awaited(scope).map(Cause::Memory).or(tightest),
        }
    }

    /// A member that goes to the memory and back before the next iteration can have its own.
    pub(crate) fn awaited(&self, scope: Scope) -> Option<Value> {
        let graph = &self.graph;
        let before = |value: Value| {
            let mut seen = BTreeSet::new();
            let mut pending = [&graph[value].inputs[..], &[graph.again(scope)]].concat();
            while let Some(value) = pending.pop() {
                if graph.is_within(graph[value].scope, scope) && seen.insert(value) {
                    pending.extend(&graph[value].inputs);
                    if let Op::Loop(inner) | Op::Final(inner) = graph[value].op {
                        pending.extend(&graph.loops[inner].members);
                    }
                }
            }
            seen
        };
        let is_awaited = |&value: &Value| {
            let is_on_chip =
                |&needed: &Value| graph[needed].op == Op::Relay && graph[needed].scope == scope;
            match graph[value].op {
                Op::Fence(_) => before(value).contains(&value),
                // The execute unit gives its address, and so cannot let it run far ahead.
                Op::Load | Op::Shared(_) => {
                    before(value).iter().any(|needed| *needed == value || is_on_chip(needed))
                }
                _ => false,
            }
        };
        let members = || graph.loops[scope].members.iter().copied();
        let fences = members().filter(|&value| !graph[value].op.is_asked_for());
        fences.chain(members()).find(is_awaited)
    }

    /// Whether an access happens in every iteration, if in any.
    fn is_steady(&self, value: Value) -> bool {
        let graph = &self.graph;
        !(graph[value].op.is_access() || graph[value].op.is_asked_for())
            || graph[graph[value].inputs[0]].scope != graph[value].scope
    }

    /// The beats of the bus for an iteration of each compute unit. Of two halves of a block, only one
    /// is sure.
    fn beats(&self, scope: Scope, is_worst: bool) -> f64 {
        let beat_bytes = self.shaping.beat_bytes as f64;
        let channels = self.channels.iter().map(|(_, access)| access);
        let beats =
            channels.filter(|access| self.graph[access.node].scope == scope).map(|access| {
                let is_shared = matches!(self.graph[access.node].op, Op::Shared(_));
                let step =
                    if is_shared { beat_bytes } else { access.usual_step.unsigned_abs() as f64 };
                let is_sure = match self.graph.site(access.node).block {
                    Some(block) => block.before == 0,
                    None => self.is_steady(access.node),
                };
                match (is_worst, access.stride) {
                    (false, Some(_)) if is_sure => (step / beat_bytes).min(1.0),
                    (false, _) => 0.0,
                    (true, Some(_)) => (step / beat_bytes).min(1.0),
                    (true, None) => 1.0,
                }
            });
        f64::from(self.shaping.units) * beats.sum::<f64>()
    }

    fn handshakes(&self, unit: &Slice, scope: Scope, is_worst: bool) -> Handshakes {
        let graph = &self.graph;
        let steps = self.steps(unit, scope);
        let stage = |step: u32| steps.range(..=step).count() - 1;
        let gap = |from: u32, to: u32, cause| Gap { from: stage(from), to: stage(to), cause };
        let mut gaps = vec![gap(0, self.step_of(graph.again(scope), scope), Cause::Test)];
        let mut turns = Vec::new();
        for &value in
            graph.loops[scope].members.iter().filter(|value| unit.computes.contains(value))
        {
            let span = self.spans[value.index()];
            if graph[value].op == Op::Carried(scope) {
                gaps.push(gap(
                    span.start,
                    self.step_of(graph[value].inputs[1], scope),
                    Cause::Recurrence(value),
                ));
            }
            let Some(&port) = self.ports.get(&value).filter(|_| is_worst || self.is_steady(value))
            else {
                continue;
            };
            turns.push((stage(span.start), port));
            if let Port::Shared(_) = port {
                gaps.push(gap(span.start, span.end, Cause::Port(port)));
            }
            for write in self.hazards(value).filter(|_| is_worst) {
                gaps.push(gap(span.start, self.spans[write.index()].start, Cause::Hazard(write)));
            }
        }
        Handshakes { stages: steps.len(), gaps, turns }
    }
}

impl Handshakes {
    /// What each cause would allow by itself.
    fn limits(self) -> Vec<(f64, Cause)> {
        let gaps =
            self.gaps.iter().map(|gap| ((gap.to.saturating_sub(gap.from) + 1) as f64, gap.cause));
        let users =
            |port: Port| self.turns.iter().filter(|&&(_, other)| other == port).count() as f64;
        gaps.chain(self.turns.iter().map(|&(_, port)| (users(port), Cause::Port(port)))).collect()
    }

    /// The causes add to each other where a port holds up a stage within a gap.
    fn interval(&self) -> f64 {
        let has_rivals = |&(stage, port): &(usize, Port)| {
            self.turns.iter().any(|&it| it.1 == port && it.0 != stage)
        };
        if !self.turns.iter().any(has_rivals) {
            return self
                .gaps
                .iter()
                .map(|gap| gap.to.saturating_sub(gap.from) + 1)
                .max()
                .unwrap_or(1) as f64;
        }
        let mut is_held = vec![false; self.stages];
        let mut cycles_for = |iterations: u32| {
            let mut ended = 0;
            (1u32..).find(|_| {
                ended += u32::from(self.step(&mut is_held));
                ended == iterations
            })
        };
        cycles_for(ITERATIONS);
        f64::from(cycles_for(ITERATIONS).expect("it ends")) / f64::from(ITERATIONS)
    }

    /// Goes through a cycle, and returns whether an iteration ends in it.
    fn step(&self, is_held: &mut [bool]) -> bool {
        is_held[0] = true;
        let mut is_blocked = vec![false; self.stages];
        for gap in self.gaps.iter().filter(|gap| gap.from < gap.to) {
            is_blocked[gap.from] |= is_held[gap.from + 1..=gap.to].contains(&true);
        }
        let mut taken = Vec::new();
        let mut has_ended = false;
        for stage in (0..self.stages).rev() {
            let ports = self.turns.iter().filter(|&&(at, _)| at == stage).map(|&(_, port)| port);
            let has_room = !is_held.get(stage + 1).is_some_and(|&is_held| is_held);
            if is_held[stage]
                && has_room
                && !is_blocked[stage]
                && !ports.clone().any(|port| taken.contains(&port))
            {
                taken.extend(ports);
                is_held[stage] = false;
                match is_held.get_mut(stage + 1) {
                    Some(next) => *next = true,
                    None => has_ended = true,
                }
            }
        }
        has_ended
    }
}
