//! Random stimuli and their signature, defined so that any engine can compute any part of either.
//!
//! Patterns go 32 to a word, and a word's number is its *lane*. Every (cycle, signal, lane) has a
//! pseudo-random word. For an input that is its value. For an output or a last state it is a
//! weight, and the signature comes from the weighted sum. `cuda/random.cuh` is the same in CUDA.

use std::borrow::Cow;
use std::fmt;

use gatesmith_frontend::aiger::{Aig, Cycle, Stimulus, Trit};
use gatesmith_sim::{Result, SimError};
use serde::Serialize;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Independent random stimuli. Each starts from reset, with zero in uninitialised latches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RandomRun {
    /// How long each stimulus is.
    pub cycles: u64,
    /// How many stimuli there are.
    pub patterns: u64,
    /// What they all follow from.
    pub seed: u64,
}

/// A digest of every observed bit of every cycle of a [`RandomRun`], and of the last states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature(pub u64);

/// How a [`RandomRun`] came out.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The time to make the stimuli, simulate them and take the signature.
    pub seconds: f64,
    /// The time before that, to compile the circuit.
    pub compile_seconds: f64,
    /// How much of the run, from 0 to 1, was done by machine code made for the circuit.
    pub compiled_share: f64,
    /// The same on every engine.
    pub signature: Signature,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

// Text, since many JSON readers round a number past 53 bits.
impl Serialize for Signature {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// SplitMix64's finaliser.
#[inline(always)]
fn scramble(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// The source of the words of one cycle, or of one signal in one cycle.
///
/// Signals count through the inputs, the observed literals and the latches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Key(u64);

impl Key {
    #[inline(always)]
    pub(crate) fn at(self, index: u64) -> Self {
        Self(scramble(self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN))))
    }

    /// Only 32-bit arithmetic, which vector units and GPUs do well.
    #[inline(always)]
    pub(crate) fn word(self, lane: u32) -> u32 {
        let mut x = lane.wrapping_mul((GOLDEN >> 32) as u32).wrapping_add(self.0 as u32);
        x = (x ^ x >> 16).wrapping_mul(0x21f0_aaad);
        x = (x ^ x >> 15 ^ (self.0 >> 32) as u32).wrapping_mul(0x735a_2d97);
        x ^ x >> 15
    }

    /// What a word adds to the sum. Its weight is odd, so that every bit counts.
    #[inline(always)]
    pub(crate) fn term(self, lane: u32, word: u32) -> u64 {
        u64::from(word) * u64::from(self.word(lane) | 1)
    }
}

impl RandomRun {
    /// The most patterns in a run.
    pub const MAX_PATTERNS: u64 = 1 << 36;

    /// The most cycles in a run.
    pub const MAX_CYCLES: u64 = 1 << 32;

    /// `patterns` stimuli of `cycles` cycles, with seed 1.
    pub fn new(cycles: u64, patterns: u64) -> Self {
        Self { cycles, patterns, seed: 1 }
    }

    /// The same with another seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// One of its stimuli, counted from 0, to replay as a trace.
    pub fn stimulus(&self, aig: &Aig, pattern: u64) -> Stimulus {
        let lane = (pattern / 32) as u32;
        let bit = pattern % 32;
        Stimulus::from_fn(aig.inputs(), self.cycles as usize, |cycle, input| {
            self.key(cycle as u64).at(input as u64).word(lane) >> bit & 1 == 1
        })
    }

    /// The signature that another engine gives. `traces` is called with up to `group` stimuli at
    /// a time, and returns the cycles of each.
    pub fn signature_by<E>(
        &self,
        aig: &Aig,
        group: usize,
        mut traces: impl FnMut(&[Stimulus]) -> Result<Vec<Vec<Cycle>>, E>,
    ) -> Result<Signature, E> {
        let initial = aig.initial_state(Trit::Zero);
        let mut sum = 0u64;
        let first_latch = aig.inputs() + aig.observed().len();
        for first in (0..self.patterns).step_by(group.max(1)) {
            let patterns = (first..self.patterns).take(group.max(1));
            let stimuli: Vec<_> =
                patterns.clone().map(|pattern| self.stimulus(aig, pattern)).collect();
            for (pattern, trace) in patterns.zip(traces(&stimuli)?) {
                let mut add = |cycle: u64, first_signal: usize, values: &[Trit]| {
                    for (signal, &value) in (first_signal as u64..).zip(values) {
                        let word = u32::from(value == Trit::One) << (pattern % 32);
                        let term = self.key(cycle).at(signal).term((pattern / 32) as u32, word);
                        sum = sum.wrapping_add(term);
                    }
                };
                for (number, cycle) in (0..).zip(&trace) {
                    add(number, aig.inputs(), &cycle.observed());
                }
                let last_state = trace.last().map_or(&initial, |cycle| &cycle.next_state);
                add(self.cycles, first_latch, last_state);
            }
        }
        Ok(self.signature_of_sum(sum))
    }

    /// Fails unless it and the circuit are within the limits.
    #[doc(hidden)]
    pub fn check(&self, aig: &Aig) -> Result<()> {
        if self.cycles > Self::MAX_CYCLES || !(1..=Self::MAX_PATTERNS).contains(&self.patterns) {
            let cycles = Self::MAX_CYCLES;
            let patterns = Self::MAX_PATTERNS;
            let limits = format!("a run has up to {cycles} cycles, of 1 to {patterns} patterns");
            return Err(SimError::Misuse(limits));
        }
        super::check_size(aig)
    }

    /// What an engine runs from constants, for the signature of `aig`. The latch that this may
    /// add comes last and ends low, so it adds nothing to the sum.
    pub(super) fn circuit<'a>(&self, aig: &'a Aig) -> Cow<'a, Aig> {
        if self.cycles == 0 { Cow::Borrowed(aig) } else { aig.with_constant_resets() }
    }

    /// The last states belong to the cycle after the last.
    #[inline(always)]
    pub(super) fn key(&self, cycle: u64) -> Key {
        Key(scramble(self.seed)).at(cycle)
    }

    /// The bits of a lane that are patterns of this run.
    pub(super) fn mask(&self, lane: u32) -> u32 {
        ((1u64 << self.patterns.saturating_sub(32 * u64::from(lane)).min(32)) - 1) as u32
    }

    pub(super) fn signature_of_sum(&self, sum: u64) -> Signature {
        Signature(self.key(self.cycles).at(sum).0)
    }
}
