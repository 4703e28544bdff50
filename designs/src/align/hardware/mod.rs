//! The array, and what feeds and drains it.
//!
//! Each processing element (PE) holds a letter of the query, and so a row of the score matrix.
//! The target's letters move through them, a PE a cycle. Ahead of each pass goes a *header*, which
//! stands for the column before the first letter. As it reaches a PE, that PE takes its next
//! letter from a shared bus, so one pass follows another with no pause to load.
//!
//! Everything moves together, in the cycles in which `advance` is high.

mod about;
mod collector;
mod costs;
mod edge;
mod ends;
mod feeder;
mod pe;
mod ports;
mod stripe;
mod top_row;
mod unpacker;

use gatesmith_dsl::prelude::*;

pub(super) use feeder::PASS_LATENCY;
pub(crate) use pe::Source;
pub use ports::{
    AlignerIo, Diagonals, DirectionWord, FreeEnd, FreeEnds, Job, LongCosts, Outcome, ScoreWord,
};

use super::widths::{deficit_bits, depth_bits};
use super::{Aligner, Substitution};
use collector::Collector;
use costs::ScoreStore;
use feeder::{Feeder, FeederIo};
use pe::{Border, Height, Pe};
use top_row::TopRow;

/// The cycles from a column's issue to its direction leaving the first PE.
const DIRECTION_LATENCY: u32 = 4;

impl Design for Aligner {
    type Io = AlignerIo;

    fn io(&self) -> AlignerIo {
        AlignerIo::shape(self)
    }

    fn about(&self) -> String {
        self.describe()
    }

    fn warnings(&self) -> Vec<String> {
        match self.scoring.substitution {
            Substitution::Dna { mismatched: gain @ 1.., .. } => {
                vec![format!("a mismatch gains {gain}; for a penalty, write `.mismatch` -{gain}")]
            }
            _ => Vec::new(),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: AlignerIo) {
        let advance = m.wire(bit());
        let feeder = m.instance(&Feeder { aligner: self });
        let top_row = m.instance(&TopRow { aligner: self });
        let collector = m.instance(&Collector { aligner: self });
        let (scores, jobs) = ScoreStore::build(self, m, io, feeder.idle & collector.idle);
        let shared = scores.shared(advance);

        feeder.shared.drive(shared);
        jobs.feed(feeder.job);
        io.query.feed(feeder.query);
        io.target.feed(feeder.target);
        let next_letter = m.delay(feeder.query_letter).enable(advance);
        let next_blank = m.delay(feeder.blank).enable(advance).reset(1);
        let bus_key = scores.key(m, next_letter, next_blank, advance);
        let bus_blank = m.delay(next_blank).enable(advance);
        let bus_border = feeder.border.map(|border| follow_header(m, border, advance));
        feeder.dropped.drive(collector.dropped);

        top_row.shared.drive(shared);
        top_row.issue.drive(feeder.issue);
        top_row.is_first_pass.drive(feeder.pass.is_first);
        top_row.mode.drive(feeder.pass.mode);
        top_row.base.drive(collector.base);
        top_row.last_row.drive(collector.last_row);

        let mut link = top_row.below;
        let mut directions = Vec::new();
        for index in 0..self.pes {
            let pe = m.instance(&Pe { aligner: self });
            pe.shared.drive(shared);
            pe.bus_key.drive(bus_key);
            pe.bus_blank.drive(bus_blank);
            pe.bus_border.drive(bus_border);
            let is_first_row = match index {
                0 if !self.is_general() => feeder.pass.is_first,
                _ => lit(u8::from(index == 0), 1),
            };
            pe.is_first_row.drive(pe.is_first_row.map(|_| is_first_row));
            pe.row.drive(pe.row.map(|row| lit(index + 1, row.width())));
            pe.above.drive(link);
            link = pe.below;
            link.height = link.height.map(|height| self.narrowed(height, index + 1));
            directions.extend(pe.direction);
        }

        collector.shared.drive(shared);
        collector.started.drive(feeder.pass);
        collector.above.drive(link);

        // A spare register at each output keeps its `ready` away from the array's enable.
        let outcome = Stream::new(collector.best, collector.done & advance);
        let result_skid = outcome.skid();
        result_skid.feed(io.result);
        let mut has_room = outcome.ready;
        if let Some(port) = io.directions {
            let diagonal = frame(self, m, &feeder, directions.pack(), advance);
            let directions_skid = diagonal.skid();
            directions_skid.feed(port);
            has_room &= diagonal.ready;
        }
        advance.drive(has_room & !feeder.starved);
        self.state_rules(m, io);
    }
}

impl Aligner {
    /// A height without the bits that so few `rows` cannot reach, which saves their adders. Yosys
    /// would find only those of `row`, in a round of optimisation for each PE.
    fn narrowed(&self, height: Height, rows: u32) -> Height {
        let Height { depth, deficit, row } = height;
        let starts_at_zero = !self.has_passes() && !self.is_general();
        let depth_bits = if starts_at_zero { depth_bits(self, rows) } else { depth.width() };
        Height {
            depth: depth.resize(depth_bits.min(depth.width())).extend(depth.width()),
            deficit: deficit.truncate(deficit_bits(self, rows)).extend(deficit.width()),
            row: row.truncate(upto(rows.into()).width()).extend(row.width()),
        }
    }

    #[named]
    fn state_rules(&self, m: &Module, io: AlignerIo) {
        m.when(io.job.valid, || {
            let Job { query_length, target_length, .. } = io.job.data;
            m.assume("the query is within --max-query", query_length.le(self.max_query));
            m.assume("the target is within --max-target", target_length.le(self.max_target));
        });
        io.result.assert_rules("result");
        if let Some(port) = io.directions {
            port.assert_rules("directions");
        }
    }
}

/// Holds each part of a row's border back until its PE takes it.
#[named]
fn follow_header(m: &Module, border: Border, advance: Sig) -> Border {
    let early = m.delay((border.step, border.outside)).enable(advance);
    let (step, outside) = m.delay(early).enable(advance);
    Border { step: m.delay(step).enable(advance), outside, floors: border.floors }
}

/// Offers the `cells` of each cycle in which some PE works on a traced job.
#[named]
fn frame(
    aligner: &Aligner,
    m: &Module,
    feeder: &FeederIo,
    cells: Sig,
    advance: Sig,
) -> Stream<DirectionWord> {
    let follow = |flag: Sig| {
        let stages = m.reg(bits(DIRECTION_LATENCY)).enable(advance).reset(0);
        stages.next(cat([stages.truncate(DIRECTION_LATENCY - 1), flag & feeder.traced]));
        stages
    };
    let headers = follow(feeder.issue.header);
    let columns = follow(feeder.issue.valid);
    let other_pes = aligner.pes - 1;
    let draining = m.reg(upto(other_pes.into())).enable(advance).reset(0);
    m.when(columns.msb(), || draining.next(other_pes))
        .elsewhen(draining.any(), || draining.next(draining - lit(1, 1).resize(draining.width())));
    let is_traced = columns.msb() | draining.any();
    Stream::new(DirectionWord { first: headers.msb(), cells }, is_traced & advance)
}

/// `choices[index]`, which the Verilog shows as a `case`. An index past the end gives the last.
fn choose(m: &Module, index: Sig, choices: &[Sig]) -> Sig {
    let (&last, others) = choices.split_last().expect("there is a choice");
    let chosen = m.wire(last);
    let mut switch = m.switch(index);
    for (code, &choice) in (0u32..).zip(others) {
        switch = switch.case(code, || chosen.drive(choice));
    }
    switch.otherwise(|| chosen.drive(last));
    chosen
}
