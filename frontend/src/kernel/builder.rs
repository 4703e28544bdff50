//! Adds nodes to a graph, folding constants and sharing equal nodes.

use rustc_hash::FxHashMap;

use super::evaluate::Number;
use super::graph::{
    Binary, Check, Compare, Graph, Loop, Memory, Node, Op, ROOT, Scope, Site, Target, Value, mask,
};

/// How far back the operations are that may show a value's low bits to be zero.
const MOST_SEARCHED: u32 = 8;

pub(crate) struct Builder {
    pub graph: Graph,
    /// The loop that is open.
    pub scope: Scope,
    shared: FxHashMap<(Op, Vec<Value>, u32), Value>,
}

impl Builder {
    pub(crate) fn new() -> Self {
        let graph = Graph { loops: vec![Loop::default()], ..Graph::default() };
        Self { graph, scope: ROOT, shared: FxHashMap::default() }
    }

    pub(crate) fn width(&self, value: Value) -> u32 {
        self.graph[value].width
    }

    /// How many low bits of a value are plainly zero, as in `n * sizeof *x`.
    pub(crate) fn low_zeros(&self, value: Value) -> u32 {
        self.low_zeros_within(value, MOST_SEARCHED)
    }

    fn low_zeros_within(&self, value: Value, depth: u32) -> u32 {
        use Binary::*;
        let node = &self.graph[value];
        let of = |index: usize| self.low_zeros_within(node.inputs[index], depth - 1);
        let zeros = match node.op {
            Op::Constant(bits) => bits.trailing_zeros(),
            _ if depth == 0 => 0,
            Op::Resize { .. } => of(0),
            Op::Select => of(1).min(of(2)),
            Op::Binary(Add | Subtract | Or | Xor) => of(0).min(of(1)),
            Op::Binary(And) => of(0).max(of(1)),
            Op::Binary(Multiply) => of(0) + of(1),
            Op::Binary(ShiftLeft) => {
                let distance = self.graph.constant(node.inputs[1]);
                of(0) + distance.filter(|&bits| bits < node.width.into()).unwrap_or(0) as u32
            }
            _ => 0,
        };
        zeros.min(u64::BITS)
    }

    /// A node that stands apart from any other.
    pub(crate) fn unique(&mut self, op: Op, inputs: &[Value], width: u32) -> Value {
        self.graph.nodes.push(Node::new(op, inputs.to_vec(), width, self.scope));
        Value(self.graph.nodes.len() - 1)
    }

    /// An access or a barrier.
    pub(crate) fn at_site(&mut self, op: Op, inputs: &[Value], width: u32, site: Site) -> Value {
        let value = self.unique(op, inputs, width);
        self.graph[value].site = Some(Box::new(site));
        value
    }

    /// Returns its number.
    pub(crate) fn add_memory(&mut self, memory: Memory) -> usize {
        self.graph.memories.push(memory);
        self.graph.memories.len() - 1
    }

    /// `inputs` are an enable and an offset.
    pub(crate) fn read(
        &mut self,
        memory: usize,
        inputs: [Value; 2],
        width: u32,
        site: &Site,
    ) -> Value {
        let site = Site { targets: vec![Target::Memory(memory)], ..site.clone() };
        let read = self.at_site(Op::Read(memory), &inputs, width, site);
        self.pure(Op::Relay, &[read], width)
    }

    /// `inputs` are an enable, an offset and the data.
    pub(crate) fn write(&mut self, memory: usize, inputs: [Value; 3], site: &Site) -> Value {
        let site = Site { targets: vec![Target::Memory(memory)], ..site.clone() };
        self.at_site(Op::Write(memory), &inputs, 0, site)
    }

    /// Has a simulation fail if `fails` holds.
    pub(crate) fn check(&mut self, fails: Value, check: Check) {
        if self.graph.constant(fails) != Some(0) {
            self.unique(Op::Check(self.graph.checks.len()), &[fails], 0);
            self.graph.checks.push(check);
        }
    }

    /// A node whose value follows from its inputs alone.
    pub(crate) fn pure(&mut self, op: Op, inputs: &[Value], width: u32) -> Value {
        let number = |&input: &Value| {
            Some(Number { bits: self.graph.constant(input)?, width: self.width(input) })
        };
        let numbers: Option<Vec<_>> = inputs.iter().map(number).collect();
        let bits = numbers.and_then(|numbers| self.graph.evaluate(op, &numbers, width));
        let (op, inputs) = match bits {
            Some(bits) => (Op::Constant(bits), &[][..]),
            None => (op, inputs),
        };
        let key = (op, inputs.to_vec(), width);
        if let Some(&value) = self.shared.get(&key) {
            return value;
        }
        let value = self.unique(op, inputs, width);
        self.shared.insert(key, value);
        value
    }

