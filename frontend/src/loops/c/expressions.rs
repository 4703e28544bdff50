//! The expressions that the hardware computes.

use super::arithmetic::Value;
use super::forms::{Form, Syntax};
use super::operations::Guard;
use super::ranges::Range;
use super::reader::Reader;
use super::types::Type;
use crate::error::Result;
use crate::loops::Opcode;

impl Reader<'_> {
    /// Appends the operations that compute an expression.
    pub(crate) fn value(&mut self, expression: &Syntax) -> Result<Value> {
        let span = expression.span;
        match self.form(expression)? {
            Form::Number(number) => Ok(number.into()),
            Form::Place => {
                let access = self.access(expression)?;
                self.load(access, span)
            }
            Form::Negation(inner) => {
                let inner = self.value(inner)?;
                self.binary(Opcode::Subtract, Value::int(0), inner, span)
            }
            Form::Complement(inner) => {
                let inner = self.value(inner)?;
                self.binary(Opcode::Xor, inner, Value::int(-1), span)
            }
            Form::Not(inner) => {
                let inner = self.value(inner)?;
                self.binary(Opcode::Equal, inner, Value::int(0), span)
            }
            Form::Absolute(inner) => {
                let inner = self.value_where(self.guard, inner)?;
                self.absolute(inner, span)
            }
            Form::Cast(kind, inner) => self.value_as(kind, inner),
            Form::Binary(opcode @ (Opcode::Min | Opcode::Max), left, right) => {
                let left = self.value_where(self.guard, left)?;
                let right = self.value_where(self.guard, right)?;
                self.binary(opcode, left, right, span)
            }
            Form::Binary(opcode, left, right) => {
                let left = self.value(left)?;
                let right = self.value(right)?;
                self.binary(opcode, left, right, span)
            }
            Form::Logical(opcode, left, right) => self.logical(opcode, left, right),
            Form::Choice(condition, arms) => self.choice(condition, arms),
            Form::Assignment(assignment) => self.inner_assignment(assignment, span),
        }
    }

    pub(crate) fn value_as(&mut self, kind: Type, expression: &Syntax) -> Result<Value> {
        let value = self.value(expression)?;
        self.converted(value, kind, expression.span)
    }

    pub(crate) fn condition(&mut self, expression: &Syntax) -> Result<Guard> {
        Ok(Guard::when(self.value_as(Type::Bool, expression)?.operand))
    }

    /// An operand that C may not evaluate exactly once, and in which nothing can be assigned.
    fn value_where(&mut self, guard: Guard, expression: &Syntax) -> Result<Value> {
        let outer = std::mem::replace(&mut self.guard, guard);
        let could_assign = std::mem::replace(&mut self.may_assign, false);
        let value = self.value(expression);
        self.guard = outer;
        self.may_assign = could_assign;
        value
    }

    fn value_if(&mut self, condition: Guard, expression: &Syntax) -> Result<Value> {
        let guard = self.operations.both(self.guard, condition);
        self.value_where(guard, expression)
    }

    fn logical(&mut self, opcode: Opcode, left: &Syntax, right: &Syntax) -> Result<Value> {
        let first = self.condition(left)?;
        let goes_on = if opcode == Opcode::And { first } else { first.opposite() };
        let second = self.value_if(goes_on, right)?;
        let second = self.converted(second, Type::Bool, right.span)?;
        let operand = self.operations.apply(opcode, first.operand, second.operand);
        Ok(Value::new(operand, Type::I32, Some(Range::TRUTH)))
    }

    fn choice(&mut self, condition: &Syntax, [first, second]: [&Syntax; 2]) -> Result<Value> {
        let condition = self.condition(condition)?;
        let first = self.value_if(condition, first)?;
        let second = self.value_if(condition.opposite(), second)?;
        let kind = first.kind.common(second.kind);
        let range = first.retyped(kind).range.union(second.retyped(kind).range);
        let operand = self.operations.select(condition, first.operand, second.operand);
        Ok(Value::new(operand, kind, Some(range)))
    }
}
