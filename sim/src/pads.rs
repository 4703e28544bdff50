//! The world outside a design's pads: the testbench's drivers, and a board's resistors.

use gatesmith_dsl::netlist::ones;
use gatesmith_dsl::{BigInt, BigUint, Pull};
use num_traits::Zero;

use crate::interface::{PadDriver, PadPins};
use crate::ports::Pins;
use crate::{PortRef, Result, Sim, SimError, words};

/// What is on one pad besides the design. Each field has a bit for each of the pad's.
#[derive(Clone, Default)]
pub(crate) struct Outside {
    driven: BigUint,
    driven_high: BigUint,
    pulled: BigUint,
    pulled_up: BigUint,
}

/// What a port shows.
#[derive(Default, PartialEq)]
pub(crate) struct Level {
    pub bits: BigUint,
    /// The bits of a pad that nothing drives or pulls.
    pub floating: BigUint,
}

impl Outside {
    pub(crate) fn new(pad: &PadPins) -> Self {
        let mut outside = Self::default();
        for (bit, pull) in (0..).zip(&pad.pulls) {
            outside.pulled.set_bit(bit, pull.is_some());
            outside.pulled_up.set_bit(bit, *pull == Some(Pull::Up));
        }
        outside
    }

    fn level(&self) -> BigUint {
        let overridden = &self.pulled_up & &self.driven;
        &self.driven_high | (&self.pulled_up ^ overridden)
    }
}

impl Pins {
    /// The index among the pads of the one whose port is `pin`.
    pub(crate) fn pad_at(&self, pin: usize) -> Option<usize> {
        self.interface.pads.iter().position(|pad| pad.level == pin)
    }

    /// Has the testbench drive the bits of `mask` to `value`, and let go of the others.
    pub(crate) fn drive_pad(&mut self, pad: usize, mask: BigUint, value: &BigUint) -> Result<()> {
        self.announce_poke(self.interface.pads[pad].level)?;
        self.outsides[pad].driven_high = &mask & value;
        self.outsides[pad].driven = mask;
        self.apply_outside(pad);
        Ok(())
    }

    pub(crate) fn apply_outside(&mut self, pad: usize) {
        let outside = self.outsides[pad].clone();
        let PadPins { outside: level, driver, .. } = self.interface.pads[pad];
        self.write(level, |words| words::store(words, &outside.level()));
        if let PadDriver::External { outside_enable } = driver {
            self.write(outside_enable, |words| words::store(words, &outside.driven));
        }
    }

    fn read_big(&mut self, pin: usize) -> Result<BigUint> {
        self.read(pin).map(words::to_big)
    }

    pub(crate) fn name_of_bit(&self, pad: usize, bit: u64) -> String {
        let pin = &self.interface.pins[self.interface.pads[pad].level];
        if pin.width == 1 { format!("`{}`", pin.name) } else { format!("`{}[{bit}]`", pin.name) }
    }

    /// Whether the testbench drives any, so that the design could contend with it.
    pub(crate) fn drives_a_pad(&self) -> bool {
        self.outsides.iter().any(|outside| !outside.driven.is_zero())
    }

    /// Fails if the testbench and the design drive a bit of any pad to different levels.
    pub(crate) fn forbid_contention(&mut self, cycle: u64) -> Result<()> {
        (0..self.outsides.len()).try_for_each(|pad| self.forbid_contention_on(pad, cycle))
    }

    /// Where the two meet, the pad shows the design's level.
    fn forbid_contention_on(&mut self, pad: usize, cycle: u64) -> Result<()> {
        if self.outsides[pad].driven.is_zero() {
            return Ok(());
        }
        // External Verilog may leave a bit unknown, which is an error only once it is read.
        let level = self.try_read(self.interface.pads[pad].level)?;
        let Some(level) = level.map(words::to_big) else { return Ok(()) };
        let Outside { driven, driven_high, .. } = &self.outsides[pad];
        let Some(bit) = (driven & (&level ^ driven_high)).trailing_zeros() else { return Ok(()) };
        let pad = self.name_of_bit(pad, bit);
        Err(SimError::Contention { pad, design_drives_high: level.bit(bit), cycle })
    }

