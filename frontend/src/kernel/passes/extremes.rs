//! How far an address can go, where a loop's length follows from the loops around it. That tells
//! `a[i][k]` from `a[i][j]` in a triangular nest.

use super::trips;
use crate::kernel::graph::{Graph, ROOT, Scope};
use crate::kernel::sums::{self, Sum, Term};

pub(super) struct Extremes<'a> {
    graph: &'a Graph,
    /// For each loop, the number of its last iteration.
    lasts: Vec<Option<Sum>>,
}

impl<'a> Extremes<'a> {
    pub(super) fn of(graph: &'a Graph, sums: &[Sum]) -> Self {
        let last = |scope: Scope| {
            let [a, b] = trips::until_equal(graph, scope)?.map(|side| &sums[side.index()]);
            if !runs_only_in_full(graph, scope) {
                return None;
            }
            let gap = a.clone().plus_scaled(-1, b)?;
            let step = sums::step(&gap, graph, scope).filter(|step| step.unsigned_abs() == 1)?;
            Sum::variable(Term::Counter(scope)).plus_scaled(-step, &gap)
        };
        Self { graph, lasts: (ROOT..graph.loops.len()).map(last).collect() }
    }

    /// Whether the `bytes` from `low` on always end before `high`. The two agree on each term that
    /// `is_common`, and may differ in any other.
    pub(super) fn is_below(
        &self,
        (low, bytes): (&Sum, u64),
        high: &Sum,
        is_common: impl Fn(Term) -> bool,
    ) -> bool {
        let greatest_gap = || {
            let highest = self.greatest(low.clone(), |term| !is_common(term))?;
            let lowest_negated = self.greatest(high.times(-1)?, |term| !is_common(term))?;
            self.greatest(highest.plus_scaled(1, &lowest_negated)?, |_| true)?.as_constant()
        };
        greatest_gap().is_some_and(|gap| gap <= -(bytes as i64))
    }

    /// A bound on a sum, which has no term that `varies`.
    fn greatest(&self, mut sum: Sum, varies: impl Fn(Term) -> bool) -> Option<Sum> {
        let depth = |term: &Term| self.graph.loops[term.scope(self.graph)].depth;
        while let Some(term) =
            sum.factors.keys().copied().filter(|&it| varies(it)).max_by_key(depth)
        {
            let Term::Counter(scope) = term else { return None };
            let factor = sum.factors.remove(&term)?;
            if factor > 0 {
                sum = sum.plus_scaled(factor, self.lasts[scope].as_ref()?)?;
            }
        }
        Some(sum)
    }
}

/// Whether no access happens in the one iteration of a loop that is skipped.
fn runs_only_in_full(graph: &Graph, scope: Scope) -> bool {
    let mut entries = graph.conjuncts(graph.again(scope));
    entries.retain(|&condition| graph[condition].scope != scope);
    let mut accesses = graph.all_within(scope).into_iter().filter(|&it| graph[it].op.is_access());
    accesses.all(|access| entries.iter().all(|&it| graph.implies(graph[access].inputs[0], it)))
}
