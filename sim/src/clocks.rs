//! A simulation's clocks and resets, and the steps that it takes.

use std::fmt::Display;

use gatesmith_dsl::netlist::{Edge, Role};

use crate::checks::Tick;
use crate::interface::{Interface, is_same_name};
use crate::timeline::{PICOSECONDS_IN_A_NANOSECOND, Timeline};
use crate::{Result, Sim, SimError};

/// The period of the first clock, unless the design gives its frequency.
const FIRST_PERIOD: u64 = 10 * PICOSECONDS_IN_A_NANOSECOND;
/// How much longer each further clock's period is.
const PERIOD_STEP: u64 = 4 * PICOSECONDS_IN_A_NANOSECOND;
/// The edges of each clock that [`Sim::reset`] holds reset for.
const RESET_CYCLES: u64 = 4;

/// A clock's place in time, in picoseconds.
#[derive(Clone, Copy)]
pub(crate) struct ClockState {
    pub period: u64,
    pub next_edge: u64,
    pub edges: u64,
}

impl ClockState {
    pub(crate) fn at_power_up(interface: &Interface) -> Vec<Self> {
        let mut clocks = Vec::new();
        for (index, clock) in (0..).zip(&interface.clocks) {
            let period = clock.period.unwrap_or(FIRST_PERIOD + index * PERIOD_STEP);
            clocks.push(Self { period, next_edge: period, edges: 0 });
        }
        clocks
    }
}

impl Sim {
    pub(crate) fn next_edge(&self) -> Option<u64> {
        self.clocks.iter().map(|clock| clock.next_edge).min()
    }

    /// The steps taken so far, which with one clock are its cycles.
    pub fn cycles(&self) -> u64 {
        self.steps
    }

    /// The time of the last rising edge, in nanoseconds.
    pub fn time_ns(&self) -> f64 {
        self.now as f64 / PICOSECONDS_IN_A_NANOSECOND as f64
    }

    /// Takes the next rising edge of any clock, and goes on halfway to the one after. With one
    /// clock that is a whole cycle, its falling edge included.
    ///
    /// If an assertion is false at an edge, the edge is not taken and the error says which.
    pub fn step(&mut self) -> Result<()> {
        self.rise()?;
        self.fall()
    }

    /// Takes steps up to and including the next rising edge of the default domain's clock.
    #[doc(hidden)]
    pub fn step_default_clock(&mut self) -> Result<()> {
        let clock = self.clock_of("")?;
        loop {
            self.step()?;
            if self.rising.iter().any(|tick| tick.clock == clock) {
                return Ok(());
            }
        }
    }

    /// The first half of a [`step`](Sim::step): it stops while the clock is high.
    pub fn rise(&mut self) -> Result<()> {
        self.prepare_rise()?;
        self.take_rise()
    }

    /// When the next step is, in picoseconds.
    pub(crate) fn next_rise(&self) -> u64 {
        self.next_edge().unwrap_or(self.now + FIRST_PERIOD)
    }

    /// Judges and records what the next rising edges will see.
    pub(crate) fn prepare_rise(&mut self) -> Result<()> {
        if let Some(recording) = &mut self.pins.recording {
            recording.admit(self.steps)?;
        }
        let time = self.next_rise();
        let rises = |clocks: &[ClockState], clock: Option<usize>| {
            clock.is_none_or(|clock| clocks[clock].next_edge == time)
        };
        let Self { drivers, pins, rng, clocks, .. } = self;
        drivers.decide_before(pins, rng, |clock| rises(clocks, clock))?;
        let mut has_time_left = true;
        if let Some(timeline) = &self.pins.timeline {
            has_time_left = self.clocks.is_empty() || timeline.now + 1 < time;
            self.approach_edge(time)?;
        }
        self.rising.clear();
        for (clock, state) in self.clocks.iter().enumerate() {
            if state.next_edge == time {
                let pin = self.pins.interface.clocks[clock].pin;
                self.rising.push(Tick { clock, pin, cycle: state.edges });
            }
        }

        self.pins.judge(&self.rising, Edge::Rising, self.steps)?;
        self.drivers.observe(&mut self.pins, |clock| rises(&self.clocks, clock), self.steps)?;
        self.pins.record_step(&self.rising)?;
        if !has_time_left && let Some(recording) = &mut self.pins.recording {
            recording.skip_comparison();
        }
        self.pins.draw_step(self.steps, &self.clocks, time)
    }

