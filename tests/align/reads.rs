//! Reads with a sequencer's errors, and the files that hold them.

use gatesmith::sequence::Strand;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The chances, at each base, of a wrong one and of a gap.
#[derive(Clone, Copy)]
pub(crate) struct Errors {
    pub wrong: f64,
    pub gap: f64,
}

/// A short read's.
pub(crate) const FEW: Errors = Errors { wrong: 0.01, gap: 0.001 };
/// A long read's: one base in ten.
pub(crate) const MANY: Errors = Errors { wrong: 0.04, gap: 0.06 };

pub(crate) struct Sequencer {
    pub rng: ChaCha8Rng,
}

impl Sequencer {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: ChaCha8Rng::seed_from_u64(seed) }
    }

    pub(crate) fn bases(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| b"ACGT"[self.rng.random_range(0..4)]).collect()
    }

    pub(crate) fn read(&mut self, original: &[u8], strand: Strand, errors: Errors) -> Vec<u8> {
        let mut read = Vec::new();
        for &base in strand.of(original).iter() {
            if self.rng.random_bool(errors.gap) {
                if self.rng.random() {
                    read.extend(self.bases(1));
                    read.push(base);
                }
            } else if self.rng.random_bool(errors.wrong) {
                let mut others = b"ACGT".iter().filter(|&&other| other != base);
                read.extend(others.nth(self.rng.random_range(0..3)));
            } else {
                read.push(base);
            }
        }
        read
    }
}

pub(crate) fn fasta(name: &str, letters: &[u8]) -> String {
    format!(">{name}\n{}\n", letters.escape_ascii())
}

/// The qualities rise and fall, so that their order shows.
pub(crate) fn fastq(name: &str, letters: &[u8]) -> String {
    let qualities = String::from_iter(('@'..='J').cycle().take(letters.len()));
    format!("@{name}\n{}\n+\n{qualities}\n", letters.escape_ascii())
}
