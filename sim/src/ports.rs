//! A model's pins: finding them, and reading and writing their values.

use std::ops::Range;
use std::sync::Arc;

use gatesmith_dsl::internal::{is_part_of_port, port_position};
use gatesmith_dsl::netlist::Role;
use gatesmith_dsl::{Enum, Pad, Scalar, Sig, Signed, State};
use rustc_hash::FxHashMap;

use crate::checks::Tick;
use crate::engine::Backend;
use crate::interface::Interface;
use crate::pads::Outside;
use crate::standalone::Recording;
use crate::timeline::Timeline;
use crate::wave::Wave;
use crate::{Result, SimError, words};

/// A port: a signal from [`Circuit::io`](gatesmith_dsl::Circuit::io), or its name in the Verilog.
/// A name may also be that of a probe.
pub trait PortRef: Copy {
    #[doc(hidden)]
    fn locate(self, pins: &Pins) -> Result<Option<usize>>;

    /// Whether it takes negative numbers, and whether it takes those that need its top bit.
    #[doc(hidden)]
    const RANGE: (bool, bool) = (false, true);
}

impl PortRef for Sig {
    /// A port of no bits has no pin.
    fn locate(self, pins: &Pins) -> Result<Option<usize>> {
        match port_position(self).map(|position| pins.by_position.get(&position)) {
            Some(None) if self.width() == 0 => Ok(None),
            Some(Some(&pin)) if pins.interface.pins[pin].width == self.width() => Ok(Some(pin)),
            _ if is_part_of_port(self) => Err(SimError::Misuse(format!(
                "{self:?} is only part of a port; `poke` or `peek` all of it, \
                 or drive some bits of a pad by `drive_bits(pad, mask, value)`"
            ))),
            _ => {
                Err(SimError::Misuse(format!("{self:?} is not a port from this circuit's `io()`")))
            }
        }
    }
}

impl PortRef for Signed {
    const RANGE: (bool, bool) = (true, false);

    fn locate(self, pins: &Pins) -> Result<Option<usize>> {
        self.to_bits().locate(pins)
    }
}

impl<E: State> PortRef for Enum<E> {
    fn locate(self, pins: &Pins) -> Result<Option<usize>> {
        self.to_bits().locate(pins)
    }
}

impl PortRef for Pad {
    fn locate(self, pins: &Pins) -> Result<Option<usize>> {
        self.read().locate(pins)
    }
}

impl PortRef for &str {
    const RANGE: (bool, bool) = (true, true);

    fn locate(self, pins: &Pins) -> Result<Option<usize>> {
        let missing =
            || SimError::Misuse(format!("`{}` has no port or probe `{self}`", pins.interface.top));
        pins.by_name.get(self).map(|&pin| Some(pin)).ok_or_else(missing)
    }
}

/// A backend that settles only when it has to, and a copy of each pin's last value.
pub struct Pins {
    pub(crate) interface: Arc<Interface>,
    backend: Box<dyn Backend>,
    by_position: FxHashMap<u32, usize>,
    by_name: FxHashMap<String, usize>,
    spans: Vec<Range<usize>>,
    values: Vec<u64>,
    settled: bool,
    /// The pins that the testbench has poked since time last passed.
    poked: Vec<usize>,
    pub(crate) timeline: Option<Timeline>,
    pub(crate) recording: Option<Recording>,
    pub(crate) wave: Option<Box<Wave>>,
    /// For each pad.
    pub(crate) outsides: Vec<Outside>,
    /// For each group of checks, how often each was hit.
    pub(crate) hits: Vec<Vec<u64>>,
}

impl Pins {
    pub(crate) fn new(
        backend: Box<dyn Backend>,
        interface: Arc<Interface>,
        wave: Option<Wave>,
    ) -> Self {
        let mut by_position = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        let mut spans = Vec::new();
        let mut end = 0;
        for (index, pin) in interface.pins.iter().enumerate() {
            if let Some(Role::Data(position)) = pin.role() {
                by_position.insert(position, index);
            }
            if pin.is_shown() {
                by_name.entry(pin.name.clone()).or_insert(index);
            }
            spans.push(end..end + words::count(pin.width));
            end += words::count(pin.width);
        }
        let mut pins = Self {
            timeline: interface.is_timed().then(|| Timeline::new(&interface)),
            recording: None,
            wave: wave.map(Box::new),
            outsides: interface.pads.iter().map(Outside::new).collect(),
            hits: interface.groups.iter().map(|group| vec![0; group.checks.len()]).collect(),
            interface: Arc::clone(&interface),
            backend,
            by_position,
            by_name,
            spans,
            values: vec![0; end],
            settled: false,
            poked: Vec::new(),
        };
        interface.low_resets.iter().for_each(|&pin| pins.write_bit(pin, true));
        (0..interface.pads.len()).for_each(|pad| pins.apply_outside(pad));
        pins
    }

