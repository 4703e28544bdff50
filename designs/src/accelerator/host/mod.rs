//! The host's end of an accelerator.

pub(crate) mod carrier;
mod layout;
mod link;
mod ring;
mod status;
mod waiting;

use gatesmith_dsl::Design;
use gatesmith_tools::note;

use super::registers::KIND;
use super::{Accelerator, Outline};
use crate::link::{LinkError, Usage};
use crate::registers::{Field, WORD_BYTES};
pub use carrier::{Access, Carrier};
use layout::Layout;
use ring::Ring;
use status::Status;

type Result<T> = std::result::Result<T, LinkError>;

/// The cycles between polls that find nothing new, at first.
const SHORTEST_PAUSE: u64 = 256;

/// A [`Link`](crate::link::Link) to the design inside an [`Accelerator`]. It reaches the reset, the
/// streams, and whichever of registers, an interrupt and memory the design has.
///
/// Words go through buffers in the accelerator's memory, so the design works on some while others
/// are on their way.
pub struct AcceleratorLink<C> {
    carrier: C,
    outline: Outline,
    layout: Layout,
    rings: Vec<Ring>,
    status: Status,
    /// Since the reset, as of the last poll.
    cycles: u64,
    /// The bytes of the design's memory that the host has moved since the reset.
    memory_usage: Usage,
    /// What interrupts, besides a fault.
    enabled_event: Option<Field>,
    /// An error has left the host and the accelerator unsure of each other.
    needs_reset: bool,
}

impl<C: Carrier> AcceleratorLink<C> {
    /// Checks that the accelerator at the end of `carrier` holds `design`, and resets it. Words and
    /// faults that an earlier host left there are gone.
    pub fn open(mut carrier: C, design: &impl Design) -> Result<Self> {
        let accelerator = Accelerator::new(design).map_err(LinkError::transport)?;
        let outline = identify(&mut carrier, accelerator.outline)?;
        if outline.keeps_state {
            let name = &outline.name;
            note(format_args!(
                "warning: `{name}` has no reset, so on a board it keeps what its last run left"
            ));
        }
        let layout = Layout::new(&outline, carrier.memory())?;
        let status = Status::default();
        let mut link = Self {
            carrier,
            outline,
            layout,
            rings: Vec::new(),
            status,
            cycles: 0,
            memory_usage: Usage::default(),
            enabled_event: None,
            needs_reset: true,
        };
        link.start_afresh()?;
        Ok(link)
    }

    /// Its way to the accelerator.
    pub fn carrier(&mut self) -> &mut C {
        &mut self.carrier
    }

    /// The accelerator's cycles from its reset to the last time that the host looked.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// The bytes that the DMA engines have moved since then, in both directions.
    pub fn bytes_moved(&self) -> u64 {
        self.rings.iter().map(Ring::moved).sum()
    }

    fn offset(&self, field: Field) -> u32 {
        self.outline.fields.map.address(field) as u32
    }

    /// The writes that give a register of two words its value.
    fn write_wide(&self, field: Field, value: u64) -> [Access; 2] {
        let low = self.offset(field);
        let high = low + WORD_BYTES as u32;
        [
            Access::WriteRegister(low, value as u32),
            Access::WriteRegister(high, (value >> 32) as u32),
        ]
    }

    fn start_afresh(&mut self) -> Result<()> {
        const MOST_POLLS: usize = 100;
        let fields = self.outline.fields.clone();
        self.needs_reset = true;
        self.carrier.perform(&[Access::WriteRegister(self.offset(fields.reset), 1)])?;
        let read_status = [Access::ReadRegisters(self.offset(fields.resetting), 1)];
        for poll in 0.. {
            if !Status::new(&fields, self.carrier.perform(&read_status)?[0]).is_resetting {
                break;
            } else if poll == MOST_POLLS {
                let cause = "the accelerator cannot end its reset: its memory does not answer";
                return Err(self.carrier.fault(cause));
            }
            self.carrier.pause(SHORTEST_PAUSE << poll.min(4))?;
        }

        self.rings = self.layout.rings(&self.outline);
        self.cycles = 0;
        self.memory_usage = Usage::default();
        self.enabled_event = None;
        self.needs_reset = false;
        let Layout { dma, memory, .. } = self.layout.clone();
        let windows = [
            (fields.dma.address, dma.start),
            (fields.dma.bytes, dma.end - dma.start),
            (fields.memory.address, memory.start),
            (fields.memory.bytes, memory.end - memory.start),
        ];
        let writes = windows.iter().flat_map(|&(field, value)| self.write_wide(field, value));
        let reads = windows.map(|(field, _)| Access::ReadRegisters(self.offset(field), 2));
        let kept = self.exchange(writes.chain(reads).collect())?;
        if !kept.chunks(2).map(join_words).eq(windows.map(|(_, value)| value)) {
            let cause = format!(
                "the accelerator has too few address bits for memory up to {:#x}",
                memory.end
            );
            return Err(LinkError::Misuse(cause));
        }
        Ok(())
    }

    /// Performs a batch, polls the accelerator in the same trip, and returns what the batch read.
    fn exchange(&mut self, mut batch: Vec<Access>) -> Result<Vec<u32>> {
        if std::mem::replace(&mut self.needs_reset, true) {
            let cause = "an error has stopped the accelerator; reset it first";
            return Err(LinkError::Misuse(cause.to_owned()));
        }
        let polled = 2 + self.rings.len();
        batch.push(Access::ReadRegisters(self.offset(self.outline.fields.resetting), polled));
        let mut words = self.carrier.perform(&batch)?;
        let poll = words.split_off(words.len() - polled);
        self.status = Status::new(&self.outline.fields, poll[0]);
        self.cycles += u64::from(poll[1].wrapping_sub(self.cycles as u32));
        self.check_status()?;
        for ((ring, stream), &moved) in
            self.rings.iter_mut().zip(&self.outline.ports.streams).zip(&poll[2..])
        {
            if !ring.note_moved(moved, stream.to_design) {
                let cause = "the accelerator's counts make no sense: was it reset, or is another \
                             host using it?";
                return Err(self.carrier.fault(cause));
            }
        }
        self.needs_reset = false;
        Ok(words)
    }
}

/// The outline with the width of the bus that is really there.
fn identify(carrier: &mut impl Carrier, outline: Outline) -> Result<Outline> {
    let first = outline.fields.map.address(outline.fields.kind) as u32;
    let found = carrier.perform(&[Access::ReadRegisters(first, 4)])?;
    let [kind, bus_bits, low, high] = found[..] else {
        return Err(carrier.fault(&format!("4 reads gave {} words", found.len())));
    };
    let name = carrier.name();
    if kind != KIND {
        let cause = format!("{name} reaches no accelerator of gatesmith's (its kind is {kind:#x})");
        return Err(LinkError::Misuse(cause));
    }
    let identity = join_words(&[low, high]);
    if identity != outline.identity {
        let advice = match outline.ports.manager_bits() {
            Some(own) if own != bus_bits => format!("its bus has {bus_bits} bits, not {own}"),
            _ => "give the files and flags that it was built with, or build it again".to_owned(),
        };
        return Err(LinkError::Misuse(format!(
            "{name} reaches another design (identity {identity:#018x}, not {:#018x}): {advice}",
            outline.identity
        )));
    }
    outline.with_bus_bits(bus_bits).map_err(LinkError::transport)
}

/// A register of two words.
fn join_words(words: &[u32]) -> u64 {
    u64::from(words[1]) << 32 | u64::from(words[0])
}
