//! How a host reaches a design: its streams, its registers and its memory.
//!
//! A driver is written on [`Link`], and knows no transport. A transport implements it, and knows
//! no design: [`SimLink`] for a simulation, and [`Host`](crate::shell::Host) for a board's UART.

mod channel;
mod error;
mod ports;
mod route;
mod sim;
mod usage;

use gatesmith_dsl::BigUint;

pub use channel::Channel;
pub(crate) use channel::stream_name;
pub use error::LinkError;
use error::Result;
pub(crate) use ports::{DesignPort, PayloadPart};
pub(crate) use route::Route;
pub use sim::SimLink;
pub use usage::{Connection, Usage};

/// A way to a design. Each call carries a batch, so that a slow transport makes few trips.
///
/// A transport implements what it can reach, and the rest is refused by name. A driver moves words
/// through a [`Channel`] and fields through a [`RegisterMap`](crate::registers::RegisterMap).
pub trait Link {
    /// What errors call it, such as "the UART shell".
    fn name(&self) -> &str;

    /// Resets the design.
    fn reset(&mut self) -> Result<()> {
        Err(LinkError::unreachable(self, "the reset"))
    }

    /// Queues packed words for an input stream. They go in while the calls below wait.
    fn send(&mut self, stream: Endpoint, _words: Vec<BigUint>) -> Result<()> {
        Err(LinkError::unreachable(self, stream))
    }

    /// Waits for `count` words of an output stream, while every other stream keeps moving.
    fn receive(&mut self, stream: Endpoint, _count: usize, _wait: Wait) -> Result<Vec<BigUint>> {
        Err(LinkError::unreachable(self, stream))
    }

    /// Waits until every queued word has been taken, while every stream keeps moving.
    fn flush(&mut self, _wait: Wait) -> Result<()> {
        Err(LinkError::unreachable(self, "streams"))
    }

    /// Writes words of 32 bits at byte addresses, in order, and waits until all are written.
    fn write_registers(&mut self, _writes: &[(u64, u32)]) -> Result<()> {
        Err(LinkError::unreachable(self, "registers"))
    }

    /// Reads words of 32 bits at byte addresses, in order.
    fn read_registers(&mut self, _addresses: &[u64]) -> Result<Vec<u32>> {
        Err(LinkError::unreachable(self, "registers"))
    }

    /// Waits for the design's interrupt. Returns whether it came within `cycles`.
    fn wait_for_interrupt(&mut self, _cycles: u64) -> Result<bool> {
        Err(LinkError::unreachable(self, "an interrupt"))
    }

    /// Says that the design needs only the first `bytes` of its memory, until the next reset. A link
    /// that can stops the design at an address past them.
    fn limit_memory(&mut self, _bytes: u64) -> Result<()> {
        Ok(())
    }

    /// Stores bytes in the design's memory, at an address as the design sees it.
    fn write_memory(&mut self, _address: u64, _bytes: &[u8]) -> Result<()> {
        Err(LinkError::unreachable(self, "memory"))
    }

    /// Fetches bytes from that memory.
    fn read_memory(&mut self, _address: u64, _count: usize) -> Result<Vec<u8>> {
        Err(LinkError::unreachable(self, "memory"))
    }

    /// Asks it to time each word of `input` up to its answer on `output`, if it can count cycles.
    /// No word may be under way.
    fn start_timing(&mut self, _input: Endpoint, _output: Endpoint) {}

    /// The cycles that the timed word received last took, with both ends counted.
    fn latency(&self) -> Option<u64> {
        None
    }

    /// The most bytes that cost less to fetch than to avoid with a second run of the design.
    fn cheap_bytes(&self) -> u64 {
        0
    }

    /// What the design has used since its reset, if the link counts that.
    fn usage(&self) -> Option<Usage> {
        None
    }

    /// The error for a design that has misbehaved. A simulation adds the cycle.
    fn fault(&self, message: &str) -> LinkError {
        LinkError::Fault(message.to_owned())
    }
}

/// One of a design's streams, as a transport sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Endpoint<'a> {
    /// The start of its ports' names: `s_axis` for `s_axis_tvalid`.
    pub name: &'a str,
    /// The bits in a word. A transport refuses a stream whose words have more or fewer.
    pub width: u32,
}

impl std::fmt::Display for Endpoint<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the {}-bit stream `{}`", self.width, self.name)
    }
}

/// How long a call may wait for the design.
#[non_exhaustive]
pub struct Wait<'a> {
    /// The most that a design which is never kept waiting needs, once its earlier work is done.
    pub cycles: u64,
    /// What it means if the design takes longer, such as "the processor is overdue".
    pub complaint: &'a str,
    /// A link that counts cycles calls it now and then, with those since the last call.
    pub report: Option<&'a mut dyn FnMut(u64)>,
}

impl<'a> Wait<'a> {
    /// A wait that reports no progress.
    pub fn new(cycles: u64, complaint: &'a str) -> Self {
        Self { cycles, complaint, report: None }
    }

    /// The same, with progress told to `report`.
    pub fn reporting(self, report: &'a mut dyn FnMut(u64)) -> Self {
        Self { report: Some(report), ..self }
    }
}

/// So that a driver can borrow a link.
impl<L: Link + ?Sized> Link for &mut L {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn reset(&mut self) -> Result<()> {
        (**self).reset()
    }

    fn send(&mut self, stream: Endpoint, words: Vec<BigUint>) -> Result<()> {
        (**self).send(stream, words)
    }

    fn receive(&mut self, stream: Endpoint, count: usize, wait: Wait) -> Result<Vec<BigUint>> {
        (**self).receive(stream, count, wait)
    }

    fn flush(&mut self, wait: Wait) -> Result<()> {
        (**self).flush(wait)
    }

    fn write_registers(&mut self, writes: &[(u64, u32)]) -> Result<()> {
        (**self).write_registers(writes)
    }

    fn read_registers(&mut self, addresses: &[u64]) -> Result<Vec<u32>> {
        (**self).read_registers(addresses)
    }

    fn wait_for_interrupt(&mut self, cycles: u64) -> Result<bool> {
        (**self).wait_for_interrupt(cycles)
    }

    fn limit_memory(&mut self, bytes: u64) -> Result<()> {
        (**self).limit_memory(bytes)
    }

    fn write_memory(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        (**self).write_memory(address, bytes)
    }

    fn read_memory(&mut self, address: u64, count: usize) -> Result<Vec<u8>> {
        (**self).read_memory(address, count)
    }

    fn start_timing(&mut self, input: Endpoint, output: Endpoint) {
        (**self).start_timing(input, output);
    }

    fn latency(&self) -> Option<u64> {
        (**self).latency()
    }

    fn cheap_bytes(&self) -> u64 {
        (**self).cheap_bytes()
    }

    fn usage(&self) -> Option<Usage> {
        (**self).usage()
    }

    fn fault(&self, message: &str) -> LinkError {
        (**self).fault(message)
    }
}
