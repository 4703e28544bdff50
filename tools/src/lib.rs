//! How gatesmith runs outside programs, reads and writes files, and leaves nothing behind.
//!
//! This crate is a part of `gatesmith`. Only what that crate re-exports is a stable API.

mod fault;
mod files;
mod input;
mod interrupt;
mod scratch;
mod standard;
mod tool;

use std::fmt::Display;
use std::io::{self, Write};

pub use fault::{Fault, Location, Place};
pub use files::{FileError, WholeFile, protect_input, write_whole};
pub use input::{at_most, open, read, read_at_most, read_text, read_text_at_most};
pub use interrupt::halt_if_interrupted;
#[cfg(all(unix, feature = "signals"))]
pub use interrupt::signals::clean_up_on_interrupt;
pub use scratch::Scratch;
pub use standard::is_standard;
pub use tool::{Running, Tool, ToolError, YOSYS, run, spawn};

/// Prints a line on standard error. `eprintln!` would panic once nothing reads it.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
