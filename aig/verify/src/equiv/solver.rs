//! Asks the SAT solver whether two signals of a graph can differ.

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};
use gatesmith_aig::Lit;
use gatesmith_aig::graph::{Graph, Node};

use super::Limit;

/// The first window, in nodes, and how much larger each is than the last.
const FIRST_WINDOW: usize = 24;
pub(super) const WINDOW_GROWTH: usize = 6;

/// How much one question may cost.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The most nodes that the solver sees.
    pub window: usize,
    pub conflicts: u64,
}

pub(super) enum Reply {
    Equal,
    /// They differ when these leaves have these values, whatever the others have.
    Differ(Vec<(usize, bool)>),
    Unknown,
}

struct Budget {
    conflicts: u64,
    limit: Limit,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.conflicts = self.conflicts.saturating_sub(1);
            if self.conflicts.is_multiple_of(64) && self.limit.has_passed() {
                self.conflicts = 0;
            }
        }
    }

    fn stop(&self) -> bool {
        self.conflicts == 0
    }
}

/// The nodes nearest to two signals. Those at its edge are taken to be free, so what is equal
/// within it is equal, and most of what an optimiser rewrote is so within a few gates.
#[derive(Default)]
pub(super) struct Window {
    /// The nearest first. The first `opened` have their operands in it too.
    nodes: Vec<usize>,
    opened: usize,
    /// For each node of the graph, one more than its place in `nodes`, or 0.
    places: Vec<u32>,
}

impl Window {
    pub(super) fn compare(
        &mut self,
        graph: &Graph<()>,
        pair: [Lit; 2],
        effort: Effort,
        limit: Limit,
    ) -> Reply {
        self.nodes.drain(..).for_each(|node| self.places[node] = 0);
        self.places.resize(graph.nodes.len(), 0);
        self.opened = 0;
        pair.iter().for_each(|lit| self.add(lit.var()));
        let mut size = FIRST_WINDOW;
        loop {
            self.grow(graph, size.min(effort.window));
            let is_whole = self.opened == self.nodes.len();
            match self.solve(graph, pair, Budget { conflicts: effort.conflicts, limit }) {
                Reply::Differ(_) if !is_whole && size >= effort.window => return Reply::Unknown,
                Reply::Differ(_) if !is_whole => size *= WINDOW_GROWTH,
                reply => return reply,
            }
        }
    }

    fn add(&mut self, node: usize) {
        if self.places[node] == 0 {
            self.nodes.push(node);
            self.places[node] = self.nodes.len() as u32;
        }
    }

    fn grow(&mut self, graph: &Graph<()>, size: usize) {
        while self.opened < self.nodes.len().min(size) {
            if let Node::And(a, b) = graph.nodes[self.nodes[self.opened]] {
                self.add(a.var());
                self.add(b.var());
            }
            self.opened += 1;
        }
    }

    fn solve(&self, graph: &Graph<()>, pair: [Lit; 2], budget: Budget) -> Reply {
        let mut solver = batsat::Solver::new(SolverOpts::default(), budget);
        let vars = Vec::from_iter(self.nodes.iter().map(|_| solver.new_var_default()));
        let var = |node: usize| vars[self.places[node] as usize - 1];
        let mut clause = Vec::new();
        let mut add = |lits: &[Lit]| {
            clause.clear();
            clause
                .extend(lits.iter().map(|lit| batsat::Lit::new(var(lit.var()), !lit.is_negated())));
            solver.add_clause_reuse(&mut clause);
        };
        for &node in &self.nodes[..self.opened] {
            let own = Lit::new(node, false);
            match graph.nodes[node] {
                Node::False => add(&[!own]),
                Node::Leaf(()) => {}
                Node::And(a, b) => {
                    add(&[!own, a]);
                    add(&[!own, b]);
                    add(&[own, !a, !b]);
                }
            }
        }
        add(&pair);
        add(&pair.map(|lit| !lit));

        match solver.solve_limited(&[]) {
            answer if answer == lbool::FALSE => Reply::Equal,
            answer if answer == lbool::TRUE => {
                let is_leaf = |&&node: &&usize| matches!(graph.nodes[node], Node::Leaf(()));
                let value = |&node: &usize| (node, solver.value_var(var(node)) == lbool::TRUE);
                Reply::Differ(self.nodes.iter().filter(is_leaf).map(value).collect())
            }
            _ => Reply::Unknown,
        }
    }
}
