//! The banks as a direct-mapped cache of DRAM.
//!
//! A load that misses stops the whole fabric until its words have come, so the schedule holds
//! and the compiler need not know. Stores go through to DRAM, and into the banks if their line is there.

use gatesmith_dsl::prelude::*;

use super::banks::{Access, BanksIo, Store, bank};
use super::dram::{Dram, DramIo};
use super::read_ahead::LINE_WORDS;
use crate::alu::Fabric;
use crate::memory::Axi;

/// From a store to a load that sees it: the store looks its line up first.
pub(crate) const CACHED_STORE_CYCLES: u32 = 3;

#[derive(State, Clone, Copy)]
enum Phase {
    Flowing,
    /// The stores go first, since the line may hold their words.
    Choosing,
    Filling,
    /// The accesses that were held read again, since the banks have changed under them.
    Replaying,
}

/// What a place in the banks holds.
#[derive(Bundle, Clone, Copy)]
struct Tag {
    is_valid: Sig,
    high_bits: Sig,
}

/// What the ports share.
struct Cache<'a> {
    m: &'a Module,
    fabric: &'a Fabric,
    advances: Sig,
    replays: Sig,
    /// The lines that come, and the places that are emptied.
    tagging: Access,
}

/// An access on its way, a cycle after it was asked for.
struct Lookup {
    /// What the memories were given in that cycle, or again in a replay.
    asked: Access,
    held: Access,
    is_hit: Sig,
}

#[named]
pub(crate) fn cache(m: &Module, fabric: &Fabric, io: &BanksIo, memory: Axi) {
    let phase = m.state(Phase::Flowing);
    let advances = m.reg(bit()).reset(1);
    let dram = m.instance(&Dram { block_words: fabric.block_words() });
    memory.drive(dram.memory);
    let emptying = empty(m, fabric, io.forgets, dram.arriving.access);
    let tagging = emptying.is_valid.mux(emptying, dram.arriving.access);
    let cache = Cache { m, fabric, advances, replays: phase.is(Phase::Replaying), tagging };

    let written = cache.store(io.store, dram);
    let mut misses = Vec::new();
    let mut wanted = Vec::new();
    for (&load, result) in io.loads.iter().zip(&io.words) {
        let Lookup { asked, held, is_hit } = cache.look_up(load);
        let is_miss = held.is_valid & held.is_cached & !is_hit;
        // A load misses if a store is writing another address's word in its place, so it reads nothing.
        let difference = asked.address ^ written.access.address;
        let place_bits = fabric.memory_words.ilog2();
        let is_displaced = written.access.is_valid
            & difference.truncate(place_bits).eq(0)
            & difference.bits(place_bits..).any();
        let found =
            bank(m, fabric, written, Access { is_valid: asked.is_valid & !is_displaced, ..asked });
        let waiting = m.reg(held);
        waiting.is_valid.reset(0);
        let word = m.reg(found);
        let arriving = dram.arriving.access;
        m.when(advances, || {
            waiting.next(Access { is_valid: is_miss, ..held });
            word.next(found);
        })
        .elsewhen(
            waiting.is_valid & arriving.is_valid & arriving.address.eq(waiting.address),
            || {
                waiting.is_valid.next(0);
                word.next(dram.arriving.word);
            },
        );
        result.word.drive(word);
        result.is_valid.drive(m.delay(held.is_valid).enable(advances).reset(0));
        misses.push(is_miss);
        wanted.push(waiting);
    }

    let earlier = |later: Access, first: Access| first.is_valid.mux(first, later);
    let first = wanted.into_iter().rev().reduce(earlier).expect("there are read ports");
    let chooses = phase.is(Phase::Choosing) & dram.has_sent_all;
    dram.miss.drive(Access { is_valid: chooses & first.is_valid, ..first });
    m.each_state(phase, |now| match now {
        Phase::Flowing => m.on(misses.pack().any() | dram.is_crowded, || {
            advances.next(0);
            phase.next(Phase::Choosing);
        }),
        Phase::Choosing => m.on(chooses, || {
            phase.next(first.is_valid.mux::<Enum<_>>(Phase::Filling, Phase::Replaying));
        }),
        Phase::Filling => m.on(dram.is_last_word, || phase.next(Phase::Choosing)),
        Phase::Replaying => {
            advances.next(1);
            phase.next(Phase::Flowing);
        }
    });
    io.advances.drive(advances);
    io.is_settled.drive(dram.is_idle & !emptying.is_valid);
}

/// After `starts`, an access that is not cached to each line of the banks, shaped `like` another.
#[named]
fn empty(m: &Module, fabric: &Fabric, starts: Sig, like: Access) -> Access {
    let is_emptying = m.reg(bit()).reset(0);
    let line = m.reg(bits((fabric.memory_words / LINE_WORDS).ilog2()));
    line.next(starts.mux(0, line + is_emptying.extend(line.width())));
    is_emptying.next(starts | is_emptying & !line.all());
    let address = cat([line, lit(0, LINE_WORDS.ilog2())]).extend(like.address.width());
    Access { is_valid: is_emptying, is_cached: lit(0, 1), address }
}

impl Cache<'_> {
    #[named]
    fn look_up(&self, access: Access) -> Lookup {
        let m = self.m;
        let place_bits = self.fabric.memory_words.ilog2();
        let line = |access: Access| access.address.bits(LINE_WORDS.ilog2()..place_bits);
        let tag = |access: Access| Tag {
            is_valid: access.is_cached,
            high_bits: access.address.bits(place_bits..),
        };
        let held = m.delay(access).enable(self.advances);
        held.is_valid.reset(0);
        let fresh = Access { is_valid: access.is_valid & self.advances, ..access };
        let asked: Access = self.replays.mux(held, fresh);

        let tags = m.memory(tag(access), 1 << line(access).width());
        m.when(self.tagging.is_valid, || tags.write(line(self.tagging), tag(self.tagging)));
        let found =
            tags.read_sync_when(asked.is_valid & asked.is_cached, line(asked), Collision::Never);
        Lookup { asked, held, is_hit: found.equals(tag(held)) }
    }

    /// Sends cached stores to DRAM. Returns whatever is written to the banks.
    #[named]
    fn store(&self, store: Store, dram: DramIo) -> Store {
        let m = self.m;
        let Lookup { held, is_hit, .. } = self.look_up(store.access);
        let word = m.delay(store.word).enable(self.advances);
        let is_valid = held.is_valid & held.is_cached & self.advances;
        let leaving = m.delay(Store { access: Access { is_valid, ..held }, word });
        leaving.access.is_valid.reset(0);
        dram.store.drive(leaving);

        let updates = m.delay(is_valid & is_hit).reset(0);
        let is_direct = store.access.is_valid & !store.access.is_cached;
        let own: Store = updates.mux(leaving, store);
        let mut written: Store = dram.arriving.access.is_valid.mux(dram.arriving, own);
        written.access.is_valid = dram.arriving.access.is_valid | updates | is_direct;
        written
    }
}
