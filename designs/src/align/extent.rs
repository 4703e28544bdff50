//! The part of a pair's score matrix that the array works on, and the cycles that this takes.

use std::ops::Range;

use super::hardware::PASS_LATENCY;
use super::{Aligner, Mode};

/// The diagonals on either side of the one that starts at both first letters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Band {
    /// How far the query may be ahead of the target.
    pub below: usize,
    pub above: usize,
}

/// The first letters of a query and of a target. A band holds their last cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extent {
    pub rows: usize,
    pub columns: usize,
    pub band: Option<Band>,
}

impl Extent {
    /// What is left without the target's first `skipped` letters, up to a cell.
    pub(super) fn part(self, skipped: usize, rows: usize, columns: usize) -> Self {
        let shift = |band: Band| Band {
            below: (band.below + skipped).min(rows),
            above: (band.above - skipped).min(columns),
        };
        Self { rows, columns, band: self.band.map(shift) }
    }

    pub(super) fn cells(self) -> u64 {
        let corner = |length: usize, diagonals: usize| {
            let side = length.saturating_sub(diagonals) as u64;
            side * side.saturating_sub(1) / 2
        };
        let outside = |band: Band| corner(self.rows, band.below) + corner(self.columns, band.above);
        self.rows as u64 * self.columns as u64 - self.band.map_or(0, outside)
    }

    /// The same for an extension that was dropped soon after this row.
    pub(super) fn cells_down_to(self, rows: usize) -> u64 {
        let columns = self.band.map_or(self.columns, |band| self.columns.min(rows + band.above));
        self.part(0, rows, columns).cells()
    }
}

impl Aligner {
    /// The cycles from the start of a pair with these lengths to the start of the next, if no
    /// stream keeps it waiting and no X-drop cuts it short.
    pub fn cycles(&self, query_length: usize, target_length: usize) -> u64 {
        self.cycles_of(self.extent(query_length, target_length))
    }

    pub(super) fn cycles_of(&self, extent: Extent) -> u64 {
        let pes = u64::from(self.pes);
        let first_letter = u64::from(extent.rows > 0);
        let passes = self.passes(extent.rows) as u64;
        let pass = |columns: usize, wait: u64| (columns as u64 + 2).max(wait + PASS_LATENCY + 1);
        if extent.band.is_none() {
            return first_letter + passes * pass(extent.columns, pes);
        }
        let all = (1..).zip(self.pass_columns(extent));
        let wait = |number| if number < passes { 2 * pes } else { pes };
        first_letter + all.map(|(number, columns)| pass(columns.len(), wait(number))).sum::<u64>()
    }

    /// What its mode and its band leave of a pair.
    pub(super) fn extent(&self, mut rows: usize, mut columns: usize) -> Extent {
        let Some(width) = self.band.map(|width| width as usize) else {
            return Extent { rows, columns, band: None };
        };
        let mut band = Band { below: width, above: width };
        if self.scoring.mode == Mode::Extension {
            (rows, columns) = (rows.min(columns + width), columns.min(rows + width));
        } else {
            band.below += rows.saturating_sub(columns);
            band.above += columns.saturating_sub(rows);
        }
        Extent { rows, columns, band: Some(band) }.part(0, rows, columns)
    }

    /// The passes that a query takes. An empty one takes one too.
    pub(super) fn passes(&self, query_length: usize) -> usize {
        query_length.div_ceil(self.pes as usize).max(1)
    }

    /// The target's letters in each pass. The first has them all, since it brings them in.
    pub(super) fn pass_columns(&self, extent: Extent) -> impl Iterator<Item = Range<usize>> {
        let pes = self.pes as usize;
        (0..self.passes(extent.rows)).map(move |pass| match extent.band {
            Some(Band { below, above }) if pass > 0 => {
                (pass * pes).saturating_sub(below)..extent.columns.min((pass + 1) * pes + above)
            }
            _ => 0..extent.columns,
        })
    }
}
