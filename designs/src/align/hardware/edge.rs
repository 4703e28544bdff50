//! What a cell tells its neighbours, and how gaps go on from it.

use gatesmith_dsl::prelude::*;

use super::costs::{Costs, excess};
use crate::align::Aligner;

/// What a cell tells its neighbour below, or to its right.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Edge {
    /// The cell less the neighbour's diagonal cell, raised by the gap-open penalty.
    pub step: Sig,
    #[port(prefix = "")]
    pub gap: OpenGap,
}

/// A gap of this cell's that the neighbour can extend. Zeros stand for none.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct OpenGap {
    /// What the neighbour gains by that, over opening one.
    pub discount: Sig,
    pub long: Option<OpenLongGap>,
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct OpenLongGap {
    /// The same among gaps at the price of a long one.
    pub discount: Sig,
    /// That price is what gives the other `discount`.
    pub leads: Sig,
}

impl Edge {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        let widths = aligner.widths;
        let long = OpenLongGap { discount: bits(widths.long_discount), leads: bit() };
        let long = aligner.has_long_gaps.then_some(long);
        Self { step: bits(widths.step), gap: OpenGap { discount: bits(widths.discount), long } }
    }

    /// One with no open gap.
    pub(crate) fn of_border(aligner: &Aligner, step: Sig) -> Self {
        let shape = Self::shape(aligner).gap;
        Self { step, gap: shape.unpack(lit(0, shape.total_width())) }
    }

    /// The neighbour's raised score by way of a gap.
    pub(crate) fn by_gap(self) -> Sig {
        self.step + self.gap.discount.extend(self.step.width())
    }

    /// What is left of the gap after the neighbour, whose `best` way in it may fall short of.
    #[named]
    pub(crate) fn carry_on(self, best: Sig, costs: Costs) -> OpenGap {
        let width = self.gap.discount.width();
        let Some((gap, long_costs)) = self.gap.long.zip(costs.long) else {
            let discount = excess(self.by_gap().widening_add(costs.discount), best);
            return OpenGap { discount: discount.truncate(width), long: None };
        };
        let usual = self.gap.discount.widening_add(costs.discount);
        let long = gap.discount.widening_add(long_costs.discount);
        let surcharged = excess(long, long_costs.surcharge).truncate(usual.width());
        let leads = surcharged.gt(usual);
        let left_over = |gain: Sig| excess(self.step.widening_add(gain), best);
        let discount = left_over(leads.mux(surcharged, usual)).truncate(width);
        let long = OpenLongGap { discount: left_over(long).truncate(gap.discount.width()), leads };
        OpenGap { discount, long: Some(long) }
    }
}

impl OpenGap {
    /// For the traceback: whether it is extended, and whether at the price of a long one. If the
    /// first is low, the second says whether a gap that already has that price is extended.
    pub(crate) fn flags(self) -> (Sig, Sig) {
        let extends = self.discount.any();
        let is_long = |long: OpenLongGap| extends.mux::<Sig>(long.leads, long.discount.any());
        (extends, self.long.map_or(lit(0, 1), is_long))
    }
}
