//! Finds the conditions under which each word is needed, so that the rest of the time it is skipped.
//!
//! A mux whose sides are enough work becomes an `if`, with a store on each side. So does a register's
//! enable, on whose other side there is nothing to do.

use super::graph::{Binary, Graph, Op, Word};
use super::profile::Profile;
use super::regions::{Condition, Region};
use super::work::{Action, Assignment, Cone, Target, Task, Work};

/// Beyond so many nested `if`s, muxes stay as they are. That keeps this pass linear.
const MOST_DEPTH: usize = 32;
/// How many levels of an enable's ANDs become `if`s of their own.
const SPLITS: u32 = 2;
/// The steps that an `if` must skip on average: for an enable, for another choice of a cell's value,
/// and for a mux within the logic, which then has to pass through memory.
const LEAST_FOR_ENABLE: f32 = 1.5;
const LEAST_FOR_CELL: f32 = 3.5;
const LEAST_FOR_MUX: f32 = 4.5;
/// The steps that a condition costs when it is not as in the cycle before.
const COST_OF_FLIP: f32 = 4.0;
/// Whatever the sample showed, each side is taken to be needed this often.
const LEAST_SHARE: f32 = 0.25;

struct Guarding<'a> {
    graph: &'a Graph,
    cone: &'a Cone,
    /// For each word, whether it may become an `if` if it is a mux.
    may_branch: &'a [bool],
    work: Work,
    /// For each word, where its readers so far are.
    needed_in: Vec<Option<Region>>,
    branches: Vec<Branch>,
}

/// What the stores of one value have in common.
#[derive(Clone, Copy)]
struct Store {
    target: Target,
    held: Option<Word>,
    rank: u32,
}

/// A mux that became an `if`.
struct Branch {
    mux: Word,
    /// Those that have anything to do.
    sides: [Option<Region>; 2],
    target: Target,
}

/// `is_ready` tells the words that are computed before any of this work.
pub(super) fn guard(
    graph: &Graph,
    assignments: &[Assignment],
    is_ready: &[bool],
    profile: &Profile,
) -> Work {
    let cone = Cone::new(graph, assignments, is_ready);
    // A trial with every mux as an `if` shows what each would skip.
    let every = vec![true; graph.len()];
    let worthwhile = Guarding::run(graph, &cone, assignments, &every).worthwhile(profile);
    Guarding::run(graph, &cone, assignments, &worthwhile).work
}

/// The two values of a mux, each with its condition.
fn sides(graph: &Graph, word: Word) -> Option<[(Word, Condition); 2]> {
    let Op::Mux(word, high, low) = graph.op(word) else { return None };
    let condition = Condition { word, holds: true };
    Some([(high, condition), (low, !condition)])
}

impl<'a> Guarding<'a> {
    /// Readers come first, so that a word's region is known when it is reached.
    fn run(
        graph: &'a Graph,
        cone: &'a Cone,
        assignments: &[Assignment],
        may_branch: &'a [bool],
    ) -> Self {
        let mut guarding = Self {
            graph,
            cone,
            may_branch,
            work: Work::default(),
            needed_in: vec![None; graph.len()],
            branches: Vec::new(),
        };
        for (&Assignment { cell, value, held }, &end) in assignments.iter().zip(&cone.ends) {
            let store = Store { target: Target::Cell(cell), held, rank: 2 * end };
            guarding.store(store, value, Region::ALWAYS);
        }
        for (position, &word) in cone.words.iter().enumerate().rev() {
            let Some(region) = guarding.needed_in[word.index()] else { continue };
            let rank = 2 * position as u32 + 1;
            if region == Region::ALWAYS {
                guarding.work.always.push(word);
            }
            if guarding.branch_of(word, region).is_some() {
                guarding.store(
                    Store { target: Target::Home(word), held: None, rank },
                    word,
                    region,
                );
            } else {
                guarding.work.tasks.push(Task { action: Action::Compute(word), region, rank });
                graph.for_each_operand(word, |operand| guarding.need(operand, region));
            }
        }
        guarding
    }

    fn need(&mut self, word: Word, region: Region) {
        if self.cone.readers[word.index()] > 0 {
            let needed_in = &mut self.needed_in[word.index()];
            *needed_in = Some(needed_in.map_or(region, |it| self.work.regions.common(it, region)));
        }
    }

    /// The sides of a word that is to become an `if`.
    fn branch_of(&self, word: Word, region: Region) -> Option<[(Word, Condition); 2]> {
        let has_room = || self.work.regions.conditions(region).count() < MOST_DEPTH;
        sides(self.graph, word).filter(|_| self.may_branch[word.index()] && has_room())
    }

