//! What runs the patterns of a hunt, a comparison or a grading.

use clap::{Args, ValueEnum, value_parser};

use crate::Result;
use crate::sim::aig::{Backend, Cpu, Cuda};

#[derive(Args)]
pub(crate) struct EngineFlags {
    /// What simulates it; the result is the same
    #[arg(long, value_enum, default_value_t = Kind::Cpu)]
    engine: Kind,
    /// The most threads for the cpu engine [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// This processor's vector units
    Cpu,
    /// An NVIDIA GPU
    Cuda,
}

impl EngineFlags {
    pub(crate) fn with<R>(&self, job: impl FnOnce(Backend) -> Result<R>) -> Result<R> {
        let cpu = self.threads.map_or(Cpu::new(), |threads| Cpu::new().threads(threads.into()));
        match self.engine {
            Kind::Cpu => job(cpu.into()),
            Kind::Cuda => job((&Cuda::open()?).into()),
        }
    }
}
