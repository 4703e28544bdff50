//! What an alignment must cover, and what it is worth.

use gatesmith_frontend::sequence::{Matrix, Statistics};
use serde::Serialize;

/// What an alignment must cover.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Any part of each sequence (Smith-Waterman)
    Local,
    /// All of both (Needleman-Wunsch)
    Global,
    /// All of the query, and any part of the target
    Semiglobal,
    /// An end of one against an end of the other, or one within the other: all four ends are free
    Overlap,
    /// From the start of both, to wherever the score is highest
    Extension,
}

/// Which letters an alignment may leave out, for nothing, at one of its ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Slack {
    None,
    Target,
    /// The query's or the target's.
    Either,
    /// Some of each at once.
    Both,
}

/// A [`Mode`], or a mixture of two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ends {
    pub start: Slack,
    pub end: Slack,
}

impl Mode {
    pub(super) fn ends(self) -> Ends {
        let (start, end) = match self {
            Self::Local => (Slack::Both, Slack::Both),
            Self::Global => (Slack::None, Slack::None),
            Self::Semiglobal => (Slack::Target, Slack::Target),
            Self::Overlap => (Slack::Either, Slack::Either),
            Self::Extension => (Slack::None, Slack::Both),
        };
        Ends { start, end }
    }
}

/// A second price for gaps, which is the lower for long ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LongGap {
    /// The penalty for the first letter: at least [`Scoring::gap_open`].
    pub open: u32,
    /// For each further one: at most [`Scoring::gap_extend`].
    pub extend: u32,
}

/// The score of one letter against another.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Substitution {
    /// A, C, G, and T or U. Any other letter is N, which scores 0 against everything.
    Dna {
        /// For equal bases.
        matched: i32,
        /// For different ones.
        mismatched: i32,
    },
    /// Any alphabet.
    Matrix(Matrix),
}

/// A mode, and the scores of letters and gaps.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scoring {
    /// What an alignment must cover.
    pub mode: Mode,
    /// The scores of letters.
    pub substitution: Substitution,
    /// The penalty for a gap's first letter.
    pub gap_open: u32,
    /// The penalty for each further letter.
    pub gap_extend: u32,
    /// With this, a gap costs the lesser of its two prices.
    pub long_gap: Option<LongGap>,
}

const DNA: &[u8] = b"ACGTN";
const IUPAC_BASES: &[u8] = b"ACGTURYSWKMBDHVN*";

impl Scoring {
    /// The letters that it scores. A letter's position here is its code in the hardware.
    pub fn alphabet(&self) -> &[u8] {
        match &self.substitution {
            Substitution::Dna { .. } => DNA,
            Substitution::Matrix(matrix) => matrix.letters(),
        }
    }

    /// The letter that means "unknown" and stands in for any outside the alphabet: N among bases,
    /// and X among amino acids. A matrix may have none.
    pub fn wildcard(&self) -> Option<u8> {
        let letter = if self.is_of_bases() { b'N' } else { b'X' };
        self.alphabet().contains(&letter).then_some(letter)
    }

    pub(super) fn wildcard_code(&self) -> Option<u8> {
        self.code(self.wildcard()?)
    }

    /// Whether its letters are bases, as opposed to amino acids.
    pub fn is_of_bases(&self) -> bool {
        self.alphabet().iter().all(|letter| IUPAC_BASES.contains(letter))
    }

    /// The code of a letter in either case, or else of the wildcard. Among bases, U is T unless
    /// it has scores of its own.
    pub fn code(&self, letter: u8) -> Option<u8> {
        let find = |letter| self.alphabet().iter().position(|&known| known == letter);
        let letter = letter.to_ascii_uppercase();
        let as_thymine = || find(b'T').filter(|_| letter == b'U' && self.is_of_bases());
        let code = find(letter).or_else(as_thymine).or_else(|| find(self.wildcard()?));
        code.map(|code| code as u8)
    }

