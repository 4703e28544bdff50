//! The gatesmith library of hardware generators.
//!
//! This crate is a part of `gatesmith`. Only what that crate re-exports is a stable API.

pub mod accelerator;
pub mod aig;
pub mod align;
pub mod alu;
pub mod arith;
mod blinky;
pub mod bus;
pub mod catalog;
pub mod dae;
mod generator;
pub mod link;
pub mod litex;
pub mod memory;
mod pace;
pub mod package;
pub mod peripherals;
pub mod registers;
#[cfg(feature = "rust-hdl")]
mod rust_hdl;
pub mod shell;
pub mod sync;
#[doc(hidden)]
pub mod verilog;

pub use blinky::{Blinky, BlinkyIo};
use gatesmith_hdl::TESTBENCH_STEPS;
pub use gatesmith_hdl::stream;
