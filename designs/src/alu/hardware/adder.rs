//! Whatever takes one cycle: a carry chain, a shifter and a gate for each bit.

use gatesmith_dsl::prelude::*;

use super::instruction::{Function, Kind, WORD_BITS};

pub(crate) struct Added {
    pub word: Sig,
    /// It checked a subscript, which is too large. The word is then zero.
    pub is_outside: Sig,
}

#[named]
pub(crate) fn adder(function: Function, left: Sig, right: Sig, condition: Sig) -> Added {
    let Function { kind, is_unsigned, is_opposite } = function;
    let subtracts = !kind.is(Kind::Sum) | is_opposite;
    // The carry comes in as a lowest bit, so that one chain adds, subtracts and compares.
    let widened = |word: Sig| cat([word.msb() & !is_unsigned, word]);
    let addend = widened(right) ^ subtracts.repeat(WORD_BITS + 1);
    let chain = cat([widened(left), subtracts]) + cat([addend, subtracts]);
    let sum = chain.bits(1..WORD_BITS + 1);
    let is_less = chain.msb();

    // Choices and bitwise operators differ only in which patterns of two bits give a one.
    let is_inside = kind.is(Kind::Subscript) & is_less;
    let chooses = kind.is(Kind::Min) | kind.is(Kind::Select);
    let prefers_left = kind.is(Kind::Select).mux::<Sig>(condition, is_less ^ is_opposite);
    let either = kind.is(Kind::Or) | kind.is(Kind::Xor);
    let for_left = either | is_inside | chooses & prefers_left;
    let for_right = either | chooses & !prefers_left;
    let for_both = kind.is(Kind::And) | kind.is(Kind::Or) | is_inside | chooses;
    let all = |flag: Sig| flag.repeat(WORD_BITS);
    let gated = left & !right & all(for_left)
        | !left & right & all(for_right)
        | left & right & all(for_both);

    let holds = kind.is(Kind::Equal) & (left.eq(right) ^ is_opposite)
        | kind.is(Kind::Less) & (is_less ^ is_opposite);
    let plain = kind.is(Kind::Shift).mux::<Sig>(shifted(function, left, right), sum);
    let is_plain = kind.is(Kind::Shift) | kind.is(Kind::Sum);
    Added {
        word: is_plain.mux(plain, gated | holds.extend(WORD_BITS)),
        is_outside: kind.is(Kind::Subscript) & !is_less,
    }
}

/// One shifter goes both ways, on a word that is reversed to go left.
#[named]
fn shifted(function: Function, word: Sig, count: Sig) -> Sig {
    let turned = |word: Sig| function.is_opposite.mux::<Sig>(word.reverse(), word);
    let filling = word.msb() & !function.is_unsigned & !function.is_opposite;
    let moved = cat([filling, turned(word)]).as_signed() >> count.truncate(WORD_BITS.ilog2());
    turned(moved.as_unsigned().truncate(WORD_BITS))
}
