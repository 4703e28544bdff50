//! What a design's nets did in a sample of its cycles. Only speed depends on it.

use gatesmith_dsl::netlist::Op;

use super::graph::Word;
use super::lower::Lowered;
use super::regions::Condition;
use crate::native::interpreter::{Interpreter, Slot};

/// A bit for each cycle of the sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Cycles(u128);

impl Cycles {
    pub(super) const ALL: Self = Self(u128::MAX);

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn others(self) -> Self {
        Self(!self.0)
    }

    /// From 0 to 1.
    pub(super) fn share(self) -> f32 {
        self.0.count_ones() as f32 / u128::BITS as f32
    }

    fn push(&mut self, is_among: bool) {
        self.0 = self.0 << 1 | u128::from(is_among);
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct History {
    /// Since the cycle before.
    pub changed: Cycles,
    pub not_zero: Cycles,
}

/// Looks at the interpreter's words in each cycle.
pub(super) struct Sampler {
    /// By node.
    slots: Vec<Slot>,
    cycles: u64,
    /// The words of the last cycle, if this one is to be sampled.
    before: Vec<u64>,
    /// For each word.
    histories: Vec<History>,
}

impl Sampler {
    /// It takes one cycle in so many, which few loops of hardware keep step with.
    const SPACING: u64 = 3;
    pub(super) const CYCLES: u64 = Self::SPACING * u128::BITS as u64;

    /// In the cycles that a short sample lacks, nothing changes, and each word is zero half the time.
    pub(super) fn new(interpreter: &Interpreter) -> Self {
        let slots = interpreter.slots().to_vec();
        let count = slots.iter().map(|slot| slot.words().end).max().unwrap_or(0);
        let unknown = History { changed: Cycles(0), not_zero: Cycles(u128::MAX / 3) };
        Self { slots, cycles: 0, before: Vec::new(), histories: vec![unknown; count] }
    }

    pub(super) fn look(&mut self, words: &[u64]) {
        let pairs = self.before.drain(..).zip(words);
        for (history, (before, &now)) in self.histories.iter_mut().zip(pairs) {
            history.changed.push(before != now);
            history.not_zero.push(now != 0);
        }
        if self.cycles.is_multiple_of(Self::SPACING) {
            self.before.extend(words);
        }
        self.cycles += 1;
    }
}

/// The history of each word that stands for a net.
pub(super) struct Profile(Vec<Option<History>>);

impl Profile {
    pub(super) fn new(lowered: &mut Lowered, sampler: &Sampler) -> Self {
        let flat = &lowered.design.flat;
        let mut profile = Self(Vec::new());
        for &id in &flat.sorted {
            // The interpreter leaves out some inversions.
            if let Op::Not(_) | Op::Pass(_) = flat.nodes[id.index()].op {
                continue;
            }
            for (index, place) in sampler.slots[id.index()].words().enumerate() {
                let history = sampler.histories[place];
                let word = lowered.value(id)[index];
                profile.set(word, history);
                if lowered.graph.is_bit(word) {
                    let Condition { word, holds } = lowered.graph.condition(word);
                    let not_zero = if holds { history.not_zero } else { history.not_zero.others() };
                    if profile.of(word).is_none() {
                        profile.set(word, History { not_zero, ..history });
                    }
                }
            }
        }
        profile
    }

    pub(super) fn set(&mut self, word: Word, history: History) {
        self.0.resize(self.0.len().max(word.index() + 1), None);
        self.0[word.index()] = Some(history);
    }

    pub(super) fn of(&self, word: Word) -> Option<History> {
        self.0.get(word.index()).copied().flatten()
    }

    pub(super) fn when(&self, condition: Condition) -> Option<Cycles> {
        let not_zero = self.of(condition.word)?.not_zero;
        Some(if condition.holds { not_zero } else { not_zero.others() })
    }
}
