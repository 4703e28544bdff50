//! Builds a unit's nest of loops, as a pipeline for each.

mod messages;
mod turns;

use std::collections::BTreeMap;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, ROOT, Scope, Value};

use super::check_name;
use super::operations::{label, narrowed, operate, widened};
use super::pipeline::Pipeline;
use super::ports::Claims;
use super::unit::{UnitIo, part};
use crate::dae::plan::{Plan, Slice, Span};

pub(crate) struct Builder<'a> {
    m: &'a Module,
    plan: &'a Plan,
    slice: &'a Slice,
    io: &'a UnitIo,
    pipelines: BTreeMap<Scope, Pipeline<'a>>,
    /// For each loop, when its last iteration leaves it.
    exits: BTreeMap<Scope, Sig>,
    /// These are to be served once all the loops are built.
    pub claims: Claims,
}

/// How a loop stands, for what is around it.
pub(crate) struct LoopStatus {
    /// It can be entered.
    pub has_room: Sig,
    /// A run of it can be left.
    pub is_over: Sig,
}

/// The registers that run a loop.
struct Flags {
    is_entered: Sig,
    is_first: Sig,
    is_over: Sig,
}

/// A value that an iteration leaves in a register for the next.
struct Carried {
    value: Value,
    held: Sig,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(m: &'a Module, plan: &'a Plan, slice: &'a Slice, io: &'a UnitIo) -> Self {
        Self {
            m,
            plan,
            slice,
            io,
            pipelines: BTreeMap::new(),
            exits: BTreeMap::new(),
            claims: Claims::new(),
        }
    }

    /// Whether an iteration of any loop ends in this cycle.
    pub(crate) fn retires(&self) -> Sig {
        let mut any = lit(0, 1);
        for pipeline in self.pipelines.values() {
            any |= pipeline.fires(pipeline.last_step());
        }
        any
    }

    fn span(&self, Value(index): Value) -> Span {
        self.plan.spans[index]
    }

