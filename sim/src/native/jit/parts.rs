//! Divides work into parts that are likely to rest together, since what they read does not change.
//!
//! Work is grouped by the cycles of the sample in which it had something to do.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Op, Word};
use super::profile::{Cycles, Profile};
use super::work::{Action, Task, Work};

/// The steps that it takes to test a part's flag.
const COST_OF_TEST: f32 = 3.0;
/// The steps that it takes to hand a value from one part to another.
const COST_OF_PASSING: f32 = 2.0;
/// A part takes no more cones once it has so many steps, in case the sample misleads.
const LARGE_PART: f32 = 100.0;
/// A cone may join any of the last so many parts.
const WINDOW: usize = 200;
/// A word is watched if that lets its readers rest in this share more of the cycles.
const LEAST_GAIN_OF_WATCH: f32 = 0.15;
/// Whatever the sample showed, a task's conditions are taken to hold this often.
const LEAST_SHARE: f32 = 0.2;

/// For each word, its history as its readers see it, and whether it is watched. One that is watched
/// is compared with its last value, so its readers rest unless it really changes.
pub(super) fn histories(
    graph: &Graph,
    profile: &Profile,
    may_watch: &[bool],
) -> (Vec<Cycles>, Vec<bool>) {
    let mut histories: Vec<Cycles> = Vec::new();
    let mut is_watched = Vec::new();
    for word in graph.words() {
        let changed = profile.of(word).map(|history| history.changed);
        let mut history = match graph.op(word) {
            Op::Load(_) if graph.is_vector(word) => Cycles::ALL,
            _ => changed.unwrap_or_default(),
        };
        graph.for_each_operand(word, |operand| history = history.or(histories[operand.index()]));
        let quieter = changed.filter(|own| {
            may_watch[word.index()] && history.share() - own.share() > LEAST_GAIN_OF_WATCH
        });
        histories.push(quieter.unwrap_or(history));
        is_watched.push(quieter.is_some());
    }
    (histories, is_watched)
}

#[derive(Clone, Copy, Default)]
struct Part {
    /// In steps.
    size: f32,
    history: Cycles,
}

impl Part {
    fn with(self, other: Self) -> Self {
        Self { size: self.size + other.size, history: self.history.or(other.history) }
    }

    /// The steps that it takes in a cycle, on average.
    fn cost(self) -> f32 {
        COST_OF_TEST + self.size * self.history.share()
    }
}

pub(super) struct Division {
    /// For each task, the number of its part, unless it had better always be done.
    pub parts: Vec<Option<usize>>,
    /// For each part, when it had something to do.
    pub histories: Vec<Cycles>,
    /// The steps of an average cycle that it saves, and those that are left.
    pub saved: f32,
    pub left: f32,
}

pub(super) fn divide(
    graph: &Graph,
    work: &Work,
    histories: &[Cycles],
    profile: &Profile,
) -> Division {
    let alone = |task: &Task| {
        let mut history = Cycles::default();
        work.for_each_read(graph, task, |word| history = history.or(histories[word.index()]));
        if let Action::Compute(word) = task.action
            && let Op::Read(..) = graph.op(word)
        {
            history = history.or(histories[word.index()]);
        }
        let mut done = Cycles::ALL;
        for condition in work.regions.conditions(task.region) {
            done = done.and(profile.when(condition).unwrap_or(Cycles::ALL));
        }
        Part { size: done.share().max(LEAST_SHARE), history }
    };
    let tasks: Vec<_> = work.tasks.iter().map(alone).collect();
    let owners = cones(graph, work, &stand_apart(graph, work, &tasks));

    let (parts, part_of) = gather(work, &tasks, &owners);
    let mut numbers = 0..;
    let pays = |part: &Part| part.cost() < part.size;
    let kept: Vec<_> =
        parts.iter().map(|part| if pays(part) { numbers.next() } else { None }).collect();
    let left = parts.iter().map(|part| part.cost().min(part.size)).sum();
    Division {
        saved: parts.iter().map(|part| part.size).sum::<f32>() - left,
        left,
        parts: owners.into_iter().map(|owner| kept[part_of[owner]]).collect(),
        histories: parts.iter().filter(|part| pays(part)).map(|part| part.history).collect(),
    }
}

