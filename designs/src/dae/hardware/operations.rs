//! A kernel's operations as logic.

use std::collections::{BTreeMap, BTreeSet};

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{
    Binary, Compare, Graph, Memory, Narrowing, Node, Op, Query, ROOT, Value,
};

use crate::arith::{compare_floats, leading_zeros};
use crate::dae::plan::{Cost, Plan, Staged, cost, operator};
use crate::pace::Pace;

/// Builds an operation. A pipelined one passes its work on as the bits of `advance` say.
pub(crate) fn operate(
    m: &Module,
    graph: &Graph,
    value: Value,
    pace: Pace,
    inputs: &[Sig],
    advance: &[Sig],
) -> Sig {
    let node = &graph[value];
    let inputs: Vec<_> = inputs.iter().map(|&input| narrowed(node, input)).collect();
    widened(node, operate_as_given(m, graph, value, pace, &inputs, advance))
}

/// The bits of an operand that a node needs.
pub(crate) fn narrowed(node: &Node, operand: Sig) -> Sig {
    node.narrowing.map_or(operand, |narrowing| operand.truncate(narrowing.bits))
}

/// A node's value, from a result in those bits.
pub(crate) fn widened(node: &Node, result: Sig) -> Sig {
    match node.narrowing {
        Some(Narrowing { is_signed: true, .. }) => {
            result.as_signed().resize(node.width).as_unsigned()
        }
        Some(_) => result.extend(node.width),
        None => result,
    }
}

fn operate_as_given(
    m: &Module,
    graph: &Graph,
    value: Value,
    pace: Pace,
    inputs: &[Sig],
    advance: &[Sig],
) -> Sig {
    let node = &graph[value];
    if let Some(operator) = operator(graph, value) {
        let operator = m.instance(&operator.at(pace));
        operator.advance.drive(advance.to_vec().pack());
        operator.a.drive(inputs[0]);
        operator.b.drive(inputs.get(1).copied().unwrap_or(lit(0, 0)));
        return operator.y;
    }
    match (node.op, inputs) {
        (Op::Constant(bits), _) => lit(bits, node.width),
        (Op::Binary(op), &[a, b]) => binary(op, a, b, graph.constant(node.inputs[1])),
        (Op::Compare(Compare::Equal), &[a, b]) => a.eq(b),
        (Op::Compare(Compare::Less { signed: true }), &[a, b]) => a.as_signed().lt(b.as_signed()),
        (Op::Compare(Compare::Less { signed: false }), &[a, b]) => a.lt(b),
        (Op::Select, &[condition, high, low]) => condition.mux(high, low),
        (Op::Resize { signed: true }, &[a]) => a.as_signed().resize(node.width).as_unsigned(),
        (Op::Resize { signed: false }, &[a]) => a.resize(node.width),
        (Op::CountOnes, &[a]) => a.count_ones().resize(node.width),
        (Op::LeadingZeros, &[a]) => leading_zeros(cat([a, lit(1, 1)]), pace).resize(node.width),
        (Op::FloatCompare(relations), &[a, b]) => (compare_floats(a, b) & relations).any(),
        (Op::Lookup(table), &[entry]) => {
            look_up(m, &graph.memories[table], node.width, entry, advance)
        }
        (Op::Call(function), _) => {
            let function = m.instance(&Staged::of(&graph.functions[function], pace));
            function.advance.drive(advance.to_vec().pack());
            function.argument.iter().zip(inputs).for_each(|(port, &input)| port.drive(input));
            function.result
        }
        (Op::Join, _) => inputs.to_vec().pack(),
        (Op::Lane(lane), &[block]) => block.chunks(node.width)[lane as usize],
        (op, _) => unreachable!("{op:?} is refused or built elsewhere"),
    }
}