    /// Changes an input through `edit`.
    pub(crate) fn write(&mut self, pin: usize, edit: impl FnOnce(&mut [u64])) {
        let value = &mut self.values[self.spans[pin].clone()];
        edit(value);
        self.backend.write(pin, value);
        self.settled = false;
    }

    pub(crate) fn write_bit(&mut self, pin: usize, high: bool) {
        if self.values[self.spans[pin].start] != u64::from(high) {
            self.write(pin, |value| value[0] = high.into());
        }
    }

    fn settle(&mut self) -> Result<()> {
        match &self.timeline {
            _ if self.settled => {}
            Some(timeline) => self.pass(timeline.settling_time())?,
            None => self.backend.settle()?,
        }
        self.settled = true;
        Ok(())
    }

    /// Comes before a poke of `pin`, so that an asynchronous reset sees any that it would undo.
    pub(crate) fn announce_poke(&mut self, pin: usize) -> Result<()> {
        if !self.interface.has_async_resets {
            return Ok(());
        }
        if self.poked.contains(&pin) {
            self.pass_a_moment()?;
        }
        self.poked.push(pin);
        Ok(())
    }

    /// Whether a reset port is at the level at which it acts.
    pub(crate) fn is_resetting(&self, pin: usize) -> bool {
        (self.last(pin)[0] == 1) != self.interface.low_resets.contains(&pin)
    }

    /// Lets time pass with the pins as they are.
    pub(crate) fn wait(&mut self, picoseconds: u64) -> Result<()> {
        self.record_wait(picoseconds);
        self.backend.wait(picoseconds)?;
        self.poked.clear();
        self.settled = true;
        Ok(())
    }

    /// A pin's value as it was last written or read.
    pub(crate) fn last(&self, pin: usize) -> &[u64] {
        &self.values[self.spans[pin].clone()]
    }

    /// A pin's value, unless a bit of it is unknown.
    pub(crate) fn try_read(&mut self, pin: usize) -> Result<Option<&[u64]>> {
        let span = self.spans[pin].clone();
        if !self.interface.pins[pin].is_input() {
            self.settle()?;
            if !self.backend.read(pin, &mut self.values[span.clone()]) {
                return Ok(None);
            }
        }
        Ok(Some(&self.values[span]))
    }

    pub(crate) fn read(&mut self, pin: usize) -> Result<&[u64]> {
        if self.try_read(pin)?.is_none() {
            let what = match &self.interface.pins[pin].name[..] {
                "" => "an assertion's condition".to_owned(),
                name => format!("`{name}`"),
            };
            return Err(SimError::Stopped(format!("{what} has unknown bits (x or z)")));
        }
        Ok(&self.values[self.spans[pin].clone()])
    }

    pub(crate) fn read_bit(&mut self, pin: usize) -> Result<bool> {
        Ok(self.read(pin)?[0] == 1)
    }

    pub(crate) fn pulse(&mut self, clocks: &[Tick]) -> Result<()> {
        self.settle()?;
        self.settled = false;
        self.backend.pulse(clocks)
    }

    /// For how many steps from `step` on its checks are all that looks at them.
    pub(crate) fn unwatched_steps(&self, step: u64) -> u64 {
        let needs_time = self.timeline.is_some()
            && (self.interface.has_falling_edges || !self.backend.runs_without_time());
        if needs_time || self.recording.is_some() || self.drives_a_pad() {
            return 0;
        }
        self.wave.as_ref().map_or(u64::MAX, |wave| wave.steps_to_skip(step))
    }

    /// See [`Backend::run`].
    pub(crate) fn run(&mut self, tick: &mut Tick, end: u64) -> Result<()> {
        self.poked.clear();
        self.settled = self.timeline.is_some();
        self.backend.run(tick, end, &self.interface.groups, &mut self.hits)
    }
}
