//! Starts jobs and passes, and issues a column and a query letter each cycle.

use gatesmith_dsl::prelude::*;

use super::costs::Shared;
use super::pe::Border;
use super::stripe::{Reach, Stripes};
use super::unpacker::unpack;
use super::{AlignerIo, FreeEnds, Job};
use crate::align::Aligner;

/// A header takes this many cycles more than there are PEs to reach the collector. The next pass
/// waits that long, so that it finds the bus free and the row above it written.
pub(crate) const PASS_LATENCY: u64 = 4;

/// The pass that was started last. It holds still until its header reaches the collector.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Pass {
    pub is_first: Sig,
    pub is_last: Sig,
    pub target_length: Sig,
    /// The query's letters in earlier passes.
    pub rows_before: Sig,
    /// The query's letters up to the end of this pass.
    pub rows: Sig,
    /// The score of those rows against no target at all.
    pub edge_score: Sig,
    /// The columns of the header and of the last letter, where a pass may have fewer than all.
    pub columns: Option<[Sig; 2]>,
    /// The band in its last row.
    pub reach: Option<Reach>,
    pub drops: Sig,
    pub mode: Option<FreeEnds>,
}

/// What enters the array in this cycle.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Issue {
    /// A header or a column enters.
    pub valid: Sig,
    pub header: Sig,
    /// 0 for the header, and 1 for the target's first letter.
    pub column: Sig,
    /// The target's letter, in a first pass.
    pub letter: Sig,
    /// In the row above the pass, the band has ended before this column.
    pub is_beyond: Option<Sig>,
}

impl Pass {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        let job = AlignerIo::shape(aligner).job.data;
        let rows_if = |is_needed: bool| if is_needed { job.query_length } else { bits(0) };
        let is_cut = aligner.band.is_some() || aligner.x_drop.is_some();
        Self {
            is_first: bit(),
            is_last: bit(),
            target_length: job.target_length,
            rows_before: rows_if(aligner.has_heights()),
            rows: rows_if(aligner.is_general() || !aligner.is_local()),
            edge_score: bits(if aligner.has_heights() { 0 } else { aligner.widths.score }),
            columns: is_cut.then_some([job.target_length; 2]),
            reach: Reach::shape(aligner),
            drops: job.drops,
            mode: job.mode,
        }
    }

    /// The columns of its header and of its last letter.
    pub(crate) fn span(self) -> [Sig; 2] {
        self.columns.unwrap_or([lit(0, self.target_length.width()), self.target_length])
    }
}

impl Issue {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        let column = upto(aligner.max_target.into());
        let letter = bits(aligner.widths.letter);
        Self { valid: bit(), header: bit(), column, letter, is_beyond: aligner.band.map(|_| bit()) }
    }
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct FeederIo {
    #[input]
    #[port(prefix = "")]
    pub shared: Shared,
    #[input]
    pub job: Stream<Job>,
    #[input]
    pub query: Stream<Sig>,
    #[input]
    pub target: Stream<Sig>,
    /// An X-drop has ended the job of an earlier pass.
    #[input]
    pub dropped: Option<Sig>,
    pub pass: Pass,
    pub issue: Issue,
    /// The letter for the PE that the header reaches next, unless that PE is to be blank.
    pub query_letter: Sig,
    pub blank: Sig,
    pub border: Option<Border>,
    /// The job asked for its directions.
    pub traced: Sig,
    /// A letter is due and has not come.
    pub starved: Sig,
    /// The last pass's header has left the array, and no pass is to come.
    pub idle: Sig,
}

pub(crate) struct Feeder<'a> {
    pub aligner: &'a Aligner,
}