/// A ROM if it has a stage to `advance` from, and otherwise logic.
fn look_up(m: &Module, table: &Memory, width: u32, entry: Sig, advance: &[Sig]) -> Sig {
    let count = 1 << entry.width();
    let words = (0..count).map(|number| table.word(number, (width / 8).into()));
    match *advance {
        [reads] => m.memory(bits(width), count).init(words).read_sync_when(
            reads,
            entry,
            Collision::OldData,
        ),
        _ => entry.select(&words.map(|word| lit(word, width)).collect::<Vec<_>>()),
    }
}

fn binary(op: Binary, a: Sig, b: Sig, constant: Option<u64>) -> Sig {
    let distance = b.truncate(a.width().next_power_of_two().ilog2());
    match (op, constant) {
        (Binary::Add, _) => a + b,
        (Binary::Subtract, _) => a - b,
        (Binary::Multiply, Some(factor)) => {
            let places = (0..a.width()).filter(|place| factor >> place & 1 == 1);
            places.fold(lit(0, a.width()), |sum, place| sum + (a << place))
        }
        (Binary::And, _) => a & b,
        (Binary::Or, _) => a | b,
        (Binary::Xor, _) => a ^ b,
        (Binary::ShiftLeft, _) => a << distance,
        (Binary::ShiftRight { signed: true }, _) => (a.as_signed() >> distance).as_unsigned(),
        (Binary::ShiftRight { signed: false }, _) => a >> distance,
        _ => unreachable!("{op:?} is pipelined"),
    }
}

/// A name for a value's signals, which is the IR's if that has one.
pub(crate) fn label(graph: &Graph, value: Value) -> String {
    let node = &graph[value];
    let kind = match node.op {
        Op::Load => "load",
        Op::Store => "store",
        Op::Fence(_) => "fence",
        Op::Read(_) => "read",
        Op::Shared(_) => "shared",
        _ if node.name.starts_with(|first: char| first.is_ascii_alphabetic()) => &node.name,
        _ => "value",
    };
    let letters = kind.chars().take(24).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    format!("{}_{}", letters.collect::<String>(), value.0)
}

/// Builds what follows from the arguments alone. Returns it for each compute unit, with the cycles
/// that it takes to settle.
pub(crate) fn invariants(
    m: &Module,
    plan: &Plan,
    given: impl Fn(Op) -> Option<Sig>,
) -> (Vec<BTreeMap<Value, Sig>>, u32) {
    let graph = &plan.graph;
    let mut built = vec![BTreeMap::new(); plan.shaping.units as usize];
    let mut differing = BTreeSet::new();
    let mut ages = BTreeMap::new();
    for &value in graph.loops[ROOT].members.iter().filter(|member| plan.is_invariant[member.0]) {
        let node = &graph[value];
        let stages = match cost(graph, value, plan.pace) {
            Cost::Logic(delay) => delay.min(1),
            Cost::Stages(count) => count,
        };
        let is_unit = node.op == Op::Item(Query::Unit, 0);
        let build = |unit: usize, own: &BTreeMap<Value, Sig>| {
            let inputs: Vec<_> = node.inputs.iter().map(|input| own[input]).collect();
            let advance = vec![lit(1, 1); stages.saturating_sub(1) as usize];
            let result = given(node.op)
                .or(is_unit.then(|| lit(unit, node.width)))
                .unwrap_or_else(|| operate(m, graph, value, plan.pace, &inputs, &advance))
                .resize(node.width);
            if stages > 0 { m.delay(result).named(&label(graph, value)) } else { result }
        };
        if is_unit || node.inputs.iter().any(|input| differing.contains(input)) {
            differing.insert(value);
        }
        let first = build(0, &built[0]);
        for (unit, own) in built.iter_mut().enumerate() {
            let is_own = unit > 0 && differing.contains(&value);
            own.insert(value, if is_own { build(unit, own) } else { first });
        }
        ages.insert(value, stages + node.inputs.iter().map(|input| ages[input]).max().unwrap_or(0));
    }
    (built, ages.into_values().max().unwrap_or(0))
}
