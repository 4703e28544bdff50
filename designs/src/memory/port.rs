//! The request/response port that every memory block speaks.

use gatesmith_dsl::Operand;
use gatesmith_dsl::prelude::*;
use serde::Serialize;

/// The width of the words that atomic operations work on.
pub const WORD_BITS: u32 = 32;
/// The address bits that select a byte within a word.
pub(crate) const WORD_OFFSET_BITS: u32 = 2;

/// The widths of a [`Port`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::Args)]
#[non_exhaustive]
pub struct PortShape {
    /// Bits in a byte's address, from 12 to 64
    #[arg(long, default_value_t = 32, value_parser = address_bits())]
    pub address_bits: u32,
    /// Bits in a beat: 32, 64, 128, 256, 512 or 1024
    #[arg(long, default_value_t = 32, value_parser = data_bits)]
    pub data_bits: u32,
    /// Bits in the id that a response takes from its request
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(0..=32))]
    pub id_bits: u32,
    /// Bits in a burst's length, from 0 (single beats) to 8 (up to 256 beats)
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(0..=8))]
    pub len_bits: u32,
}

/// The flag parser for the bits in an address.
pub(crate) fn address_bits() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(12..=64)
}

/// The flag parser for the bits in a beat.
pub(crate) fn data_bits(text: &str) -> Result<u32, &'static str> {
    let fits = |&bits: &u32| is_beat_width(bits);
    text.parse().ok().filter(fits).ok_or("a beat has 32, 64, 128, 256, 512 or 1024 bits")
}

pub(crate) fn is_beat_width(bits: u32) -> bool {
    bits.is_power_of_two() && (WORD_BITS..=1024).contains(&bits)
}

/// What an atomic request does to its word. Its response holds the word as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, State)]
#[non_exhaustive]
pub enum AtomicOp {
    /// The request is a plain read or write.
    None,
    /// Stores the operand.
    Exchange,
    /// Adds the operand, and wraps.
    Add,
    /// Stores the operand if the word equals [`compare`](Atomic::compare).
    CompareSwap,
    /// Keeps the smaller, as two's complement.
    Min,
    /// Keeps the larger, as two's complement.
    Max,
    /// Keeps the smaller, as unsigned.
    MinUnsigned,
    /// Keeps the larger, as unsigned.
    MaxUnsigned,
    /// Keeps the bits that the operand has too.
    And,
    /// Sets the operand's bits.
    Or,
    /// Flips the operand's bits.
    Xor,
}

/// The part of a [`Request`] that only ports in front of [`Atomics`](super::Atomics) have.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Atomic {
    /// The operation. Its operand is the addressed word of the request's data.
    pub op: Enum<AtomicOp>,
    /// What a compare-and-swap expects.
    pub compare: Sig,
}

impl Atomic {
    /// The word that this operation leaves in the place of `old`.
    #[named]
    pub(crate) fn apply(self, m: &Module, old: Sig, operand: Sig) -> Sig {
        // Flipping the signs lets one comparator serve signed and unsigned.
        let is_signed = self.op.is(AtomicOp::Min) | self.op.is(AtomicOp::Max);
        let key = |word: Sig| cat([word.msb() ^ is_signed, word.truncate(WORD_BITS - 1)]);
        let is_below = key(operand).lt(key(old));
        let new = m.wire(old);
        m.each_state(self.op, |op| {
            new.drive(match op {
                AtomicOp::None => old,
                AtomicOp::Exchange => operand,
                AtomicOp::Add => old + operand,
                AtomicOp::CompareSwap => old.eq(self.compare).mux(operand, old),
                AtomicOp::Min | AtomicOp::MinUnsigned => is_below.mux(operand, old),
                AtomicOp::Max | AtomicOp::MaxUnsigned => is_below.mux(old, operand),
                AtomicOp::And => old & operand,
                AtomicOp::Or => old | operand,
                AtomicOp::Xor => old ^ operand,
            });
        });
        new
    }
}

