//! Has each operation done in no more bits than its numbers can need.
//!
//! Synthesis sees the zeros that an extension leaves, but not how large a sum or a counter can grow.

use super::ranges::{self, Range};
use super::rewrite::rewrite;
use crate::kernel::graph::{Binary, Graph, Narrowing, Op, Value};

/// No operator is narrower.
const FEWEST_BITS: u32 = 2;

/// No later pass could keep what this notes, so it comes last.
pub(super) fn operations(graph: &Graph) -> Graph {
    let ranges = ranges::of(graph);
    let mut narrowed = graph.clone();
    for value in graph.members() {
        narrowed[value].narrowing = narrowing(graph, value, &ranges);
    }
    narrowed
}

fn narrowing(graph: &Graph, value: Value, ranges: &[Range]) -> Option<Narrowing> {
    use Binary::*;
    let node = &graph[value];
    let input = |index: usize| ranges[node.inputs[index].index()];
    let of_inputs = || (input(0).signed_bits().max(input(1).signed_bits()), true);
    let (bits, is_signed) = match node.op {
        // The low bits of these follow from those of their operands.
        Op::Binary(Add | Subtract | Multiply) | Op::Carried(_) => {
            let own = ranges[value.index()];
            (own.signed_bits() - u32::from(own.least >= 0), own.least < 0)
        }
        Op::Binary(Divide { signed } | Remainder { signed })
            if input(1).least > 0 && (signed || input(0).least >= 0) =>
        {
            of_inputs()
        }
        Op::Compare(_) => (of_inputs().0, false),
        _ => return None,
    };
    let bits = bits.max(FEWEST_BITS);
    let width = graph[node.inputs[0]].width;
    (bits < width && width <= u64::BITS).then_some(Narrowing { bits, is_signed })
}

/// Cuts each factor of a product too, or multipliers would be spent on the zeros that a mask leaves.
pub(super) fn factors(graph: &Graph) -> Graph {
    let ranges = ranges::of(graph);
    rewrite(graph, |rewriter, value| {
        let node = &graph[value];
        if node.op != Op::Binary(Binary::Multiply) {
            return None;
        }
        let narrowed = |&factor: &Value| {
            let range = ranges[factor.index()];
            let bits = if range.least < 0 { node.width } else { range.signed_bits().max(2) - 1 };
            let cut = rewriter.new.resize(rewriter.get(factor), bits, false);
            rewriter.new.resize(cut, node.width, false)
        };
        let factors: Vec<_> = node.inputs.iter().map(narrowed).collect();
        Some(rewriter.with_inputs(value, &factors))
    })
}
