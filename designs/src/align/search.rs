//! Searches a database for each query's best local alignments, with no heuristic.

use std::cmp::Reverse;
use std::ops::Range;

use clap::Args;
use gatesmith_frontend::sequence::{Database, Statistics, Strand};

use super::error::{Result, require};
use super::farm::{Task, Trace};
use super::traceback::longest_span;
use super::{Alignment, Farm, FarmDriver, Mode, Window};
use crate::link::Link;

/// The jobs whose results are held at once, if one query allows.
const BATCH_JOBS: usize = 1 << 14;

/// Which hits a [`Searcher`] keeps. The defaults are those of its flags.
#[derive(Debug, Clone, Args)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The most hits for each query
    #[arg(long, value_name = "N", default_value_t = Self::default().best)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub best: u32,
    /// Leave out hits with a higher E-value [default: 10, where the scoring has E-values]
    #[arg(long, value_name = "E", value_parser = e_value)]
    pub evalue: Option<f64>,
    /// Leave out hits that score less
    #[arg(long, value_name = "S", default_value_t = Self::default().min_score)]
    #[arg(allow_negative_numbers = true)]
    pub min_score: i64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { best: 500, evalue: None, min_score: 1 }
    }
}

fn e_value(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number| number >= 0.0).ok_or("expected a number, such as 1e-5")
}

/// The best local alignment of one strand of a query with a sequence of the database.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Which sequence.
    pub subject: usize,
    /// The query's. A protein has only the forward one.
    pub strand: Strand,
    /// Of that strand against that sequence. It has a path, if the farm has directions.
    pub alignment: Alignment,
    /// If the scoring's statistics are known.
    pub e_value: Option<f64>,
}

/// Searches a database, which it keeps in a [`Farm`]'s memory.
pub struct Searcher<L> {
    driver: FarmDriver<L>,
    options: SearchOptions,
    subjects: Vec<Window>,
    size: Database,
    statistics: Option<Statistics>,
    cells: u64,
}

/// One strand of a query against a window of a subject.
struct Sweep {
    query: usize,
    subject: usize,
    strand: Strand,
    /// The subject's letters before the window.
    start: usize,
    task: Task,
    /// The subject is in the PEs, and the query streams past.
    is_swapped: bool,
}

impl<L: Link> Searcher<L> {
    /// Loads `database` into a farm for local alignment.
    pub fn new(farm: &Farm, link: L, database: &[&[u8]], options: SearchOptions) -> Result<Self> {
        let aligner = farm.aligner();
        require(aligner.scoring.mode == Mode::Local && aligner.band.is_none(), || {
            "a search needs a farm for local alignment, with no band".to_owned()
        })?;
        let statistics = aligner.scoring.statistics();
        require(options.evalue.is_none() || statistics.is_some(), || {
            "`.evalue` needs a scoring whose statistics are known; use `.min_score`".to_owned()
        })?;
        let mut driver = FarmDriver::over(farm, link);
        let subjects = driver.load(database.iter().copied())?;
        let letters = subjects.iter().map(|subject| subject.len() as u64).sum();
        let size = Database { sequences: subjects.len() as u64, letters };
        Ok(Self { driver, options, subjects, size, statistics, cells: 0 })
    }

    /// Its way to the hardware.
    pub fn driver(&mut self) -> &mut FarmDriver<L> {
        &mut self.driver
    }

    /// The cells of the searches so far. Each counts once, though windows overlap and hits are traced.
    pub fn cells(&self) -> u64 {
        self.cells
    }

    /// The hits of each query, the highest score first. Both strands of all the queries must fit the
    /// farm's memory, beside the database.
    pub fn search(&mut self, queries: &[&[u8]]) -> Result<Vec<Vec<Hit>>> {
        let mut all = Vec::new();
        for batch in queries.chunks(BATCH_JOBS.div_ceil(self.subjects.len().max(1))) {
            self.driver.forget();
            let mut sweeps = Vec::new();
            for (number, letters) in batch.iter().enumerate() {
                self.plan(number, letters, &mut sweeps)?;
            }
            let ends = self.driver.run(&Vec::from_iter(sweeps.iter().map(Sweep::as_run)))?;
            let mut found = vec![Vec::new(); batch.len()];
            for (sweep, mut end) in sweeps.iter().zip(ends) {
                if sweep.is_swapped {
                    std::mem::swap(&mut end.query_end, &mut end.target_end);
                }
                found[sweep.query].push((sweep, end));
            }
            found.iter_mut().for_each(|ends| self.keep_best(ends));
            if self.driver.farm().aligner().directions {
                let ends = found.iter_mut().flatten().map(|(sweep, end)| (sweep.task, end));
                self.driver.trace(ends.collect())?;
            }
            let hits =
                |ends: Vec<_>| ends.into_iter().map(|(sweep, end)| self.hit(sweep, end)).collect();
            all.extend(found.into_iter().map(hits));
        }
        Ok(all)
    }

