//! One iteration of some statements, as the operations that the fabric's units do.

mod aliasing;
mod bypass;
mod carry;
mod lower;
mod simplify;
mod stores;
mod trees;

use gatesmith_frontend::loops::{Affine, Opcode, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::alu::hardware::instruction::PASSES;
use bypass::Bypass;

/// A node's index.
pub(super) type Id = usize;

/// `offset + factor * counter`, where the counter is a loop's depth or [`PASSES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub counter: usize,
    pub factor: i32,
    pub offset: i32,
}

/// The element that a load or a store reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub variable: usize,
    pub index: Affine,
    /// Stands for `index` where the subscript is not affine.
    computed: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Step(Term),
    /// Its inputs are left, right and condition.
    Compute(Opcode),
    /// Its input is what the outer loops, or a computed subscript, add to the address.
    Load(Place),
    /// Its inputs are that, the word, and a condition if it has one.
    Store {
        place: Place,
        is_final: bool,
    },
    /// Gives the sequencer a loop's last iteration.
    Limit,
    /// Its input, as a result of its own in every iteration.
    Copy,
    /// What `from` was so many iterations ago as there are `initial` values. It takes no unit.
    Carried {
        from: Id,
        initial: Vec<Id>,
        is_recurrence: bool,
    },
}

/// Why an operation can stop the run, and where it stands in the source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub line: usize,
    pub statement: usize,
    /// The array whose subscript it checks, unless it divides.
    pub array: Option<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub action: Action,
    pub inputs: [Option<Id>; 3],
    pub site: Option<Site>,
}

/// The loop that a graph is an iteration of.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pipelined {
    pub depth: usize,
    /// No iteration depends on another's stores.
    pub is_for_all: bool,
    /// Words that an earlier iteration loaded are kept, to spare read ports.
    pub reuses_loads: bool,
    /// The iterations whose stores a load by a computed subscript does not wait for.
    pub bypassed: i64,
}

impl Pipelined {
    pub(super) fn at(depth: usize) -> Self {
        Self { depth, is_for_all: false, reuses_loads: false, bypassed: 0 }
    }
}

pub(super) struct Graph<'a> {
    pub nodes: Vec<Node>,
    /// None for statements that run once.
    pub around: Option<Pipelined>,
    /// One of the statements, for the bounds of their loops.
    sample: &'a Statement,
    /// The stores that stand, and whatever else is done for its own sake.
    effects: Vec<Id>,
    /// The loads that no store of the loop changes.
    steady_loads: FxHashSet<Id>,
    bypasses: Vec<Bypass>,
    existing: FxHashMap<(Action, [Option<Id>; 3]), Id>,
}

impl<'a> Graph<'a> {
    /// For statements that share their loops. Nothing else reads the `private` variables.
    pub(super) fn of(
        statements: &'a [Statement],
        around: Option<Pipelined>,
        private: &FxHashSet<usize>,
    ) -> Self {
        let mut graph = Self::empty(&statements[0], around);
        lower::statements(&mut graph, statements);
        stores::drop_overwritten(&mut graph);
        carry::across_iterations(&mut graph);
        stores::make_conditional(&mut graph);
        stores::drop_unread(&mut graph, private);
        stores::keep_final(&mut graph);
        trees::balance(&mut graph);
        graph
    }

    /// One that works out the last iteration of a loop of `trips`.
    pub(super) fn of_limit(sample: &'a Statement, trips: Affine) -> Self {
        let mut graph = Self::empty(sample, None);
        let last = graph.affine(trips.plus(-1));
        let limit = graph.push(Action::Limit, [Some(last), None, None]);
        graph.effects.push(limit);
        graph
    }

    fn empty(sample: &'a Statement, around: Option<Pipelined>) -> Self {
        Self {
            nodes: Vec::new(),
            around,
            sample,
            effects: Vec::new(),
            steady_loads: FxHashSet::default(),
            bypasses: Vec::new(),
            existing: FxHashMap::default(),
        }
    }

