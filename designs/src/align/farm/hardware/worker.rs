//! An array with its readers and its walker. It runs a job, and then what is left to trace of it.

use gatesmith_dsl::prelude::*;

use super::reader::{Reader, Span, port_shape};
use super::walker::{Walk, Walker};
use super::{FarmIo, FarmJob, Report, Run};
use crate::align::farm::Farm;
use crate::align::hardware::Source;
use crate::align::{Job, Outcome};
use crate::memory::Port;
use crate::stream::StreamExt;

/// One that is leaving the array, one that is in it, and some to spare.
const RUNS_UNDER_WAY: u64 = 4;

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct WorkerIo {
    #[input]
    pub number: Sig,
    /// An offer may be withdrawn.
    #[input]
    pub job: Stream<FarmJob>,
    pub result: Stream<Report>,
    pub cigar: Option<Stream<Run>>,
    pub query: Port,
    pub target: Port,
}

pub(crate) struct Worker<'a> {
    pub farm: &'a Farm,
}

#[derive(Debug, Clone, Copy, State)]
enum Phase {
    Idle,
    /// It works out the next run's windows.
    Framing,
    Issuing,
    Tracing,
}

/// What becomes of a run's result.
#[derive(Clone, Copy, Bundle)]
struct Note {
    tag: Sig,
    is_reported: Sig,
    is_traced: Sig,
}

/// The part of one sequence that a run has.
#[derive(Clone, Copy, Bundle)]
struct Frame {
    /// The letters before it.
    skipped: Sig,
    length: Sig,
    /// There are some of those.
    is_inner: Sig,
}

impl Frame {
    /// The last tile of so many `letters`, or all of them.
    #[named]
    fn of(m: &Module, letters: Sig, by_tiles: Sig, tile: u32, length_bits: u32) -> Self {
        let is_inner = by_tiles & letters.gt(tile);
        let length = is_inner.mux(tile, letters.truncate(length_bits));
        m.delay(Self { skipped: is_inner.mux(letters - tile, 0), length, is_inner })
    }

    fn span(self, start: Sig) -> Span {
        Span { start: start + self.skipped.extend(start.width()), length: self.length }
    }
}

impl Design for Worker<'_> {
    type Io = WorkerIo;

    fn about(&self) -> String {
        "An array with its readers. It runs a job, and then what is left to trace of it.".to_owned()
    }

    fn io(&self) -> WorkerIo {
        let FarmIo { job, result, cigar, .. } = self.farm.io();
        let port = port_shape(self.farm).port();
        WorkerIo { number: result.data.array, job, result, cigar, query: port, target: port }
    }

    #[named]
    fn build(&self, m: &Module, io: WorkerIo) {
        let farm = self.farm;
        let array = m.instance(&farm.aligner);
        let phase = m.state(Phase::Idle);
        let job = m.reg(io.job.data);
        let is_first = m.reg(bit());
        let by_tiles = job.by_tiles.any();
        let frame =
            |letters, of_array: Sig| Frame::of(m, letters, by_tiles, farm.tile, of_array.width());
        let rows = frame(job.query_length, array.job.data.query_length);
        let columns = frame(job.target_length, array.job.data.target_length);

        let run = Stream::new(lit(0, 0), phase.is(Phase::Issuing));
        let [for_array, for_query, for_target, for_notes] = run.fork();
        for_array.map(|_| array_job(job, is_first, rows, columns)).feed(array.job);
        self.read(m, for_query.map(|_| rows.span(job.query_start)), io.query).feed(array.query);
        let target_span = for_target.map(|_| columns.span(job.target_start));
        self.read(m, target_span, io.target).feed(array.target);
        let note = Note { tag: job.tag, is_reported: is_first, is_traced: job.trace.any() };
        let notes = for_notes.map(|_| note).fifo(m, RUNS_UNDER_WAY);

        let [reported, traced] = array.result.join(notes).fork();
        let report = reported.filter(|(_, note)| note.is_reported).map(|(outcome, note)| Report {
            tag: note.tag,
            array: io.number,
            outcome,
        });
        report.stage().feed(io.result);

        io.job.ready.drive(phase.is(Phase::Idle));
        m.when(io.job.fire(), || {
            job.next(io.job.data);
            is_first.next(1);
            phase.next(Phase::Framing);
        });
        m.when(phase.is(Phase::Framing), || phase.next(Phase::Issuing));
        m.when(run.fire(), || {
            phase.next(note.is_traced.mux::<Enum<Phase>>(Phase::Tracing, Phase::Idle))
        });

        let ends = traced.filter(|(_, note)| note.is_traced).map(|(outcome, _)| outcome);
        let Some((cigar, directions)) = io.cigar.zip(array.directions) else {
            return ends.ready.drive(1);
        };
        let walker = m.instance(&Walker { farm });
        walker.clear.drive(phase.is(Phase::Framing));
        ends.map(|end| self.walk(job, is_first, end, rows, columns)).feed(walker.walk);
        directions.feed(walker.directions);
        let runs = count_runs(m, walker.step.skid()).stage();
        runs.map(|(kind, length)| Run { array: io.number, kind, length }).feed(cigar);
        m.when(walker.has_finished, || phase.next(Phase::Idle)).elsewhen(walker.has_paused, || {
            job.query_length.next(rows.skipped + walker.row.extend(rows.skipped.width()));
            let column = walker.column.extend(columns.skipped.width());
            job.target_length.next(columns.skipped + column);
            is_first.next(0);
            phase.next(Phase::Framing);
        });
    }
}

