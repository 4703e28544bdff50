//! The cycles in which each job can still go, given those that are placed.

use super::jobs::{Edge, Jobs};

/// Stands for no bound, with room to add to it.
const DISTANT: i64 = i64::MIN / 2;

/// Times count back from 0, by when every job has its result.
#[derive(Clone)]
pub(super) struct Windows {
    pub interval: i64,
    pub earliest: Vec<i64>,
    pub latest: Vec<i64>,
}

impl Windows {
    /// Nothing if a recurrence takes longer than `interval` allows.
    pub(super) fn new(jobs: &Jobs, interval: i64) -> Option<Self> {
        let latest = jobs.all.iter().map(|job| -job.latency).collect();
        let mut windows = Self { interval, earliest: vec![DISTANT; jobs.all.len()], latest };
        // As in Bellman and Ford's search, only a cycle keeps it going for a round for each job.
        for _ in 0..=jobs.all.len() {
            let mut has_changed = false;
            for edge in jobs.edges.iter().rev() {
                has_changed |= windows.pull_earlier(edge);
            }
            if !has_changed {
                return Some(windows);
            }
        }
        None
    }

    fn gap(&self, edge: &Edge) -> i64 {
        edge.latency - edge.distance * self.interval
    }

    fn pull_earlier(&mut self, edge: &Edge) -> bool {
        let bound = self.latest[edge.to] - self.gap(edge);
        let is_tighter = bound < self.latest[edge.from];
        self.latest[edge.from] = self.latest[edge.from].min(bound);
        is_tighter
    }

    fn push_later(&mut self, edge: &Edge) -> bool {
        let bound = self.earliest[edge.from] + self.gap(edge);
        let is_tighter = self.earliest[edge.from] != DISTANT && bound > self.earliest[edge.to];
        if is_tighter {
            self.earliest[edge.to] = bound;
        }
        is_tighter
    }

    /// Puts a job at a time within its window, and narrows the others'.
    pub(super) fn fix(&mut self, jobs: &Jobs, job: usize, time: i64) {
        self.earliest[job] = time;
        self.latest[job] = time;
        let mut changed = std::collections::VecDeque::from([job]);
        while let Some(job) = changed.pop_front() {
            for edge in &jobs.touching[job] {
                if self.pull_earlier(edge) {
                    changed.push_back(edge.from);
                }
                if self.push_later(edge) {
                    changed.push_back(edge.to);
                }
            }
        }
    }
}
