//! Verilator: Verilog to C++, to a shared library, loaded into this process.

pub(crate) mod build;
pub(crate) mod cache;
pub(crate) mod ffi;
mod ports;
pub(crate) mod toolchain;

use std::path::Path;

use gatesmith_tools::Tool;

use crate::Result;
use crate::harness::Sources;
use crate::interface::Interface;

pub(crate) const VERILATOR: Tool = Tool {
    programs: &["verilator"],
    package: "the package verilator (5.006 or later)",
    enables: "--engine verilator",
    version_flag: "--version",
};
pub(crate) const CXX: Tool =
    Tool { programs: &["c++", "g++", "clang++"], package: "the package g++", ..VERILATOR };

pub(crate) fn start(
    sources: &Sources,
    interface: &Interface,
    optimize: bool,
    cache: Option<&Path>,
) -> Result<ffi::Model> {
    let job = build::Job { name: "model", sources, pins: interface.pins.len(), optimize };
    let library = job.library(&cache::Cache::open(cache)?)?;
    ffi::Model::load(&library, &job.entry(), interface)
}