    pub(crate) fn take_rise(&mut self) -> Result<()> {
        let time = self.next_rise();
        match self.pins.timeline.is_some() {
            true => self.take_timed_edge(time)?,
            false => self.pins.pulse(&self.rising)?,
        }
        for clock in self.clocks.iter_mut().filter(|clock| clock.next_edge == time) {
            clock.next_edge += clock.period;
            clock.edges += 1;
        }
        self.now = time;
        self.steps += 1;
        self.plan_next_edge();
        Ok(())
    }

    /// The second half of a [`step`](Sim::step), after a [`rise`](Sim::rise).
    pub fn fall(&mut self) -> Result<()> {
        self.reach_halfway(self.now)
    }

    /// Takes `count` steps.
    pub fn run(&mut self, count: u64) -> Result<()> {
        let end = self.steps.saturating_add(count);
        while self.steps < end {
            self.step()?;
            // The last is an ordinary step, as is one that fails.
            self.run_unattended((end - self.steps).saturating_sub(1))?;
        }
        Ok(())
    }

    /// For how many steps nothing has to act between one and the next.
    pub(crate) fn unattended_steps(&self) -> u64 {
        let is_alone = self.clocks.len() == 1 && self.drivers.is_empty();
        if is_alone { self.pins.unwatched_steps(self.steps) } else { 0 }
    }

    /// Follows a step with up to `count` unattended ones, in one call to the engine. Returns how many.
    pub(crate) fn run_unattended(&mut self, count: u64) -> Result<u64> {
        let count = count.min(self.unattended_steps());
        if count == 0 {
            return Ok(0);
        }
        let clock = &mut self.clocks[0];
        let pin = self.pins.interface.clocks[0].pin;
        let mut tick = Tick { clock: 0, pin, cycle: clock.edges };
        let outcome = self.pins.run(&mut tick, clock.edges.saturating_add(count));
        let taken = tick.cycle - clock.edges;
        clock.edges += taken;
        clock.next_edge += taken * clock.period;
        self.now += taken * clock.period;
        self.steps += taken;
        if let Some(timeline) = &mut self.pins.timeline {
            timeline.skip(taken, clock.period);
        }
        self.plan_next_edge();
        outcome.map(|()| taken)
    }

    /// Steps until `done`, or times out. `awaited` says what for, in the error.
    pub fn run_until(
        &mut self,
        awaited: impl Display,
        mut done: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let start = self.steps;
        while !done(self)? {
            let waited = self.steps - start;
            if waited >= self.patience {
                return Err(SimError::Timeout {
                    awaited: awaited.to_string(),
                    waited,
                    cycle: self.steps,
                });
            }
            self.step()?;
        }
        Ok(())
    }

    /// Holds every reset, high or low as it acts, for four edges of every clock, then lets go.
    pub fn reset(&mut self) -> Result<()> {
        self.drive_resets(true)?;
        let until: Vec<_> = self.clocks.iter().map(|clock| clock.edges + RESET_CYCLES).collect();
        while self.clocks.iter().zip(&until).any(|(clock, &until)| clock.edges < until) {
            self.step()?;
        }
        self.drive_resets(false)
    }

    fn drive_resets(&mut self, is_active: bool) -> Result<()> {
        for pin in 0..self.pins.interface.pins.len() {
            if self.pins.interface.pins[pin].role() == Some(Role::Reset) {
                let is_low = self.pins.interface.low_resets.contains(&pin);
                self.pins.announce_poke(pin)?;
                self.pins.write_bit(pin, is_active != is_low);
            }
        }
        Ok(())
    }

    /// The index of the clock port of a domain.
    pub(crate) fn clock_of(&self, domain: &str) -> Result<usize> {
        let clocks = &self.pins.interface.clocks;
        let is_wanted = |name: &str| is_same_name(name, domain);
        let clock = clocks.iter().position(|clock| clock.domain.as_deref().is_some_and(is_wanted));
        clock.ok_or_else(|| SimError::Misuse(format!("no clock of a domain `{domain}`")))
    }

    /// Sets the period of a domain's clock port, in nanoseconds. Where the design gives no
    /// frequency, they start at 10, 14, 18 and so on.
    pub fn set_period(&mut self, domain: &str, period: u32) -> Result<()> {
        let clock = self.clock_of(domain)?;
        if period == 0 {
            return Err(SimError::Misuse("a clock's period cannot be zero".to_owned()));
        }
        // Time may have gone on since the last edge, and a clock may be high.
        let earliest = self.pins.timeline.as_ref().map_or(0, Timeline::free_from);
        let clock = &mut self.clocks[clock];
        clock.period = u64::from(period) * PICOSECONDS_IN_A_NANOSECOND;
        clock.next_edge = (self.now + clock.period).max(earliest);
        self.plan_next_edge();
        Ok(())
    }
}
