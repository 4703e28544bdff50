//! Time between the rising edges, which falling edges, asynchronous resets and external Verilog see.
//!
//! A clock is high for half its period. The testbench acts halfway from one rising edge to the
//! next, and the design's outputs are judged just before that next one. Edges come at even
//! picoseconds and the testbench acts at odd ones, so that neither races the other.

use gatesmith_dsl::netlist::Edge;

use crate::checks::Tick;
use crate::interface::Interface;
use crate::ports::Pins;
use crate::{Result, Sim};

pub(crate) const PICOSECONDS_IN_A_NANOSECOND: u64 = 1000;
/// Enough for what has no delays to follow a poke.
const MOMENT: u64 = 2;

/// Where a model stands in time, in picoseconds.
#[derive(Default)]
pub(crate) struct Timeline {
    pub now: u64,
    /// The next rising edge of any clock, if there is a clock.
    next_edge: Option<u64>,
    /// The clocks that are high. The next to fall is the last.
    falls: Vec<Fall>,
    /// The step that is being taken, or was last.
    step: u64,
    /// Only external Verilog takes time to follow its inputs.
    has_delays: bool,
    has_falling_edges: bool,
    /// A step's clocks have risen, and it has not yet gone on halfway to the next.
    is_mid_step: bool,
    /// While processes run, the next edge of either kind. They say when time passes.
    pub horizon: Option<u64>,
}

#[derive(Clone, Copy)]
struct Fall {
    time: u64,
    tick: Tick,
}

impl Timeline {
    pub(crate) fn new(interface: &Interface) -> Self {
        let Interface { has_externals: has_delays, has_falling_edges, .. } = *interface;
        Self { has_delays, has_falling_edges, ..Self::default() }
    }

    /// The first whole nanosecond after the present, and after every fall that is due.
    pub(crate) fn free_from(&self) -> u64 {
        let last_fall = self.falls.first().map_or(0, |fall| fall.time);
        (self.now.max(last_fall) + 1).next_multiple_of(PICOSECONDS_IN_A_NANOSECOND)
    }

    /// When a clock that is high will fall.
    pub(crate) fn fall_of(&self, clock: usize) -> Option<u64> {
        self.falls.iter().rfind(|fall| fall.tick.clock == clock).map(|fall| fall.time)
    }

    fn next_fall(&self) -> Option<u64> {
        self.falls.last().map(|fall| fall.time)
    }

    fn add_fall(&mut self, fall: Fall) {
        let later = self.falls.partition_point(|other| other.time > fall.time);
        self.falls.insert(later, fall);
    }

    /// Stands as far into a later step as it did into the last.
    pub(crate) fn skip(&mut self, steps: u64, period: u64) {
        self.now += steps * period;
        self.step += steps;
        for fall in &mut self.falls {
            fall.time += steps * period;
            fall.tick.cycle += steps;
        }
    }

    /// The time to allow for what follows from a poke: at most half of what is left until the edge.
    pub(crate) fn settling_time(&self) -> u64 {
        if let Some(edge) = self.horizon {
            return if self.now + 2 * MOMENT < edge { MOMENT } else { 0 };
        }
        let sees_falls = self.has_falling_edges || self.is_mid_step;
        let next_fall = self.next_fall().filter(|_| sees_falls);
        let most = match self.next_edge.into_iter().chain(next_fall).min() {
            Some(edge) => edge.saturating_sub(self.now + 1) / 2,
            None => 5 * PICOSECONDS_IN_A_NANOSECOND,
        };
        if self.has_delays { most } else { most.min(MOMENT) / MOMENT * MOMENT }
    }
}

impl Pins {
    fn timeline(&mut self) -> &mut Timeline {
        self.timeline.as_mut().expect("only a model with a timeline is made to wait")
    }

    /// Lets `picoseconds` pass, in which clocks fall as they are due, and settles.
    pub(crate) fn pass(&mut self, picoseconds: u64) -> Result<()> {
        let end = self.timeline().now + picoseconds;
        self.take_falls_until(end)?;
        self.wait_until(end)
    }

    /// Lets just enough time pass for what has no delays.
    pub(crate) fn pass_a_moment(&mut self) -> Result<()> {
        let moment = self.timeline().settling_time().min(MOMENT);
        self.pass(moment)
    }

    pub(crate) fn is_mid_step(&self) -> bool {
        self.timeline.as_ref().is_some_and(|timeline| timeline.is_mid_step)
    }

    pub(crate) fn pass_until(&mut self, time: u64) -> Result<()> {
        let now = self.timeline().now;
        self.pass(time.saturating_sub(now))
    }

    /// Lowers the clocks that are due by `end`. The model has not yet seen the last of them.
    fn take_falls_until(&mut self, end: u64) -> Result<()> {
        while let Some(time) = self.timeline().next_fall().filter(|&time| time <= end) {
            self.wait_until(time)?;
            if self.interface.has_falling_edges {
                let Timeline { falls, step, .. } = &*self.timeline();
                let due = falls.iter().filter(|fall| fall.time == time);
                let ticks = Vec::from_iter(due.map(|fall| fall.tick));
                let step = *step;
                self.judge(&ticks, Edge::Falling, step)?;
                self.record_step(&[])?;
                self.draw(time)?;
            }
            while let Some(fall) = self.timeline().falls.pop_if(|fall| fall.time == time) {
                self.write_bit(fall.tick.pin, false);
            }
        }
        Ok(())
    }

    fn wait_until(&mut self, time: u64) -> Result<()> {
        let now = std::mem::replace(&mut self.timeline().now, time);
        self.wait(time - now)
    }
}

impl Sim {
    /// Tells the timeline when the next edge is.
    pub(crate) fn plan_next_edge(&mut self) {
        let next_edge = self.next_edge();
        if let Some(timeline) = &mut self.pins.timeline {
            timeline.next_edge = next_edge;
        }
    }

    /// Goes on to the last picosecond before the edge at `time`.
    pub(crate) fn approach_edge(&mut self, time: u64) -> Result<()> {
        match self.clocks.is_empty() {
            true => self.pins.pass(self.pins.timeline.as_ref().map_or(0, Timeline::settling_time)),
            false => self.pins.pass_until(time - 1),
        }
    }

    /// Raises the clocks that have an edge at `time`, together with any that fall then.
    pub(crate) fn take_timed_edge(&mut self, time: u64) -> Result<()> {
        self.pins.take_falls_until(time)?;
        if self.pins.timeline().now < time {
            self.pins.wait_until(time)?;
        }
        self.pins.timeline().step = self.cycles();
        self.pins.timeline().is_mid_step = true;
        for &tick in &self.rising {
            let fall = Fall { time: time + self.clocks[tick.clock].period / 2, tick };
            self.pins.write_bit(tick.pin, true);
            self.pins.timeline().add_fall(fall);
        }
        if self.clocks.is_empty() { Ok(()) } else { self.pins.pass(1) }
    }

    /// Goes on from the edge at `last` to just past halfway to the next.
    pub(crate) fn reach_halfway(&mut self, last: u64) -> Result<()> {
        let Some(timeline) = &mut self.pins.timeline else { return Ok(()) };
        timeline.is_mid_step = false;
        match self.next_edge() {
            Some(next) => self.pins.pass_until(last + (next - last) / 2 + 1),
            None => Ok(()),
        }
    }
}
