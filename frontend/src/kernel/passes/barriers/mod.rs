//! Runs work-items that cooperate a group at a time, in a nest of loops between each two barriers.
//!
//! A loop that holds a barrier becomes the group's, and runs around such nests. A barrier under a
//! condition always splits the code, which does no harm, and a check fails where the work-items of
//! a group disagree on that condition.

mod region;
mod survey;

use gatesmith_tools::Location;
use rustc_hash::FxHashMap;

use super::range::{Counters, ID_BITS, Position, WorkItems, answer};
use super::rewrite::{Rewriter, rebuild};
use crate::kernel::graph::{
    Binary, Check, Graph, MemoryKind, Op, POINTER_BITS, ROOT, Scope, Value,
};
use region::Region;
use survey::{Survey, Variance};

/// Each work-item's part of a private array starts at a multiple of this.
const WIDEST_ACCESS: u64 = 8;

struct Splitter<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    survey: Survey,
    /// For each dimension. The local ids are those of the open region.
    positions: Vec<Position>,
    exists: Value,
    /// The work-items that the memories have room for.
    most_items: u64,
    region: Option<Region>,
    /// For a value that is kept, its memory.
    slots: FxHashMap<Value, usize>,
    /// For a private memory that outlasts a barrier, the bytes of each work-item's part.
    strides: FxHashMap<usize, u64>,
    /// That of the first barrier, for what has no place of its own.
    place: Location,
}

pub(super) fn split(graph: &Graph, range: &WorkItems) -> Graph {
    rebuild(graph, |rewriter| {
        rewriter.new.graph.has_all_items = true;
        let mut splitter = Splitter::new(rewriter, range);
        splitter.spread_private_memories();
        let groups = splitter.open_groups(range);
        splitter.copy_members(ROOT);
        let result = graph.result.map(|result| splitter.fetch(result));
        let result = splitter.close_region(result, None);
        groups.close(rewriter.new, result)
    })
}

impl<'r, 'a> Splitter<'r, 'a> {
    fn new(rewriter: &'r mut Rewriter<'a>, range: &WorkItems) -> Self {
        let survey = Survey::of(rewriter.old);
        let first_barrier = survey.barrier_in.get(&ROOT);
        let place = first_barrier.map(|&barrier| rewriter.old.site(barrier).place.clone());
        let most_items = match range.group {
            Some(sizes) => sizes.map(u64::from).iter().product(),
            None if range.dimensions == 0 => 1,
            None => WorkItems::MOST_UNFIXED.into(),
        };
        Self {
            exists: rewriter.new.truth(true),
            rewriter,
            survey,
            positions: Vec::new(),
            most_items,
            region: None,
            slots: FxHashMap::default(),
            strides: FxHashMap::default(),
            place: place.unwrap_or_default(),
        }
    }

    fn spread_private_memories(&mut self) {
        for &number in &self.survey.lasting {
            let memory = &mut self.rewriter.new.graph.memories[number];
            let stride = memory.bytes.next_multiple_of(WIDEST_ACCESS);
            memory.bytes = stride.saturating_mul(self.most_items);
            memory.kind = MemoryKind::PerItem;
            self.strides.insert(number, stride);
        }
    }

    /// Only whole groups run.
    fn open_groups(&mut self, range: &WorkItems) -> Counters {
        let new = &mut *self.rewriter.new;
        let mut counters = Counters::default();
        let mut items = new.constant(1, POINTER_BITS);
        for dimension in (0..range.dimensions).rev() {
            let mut position = Position::first(new, dimension);
            let mut count = position.local_size;
            if let Some(size) = range.group.map(|sizes| u64::from(sizes[dimension])) {
                count = new.with(Binary::Divide { signed: false }, count, size);
                position.groups = count;
                position.local_size = new.constant(size, ID_BITS);
            }
            let has_any = new.is_nonzero(count);
            self.exists = new.and(self.exists, has_any);
            items = new.binary(Binary::Multiply, items, position.local_size);
            let is_outermost = dimension + 1 == range.dimensions;
            let (group_id, has_share) = counters.count_share(new, position.groups, is_outermost);
            position.group_id = group_id;
            self.exists = new.and(self.exists, has_share);
            self.positions.insert(0, position);
        }
        if self.survey.barrier_in.contains_key(&ROOT) {
            let most = new.constant(self.most_items, POINTER_BITS);
            let is_too_large = new.less(most, items, false);
            let cause = format!("over {} work-items meet here; give `.local`", self.most_items);
            let fault = self.place.clone().fault(cause);
            new.check(is_too_large, Check { fault, is_of_bounds: false });
        }
        counters
    }