    /// The score of a query's letter against a target's, given their [codes](Scoring::code).
    ///
    /// # Panics
    /// If a code is past the end of a matrix's alphabet.
    pub fn score(&self, query: u8, target: u8) -> i64 {
        i64::from(match self.substitution {
            Substitution::Matrix(ref matrix) => matrix.rows()[query as usize][target as usize],
            Substitution::Dna { .. } if query.max(target) > 3 => 0,
            Substitution::Dna { matched, .. } if query == target => matched,
            Substitution::Dna { mismatched, .. } => mismatched,
        })
    }

    /// The penalty for a gap of `length` letters.
    pub fn gap(&self, length: usize) -> i64 {
        let Some(further) = length.checked_sub(1) else { return 0 };
        let price = |open, extend| i64::from(open) + further as i64 * i64::from(extend);
        let LongGap { open, extend } = self.long_gap_or_usual();
        price(self.gap_open, self.gap_extend).min(price(open, extend))
    }

    pub(super) fn long_gap_or_usual(&self) -> LongGap {
        self.long_gap.unwrap_or(LongGap { open: self.gap_open, extend: self.gap_extend })
    }

    /// Adds a second price for gaps. Either may be the one for long gaps, or never be the lesser.
    pub(super) fn with_second_gap(mut self, second: LongGap) -> Self {
        let mut both = [(self.gap_open, self.gap_extend), (second.open, second.extend)];
        both.sort_unstable();
        let [usual, (open, extend)] = both;
        (self.gap_open, self.gap_extend) = usual;
        self.long_gap = (extend < self.gap_extend).then_some(LongGap { open, extend });
        self
    }

    /// What is known of the scores that chance gives: only for local alignment, and one price of gaps.
    pub fn statistics(&self) -> Option<Statistics> {
        let Self { gap_open, gap_extend, .. } = *self;
        match self.substitution {
            _ if self.mode != Mode::Local || self.long_gap.is_some() => None,
            Substitution::Dna { matched, mismatched } => {
                Statistics::of_bases(matched, mismatched, gap_open, gap_extend)
            }
            Substitution::Matrix(ref matrix) => Statistics::of_matrix(matrix, gap_open, gap_extend),
        }
    }

    /// Whether a query and a target score the same in each other's places.
    pub(super) fn is_symmetric(&self) -> bool {
        let codes = 0..self.alphabet().len() as u8;
        codes.into_iter().all(|a| (0..a).all(|b| self.score(a, b) == self.score(b, a)))
    }

    /// The lowest and highest scores of two letters, with zero between them.
    pub(super) fn extremes(&self) -> (i64, i64) {
        let codes = || 0..self.alphabet().len() as u8;
        let scores = codes().flat_map(|query| codes().map(move |target| self.score(query, target)));
        scores.fold((0, 0), |(low, high), score| (score.min(low), score.max(high)))
    }

    /// The largest magnitude of any score or penalty.
    pub(super) fn magnitude(&self) -> i64 {
        let (lowest, highest) = self.extremes();
        highest.max(-lowest).max(self.long_gap_or_usual().open.into())
    }

    /// A score as the array takes it: raised by two gap openings, and never negative.
    ///
    /// Two gaps beat any lower score, so that nothing is lost.
    pub(super) fn raise(&self, score: i64) -> u64 {
        (score + 2 * i64::from(self.gap_open)).max(0) as u64
    }

    /// The raised scores: a matrix's rows, or for DNA one row of a match and a mismatch.
    pub(super) fn raised_rows(&self) -> Vec<Vec<u64>> {
        let raise = |row: &[i32]| row.iter().map(|&score| self.raise(score.into())).collect();
        match &self.substitution {
            Substitution::Dna { matched, mismatched } => vec![raise(&[*matched, *mismatched])],
            Substitution::Matrix(matrix) => matrix.rows().iter().map(|row| raise(row)).collect(),
        }
    }
}
