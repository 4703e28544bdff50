//! Puts work-items that do not cooperate into one nest of loops, with dimension 0 innermost.

use super::range::{Counters, ID_BITS, Position, WorkItems, answer};
use super::rewrite::rebuild;
use crate::kernel::graph::{Binary, Graph};

pub(super) fn wrap(graph: &Graph, range: &WorkItems) -> Graph {
    rebuild(graph, |rewriter| {
        let new = &mut *rewriter.new;
        new.graph.has_all_items = true;
        let mut counters = Counters::default();
        let mut exists = new.truth(true);
        let mut positions = Vec::new();
        for dimension in (0..range.dimensions).rev() {
            let mut position = Position::first(new, dimension);
            let global_size = position.local_size;
            // Two loops, so that each id is a sum of counters and has a stride.
            if let Some(size) = range.group.map(|sizes| u64::from(sizes[dimension])) {
                position.local_size = new.constant(size, ID_BITS);
                let rounded_up = new.with(Binary::Add, global_size, size - 1);
                position.groups = new.with(Binary::Divide { signed: false }, rounded_up, size);
            }
            let is_outermost = dimension + 1 == range.dimensions;
            let shares_groups = is_outermost && range.group.is_some();
            let shares_items = is_outermost && range.group.is_none();
            let (group_id, has_groups) = counters.count_share(new, position.groups, shares_groups);
            let (local_id, has_items) =
                counters.count_share(new, position.local_size, shares_items);
            position = Position { group_id, local_id, ..position };
            // A host that gives no multiple of the size still gets no more work-items than it gave.
            let is_given = if range.group.is_some() {
                let number = position.number(new);
                new.less(number, global_size, false)
            } else {
                new.is_nonzero(global_size)
            };
            exists =
                [is_given, has_groups, has_items].into_iter().fold(exists, |a, b| new.and(a, b));
            positions.insert(0, position);
        }
        let result = rewriter.copy_all(&mut |rewriter, value| {
            answer(rewriter.new, graph[value].op, &positions, exists)
        });
        counters.close(rewriter.new, result)
    })
}
