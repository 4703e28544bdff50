//! Why a kernel could not be built or run.

use gatesmith_dsl::DesignError;
use gatesmith_frontend::kernel;
use gatesmith_sim::SimError;

use crate::link::LinkError;

pub(super) type Result<T, E = DaeError> = std::result::Result<T, E>;

/// Why a kernel could not be built or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DaeError {
    /// The kernel is unreadable, or uses what cannot be synthesised.
    #[error(transparent)]
    Kernel(#[from] kernel::Error),
    /// The kernel is too large, or the depths or the arguments do not suit it.
    #[error("{0}")]
    Unsuitable(String),
    /// A load or a store left its buffer, or its array on chip.
    #[error("{0}")]
    OutOfBounds(String),
    /// Work-items reached a barrier unevenly, or compute units raced.
    #[error("{0}")]
    Undefined(String),
    /// The kernel was still running after this many cycles.
    #[error("the kernel is still running after {0} cycles; `.most_cycles` allows more")]
    Unfinished(u64),
    /// The simulation failed, or could not be run.
    #[error(transparent)]
    Sim(#[from] SimError),
    /// The link to a board failed, or the hardware there misbehaved.
    #[error(transparent)]
    Link(LinkError),
}

impl From<LinkError> for DaeError {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Sim(error) => Self::Sim(error),
            other => Self::Link(other),
        }
    }
}

impl From<DesignError> for DaeError {
    fn from(error: DesignError) -> Self {
        Self::Sim(error.into())
    }
}

pub(super) fn unsuitable<T>(cause: impl Into<String>) -> Result<T> {
    Err(DaeError::Unsuitable(cause.into()))
}
