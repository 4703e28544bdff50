//! Keeps a run's last directions, and follows them back, a step a cycle.
//!
//! The words go round a RAM, so a cell is found by its word's *age*: how many have come since. A
//! walk pauses at a word that has been written over, and near a tile's inner borders.
//!
//! A direction takes three cycles to fetch. So the cells ahead are fetched as if the path kept its
//! heading, and a turn throws them away.

use gatesmith_dsl::prelude::*;

use crate::align::DirectionWord;
use crate::align::farm::Farm;
use crate::align::hardware::Source;

/// Where a walk starts, in a run that has ended.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Walk {
    pub row: Sig,
    pub column: Sig,
    /// The run's.
    pub columns: Sig,
    pub is_top_inner: Sig,
    pub is_left_inner: Sig,
    /// Only the last pass can be found, since the others have other lengths.
    pub passes_differ: Sig,
}

#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct WalkerIo {
    /// A run is about to start.
    #[input]
    pub clear: Sig,
    #[input]
    pub directions: Stream<DirectionWord>,
    #[input]
    pub walk: Stream<Walk>,
    /// `Start` ends the path.
    pub step: Stream<Enum<Source>>,
    pub has_finished: Sig,
    /// It needs another run, which ends at `row` and `column`.
    pub has_paused: Sig,
    pub row: Sig,
    pub column: Sig,
}

pub(crate) struct Walker<'a> {
    pub farm: &'a Farm,
}

#[derive(Debug, Clone, Copy, State)]
enum Phase {
    Idle,
    /// It goes up a pass a cycle, to that of the first cell.
    Seeking,
    /// It starts to fetch from the present cell.
    Turning,
    Walking,
}

/// Where a cell's direction is.
#[derive(Clone, Copy, Bundle)]
struct Place {
    age: Sig,
    /// Its PE, counted from the last.
    lane: Sig,
}

impl Design for Walker<'_> {
    type Io = WalkerIo;

    fn about(&self) -> String {
        "Keeps a run's last directions, and follows them back, a step a cycle.".to_owned()
    }

    fn io(&self) -> WalkerIo {
        let array = self.farm.aligner.io();
        let row = array.result.data.query_end;
        let column = array.result.data.target_end;
        let [is_top_inner, is_left_inner, passes_differ] = [bit(); 3];
        let walk =
            Walk { row, column, columns: column, is_top_inner, is_left_inner, passes_differ };
        WalkerIo {
            clear: bit(),
            directions: array.directions.expect("a farm with paths has directions"),
            walk: Stream::of(walk),
            step: Stream::of(Source::shape()),
            has_finished: bit(),
            has_paused: bit(),
            row,
            column,
        }
    }

    #[named]
    fn build(&self, m: &Module, io: WalkerIo) {
        let aligner = &self.farm.aligner;
        let pes = u64::from(aligner.pes);
        let words = self.farm.kept_words();
        let age = upto(2 * (words + u64::from(aligner.max_target) + 2 * pes + 8));
        let phase = m.state(Phase::Idle);
        let walk = m.reg(io.walk.data);
        let here = m.reg(Place { age, lane: upto(pes - 1) });
        let heading = m.state(Source::Diagonal);

        // The rows that the run's passes have below the present one, and the words in a pass.
        let rows_below = m.reg(upto(u64::from(aligner.max_query) + pes));
        let period = m.reg(age);
        let since_first = m.reg(age);
        io.directions.ready.drive(1);
        m.when(io.directions.valid, || {
            since_first.next(since_first + 1);
            m.when(io.directions.data.first, || {
                since_first.next(1);
                period.next(since_first);
                rows_below.next(rows_below + pes);
            });
        });
        m.when(io.clear, || rows_below.next(0));
        let jump = m.delay(period - (pes - 1));

        io.walk.ready.drive(phase.is(Phase::Idle));
        m.when(io.walk.fire(), || {
            let start = io.walk.data;
            walk.next(start);
            rows_below.next(rows_below - start.row.extend(rows_below.width()));
            here.age.next((start.columns - start.column).extend(age.width()));
            m.when(start.passes_differ, || period.next(words + pes));
            phase.next(Phase::Seeking);
        });
        let is_lost = here.age.bits(words.ilog2()..).any();
        m.when(phase.is(Phase::Seeking), || {
            m.when(rows_below.ge(pes) & !is_lost, || {
                rows_below.next(rows_below - pes);
                here.age.next(here.age + period);
            })
            .otherwise(|| {
                let lane = rows_below.truncate(here.lane.width());
                here.next(Place { age: here.age + lane.extend(age.width()), lane });
                phase.next(Phase::Turning);
            });
        });

        let is_walking = phase.is(Phase::Walking);
        let advance = is_walking & io.step.ready;
        let ahead = m.reg(here);
        m.when(phase.is(Phase::Turning), || {
            ahead.next(here);
            phase.next(Phase::Walking);
        })
        .elsewhen(advance, || ahead.next(self.after(ahead, heading, jump)));
        let (direction, is_fetched) = self.fetch(m, io, ahead, is_walking, advance);

        let at_border = walk.row.eq(0) | walk.column.eq(0);
        let margin = self.farm.margin();
        let at_margin =
            walk.is_top_inner & walk.row.eq(margin) | walk.is_left_inner & walk.column.eq(margin);
        let pauses = !at_border & (at_margin | is_lost);
        let kind = choose_step(m, io.step, direction, heading, at_border);
        io.step.data.drive(kind);
        io.step.valid.drive(is_walking & (at_border | is_fetched & !pauses));
        m.when(io.step.fire(), || {
            walk.row.next(walk.row - (!kind.is(Source::Left)).extend(walk.row.width()));
            walk.column.next(walk.column - (!kind.is(Source::Above)).extend(walk.column.width()));
            here.next(self.after(here, kind, jump));
            heading.next(kind);
            m.when(!kind.equals(heading), || phase.next(Phase::Turning));
        });
        let finishes = io.step.fire() & kind.is(Source::Start);
        m.when(finishes | is_walking & pauses, || phase.next(Phase::Idle));
        io.has_finished.drive(m.delay(finishes).reset(0));
        io.has_paused.drive(m.delay(is_walking & pauses).reset(0));
        (io.row, io.column).drive((walk.row, walk.column));
    }
}

