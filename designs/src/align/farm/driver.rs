//! Runs jobs through a farm.

use std::collections::VecDeque;

use gatesmith_dsl::{Design, Packed, State};

use super::store::Store;
use super::{Farm, FarmJob, Report, Run, TAG_BITS, Window};
use crate::align::error::{AlignError, Result, require};
use crate::align::extent::{Band, Extent};
use crate::align::hardware::Source;
use crate::align::scoring::Ends;
use crate::align::traceback::path_from;
use crate::align::{Alignment, Operation, Scoring};
use crate::link::{Channel, Link, Wait};

/// More than a run's cycles of fetching its first letters and filling pipelines.
const SPARE_CYCLES: u64 = 2000;
/// How many times slower than the arrays a narrow memory may be.
const SLOWEST_MEMORY: u64 = 16;

/// Runs pairs of sequences through a [`Farm`], wherever its [`Link`] leads.
pub struct FarmDriver<L> {
    pub(super) farm: Farm,
    link: L,
    jobs: Channel<FarmJob>,
    reports: Channel<Report>,
    runs: Option<Channel<Run>>,
    store: Store,
    cells: u64,
}

/// How a job's path is found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trace {
    None,
    /// From its best end. Whatever the chip does not hold is run again from the start.
    Exact,
    /// From the end of both windows, by tiles.
    Tiles,
}

/// A job, as a host sees it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Task {
    pub query: Window,
    pub target: Window,
    pub ends: Ends,
    pub trace: Trace,
    pub band: Option<Band>,
    pub drops: bool,
    /// Its cells have been counted with another task's.
    pub is_repeat: bool,
}

impl Task {
    pub(crate) fn new(query: Window, target: Window, ends: Ends, trace: Trace) -> Self {
        Self { query, target, ends, trace, band: None, drops: false, is_repeat: false }
    }

    pub(crate) fn extent(&self) -> Extent {
        Extent { rows: self.query.len(), columns: self.target.len(), band: self.band }
    }
}

impl<L: Link> FarmDriver<L> {
    /// A driver for the hardware of `farm`, which must be idle at the far end of `link`.
    pub fn over(farm: &Farm, link: L) -> Self {
        let io = farm.io();
        Self {
            farm: farm.clone(),
            link,
            jobs: Channel::new("job", &io.job.data),
            reports: Channel::new("result", &io.result.data),
            runs: io.cigar.map(|port| Channel::new("cigar", &port.data)),
            store: Store::default(),
            cells: 0,
        }
    }

    /// Its way to the hardware.
    pub fn link(&mut self) -> &mut L {
        &mut self.link
    }

    /// The cells of the pairs so far, within any band or tiles and before any X-drop. Each counts once.
    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// Puts letters, in either case, in the farm's memory. They are sent before the next job.
    pub fn store(&mut self, letters: &[u8]) -> Result<Window> {
        self.store.push(&self.farm, &self.farm.aligner.encode(letters)?)
    }

    /// Sends what has been stored, and keeps it for good.
    pub fn keep(&mut self) -> Result<()> {
        self.store.keep();
        self.store.write(&self.farm, &mut self.link)
    }

    /// Stores each of `sequences`, and keeps them.
    pub fn load<'a>(
        &mut self,
        sequences: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Vec<Window>> {
        let windows = sequences.into_iter().map(|letters| self.store(letters));
        let windows = windows.collect::<Result<_>>()?;
        self.keep()?;
        Ok(windows)
    }

    /// Frees the memory of what was stored since the last [`keep`](Self::keep). Those windows are
    /// refused from now on.
    pub fn forget(&mut self) {
        self.store.forget();
    }

    pub(crate) fn farm(&self) -> &Farm {
        &self.farm
    }

    pub(crate) fn scoring(&self) -> &Scoring {
        self.farm.aligner.scoring()
    }

