//! A process's waits for edges, time and conditions.

use std::panic::Location;

use gatesmith_dsl::netlist::{Edge, Site};

use super::Process;
use super::wait::{Goal, Waiting, Wake};
use super::world::World;
use crate::interface::is_same_name;
use crate::timeline::PICOSECONDS_IN_A_NANOSECOND;
use crate::{Result, SimError};

/// The longest delay, in nanoseconds: a thousand seconds.
const LONGEST_DELAY: f64 = 1e12;

impl World<'_> {
    fn clock_of(&self, domain: &str) -> Result<usize> {
        let domains = &self.sim.pins.interface.domains;
        let found = domains.iter().find(|(name, _)| is_same_name(name, domain));
        found.map(|(_, &clock)| clock).ok_or_else(|| {
            let known: Vec<_> = domains.keys().map(|name| format!("{name:?}")).collect();
            let advice = match known.is_empty() {
                true => "no domain has one, so await `delay_ns`".to_owned(),
                false => format!("those with one are {}", known.join(", ")),
            };
            SimError::Misuse(format!("no clock of a domain {domain:?}; {advice}"))
        })
    }
}

impl Process<'_> {
    /// The present time, in nanoseconds.
    pub fn time_ns(&self) -> f64 {
        self.world.borrow().now as f64 / PICOSECONDS_IN_A_NANOSECOND as f64
    }

    /// What comes after `more` edges from now.
    fn edge_after(&self, domain: &str, edge: Edge, more: u64, site: Site) -> Result<Wake> {
        self.at(site, |world| {
            let clock = world.clock_of(domain)?;
            let count = world.edge_count(clock, edge).saturating_add(more);
            Ok(Wake::Edge { clock, edge, count })
        })
    }

    async fn edges(&self, domain: &str, edge: Edge, count: u64, site: Site) -> Result<()> {
        let wake = self.edge_after(domain, edge, count, site)?;
        self.wait(self.waiting(Goal::Plain, wake, site)).await;
        Ok(())
    }

    /// Waits for the next rising edge of a domain's clock. The default domain is `""`.
    #[track_caller]
    pub fn rising_edge(&self, domain: &str) -> impl Future<Output = Result<()>> {
        self.edges(domain, Edge::Rising, 1, Location::caller())
    }

    /// Waits for the next falling edge.
    #[track_caller]
    pub fn falling_edge(&self, domain: &str) -> impl Future<Output = Result<()>> {
        self.edges(domain, Edge::Falling, 1, Location::caller())
    }

    /// Waits for `count` rising edges.
    #[track_caller]
    pub fn cycles(&self, domain: &str, count: u64) -> impl Future<Output = Result<()>> {
        self.edges(domain, Edge::Rising, count, Location::caller())
    }

    /// Waits for the next rising edge at which `condition` holds, as a register would see it.
    #[track_caller]
    pub fn edge_when(
        &self,
        domain: &str,
        mut condition: impl FnMut() -> Result<bool>,
    ) -> impl Future<Output = Result<()>> {
        let site = Location::caller();
        async move {
            let since = self.world.borrow().steps;
            loop {
                let wake = self.edge_after(domain, Edge::Rising, 1, site)?;
                self.wait(Waiting { goal: Goal::Condition, wake, site, since }).await;
                if condition()? {
                    return Ok(());
                }
            }
        }
    }

    /// Waits for a span of time, to the nearest picosecond. If it ends on an edge, the process
    /// wakes with those that await the edge.
    #[track_caller]
    pub fn delay_ns(&self, nanoseconds: impl Into<f64>) -> impl Future<Output = Result<()>> {
        let site = Location::caller();
        let nanoseconds = nanoseconds.into();
        async move {
            let wake = self.at(site, |world| {
                if !(0.0..=LONGEST_DELAY).contains(&nanoseconds) {
                    let message = format!("a delay is from 0 to 1e12 ns, not {nanoseconds}");
                    return Err(SimError::Misuse(message));
                }
                Ok(match (nanoseconds * PICOSECONDS_IN_A_NANOSECOND as f64).round() as u64 {
                    0 => Wake::TurnAfter(world.turn),
                    picoseconds => Wake::Time(world.now + picoseconds),
                })
            })?;
            self.wait(self.waiting(Goal::Plain, wake, site)).await;
            Ok(())
        }
    }

    /// Waits for the next turn, in which the design has followed this one's pokes and any edge.
    /// No time passes.
    #[track_caller]
    pub fn settle(&self) -> impl Future<Output = Result<()>> {
        self.delay_ns(0)
    }

    /// [Settles](Process::settle), then waits until `condition` holds. It is tried whenever an
    /// edge or a process may have changed anything.
    #[track_caller]
    pub fn until(
        &self,
        condition: impl FnMut() -> Result<bool>,
    ) -> impl Future<Output = Result<()>> {
        self.watch(Goal::Condition, condition, Location::caller())
    }

    pub(super) async fn watch(
        &self,
        goal: Goal,
        mut is_reached: impl FnMut() -> Result<bool>,
        site: Site,
    ) -> Result<()> {
        let since = self.world.borrow().steps;
        loop {
            let wake = Wake::TurnAfter(self.world.borrow().turn);
            self.wait(Waiting { goal, wake, site, since }).await;
            let outcome = is_reached();
            if !matches!(outcome, Ok(false)) {
                self.world.borrow_mut().has_progressed = true;
                return outcome.map(drop);
            }
        }
    }
}
