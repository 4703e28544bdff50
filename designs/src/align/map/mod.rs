//! Maps reads to a reference. The host finds chains of seeds, and a farm aligns along them.

mod choice;
mod long;
mod pairs;
mod parameters;
mod short;
mod tails;

use clap::Args;
use gatesmith_frontend::sequence::Strand;
use gatesmith_frontend::sequence::seeds::{Chain, Index};

pub use pairs::MappedPair;
pub use parameters::MapperParameters;

use super::error::{AlignError, Result, require};
use super::{Alignment, Farm, FarmDriver, Mode, Window};
use crate::link::Link;
use choice::Candidates;
use parameters::LONGEST_SWEEP;

/// A longer read is aligned in pieces, between the anchors of a chain.
const LONGEST_SHORT_READ: usize = 400;
/// The most letters between neighbouring anchors of a long read.
const LONGEST_GAP: usize = 2000;
/// The letters that are stored at once, if the reads allow.
const BATCH_LETTERS: usize = 1 << 19;

/// How a [`Mapper`] seeds and judges. The defaults are those of its flags.
#[derive(Debug, Clone, Args)]
#[non_exhaustive]
pub struct MappingOptions {
    /// Bases in a seed
    #[arg(long, value_name = "K", default_value_t = Self::default().kmer)]
    pub kmer: usize,
    /// Of so many seeds in a row, the index keeps one
    #[arg(long, value_name = "W", default_value_t = Self::default().window)]
    pub window: usize,
    /// A read that scores less is unmapped [default: ten matches more than chance gives]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    pub min_score: Option<i64>,
    /// The most bases from one end of a proper pair to the other
    #[arg(long, value_name = "N", default_value_t = Self::default().max_insert)]
    pub max_insert: usize,
}

impl Default for MappingOptions {
    fn default() -> Self {
        Self { kmer: 15, window: 5, min_score: None, max_insert: 1000 }
    }
}

/// A place of a read, or of a part of it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mapping {
    /// Which of the reference's sequences.
    pub sequence: usize,
    /// The read's strand that lies there.
    pub strand: Strand,
    /// Of that strand against that sequence. It has a path.
    pub alignment: Alignment,
    /// MAPQ, from 0 to 60: an estimate of −10 log₁₀ of the chance that the place is wrong.
    pub quality: u8,
}

/// Maps reads to a reference, which it keeps in a [`Farm`]'s memory.
pub struct Mapper<L> {
    driver: FarmDriver<L>,
    options: MappingOptions,
    index: Index,
    reference: Vec<Window>,
    reference_letters: usize,
}

/// A read whose batch is under way.
struct Read<'a> {
    letters: &'a [u8],
    /// Each is stored when a job first needs it.
    strands: [Option<Window>; 2],
    chains: Vec<Chain>,
    repeated_share: f64,
}

/// A chain that is aligned, for a part of a read.
struct Attempt {
    read: usize,
    part: usize,
    chain: usize,
    query: Window,
}

impl Mapping {
    fn new(chain: &Chain, alignment: Alignment) -> Self {
        let anchor = chain.first();
        Self { sequence: anchor.sequence, strand: anchor.strand, alignment, quality: 0 }
    }
}

impl<L: Link> Mapper<L> {
    /// The most letters in a read.
    pub const LONGEST_READ: usize = 1 << 22;

    /// The letters that a farm's memory needs beside the reference's: both strands of a batch.
    pub const SPARE_LETTERS: usize = 2 * Self::LONGEST_READ + 1024;

    /// Indexes `reference`, and loads it into a farm that [`MapperParameters`] made.
    pub fn new(farm: &Farm, link: L, reference: &[&[u8]], options: MappingOptions) -> Result<Self> {
        let aligner = farm.aligner();
        let is_mapper = aligner.scoring.mode == Mode::Extension
            && aligner.x_drop.is_some()
            && aligner.band.is_none()
            && aligner.max_query.min(aligner.max_target) as usize >= LONGEST_SWEEP;
        require(is_mapper, || "a mapper's farm comes from `MapperParameters`".to_owned())?;
        require(options.max_insert <= LONGEST_SWEEP, || {
            format!("`.max_insert` is at most {LONGEST_SWEEP}")
        })?;
        let index = Index::new(reference.iter().copied(), options.kmer, options.window)
            .map_err(|error| AlignError::Refused(error.to_string()))?;
        let mut driver = FarmDriver::over(farm, link);
        let reference = driver.load(reference.iter().copied())?;
        let reference_letters = reference.iter().map(|window| window.len()).sum();
        Ok(Self { driver, options, index, reference, reference_letters })
    }

