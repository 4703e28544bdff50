//! The testbench API.

use std::fmt::Display;
use std::sync::Arc;

use gatesmith_dsl::internal::encode;
use gatesmith_dsl::netlist::ones;
use gatesmith_dsl::{BigInt, BigUint, Circuit, Sig};
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::checks::Tick;
use crate::clocks::ClockState;
use crate::engine::Backend;
use crate::interface::Interface;
use crate::pads::Level;
use crate::ports::Pins;
use crate::streams::Drivers;
use crate::wave::Wave;
use crate::{Engine, PortRef, Result, SimError, SimOptions, words};

/// A running simulation, the same on every [`Engine`].
///
/// Poke inputs, peek at what follows from them, then step to take the next clock edge.
pub struct Sim {
    pub(crate) pins: Pins,
    pub(crate) drivers: Drivers,
    pub(crate) rng: ChaCha8Rng,
    pub(crate) patience: u64,
    /// Each pin's path in the Verilog.
    pub(crate) paths: Vec<String>,
    pub(crate) clocks: Vec<ClockState>,
    /// The clocks that rise in the step being taken.
    pub(crate) rising: Vec<Tick>,
    /// The time of the last rising edge, in picoseconds.
    pub(crate) now: u64,
    pub(crate) steps: u64,
    /// The time at which the last processes ended, in picoseconds.
    pub(crate) processes_ended: u64,
}

impl Sim {
    /// Starts `circuit` on `engine`, from power-up, with every input low and no reset acting.
    /// See [`SimOptions`] for more.
    pub fn new<Io>(circuit: &Circuit<Io>, engine: Engine) -> Result<Self> {
        SimOptions::new(engine).start(circuit)
    }

    pub(crate) fn on(
        backend: Box<dyn Backend>,
        interface: Arc<Interface>,
        paths: Vec<String>,
        options: &SimOptions,
    ) -> Result<Self> {
        let create = |(path, format)| Wave::create(path, format, options.wave_span, &interface);
        let wave = options.wave.clone().map(create).transpose()?;
        let mut sim = Self {
            drivers: Drivers::default(),
            rng: ChaCha8Rng::seed_from_u64(options.seed),
            patience: options.patience,
            paths,
            clocks: ClockState::at_power_up(&interface),
            rising: Vec::new(),
            now: 0,
            steps: 0,
            processes_ended: 0,
            pins: Pins::new(backend, interface, wave),
        };
        sim.plan_next_edge();
        Ok(sim)
    }

    /// The bits that stand for `value` on a port.
    pub(crate) fn encode<P: PortRef>(&self, pin: Option<usize>, value: BigInt) -> Result<BigUint> {
        let pin = pin.map(|pin| &self.pins.interface.pins[pin]);
        let (name, width) = pin.map_or(("", 0), |pin| (&pin.name, pin.width));
        let (takes_negative, takes_top_bit) = P::RANGE;
        let signed = if value < BigInt::ZERO { takes_negative } else { !takes_top_bit };
        let misfit =
            || SimError::Misuse(format!("{value} does not fit the {width}-bit port `{name}`"));
        encode(&value, width, signed).ok_or_else(misfit)
    }

    /// Sets an input, or drives a pad, until it is poked again.
    pub fn poke<P: PortRef>(&mut self, port: P, value: impl Into<BigInt>) -> Result<()> {
        let pin = port.locate(&self.pins)?;
        let bits = self.encode::<P>(pin, value.into())?;
        let Some(pin) = pin else { return Ok(()) };
        if let Some(pad) = self.pins.pad_at(pin) {
            return self.pins.drive_pad(pad, ones(self.pins.interface.pins[pin].width), &bits);
        }
        self.prepare_write(pin)?;
        self.pins.write(pin, |value| words::store(value, &bits));
        Ok(())
    }

    /// Takes `count` steps, each after a [`poke`](Sim::poke) of [`random`](Sim::random) bits into
    /// every one of `inputs`.
    #[doc(hidden)]
    pub fn run_with_random_inputs(&mut self, inputs: &[Sig], count: u64) -> Result<()> {
        let located = inputs.iter().filter_map(|input| input.locate(&self.pins).transpose());
        let inputs = located.collect::<Result<Vec<_>>>()?;
        if inputs.is_empty() {
            return self.run(count);
        }
        for taken in 0..count {
            // The first and the last are ordinary steps, as is one that fails.
            let is_ordinary = taken == 0 || taken + 1 == count || self.unattended_steps() == 0;
            for &pin in &inputs {
                if is_ordinary {
                    self.prepare_write(pin)?;
                }
                let width = self.pins.interface.pins[pin].width;
                self.pins.write(pin, |value| words::randomize(value, &mut self.rng, width));
            }
            if is_ordinary || self.run_unattended(1)? == 0 {
                self.step()?;
            }
        }
        Ok(())
    }

