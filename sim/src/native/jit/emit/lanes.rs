//! Cranelift's instructions for vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I16X8};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::Emitter;
use crate::native::jit::graph::{Binary, List, Word};

impl Emitter<'_> {
    pub(super) fn constants(&mut self, list: List) -> Value {
        let graph = self.around.graph;
        let values = graph.lanes(list).map(|lane| graph.value(lane).expect("all are constants"));
        let bytes = values.map(|value| (value as u16).to_le_bytes());
        let constant = self.cursor.func.dfg.constants.insert(bytes.as_flattened().into());
        self.cursor.ins().vconst(I16X8, constant)
    }

    pub(super) fn splat(&mut self, word: Word) -> Value {
        let lane = self.lane(word);
        self.cursor.ins().splat(I16X8, lane)
    }

    pub(super) fn gather(&mut self, list: List) -> Value {
        let [first, rest @ ..] = self.around.graph.lanes(list);
        let mut vector = self.splat(first);
        for (index, word) in (1..).zip(rest) {
            let lane = self.lane(word);
            vector = self.cursor.ins().insertlane(vector, lane, index);
        }
        vector
    }

    fn lane(&mut self, word: Word) -> Value {
        let value = self.get(word);
        self.cursor.ins().ireduce(I16, value)
    }

    pub(super) fn lanewise(&mut self, op: Binary, a: Word, b: Word) -> Value {
        let [a, b] = [a, b].map(|word| self.get(word));
        let ins = self.cursor.ins();
        match op {
            Binary::Eq => ins.icmp(IntCC::Equal, a, b),
            Binary::Lt => ins.icmp(IntCC::UnsignedLessThan, a, b),
            _ => self.arithmetic(op, a, b),
        }
    }
}
