//! A cache of some buffers in the execute unit: direct-mapped, and written back.
//!
//! An access looks up its own tag a step ahead, and is granted its port only on a hit. Misses are
//! served one at a time, each in its turn, so the access that the others wait for always gets its
//! line. Only the lanes that were written go back, since a line may reach into another buffer.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph;

use super::on_chip::Words;
use super::ports::{Approach, Claim, arbitrate, chosen, is_taken};
use crate::memory::{Port, Request};

const LINES: u32 = graph::Memory::CACHE_LINES as u32;
const SLOT_BITS: u32 = LINES.ilog2();
const BEAT_BITS: u32 = graph::Memory::LINE_BEATS.ilog2();

/// What the unit has to do with a cache, besides its accesses.
#[derive(Clone, Copy)]
pub(crate) struct CacheIo {
    pub memory: Port,
    /// The kernel starts, and may find other data in its buffers.
    pub start: Sig,
    /// The kernel has ended.
    pub flush: Sig,
    /// These are wires for the cache to drive.
    pub is_clean: Sig,
    pub is_missing: Sig,
}

#[derive(Clone, Copy, State)]
enum Phase {
    Serving,
    /// It has chosen a slot, which an access may have written at the same edge.
    Choosing,
    Evicting,
    Asking,
    Filling,
}

pub(crate) struct Cache<'a> {
    m: &'a Module,
    words: Words<'a>,
    io: CacheIo,
    phase: Enum<Phase>,
    /// The number of the line in each slot.
    tags: Memory<Sig>,
    /// A bit for each slot.
    is_valid: Sig,
    is_dirty: Sig,
    /// What is being evicted and filled.
    slot: Sig,
    line: Sig,
    beat: Sig,
}

/// The higher bits count too, so that rows whose length is a power of two do not all meet.
fn slot_of(line: Sig) -> Sig {
    line.truncate(SLOT_BITS) ^ line.bits(SLOT_BITS..2 * SLOT_BITS)
}

impl<'a> Cache<'a> {
    #[named]
    pub(crate) fn new(m: &'a Module, words: Words<'a>, io: CacheIo) -> Self {
        let shape = io.memory.shape();
        let words = words.widened((shape.data_bits / 8).into());
        let line_bits = shape.address_bits - words.bytes.ilog2() - BEAT_BITS;
        let cache_phase = m.state(Phase::Serving);
        let tags = m.memory(bits(line_bits), LINES.into());
        let is_valid = m.reg(bits(LINES)).reset(0);
        let is_dirty = m.reg(bits(LINES)).reset(0);
        let slot = m.reg(bits(SLOT_BITS));
        let line = m.reg(bits(line_bits));
        let beat = m.reg(bits(BEAT_BITS + 1)).reset(0);
        Self { m, words, io, phase: cache_phase, tags, is_valid, is_dirty, slot, line, beat }
    }

    fn line_of(&self, address: Sig) -> Sig {
        let low = self.words.bytes.ilog2() + BEAT_BITS;
        address.bits(low..low + self.line.width())
    }

    /// The word of the RAM that an access has, if it hits.
    fn place_of(&self, claim: &Claim) -> Sig {
        let low = self.words.bytes.ilog2();
        let address = claim.inputs[0];
        cat([slot_of(self.line_of(address)), address.bits(low..low + BEAT_BITS)])
    }

    /// Whether an access is known to hit, and whether it is known to miss. Once a line has been
    /// replaced, one that stands waiting is looked up again.
    #[named]
    fn look_up(&self, claim: &Claim) -> (Sig, Sig) {
        let m = self.m;
        let Approach { address, arrives, has_arrived } = claim.approach.expect("it is cached");
        let is_known = m.reg(bit()).reset(0);
        let looks_again = has_arrived & !is_known;
        let sought = self.line_of(looks_again.mux(claim.inputs[0], address));
        let is_found = slot_of(sought).select(&self.is_valid.chunks(1))
            & self.tags.read_async(slot_of(sought)).eq(sought);
        let is_hit = m.delay(is_found).enable(looks_again | arrives);
        is_known.next(self.phase.is(Phase::Serving) & !(looks_again & arrives));
        (is_known & is_hit, is_known & !is_hit)
    }

