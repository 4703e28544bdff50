//! A store's channel: from elements to bursts of writes.

use gatesmith_dsl::prelude::*;

use super::burst::{Burst, Numbered, compare, gather};
use super::link::{Geometry, LEN_BITS, Outlet};
use crate::memory::{Port, Request};
use crate::stream::{Fifo, FifoIo, Storage};

/// From this depth on, a FIFO's timing is the same at any.
const FEWEST_SLOTS: u32 = 3;

/// Merges stores to one word, and queues the words until their burst is whole.
pub(crate) struct StoreChannel {
    pub geometry: Geometry,
    /// The parts of an element, each of which has its own enable.
    pub parts: u32,
}

#[derive(Clone, Copy, Bundle)]
pub(crate) struct StoreChannelIo {
    /// How many of its entries it may use.
    #[input]
    pub limit: Sig,
    /// Hands over all that it holds, and takes no more until then.
    #[input]
    pub flush: Sig,
    /// The memory has taken every store so far.
    pub is_empty: Sig,
    #[flip]
    pub access: Outlet,
    pub memory: Port,
}

#[derive(Clone, Copy, Bundle)]
struct Word {
    data: Sig,
    /// A bit for each part of each lane, if that is stored.
    lanes: Sig,
}

impl StoreChannel {
    fn slots(&self) -> u64 {
        self.geometry.depth.max(FEWEST_SLOTS).into()
    }

    fn part_bits(&self) -> u32 {
        self.geometry.element_bits / self.parts
    }

    /// One that is alone is known to be set.
    fn enables(&self, given: Sig) -> Sig {
        if self.parts == 1 { lit(1, 1) } else { given }
    }

    fn word_shape(&self) -> Word {
        let Geometry { word_bits, element_bits, .. } = self.geometry;
        Word { data: bits(word_bits), lanes: bits(word_bits / element_bits * self.parts) }
    }

    fn burst_shape(&self) -> Burst {
        Burst { first: bits(self.geometry.number_bits()), len: bits(LEN_BITS) }
    }

    /// The bits that its queues hold.
    pub(crate) fn storage_bits(&self) -> u64 {
        self.slots() * u64::from(self.word_shape().total_width() + self.burst_shape().total_width())
    }

    /// The words with their numbers, and whether any store is still short of those.
    #[named]
    fn merge(&self, m: &Module, io: StoreChannelIo) -> (Stream<(Word, Numbered)>, Sig) {
        let geometry = self.geometry;
        let given = io.access.messages;
        let enabled = Stream::new(
            (
                geometry.split(given.data.address),
                (given.data.data, self.enables(given.data.enable)),
            ),
            given.fire() & given.data.enable.any(),
        );
        let mut is_flushing = io.flush & !io.is_empty;
        let mut taken = enabled;
        // A whole pipeline follows `ready`, which at a tight clock must come from registers.
        if geometry.pace.is_tight {
            is_flushing = m.delay(is_flushing).reset(0);
            taken = enabled.skid();
        }
        given.ready.drive(enabled.ready & !is_flushing);
        let staged = taken.stage();
        let ((number, lane), element) = staged.data;
        let compared = compare(m, geometry, number, staged.fire());
        let store = geometry.pace.relay(staged.map(|_| (compared, lane, element)));
        let ((number, is_same), lane, element) = store.data;

        let is_open = m.reg(bit()).reset(0);
        let word = m.reg(self.word_shape());
        let word_number = m.reg(number);
        let joins = is_open & is_same;
        let closed =
            Stream::new((word, word_number), is_open & store.valid.mux::<Sig>(!joins, io.flush));
        let starts_anew = !is_open | closed.fire();
        store.ready.drive(!is_open | is_same | closed.ready);
        m.when(starts_anew, || {
            is_open.next(store.valid);
            word_number.next(number);
            word.lanes.next(0);
        });
        let (element, enables) = element;
        let parts = element.chunks(self.part_bits());
        for (index, held) in (0..).zip(word.data.chunks(self.part_bits())) {
            let part = index % self.parts;
            m.when(store.fire() & lane.eq(index / self.parts) & enables.bit(part), || {
                (held, word.lanes.bit(index)).next((parts[part as usize], lit(1, 1)))
            });
        }
        (closed, is_open | store.valid | staged.valid)
    }

