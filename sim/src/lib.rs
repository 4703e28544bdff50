//! The gatesmith testbench API and its simulation engines.
//!
//! This crate is a part of `gatesmith`. Only what that crate re-exports is a stable API.

mod bench;
mod build_script;
mod checks;
mod clocks;
mod coverage;
mod engine;
mod error;
mod externals;
mod harness;
mod icarus;
mod interface;
mod native;
mod options;
mod pads;
mod ports;
mod process;
mod reals;
mod standalone;
mod streams;
mod tested;
mod timeline;
mod verilator;
mod watchdog;
mod wave;
mod wiring;
mod word;
mod words;

pub use bench::Sim;
pub use build_script::verilate;
pub use coverage::CoverPoint;
pub use engine::Engine;
pub use error::{Result, SimError};
pub use options::SimOptions;
pub use ports::PortRef;
pub use process::{Process, Task};
pub use standalone::Testbench;
pub use streams::{Driver, Sink, Source};
pub use tested::Tested;
pub use word::{Bits, Coding, Word};

/// The outside programs that the engines use.
#[doc(hidden)]
pub const TOOLS: &[gatesmith_tools::Tool] =
    &[verilator::VERILATOR, verilator::CXX, icarus::IVERILOG, icarus::VVP];

/// What the code written by [`verilate`] needs, and the AIGER engines. Not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::build_script::verilate_for;
    pub use crate::verilator::cache::Cache;
    pub use crate::verilator::ffi::{Api, start_linked};
}
