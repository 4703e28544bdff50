//! The cache's traffic with DRAM: bursts in, and single words out.

use gatesmith_dsl::prelude::*;

use super::banks::{Access, Store};
use super::instruction::WORD_BITS;
use super::ports::Command;
use super::read_ahead::read_ahead;
use crate::memory::{Axi, AxiManager, PortShape, Request, Tailoring};
use crate::stream::StreamExt;

pub(crate) const DRAM_ADDRESS_BITS: u32 = 32;
const QUEUED_STORES: u64 = 16;
/// More than the stores that still come once the queue is called crowded.
const SPARE_PLACES: u64 = 6;
const UNDER_WAY: u32 = 32;

#[derive(Bundle, Clone, Copy)]
pub(crate) struct DramIo {
    #[input]
    pub store: Store,
    /// Asks for the line of an address, once all stores are sent.
    #[input]
    pub miss: Access,
    /// Each word of that line, and of any that are read ahead.
    pub arriving: Store,
    pub is_last_word: Sig,
    pub is_crowded: Sig,
    pub has_sent_all: Sig,
    /// Every store has been answered, too.
    pub is_idle: Sig,
    pub memory: Axi,
}

/// A store of `word`, or a fetch.
#[derive(Bundle, Clone, Copy)]
struct Errand {
    is_store: Sig,
    address: Sig,
    word: Sig,
    len: Sig,
}

pub(crate) struct Dram {
    pub block_words: u32,
}

impl Design for Dram {
    type Io = DramIo;

    fn about(&self) -> String {
        format!(
            "Reads up to {} words at a time, and writes single ones, in order.",
            self.block_words
        )
    }

    fn io(&self) -> DramIo {
        let address = bits(Command::ADDRESS_BITS);
        let access = Access { is_valid: bit(), is_cached: bit(), address };
        let store = Store { access, word: bits(WORD_BITS) };
        DramIo {
            store,
            miss: access,
            arriving: store,
            is_last_word: bit(),
            is_crowded: bit(),
            has_sent_all: bit(),
            is_idle: bit(),
            memory: Axi::of(DRAM_ADDRESS_BITS, WORD_BITS),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: DramIo) {
        let shape =
            PortShape::new(DRAM_ADDRESS_BITS, WORD_BITS).with_len_bits(self.block_words.ilog2());
        let tailoring = Tailoring { keeps_to_pages: true, is_unordered: false, is_pipelined: true };
        let manager = m.instance(&AxiManager::new(shape).in_flight(UNDER_WAY).tailored(tailoring));
        // The accelerator checks a burst's bounds as it takes it, which needs most of a cycle.
        let Axi { ar, aw, .. } = manager.axi;
        io.memory.drive(Axi { ar: ar.skid().stage(), aw: aw.skid().stage(), ..manager.axi });

        let address = m.reg(io.miss.address).reset(0);
        let fetch = read_ahead(m, self.block_words, io.miss, address);
        let stores = io.store.access.is_valid;
        let errand = Errand {
            is_store: stores,
            address: stores.mux(io.store.access.address, fetch.address),
            word: io.store.word,
            len: fetch.len,
        };
        let errands = Stream::new(errand, stores | fetch.is_valid);
        let request = |Errand { is_store, address, word, len }| -> Request {
            let bytes = cat([address, lit(0, 2)]).extend(DRAM_ADDRESS_BITS);
            is_store.mux(shape.write_value(bytes, word), shape.read(bytes, len))
        };
        let requests = manager.client.request;
        errands.fifo(m, QUEUED_STORES).map(request).stage().feed(requests);
        m.assert("the queue has room", !errands.valid | errands.ready);

        // No result may come of words that were not moved, so an error stops the fabric.
        let response = manager.client.response;
        response.ready.drive(1);
        let fails = response.valid & response.data.error;
        let has_failed = m.reg(bit()).reset(0);
        has_failed.next(has_failed | fails);
        m.assume("the memory holds every variable", !fails);
        let answers = response.valid & !fails & !has_failed;

        let arrives = m.delay(answers & !response.data.write).reset(0);
        m.when(fetch.is_valid, || address.next(fetch.address))
            .elsewhen(arrives, || address.next(address + 1));
        let access = Access { is_valid: arrives, is_cached: lit(1, 1), address };
        io.arriving.drive(Store { access, word: m.delay(response.data.data) });
        io.is_last_word.drive(arrives & m.delay(response.data.last));

        let queued = count(m, errands.valid, requests.fire());
        let unanswered = count(m, stores, answers & response.data.write);
        io.is_crowded.drive(m.delay(queued.ge(QUEUED_STORES - SPARE_PLACES)).reset(0));
        io.has_sent_all.drive(queued.eq(0) & !stores);
        io.is_idle.drive(unanswered.eq(0));
    }
}

/// How many have come and not gone.
#[named]
fn count(m: &Module, comes: Sig, goes: Sig) -> Sig {
    let count = m.reg(upto(2 * (QUEUED_STORES + u64::from(UNDER_WAY)))).reset(0);
    count.next(count + comes.extend(count.width()) - goes.extend(count.width()));
    count
}
