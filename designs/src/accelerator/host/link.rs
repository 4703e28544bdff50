//! An accelerator as a link to its design.

use gatesmith_dsl::BigUint;

use super::carrier::{bytes_of, words_of};
use super::waiting::SPARE_CYCLES;
use super::{AcceleratorLink, Access, Carrier, Result, Ring};
use crate::accelerator::DESIGN_REGISTERS;
use crate::link::{DesignPort, Endpoint, Link, LinkError, Usage, Wait};
use crate::memory::WORD_BITS;
use crate::registers::{Field, WORD_BYTES};

const WORDS_COME_FIRST: &str =
    "the design does not take the words that were sent before its port's turn";

impl<C: Carrier> AcceleratorLink<C> {
    /// The bits in a word of the design's stream of this name, which is an input if `to_design`.
    pub fn stream_width(&self, name: &str, to_design: bool) -> Option<u32> {
        find(&self.outline.ports.streams, name, to_design).map(|(_, stream)| stream.width)
    }

    /// Sets a plain input of the design, once that has taken every queued word. One of more than 32
    /// bits changes a word at a time, from the lowest.
    pub fn write_port(&mut self, name: &str, value: impl Into<BigUint>) -> Result<()> {
        let (field, width) = self.plain_port(name, true)?;
        let value = value.into();
        refuse_misfit(&value, name, width)?;
        self.flush(Wait::new(0, WORDS_COME_FIRST))?;
        let words = value.iter_u32_digits().chain(std::iter::repeat(0));
        let fields = (0..width.div_ceil(WORD_BITS)).map(|word| self.offset(field.at(word)));
        let batch = fields.zip(words).map(|(offset, word)| Access::WriteRegister(offset, word));
        self.exchange(batch.collect()).map(drop)
    }

    /// Reads a plain output of the design, likewise.
    pub fn read_port(&mut self, name: &str) -> Result<BigUint> {
        let (field, width) = self.plain_port(name, false)?;
        self.flush(Wait::new(0, WORDS_COME_FIRST))?;
        let read = Access::ReadRegisters(self.offset(field), width.div_ceil(WORD_BITS) as usize);
        Ok(BigUint::new(self.exchange(vec![read])?))
    }

    fn plain_port(&self, name: &str, to_design: bool) -> Result<(Field, u32)> {
        let ports = &self.outline.ports;
        let Some((index, port)) = find(&ports.plain, name, to_design) else {
            let all = ports.streams.iter().chain(&ports.plain);
            let names = all.filter(|port| port.to_design == to_design).map(|port| &port.name[..]);
            let names = Vec::from_iter(names).join(", ");
            let kind = if to_design { "input" } else { "output" };
            return Err(LinkError::Misuse(format!(
                "there is no {kind} `{name}`; there are: {names}"
            )));
        };
        Ok((self.outline.fields.plain[index], port.width))
    }

    fn stream(&self, stream: Endpoint, to_design: bool) -> Result<usize> {
        let found = find(&self.outline.ports.streams, stream.name, to_design);
        let role = if to_design { "an input" } else { "an output" };
        let found = found.filter(|(_, port)| port.width == stream.width).map(|(index, _)| index);
        found.ok_or_else(|| LinkError::unreachable(self, format_args!("{stream} as {role}")))
    }

    /// Keeps the streams moving until `is_over`, or fails as `wait` says.
    fn wait_for_streams(
        &mut self,
        wait: Wait,
        awaited: Option<usize>,
        is_over: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        let complaint = wait.complaint;
        let patient = Wait { cycles: wait.cycles.saturating_add(SPARE_CYCLES), ..wait };
        if self.keep_moving(patient, awaited, self.outline.fields.on_progress, is_over)? {
            return Ok(());
        }
        Err(self.carrier.fault(complaint))
    }

    /// Where one of the design's registers is among the accelerator's.
    fn design_register(&self, address: u64) -> Result<u32> {
        if self.outline.ports.registers.is_none() {
            return Err(LinkError::unreachable(self, "registers, since the design has none"));
        }
        if address >= DESIGN_REGISTERS || !address.is_multiple_of(WORD_BYTES) {
            let cause = format!("{address:#x} is not a word's address below {DESIGN_REGISTERS:#x}");
            return Err(LinkError::Misuse(cause));
        }
        Ok((DESIGN_REGISTERS + address) as u32)
    }

    /// The accelerator notes that some access was refused, but not which.
    fn access_registers(&mut self, batch: Vec<Access>, addresses: &[u64]) -> Result<Vec<u32>> {
        let words = self.exchange(batch)?;
        if !self.status.has_refused {
            return Ok(words);
        }
        let refused = self.outline.fields.refused;
        let mask = self.outline.fields.map.mask(refused) as u32;
        self.exchange(vec![Access::WriteRegister(self.offset(refused), mask)])?;
        let addresses = Vec::from_iter(addresses.iter().take(8).map(|it| format!("{it:#x}")));
        Err(self
            .carrier
            .fault(&format!("a register refuses its access, among {}", addresses.join(", "))))
    }

