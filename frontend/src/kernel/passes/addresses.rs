//! What is known of where a graph's accesses lead.
//!
//! Different parameters and memories never overlap. Two accesses to one may meet unless their
//! addresses are sums that cannot.

use super::extremes::Extremes;
use super::trips;
use crate::affine::{self, Change, Extent};
use crate::kernel::graph::{Graph, MemoryKind, Scope, Value};
use crate::kernel::sums::{self, Sum, Term};

pub(super) struct Addresses<'a> {
    graph: &'a Graph,
    /// One for each value. They rely on no counter that may wrap.
    sums: Vec<Sum>,
    /// For each loop, its most iterations.
    trips: Vec<Option<u64>>,
    extremes: Extremes<'a>,
}

impl<'a> Addresses<'a> {
    pub(super) fn of(graph: &'a Graph) -> Self {
        let trips = (0..graph.loops.len()).map(|scope| trips::most(graph, scope)).collect();
        let sums = sums::of_values(graph, sums::INDEX_BITS);
        Self { graph, extremes: Extremes::of(graph, &sums), sums, trips }
    }

    pub(super) fn sum(&self, access: Value) -> &Sum {
        self.sum_of(self.graph[access].inputs[1])
    }

    pub(super) fn sum_of(&self, value: Value) -> &Sum {
        &self.sums[value.index()]
    }

    /// The bytes that it moves in an iteration of its own loop, if that is constant.
    pub(super) fn step(&self, access: Value) -> Option<i64> {
        sums::step(self.sum(access), self.graph, self.graph[access].scope)
    }

    /// The bytes from one access to another of the same size and the same one target.
    pub(super) fn distance(&self, from: Value, to: Value) -> Option<i64> {
        let [first, second] = [from, to].map(|access| self.graph.site(access));
        let is_alike = first.targets.len() == 1
            && first.targets == second.targets
            && first.bytes == second.bytes;
        let [from, to] = [from, to].map(|access| self.sum(access));
        (is_alike && from.factors == to.factors).then(|| to.constant.wrapping_sub(from.constant))
    }

    /// Whether their order would matter, if they met.
    pub(super) fn are_rivals(&self, first: Value, second: Value) -> bool {
        let graph = self.graph;
        let targets = &graph.site(second).targets;
        (graph[first].op.writes() || graph[second].op.writes())
            && graph.site(first).targets.iter().any(|target| targets.contains(target))
    }

    /// The innermost scope that holds both.
    pub(super) fn common_scope(&self, first: Value, second: Value) -> Scope {
        let graph = self.graph;
        let holds_second = |&scope: &Scope| graph.is_within(graph[second].scope, scope);
        graph.nest(graph[first].scope).find(holds_second).expect("the root holds all")
    }

    /// Whether they are rivals that may meet in one iteration of the innermost loop around both.
    pub(super) fn clash_at_once(&self, first: Value, second: Value) -> bool {
        let [own, other] = [first, second].map(|access| self.graph.site(access));
        let are_halves = own.block.zip(other.block).is_some_and(|(a, b)| a.before != b.before)
            && own.number == other.number
            && self.start(first) == self.start(second);
        !are_halves && self.clash(first, second, self.common_scope(first, second), false)
    }

    /// The same for `later` in a later iteration of `scope` than `earlier`, in one run of it.
    pub(super) fn clash_later(&self, earlier: Value, later: Value, scope: Scope) -> bool {
        let graph = self.graph;
        let is_per_item = |memory: usize| graph.memories[memory].kind == MemoryKind::PerItem;
        let has_own_parts =
            graph.loops[scope].is_over_items && graph.site(earlier).memories().any(is_per_item);
        !has_own_parts && self.clash(earlier, later, scope, true)
    }

    /// The address of its first element.
    fn start(&self, access: Value) -> Sum {
        let before = self.graph.site(access).block.map_or(0, |block| block.before);
        self.sum(access).clone().plus(-(before as i64))
    }

    fn clash(&self, earlier: Value, later: Value, scope: Scope, is_carried: bool) -> bool {
        let graph = self.graph;
        if !self.are_rivals(earlier, later) {
            return false;
        }
        let starts = [earlier, later].map(|access| self.start(access));
        let extent = |access: Value, address| {
            let site = graph.site(access);
            Extent { address, bytes: site.block.map_or(site.bytes, |block| block.span) }
        };
        let first = extent(earlier, &starts[0]);
        let second = extent(later, &starts[1]);
        let change = |term: Term| {
            let home = term.scope(graph);
            let moves_on = is_carried && home == scope;
            if graph.is_within(scope, home) && !moves_on {
                Change::Stays
            } else if term == Term::Counter(scope) {
                Change::Grows
            } else {
                Change::Unknown
            }
        };
        let count = |term| if let Term::Counter(scope) = term { self.trips[scope] } else { None };
        let is_below = |low: &Extent<Term>, high: &Extent<Term>| {
            let is_common = |term| matches!(change(term), Change::Stays);
            self.extremes.is_below((low.address, low.bytes), high.address, is_common)
        };
        affine::may_overlap(&first, &second, change)
            && affine::may_overlap_in_range(&first, &second, change, count)
            && !is_below(&first, &second)
            && !is_below(&second, &first)
    }
}
