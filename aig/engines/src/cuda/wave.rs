//! A run of many patterns, in waves of as many lanes as the GPU has room for.
//!
//! A wave's latches lie in global memory between launches, so any kernel can take the next cycles.
#![allow(unsafe_code)]

use std::time::Instant;

use cudarc::driver::{CudaSlice, LaunchConfig, PushKernelArg};
use gatesmith_frontend::aiger::{Aig, Trit};
use gatesmith_sim::Result;

use super::device::{Device, Fields, failed, grid};
use super::launch::describe;
use crate::RandomRun;

/// As in `slice.cuh`. The words of so many lanes lie side by side.
pub(crate) const TILE: usize = 256;
const TOTALS: usize = 1024;
/// The threads that fill a multiprocessor, if each has all the registers that it may.
const FULL: usize = 256;
/// A wave fills the GPU so many times at most, by when its last, partial filling matters little.
const FILLINGS: usize = 16;

/// Some cycles of some lanes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slice {
    pub first_lane: u64,
    pub lanes: u64,
    pub first_cycle: u64,
    pub cycles: u64,
}

impl Slice {
    /// `Slice` of `slice.cuh`.
    pub(crate) fn fields(self) -> Fields<4> {
        Fields([self.first_lane, self.lanes, self.first_cycle, self.cycles])
    }
}

/// What the kernels of a run share.
pub(crate) struct Waves<'a> {
    pub device: &'a Device,
    pub run: RandomRun,
    pub fields: Fields<6>,
    pub latches: usize,
    /// The lanes in a wave, other than the last: whole tiles.
    pub lanes: usize,
    /// Each latch for each of those lanes.
    pub state: CudaSlice<u32>,
    pub totals: CudaSlice<u64>,
    initial: CudaSlice<u8>,
}

/// How many threads, each with so many `words`, to give a launch that may take a `share` of the
/// free memory. They are whole tiles.
pub(crate) fn threads_with(device: &Device, words: usize, share: f64) -> Result<usize> {
    let filling = FULL * device.gpu.multiprocessors;
    let fitting = (device.free_bytes()? as f64 * share) as usize / (4 * words).max(1);
    let unit = if fitting < filling { TILE } else { filling };
    Ok((fitting / unit * unit).clamp(TILE, FILLINGS * filling))
}

impl<'a> Waves<'a> {
    pub(crate) fn new(device: &'a Device, aig: &Aig, run: RandomRun) -> Result<Self> {
        let latches = aig.latches().len();
        let all_lanes = (run.patterns.div_ceil(32) as usize).next_multiple_of(TILE);
        let lanes = threads_with(device, latches, 0.4)?.min(all_lanes);
        let initial = aig.initial_state(Trit::Zero).into_iter().map(|value| value == Trit::One);
        Ok(Self {
            device,
            run,
            fields: describe(aig, run),
            latches,
            lanes,
            state: device.zeros(lanes * latches)?,
            totals: device.zeros(TOTALS)?,
            initial: device.upload(&Vec::from_iter(initial.map(u8::from)))?,
        })
    }

    /// `advance` starts some of the first cycles of a slice, and returns how many. The result is
    /// the signature's sum, and the seconds.
    pub(crate) fn run(
        mut self,
        mut advance: impl FnMut(&mut Self, Slice) -> Result<u64>,
    ) -> Result<(u64, f64)> {
        let device = self.device;
        let reset_state = device.kernel("reset_state")?;
        let sum_state = device.kernel("sum_state")?;
        let all_lanes = self.run.patterns.div_ceil(32);
        device.wait()?;
        let start = Instant::now();
        for first_lane in (0..all_lanes).step_by(self.lanes) {
            let lanes = (all_lanes - first_lane).min(self.lanes as u64);
            let wave = Slice { first_lane, lanes, first_cycle: 0, cycles: self.run.cycles };
            let over_state = self.over_state(wave);
            let mut arguments = device.stream.launch_builder(&reset_state);
            arguments.arg(&self.fields).arg(&self.initial).arg(&mut self.state);
            // SAFETY: these are the arguments in `slice.cu`, and the state has the wave's tiles.
            unsafe { arguments.launch(over_state) }.map_err(failed)?;

            let mut rest = wave;
            while rest.cycles > 0 {
                let cycles = advance(&mut self, rest)?;
                rest.first_cycle += cycles;
                rest.cycles -= cycles;
            }

            let wave = wave.fields();
            let mut arguments = device.stream.launch_builder(&sum_state);
            arguments.arg(&self.fields).arg(&wave).arg(&self.state).arg(&mut self.totals);
            // SAFETY: as above.
            unsafe { arguments.launch(over_state) }.map_err(failed)?;
        }
        device.wait()?;
        let seconds = start.elapsed().as_secs_f64();
        Ok((device.download(&self.totals)?.into_iter().fold(0, u64::wrapping_add), seconds))
    }

    /// A block for each tile of lanes and share of the latches.
    fn over_state(&self, wave: Slice) -> LaunchConfig {
        let mut config = grid((wave.lanes as usize).div_ceil(TILE), TILE, 0);
        config.grid_dim.1 = self.latches.div_ceil(64).clamp(1, 256) as u32;
        config
    }
}
