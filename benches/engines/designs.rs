//! The hardware that the workloads put around their designs.

use gatesmith::designs::align::Aligner;
use gatesmith::designs::dae::Dae;
use gatesmith::designs::memory::{AxiLite, Backdoor, MemoryModel, PortShape, Timing};
use gatesmith::prelude::*;

/// Stages of 16-bit adds and maxima.
pub(crate) struct Pipeline {
    pub stages: u32,
}

#[derive(Clone, Copy, Bundle)]
pub(crate) struct PipelineIo {
    #[input]
    pub word: Sig,
    pub result: Sig,
}

impl Design for Pipeline {
    type Io = PipelineIo;

    fn io(&self) -> PipelineIo {
        PipelineIo { word: bits(16), result: bits(16) }
    }

    fn build(&self, m: &Module, io: PipelineIo) {
        let stage = |before: Sig, index: u32| {
            let held = m.reg(bits(16)).reset(0);
            held.next((before + (index * 997 + 1)).max(held ^ io.word));
            held
        };
        io.result.drive((0..self.stages).fold(io.word, stage));
    }
}

/// Up to 32 random bits, which are new after each cycle in which they are `taken`.
fn noise(m: &Module, width: u32, seed: u64, taken: Sig) -> Sig {
    let state = m.reg(bits(64)).reset(seed).enable(taken);
    state.next(state * 6_364_136_223_846_793_005u64 + 1);
    state.bits(64 - width..)
}

/// A word that depends on each `value` for which `is_valid` was high.
fn signature(m: &Module, value: Sig, is_valid: Sig) -> Sig {
    let sum = m.reg(bits(64)).reset(0).enable(is_valid);
    sum.next(sum * 31 + value.extend(64));
    sum
}

/// A pipeline with random words.
pub(crate) struct FedPipeline(pub Pipeline);

impl Design for FedPipeline {
    type Io = Sig;

    fn io(&self) -> Sig {
        bits(64)
    }

    fn build(&self, m: &Module, output: Sig) {
        let pipeline = m.instance(&self.0);
        pipeline.word.drive(noise(m, 16, 1, lit(1, 1)));
        output.drive(signature(m, pipeline.result, lit(1, 1)));
    }
}

/// An aligner with random pairs of these lengths, without end.
pub(crate) struct FedAligner {
    pub aligner: Aligner,
    pub query_length: u32,
    pub target_length: u32,
}

impl Design for FedAligner {
    type Io = Sig;

    fn io(&self) -> Sig {
        bits(64)
    }

    fn build(&self, m: &Module, output: Sig) {
        let aligner = m.instance(&self.aligner);
        aligner.job.valid.drive(1);
        aligner.job.data.query_length.drive(self.query_length);
        aligner.job.data.target_length.drive(self.target_length);
        for (letters, seed) in [(aligner.query, 1), (aligner.target, 2)] {
            letters.valid.drive(1);
            letters.data.drive(noise(m, letters.data.width(), seed, letters.ready));
        }
        aligner.result.ready.drive(1);
        aligner.job.data.trace.drive(0);
        aligner.directions.inspect(|directions| directions.ready.drive(1));
        output.drive(signature(m, aligner.result.data.pack(), aligner.result.valid));
    }
}

/// Those of a kernel's longest burst.
const LEN_BITS: u32 = 3;

/// A kernel with a model of a DRAM.
pub(crate) struct KernelWithDram {
    pub kernel: Dae,
}

#[derive(Clone, Copy, Bundle)]
pub(crate) struct KernelIo {
    #[flip]
    pub control: AxiLite,
    pub done: Sig,
    pub backdoor: Backdoor,
    /// Of what the kernel stores.
    pub signature: Sig,
}

impl KernelWithDram {
    fn memory(&self) -> MemoryModel {
        let bus = self.kernel.io().memory;
        let shape = PortShape::new(bus.ar.data.addr.width(), bus.r.data.data.width());
        MemoryModel::new(shape.with_len_bits(LEN_BITS), 1 << 20, Timing::Dram)
    }
}

impl Design for KernelWithDram {
    type Io = KernelIo;

    fn io(&self) -> KernelIo {
        let backdoor = self.memory().io().backdoor;
        KernelIo { control: self.kernel.io().control, done: bit(), backdoor, signature: bits(64) }
    }

    fn build(&self, m: &Module, io: KernelIo) {
        let kernel = m.instance(&self.kernel);
        let memory = m.instance(&self.memory());
        kernel.control.drive(io.control);
        io.done.drive(kernel.done);
        io.backdoor.drive(memory.backdoor);
        kernel.memory.serve(m, memory.client);
        let stores = kernel.memory.w;
        io.signature.drive(signature(m, stores.data.data.truncate(32), stores.fire()));
    }
}
