//! A model as latches that start low, for searches from power-up.

use super::model::{Memory, Model};
use super::query::{Leaf, Query};
use gatesmith_aig::Lit;
use gatesmith_aig::graph::constant;

/// A larger memory is left out, and a read of it gives an unknown word.
const MOST_MEMORY_BITS: u64 = 1 << 17;

pub(crate) struct Machine {
    pub query: Query,
    /// What each of the model's nodes became.
    pub image: Vec<Lit>,
    /// The assumptions have held in every step up to and including this one.
    pub allowed: Lit,
}

/// One bit of state.
struct Cell {
    latch: Lit,
    is_inverted: bool,
    value: Lit,
}

impl Cell {
    fn new(query: &mut Query, started: Lit, init: Option<bool>) -> Self {
        let latch = query.latch();
        let value = match init {
            Some(false) => latch,
            Some(true) => !latch,
            None => {
                let any = query.input();
                query.mux(started, latch, any)
            }
        };
        Self { latch, is_inverted: init == Some(true), value }
    }

    fn feed(&self, query: &mut Query, next: Lit) {
        query.feed(self.latch, if self.is_inverted { !next } else { next });
    }
}

struct Word {
    address: Vec<Lit>,
    cells: Vec<Cell>,
}

impl Machine {
    /// `assumed` is the model's signal that must be high in every step.
    pub(crate) fn new(model: &Model, assumed: Lit) -> Self {
        let mut query = Query::default();
        let started = query.latch();
        let strayed = query.latch();
        query.feed(started, Lit::TRUE);
        let registers: Vec<_> = model
            .registers
            .iter()
            .map(|register| Cell::new(&mut query, started, register.init))
            .collect();
        let memories: Vec<_> =
            model.memories.iter().map(|memory| spell_out(&mut query, started, memory)).collect();

        let image = model.step(&mut query, &values(&registers), |query, memory, address| {
            let width = model.memories[memory].width;
            match &memories[memory] {
                Some(words) => select(query, words, width, address),
                None => (0..width).map(|_| query.leaf(Leaf::Unknown)).collect(),
            }
        });
        for (cell, register) in registers.iter().zip(&model.registers) {
            cell.feed(&mut query, register.next.within(&image));
        }
        for (words, memory) in memories.iter().zip(&model.memories) {
            let writes: Vec<_> = memory.writes.iter().map(|write| write.within(&image)).collect();
            for Word { address, cells } in words.iter().flatten() {
                let mut next = values(cells);
                for write in &writes {
                    write.apply(&mut query, address, &mut next);
                }
                for (cell, next) in cells.iter().zip(next) {
                    cell.feed(&mut query, next);
                }
            }
        }
        let allowed = query.and(!strayed, assumed.within(&image));
        query.feed(strayed, !allowed);
        Self { query, image, allowed }
    }
}

fn values(cells: &[Cell]) -> Vec<Lit> {
    cells.iter().map(|cell| cell.value).collect()
}

fn spell_out(query: &mut Query, started: Lit, memory: &Memory) -> Option<Vec<Word>> {
    let bits = (memory.addresses.end - memory.addresses.start) * memory.width as u64;
    let word = |address| {
        let init = |bit: usize| memory.init.get(&address).and_then(|word| word[bit]);
        let cells = (0..memory.width).map(|bit| Cell::new(query, started, init(bit))).collect();
        Word { address: constant(address), cells }
    };
    (bits <= MOST_MEMORY_BITS).then(|| memory.addresses.clone().map(word).collect())
}

fn select(query: &mut Query, words: &[Word], width: usize, address: &[Lit]) -> Vec<Lit> {
    let mut selected = vec![Lit::FALSE; width];
    for word in words {
        let hit = query.equal(&word.address, address);
        for (bit, cell) in selected.iter_mut().zip(&word.cells) {
            let term = query.and(hit, cell.value);
            *bit = query.or(*bit, term);
        }
    }
    selected
}