impl Design for Feeder<'_> {
    type Io = FeederIo;

    fn about(&self) -> String {
        "Starts jobs and passes, and issues a column and a query letter each cycle.".to_owned()
    }

    fn io(&self) -> FeederIo {
        let AlignerIo { job, query, target, .. } = AlignerIo::shape(self.aligner);
        FeederIo {
            shared: Shared::shape(self.aligner),
            job,
            query,
            target,
            dropped: self.aligner.x_drop.map(|_| bit()),
            pass: Pass::shape(self.aligner),
            issue: Issue::shape(self.aligner),
            query_letter: bits(self.aligner.widths.letter),
            blank: bit(),
            border: Border::shape(self.aligner),
            traced: job.data.trace,
            starved: bit(),
            idle: bit(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: FeederIo) {
        let aligner = self.aligner;
        let advance = io.shared.advance;
        let costs = io.shared.costs(self.aligner);
        let job = io.job.data;
        let pes = u64::from(aligner.pes);
        let widths = aligner.widths;
        let takes_job = io.job.fire();
        let query = unpack(m, io.query, widths.letter, takes_job, job.query_length);
        let target = unpack(m, io.target, widths.letter, takes_job, job.target_length);

        let target_length = m.delay(job.target_length).enable(takes_job);
        let traced = m.delay(job.trace).enable(takes_job);
        let drops = m.delay(job.drops).enable(takes_job);
        let mode = m.delay(job.mode).enable(takes_job);
        let header = m.reg(bit()).reset(0);
        let issues = m.reg(bit()).reset(0);
        let column = m.reg(job.target_length);
        // In a band, a pass starts further right than the one before, and so waits longer for it.
        let shift = if aligner.band.is_some() { pes } else { 0 };
        let age = m.reg(upto(pes + shift + PASS_LATENCY));
        let loading = m.reg(bit()).reset(0);
        let rested = m.reg(bit()).reset(1);
        let rows_remain = m.reg(bit()).reset(0);
        let rows = m.reg(job.query_length);
        let edge_score = m.reg(bits(widths.score));

        let is_free = rested & !issues;
        let resumes = if aligner.has_passes() { rows_remain } else { lit(0, 1) };
        let begins = advance & is_free & (resumes | io.job.valid);
        let resumed = m.delay(resumes).enable(begins);
        let rows_before = m.delay(resumes.mux(rows, 0)).enable(begins);
        let (is_first, rows_before) = match aligner.has_passes() {
            true => (!resumed, rows_before),
            false => (lit(1, 1), lit(0, rows.width())),
        };
        let takes_query = loading & rows_remain;
        let takes_target = issues & !header & is_first;
        io.job.ready.drive(advance & is_free & !resumes);
        query.ready.drive(advance & takes_query);
        target.ready.drive(advance & takes_target);

        let stripes = Stripes { aligner, job: io.job, begins, takes_row: query.ready };
        let reach = stripes.reach(m);
        let is_dropped = io.dropped.map(|dropped| {
            // In a first pass, the news is of the job before.
            let is_dropped = m.reg(bit());
            is_dropped.next(!is_first & (is_dropped | dropped));
            is_dropped
        });
        let next_columns = stripes.next_columns(m, reach, target_length, is_dropped);
        let columns = m.delay(next_columns).enable(begins);
        let pass = Pass {
            is_first,
            is_last: !resumes,
            target_length,
            rows_before: rows_before.truncate(io.pass.rows_before.width()),
            rows: rows.truncate(io.pass.rows.width()),
            edge_score: edge_score.truncate(io.pass.edge_score.width()),
            columns,
            reach,
            drops,
            mode,
        };
        let [_, last_column] = pass.span();

        m.when(advance, || {
            header.next(0);
            column.next(column + 1);
            age.next(age + 1);
            m.when(column.eq(last_column), || issues.next(0));
            m.when(age.eq(pes - 1), || loading.next(0));
            let has_rested = |wait: u64| age.eq(wait + PASS_LATENCY - 1);
            let is_ready = resumes.mux::<Sig>(has_rested(pes + shift), has_rested(pes));
            m.when(is_ready, || rested.next(1));
        });
        m.when(query.ready, || {
            let step = rows.eq(0).mux(0, costs.extension());
            edge_score.next(edge_score - costs.fall(step).resize(widths.score).as_unsigned());
            rows.next(rows + 1);
            rows_remain.next(!query.data.last);
        });
        m.when(begins, || {
            header.next(1);
            issues.next(1);
            loading.next(1);
            column.next(next_columns.map_or(lit(0, column.width()), |[first, _]| first));
            (age, rested).next(0);
        });
        m.when(takes_job, || {
            (rows, edge_score).next(0);
            rows_remain.next(job.query_length.any());
        });

        io.pass.drive(pass);
        let is_beyond = reach.map(|reach| stripes.is_beyond(m, reach, column));
        let letter = target.data.code;
        io.issue.drive(Issue { valid: issues, header, column, letter, is_beyond });
        if let Some(border) = io.border {
            let start = FreeEnds::given_or_fixed(mode, aligner).start;
            let gap = costs.ramp(m, rows.eq(0), query.ready);
            let outside = reach.map(|reach| !reach.low.is_negative());
            let step = outside.unwrap_or(lit(0, 1)).mux(0, start.query.mux::<Sig>(costs.open, gap));
            border.drive(Border { step, outside, floors: mode.map(|mode| mode.start.both) });
        }
        io.query_letter.drive(query.data.code);
        io.blank.drive(!takes_query);
        io.traced.drive(traced);
        io.starved.drive((takes_query & !query.valid) | (takes_target & !target.valid));
        io.idle.drive(is_free & !resumes);
    }
}
