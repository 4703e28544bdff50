//! A loop's ends of its channels.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, Shared, Value};

use super::Builder;
use crate::dae::hardware::link::Message;
use crate::dae::hardware::unit::part;

impl Builder<'_> {
    pub(super) fn send(&mut self, value: Value) {
        let graph = &self.plan.graph;
        let node = &graph[value];
        let scope = node.scope;
        let step = self.span(value).start;
        let nothing = lit(0, 0);
        let mut input = |index: usize| self.read(node.inputs[index], scope, step);
        let plain = Message { enable: nothing, forgets: nothing, address: nothing, data: nothing };
        let message = match node.op {
            Op::Load => {
                let enable = input(0);
                let address = input(1);
                let tokens = &node.inputs[2..];
                // A token from an outer loop can only come between two runs of this one.
                let always = tokens.iter().any(|&token| graph[token].scope == scope);
                let forgets = if always || tokens.is_empty() {
                    lit(always, 1)
                } else {
                    self.is_first(scope, step)
                };
                Message { enable, forgets, address, ..plain }
            }
            Op::Store => Message { enable: input(0), address: input(1), data: input(2), ..plain },
            Op::Shared(what) if what.is_access() => {
                let data = (2..node.inputs.len()).map(&mut input).collect::<Vec<_>>().pack();
                Message { enable: input(0), address: input(1), data, ..plain }
            }
            Op::Shared(Shared::Fence) => Message { enable: input(0), ..plain },
            Op::Shared(_) => Message { enable: input(0), data: input(1), ..plain },
            Op::Final(_) | Op::Relay => Message { data: self.compute(value), ..plain },
            _ => plain,
        };
        let outlet = part(&self.io.send, &self.slice.sends, value);
        let pipeline = self.pipeline(scope);
        outlet.messages.data.drive(message);
        outlet.messages.valid.drive(pipeline.fires(step));
        outlet.is_coming.drive(pipeline.valid(step));
        pipeline.require(step, outlet.messages.ready);
    }

    pub(super) fn receive(&mut self, value: Value) -> Sig {
        let supply = part(&self.io.receive, &self.slice.receives, value);
        let step = self.span(value).end;
        let pipeline = self.pipeline(self.plan.graph[value].scope);
        supply.values.ready.drive(pipeline.fires(step));
        supply.is_wanted.drive(pipeline.valid(step));
        pipeline.require(step, supply.values.valid);
        supply.values.data
    }
}
