//! The `cuda` engine.

pub(crate) mod cache;
pub(crate) mod clusters;
mod compile;
mod compiled;
mod device;
mod launch;
pub(crate) mod pieces;
mod relay;
pub(crate) mod spans;
pub(crate) mod steps;
pub(crate) mod tile;
mod wave;

use std::time::Instant;

use gatesmith_frontend::aiger::plan::Network;
use gatesmith_frontend::aiger::{Aig, Cycle, Outline, Stimulus, Trit};
use gatesmith_sim::{Result, SimError};

use super::rails::Rails;
use super::{Outcome, RandomRun, pace};
use clusters::Clusters;
use compiled::Commission;
use device::Device;
use launch::Resident;
use pieces::Pieces;
use steps::Steps;
use wave::Waves;

/// About how much of a trace comes back from the GPU at a time.
const TRACE_BYTES: usize = 1 << 24;

/// Simulates on the first NVIDIA GPU that `CUDA_VISIBLE_DEVICES` allows.
#[derive(Debug)]
pub struct Cuda {
    device: Device,
    kernel: Kernel,
}

/// What runs random stimuli on the GPU. The signature is the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// For many patterns, the circuit's own code if it is in the cache, or once it is compiled.
    #[default]
    Auto,
    /// Kernels that read the gates from memory.
    Interpreted,
    /// Code made for the circuit, which the run waits for.
    Compiled,
}

/// What a run's kernels gave.
struct Ran {
    /// The signature's sum.
    sum: u64,
    seconds: f64,
    compiled_share: f64,
}

impl Cuda {
    /// Finds the GPU and compiles the kernels for it. The error says what is missing.
    pub fn open() -> Result<Self> {
        Ok(Self { device: Device::open()?, kernel: Kernel::default() })
    }

    /// Uses another kernel for random stimuli.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The GPU's name.
    pub fn name(&self) -> &str {
        &self.device.name
    }

    /// Runs random stimuli. Blocks share out the patterns or, if those are few, the circuit.
    pub fn random(&self, aig: &Aig, run: RandomRun) -> Result<Outcome> {
        self.timed(aig, run, |aig| {
            let network = Network::fused(aig);
            match self.kernel {
                Kernel::Auto => self.fastest(aig, &network, run),
                Kernel::Interpreted => self.interpreted(aig, &network, run),
                Kernel::Compiled => self.compiled(aig, &network, run),
            }
        })
    }

    fn fastest(&self, aig: &Aig, network: &Network, run: RandomRun) -> Result<Ran> {
        let gpu = self.device.gpu;
        if network.size() > Pieces::LARGEST || pace::warps(network, gpu, run) < 1.0 {
            return self.interpreted(aig, network, run);
        }
        let commission = Commission::new(&self.device, aig, network, run);
        let waves = || Waves::new(&self.device, aig, run);
        if commission.receipt.exists() {
            relay::compile(waves()?, &commission)
        } else if pace::is_worth_compiling(network, gpu, run) {
            relay::interpret_while_compiling(waves()?, &commission)
        } else {
            self.interpreted(aig, network, run)
        }
    }

    fn compiled(&self, aig: &Aig, network: &Network, run: RandomRun) -> Result<Ran> {
        if network.size() > Pieces::LARGEST {
            return Err(SimError::Misuse(format!(
                "the circuit has {} inputs, latches and operations; compiled code takes {}",
                network.size(),
                Pieces::LARGEST
            )));
        }
        let commission = Commission::new(&self.device, aig, network, run);
        relay::compile(Waves::new(&self.device, aig, run)?, &commission)
    }

    fn interpreted(&self, aig: &Aig, network: &Network, run: RandomRun) -> Result<Ran> {
        if tile::favours_clusters(network, run.patterns.div_ceil(32)) {
            return self.in_clusters(aig, network, run);
        }
        relay::interpret(Waves::new(&self.device, aig, run)?, Steps::new(network, self.device.gpu))
    }

    fn in_clusters(&self, aig: &Aig, network: &Network, run: RandomRun) -> Result<Ran> {
        let plan = Clusters::new(network, self.device.gpu);
        let mut resident = Resident::new(&self.device, aig, plan, run)?;
        for lane in 0..run.patterns.div_ceil(32) {
            resident.start(lane, network.initial.iter().copied())?;
            resident.advance(0..run.cycles, None)?;
        }
        Ok(Ran { sum: resident.sum()?, seconds: resident.seconds, compiled_share: 0.0 })
    }