    /// Returns whether it holds a word that has left its queue.
    #[named]
    fn write(&self, m: &Module, io: StoreChannelIo, words: FifoIo, bursts: FifoIo) -> Sig {
        let geometry = self.geometry;
        let words = geometry.pace.stage(words.pop);
        let bursts = geometry.pace.stage(bursts.pop);
        let word = self.word_shape().unpack(words.data);
        let burst = self.burst_shape().unpack(bursts.data);
        let request = io.memory.request;
        let sent = m.reg(burst.len).reset(0);
        let is_last = sent.eq(burst.len);
        sent.enable(request.fire()).next(is_last.mux(0, sent + 1));
        words.ready.drive(request.fire());
        bursts.ready.drive(request.fire() & is_last);

        let (page, place) = geometry.page_and_place(burst.first);
        let address = geometry.address_of(cat([page, place + sent.extend(place.width())]));
        let bytes = word.lanes.chunks(1).into_iter().map(|part| part.repeat(self.part_bits() / 8));
        let bytes = bytes.collect::<Vec<_>>().pack();
        request.valid.drive(words.valid & bursts.valid);
        request.data.drive(if geometry.has_whole_beats() {
            geometry.port.write(address, burst.len - sent, word.data, bytes)
        } else {
            let whole = geometry.port.write_value(address, word.data);
            let own = bytes.repeat(whole.strobe.width() / bytes.width());
            Request {
                strobe: if self.parts == 1 { whole.strobe } else { whole.strobe & own },
                ..whole
            }
        });
        io.memory.response.ready.drive(1);
        words.valid
    }
}

impl Design for StoreChannel {
    type Io = StoreChannelIo;

    fn io(&self) -> StoreChannelIo {
        StoreChannelIo {
            limit: upto(self.slots()),
            flush: bit(),
            is_empty: bit(),
            access: Outlet::for_store(self.parts, self.geometry.element_bits),
            memory: self.geometry.port.port(),
        }
    }

    fn about(&self) -> String {
        let Geometry { depth, word_bits, element_bits, .. } = self.geometry;
        format!(
            "Stores elements of {element_bits} bits, up to {depth} words of {word_bits} behind."
        )
    }

    #[named]
    fn build(&self, m: &Module, io: StoreChannelIo) {
        let fifo = |width| Fifo::new(width, self.slots()).storage(Storage::Block);
        let words = m.instance(&fifo(self.word_shape().total_width()).with_level());
        let bursts = m.instance(&fifo(self.burst_shape().total_width()));
        let level = words.level.expect("it was asked for");
        let (merged, is_merging) = self.merge(m, io);
        let has_room = level.ne(io.limit);
        let (merged_word, merged_number) = merged.data;
        let numbers = Stream::new(merged_number, merged.valid & has_room);
        merged.ready.drive(has_room & numbers.ready);
        words.push.data.drive(merged_word.pack());
        words.push.valid.drive(merged.fire());
        m.assert("a word within the limit has room", !has_room | words.push.ready);

        // Half of the entries fill while the others leave.
        let most = self.geometry.longest_burst();
        let longest =
            (io.limit.extend(16) >> 1u32).max(1).min(most).truncate(upto(most.into()).width());
        let pace = self.geometry.pace;
        let ended = gather(m, pace, numbers, longest, lit(1, 1), |_| io.flush & !is_merging);
        ended.map(|burst| burst.pack()).feed(bursts.push);
        let is_writing = self.write(m, io, words, bursts);
        let mut is_empty = !is_merging & level.eq(0) & !is_writing;
        if pace.is_tight {
            let given = io.access.messages;
            is_empty = m.delay(is_empty & !(given.fire() & given.data.enable.any())).reset(1);
        }
        io.is_empty.drive(is_empty);
    }
}
