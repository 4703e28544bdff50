//! Drivers that feed and drain streams, pausing at random.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;

use gatesmith_dsl::internal::leaves;
use gatesmith_dsl::netlist::Role;
use gatesmith_dsl::{BigInt, BigUint, Bundle, Packed, Payload, Stream};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use crate::ports::Pins;
use crate::word::Shape;
use crate::{Bits, Coding, PortRef, Result, Sim, SimError, Word, words};

/// Feeds one of the design's input streams. Made by [`Sim::source`] or [`Sim::typed_source`].
pub struct Source<T = Bits> {
    index: usize,
    payload: PhantomData<fn() -> T>,
}

/// Drains one of the design's output streams. Made by [`Sim::sink`] or [`Sim::typed_sink`].
pub struct Sink<T = Bits> {
    index: usize,
    payload: PhantomData<fn() -> T>,
}

/// A [`Source`] or a [`Sink`].
pub trait Driver: Copy {
    #[doc(hidden)]
    fn index(self) -> usize;
}

// A derive would ask each trait of the payload too.
macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl<T> $handle<T> {
            fn at(index: usize) -> Self {
                Self { index, payload: PhantomData }
            }
        }

        impl<T> Driver for $handle<T> {
            fn index(self) -> usize {
                self.index
            }
        }

        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $handle<T> {}

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.debug_tuple(stringify!($handle)).field(&self.index).finish()
            }
        }
    )*};
}

handles!(Source, Sink);

#[derive(Default)]
struct End {
    is_source: bool,
    valid: usize,
    ready: usize,
    /// The payload's pins and their widths, least significant first.
    data: Vec<(usize, u32)>,
    shape: Shape,
    clock: Option<usize>,
    reset: Option<usize>,
    pause: f64,
    /// Words still to send, or received and not yet collected.
    queue: VecDeque<BigUint>,
    moved: u64,
    /// Whether its pins are set for its clock's next edge.
    decided: bool,
    /// The word that a sink saw stall, which must still be there.
    stalled: Option<BigUint>,
}

#[derive(Default)]
pub(crate) struct Drivers {
    ends: Vec<End>,
    /// Processes are having a turn, in which no pin may change.
    pub are_held: bool,
}

impl Drivers {
    pub(crate) fn decide(&mut self, pins: &mut Pins, rng: &mut ChaCha8Rng) -> Result<()> {
        if self.are_held { Ok(()) } else { self.decide_before(pins, rng, |_| false) }
    }

