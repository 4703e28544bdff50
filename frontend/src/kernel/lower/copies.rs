//! `memcpy`, `memmove` and `memset`, which are also how clang copies a struct or merges stores.

use super::Lowering;
use super::memory::Piece;
use crate::error::Result;
use crate::kernel::graph::{Binary, POINTER_BITS, Value};
use crate::kernel::llvm::{Cursor, Type};

/// More pieces than this take a loop.
const MOST_PIECES: u64 = 32;
const WIDEST: u64 = 8;

#[derive(Clone, Copy)]
enum Origin {
    Memory {
        pointer: Value,
        may_overlap: bool,
    },
    /// A word of equal bytes.
    Pattern(Value),
}

struct Transfer {
    to: Value,
    from: Origin,
    count: Value,
    /// What stands for the type of its pieces.
    ty: Type,
    /// The bytes in a piece, which divide the count.
    size: u64,
}

fn alignment(cursor: &Cursor) -> u64 {
    cursor.alignment().unwrap_or(1).min(WIDEST)
}

impl<'a> Lowering<'a> {
    pub(super) fn copy(
        &mut self,
        to: &mut Cursor<'a>,
        from: &mut Cursor<'a>,
        count: &mut Cursor<'a>,
        may_overlap: bool,
    ) -> Result<Value> {
        let align = alignment(to).min(alignment(from));
        let from = Origin::Memory { pointer: self.pointer(from)?, may_overlap };
        self.transfer(to, from, count, align)
    }

    pub(super) fn fill(
        &mut self,
        to: &mut Cursor<'a>,
        byte: &mut Cursor<'a>,
        count: &mut Cursor<'a>,
    ) -> Result<Value> {
        let align = alignment(to);
        let byte = self.operand(byte)?.value;
        let byte = self.builder.resize(byte, u8::BITS, false);
        let pattern = self.repack(&[byte; WIDEST as usize], &[u64::BITS])[0];
        self.transfer(to, Origin::Pattern(pattern), count, align)
    }

    fn transfer(
        &mut self,
        to: &mut Cursor<'a>,
        from: Origin,
        count: &mut Cursor<'a>,
        align: u64,
    ) -> Result<Value> {
        let to = self.pointer(to)?;
        let count = self.operand(count)?;
        self.transfer_bytes(Transfer { to, from, count: count.value, ty: count.ty, size: align })?;
        Ok(to)
    }

    pub(super) fn copy_whole(&mut self, to: Value, pointer: Value, ty: &Type) -> Result<()> {
        let from = Origin::Memory { pointer, may_overlap: false };
        let count = self.builder.constant(ty.bytes, POINTER_BITS);
        self.transfer_bytes(Transfer { to, from, count, ty: ty.clone(), size: ty.align })
    }

    /// The size is the alignment, which is yet to be fitted to the count.
    fn transfer_bytes(&mut self, mut transfer: Transfer) -> Result<()> {
        let zeros = self.builder.low_zeros(transfer.count).min(WIDEST.ilog2());
        transfer.size = transfer.size.min(1 << zeros);
        match self.builder.graph.constant(transfer.count) {
            Some(bytes) if bytes / transfer.size <= MOST_PIECES => {
                self.transfer_at_once(&transfer, bytes)
            }
            _ => self.transfer_in_loop(&transfer),
        }
    }

    fn fetch(&mut self, transfer: &Transfer, offset: Value) -> Result<Value> {
        match transfer.from {
            Origin::Pattern(pattern) => Ok(pattern),
            Origin::Memory { pointer, .. } => {
                let address = self.builder.binary(Binary::Add, pointer, offset);
                self.load(address, &transfer.ty, Piece::first(transfer.size))
            }
        }
    }

    fn put(&mut self, transfer: &Transfer, offset: Value, data: Value) -> Result<()> {
        let address = self.builder.binary(Binary::Add, transfer.to, offset);
        self.store(address, &transfer.ty, Piece::first(transfer.size), data).map(drop)
    }

    /// Reads every piece before it writes any, so the two sides may overlap.
    fn transfer_at_once(&mut self, transfer: &Transfer, bytes: u64) -> Result<()> {
        let mut pieces = Vec::new();
        for offset in (0..bytes).step_by(transfer.size as usize) {
            let offset = self.builder.constant(offset, POINTER_BITS);
            pieces.push((offset, self.fetch(transfer, offset)?));
        }
        pieces.into_iter().try_for_each(|(offset, data)| self.put(transfer, offset, data))
    }

    fn transfer_in_loop(&mut self, transfer: &Transfer) -> Result<()> {
        let enable = self.enable;
        let count = self.builder.resize(transfer.count, POINTER_BITS, false);
        let has_bytes = self.builder.is_nonzero(count);
        self.enable = self.builder.and(enable, has_bytes);
        let zero = self.builder.constant(0, POINTER_BITS);
        self.builder.open_loop();
        let done = self.builder.carried(zero);
        let next = self.builder.with(Binary::Add, done, transfer.size);
        self.builder.carry(done, next);
        let mut offset = done;
        if let Origin::Memory { pointer, may_overlap: true } = transfer.from {
            let is_backwards = self.builder.less(pointer, transfer.to, false);
            let from_the_end = self.builder.binary(Binary::Subtract, count, next);
            offset = self.builder.select(is_backwards, from_the_end, done);
        }
        let data = self.fetch(transfer, offset)?;
        self.put(transfer, offset, data)?;
        let has_more = self.builder.less(next, count, false);
        let again = self.builder.and(self.enable, has_more);
        let closed = self.builder.close_loop(again);
        self.builder.graph.loops[closed].place = Some(self.place());
        self.enable = enable;
        Ok(())
    }
}
