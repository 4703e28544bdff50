//! The widths that follow from an aligner's lengths and scores.

use super::error::{Result, require, within};
use super::{Aligner, AlignerOptions, Mode};

const MOST_WORD_BITS: u32 = 4096;
const MOST_SCORE_BITS: u32 = 62;

/// Bits in each kind of value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Widths {
    pub letter: u32,
    pub word: u32,
    /// A raised score, or the raised difference between neighbouring cells.
    pub step: u32,
    /// What a gap saves by being open already. Linear gaps need no bits.
    pub discount: u32,
    /// The same at the price of a long gap, if there is one.
    pub long_discount: u32,
    /// The raised score of zero.
    pub zero: u32,
    /// An entry in a row of scores.
    pub entry: u32,
    /// A cell's score, as its signed depth below two gap openings.
    pub depth: u32,
    /// How far a cell is below the highest of its column in the array.
    pub deficit: u32,
    /// An alignment's score: unsigned if local, and otherwise two's complement.
    pub score: u32,
    /// A cell's direction.
    pub direction: u32,
}

/// The fewest bits that hold `max`.
pub(super) fn bits_for(max: i64) -> u32 {
    i64::BITS - max.leading_zeros()
}

/// The fewest bits that hold `-below..=above` in two's complement.
fn signed_bits_for(below: i64, above: i64) -> u32 {
    1 + bits_for(above.max(below - 1))
}

/// The most that any of an aligner's scorings gains or loses.
struct Bounds {
    gain: i64,
    loss: i64,
    open: i64,
    extend: i64,
    discount: i64,
    long_discount: i64,
}

impl Bounds {
    fn of(aligner: &Aligner) -> Self {
        if let Some(limit) = aligner.runtime_limit {
            let [gain, loss, open, extend, discount, long_discount] = [limit; 6];
            return Self { gain, loss, open, extend, discount, long_discount };
        }
        let scoring = &aligner.scoring;
        let (lowest, gain) = scoring.extremes();
        let open = scoring.gap_open.into();
        let extend = scoring.gap_extend.into();
        let long = scoring.long_gap_or_usual();
        let discount = open - i64::from(long.extend);
        let long_discount = (long.open - long.extend).into();
        Self { gain, loss: -lowest, open, extend, discount, long_discount }
    }

    fn gap(&self, length: u32) -> i64 {
        if length == 0 { 0 } else { self.open + i64::from(length - 1) * self.extend }
    }

    /// The most that the best global alignment of up to these many letters can cost: no more than
    /// two gaps, and no more than all mismatches and one gap.
    fn global_cost(&self, shorter: u32, longer: u32) -> i64 {
        let with_one_gap = |pairs: u32| self.loss * i64::from(pairs) + self.gap(longer - pairs);
        let worst = with_one_gap(0).max(with_one_gap(shorter - 1)).max(with_one_gap(shorter));
        worst.min(self.gap(shorter) + self.gap(longer))
    }
}

impl Widths {
    pub(crate) fn fit(aligner: &Aligner, options: &AlignerOptions) -> Result<Self> {
        let bounds = Bounds::of(aligner);
        let query = aligner.max_query;
        let target = aligner.max_target;
        let shorter = query.min(target);
        let longer = query.max(target);
        let highest = bounds.gain * i64::from(shorter);
        let cost = match aligner.scoring.mode {
            // In a band there may be no way round a mismatch.
            _ if aligner.band.is_some() => bounds.loss * i64::from(shorter) + bounds.gap(longer),
            _ if aligner.is_general() => bounds.gap(query) + bounds.gap(target),
            Mode::Global => bounds.global_cost(shorter, longer),
            _ => bounds.gap(query),
        };
        let needed = match aligner.is_local() {
            true => bits_for(highest).max(1),
            false => signed_bits_for(cost, highest),
        };
        let score = options.score_bits.unwrap_or(needed);
        require(score >= needed, || {
            format!(
                "`.score_bits` {score} could overflow: {query} letters against {target} need \
                 {needed} bits with these scores"
            )
        })?;
        within("`.score_bits`", score, 1, MOST_SCORE_BITS)?;
        let letter = bits_for(i64::from(aligner.alphabet_size()) - 1).max(1);
        within("`.word_bits`", options.word_bits, letter, MOST_WORD_BITS)?;

        let zero = 2 * bounds.open;
        let step = bounds.gain + 2 * bounds.open;
        let signed_score = score + u32::from(aligner.is_local() && aligner.is_general());
        let gap_flags = if aligner.has_long_gaps { 4 } else { 2 * u32::from(bounds.discount > 0) };
        Ok(Self {
            letter,
            word: options.word_bits / letter * letter,
            step: bits_for(step).max(1),
            discount: bits_for(bounds.discount),
            long_discount: bits_for(bounds.long_discount),
            zero: bits_for(zero),
            entry: bits_for(step - aligner.entry_offset() as i64).max(1),
            depth: depth_bits(aligner, shorter).max(signed_score),
            deficit: deficit_bits(aligner, aligner.pes),
            score,
            direction: 2 + gap_flags,
        })
    }
}

/// For a column of so many `rows` of a pass. A gap from the highest cell reaches any other, and
/// outside a band it opens again at each letter.
pub(super) fn deficit_bits(aligner: &Aligner, rows: u32) -> u32 {
    let bounds = Bounds::of(aligner);
    let highest = bounds.gain * i64::from(aligner.max_query.min(aligner.max_target));
    bits_for(match aligner.band {
        Some(_) => bounds.open * i64::from(rows),
        None if aligner.is_local() => highest.min(bounds.gap(rows)),
        None => bounds.gap(rows),
    })
}

/// For the local alignment of so many letters.
pub(super) fn depth_bits(aligner: &Aligner, letters: u32) -> u32 {
    let bounds = Bounds::of(aligner);
    let zero = 2 * bounds.open;
    let least_zero = if aligner.runtime_limit.is_some() { 0 } else { zero };
    signed_bits_for(bounds.gain * i64::from(letters) - least_zero, zero)
}
