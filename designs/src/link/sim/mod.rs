//! A link to a simulation.

mod streams;

use gatesmith_dsl::{BigUint, Bundle, Sig};
use gatesmith_sim::Sim;

use super::{Endpoint, Link, LinkError, Result, Usage, Wait};
use crate::bus::BusHost;
use crate::memory::{AxiResponder, Backdoor};
use streams::{Stopwatch, Streams};

/// The cycles between reports of progress.
const REPORT_PERIOD: u64 = 1024;
/// A word may meet several pauses on its way, so a wait allows for this many.
const PAUSES_A_WORD: f64 = 8.0;
const CHEAP_BYTES: u64 = 1 << 24;

/// A [`Link`] to a simulation, on any engine. It reaches the ports that it has been given.
pub struct SimLink<'a> {
    sim: &'a mut Sim,
    streams: Streams,
    registers: Option<BusHost>,
    interrupt: Option<Sig>,
    memory: Option<Memory>,
    /// With the position of the output that it times.
    stopwatch: Option<(usize, Stopwatch)>,
    first_cycle: u64,
    /// The cycle up to which the design may be busy with what was waited for before.
    busy_until: u64,
    /// How many times longer than usual the pauses can make a wait.
    slowdown: f64,
    unreported_cycles: u64,
    /// What loading and fetching the memory took.
    memory_usage: Usage,
}

enum Memory {
    /// It is part of the simulated hardware.
    Model(Backdoor),
    /// The link plays it, while it waits for the design.
    Played(Box<AxiResponder>),
}

impl<'a> SimLink<'a> {
    /// A link that reaches nothing but the reset so far.
    pub fn new(sim: &'a mut Sim) -> Self {
        Self {
            first_cycle: sim.cycles(),
            sim,
            streams: Streams::default(),
            registers: None,
            interrupt: None,
            memory: None,
            stopwatch: None,
            busy_until: 0,
            slowdown: 1.0,
            unreported_cycles: 0,
            memory_usage: Usage::default(),
        }
    }

    /// Resets the design, and takes over every stream among its ports `io`.
    pub fn to_streams(sim: &'a mut Sim, io: &impl Bundle) -> Result<Self> {
        sim.reset()?;
        let mut link = Self::new(sim);
        link.streams.attach(link.sim, io)?;
        Ok(link)
    }

    /// Also reaches the registers behind a bus: AXI4-Lite, Wishbone or APB.
    pub fn with_registers(self, bus: impl Into<BusHost>) -> Self {
        Self { registers: Some(bus.into()), ..self }
    }

    /// Also reaches an interrupt: an output, any bit of which raises it.
    pub fn with_interrupt(self, output: Sig) -> Self {
        Self { interrupt: Some(output), ..self }
    }

    /// Also reaches a [`MemoryModel`](crate::memory::MemoryModel).
    pub fn with_memory(self, backdoor: Backdoor) -> Self {
        Self { memory: Some(Memory::Model(backdoor)), ..self }
    }

    pub(crate) fn playing_memory(self, responder: AxiResponder) -> Self {
        Self { memory: Some(Memory::Played(Box::new(responder))), ..self }
    }

    /// The simulation.
    pub fn sim(&mut self) -> &mut Sim {
        self.sim
    }

    /// The cycles since it was made.
    pub fn cycles(&self) -> u64 {
        self.sim.cycles() - self.first_cycle
    }

    /// The bits that have moved on its streams so far, in both directions.
    pub fn bits_moved(&self) -> u64 {
        let Streams { inputs, outputs } = &self.streams;
        let sent = inputs.iter().map(|end| self.sim.moved(end.driver) * u64::from(end.width));
        let taken = outputs.iter().map(|end| self.sim.moved(end.driver) * u64::from(end.width));
        sent.chain(taken).sum()
    }

