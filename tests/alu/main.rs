//! The configurable ALU: its compiler against the paper, and its hardware against a C compiler.

#[path = "../common/mod.rs"]
mod common;

mod bypass;
mod command;
mod dependences;
mod dram;
mod emitted;
mod hardware;
mod images;
mod language;
mod loops;
mod paper;
mod planning;
mod random;
mod speed;
mod support;
