//! Where one operation can lie among the steps of its loop.

use std::collections::HashSet;

use gatesmith_frontend::kernel::graph::{Graph, Value};

use super::{Port, Ports};
use crate::pace::Pace;

/// An operation reads its inputs at the step `start`, and its value is there at the step `end`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// How an operation takes its time.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Logic(u32),
    Steps(u32),
    /// It goes through a channel, and is received at a later step, after this delay.
    Sent(u32),
    /// Its data comes at the next step, after this delay.
    Read(u32),
    /// What follows it is at a later step.
    Write,
    /// Of this many steps.
    Loop(u32),
    /// A store, or a value as it leaves a loop, which stays where it is first put.
    Fixed,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// When it needs its inputs, and when its value is there, as delays from the first step.
    pub(super) begins: u32,
    pub(super) ready: u32,
    pub(super) span: Span,
}

impl Timing {
    fn at(begins: u32, ready: u32, pace: Pace) -> Self {
        Self { begins, ready, span: Span { start: begins / pace.step, end: ready / pace.step } }
    }

    fn earliest(shape: Shape, inputs: u32, pace: Pace) -> Self {
        let at = |begins, ready| Self::at(begins, ready, pace);
        let step = inputs / pace.step;
        let next_step = (step + 1) * pace.step;
        let step_ends = next_step - 1;
        match shape {
            Shape::Logic(delay) if inputs + delay <= step_ends => at(inputs, inputs + delay),
            Shape::Logic(delay) => at(next_step, next_step + delay),
            Shape::Steps(count) => {
                let boundary = inputs.saturating_sub(pace.entry()).next_multiple_of(pace.step);
                let ready = boundary + count * pace.step;
                Self { ready, ..at(boundary + pace.entry(), ready - 1) }
            }
            Shape::Sent(delay) | Shape::Read(delay) => at(step_ends, next_step + delay),
            Shape::Write => Self { ready: next_step, ..at(step_ends, step_ends) },
            Shape::Loop(steps) => at(step_ends, (step + steps) * pace.step),
            Shape::Fixed => at(step_ends, inputs),
        }
    }

    /// The same, as late as gives its value by `deadline`.
    fn latest(self, shape: Shape, deadline: u32, pace: Pace) -> Self {
        let from = |inputs| Self::earliest(shape, inputs, pace);
        let last_start = |delay: u32| match deadline % pace.step >= delay {
            true => deadline - delay,
            false => deadline - deadline % pace.step - 1 - delay,
        };
        match shape {
            Shape::Logic(delay) => from(last_start(delay)),
            Shape::Steps(count) => from((deadline / pace.step - count) * pace.step),
            Shape::Sent(delay) => Self::at(self.begins, last_start(delay) + delay, pace),
            Shape::Read(delay) => from(last_start(delay) - pace.step),
            Shape::Write | Shape::Loop(_) | Shape::Fixed => self,
        }
    }
}

/// The steps of one loop at which each port is in use, since it serves one operation at a time.
pub(super) struct Turns<'a> {
    graph: &'a Graph,
    ports: &'a Ports,
    pace: Pace,
    taken: HashSet<(Option<Port>, u32)>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(graph: &'a Graph, ports: &'a Ports, pace: Pace) -> Self {
        Self { graph, ports, pace, taken: HashSet::new() }
    }

    /// All caches count as one port, so that no stage needs two lines at once.
    fn turn(&self, value: Value, timing: Timing) -> Option<(Option<Port>, u32)> {
        let port = *self.ports.get(&value)?;
        Some(((!self.graph.is_cached(value)).then_some(port), timing.span.start))
    }

    /// Returns whether the step was free.
    fn take(&mut self, value: Value, timing: Timing) -> bool {
        self.turn(value, timing).is_none_or(|turn| self.taken.insert(turn))
    }

    pub(super) fn earliest(&mut self, value: Value, shape: Shape, inputs: u32) -> Timing {
        let mut timing = Timing::earliest(shape, inputs, self.pace);
        while !self.take(value, timing) {
            timing = Timing::earliest(shape, (timing.span.start + 1) * self.pace.step, self.pace);
        }
        timing
    }

    /// The search ends at the step that it has now, if not before.
    pub(super) fn latest(
        &mut self,
        value: Value,
        shape: Shape,
        now: Timing,
        deadline: u32,
    ) -> Timing {
        if let Some(turn) = self.turn(value, now) {
            self.taken.remove(&turn);
        }
        let mut timing = now.latest(shape, deadline, self.pace);
        while !self.take(value, timing) {
            timing = Timing::earliest(shape, (timing.span.start - 1) * self.pace.step, self.pace);
        }
        timing
    }
}
