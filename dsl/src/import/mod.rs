//! Verilog and SystemVerilog as a design, through Yosys's JSON.
//!
//! ```text
//! text ─▶ yosys ─▶ cells ─▶ tidy ─▶ graph, clocks and ports ─▶ build ─▶ a draft like any other
//!           └─ log ─▶ tokens ─▶ dropped and misread: what Yosys does without a word
//! ```

mod build;
mod clocks;
mod crossings;
pub(crate) mod declared;
mod design;
mod dropped;
pub(crate) mod externals;
mod graph;
pub mod json;
mod log;
mod misread;
mod ports;
mod tidy;
mod tokens;
mod yosys;

use std::fmt;
use std::path::PathBuf;

use gatesmith_tools::{FileError, ToolError, read_text};

use crate::Parameter;
pub use design::ImportedVerilog;
pub use ports::VerilogPorts;
use yosys::{Dialect, Job, Source};

/// How many faults an error lists.
const FAULTS_SHOWN: usize = 20;

/// A module to [`import`](Verilog::import), and how to read its sources.
#[derive(Debug, Clone)]
pub struct Verilog {
    module: String,
    sources: Vec<Given>,
    macros: Vec<(String, String)>,
    include_folders: Vec<PathBuf>,
    parameters: Vec<(String, Parameter)>,
    resets: Vec<ResetPort>,
}

#[derive(Debug, Clone)]
enum Given {
    File(PathBuf),
    Text(Source),
}

/// An input that is to be its domain's reset.
#[derive(Debug, Clone)]
struct ResetPort {
    name: String,
    is_active_low: bool,
}

/// Why Verilog could not be imported.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum VerilogError {
    /// It is wrong, or has what a netlist cannot hold. Each line is a fault, with its place.
    #[error("{0}")]
    Refused(String),
    /// Yosys is missing, or failed.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

type Result<T, E = VerilogError> = std::result::Result<T, E>;

// `unwrap` and a `main` that returns the error both print this.
impl fmt::Debug for VerilogError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Fails with `faults`, if there are any.
fn refuse_any(faults: impl IntoIterator<Item = String>) -> Result<()> {
    let mut faults = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(faults));
    if faults.len() > FAULTS_SHOWN {
        let more = faults.drain(FAULTS_SHOWN..).len();
        faults.push(format!("and {more} more"));
    }
    if faults.is_empty() { Ok(()) } else { Err(VerilogError::Refused(faults.join("\n"))) }
}

impl Verilog {
    /// The module of this name.
    pub fn new(module: &str) -> Self {
        Self {
            module: module.to_owned(),
            sources: Vec::new(),
            macros: Vec::new(),
            include_folders: Vec::new(),
            parameters: Vec::new(),
            resets: Vec::new(),
        }
    }

    /// Adds a file. Files are read in order, so packages and macros go first.
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(Given::File(path.into()));
        self
    }

    /// Adds a file by its name and its text, as from `include_str!`.
    pub fn source_text(mut self, file_name: &str, text: &str) -> Self {
        self.sources.push(Given::Text(Source::new(file_name, text)));
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, text: &str) -> Self {
        self.macros.push((name.to_owned(), text.to_owned()));
        self
    }

    /// Adds a folder in which to look for included files.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Overrides a parameter. A later value for the same name replaces the earlier.
    pub fn parameter(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        crate::external::set(&mut self.parameters, name, value.into());
        self
    }

    /// Makes an input that acts while high the reset of its domain, which a parent, a board or
    /// a testbench's `reset` then drives. Otherwise it is an input like any other.
    pub fn reset(mut self, port: &str) -> Self {
        self.resets.push(ResetPort { name: port.to_owned(), is_active_low: false });
        self
    }

    /// Like [`reset`](Verilog::reset), for an input that acts while low.
    pub fn reset_low(mut self, port: &str) -> Self {
        self.resets.push(ResetPort { name: port.to_owned(), is_active_low: true });
        self
    }

    /// Has Yosys read it, as synthesis would, and makes a design of it.
    pub fn import(&self) -> Result<ImportedVerilog> {
        let mut sources = Vec::new();
        for given in &self.sources {
            sources.push(match given {
                Given::File(path) => Source::new(&path.to_string_lossy(), &read_text(path)?),
                Given::Text(source) => source.clone(),
            });
        }
        let is_formal = self.macros.iter().any(|(name, _)| name == "FORMAL");
        let job = Job {
            module: &self.module,
            sources: &sources,
            macros: &self.macros,
            include_folders: &self.include_folders,
            parameters: &self.parameters,
            dialect: if is_formal { Dialect::Formal } else { Dialect::Synthesis },
        };
        ImportedVerilog::new(&self.module, job.run()?, &self.resets)
    }
}