    fn prepare_write(&mut self, pin: usize) -> Result<()> {
        let about = &self.pins.interface.pins[pin];
        if !about.is_input() || about.is_clock() {
            return Err(SimError::Misuse(format!(
                "`{}` is not an input that can be poked",
                about.name
            )));
        }
        self.pins.announce_poke(pin)
    }

    /// Finds a port's pin, and readies it to be read.
    fn prepare_read(&mut self, port: impl PortRef) -> Result<Option<usize>> {
        let Some(pin) = port.locate(&self.pins)? else { return Ok(None) };
        // A falling edge must see what the rising one did.
        if !self.pins.is_mid_step() {
            self.drivers.decide(&mut self.pins, &mut self.rng)?;
        }
        self.pins.vet_drivers(pin, self.steps)?;
        Ok(Some(pin))
    }

    /// A port's words and width.
    fn look(&mut self, port: impl PortRef) -> Result<(&[u64], u32)> {
        let Some(pin) = self.prepare_read(port)? else { return Ok((&[0], 0)) };
        self.pins.forbid_floating(pin, self.steps)?;
        let width = self.pins.interface.pins[pin].width;
        Ok((self.pins.read(pin)?, width))
    }

    /// What a port shows to one who waits on it, for whom it is no error that it floats.
    pub(crate) fn level(&mut self, port: impl PortRef) -> Result<Level> {
        let Some(pin) = self.prepare_read(port)? else { return Ok(Level::default()) };
        let floating = self.pins.floating_bits(pin)?;
        Ok(Level { bits: words::to_big(self.pins.read(pin)?), floating })
    }

    /// A port's bits, for a port of at most 64.
    pub fn peek(&mut self, port: impl PortRef) -> Result<u64> {
        match self.look(port)? {
            (&[word], _) => Ok(word),
            (_, width) => Err(SimError::Misuse(format!("a {width}-bit port needs `peek_wide`"))),
        }
    }

    /// A port's bits, however many.
    pub fn peek_wide(&mut self, port: impl PortRef) -> Result<BigUint> {
        let (bits, _) = self.look(port)?;
        Ok(words::to_big(bits))
    }

    /// A port's value as two's complement, which must fit 64 bits.
    pub fn peek_signed(&mut self, port: impl PortRef) -> Result<i64> {
        let (bits, width) = self.look(port)?;
        let value = words::signed(words::to_big(bits), width);
        value.to_i64().ok_or_else(|| SimError::Misuse(format!("{value} needs `peek_wide`")))
    }

    /// Fails unless a port has this value.
    pub fn expect<P: PortRef>(&mut self, port: P, value: impl Into<BigInt>) -> Result<()> {
        let Some(pin) = port.locate(&self.pins)? else {
            return self.encode::<P>(None, value.into()).map(drop);
        };
        let expected = self.encode::<P>(Some(pin), value.into())?;
        let found = self.peek_wide(port)?;
        let name = &self.pins.interface.pins[pin].name;
        self.ensure(found == expected, format_args!("`{name}` is {found:#x}, not {expected:#x}"))
    }

    /// Fails with `message` unless `condition` holds.
    pub fn ensure(&self, condition: bool, message: impl Display) -> Result<()> {
        if condition {
            return Ok(());
        }
        Err(SimError::Mismatch { message: message.to_string(), cycle: self.steps })
    }

    /// `width` random bits from the simulation's seed.
    pub fn random(&mut self, width: u32) -> BigUint {
        words::random(&mut self.rng, width)
    }

    /// A random number below `limit`, or zero if that is zero, from the simulation's seed.
    pub fn random_below(&mut self, limit: u64) -> u64 {
        self.rng.random_range(0..limit.max(1))
    }

    /// Ends the simulation and writes its waveform. Dropping it does the same, but hides any error.
    pub fn finish(mut self) -> Result<()> {
        self.close_wave()
    }

    fn close_wave(&mut self) -> Result<()> {
        let Some(wave) = self.pins.wave.take() else { return Ok(()) };
        wave.finish(&mut self.pins, &self.clocks, self.now)
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        let _ = self.close_wave();
    }
}
