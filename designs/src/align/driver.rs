//! Runs pairs of sequences through an aligner.

use gatesmith_dsl::Design;

use super::directions::{Directions, Tile};
use super::error::{AlignError, Result, require};
use super::extent::Extent;
use super::traceback::{Traceback, window_start};
use super::transport::Adapter;
use super::words::Channels;
use super::{Aligner, Alignment, Mode, Output, Scoring, Transport};
use crate::link::{Link, Route};

/// Jobs sent ahead of the one awaited, so that the array never runs dry.
const JOBS_AHEAD: usize = 2;
const DEFAULT_TRACE_MEMORY: usize = 128 << 20;
/// More than a job's cycles of loading scores and filling pipelines.
const SPARE_CYCLES: u64 = 1000;

/// How much to find out about each pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// The score and the two ends.
    Score,
    /// The path too.
    Path,
}

/// Runs pairs of sequences through an [`Aligner`], wherever its [`Link`] or [`Transport`] leads.
pub struct Driver<T> {
    aligner: Aligner,
    route: Route<T>,
    channels: Channels,
    directions: Directions,
    scores_are_loaded: bool,
    cells: u64,
}

/// What a driver is told of the cycles that pass.
type Report<'a> = &'a mut dyn FnMut(u64);

/// One run through the array.
#[derive(Clone, Copy)]
struct Run<'a> {
    query: &'a [u8],
    target: &'a [u8],
    extent: Extent,
    traced: bool,
}

impl<T> Driver<T> {
    /// A driver for the hardware of `aligner`, which must be idle at the far end of `link`.
    pub fn over(aligner: &Aligner, link: T) -> Self
    where
        T: Link,
    {
        Self::along(aligner, Route::direct(link))
    }

    /// The same, with a transport in place of a link.
    pub fn new(aligner: &Aligner, transport: T) -> Self
    where
        T: Transport,
    {
        Self::along(aligner, Route::adapted(transport, |transport| Box::new(Adapter(transport))))
    }

    fn along(aligner: &Aligner, mut route: Route<T>) -> Self {
        let channels = Channels::of(aligner.io());
        channels.start_timing(&mut *route.link());
        let directions = Directions::new(aligner, DEFAULT_TRACE_MEMORY);
        let aligner = aligner.clone();
        Self { aligner, route, channels, directions, scores_are_loaded: false, cells: 0 }
    }

    /// Keeps at most about this many bytes of directions; 128 MiB by default. A pair with more
    /// is traced in slices from its end, and what is left of it is aligned again for each.
    pub fn trace_memory(mut self, bytes: usize) -> Self {
        self.directions.budget = bytes;
        self
    }

    /// Its way to the hardware.
    pub fn transport(&mut self) -> &mut T {
        &mut self.route.inner
    }

    /// The cells of the pairs so far, within any band and before any X-drop. Each counts once.
    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// Changes the scores or the mode of an aligner that takes them at run time. The kind and size
    /// of the alphabet stay.
    pub fn set_scoring(&mut self, scoring: Scoring) -> Result<()> {
        let changed = Aligner { scoring, ..self.aligner.clone() };
        let old = &self.aligner;
        let keeps_mode = old.runtime_mode || changed.scoring.mode == old.scoring.mode;
        let keeps_scores =
            Scoring { mode: old.scoring.mode, ..changed.scoring.clone() } == old.scoring;
        let alphabet = |aligner: &Aligner| (aligner.has_matrix(), aligner.alphabet_size());
        let can_load = old.runtime_limit.is_some() && alphabet(&changed) == alphabet(old);
        require(keeps_mode && (keeps_scores || can_load), || {
            "new scores need `.runtime_scores`, and the same mode and size of alphabet; a new mode \
             needs `.runtime_mode`"
                .to_owned()
        })?;
        require(old.has_long_gaps || changed.scoring.long_gap.is_none(), || {
            "a second price for gaps needs an aligner that was built with `.gap_open2`".to_owned()
        })?;
        changed.check_scoring()?;
        self.aligner = changed;
        self.scores_are_loaded = false;
        Ok(())
    }

    /// Aligns each query with its target. They are letters, in either case.
    ///
    /// For the path of a large pair it finds the end first, and then aligns again just the window
    /// that the path can lie in. After any error but [`AlignError::Refused`], jobs may be left in
    /// the hardware, so start again with a new link.
    pub fn align(&mut self, pairs: &[(&[u8], &[u8])], detail: Detail) -> Result<Vec<Alignment>> {
        self.align_reporting(pairs, detail, &mut drop)
    }

