//! And-inverter graphs as plain data, and how they are written as AIGER.
//!
//! Proofs build such graphs and the AIGER reader gives them, so this lies beneath both.
//!
//! This crate is a part of `gatesmith`. Only what that crate re-exports is a stable API.

pub mod graph;
mod lit;
mod parts;
mod writer;

pub use lit::Lit;
pub use parts::{Latch, Parts, SymbolKind, Symbols};