/// A read of a whole burst, one beat of a write, or an atomic operation.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Request {
    /// Comes back in the response.
    pub id: Sig,
    /// A byte of the beat. An atomic operation takes the word that holds it.
    pub address: Sig,
    /// How many beats follow this one. Down a write burst it falls to 0 as the address rises.
    pub len: Sig,
    /// High for a write, and low for a read or an atomic operation.
    pub write: Sig,
    /// What a write stores, with the byte of the lowest address least significant.
    pub data: Sig,
    /// A bit for each byte that a write stores.
    pub strobe: Sig,
    /// The atomic operation, on a port that has them.
    pub atomic: Option<Atomic>,
}

impl Request {
    /// The same request under another id.
    pub fn with_id(self, id: Sig) -> Self {
        Self { id, ..self }
    }

    /// The same request for a port with atomics, doing `op`.
    #[track_caller]
    pub fn with_atomic(self, op: Enum<AtomicOp>, compare: Sig) -> Self {
        Self { atomic: Some(Atomic { op, compare }), ..self }
    }

    /// Whether further beats of the same write follow.
    #[track_caller]
    pub fn continues(self) -> Sig {
        self.write & self.len.any()
    }

    pub(crate) fn is_atomic(self) -> Sig {
        self.atomic.map_or(lit(0, 1), |atomic| !atomic.op.is(AtomicOp::None))
    }

    /// The widths of its port.
    pub fn shape(self) -> PortShape {
        let address_bits = self.address.width();
        let data_bits = self.data.width();
        PortShape { address_bits, data_bits, id_bits: self.id.width(), len_bits: self.len.width() }
    }

    /// The number of its beat, counted from address 0.
    pub(crate) fn beat(self) -> Sig {
        self.address.bits(self.shape().offset_bits()..)
    }
}

/// A beat that was read, or word that a whole write is done.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Response {
    /// The request's id.
    pub id: Sig,
    /// It answers a write.
    pub write: Sig,
    /// The beat, unless it answers a write or is an error. Of an atomic's, only its word counts.
    pub data: Sig,
    /// The memory refused this beat, or a beat of this write.
    pub error: Sig,
    /// It is the last answer to its request.
    pub last: Sig,
}

/// A manager's side of a memory, with any number of requests in flight.
///
/// - Requests take effect in the order in which they are accepted.
/// - Reads and atomic operations are answered in order, and so are writes. The answer to a write
///   may pass, or fall behind, those to reads.
/// - A write burst's beats follow each other, and hold the memory until the last. So a manager
///   starts one only when its data waits for no other request.
/// - A response that is not taken holds up those to every manager. So a manager asks only for
///   what it has room for.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Port {
    /// From the manager.
    pub request: Stream<Request>,
    /// To the manager.
    #[flip]
    pub response: Stream<Response>,
}

impl Port {
    /// Its widths.
    pub fn shape(self) -> PortShape {
        self.request.data.shape()
    }

    /// Assumes that the manager, which is outside this module, keeps the rules.
    #[track_caller]
    #[named]
    pub fn assume_rules(self, m: &Module) {
        let request = self.request.data;
        let accepted = self.request.fire();
        self.request.assume_rules("a request");
        if request.atomic.is_some() {
            m.when(self.request.valid & request.is_atomic(), || {
                let op = request.atomic.map_or(lit(0, 0), |atomic| atomic.op.pack());
                let is_known = op.lt(AtomicOp::VARIANTS.len());
                let is_one_read = !request.write & request.len.eq(0);
                m.assume("an atomic is a known operation on one beat", is_known & is_one_read);
            });
        }
        if request.len.width() > 0 {
            let in_burst = m.delay(request.continues()).enable(accepted).reset(0);
            let next_beat = m.delay((request.id, request.beat() + 1, request.len - 1));
            let follows =
                next_beat.enable(accepted).equals((request.id, request.beat(), request.len));
            m.when(self.request.valid & in_burst, || {
                m.assume("a write's beats follow each other", request.write & follows);
            });
        }
    }
}

impl PortShape {
    /// A port of single beats, with no ids.
    pub const fn new(address_bits: u32, data_bits: u32) -> Self {
        Self { address_bits, data_bits, id_bits: 0, len_bits: 0 }
    }

    /// The same with ids of this many bits.
    pub const fn with_id_bits(self, id_bits: u32) -> Self {
        Self { id_bits, ..self }
    }

    /// The same with bursts of up to 2 to the power of `len_bits` beats.
    pub const fn with_len_bits(self, len_bits: u32) -> Self {
        Self { len_bits, ..self }
    }