    /// Stores `value`, or each side of the muxes that it consists of.
    fn store(&mut self, Store { target, held, rank }: Store, value: Word, region: Region) {
        let mut pending = vec![(value, region)];
        while let Some((value, region)) = pending.pop() {
            if Some(value) == held {
                continue;
            }
            let is_own = self.cone.readers[value.index()] == 1 || target == Target::Home(value);
            let Some(sides) = self.branch_of(value, region).filter(|_| is_own) else {
                self.need(value, region);
                self.work.tasks.push(Task { action: Action::Store(target, value), region, rank });
                continue;
            };
            let is_enable = sides.iter().any(|&(side, _)| Some(side) == held);
            let splits = if is_enable { SPLITS } else { 0 };
            let sides = sides.map(|(side, condition)| {
                if Some(side) == held {
                    return None;
                }
                let inner = self.enter_by_parts(region, condition, splits)?;
                pending.push((side, inner));
                Some(inner)
            });
            self.branches.push(Branch { mux: value, sides, target });
        }
    }

    /// The part of `region` where `condition` holds, if there is any.
    fn enter(&mut self, region: Region, condition: Condition) -> Option<Region> {
        if self.work.regions.implies(region, !condition) {
            return None;
        }
        if self.work.regions.implies(region, condition) {
            return Some(region);
        }
        self.need(condition.word, region);
        Some(self.work.regions.within(region, condition))
    }

    /// The same, with an `if` for each side of an AND, since enables often share one.
    fn enter_by_parts(
        &mut self,
        region: Region,
        condition: Condition,
        splits: u32,
    ) -> Option<Region> {
        let Condition { word, holds } = condition;
        let parts = match self.graph.op(word) {
            _ if splits == 0 || self.cone.readers[word.index()] == 0 => None,
            Op::Binary(Binary::And, a, b) if holds => Some([(a, true), (b, true)]),
            Op::Binary(Binary::AndNot, a, b) if holds => Some([(a, true), (b, false)]),
            Op::Binary(Binary::Or, a, b) if !holds => Some([(a, false), (b, false)]),
            _ => None,
        };
        let parts = parts.filter(|parts| parts.iter().all(|&(part, _)| self.graph.is_bit(part)));
        let Some(parts) = parts else { return self.enter(region, condition) };
        parts.into_iter().try_fold(region, |region, (part, holds)| {
            let test = self.graph.test(part);
            self.enter_by_parts(region, if holds { test } else { !test }, splits - 1)
        })
    }

    /// For each word, whether it is a mux whose `if` skips enough to be worth a jump.
    fn worthwhile(&self, profile: &Profile) -> Vec<bool> {
        let Work { tasks, regions, .. } = &self.work;
        let mut costs = vec![0; regions.len()];
        for task in tasks {
            costs[task.region.index()] += self.cost(task.action);
        }
        for region in regions.all().rev() {
            if let Some(nesting) = regions.nesting(region) {
                costs[nesting.outer.index()] += costs[region.index()];
            }
        }
        let mut is_worthwhile = vec![false; self.graph.len()];
        for &Branch { mux, sides, target } in &self.branches {
            let Op::Mux(condition, ..) = self.graph.op(mux) else { continue };
            let history = profile.of(condition);
            let share = history.map_or(0.5, |history| history.not_zero.share());
            let share = share.clamp(LEAST_SHARE, 1.0 - LEAST_SHARE);
            let flips = history.map_or(0.0, |history| history.changed.share());
            let [high, low] = sides.map(|side| side.map_or(0, |side| costs[side.index()]) as f32);
            let gain = high * (1.0 - share) + low * share - flips * COST_OF_FLIP;
            is_worthwhile[mux.index()] = match target {
                Target::Cell(_) if sides.contains(&None) => gain >= LEAST_FOR_ENABLE,
                Target::Cell(_) => gain >= LEAST_FOR_CELL,
                Target::Home(_) => gain >= LEAST_FOR_MUX && self.has_work_of_its_own(mux),
            };
        }
        is_worthwhile
    }

    /// Whether a side of a mux is needed only on that side.
    fn has_work_of_its_own(&self, mux: Word) -> bool {
        sides(self.graph, mux).into_iter().flatten().any(|(side, condition)| {
            let is_guarded = |region| self.work.regions.implies(region, condition);
            self.cone.readers[side.index()] == 1
                || self.needed_in[side.index()].is_some_and(is_guarded)
        })
    }

    /// Roughly, in instructions.
    fn cost(&self, action: Action) -> usize {
        let Action::Compute(word) = action else { return 1 };
        match self.graph.op(word) {
            Op::Call(_) => 100,
            Op::Binary(Binary::Div | Binary::Rem, ..) => 20,
            Op::Read(..) => 3,
            _ => 1,
        }
    }
}
