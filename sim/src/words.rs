//! Values as 64-bit words, least significant first, with the bits past the width clear.

use num_bigint::{BigInt, BigUint};
use rand::Rng;

/// The words that `width` bits take; a zero-width value still has one.
pub(crate) fn count(width: u32) -> usize {
    width.div_ceil(64).max(1) as usize
}

/// The low `width` bits of a word, up to all 64.
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

/// Clears the bits past `width`.
pub(crate) fn trim(words: &mut [u64], width: u32) {
    let last = words.len() - 1;
    words[last] &= mask(width - 64 * last as u32);
}

pub(crate) fn to_big(words: &[u64]) -> BigUint {
    match *words {
        // That needs no allocation.
        [only] => only.into(),
        _ => BigUint::new(words.iter().flat_map(|&it| [it as u32, (it >> 32) as u32]).collect()),
    }
}

pub(crate) fn random(rng: &mut impl Rng, width: u32) -> BigUint {
    let mut value = vec![0; count(width)];
    randomize(&mut value, rng, width);
    to_big(&value)
}

pub(crate) fn randomize(words: &mut [u64], rng: &mut impl Rng, width: u32) {
    words.fill_with(|| rng.next_u64());
    trim(words, width);
}

/// `width` bits as two's complement.
pub(crate) fn signed(bits: BigUint, width: u32) -> BigInt {
    let negative = width > 0 && bits.bit(u64::from(width) - 1);
    BigInt::from(bits) - (BigInt::from(negative) << width)
}

pub(crate) fn store(words: &mut [u64], value: &BigUint) {
    let mut digits = value.iter_u64_digits();
    words.fill_with(|| digits.next().unwrap_or(0));
}

/// Copies `count` bits from one position to another.
pub(crate) fn copy_bits(
    to: &mut [u64],
    mut to_low: u32,
    from: &[u64],
    mut from_low: u32,
    mut count: u32,
) {
    while count > 0 {
        let to_shift = to_low % 64;
        let from_shift = from_low % 64;
        let run = count.min(64 - to_shift).min(64 - from_shift);
        let piece = from[from_low as usize / 64] >> from_shift & mask(run);
        let word = &mut to[to_low as usize / 64];
        *word = *word & !(mask(run) << to_shift) | piece << to_shift;
        to_low += run;
        from_low += run;
        count -= run;
    }
}

/// Appends exactly the hexadecimal digits that `width` bits take.
pub(crate) fn push_hex(text: &mut String, words: &[u64], width: u32) {
    let digit = |at: u32| (words[at as usize / 16] >> (at % 16 * 4) & 15) as usize;
    text.extend((0..width.div_ceil(4)).rev().map(|at| char::from(b"0123456789abcdef"[digit(at)])));
}
