//! A processing element: one row of the score matrix, a cell a cycle.
//!
//! It works on differences between neighbouring cells, which need only a few bits however long
//! the sequences are. Each is raised by the gap-open penalty so that it is never negative, and is
//! then called a *step*. With H the score matrix, and D the cell diagonally before this one:
//!
//! ```text
//! from_above = H(above) - D + open + discount if the gap there is open
//! from_left  = H(left)  - D + open + discount if the gap there is open
//! best       = max(score + 2 open, from_above, from_left)  =  H - D + 2 open
//! ```
//!
//! H itself is needed only to stop at zero and to find the highest cell. It is kept as the *depth*,
//! 2 open - H, since that is the `best` with which the next cell would score zero.
//!
//! A cell outside a band is reached only by opening a gap, and leaves none open. So it offers a
//! neighbour inside a step of zero, which never wins.

use gatesmith_dsl::prelude::*;

use super::choose;
use super::costs::{Costs, Shared};
use super::edge::{Edge, OpenGap};
use crate::align::Aligner;

/// Where a cell's score came from: the low two bits of its direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, State)]
pub(crate) enum Source {
    /// Nowhere: a local alignment starts after this cell.
    Start,
    Diagonal,
    Above,
    Left,
}

/// A cell's own score, and the highest cell of its column so far.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Height {
    /// Twice the gap-open penalty, less the cell's score.
    pub depth: Signed,
    /// How far the highest cell of the column is above this one.
    pub deficit: Sig,
    /// The highest cell's PE, counted from 1.
    pub row: Sig,
}

/// What passes from a PE to the next. A column's `edge` is a cycle behind its `header`,
/// `letter` and `outside`, and its `height` two.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Link {
    /// A pass starts: this column is the left border.
    pub header: Sig,
    /// The target's letter.
    pub letter: Sig,
    /// The next PE's cell is outside the band.
    pub outside: Option<Sig>,
    #[port(prefix = "")]
    pub edge: Edge,
    #[port(prefix = "")]
    pub height: Option<Height>,
}

impl Link {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        let widths = aligner.widths;
        let height = aligner.has_heights().then(|| Height {
            depth: signed(widths.depth),
            deficit: bits(widths.deficit),
            row: upto(aligner.pes.into()),
        });
        let outside = aligner.band.map(|_| bit());
        let letter = bits(widths.letter);
        Self { header: bit(), letter, outside, edge: Edge::shape(aligner), height }
    }
}

/// How a general PE starts its row.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Border {
    /// The step down to the header's cell. It comes a cycle after the header.
    pub step: Sig,
    /// That cell is outside the band.
    pub outside: Option<Sig>,
    /// Scores stop at zero, where the mode is given at run time.
    pub floors: Option<Sig>,
}

impl Border {
    pub(crate) fn shape(aligner: &Aligner) -> Option<Self> {
        aligner.is_general().then(|| Self {
            step: bits(aligner.widths.step),
            outside: aligner.band.map(|_| bit()),
            floors: aligner.runtime_mode.then(bit),
        })
    }
}

/// Which cells are outside the band, of the one being computed and its neighbours.
#[derive(Clone, Copy)]
struct Outside {
    /// The cells to the right and above, which are on one diagonal.
    later: Sig,
    own: Sig,
    /// Those to the left and below.
    earlier: Sig,
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct PeIo {
    #[input]
    #[port(prefix = "")]
    pub shared: Shared,
    /// The query's letter, or its row of the matrix. It is taken with the header.
    #[input]
    pub bus_key: Sig,
    /// The query has no letter for this PE.
    #[input]
    pub bus_blank: Sig,
    #[input]
    pub bus_border: Option<Border>,
    /// This PE has the query's first letter, or in a general array that of each pass.
    #[input]
    pub is_first_row: Option<Sig>,
    /// This PE's position, counted from 1.
    #[input]
    pub row: Option<Sig>,
    #[input]
    pub above: Link,
    pub below: Link,
    /// The cell's source, then the flags of any affine gaps from above and the left.
    pub direction: Option<Sig>,
}

pub(crate) struct Pe<'a> {
    pub aligner: &'a Aligner,
}

