//! The flags of the mapper's hardware.

use clap::{Args, FromArgMatches};
use serde::Serialize;

use crate::align::error::{Result, require};
use crate::align::parameters::penalty;
use crate::align::{AlignerOptions, Farm, FarmOptions, Mode};
use crate::generator::{Generator, GeneratorError};

/// The longest pair whose end an array finds: a read's tail, or a mate's surroundings.
pub(super) const LONGEST_SWEEP: usize = 2048;
/// The X-drop, in matches.
const DROP_IN_MATCHES: u32 = 100;

/// The parameters of the catalog's `mapper`: a [`Farm`] for a [`Mapper`](super::Mapper). The
/// defaults are those of its flags.
#[derive(Debug, Clone, Serialize, Args)]
#[non_exhaustive]
pub struct MapperParameters {
    /// Processing elements in each array
    #[arg(long, value_name = "N", default_value_t = 64)]
    pub pes: u32,
    /// Arrays behind one dispatcher
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub arrays: u32,
    /// The letters in a side of a tile, whose path is traced on the chip
    #[arg(long, value_name = "T", default_value_t = 192)]
    pub tile: u32,
    /// The score of two equal bases
    #[arg(long = "match", value_name = "S", default_value_t = 2, allow_negative_numbers = true)]
    #[serde(rename = "match")]
    pub matched: i32,
    /// The score of two different bases
    #[arg(long, value_name = "S", default_value_t = -4, allow_negative_numbers = true)]
    pub mismatch: i32,
    /// The penalty for a gap's first letter, as a positive number
    #[arg(long, value_name = "P", default_value_t = 6, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_open: u32,
    /// The penalty for each further letter of a gap
    #[arg(long, value_name = "P", default_value_t = 2, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_extend: u32,
    /// A second penalty for a gap's first letter; a gap costs the lesser of its two prices
    #[arg(long, value_name = "P", default_value_t = 25, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_open2: u32,
    /// The penalty for each further letter at that price
    #[arg(long, value_name = "P", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_extend2: u32,
    #[arg(skip)]
    #[serde(skip)]
    bus_bits: Option<u32>,
}

impl Default for MapperParameters {
    fn default() -> Self {
        let no_flags = Self::augment_args(clap::Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&no_flags).expect("every flag has a default")
    }
}

impl MapperParameters {
    /// The hardware that they describe.
    pub fn farm(&self) -> Result<Farm> {
        require(self.matched > 0 && self.mismatch < 0, || {
            "to map reads, `.matched` must be above zero and `.mismatch` below".to_owned()
        })?;
        let options = AlignerOptions {
            pes: self.pes,
            mode: Mode::Extension,
            runtime_mode: true,
            x_drop: Some(DROP_IN_MATCHES.saturating_mul(self.matched as u32)),
            matched: self.matched,
            mismatch: self.mismatch,
            gap_open: self.gap_open,
            gap_extend: self.gap_extend,
            gap_open2: Some(self.gap_open2),
            gap_extend2: Some(self.gap_extend2),
            ..AlignerOptions::default()
        };
        let farm = FarmOptions { arrays: Some(self.arrays), tile: Some(self.tile) };
        let farm = Farm::new(&options, &farm, LONGEST_SWEEP as u32, LONGEST_SWEEP as u32)?;
        self.bus_bits.into_iter().try_fold(farm, Farm::with_bus_bits)
    }
}

impl Generator for MapperParameters {
    type Design = Farm;

    fn set_bus_bits(&mut self, bus_bits: u32) -> bool {
        self.bus_bits = Some(bus_bits);
        true
    }

    fn generate(self) -> Result<Farm, GeneratorError> {
        Ok(self.farm()?)
    }
}
