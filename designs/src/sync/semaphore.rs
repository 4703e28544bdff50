//! A lock for several holders at a time.

use gatesmith_dsl::prelude::*;
use gatesmith_sim::{Result, Sim, Tested};
use serde::Serialize;

use super::lock_client::{Algorithm, LockClient};
use super::{Location, LockIo, MAX_CLIENTS, Placement, check_clients, drive};

/// A counting semaphore: up to `count` clients hold a permit each.
///
/// On chip it is first come, first served, and grants a permit a cycle. In memory it counts its
/// holders by compare-and-swap, in no order.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[non_exhaustive]
pub struct Semaphore {
    /// Where it keeps its count
    #[arg(long, value_enum, default_value_t = Location::OnChip)]
    pub kind: Location,
    /// How many clients share it
    #[arg(long, default_value_t = 4, value_parser = super::clients())]
    pub clients: u32,
    /// How many of them can hold it at once
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    pub count: u32,
    /// Where the count is, if it is in memory.
    #[command(flatten)]
    #[serde(flatten)]
    pub placement: Placement,
}

impl Semaphore {
    /// A semaphore of `count` permits, with any word at address 0 of a 32-bit memory.
    pub fn new(kind: Location, clients: u32, count: u32) -> Self {
        Self { kind, clients, count, placement: Placement::default() }
    }

    /// The same with its word there.
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// The permits that can be in use.
    fn permits(&self) -> u32 {
        self.count.min(self.clients)
    }
}

impl Design for Semaphore {
    type Io = LockIo;

    fn io(&self) -> LockIo {
        LockIo::of(self.clients, (self.kind == Location::Memory).then_some(self.placement))
    }

    // `semaphore` is a class of SystemVerilog.
    fn name(&self) -> String {
        "counting_semaphore".to_owned()
    }

    fn about(&self) -> String {
        format!("A semaphore of {} permits for {} clients.", self.count, self.clients)
    }

    fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.placement.warning(self.kind == Location::Memory))
    }

    #[named]
    fn build(&self, m: &Module, io: LockIo) {
        if self.count == 0 {
            return m.error("a semaphore needs at least one permit");
        }
        if !(check_clients(m, self.clients, MAX_CLIENTS) && self.placement.check(m)) {
            return;
        }
        let permits = self.permits();
        let clients = self.clients;
        let design = LockClient { algorithm: Algorithm::Counting(permits), backoff: None, clients };
        match self.kind {
            Location::Memory => io.build_over_memory(m, &design, self.placement),
            Location::OnChip => io.build_on_chip(m, permits),
        }
        let holder_count = io.granted.count_ones();
        m.assert("no more holders than the count", holder_count.le(permits));
        m.cover("every permit is in use", holder_count.eq(permits));
    }
}

impl Tested for Semaphore {
    fn test(&self, sim: &mut Sim, io: LockIo) -> Result<()> {
        drive::test_lock(sim, io, self.permits(), self.placement)
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(crate::TESTBENCH_STEPS)
    }
}
