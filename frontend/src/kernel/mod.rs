//! OpenCL and C kernels: their loops, and how their accesses stride.

mod access;
mod analysis;
mod builder;
mod choice;
mod clang;
mod edits;
mod evaluate;
mod files;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod graph;
mod groups;
mod hls;
mod ignored;
#[allow(missing_docs)]
mod interpret;
mod library;
mod llvm;
mod lower;
mod parameter;
mod passes;
#[allow(missing_docs)]
mod processor;
#[cfg(unix)]
#[allow(missing_docs)]
mod program;
mod source;
mod stubs;
mod sums;
mod units;

pub use crate::Error;
pub use access::{Access, AccessKind, StrideClass};
#[doc(hidden)]
pub use analysis::Shaped;
#[doc(hidden)]
pub use clang::CLANG;
#[doc(hidden)]
pub use interpret::Machine;
#[doc(hidden)]
pub use llvm::{AddressSpace, Declaration, DeclaredParameter};
pub use parameter::Parameter;
#[doc(hidden)]
pub use passes::Shaping;
#[doc(hidden)]
pub use processor::{Ending, Reference};
#[cfg(unix)]
#[doc(hidden)]
pub use program::{Argument, Buffer, Call, Event, Process, Program};
pub use source::Source;

use std::sync::Arc;

use gatesmith_tools::Location;

use crate::error::Result;
use crate::numbers::Element;
use graph::{Graph, MemoryKind, Op};
use llvm::Module;
use lower::{Latitude, Obstacles};
use passes::WorkItems;
use processor::Original;

/// A function that has been read and analysed.
#[derive(Debug, Clone)]
pub struct Kernel {
    name: String,
    place: Location,
    parameters: Vec<Parameter>,
    returns: Option<Element>,
    /// The graph of one work-item.
    lowered: Arc<Graph>,
    required_group: Option<[u32; 3]>,
    /// What the source or the user gave, whether or not the kernel depends on it.
    group: Option<[u32; 3]>,
    range: WorkItems,
    /// After every pass but the last.
    graph: Graph,
    accesses: Vec<Access>,
    obstacles: Obstacles,
    latitude: Latitude,
    warnings: Vec<String>,
    /// Its source, unless it came as IR.
    original: Option<Original>,
}

impl Kernel {
    /// Reads the kernel of this name, or the only one, from LLVM IR. `file` is for messages.
    pub fn from_ir(text: &str, file: &str, name: Option<&str>) -> Result<Self> {
        Self::of(&Module::parse(text, file)?.kernel(name)?)
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its parameters, in their order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The type of its result, if it has one.
    pub fn returns(&self) -> Option<Element> {
        self.returns
    }

    /// Whether a run may change what the next one finds in a global or a `static` variable.
    pub fn keeps_state(&self) -> bool {
        let is_static = |memory: usize| self.graph.memories[memory].kind == MemoryKind::Static;
        self.graph
            .members()
            .any(|it| matches!(self.graph[it].op, Op::Write(memory) if is_static(memory)))
    }

    /// What may make a result other than its author expects: a pragma that is passed over and is
    /// not known to be harmless, or a buffer whose type has no numbers of its own here.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its loads and stores through its parameters, in the order of the program.
    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// Refuses a kernel that can be analysed but not built, with a line for each cause.
    pub fn check_synthesizable(&self) -> Result<()> {
        let causes: String = self.obstacles.iter().map(|fault| format!("\n  {fault}")).collect();
        if causes.is_empty() {
            return Ok(());
        }
        let cause = format!("`{}` uses what cannot be synthesised yet:{causes}", self.name);
        Err(Error::at(self.place.clone(), cause))
    }
}
