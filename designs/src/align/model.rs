//! Gotoh's recurrence in plain software: an oracle for tests, and the source of no result.
//!
//! Sequences here are the [codes](super::Scoring::code) of their letters.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::{Aligner, Alignment, LongGap, Mode, Operation, Scoring};

const IMPOSSIBLE: i64 = i64::MIN / 2;

/// What a path must keep to.
struct Limits {
    /// Of the column less the row.
    diagonals: RangeInclusive<i64>,
    /// The X-drop, and how many rows lie between its tests.
    x_drop: Option<(i64, usize)>,
}

/// The best score of a pair, and where it ends.
pub fn align(scoring: &Scoring, query: &[u8], target: &[u8]) -> Alignment {
    align_within(scoring, &Limits { diagonals: i64::MIN..=i64::MAX, x_drop: None }, query, target)
}

/// The same within the band of `aligner`, and with its X-drop.
pub fn align_like(aligner: &Aligner, scoring: &Scoring, query: &[u8], target: &[u8]) -> Alignment {
    let is_extension = scoring.mode == Mode::Extension;
    let last = if is_extension { 0 } else { target.len() as i64 - query.len() as i64 };
    let width = aligner.band.map_or(i64::MAX / 2, i64::from);
    let x_drop = aligner.x_drop.filter(|_| is_extension);
    let limits = Limits {
        diagonals: last.min(0) - width..=last.max(0) + width,
        x_drop: x_drop.map(|most| (most.into(), aligner.pes as usize)),
    };
    align_within(scoring, &limits, query, target)
}

fn align_within(scoring: &Scoring, limits: &Limits, query: &[u8], target: &[u8]) -> Alignment {
    let mode = scoring.mode;
    let usual = LongGap { open: scoring.gap_open, extend: scoring.gap_extend };
    let prices = [usual, scoring.long_gap.unwrap_or(usual)];
    let grow = |gaps: &mut [i64; 2], from: i64| {
        for (gap, price) in gaps.iter_mut().zip(prices) {
            *gap = (*gap - i64::from(price.extend)).max(from - i64::from(price.open));
        }
        gaps[0].max(gaps[1])
    };
    let floor = if mode == Mode::Local { 0 } else { IMPOSSIBLE };
    let mut scores = vec![IMPOSSIBLE; target.len() + 1];
    let mut insertions = vec![[IMPOSSIBLE; 2]; target.len() + 1];
    let mut best = None;
    for row in 0..=query.len() {
        let mut deletions = [IMPOSSIBLE; 2];
        let mut diagonal = IMPOSSIBLE;
        for column in 0..=target.len() {
            let above = scores[column];
            scores[column] = if !limits.diagonals.contains(&(column as i64 - row as i64)) {
                IMPOSSIBLE
            } else if row == 0 || column == 0 {
                let is_free = matches!(mode, Mode::Local | Mode::Overlap)
                    || mode == Mode::Semiglobal && row == 0;
                if is_free { 0 } else { -scoring.gap(row + column) }
            } else {
                let paired = diagonal + scoring.score(query[row - 1], target[column - 1]);
                let gapped = grow(&mut insertions[column], above)
                    .max(grow(&mut deletions, scores[column - 1]));
                paired.max(gapped).max(floor)
            };
            diagonal = above;
            if may_end(mode, [row, column], [query.len(), target.len()]) {
                best = best.max(Some((scores[column], Reverse(column), Reverse(row))));
            }
        }
        if let Some(((most, rows), (highest, ..))) = limits.x_drop.zip(best)
            && row.is_multiple_of(rows)
            && scores.iter().all(|&score| highest - score > most)
        {
            break;
        }
    }
    let (score, Reverse(column), Reverse(row)) = best.expect("the last cell may be an end");
    Alignment::ending(score, row, column)
}

/// An end that is not at the very start has a letter of each sequence, unless one is empty.
fn may_end(mode: Mode, [row, column]: [usize; 2], [rows, columns]: [usize; 2]) -> bool {
    let in_last_row = row == rows && (column > 0 || rows == 0 || columns == 0);
    match mode {
        Mode::Local | Mode::Extension => true,
        Mode::Global => row == rows && column == columns,
        Mode::Semiglobal => in_last_row,
        Mode::Overlap => in_last_row || column == columns && row > 0 && column > 0,
    }
}

/// What an alignment's path is worth, or `None` unless it has one that leads from its start to
/// its end and covers what the mode asks.
pub fn rescore(scoring: &Scoring, query: &[u8], target: &[u8], found: &Alignment) -> Option<i64> {
    let path = found.path.as_ref()?;
    let mut row = path.query_start;
    let mut column = path.target_start;
    let mut score = 0;
    let wildcard = scoring.wildcard_code();
    for &(length, operation) in path.cigar.runs() {
        match operation {
            Operation::Insertion => {
                row += length;
                score -= scoring.gap(length);
            }
            Operation::Deletion => {
                column += length;
                score -= scoring.gap(length);
            }
            Operation::Match | Operation::Mismatch => {
                for _ in 0..length {
                    let a = *query.get(row)?;
                    let b = *target.get(column)?;
                    let is_match = a == b && Some(a) != wildcard;
                    if is_match != (operation == Operation::Match) {
                        return None;
                    }
                    row += 1;
                    column += 1;
                    score += scoring.score(a, b);
                }
            }
        }
    }
    let whole_query = path.query_start == 0 && row == query.len();
    let covers = match scoring.mode {
        Mode::Local => true,
        Mode::Semiglobal => whole_query,
        Mode::Overlap => {
            path.query_start.min(path.target_start) == 0
                && (row == query.len() || column == target.len())
        }
        Mode::Extension => path.query_start == 0 && path.target_start == 0,
        Mode::Global => whole_query && path.target_start == 0 && column == target.len(),
    };
    (covers && (row, column) == (found.query_end, found.target_end)).then_some(score)
}