    /// Sets the chances, from 0 to below 1, that each input and each output pauses in a cycle.
    pub fn set_pauses(&mut self, inputs: f64, outputs: f64) -> Result<()> {
        for input in &self.streams.inputs {
            self.sim.set_pause(input.driver, inputs)?;
        }
        for output in &self.streams.outputs {
            self.sim.set_pause(output.driver, outputs)?;
        }
        // No wait is long enough for a stream that always pauses, so that must fail soon.
        let chance = inputs.max(outputs);
        self.slowdown = if chance < 1.0 { PAUSES_A_WORD / (1.0 - chance) } else { 1.0 };
        Ok(())
    }

    fn input(&self, stream: Endpoint) -> Result<usize> {
        let position = self.streams.inputs.iter().position(|input| input.is(stream));
        position.ok_or_else(|| LinkError::unreachable(self, format_args!("{stream} as an input")))
    }

    fn output(&self, stream: Endpoint) -> Result<usize> {
        let position = self.streams.outputs.iter().position(|output| output.is(stream));
        position.ok_or_else(|| LinkError::unreachable(self, format_args!("{stream} as an output")))
    }

    /// The bus, if it reaches each of these addresses.
    fn bus_to(&self, mut addresses: impl Iterator<Item = u64>) -> Result<BusHost> {
        let bus = self.registers.ok_or_else(|| LinkError::unreachable(self, "registers"))?;
        let misfit = addresses.find_map(|address| bus.misfit(address));
        misfit.map_or(Ok(bus), |cause| Err(LinkError::Misuse(cause)))
    }

    fn serve_memory(&mut self) -> Result<()> {
        if let Some(Memory::Played(responder)) = &mut self.memory {
            responder.serve(self.sim)?;
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.sim.step()?;
        if let Some((_, stopwatch)) = &mut self.stopwatch {
            stopwatch.watch(self.sim);
        }
        Ok(())
    }

    fn step_until(&mut self, mut wait: Wait, is_over: impl Fn(&Self) -> bool) -> Result<()> {
        let now = self.sim.cycles();
        let allowed = (wait.cycles as f64 * self.slowdown) as u64;
        let deadline = now.max(self.busy_until).saturating_add(allowed);
        self.busy_until = self.busy_until.max(now.saturating_add(allowed));
        while !is_over(self) {
            self.sim.ensure(self.sim.cycles() < deadline, wait.complaint)?;
            self.serve_memory()?;
            self.step()?;
            if let Some(report) = &mut wait.report {
                self.unreported_cycles += 1;
                if self.unreported_cycles == REPORT_PERIOD {
                    report(std::mem::take(&mut self.unreported_cycles));
                }
            }
        }
        Ok(())
    }
}

impl Link for SimLink<'_> {
    fn name(&self) -> &str {
        "the simulation"
    }

    /// A word left from before would be taken for a new one, so there must be none.
    fn reset(&mut self) -> Result<()> {
        let mut outputs = self.streams.outputs.iter();
        let are_all_received = outputs.all(|output| self.sim.moved(output.driver) == output.words);
        if !are_all_received || !self.streams.are_all_taken(self.sim) {
            let cause = "a simulation cannot be reset while its link holds words";
            return Err(LinkError::Misuse(cause.to_owned()));
        }
        if let Some((_, stopwatch)) = &mut self.stopwatch {
            stopwatch.restart(self.sim);
        }
        Ok(self.sim.reset()?)
    }

    fn send(&mut self, stream: Endpoint, words: Vec<BigUint>) -> Result<()> {
        let position = self.input(stream)?;
        let input = &mut self.streams.inputs[position];
        let count = words.len() as u64;
        self.sim.send(input.driver, words)?;
        input.words += count;
        Ok(())
    }

    fn receive(&mut self, stream: Endpoint, count: usize, wait: Wait) -> Result<Vec<BigUint>> {
        let position = self.output(stream)?;
        let sink = self.streams.outputs[position].driver;
        let total = self.streams.outputs[position].words + count as u64;
        self.step_until(wait, |link| link.sim.moved(sink) >= total)?;
        self.streams.outputs[position].words = total;
        if let Some((timed, stopwatch)) = &mut self.stopwatch
            && *timed == position
        {
            (0..count).for_each(|_| stopwatch.lap());
        }
        Ok(self.sim.receive(sink, count)?)
    }

