//! Sorts the direction stream into the passes of each job.

use std::collections::VecDeque;
use std::ops::Range;

use gatesmith_dsl::Packed;

use super::error::Result;
use super::{Aligner, DirectionWord};

/// Words are fetched in batches of up to so many bytes, which the budget does not count.
const BATCH_BYTES: usize = 1 << 14;

/// The directions still to come. Passes overlap, and so do jobs: a word may hold the end of one
/// and the start of the next.
pub(crate) struct Directions {
    layout: Layout,
    /// The most bytes to keep for one job.
    pub budget: usize,
    passes: VecDeque<Pass>,
    /// How many of `passes` have had their first word.
    started: usize,
}

#[derive(Clone, Copy)]
struct Layout {
    pes: usize,
    cell_bits: usize,
    word_bytes: usize,
}

struct Pass {
    /// The target's letters before its first.
    skipped: usize,
    /// The same for the first that its job keeps.
    cut: usize,
    /// The words that it has, has had so far, and drops from its start.
    words: usize,
    seen: usize,
    dropped: usize,
    kept: Vec<u8>,
}

/// The directions of a job's last columns: all of them, unless they exceed the budget.
pub(crate) struct Tile {
    layout: Layout,
    passes: Vec<Pass>,
}

impl Directions {
    pub(crate) fn new(aligner: &Aligner, budget: usize) -> Self {
        let pes = aligner.pes as usize;
        let cell_bits = aligner.widths.direction as usize;
        let layout = Layout { pes, cell_bits, word_bytes: (pes * cell_bits).div_ceil(8) };
        Self { layout, budget, passes: VecDeque::new(), started: 0 }
    }

    /// Notes a traced job that has been sent, by the target's letters in each of its passes.
    pub(crate) fn expect(&mut self, passes: &[Range<usize>]) {
        let Layout { pes, word_bytes, .. } = self.layout;
        let pass = |columns: &Range<usize>, cut: usize| {
            let words = columns.len() + pes;
            let dropped = cut.saturating_sub(columns.start).min(words);
            Pass { skipped: columns.start, cut, words, seen: 0, dropped, kept: Vec::new() }
        };
        let fits = |cut: usize| {
            let passes = passes.iter().map(|columns| pass(columns, cut));
            passes.map(|pass| pass.words - pass.dropped).sum::<usize>() <= self.budget / word_bytes
        };
        let mut cuts = 0..passes[0].end.saturating_sub(pes);
        while !cuts.is_empty() {
            let middle = cuts.start.midpoint(cuts.end);
            cuts = if fits(middle) { cuts.start..middle } else { middle + 1..cuts.end };
        }
        self.passes.extend(passes.iter().map(|columns| pass(columns, cuts.start)));
    }

    /// Asks `next` for so many words at a time, until it has all `passes` of the oldest job.
    pub(crate) fn gather(
        &mut self,
        passes: usize,
        mut next: impl FnMut(usize) -> Result<Vec<Packed<DirectionWord>>>,
    ) -> Result<Tile> {
        let largest_batch = BATCH_BYTES.div_ceil(self.layout.word_bytes.max(64));
        while !self.passes[passes - 1].is_whole() {
            // At least these are still to come, however the passes overlap.
            let last = &self.passes[passes - 1];
            for word in next((last.words - last.seen).min(largest_batch))? {
                self.sort(&word);
            }
        }
        self.started -= passes;
        Ok(Tile { layout: self.layout, passes: self.passes.drain(..passes).collect() })
    }

    fn sort(&mut self, word: &Packed<DirectionWord>) {
        if word.get(|word| word.first) == 1 {
            self.started = (self.started + 1).min(self.passes.len());
        }
        let mut cells = word.get_wide(|word| word.cells).to_bytes_le();
        cells.resize(self.layout.word_bytes, 0);
        // Headers are further apart than the array is long, so it holds two passes at most.
        let open = self.passes.range_mut(self.started.saturating_sub(2)..self.started);
        open.filter(|pass| !pass.is_whole()).for_each(|pass| pass.push(&cells));
    }
}

impl Pass {
    fn is_whole(&self) -> bool {
        self.seen == self.words
    }

    fn push(&mut self, cells: &[u8]) {
        if self.seen == self.dropped {
            self.kept.reserve_exact((self.words - self.dropped) * cells.len());
        }
        if self.seen >= self.dropped {
            self.kept.extend(cells);
        }
        self.seen += 1;
    }
}

impl Tile {
    /// How many of the job's first columns it lacks.
    pub(crate) fn dropped_columns(&self) -> usize {
        self.passes[0].cut
    }

    /// The direction of a cell. Rows and columns count from 1.
    pub(crate) fn at(&self, row: usize, column: usize) -> u8 {
        let Layout { pes, cell_bits, word_bytes } = self.layout;
        let pass = &self.passes[(row - 1) / pes];
        let pe = (row - 1) % pes;
        let word = pe + column - pass.skipped - pass.dropped;
        let bit = pe * cell_bits;
        let bytes = pass.kept[word * word_bytes + bit / 8..].iter().take(2);
        let bits = bytes.rfold(0, |above, &byte| above << 8 | u16::from(byte));
        (bits >> (bit % 8)) as u8 & ((1 << cell_bits) - 1)
    }
}
