//! A loop's operations that take turns with others: accesses on chip, and uses of shared operators.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::Value;

use super::Builder;
use crate::dae::hardware::operations::label;
use crate::dae::hardware::ports::{Approach, Claim};
use crate::dae::plan::{Port, Span};

/// Addresses that agree in so many low bits count as the same, which at worst costs a wait.
const COMPARED_BITS: u32 = 12;

impl Builder<'_> {
    /// A register holds its answer for as long as the iteration waits.
    pub(super) fn take_turn(&mut self, value: Value, port: Port) -> Sig {
        let m = self.m;
        let graph = &self.plan.graph;
        let node = &graph[value];
        let Span { start, end } = self.span(value);
        let operands = node.inputs.iter().filter(|&&input| graph[input].width > 0);
        let mut inputs: Vec<_> =
            operands.map(|&input| self.read(input, node.scope, start)).collect();
        let enable = if node.op.is_access() { inputs.remove(0) } else { lit(1, 1) };
        let named = |signal: Sig, what| signal.named(&format!("{}_{what}", label(graph, value)));
        let is_granted = named(m.wire(bit()), "is_granted");
        let is_answered = named(m.wire(bit()), "is_answered");
        let answer = named(m.wire(bits(node.width)), "answer");
        let held = named(m.delay(answer).enable(is_answered), "held");

        let is_safe = !self.meets_a_write(value);
        let approach = graph.is_cached(value).then(|| self.approach(value));
        let pipeline = self.pipeline(node.scope);
        pipeline.require_looking_ahead(start, is_granted & is_safe | !enable.any());
        let wants = pipeline.valid(start) & enable.any();
        let takes = pipeline.fires(start) & enable.any();
        let result = if let Port::Shared(_) = port {
            let is_held = named(m.reg(bit()).reset(0), "is_held");
            is_held.next(is_answered | is_held & !pipeline.fires(end));
            pipeline.require(start, pipeline.is_clear(start, end));
            pipeline.require(end, is_held);
            held
        } else {
            is_answered.mux(answer, held)
        };
        let claim = Claim {
            value,
            enable,
            wants,
            takes,
            inputs,
            approach,
            is_granted,
            is_answered,
            answer,
        };
        self.claims.entry(port).or_default().push(claim);
        result
    }

    fn approach(&mut self, access: Value) -> Approach {
        let node = &self.plan.graph[access];
        let start = self.span(access).start;
        let address = self.read(node.inputs[1], node.scope, start - 1);
        let pipeline = self.pipeline(node.scope);
        Approach { address, arrives: pipeline.fires(start - 1), has_arrived: pipeline.valid(start) }
    }

    /// Whether an earlier iteration may be yet to write where a read is about to read.
    fn meets_a_write(&mut self, read: Value) -> Sig {
        let plan = self.plan;
        let graph = &plan.graph;
        let scope = graph[read].scope;
        let start = self.span(read).start;
        let mut meets = lit(0, 1);
        for write in plan.hazards(read) {
            let low = graph.site(read).bytes.max(graph.site(write).bytes).ilog2();
            let compared = low..low + COMPARED_BITS;
            let own = self.read(graph[read].inputs[1], scope, start).bits(compared.clone());
            for step in self.pipeline(scope).steps_between(start, plan.spans[write.index()].start) {
                let other = self.read(graph[write].inputs[1], scope, step).bits(compared.clone());
                meets |= self.pipeline(scope).valid(step) & other.eq(own);
            }
        }
        meets
    }
}
