//! The best end in a general array: in any mode, within a band, and until an X-drop.

use gatesmith_dsl::prelude::*;

use super::collector::CollectorIo;
use super::feeder::Pass;
use super::{FreeEnds, Outcome};
use crate::align::Aligner;

/// The column that has left the array, a cycle after its height.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub pass: Pass,
    pub number: Sig,
    /// The next column is a header.
    pub header: Sig,
    /// This one is.
    pub at_border: Sig,
    pub live: Sig,
    /// It is the last of its pass.
    pub is_final: Sig,
}

pub(crate) fn base_shape(aligner: &Aligner) -> Option<Signed> {
    (aligner.is_general() && aligner.has_passes()).then(|| signed(aligner.widths.depth))
}

#[named]
pub(crate) fn keep_best(aligner: &Aligner, m: &Module, io: CollectorIo, now: Column) {
    let Column { pass, number: column, at_border, live, .. } = now;
    let advance = io.shared.advance;
    let height = io.above.height.expect("a general array has heights");
    let width = height.depth.width();
    let score_width = aligner.widths.score + u32::from(aligner.is_local());
    let zero = io.shared.costs(aligner).zero().resize(width).as_signed();
    let last = zero - height.depth;
    let highest = last + height.deficit.resize(width).as_signed();
    let last_score = m.delay(last.resize(score_width)).enable(advance);
    let peak_score = m.delay(highest.resize(score_width)).enable(advance);
    let peak_row = m.delay(height.row).enable(advance);

    let band_start = pass.reach.map_or(lit(0, column.width()), |it| it.first(column.width()));
    let has_begun = column.ge(band_start);
    let has_ended = pass.reach.map_or(lit(0, 1), |reach| reach.has_ended_by(column));
    if let Some(base) = io.base {
        let depth = m.delay(height.depth).enable(advance);
        base.drive(m.delay(depth).enable(advance & live & column.eq(band_start)));
    }

    let free = FreeEnds::given_or_fixed(pass.mode, aligner).end;
    let ends_target = column.eq(pass.target_length);
    let takes_peak = !at_border & !has_ended & (free.both | free.query & ends_target);
    let takes_last = !free.both & pass.is_last & has_begun & (free.target | ends_target);
    let score = takes_peak.mux::<Signed>(peak_score, last_score);
    let row = takes_peak.mux(pass.rows_before + peak_row.resize(pass.rows.width()), pass.rows);

    let best = m.reg((score, row, column));
    let (best_score, best_row, best_column) = best;
    // Any end will do in place of this one. An end has a letter of the target if it can.
    let is_tentative = m.reg(bit());
    let starts_job = at_border & pass.is_first;
    let is_better = score.gt(best_score) | score.eq(best_score) & column.lt(best_column);
    let is_dropped =
        follow_drop(aligner, m, io, now, has_begun & !has_ended, [last_score, best_score]);
    m.when(advance & live & !is_dropped, || {
        m.when(starts_job, || {
            best.next(0);
            is_tentative.next(!free.both);
        });
        m.when(
            (takes_peak | takes_last) & (starts_job | is_tentative | is_better & !at_border),
            || {
                best.next((score, row, column));
                is_tentative.next(at_border & pass.rows.any());
            },
        );
    });
    let score = best_score.as_unsigned().truncate(aligner.widths.score);
    io.best.drive(Outcome { score, query_end: best_row, target_end: best_column });
}

/// Whether an earlier pass of this job ended with its last row too far below the best score.
#[named]
fn follow_drop(
    aligner: &Aligner,
    m: &Module,
    io: CollectorIo,
    now: Column,
    is_inside: Sig,
    [last_score, best_score]: [Signed; 2],
) -> Sig {
    let Some((most, port)) = aligner.x_drop.zip(io.dropped) else { return lit(0, 1) };
    let advance = io.shared.advance;
    let width = last_score.width();
    let row_best = m.reg(last_score).enable(advance);
    m.when(now.header, || row_best.next(signed_lit(-(1i64 << (width - 1)), width)))
        .elsewhen(now.live & is_inside, || row_best.next(row_best.max(last_score)));

    let may_drop = now.live & now.is_final & now.pass.drops & !now.pass.is_last;
    let has_passed = m.delay(may_drop).enable(advance).reset(0);
    let shortfall = best_score.widening_sub(row_best);
    let drops = has_passed & shortfall.gt(i64::from(most).min((1 << width) - 1));
    let is_dropped = m.reg(bit()).enable(advance);
    is_dropped.next(!(now.header & io.started.is_first) & (is_dropped | drops));
    port.drive(m.delay(drops).enable(advance).reset(0));
    is_dropped
}