impl Walker<'_> {
    /// The place that a step leads to. From a pass's first row to the one above is a `jump`.
    #[named]
    fn after(&self, place: Place, step: Enum<Source>, jump: Sig) -> Place {
        let last_lane = u64::from(self.farm.aligner.pes) - 1;
        let goes_up = !step.is(Source::Left);
        let goes_left = !step.is(Source::Above);
        let leaves_pass = goes_up & place.lane.eq(last_lane);
        let up = leaves_pass.mux::<Sig>(jump, goes_up.extend(jump.width()));
        Place {
            age: place.age + up + goes_left.extend(jump.width()),
            lane: goes_up.mux(place.lane.increment_upto(last_lane), place.lane),
        }
    }

    /// Stores the words, and gives the direction that was at `place` two moves ago, if there is one.
    #[named]
    fn fetch(
        &self,
        m: &Module,
        io: WalkerIo,
        place: Place,
        is_walking: Sig,
        advance: Sig,
    ) -> (Sig, Sig) {
        let cells = io.directions.data.cells;
        let kept = m.memory(cells, self.farm.kept_words());
        let next_address = m.reg(kept.address_shape()).reset(0);
        m.when(io.directions.valid, || {
            kept.write(next_address, cells);
            next_address.next(next_address + 1);
        });
        let address = next_address + !place.age.truncate(next_address.width());
        let word = kept.read_sync_when(advance, address, Collision::Never);
        let lane = m.delay(place.lane).enable(advance);
        let mut lanes = word.chunks(self.farm.aligner.widths.direction);
        lanes.reverse();
        let direction = m.delay(lane.select(&lanes)).enable(advance);
        let filled = m.reg(bits(2));
        m.when(!is_walking, || filled.next(0))
            .elsewhen(advance, || filled.next(cat([filled.bit(0), lit(1, 1)])));
        (direction, filled.msb())
    }
}

/// The next step: on along a gap that is open, or else as the cell's `direction` says.
#[named]
fn choose_step(
    m: &Module,
    step: Stream<Enum<Source>>,
    direction: Sig,
    heading: Enum<Source>,
    at_border: Sig,
) -> Enum<Source> {
    let is_in_gap = m.reg(bit()).reset(0);
    let is_gap_long = m.reg(bit()).reset(0);
    let flags = direction.extend(6);
    let source = Source::shape().unpack(direction.truncate(2));
    let kind: Enum<Source> =
        at_border.mux(Source::Start, is_in_gap.mux::<Enum<Source>>(heading, source));
    let is_left = kind.is(Source::Left);
    let extends = is_left.mux::<Sig>(flags.bit(3), flags.bit(2));
    let is_long = is_left.mux::<Sig>(flags.bit(5), flags.bit(4));
    let goes_on = (is_left | kind.is(Source::Above)) & (extends | is_gap_long & is_long);
    m.when(step.fire(), || {
        is_in_gap.next(goes_on);
        is_gap_long.next(goes_on & (is_gap_long | is_long));
    });
    kind
}
