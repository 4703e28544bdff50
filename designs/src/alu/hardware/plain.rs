//! Operators that are nothing else, to measure.

use gatesmith_dsl::prelude::*;

use super::instruction::WORD_BITS;
use crate::alu::Operator;

/// One operator on `int`s, between registers, with no steps in between.
#[doc(hidden)]
pub struct PlainOperator(pub Operator);

#[doc(hidden)]
#[derive(Bundle, Clone, Copy)]
pub struct PlainIo {
    #[input]
    left: Signed,
    #[input]
    right: Signed,
    result: Signed,
}

impl Design for PlainOperator {
    type Io = PlainIo;

    fn io(&self) -> PlainIo {
        let word = signed(WORD_BITS);
        PlainIo { left: word, right: word, result: word }
    }

    fn build(&self, m: &Module, io: PlainIo) {
        let (left, right) = m.delay((io.left, io.right));
        io.result.drive(m.delay(match self.0 {
            Operator::Multiply => left * right,
            Operator::Divide => left / right,
            Operator::Add => left + right,
            Operator::Subtract => left - right,
        }));
    }
}
