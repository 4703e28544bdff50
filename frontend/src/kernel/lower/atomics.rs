//! Atomic operations. Each is a load and a store, which is enough for one compute unit, as its
//! work-items keep their order.

use super::Lowering;
use super::builtin::{OfIntegers, Update};
use super::memory::Piece;
use crate::error::Result;
use crate::kernel::graph::{Atomic, Binary, Compare, Sharing, Value};
use crate::kernel::llvm::{Cursor, Token, Type};

impl<'a> Lowering<'a> {
    /// Returns the old number, or nothing if the operands are not those of the update.
    pub(super) fn atomic(
        &mut self,
        update: Update,
        pointer: Value,
        ty: &Type,
        operands: &[Value],
    ) -> Result<Option<Value>> {
        let width = self.width(ty);
        let at_once = self.at_once(update, operands).filter(|_| width == Atomic::BITS);
        let old = self.load(pointer, ty, Piece::first(ty.bytes))?;
        let (atomic, its_operands) = at_once.unzip();
        self.builder.graph[old].inputs.extend(its_operands.into_iter().flatten());
        self.share(old, Sharing::Fetch(atomic));
        let new = match (update, operands) {
            _ if ty.lanes().is_some() => None,
            (Update::Step(op), []) => Some(self.builder.with(op, old, 1)),
            (Update::Integers { function, signed }, &[operand]) => {
                self.integer_function(function, signed, &[old, operand], width)
            }
            (Update::Floats(function), &[operand]) => {
                self.float_function(function, &[old, operand], width)
            }
            (Update::Nand, &[operand]) => {
                let both = self.builder.and(old, operand);
                Some(self.builder.not(both))
            }
            (Update::Exchange, &[operand]) => Some(operand),
            (Update::CompareExchange, &[expected, operand]) => {
                let matches = self.builder.compare(Compare::Equal, old, expected);
                Some(self.builder.select(matches, operand, old))
            }
            _ => None,
        };
        let Some(new) = new else { return Ok(None) };
        let store = self.store(pointer, ty, Piece::first(ty.bytes), new)?;
        self.share(store, Sharing::WriteBack);
        Ok(Some(old))
    }

    fn share(&mut self, access: Value, sharing: Sharing) {
        self.builder.graph[access].site.as_mut().expect("it is an access").sharing = Some(sharing);
    }

    /// The same update as one that the memory does, with its operands.
    fn at_once(&mut self, update: Update, operands: &[Value]) -> Option<(Atomic, Vec<Value>)> {
        use OfIntegers::{Max, Min, Plain};
        let new = &mut self.builder;
        let (function, signed, operand) = match (update, operands) {
            (Update::Exchange, &[operand]) => return Some((Atomic::Exchange, vec![operand])),
            (Update::CompareExchange, &[expected, operand]) => {
                return Some((Atomic::CompareExchange, vec![operand, expected]));
            }
            (Update::Step(op), []) => (Plain(op), false, new.constant(1, Atomic::BITS)),
            (Update::Integers { function, signed }, &[operand]) => (function, signed, operand),
            _ => return None,
        };
        let atomic = match function {
            Plain(Binary::Subtract) => {
                let zero = new.constant(0, Atomic::BITS);
                return Some((Atomic::Add, vec![new.binary(Binary::Subtract, zero, operand)]));
            }
            Plain(Binary::Add) => Atomic::Add,
            Plain(Binary::And) => Atomic::And,
            Plain(Binary::Or) => Atomic::Or,
            Plain(Binary::Xor) => Atomic::Xor,
            Min => Atomic::Min { signed },
            Max => Atomic::Max { signed },
            _ => return None,
        };
        Some((atomic, vec![operand]))
    }

    /// `atomicrmw`.
    pub(super) fn atomic_instruction(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let whole = cursor;
        cursor.skip(Token::Word("volatile"));
        let name = cursor.word()?;
        let pointer = self.pointer(&mut cursor)?;
        cursor.mark(',')?;
        let operand = self.operand(&mut cursor)?;
        let old = match Update::of_llvm(name) {
            Some(update) => self.atomic(update, pointer, &operand.ty, &[operand.value])?,
            None => None,
        };
        Ok(old.unwrap_or_else(|| self.unknown(&format!("the atomic operation `{name}`"), whole)))
    }

    /// `cmpxchg`, which gives the old number and whether it was the expected one.
    pub(super) fn exchange_instruction(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let pointer = self.pointer(&mut cursor)?;
        cursor.mark(',')?;
        let [expected, new] = self.operands(&mut cursor)?;
        let old =
            self.atomic(Update::CompareExchange, pointer, &new.ty, &[expected.value, new.value])?;
        let old = old.ok_or_else(|| cursor.expected("a number"))?;
        let matches = self.builder.compare(Compare::Equal, old, expected.value);
        Ok(self.builder.group(&[old, matches]))
    }
}
