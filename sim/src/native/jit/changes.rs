//! Gives registers their next values, and finds which of them that changes.

use rustc_hash::FxHashMap;
use wide::u8x16;

use super::activity::Flags;
use super::banks::Bank;
use super::layout::{Cell, LINE};
use super::schedule::Step;

const LINE_BYTES: usize = LINE as usize;

/// A line of a bank, as spans of bytes that raise the same flags.
struct Line {
    /// The bytes whose change raises any.
    watched: u64,
    /// The last byte of each span.
    ends: u64,
    /// At the last byte of each span, the number of its flags.
    numbers: [u32; LINE_BYTES],
}

pub(super) struct Changes {
    pub bank: Bank,
    /// There are none if nothing is watched.
    lines: Vec<Line>,
    flags: Vec<Flags>,
}

impl Changes {
    pub(super) fn new(bank: Bank, of_cells: &[(Cell, Flags)]) -> Self {
        let mut of_bytes: FxHashMap<usize, Flags> = FxHashMap::default();
        for &(cell, flags) in of_cells {
            for byte in cell.span().filter(|byte| bank.current.contains(byte)) {
                *of_bytes.entry(byte).or_default() |= flags;
            }
        }
        let mut changes = Self { bank, lines: Vec::new(), flags: Vec::new() };
        if !of_bytes.is_empty() {
            for start in changes.bank.current.clone().step_by(LINE_BYTES) {
                changes.add_line(std::array::from_fn(|byte| of_bytes.get(&(start + byte))));
            }
        }
        changes
    }

    fn add_line(&mut self, bytes: [Option<&Flags>; LINE_BYTES]) {
        let mut line = Line { watched: 0, ends: 0, numbers: [0; LINE_BYTES] };
        for (byte, flags) in bytes.iter().enumerate() {
            let Some(&own) = *flags else { continue };
            line.watched |= 1 << byte;
            if bytes.get(byte + 1) != Some(flags) {
                line.ends |= 1 << byte;
                line.numbers[byte] = self.flags.len() as u32;
                self.flags.push(own);
            }
        }
        self.lines.push(line);
    }

    /// The steps that do all there is to do, if no change raises a flag.
    pub(super) fn copies(&self) -> Vec<Step> {
        let bytes = Cell::VECTOR_BYTES;
        let copy = |offset: usize| {
            let to = Cell { offset: offset as u32, bytes };
            Step::Copy { from: to.moved(self.bank.distance()), to }
        };
        let offsets = self.bank.current.clone().step_by(bytes as usize);
        offsets.filter(|_| self.lines.is_empty()).map(copy).collect()
    }

    /// Does what the [`copies`](Self::copies) do not.
    #[inline]
    pub(super) fn commit(&self, state: &mut [u8]) {
        if !self.lines.is_empty() {
            self.compare_and_commit(state);
        }
    }

    fn compare_and_commit(&self, state: &mut [u8]) {
        let both = &mut state[self.bank.current.start..self.bank.next().end];
        let (current, next) = both.split_at_mut(self.bank.current.len());
        let mut raised = Flags::default();
        let pairs = current.as_chunks_mut().0.iter_mut().zip(next.as_chunks().0);
        for ((current, next), line) in pairs.zip(&self.lines) {
            if current == next {
                continue;
            }
            let changed = differences(current, next) & line.watched;
            *current = *next;
            // The carry of a sum takes a change anywhere in a span to its last byte.
            let inner = line.watched & !line.ends;
            let mut spans = (((changed & inner) + inner) | changed) & line.ends;
            while spans != 0 {
                raised |= self.flags[line.numbers[spans.trailing_zeros() as usize] as usize];
                spans &= spans - 1;
            }
        }
        raised.raise_in(state);
    }
}

/// A bit for each byte that differs.
fn differences(a: &[u8; LINE_BYTES], b: &[u8; LINE_BYTES]) -> u64 {
    let mut same = 0;
    for (index, (&a, &b)) in a.as_chunks().0.iter().zip(b.as_chunks().0).enumerate() {
        let bits = u8x16::new(a).simd_eq(u8x16::new(b)).to_bitmask();
        same |= u64::from(bits as u16) << (16 * index);
    }
    !same
}
