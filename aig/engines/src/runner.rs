//! Runs patterns from any state, with inputs that are drawn or given, on either engine.
//!
//! This is all that a search needs of an engine: whatever else it wants, it builds into the circuit.

use std::ops::Range;

use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::Result;

use crate::words::Words;
use crate::{Cpu, Cuda, RandomRun, check_size, cpu, cuda};

/// Either engine. The same work gives the same result on both.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Backend<'a> {
    /// This processor.
    Cpu(Cpu),
    /// A GPU.
    Cuda(&'a Cuda),
}

impl From<Cpu> for Backend<'_> {
    fn from(cpu: Cpu) -> Self {
        Self::Cpu(cpu)
    }
}

impl<'a> From<&'a Cuda> for Backend<'a> {
    fn from(cuda: &'a Cuda) -> Self {
        Self::Cuda(cuda)
    }
}

impl Backend<'_> {
    /// About how many patterns keep it busy.
    #[doc(hidden)]
    pub fn width(self) -> u64 {
        match self {
            Self::Cpu(cpu) => cpu.width(),
            Self::Cuda(_) => 1 << 17,
        }
    }
}

/// Some cycles of some patterns.
pub struct Span<'a> {
    /// Inputs are drawn as in the [`RandomRun`] with this seed, from this lane on.
    pub seed: u64,
    #[allow(missing_docs)]
    pub first_lane: u32,
    /// Fewer than 2³², as the cycles are.
    pub patterns: u64,
    #[allow(missing_docs)]
    pub cycles: Range<u64>,
    /// A row for each cycle and each input that is not drawn. One lane may stand for all.
    pub given: &'a Words,
    /// Whether to fill [`Seen::recorded`].
    pub records: bool,
}

impl Span<'_> {
    pub(crate) fn len(&self) -> usize {
        (self.cycles.end - self.cycles.start) as usize
    }

    pub(crate) fn run(&self) -> RandomRun {
        RandomRun::new(self.cycles.end, self.patterns).seed(self.seed)
    }
}

impl RandomRun {
    /// What an input is in the 32 patterns of a lane.
    #[doc(hidden)]
    #[inline]
    pub fn word(&self, cycle: u64, input: u64, lane: u32) -> u32 {
        self.key(cycle).at(input).word(lane)
    }
}

/// What a span showed.
pub struct Seen {
    /// For each observed literal, the least `cycle << 32 | pattern` at which it is high, both
    /// counted from the span's start, or else [`NEVER`].
    pub(crate) first: Vec<u64>,
    /// For each cycle, a row for each observed literal and then for each next state.
    pub recorded: Words,
}

pub(crate) const NEVER: u64 = u64::MAX;

/// Where an observed literal is first high, counted from the start of the span.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct Hit {
    pub cycle: u64,
    pub pattern: usize,
}

impl Seen {
    /// For each observed literal.
    pub fn hits(&self) -> impl Iterator<Item = Option<Hit>> {
        let hit = |at: u64| Hit { cycle: at >> 32, pattern: at as u32 as usize };
        self.first.iter().map(move |&at| (at != NEVER).then(|| hit(at)))
    }
}

/// A circuit compiled for an engine. Its reset values play no part.
pub struct Runner<'a> {
    compiled: Compiled<'a>,
    given: usize,
    observed: usize,
    latches: usize,
}

enum Compiled<'a> {
    Cpu(Box<cpu::spans::Spans>),
    Cuda(Box<cuda::spans::Spans<'a>>),
}

impl<'a> Runner<'a> {
    /// The first `drawn` inputs are random. `expected` says about how much it will be asked to do.
    pub fn new(backend: Backend<'a>, aig: &Aig, drawn: usize, expected: RandomRun) -> Result<Self> {
        check_size(aig)?;
        let compiled = match backend {
            Backend::Cpu(cpu) => Compiled::Cpu(cpu.spans(aig, drawn, expected)?.into()),
            Backend::Cuda(cuda) => Compiled::Cuda(cuda.spans(aig, drawn)?.into()),
        };
        let given = aig.inputs() - drawn;
        Ok(Self { compiled, given, observed: aig.observed().len(), latches: aig.latches().len() })
    }

    /// Takes `state`, which has a row for each latch, through the span.
    pub fn run(&self, state: &mut Words, span: &Span) -> Result<Seen> {
        let lanes = state.lanes();
        assert!(state.rows() == self.latches && span.patterns.div_ceil(32) == lanes as u64);
        assert!(span.given.rows() == span.len() * self.given);
        assert!(span.given.lanes() == 1 || span.given.lanes() == lanes);
        assert!(span.patterns < 1 << 32 && span.len() < 1 << 32);
        let rows = if span.records { span.len() * (self.observed + self.latches) } else { 0 };
        let recorded = Words::zeros(rows, span.patterns);
        let mut seen = Seen { first: vec![NEVER; self.observed], recorded };
        match &self.compiled {
            Compiled::Cpu(spans) => spans.run(state, span, &mut seen)?,
            Compiled::Cuda(spans) => spans.run(state, span, &mut seen)?,
        }
        Ok(seen)
    }
}
