//! What runs the patterns of a hunt, a comparison or a grading.

use clap::{Args, ValueEnum, value_parser};

use crate::Result;
use crate::aiger::Aig;
use crate::sim::aig::{Backend, Cpu, Cuda, RandomRun};

const GPU_PATTERNS: u64 = 1 << 14;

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
    /// cuda if there is a GPU and it should be the faster, and else cpu
    Auto,
}

impl EngineFlags {
    /// Does a job that is about as much work as `run` on `aig`.
    pub(crate) fn with<R>(
        &self,
        aig: &Aig,
        run: RandomRun,
        job: impl FnOnce(Backend) -> Result<R>,
    ) -> Result<R> {
        let cpu = self.threads.map_or(Cpu::new(), |threads| Cpu::new().threads(threads.into()));
        // The GPU shares out only the patterns of such a job, so few would leave it idle.
        let is_for_gpu = || run.patterns >= GPU_PATTERNS && cpu.is_slower_than_gpu(aig, run);
        let cuda = match self.engine {
            Kind::Cuda => Some(Cuda::open()?),
            Kind::Auto if is_for_gpu() => Cuda::open().ok(),
            _ => None,
        };
        job(cuda.as_ref().map_or(cpu.into(), Backend::from))
    }
}
