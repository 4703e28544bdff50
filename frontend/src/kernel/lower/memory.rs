//! Addresses, loads and stores.

use super::values::Operand;
use super::wide::MOST_BITS;
use super::{Lowering, pointers, refusal};
use crate::error::Result;
use crate::kernel::graph::{Binary, Op, POINTER_BITS, Site, Value};
use crate::kernel::llvm::{Cursor, Kind, Padded, Token, Type};

const MOST_ACCESSES: usize = 4096;
const WIDEST: u64 = 8;

/// The part of a value that one access moves.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub offset: u64,
    pub bytes: u64,
}

impl Piece {
    pub(crate) fn first(bytes: u64) -> Self {
        Self { offset: 0, bytes }
    }

    fn width(self) -> u32 {
        8 * self.bytes.clamp(1, 8) as u32
    }
}

/// That of the load or the store ahead.
pub(super) fn alignment(cursor: Cursor) -> u64 {
    cursor.alignment().unwrap_or(WIDEST)
}

/// A value takes several accesses if it is wide, or may straddle two beats.
fn pieces(ty: &Type, alignment: u64) -> Vec<Piece> {
    let stored: u64 = match (&ty.kind, ty.lanes()) {
        (_, Some((count, bits))) => (count * bits).div_ceil(8).into(),
        (&Kind::Integer(width @ ..=MOST_BITS), _) => width.div_ceil(8).into(),
        (Kind::Nothing, _) => 1,
        (Kind::Float(_) | Kind::Pointer(_), _) => ty.bytes,
        _ => return vec![Piece::first(ty.bytes)],
    };
    let bytes = alignment.min(WIDEST).min(1 << stored.max(1).trailing_zeros());
    (0..stored).step_by(bytes as usize).map(|offset| Piece { offset, bytes }).collect()
}

impl<'a> Lowering<'a> {
    pub(super) fn element_pointer(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let element = cursor.ty()?;
        cursor.mark(',')?;
        let base = self.operand(&mut cursor)?.value;
        let mut offset = self.builder.constant(0, POINTER_BITS);
        if let Kind::Struct(_) = element.kind {
            self.found.pointees.entry(base).or_insert_with(|| element.clone());
        }
        let mut kind = Kind::Array(0, element.into());
        while cursor.skip(Token::Mark(',')) && !matches!(cursor.peek(), Some(Token::Meta(_))) {
            let index = self.operand(&mut cursor)?.value;
            let index = self.builder.resize(index, POINTER_BITS, true);
            let (step, inner) = match &kind {
                Kind::Array(_, element) | Kind::Vector(_, element) => (
                    self.builder.with(Binary::Multiply, index, element.bytes),
                    element.kind.clone(),
                ),
                Kind::Struct(fields) => {
                    let number = self.builder.graph.constant(index);
                    let field = number.and_then(|number| fields.get(number as usize));
                    let (offset, field) =
                        field.ok_or_else(|| cursor.expected("a field's number"))?;
                    (self.builder.constant(*offset, POINTER_BITS), field.kind.clone())
                }
                _ => return Err(cursor.expected("fewer indices")),
            };
            offset = self.builder.binary(Binary::Add, offset, step);
            kind = inner;
        }
        Ok(self.builder.binary(Binary::Add, base, offset))
    }

    /// Takes a pointer.
    pub(super) fn pointer(&mut self, cursor: &mut Cursor<'a>) -> Result<Value> {
        let pointer = self.operand(cursor)?.value;
        Ok(self.builder.resize(pointer, POINTER_BITS, false))
    }

    /// Loads a piece of the value of type `ty` at `pointer`.
    pub(super) fn load(&mut self, pointer: Value, ty: &Type, piece: Piece) -> Result<Value> {
        self.access(pointer, ty, piece, None)
    }

    pub(super) fn store(
        &mut self,
        pointer: Value,
        ty: &Type,
        piece: Piece,
        data: Value,
    ) -> Result<Value> {
        let data = self.builder.resize(data, piece.width(), false);
        self.access(pointer, ty, piece, Some(data))
    }

