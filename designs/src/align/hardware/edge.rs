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
        let usual = self.by_gap().widening_add(costs.discount);
        let Some((gap, costs)) = self.gap.long.zip(costs.long) else {
            return OpenGap { discount: excess(usual, best).truncate(width), long: None };
        };
        let reach = self.step.widening_add(gap.discount).widening_add(costs.discount);
        let long = excess(reach, costs.surcharge);
        let leads = long.gt(usual.extend(long.width()));
        let better = leads.mux::<Sig>(long.truncate(usual.width()), usual);
        let discount = excess(reach, best).truncate(gap.discount.width());
        let long = Some(OpenLongGap { discount, leads });
        OpenGap { discount: excess(better, best).truncate(width), long }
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
