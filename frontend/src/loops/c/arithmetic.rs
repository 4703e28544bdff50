//! C's conversions and operators, as operations on words.
//!
//! Of a 64-bit value only the low word is computed. That is enough for sums, products and bits.
//! Any other use is refused, unless the value's range shows that the word is all of it.

use lang_c::span::Span;

use super::constants::Number;
use super::ranges::Range;
use super::reader::Reader;
use super::types::Type;
use crate::error::Result;
use crate::loops::{Opcode, Operand, Operator};

#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub operand: Operand,
    pub kind: Type,
    /// Holds on every path, taken or not.
    pub range: Range,
}

impl Value {
    /// `range` is that before any wrapping.
    pub(crate) fn new(operand: Operand, kind: Type, range: Option<Range>) -> Self {
        let range = match operand.as_constant() {
            Some(word) if !kind.is_wide() => Range::only(kind.wrap(word.into())),
            _ => range.filter(|range| range.is_within(kind.range())).unwrap_or(kind.range()),
        };
        Self { operand, kind, range }
    }

    pub(crate) fn int(value: i32) -> Self {
        Number::int(value).into()
    }

    /// As a type of a word or more, which takes no operation.
    pub(crate) fn retyped(self, kind: Type) -> Self {
        Self::new(self.operand, kind, Some(self.range))
    }
}

impl From<Number> for Value {
    fn from(Number { value, kind }: Number) -> Self {
        Self { operand: Operand::constant(value as i32), kind, range: Range::only(value) }
    }
}

impl Reader<'_> {
    pub(crate) fn converted(&mut self, value: Value, kind: Type, span: Span) -> Result<Value> {
        if kind.bits() >= 32 || value.range.is_within(kind.range()) {
            return Ok(value.retyped(kind));
        }
        let operand = if kind == Type::Bool {
            self.binary(Opcode::NotEqual, value, Value::int(0), span)?.operand
        } else if kind.is_signed() {
            let spare = Operand::constant(32 - kind.bits() as i32);
            let raised = self.operations.apply(Opcode::ShiftLeft, value.operand, spare);
            self.operations.apply(Opcode::ShiftRight, raised, spare)
        } else {
            let mask = Operand::constant(kind.range().high as i32);
            self.operations.apply(Opcode::And, value.operand, mask)
        };
        Ok(Value::new(operand, kind, None))
    }

    /// `opcode` is the one for signed operands.
    pub(crate) fn binary(
        &mut self,
        opcode: Opcode,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let kind =
            if opcode.is_shift() { left.kind.promoted() } else { left.kind.common(right.kind) };
        let left = left.retyped(kind);
        let mut right = if opcode.is_shift() { right } else { right.retyped(kind) };
        let on_words = match kind {
            Type::I32 => Some(opcode),
            Type::U32 => Some(opcode.unsigned()),
            _ => on_low_words(opcode, left.range, right.range),
        };
        let Some(on_words) = on_words else {
            let cause = "this needs 64-bit arithmetic, or may wrap; cast its operands to 32 bits";
            return self.refuse(span, cause);
        };
        let may_be_zero = right.operand.as_constant().is_none_or(|divisor| divisor == 0);
        if opcode.operator() == Operator::Divide && may_be_zero && !self.guard.always_holds() {
            right.operand = self.operations.select(self.guard, right.operand, Operand::constant(1));
            right.range = right.range.union(Range::only(1));
        }
        let operand = self.operations.apply(on_words, left.operand, right.operand);
        let kind = if opcode.is_comparison() { Type::I32 } else { kind };
        Ok(Value::new(operand, kind, Range::of(opcode, left.range, right.range)))
    }

    pub(crate) fn absolute(&mut self, value: Value, span: Span) -> Result<Value> {
        let value = value.retyped(Type::I32);
        let negated = self.binary(Opcode::Subtract, Value::int(0), value, span)?;
        let mut result = self.binary(Opcode::Max, value, negated, span)?;
        if value.range.low > i32::MIN.into() {
            result.range.low = result.range.low.max(0);
        }
        Ok(result)
    }
}

/// The opcode that gives the low word of a 64-bit operation from its operands', if any does.
fn on_low_words(opcode: Opcode, left: Range, right: Range) -> Option<Opcode> {
    use Opcode::{Add, And, Multiply, Or, ShiftLeft, Subtract, Xor};
    let both_fit = |kind: Type| left.union(right).is_within(kind.range());
    match opcode {
        _ if opcode.is_shift() && !right.is_within(Range::SHIFT_COUNTS) => None,
        Add | Subtract | Multiply | And | Or | Xor | ShiftLeft => Some(opcode),
        _ if both_fit(Type::I32) => Some(opcode),
        _ => both_fit(Type::U32).then_some(opcode.unsigned()),
    }
}
