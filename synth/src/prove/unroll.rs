//! A few steps of a model side by side, for induction.
//!
//! A memory is not spelt out: a read gives the latest write to its address, or else what any
//! other read found there. So its depth costs nothing.

use super::model::{Memory, Model, Write};
use super::query::Query;
use gatesmith_aig::Lit;
use gatesmith_aig::graph::constant;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    PowerUp,
    AnyState,
}

/// What each of the model's nodes became in each of `steps` steps.
pub(crate) fn unroll(
    model: &Model,
    query: &mut Query,
    start: Start,
    steps: usize,
) -> Vec<Vec<Lit>> {
    let inits =
        model.registers.iter().map(|register| register.init.filter(|_| start == Start::PowerUp));
    let mut registers: Vec<_> =
        inits.map(|init| init.map_or_else(|| query.input(), Lit::from)).collect();
    let mut histories: Vec<_> =
        model.memories.iter().map(|memory| History::new(memory, start)).collect();
    let step = |_| {
        let image = model.step(query, &registers, |query, memory, address| {
            histories[memory].read(query, address)
        });
        registers = model.registers.iter().map(|register| register.next.within(&image)).collect();
        for (history, memory) in histories.iter_mut().zip(&model.memories) {
            history.writes.extend(memory.writes.iter().map(|write| write.within(&image)));
        }
        image
    };
    (0..steps).map(step).collect()
}

struct History {
    width: usize,
    /// The addresses read so far, each with the word that it started with.
    first_words: Vec<(Vec<Lit>, Vec<Lit>)>,
    writes: Vec<Write>,
}

impl History {
    fn new(memory: &Memory, start: Start) -> Self {
        let is_known = start == Start::PowerUp || memory.writes.is_empty();
        let writes = memory.init.iter().filter(|_| is_known).map(|(&address, word)| Write {
            address: constant(address),
            enables: word.iter().map(|bit| bit.is_some().into()).collect(),
            data: word.iter().map(|bit| bit.unwrap_or(false).into()).collect(),
        });
        Self { width: memory.width, first_words: Vec::new(), writes: writes.collect() }
    }

    fn read(&mut self, query: &mut Query, address: &[Lit]) -> Vec<Lit> {
        let mut word: Vec<_> = (0..self.width).map(|_| query.input()).collect();
        for (known_address, known_word) in &self.first_words {
            let same = query.equal(known_address, address);
            for (bit, &known) in word.iter_mut().zip(known_word) {
                *bit = query.mux(same, known, *bit);
            }
        }
        self.first_words.push((address.to_vec(), word.clone()));
        self.writes.iter().for_each(|write| write.apply(query, address, &mut word));
        word
    }
}
