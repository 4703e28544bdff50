//! The few words of memory through which clients synchronise.

use gatesmith_dsl::prelude::*;
use gatesmith_sim::{Result, Sim};
use serde::Serialize;

use super::mask;
use crate::memory::drive::Responder;
use crate::memory::{AtomicOp, Interconnect, Port, PortShape, Request, Response, WORD_BITS};

/// A client's own port, on which the words are at addresses 0 and 4.
pub(crate) const CLIENT_PORT: PortShape = PortShape::new(12, WORD_BITS);
const WORDS: u64 = 2;

/// Where a semaphore or a barrier keeps its state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Location {
    /// In shared memory, through atomic operations and polling
    Memory,
    /// In registers
    #[value(alias = "queue")]
    OnChip,
}

/// Where the kinds that use memory keep their words: at the start of two consecutive beats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::Args)]
#[non_exhaustive]
pub struct Placement {
    /// The address of the first of two beats of memory, for the kinds that use it
    #[arg(long, default_value_t = 0, value_parser = address)]
    pub address: u64,
    /// Bits in an address of their memory port
    #[arg(long, default_value_t = 32, value_parser = crate::memory::address_bits())]
    pub address_bits: u32,
    /// Bits in a beat of their memory port
    #[arg(long, default_value_t = 32, value_parser = crate::memory::data_bits)]
    pub data_bits: u32,
}

/// The flag parser for an address, in decimal or after `0x`.
pub(crate) fn address(text: &str) -> std::result::Result<u64, std::num::ParseIntError> {
    let text = text.replace('_', "").to_ascii_lowercase();
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16))
}

impl Default for Placement {
    fn default() -> Self {
        Self::new(0, PortShape::new(32, WORD_BITS))
    }
}

/// The ports of a design that keeps its state in memory.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct SharedMemory {
    /// A memory with atomic operations. The design clears its words there after reset.
    #[port(name = "memory")]
    pub port: Port,
    /// The memory refused an access. No client gets further until reset.
    #[port(name = "memory_error")]
    pub error: Sig,
}

impl SharedMemory {
    /// Plays the memory, whose words start as anything but zero.
    pub(super) fn play(self, sim: &mut Sim, placement: Placement) -> Result<Responder> {
        let mut responder = Responder::attach(sim, self.port, u64::MAX)?;
        for word in 0..WORDS {
            responder.memory.set_word(placement.address_of(word), 0x5a5a_5a5b + word as u32);
        }
        Ok(responder)
    }
}

/// What a proof knows of the memory.
pub(crate) struct Knowledge {
    /// Each word, after every request that was accepted.
    pub words: Vec<Sig>,
    /// For each client, the low bits of what its last request found.
    pub found: Vec<Sig>,
}

impl Placement {
    /// Words from `address` on, behind a port with the address and data widths of `shape`.
    pub fn new(address: u64, shape: PortShape) -> Self {
        Self { address, address_bits: shape.address_bits, data_bits: shape.data_bits }
    }

    /// A warning, if it was chosen for a design that has no use for it.
    pub(super) fn warning(self, is_used: bool) -> Option<String> {
        let warning = "this kind uses no memory, so `.address`, `.address_bits` and `.data_bits` \
                       do nothing";
        (!is_used && self != Self::default()).then(|| warning.to_owned())
    }

    fn shape(self, clients: u32) -> PortShape {
        let ids = Interconnect::new(clients, CLIENT_PORT).memory_shape().id_bits;
        PortShape::new(self.address_bits, self.data_bits).with_id_bits(ids)
    }

    fn address_of(self, word: u64) -> u64 {
        self.address + word * u64::from(self.data_bits / 8)
    }

    pub(super) fn ports(self, clients: u32) -> SharedMemory {
        SharedMemory { port: self.shape(clients).atomic_port(), error: bit() }
    }

    /// Whether the words fit the port. If not, it refuses the design.
    pub(super) fn check(self, m: &Module) -> bool {
        let shape = self.shape(1);
        let address = self.address;
        if !shape.check(m) {
            return false;
        }
        let beat = u64::from(shape.beat_bytes());
        let end = u128::from(address) + u128::from(WORDS * beat);
        let fits = address.is_multiple_of(beat) && end <= 1 << self.address_bits;
        if !fits {
            let bits = self.address_bits;
            m.error(format!(
                "the address must be a multiple of {beat} with {WORDS} beats of room in {bits} bits, \
                 not {address:#x}"
            ));
        }
        fits
    }

