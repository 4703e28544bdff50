//! Follows the columns that leave the last PE, and keeps the best end.

use gatesmith_dsl::prelude::*;

use super::costs::Shared;
use super::edge::Edge;
use super::ends::{self, Column};
use super::feeder::Pass;
use super::pe::Link;
use super::{AlignerIo, Outcome};
use crate::align::{Aligner, Mode};

/// A cell of a pass's last row, which the next pass starts from.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Cell {
    pub valid: Sig,
    /// The position of its letter in the target.
    pub index: Sig,
    pub letter: Sig,
    #[port(prefix = "")]
    pub edge: Edge,
}

impl Cell {
    pub(crate) fn shape(aligner: &Aligner) -> Option<Self> {
        let Link { letter, edge, .. } = Link::shape(aligner);
        let index = upto(u64::from(aligner.max_target) - 1);
        aligner.has_passes().then_some(Self { valid: bit(), index, letter, edge })
    }
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct CollectorIo {
    #[input]
    #[port(prefix = "")]
    pub shared: Shared,
    /// The pass whose header is in the array.
    #[input]
    pub started: Pass,
    #[input]
    pub above: Link,
    pub last_row: Option<Cell>,
    /// The depth of the last row where the next pass starts.
    pub base: Option<Signed>,
    /// An X-drop has just ended a job.
    pub dropped: Option<Sig>,
    /// A job has ended, with `best`.
    pub done: Sig,
    pub best: Outcome,
    /// No column is on its way here, unless its header is still in the array.
    pub idle: Sig,
}

pub(crate) struct Collector<'a> {
    pub aligner: &'a Aligner,
}

impl Design for Collector<'_> {
    type Io = CollectorIo;

    fn about(&self) -> String {
        "Follows the columns that leave the last PE, and keeps the best end.".to_owned()
    }

    fn io(&self) -> CollectorIo {
        CollectorIo {
            shared: Shared::shape(self.aligner),
            started: Pass::shape(self.aligner),
            above: Link::shape(self.aligner),
            last_row: Cell::shape(self.aligner),
            base: ends::base_shape(self.aligner),
            dropped: self.aligner.x_drop.map(|_| bit()),
            done: bit(),
            best: AlignerIo::shape(self.aligner).result.data,
            idle: bit(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: CollectorIo) {
        let advance = io.shared.advance;
        let above = io.above;
        // The other parts of a column wait for its height.
        let early_header = m.delay(above.header).enable(advance).reset(0);
        let header = m.delay(early_header).enable(advance).reset(0);
        let early_letter = m.delay(above.letter).enable(advance);
        let letter = m.delay(early_letter).enable(advance);
        let edge = m.delay(above.edge).enable(advance);

        // A cycle later, the column's candidate for the best end.
        let starts = advance & header;
        let pass = m.delay(io.started).enable(starts);
        let at_border = m.delay(header).enable(advance);
        let live = m.reg(bit()).enable(advance).reset(0);
        let column = m.reg(io.best.target_end).enable(advance);
        let [first_column, _] = io.started.span();
        let [_, last_column] = pass.span();
        let is_final = column.eq(last_column);
        let continues = live & !is_final;
        live.next(header | continues);
        column.next(header.mux(first_column, column + 1));
        let now = Column { pass, number: column, header, at_border, live, is_final };
        if self.aligner.is_general() {
            ends::keep_best(self.aligner, m, io, now);
        } else {
            self.keep_best(m, io, now, edge);
        }
        io.done.drive(m.delay(live & is_final & pass.is_last).enable(advance).reset(0));
        io.idle.drive(!live & !header);
        if let Some(cell) = io.last_row {
            let index = column.truncate(cell.index.width());
            cell.drive(Cell { valid: continues, index, letter, edge });
        }
    }
}

impl Collector<'_> {
    /// For an array of one mode, in which all of a pass's columns can hold an end.
    #[named]
    fn keep_best(&self, m: &Module, io: CollectorIo, now: Column, edge: Edge) {
        let Column { pass, number: column, header, at_border, live, .. } = now;
        let advance = io.shared.advance;
        let costs = io.shared.costs(self.aligner);
        let score = m.reg(io.best.score).enable(advance);
        let width = score.width();
        let query_end = match io.above.height {
            Some(height) => {
                let peak = costs.zero().resize(width) + height.deficit.resize(width);
                score.next(peak - height.depth.as_unsigned().truncate(width));
                let row = m.delay(height.row).enable(advance);
                pass.rows_before + row.resize(pass.rows_before.width())
            }
            None => {
                let fall = costs.fall(edge.step).resize(width).as_unsigned();
                score.next(header.mux(io.started.edge_score, score - fall));
                pass.rows
            }
        };

        let candidate = Outcome { score, query_end, target_end: column };
        let best = m.reg(candidate);
        let wins = match self.aligner.scoring.mode {
            Mode::Local => {
                let is_earlier = column.lt(best.target_end);
                let breaks_tie =
                    score.eq(best.score) & is_earlier & lit(u8::from(self.aligner.has_passes()), 1);
                (at_border & pass.is_first) | score.gt(best.score) | breaks_tie
            }
            Mode::Semiglobal => {
                // A query ends at a letter of the target if it can, even where the border ties.
                let leaves_border = best.target_end.eq(0) & pass.rows.any();
                at_border | leaves_border | score.as_signed().gt(best.score.as_signed())
            }
            _ => lit(1, 1),
        };
        best.enable(advance & live & wins).next(candidate);
        io.best.drive(best);
    }
}