impl Design for Pe<'_> {
    type Io = PeIo;

    fn about(&self) -> String {
        "A processing element: one row of the score matrix H, a cell a cycle.\n\
         It works on differences from D, the cell diagonally before. A raised score is the score \
         plus twice the gap-open penalty, and `best` is H - D raised in the same way."
            .to_owned()
    }

    fn io(&self) -> PeIo {
        let aligner = self.aligner;
        let link = Link::shape(self.aligner);
        PeIo {
            shared: Shared::shape(aligner),
            bus_key: if aligner.has_matrix() { bits(aligner.row_bits()) } else { link.letter },
            bus_blank: bit(),
            bus_border: Border::shape(aligner),
            is_first_row: (aligner.is_general() || !aligner.is_local()).then(bit),
            row: link.height.map(|height| height.row),
            above: link,
            below: link,
            direction: aligner.directions.then(|| bits(aligner.widths.direction)),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: PeIo) {
        let aligner = self.aligner;
        let advance = io.shared.advance;
        let costs = io.shared.costs(aligner);
        let above = io.above;
        let loads = advance & above.header;
        let key = m.delay(io.bus_key).enable(loads);
        let blank = m.delay(io.bus_blank).enable(loads);
        // Past the query's end a plain local row only falls, so it never holds the highest cell.
        // Any other hands the last row down unchanged.
        let (falls, skips) =
            if io.is_first_row.is_none() { (blank, lit(0, 1)) } else { (lit(0, 1), blank) };
        let given_floor = io.bus_border.and_then(|border| border.floors);
        let floors = m.delay(given_floor).enable(loads);
        let floors = floors.unwrap_or(lit(u8::from(aligner.is_local()), 1));
        let outside = Outside::follow(m, io);

        let header = m.delay(above.header).enable(advance).reset(0);
        let letter = m.delay(above.letter).enable(advance);
        let lookup = self.look_up(m, key, above.letter, costs);
        let paired = m.delay((falls | outside.later).mux(0, lookup)).enable(advance);

        let left = m.reg(above.edge).enable(advance);
        let from_above = above.edge.by_gap();
        let from_left = left.by_gap();
        let (stops, from_diagonal) =
            floor(paired, above.height, floors & !outside.own, aligner.widths.zero);
        let left_wins = from_above.lt(from_left);
        let from_gap = left_wins.mux(from_left, from_above);
        // After an affine gap's adder there is no time for two comparisons in a row.
        let gap_wins = match aligner.widths.discount {
            0 => from_diagonal.lt(from_gap),
            _ => from_diagonal.lt(from_above) | from_diagonal.lt(from_left),
        };
        let best = gap_wins.mux(from_gap, from_diagonal);

        let step_down = best - above.edge.step;
        left.step.next(match (io.bus_border, io.is_first_row) {
            (Some(border), _) => blank.mux(costs.open, header.mux::<Sig>(border.step, step_down)),
            (None, Some(first)) => header.mux(first.mux::<Sig>(0, costs.extension()), step_down),
            (None, None) => header.mux::<Sig>(costs.open, step_down),
        });
        // A gap that went on through a cell at the band's edge would start or end outside.
        let ends_gaps = outside.later | outside.own | outside.earlier;
        let for_right = left.carry_on(best, costs);
        left.gap.next((header | ends_gaps).mux::<OpenGap>(0, for_right));
        let down = m.reg(above.edge).enable(advance);
        let for_below = above.edge.carry_on(best, costs);
        down.step.next(skips.mux(above.edge.step, best - left.step));
        down.gap.next(ends_gaps.mux::<OpenGap>(0, for_below));

        // The climb is a cycle behind, so there `earlier` is its cell, and `own` the one above.
        let is_topmost = io.is_first_row.unwrap_or(lit(0, 1)) | outside.own & !outside.earlier;
        let climb = |(height, row)| climb(height, left, is_topmost, row, costs);
        let climbed = above.height.zip(io.row).map(climb);
        let height = m.delay(climbed).enable(advance);
        let for_next = above.outside.map(|_| outside.earlier);
        io.below.drive(Link { header, letter, outside: for_next, edge: down, height });

        if let Some(port) = io.direction {
            // A raised score of zero may stand for a lower one, so there a gap wins a tie.
            let is_clamped = paired.eq(0) & !stops & lit(u8::from(aligner.clamps_scores()), 1);
            let gap = (left_wins | outside.later).mux(Source::Left, Source::Above);
            let no_gap = stops.mux(Source::Start, Source::Diagonal);
            let source: Sig = (gap_wins | is_clamped).mux::<Enum<Source>>(gap, no_gap).pack();
            let (extends_above, is_long_above) = above.edge.gap.flags();
            let (extends_left, is_long_left) = left.gap.flags();
            let flags = [extends_above, extends_left, is_long_above, is_long_left];
            port.drive(m.delay((source, flags).pack().truncate(port.width())).enable(advance));
        }
    }
}

