//! `if` and `continue`, by predication: every statement runs, and a guard chooses its value.

use lang_c::ast::IfStatement;
use lang_c::span::Span;

use super::operations::Guard;
use super::reader::Reader;
use crate::error::Result;
use crate::loops::Operand;

impl<'a> Reader<'a> {
    pub(crate) fn branch(&mut self, found: &'a IfStatement) -> Result<()> {
        let span = found.condition.span;
        let outer = self.guard;
        let had_continue = std::mem::take(&mut self.has_continue);

        let condition = self.condition(&found.condition)?;
        let taken = self.operations.both(outer, condition);
        let taken = self.saved_guard("if", taken, span)?;
        self.guard = taken;
        self.statement(&found.then_statement)?;
        let after_then = self.guard;

        if found.else_statement.is_some() || self.has_continue {
            let other = self.operations.both(outer, taken.opposite());
            self.guard = self.saved_guard("else", other, span)?;
        }
        if let Some(statement) = &found.else_statement {
            self.statement(statement)?;
        }

        self.guard = if self.has_continue {
            let goes_on = self.operations.either(after_then, self.guard);
            self.saved_guard("rest", goes_on, span)?
        } else {
            outer
        };
        self.has_continue |= had_continue;
        Ok(())
    }

    /// Nothing takes effect from here to the end of the loop's body.
    pub(crate) fn skip_rest(&mut self, span: Span) -> Result<()> {
        if self.nest.is_empty() {
            return self.refuse(span, "`continue` is outside any loop");
        }
        self.guard = Guard::constant(false);
        self.has_continue = true;
        Ok(())
    }

    /// Puts a guard in a scalar of its own, where later statements find it unchanged.
    fn saved_guard(&mut self, name: &str, guard: Guard, span: Span) -> Result<Guard> {
        let is_saved = match guard.operand {
            Operand::Load(load) => self.symbols[load.variable].is_temporary,
            _ => false,
        };
        if is_saved || guard.as_constant().is_some() {
            return Ok(guard);
        }
        Ok(Guard { operand: self.save(name, guard.operand, span)?, ..guard })
    }
}
