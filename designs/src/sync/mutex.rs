//! A lock for one holder at a time.

use std::fmt;

use clap::ValueEnum;
use gatesmith_dsl::prelude::*;
use gatesmith_sim::{Engine, Result, Sim, SimOptions, Tested};
use serde::Serialize;

use super::lock_client::{Algorithm, LockClient};
use super::{
    Backoff, Contention, LockIo, MAX_CLIENTS, MAX_QUEUE_CLIENTS, Placement, check_clients, drive,
};
use crate::memory::Timing;

/// How a [`Mutex`] works. The first four are those of Almomany, Jarrah and Sutcu's study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MutexKind {
    /// In memory: exchange until the lock was free, and release by exchange
    Spin,
    /// In memory: exchange, sleep after each failure, and release by a plain write
    Backoff,
    /// In memory: take a ticket, and sleep between reads of the turn
    TicketBackoff,
    /// In memory: take a ticket, and read the turn without a pause
    TicketSleep,
    /// On chip: first come, first served, with no idle cycle between holders
    Queue,
}

impl fmt::Display for MutexKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no kind is hidden").get_name())
    }
}

/// A lock that one client holds at a time.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[non_exhaustive]
pub struct Mutex {
    /// How it works
    #[arg(long, value_enum, default_value_t = MutexKind::Queue)]
    pub kind: MutexKind,
    /// How many clients share it: up to 1024 for queue, and 256 for the other kinds
    #[arg(long, default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_QUEUE_CLIENTS)))]
    pub clients: u32,
    /// The sleeps of the kinds that back off.
    #[command(flatten)]
    #[serde(flatten)]
    pub backoff: Backoff,
    /// Where the kinds that use memory keep their words.
    #[command(flatten)]
    #[serde(flatten)]
    pub placement: Placement,
}

impl Mutex {
    /// A mutex of this kind, with any words at address 0 of a 32-bit memory.
    pub fn new(kind: MutexKind, clients: u32) -> Self {
        Self { kind, clients, backoff: Backoff::default(), placement: Placement::default() }
    }

    /// The same with these sleeps.
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// The same with its words there.
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    fn client(&self) -> Option<LockClient> {
        let (algorithm, backs_off) = match self.kind {
            MutexKind::Spin => (Algorithm::Exchange, false),
            MutexKind::Backoff => (Algorithm::Exchange, true),
            MutexKind::TicketBackoff => (Algorithm::Ticket, true),
            MutexKind::TicketSleep => (Algorithm::Ticket, false),
            MutexKind::Queue => return None,
        };
        let backoff = backs_off.then_some(self.backoff);
        Some(LockClient { algorithm, backoff, clients: self.clients })
    }
}

impl Design for Mutex {
    type Io = LockIo;

    fn io(&self) -> LockIo {
        LockIo::of(self.clients, self.client().map(|_| self.placement))
    }

    fn about(&self) -> String {
        format!("A mutex of the kind {} for {} clients.", self.kind, self.clients)
    }

    fn warnings(&self) -> Vec<String> {
        let backs_off = self.client().is_some_and(|client| client.backoff.is_some());
        let of_placement = self.placement.warning(self.client().is_some());
        self.backoff.warning(backs_off).into_iter().chain(of_placement).collect()
    }

    fn build(&self, m: &Module, io: LockIo) {
        let most = if self.kind == MutexKind::Queue { MAX_QUEUE_CLIENTS } else { MAX_CLIENTS };
        if !(check_clients(m, self.clients, most)
            && self.backoff.check(m)
            && self.placement.check(m))
        {
            return;
        }
        match self.client() {
            Some(client) => io.build_over_memory(m, &client, self.placement),
            None => io.build_on_chip(m, 1),
        }
        m.assert("mutual exclusion", io.granted.eq(io.granted.lowest_one()));
    }
}

impl Tested for Mutex {
    fn test(&self, sim: &mut Sim, io: LockIo) -> Result<()> {
        drive::test_lock(sim, io, 1, self.placement)
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(crate::TESTBENCH_STEPS)
    }

    /// As `bench locks` measures it by default, with a memory that `sim` does not have.
    fn throughput(&self, _: &mut Sim, _: LockIo) -> Result<Option<(f64, &'static str)>> {
        let contention = Contention::new(2, 256);
        let options = SimOptions::new(Engine::default());
        let figures = self.measure(Timing::Dram, contention, &options)?;
        Ok(Some((figures.acquires_per_kcycle / 1000.0, "acquisitions")))
    }
}