    fn plan(&mut self, query: usize, letters: &[u8], sweeps: &mut Vec<Sweep>) -> Result<()> {
        let aligner = self.driver.farm().aligner().clone();
        let strands = if aligner.scoring.is_of_bases() { 2 } else { 1 };
        let may_swap = aligner.scoring.is_symmetric();
        let longest = aligner.max_query.min(aligner.max_target) as usize;
        let span = longest_span(&aligner.scoring, letters.len(), 1);
        for strand in Strand::BOTH.into_iter().take(strands) {
            let stored = self.driver.store(&strand.of(letters))?;
            self.cells += letters.len() as u64 * self.size.letters;
            for (subject, whole) in self.subjects.iter().enumerate() {
                for window in self.windows(span, whole.len()) {
                    let (rows, columns) = (letters.len(), window.len());
                    require(columns <= aligner.max_target as usize, || {
                        format!(
                            "a query of {rows} letters can cover more than `.max_target` {}, so a \
                             subject of {columns} cannot go in windows",
                            aligner.max_target
                        )
                    })?;
                    let is_swapped = may_swap
                        && rows.max(columns) <= longest
                        && aligner.cycles(columns, rows) < aligner.cycles(rows, columns);
                    let start = window.start;
                    let task =
                        Task::new(stored, whole.part(window), Mode::Local.ends(), Trace::None);
                    sweeps.push(Sweep { query, subject, strand, start, task, is_swapped });
                }
            }
        }
        Ok(())
    }

    /// A subject is cut where an array cannot hold it, or where it would leave others idle. Its windows
    /// overlap by the `span` that an alignment can cover.
    fn windows(
        &self,
        span: Option<usize>,
        letters: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<L> {
        const LEAST_IN_OVERLAPS: usize = 32;
        let farm = self.driver.farm();
        let overlap = span.unwrap_or(letters);
        let share = self.size.letters.div_ceil(farm.arrays().into()) as usize + overlap;
        let most = share.max(LEAST_IN_OVERLAPS * overlap).min(farm.aligner().max_target as usize);
        let (most, overlap) =
            if overlap < most.min(letters) { (most, overlap) } else { (letters, 0) };
        let starts = (0..letters - overlap).step_by((most - overlap).max(1));
        starts.map(move |start| start..letters.min(start + most))
    }

    /// Of one query's ends, those that are reported.
    fn keep_best(&self, ends: &mut Vec<(&Sweep, Alignment)>) {
        const USUAL_E_VALUE: f64 = 10.0;
        let most = self.options.evalue.unwrap_or(USUAL_E_VALUE);
        ends.retain(|(sweep, end)| {
            end.score >= self.options.min_score.max(1)
                && self.e_value(sweep, end).is_none_or(|e_value| e_value <= most)
        });
        ends.sort_by_key(|(sweep, end)| (sweep.subject, sweep.strand, Reverse(end.score)));
        ends.dedup_by_key(|(sweep, _)| (sweep.subject, sweep.strand));
        ends.sort_by_key(|(_, end)| Reverse(end.score));
        ends.truncate(self.options.best as usize);
    }

    fn e_value(&self, sweep: &Sweep, end: &Alignment) -> Option<f64> {
        let subject = self.subjects[sweep.subject].len();
        Some(self.statistics?.e_value(end.score, sweep.task.query.len(), subject, self.size))
    }

    fn hit(&self, sweep: &Sweep, found: Alignment) -> Hit {
        let e_value = self.e_value(sweep, &found);
        let alignment = found.shifted(0, sweep.start);
        Hit { subject: sweep.subject, strand: sweep.strand, alignment, e_value }
    }
}

impl Sweep {
    fn as_run(&self) -> Task {
        let Task { query, target, .. } = self.task;
        if self.is_swapped { Task { query: target, target: query, ..self.task } } else { self.task }
    }
}