impl Worker<'_> {
    #[named]
    fn read(&self, m: &Module, spans: Stream<Span>, memory: Port) -> Stream<Sig> {
        let length_bits = spans.data.length.width();
        let reader = m.instance(&Reader { farm: self.farm, length_bits });
        spans.feed(reader.span);
        memory.drive(reader.memory);
        reader.letter
    }

    /// A walk starts from the end that a job's first run found, and later from the corner.
    fn walk(&self, job: FarmJob, is_first: Sig, end: Outcome, rows: Frame, columns: Frame) -> Walk {
        let is_whole = !job.by_tiles.any();
        let has_band = lit(u8::from(job.band.is_some()), 1);
        let from_end = is_first & is_whole;
        Walk {
            row: from_end.mux(end.query_end, rows.length),
            column: from_end.mux(end.target_end, columns.length),
            columns: columns.length,
            is_top_inner: rows.is_inner,
            is_left_inner: columns.is_inner,
            passes_differ: is_whole & has_band | is_first & job.drops.any(),
        }
    }
}

/// A path may enter a tile anywhere along an inner border.
fn array_job(job: FarmJob, is_first: Sig, rows: Frame, columns: Frame) -> Job {
    let mut mode = job.mode;
    if let Some(mode) = &mut mode {
        mode.start.target |= rows.is_inner;
        mode.start.query |= columns.is_inner;
    }
    Job {
        query_length: rows.length,
        target_length: columns.length,
        trace: job.trace,
        load_scores: lit(0, 0),
        drops: job.drops & is_first.truncate(job.drops.width()),
        mode,
        band: job.band,
    }
}

/// Each run of equal `steps`, with its length. One that ends a path goes out at once.
#[named]
fn count_runs(m: &Module, steps: Stream<Enum<Source>>) -> Stream<(Sig, Sig)> {
    let kind = m.reg(steps.data);
    let length = m.reg(bits(8)).reset(0);
    let breaks = steps.valid & (!steps.data.equals(kind) | length.all());
    let runs = Stream::new((kind.pack(), length), length.any() & (breaks | kind.is(Source::Start)));
    steps.ready.drive(!runs.stalled());
    m.when(steps.fire(), || {
        kind.next(steps.data);
        length.next(runs.valid.mux(1, length + 1));
    })
    .elsewhen(runs.fire(), || length.next(0));
    runs
}
