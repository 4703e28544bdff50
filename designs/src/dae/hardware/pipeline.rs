//! The stages of a loop's body, each of which moves on as soon as it can.

use std::collections::{BTreeSet, HashMap};

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::graph::Value;

use crate::pace::Pace;

struct Stage {
    step: u32,
    /// It holds an iteration.
    valid: Sig,
    /// That leaves at this edge.
    fires: Sig,
    /// The next stage can take one.
    has_room: Sig,
    /// All else that this takes.
    condition: Sig,
    /// That condition may follow from whether a later stage fires.
    looks_ahead: bool,
}

/// A shorter row of stages is left to plain logic.
const FEWEST_IN_CHAIN: usize = 6;

/// Whether each of a row of stages, the latest first, is empty after this edge unless it is filled.
///
/// A stall runs through the stages as a carry does through a sum, and so a long row is made one.
/// A tree of gates would do as well, but synthesis makes a slow chain of it to save area.
fn rooms(row: &[Stage], has_room_ahead: Sig, pace: Pace) -> Vec<Sig> {
    if !pace.has_clock || row.len() < FEWEST_IN_CHAIN {
        let follow = |has_room: &mut Sig, stage: &Stage| {
            *has_room = !stage.valid | stage.condition & *has_room;
            Some(*has_room)
        };
        return row.iter().rev().scan(has_room_ahead, follow).collect();
    }
    // Above each stage's digit, one more passes its carry on and shows the opposite in the sum.
    let number = |digits: &dyn Fn(&Stage) -> Sig| {
        cat([row.iter().rev().map(digits).collect::<Vec<_>>().pack(), !has_room_ahead])
    };
    let passes_on = number(&|stage| cat([lit(1, 1), stage.valid]));
    let starts = number(&|stage| cat([lit(0, 1), stage.valid & !stage.condition]));
    (passes_on + starts).bits(1..).chunks(2).into_iter().map(Sig::msb).collect()
}

/// A value on its way down the stages.
struct Copies {
    name: String,
    /// The stage that has it first.
    first: usize,
    /// Its signal there, and in those that follow.
    signals: Vec<Sig>,
}

/// A stage for each step of the schedule at which a unit has something to do in one loop.
pub(crate) struct Pipeline<'a> {
    m: &'a Module,
    name: String,
    stages: Vec<Stage>,
    values: HashMap<Value, Copies>,
}

impl<'a> Pipeline<'a> {
    /// The first stage's [`valid`](Self::valid) is a wire to drive.
    pub(crate) fn new(m: &'a Module, name: String, steps: BTreeSet<u32>) -> Self {
        let mut stages = Vec::new();
        for step in steps {
            let named = |signal: Sig, what| signal.named(&format!("{name}_step{step}_{what}"));
            let valid = if stages.is_empty() { m.wire(bit()) } else { m.reg(bit()).reset(0) };
            let valid = named(valid, "valid");
            let fires = named(m.wire(bit()), "fires");
            let has_room = named(m.wire(bit()), "has_room");
            stages.push(Stage {
                step,
                valid,
                fires,
                has_room,
                condition: lit(1, 1),
                looks_ahead: false,
            });
        }
        Self { m, name, stages, values: HashMap::new() }
    }

    pub(crate) fn name(&self, what: &str) -> String {
        format!("{}_{what}", self.name)
    }

    fn index(&self, step: u32) -> usize {
        self.stages
            .binary_search_by_key(&step, |it| it.step)
            .expect("each step that is used has a stage")
    }

    pub(crate) fn last_step(&self) -> u32 {
        self.stages.last().map_or(0, |stage| stage.step)
    }

    pub(crate) fn valid(&self, step: u32) -> Sig {
        self.stages[self.index(step)].valid
    }

    pub(crate) fn fires(&self, step: u32) -> Sig {
        self.stages[self.index(step)].fires
    }

    /// It is known sooner than [`fires`](Self::fires), and will do for the registers that follow.
    pub(crate) fn has_room(&self, step: u32) -> Sig {
        self.stages[self.index(step)].has_room
    }

    /// The steps at which an iteration has passed `from` but not yet `to`.
    pub(crate) fn steps_between(&self, from: u32, to: u32) -> Vec<u32> {
        let after = self.stages.partition_point(|stage| stage.step <= from);
        self.stages[after..].iter().map(|stage| stage.step).take_while(|&step| step <= to).collect()
    }

    /// Whether no iteration is at one of those.
    pub(crate) fn is_clear(&self, from: u32, to: u32) -> Sig {
        self.steps_between(from, to)
            .into_iter()
            .fold(lit(1, 1), |all, step| all & !self.valid(step))
    }

    /// Holds iterations at a step until `condition`.
    pub(crate) fn require(&mut self, step: u32, condition: Sig) {
        let index = self.index(step);
        self.stages[index].condition &= condition;
    }

    /// The same for a condition that may follow from whether later stages fire.
    pub(crate) fn require_looking_ahead(&mut self, step: u32, condition: Sig) {
        self.require(step, condition);
        let index = self.index(step);
        self.stages[index].looks_ahead = true;
    }

    pub(crate) fn define(&mut self, value: Value, name: String, step: u32, signal: Sig) {
        self.values.insert(value, Copies { name, first: self.index(step), signals: vec![signal] });
    }

    /// A value at a step, through as many registers as that takes, if it has been defined.
    pub(crate) fn read(&mut self, value: Value, step: u32) -> Option<Sig> {
        let wanted = self.index(step);
        let Copies { name, first, signals } = self.values.get_mut(&value)?;
        for index in *first + signals.len()..=wanted {
            let copy =
                self.m.delay(signals[signals.len() - 1]).enable(self.stages[index - 1].has_room);
            signals.push(copy.named(&format!("{name}_at{}", self.stages[index].step)));
        }
        Some(signals[wanted - *first])
    }

    /// A value from the step after its own on, in a pipeline that only one iteration goes through.
    pub(crate) fn kept(&mut self, value: Value) -> Sig {
        let Copies { name, first, signals } = self.values.get_mut(&value).expect("it is defined");
        if signals.len() == 1 {
            let copy = self.m.delay(signals[0]).enable(self.stages[*first].fires);
            signals.push(copy.named(&format!("{name}_kept")));
        }
        signals[1]
    }

    /// Builds the handshakes, after which nothing more can be required.
    pub(crate) fn close(&self, pace: Pace) {
        // Within one row, such a condition would make a loop of logic.
        let rows = self.stages.split_inclusive(|stage| stage.looks_ahead);
        let mut with_room = vec![lit(1, 1)];
        for row in rows.rev() {
            with_room.extend(rooms(row, with_room[with_room.len() - 1], pace));
        }
        with_room.reverse();
        for (index, stage) in self.stages.iter().enumerate() {
            let has_room = with_room[index + 1];
            stage.has_room.drive(has_room);
            stage.fires.drive(stage.valid & stage.condition & has_room);
            if let Some(next) = self.stages.get(index + 1) {
                next.valid.next(stage.fires | !has_room);
            }
        }
    }
}
