//! The emitter: Verilog-2005 for people to read, the same bytes every run.

mod expression;
mod label;
mod module;
mod notation;
mod plan;
mod recovery;
mod sign;
mod statement;
mod temporaries;
pub(crate) mod text;
pub(crate) mod words;

pub use module::parameter;

use crate::netlist::Netlist;

/// The macro by which a simulator says that it drives the oscillators and the pulls itself.
pub const HARNESS_MACRO: &str = "GATESMITH_HARNESS";

/// One source file of a circuit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerilogFile {
    /// Its name, with no folder.
    pub name: String,
    /// Its bytes. An external source is as the user saved it.
    pub contents: Vec<u8>,
}

impl VerilogFile {
    /// Whether it is only there to be included by another.
    pub fn is_header(&self) -> bool {
        is_header(&self.name)
    }
}

pub(crate) fn is_header(file_name: &str) -> bool {
    file_name.ends_with(".vh") || file_name.ends_with(".svh")
}

pub(crate) fn files(netlist: &Netlist) -> Vec<VerilogFile> {
    let mut files: Vec<VerilogFile> = Vec::new();
    let bodies = netlist.modules.iter().filter_map(|module| module.external.as_ref());
    for (name, contents) in bodies.flat_map(|body| &body.sources) {
        if files.iter().all(|file| file.name != *name) {
            files.push(VerilogFile { name: name.clone(), contents: contents.clone() });
        }
    }
    for definition in netlist.modules.iter().filter(|module| module.external.is_none()) {
        let contents = module::write(netlist, definition).into_bytes();
        files.push(VerilogFile { name: format!("{}.v", definition.name), contents });
    }
    files
}
