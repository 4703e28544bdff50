//! Where a read may lie in a reference: its minimizers' places there, joined into chains.

mod chains;
mod minimizers;

pub use chains::{Anchor, Chain};

use super::Strand;
use crate::error::{Error, Result};
use chains::chains;
use minimizers::{Minimizer, Sampling};

/// A minimizer with more places than this tells too little.
const MOST_PLACES: usize = 200;
/// Of a read that has no other, so many places of its rarest are tried.
const PLACES_IN_A_REPEAT: usize = 4;

/// The minimizers of some sequences of bases.
pub struct Index {
    sampling: Sampling,
    /// Sorted. Each has 31 bits of a hash, 32 of a place among all the letters, and the strand.
    entries: Vec<u64>,
    /// The place of each sequence's first letter.
    starts: Vec<u64>,
}

/// What an [`Index`] knows of a read.
pub struct Seeded {
    /// The best first.
    pub chains: Vec<Chain>,
    /// The share of its minimizers that have too many places.
    pub repeated_share: f64,
}

impl Index {
    /// The letters of all the sequences must be fewer than this.
    pub const MOST_LETTERS: u64 = 1 << 32;

    /// Keeps, of each `window` words of `length` bases in a row, the one of the least hash.
    pub fn new<'a>(
        sequences: impl IntoIterator<Item = &'a [u8]>,
        length: usize,
        window: usize,
    ) -> Result<Self> {
        if !(8..=31).contains(&length) || !(1..=255).contains(&window) {
            return Err(Error::invalid(
                "`.kmer` must be from 8 to 31, and `.window` from 1 to 255",
            ));
        }
        let sampling = Sampling { length, window };
        let mut index = Self { sampling, entries: Vec::new(), starts: Vec::new() };
        let mut start = 0;
        for letters in sequences {
            let end = start + letters.len() as u64;
            if end >= Self::MOST_LETTERS {
                let most = Self::MOST_LETTERS;
                return Err(Error::invalid(format!("a reference holds fewer than {most} letters")));
            }
            sampling.visit(letters, |Minimizer { hash, position, is_reverse }| {
                let place = start + position as u64;
                index.entries.push(u64::from(hash) << 33 | place << 1 | u64::from(is_reverse));
            });
            index.starts.push(start);
            start = end;
        }
        index.entries.sort_unstable();
        Ok(index)
    }

    /// The bases in a word.
    pub fn word_length(&self) -> usize {
        self.sampling.length
    }

    /// The chains of a read, in which neighbouring anchors are at most `longest_gap` letters apart.
    pub fn seed(&self, read: &[u8], longest_gap: usize) -> Seeded {
        let mut seeds = Vec::new();
        self.sampling.visit(read, |minimizer| seeds.push((minimizer, self.places(minimizer.hash))));
        let is_repeated = |places: &[u64]| places.len() > MOST_PLACES;
        let repeated = seeds.iter().filter(|(_, places)| is_repeated(places)).count();
        let repeated_share = repeated as f64 / seeds.len().max(1) as f64;
        seeds.retain(|(_, places)| !places.is_empty());
        if seeds.len() > repeated {
            seeds.retain(|(_, places)| !is_repeated(places));
        } else {
            let rarest = seeds.iter().min_by_key(|(_, places)| places.len());
            seeds = Vec::from_iter(rarest.map(|&(seed, all)| (seed, &all[..PLACES_IN_A_REPEAT])));
        }
        let anchors = seeds.iter().flat_map(|&(seed, places)| {
            places.iter().map(move |&entry| self.anchor(read.len(), seed, entry))
        });
        Seeded {
            chains: chains(anchors.collect(), self.sampling.length, longest_gap),
            repeated_share,
        }
    }

    fn places(&self, hash: u32) -> &[u64] {
        let from = self.entries.partition_point(|entry| entry >> 33 < hash.into());
        let rest = &self.entries[from..];
        &rest[..rest.partition_point(|entry| entry >> 33 == hash.into())]
    }

    fn anchor(&self, read_length: usize, seed: Minimizer, entry: u64) -> Anchor {
        let place = entry >> 1 & (Self::MOST_LETTERS - 1);
        let sequence = self.starts.partition_point(|&start| start <= place) - 1;
        let (strand, query) = match (entry & 1 == 1) == seed.is_reverse {
            true => (Strand::Forward, seed.position),
            false => (Strand::Reverse, read_length - self.sampling.length - seed.position),
        };
        Anchor { strand, sequence, target: (place - self.starts[sequence]) as usize, query }
    }
}
