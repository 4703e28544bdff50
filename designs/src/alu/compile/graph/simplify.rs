//! Operations, made as cheap as their operands allow.

use gatesmith_frontend::loops::{Opcode, Operator};

use super::{Action, Graph, Id};

impl Graph<'_> {
    pub(super) fn compute(&mut self, opcode: Opcode, left: Id, right: Id) -> Id {
        let constants = self.as_constant(left).zip(self.as_constant(right));
        if let Some(result) = constants.and_then(|(left, right)| opcode.apply(left, right)) {
            return self.constant(result);
        }
        let cheaper = match (opcode, self.as_constant(left), self.as_constant(right)) {
            (Opcode::Add | Opcode::Or | Opcode::Xor, Some(0), _) => Some(right),
            (Opcode::Multiply, Some(1), _) => Some(right),
            (_, _, Some(constant)) => self.with_constant(opcode, left, constant),
            _ => None,
        };
        cheaper.unwrap_or_else(|| {
            self.shared(Action::Compute(opcode), [Some(left), Some(right), None])
        })
    }

    fn with_constant(&mut self, opcode: Opcode, left: Id, right: i32) -> Option<Id> {
        let shift = (right > 0 && right.count_ones() == 1).then(|| right.ilog2() as i32);
        Some(match (opcode, right) {
            (Opcode::Add | Opcode::Subtract | Opcode::Or | Opcode::Xor, 0) => left,
            (Opcode::Multiply | Opcode::Divide | Opcode::DivideUnsigned, 1) => left,
            (Opcode::DivideUnsigned, _) => self.by(Opcode::ShiftRightUnsigned, left, shift?),
            (Opcode::RemainderUnsigned, _) if shift.is_some() => {
                self.by(Opcode::And, left, right - 1)
            }
            (Opcode::Divide, _) if shift.is_some() => {
                let rounded = self.towards_zero(left, right);
                self.by(Opcode::ShiftRight, rounded, shift?)
            }
            (Opcode::Remainder, _) if shift.is_some() => {
                let rounded = self.towards_zero(left, right);
                let multiple = self.by(Opcode::And, rounded, -right);
                self.compute(Opcode::Subtract, left, multiple)
            }
            (Opcode::Subscript, _) if self.is_masked_below(left, right) => left,
            _ => return None,
        })
    }

    fn by(&mut self, opcode: Opcode, left: Id, right: i32) -> Id {
        let right = self.constant(right);
        self.compute(opcode, left, right)
    }

    /// A shift rounds down, so a negative dividend first gets the divisor less one.
    fn towards_zero(&mut self, dividend: Id, divisor: i32) -> Id {
        let sign = self.by(Opcode::ShiftRight, dividend, 31);
        let bias = self.by(Opcode::And, sign, divisor - 1);
        self.compute(Opcode::Add, dividend, bias)
    }

    fn is_masked_below(&self, id: Id, length: i32) -> bool {
        let is_small =
            |input| self.as_constant(input).is_some_and(|mask| (0..length).contains(&mask));
        let node = &self.nodes[id];
        node.action == Action::Compute(Opcode::And)
            && node.inputs.into_iter().flatten().any(is_small)
    }

    /// Whether it can divide by zero, or find a subscript outside its array.
    pub(super) fn can_stop(&self, id: Id) -> bool {
        match (&self.nodes[id].action, self.nodes[id].inputs) {
            (Action::Compute(Opcode::Subscript), _) => true,
            (Action::Compute(opcode), [_, Some(divisor), _]) => {
                opcode.operator() == Operator::Divide && self.as_constant(divisor).unwrap_or(0) == 0
            }
            _ => false,
        }
    }

    /// Its inputs, if it is a choice: the one for true, the one for false, and the condition.
    pub(super) fn as_select(&self, id: Id) -> Option<[Id; 3]> {
        match (&self.nodes[id].action, self.nodes[id].inputs) {
            (Action::Compute(Opcode::Select), [Some(yes), Some(no), Some(condition)]) => {
                Some([yes, no, condition])
            }
            _ => None,
        }
    }

    pub(super) fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        // Each branch of an `if` chooses between its own value and the other's choice.
        let settled = |id: Id, side: usize| match self.as_select(id) {
            Some(inputs) if inputs[2] == condition => inputs[side],
            _ => id,
        };
        let yes = settled(yes, 0);
        let no = settled(no, 1);
        if yes == no {
            return yes;
        }
        if let Some(known) = self.as_constant(condition) {
            return if known == 0 { no } else { yes };
        }
        match self.extreme(condition, yes, no) {
            Some(opcode) => self.compute(opcode, yes, no),
            None => self.shared(Action::Compute(Opcode::Select), [yes, no, condition].map(Some)),
        }
    }

    /// The minimum or maximum that a choice between the two sides of a comparison is.
    fn extreme(&self, condition: Id, yes: Id, no: Id) -> Option<Opcode> {
        let comparison = &self.nodes[condition];
        let [of_left, of_right] = match comparison.action {
            Action::Compute(Opcode::Less) => [Opcode::Min, Opcode::Max],
            Action::Compute(Opcode::AtLeast) => [Opcode::Max, Opcode::Min],
            Action::Compute(Opcode::LessUnsigned) => [Opcode::MinUnsigned, Opcode::MaxUnsigned],
            Action::Compute(Opcode::AtLeastUnsigned) => [Opcode::MaxUnsigned, Opcode::MinUnsigned],
            _ => return None,
        };
        let sides = &comparison.inputs[..2];
        if sides == [Some(yes), Some(no)] {
            Some(of_left)
        } else {
            (sides == [Some(no), Some(yes)]).then_some(of_right)
        }
    }
}
