//! The `cpu` engine.

mod batch;
mod functions;
mod jobs;
mod kernel;
mod machine;
mod program;
mod runs;
pub(crate) mod spans;
mod vector;

use std::time::Instant;

use gatesmith_frontend::aiger::plan::Network;
use gatesmith_frontend::aiger::{Aig, Cycle, Outline, Stimulus, Trit};
use gatesmith_sim::{Result, SimError};

use super::rails::Rails;
use super::{Outcome, RandomRun, pace};
use jobs::Jobs;
use program::{Body, Program};
pub use vector::Vectors;

/// Below this many passes over a circuit, fusing its gates takes longer than it saves.
const PASSES_WORTH_FUSING: u64 = 512;
/// Below this many on each thread, so does making machine code.
const PASSES_WORTH_COMPILING: u64 = 2048;
/// About how many gates a thread evaluates before it looks for more work.
const GATES_PER_JOB: u64 = 1 << 22;

/// Simulates on this processor: one instruction does two or three gates, for up to 512 patterns.
#[derive(Debug, Clone, Copy)]
pub struct Cpu {
    vectors: Vectors,
    threads: usize,
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

fn network(aig: &Aig, passes: u64) -> Network {
    if passes < PASSES_WORTH_FUSING { Network::plain(aig) } else { Network::fused(aig) }
}

impl Cpu {
    /// With the widest vectors that the processor has, and a thread for each of its cores.
    pub fn new() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { vectors: Vectors::available()[0], threads }
    }

    /// Uses other vectors, which must be among those [available](Vectors::available).
    pub fn vectors(self, vectors: Vectors) -> Self {
        Self { vectors, ..self }
    }

    /// Uses up to so many threads.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Runs random stimuli.
    pub fn random(&self, aig: &Aig, run: RandomRun) -> Result<Outcome> {
        run.check(aig)?;
        if !Vectors::available().contains(&self.vectors) {
            return Err(SimError::Device(format!("this processor has no {}", self.vectors)));
        }
        let start = Instant::now();
        let aig = &*run.circuit(aig);
        // With no latches, cycles are as independent as patterns, and threads share those out.
        let has_latches = !aig.latches().is_empty();
        let span =
            if has_latches { run.cycles } else { GATES_PER_JOB / (1 + aig.gates().len() as u64) };
        let program = self.program(aig, run);
        let compile_seconds = start.elapsed().as_secs_f64();

        let jobs = Jobs::new(&program, run, span.max(1));
        let failed =
            |cause: &dyn std::error::Error| SimError::Device(format!("cannot start: {cause}"));
        let threads = jobs.count().min(self.threads as u64) as usize;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| failed(&error))?;
        let start = Instant::now();
        let mut sum = 0u64;
        for part in pool.broadcast(|_| jobs.work(self.vectors)) {
            sum = sum.wrapping_add(part.map_err(|error| failed(&error))?);
        }
        let signature = run.signature_of_sum(sum);
        let seconds = start.elapsed().as_secs_f64();
        let compiled_share = f64::from(matches!(program.code, Body::Machine(_)));
        Ok(Outcome { signature, seconds, compile_seconds, compiled_share })
    }

    fn program(&self, aig: &Aig, run: RandomRun) -> Program {
        let batches = run.patterns.div_ceil(512);
        let passes = run.cycles * batches;
        let threads = self.threads as u64;
        let (busy, patterns) = match aig.latches() {
            [] => (threads, run.patterns),
            _ => (threads.min(batches), run.patterns.div_ceil(threads)),
        };
        let compile = || machine::compile(aig, self.vectors, patterns);
        let compiled = (passes / busy >= PASSES_WORTH_COMPILING).then(compile).flatten();
        compiled.unwrap_or_else(|| Program::new(&network(aig, passes), patterns))
    }

    /// Whether a recent GPU should finish `run` sooner, with the time that it takes to start. This
    /// is a guess from the circuit's size and depth, and looks for no GPU.
    pub fn is_slower_than_gpu(&self, aig: &Aig, run: RandomRun) -> bool {
        pace::on_cpu(aig, run, self.threads) > pace::on_gpu(aig, run)
    }

    /// The cycles of one stimulus, in three-valued logic, as [`Evaluator`] gives them.
    ///
    /// [`Evaluator`]: gatesmith_frontend::aiger::Evaluator
    pub fn trace<'a>(
        &self,
        aig: &'a Aig,
        stimulus: &'a Stimulus,
        uninitialized: Trit,
    ) -> Result<impl Iterator<Item = Cycle> + use<'a>> {
        Ok(stimulus.cycles().map(self.tracer(aig, stimulus.outline(), uninitialized)?))
    }

    /// The same for a stimulus that comes a cycle at a time.
    #[doc(hidden)]
    pub fn tracer<'a>(
        &self,
        aig: &'a Aig,
        stimulus: &Outline,
        uninitialized: Trit,
    ) -> Result<impl FnMut(&[Trit]) -> Cycle + use<'a>> {
        let (rails, mut state) = Rails::start(aig, stimulus, uninitialized)?;
        let program = Program::new(&network(&rails.circuit(aig), stimulus.cycles as u64), 1);
        let mut values = vec![[0]; program.slots];
        let write = move |values: &mut [[u32; 1]], slots: &[u32], trits: &[Trit]| {
            for (&slot, bit) in slots.iter().zip(rails.encode(trits)) {
                values[slot as usize] = [bit.into()];
            }
        };
        write(&mut values, &program.latches, &state);
        let step = move |inputs: &[Trit]| {
            write(&mut values, &program.inputs, inputs);
            program.code.run(vector::SCALAR, &mut values);
            let [observed, next] = [&program.observed, &program.latches].map(|slots| {
                rails.decode(slots.iter().map(|&slot| values[slot as usize][0] & 1 == 1))
            });
            let before = std::mem::replace(&mut state, next.clone());
            Cycle::of(aig, inputs, &observed, [before, next])
        };
        // Boxed, so that the inner loops are compiled here and not in each caller's crate.
        Ok(Box::new(step) as Box<dyn FnMut(&[Trit]) -> Cycle + Send>)
    }
}
