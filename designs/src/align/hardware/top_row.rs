//! The row above the first PE: the matrix's border, or the last row of the pass before.

use gatesmith_dsl::prelude::*;

use super::collector::Cell;
use super::costs::Shared;
use super::edge::Edge;
use super::feeder::{Issue, Pass};
use super::pe::{Height, Link};
use super::{FreeEnds, ends};
use crate::align::Aligner;

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct TopRowIo {
    #[input]
    #[port(prefix = "")]
    pub shared: Shared,
    #[input]
    pub issue: Issue,
    #[input]
    pub is_first_pass: Sig,
    #[input]
    pub mode: Option<FreeEnds>,
    /// The depth at which a later pass's header starts.
    #[input]
    pub base: Option<Signed>,
    /// What leaves the last PE.
    #[input]
    pub last_row: Option<Cell>,
    pub below: Link,
}

pub(crate) struct TopRow<'a> {
    pub aligner: &'a Aligner,
}

impl Design for TopRow<'_> {
    type Io = TopRowIo;

    fn about(&self) -> String {
        "The row above the first PE: the matrix's border, or the last row of the pass before."
            .to_owned()
    }

    fn io(&self) -> TopRowIo {
        TopRowIo {
            shared: Shared::shape(self.aligner),
            issue: Issue::shape(self.aligner),
            is_first_pass: bit(),
            mode: Pass::shape(self.aligner).mode,
            base: ends::base_shape(self.aligner),
            last_row: Cell::shape(self.aligner),
            below: Link::shape(self.aligner),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: TopRowIo) {
        let advance = io.shared.advance;
        let costs = io.shared.costs(self.aligner);
        let issue = io.issue;
        let early_header = m.delay(issue.header).enable(advance).reset(0);
        let header = m.delay(early_header).enable(advance).reset(0);
        let after_header = m.delay(header).enable(advance);
        let fresh_letter = m.delay(issue.letter).enable(advance);
        let is_beyond = m.delay(issue.is_beyond).enable(advance);
        let early_outside = m.delay(is_beyond).enable(advance);
        let outside = m.delay(early_outside).enable(advance);
        let is_free = FreeEnds::given_or_fixed(io.mode, self.aligner).start.target;
        let step = is_free.mux::<Sig>(costs.open, costs.ramp(m, header, advance));
        let step = is_beyond.map_or(step, |is_beyond| is_beyond.mux(0, step));
        let border = (fresh_letter, Edge::of_border(self.aligner, step));

        // The target's letters are kept too, so that further passes need no input.
        let (early_letter, early_edge) = io.last_row.map_or(border, |cell| {
            let kept = m.memory(border, self.aligner.max_target.into()).unguarded();
            let address = |index: Sig| index.truncate(kept.address_shape().width());
            m.when(advance & cell.valid, || {
                kept.write(cell.index, (cell.letter, cell.edge));
            });
            let reads = advance & issue.valid & !issue.header & !io.is_first_pass;
            let recalled = kept.read_sync_when(reads, address(issue.column - 1), Collision::Never);
            io.is_first_pass.mux(border, recalled)
        });
        // A block RAM's output is slow, so it goes straight to registers.
        let letter = m.delay(early_letter).enable(advance);
        let staged_edge = m.delay(early_edge).enable(advance);
        let edge = m.delay(staged_edge).enable(advance);

        let height = io.below.height.map(|shape| {
            let zero = costs.zero().resize(shape.depth.width()).as_signed();
            let depth = m.reg(zero).enable(advance);
            let start = io.base.map_or(zero, |base| io.is_first_pass.mux(zero, base));
            depth.next(after_header.mux(start, depth + costs.fall(edge.step).resize(zero.width())));
            let is_level = !self.aligner.has_passes() && !self.aligner.is_general();
            Height {
                depth: if is_level { zero } else { depth },
                deficit: lit(0, shape.deficit.width()),
                row: lit(0, shape.row.width()),
            }
        });
        io.below.drive(Link { header, letter, outside, edge, height });
    }
}