    /// Sets the pins of each driver whose clock `rises` next, and of any other that may.
    pub(crate) fn decide_before(
        &mut self,
        pins: &mut Pins,
        rng: &mut ChaCha8Rng,
        rises: impl Fn(Option<usize>) -> bool,
    ) -> Result<()> {
        for end in &mut self.ends {
            if !end.awaits_fall(pins) || rises(end.clock) {
                end.decide(pins, rng)?;
            }
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub(crate) fn moved(&self, driver: usize) -> u64 {
        self.ends[driver].moved
    }

    pub(crate) fn queued(&self, driver: usize) -> usize {
        self.ends[driver].queue.len()
    }

    /// Notes what moves at the coming edge of each clock that `rises`.
    pub(crate) fn observe(
        &mut self,
        pins: &mut Pins,
        rises: impl Fn(Option<usize>) -> bool,
        cycle: u64,
    ) -> Result<()> {
        for end in self.ends.iter_mut().filter(|end| rises(end.clock)) {
            end.observe(pins, cycle)?;
        }
        Ok(())
    }
}

impl End {
    fn encode<K, T>(
        &self,
        words: impl IntoIterator<Item = impl Word<K, T>>,
    ) -> Result<Vec<BigUint>> {
        words.into_iter().map(|word| word.packed(&self.shape)).collect()
    }

    /// Its clock's falling edge must see what the rising one did, whatever other clocks do between.
    fn awaits_fall(&self, pins: &Pins) -> bool {
        let is_high = |clock: usize| pins.last(pins.interface.clocks[clock].pin)[0] == 1;
        pins.interface.has_falling_edges && self.clock.is_some_and(is_high)
    }

    fn in_reset(&self, pins: &mut Pins) -> Result<bool> {
        Ok(self.reset.is_some_and(|pin| pins.is_resetting(pin)))
    }

    fn decide(&mut self, pins: &mut Pins, rng: &mut ChaCha8Rng) -> Result<()> {
        if self.in_reset(pins)? {
            pins.write_bit(if self.is_source { self.valid } else { self.ready }, false);
            self.decided = false;
            self.stalled = None;
        } else if !self.decided {
            self.decided = true;
            let willing = !rng.random_bool(self.pause);
            if self.is_source {
                self.offer(self.queue.front().filter(|_| willing), pins, rng);
            } else {
                pins.write_bit(self.ready, willing);
            }
        }
        Ok(())
    }

    /// With no word it drives noise, which a design must ignore.
    fn offer(&self, word: Option<&BigUint>, pins: &mut Pins, rng: &mut ChaCha8Rng) {
        pins.write_bit(self.valid, word.is_some());
        let mut low = 0;
        for &(pin, width) in &self.data {
            pins.write(pin, |value| {
                match word {
                    Some(word) => words::store(value, &(word >> low)),
                    None => rng.fill(value),
                }
                words::trim(value, width);
            });
            low += width;
        }
    }

    fn observe(&mut self, pins: &mut Pins, cycle: u64) -> Result<()> {
        if self.in_reset(pins)? {
            return Ok(());
        }
        let valid = pins.read_bit(self.valid)?;
        let ready = pins.read_bit(self.ready)?;
        self.moved += u64::from(valid && ready);
        if self.is_source {
            self.decided = valid && !ready;
            if valid && ready {
                self.queue.pop_front().expect("a source is valid only while it offers a word");
            }
            return Ok(());
        }
        self.decided = false;
        let word = if valid { Some(self.payload(pins)?) } else { None };
        if self.stalled.take().is_some_and(|stalled| Some(stalled) != word) {
            let name = &pins.interface.pins[self.valid].name;
            let message = format!("the stream of `{name}` dropped or changed a word while stalled");
            return Err(SimError::Mismatch { message, cycle });
        }
        if ready {
            self.queue.extend(word);
        } else {
            self.stalled = word;
        }
        Ok(())
    }

    fn payload(&self, pins: &mut Pins) -> Result<BigUint> {
        let mut word = BigUint::ZERO;
        for &(pin, width) in self.data.iter().rev() {
            word = word << width | words::to_big(pins.read(pin)?);
        }
        Ok(word)
    }
}

impl Sim {
    fn attach<T: Bundle>(&mut self, stream: &Stream<T>, is_source: bool) -> Result<usize> {
        let pins = &self.pins;
        let about = &self.pins.interface.pins;
        let valid = stream.valid.locate(pins)?;
        let ready = stream.ready.locate(pins)?;
        let (valid, ready) = match (valid, ready) {
            (Some(valid), Some(ready)) if about[valid].is_input() == is_source => (valid, ready),
            _ => {
                let rule = "a source drives an input stream, and a sink an output stream";
                return Err(SimError::Misuse(rule.to_owned()));
            }
        };
        if self.drivers.ends.iter().any(|end| end.valid == valid) {
            return Err(SimError::Misuse(format!("`{}` already has a driver", about[valid].name)));
        }
        let mut data = Vec::new();
        for leaf in leaves(&stream.data) {
            if let Some(pin) = leaf.locate(pins)? {
                data.push((pin, leaf.width()));
            }
        }
        let clock = about[valid].clock;
        let reset =
            about.iter().position(|pin| pin.role() == Some(Role::Reset) && pin.clock == clock);
        let end = End {
            is_source,
            valid,
            ready,
            data,
            shape: Shape { width: stream.data.total_width(), is_signed: T::SIGNED, zero: None },
            clock,
            reset,
            ..End::default()
        };
        self.drivers.ends.push(end);
        Ok(self.drivers.ends.len() - 1)
    }

    /// Takes over an input stream, to [`send`](Sim::send) words into it.
    pub fn source<T: Bundle>(&mut self, stream: Stream<T>) -> Result<Source> {
        self.attach(&stream, true).map(Source::at)
    }

    /// Takes over an output stream, to [`receive`](Sim::receive) its words. It fails the
    /// simulation if the design drops or changes a stalled word.
    pub fn sink<T: Bundle>(&mut self, stream: Stream<T>) -> Result<Sink> {
        self.attach(&stream, false).map(Sink::at)
    }

    fn attach_typed<T: Payload>(&mut self, stream: &Stream<T>, is_source: bool) -> Result<usize> {
        let index = self.attach(stream, is_source)?;
        self.drivers.ends[index].shape.zero = Some(Box::new(Packed::zero(&stream.data)));
        Ok(index)
    }

    /// Like [`source`](Sim::source), for words that are the payload's [values](Payload::Value).
    pub fn typed_source<T: Payload>(&mut self, stream: Stream<T>) -> Result<Source<T>> {
        self.attach_typed(&stream, true).map(Source::at)
    }

    /// Like [`sink`](Sim::sink), for words that are the payload's [values](Payload::Value).
    pub fn typed_sink<T: Payload>(&mut self, stream: Stream<T>) -> Result<Sink<T>> {
        self.attach_typed(&stream, false).map(Sink::at)
    }

    /// Errors know a stream by its `valid` port.
    pub(crate) fn stream_name(&self, driver: usize) -> &str {
        &self.pins.interface.pins[self.drivers.ends[driver].valid].name
    }

    /// Sets the chance, from 0 to 1, that a driver pauses in a cycle. It starts at 0.
    pub fn set_pause(&mut self, driver: impl Driver, chance: f64) -> Result<()> {
        if !(0.0..=1.0).contains(&chance) {
            return Err(SimError::Misuse(format!("a chance is from 0 to 1, not {chance}")));
        }
        self.drivers.ends[driver.index()].pause = chance;
        self.reconsider(driver.index())
    }

    /// Has a driver decide again, unless it is offering a word, which it must hold.
    fn reconsider(&mut self, index: usize) -> Result<()> {
        let end = &mut self.drivers.ends[index];
        end.decided &= end.is_source && self.pins.read_bit(end.valid)?;
        Ok(())
    }

    /// Queues [words](Word). They go in as the simulation steps.
    pub fn send<K, T>(
        &mut self,
        source: Source<T>,
        words: impl IntoIterator<Item = impl Word<K, T>>,
    ) -> Result<()> {
        let end = &mut self.drivers.ends[source.index()];
        end.queue.extend(end.encode(words)?);
        self.reconsider(source.index())
    }

    /// Steps until `count` words have come, and takes their bits.
    fn collect(&mut self, sink: usize, count: usize) -> Result<Vec<BigUint>> {
        while self.drivers.queued(sink) < count {
            let number = self.drivers.queued(sink) + 1;
            let name = self.stream_name(sink).to_owned();
            let awaited = format_args!("word {number} of {count} on `{name}`");
            self.run_until(awaited, |sim| Ok(sim.drivers.queued(sink) >= number))?;
        }
        Ok(self.drivers.ends[sink].queue.drain(..count).collect())
    }

    /// Steps until `count` words have come, and returns them: as [packed](Bundle::pack) bits, or
    /// from a typed sink as values.
    pub fn receive<T: Coding>(&mut self, sink: Sink<T>, count: usize) -> Result<Vec<T::Word>> {
        let words = self.collect(sink.index, count)?;
        let shape = &self.drivers.ends[sink.index].shape;
        let unreadable = |cause| {
            let message = format!("the stream of `{}` gave {cause}", self.stream_name(sink.index));
            SimError::Mismatch { message, cycle: self.steps }
        };
        words.into_iter().map(|bits| T::decode(bits, shape).map_err(unreadable)).collect()
    }

    /// Like [`receive`](Sim::receive), reading each word as two's complement.
    pub fn receive_signed(&mut self, sink: Sink, count: usize) -> Result<Vec<BigInt>> {
        let width = self.drivers.ends[sink.index].shape.width;
        Ok(self.receive(sink, count)?.into_iter().map(|bits| words::signed(bits, width)).collect())
    }

    /// Like [`receive`](Sim::receive), and fails unless the words are `expected`.
    pub fn expect_words<K, T: Coding>(
        &mut self,
        sink: Sink<T>,
        expected: impl IntoIterator<Item = impl Word<K, T>>,
    ) -> Result<()> {
        let expected = self.drivers.ends[sink.index].encode(expected)?;
        let found = self.collect(sink.index, expected.len())?;
        let mut pairs = found.into_iter().zip(expected).enumerate();
        let Some((index, (found, expected))) = pairs.find(|(_, (found, wanted))| found != wanted)
        else {
            return Ok(());
        };
        let show = |bits| T::show(bits, &self.drivers.ends[sink.index].shape);
        let message = format!("word {index} is {}, not {}", show(found), show(expected));
        Err(SimError::Mismatch { message, cycle: self.steps })
    }

    /// How many words a driver has moved since it was made.
    pub fn moved(&self, driver: impl Driver) -> u64 {
        self.drivers.moved(driver.index())
    }
}
