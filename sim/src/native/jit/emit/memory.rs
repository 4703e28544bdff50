//! Every access that compiled code makes to memory. None can leave the state or its RAM.

use cranelift_codegen::ir::types::{I8, I16X8, I32, I64};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlags, Type, Value};

use super::Emitter;
use crate::native::jit::activity::Flags;
use crate::native::jit::code::ram_table_offset;
use crate::native::jit::graph::{Binary, RamColumn, Word};
use crate::native::jit::layout::Cell;
use crate::native::jit::lower::RamShape;

const ACCESS: MemFlags = MemFlags::new().with_notrap().with_endianness(Endianness::Little);

/// Where an address of a RAM is.
#[derive(Clone, Copy)]
pub(super) struct Row {
    ram: u32,
    address: Word,
    start: Value,
}

impl Emitter<'_> {
    pub(super) fn offset(&self, cell: Cell) -> i32 {
        assert!(cell.offset + cell.bytes <= self.around.size, "every cell is within the state");
        cell.offset.try_into().expect("the state is smaller than 2 GiB")
    }

    pub(super) fn load(&mut self, cell: Cell) -> Value {
        let offset = self.offset(cell);
        match cell.bytes {
            1 => self.cursor.ins().uload8(I64, ACCESS, self.state, offset),
            2 => self.cursor.ins().uload16(I64, ACCESS, self.state, offset),
            4 => self.cursor.ins().uload32(ACCESS, self.state, offset),
            8 => self.cursor.ins().load(I64, ACCESS, self.state, offset),
            _ => self.cursor.ins().load(I16X8, ACCESS, self.state, offset),
        }
    }

    pub(super) fn store(&mut self, cell: Cell, value: Value) {
        let offset = self.offset(cell);
        match cell.bytes {
            1 => self.cursor.ins().istore8(ACCESS, value, self.state, offset),
            2 => self.cursor.ins().istore16(ACCESS, value, self.state, offset),
            4 => self.cursor.ins().istore32(ACCESS, value, self.state, offset),
            _ => self.cursor.ins().store(ACCESS, value, self.state, offset),
        };
    }

    pub(super) fn assign(&mut self, cell: Cell, word: Word) {
        let narrow = Type::int_with_byte_size(cell.bytes as u16);
        // A constant of the cell's own type goes in the instruction.
        if let Some((constant, narrow)) = self.around.graph.value(word).zip(narrow) {
            let offset = self.offset(cell);
            let constant = self.cursor.ins().iconst(narrow, constant as i64);
            self.cursor.ins().store(ACCESS, constant, self.state, offset);
        } else {
            let value = self.get(word);
            self.store(cell, value);
        }
    }

    pub(super) fn flag(&mut self, flag: u32) -> Value {
        let offset = self.offset(Cell { offset: flag / 8, bytes: 1 });
        let byte = self.cursor.ins().load(I8, ACCESS, self.state, offset);
        self.cursor.ins().band_imm(byte, 1 << (flag % 8))
    }

    pub(super) fn set_flags(&mut self, flags: &Flags, level: bool) {
        let halves = flags.0.into_iter().flat_map(|word| [word as u32, (word >> 32) as u32]);
        for (offset, bits) in (0..).step_by(4).zip(halves).filter(|&(_, bits)| bits != 0) {
            let offset = self.offset(Cell { offset, bytes: 4 });
            let bits = self.cursor.ins().iconst(I32, i64::from(if level { bits } else { !bits }));
            let old = self.cursor.ins().load(I32, ACCESS, self.state, offset);
            let new = self.arithmetic(if level { Binary::Or } else { Binary::And }, old, bits);
            self.cursor.ins().store(ACCESS, new, self.state, offset);
        }
    }

    pub(super) fn read(&mut self, column: RamColumn, address: Word) -> Value {
        let (row, offset) = self.locate(column, address);
        self.cursor.ins().load(I64, MemFlags::trusted(), row, offset)
    }

    /// Where a RAM's word is.
    fn locate(&mut self, RamColumn { ram, column }: RamColumn, address: Word) -> (Value, i32) {
        let shape = self.around.rams[ram as usize];
        assert!(shape.depth > 0 && column < shape.columns, "every access is within its RAM");
        let known = self.last_row.filter(|row| row.ram == ram && row.address == address);
        let start = known.map_or_else(|| self.find_row(ram, address), |row| row.start);
        self.last_row = Some(Row { ram, address, start });
        (start, 8 * column as i32)
    }

    /// The address is held within the depth here, so that no fault in an earlier pass can reach
    /// other memory.
    fn find_row(&mut self, ram: u32, address: Word) -> Value {
        let RamShape { depth, columns } = self.around.rams[ram as usize];
        let address = self.get(address);
        let last = self.constant(depth - 1);
        let address = match depth.is_power_of_two() {
            true => self.cursor.ins().band(address, last),
            false => self.cursor.ins().umin(address, last),
        };
        let distance = match 8 * i64::from(columns) {
            bytes if bytes.count_ones() == 1 => {
                self.cursor.ins().ishl_imm(address, i64::from(bytes.ilog2()))
            }
            bytes => self.cursor.ins().imul_imm(address, bytes),
        };
        let entry = ram_table_offset(ram);
        let start = self.cursor.ins().load(I64, MemFlags::new().with_notrap(), self.state, entry);
        self.cursor.ins().iadd(start, distance)
    }

    pub(super) fn write(&mut self, column: RamColumn, address: Word, data: Word, mask: u64) {
        let (row, offset) = self.locate(column, address);
        let mut value = self.get(data);
        if mask != u64::MAX {
            let old = self.cursor.ins().load(I64, MemFlags::trusted(), row, offset);
            let kept = self.cursor.ins().band_imm(old, !mask as i64);
            value = self.cursor.ins().bor(kept, value);
        }
        self.cursor.ins().store(MemFlags::trusted(), value, row, offset);
    }
}
