//! Decoupled access-execute, from a kernel's source to its simulated hardware.

mod analysis;
mod arithmetic;
mod benchmarks;
mod clock;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod cosim;
mod cpu;
mod doubles;
mod emitted;
mod groups;
mod intervals;
mod kernels;
mod math;
mod meaning;
mod nests;
mod oclgrind;
mod on_chip;
mod random;
mod reader;
mod session;
mod sources;
mod speed;
mod spellings;
mod support;
mod testbench;
mod triangles;
mod types;
mod units;
mod waiting;
