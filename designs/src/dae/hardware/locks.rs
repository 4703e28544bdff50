//! The locks on chip that a kernel's compute units take.

use std::collections::{BTreeMap, BTreeSet};

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, Shared};

use super::link::Message;
use crate::dae::plan::Plan;
use crate::sync::{LockIo, Mutex, MutexKind};

/// A `queue` mutex for each number that the kernel may use, with a client for each unit.
pub(crate) struct Locks {
    by_number: BTreeMap<u32, LockIo>,
}

fn numbers(op: Op) -> impl Iterator<Item = u32> {
    let range = match op {
        Op::Shared(Shared::Lock(it) | Shared::Unlock(it)) => Some(it.first..=it.last),
        _ => None,
    };
    range.into_iter().flatten()
}

impl Locks {
    /// Nothing may be held once the kernel `is_done`.
    pub(crate) fn new(m: &Module, plan: &Plan, is_done: Sig) -> Self {
        let used = plan.graph.members().flat_map(|value| numbers(plan.graph[value].op));
        let lock = |number| {
            let mutex = Mutex::new(MutexKind::Queue, plan.shaping.units);
            let lock = m.instance(&mutex).named(&format!("lock{number}"));
            (lock.acquire, lock.release).drive(0);
            let is_left_held = is_done & lock.granted.any();
            m.assert(&format!("lock {number} is free at the kernel's end"), !is_left_held);
            (number, lock)
        };
        Self { by_number: used.collect::<BTreeSet<_>>().into_iter().map(lock).collect() }
    }

    /// Lets each of a unit's `turns` pass once it is done.
    #[named]
    pub(crate) fn serve(
        &self,
        m: &Module,
        unit: u32,
        what: Shared,
        turns: Stream<Message>,
    ) -> Stream<Sig> {
        let is_wanted = turns.valid & turns.data.enable;
        let has_asked = m.delay(is_wanted & !turns.ready).reset(0);
        let mut is_done = lit(1, 1);
        for number in numbers(Op::Shared(what)) {
            let lock = self.by_number[&number];
            let holds = lock.granted.bit(unit);
            let is_meant = is_wanted & turns.data.data.eq(number);
            if let Shared::Lock(_) = what {
                is_done &= holds | !is_meant;
                m.when(is_meant & !has_asked, || {
                    lock.acquire.bit(unit).drive(1);
                    m.assert(
                        &format!("a unit takes lock {number} only if it does not hold it"),
                        !holds,
                    );
                });
            } else {
                m.when(is_meant & turns.ready, || {
                    lock.release.bit(unit).drive(1);
                    m.assert(&format!("a unit releases lock {number} only if it holds it"), holds);
                });
            }
        }
        let done = Stream::new(lit(0, 0), turns.valid & is_done);
        turns.ready.drive(done.ready & is_done);
        done
    }
}