    /// Joins the ports of `clients` to the memory. They look at the low `value_bits` of a word.
    #[named]
    pub(super) fn share(
        self,
        m: &Module,
        clients: &[Port],
        memory: SharedMemory,
        value_bits: u32,
    ) -> Knowledge {
        let merged = Interconnect::join(m, clients);
        let request = memory.port.request;
        let response = memory.port.response;
        let halted = m.reg(bit()).reset(0);
        let is_answer = response.valid & !response.data.error & !halted;
        m.when(response.valid & response.data.error, || halted.next(1));
        memory.error.drive(halted);

        // Each word takes two steps to clear: a write, and its answer.
        let clearing_step = m.reg(upto(2 * WORDS)).reset(0);
        let is_clear = clearing_step.msb();
        let step_ends = clearing_step.bit(0).mux(is_answer, request.ready);
        m.when(!is_clear & step_ends, || clearing_step.next(clearing_step + 1));
        let clear = write(clearing_step.bit(1), lit(0, 1)).with_id(lit(0, request.data.id.width()));
        let narrow: Request = is_clear.mux(merged.request.data, clear);

        let word = narrow.address.bit(2);
        let address = |word| lit(self.address_of(word), self.address_bits);
        let mut wide = narrow;
        wide.address = word.mux(address(1), address(0));
        wide.data = narrow.data.extend(self.data_bits);
        wide.strobe = lit(0b1111, self.data_bits / 8);
        request.data.drive(wide);
        request.valid.drive(is_clear.mux(merged.request.valid, !clearing_step.bit(0)));
        merged.request.ready.drive(request.ready & is_clear);
        let mut answer: Response = response.data;
        answer.data = answer.data.truncate(WORD_BITS);
        merged.response.data.drive(answer);
        merged.response.valid.drive(is_answer & is_clear);
        // Every client is ready for its answer.
        response.ready.drive(1);
        self.follow(m, clients, memory, clearing_step, value_bits)
    }

    /// Assumes no more of the memory than that it performs the requests in order. It may take any
    /// time over each, and the words may start as anything.
    #[named]
    fn follow(
        self,
        m: &Module,
        clients: &[Port],
        memory: SharedMemory,
        clearing_step: Sig,
        value_bits: u32,
    ) -> Knowledge {
        let request = memory.port.request;
        let response = memory.port.response;
        let is_clear = clearing_step.msb();
        let in_memory = m.reg(vec![bits(WORD_BITS); WORDS as usize]);
        let is_second = request.data.address.eq(self.address_of(1));
        let old = is_second.select(&in_memory);
        let operand = request.data.data.truncate(WORD_BITS);
        let atomic = request.data.atomic.expect("the port has atomics");
        let new = request.data.write.mux(operand, atomic.apply(m, old, operand));
        for (word, is_addressed) in in_memory.iter().zip([!is_second, is_second]) {
            word.enable(request.fire() & is_addressed).next(new);
        }

        let count = clients.len() as u32;
        let asker = request.fire().mux(request.data.id.to_one_hot(count), 0);
        let addressee = response.data.id.to_one_hot(count);
        let is_answer = response.valid & !response.data.error & !memory.error;
        let unanswered = m.reg(asker).reset(0);
        unanswered.next(unanswered & !is_answer.mux(addressee, 0) | asker);
        let writers = m.reg(asker);
        writers.next(writers & !asker | request.data.write.mux(asker, 0));
        let remember = |asks| m.delay(old.truncate(value_bits)).enable(asks);
        let found: Vec<_> = asker.chunks(1).into_iter().map(remember).collect();
        let is_right = response.data.data.truncate(value_bits).eq(response.data.id.select(&found));
        m.when(is_answer, || {
            m.assume("the memory answers only requests", (unanswered & addressee).any());
            m.assume(
                "the memory performs requests in order",
                (writers & addressee).any() | is_right,
            );
        });

        // A client that awaits an answer is the only kind that is ready for one.
        let awaiting = mask(clients, |port| port.response.ready);
        let clearing = clearing_step.bit(0).extend(count);
        let is_known = unanswered.eq(is_clear.mux(awaiting, clearing));
        m.assert("clients know of their requests", is_known & (is_clear | awaiting.eq(0)));
        let writing = mask(clients, |port| port.request.data.write);
        m.assert("clients know what they asked for", (awaiting & (writers ^ writing)).eq(0));
        let is_zero = |(number, word): (u64, &Sig)| clearing_step.le(2 * number) | word.eq(0);
        let are_zero = mask((0..).zip(&in_memory), is_zero).all();
        m.assert("the words are cleared first", clearing_step.eq(2 * WORDS) | !is_clear & are_zero);
        Knowledge { words: in_memory.iter().map(|&word| is_clear.mux(word, 0)).collect(), found }
    }
}

/// The address of the word that this bit selects, on a client's port.
fn word_address(word: Sig) -> Sig {
    cat([word, lit(0, 2)]).extend(CLIENT_PORT.address_bits)
}

/// A client's atomic operation on a word, or with [`AtomicOp::None`] its plain read.
pub(crate) fn atomic(op: AtomicOp, word: Sig, operand: Sig, compare: Sig) -> Request {
    let [operand, compare] = [operand, compare].map(|value| value.extend(WORD_BITS));
    CLIENT_PORT.atomic(op.lit(), word_address(word), operand, compare)
}

/// A client's plain read of a word.
pub(crate) fn read(word: Sig) -> Request {
    atomic(AtomicOp::None, word, lit(0, 1), lit(0, 1))
}

/// A client's plain write of a word.
pub(crate) fn write(word: Sig, value: Sig) -> Request {
    Request { write: lit(1, 1), ..atomic(AtomicOp::None, word, value, lit(0, 1)) }
}

/// Makes one request at a time while `asking`. Returns whether its answer comes in this cycle.
#[named]
pub(crate) fn ask(m: &Module, port: Port, asking: Sig) -> Sig {
    let sent = m.reg(bit()).reset(0);
    sent.next(sent.mux(!port.response.valid, port.request.fire()));
    port.request.valid.drive(asking & !sent);
    port.response.ready.drive(sent);
    m.assert("a client stays in its step until it is answered", asking | !sent);
    port.response.fire()
}
