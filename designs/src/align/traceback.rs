//! From directions to a path.

use gatesmith_dsl::State;

use super::directions::Tile;
use super::extent::Extent;
use super::hardware::Source;
use super::scoring::Slack;
use super::{Alignment, Mode, Operation, Path, Scoring};

const SOURCE: u8 = 0b0011;
/// The flags of a gap from above. Those of one from the left are a bit higher.
const EXTENDS: u8 = 0b00_0100;
const IS_LONG: u8 = 0b01_0000;

/// A walk back from an alignment's end, which can pause where its directions run out.
pub(crate) struct Traceback<'a> {
    /// The letters not yet walked over. Those of the target are within the window.
    pub query: &'a [u8],
    pub target: &'a [u8],
    /// The target's letters before the window.
    pub window_start: usize,
    /// Of the whole pair.
    extent: Extent,
    open_gap: Option<Source>,
    is_gap_long: bool,
    found_start: bool,
    backwards: Vec<Operation>,
}

impl<'a> Traceback<'a> {
    pub(crate) fn new(
        query: &'a [u8],
        target: &'a [u8],
        extent: Extent,
        end: &Alignment,
        window_start: usize,
    ) -> Self {
        Self {
            query: &query[..end.query_end],
            target: &target[window_start..end.target_end],
            window_start,
            extent,
            open_gap: None,
            is_gap_long: false,
            found_start: false,
            backwards: Vec::new(),
        }
    }

    /// Of the letters not yet walked over.
    pub(crate) fn extent(&self) -> Extent {
        self.extent.part(self.window_start, self.query.len(), self.target.len())
    }

    pub(crate) fn has_begun(&self) -> bool {
        !self.backwards.is_empty()
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.found_start || self.query.is_empty() || self.target.is_empty()
    }

    /// Goes as far as `tile` leads. Its job must have started at the window's start.
    pub(crate) fn follow(&mut self, tile: &Tile, scoring: &Scoring) {
        let wildcard = scoring.wildcard_code();
        while !self.is_finished() && self.target.len() > tile.dropped_columns() {
            let direction = tile.at(self.query.len(), self.target.len());
            let (source, _) = Source::VARIANTS[usize::from(direction & SOURCE)];
            match self.open_gap.unwrap_or(source) {
                Source::Start => self.found_start = true,
                Source::Diagonal => {
                    let pair = self.query.split_off_last().zip(self.target.split_off_last());
                    self.backwards.extend(pair.map(|(&a, &b)| Operation::of_pair(a, b, wildcard)));
                }
                Source::Above => {
                    self.query.split_off_last();
                    self.backwards.push(Operation::Insertion);
                    self.follow_gap(Source::Above, direction);
                }
                Source::Left => {
                    self.target.split_off_last();
                    self.backwards.push(Operation::Deletion);
                    self.follow_gap(Source::Left, direction >> 1);
                }
            }
        }
    }

    fn follow_gap(&mut self, source: Source, flags: u8) {
        let is_long = flags & IS_LONG != 0;
        let goes_on = flags & EXTENDS != 0 || self.is_gap_long && is_long;
        self.is_gap_long = goes_on && (self.is_gap_long || is_long);
        self.open_gap = goes_on.then_some(source);
    }

    pub(crate) fn finish(self, mode: Mode) -> Path {
        let column = self.window_start + self.target.len();
        path_from(mode.ends().start, self.query.len(), column, self.backwards)
    }
}

/// The path of a walk that stopped at this cell, with the gap along the border that `slack` asks for.
pub(crate) fn path_from(
    slack: Slack,
    row: usize,
    column: usize,
    mut backwards: Vec<Operation>,
) -> Path {
    let query_start = if slack >= Slack::Either { row } else { 0 };
    let target_start = if slack >= Slack::Target { column } else { 0 };
    backwards.extend(std::iter::repeat_n(Operation::Insertion, row - query_start));
    backwards.extend(std::iter::repeat_n(Operation::Deletion, column - target_start));
    Path { query_start, target_start, cigar: backwards.into_iter().rev().collect() }
}

/// The first letter of the target that an alignment with this end can cover.
pub(crate) fn window_start(scoring: &Scoring, end: &Alignment) -> usize {
    if !matches!(scoring.mode, Mode::Local | Mode::Semiglobal) {
        return 0;
    }
    let most = longest_span(scoring, end.query_end, end.score);
    most.map_or(0, |most| end.target_end.saturating_sub(most))
}

/// The most letters of a target that an alignment with this score covers: one for each of the
/// query's `rows`, and as many deletions as a perfect score could pay for. Free gaps set no limit.
pub(crate) fn longest_span(scoring: &Scoring, rows: usize, score: i64) -> Option<usize> {
    let (_, highest) = scoring.extremes();
    let to_spend = (highest * rows as i64 - score).max(0);
    Some(rows + to_spend.checked_div(scoring.long_gap_or_usual().extend.into())? as usize)
}
