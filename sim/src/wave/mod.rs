//! Waveforms, written from the pins so that every engine gives the same file.

#[cfg(feature = "fst")]
mod fst;
mod variables;
mod vcd;
mod window;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use gatesmith_tools::{FileError, WholeFile};

use crate::Result;
use crate::clocks::ClockState;
use crate::interface::Interface;
use crate::ports::Pins;
use variables::{Shown, Variables};
use window::Window;

/// The picoseconds that the file counts in, if half of every period is so many of them.
const COARSE_TICK: u64 = 100;
/// How long the last values are shown for, in picoseconds.
const TAIL: u64 = 10_000;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Format {
    Vcd,
    #[cfg(feature = "fst")]
    Fst,
}

/// The cycles of a run that a waveform holds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    pub first_cycle: u64,
    /// How many of the last are kept.
    pub window: Option<u64>,
}

/// Takes the changes of [`Variables`], in the order of their times.
trait Canvas: Send {
    fn move_to(&mut self, ticks: u64) -> io::Result<()>;

    /// `value` is empty when unknown.
    fn change(&mut self, variable: usize, value: &[u64]) -> io::Result<()>;

    /// Comes before the move to a step's rising edges.
    fn begin_cycle(&mut self) {}

    fn finish(self: Box<Self>) -> io::Result<WholeFile>;
}

pub(crate) struct Wave {
    path: PathBuf,
    canvas: Box<dyn Canvas>,
    /// The picoseconds that it counts in.
    tick: u64,
    /// The last time that was written, in picoseconds.
    now: u64,
    /// The step before which it begins, until it has.
    first_step: Option<u64>,
    signals: Vec<Signal>,
    /// Their variables.
    clocks: Vec<usize>,
    /// The clocks that are high, each after the time at which it falls.
    falls: BTreeSet<(u64, usize)>,
}

struct Signal {
    shown: Shown,
    /// Empty when unknown.
    last: Option<Vec<u64>>,
}

impl Pins {
    /// Adds the present values to any waveform, then moves it on to `time`.
    pub(crate) fn draw(&mut self, time: u64) -> Result<()> {
        let Some(mut wave) = self.wave.take_if(|wave| wave.first_step.is_none()) else {
            return Ok(());
        };
        let drawn = wave.sample(self).and_then(|()| wave.write(|wave| wave.advance(time)));
        self.wave = Some(wave);
        drawn
    }

    /// The same, for the time of a step's rising edges.
    pub(crate) fn draw_step(&mut self, step: u64, clocks: &[ClockState], time: u64) -> Result<()> {
        let Some(mut wave) = self.wave.take_if(|wave| wave.steps_to_skip(step) == 0) else {
            return Ok(());
        };
        let drawn = wave.draw_step(self, clocks, time);
        self.wave = Some(wave);
        drawn
    }
}

impl Wave {
    pub(crate) fn create(
        path: PathBuf,
        format: Format,
        span: Span,
        interface: &Interface,
    ) -> Result<Self> {
        let file = WholeFile::create(&path)?;
        let mut periods = interface.clocks.iter().filter_map(|clock| clock.period);
        let is_coarse = periods.all(|period| period.is_multiple_of(2 * COARSE_TICK));
        let tick = if is_coarse { COARSE_TICK } else { 1 };
        let Variables { declarations, signals, clocks } = Variables::of(interface);
        let canvas = match format {
            Format::Vcd => vcd::create(file, declarations, tick),
            #[cfg(feature = "fst")]
            Format::Fst => fst::create(file, declarations, tick),
        };
        let mut canvas = canvas.map_err(FileError::at(&path))?;
        if let Some(cycles) = span.window {
            canvas = Box::new(Window::new(canvas, cycles));
        }
        let mut wave = Self {
            path,
            canvas,
            tick,
            now: 0,
            first_step: span.first_cycle.checked_sub(1),
            signals: signals.into_iter().map(|shown| Signal { shown, last: None }).collect(),
            clocks,
            falls: BTreeSet::new(),
        };
        if wave.first_step.is_none() {
            wave.write(|wave| wave.begin(&ClockState::at_power_up(interface), 0))?;
        }
        Ok(wave)
    }

