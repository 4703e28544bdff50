//! Biological sequences from FASTA and FASTQ files, and substitution matrices in NCBI's format.

mod matrix;
mod records;
#[doc(hidden)]
pub mod seeds;
mod statistics;
mod strand;
mod text;

pub use crate::Error;
pub use matrix::Matrix;
pub use records::Sequence;
pub use statistics::{Database, Statistics};
pub use strand::Strand;
