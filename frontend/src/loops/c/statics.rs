//! The expressions of bounds and subscripts that are affine, and known before the function runs.

use std::collections::BTreeSet;

use lang_c::span::Span;

use super::constants::Number;
use super::forms::{Form, Syntax};
use super::ranges::Range;
use super::reader::Reader;
use super::types::Type;
use crate::error::Result;
use crate::loops::{Affine, Function, Opcode, domain};

pub(crate) const WRAPS: &str = "an unsigned or narrow value in a bound would wrap";

/// A value known before the function runs, and the variables that it relies on.
#[derive(Clone, Default)]
pub(crate) struct Static {
    /// It fits an `int`. Where the type is unsigned, a negative value stands for what it wraps to.
    pub value: Affine,
    pub kind: Type,
    variables: BTreeSet<usize>,
}

impl Static {
    pub(crate) fn int(number: i32) -> Self {
        Self { value: i64::from(number).into(), ..Self::default() }
    }
}

impl Reader<'_> {
    /// Notes that the function is only right for the values that went into `found`.
    pub(crate) fn rely_on(&mut self, found: Static, span: Span) -> Affine {
        for index in found.variables {
            self.symbols[index].relied_on = Some(self.line(span));
            let variable = &self.function.variables[index];
            if variable.is_parameter {
                let name = variable.name.clone();
                let size = self.size(index);
                self.function.sizes.insert(name, size);
            }
        }
        found.value
    }

    pub(crate) fn constant(&mut self, expression: &Syntax, what: &str) -> Result<i64> {
        let found = self.static_value(expression)?;
        match self.rely_on(found, expression.span).as_constant() {
            Some(constant) => Ok(constant),
            None => {
                self.refuse(expression.span, format!("{what} cannot depend on a loop's variable"))
            }
        }
    }

    pub(crate) fn within_int(&self, value: Option<Affine>, at: Span) -> Result<Affine> {
        let fits = |value: &Affine| {
            let bounds = domain::span(&self.nest, *value);
            let others = [value.constant, bounds.low, bounds.high];
            value.factors.into_iter().chain(others).all(|number| i32::try_from(number).is_ok())
        };
        match value.filter(fits) {
            Some(value) => Ok(value),
            None => self.refuse(at, "a bound or subscript overflows"),
        }
    }

    pub(crate) fn static_value(&self, expression: &Syntax) -> Result<Static> {
        let span = expression.span;
        let of = |inner| self.static_value(inner);
        match self.form(expression)? {
            Form::Number(Number { value, kind }) => {
                let value = if kind == Type::U32 { Type::I32.wrap(value) } else { value };
                let value = self.within_int(i64::try_from(value).ok().map(Affine::from), span)?;
                Ok(Static { value, kind, ..Static::default() })
            }
            Form::Place => match self.place(expression)? {
                (variable, subscripts) if subscripts.is_empty() => {
                    self.static_variable(variable, span)
                }
                _ => self.not_affine(span, "it cannot read an array"),
            },
            Form::Negation(inner) => {
                self.combine(Opcode::Subtract, Static::int(0), of(inner)?, span)
            }
            Form::Complement(inner) => {
                self.combine(Opcode::Subtract, Static::int(-1), of(inner)?, span)
            }
            Form::Not(inner) => self.combine(Opcode::Equal, of(inner)?, Static::int(0), span),
            Form::Absolute(inner) => {
                let inner = self.static_as(Type::I32, inner)?;
                let negated =
                    self.combine(Opcode::Subtract, Static::int(0), inner.clone(), span)?;
                self.combine(Opcode::Max, inner, negated, span)
            }
            Form::Cast(kind, inner) => self.static_as(kind, inner),
            Form::Binary(opcode, left, right) => self.combine(opcode, of(left)?, of(right)?, span),
            Form::Logical(opcode, left, right) => {
                let left = self.static_as(Type::Bool, left)?;
                self.combine(opcode, left, self.static_as(Type::Bool, right)?, span)
            }
            Form::Choice(condition, arms) => self.static_choice(condition, arms),
            Form::Assignment(_) => self.not_affine(span, "it cannot assign"),
        }
    }

    pub(crate) fn static_as(&self, kind: Type, expression: &Syntax) -> Result<Static> {
        self.static_cast(self.static_value(expression)?, kind, expression.span)
    }

    pub(crate) fn static_cast(&self, found: Static, kind: Type, span: Span) -> Result<Static> {
        let is_within =
            |range| self.static_range(found.value).is_some_and(|own| own.is_within(range));
        let value = match found.value.as_constant() {
            Some(constant) if kind.bits() < 32 => (kind.wrap(constant.into()) as i64).into(),
            _ if kind.bits() < 32 && !is_within(kind.range()) => return self.refuse(span, WRAPS),
            _ if found.kind == Type::U32 && kind.is_wide() && !is_within(Type::U32.range()) => {
                return self.refuse(span, WRAPS);
            }
            _ => found.value,
        };
        Ok(Static { value, kind, ..found })
    }

    /// Nothing if it depends on the loop whose header is being read.
    fn static_range(&self, value: Affine) -> Option<Range> {
        let is_settled = value.factors[self.nest.len()..].iter().all(|&factor| factor == 0);
        is_settled.then(|| domain::span(&self.nest, value).into())
    }

    fn static_choice(&self, condition: &Syntax, [first, second]: [&Syntax; 2]) -> Result<Static> {
        let span = condition.span;
        let condition = self.static_as(Type::Bool, condition)?;
        let first = self.static_value(first)?;
        let second = self.static_value(second)?;
        let kind = first.kind.common(second.kind);
        let mut chosen = match condition.value.as_constant() {
            Some(0) => second,
            Some(_) => first,
            None => return self.not_affine(span, "it chooses by a loop variable"),
        };
        chosen.variables.extend(condition.variables);
        self.static_cast(chosen, kind, span)
    }

    /// `opcode` is the one for signed operands.
    fn combine(&self, opcode: Opcode, left: Static, right: Static, span: Span) -> Result<Static> {
        let kind =
            if opcode.is_shift() { left.kind.promoted() } else { left.kind.common(right.kind) };
        let left = self.static_cast(left, kind, span)?;
        let right = if opcode.is_shift() { right } else { self.static_cast(right, kind, span)? };
        let value = match self.affine_result(opcode, kind, left.value, right.value) {
            Ok(value) => self.within_int(value, span)?,
            Err(why) => return self.not_affine(span, why),
        };
        let kind = if opcode.is_comparison() { Type::I32 } else { kind };
        Ok(Static { value, kind, variables: &left.variables | &right.variables })
    }

    /// There is no value if it overflows. The error says why it is not affine.
    fn affine_result(
        &self,
        opcode: Opcode,
        kind: Type,
        left: Affine,
        right: Affine,
    ) -> Result<Option<Affine>, &'static str> {
        let on_words = |opcode: Opcode, left: i64, right: i64| {
            let result =
                opcode.apply(left as i32, right as i32).ok_or("it is a division by zero")?;
            Ok(Some(i64::from(result).into()))
        };
        match (opcode, left.as_constant(), right.as_constant()) {
            (_, _, Some(..0 | 32..)) if opcode.is_shift() => {
                Err("it shifts by less than 0 or more than 31")
            }
            (_, Some(left), Some(right)) if kind == Type::U32 => {
                on_words(opcode.unsigned(), left, right)
            }
            (Opcode::Add, ..) => Ok(left.plus_scaled(1, &right)),
            (Opcode::Subtract, ..) => Ok(left.plus_scaled(-1, &right)),
            (Opcode::Multiply, Some(scale), _) => Ok(right.times(scale)),
            (Opcode::Multiply, _, Some(scale)) => Ok(left.times(scale)),
            (Opcode::Multiply, ..) => Err("it multiplies two loop variables"),
            (Opcode::ShiftLeft, _, Some(count)) => Ok(left.times(1 << count)),
            _ if !kind.is_signed()
                && [left, right].iter().any(|&side| self.may_be_negative(side)) =>
            {
                Err("an unsigned value in it would wrap")
            }
            (Opcode::Divide, Some(_), Some(-1)) => Ok(left.times(-1)),
            (_, Some(left), Some(right)) => on_words(opcode, left, right),
            (Opcode::Divide | Opcode::Remainder | Opcode::ShiftRight, ..) => {
                Err("it divides with a loop variable")
            }
            _ => self
                .decided(opcode, left, right)
                .map(Some)
                .ok_or("it does not move evenly with a loop's variable"),
        }
    }

    fn may_be_negative(&self, value: Affine) -> bool {
        self.static_range(value).is_none_or(|range| range.low < 0)
    }

    /// A comparison, a minimum or a maximum that goes the same way in every iteration.
    fn decided(&self, opcode: Opcode, left: Affine, right: Affine) -> Option<Affine> {
        let lead = self.static_range(left.plus_scaled(-1, &right)?)?;
        let is_less = (lead.high < 0 || lead.low >= 0).then_some(lead.high < 0);
        match opcode {
            Opcode::Less => Some(i64::from(is_less?).into()),
            Opcode::AtLeast => Some(i64::from(!is_less?).into()),
            Opcode::Min if lead.high <= 0 => Some(left),
            Opcode::Max if lead.high <= 0 => Some(right),
            Opcode::Min if lead.low >= 0 => Some(right),
            Opcode::Max if lead.low >= 0 => Some(left),
            _ => None,
        }
    }

    pub(crate) fn static_variable(&self, index: usize, span: Span) -> Result<Static> {
        let symbol = &self.symbols[index];
        let variable = &self.function.variables[index];
        let name = &variable.name;
        let kind = symbol.kind;
        if variable.is_array {
            return self.not_affine(span, "it cannot read an array");
        }
        if let Some(value) = symbol.counter {
            return Ok(Static { value, kind, ..Static::default() });
        }
        if let Some(line) = symbol.changed {
            return self
                .refuse(span, format!("a bound or size uses `{name}`, which line {line} changes"));
        }
        let mut found = match &symbol.initial {
            Some(initial) => initial.clone(),
            None if variable.is_parameter => {
                let size = self.size(index);
                if kind != Type::U32 && !Range::only(size.into()).is_within(kind.range()) {
                    return self.refuse(span, format!("the type of `{name}` cannot hold {size}"));
                }
                Static { kind, ..Static::int(size) }
            }
            None => return self.not_affine(span, &format!("`{name}` is computed as it runs")),
        };
        found.variables.insert(index);
        Ok(found)
    }

    fn not_affine(&self, span: Span, why: &str) -> Result<Static> {
        self.refuse(span, format!("a bound must be affine: {why}"))
    }

    fn size(&self, parameter: usize) -> i32 {
        let given = self.sizes.get(&self.function.variables[parameter].name);
        given.copied().unwrap_or(Function::ASSUMED_SIZE)
    }
}
