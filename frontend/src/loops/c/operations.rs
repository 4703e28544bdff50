//! The operations of the statement being read, on plain words.

use crate::loops::{Access, Opcode, Operand, Operation};

/// When the text being read takes effect: where `operand`, which is 0 or 1, equals `is_taken_at`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Guard {
    pub operand: Operand,
    pub is_taken_at: bool,
}

impl Guard {
    pub(crate) fn when(operand: Operand) -> Self {
        Self { operand, is_taken_at: true }
    }

    pub(crate) fn constant(holds: bool) -> Self {
        Self::when(Operand::constant(holds.into()))
    }

    pub(crate) fn as_constant(self) -> Option<bool> {
        self.operand.as_constant().map(|value| (value == 1) == self.is_taken_at)
    }

    pub(crate) fn always_holds(self) -> bool {
        self.as_constant() == Some(true)
    }

    pub(crate) fn opposite(self) -> Self {
        Self { is_taken_at: !self.is_taken_at, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Operations(Vec<Operation>);

impl Operations {
    /// Returns its index.
    pub(crate) fn push(&mut self, operation: Operation) -> usize {
        self.0.push(operation);
        self.0.len() - 1
    }

    /// The index and the length of a `Subscript`.
    pub(crate) fn checked_by(&self, subscript: usize) -> (Operand, i32) {
        let [index, length] = self.0[subscript].operands;
        (index, length.as_constant().expect("a length is a constant"))
    }

    /// Constants are folded.
    pub(crate) fn apply(&mut self, opcode: Opcode, left: Operand, right: Operand) -> Operand {
        let constants = left.as_constant().zip(right.as_constant());
        match constants.and_then(|(left, right)| opcode.apply(left, right)) {
            Some(result) => Operand::constant(result),
            None => Operand::Result(self.push(Operation::new(opcode, [left, right]))),
        }
    }

    /// `taken` where the guard holds, and `other` elsewhere.
    pub(crate) fn select(&mut self, guard: Guard, taken: Operand, other: Operand) -> Operand {
        if let Some(holds) = guard.as_constant() {
            return if holds { taken } else { other };
        }
        let operands = if guard.is_taken_at { [taken, other] } else { [other, taken] };
        let operation = match self.extreme(guard.operand, operands) {
            Some(opcode) => Operation::new(opcode, operands),
            None => Operation { opcode: Opcode::Select, operands, condition: Some(guard.operand) },
        };
        Operand::Result(self.push(operation))
    }

    /// The opcode that does `a < b ? a : b` or the like at once. Users write `MIN` and `MAX` so.
    fn extreme(&self, condition: Operand, [first, second]: [Operand; 2]) -> Option<Opcode> {
        let Operand::Result(index) = condition else { return None };
        let comparison = self.0[index];
        let [in_order, crossed] = match comparison.opcode {
            Opcode::Less => [Opcode::Min, Opcode::Max],
            Opcode::AtLeast => [Opcode::Max, Opcode::Min],
            Opcode::LessUnsigned => [Opcode::MinUnsigned, Opcode::MaxUnsigned],
            Opcode::AtLeastUnsigned => [Opcode::MaxUnsigned, Opcode::MinUnsigned],
            _ => return None,
        };
        if comparison.operands == [first, second] {
            Some(in_order)
        } else {
            (comparison.operands == [second, first]).then_some(crossed)
        }
    }

    pub(crate) fn both(&mut self, first: Guard, second: Guard) -> Guard {
        match (first.as_constant(), second.as_constant()) {
            (Some(true), _) | (_, Some(false)) => return second,
            (Some(false), _) | (_, Some(true)) => return first,
            (None, None) => {}
        }
        let never = Operand::constant(0);
        match (first.is_taken_at, second.is_taken_at) {
            (true, true) => Guard::when(self.apply(Opcode::And, first.operand, second.operand)),
            (true, false) => Guard::when(self.select(second, first.operand, never)),
            (false, true) => Guard::when(self.select(first, second.operand, never)),
            (false, false) => {
                Guard::when(self.apply(Opcode::Or, first.operand, second.operand)).opposite()
            }
        }
    }

    pub(crate) fn either(&mut self, first: Guard, second: Guard) -> Guard {
        self.both(first.opposite(), second.opposite()).opposite()
    }

    /// Takes out the operations that a target and a value need, and renumbers the two to match.
    pub(crate) fn take(&mut self, target: &mut Access, value: &mut Operand) -> Vec<Operation> {
        let all = std::mem::take(&mut self.0);
        let mut is_needed = vec![false; all.len()];
        for index in value.source().into_iter().chain(target.computed) {
            is_needed[index] = true;
        }
        for (index, operation) in all.iter().enumerate().rev() {
            for source in operation.inputs().filter_map(Operand::source) {
                is_needed[source] |= is_needed[index];
            }
        }
        let mut kept = Vec::new();
        let mut results = Vec::new();
        for (operation, is_needed) in all.into_iter().zip(is_needed) {
            results.push(Operand::Result(kept.len()));
            if is_needed {
                kept.push(operation.renumbered(&results));
            }
        }
        *target = target.renumbered(&results);
        *value = value.renumbered(&results);
        kept
    }
}