    fn flush(&mut self, wait: Wait) -> Result<()> {
        self.step_until(wait, |link| link.streams.are_all_taken(link.sim))
    }

    fn write_registers(&mut self, writes: &[(u64, u32)]) -> Result<()> {
        let bus = self.bus_to(writes.iter().map(|&(address, _)| address))?;
        for &(address, word) in writes {
            if !bus.write(self.sim, address, word)? {
                return Err(LinkError::refused(self, address, "write"));
            }
        }
        Ok(())
    }

    fn read_registers(&mut self, addresses: &[u64]) -> Result<Vec<u32>> {
        let bus = self.bus_to(addresses.iter().copied())?;
        let read = |&address: &u64| {
            let word = bus.read(self.sim, address)?;
            word.ok_or_else(|| LinkError::refused(self, address, "read"))
        };
        addresses.iter().map(read).collect()
    }

    fn wait_for_interrupt(&mut self, cycles: u64) -> Result<bool> {
        let line = self.interrupt.ok_or_else(|| LinkError::unreachable(self, "an interrupt"))?;
        let deadline = self.sim.cycles().saturating_add(cycles);
        loop {
            self.serve_memory()?;
            if self.sim.peek(line)? != 0 {
                return Ok(true);
            }
            if self.sim.cycles() >= deadline {
                return Ok(false);
            }
            self.step()?;
        }
    }

    fn write_memory(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let start = self.sim.cycles();
        match &mut self.memory {
            Some(Memory::Model(backdoor)) => backdoor.load(self.sim, address, bytes)?,
            Some(Memory::Played(responder)) => responder.memory.store(address, bytes),
            None => return Err(LinkError::unreachable(self, "memory")),
        }
        self.memory_usage.cycles += self.sim.cycles() - start;
        self.memory_usage.bytes_written += bytes.len() as u64;
        Ok(())
    }

    fn read_memory(&mut self, address: u64, count: usize) -> Result<Vec<u8>> {
        self.memory_usage.bytes_read += count as u64;
        match &self.memory {
            Some(Memory::Model(backdoor)) => Ok(backdoor.dump(self.sim, address, count)?),
            Some(Memory::Played(responder)) => Ok(responder.memory.fetch(address, count as u64)),
            None => Err(LinkError::unreachable(self, "memory")),
        }
    }

    fn start_timing(&mut self, input: Endpoint, output: Endpoint) {
        let (Ok(input), Ok(output)) = (self.input(input), self.output(output)) else { return };
        let source = self.streams.inputs[input].driver;
        let sink = self.streams.outputs[output].driver;
        self.stopwatch = Some((output, Stopwatch::new(self.sim, source, sink)));
    }

    fn latency(&self) -> Option<u64> {
        self.stopwatch.as_ref().and_then(|(_, stopwatch)| stopwatch.last_latency)
    }

    fn cheap_bytes(&self) -> u64 {
        CHEAP_BYTES
    }

    fn usage(&self) -> Option<Usage> {
        let Streams { inputs, outputs } = &self.streams;
        let sent = inputs.iter().map(|end| self.sim.moved(end.driver) * end.slot_bytes());
        let taken = outputs.iter().map(|end| self.sim.moved(end.driver) * end.slot_bytes());
        Some(Usage {
            cycles: self.cycles() - self.memory_usage.cycles,
            bytes_written: self.memory_usage.bytes_written + sent.sum::<u64>(),
            bytes_read: self.memory_usage.bytes_read + taken.sum::<u64>(),
        })
    }

    fn fault(&self, message: &str) -> LinkError {
        self.sim.ensure(false, message).expect_err("the condition is false").into()
    }
}