/// Gathers cones into parts, in the order of their ranks. Returns those, and the part of each cone.
fn gather(work: &Work, tasks: &[Part], owners: &[usize]) -> (Vec<Part>, Vec<usize>) {
    let count = owners.iter().max().map_or(0, |last| last + 1);
    let mut cones = vec![Part::default(); count];
    let mut ranks = vec![0; count];
    for ((task, &own), &owner) in work.tasks.iter().zip(tasks).zip(owners) {
        cones[owner] = cones[owner].with(own);
        ranks[owner] = task.rank.max(ranks[owner]);
    }
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by_key(|&cone| ranks[cone]);

    let mut parts = Parts::default();
    let mut part_of = vec![0; count];
    for cone in order {
        part_of[cone] = parts.add(cones[cone]);
    }
    (parts.all, part_of)
}

/// For each word, whether it is so much work, and so much quieter than its reader, that it should
/// rest by itself.
fn stand_apart(graph: &Graph, work: &Work, tasks: &[Part]) -> Vec<bool> {
    let mut readers = vec![0; graph.len()];
    for task in &work.tasks {
        task.action.for_each_operand(graph, |operand| readers[operand.index()] += 1);
    }
    let mut is_apart = vec![false; graph.len()];
    // For each word, what is done for it alone.
    let mut trees = vec![Part::default(); graph.len()];
    for (task, &own) in work.tasks.iter().zip(tasks).rev() {
        let mut tree = own;
        task.action.for_each_operand(graph, |operand| {
            let branch = trees[operand.index()];
            if branch.cost() + COST_OF_PASSING < branch.size * own.history.share() {
                is_apart[operand.index()] = true;
            } else if readers[operand.index()] == 1 {
                tree = tree.with(branch);
            }
        });
        if let Some(word) = task.action.result() {
            trees[word.index()] = trees[word.index()].with(tree);
        }
    }
    is_apart
}

/// For each task, the number of its cone: a result, with all that nothing else reads.
fn cones(graph: &Graph, work: &Work, is_apart: &[bool]) -> Vec<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum Readers {
        None,
        In(usize),
        Several,
    }
    let mut readers = vec![Readers::None; graph.len()];
    let mut owners: Vec<usize> = Vec::new();
    let mut count = 0;
    for (index, task) in work.tasks.iter().enumerate() {
        let result = task.action.result().filter(|word| !is_apart[word.index()]);
        let owner = match result.map(|word: Word| readers[word.index()]) {
            _ if index > 0 && work.tasks[index - 1].action.has_target_of(task.action) => {
                owners[index - 1]
            }
            Some(Readers::In(cone)) => cone,
            _ => {
                count += 1;
                count - 1
            }
        };
        owners.push(owner);
        work.for_each_read(graph, task, |word| {
            let readers = &mut readers[word.index()];
            let is_only = [Readers::None, Readers::In(owner)].contains(readers);
            *readers = if is_only { Readers::In(owner) } else { Readers::Several };
        });
    }
    owners
}

#[derive(Default)]
struct Parts {
    all: Vec<Part>,
    by_history: FxHashMap<Cycles, usize>,
}

impl Parts {
    /// Puts a cone where it adds the least cost, and returns the number of that part.
    fn add(&mut self, cone: Part) -> usize {
        let recent = self.all.len().saturating_sub(WINDOW)..self.all.len();
        let mut best = self.all.len();
        let mut least = cone.cost();
        for index in recent.chain(self.by_history.get(&cone.history).copied()) {
            let part = self.all[index];
            let added = part.with(cone).cost() - part.cost();
            if added <= least && part.size < LARGE_PART {
                (best, least) = (index, added);
            }
        }
        if best == self.all.len() {
            self.all.push(Part::default());
        }
        self.all[best] = self.all[best].with(cone);
        self.by_history.insert(cone.history, best);
        best
    }
}
