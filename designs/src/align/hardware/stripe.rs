//! The columns of each pass, where a band or an X-drop leaves it fewer than all.
//!
//! The first pass takes every column, since it brings the target in. So past the band, it leaves in
//! the row memory just what a later pass needs there.

use gatesmith_dsl::prelude::*;

use super::Job;
use crate::align::Aligner;

/// The first and the last column of the band in some row. Either may be off the matrix.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Reach {
    pub low: Signed,
    pub high: Sig,
}

impl Reach {
    pub(crate) fn shape(aligner: &Aligner) -> Option<Self> {
        let rows = u64::from(aligner.max_query);
        let high = upto(rows + u64::from(aligner.max_target));
        aligner.band.map(|_| Self { low: signed(upto(rows).width() + 1), high })
    }

    /// The first column that is in the matrix too.
    pub(crate) fn first(self, width: u32) -> Sig {
        self.low.is_negative().mux(0, self.low.as_unsigned().resize(width))
    }

    pub(crate) fn has_ended_by(self, column: Sig) -> Sig {
        column.extend(self.high.width()).gt(self.high)
    }
}

/// The feeder's events.
pub(crate) struct Stripes<'a> {
    pub aligner: &'a Aligner,
    pub job: Stream<Job>,
    /// A pass begins.
    pub begins: Sig,
    pub takes_row: Sig,
}

impl Stripes<'_> {
    /// The band in the row that was taken last.
    #[named]
    pub(crate) fn reach(&self, m: &Module) -> Option<Reach> {
        let (shape, band) = Reach::shape(self.aligner).zip(self.job.data.band)?;
        let reach = m.reg(shape);
        m.when(self.job.fire(), || {
            reach.low.next(-band.below.to_signed());
            reach.high.next(band.above.extend(shape.high.width()));
        })
        .elsewhen(self.takes_row, || {
            reach.low.next(reach.low + 1);
            reach.high.next(reach.high + 1);
        });
        Some(reach)
    }

    /// The columns of the header and of the last letter, for a pass that begins now. After a drop
    /// a pass has no letters, and only uses up the query's.
    #[named]
    pub(crate) fn next_columns(
        &self,
        m: &Module,
        reach: Option<Reach>,
        target_length: Sig,
        is_dropped: Option<Sig>,
    ) -> Option<[Sig; 2]> {
        if reach.is_none() && is_dropped.is_none() {
            return None;
        }
        let width = target_length.width();
        let first = reach.map_or(lit(0, width), |reach| reach.first(width));
        let last = reach.map_or(target_length, |reach| {
            let pes = self.aligner.pes;
            let end = reach.high.widening_add(lit(pes, upto(pes.into()).width()));
            m.delay(end.min(target_length.extend(end.width())).truncate(width))
        });
        let last = is_dropped.map_or(last, |is_dropped| is_dropped.mux(first, last));
        let whole = [lit(0, width), self.job.data.target_length];
        Some(self.job.fire().mux(whole, [first, last]))
    }

    /// Whether the band has ended by `column`, in the row above the pass.
    #[named]
    pub(crate) fn is_beyond(&self, m: &Module, reach: Reach, column: Sig) -> Sig {
        let band = self.job.data.band.expect("a job has the band that gave `reach`");
        let of_job = band.above.extend(reach.high.width());
        let high = m.delay(self.job.fire().mux::<Sig>(of_job, reach.high)).enable(self.begins);
        Reach { high, ..reach }.has_ended_by(column)
    }
}
