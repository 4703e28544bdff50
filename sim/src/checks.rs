//! Judges a design's checks as its clocks are about to have edges.

use gatesmith_dsl::netlist::{CheckKind, Edge};

use crate::interface::{CheckGroup, CheckInfo};
use crate::ports::Pins;
use crate::{Result, Sim, SimError};

/// A clock that is about to have an edge.
#[derive(Clone, Copy)]
pub(crate) struct Tick {
    pub clock: usize,
    pub pin: usize,
    /// How many cycles of it are past.
    pub cycle: u64,
}

impl CheckGroup {
    /// Counts the covers that are hit, or finds the first assertion that is false.
    #[inline]
    fn judge(&self, conditions: u64, hits: &mut [u64]) -> Option<&CheckInfo> {
        if !self.covers {
            return self.checks.get(conditions.trailing_ones() as usize);
        }
        let mut left = conditions;
        while left != 0 {
            hits[left.trailing_zeros() as usize] += 1;
            left &= left - 1;
        }
        None
    }
}

/// Judges the checks of a lone clock's edge, and says whether that may be taken. `read` gives a
/// pin's word, unless a bit of it is unknown.
#[inline]
pub(crate) fn all_hold(
    groups: &[CheckGroup],
    hits: &mut [Vec<u64>],
    mut read: impl FnMut(usize) -> Option<u64>,
) -> bool {
    // The covers come last, so none is counted for a cycle that is not taken.
    let holds = |(group, hits): (&CheckGroup, &mut Vec<u64>)| {
        read(group.pin).is_some_and(|conditions| group.judge(conditions, hits).is_none())
    };
    groups.iter().zip(hits).all(holds)
}

impl Pins {
    /// Counts the covers and fails on an assertion, of those that `ticks` clock. `step` is the
    /// number that an error gives if it belongs to no clock.
    pub(crate) fn judge(&mut self, ticks: &[Tick], edge: Edge, step: u64) -> Result<()> {
        self.forbid_contention(step)?;
        for index in 0..self.hits.len() {
            let cycle = match self.interface.groups[index].edge {
                None => step,
                Some(own) => match ticks.iter().find(|tick| (tick.clock, edge) == own) {
                    Some(tick) => tick.cycle,
                    None => continue,
                },
            };
            self.judge_group(index, cycle)?;
        }
        Ok(())
    }

    /// Fails on an assertion that belongs to no clock, which is one against contention.
    pub(crate) fn judge_unclocked(&mut self, step: u64) -> Result<()> {
        for index in 0..self.hits.len() {
            if self.interface.groups[index].edge.is_none() {
                self.judge_group(index, step)?;
            }
        }
        Ok(())
    }

    fn judge_group(&mut self, index: usize, cycle: u64) -> Result<()> {
        let conditions = self.read(self.interface.groups[index].pin)?[0];
        let group = &self.interface.groups[index];
        if let Some(failed) = group.judge(conditions, &mut self.hits[index]) {
            let CheckInfo { kind, name, instance, location } = failed.clone();
            return Err(match kind {
                CheckKind::Assume => SimError::Assumption { name, instance, cycle, location },
                _ => SimError::Assertion { name, instance, cycle, location },
            });
        }
        Ok(())
    }
}

impl Sim {
    /// At how many edges the covers of this name were hit, over all instances.
    pub fn cover_hits(&self, name: &str) -> Result<u64> {
        let mut total = None;
        for (group, hits) in self.pins.interface.groups.iter().zip(&self.pins.hits) {
            for (check, &count) in group.checks.iter().zip(hits) {
                if group.covers && check.name == name {
                    total = Some(total.unwrap_or(0) + count);
                }
            }
        }
        total.ok_or_else(|| SimError::Misuse(format!("there is no cover named \"{name}\"")))
    }
}
