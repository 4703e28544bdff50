//! Gathers steps into routines, and finds the words that must pass through memory.

use super::activity::Activity;
use super::graph::{Graph, Word};
use super::layout::{Cell, Layout};
use super::schedule::Step;
use super::work::{Action, Target};

/// Cranelift takes more than linear time for a function, and one that is cut runs slower.
const STEPS_A_FUNCTION: usize = 4000;

/// Functions that run one after the other, by their numbers.
pub(super) type Routine = std::ops::Range<usize>;

#[derive(Default)]
pub(super) struct Program {
    pub functions: Vec<Vec<Step>>,
}

/// How the steps use each word.
pub(super) struct Usage {
    /// A cell, if it is watched, or read outside the function and the `if` that compute it.
    pub homes: Vec<Option<Cell>>,
    pub reads: Vec<u32>,
}

impl Program {
    /// Cuts them into functions, each of which enters again the `if`s that the last was in.
    pub(super) fn add(&mut self, steps: Vec<Step>) -> Routine {
        let first = self.functions.len();
        let mut open = Vec::new();
        for some in steps.chunks(STEPS_A_FUNCTION) {
            let mut function: Vec<_> = open.iter().copied().map(Step::If).collect();
            for &step in some {
                match step {
                    Step::If(condition) => open.push(condition),
                    Step::Else => {
                        let condition = open.pop().expect("an `else` has its `if`");
                        open.push(!condition);
                    }
                    Step::End => _ = open.pop(),
                    _ => {}
                }
                function.push(step);
            }
            function.extend(open.iter().map(|_| Step::End));
            self.functions.push(function);
        }
        first..self.functions.len()
    }

    pub(super) fn usage(&self, graph: &Graph, activity: &Activity, layout: &mut Layout) -> Usage {
        let mut reads = vec![0; graph.len()];
        let mut homes = vec![None; graph.len()];
        let mut at_hand = AtHand::new(graph);
        for function in &self.functions {
            for &step in function {
                let mut read = |word: Word| {
                    reads[word.index()] += 1;
                    if !graph.is_leaf(word) && at_hand.get(word).is_none() {
                        let bytes = if graph.is_vector(word) { Cell::VECTOR_BYTES } else { 8 };
                        homes[word.index()].get_or_insert_with(|| layout.cell(bytes));
                    }
                };
                match step {
                    Step::If(condition) => read(condition.word),
                    Step::Do(action) => {
                        action.for_each_operand(graph, &mut read);
                        if let Action::Store(Target::Home(word), _) = action {
                            read(word);
                        }
                    }
                    Step::Write { address, data, .. } => {
                        [address, data].into_iter().for_each(&mut read)
                    }
                    Step::Else | Step::End | Step::Copy { .. } => {}
                    Step::Written { .. } | Step::Done { .. } => {}
                }
                if let Step::Do(Action::Compute(word)) = step {
                    if activity.of_words.contains_key(&word) {
                        read(word);
                    }
                    at_hand.set(word, ());
                }
                at_hand.follow(step);
            }
            at_hand.clear();
        }
        Usage { homes, reads }
    }
}

/// The words that were computed on every way to the present step of a function.
pub(super) struct AtHand<T> {
    values: Vec<Option<T>>,
    words: Vec<Word>,
    /// How many of `words` there were at each `if` that is open.
    marks: Vec<usize>,
}

impl<T: Copy> AtHand<T> {
    pub(super) fn new(graph: &Graph) -> Self {
        Self { values: vec![None; graph.len()], words: Vec::new(), marks: Vec::new() }
    }

    pub(super) fn get(&self, word: Word) -> Option<T> {
        self.values[word.index()]
    }

    pub(super) fn set(&mut self, word: Word, value: T) {
        self.values[word.index()] = Some(value);
        self.words.push(word);
    }

    pub(super) fn follow(&mut self, step: Step) {
        if let Step::Else | Step::End = step {
            let mark = self.marks.pop().expect("it has its `if`");
            self.forget_from(mark);
        }
        if let Step::If(_) | Step::Else = step {
            self.marks.push(self.words.len());
        }
    }

    pub(super) fn clear(&mut self) {
        self.forget_from(0);
    }

    fn forget_from(&mut self, mark: usize) {
        for word in self.words.drain(mark..) {
            self.values[word.index()] = None;
        }
    }
}
