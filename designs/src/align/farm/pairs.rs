//! Which jobs a pair takes: one if the chip holds its directions, and else its end and then its path.

use super::driver::wrong;
use super::{FarmDriver, Task, Trace, Window};
use crate::align::error::Result;
use crate::align::scoring::Slack;
use crate::align::traceback::window_start;
use crate::align::{Alignment, Detail, Mode};
use crate::link::Link;

impl<L: Link> FarmDriver<L> {
    /// Aligns each query with its target. Positions count from the start of the windows.
    ///
    /// After any error but a refusal, jobs may be left in the hardware, so start again with a new link.
    pub fn align(&mut self, pairs: &[(Window, Window)], detail: Detail) -> Result<Vec<Alignment>> {
        let tasks = Vec::from_iter(pairs.iter().map(|&pair| self.first_task(pair, detail)));
        let mut found = self.run(&tasks)?;
        if detail == Detail::Path {
            let untraced = tasks.iter().zip(&mut found).filter(|(_, end)| end.path.is_none());
            self.trace(untraced.map(|(task, end)| (*task, end)).collect())?;
        }
        Ok(found)
    }

    fn first_task(&self, (query, target): (Window, Window), detail: Detail) -> Task {
        let aligner = &self.farm.aligner;
        let mode = aligner.scoring.mode;
        let extent = aligner.extent(query.len(), target.len());
        let drops = aligner.drops();
        let trace = match detail {
            Detail::Path if self.farm.holds(extent) && !drops => Trace::Exact,
            Detail::Path if self.farm.trusts_tiles && mode == Mode::Global => {
                return Task::new(query, target, mode.ends(), Trace::Tiles);
            }
            _ => Trace::None,
        };
        let (query, target) = (query.part(0..extent.rows), target.part(0..extent.columns));
        Task { band: extent.band, drops, ..Task::new(query, target, mode.ends(), trace) }
    }

    /// Gives each end of a task its path: by tiles, and exactly where they miss the score.
    pub(crate) fn trace(&mut self, ends: Vec<(Task, &mut Alignment)>) -> Result<()> {
        let by_tiles = |(task, end): &(Task, &mut Alignment)| {
            let query = task.query.part(0..end.query_end);
            let target = task.target.part(0..end.target_end);
            Task { is_repeat: true, ..Task::new(query, target, task.ends, Trace::Tiles) }
        };
        let tiled = self.run(&Vec::from_iter(ends.iter().map(by_tiles)))?;
        let mut missed = Vec::new();
        for ((task, end), found) in ends.into_iter().zip(tiled) {
            if self.farm.trusts_tiles || found.score == end.score {
                *end = found;
            } else {
                missed.push((self.exact_task(task, end), end));
            }
        }

        let exact = self.run(&Vec::from_iter(missed.iter().map(|(task, _)| *task)))?;
        for ((task, end), found) in missed.into_iter().zip(exact) {
            if found.score != end.score {
                return Err(wrong("a window gave another score"));
            }
            *end = found.shifted(0, end.target_end - task.target.len());
        }
        Ok(())
    }

    fn exact_task(&self, task: Task, end: &Alignment) -> Task {
        let start = window_start(self.scoring(), end);
        let extent = task.extent().part(start, end.query_end, end.target_end - start);
        let query = task.query.part(0..end.query_end);
        let target = task.target.part(start..end.target_end);
        let mut ends = task.ends;
        ends.end = Slack::None;
        Task { band: extent.band, is_repeat: true, ..Task::new(query, target, ends, Trace::Exact) }
    }
}
