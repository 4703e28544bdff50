//! The aligner, through the library and the command line.

#[path = "../common/mod.rs"]
mod common;

mod board;
mod choices;
mod corpus;
mod emitted;
mod farms;
mod files;
mod formats;
mod mapping;
mod options;
mod pitfalls;
mod properties;
mod reads;
mod searching;
mod streaming;
mod support;
mod throughput;
