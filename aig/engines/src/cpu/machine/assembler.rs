//! The few x86-64 instructions that a circuit needs. `iced-x86` encodes them, since Cranelift has
//! no vectors wider than 128 bits.

use gatesmith_frontend::aiger::plan::Table;
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register as Named};

use crate::layout::Slot;

/// The first argument of the System V convention: where the slots start.
const BASE: Named = Named::RDI;
/// How many more vectors of a slot the block has to do.
const COUNTER: Named = Named::EAX;

/// A vector register's number.
pub(super) type Register = u8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Avx2,
    Avx512,
}

impl Unit {
    pub(super) fn bytes(self) -> usize {
        if self == Self::Avx2 { 32 } else { 64 }
    }

    pub(super) fn registers(self) -> Register {
        if self == Self::Avx2 { 16 } else { 32 }
    }

    /// The registers in which values may wait. An operation may need the others.
    pub(super) fn room(self) -> usize {
        if self == Self::Avx2 { 15 } else { 29 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Register(Register),
    Slot(Slot),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Binary {
    And,
    /// The first operand is inverted.
    AndNot,
    Or,
    Xor,
}

/// A function that takes the address of `slots` slots of `lanes` lanes, and touches nothing else.
pub(super) struct Function {
    pub bytes: Vec<u8>,
    pub unit: Unit,
    pub lanes: usize,
    pub slots: usize,
}

pub(super) struct Assembler {
    pub unit: Unit,
    encoder: Encoder,
    position: u64,
    lanes: usize,
    /// Each block is done for so many vectors of the slots.
    repeats: usize,
    /// Where the loop of the present block starts, if it has any instruction yet.
    block: Option<u64>,
    /// Every slot that the code names is below this.
    slots: usize,
}

impl Assembler {
    pub(super) fn new(unit: Unit, lanes: usize, repeats: usize) -> Self {
        assert!((1..=4 * lanes / unit.bytes()).contains(&repeats));
        Self { unit, encoder: Encoder::new(64), position: 0, lanes, repeats, block: None, slots: 0 }
    }

    /// To the present block.
    fn add(&mut self, instruction: Result<Instruction, IcedError>) {
        if self.block.is_none() {
            self.encode(Instruction::with2(Code::Mov_r32_imm32, COUNTER, self.repeats as u32));
            self.block = Some(self.position);
        }
        self.encode(instruction);
    }

    fn named(&self, register: Register) -> Named {
        assert!(register < self.unit.registers());
        let first = if self.unit == Unit::Avx2 { Named::YMM0 } else { Named::ZMM0 };
        first + u32::from(register)
    }

    fn memory(&mut self, slot: Slot) -> MemoryOperand {
        self.slots = self.slots.max(slot as usize + 1);
        let offset = i32::try_from(4 * self.lanes * slot as usize).expect("the size is limited");
        MemoryOperand::with_base_displ(BASE, offset.into())
    }

    pub(super) fn copy(&mut self, to: Register, from: Operand) {
        let code = match self.unit {
            Unit::Avx2 => Code::VEX_Vmovdqu_ymm_ymmm256,
            Unit::Avx512 => Code::EVEX_Vmovdqu32_zmm_k1z_zmmm512,
        };
        let instruction = match from {
            Operand::Register(from) if from == to => return,
            Operand::Register(from) => Instruction::with2(code, self.named(to), self.named(from)),
            Operand::Slot(slot) => Instruction::with2(code, self.named(to), self.memory(slot)),
        };
        self.add(instruction);
    }

    pub(super) fn store(&mut self, to: Slot, from: Register) {
        let code = match self.unit {
            Unit::Avx2 => Code::VEX_Vmovdqu_ymmm256_ymm,
            Unit::Avx512 => Code::EVEX_Vmovdqu32_zmmm512_k1z_zmm,
        };
        let to = self.memory(to);
        self.add(Instruction::with2(code, to, self.named(from)));
    }

    /// For AVX2.
    pub(super) fn binary(&mut self, op: Binary, to: Register, first: Register, second: Operand) {
        let code = match op {
            Binary::And => Code::VEX_Vpand_ymm_ymm_ymmm256,
            Binary::AndNot => Code::VEX_Vpandn_ymm_ymm_ymmm256,
            Binary::Or => Code::VEX_Vpor_ymm_ymm_ymmm256,
            Binary::Xor => Code::VEX_Vpxor_ymm_ymm_ymmm256,
        };
        let [to, first] = [to, first].map(|register| self.named(register));
        let instruction = match second {
            Operand::Register(second) => Instruction::with3(code, to, first, self.named(second)),
            Operand::Slot(slot) => Instruction::with3(code, to, first, self.memory(slot)),
        };
        self.add(instruction);
    }

    /// For AVX2: sets every bit.
    pub(super) fn ones(&mut self, to: Register) {
        let to = self.named(to);
        self.add(Instruction::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, to, to, to));
    }

    /// For AVX-512: the function `table` of `a`, `b` and `c`, which replaces `c`.
    pub(super) fn ternary(&mut self, table: Table, a: Operand, b: Register, c: Register) {
        let code = Code::EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
        let [b, c] = [b, c].map(|register| self.named(register));
        let table = u32::from(table.0);
        let instruction = match a {
            Operand::Register(a) => Instruction::with4(code, c, b, self.named(a), table),
            Operand::Slot(slot) => Instruction::with4(code, c, b, self.memory(slot), table),
        };
        self.add(instruction);
    }

    /// No register keeps its value beyond this.
    pub(super) fn end_block(&mut self) {
        let Some(start) = self.block.take() else { return };
        let step = self.unit.bytes() as i32;
        self.encode(Instruction::with2(Code::Add_rm64_imm32, BASE, step));
        self.encode(Instruction::with1(Code::Dec_rm32, COUNTER));
        self.encode(Instruction::with_branch(Code::Jne_rel32_64, start));
        self.encode(Instruction::with2(Code::Sub_rm64_imm32, BASE, step * self.repeats as i32));
    }

    fn encode(&mut self, instruction: Result<Instruction, IcedError>) {
        let encoded = instruction.and_then(|it| self.encoder.encode(&it, self.position));
        self.position += encoded.expect("the operands suit the instruction") as u64;
    }

    pub(super) fn finish(mut self) -> Function {
        self.end_block();
        self.encode(Ok(Instruction::with(Code::VEX_Vzeroupper)));
        self.encode(Ok(Instruction::with(Code::Retnq)));
        let Self { mut encoder, unit, lanes, slots, .. } = self;
        Function { bytes: encoder.take_buffer(), unit, lanes, slots }
    }
}
