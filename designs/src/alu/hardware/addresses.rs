//! The units that follow the loops' counters: addresses, and the stepper's values.

use gatesmith_dsl::prelude::*;

use super::banks::{Access, Store};
use super::instruction::{AccessOrder, StepperOrder, StoreOrder, WORD_BITS};
use super::multiplier::product;
use super::network::{Beat, Network, Source};

/// The access that `order` asks for, two cycles after its issue.
#[named]
pub(crate) fn access(m: &Module, network: &Network, order: AccessOrder, is_cached: Sig) -> Access {
    let beat = network.beat;
    let width = order.offset.width();
    let base = network.inlet(m, order.inlet, width, None);
    let walked = beat.next(m, beat.next(m, order.stride) * beat.next(m, beat.pass.truncate(width)));
    let offset = beat.next(m, beat.next(m, order.offset));
    let is_valid = beat.next_flag(m, beat.next_flag(m, beat.grants(order.turn)));
    Access { is_valid, is_cached, address: base + offset + walked }
}

/// The same for a store.
#[named]
pub(crate) fn store(m: &Module, network: &Network, order: StoreOrder, is_cached: Sig) -> Store {
    let beat = network.beat;
    let mut access = access(m, network, order.access, is_cached);
    let is_last = beat.is_closing & order.access.turn.stage.eq(beat.first_stage);
    let is_due = beat.next(m, beat.next(m, is_last | !order.is_final));
    let is_conditional = beat.next(m, beat.next(m, order.is_conditional));
    let condition = network.inlet(m, order.condition, 1, None);
    access.is_valid = access.is_valid & is_due & (condition | !is_conditional);
    Store { access, word: network.inlet(m, order.word, WORD_BITS, None) }
}

/// Constants, and values that are affine in one of the loops' `counters` or in the pass.
#[named]
pub(crate) fn stepper(m: &Module, beat: Beat, order: StepperOrder, counters: &[Sig]) -> Source {
    let is_valid = (0..4).fold(beat.grants(order.turn), |earlier, _| beat.next_flag(m, earlier));
    let order = beat.next(m, order);
    let counter = order.counter.select(&[counters, &[beat.next(m, beat.pass)]].concat());
    let walked = product(m, beat, beat.next(m, counter), beat.next(m, order.factor));
    let offset = beat.next(m, beat.next(m, order.offset));
    Source { is_valid, word: beat.next(m, walked + offset) }
}