    /// What the path of `found` is worth.
    pub(crate) fn rescore(&self, query: Window, target: Window, found: &Alignment) -> i64 {
        let worth = found.worth_of_runs(self.scoring(), self.codes(query), self.codes(target));
        worth.iter().sum()
    }

    pub(crate) fn codes(&self, window: Window) -> &[u8] {
        self.store.codes(window)
    }

    /// The alignment of each task, within its windows.
    pub(crate) fn run(&mut self, tasks: &[Task]) -> Result<Vec<Alignment>> {
        tasks.iter().try_for_each(|task| self.check(task))?;
        self.store.write(&self.farm, &mut self.link)?;
        // The longest go first, so that the arrays finish together.
        let mut order = Vec::from_iter(0..tasks.len());
        order.sort_by_key(|&index| std::cmp::Reverse(tasks[index].extent().cells()));
        let mut found = vec![None; tasks.len()];
        for batch in order.chunks(1 << TAG_BITS) {
            let tasks = Vec::from_iter(batch.iter().map(|&index| tasks[index]));
            for (&index, alignment) in batch.iter().zip(self.run_batch(&tasks)?) {
                found[index] = Some(alignment);
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    fn check(&self, task: &Task) -> Result<()> {
        let aligner = &self.farm.aligner;
        require(aligner.directions || task.trace == Trace::None, || {
            "with `.no_directions` there is no path; ask for the score alone".to_owned()
        })?;
        require(self.store.holds(task.query) && self.store.holds(task.target), || {
            "a window has been forgotten".to_owned()
        })?;
        let limits = [
            (task.query.len(), aligner.max_query, "`.max_query`"),
            (task.target.len(), aligner.max_target, "`.max_target`"),
        ];
        limits.into_iter().try_for_each(|(length, most, field)| {
            require(task.trace == Trace::Tiles || length <= most as usize, || {
                format!("{length} letters exceed {field} {most}")
            })
        })
    }

    fn run_batch(&mut self, tasks: &[Task]) -> Result<Vec<Alignment>> {
        let words = (0..).zip(tasks).map(|(tag, task)| self.job_word(tag, task));
        let words = words.collect::<Result<Vec<_>>>()?;
        self.jobs.send(&mut self.link, words)?;
        let longest = tasks.iter().map(|task| self.most_cycles(task)).max().unwrap_or(0);
        let wait = || Wait::new(longest, "the farm is overdue");

        let mut found = vec![None; tasks.len()];
        // For each array, the tasks whose paths are still to come.
        let mut tracing = vec![VecDeque::new(); self.farm.arrays as usize];
        for _ in tasks {
            let report = self.reports.receive_one(&mut self.link, wait())?;
            let tag = report.get(|report| report.tag) as usize;
            let array = tracing.get_mut(report.get(|report| report.array) as usize);
            let slot = found.get_mut(tag).filter(|slot| slot.is_none());
            let (slot, array) = slot.zip(array).ok_or_else(|| wrong("a result is for no job"))?;
            *slot = Some(self.farm.aligner.read_result(&report, |report| report.outcome));
            array.extend((tasks[tag].trace != Trace::None).then_some(tag));
        }

        let mut steps = vec![Vec::new(); tasks.len()];
        while let Some(runs) = &self.runs
            && tracing.iter().any(|tags| !tags.is_empty())
        {
            let run = runs.receive_one(&mut self.link, wait())?;
            let tags = tracing.get_mut(run.get(|run| run.array) as usize);
            let tags = tags.filter(|tags| !tags.is_empty());
            let tags = tags.ok_or_else(|| wrong("a path is for no job"))?;
            match Source::VARIANTS[run.get(|run| run.kind) as usize] {
                (Source::Start, _) => _ = tags.pop_front(),
                (step, _) => steps[tags[0]].push((run.get(|run| run.length) as usize, step)),
            }
        }
        let ends = tasks.iter().zip(found.into_iter().flatten()).zip(steps);
        ends.map(|((task, end), steps)| self.complete(task, end, &steps)).collect()
    }

    fn job_word(&self, tag: u64, task: &Task) -> Result<Packed<FarmJob>> {
        let aligner = &self.farm.aligner;
        let mut job = self.jobs.word();
        job.set(|job| job.tag, tag)?;
        job.set(|job| job.query_start, task.query.start as u64)?;
        job.set(|job| job.query_length, task.query.len() as u64)?;
        job.set(|job| job.target_start, task.target.start as u64)?;
        job.set(|job| job.target_length, task.target.len() as u64)?;
        job.set(|job| job.trace, task.trace != Trace::None)?;
        job.set(|job| job.by_tiles, task.trace == Trace::Tiles)?;
        job.set(|job| job.drops, task.drops)?;
        let whole_tile = Band { below: self.farm.tile(), above: self.farm.tile() };
        let band = aligner.band.map(|_| task.band.unwrap_or(whole_tile));
        aligner.set_limits(&mut job, |job| (job.mode, job.band), task.ends, band)?;
        Ok(job)
    }

    /// More than a task can take.
    fn most_cycles(&self, task: &Task) -> u64 {
        let aligner = &self.farm.aligner;
        let tile = self.farm.tile();
        let letters = (task.query.len() + task.target.len()) as u64;
        let (extent, runs) = match task.trace {
            Trace::None => (task.extent(), 1),
            Trace::Exact => (task.extent(), 2 + 2 * letters / u64::from(aligner.pes)),
            Trace::Tiles => (aligner.extent(tile, tile), 2 + 2 * letters / tile as u64),
        };
        let run = aligner.cycles_of(extent) + 4 * self.farm.kept_words() + SPARE_CYCLES;
        run.saturating_mul(runs).saturating_mul(SLOWEST_MEMORY)
    }

    /// Makes a path of the hardware's `steps`. It knows which letters are paired, and the host which
    /// of those are equal.
    fn complete(
        &mut self,
        task: &Task,
        mut found: Alignment,
        steps: &[(usize, Source)],
    ) -> Result<Alignment> {
        if task.trace == Trace::Tiles {
            (found.query_end, found.target_end) = (task.query.len(), task.target.len());
        }
        let query = self.codes(task.query).get(..found.query_end);
        let target = self.codes(task.target).get(..found.target_end);
        let (mut query, mut target) =
            query.zip(target).ok_or_else(|| wrong("an end is outside its sequence"))?;
        let wildcard = self.scoring().wildcard_code();
        let mut backwards = Vec::new();
        for step in steps.iter().flat_map(|&(length, step)| std::iter::repeat_n(step, length)) {
            let column = match step {
                Source::Above => query.split_off_last().map(|_| Operation::Insertion),
                Source::Left => target.split_off_last().map(|_| Operation::Deletion),
                _ => {
                    let pair = query.split_off_last().zip(target.split_off_last());
                    pair.map(|(&a, &b)| Operation::of_pair(a, b, wildcard))
                }
            };
            backwards.push(column.ok_or_else(|| wrong("a path leaves its sequences"))?);
        }
        let walked = (found.query_end - query.len()).max(found.target_end - target.len());
        if task.trace != Trace::None {
            found.path = Some(path_from(task.ends.start, query.len(), target.len(), backwards));
            let worth = self.rescore(task.query, task.target, &found);
            if task.trace == Trace::Exact && worth != found.score {
                return Err(wrong("a path is not worth its score"));
            }
            found.score = worth;
        }
        let extent = task.extent();
        self.cells += match task.trace {
            _ if task.is_repeat => 0,
            Trace::Tiles => extent.cells().min((walked * self.farm.tile()) as u64),
            _ if task.drops => extent.cells_down_to(found.query_end),
            _ => extent.cells(),
        };
        Ok(found)
    }
}

pub(super) fn wrong(cause: &str) -> AlignError {
    AlignError::Inconsistent(cause.to_owned())
}
