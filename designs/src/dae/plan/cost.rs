//! How long each operation takes.

use gatesmith_frontend::kernel::graph::{Binary, Compare, Float, Graph, Op, Value};
use gatesmith_frontend::numbers::Precision;

use super::Staged;
use crate::arith::{Operation, Operator};
use crate::pace::Pace;

/// A constant with at most this many bits set multiplies by shifts and additions.
const FEW_ONES: u32 = 3;
/// A table of no more entries is logic, and a longer one a ROM.
const FEW_ENTRIES: u64 = 64;

pub(crate) enum Cost {
    /// Logic of this delay, which fits into a step.
    Logic(u32),
    /// A pipeline of this many stages.
    Stages(u32),
}

pub(crate) fn cost(graph: &Graph, value: Value, pace: Pace) -> Cost {
    if let Some(operator) = operator(graph, value) {
        return Cost::Stages(operator.at(pace).stages());
    }
    let node = &graph[value];
    match node.op {
        Op::Call(function) => Cost::Stages(Staged::of(&graph.functions[function], pace).stages()),
        Op::Lookup(_) if 1 << graph[node.inputs[0]].width > FEW_ENTRIES => Cost::Stages(2),
        _ => Cost::Logic(delay(graph, value, pace).min(pace.step - 1)),
    }
}

fn delay(graph: &Graph, value: Value, pace: Pace) -> u32 {
    let node = &graph[value];
    let width = node.inputs.first().map_or(0, |&operand| graph[operand].width);
    let width = node.narrowing.map_or(width, |narrowing| narrowing.bits);
    let constant = node.inputs.get(1).and_then(|&operand| graph.constant(operand));
    match (node.op, constant) {
        (Op::Binary(Binary::Add | Binary::Subtract), _) => pace.add(width),
        (Op::Binary(Binary::Multiply), Some(factor)) => match factor.count_ones() {
            0 | 1 => 0,
            ones => pace.add(width) + pace.gates(ones - 2),
        },
        (Op::Binary(_), Some(_)) => 0,
        (Op::Binary(Binary::And | Binary::Or | Binary::Xor) | Op::Select, _) => pace.gates(1),
        (Op::Binary(_), None) => pace.shift(width),
        (Op::Compare(Compare::Equal), _) => pace.equal(width),
        (Op::Compare(Compare::Less { .. }), _) => pace.less(width),
        (Op::FloatCompare(_), _) => pace.add(width) + pace.gates(2),
        (Op::LeadingZeros, _) => pace.leading_zeros(width) + pace.gates(1),
        (Op::CountOnes, _) => pace.leading_zeros(width) + pace.add(width),
        (Op::Lookup(_), _) => pace.gates(3),
        (Op::Carried(_), _) if node.width > 0 => pace.entry(),
        _ => 0,
    }
}

/// The pipelined operator that computes a value, if it takes one.
pub(crate) fn operator(graph: &Graph, value: Value) -> Option<Operator> {
    let node = &graph[value];
    let width = node.narrowing.map_or(node.width, |narrowing| narrowing.bits);
    let of_floats =
        |operation, width| Operator::new(operation).precision(Precision::of_width(width));
    let given_width = || graph[node.inputs[0]].width;
    Some(match node.op {
        Op::Binary(Binary::Multiply) => match graph.constant(node.inputs[1]) {
            Some(factor) if factor.count_ones() <= FEW_ONES => return None,
            _ => Operator::new(Operation::Multiply { width }),
        },
        Op::Binary(Binary::Divide { signed }) => Operator::new(Operation::Divide { width, signed }),
        Op::Binary(Binary::Remainder { signed }) => {
            Operator::new(Operation::Remainder { width, signed })
        }
        Op::Float(op) => of_floats(float_operation(op), width),
        Op::ToFloat { signed } => {
            of_floats(Operation::ToFloat { width: given_width(), signed }, width)
        }
        Op::ToInteger { signed } => {
            of_floats(Operation::ToInteger { width, signed }, given_width())
        }
        Op::ChangePrecision if width > given_width() => Operator::new(Operation::Widen),
        Op::ChangePrecision => Operator::new(Operation::Narrow),
        _ => return None,
    })
}

fn float_operation(op: Float) -> Operation {
    match op {
        Float::Add => Operation::FloatAdd,
        Float::Subtract => Operation::FloatSubtract,
        Float::Multiply => Operation::FloatMultiply,
        Float::Divide => Operation::FloatDivide,
        Float::SquareRoot => Operation::FloatSquareRoot,
    }
}
