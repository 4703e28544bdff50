//! The streams that a link to a simulation drives, and the timing of their words.

use std::collections::VecDeque;

use gatesmith_dsl::internal::{map, port_for};
use gatesmith_dsl::netlist::{Direction, StreamPart};
use gatesmith_dsl::{Bundle, Sig, Stream};
use gatesmith_sim::{Result, Sim, Sink, Source};

use crate::accelerator::DEFAULT_BUS_BITS;
use crate::accelerator::hardware::Packing;
use crate::link::{Endpoint, stream_name};

/// A source or a sink.
pub(super) struct End<D> {
    name: String,
    pub(super) width: u32,
    pub(super) driver: D,
    /// The words given to a source, or taken from a sink, so far.
    pub(super) words: u64,
}

impl<D> End<D> {
    fn new(name: String, width: u32, driver: D) -> Self {
        Self { name, width, driver, words: 0 }
    }

    /// What a word takes in an accelerator's DMA, on its usual bus.
    pub(super) fn slot_bytes(&self) -> u64 {
        Packing { word_bits: self.width, bus_bits: DEFAULT_BUS_BITS }.slot_bytes().into()
    }

    pub(super) fn is(&self, stream: Endpoint) -> bool {
        self.name == stream.name && self.width == stream.width
    }
}

#[derive(Default)]
pub(super) struct Streams {
    pub(super) inputs: Vec<End<Source>>,
    pub(super) outputs: Vec<End<Sink>>,
}

impl Streams {
    /// Takes over every stream of `io`, in order.
    pub(super) fn attach(&mut self, sim: &mut Sim, io: &impl Bundle) -> Result<()> {
        for Found { name, is_input, stream } in find_streams(io) {
            let width = stream.data.total_width();
            if is_input {
                self.inputs.push(End::new(name, width, sim.source(stream)?));
            } else {
                self.outputs.push(End::new(name, width, sim.sink(stream)?));
            }
        }
        Ok(())
    }

    pub(super) fn are_all_taken(&self, sim: &Sim) -> bool {
        self.inputs.iter().all(|input| sim.moved(input.driver) >= input.words)
    }
}

struct Found {
    name: String,
    is_input: bool,
    stream: Stream<Vec<Sig>>,
}

/// A stream's signals come in the order payload, valid, ready.
fn find_streams(io: &impl Bundle) -> Vec<Found> {
    let mut found = Vec::new();
    let mut payload = Vec::new();
    let mut offer = None;
    map(io, |field, signal| {
        let port = port_for(field, 0, signal.width());
        match port.stream_part {
            Some(StreamPart::Payload) => payload.push(signal),
            Some(StreamPart::Valid) => offer = Some((port, signal)),
            Some(StreamPart::Ready) => {
                let (valid_port, valid) = offer.take().expect("valid comes before ready");
                found.push(Found {
                    name: stream_name(&valid_port.name),
                    is_input: valid_port.direction == Direction::Input,
                    stream: Stream { data: std::mem::take(&mut payload), valid, ready: signal },
                });
            }
            None => {}
        }
        signal
    });
    found
}

/// Times each word of an input up to its answer on an output.
pub(super) struct Stopwatch {
    input: Source,
    output: Sink,
    starts: Times,
    ends: Times,
    pub(super) last_latency: Option<u64>,
}

/// The cycles in which words moved, for those whose answers are not yet received.
struct Times {
    moved: u64,
    cycles: VecDeque<u64>,
}

impl Times {
    fn after(moved: u64) -> Self {
        Self { moved, cycles: VecDeque::new() }
    }

    fn note(&mut self, moved: u64, now: u64) {
        if moved > self.moved {
            self.moved = moved;
            self.cycles.push_back(now);
        }
    }
}

impl Stopwatch {
    pub(super) fn new(sim: &Sim, input: Source, output: Sink) -> Self {
        let starts = Times::after(sim.moved(input));
        let ends = Times::after(sim.moved(output));
        Self { input, output, starts, ends, last_latency: None }
    }

    /// Forgets the words that have had no answer.
    pub(super) fn restart(&mut self, sim: &Sim) {
        *self = Self::new(sim, self.input, self.output);
    }

    /// Call it after each step.
    pub(super) fn watch(&mut self, sim: &Sim) {
        self.starts.note(sim.moved(self.input), sim.cycles());
        self.ends.note(sim.moved(self.output), sim.cycles());
    }

    /// Notes that the host has received an answer.
    pub(super) fn lap(&mut self) {
        let times = self.starts.cycles.pop_front().zip(self.ends.cycles.pop_front());
        self.last_latency = times.and_then(|(start, end)| (end + 1).checked_sub(start));
    }
}
