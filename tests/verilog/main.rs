//! Verilog and SystemVerilog, imported through Yosys.

mod command;
#[path = "../common/mod.rs"]
mod common;
mod externals;
mod meaning;
mod processors;
mod refusals;

use gatesmith::dsl::{ImportedVerilog, Verilog, VerilogError};

/// The module `given`, from a file `given.sv` that holds `text`.
fn import(text: &str) -> Result<ImportedVerilog, VerilogError> {
    Verilog::new("given").source_text("given.sv", text).import()
}
