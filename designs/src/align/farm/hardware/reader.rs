//! From a window of the memory to its letters.

use gatesmith_dsl::prelude::*;

use crate::align::farm::{ADDRESS_BITS, Farm};
use crate::memory::{Port, PortShape};
use crate::stream::{Fifo, Storage};

const BURST_BITS: u32 = 3;
/// The beats that may be asked for and not yet used, which hide the memory's latency.
const BEATS_AHEAD: u64 = 32;

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Span {
    /// Counted in letters.
    pub start: Sig,
    pub length: Sig,
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct ReaderIo {
    #[input]
    pub span: Stream<Span>,
    pub letter: Stream<Sig>,
    pub memory: Port,
}

pub(crate) struct Reader<'a> {
    pub farm: &'a Farm,
    pub length_bits: u32,
}

pub(crate) fn port_shape(farm: &Farm) -> PortShape {
    PortShape::new(ADDRESS_BITS, farm.bus_bits).with_len_bits(BURST_BITS)
}

impl Design for Reader<'_> {
    type Io = ReaderIo;

    fn about(&self) -> String {
        "Fetches windows of the memory ahead of their use, and gives a letter a cycle.".to_owned()
    }

    fn io(&self) -> ReaderIo {
        let start = self.farm.io().job.data.query_start;
        ReaderIo {
            span: Stream::of(Span { start, length: bits(self.length_bits) }),
            letter: Stream::of(bits(self.farm.aligner.widths.letter)),
            memory: port_shape(self.farm).port(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: ReaderIo) {
        let letter_bits = io.letter.data.width();
        let count = self.farm.letters_in_beat() as u32;
        let fifo = m.instance(&Fifo::new(count * letter_bits, BEATS_AHEAD).storage(Storage::Lut));
        let slots = io.memory.response.data.data.chunks(self.farm.slot_bits());
        let letters = Vec::from_iter(slots.iter().map(|slot| slot.truncate(letter_bits)));
        fifo.push.data.drive(letters.pack());
        fifo.push.valid.drive(io.memory.response.valid);
        io.memory.response.ready.drive(1);

        let [asked, awaited] = io.span.filter(|span| span.length.any()).fork();
        self.ask(m, io.memory, asked, fifo.pop.fire());
        let next = awaited.map(|span| (span.start.truncate(count.ilog2()), span.length)).stage();
        let letter = unpack(m, next, fifo.pop, letter_bits).stage();
        letter.feed(io.letter);
    }
}

impl Reader<'_> {
    /// Asks in bursts that end at multiples of the longest, and only for what there is room for.
    #[named]
    fn ask(&self, m: &Module, memory: Port, spans: Stream<Span>, frees_beat: Sig) {
        let shape = memory.shape();
        let shift = self.farm.letters_in_beat().ilog2();
        let Span { start, length } = spans.data;
        let last_letter = start.truncate(shift).widening_add(length - 1);
        let further = last_letter.bits(shift..);
        let beat = m.reg(start.bits(shift..));
        let remaining = m.reg(bits(further.width().max(BURST_BITS)));
        let is_asking = m.reg(bit()).reset(0);
        let promised = m.reg(upto(BEATS_AHEAD)).reset(0);

        let to_boundary = !beat.truncate(BURST_BITS);
        let is_last = remaining.le(to_boundary.extend(remaining.width()));
        let len = is_last.mux::<Sig>(remaining.truncate(BURST_BITS), to_boundary);
        let has_room = promised.le(BEATS_AHEAD - (1 << BURST_BITS));
        let burst = Stream::new((beat, len), is_asking & has_room);
        spans.ready.drive(!is_asking);
        m.when(spans.fire(), || {
            beat.next(start.bits(shift..));
            remaining.next(further.extend(remaining.width()));
            is_asking.next(1);
        })
        .elsewhen(burst.fire(), || {
            beat.next(cat([beat.bits(BURST_BITS..) + 1, lit(0, BURST_BITS)]));
            remaining.next(remaining - to_boundary.extend(remaining.width()) - 1);
            is_asking.next(!is_last);
        });
        let added = burst.fire().mux::<Sig>(len.extend(promised.width()) + 1, 0);
        promised.next(promised + added - frees_beat.extend(promised.width()));
        let request = burst.stage();
        request.map(|(beat, len)| shape.read(shape.address_of(beat), len)).feed(memory.request);
    }
}

/// For each of `spans`, so many letters from such a place in the next beat.
#[named]
fn unpack(m: &Module, spans: Stream<(Sig, Sig)>, beats: Stream<Sig>, width: u32) -> Stream<Sig> {
    let (place, remaining) = m.reg(spans.data);
    let is_busy = m.reg(bit()).reset(0);
    let is_last = remaining.eq(1);
    let letters = Stream::new(place.select(&beats.data.chunks(width)), is_busy & beats.valid);
    beats.ready.drive(letters.fire() & (is_last | place.all()));
    spans.ready.drive(!is_busy);
    m.when(spans.fire(), || {
        (place, remaining).next(spans.data);
        is_busy.next(1);
    })
    .elsewhen(letters.fire(), || {
        place.next(place + 1);
        remaining.next(remaining - 1);
        is_busy.next(!is_last);
    });
    letters
}
