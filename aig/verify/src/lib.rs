//! Finds bad states, compares circuits, and grades stimuli, on the `cpu` or the `cuda` engine.
//!
//! This crate is a part of `gatesmith`, which has it as `verify`.
//!
//! ```
//! use gatesmith_aig_engines::{Cpu, RandomRun};
//! use gatesmith_aig_verify::Hunt;
//! use gatesmith_frontend::aiger::Aig;
//!
//! // A latch that follows the input, and is the bad state.
//! let delay = Aig::parse(b"aag 2 1 1 0 0 1\n2\n4 2\n4\n")?;
//! let findings = Hunt::new(&delay, RandomRun::new(10, 64)).run(Cpu::new())?;
//! assert_eq!(findings.reached[0].cycle, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each job builds what it needs into a copy of the circuit, so the engines only run patterns.
mod builder;
mod coverage;
mod equiv;
mod faults;
mod hunt;
mod nets;
mod stimuli;
mod values;

pub use coverage::{Coverage, coverage};
pub use equiv::{Comparison, Difference, Equivalence, Matching, Status};
pub use faults::{Faults, faults};
pub use hunt::{Findings, Hunt, Reached};
pub use nets::Stuck;
pub use stimuli::Stimuli;

use gatesmith_aig_engines::RandomRun;
use gatesmith_sim::SimError;

/// The most bits of state that the patterns under way hold together.
const MOST_STATE_BITS: u64 = 1 << 31;

fn refused(cause: impl ToString) -> SimError {
    SimError::Misuse(cause.to_string())
}

/// How many patterns with so many bits each go through their cycles together.
fn patterns_together(bits: usize) -> u64 {
    (MOST_STATE_BITS / bits.max(1) as u64).clamp(1 << 10, 1 << 22) / 1024 * 1024
}

/// Some of a run's patterns, which go through their cycles together.
#[derive(Clone, Copy)]
struct Share {
    first: u64,
    patterns: u64,
}

impl Share {
    fn all(patterns: u64, together: u64) -> impl Iterator<Item = Self> {
        let firsts = (0..patterns).step_by(together as usize);
        firsts.map(move |first| Self { first, patterns: together.min(patterns - first) })
    }

    fn first_lane(self) -> u32 {
        (self.first / 32) as u32
    }
}

/// The word of a key that no input has, for what else a search leaves to chance.
fn chance(run: RandomRun, time: u64, purpose: usize, lane: u32) -> u32 {
    run.word(time, (1 << 40) + purpose as u64, lane)
}
