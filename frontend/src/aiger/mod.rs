//! And-inverter graphs: AIGER 1.9 files, stimuli, witnesses, and a three-valued software model.
//!
//! ```
//! use gatesmith_frontend::aiger::{Aig, Evaluator, Stimulus, Trit};
//!
//! // One latch, which delays the input by a cycle.
//! let delay = Aig::parse(b"aag 2 1 1 1 0\n2\n4 2\n4\n")?;
//! let stimulus = Stimulus::parse(b"1\nx\n", delay.inputs())?;
//! let mut model = Evaluator::new(&delay, Trit::X);
//! let trace: Vec<_> = stimulus.cycles().map(|inputs| model.step(inputs).to_string()).collect();
//! assert_eq!(trace, ["0 1 0 1", "1 x 1 x"]);
//! # Ok::<(), gatesmith_frontend::aiger::Error>(())
//! ```

mod aig;
#[doc(hidden)]
pub mod buses;
mod evaluator;
mod gzip;
mod named;
mod names;
#[doc(hidden)]
pub mod plan;
mod reader;
mod resets;
mod signal;
mod spool;
mod stats;
mod stimulus;
mod text;
mod trit;
mod witness;

pub use crate::Error;
pub use aig::Aig;
pub use evaluator::{Cycle, Evaluator};
#[doc(hidden)]
pub use gatesmith_aig::Parts;
pub use gatesmith_aig::{Latch, Lit, SymbolKind};
pub use named::{StimulusFormat, StimulusReader};
pub use names::Names;
pub use signal::Signal;
#[doc(hidden)]
pub use spool::Spool;
pub use stats::{Clustering, Stats};
#[doc(hidden)]
pub use stimulus::Outline;
pub use stimulus::Stimulus;
pub use trit::Trit;
pub use witness::{Claim, Counterexample, Witness};
