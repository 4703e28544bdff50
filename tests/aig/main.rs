//! AIGER circuits in software and in hardware, through the library and the command line.

#[path = "../common/mod.rs"]
mod common;

mod corpus;
mod cpu;
mod equivalence;
mod export;
mod files;
mod flat;
mod gpu_code;
mod gpu_plans;
mod grading;
mod hunts;
mod mutants;
mod own_input;
mod partition;
mod pipelined;
mod processor;
mod resets;
mod support;
mod witness;

// Random designs, to export.
#[path = "../random_netlists/hardware.rs"]
mod hardware;
#[allow(dead_code)]
#[path = "../random_netlists/operators.rs"]
mod operators;
#[path = "../random_netlists/pad_hardware.rs"]
mod pad_hardware;
#[allow(dead_code)]
#[path = "../random_netlists/pads.rs"]
mod pads;
#[allow(dead_code)]
#[path = "../random_netlists/recipe.rs"]
mod recipe;