    /// Fails if the testbench is about to read, at `pin`, a level that drivers fight over.
    pub(crate) fn vet_drivers(&mut self, pin: usize, cycle: u64) -> Result<()> {
        let pad = self.pad_at(pin);
        // With no clock, a test may never take a step.
        if pad.is_some() || self.interface.clocks.is_empty() {
            self.judge_unclocked(cycle)?;
        }
        pad.map_or(Ok(()), |pad| self.forbid_contention_on(pad, cycle))
    }

    /// The bits of `pin` that are known to float. Only a pad's can.
    pub(crate) fn floating_bits(&mut self, pin: usize) -> Result<BigUint> {
        let Some(pad) = self.pad_at(pin) else { return Ok(BigUint::ZERO) };
        let PadDriver::Known { enable, .. } = self.interface.pads[pad].driver else {
            return Ok(BigUint::ZERO);
        };
        let held = self.read_big(enable)? | &self.outsides[pad].driven | &self.outsides[pad].pulled;
        Ok(held ^ ones(self.interface.pins[pin].width))
    }

    pub(crate) fn forbid_floating(&mut self, pin: usize, cycle: u64) -> Result<()> {
        let Some(pad) = self.pad_at(pin) else { return Ok(()) };
        let Some(bit) = self.floating_bits(pin)?.trailing_zeros() else { return Ok(()) };
        let message = format!("{} floats: nothing drives or pulls it", self.name_of_bit(pad, bit));
        Err(SimError::Mismatch { message, cycle })
    }
}

impl Sim {
    /// The index among the pads of `port`, and its pin. A port of no bits has neither.
    pub(crate) fn find_pad(&self, port: impl PortRef) -> Result<Option<(usize, usize)>> {
        let Some(pin) = port.locate(&self.pins)? else { return Ok(None) };
        let name = &self.pins.interface.pins[pin].name;
        let pad = self.pins.pad_at(pin);
        let pad = pad.ok_or_else(|| SimError::Misuse(format!("`{name}` is not a pad")))?;
        Ok(Some((pad, pin)))
    }

    /// Drives the bits of a pad that are set in `mask` to `value`, and lets go of the others.
    /// [`poke`](Sim::poke) drives them all.
    pub fn drive_bits<P: PortRef>(
        &mut self,
        pad: P,
        mask: impl Into<BigInt>,
        value: impl Into<BigInt>,
    ) -> Result<()> {
        let Some((pad, pin)) = self.find_pad(pad)? else { return Ok(()) };
        let mask = self.encode::<P>(Some(pin), mask.into())?;
        let value = self.encode::<P>(Some(pin), value.into())?;
        self.pins.drive_pad(pad, mask, &value)
    }

    /// Lets go of a pad.
    pub fn release(&mut self, pad: impl PortRef) -> Result<()> {
        self.drive_bits(pad, 0, 0)
    }

    /// Puts a resistor on each bit of a pad, as a board would. It outweighs the design's own pull.
    pub fn pull(&mut self, pad: impl PortRef, pull: Pull) -> Result<()> {
        let Some((pad, pin)) = self.find_pad(pad)? else { return Ok(()) };
        self.driver_of(pad, pin)?;
        self.pins.announce_poke(pin)?;
        let all = ones(self.pins.interface.pins[pin].width);
        let outside = &mut self.pins.outsides[pad];
        outside.pulled_up = if pull == Pull::Up { all.clone() } else { BigUint::ZERO };
        outside.pulled = all;
        self.pins.apply_outside(pad);
        Ok(())
    }

    /// The bits of a pad, of at most 64, that the design drives now.
    pub fn driven_bits(&mut self, pad: impl PortRef) -> Result<u64> {
        let Some((pad, pin)) = self.find_pad(pad)? else { return Ok(0) };
        let enable = self.driver_of(pad, pin)?;
        let name = self.pins.interface.pins[enable].name.clone();
        self.peek(name.as_str())
    }

    /// The pin that shows which bits the design drives.
    fn driver_of(&self, pad: usize, pin: usize) -> Result<usize> {
        let PadDriver::Known { enable, .. } = self.pins.interface.pads[pad].driver else {
            let name = &self.pins.interface.pins[pin].name;
            return Err(SimError::Misuse(format!(
                "external Verilog drives `{name}`, so the simulation cannot tell when it lets go"
            )));
        };
        Ok(enable)
    }
}
