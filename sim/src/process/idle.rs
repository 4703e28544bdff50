//! Takes at once the steps that every process sleeps through.

use super::wait::Wake;
use super::world::World;
use crate::Result;

impl World<'_> {
    /// Goes on from one rising edge of a lone clock to a later one.
    pub(super) fn skip_idle_steps(&mut self) -> Result<()> {
        let [clock] = self.sim.clocks[..] else { return Ok(()) };
        if self.clocks[0].rises == 0 || self.now != self.sim.now {
            return Ok(());
        }
        let idle = self.wakes().map(|wake| self.steps_before(wake, clock.period)).min();
        // The last is an ordinary step. Joins alone would have to run out of patience.
        let Some(count @ 1..) = idle.map(|steps| steps.saturating_sub(1)) else { return Ok(()) };
        if self.all_are_joining() {
            return Ok(());
        }
        let taken = self.sim.run_unattended(count)?;
        self.now = self.sim.now;
        self.steps += taken;
        self.clocks[0].rises += taken;
        self.clocks[0].falls += taken;
        self.clocks[0].fall_time += taken * clock.period;
        self.look_ahead();
        Ok(())
    }

    /// The whole periods that are sure to pass before `wake` comes, or as it does.
    fn steps_before(&self, wake: Wake, period: u64) -> u64 {
        match wake {
            Wake::Edge { clock, edge, count } => count.saturating_sub(self.edge_count(clock, edge)),
            Wake::Time(time) => time.saturating_sub(self.now) / period,
            Wake::End { .. } => u64::MAX,
            Wake::TurnAfter(_) | Wake::Word { .. } => 0,
        }
    }
}
