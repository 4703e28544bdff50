//! Fast simulation of AIGER circuits, on vector units and on NVIDIA GPUs.
//!
//! This crate is a part of `gatesmith`, which has it as `sim::aig`.
//!
//! ```
//! use gatesmith_frontend::aiger::Aig;
//! use gatesmith_aig_engines::{Cpu, RandomRun, Vectors};
//!
//! let and = Aig::parse(b"aag 3 2 0 1 1\n2\n4\n6\n6 2 4\n")?;
//! let run = RandomRun::new(10, 4096).seed(7);
//! let plainest = Cpu::new().vectors(Vectors::Portable).threads(1);
//! assert_eq!(Cpu::new().random(&and, run)?.signature, plainest.random(&and, run)?.signature);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cpu;
mod cuda;
mod layout;
mod pace;
mod rails;
mod random;
mod ready;
mod runner;
mod straight;
mod traces;
mod waveform;
mod words;

pub use cpu::{Cpu, Vectors};
#[doc(hidden)]
pub use cuda::pieces::{Pieces, Shape, Target};
pub use cuda::{Cuda, Kernel};
#[doc(hidden)]
pub use cuda::{cache::Receipt, cache::cached_cubin, clusters::Clusters, steps::Steps, tile::Gpu};
pub use random::{Outcome, RandomRun, Signature};
pub use runner::Backend;
#[doc(hidden)]
pub use runner::{Hit, Runner, Seen, Span};
pub use traces::Trace;
pub use waveform::Waveform;
#[doc(hidden)]
pub use words::Words;

use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::{Result, SimError};

/// The most inputs, latches, gates and observed literals, together, that the engines take.
pub const MAX_SIZE: usize = 1 << 24;

fn check_size(aig: &Aig) -> Result<()> {
    let size = aig.inputs() + aig.latches().len() + aig.gates().len() + aig.observed().len();
    if size > MAX_SIZE {
        return Err(SimError::Misuse(format!(
            "the circuit has {size} inputs, latches, gates and outputs; the limit is {MAX_SIZE}"
        )));
    }
    Ok(())
}
