//! Several arrays behind one dispatcher. Their sequences lie in memory, and their paths are traced
//! on the chip.

mod driver;
mod hardware;
mod pairs;
mod parameters;
mod self_test;
mod simulated;
mod store;

pub use driver::FarmDriver;
pub(super) use driver::{Task, Trace};
pub use hardware::{FarmIo, FarmJob, Report, Run};
pub(crate) use parameters::FarmParameters;
pub use parameters::{AlignerOrFarm, FarmOptions};
pub use simulated::SimulatedFarm;
pub use store::Window;

use super::error::{Result, require, within};
use super::extent::Extent;
use super::hardware::PASS_LATENCY;
use super::{Aligner, AlignerOptions, Mode, Scoring};
use crate::memory::is_beat_width;

const MOST_ARRAYS: u32 = 64;
const USUAL_TILE: u32 = 192;
const SMALLEST_TILE: u32 = 4;
const LARGEST_TILE: u32 = 4096;
/// Of the memory's bytes.
const ADDRESS_BITS: u32 = 32;
/// A job that goes by tiles can be this long, whatever an array holds.
const LEAST_LENGTH_BITS: u32 = 24;
const TAG_BITS: u32 = 12;

/// Several [`Aligner`]s that take jobs from one stream. A job names two windows of a memory, and
/// gets a score and a CIGAR.
#[derive(Debug, Clone)]
pub struct Farm {
    aligner: Aligner,
    arrays: u32,
    /// The most letters of each sequence in a tile.
    tile: u32,
    /// A path by tiles stands, though it falls short of the best score.
    trusts_tiles: bool,
    bus_bits: u32,
}

impl Farm {
    /// A farm whose arrays find the end of queries and targets of up to these many letters.
    pub fn new(
        options: &AlignerOptions,
        farm: &FarmOptions,
        max_query: u32,
        max_target: u32,
    ) -> Result<Self> {
        Self::with_scoring(options, options.scoring()?, farm, max_query, max_target)
    }

    /// Like [`new`](Farm::new), with `scoring` in place of what `options` say of it.
    pub fn with_scoring(
        options: &AlignerOptions,
        scoring: Scoring,
        farm: &FarmOptions,
        max_query: u32,
        max_target: u32,
    ) -> Result<Self> {
        let arrays = farm.arrays.unwrap_or(1);
        within("`.arrays`", arrays, 1, MOST_ARRAYS)?;
        let tile = farm.tile.unwrap_or(USUAL_TILE.max(options.pes.min(LARGEST_TILE)));
        within("`.tile`", tile, SMALLEST_TILE, LARGEST_TILE)?;
        require(!options.runtime_scores, || {
            "with `.arrays` or `.tile` the scores are built in; leave out `.runtime_scores`".into()
        })?;
        require(options.word_bits == AlignerOptions::default().word_bits, || {
            "with `.arrays` or `.tile` letters come from memory; leave out `.word_bits`".into()
        })?;
        let mut options = options.clone();
        // A tile's inner borders are free, whatever the mode.
        options.runtime_mode |= !options.no_directions && scoring.mode != Mode::Local;
        let is_extension = scoring.mode == Mode::Extension;
        let [max_query, max_target] = [max_query, max_target].map(|most| most.max(tile));
        let mut aligner = Aligner::with_scoring(&options, scoring, max_query, max_target)?;
        require(is_extension || aligner.x_drop.is_none(), || {
            "`.x_drop` needs `.mode` extension".to_owned()
        })?;
        aligner.widths.word = aligner.widths.letter;
        let bus_bits = (32 * arrays).next_power_of_two().clamp(64, 512);
        Ok(Self { aligner, arrays, tile, trusts_tiles: farm.tile.is_some(), bus_bits })
    }

    /// The same with beats of this many bits. By default there are 32 for each array, from 64 to 512.
    pub fn with_bus_bits(self, bus_bits: u32) -> Result<Self> {
        require(is_beat_width(bus_bits), || {
            format!("a bus has a power of two of bits from 32 to 1024, not {bus_bits}")
        })?;
        Ok(Self { bus_bits, ..self })
    }

    /// One of its arrays.
    pub fn aligner(&self) -> &Aligner {
        &self.aligner
    }

    /// How many there are.
    pub fn arrays(&self) -> u32 {
        self.arrays
    }

    /// The bits that a letter takes in memory.
    fn slot_bits(&self) -> u32 {
        self.aligner.widths.letter.next_power_of_two()
    }

    fn letters_in_beat(&self) -> usize {
        (self.bus_bits / self.slot_bits()) as usize
    }

    /// How much of a tile's inner edges is left to the next, which sees further back.
    fn margin(&self) -> u32 {
        self.tile / 3
    }

    /// The words of directions that an array keeps: those of a tile, or more.
    fn kept_words(&self) -> u64 {
        let tile = self.tile as usize;
        self.words_of(tile, tile).next_power_of_two()
    }

    fn words_of(&self, rows: usize, columns: usize) -> u64 {
        let pes = u64::from(self.aligner.pes);
        let columns = columns as u64;
        let wait = if self.aligner.band.is_some() { 2 * pes } else { pes };
        let pass = (columns + 2).max(wait + PASS_LATENCY + 1).min(columns + pes);
        (self.aligner.passes(rows) as u64 - 1) * pass + columns + pes
    }

    /// Whether one run leaves all of its directions on the chip.
    pub(super) fn holds(&self, extent: Extent) -> bool {
        self.words_of(extent.rows, extent.columns) <= self.kept_words()
    }

    pub(super) fn tile(&self) -> usize {
        self.tile as usize
    }
}