    fn is_uniform(&self, value: Value) -> bool {
        self.survey.variances[value.index()] == Variance::Uniform
    }

    /// Copies one of the group's scopes. The last region stays open.
    fn copy_members(&mut self, scope: Scope) {
        let old = self.rewriter.old;
        for &member in &old.loops[scope].members {
            match (old[member].op, self.survey.variances[member.index()]) {
                (Op::Barrier, _) => {
                    self.agreed(
                        old[member].inputs[0],
                        member,
                        "work-items reach this barrier unevenly",
                    );
                }
                (Op::Loop(inner), _) if self.survey.is_of_group(inner) => {
                    self.copy_loop(member, inner)
                }
                // These come with their loops, and those where they are needed.
                (Op::Carried(_) | Op::Final(_), _) | (_, Variance::Repeated(_)) => {}
                (op, Variance::Uniform) => {
                    let given = answer(self.rewriter.new, op, &self.positions, self.exists);
                    self.rewriter.copy(member, &mut |_, _| given);
                }
                (_, Variance::Kept) => self.copy_for_item(member),
            }
        }
    }

    /// Ends the region, and returns a condition that all its work-items must share.
    fn agreed(&mut self, condition: Value, barrier: Value, cause: &str) -> Value {
        let copy = self.fetch(condition);
        if self.is_uniform(condition) {
            self.close_region(None, None);
            return copy;
        }
        let uneven = self.rewriter.old.site(barrier).place.clone().fault(cause);
        self.close_region(Some(copy), Some(uneven)).unwrap_or(copy)
    }

    fn copy_loop(&mut self, node: Value, scope: Scope) {
        let old = self.rewriter.old;
        let (shared, own): (Vec<_>, Vec<_>) =
            old.carried(scope).partition(|&value| self.is_uniform(value));
        let finals = old.finals(scope);
        let (shared_finals, own_finals): (Vec<_>, Vec<_>) =
            finals.partition(|&it| self.is_uniform(it));

        for &value in &own {
            let first = self.fetch(old[value].inputs[0]);
            self.keep(value, first);
        }
        self.close_region(None, None);
        self.rewriter.new.open_loop();
        for &value in &shared {
            self.rewriter.copy(value, &mut |_, _| None);
        }
        self.copy_members(scope);

        // All are fetched before any is kept, since one may be another's input.
        let again = old[node].inputs[0];
        self.fetch(again);
        let mut updates = Vec::new();
        for &value in own.iter().chain(&own_finals) {
            let source = *old[value].inputs.last().expect("it has an input");
            updates.push((value, self.fetch(source)));
        }
        updates.into_iter().for_each(|(value, copy)| self.keep(value, copy));
        let cause = "work-items leave the loop around this barrier unevenly";
        let again = self.agreed(again, self.survey.barrier_in[&scope], cause);

        let rewriter = &mut *self.rewriter;
        for value in shared {
            rewriter.new.carry(rewriter.get(value), rewriter.get(old[value].inputs[1]));
        }
        let closed = rewriter.new.close_loop(again);
        rewriter.new.graph.loops[closed].place.clone_from(&old.loops[scope].place);
        for value in shared_finals {
            let last = rewriter.new.after(closed, rewriter.get(old[value].inputs[0]));
            rewriter.set(value, last);
        }
    }
}