impl Outside {
    /// A diagonal reaches each PE two cycles after the one above, so a header overtakes it.
    #[named]
    fn follow(m: &Module, io: PeIo) -> Self {
        let at_header = io.bus_border.and_then(|border| border.outside);
        let Some((later, at_header)) = io.above.outside.zip(at_header) else {
            return Self { later: lit(0, 1), own: lit(0, 1), earlier: lit(0, 1) };
        };
        let own = m.delay(io.above.header.mux::<Sig>(at_header, later)).enable(io.shared.advance);
        let earlier = m.delay(own).enable(io.shared.advance);
        Self { later, own, earlier }
    }
}

impl Pe<'_> {
    /// The raised score of the query's letter against `letter`.
    #[named]
    fn look_up(&self, m: &Module, key: Sig, letter: Sig, costs: Costs) -> Sig {
        let widths = self.aligner.widths;
        if self.aligner.has_matrix() {
            let entry = choose(m, letter, &key.chunks(widths.entry));
            return entry.extend(widths.step) + self.aligner.entry_offset();
        }
        let same = key.truncate(2).eq(letter.truncate(2));
        let unknown = key.bits(2..).any() | letter.bits(2..).any();
        let matched = costs.bases.bits(..widths.step);
        let mismatched = costs.bases.bits(widths.step..);
        unknown.mux(costs.zero(), same.mux(matched, mismatched))
    }
}

/// Keeps a local score from falling below zero. Returns whether it is then zero along the
/// diagonal, and the raised score that it takes there.
#[named]
fn floor(paired: Sig, diagonal: Option<Height>, applies: Sig, zero_bits: u32) -> (Sig, Sig) {
    let Some(Height { depth, .. }) = diagonal else { return (lit(0, 1), paired) };
    let to_zero = depth.as_unsigned().truncate(zero_bits).extend(paired.width());
    let stops = applies & !depth.is_negative() & paired.le(to_zero);
    (stops, stops.mux(to_zero, paired))
}

/// The height of the cell just computed, from that of the cell above.
#[named]
fn climb(above: Height, cell: Edge, is_topmost: Sig, row: Sig, costs: Costs) -> Height {
    let fall = costs.fall(cell.step);
    // One adder both compares with the highest cell and keeps the distance to it.
    let width = (above.deficit.width() + 1).max(fall.width());
    let shortfall = above.deficit.extend(width).as_signed() + fall.extend(width);
    let is_highest = is_topmost | shortfall.is_negative();
    Height {
        depth: above.depth + fall.resize(above.depth.width()),
        deficit: is_highest.mux(0, shortfall.as_unsigned().truncate(above.deficit.width())),
        row: is_highest.mux(row, above.row),
    }
}
