//! Says what processes are waiting for, and gives up on those that wait too long.

use gatesmith_dsl::netlist::Edge;

use super::wait::{Goal, Waiting, Wake};
use super::world::{Record, World};
use crate::timeline::PICOSECONDS_IN_A_NANOSECOND;
use crate::{Result, SimError};

fn counted(count: u64, thing: &str) -> String {
    if count == 1 { format!("a {thing}") } else { format!("{count} more {thing}s") }
}

impl World<'_> {
    fn describe(&self, waiting: &Waiting) -> String {
        let interface = &self.sim.pins.interface;
        let clock_name = |clock: usize| &interface.pins[interface.clocks[clock].pin].name;
        let awaited = match (waiting.goal, waiting.wake) {
            (Goal::Value { pin, value }, _) => {
                format!("`{}` to be {value:#x}", interface.pins[pin].name)
            }
            (Goal::Change { pin }, _) => format!("a change of `{}`", interface.pins[pin].name),
            (Goal::Words { left }, Wake::Word { driver, .. }) => {
                format!("{} on `{}`", counted(left, "word"), self.sim.stream_name(driver))
            }
            (Goal::Condition, Wake::Edge { clock, .. }) => {
                format!("a condition at an edge of `{}`", clock_name(clock))
            }
            (_, Wake::Edge { clock, edge, count }) => {
                let kind = if edge == Edge::Rising { "rising edge" } else { "falling edge" };
                let left = count.saturating_sub(self.edge_count(clock, edge)).max(1);
                format!("{} of `{}`", counted(left, kind), clock_name(clock))
            }
            (_, Wake::Time(time)) => {
                format!("the time {} ns", time as f64 / PICOSECONDS_IN_A_NANOSECOND as f64)
            }
            (_, Wake::End { process }) => format!("the end of `{}`", self.records[process].name),
            (Goal::Plain, _) => "the design to settle".to_owned(),
            _ => "a condition".to_owned(),
        };
        format!("{awaited} ({})", waiting.site)
    }

    fn describe_all(&self, waits: &[Waiting]) -> String {
        waits.iter().map(|waiting| self.describe(waiting)).collect::<Vec<_>>().join(" or ")
    }

    /// The error for `waits`, which began at the step `since`.
    pub(super) fn timeout(&self, waits: &[Waiting], since: u64) -> SimError {
        let awaited = self.describe_all(waits);
        SimError::Timeout { awaited, waited: self.steps - since, cycle: self.steps }
    }

    pub(super) fn all_are_joining(&self) -> bool {
        self.foreground().all(|record| record.waits.iter().any(Waiting::is_join))
    }

    /// Fails if a process, outside the background, has had no progress for too long.
    pub(super) fn forbid_stalls(&self) -> Result<()> {
        // A join lasts as long as the other process does, unless nothing else is left.
        let is_stalled = |waiting: &Waiting| {
            self.steps - waiting.since >= self.sim.patience
                && (waiting.goal != Goal::Plain || waiting.is_join() && self.all_are_joining())
        };
        for Record { waits, .. } in self.foreground() {
            if !waits.is_empty() && waits.iter().all(is_stalled) {
                return Err(self.timeout(waits, waits[0].since));
            }
        }
        Ok(())
    }

    /// `cause`, with where each process is.
    pub(super) fn report(&self, cause: SimError) -> SimError {
        let mut records: Vec<_> = self.living().collect();
        records.retain(|record| record.ended_in.is_none());
        records.sort_by_key(|record| !record.has_failed);
        let line = |Record { name, site, waits, has_failed, .. }: &Record| match waits.is_empty() {
            _ if *has_failed => format!("`{name}` failed ({site})"),
            true => format!("`{name}` has not started ({site})"),
            false => format!("`{name}` waits for {}", self.describe_all(waits)),
        };
        let processes = records.into_iter().map(line).collect();
        SimError::InProcess { cause: Box::new(cause), processes }
    }
}
