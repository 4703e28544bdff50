//! The `cpu` engine's side of a [`Runner`](crate::Runner).

use std::sync::Mutex;

use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::{Result, SimError};
use memmap2::MmapMut;
use rayon::prelude::*;

use super::program::Program;
use super::vector::{Job, Vector};
use super::{Cpu, PASSES_WORTH_COMPILING, Vectors, machine, network};
use crate::RandomRun;
use crate::runner::{NEVER, Seen, Span};
use crate::words::Words;

/// Fewer operations than this in a span are done sooner than threads wake.
const WORK_WORTH_SHARING: usize = 1 << 17;

pub(crate) struct Spans {
    vectors: Vectors,
    program: Program,
    drawn: usize,
    gates: usize,
    pool: Option<rayon::ThreadPool>,
    /// Room for the values, for each batch that has been under way at once.
    memories: Mutex<Vec<MmapMut>>,
}

fn failed(cause: impl std::error::Error) -> SimError {
    SimError::Device(format!("cannot start: {cause}"))
}

impl Cpu {
    pub(crate) fn width(&self) -> u64 {
        1024 * self.threads as u64
    }

    pub(crate) fn spans(&self, aig: &Aig, drawn: usize, expected: RandomRun) -> Result<Spans> {
        if !Vectors::available().contains(&self.vectors) {
            return Err(SimError::Device(format!("this processor has no {}", self.vectors)));
        }
        let batches = expected.patterns.div_ceil(512);
        let threads = batches.min(self.threads as u64).max(1);
        let passes = expected.cycles.saturating_mul(batches);
        // A batch is filled before the next is begun, whichever thread has it.
        let patterns = expected.patterns.div_ceil(threads).max(expected.patterns.min(512));
        let patterns = if patterns > 512 { 1024 } else { patterns };
        let compile = || machine::compile(aig, self.vectors, patterns);
        let compiled = (passes / threads >= PASSES_WORTH_COMPILING).then(compile).flatten();
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build();
        Ok(Spans {
            vectors: self.vectors,
            program: compiled.unwrap_or_else(|| Program::new(&network(aig, passes), patterns)),
            drawn,
            gates: aig.variables(),
            pool: (threads > 1).then(pool).transpose().map_err(failed)?,
            memories: Mutex::default(),
        })
    }
}

/// What the batches of a span all write to.
struct Shared<'a> {
    state: &'a mut Words,
    seen: &'a mut Seen,
}

impl Spans {
    pub(crate) fn run(&self, state: &mut Words, span: &Span, seen: &mut Seen) -> Result<()> {
        let batches = state.lanes().div_ceil(self.program.lanes);
        let shared = &Mutex::new(Shared { state, seen });
        let run_batch = |batch: usize| {
            let spare = self.memories.lock().expect("no batch panics").pop();
            let mut memory = spare.map_or_else(|| self.program.memory(), Ok).map_err(failed)?;
            let lane = batch * self.program.lanes;
            let batch = Batch { spans: self, span, shared, lane, memory: &mut memory };
            self.vectors.run(self.program.lanes, batch);
            self.memories.lock().expect("no batch panics").push(memory);
            Ok(())
        };
        match &self.pool {
            Some(pool) if batches * span.len() * self.gates >= WORK_WORTH_SHARING => {
                pool.install(|| (0..batches).into_par_iter().try_for_each(run_batch))
            }
            _ => (0..batches).try_for_each(run_batch),
        }
    }
}

/// One slot's worth of a span's patterns.
struct Batch<'a, 'b> {
    spans: &'a Spans,
    span: &'a Span<'a>,
    shared: &'a Mutex<Shared<'b>>,
    /// Its first, counted from the span's.
    lane: usize,
    memory: &'a mut [u8],
}

impl Job for Batch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector, const LANES: usize>(self, unit: V) {
        let Self { spans, span, shared, lane, memory } = self;
        let program = &spans.program;
        let shared = || shared.lock().expect("no batch panics");
        let (values, _) = bytemuck::cast_slice_mut(memory).as_chunks_mut::<LANES>();
        let run = span.run();
        let masks: [u32; LANES] = std::array::from_fn(|index| run.mask((lane + index) as u32));
        let (drawn, given) = program.inputs.split_at(spans.drawn);
        let mut first = vec![NEVER; program.observed.len()];

        let start = shared();
        for (row, &slot) in program.latches.iter().enumerate() {
            copy(&start.state.row(row)[lane..], &mut values[slot as usize]);
        }
        drop(start);
        for (number, cycle) in span.cycles.clone().enumerate() {
            let cycle = run.key(cycle);
            for (input, &slot) in (0..).zip(drawn) {
                let key = cycle.at(input);
                for (index, word) in values[slot as usize].iter_mut().enumerate() {
                    *word = key.word(span.first_lane.wrapping_add((lane + index) as u32));
                }
            }
            for (row, &slot) in (number * given.len()..).zip(given) {
                match span.given.row(row) {
                    &[for_all] => values[slot as usize] = [for_all; LANES],
                    words => copy(&words[lane..], &mut values[slot as usize]),
                }
            }
            program.code.run(unit, values);
            for (first, &slot) in first.iter_mut().zip(&program.observed) {
                if *first == NEVER
                    && let Some(pattern) = lowest(&values[slot as usize], &masks)
                {
                    *first = (number as u64) << 32 | (32 * lane + pattern) as u64;
                }
            }
            if span.records {
                let recorded = &mut shared().seen.recorded;
                let slots = program.observed.iter().chain(&program.latches);
                for (row, &slot) in (number * (first.len() + program.latches.len())..).zip(slots) {
                    copy(&values[slot as usize], &mut recorded.row_mut(row)[lane..]);
                }
            }
        }
        let mut end = shared();
        for (row, &slot) in program.latches.iter().enumerate() {
            copy(&values[slot as usize], &mut end.state.row_mut(row)[lane..]);
        }
        for (least, own) in end.seen.first.iter_mut().zip(first) {
            *least = own.min(*least);
        }
    }
}

/// As many words as both have.
#[inline(always)]
fn copy(from: &[u32], to: &mut [u32]) {
    let count = from.len().min(to.len());
    to[..count].copy_from_slice(&from[..count]);
}

/// The first pattern that is high.
#[inline(always)]
fn lowest<const LANES: usize>(words: &[u32; LANES], masks: &[u32; LANES]) -> Option<usize> {
    let mut any = 0;
    for index in 0..LANES {
        any |= words[index] & masks[index];
    }
    if any == 0 {
        return None;
    }
    let index = (0..LANES).find(|&index| words[index] & masks[index] != 0)?;
    Some(32 * index + words[index].trailing_zeros() as usize)
}
