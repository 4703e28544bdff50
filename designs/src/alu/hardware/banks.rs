//! The data memory: a copy for each read port, all written together.
//!
//! Copies cost block RAM, and save the logic of a crossbar. No two accesses ever conflict, so
//! every stride and every indirect subscript takes the same time.

use gatesmith_dsl::prelude::*;

use super::cache::cache;
use super::instruction::WORD_BITS;
use super::network::Source;
use crate::alu::Fabric;
use crate::memory::Axi;

#[derive(Bundle, Clone, Copy)]
pub(crate) struct Access {
    pub is_valid: Sig,
    /// The address is one of DRAM, for which the banks are a cache.
    pub is_cached: Sig,
    pub address: Sig,
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct Store {
    pub access: Access,
    pub word: Sig,
}

#[derive(Bundle, Clone)]
pub(crate) struct BanksIo {
    #[input]
    pub loads: Vec<Access>,
    #[input]
    pub store: Store,
    /// Empties the cache.
    #[input]
    pub forgets: Sig,
    /// Two cycles after each load.
    pub words: Vec<Source>,
    pub advances: Sig,
    /// The cache is not being emptied, and DRAM has every word that was stored.
    pub is_settled: Sig,
    pub memory: Option<Axi>,
}

pub(crate) struct Banks<'a> {
    pub fabric: &'a Fabric,
}

impl Design for Banks<'_> {
    type Io = BanksIo;

    fn about(&self) -> String {
        "A copy of the memory for each read port.".to_owned()
    }

    fn io(&self) -> BanksIo {
        let address = bits(self.fabric.address_bits());
        let access = Access { is_valid: bit(), is_cached: bit(), address };
        BanksIo {
            loads: vec![access; self.fabric.read_ports()],
            store: Store { access, word: bits(WORD_BITS) },
            forgets: bit(),
            words: vec![Source::shape(); self.fabric.read_ports()],
            advances: bit(),
            is_settled: bit(),
            memory: self.fabric.io().memory,
        }
    }

    #[named]
    fn build(&self, m: &Module, io: BanksIo) {
        if let Some(memory) = io.memory {
            return cache(m, self.fabric, &io, memory);
        }
        for (&load, result) in io.loads.iter().zip(&io.words) {
            result.word.drive(m.delay(bank(m, self.fabric, io.store, load)));
            result.is_valid.drive(m.delay(m.delay(load.is_valid).reset(0)).reset(0));
        }
        io.advances.drive(1);
        io.is_settled.drive(1);
    }
}

/// One copy. Returns the word that `load` asked for, a cycle later.
#[named]
pub(crate) fn bank(m: &Module, fabric: &Fabric, store: Store, load: Access) -> Sig {
    let place = |access: Access| access.address.truncate(fabric.memory_words.ilog2());
    let bank = m.memory(store.word, fabric.memory_words.into());
    m.when(store.access.is_valid, || bank.write(place(store.access), store.word));
    bank.read_sync_when(load.is_valid, place(load), Collision::Never)
}