    /// The address on the bus of some of the design's bytes.
    fn design_memory(&self, address: u64, count: usize) -> Result<u64> {
        if self.outline.ports.manager.is_none() {
            return Err(LinkError::unreachable(self, "memory, since the design has no AXI4 port"));
        }
        let memory = &self.layout.memory;
        let size = memory.end - memory.start;
        let end = address.saturating_add(count as u64);
        if end > size {
            let name = self.carrier.name();
            let cause = format!("{end} bytes of memory are needed, and {name} has {size}");
            return Err(LinkError::Misuse(cause));
        }
        Ok(memory.start + address)
    }

    /// The bytes from the start of its beat up to an address.
    fn head_bytes(&self, address: u64) -> usize {
        (address % u64::from(self.outline.bus_bits / 8)) as usize
    }
}

fn find<'a>(
    ports: &'a [DesignPort],
    name: &str,
    to_design: bool,
) -> Option<(usize, &'a DesignPort)> {
    ports.iter().enumerate().find(|(_, port)| port.name == name && port.to_design == to_design)
}

fn refuse_misfit(word: &BigUint, name: &str, width: u32) -> Result<()> {
    if word.bits() > u64::from(width) {
        return Err(LinkError::Misuse(format!(
            "{word:#x} does not fit the {width} bits of `{name}`"
        )));
    }
    Ok(())
}

impl<C: Carrier> Link for AcceleratorLink<C> {
    fn name(&self) -> &str {
        self.carrier.name()
    }

    /// It forgets every word that is queued or on its way, and mends any fault.
    fn reset(&mut self) -> Result<()> {
        self.start_afresh()
    }

    fn send(&mut self, stream: Endpoint, words: Vec<BigUint>) -> Result<()> {
        let index = self.stream(stream, true)?;
        words.iter().try_for_each(|word| refuse_misfit(word, stream.name, stream.width))?;
        words.iter().for_each(|word| self.rings[index].push(word));
        Ok(())
    }

    fn receive(&mut self, stream: Endpoint, count: usize, wait: Wait) -> Result<Vec<BigUint>> {
        let index = self.stream(stream, false)?;
        self.wait_for_streams(wait, Some(index), |link| link.rings[index].words_held() >= count)?;
        Ok((0..count).map(|_| self.rings[index].pop()).collect())
    }

    fn flush(&mut self, wait: Wait) -> Result<()> {
        self.wait_for_streams(wait, None, |link| {
            let rings = link.rings.iter().zip(&link.outline.ports.streams);
            rings.filter(|(_, stream)| stream.to_design).map(|(ring, _)| ring).all(Ring::is_drained)
        })
    }

    fn write_registers(&mut self, writes: &[(u64, u32)]) -> Result<()> {
        let write =
            |&(address, word)| Ok(Access::WriteRegister(self.design_register(address)?, word));
        let batch = writes.iter().map(write).collect::<Result<_>>()?;
        let addresses = Vec::from_iter(writes.iter().map(|&(address, _)| address));
        self.access_registers(batch, &addresses).map(drop)
    }

    fn read_registers(&mut self, addresses: &[u64]) -> Result<Vec<u32>> {
        let read = |&address: &u64| Ok(Access::ReadRegisters(self.design_register(address)?, 1));
        let batch = addresses.iter().map(read).collect::<Result<_>>()?;
        self.access_registers(batch, addresses)
    }

    fn wait_for_interrupt(&mut self, cycles: u64) -> Result<bool> {
        if self.outline.ports.interrupts().next().is_none() {
            return Err(LinkError::unreachable(self, "an interrupt, since the design has none"));
        }
        self.exchange(Vec::new())?;
        let event = self.outline.fields.on_design;
        self.keep_moving(Wait::new(cycles, ""), None, event, |link| link.status.design_calls)
    }

    fn limit_memory(&mut self, bytes: u64) -> Result<()> {
        self.design_memory(bytes, 0)?;
        let writes = self.write_wide(self.outline.fields.memory.bytes, bytes);
        self.exchange(writes.into()).map(drop)
    }

    fn write_memory(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let start = self.design_memory(address, bytes.len())?;
        self.memory_usage.bytes_written += bytes.len() as u64;
        let end = address + bytes.len() as u64;
        // Whole words are written, from the start of a beat.
        let head_bytes = self.head_bytes(address);
        let tail_bytes = (end.next_multiple_of(WORD_BYTES) - end) as usize;
        let head = self.read_memory(address - head_bytes as u64, head_bytes)?;
        let tail = self.read_memory(end, tail_bytes)?;
        let words = words_of(&[&head, bytes, &tail].concat());
        self.exchange(vec![Access::WriteMemory(start - head_bytes as u64, words)]).map(drop)
    }

    fn read_memory(&mut self, address: u64, count: usize) -> Result<Vec<u8>> {
        let start = self.design_memory(address, count)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        self.memory_usage.bytes_read += count as u64;
        let skipped = self.head_bytes(address);
        let read = Access::ReadMemory(start - skipped as u64, (skipped + count).div_ceil(4));
        Ok(bytes_of(&self.exchange(vec![read])?)[skipped..][..count].to_vec())
    }

    fn usage(&self) -> Option<Usage> {
        let mut usage = Usage { cycles: self.cycles, ..self.memory_usage };
        for (ring, stream) in self.rings.iter().zip(&self.outline.ports.streams) {
            match stream.to_design {
                true => usage.bytes_written += ring.moved(),
                false => usage.bytes_read += ring.moved(),
            }
        }
        Some(usage)
    }

    fn fault(&self, message: &str) -> LinkError {
        self.carrier.fault(message)
    }
}