    /// Its way to the hardware.
    pub fn driver(&mut self) -> &mut FarmDriver<L> {
        &mut self.driver
    }

    /// The places of each read: none if it is unmapped, and several if its parts lie apart. The
    /// best is first.
    pub fn map(&mut self, reads: &[&[u8]]) -> Result<Vec<Vec<Mapping>>> {
        let mut all = Vec::new();
        for batch in batches(reads, |read| read.len()) {
            let mut reads = self.start(batch.iter().copied())?;
            let candidates = self.align(&mut reads, |_| Vec::new())?;
            let chosen = reads.iter().zip(candidates).map(|(read, it)| self.choose(read, it));
            let mut mappings = Vec::from_iter(chosen);
            self.align_tails(&reads, &mut mappings)?;
            all.append(&mut mappings);
        }
        Ok(all)
    }

    fn start<'a>(&mut self, reads: impl Iterator<Item = &'a [u8]>) -> Result<Vec<Read<'a>>> {
        self.driver.forget();
        let seed = |letters: &'a [u8]| {
            require(letters.len() <= Self::LONGEST_READ, || {
                format!("a read has at most {} letters", Self::LONGEST_READ)
            })?;
            let seeded = self.index.seed(letters, letters.len().min(LONGEST_GAP));
            let repeated_share = seeded.repeated_share;
            Ok(Read { letters, strands: [None; 2], chains: seeded.chains, repeated_share })
        };
        reads.map(seed).collect()
    }

    /// For each read, the candidates for each of its parts, of which none is empty. It also tries the
    /// chains whose numbers are `favoured` for it.
    fn align(
        &mut self,
        reads: &mut [Read],
        favoured: impl Fn(usize) -> Vec<usize>,
    ) -> Result<Vec<Vec<Candidates>>> {
        let word = self.index.word_length();
        let mut all = Vec::new();
        let mut attempts = Vec::new();
        for (number, read) in reads.iter_mut().enumerate() {
            let parts = read.parts(word, &favoured(number));
            for (part, candidates) in parts.iter().enumerate() {
                for &chain in &candidates.chains {
                    let query = read.store(&mut self.driver, read.chains[chain].first().strand)?;
                    attempts.push(Attempt { read: number, part, chain, query });
                }
            }
            all.push(parts);
        }
        let (short, long): (Vec<_>, Vec<_>) =
            attempts.into_iter().partition(|attempt| reads[attempt.read].is_short());
        let chain = |attempt: &Attempt| (&reads[attempt.read].chains[attempt.chain], attempt.query);
        let mut found = self.align_short(&Vec::from_iter(short.iter().map(chain)))?;
        found.extend(self.align_long(&Vec::from_iter(long.iter().map(chain)))?);
        for (attempt, place) in short.iter().chain(&long).zip(found) {
            all[attempt.read][attempt.part].add(place);
        }
        Ok(reads.iter().zip(all).map(|(read, parts)| read.merge(parts)).collect())
    }
}

impl Read<'_> {
    fn is_short(&self) -> bool {
        self.letters.len() <= LONGEST_SHORT_READ
    }

    fn store(&mut self, driver: &mut FarmDriver<impl Link>, strand: Strand) -> Result<Window> {
        let stored = &mut self.strands[strand as usize];
        Ok(match *stored {
            Some(window) => window,
            None => *stored.insert(driver.store(&strand.of(self.letters))?),
        })
    }
}

/// As many as have [`BATCH_LETTERS`] together, and at least one.
fn batches<T>(mut items: &[T], letters: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fits = |item: &&T| {
            total += letters(item);
            total <= BATCH_LETTERS
        };
        let count = items.iter().take_while(fits).count().max(1);
        items.split_off(..count)
    })
}
