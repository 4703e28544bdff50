//! A long read: global alignments between a chain's anchors, and an extension at each end.

use std::ops::Range;

use gatesmith_frontend::sequence::seeds::Chain;

use super::choice::Place;
use super::{LONGEST_SWEEP, Mapper, Mapping};
use crate::align::error::Result;
use crate::align::farm::{Task, Trace};
use crate::align::scoring::{Ends, Slack};
use crate::align::{Alignment, Mode, Window};
use crate::link::Link;

/// A piece that loses what so many matches gain, beside one gap, breaks its chain.
const BREAK_IN_MATCHES: i64 = 200;
/// A stretch that gains less is no more than a stray anchor.
const LEAST_PART_IN_MATCHES: i64 = 40;

/// A cell that a path is made to pass through.
#[derive(Clone, Copy)]
struct Cut {
    row: usize,
    column: usize,
}

impl<L: Link> Mapper<L> {
    pub(super) fn align_long(&mut self, chains: &[(&Chain, Window)]) -> Result<Vec<Place>> {
        let mut all_cuts = Vec::from_iter(chains.iter().map(|(chain, _)| self.cuts(chain)));
        let windows =
            |&(chain, query): &(&Chain, Window)| (query, self.reference[chain.first().sequence]);
        let windows = Vec::from_iter(chains.iter().map(windows));

        // The end is found first, and is then one more cut.
        let extension = |(cuts, &windows): (&Vec<Cut>, _)| extension(windows, cuts[cuts.len() - 1]);
        let ends =
            self.driver.run(&Vec::from_iter(all_cuts.iter().zip(&windows).map(extension)))?;
        for (cuts, end) in all_cuts.iter_mut().zip(ends) {
            let Cut { row, column } = cuts[cuts.len() - 1];
            cuts.push(Cut { row: row + end.query_end, column: column + end.target_end });
        }

        let mut tasks = Vec::new();
        for (cuts, &(query, target)) in all_cuts.iter().zip(&windows) {
            // Tiles go back from the first cut for as long as the score stays above zero.
            let ends = Ends { start: Slack::Both, end: Slack::None };
            let first = cuts[0];
            let before = target.part(start_of_window(first)..first.column);
            tasks.push(Task::new(query.part(0..first.row), before, ends, Trace::Tiles));
            tasks.extend(cuts.windows(2).map(|pair| self.piece(query, target, pair[0], pair[1])));
        }
        let mut found = self.driver.run(&tasks)?.into_iter();

        let mut places = Vec::new();
        for ((cuts, &(query, target)), (chain, _)) in all_cuts.iter().zip(&windows).zip(chains) {
            let first = Cut { row: 0, column: start_of_window(cuts[0]) };
            let starts = std::iter::once(&first).chain(&cuts[..cuts.len() - 1]);
            let pieces =
                starts.zip(&mut found).map(|(cut, piece)| piece.shifted(cut.row, cut.column));
            let pieces = Vec::from_iter(pieces);
            let wholes = pieces.split(|piece| self.breaks(piece)).filter_map(Alignment::joined);
            let parts = wholes.flat_map(|whole| self.good_parts(query, target, &whole));
            places.push(parts.map(|alignment| Mapping::new(chain, alignment)).collect());
        }
        Ok(places)
    }

    /// The middles of some anchors, as far apart as a tile allows.
    fn cuts(&self, chain: &Chain) -> Vec<Cut> {
        let half = self.index.word_length() / 2;
        let tile = self.driver.farm().tile();
        let middles =
            chain.anchors.iter().map(|it| Cut { row: it.query + half, column: it.target + half });
        let middles = Vec::from_iter(middles);
        let mut cuts = vec![middles[0]];
        for (index, &middle) in middles.iter().enumerate().skip(1) {
            let last = cuts[cuts.len() - 1];
            let is_near = |next: &Cut| (next.row - last.row).max(next.column - last.column) <= tile;
            if !middles.get(index + 1).is_some_and(is_near) {
                cuts.push(middle);
            }
        }
        cuts
    }

    fn piece(&self, query: Window, target: Window, from: Cut, to: Cut) -> Task {
        let query = query.part(from.row..to.row);
        let target = target.part(from.column..to.column);
        let task = Task::new(query, target, Mode::Global.ends(), Trace::Exact);
        // Tiles would not find a gap that is longer than they are.
        let has_long_gap = query.len().abs_diff(target.len()) > self.driver.farm().tile() / 2;
        match has_long_gap || self.driver.farm().holds(task.extent()) {
            true => task,
            false => Task { trace: Trace::Tiles, ..task },
        }
    }

    fn breaks(&self, piece: &Alignment) -> bool {
        let (rows, columns) = piece.ranges();
        let gap = self.driver.scoring().gap(rows.len().abs_diff(columns.len()));
        piece.score + gap < -BREAK_IN_MATCHES * self.matched()
    }

    /// The stretches of a path that are worth having. A chain may start or end with a stray anchor,
    /// or go over a gap that costs more than one side of it gains.
    fn good_parts(&self, query: Window, target: Window, whole: &Alignment) -> Vec<Alignment> {
        let [query, target] = [query, target].map(|window| self.driver.codes(window));
        let worth = whole.worth_of_runs(self.driver.scoring(), query, target);
        let mut parts = Vec::new();
        let mut unsearched = Vec::from_iter(std::iter::once(0..worth.len()));
        while let Some(runs) = unsearched.pop() {
            let (score, best) = best_stretch(&worth, runs.clone());
            if score >= LEAST_PART_IN_MATCHES * self.matched() {
                unsearched.extend([runs.start..best.start, best.end..runs.end]);
                parts.push(Alignment { score, ..whole.stretch(best) });
            }
        }
        parts.sort_by_key(|part| part.query_end);
        parts
    }
}

/// The highest sum of some neighbours `among` these, and which they are.
fn best_stretch(worth: &[i64], among: Range<usize>) -> (i64, Range<usize>) {
    let (mut best_sum, mut best) = (0, among.start..among.start);
    let (mut sum, mut first) = (0, among.start);
    for index in among {
        if sum <= 0 {
            (sum, first) = (0, index);
        }
        sum += worth[index];
        if sum > best_sum {
            (best_sum, best) = (sum, first..index + 1);
        }
    }
    (best_sum, best)
}

/// The first letter of the target that the query's letters before a cut are likely to reach.
fn start_of_window(cut: Cut) -> usize {
    cut.column.saturating_sub(2 * cut.row)
}

fn extension((query, target): (Window, Window), from: Cut) -> Task {
    let rows = (query.len() - from.row).min(LONGEST_SWEEP);
    let columns = (target.len() - from.column).min(2 * rows).min(LONGEST_SWEEP);
    let query = query.part(from.row..from.row + rows);
    let target = target.part(from.column..from.column + columns);
    Task { drops: true, ..Task::new(query, target, Mode::Extension.ends(), Trace::None) }
}
