//! Variables and their elements, with the checks of computed subscripts.

use lang_c::span::Span;

use super::arithmetic::Value;
use super::constants::Number;
use super::declarations::Symbol;
use super::forms::Syntax;
use super::reader::Reader;
use super::types::Type;
use crate::error::Result;
use crate::loops::{Access, Affine, Function, Opcode, Operand, Operation, domain};

/// A subscript that can be larger than this says nothing of how long its array is.
const MOST_PLAIN_LENGTH: i128 = 1 << 20;

impl Reader<'_> {
    pub(crate) fn access(&mut self, expression: &Syntax) -> Result<Access> {
        let span = expression.span;
        let (variable, subscripts) = self.place(expression)?;
        let pitches = self.symbols[variable].pitches.clone();
        if subscripts.len() != pitches.len() {
            let name = &self.function.variables[variable].name;
            let mut cause =
                format!("`{name}` takes {} subscripts, not {}", pitches.len(), subscripts.len());
            if subscripts.is_empty() {
                cause += "; a pointer cannot move";
            }
            return self.refuse(span, cause);
        }
        let mut index = Affine::default();
        let mut terms = Vec::new();
        for (subscript, pitch) in subscripts.into_iter().zip(pitches) {
            let Some(subscript) = subscript else { continue };
            if let Ok(step) = self.static_value(subscript) {
                let step = self.rely_on(step, subscript.span);
                index = self.within_int(index.plus_scaled(pitch, &step), span)?;
            } else {
                terms.push(self.scaled(subscript, pitch)?);
            }
        }
        let known = self.known(index, Type::I32);
        if terms.is_empty() && !self.may_stray(variable, index) {
            return Ok(Access::affine(variable, index));
        }
        if terms.is_empty() || index != Affine::default() {
            terms.push(known);
        }
        let mut sum = terms[0];
        for &term in &terms[1..] {
            sum = self.binary(Opcode::Add, sum, term, span)?;
        }
        self.checked(variable, sum, span)
    }

    fn scaled(&mut self, subscript: &Syntax, pitch: i64) -> Result<Value> {
        let step = self.value(subscript)?;
        match pitch {
            1 => Ok(step),
            _ => self.binary(Opcode::Multiply, step, Value::int(pitch as i32), subscript.span),
        }
    }

    /// Whether an affine subscript may leave its array on a path that is not taken.
    fn may_stray(&self, variable: usize, index: Affine) -> bool {
        let bounds = domain::span(&self.nest, index);
        let is_past = self.symbols[variable].length.is_some_and(|length| bounds.high >= length);
        !self.guard.always_holds() && (bounds.low < 0 || is_past)
    }

    /// The element at a subscript that is computed, and checked, as the function runs.
    pub(crate) fn checked(&mut self, variable: usize, index: Value, span: Span) -> Result<Access> {
        let symbol = &mut self.symbols[variable];
        let length = match symbol.length {
            Some(0) if !self.function.variables[variable].is_parameter => {
                let name = &self.function.variables[variable].name;
                return self.refuse(span, format!("`{name}` has no elements"));
            }
            Some(length) => length as i32,
            None if index.range.high < MOST_PLAIN_LENGTH
                || matches!(index.operand, Operand::Known(_)) =>
            {
                (index.range.high + 1).clamp(1, i32::MAX.into()) as i32
            }
            None => {
                symbol.is_length_assumed = true;
                Function::ASSUMED_SIZE
            }
        };
        let index = self.operations.select(self.guard, index.operand, Operand::constant(0));
        let check = Operation::new(Opcode::Subscript, [index, Operand::constant(length.max(1))]);
        Ok(Access { computed: Some(self.operations.push(check)), ..Access::scalar(variable) })
    }

    fn known(&self, value: Affine, kind: Type) -> Value {
        Value::new(Operand::Known(value), kind, Some(domain::span(&self.nest, value).into()))
    }

    pub(crate) fn load(&mut self, access: Access, span: Span) -> Result<Value> {
        let variable = access.variable;
        let Symbol { kind, counter, range, .. } = self.symbols[variable];
        if let Some(counter) = counter {
            return Ok(self.known(counter, kind));
        }
        if kind.is_wide() && self.function.variables[variable].is_parameter {
            // Only as a size is it known to fit a word.
            let size = self.static_variable(variable, span)?;
            let value = self.rely_on(size, span).constant.into();
            return Ok(Number { value, kind }.into());
        }
        self.symbols[variable].loaded = Some(self.line(span));
        // A caller can put any byte in a `bool`, and a condition must be 0 or 1 whatever it does.
        let held = if kind == Type::Bool { Type::U8.range() } else { kind.range() };
        Ok(Value { operand: Operand::Load(access), kind, range: range.unwrap_or(held) })
    }
}

/// Holds all the computed subscripts of a parameter to one length, the greatest, and records it.
pub(crate) fn settle_lengths(function: &mut Function, symbols: &[Symbol]) {
    let mut lengths = vec![None; symbols.len()];
    for statement in &function.statements {
        for access in statement.accesses() {
            let length = statement.checked_length(access);
            lengths[access.variable] = lengths[access.variable].max(length);
        }
    }
    for statement in &mut function.statements {
        for access in Vec::from_iter(statement.accesses()) {
            if let Some((at, length)) = access.computed.zip(lengths[access.variable]) {
                statement.operations[at].operands[1] = Operand::constant(length);
            }
        }
    }
    for ((variable, symbol), length) in function.variables.iter().zip(symbols).zip(lengths) {
        if let Some(length) = length.filter(|_| variable.is_parameter) {
            function.lengths.insert(variable.name.clone(), length);
            if symbol.is_length_assumed {
                function.assumed_lengths.push(variable.name.clone());
            }
        }
    }
}