    pub(crate) fn constant(&mut self, bits: u64, width: u32) -> Value {
        self.pure(Op::Constant(bits), &[], width)
    }

    pub(crate) fn truth(&mut self, holds: bool) -> Value {
        self.constant(holds.into(), 1)
    }

    pub(crate) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let width = self.width(a);
        let b = self.resize(b, width, false);
        let ones = mask(width);
        match (op, self.graph.constant(a), self.graph.constant(b)) {
            (Add | Multiply | And | Or | Xor, Some(_), None) => self.binary(op, b, a),
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight { .. }, _, Some(0)) => a,
            (Multiply | And, _, Some(0)) => b,
            (And, _, Some(bits)) if bits == ones => a,
            (Or, _, Some(bits)) if bits == ones => b,
            (And | Or, ..) if a == b => a,
            (Add, None, Some(second)) if self.graph[a].op == Op::Binary(Add) => {
                let inputs = &self.graph[a].inputs;
                match self.graph.constant(inputs[1]) {
                    Some(first) => self.with(Add, inputs[0], first.wrapping_add(second)),
                    None => self.pure(Op::Binary(op), &[a, b], width),
                }
            }
            (Subtract, ..)
                if self.graph[a].op == Op::Binary(Add) && self.graph[a].inputs[1] == b =>
            {
                self.graph[a].inputs[0]
            }
            (Multiply, _, Some(factor)) if factor.is_power_of_two() => {
                self.with(ShiftLeft, a, factor.ilog2().into())
            }
            (Divide { signed: false }, _, Some(divisor)) if divisor.is_power_of_two() => {
                self.with(ShiftRight { signed: false }, a, divisor.ilog2().into())
            }
            (Remainder { signed: false }, _, Some(divisor)) if divisor.is_power_of_two() => {
                self.with(And, a, divisor - 1)
            }
            (Divide { signed: true } | Remainder { signed: true }, _, Some(divisor))
                if divisor.is_power_of_two() && divisor <= ones / 2 =>
            {
                self.signed_by_power_of_two(op, a, divisor)
            }
            _ => self.pure(Op::Binary(op), &[a, b], width),
        }
    }

    /// A quotient or a remainder. A bias makes a negative number round towards zero.
    fn signed_by_power_of_two(&mut self, op: Binary, a: Value, divisor: u64) -> Value {
        let shift_right = Binary::ShiftRight { signed: true };
        let sign = self.with(shift_right, a, (self.width(a) - 1).into());
        let bias = self.with(Binary::And, sign, divisor - 1);
        let biased = self.binary(Binary::Add, a, bias);
        if matches!(op, Binary::Divide { .. }) {
            return self.with(shift_right, biased, divisor.ilog2().into());
        }
        let multiple = self.with(Binary::And, biased, divisor.wrapping_neg());
        self.binary(Binary::Subtract, a, multiple)
    }

    /// An operation with a constant on the right.
    pub(crate) fn with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.constant(bits, self.width(a));
        self.binary(op, a, b)
    }

    pub(crate) fn and(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::And, a, b)
    }

    pub(crate) fn or(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Or, a, b)
    }

    /// That two conditions hold, which is one of them if that implies the other.
    pub(crate) fn both(&mut self, a: Value, b: Value) -> Value {
        match (self.graph.implies(a, b), self.graph.implies(b, a)) {
            (true, _) => a,
            (_, true) => b,
            _ => self.and(a, b),
        }
    }

    /// Like [`both`](Self::both), that one of them does.
    pub(crate) fn either(&mut self, a: Value, b: Value) -> Value {
        match (self.graph.implies(a, b), self.graph.implies(b, a)) {
            (true, _) => b,
            (_, true) => a,
            _ => self.or(a, b),
        }
    }

    pub(crate) fn not(&mut self, a: Value) -> Value {
        let node = &self.graph[a];
        let ones = mask(self.width(a));
        match (node.op, &node.inputs[..]) {
            (Op::Binary(Binary::Xor), &[plain, b]) if self.graph.constant(b) == Some(ones) => plain,
            _ => self.with(Binary::Xor, a, ones),
        }
    }

    pub(crate) fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        let b = self.resize(b, self.width(a), false);
        self.pure(Op::Compare(op), &[a, b], 1)
    }

    pub(crate) fn equals(&mut self, a: Value, bits: u64) -> Value {
        let b = self.constant(bits, self.width(a));
        self.compare(Compare::Equal, a, b)
    }

    pub(crate) fn is_nonzero(&mut self, value: Value) -> Value {
        let is_zero = self.equals(value, 0);
        self.not(is_zero)
    }

    pub(crate) fn less(&mut self, a: Value, b: Value, signed: bool) -> Value {
        self.compare(Compare::Less { signed }, a, b)
    }

    /// A struct or a vector of these members. What chooses or carries it does so for each member.
    pub(crate) fn group(&mut self, members: &[Value]) -> Value {
        self.pure(Op::Group, members, 1)
    }

    pub(crate) fn members(&self, value: Value) -> Option<Vec<Value>> {
        let node = &self.graph[value];
        (node.op == Op::Group).then(|| node.inputs.clone())
    }

    fn member_pairs(&self, a: Value, b: Value) -> Option<Vec<(Value, Value)>> {
        Some(self.members(a)?.into_iter().zip(self.members(b)?).collect())
    }

    pub(crate) fn select(&mut self, condition: Value, high: Value, low: Value) -> Value {
        if let Some(pairs) = self.member_pairs(high, low) {
            let choose = |(high, low)| self.select(condition, high, low);
            let chosen: Vec<_> = pairs.into_iter().map(choose).collect();
            return self.group(&chosen);
        }
        let condition = self.resize(condition, 1, false);
        let width = self.width(high);
        let mut low = self.resize(low, width, false);
        if self.graph[low].op == Op::Select && self.graph[low].inputs[0] == condition {
            low = self.graph[low].inputs[2];
        }
        match self.graph.constant(condition) {
            Some(0) => low,
            None if high != low => self.pure(Op::Select, &[condition, high, low], width),
            _ => high,
        }
    }

    pub(crate) fn resize(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let node = &self.graph[value];
        match (node.op, &node.inputs[..]) {
            _ if node.width == width => value,
            (Op::Resize { signed }, &[source]) if width < node.width => {
                self.resize(source, width, signed)
            }
            _ => self.pure(Op::Resize { signed: signed && width > node.width }, &[value], width),
        }
    }

    pub(crate) fn open_loop(&mut self) {
        let parent = self.scope;
        let depth = self.graph.loops[self.scope].depth + 1;
        self.graph.loops.push(Loop { parent, depth, ..Loop::default() });
        self.scope = self.graph.loops.len() - 1;
    }

    /// A value that the open loop carries. Until [`carry`](Self::carry), it keeps `first`.
    pub(crate) fn carried(&mut self, first: Value) -> Value {
        if let Some(members) = self.members(first) {
            let carried: Vec<_> = members.into_iter().map(|member| self.carried(member)).collect();
            return self.group(&carried);
        }
        self.unique(Op::Carried(self.scope), &[first, first], self.width(first))
    }

    pub(crate) fn carry(&mut self, carried: Value, next: Value) {
        if self.graph[carried].op == Op::Group {
            for (carried, next) in self.member_pairs(carried, next).unwrap_or_default() {
                self.carry(carried, next);
            }
            return;
        }
        self.graph[carried].inputs[1] = self.resize(next, self.width(carried), false);
    }

    /// Ends the open loop, and returns it.
    pub(crate) fn close_loop(&mut self, again: Value) -> Scope {
        let closed = self.scope;
        self.scope = self.graph.loops[closed].parent;
        self.graph.loops[closed].node = Some(self.unique(Op::Loop(closed), &[again], 1));
        closed
    }

    /// What `value` was when a loop ended.
    pub(crate) fn after(&mut self, closed: Scope, value: Value) -> Value {
        if let Some(members) = self.members(value) {
            let last: Vec<_> =
                members.into_iter().map(|member| self.after(closed, member)).collect();
            return self.group(&last);
        }
        match self.graph.constant(value) {
            Some(_) => value,
            None => self.pure(Op::Final(closed), &[value], self.width(value)),
        }
    }

    /// Gives a node a name, unless it has one.
    pub(crate) fn name(&mut self, value: Value, name: &str) {
        if self.graph[value].name.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()) {
            name.clone_into(&mut self.graph[value].name);
        }
    }
}
