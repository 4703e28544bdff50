//! The flags that make a farm of an aligner.

use clap::Args;
use serde::Serialize;

use super::Farm;
use crate::align::AlignerParameters;
use crate::generator::{Generator, GeneratorError};

/// What a [`Farm`] adds to its arrays' parameters.
#[derive(Debug, Clone, Default, Serialize, Args)]
#[non_exhaustive]
pub struct FarmOptions {
    /// Arrays behind one dispatcher, which read their sequences from memory and trace their paths
    /// on the chip
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrays: Option<u32>,
    /// Trace long paths by tiles of this many letters, even where that loses the best score
    /// [default: 192 or --pes, with a slower way where it does]
    #[arg(long, value_name = "T")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<u32>,
}

impl FarmOptions {
    /// Whether they ask for a farm, and not a bare array.
    pub fn are_given(&self) -> bool {
        self.arrays.is_some() || self.tile.is_some()
    }
}

/// The flags of the catalog's `aligner`.
#[derive(Debug, Clone, Serialize, Args)]
pub struct AlignerOrFarm {
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) aligner: AlignerParameters,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) farm: FarmOptions,
    #[arg(skip)]
    #[serde(skip)]
    bus_bits: Option<u32>,
}

/// Those flags, where they ask for a farm.
#[derive(Serialize, Args)]
#[serde(transparent)]
pub(crate) struct FarmParameters {
    #[command(flatten)]
    pub flags: AlignerOrFarm,
}

impl Generator for FarmParameters {
    type Design = Farm;

    fn set_bus_bits(&mut self, bus_bits: u32) -> bool {
        self.flags.bus_bits = Some(bus_bits);
        true
    }

    fn generate(self) -> Result<Farm, GeneratorError> {
        let AlignerOrFarm { aligner, farm, bus_bits } = self.flags;
        let farm = Farm::new(&aligner.options, &farm, aligner.max_query, aligner.max_target)?;
        Ok(bus_bits.into_iter().try_fold(farm, Farm::with_bus_bits)?)
    }
}
