//! A cell: a place on the network, lent to the operator that its role names.

use gatesmith_dsl::prelude::*;

use super::adder::{Controls, adder};
use super::divider::Divider;
use super::instruction::{CellOrder, Role, WORD_BITS};
use super::multiplier::product;
use super::network::{Network, Source};
use crate::alu::Fabric;

#[derive(Bundle, Clone)]
pub(crate) struct CellIo {
    #[input]
    pub network: Network,
    #[input]
    pub order: CellOrder,
    #[input]
    pub role: Enum<Role>,
    pub result: Source,
    /// Three cycles after its order was issued.
    pub is_faulty: Sig,
}

pub(crate) struct Cell<'a> {
    pub fabric: &'a Fabric,
    pub shifts: bool,
    pub divides: bool,
}

impl Design for Cell<'_> {
    type Io = CellIo;

    fn about(&self) -> String {
        "Three inlets, and the operators that take turns at them. Each starts one a cycle.".into()
    }

    fn io(&self) -> CellIo {
        CellIo {
            network: Network::shape(self.fabric),
            order: CellOrder::shape(self.fabric),
            role: Role::shape(),
            result: Source::shape(),
            is_faulty: bit(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: CellIo) {
        let beat = io.network.beat;
        let acts = beat.next_flag(m, beat.next_flag(m, beat.grants(io.order.turn)));
        let function = beat.next(m, io.order.function);
        let acts_as = |role| acts & io.role.is(role);

        let sum = m.wire(Source::shape());
        let [left, right, condition] = io.order.inlets;
        let left = io.network.inlet(m, left, WORD_BITS, Some(sum));
        let right = io.network.inlet(m, right, WORD_BITS, Some(sum));
        let condition = io.network.inlet(m, condition, 1, Some(sum));
        let added =
            adder(beat.next(m, Controls::of(function)), self.shifts, left, right, condition);
        sum.drive(Source { is_valid: acts_as(Role::Adder), word: added.word });

        let mut result = sum;
        let mut is_faulty = sum.is_valid & added.is_outside;
        if self.fabric.multiplies() {
            let is_valid = beat.next_flag(m, acts_as(Role::Multiplier));
            let word = product(m, beat, left, right);
            result = io.role.is(Role::Multiplier).mux(Source { is_valid, word }, result);
        }
        if self.divides {
            let divider = m.instance(&Divider);
            divider.beat.drive(beat);
            divider.function.drive(beat.next(m, function));
            divider.dividend.drive(Source { is_valid: acts_as(Role::Divider), word: left });
            divider.divisor.drive(right);
            result = io.role.is(Role::Divider).mux(divider.result, result);
            is_faulty |= acts_as(Role::Divider) & right.eq(0);
        }
        io.result.is_valid.drive(beat.next_flag(m, result.is_valid));
        io.result.word.drive(beat.next(m, result.word));
        io.is_faulty.drive(beat.next_flag(m, is_faulty));
    }
}
