//! Systolic arrays that align sequences: Smith-Waterman and its relatives.
//!
//! [`AlignerParameters`] generate an [`Aligner`], and a [`Driver`] runs pairs of sequences through
//! it. A [`Farm`] has several, which read their sequences from memory and trace their paths on the
//! chip. A [`Mapper`] and a [`Searcher`] put one to work. [`model`] is the same arithmetic in plain
//! software, for tests.

mod aligner;
mod alignment;
mod board;
mod directions;
mod driver;
mod error;
mod extent;
mod farm;
mod hardware;
mod map;
pub mod model;
mod parameters;
mod scoring;
mod search;
mod self_test;
mod traceback;
mod transport;
mod widths;
mod words;

pub use aligner::Aligner;
pub use alignment::{Alignment, Cigar, Operation, Path};
pub use board::OnBoard;
pub use driver::{Detail, Driver};
pub use error::AlignError;
#[doc(hidden)]
pub use farm::AlignerOrFarm;
pub(crate) use farm::FarmParameters;
pub use farm::{
    Farm, FarmDriver, FarmIo, FarmJob, FarmOptions, Report, Run, SimulatedFarm, Window,
};
pub use hardware::{AlignerIo, DirectionWord, Job, Outcome, ScoreWord};
pub use hardware::{Diagonals, FreeEnd, FreeEnds, LongCosts};
pub use map::{MappedPair, Mapper, MapperParameters, Mapping, MappingOptions};
pub use parameters::{AlignerOptions, AlignerParameters};
pub use scoring::{LongGap, Mode, Scoring, Substitution};
pub use search::{Hit, SearchOptions, Searcher};
pub use transport::{Input, Output, Simulated, Transport};
