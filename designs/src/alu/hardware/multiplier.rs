//! A product, on three DSP blocks of any family.

use gatesmith_dsl::prelude::*;

use super::instruction::WORD_BITS;
use super::network::Beat;

const HALF: u32 = WORD_BITS / 2;

/// The low word of the product, a cycle later.
#[named]
pub(crate) fn product(m: &Module, beat: Beat, left: Sig, right: Sig) -> Sig {
    let [left_low, left_high] = [left.truncate(HALF), left.bits(HALF..)];
    let [right_low, right_high] = [right.truncate(HALF), right.bits(HALF..)];
    let low = beat.next(m, left_low.widening_mul(right_low));
    let crossed = beat.next(m, [left_low * right_high, left_high * right_low]);
    cat([low.bits(HALF..) + crossed[0] + crossed[1], low.truncate(HALF)])
}
