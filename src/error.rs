//! Any of gatesmith's errors.

use std::fmt;

use crate::designs::accelerator::AcceleratorError;
use crate::designs::aig::AigError;
use crate::designs::align::AlignError;
use crate::designs::alu::AluError;
use crate::designs::dae::DaeError;
use crate::designs::link::LinkError;
use crate::designs::package::PackageError;
use crate::designs::registers::RegisterError;
use crate::{dsl, hdl, sim, synth};

/// The result of anything in gatesmith that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The design has mistakes.
    #[error(transparent)]
    Design(#[from] dsl::DesignError),
    /// A simulation failed, or could not be run.
    #[error(transparent)]
    Sim(#[from] sim::SimError),
    /// A board, a flow, a proof or a report had trouble.
    #[error(transparent)]
    Synth(#[from] synth::Error),
    /// A circuit, a kernel, sequences or numbers are unreadable, or beyond what gatesmith takes.
    #[error(transparent)]
    Read(#[from] gatesmith_frontend::Error),
    /// An AIGER circuit could not be made into hardware, or run there.
    #[error(transparent)]
    Aig(#[from] AigError),
    /// An aligner could not be made or run.
    #[error(transparent)]
    Align(#[from] AlignError),
    /// A function could not be planned for the configurable ALU, or run on it.
    #[error(transparent)]
    Alu(#[from] AluError),
    /// A rust-hdl block could not be imported.
    #[cfg(feature = "rust-hdl")]
    #[error(transparent)]
    Import(#[from] crate::rust_hdl::ImportError),
    /// Verilog could not be imported.
    #[error(transparent)]
    Verilog(#[from] dsl::VerilogError),
    /// A kernel's hardware could not be made or run.
    #[error(transparent)]
    Dae(#[from] DaeError),
    /// A design could not be made an accelerator.
    #[error(transparent)]
    Accelerator(#[from] AcceleratorError),
    /// A design could not be packaged.
    #[error(transparent)]
    Package(#[from] PackageError),
    /// A board did not answer as it should.
    #[error(transparent)]
    Host(#[from] crate::designs::shell::HostError),
    /// A link could not reach a design.
    #[error(transparent)]
    Link(#[from] LinkError),
    /// A map of registers has mistakes.
    #[error(transparent)]
    Registers(#[from] RegisterError),
    /// A number does not fit its field.
    #[error(transparent)]
    Misfit(#[from] dsl::Misfit),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] gatesmith_tools::FileError),
    /// Any other bad input.
    #[error(transparent)]
    Input(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl From<hdl::Error> for Error {
    fn from(error: hdl::Error) -> Self {
        match error {
            hdl::Error::Design(error) => Self::Design(error),
            hdl::Error::Sim(error) => Self::Sim(error),
            hdl::Error::Synth(error) => Self::Synth(error),
            hdl::Error::File(error) => Self::File(error),
            hdl::Error::Input(error) => Self::Input(error),
            other => Self::Input(other.into()),
        }
    }
}

impl Error {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into().into())
    }

    /// Whether the design failed a check, as opposed to the check not being possible.
    pub fn is_failed_check(&self) -> bool {
        match self {
            Self::Sim(error) | Self::Align(AlignError::Sim(error)) => error.is_test_failure(),
            Self::Alu(AluError::Sim(error)) => error.is_test_failure(),
            Self::Dae(DaeError::Sim(error)) => error.is_test_failure(),
            Self::Aig(AigError::Sim(error)) => error.is_test_failure(),
            Self::Link(LinkError::Sim(error)) => error.is_test_failure(),
            Self::Link(error)
            | Self::Aig(AigError::Link(error))
            | Self::Align(AlignError::Link(error))
            | Self::Alu(AluError::Link(error))
            | Self::Dae(DaeError::Link(error)) => {
                matches!(error, LinkError::Fault(_))
            }
            Self::Align(AlignError::Inconsistent(_)) => true,
            Self::Synth(error) => matches!(error, synth::Error::DoesNotFit { .. }),
            _ => false,
        }
    }
}

// `unwrap` and a `main` that returns the error both print this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
