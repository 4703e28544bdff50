//! Compiles a circuit's pieces, and launches them.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::{CudaFunction, CudaSlice, PushKernelArg};
use gatesmith_frontend::aiger::Aig;
use gatesmith_frontend::aiger::plan::Network;
use gatesmith_sim::Result;
use rayon::prelude::*;

use super::cache::Receipt;
use super::device::{Device, failed, grid};
use super::pieces::{Pieces, Target};
use super::wave::{Slice, TILE, Waves, threads_with};
use crate::{RandomRun, pace};

/// The lines are in order already, and a higher level takes over twice as long to gain nothing.
const OPTIONS: &[&str] = &["--ptxas-options=-O1"];
/// About how many keys are made at a time.
const KEYS: usize = 1 << 22;
const KEY_THREADS: usize = 256;

/// A kernel for each piece of a plan.
pub(crate) struct Kernels {
    plan: Pieces,
    pieces: Vec<CudaFunction>,
    /// The inputs and the observed literals.
    signals: usize,
}

/// A circuit to compile for a run.
pub(crate) struct Commission<'a> {
    device: &'a Device,
    pub network: &'a Network,
    target: Target,
    pub receipt: Receipt,
}

impl<'a> Commission<'a> {
    pub(crate) fn new(device: &'a Device, aig: &Aig, network: &'a Network, run: RandomRun) -> Self {
        let Device { gpu, cache_bytes, .. } = *device;
        let warps = pace::warps(network, gpu, run).ceil().clamp(1.0, 8.0) as usize;
        let target = Target { gpu, cache_bytes, warps };
        let recipe = format!("{:?} for {} as {target:?}", device.compiler.version, device.name);
        Self { device, network, target, receipt: Receipt::new(None, &recipe, aig) }
    }

    /// It gives up between two pieces unless it `is_wanted`.
    pub(crate) fn compile(&self, is_wanted: &AtomicBool) -> Result<Option<Kernels>> {
        let plan = Pieces::new(self.network, self.target);
        let compile = |piece| {
            let compile = || self.device.compile(&plan.source(piece), OPTIONS, "piece");
            is_wanted.load(Ordering::Relaxed).then(compile).transpose()
        };
        let pieces: Result<Option<_>> = (0..plan.count()).into_par_iter().map(compile).collect();
        let Some(pieces) = pieces? else { return Ok(None) };
        self.receipt.write();
        let signals = self.network.inputs().len() + self.network.observed.len();
        Ok(Some(Kernels { plan, pieces, signals }))
    }
}

/// The kernels with their memory.
pub(crate) struct Compiled {
    kernels: Kernels,
    make_keys: CudaFunction,
    /// The most threads in a launch: whole tiles.
    threads: usize,
    far: CudaSlice<u32>,
    /// The most cycles in a launch.
    cycles: usize,
    keys: CudaSlice<u64>,
}

impl Compiled {
    pub(crate) fn new(waves: &Waves, kernels: Kernels) -> Result<Self> {
        let device = waves.device;
        let far = kernels.plan.far as usize;
        let cycles = KEYS.div_ceil(kernels.signals.max(1)).min(waves.run.cycles as usize);
        let wanted = if waves.latches == 0 { waves.lanes * cycles } else { waves.lanes };
        let threads = threads_with(device, far, 0.5)?.min(wanted);
        Ok(Self {
            make_keys: device.kernel("make_keys")?,
            threads,
            far: device.zeros(threads * far)?,
            cycles,
            keys: device.zeros(cycles * kernels.signals)?,
            kernels,
        })
    }

    /// Starts the first cycles of `slice`, and returns how many.
    pub(crate) fn advance(&mut self, waves: &mut Waves, slice: Slice) -> Result<u64> {
        // With no latches, cycles are as independent as patterns, and go side by side.
        let abreast = if waves.latches == 0 { self.threads as u64 / slice.lanes } else { 1 }.max(1);
        let most = if self.kernels.pieces.len() == 1 { u64::MAX } else { abreast };
        let slice = Slice { cycles: slice.cycles.min(most).min(self.cycles as u64), ..slice };
        self.make_keys(waves, slice)?;
        for skipped in (0..slice.lanes).step_by(self.threads) {
            let lanes = (slice.lanes - skipped).min(self.threads as u64);
            let part = Slice { first_lane: slice.first_lane + skipped, lanes, ..slice };
            self.launch(waves, part, skipped as usize, slice.cycles.div_ceil(abreast))?;
        }
        Ok(slice.cycles)
    }

    fn make_keys(&mut self, waves: &Waves, slice: Slice) -> Result<()> {
        let keys = slice.cycles as usize * self.kernels.signals;
        let config = grid(keys.div_ceil(KEY_THREADS).max(1), KEY_THREADS, 0);
        let slice = slice.fields();
        let mut arguments = waves.device.stream.launch_builder(&self.make_keys);
        arguments.arg(&waves.fields).arg(&slice).arg(&mut self.keys);
        // SAFETY: these are the arguments in `slice.cu`, with room for the keys of so many cycles.
        unsafe { arguments.launch(config) }.map(drop).map_err(failed)
    }

    /// Each thread takes `span` cycles of a lane. The wave has `skipped` lanes before the slice's.
    fn launch(&mut self, waves: &mut Waves, slice: Slice, skipped: usize, span: u64) -> Result<()> {
        let Kernels { plan, pieces, .. } = &self.kernels;
        let threads = (slice.lanes * slice.cycles.div_ceil(span)) as usize;
        assert!(threads <= self.threads && skipped.is_multiple_of(TILE));
        let block = plan.shape.threads;
        let config = grid(threads.div_ceil(block), block, plan.shared_bytes());
        let slice = slice.fields();
        let span = span as u32;
        let mut state = waves.state.slice_mut(skipped * waves.latches..);
        for piece in pieces {
            let mut arguments = waves.device.stream.launch_builder(piece);
            arguments.arg(&waves.fields).arg(&slice).arg(&span).arg(&self.keys);
            arguments.arg(&mut state).arg(&mut self.far).arg(&mut waves.totals);
            // SAFETY: these are the arguments in `piece.cu`. Each thread has all of the plan's
            // words, and the keys of the slice's cycles are made.
            unsafe { arguments.launch(config) }.map_err(failed)?;
        }
        Ok(())
    }
}
