//! The `cuda` engine's side of a [`Runner`](crate::Runner).
#![allow(unsafe_code)]

use cudarc::driver::{CudaFunction, CudaSlice, DeviceRepr, PushKernelArg};
use gatesmith_frontend::aiger::Aig;
use gatesmith_frontend::aiger::plan::Network;
use gatesmith_sim::Result;

use super::Cuda;
use super::device::{Device, Fields, failed};
use super::steps::Steps;
use crate::runner::{Seen, Span};
use crate::words::Words;

pub(crate) struct Spans<'a> {
    device: &'a Device,
    kernel: CudaFunction,
    plan: Steps,
    code: CudaSlice<u32>,
    signals: CudaSlice<u32>,
    inputs: u64,
    drawn: u64,
}

impl Cuda {
    pub(crate) fn spans(&self, aig: &Aig, drawn: usize) -> Result<Spans<'_>> {
        let device = &self.device;
        let plan = Steps::new(&Network::fused(aig), device.gpu);
        Ok(Spans {
            device,
            kernel: device.kernel(if plan.far == 0 { "near_span" } else { "far_span" })?,
            code: device.upload(plan.code.as_flattened())?,
            signals: device.upload(&plan.signals)?,
            plan,
            inputs: aig.inputs() as u64,
            drawn: drawn as u64,
        })
    }
}

impl Spans<'_> {
    pub(crate) fn run(&self, state: &mut Words, span: &Span, seen: &mut Seen) -> Result<()> {
        let Self { device, plan, .. } = self;
        let given = device.upload(&span.given.words)?;
        let mut latches = device.upload(&state.words)?;
        let mut first = device.upload(&seen.first)?;
        let mut recorded = device.zeros::<u32>(seen.recorded.words.len())?;
        let blocks = self.blocks(state.lanes())?;
        let mut far = device.zeros::<u32>(blocks * self.far_words())?;

        let cycles = span.len() as u64;
        let observed = seen.first.len() as u64;
        let run =
            Fields([span.seed, cycles, span.patterns, self.inputs, observed, state.rows() as u64]);
        let tile =
            Fields([plan.parts as u64, plan.near.into(), plan.far.into(), plan.steps as u64]);
        let fields = Fields([
            span.first_lane.into(),
            span.cycles.start,
            state.lanes() as u64,
            span.given.lanes() as u64,
            self.drawn,
            span.records.into(),
        ]);
        let mut arguments = device.stream.launch_builder(&self.kernel);
        arguments.arg(&run).arg(&tile).arg(&fields).arg(&self.code).arg(&self.signals).arg(&given);
        arguments.arg(&mut far).arg(&mut latches).arg(&mut first).arg(&mut recorded);
        let shape = [blocks, plan.parts * plan.ways, plan.shared_bytes()];
        // SAFETY: these are the arguments in `spans.cu`, whose sizes `Runner::run` has checked.
        unsafe { device.run(&mut arguments, shape)? };
        self.fetch(&latches, &mut state.words)?;
        self.fetch(&first, &mut seen.first)?;
        self.fetch(&recorded, &mut seen.recorded.words)
    }

    fn far_words(&self) -> usize {
        4 * self.plan.parts * self.plan.far as usize
    }

    /// One for each batch of lanes, as far as they can be resident and have their far slots.
    fn blocks(&self, lanes: usize) -> Result<usize> {
        let Self { device, kernel, plan, .. } = self;
        let threads = (plan.parts * plan.ways) as u32;
        let each = kernel.occupancy_max_active_blocks_per_multiprocessor(
            threads,
            plan.shared_bytes(),
            None,
        );
        let resident = each.map_err(failed)? as usize * device.gpu.multiprocessors;
        let with_room = device.free_bytes()? / 8 * 7 / (4 * self.far_words()).max(1);
        Ok(lanes.div_ceil(4 * plan.parts).min(resident).min(with_room).max(1))
    }

    /// What is empty here has one item on the GPU.
    fn fetch<T: DeviceRepr>(&self, from: &CudaSlice<T>, to: &mut [T]) -> Result<()> {
        if to.is_empty() {
            Ok(())
        } else {
            self.device.stream.memcpy_dtoh(from, to).map_err(failed)
        }
    }
}
