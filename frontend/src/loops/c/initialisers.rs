//! The first values of variables, which become statements.

use std::sync::Arc;

use lang_c::ast::{Initializer, InitializerListItem};
use lang_c::span::{Node, Span};

use super::forms::Syntax;
use super::reader::Reader;
use crate::error::Result;
use crate::loops::{Access, Affine, Loop, MOST_DEPTH, Operand};

/// A value in a list, and the element that it is for.
struct Entry<'e> {
    element: i64,
    value: &'e Syntax,
}

impl Reader<'_> {
    /// No guard is needed: on a path that is not taken, nothing else sees the variable.
    pub(crate) fn initialise(&mut self, variable: usize, value: &Node<Initializer>) -> Result<()> {
        match (&value.node, self.function.variables[variable].is_array) {
            (Initializer::Expression(value), false) => self.initialise_scalar(variable, value),
            (Initializer::List(items), true) => self.initialise_array(variable, items, value.span),
            _ => self.refuse(value.span, "an array takes a list in braces, and a scalar one value"),
        }
    }

    fn initialise_scalar(&mut self, variable: usize, expression: &Syntax) -> Result<()> {
        let kind = self.symbols[variable].kind;
        let initial = self.static_as(kind, expression).ok();
        let value = self.value_as(kind, expression)?;
        let symbol = &mut self.symbols[variable];
        if symbol.changed.is_none() {
            symbol.initial = initial;
            symbol.range = Some(value.range);
        }
        self.assign(Access::scalar(variable), value.operand, expression.span)
    }

    fn initialise_array(
        &mut self,
        variable: usize,
        items: &[Node<InitializerListItem>],
        span: Span,
    ) -> Result<()> {
        let symbol = &self.symbols[variable];
        let kind = symbol.kind;
        let pitch = symbol.pitches[0];
        let room = 0..symbol.length.unwrap_or(i32::MAX.into());
        let mut entries = Vec::new();
        let end = self.list(items, &symbol.pitches, room, &mut entries)?;
        let length =
            symbol.length.unwrap_or_else(|| num_integer::div_ceil(end, pitch.max(1)) * pitch);
        if length > i32::MAX.into() {
            return self.refuse(span, "an array must have from 0 to 2^31 elements");
        }
        self.symbols[variable].length = Some(length);
        self.function.variables[variable].length = Some(length);

        let has_gaps = (entries.len() as i64) < length;
        if has_gaps {
            self.clear(variable, length, span)?;
        }
        for Entry { element, value } in entries {
            let operand = self.value_as(kind, value)?.operand;
            if !has_gaps || operand != Operand::constant(0) {
                self.assign(Access::affine(variable, element.into()), operand, value.span)?;
            }
        }
        Ok(())
    }

    /// Places a list's values among the elements of `room`. Returns the element after the last.
    fn list<'e>(
        &self,
        items: &'e [Node<InitializerListItem>],
        pitches: &[i64],
        room: std::ops::Range<i64>,
        entries: &mut Vec<Entry<'e>>,
    ) -> Result<i64> {
        let mut element = room.start;
        for Node { node: item, span } in items {
            if !item.designation.is_empty() {
                return self
                    .refuse(*span, "designators are not supported; list the values in order");
            }
            if element >= room.end {
                return self.refuse(*span, "the array has no room for this value");
            }
            match (&item.initializer.node, pitches) {
                (Initializer::Expression(value), _) => {
                    entries.push(Entry { element, value });
                    element += 1;
                }
                (Initializer::List(row), &[pitch, _, ..])
                    if element.checked_rem(pitch) == Some(0) =>
                {
                    self.list(row, &pitches[1..], element..element + pitch, entries)?;
                    element += pitch;
                }
                _ => return self.refuse(*span, "these braces do not start a row of the array"),
            }
        }
        Ok(element)
    }

    /// A loop that sets every element to zero.
    fn clear(&mut self, variable: usize, length: i64, span: Span) -> Result<()> {
        let depth = self.nest.len();
        if depth == MOST_DEPTH {
            return self.refuse(
                span,
                format!("the loop that clears this would nest more than {MOST_DEPTH} deep"),
            );
        }
        let value = Affine::counter(depth);
        let line = self.line(span);
        self.nest.push(Arc::new(Loop { counter: "_i".into(), line, trips: length.into(), value }));
        self.assign(Access::affine(variable, value), Operand::constant(0), span)?;
        self.nest.pop();
        Ok(())
    }
}