    fn push(&mut self, action: Action, inputs: [Option<Id>; 3]) -> Id {
        self.nodes.push(Node { action, inputs, site: None });
        self.nodes.len() - 1
    }

    /// A node that does this, which may be there already.
    fn shared(&mut self, action: Action, inputs: [Option<Id>; 3]) -> Id {
        let key = (action, inputs);
        if let Some(&found) = self.existing.get(&key) {
            return found;
        }
        let new = self.push(key.0.clone(), inputs);
        self.existing.insert(key, new);
        new
    }

    /// What an index moves by from one iteration to the next.
    pub(super) fn stride(&self, index: Affine) -> i64 {
        self.around.map_or(0, |around| index.factors[around.depth])
    }

    pub(super) fn as_constant(&self, id: Id) -> Option<i32> {
        match self.nodes[id].action {
            Action::Step(Term { factor: 0, offset, .. }) => Some(offset),
            _ => None,
        }
    }

    fn place(&self, id: Id) -> Option<Place> {
        match self.nodes[id].action {
            Action::Load(place) | Action::Store { place, .. } => Some(place),
            _ => None,
        }
    }

    fn is_store(&self, id: Id) -> bool {
        matches!(self.nodes[id].action, Action::Store { .. })
    }

    /// Whether it gathers its iterations into one word.
    pub(super) fn is_reduction(&self) -> bool {
        let is_final =
            |&id: &Id| matches!(self.nodes[id].action, Action::Store { is_final: true, .. });
        self.effects.iter().any(is_final)
    }

    /// Whether it has found a use for all that its loop was told to try.
    pub(super) fn is_as_asked(&self, asked: Pipelined) -> bool {
        let is_kept =
            |node: &Node| matches!(node.action, Action::Carried { is_recurrence: false, .. });
        asked.reuses_loads == self.nodes.iter().any(is_kept)
            && (asked.bypassed > 0) != self.bypasses.is_empty()
    }

    /// The nodes that an effect depends on, each after its inputs.
    pub(super) fn live(&self) -> Vec<Id> {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut order = Vec::new();
        let mut roots = self.effects.clone();
        while let Some(root) = roots.pop() {
            self.visit(root, &mut is_seen, &mut order, &mut roots);
        }
        order
    }

    fn visit(&self, id: Id, is_seen: &mut [bool], order: &mut Vec<Id>, roots: &mut Vec<Id>) {
        if std::mem::replace(&mut is_seen[id], true) {
            return;
        }
        if let Action::Carried { from, ref initial, .. } = self.nodes[id].action {
            roots.push(from);
            roots.extend(initial);
        }
        for input in self.nodes[id].inputs.into_iter().flatten() {
            self.visit(input, is_seen, order, roots);
        }
        order.push(id);
    }

    /// For each node: whether it must be done in every iteration, and not once before them.
    pub(super) fn varying(&self) -> Vec<bool> {
        let mut varies = vec![false; self.nodes.len()];
        for id in self.live().into_iter().filter(|_| self.around.is_some()) {
            let Node { action, inputs, .. } = &self.nodes[id];
            let by_itself = match action {
                Action::Step(term) => term.counter == PASSES && term.factor != 0,
                Action::Compute(_) | Action::Limit => false,
                Action::Load(place) => {
                    self.stride(place.index) != 0 || !self.steady_loads.contains(&id)
                }
                Action::Store { .. } | Action::Copy | Action::Carried { .. } => true,
            };
            varies[id] = by_itself || inputs.iter().flatten().any(|&input| varies[input]);
        }
        varies
    }

    /// The live loads and stores, in the order of the source.
    fn accesses(&self) -> Vec<(Id, Place)> {
        let mut live = self.live();
        live.sort_unstable();
        live.into_iter().filter_map(|id| Some((id, self.place(id)?))).collect()
    }
}