    /// The same on a plain kernel, which keeps every gate's value in global memory.
    #[doc(hidden)]
    pub fn random_on_yardstick(&self, aig: &Aig, run: RandomRun) -> Result<Outcome> {
        self.timed(aig, run, |aig| {
            relay::interpret(Waves::new(&self.device, aig, run)?, Steps::plain(aig))
        })
    }

    fn timed(
        &self,
        aig: &Aig,
        run: RandomRun,
        job: impl FnOnce(&Aig) -> Result<Ran>,
    ) -> Result<Outcome> {
        run.check(aig)?;
        let start = Instant::now();
        let Ran { sum, seconds, compiled_share } = job(&run.circuit(aig))?;
        let compile_seconds = start.elapsed().as_secs_f64() - seconds;
        let signature = run.signature_of_sum(sum);
        Ok(Outcome { signature, seconds, compile_seconds, compiled_share })
    }

    /// The cycles of one stimulus, as [`Cpu::trace`](super::Cpu::trace) gives them.
    pub fn trace<'a>(
        &'a self,
        aig: &'a Aig,
        stimulus: &'a Stimulus,
        uninitialized: Trit,
    ) -> Result<impl Iterator<Item = Result<Cycle>> + 'a> {
        let mut tracer = self.tracer(aig, stimulus.outline(), uninitialized)?;
        let per_launch = TRACE_BYTES.div_ceil(256 + 2 * (aig.inputs() + aig.results().len()));
        let mut inputs = stimulus.cycles();
        let mut failed = false;
        let launches = std::iter::from_fn(move || {
            let piece: Vec<_> = inputs.by_ref().take(per_launch).collect();
            let cycles = (!failed && !piece.is_empty()).then(|| tracer.advance(&piece))?;
            failed = cycles.is_err();
            Some(match cycles {
                Ok(cycles) => cycles.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            })
        });
        Ok(launches.flatten())
    }

    /// The same for a stimulus that comes in pieces.
    #[doc(hidden)]
    pub fn tracer<'a>(
        &'a self,
        aig: &'a Aig,
        stimulus: &Outline,
        uninitialized: Trit,
    ) -> Result<Tracer<'a>> {
        let (rails, state) = Rails::start(aig, stimulus, uninitialized)?;
        let circuit = rails.circuit(aig);
        let plan = Clusters::new(&Network::fused(&circuit), self.device.gpu);
        let run = RandomRun::new(stimulus.cycles as u64, 1);
        let mut resident = Resident::new(&self.device, &circuit, plan, run)?;
        resident.start(0, rails.encode(&state))?;
        let observed = circuit.observed().len();
        let width = observed + circuit.latches().len();
        Ok(Tracer { aig, rails, resident, state, observed, width, cycles_done: 0 })
    }
}

/// A trace under way on the GPU.
pub struct Tracer<'a> {
    aig: &'a Aig,
    rails: Rails,
    resident: Resident<'a>,
    state: Vec<Trit>,
    /// A cycle comes back as `width` bits: so many observed ones, then the next state.
    observed: usize,
    width: usize,
    cycles_done: u64,
}

impl Tracer<'_> {
    /// Runs the next cycles in one launch.
    pub fn advance(&mut self, inputs: &[&[Trit]]) -> Result<Vec<Cycle>> {
        let rails = self.rails;
        let given: Vec<_> =
            inputs.iter().flat_map(|cycle| rails.encode(cycle)).map(u8::from).collect();
        let first = self.cycles_done;
        self.cycles_done += inputs.len() as u64;
        let recorded = self.resident.advance(first..self.cycles_done, Some(&given))?;
        let decode = |bits: &[u8]| rails.decode(bits.iter().map(|&bit| bit == 1));
        let cycle = |(number, inputs): (usize, &&[Trit])| {
            let row = &recorded[number * self.width..][..self.width];
            let (observed, next) = row.split_at(self.observed);
            let next = decode(next);
            let state = std::mem::replace(&mut self.state, next.clone());
            Cycle::of(self.aig, inputs, &decode(observed), [state, next])
        };
        Ok(inputs.iter().enumerate().map(cycle).collect())
    }
}
