//! The patterns under way, and where each lane of 32 goes on from after a round.

use std::sync::Arc;

use gatesmith_aig_engines::Words;

use super::harness::Harness;
use super::lineage::{Origin, Stretch};
use super::rarity::Rarity;
use crate::Share;

/// The most lanes whose states are looked at after a round.
const SAMPLED_LANES: usize = 128;
/// Lanes that start again do so after this many cycles, or up to 32 times as many.
const SHORTEST_LIFE: u64 = 32;

pub(super) struct Population<'a> {
    harness: &'a Harness<'a>,
    share: Share,
    pub state: Words,
    stretches: Vec<Arc<Stretch>>,
    /// When all last started from reset, which a script counts from.
    pub started: u64,
    /// Where the next sample starts.
    next_sampled: usize,
}

/// What becomes of a lane.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    GoesOn,
    StartsAgain,
    /// All of it takes the state of one pattern.
    Moves,
}

impl<'a> Population<'a> {
    pub(super) fn new(harness: &'a Harness<'a>, share: Share) -> Self {
        let state = Words::zeros(harness.latches.len() + 1, share.patterns);
        let stretches = vec![Stretch::new(0, None); state.lanes()];
        let mut population = Self { harness, share, state, stretches, started: 0, next_sampled: 0 };
        population.start_again(&Vec::from_iter(0..population.state.lanes()), 0);
        population
    }

    pub(super) fn origin(&self, pattern: usize) -> Origin {
        let stretch = Arc::clone(&self.stretches[pattern / 32]);
        Origin { stretch, pattern: self.share.first + pattern as u64 }
    }

    fn patterns_in(&self, lane: usize) -> u32 {
        (self.share.patterns - 32 * lane as u64).min(32) as u32
    }

    /// A bit for each pattern of the lane that has kept the constraints.
    fn alive(&self, lane: usize) -> u32 {
        !self.state.row(self.state.rows() - 1)[lane] & u32::MAX >> (32 - self.patterns_in(lane))
    }

    pub(super) fn count_alive(&self) -> u64 {
        (0..self.state.lanes()).map(|lane| u64::from(self.alive(lane).count_ones())).sum()
    }

    /// The most cycles from reset of a pattern that is alive.
    pub(super) fn depth_at(&self, time: u64) -> u64 {
        let lanes = (0..self.state.lanes()).filter(|&lane| self.alive(lane) != 0);
        lanes.map(|lane| self.stretches[lane].depth_at(time)).max().unwrap_or(0)
    }

    /// Replaces lanes that have mostly broken a constraint. With a `rarity`, it steers too.
    pub(super) fn renew(&mut self, time: u64, rarity: Option<&mut Rarity>) {
        let lanes = 0..self.state.lanes();
        if self.count_alive() == 0 {
            self.started = time;
            return self.start_again(&Vec::from_iter(lanes), time);
        }
        let fates =
            Vec::from_iter(lanes.clone().map(|lane| self.fate(lane, time, rarity.is_some())));
        let with = |fate| Vec::from_iter(lanes.clone().filter(|&lane| fates[lane] == fate));
        let moving = with(Fate::Moves);
        if !moving.is_empty() {
            let mut sources = self.sample();
            if let Some(rarity) = rarity {
                sources = rarity.rank(&self.state, &sources);
            }
            // By the square, so that the first get the most.
            let source = |index: usize| sources[sources.len() * index.pow(2) / moving.len().pow(2)];
            self.move_to(&moving, &Vec::from_iter((0..moving.len()).map(source)), time);
        }
        self.start_again(&with(Fate::StartsAgain), time);
    }

    /// A rare state may be a dead end, so a quarter of the lanes are left alone, and a quarter
    /// start again. Those cannot under a script, which has one time for all.
    fn fate(&self, lane: usize, time: u64, steers: bool) -> Fate {
        let life = SHORTEST_LIFE << (lane / 4 % 6);
        let is_old = self.stretches[lane].depth_at(time) >= life;
        match lane % 4 {
            1 | 2 if steers => Fate::Moves,
            3 if steers && is_old && !self.harness.drive.is_timed() => Fate::StartsAgain,
            _ if 2 * self.alive(lane).count_ones() <= self.patterns_in(lane) => Fate::Moves,
            _ => Fate::GoesOn,
        }
    }

    /// Patterns that are alive, in rising order.
    fn sample(&mut self) -> Vec<usize> {
        let in_turn = (self.next_sampled..self.state.lanes()).chain(0..self.next_sampled);
        let lanes = in_turn.filter(|&lane| self.alive(lane) != 0).take(SAMPLED_LANES);
        let mut lanes = Vec::from_iter(lanes);
        self.next_sampled = lanes.last().map_or(0, |last| last + 1);
        lanes.sort_unstable();
        let patterns = lanes.into_iter().flat_map(|lane| 32 * lane..32 * (lane + 1));
        patterns.filter(|pattern| self.alive(pattern / 32) >> (pattern % 32) & 1 == 1).collect()
    }

    /// Gives each of `lanes` the state of its source.
    fn move_to(&mut self, lanes: &[usize], sources: &[usize], time: u64) {
        let stretches = sources.iter().map(|&source| Stretch::new(time, Some(self.origin(source))));
        for (&lane, stretch) in lanes.iter().zip(Vec::from_iter(stretches)) {
            self.stretches[lane] = stretch;
        }
        let mut before = vec![0; self.state.lanes()];
        for row in 0..self.state.rows() {
            let words = self.state.row_mut(row);
            before.copy_from_slice(words);
            for (&lane, source) in lanes.iter().zip(sources) {
                words[lane] = (before[source / 32] >> (source % 32) & 1).wrapping_neg();
            }
        }
    }

    fn start_again(&mut self, lanes: &[usize], time: u64) {
        let stretch = Stretch::new(time, None);
        for &lane in lanes {
            self.stretches[lane] = Arc::clone(&stretch);
        }
        let first_lane = self.share.first_lane();
        for row in 0..self.state.rows() {
            let words = self.state.row_mut(row);
            for &lane in lanes {
                words[lane] = self.harness.start(row, time, first_lane + lane as u32);
            }
        }
    }
}
