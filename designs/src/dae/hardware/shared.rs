//! The channel of an access to a buffer that compute units share.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::{self, Shared};

use super::link::{Message, Outlet};
use crate::memory::{AtomicOp, Port, PortShape, Request, WORD_BITS};
use crate::stream::{Fifo, Storage};

/// From this depth on, a FIFO's timing is the same at any.
const FEWEST_SLOTS: u32 = 2;

/// Makes a request of each access, with no merging and no memory of earlier ones.
///
/// A store is done once the port has taken it, since requests take effect in that order.
pub(crate) struct SharedChannel {
    pub access: Shared,
    pub element_bits: u32,
    /// Its ids say where in its beat an element is.
    pub port: PortShape,
    pub depth: u32,
}

#[derive(Clone, Copy, Bundle)]
pub(crate) struct SharedChannelIo {
    /// How many of its entries it may use.
    #[input]
    pub limit: Sig,
    #[flip]
    pub access: Outlet,
    /// One for each access, in their order. That of a store has no bits.
    pub answers: Stream<Sig>,
    pub memory: Port,
}

fn operation(atomic: graph::Atomic) -> AtomicOp {
    use graph::Atomic::*;
    match atomic {
        Exchange => AtomicOp::Exchange,
        CompareExchange => AtomicOp::CompareSwap,
        Add => AtomicOp::Add,
        Min { signed: true } => AtomicOp::Min,
        Min { signed: false } => AtomicOp::MinUnsigned,
        Max { signed: true } => AtomicOp::Max,
        Max { signed: false } => AtomicOp::MaxUnsigned,
        And => AtomicOp::And,
        Or => AtomicOp::Or,
        Xor => AtomicOp::Xor,
    }
}

impl SharedChannel {
    fn slots(&self) -> u64 {
        self.depth.max(FEWEST_SLOTS).into()
    }

    fn answer_bits(&self) -> u32 {
        if self.access == Shared::Store { 0 } else { self.element_bits }
    }

    fn operands(&self) -> u32 {
        match self.access {
            Shared::Load => 0,
            Shared::Update(graph::Atomic::CompareExchange) => 2,
            _ => 1,
        }
    }

    /// The bits that its queues hold.
    pub(crate) fn storage_bits(&self) -> u64 {
        self.slots() * u64::from(1 + self.answer_bits())
    }

    fn request(&self, Message { address, data, .. }: Message) -> Request {
        let port = self.port;
        let address = address.truncate(port.address_bits);
        let plain = |request: Request| request.with_atomic(AtomicOp::None.lit(), lit(0, WORD_BITS));
        let request = match self.access {
            Shared::Update(atomic) => {
                let compare = data.bits(WORD_BITS..).extend(WORD_BITS);
                port.atomic(operation(atomic).lit(), address, data.truncate(WORD_BITS), compare)
            }
            Shared::Store => plain(port.write_value(address, data)),
            _ => plain(port.read(address, 0)),
        };
        request.with_id(address.truncate(port.id_bits))
    }
}

impl Design for SharedChannel {
    type Io = SharedChannelIo;

    fn io(&self) -> SharedChannelIo {
        SharedChannelIo {
            limit: upto(self.slots()),
            access: Outlet::for_store(1, self.operands() * self.element_bits),
            answers: Stream::of(bits(self.answer_bits())),
            memory: self.port.atomic_port(),
        }
    }

    fn about(&self) -> String {
        format!("Has up to {} accesses to a shared buffer under way.", self.depth)
    }

    #[named]
    fn build(&self, m: &Module, io: SharedChannelIo) {
        let fifo = |width| Fifo::new(width, self.slots()).storage(Storage::Lut);
        // For each access, whether the memory's answer is needed.
        let awaited = m.instance(&fifo(1).with_level());
        let has_room = awaited.level.expect("it was asked for").ne(io.limit);
        let given = io.access.messages.stage().skid();
        let Port { request, response } = io.memory;
        request.valid.drive(given.valid & given.data.enable & has_room);
        request.data.drive(self.request(given.data));
        given.ready.drive(has_room & (request.ready | !given.data.enable));
        awaited.push.valid.drive(given.fire());
        awaited.push.data.drive(given.data.enable & lit(self.answer_bits() > 0, 1));

        let loaded = m.instance(&fifo(self.answer_bits()));
        let element = self.port.value_at(response.data.id, self.element_bits, response.data.data);
        loaded.push.valid.drive(response.valid & !response.data.write);
        loaded.push.data.drive(element.truncate(self.answer_bits()));
        response.ready.drive(1);

        io.answers.valid.drive(awaited.pop.valid & (loaded.pop.valid | !awaited.pop.data));
        io.answers.data.drive(loaded.pop.data);
        awaited.pop.ready.drive(io.answers.fire());
        loaded.pop.ready.drive(io.answers.fire() & awaited.pop.data);
    }
}
