//! Runs a kernel's compute units by turns, each as far as its next atomic, `volatile` access or lock.

use std::collections::VecDeque;

use super::races::Place;
use super::{Item, Memories, Run, Schedule, Stop};
use crate::kernel::graph::{Op, Shared, Sharing, Value};

impl Run<'_> {
    /// Returns the result of the last to end.
    pub(super) fn units(&mut self, schedule: Schedule) -> Option<u64> {
        let graph = self.graph;
        let start = |unit| (unit, Item::new(graph, [0; 3]), Memories::default());
        let mut waiting: VecDeque<_> = (0..graph.units.max(1) as usize).map(start).collect();
        if schedule == Schedule::Reversed {
            waiting.make_contiguous().reverse();
        }
        let mut result = 0;
        while let Some((unit, mut item, memories)) = waiting.pop_front() {
            (self.unit, self.memories) = (unit, memories);
            match item.resume(self)? {
                Stop::End => result = graph.result.map_or(0, |result| item.bits(result)),
                _ => waiting.push_back((unit, item, std::mem::take(&mut self.memories))),
            }
        }
        Some(result)
    }

    /// Takes or releases a lock. Returns whether the unit may go on.
    pub(super) fn use_lock(&mut self, op: Op, number: u64) -> bool {
        let takes = matches!(op, Op::Shared(Shared::Lock(_)));
        let may_go_on = if takes { self.held.insert(number) } else { self.held.remove(&number) };
        match &mut self.touches {
            Some(touches) if takes && may_go_on => touches.acquire(self.unit, Place::Lock(number)),
            Some(touches) if !takes => touches.release(self.unit, Place::Lock(number)),
            _ => {}
        }
        may_go_on || !takes
    }

    /// Stops at a race, if it watches for those. `data` is what a store is about to put there.
    pub(super) fn touch(&mut self, access: Value, address: u64, data: Option<u64>) -> Option<()> {
        let site = self.graph.site(access);
        let is_of_buffer = site.buffers().next().is_some();
        let Some(touches) = self.touches.as_mut().filter(|_| is_of_buffer) else { return Some(()) };
        let is_shared = matches!(self.graph[access].op, Op::Shared(_));
        if matches!(site.sharing, None | Some(Sharing::Plain)) {
            for offset in 0..site.element_bytes() as usize {
                let at = (address as usize).checked_add(offset)?;
                let old = *self.machine.memory.get(at)?;
                let changes = data.map(|data| data.to_le_bytes()[offset] != old);
                if touches.touch(self.unit, at, changes, is_shared) {
                    self.race = Some(access);
                    return None;
                }
            }
        } else if data.is_none() {
            touches.acquire(self.unit, Place::Address(address));
        }
        if is_shared && data.is_some() {
            touches.release(self.unit, Place::Address(address));
        }
        Some(())
    }
}
