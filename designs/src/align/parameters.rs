//! The aligner's flags.

use std::path::PathBuf;

use clap::{Args, FromArgMatches};
use gatesmith_frontend::sequence::Matrix;
use serde::Serialize;

use super::aligner::check_gap;
use super::error::Result;
use super::{AlignError, Aligner, LongGap, Mode, Scoring, Substitution};
use crate::generator::{Generator, GeneratorError, file_name};

/// The parameters of the catalog's `aligner`. The defaults are those of its flags.
#[derive(Debug, Clone, Serialize, Args)]
#[non_exhaustive]
pub struct AlignerParameters {
    /// Letters in the longest query
    #[arg(long, value_name = "N", default_value_t = 1024)]
    pub max_query: u32,
    /// Letters in the longest target
    #[arg(long, value_name = "N", default_value_t = 16_384)]
    pub max_target: u32,
    /// All but the lengths.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: AlignerOptions,
}

/// An aligner's parameters, apart from the lengths. The defaults are those of its flags.
#[derive(Debug, Clone, Serialize, Args)]
#[non_exhaustive]
pub struct AlignerOptions {
    /// Processing elements; a longer query runs in passes
    #[arg(long, value_name = "N", default_value_t = 64)]
    pub pes: u32,
    /// What an alignment must cover
    #[arg(long, value_enum, default_value_t = Mode::Local)]
    pub mode: Mode,
    /// The score of two equal bases
    #[arg(long = "match", value_name = "S", default_value_t = 2, allow_negative_numbers = true)]
    #[serde(rename = "match")]
    pub matched: i32,
    /// The score of two different bases
    #[arg(long, value_name = "S", default_value_t = -1, allow_negative_numbers = true)]
    pub mismatch: i32,
    /// BLOSUM62, or a file with a matrix in NCBI's format, for proteins or IUPAC codes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["matched", "mismatch"])]
    #[serde(serialize_with = "file_name")]
    pub matrix: Option<PathBuf>,
    /// The penalty for a gap's first letter, as a positive number
    #[arg(long, value_name = "P", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_open: u32,
    /// The penalty for each further letter of a gap; at most --gap-open
    #[arg(long, value_name = "P", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = penalty)]
    pub gap_extend: u32,
    /// A second penalty for a gap's first letter; a gap costs the lesser of its two prices
    #[arg(id = "later.gap_open2", long = "gap-open2", value_name = "P")]
    #[arg(allow_negative_numbers = true, value_parser = penalty)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_open2: Option<u32>,
    /// The penalty for each further letter at that price
    #[arg(id = "later.gap_extend2", long = "gap-extend2", value_name = "P")]
    #[arg(allow_negative_numbers = true, value_parser = penalty)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_extend2: Option<u32>,
    /// Keep within W diagonals of those from the start of both sequences to the end of both
    #[arg(id = "later.band", long = "band", value_name = "W")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band: Option<u32>,
    /// End an extension after a pass whose last row is all more than X below the best score
    #[arg(id = "later.x_drop", long = "x-drop", value_name = "X")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x_drop: Option<u32>,
    /// Take the mode with each job, instead of building it in
    #[arg(id = "later.runtime_mode", long = "runtime-mode")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub runtime_mode: bool,
    /// Load the scores and penalties at run time, instead of building them in
    #[arg(long)]
    pub runtime_scores: bool,
    /// The largest magnitude of a run-time score or penalty [default: 15, or the first of 31, 63,
    /// ... that holds those given]
    #[arg(long, value_name = "S", requires = "runtime_scores")]
    pub score_limit: Option<u32>,
    /// Bits in an alignment's score; too few are refused [default: the fewest that are enough]
    #[arg(long, value_name = "W")]
    pub score_bits: Option<u32>,
    /// Pack bases in two bits, which leaves no code for N
    #[arg(long, conflicts_with = "matrix")]
    pub two_bit: bool,
    /// The most bits in a word of packed letters
    #[arg(long, value_name = "W", default_value_t = 32)]
    pub word_bits: u32,
    /// Leave out the direction stream, so that there is no traceback
    #[arg(long)]
    pub no_directions: bool,
}

pub(super) fn penalty(text: &str) -> Result<u32, &'static str> {
    text.parse().map_err(|_| "a penalty is a whole number, 0 or more, which is subtracted")
}

impl Default for AlignerParameters {
    fn default() -> Self {
        let no_flags = Self::augment_args(clap::Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&no_flags).expect("every flag has a default")
    }
}

impl Default for AlignerOptions {
    fn default() -> Self {
        AlignerParameters::default().options
    }
}

impl AlignerOptions {
    /// The scoring that they describe. This reads the matrix, if there is one.
    pub fn scoring(&self) -> Result<Scoring> {
        let Self { mode, matched, mismatch: mismatched, gap_open, gap_extend, .. } = *self;
        let substitution = match &self.matrix {
            Some(path) => Substitution::Matrix(Matrix::find(path)?),
            None => Substitution::Dna { matched, mismatched },
        };
        let scoring = Scoring { mode, substitution, gap_open, gap_extend, long_gap: None };
        match (self.gap_open2, self.gap_extend2) {
            (None, None) => Ok(scoring),
            (Some(open), Some(extend)) => {
                check_gap("", gap_open, gap_extend)?;
                check_gap("2", open, extend)?;
                Ok(scoring.with_second_gap(LongGap { open, extend }))
            }
            _ => Err(AlignError::Refused("`.gap_open2` and `.gap_extend2` go together".to_owned())),
        }
    }
}

impl Generator for AlignerParameters {
    type Design = Aligner;

    fn generate(self) -> Result<Aligner, GeneratorError> {
        Ok(Aligner::new(&self.options, self.max_query, self.max_target)?)
    }
}