    /// The bytes in a beat.
    pub fn beat_bytes(self) -> u32 {
        self.data_bits / 8
    }

    /// The address bits that select a byte within a beat.
    pub fn offset_bits(self) -> u32 {
        self.beat_bytes().max(1).ilog2()
    }

    /// Whether a port can have these widths. If not, it refuses the design.
    #[track_caller]
    pub(crate) fn check(self, m: &Module) -> bool {
        let fits = (12..=64).contains(&self.address_bits)
            && is_beat_width(self.data_bits)
            && self.id_bits <= 64
            && self.len_bits <= 8;
        if !fits {
            m.error(format!(
                "a memory port has 12 to 64 address bits, a power of two from 32 to 1024 data \
                 bits, and at most 64 id bits and 8 length bits, not {self:?}"
            ));
        }
        fits
    }

    /// The shape of a port for reads and writes.
    #[track_caller]
    pub fn port(self) -> Port {
        let id = bits(self.id_bits);
        let data = bits(self.data_bits);
        let request = Request {
            id,
            address: bits(self.address_bits),
            len: bits(self.len_bits),
            write: bit(),
            data,
            strobe: bits(self.beat_bytes()),
            atomic: None,
        };
        let response = Response { id, write: bit(), data, error: bit(), last: bit() };
        Port { request: Stream::of(request), response: Stream::of(response) }
    }

    /// The shape of a port for atomic operations too.
    #[track_caller]
    pub fn atomic_port(self) -> Port {
        let mut port = self.port();
        port.request.data = port.request.data.with_atomic(AtomicOp::shape(), bits(WORD_BITS));
        port
    }

    /// A read of `len + 1` beats from the one that holds `address`, with id 0.
    #[track_caller]
    pub fn read(self, address: Sig, len: impl Operand<Sig>) -> Request {
        let data = lit(0, self.data_bits);
        let strobe = lit(0, self.beat_bytes());
        Request { write: lit(0, 1), ..self.write(address, len, data, strobe) }
    }

    /// A beat of a write that `len` more follow, with id 0.
    #[track_caller]
    pub fn write(self, address: Sig, len: impl Operand<Sig>, data: Sig, strobe: Sig) -> Request {
        let id = lit(0, self.id_bits);
        let len = lit(0, self.len_bits) | len;
        Request { id, address, len, write: lit(1, 1), data, strobe, atomic: None }
    }

    /// A write of `value` alone, which is 8, 16, 32 or more bits, at an `address` aligned to it.
    #[track_caller]
    pub fn write_value(self, address: Sig, value: Sig) -> Request {
        let lanes = self.data_bits / value.width().max(1);
        let hot = self.lane(address, value.width()).to_one_hot(lanes).chunks(1);
        let strobe: Vec<_> = hot.into_iter().map(|lane| lane.repeat(value.width() / 8)).collect();
        self.write(address, 0, value.repeat(lanes), strobe.pack())
    }

    /// An atomic operation on the word at `address`, with id 0.
    #[track_caller]
    pub fn atomic(self, op: Enum<AtomicOp>, address: Sig, operand: Sig, compare: Sig) -> Request {
        Request { write: lit(0, 1), ..self.write_value(address, operand) }.with_atomic(op, compare)
    }

    /// The `width` bits at an aligned `address`, out of the `beat` that holds them.
    #[track_caller]
    pub fn value_at(self, address: Sig, width: u32, beat: Sig) -> Sig {
        self.lane(address, width).select(&beat.chunks(width))
    }

    #[track_caller]
    fn lane(self, address: Sig, width: u32) -> Sig {
        address.bits((width / 8).max(1).ilog2()..self.offset_bits())
    }

    /// The address of the first byte of a numbered beat.
    pub(crate) fn address_of(self, beat: Sig) -> Sig {
        cat([beat, lit(0, self.offset_bits())])
    }
}

/// `old` with the bytes of `new` that `strobe` selects.
#[track_caller]
pub(crate) fn merge_bytes(old: Sig, new: Sig, strobe: Sig) -> Sig {
    let mask: Vec<_> = strobe.chunks(1).into_iter().map(|byte| byte.repeat(8)).collect();
    let mask = mask.pack();
    old & !mask | new & mask
}