    #[named]
    pub(crate) fn serve(&self, reads: &[Claim], writes: &[Claim]) {
        let Self { m, words, io, phase, .. } = *self;
        let is_serving = phase.is(Phase::Serving);
        let mut misses = Vec::new();
        for claims in [reads, writes] {
            arbitrate(claims, |claim| {
                let (hits, is_missed) = self.look_up(claim);
                misses.push((claim.wants & is_missed, self.line_of(claim.inputs[0])));
                hits & is_serving
            });
        }
        self.choose(&misses);

        let cached = m.memory(bits(words.bits), u64::from(LINES) << BEAT_BITS);
        let written = m.memory(bits(words.lanes()), cached.depth());
        let own_place = cat([self.slot, self.beat.truncate(BEAT_BITS)]);
        let place = |claims: &[Claim]| match claims {
            [] => own_place,
            _ => is_serving.mux(chosen(claims, |claim| self.place_of(claim)), own_place),
        };
        let evicts = m.wire(bit());
        let word =
            cached.read_sync_when(is_taken(reads) | evicts, place(reads), Collision::OldData);
        let lanes = written.read_sync_when(evicts, own_place, Collision::OldData);
        words.answer(reads, word, false);
        // A write is known late in its cycle, so its slot is marked in the next.
        let has_written = m.delay(is_taken(writes)).reset(0);
        let changed = place(writes);
        let written_slot = m.delay(changed.bits(BEAT_BITS..));
        let dirty = self.is_dirty | written_slot.to_one_hot(LINES) & has_written.repeat(LINES);
        self.is_dirty.next(dirty);
        let fills = self.move_lines(evicts, word, lanes, dirty);

        let all_lanes = !lit(0, words.lanes());
        let (data, mask) =
            if writes.is_empty() { (word, all_lanes) } else { words.written(writes) };
        let data: Sig = is_serving.mux(data, io.memory.response.data.data);
        let mask: Sig = is_serving.mux(mask, all_lanes);
        m.when(is_taken(writes) | fills, || {
            cached.write_masked(changed, data, mask);
            written.write_masked(changed, is_serving.repeat(words.lanes()), mask);
        });
        let is_clean = io.flush & is_serving & !self.is_dirty.any() & !has_written;
        io.is_clean.drive(m.delay(is_clean).reset(0));
        io.is_missing.drive(!is_serving);
    }

    /// Takes up the next of the `misses`, each with its line, or at the end a slot that is dirty.
    #[named]
    fn choose(&self, misses: &[(Sig, Sig)]) {
        let m = self.m;
        let (missing, lines): (Vec<Sig>, Vec<Sig>) = misses.iter().copied().unzip();
        let is_serving = self.phase.is(Phase::Serving);
        // A stage that misses stays as it is, so this may look a cycle late.
        let missing = m.delay(missing.pack() & is_serving.repeat(misses.len() as u32)).reset(0);
        let served = m.reg(missing).reset(0);
        let waiting = missing & !served;
        let next = waiting.any().mux::<Sig>(waiting, missing).lowest_one();
        let line = next.select_one_hot(&lines);
        let is_any_dirty = m.delay(self.is_dirty.any()).reset(0);
        let first_dirty = m.delay(self.is_dirty.lowest_one().one_hot_index());
        m.when(is_serving & missing.any(), || {
            served.next(waiting.any().mux::<Sig>(served, 0) | next);
            (self.line, self.slot).next((line, slot_of(line)));
            self.phase.next(Phase::Choosing);
        })
        .elsewhen(is_serving & self.io.flush & is_any_dirty, || {
            self.slot.next(first_dirty);
            self.phase.next(Phase::Choosing);
        });
    }

    /// Evicts the slot if it is among the `dirty`, and fills it unless the kernel has ended. It drives
    /// when it `evicts` a beat, whose `word` and written `lanes` come a cycle later. Returns when a
    /// beat is filled.
    #[named]
    fn move_lines(&self, evicts: Sig, word: Sig, lanes: Sig, dirty: Sig) -> Sig {
        let Self { m, words, io, phase, slot, line, beat, .. } = *self;
        let Port { request, response } = io.memory;
        let shape = io.memory.shape();
        let own_slot = slot.to_one_hot(LINES);
        let last_beat = (1u32 << BEAT_BITS) - 1;
        let address = |line: Sig, beat: Sig| cat([line, beat, lit(0, words.bytes.ilog2())]);

        let has_word = m.reg(bit()).reset(0);
        let sent_beat = m.delay(beat.truncate(BEAT_BITS)).enable(evicts);
        let old_line = m.delay(self.tags.read_async(slot));
        evicts.drive(phase.is(Phase::Evicting) & !beat.msb() & (!has_word | request.ready));
        has_word.next(evicts | has_word & !request.ready);
        let strobes: Vec<_> =
            lanes.chunks(1).into_iter().map(|lane| lane.repeat(words.lane_bytes as u32)).collect();
        let eviction = shape.write(address(old_line, sent_beat), !sent_beat, word, strobes.pack());
        let fetch = shape.read(address(line, lit(0, BEAT_BITS)), last_beat);
        request.valid.drive(has_word | phase.is(Phase::Asking));
        request.data.drive(has_word.mux(eviction, Request { data: word, ..fetch }));
        response.ready.drive(1);

        let fills = response.valid & !response.data.write;
        m.when(evicts | fills, || beat.next(beat + 1));
        m.each_state(phase, |now| match now {
            Phase::Serving => m.on(io.start, || self.is_valid.next(0)),
            Phase::Choosing => {
                self.is_valid.next(self.is_valid & !own_slot);
                self.is_dirty.next(dirty & !own_slot);
                phase.next(Phase::Asking);
                m.on((dirty & own_slot).any(), || phase.next(Phase::Evicting));
            }
            Phase::Evicting => m.on(beat.msb() & request.ready, || {
                beat.next(0);
                phase.next(Phase::Asking);
                m.on(io.flush, || phase.next(Phase::Serving));
            }),
            Phase::Asking => m.on(request.ready, || phase.next(Phase::Filling)),
            Phase::Filling => m.on(fills & beat.eq(last_beat), || {
                beat.next(0);
                self.tags.write(slot, line);
                self.is_valid.next(self.is_valid | own_slot);
                phase.next(Phase::Serving);
            }),
        });
        fills
    }
}
