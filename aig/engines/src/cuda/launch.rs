//! Copies a plan to the GPU and runs its kernel.
#![allow(unsafe_code)]

use std::ops::Range;

use cudarc::driver::{CudaFunction, CudaSlice, PushKernelArg};
use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::Result;

use super::clusters::Clusters;
use super::device::{Device, Fields, failed, grid};
use super::steps::Steps;
use super::wave::{Slice, Waves};
use crate::RandomRun;

/// As in `clusters.cu`.
const CLUSTER_THREADS: usize = 512;

/// `Run` of `random.cuh`.
pub(crate) fn describe(aig: &Aig, run: RandomRun) -> Fields<6> {
    let inputs = aig.inputs() as u64;
    let observed = aig.observed().len() as u64;
    let latches = aig.latches().len() as u64;
    Fields([run.seed, run.cycles, run.patterns, inputs, observed, latches])
}

/// A circuit's steps on the GPU.
pub(crate) struct Interpreter {
    plan: Steps,
    kernel: CudaFunction,
    code: CudaSlice<u32>,
    signals: CudaSlice<u32>,
    /// The most blocks in a launch, each of which has its slots in `far`.
    blocks: usize,
    far: CudaSlice<u32>,
}

/// A job is one block's lanes, for one cycle if the circuit has no latches and else for all.
fn jobs(plan: &Steps, waves: &Waves, lanes: u64, cycles: u64) -> u64 {
    lanes.div_ceil(4 * plan.parts as u64) * if waves.latches == 0 { cycles } else { 1 }
}

impl Interpreter {
    pub(crate) fn new(waves: &Waves, plan: Steps) -> Result<Self> {
        let device = waves.device;
        let kernel = device.kernel(match (plan.near, plan.far) {
            (0, _) => "plain_steps",
            (_, 0) => "near_steps",
            _ => "far_steps",
        })?;
        let code = device.upload(plan.code.as_flattened())?;
        let signals = device.upload(&plan.signals)?;
        let threads = (plan.parts * plan.ways) as u32;
        let resident = kernel.occupancy_max_active_blocks_per_multiprocessor(
            threads,
            plan.shared_bytes(),
            None,
        );
        let resident = resident.map_err(failed)? as usize * device.gpu.multiprocessors;
        let far_words = 4 * plan.parts * plan.far as usize;
        let most = resident.min(device.free_bytes()? / 8 * 7 / (4 * far_words).max(1)).max(1);
        let lanes = waves.run.patterns.div_ceil(32);
        let blocks = jobs(&plan, waves, lanes, waves.run.cycles).clamp(1, most as u64) as usize;
        Ok(Self { plan, kernel, code, signals, blocks, far: device.zeros(blocks * far_words)? })
    }

    /// Starts all of `slice`, and returns its cycles.
    pub(crate) fn advance(&mut self, waves: &mut Waves, slice: Slice) -> Result<u64> {
        let Self { plan, kernel, code, signals, blocks, far } = self;
        let blocks = jobs(plan, waves, slice.lanes, slice.cycles).min(*blocks as u64) as usize;
        let config = grid(blocks, plan.parts * plan.ways, plan.shared_bytes());
        let tile =
            Fields([plan.parts as u64, plan.near.into(), plan.far.into(), plan.steps as u64]);
        let fields = slice.fields();
        let mut arguments = waves.device.stream.launch_builder(kernel);
        arguments.arg(&waves.fields).arg(&fields).arg(&tile).arg(&*code).arg(&*signals);
        arguments.arg(&mut waves.state).arg(far).arg(&mut waves.totals);
        // SAFETY: these are the arguments in `steps.cu`, and each block has all of the plan's slots.
        unsafe { arguments.launch(config) }.map_err(failed)?;
        Ok(slice.cycles)
    }
}

/// A circuit's clusters on the GPU, with its state between launches.
pub(crate) struct Resident<'a> {
    device: &'a Device,
    plan: Clusters,
    run: Fields<6>,
    table: CudaSlice<u32>,
    code: CudaSlice<u32>,
    values: CudaSlice<u32>,
    sum: CudaSlice<u64>,
    lane: u64,
    /// The time in the kernel so far.
    pub seconds: f64,
}

impl<'a> Resident<'a> {
    pub(crate) fn new(
        device: &'a Device,
        aig: &Aig,
        plan: Clusters,
        run: RandomRun,
    ) -> Result<Self> {
        let table = device.upload(plan.table.as_flattened())?;
        let code = device.upload(&plan.code)?;
        let values = device.zeros(2 * plan.bank as usize)?;
        let sum = device.zeros(1)?;
        Ok(Self {
            device,
            plan,
            run: describe(aig, run),
            table,
            code,
            values,
            sum,
            lane: 0,
            seconds: 0.0,
        })
    }

    /// Returns to the first cycle, for the 32 patterns of a lane.
    pub(crate) fn start(&mut self, lane: u64, state: impl Iterator<Item = bool>) -> Result<()> {
        let Fields([.., inputs, observed, _]) = self.run;
        let state: Vec<_> = state.map(|set| u32::from(set).wrapping_neg()).collect();
        self.lane = lane;
        if state.is_empty() {
            return Ok(());
        }
        let mut latches = self.values.slice_mut((inputs + observed) as usize..);
        self.device.stream.memcpy_htod(&state, &mut latches).map_err(failed)
    }

    /// Runs the next cycles. With inputs `given`, a byte each, it returns each cycle's observed
    /// bits and next state. Without, it draws them at random and adds to the sum.
    pub(crate) fn advance(&mut self, cycles: Range<u64>, given: Option<&[u8]>) -> Result<Vec<u8>> {
        let Self { device, plan, run, table, code, values, sum, lane, seconds } = self;
        let Fields([.., patterns, inputs, observed, latches]) = &*run;
        let count = cycles.end - cycles.start;
        assert!(given.is_none_or(|given| given.len() as u64 == count * inputs));
        let mut recorded =
            device.zeros::<u8>(given.map_or(0, |_| count * (observed + latches)) as usize)?;
        let launch = Fields([
            plan.stages as u64,
            plan.bank.into(),
            cycles.start,
            cycles.end,
            *lane,
            given.is_some().into(),
        ]);
        let given = device.upload(given.unwrap_or_default())?;
        let mut arrivals = device.zeros::<u64>(1)?;
        let kernel = device.kernel(match (plan.is_resident, patterns) {
            (true, 1) => "resident_bits",
            (true, _) => "resident_words",
            (false, 1) => "fetched_bits",
            (false, _) => "fetched_words",
        })?;
        let mut arguments = device.stream.launch_builder(&kernel);
        arguments.arg(&*run).arg(&launch).arg(&*table).arg(&*code).arg(values);
        arguments.arg(&given).arg(&mut recorded).arg(&mut arrivals).arg(sum);
        // SAFETY: these are the arguments in `clusters.cu`, sized for the plan and the cycles.
        *seconds += unsafe {
            device.run(&mut arguments, [plan.blocks, CLUSTER_THREADS, plan.shared_bytes()])?
        };
        device.download(&recorded)
    }

    pub(crate) fn sum(&self) -> Result<u64> {
        Ok(self.device.download(&self.sum)?[0])
    }
}
