//! What a routine has to do, before that is put in order.

use super::graph::{Graph, Word};
use super::layout::Cell;
use super::regions::{Region, Regions};

/// A cell's new value.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub cell: Cell,
    pub value: Word,
    /// What the cell is known to hold already.
    pub held: Option<Word>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target {
    Cell(Cell),
    /// The cell that keeps a mux which became an `if`.
    Home(Word),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    Compute(Word),
    Store(Target, Word),
}

pub(super) struct Task {
    pub action: Action,
    pub region: Region,
    /// To go by this keeps values close to their uses.
    pub rank: u32,
}

/// All that some assignments need. A word's readers come before the tasks that make it.
#[derive(Default)]
pub(super) struct Work {
    pub tasks: Vec<Task>,
    pub regions: Regions,
    /// The words that it computes under no condition.
    pub always: Vec<Word>,
}

impl Work {
    /// Its operands, and the words that say whether it is done.
    pub(super) fn for_each_read(&self, graph: &Graph, task: &Task, mut visit: impl FnMut(Word)) {
        task.action.for_each_operand(graph, &mut visit);
        self.regions.conditions(task.region).for_each(|condition| visit(condition.word));
    }
}

impl Action {
    pub(super) fn result(self) -> Option<Word> {
        match self {
            Self::Compute(word) | Self::Store(Target::Home(word), _) => Some(word),
            Self::Store(Target::Cell(_), _) => None,
        }
    }

    pub(super) fn has_target_of(self, other: Self) -> bool {
        matches!((self, other), (Self::Store(own, _), Self::Store(target, _)) if own == target)
    }

    pub(super) fn for_each_operand(self, graph: &Graph, mut visit: impl FnMut(Word)) {
        match self {
            Self::Compute(word) => graph.for_each_operand(word, visit),
            Self::Store(_, value) => visit(value),
        }
    }
}

/// The words that some assignments need, and that nothing earlier has computed.
pub(super) struct Cone {
    /// Each after its operands.
    pub words: Vec<Word>,
    /// For each word of the graph. It is 0 outside the cone.
    pub readers: Vec<u32>,
    /// For each assignment, how many of `words` are there for it or for earlier ones.
    pub ends: Vec<u32>,
}

impl Cone {
    pub(super) fn new(graph: &Graph, assignments: &[Assignment], is_ready: &[bool]) -> Self {
        enum Visit {
            Enter(Word),
            Leave(Word),
        }
        let mut cone = Self { words: Vec::new(), readers: vec![0; graph.len()], ends: Vec::new() };
        let mut pending = Vec::new();
        let mut operands = Vec::new();
        for assignment in assignments {
            pending.push(Visit::Enter(assignment.value));
            while let Some(visit) = pending.pop() {
                match visit {
                    Visit::Leave(word) => cone.words.push(word),
                    Visit::Enter(word) if graph.is_leaf(word) || is_ready[word.index()] => {}
                    Visit::Enter(word) => {
                        cone.readers[word.index()] += 1;
                        if cone.readers[word.index()] == 1 {
                            pending.push(Visit::Leave(word));
                            // The deepest goes first, so that few values wait in registers for it.
                            operands.clear();
                            graph.for_each_operand(word, |operand| operands.push(operand));
                            operands.sort_by_key(|&operand| graph.depth(operand));
                            pending.extend(operands.iter().copied().map(Visit::Enter));
                        }
                    }
                }
            }
            cone.ends.push(cone.words.len() as u32);
        }
        cone
    }
}
