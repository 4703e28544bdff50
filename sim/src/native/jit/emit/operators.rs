//! Cranelift's instructions for the graph's operations.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Value};

use super::Emitter;
use crate::native::jit::code::wide_operator;
use crate::native::jit::graph::{Binary, Call, Op, Word};
use crate::native::jit::layout::Cell;

impl Emitter<'_> {
    pub(super) fn compute(&mut self, word: Word) -> Value {
        match self.around.graph.op(word) {
            Op::Const(value) => self.constant(value),
            Op::Load(cell) | Op::Result(_, cell) => self.load(cell),
            Op::Flag(flag) => self.flag(flag),
            Op::Constants(list) => self.constants(list),
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::Mux(condition, high, low) => self.mux(condition, high, low),
            Op::CountOnes(a) => {
                let a = self.get(a);
                self.cursor.ins().popcnt(a)
            }
            Op::Read(column, address) => self.read(column, address),
            Op::Call(call) => self.call(&self.around.graph.calls[call as usize]),
            Op::Gather(list) => self.gather(list),
            Op::Splat(word) => self.splat(word),
            Op::Lanewise(op, a, b) => self.lanewise(op, a, b),
            Op::Blend(chooser, high, low) => {
                let [chooser, high, low] = [chooser, high, low].map(|word| self.get(word));
                self.cursor.ins().bitselect(chooser, high, low)
            }
        }
    }

    fn binary(&mut self, op: Binary, a: Word, b: Word) -> Value {
        let a = self.get(a);
        let narrower = match (op, self.around.graph.value(b)) {
            (Binary::And, Some(0xFF)) => Some(I8),
            (Binary::And, Some(0xFFFF)) => Some(I16),
            (Binary::And, Some(0xFFFF_FFFF)) => Some(I32),
            _ => None,
        };
        if let Some(narrower) = narrower {
            let low = self.cursor.ins().ireduce(narrower, a);
            return self.cursor.ins().uextend(I64, low);
        }
        let mut b = self.get(b);
        if let Binary::Div | Binary::Rem = op {
            let one = self.constant(1);
            b = self.cursor.ins().umax(b, one);
        }
        self.arithmetic(op, a, b)
    }

    pub(super) fn arithmetic(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let ins = self.cursor.ins();
        match op {
            Binary::And => ins.band(a, b),
            Binary::AndNot => ins.band_not(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::MulHigh => ins.umulhi(a, b),
            Binary::Div => ins.udiv(a, b),
            Binary::Rem => ins.urem(a, b),
            Binary::Shl => ins.ishl(a, b),
            Binary::Shr => ins.ushr(a, b),
            Binary::Eq | Binary::Lt => {
                let how = if op == Binary::Eq { IntCC::Equal } else { IntCC::UnsignedLessThan };
                let bit = ins.icmp(how, a, b);
                self.cursor.ins().uextend(I64, bit)
            }
        }
    }

    fn mux(&mut self, condition: Word, high: Word, low: Word) -> Value {
        let graph = self.around.graph;
        if [condition, high, low].iter().all(|&word| graph.is_bit(word)) {
            match (graph.value(high), graph.value(low)) {
                (Some(1), _) => return self.binary(Binary::Or, condition, low),
                (Some(0), _) => return self.binary(Binary::AndNot, low, condition),
                (_, Some(0)) => return self.binary(Binary::And, condition, high),
                _ => {}
            }
        }
        let condition = self.condition(condition);
        let [high, low] = [high, low].map(|word| self.get(word));
        self.cursor.ins().select(condition, high, low)
    }

    fn call(&mut self, call: &Call) -> Value {
        for (index, &operand) in (0..).zip(&call.operands) {
            let value = self.get(operand);
            self.store(Cell::word(call.scratch, index), value);
        }
        let bytes = 24 * crate::words::count(call.width) as u32;
        let offset = self.offset(Cell { offset: call.scratch, bytes });
        let scratch = self.cursor.ins().iadd_imm(self.state, i64::from(offset));
        let width = self.constant(call.width.into());
        let mut signature = Signature::new(self.cursor.func.signature.call_conv);
        signature.params = vec![AbiParam::new(I64); 2];
        let signature = self.cursor.func.import_signature(signature);
        let callee = self.constant(wide_operator(call.op) as u64);
        self.cursor.ins().call_indirect(signature, callee, &[scratch, width]);
        self.constant(0)
    }
}
