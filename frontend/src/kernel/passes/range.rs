//! A kernel's range of work-items, and the loops that count them.

use crate::kernel::builder::Builder;
use crate::kernel::graph::{Binary, Graph, MemoryKind, Op, Query, Value};

pub(super) const ID_BITS: u32 = 32;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WorkItems {
    /// 0 for a single task.
    pub dimensions: usize,
    /// Those in a group, if that is fixed and the kernel depends on it. Otherwise all are one.
    pub group: Option<[u32; 3]>,
    /// They meet at barriers or share local memory, and so run a group at a time.
    pub cooperate: bool,
}

impl WorkItems {
    /// The most in a group of no fixed size that keeps values across a barrier.
    pub(crate) const MOST_UNFIXED: u32 = 1024;

    /// Those of a lowered kernel, in groups of this size if it has one.
    pub(crate) fn of(graph: &Graph, group: Option<[u32; 3]>) -> Self {
        let mut range = Self::default();
        let mut asks_about_groups = false;
        for node in &graph.nodes {
            match node.op {
                Op::Item(Query::Exists | Query::Dimensions | Query::IsFirst, _) => {}
                Op::Item(query, dimension) => {
                    use Query::*;
                    range.dimensions = range.dimensions.max(dimension + 1);
                    asks_about_groups |= matches!(query, LocalId | LocalSize | GroupId | Groups);
                }
                Op::Barrier => range.cooperate = true,
                Op::Address(memory) => {
                    let kind = graph.memories[memory].kind;
                    range.cooperate |= matches!(kind, MemoryKind::Local | MemoryKind::Passed(_));
                }
                _ => {}
            }
        }
        range.group = group.filter(|_| asks_about_groups || range.cooperate);
        if range.cooperate
            && let Some(last) = group.and_then(|sizes| sizes.iter().rposition(|&size| size > 1))
        {
            range.dimensions = range.dimensions.max(last + 1);
        }
        range
    }
}

/// Where a work-item stands in one dimension.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub local_id: Value,
    pub local_size: Value,
    pub group_id: Value,
    pub groups: Value,
}

impl Position {
    /// The first work-item of a dimension that is all one group.
    pub(super) fn first(new: &mut Builder, dimension: usize) -> Self {
        let zero = new.constant(0, ID_BITS);
        let local_size = new.pure(Op::Item(Query::GlobalSize, dimension), &[], ID_BITS);
        Self { local_id: zero, local_size, group_id: zero, groups: new.constant(1, ID_BITS) }
    }

    /// Its number in the range, without the offset.
    pub(super) fn number(self, new: &mut Builder) -> Value {
        let first = new.binary(Binary::Multiply, self.group_id, self.local_size);
        new.binary(Binary::Add, first, self.local_id)
    }
}

/// The answer to a query, unless the host gives that.
pub(super) fn answer(
    new: &mut Builder,
    op: Op,
    positions: &[Position],
    exists: Value,
) -> Option<Value> {
    let Op::Item(query, dimension) = op else { return None };
    match query {
        Query::GlobalSize | Query::GlobalOffset | Query::Dimensions | Query::Unit => None,
        Query::Exists => Some(exists),
        Query::IsFirst => Some(positions.iter().fold(new.truth(true), |all, position| {
            let is_first = new.equals(position.local_id, 0);
            new.and(all, is_first)
        })),
        Query::LocalId => Some(positions[dimension].local_id),
        Query::LocalSize => Some(positions[dimension].local_size),
        Query::GroupId => Some(positions[dimension].group_id),
        Query::Groups => Some(positions[dimension].groups),
        Query::GlobalId => {
            let number = positions[dimension].number(new);
            let offset = new.pure(Op::Item(Query::GlobalOffset, dimension), &[], ID_BITS);
            let id = new.binary(Binary::Add, number, offset);
            new.name(id, &format!("global_id{dimension}"));
            Some(id)
        }
    }
}

/// Open loops, the outermost first, each of which counts from 0 to below its limit.
#[derive(Default)]
pub(super) struct Counters {
    open: Vec<Counter>,
}

struct Counter {
    value: Value,
    limit: Value,
}

impl Counters {
    pub(super) fn count_to(&mut self, new: &mut Builder, limit: Value) -> Value {
        let zero = new.constant(0, ID_BITS);
        if new.graph.constant(limit) == Some(1) {
            return zero;
        }
        new.open_loop();
        let value = new.carried(zero);
        self.open.push(Counter { value, limit });
        value
    }

    /// Counts through one unit's part of the numbers below `total`, which is all of them unless it
    /// `is_shared`. Returns the number, and whether that unit has any.
    pub(super) fn count_share(
        &mut self,
        new: &mut Builder,
        total: Value,
        is_shared: bool,
    ) -> (Value, Value) {
        let units = new.graph.units;
        if !is_shared || units < 2 {
            return (self.count_to(new, total), new.truth(true));
        }
        let last = new.with(Binary::Subtract, total, 1);
        let share = new.with(Binary::Divide { signed: false }, last, units.into());
        let share = new.with(Binary::Add, share, 1);
        let unit = new.pure(Op::Item(Query::Unit, 0), &[], ID_BITS);
        let first = new.binary(Binary::Multiply, share, unit);
        let has_any = new.less(first, total, false);
        let left = new.binary(Binary::Subtract, total, first);
        let is_cut_short = new.less(left, share, false);
        let count = new.select(is_cut_short, left, share);
        let none = new.constant(0, ID_BITS);
        let count = new.select(has_any, count, none);
        let counter = self.count_to(new, count);
        (new.binary(Binary::Add, first, counter), has_any)
    }

    /// The counter of the innermost.
    pub(super) fn innermost(&self) -> Option<Value> {
        self.open.last().map(|counter| counter.value)
    }

    /// Closes the innermost, and returns `kept` as its last iteration left it.
    pub(super) fn close_one(&mut self, new: &mut Builder, kept: Option<Value>) -> Option<Value> {
        let Some(Counter { value, limit }) = self.open.pop() else { return kept };
        let next = new.with(Binary::Add, value, 1);
        new.carry(value, next);
        let again = new.less(next, limit, false);
        let closed = new.close_loop(again);
        kept.map(|kept| new.after(closed, kept))
    }

    pub(super) fn close(mut self, new: &mut Builder, mut kept: Option<Value>) -> Option<Value> {
        while !self.open.is_empty() {
            kept = self.close_one(new, kept);
        }
        kept
    }
}