    /// How many steps, from `step` on, it has no need to see.
    pub(crate) fn steps_to_skip(&self, step: u64) -> u64 {
        self.first_step.map_or(0, |first| first.saturating_sub(step))
    }

    fn write(&mut self, part: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<()> {
        Ok(part(self).map_err(FileError::at(&self.path))?)
    }

    /// Gives the first time, and the level of each clock then.
    fn begin(&mut self, clocks: &[ClockState], time: u64) -> io::Result<()> {
        self.first_step = None;
        self.now = time;
        self.canvas.move_to(time / self.tick)?;
        for (index, clock) in clocks.iter().enumerate() {
            let fall = clock.next_edge - clock.period + clock.period / 2;
            let is_high = clock.edges > 0 && fall > time;
            self.canvas.change(self.clocks[index], &[is_high.into()])?;
            self.falls.extend(is_high.then_some((fall, index)));
        }
        Ok(())
    }

    fn draw_step(&mut self, pins: &mut Pins, clocks: &[ClockState], time: u64) -> Result<()> {
        if self.first_step.is_some() {
            self.write(|wave| wave.begin(clocks, time - wave.tick))?;
        }
        self.sample(pins)?;
        self.write(|wave| wave.raise_clocks(clocks, time))
    }

    /// Writes what changed, at the last time.
    fn sample(&mut self, pins: &mut Pins) -> Result<()> {
        for Signal { shown, last } in &mut self.signals {
            let value = pins.try_read(shown.pin)?.unwrap_or_default();
            if last.as_deref() == Some(value) {
                continue;
            }
            value.clone_into(last.get_or_insert_default());
            for variable in shown.variables.clone() {
                self.canvas.change(variable, value).map_err(FileError::at(&self.path))?;
            }
        }
        Ok(())
    }

    fn move_to(&mut self, time: u64) -> io::Result<()> {
        if time <= self.now {
            return Ok(());
        }
        self.now = time;
        self.canvas.move_to(time / self.tick)
    }

    fn lower_clocks_until(&mut self, time: u64) -> io::Result<()> {
        while let Some(&(due, clock)) = self.falls.first()
            && due <= time
        {
            self.move_to(due)?;
            self.falls.pop_first();
            self.canvas.change(self.clocks[clock], &[0])?;
        }
        Ok(())
    }

    fn advance(&mut self, time: u64) -> io::Result<()> {
        self.lower_clocks_until(time)?;
        self.move_to(time)
    }

    /// Moves on to `time`, and raises the clocks that have an edge then.
    fn raise_clocks(&mut self, clocks: &[ClockState], time: u64) -> io::Result<()> {
        // A clock whose period was shortened while it was high must still fall before it rises.
        let is_late = |&(due, clock): &(u64, usize)| clocks[clock].next_edge == time && due >= time;
        while let Some(late @ (_, clock)) = self.falls.iter().copied().find(is_late) {
            self.falls.remove(&late);
            self.falls.insert((self.now.midpoint(time).min(time - 1), clock));
        }
        self.lower_clocks_until(time)?;
        self.canvas.begin_cycle();
        self.move_to(time)?;
        for (index, clock) in clocks.iter().enumerate() {
            if clock.next_edge == time {
                self.canvas.change(self.clocks[index], &[1])?;
                self.falls.insert((time + clock.period / 2, index));
            }
        }
        Ok(())
    }

    /// Adds the last values, if the model can still give them, and moves the file into place.
    pub(crate) fn finish(mut self, pins: &mut Pins, clocks: &[ClockState], now: u64) -> Result<()> {
        if self.first_step.is_some() {
            self.write(|wave| wave.begin(clocks, now))?;
        }
        if let Err(error) = self.sample(pins)
            && !error.is_test_failure()
        {
            return Err(error);
        }
        self.write(|wave| wave.advance(now.max(wave.now) + TAIL))?;
        Ok(self.canvas.finish().map_err(FileError::at(&self.path))?.finish()?)
    }
}
