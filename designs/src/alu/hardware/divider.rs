//! Long division, which starts a quotient in every cycle.

use gatesmith_dsl::prelude::*;

use super::instruction::{Function, WORD_BITS};
use super::network::{Beat, Source};
use crate::arith::subtract_if_fits;

const STEPS_IN_A_STAGE: u32 = 2;
/// From its operands to its result: a stage for the magnitudes, and those of the steps.
pub(crate) const DIVIDER_STAGES: u32 = 1 + WORD_BITS / STEPS_IN_A_STAGE;

#[derive(Bundle, Clone, Copy)]
pub(crate) struct DividerIo {
    #[input]
    pub beat: Beat,
    #[input]
    pub function: Function,
    #[input]
    pub dividend: Source,
    #[input]
    pub divisor: Sig,
    pub result: Source,
}

#[derive(Bundle, Clone, Copy)]
struct Division {
    /// The dividend's bits that are still to come, above the quotient's so far.
    digits: Sig,
    /// It has a bit for each step so far, which halves the logic.
    rest: Sig,
    divisor: Sig,
    wants_rest: Sig,
    is_negative: Sig,
}

pub(crate) struct Divider;

impl Design for Divider {
    type Io = DividerIo;

    fn about(&self) -> String {
        format!("Long division of magnitudes, {STEPS_IN_A_STAGE} bits to a stage.")
    }

    fn io(&self) -> DividerIo {
        DividerIo {
            beat: Beat::shape(),
            function: Function::shape(),
            dividend: Source::shape(),
            divisor: bits(WORD_BITS),
            result: Source::shape(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: DividerIo) {
        let sign = |word: Sig| word.msb() & !io.function.is_unsigned;
        let dividend = io.dividend.word;
        let wants_rest = io.function.is_opposite;
        let mut division = io.beat.next(
            m,
            Division {
                digits: negated_if(sign(dividend), dividend),
                rest: lit(0, 0),
                divisor: negated_if(sign(io.divisor), io.divisor),
                wants_rest,
                is_negative: sign(dividend) ^ (sign(io.divisor) & !wants_rest),
            },
        );
        let mut is_valid = io.beat.next_flag(m, io.dividend.is_valid);
        for _ in 1..DIVIDER_STAGES {
            division =
                io.beat.next(m, (0..STEPS_IN_A_STAGE).fold(division, |so_far, _| step(so_far)));
            is_valid = io.beat.next_flag(m, is_valid);
        }
        let magnitude = division.wants_rest.mux(division.rest, division.digits);
        io.result.drive(Source { is_valid, word: negated_if(division.is_negative, magnitude) });
    }
}

fn step(division: Division) -> Division {
    let brought_down = cat([division.rest, division.digits.msb()]);
    let width = brought_down.width();
    // One bit stands for all of the divisor that is wider than that.
    let divisor = cat([division.divisor.bits(width..).any(), division.divisor.truncate(width)]);
    let (fits, rest) = subtract_if_fits(brought_down.extend(width + 1), divisor);
    Division {
        digits: cat([division.digits.truncate(WORD_BITS - 1), fits]),
        rest: rest.truncate(width),
        ..division
    }
}

fn negated_if(condition: Sig, word: Sig) -> Sig {
    (word ^ condition.repeat(WORD_BITS)) + condition.extend(WORD_BITS)
}
