//! A Rust-embedded HDL and a library of FPGA accelerator generators.
//!
//! A design is a struct that implements [`dsl::Design`]. [`sim`] simulates it, and a [`Project`]
//! writes its Verilog, its testbench and its vendor scripts. `use gatesmith::prelude::*` brings
//! in what most designs and tests need.
//!
//! The language, simulation, `Project` and the stream blocks are also the crate [`hdl`], which is
//! quicker to build.

#[doc(hidden)]
pub mod cli;
mod error;
mod hunter;
#[cfg(doctest)]
mod manual;
#[cfg(unix)]
pub mod opencl;
mod plot;
pub mod sweep;
mod table;

pub use cli::main;
pub use error::{Error, Result};
pub use gatesmith_aig_verify as verify;
pub use gatesmith_designs as designs;
pub use gatesmith_designs::catalog::Generator;
pub use gatesmith_frontend::{aiger, kernel, numbers, sequence};
pub use gatesmith_hdl as hdl;
pub use gatesmith_hdl::{Chip, ChipIo, Manifest, ManifestPackage, ManifestPort, ManifestTestbench};
pub use gatesmith_hdl::{PllExt, dsl, elaborate_for, io};
#[cfg(feature = "rust-hdl")]
pub use gatesmith_rust_hdl as rust_hdl;

/// A design on its way to a folder of Verilog, a testbench and build scripts.
///
/// Its methods are those of [`hdl::GenericProject`], and fail with this crate's [`Error`].
pub type Project<'a> = hdl::GenericProject<'a, Error>;

/// The testbench API and its simulation engines.
pub mod sim {
    pub use gatesmith_aig_engines as aig;
    pub use gatesmith_sim::*;
}

/// Boards, synthesis flows and their reports, proofs, and export to AIGER.
pub mod synth {
    pub use gatesmith_hdl::synth::*;
    pub use gatesmith_synth::{Exported, Hunter};

    pub use crate::hunter::HUNTER;

    use crate::aiger::Aig;
    use crate::dsl::Circuit;

    /// The circuit as an AIGER circuit, in which a cycle is a clock's edge.
    ///
    /// A port is a symbol for each bit, such as `a[3]`. A lone clock is left out. Each of several is
    /// an input that says whether it has an edge in this cycle. Registers and memories become
    /// latches, uninitialised if they have no power-up value.
    pub fn export<Io>(circuit: &Circuit<Io>, shown: Exported) -> Result<Aig, Error> {
        gatesmith_synth::export(circuit, shown).map(Aig::from)
    }
}

/// Proves a circuit's assertions, with the default [`synth::ProofOptions`] and [`synth::HUNTER`].
pub fn prove<Io>(circuit: &dsl::Circuit<Io>) -> Result<synth::Proof> {
    Ok(synth::ProofOptions::new().hunter(synth::HUNTER).prove(circuit)?)
}

/// What most designs and tests need.
pub mod prelude {
    pub use crate::Project;
    pub use crate::hdl::prelude::*;
}