    fn pipeline(&mut self, scope: Scope) -> &mut Pipeline<'a> {
        self.pipelines.get_mut(&scope).expect("a loop is built before what reads from it")
    }

    /// A value at a step of a loop. One from outside is taken in as the loop is entered.
    fn read(&mut self, value: Value, scope: Scope, step: u32) -> Sig {
        let graph = &self.plan.graph;
        if graph[value].width == 0 || graph.constant(value).is_some() {
            return lit(graph.constant(value).unwrap_or(0), graph[value].width);
        }
        if self.plan.is_invariant[value.0] {
            return part(&self.io.invariant, &self.slice.invariants, value);
        }
        // What happens once needs no copy in each stage.
        if graph[value].scope == ROOT && (scope != ROOT || step > self.span(value).end) {
            return self.pipeline(ROOT).kept(value);
        }
        if let Some(signal) = self.pipeline(scope).read(value, step) {
            return signal;
        }
        let outer = graph.loops[scope].parent;
        let node = graph.loops[scope].node.expect("a value is defined before it is read");
        let entry = self.span(node).start;
        let given = self.read(value, outer, entry);
        let name = self.pipeline(scope).name(&label(graph, value));
        let held = self.m.delay(given).enable(self.pipeline(outer).fires(entry)).named(&name);
        self.pipeline(scope).define(value, name, 0, held);
        self.read(value, scope, step)
    }

    /// Whether the iteration at a step is the first of its run. The loop's own node stands for that.
    fn is_first(&mut self, scope: Scope, step: u32) -> Sig {
        let node = self.plan.graph.loops[scope].node;
        node.and_then(|node| self.pipeline(scope).read(node, step)).unwrap_or(lit(1, 1))
    }

    /// A value as of a loop's last iteration.
    pub(crate) fn last(&mut self, value: Value, scope: Scope) -> Sig {
        let step = self.pipeline(scope).last_step();
        self.m.delay(self.read(value, scope, step)).enable(self.exits[&scope])
    }

    /// Builds a loop.
    pub(crate) fn body(&mut self, scope: Scope, enters: Sig, leaves: Sig) -> LoopStatus {
        let flags = self.open(scope);
        for carried in self.build_members(scope) {
            self.carry(scope, carried);
        }
        self.close(scope, flags, enters, leaves)
    }

    /// Makes a loop's pipeline, with nothing in it yet.
    fn open(&mut self, scope: Scope) -> Flags {
        let name = if scope == ROOT { "once".to_owned() } else { format!("loop{scope}") };
        let mut pipeline = Pipeline::new(self.m, name, self.plan.steps(self.slice, scope));
        let flag = |name, value| self.m.reg(bit()).reset(value).named(&pipeline.name(name));
        let flags = Flags {
            is_entered: flag("is_entered", 0),
            is_first: flag("is_first", 1),
            is_over: flag("is_over", 0),
        };
        if let Some(node) = self.plan.graph.loops[scope].node {
            pipeline.define(node, pipeline.name("is_first"), 0, flags.is_first);
        }
        self.pipelines.insert(scope, pipeline);
        flags
    }

    /// Builds this unit's part of a loop's values. Returns the registers that are still to be fed.
    fn build_members(&mut self, scope: Scope) -> Vec<Carried> {
        let graph = &self.plan.graph;
        let slice = self.slice;
        let mut carried = Vec::new();
        for &value in &graph.loops[scope].members {
            let Span { start, end } = self.span(value);
            if slice.sends.contains(&value) {
                self.send(value);
            }
            let signal = match graph[value].op {
                _ if slice.receives.contains(&value) => self.receive(value),
                _ if !slice.computes.contains(&value) => continue,
                Op::Carried(_) => {
                    let node = &graph[value];
                    let first = narrowed(node, self.read(node.inputs[0], scope, start));
                    let held = self.m.reg(first).named(&label(graph, value));
                    carried.push(Carried { value, held });
                    widened(node, self.is_first(scope, start).mux(first, held))
                }
                _ => self.compute(value),
            };
            self.pipeline(scope).define(value, label(graph, value), end, signal);
        }
        carried
    }

    /// Feeds a carried value's register, and holds the next iteration back until it is written.
    fn carry(&mut self, scope: Scope, Carried { value, held }: Carried) {
        let next = self.plan.graph[value].inputs[1];
        let read_at = self.span(value).start;
        let written_at = self.plan.step_of(next, scope).max(read_at);
        held.enable(self.pipeline(scope).fires(written_at))
            .next(self.read(next, scope, written_at).truncate(held.width()));
        let is_written = self.pipeline(scope).is_clear(read_at, written_at);
        self.pipeline(scope).require(read_at, is_written);
    }

    /// Builds what starts a loop's iterations and ends its runs.
    fn close(&mut self, scope: Scope, flags: Flags, enters: Sig, leaves: Sig) -> LoopStatus {
        let Flags { is_entered, is_first, is_over } = flags;
        let plan = self.plan;
        // An iteration starts only once the one before has decided that there is one.
        let again = plan.graph.loops[scope].node.map(|node| plan.graph[node].inputs[0]);
        let decided_at = again.map_or(0, |again| plan.step_of(again, scope));
        let last = self.pipeline(scope).last_step();
        let mut ends_at = |step| again.map_or(lit(1, 1), |again| !self.read(again, scope, step));
        let ends = ends_at(decided_at);
        let ended = ends_at(last);
        let pipeline = self.pipeline(scope);
        pipeline.valid(0).drive(is_entered & pipeline.is_clear(0, decided_at));
        is_first.enable(pipeline.fires(decided_at)).next(ends);
        let stays_entered = is_entered & !(pipeline.fires(decided_at) & ends);
        is_entered.next(enters | stays_entered);
        // At a tight clock only registers pass between loops, which costs a cycle for each run.
        let is_tight = plan.pace.is_tight;
        pipeline.require(last, if is_tight { !is_over } else { !ended | !is_over | leaves });
        let exits = pipeline.fires(last) & ended;
        is_over.next(exits | is_over & !leaves);
        pipeline.close(plan.pace);
        self.exits.insert(scope, exits);
        LoopStatus { has_room: if is_tight { !is_entered } else { !stays_entered }, is_over }
    }

    fn compute(&mut self, value: Value) -> Sig {
        let graph = &self.plan.graph;
        let Span { start, end } = self.span(value);
        let node = &graph[value];
        let scope = node.scope;
        if let Some(&port) = self.plan.ports.get(&value) {
            return self.take_turn(value, port);
        }
        match node.op {
            Op::Check(number) => {
                let fails =
                    self.read(node.inputs[0], scope, start) & self.pipeline(scope).fires(start);
                self.m.assert(&check_name(number, &graph.checks[number].fault), !fails);
                lit(0, 0)
            }
            Op::Token | Op::Hazard(_) => lit(0, 0),
            Op::Relay => self.read(node.inputs[0], scope, start),
            Op::Final(inner) => self.last(node.inputs[0], inner),
            Op::Loop(inner) => {
                let [enters, leaves] = [start, end].map(|step| self.pipeline(scope).fires(step));
                let LoopStatus { has_room, is_over } = self.body(inner, enters, leaves);
                self.pipeline(scope).require_looking_ahead(start, has_room);
                self.pipeline(scope).require(end, is_over);
                is_over
            }
            _ => {
                let inputs: Vec<_> =
                    node.inputs.iter().map(|&input| self.read(input, scope, start)).collect();
                let advance: Vec<_> =
                    (start..end).map(|step| self.pipeline(scope).has_room(step)).collect();
                let result = operate(self.m, graph, value, self.plan.pace, &inputs, &advance);
                result.named(&label(graph, value))
            }
        }
    }
}
