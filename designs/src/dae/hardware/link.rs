//! What passes between units and channels.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::Access;
use gatesmith_frontend::kernel::graph::{Graph, Op, POINTER_BITS, Shared, Value};

use crate::memory::{PAGE_BITS, PortShape};
use crate::pace::Pace;

/// A burst has up to eight beats.
pub(crate) const LEN_BITS: u32 = 3;

/// What a unit sends in an iteration. The parts that it has no use for have no bits.
#[derive(Clone, Copy, Bundle)]
pub(crate) struct Message {
    /// The kernel's branches lead to this access. A block has a bit for each lane.
    pub enable: Sig,
    /// A store may have changed what this load has fetched so far.
    pub forgets: Sig,
    pub address: Sig,
    pub data: Sig,
}

/// From a unit to a channel, whose `ready` does not wait for `valid`.
#[derive(Clone, Copy, Bundle)]
pub(crate) struct Outlet {
    #[port(prefix = "")]
    pub messages: Stream<Message>,
    /// An iteration stands at the stage that sends.
    pub is_coming: Sig,
}

/// From a channel to a unit.
#[derive(Clone, Copy, Bundle)]
pub(crate) struct Supply {
    #[port(prefix = "")]
    pub values: Stream<Sig>,
    /// An iteration stands at the stage that receives.
    #[input]
    pub is_wanted: Sig,
}

impl Outlet {
    fn of([enable, forgets, address, data]: [u32; 4]) -> Self {
        let [enable, forgets, address, data] = [enable, forgets, address, data].map(bits);
        Self { messages: Stream::of(Message { enable, forgets, address, data }), is_coming: bit() }
    }

    pub(crate) fn for_load(lanes: u32) -> Self {
        Self::of([lanes, 1, POINTER_BITS, 0])
    }

    pub(crate) fn for_store(lanes: u32, width: u32) -> Self {
        Self::of([lanes, 0, POINTER_BITS, width])
    }

    pub(crate) fn for_value(graph: &Graph, value: Value) -> Self {
        let node = &graph[value];
        match node.op {
            Op::Load => Self::for_load(graph.site(value).lanes()),
            Op::Store => Self::for_store(graph.site(value).lanes(), graph[node.inputs[2]].width),
            Op::Shared(what) if what.is_access() => {
                Self::for_store(1, node.inputs[2..].iter().map(|&input| graph[input].width).sum())
            }
            Op::Shared(Shared::Fence) => Self::of([1, 0, 0, 0]),
            Op::Shared(_) => Self::of([1, 0, 0, u32::BITS]),
            _ => Self::of([0, 0, 0, node.width]),
        }
    }
}

impl Supply {
    pub(crate) fn of(width: u32) -> Self {
        Self { values: Stream::of(bits(width)), is_wanted: bit() }
    }
}

/// How a channel holds its data: in words of a whole beat if the access walks through its buffer
/// in small steps, and otherwise of one element.
#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub port: PortShape,
    pub element_bits: u32,
    pub word_bits: u32,
    /// The lanes of a word that the access is expected to move by.
    pub step: u32,
    pub depth: u32,
    pub pace: Pace,
}

impl Geometry {
    pub(crate) fn of(access: &Access, port: PortShape, depth: u32, pace: Pace) -> Self {
        let element_bits = 8 * access.bytes as u32;
        let step = access.usual_step / access.bytes as i64;
        let lanes = port.data_bits / element_bits;
        let walks = step != 0 && step.unsigned_abs() <= u64::from(lanes);
        let word_bits = if walks { port.data_bits } else { element_bits };
        let step = step.rem_euclid((word_bits / element_bits).into()) as u32;
        Self { port, element_bits, word_bits, step, depth, pace }
    }

    /// The address bits that select a byte within a word.
    fn offset_bits(self) -> u32 {
        (self.word_bits / 8).ilog2()
    }

    pub(crate) fn lane_bits(self) -> u32 {
        (self.word_bits / self.element_bits).ilog2()
    }

    pub(crate) fn number_bits(self) -> u32 {
        self.port.address_bits - self.offset_bits()
    }

    /// The page of a numbered word, and its place in that.
    pub(crate) fn page_and_place(self, number: Sig) -> (Sig, Sig) {
        let place_bits = PAGE_BITS - self.offset_bits();
        (number.bits(place_bits..), number.truncate(place_bits))
    }

    /// The number of an address's word, and its lane in that.
    pub(crate) fn split(self, address: Sig) -> (Sig, Sig) {
        let offset = self.offset_bits();
        let number = address.bits(offset..self.port.address_bits);
        let lane = address.bits(offset - self.lane_bits()..offset);
        (number, lane)
    }

    pub(crate) fn address_of(self, number: Sig) -> Sig {
        cat([number, lit(0, self.offset_bits())])
    }

    pub(crate) fn has_whole_beats(self) -> bool {
        self.word_bits == self.port.data_bits
    }

    /// The most words in a burst.
    pub(crate) fn longest_burst(self) -> u32 {
        if self.has_whole_beats() { 1 << LEN_BITS } else { 1 }
    }
}
