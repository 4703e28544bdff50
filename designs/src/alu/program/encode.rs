//! A scheduled operation, as the fields of its instruction.

use gatesmith_dsl::{Misfit, Packed};
use gatesmith_frontend::loops::Opcode;

use super::Variable;
use crate::alu::Fabric;
use crate::alu::compile::{Action, Capture, Inlet, Place, Placed, Term, Unit};
use crate::alu::hardware::instruction::{
    AccessOrder, Feed, InletOrder, Instruction, Kind, PASSES, Turn,
};

type Word = Packed<Instruction>;
type Result = std::result::Result<(), Misfit>;

pub(super) struct Encoder<'a> {
    pub fabric: &'a Fabric,
    pub variables: &'a [Variable],
    /// The address of the variable after the last.
    pub scratch: u64,
}

fn turn(instruction: &Instruction, unit: Unit) -> Turn {
    match unit {
        Unit::Cell(cell) => instruction.cells[cell].turn,
        Unit::Load(_) | Unit::Store => access(instruction, unit).turn,
        Unit::Stepper => instruction.header.stepper.turn,
        Unit::Limit => instruction.limit_turn,
    }
}

fn access(instruction: &Instruction, unit: Unit) -> AccessOrder {
    match unit {
        Unit::Load(port) => instruction.loads[port],
        _ => instruction.store.access,
    }
}

fn inlet(instruction: &Instruction, Inlet { unit, side }: Inlet) -> InletOrder {
    let store = instruction.store;
    match unit {
        Unit::Cell(cell) => instruction.cells[cell].inlets[side],
        Unit::Load(port) => instruction.loads[port].inlet,
        Unit::Store => [store.access.inlet, store.word, store.condition][side],
        Unit::Limit => instruction.limit,
        Unit::Stepper => unreachable!("the stepper has no operands"),
    }
}

impl Encoder<'_> {
    /// For an operation whose iteration began `stage` passes ago.
    pub(super) fn operation(&self, word: &mut Word, operation: &Placed, stage: usize) -> Result {
        let unit = operation.unit;
        word.set(|it| turn(it, unit).is_used, true)?;
        word.set(|it| turn(it, unit).stage, stage as u64)?;
        for (side, &(feed, register)) in operation.feeds.iter().enumerate() {
            if feed != Feed::Zero {
                word.set_variant(|it| inlet(it, Inlet { unit, side }).feed, feed);
                word.set(|it| inlet(it, Inlet { unit, side }).read, register as u64)?;
            }
        }
        match (&operation.action, unit) {
            (&Action::Compute(opcode), Unit::Cell(cell)) => function(word, cell, opcode),
            (&Action::Step(term), _) => step(word, term, stage),
            (&Action::Load(place), _) => self.address(word, operation, place, stage),
            (&Action::Store { place, is_final }, _) => {
                word.set(|it| it.store.is_final, is_final)?;
                word.set(|it| it.store.is_conditional, operation.is_conditional)?;
                self.address(word, operation, place, stage)
            }
            // A copy is a sum with zero, as the fields say already, and a limit has only its inlet.
            (Action::Copy | Action::Limit, _) => Ok(()),
            (Action::Compute(_) | Action::Carried { .. }, _) => {
                unreachable!("{:?} cannot run on {unit:?}", operation.action)
            }
        }
    }

    fn address(&self, word: &mut Word, operation: &Placed, place: Place, stage: usize) -> Result {
        let start = self.variables.get(place.variable).map_or(self.scratch, |found| found.address);
        let offset = start as i64 + place.index.constant - operation.stride * stage as i64;
        let wrapped = |number: i64| number.rem_euclid(1 << self.fabric.address_bits()) as u64;
        word.set(|it| access(it, operation.unit).offset, wrapped(offset))?;
        word.set(|it| access(it, operation.unit).stride, wrapped(operation.stride))
    }

    pub(super) fn capture(&self, word: &mut Word, capture: &Capture) -> Result {
        let source = match capture.source {
            Unit::Cell(cell) => cell,
            Unit::Load(port) => self.fabric.cells() + port,
            Unit::Stepper => self.fabric.sources() - 1,
            Unit::Store | Unit::Limit => unreachable!("{:?} has no result", capture.source),
        };
        word.set(|it| inlet(it, capture.inlet).source, source as u64 + 1)?;
        word.set(|it| inlet(it, capture.inlet).written, capture.register as u64)
    }
}

fn step(word: &mut Word, Term { counter, factor, offset }: Term, stage: usize) -> Result {
    let lag = if counter == PASSES { factor.wrapping_mul(stage as i32) } else { 0 };
    word.set(|it| it.header.stepper.counter, counter as u64)?;
    word.set(|it| it.header.stepper.factor, factor as u32)?;
    word.set(|it| it.header.stepper.offset, offset.wrapping_sub(lag) as u32)
}

fn function(word: &mut Word, cell: usize, opcode: Opcode) -> Result {
    use Opcode::*;
    let kind = match opcode {
        And => Kind::And,
        Or => Kind::Or,
        Xor => Kind::Xor,
        ShiftLeft | ShiftRight | ShiftRightUnsigned => Kind::Shift,
        Equal | NotEqual => Kind::Equal,
        Less | LessUnsigned | AtLeast | AtLeastUnsigned => Kind::Less,
        Min | MinUnsigned | Max | MaxUnsigned => Kind::Min,
        Select => Kind::Select,
        Subscript => Kind::Subscript,
        Add | Subtract => Kind::Sum,
        // Their cell's role says what they are.
        Multiply | Divide | DivideUnsigned | Remainder | RemainderUnsigned => Kind::Sum,
    };
    let is_unsigned = opcode.is_unsigned() || opcode == Subscript;
    let is_opposite = matches!(
        opcode,
        Subtract
            | Remainder
            | RemainderUnsigned
            | ShiftLeft
            | NotEqual
            | AtLeast
            | AtLeastUnsigned
            | Max
            | MaxUnsigned
    );
    word.set_variant(|it| it.cells[cell].function.kind, kind);
    word.set(|it| it.cells[cell].function.is_unsigned, is_unsigned)?;
    word.set(|it| it.cells[cell].function.is_opposite, is_opposite)
}