    fn access(
        &mut self,
        pointer: Value,
        ty: &Type,
        piece: Piece,
        data: Option<Value>,
    ) -> Result<Value> {
        self.accesses += 1;
        if self.accesses > MOST_ACCESSES {
            let cause = format!("a kernel has at most {MOST_ACCESSES} loads and stores");
            return Err(refusal(self.statement, &cause));
        }
        let address = self.builder.with(Binary::Add, pointer, piece.offset);
        let site = Site {
            number: self.accesses,
            sharing: self.sharing(),
            ..Site::new(self.place(), piece.bytes.max(1))
        };
        let node = match data {
            Some(data) => self.builder.at_site(Op::Store, &[self.enable, address, data], 1, site),
            None => self.builder.at_site(Op::Load, &[self.enable, address], piece.width(), site),
        };
        self.found.types.push((node, ty.clone()));
        Ok(node)
    }

    pub(super) fn load_whole(
        &mut self,
        pointer: Value,
        ty: &Type,
        alignment: u64,
    ) -> Result<Value> {
        let load = |piece| self.load(pointer, ty, piece);
        let parts: Vec<_> = pieces(ty, alignment).into_iter().map(load).collect::<Result<_>>()?;
        Ok(self.made_of(&parts, ty))
    }

    /// Stores a value that has the bits of `parts`.
    pub(super) fn store_whole(
        &mut self,
        pointer: Value,
        ty: &Type,
        alignment: u64,
        parts: &[Value],
    ) -> Result<()> {
        let pieces = pieces(ty, alignment);
        let widths: Vec<_> = pieces.iter().map(|piece| piece.width()).collect();
        let data = self.repack(parts, &widths);
        pieces
            .into_iter()
            .zip(data)
            .try_for_each(|(piece, data)| self.store(pointer, ty, piece, data).map(drop))
    }

    pub(super) fn load_instruction(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let ty = cursor.ty()?;
        cursor.mark(',')?;
        let pointer = self.pointer(&mut cursor)?;
        self.load_whole(pointer, &ty, alignment(cursor))
    }

    /// A buffer of `_BitInt` is read as the type that holds it, so a sign has to fill the padding.
    /// Up to clang 18, such a store looks like that of a bit-field.
    fn with_padding(&mut self, stored: Operand, pointer: Value) -> Operand {
        let Operand { mut ty, mut value } = stored;
        let width = self.width(&ty);
        let whole = 8 * ty.bytes.min(8) as u32;
        if matches!(ty.kind, Kind::Integer(_)) && (2..whole).contains(&width) {
            let graph = &self.builder.graph;
            let origins = pointers::origins(graph, pointer).into_iter();
            let parameter = |origin: Value| match graph[origin].op {
                Op::Parameter(index) => Some(index),
                _ => None,
            };
            let buffers: Vec<_> = origins.filter_map(parameter).collect();
            let are_all = |kind| buffers.iter().all(|&buffer| self.padded[buffer] == Some(kind));
            let is_unknown = buffers.iter().all(|&buffer| self.padded[buffer].is_none());
            if are_all(Padded::Nothing) || is_unknown && width.is_multiple_of(8) {
                return Operand { ty, value };
            }
            if !are_all(Padded::Whole) {
                self.obstacle("a store of a _BitInt with padding, outside an array of it");
            }
            ty.kind = Kind::Integer(whole);
            value = self.builder.resize(value, whole, true);
        }
        Operand { ty, value }
    }

    pub(super) fn store_instruction(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let stored = self.operand(&mut cursor)?;
        cursor.mark(',')?;
        let pointer = self.pointer(&mut cursor)?;
        let stored = self.with_padding(stored, pointer);
        self.store_whole(pointer, &stored.ty, alignment(cursor), &self.lanes(&stored))?;
        Ok(stored.value)
    }
}