    /// Like [`align`](Self::align). If its link counts cycles, it calls `report` now and then with
    /// those since the last call.
    pub fn align_reporting(
        &mut self,
        pairs: &[(&[u8], &[u8])],
        detail: Detail,
        report: &mut dyn FnMut(u64),
    ) -> Result<Vec<Alignment>> {
        let wants_path = detail == Detail::Path;
        require(self.aligner.directions || !wants_path, || {
            "with `.no_directions` there is no path; ask for the score alone".to_owned()
        })?;
        let encode = |&(query, target): &(&[u8], &[u8])| {
            Ok((self.aligner.encode_query(query)?, self.aligner.encode_target(target)?))
        };
        let codes = pairs.iter().map(encode).collect::<Result<Vec<_>>>()?;
        let runs: Vec<_> = codes
            .iter()
            .map(|(query, target)| {
                let extent = self.aligner.extent(query.len(), target.len());
                let traced = wants_path && self.traces_at_once(extent);
                let (query, target) = (&query[..extent.rows], &target[..extent.columns]);
                Run { query, target, extent, traced }
            })
            .collect();

        let mut alignments = Vec::new();
        let mut tracebacks = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let (end, tile) = self.finish(&runs, index, report)?;
            self.cells += match self.aligner.drops() {
                true => run.extent.cells_down_to(end.query_end),
                false => run.extent.cells(),
            };
            if wants_path {
                let scoring = &self.aligner.scoring;
                let start = if run.traced { 0 } else { window_start(scoring, &end) };
                let mut traceback = Traceback::new(run.query, run.target, run.extent, &end, start);
                tile.inspect(|tile| traceback.follow(tile, scoring));
                tracebacks.push(traceback);
            }
            alignments.push(end);
        }
        while !tracebacks.iter().all(Traceback::is_finished) {
            self.trace_further(&mut tracebacks, &mut alignments, report)?;
        }
        for (alignment, traceback) in alignments.iter_mut().zip(tracebacks) {
            alignment.path = Some(traceback.finish(self.aligner.scoring.mode));
        }
        Ok(alignments)
    }

    /// Whether all of a pair's directions cost less than finding its end first.
    fn traces_at_once(&mut self, extent: Extent) -> bool {
        let rows = self.aligner.passes(extent.rows) as u64 * u64::from(self.aligner.pes);
        // A cell counts as a byte.
        let is_cheap = matches!(self.aligner.scoring.mode, Mode::Global | Mode::Overlap)
            || extent.columns <= 2 * extent.rows
            || rows * extent.columns as u64 <= self.route.link().cheap_bytes();
        // Nobody knows how many directions a job will have that may be dropped.
        is_cheap && !self.aligner.drops()
    }

    /// Aligns again what each unfinished traceback has left, and follows its directions.
    fn trace_further(
        &mut self,
        tracebacks: &mut [Traceback],
        ends: &mut [Alignment],
        report: Report,
    ) -> Result<()> {
        let unfinished: Vec<_> =
            tracebacks.iter_mut().zip(ends).filter(|(left, _)| !left.is_finished()).collect();
        let runs: Vec<_> = unfinished
            .iter()
            .map(|(left, _)| {
                let Traceback { query, target, .. } = **left;
                Run { query, target, extent: left.extent(), traced: true }
            })
            .collect();
        for (index, (traceback, end)) in unfinished.into_iter().enumerate() {
            let (again, tile) = self.finish(&runs, index, report)?;
            let target_end = traceback.window_start + again.target_end;
            // An overlap may end anywhere on the edge of its window.
            let must_agree = !traceback.has_begun() && self.aligner.scoring.mode != Mode::Overlap;
            if must_agree && (again.score, again.query_end, target_end) != end.end() {
                return Err(AlignError::Inconsistent("a window gave another end".to_owned()));
            }
            tile.inspect(|tile| traceback.follow(tile, &self.aligner.scoring));
            end.cycles = end.cycles.zip(again.cycles).map(|(first, second)| first + second);
        }
        Ok(())
    }

    /// Waits for `runs[index]`, with the next ones sent ahead. Call it for each index in order.
    fn finish(
        &mut self,
        runs: &[Run],
        index: usize,
        report: Report,
    ) -> Result<(Alignment, Option<Tile>)> {
        let sent = if index == 0 { 0 } else { index + JOBS_AHEAD };
        runs.iter().take(index + JOBS_AHEAD + 1).skip(sent).try_for_each(|run| self.send(run))?;
        self.receive(&runs[index], report)
    }

    fn send(&mut self, run: &Run) -> Result<()> {
        let Self { aligner, channels, directions, scores_are_loaded, route, .. } = self;
        let link = &mut *route.link();
        let scores = channels.scores.as_ref().filter(|_| !*scores_are_loaded);
        let mut job = channels.job.word();
        job.set(|job| job.query_length, run.query.len() as u64)?;
        job.set(|job| job.target_length, run.target.len() as u64)?;
        job.set(|job| job.trace, run.traced)?;
        job.set(|job| job.load_scores, scores.is_some())?;
        job.set(|job| job.drops, aligner.drops() && !run.traced)?;
        let ends = aligner.scoring.mode.ends();
        aligner.set_limits(&mut job, |job| (job.mode, job.band), ends, run.extent.band)?;
        channels.job.send(link, [job])?;
        if let Some(scores) = scores {
            scores.send(link, aligner.score_words(scores)?)?;
            *scores_are_loaded = true;
        }
        if run.traced {
            directions.expect(&Vec::from_iter(aligner.pass_columns(run.extent)));
        }
        channels.query.send_numbers(link, aligner.letter_words(run.query)?)?;
        Ok(channels.target.send_numbers(link, aligner.letter_words(run.target)?)?)
    }

    fn receive(&mut self, run: &Run, report: Report) -> Result<(Alignment, Option<Tile>)> {
        let Self { aligner, channels, directions, route, .. } = self;
        let link = &mut *route.link();
        let rows = run.query.len();
        let columns = run.target.len();
        let cycles = aligner.cycles_of(run.extent) + 2 * u64::from(aligner.pes) + SPARE_CYCLES;
        let mut tile = None;
        if let Some(channel) = channels.directions.as_ref().filter(|_| run.traced) {
            let next_words = |count| {
                let wait = Output::Directions.wait(cycles).reporting(report);
                Ok(channel.receive(link, count, wait)?)
            };
            tile = Some(directions.gather(aligner.passes(rows), next_words)?);
        }
        let outcome =
            channels.result.receive_one(link, Output::Result.wait(cycles).reporting(report))?;
        let mut found = aligner.read_result(&outcome, |outcome| *outcome);
        if found.query_end > rows || found.target_end > columns {
            return Err(AlignError::Inconsistent("an end is outside its sequence".to_owned()));
        }
        found.cycles = link.latency();
        Ok((found, tile))
    }
}
