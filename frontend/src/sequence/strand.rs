//! The two strands of DNA.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

/// A sequence as it was given, or its reverse complement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Strand {
    /// As it was given.
    #[serde(rename = "+")]
    Forward,
    /// Its reverse complement.
    #[serde(rename = "-")]
    Reverse,
}

impl Strand {
    /// Each.
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Reverse];

    /// This strand of some bases. IUPAC's codes have their complements, and U pairs with A.
    pub fn of(self, letters: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Forward => letters.into(),
            Self::Reverse => letters.iter().rev().map(|&letter| complement(letter)).collect(),
        }
    }

    /// Where some letters of this strand lie in the sequence as it was given, which has `length`.
    pub fn as_given(self, letters: Range<usize>, length: usize) -> Range<usize> {
        match self {
            Self::Forward => letters,
            Self::Reverse => length - letters.end..length - letters.start,
        }
    }

    /// The other.
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Reverse } else { Self::Forward }
    }

    /// `+` or `-`.
    pub fn symbol(self) -> char {
        if self == Self::Forward { '+' } else { '-' }
    }
}

fn complement(letter: u8) -> u8 {
    let letter = letter.to_ascii_uppercase();
    let place = b"ACGTURYKMBVDH".iter().position(|&known| known == letter);
    place.map_or(letter, |place| b"TGCAAYRMKVBHD"[place])
}
