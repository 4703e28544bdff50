//! The `cuda` engine.

pub(crate) mod clusters;
mod compile;
mod device;
mod launch;
pub(crate) mod spans;
pub(crate) mod steps;
pub(crate) mod tile;

use std::time::Instant;

use gatesmith_frontend::aiger::plan::Network;
use gatesmith_frontend::aiger::{Aig, Cycle, Outline, Stimulus, Trit};
use gatesmith_sim::Result;

use super::rails::Rails;
use super::{Outcome, RandomRun};
use clusters::Clusters;
use device::Device;
use launch::{Resident, run_steps};
use steps::Steps;

/// About how much of a trace comes back from the GPU at a time.
const TRACE_BYTES: usize = 1 << 24;

/// Simulates on the first NVIDIA GPU that `CUDA_VISIBLE_DEVICES` allows.
#[derive(Debug)]
pub struct Cuda {
    device: Device,
}

impl Cuda {
    /// Finds the GPU and compiles the kernels for it. The error says what is missing.
    pub fn open() -> Result<Self> {
        Ok(Self { device: Device::open()? })
    }

    /// The GPU's name.
    pub fn name(&self) -> &str {
        &self.device.name
    }

    /// Runs random stimuli. Blocks share out the patterns or, if those are few, the circuit.
    pub fn random(&self, aig: &Aig, run: RandomRun) -> Result<Outcome> {
        self.timed(aig, run, |aig| {
            let network = Network::fused(aig);
            let lanes = run.patterns.div_ceil(32);
            if !tile::favours_clusters(&network, lanes) {
                return run_steps(&self.device, aig, &Steps::new(&network, self.device.gpu), run);
            }
            let mut resident =
                Resident::new(&self.device, aig, Clusters::new(&network, self.device.gpu), run)?;
            for lane in 0..lanes {
                resident.start(lane, network.initial.iter().copied())?;
                resident.advance(0..run.cycles, None)?;
            }
            Ok((resident.sum()?, resident.seconds))
        })
    }

    /// The same on a plain kernel, which keeps every gate's value in global memory.
    #[doc(hidden)]
    pub fn random_on_yardstick(&self, aig: &Aig, run: RandomRun) -> Result<Outcome> {
        self.timed(aig, run, |aig| run_steps(&self.device, aig, &Steps::plain(aig), run))
    }

    /// `job` returns the signature's sum and the kernel's seconds.
    fn timed(
        &self,
        aig: &Aig,
        run: RandomRun,
        job: impl FnOnce(&Aig) -> Result<(u64, f64)>,
    ) -> Result<Outcome> {
        run.check(aig)?;
        let start = Instant::now();
        let (sum, seconds) = job(&run.circuit(aig))?;
        let compile_seconds = start.elapsed().as_secs_f64() - seconds;
        Ok(Outcome { signature: run.signature_of_sum(sum), seconds, compile_seconds })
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
