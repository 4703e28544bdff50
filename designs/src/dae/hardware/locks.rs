//! The locks on chip that a kernel's compute units take.

use std::collections::BTreeMap;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{Op, Shared};

use crate::dae::plan::Plan;
use crate::sync::{LockIo, Mutex, MutexKind};

/// A `queue` mutex for each number that the kernel uses, with a client for each unit.
pub(crate) struct Locks {
    by_number: BTreeMap<u64, LockIo>,
}

impl Locks {
    /// Nothing may be held once the kernel `is_done`.
    pub(crate) fn new(m: &Module, plan: &Plan, is_done: Sig) -> Self {
        let mut by_number = BTreeMap::new();
        for value in plan.graph.shared() {
            let Op::Shared(Shared::Lock(number) | Shared::Unlock(number)) = plan.graph[value].op
            else {
                continue;
            };
            by_number.entry(number).or_insert_with(|| {
                let mutex = Mutex::new(MutexKind::Queue, plan.shaping.units);
                let lock = m.instance(&mutex).named(&format!("lock{number}"));
                (lock.acquire, lock.release).drive(0);
                let is_left_held = is_done & lock.granted.any();
                m.assert(&format!("lock {number} is free at the kernel's end"), !is_left_held);
                lock
            });
        }
        Self { by_number }
    }

    /// Lets each of a unit's `turns` pass once it is done. They say whether they are enabled.
    #[named]
    pub(crate) fn serve(
        &self,
        m: &Module,
        unit: u32,
        what: Shared,
        turns: Stream<Sig>,
    ) -> Stream<Sig> {
        let is_wanted = turns.valid & turns.data;
        let mut is_done = lit(1, 1);
        match what {
            Shared::Lock(number) => {
                let lock = self.by_number[&number];
                let has_asked = m.reg(bit()).reset(0);
                has_asked.next(is_wanted & !turns.ready);
                m.when(is_wanted & !has_asked, || {
                    lock.acquire.bit(unit).drive(1);
                    let name = format!("a unit takes lock {number} only if it does not hold it");
                    m.assert(&name, !lock.granted.bit(unit));
                });
                is_done = !turns.data | lock.granted.bit(unit);
            }
            Shared::Unlock(number) => {
                let lock = self.by_number[&number];
                m.when(is_wanted & turns.ready, || {
                    lock.release.bit(unit).drive(1);
                    let name = format!("a unit releases lock {number} only if it holds it");
                    m.assert(&name, lock.granted.bit(unit));
                });
            }
            _ => {}
        }
        let done = Stream::new(lit(0, 0), turns.valid & is_done);
        turns.ready.drive(done.ready & is_done);
        done
    }
}
