//! Assignments, each of which becomes a statement.

use lang_c::ast::Expression;
use lang_c::span::Span;

use super::arithmetic::Value;
use super::forms::{Assignment, Syntax, name_of};
use super::ranges::Range;
use super::reader::Reader;
use super::types::Type;
use crate::error::Result;
use crate::loops::{Access, Opcode, Operand};

impl Reader<'_> {
    /// An expression whose value is not used.
    pub(crate) fn effect(&mut self, expression: &Syntax) -> Result<()> {
        if let Some(assignment) = Assignment::of(&expression.node) {
            let target = self.target(assignment.target)?;
            return self.update(target, assignment, expression.span);
        }
        match &expression.node {
            Expression::Comma(parts) => parts.iter().try_for_each(|part| self.effect(part)),
            // `(void)n` only quiets a compiler.
            Expression::Cast(cast) if name_of(&cast.node.expression).is_some() => Ok(()),
            _ => {
                self.form(expression)?;
                self.refuse(expression.span, "a statement must be an assignment")
            }
        }
    }

    /// Refuses a variable that nothing may assign.
    pub(crate) fn check_assignable(&self, variable: usize, span: Span) -> Result<()> {
        let symbol = &self.symbols[variable];
        let why = if symbol.is_const { "is `const`" } else { "counts this loop" };
        if symbol.is_const || symbol.counter.is_some() {
            let name = &self.function.variables[variable].name;
            return self.refuse(span, format!("`{name}` {why}, and cannot be assigned"));
        }
        Ok(())
    }

    fn target(&mut self, expression: &Syntax) -> Result<Access> {
        let access = self.access(expression)?;
        self.check_assignable(access.variable, expression.span)?;
        if self.symbols[access.variable].kind.is_wide() {
            let name = &self.function.variables[access.variable].name;
            let cause = format!("`{name}` has 64 bits, so only a loop's header can change it");
            return self.refuse(expression.span, cause);
        }
        Ok(access)
    }

    fn update(&mut self, target: Access, assignment: Assignment, span: Span) -> Result<()> {
        let mut value = assignment.value.map_or(Ok(Value::int(1)), |value| self.value(value))?;
        if let Some(opcode) = assignment.opcode {
            let old = self.load(target, assignment.target.span)?;
            value = self.binary(opcode, old, value, span)?;
        }
        let new = self.converted(value, self.symbols[target.variable].kind, span)?;
        let value = self.operations.select(self.guard, new.operand, Operand::Load(target));
        self.assign(target, value, span)
    }

    /// An assignment within an expression becomes a statement ahead of it. C leaves their order
    /// open, and the expression then reads the target.
    pub(crate) fn inner_assignment(&mut self, assignment: Assignment, span: Span) -> Result<Value> {
        if !self.may_assign {
            let cause = "nothing can be assigned after `?`, `&&` or `||`, or in a call; use `if`";
            return self.refuse(span, cause);
        }
        let around = std::mem::take(&mut self.operations);
        let target = self.target(assignment.target)?;
        let subscript = self.saved_subscript(target, span)?;
        let element = |reader: &mut Self| match subscript {
            Some(index) => reader.checked(target.variable, index, span),
            None => Ok(target),
        };
        let written = element(self)?;
        self.update(written, assignment, span)?;
        self.operations = around;
        let read = element(self)?;
        let new = self.load(read, span)?;
        if assignment.is_postfix { self.before_step(new, assignment, span) } else { Ok(new) }
    }

    /// Keeps a computed subscript in a scalar, since the assignment may change what it is made of.
    fn saved_subscript(&mut self, target: Access, span: Span) -> Result<Option<Value>> {
        let Some(check) = target.computed else { return Ok(None) };
        let (index, length) = self.operations.checked_by(check);
        let operand = self.save("at", index, span)?;
        Ok(Some(Value::new(
            operand,
            Type::I32,
            Some(Range { low: 0, high: i128::from(length) - 1 }),
        )))
    }

    /// What a variable held before `++` or `--` made it `new`.
    fn before_step(&mut self, new: Value, step: Assignment, span: Span) -> Result<Value> {
        if new.kind == Type::Bool {
            return self.refuse(span, "step a `bool` in a statement of its own");
        }
        let back = if step.opcode == Some(Opcode::Add) { Opcode::Subtract } else { Opcode::Add };
        let old = self.binary(back, new, Value::int(1), span)?;
        self.converted(old, new.kind, span)
    }
}
