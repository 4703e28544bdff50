//! Whatever takes one cycle: a carry chain, a shifter and a gate for each bit.

use gatesmith_dsl::prelude::*;

use super::instruction::{Function, Kind, WORD_BITS};

/// A [`Function`], decoded a cycle ahead.
#[derive(Bundle, Clone, Copy)]
pub(crate) struct Controls {
    is_unsigned: Sig,
    is_opposite: Sig,
    subtracts: Sig,
    gives_sum: Sig,
    gives_shifted: Sig,
    tests_equal: Sig,
    tests_less: Sig,
    checks_subscript: Sig,
    /// The gate goes by the condition, and not by whether left is less.
    is_conditional: Sig,
    gate_if_true: Gate,
    gate_if_false: Gate,
}

/// Which patterns of two bits give a one. That makes a bitwise operator, or a choice of one side.
#[derive(Bundle, Clone, Copy)]
struct Gate {
    for_left: Sig,
    for_right: Sig,
    for_both: Sig,
}

pub(crate) struct Added {
    pub word: Sig,
    /// It checked a subscript, which is too large. The word is then zero.
    pub is_outside: Sig,
}

impl Controls {
    pub(crate) fn of(Function { kind, is_unsigned, is_opposite }: Function) -> Self {
        let either = kind.is(Kind::Or) | kind.is(Kind::Xor);
        let both = kind.is(Kind::And) | kind.is(Kind::Or);
        let chooses = kind.is(Kind::Min) | kind.is(Kind::Select);
        let gate = |takes_left: Sig, takes_right: Sig| Gate {
            for_left: either | takes_left,
            for_right: either | takes_right,
            for_both: both | takes_left | takes_right,
        };
        Self {
            is_unsigned,
            is_opposite,
            subtracts: !kind.is(Kind::Sum) | is_opposite,
            gives_sum: kind.is(Kind::Sum),
            gives_shifted: kind.is(Kind::Shift),
            tests_equal: kind.is(Kind::Equal),
            tests_less: kind.is(Kind::Less),
            checks_subscript: kind.is(Kind::Subscript),
            is_conditional: kind.is(Kind::Select),
            gate_if_true: gate(
                chooses & !is_opposite | kind.is(Kind::Subscript),
                chooses & is_opposite,
            ),
            gate_if_false: gate(chooses & is_opposite, chooses & !is_opposite),
        }
    }
}

#[named]
pub(crate) fn adder(
    controls: Controls,
    shifts: bool,
    left: Sig,
    right: Sig,
    condition: Sig,
) -> Added {
    let Controls { is_unsigned, is_opposite, subtracts, .. } = controls;
    // The carry comes in as a lowest bit, so that one chain adds, subtracts and compares.
    let widened = |word: Sig| cat([word.msb() & !is_unsigned, word]);
    let addend = widened(right) ^ subtracts.repeat(WORD_BITS + 1);
    let chain = cat([widened(left), subtracts]) + cat([addend, subtracts]);
    let sum = chain.bits(1..WORD_BITS + 1);
    let is_less = chain.msb();

    let is_true = controls.is_conditional.mux::<Sig>(condition, is_less);
    let gate: Gate = is_true.mux(controls.gate_if_true, controls.gate_if_false);
    let all = |flag: Sig| flag.repeat(WORD_BITS);
    let gated = left & !right & all(gate.for_left)
        | !left & right & all(gate.for_right)
        | left & right & all(gate.for_both);
    let holds = controls.tests_equal & (left.eq(right) ^ is_opposite)
        | controls.tests_less & (is_less ^ is_opposite);
    let moved = if shifts { shifted(controls, left, right) } else { lit(0, WORD_BITS) };
    let word = sum & all(controls.gives_sum)
        | moved & all(controls.gives_shifted)
        | gated
        | holds.extend(WORD_BITS);
    Added { word, is_outside: controls.checks_subscript & !is_less }
}

/// One shifter goes both ways, on a word that is reversed to go left.
#[named]
fn shifted(controls: Controls, word: Sig, count: Sig) -> Sig {
    let turned = |word: Sig| controls.is_opposite.mux::<Sig>(word.reverse(), word);
    let filling = word.msb() & !controls.is_unsigned & !controls.is_opposite;
    let moved = cat([filling, turned(word)]).as_signed() >> count.truncate(WORD_BITS.ilog2());
    turned(moved.as_unsigned().truncate(WORD_BITS))
}
