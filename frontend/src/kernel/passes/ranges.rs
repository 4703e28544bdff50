//! The numbers that each value can be, as two's complement.

use super::trips;
use crate::kernel::graph::{Binary, Graph, Op, Scope, Value, mask, signed};

/// Each round lets a loop's values rely on what the last has shown of those that it carries.
const ROUNDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Range {
    pub least: i128,
    pub most: i128,
}

impl Range {
    fn of_width(width: u32) -> Self {
        let most: i128 = mask(width.saturating_sub(1).min(u64::BITS - 1)).into();
        Self { least: -most - 1, most }
    }

    fn up_to(most: i128) -> Self {
        Self { least: 0, most }
    }

    fn around(numbers: &[i128]) -> Self {
        let all = || numbers.iter().copied();
        Self { least: all().min().unwrap_or(0), most: all().max().unwrap_or(0) }
    }

    fn or(self, other: Self) -> Self {
        Self::around(&[self.least, self.most, other.least, other.most])
    }

    fn plus(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }

    fn times(self, other: Self) -> Self {
        let by = |factor: i128| Self::around(&[self.least * factor, self.most * factor]);
        by(other.least).or(by(other.most))
    }

    /// What the same bits are with no sign.
    fn unsigned(self, width: u32) -> Self {
        if self.least >= 0 { self } else { Self::up_to(mask(width).into()) }
    }

    /// The fewest bits that hold it with its sign.
    pub(super) fn signed_bits(self) -> u32 {
        i128::BITS + 1 - self.most.max(!self.least).leading_zeros()
    }
}

/// One for each value.
pub(super) fn of(graph: &Graph) -> Vec<Range> {
    let trips: Vec<_> = (0..graph.loops.len()).map(|scope| trips::most(graph, scope)).collect();
    let ranges = graph.nodes.iter().map(|node| Range::of_width(node.width)).collect();
    let mut finder = Finder { graph, trips, ranges };
    for _ in 0..ROUNDS {
        for value in graph.values().filter(|&value| (1..=u64::BITS).contains(&graph[value].width)) {
            // One that does not fit has wrapped.
            let found = finder.find(value).filter(|it| it.signed_bits() <= graph[value].width);
            finder.ranges[value.index()] = found.unwrap_or(finder.of(value));
        }
    }
    finder.ranges
}

struct Finder<'a> {
    graph: &'a Graph,
    /// For each loop, its most iterations.
    trips: Vec<Option<u64>>,
    ranges: Vec<Range>,
}

impl Finder<'_> {
    fn of(&self, value: Value) -> Range {
        self.ranges[value.index()]
    }

    fn find(&self, value: Value) -> Option<Range> {
        let node = &self.graph[value];
        match (node.op, &node.inputs[..]) {
            (Op::Constant(bits), _) => Some(Range::around(&[signed(bits, node.width).into()])),
            (Op::Resize { signed: false }, &[a]) if self.graph[a].width < node.width => {
                Some(self.of(a).unsigned(self.graph[a].width))
            }
            (Op::Resize { .. } | Op::Final(_), &[a]) if self.graph[a].width <= u64::BITS => {
                Some(self.of(a))
            }
            (Op::Select, &[_, high, low]) => Some(self.of(high).or(self.of(low))),
            (Op::CountOnes | Op::LeadingZeros, &[a]) => {
                Some(Range::up_to(self.graph[a].width.into()))
            }
            (Op::Binary(op), &[a, b]) => binary(op, self.of(a), self.of(b), node.width),
            (Op::Carried(scope), &[first, next]) => (self.summed(value, scope))
                .or_else(|| self.counted(value, scope))
                .or(Some(self.of(first).or(self.of(next)))),
            _ => None,
        }
    }

    /// What each iteration adds to a carried value.
    fn term(&self, carried: Value) -> Option<Value> {
        let next = &self.graph[self.graph[carried].inputs[1]];
        match (next.op, &next.inputs[..]) {
            (Op::Binary(Binary::Add), &[own, term] | &[term, own]) if own == carried => Some(term),
            _ => None,
        }
    }

    /// A sum over a known number of iterations.
    fn summed(&self, carried: Value, scope: Scope) -> Option<Range> {
        let terms = Range::up_to(i128::from(self.trips[scope]?) - 1);
        let first = self.of(self.graph[carried].inputs[0]);
        Some(first.plus(self.of(self.term(carried)?).times(terms)))
    }

    /// A counter of 64 bits, whose loop ends only as it reaches a limit. One that starts past that
    /// would count for centuries, and still has room for billions of iterations.
    fn counted(&self, counter: Value, scope: Scope) -> Option<Range> {
        let graph = self.graph;
        let [first, next] = graph[counter].inputs[..] else { return None };
        if graph[counter].width != u64::BITS || graph.constant(self.term(counter)?) != Some(1) {
            return None;
        }
        let sides = trips::until_equal(graph, scope)?;
        let limit = sides[1 - sides.iter().position(|&side| side == next)?];
        let room = Range::up_to(self.of(first).most + (1 << 32));
        (graph[limit].scope != scope).then(|| self.of(first).or(self.of(limit)).or(room))
    }
}

fn binary(op: Binary, a: Range, b: Range, width: u32) -> Option<Range> {
    use Binary::*;
    let distance = (b.least == b.most && (0..width.into()).contains(&b.least)).then_some(b.least);
    let shifted = |range: Range, by| Range { least: range.least >> by, most: range.most >> by };
    Some(match op {
        Add => a.plus(b),
        Subtract => a.plus(Range { least: -b.most, most: -b.least }),
        Multiply => a.times(b),
        And if a.least >= 0 || b.least >= 0 => {
            Range::up_to(a.unsigned(width).most.min(b.unsigned(width).most))
        }
        And | Or | Xor => {
            let all = Range::of_width(a.or(b).signed_bits());
            if a.or(b).least >= 0 { Range::up_to(all.most) } else { all }
        }
        ShiftLeft => a.times(Range::around(&[1 << distance?])),
        ShiftRight { signed: true } => shifted(a, distance?),
        ShiftRight { signed: false } => distance
            .map_or(Range::up_to(a.unsigned(width).most), |by| shifted(a.unsigned(width), by)),
        Divide { .. } | Remainder { .. } if b.least <= 0 => return None,
        Divide { signed: true } => Range::around(&[0, a.least / b.least, a.most / b.least]),
        Divide { signed: false } => Range::up_to(a.unsigned(width).most / b.least),
        Remainder { signed: true } if a.least < 0 => Range { least: 1 - b.most, most: b.most - 1 },
        Remainder { .. } => Range::up_to(b.most - 1),
    })
}
