//! The letters in a farm's memory, and the host's copy of them.

use std::ops::Range;

use super::{ADDRESS_BITS, Farm};
use crate::align::error::{Result, require};
use crate::link::Link;

/// The letters in one write, so that a genome is not packed all at once.
const LETTERS_AT_A_TIME: usize = 1 << 20;

/// Some letters in a [`Farm`]'s memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub(super) start: usize,
    length: usize,
    /// How often the store had forgotten when they came.
    era: u64,
}

impl Window {
    /// How many.
    pub fn len(self) -> usize {
        self.length
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// Some of them.
    ///
    /// # Panics
    /// If the range goes past its end.
    pub fn part(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.length, "{range:?} of {self:?}");
        Self { start: self.start + range.start, length: range.len(), ..self }
    }
}

/// A stack: what is kept lies at the bottom.
#[derive(Default)]
pub(super) struct Store {
    codes: Vec<u8>,
    era: u64,
    /// The era of each `keep`, and the letters that there were then.
    kept: Vec<(u64, usize)>,
    written: usize,
}

impl Store {
    pub(super) fn push(&mut self, farm: &Farm, codes: &[u8]) -> Result<Window> {
        let window = Window { start: self.codes.len(), length: codes.len(), era: self.era };
        let most = (8u64 << ADDRESS_BITS) / u64::from(farm.slot_bits());
        require(((window.start + window.length) as u64) < most, || {
            format!("a farm's memory holds fewer than {most} letters")
        })?;
        self.codes.extend(codes);
        Ok(window)
    }

    pub(super) fn codes(&self, window: Window) -> &[u8] {
        &self.codes[window.start..][..window.length]
    }

    pub(super) fn holds(&self, window: Window) -> bool {
        let mut eras = self.kept.iter().copied().chain([(self.era, self.codes.len())]);
        eras.any(|(era, end)| era == window.era && window.start + window.length <= end)
    }

    pub(super) fn keep(&mut self) {
        self.kept.push((self.era, self.codes.len()));
    }

    pub(super) fn forget(&mut self) {
        self.codes.truncate(self.kept.last().map_or(0, |&(_, end)| end));
        self.written = self.written.min(self.codes.len());
        self.era += 1;
    }

    /// Brings the memory up to date, in whole beats.
    pub(super) fn write(&mut self, farm: &Farm, link: &mut dyn Link) -> Result<()> {
        if self.written == self.codes.len() {
            return Ok(());
        }
        let slot_bits = farm.slot_bits() as usize;
        let in_byte = 8 / slot_bits;
        let first = self.written - self.written % farm.letters_in_beat();
        let pack = |codes: &[u8]| {
            codes.iter().rfold(0u16, |above, &code| above << slot_bits | u16::from(code)) as u8
        };
        for (index, codes) in self.codes[first..].chunks(LETTERS_AT_A_TIME).enumerate() {
            let mut bytes = Vec::from_iter(codes.chunks(in_byte).map(pack));
            bytes.resize(bytes.len().next_multiple_of(farm.bus_bits as usize / 8), 0);
            link.write_memory(((first + index * LETTERS_AT_A_TIME) / in_byte) as u64, &bytes)?;
        }
        self.written = self.codes.len();
        Ok(())
    }
}
