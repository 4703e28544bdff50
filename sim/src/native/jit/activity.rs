//! Lets each part of the work rest until something that it reads has changed.
//!
//! A part has a flag. A change to an input, a register, a RAM or a watched word raises the flags of
//! all that follows from it, and a routine lowers its own once it has run.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Op, Word};
use super::layout::Cell;
use super::parts::{Division, divide, histories};
use super::profile::{Cycles, History, Profile};
use super::regions::{Condition, Region};
use super::work::{Action, Work};

/// A word with fewer readers is not worth watching.
const FEWEST_READERS: u32 = 3;
/// Work that is divided passes more values through memory, and so takes this share longer.
const COST_OF_DIVIDING: f32 = 0.2;
/// The steps that it takes to find what an edge has changed: once, and for each byte of registers.
const COST_OF_COMPARING: f32 = 100.0;
const COST_OF_A_BYTE: f32 = 0.25;

/// Flags as they lie at the start of the state.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags(pub [u64; 8]);

impl Flags {
    pub(super) const BYTES: usize = size_of::<Self>();
    pub(super) const COUNT: usize = 8 * Self::BYTES;
    pub(super) const ALL: Self = Self([u64::MAX; 8]);

    fn raise(&mut self, flag: usize) {
        self.0[flag / 64] |= 1 << (flag % 64);
    }

    pub(super) fn raise_in(&self, state: &mut [u8]) {
        for (bytes, own) in state[..Self::BYTES].as_chunks_mut().0.iter_mut().zip(self.0) {
            *bytes = (u64::from_le_bytes(*bytes) | own).to_le_bytes();
        }
    }
}

impl std::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }
}

/// The flags that each change raises.
#[derive(Default)]
pub(super) struct Activity {
    pub of_cells: Vec<(Cell, Flags)>,
    pub of_rams: FxHashMap<u32, Flags>,
    pub of_words: FxHashMap<Word, Flags>,
    /// For each piece of work, its own.
    pub of_works: Vec<Flags>,
}

impl Activity {
    /// Puts the tasks of `works` under their flags, if that pays.
    pub(super) fn new(
        graph: &mut Graph,
        works: &mut [Work],
        profile: &mut Profile,
        register_bytes: usize,
    ) -> Self {
        let mut activity =
            Self { of_works: vec![Flags::default(); works.len()], ..Self::default() };
        if works.len() > Flags::COUNT / 2 {
            return activity;
        }
        let (histories, is_watched) = histories(graph, profile, &may_watch(graph, works));
        let divisions: Vec<_> =
            works.iter().map(|work| divide(graph, work, &histories, profile)).collect();
        let gain: f32 = divisions.iter().map(|it| it.saved - it.left * COST_OF_DIVIDING).sum();
        if gain < COST_OF_COMPARING + COST_OF_A_BYTE * register_bytes as f32 {
            return activity;
        }
        activity.give_flags(graph, works, &divisions, profile, &is_watched);
        activity
    }

    /// If there are too many parts, neighbours share a flag.
    fn give_flags(
        &mut self,
        graph: &mut Graph,
        works: &mut [Work],
        divisions: &[Division],
        profile: &mut Profile,
        is_watched: &[bool],
    ) {
        let total: usize = divisions.iter().map(|division| division.histories.len()).sum();
        let parts_a_flag = total.div_ceil(Flags::COUNT - works.len()).max(1);

        let mut readers = vec![Flags::default(); graph.len()];
        let mut first = 0;
        for ((work, division), own) in works.iter_mut().zip(divisions).zip(&mut self.of_works) {
            let flags: Vec<_> =
                division.parts.iter().map(|part| Some(first + (*part)? / parts_a_flag)).collect();
            for histories in division.histories.chunks(parts_a_flag) {
                let not_zero = histories.iter().copied().fold(Cycles::default(), Cycles::or);
                profile.set(
                    graph.add(Op::Flag(first as u32), 1),
                    History { not_zero, changed: not_zero },
                );
                first += 1;
            }
            for (task, &flag) in work.tasks.iter().zip(&flags) {
                let Some(flag) = flag else { continue };
                own.raise(flag);
                work.for_each_read(graph, task, |word| readers[word.index()].raise(flag));
                if let Action::Compute(word) = task.action
                    && let Op::Read(at, _) = graph.op(word)
                {
                    self.of_rams.entry(at.ram).or_default().raise(flag);
                }
            }
            put_under_flags(graph, work, &flags);
        }
        self.trace_back(graph, readers, is_watched);
    }

    /// Hands the flags of each word's `readers` back to what it follows from.
    fn trace_back(&mut self, graph: &Graph, mut readers: Vec<Flags>, is_watched: &[bool]) {
        for word in graph.words().take(readers.len()).rev() {
            let flags = readers[word.index()];
            match graph.op(word) {
                _ if flags == Flags::default() => {}
                _ if is_watched[word.index()] => _ = self.of_words.insert(word, flags),
                Op::Load(cell) => self.of_cells.push((cell, flags)),
                op => {
                    if let Op::Read(at, _) = op {
                        *self.of_rams.entry(at.ram).or_default() |= flags;
                    }
                    graph.for_each_operand(word, |operand| readers[operand.index()] |= flags);
                }
            }
        }
    }
}

/// For each word, whether it is computed in one place, under no condition, for enough readers.
fn may_watch(graph: &Graph, works: &[Work]) -> Vec<bool> {
    let mut readers = vec![0; graph.len()];
    let mut makers = vec![0; graph.len()];
    let mut is_plain = vec![false; graph.len()];
    for work in works {
        for task in &work.tasks {
            work.for_each_read(graph, task, |word| readers[word.index()] += 1);
            let Some(word) = task.action.result() else { continue };
            makers[word.index()] += 1;
            is_plain[word.index()] = task.region == Region::ALWAYS
                && matches!(task.action, Action::Compute(_))
                && matches!(graph.op(word), Op::Binary(..) | Op::Mux(..) | Op::Read(..))
                && !graph.is_vector(word);
        }
    }
    let is_fit = |word: Word| {
        let index = word.index();
        is_plain[index] && makers[index] == 1 && readers[index] >= FEWEST_READERS
    };
    graph.words().map(is_fit).collect()
}

/// Makes each task's flag, if it has one, the outermost of its conditions.
fn put_under_flags(graph: &mut Graph, work: &mut Work, flags: &[Option<usize>]) {
    let old = std::mem::take(&mut work.regions);
    for (task, flag) in work.tasks.iter_mut().zip(flags) {
        let mut conditions: Vec<_> = old.conditions(task.region).collect();
        let flag = flag.map(|flag| graph.add(Op::Flag(flag as u32), 1));
        conditions.extend(flag.map(|word| Condition { word, holds: true }));
        task.region = conditions
            .into_iter()
            .rfold(Region::ALWAYS, |region, condition| work.regions.within(region, condition));
    }
}
