//! An operation on AVX-512: one instruction, which overwrites its last operand, and of whose
//! operands only the first can be in memory.

use gatesmith_frontend::aiger::plan::{Op, Table};

use super::assembler::{Operand, Register};
use super::writer::Writer;

impl Writer<'_> {
    /// Returns the result's register, which may be one of those `spent`.
    pub(super) fn ternary(&mut self, op: Op, spent: u32) -> Register {
        let operands = op.operands.map(|node| (node != 0).then(|| self.operand(node)));
        let order = fewest_moves(operands, spent);
        let mut places = [Table(0); 3];
        for (new, old) in order.into_iter().enumerate() {
            if operands[old].is_some() {
                places[old] = Table::OPERANDS[new];
            }
        }
        let [a, b, c] = order.map(|place| operands[place]);
        let result = spent_register(c, spent).unwrap_or_else(|| self.take_register(0));
        if let Some(c) = c {
            self.assembler.copy(result, c);
        }
        // The table ignores an operand that is not needed.
        let a = a.unwrap_or(Operand::Register(result));
        let b = b.map_or(result, |b| self.in_register(b));
        self.assembler.ternary(op.table.of(places), a, b, result);
        result
    }
}

fn spent_register(operand: Option<Operand>, spent: u32) -> Option<Register> {
    match operand {
        Some(Operand::Register(register)) if spent >> register & 1 == 1 => Some(register),
        _ => None,
    }
}

/// Puts last an operand that may be overwritten, or must be loaded anyway, and first one in memory.
fn fewest_moves(operands: [Option<Operand>; 3], spent: u32) -> [usize; 3] {
    let is_slot = |place: usize| matches!(operands[place], Some(Operand::Slot(_)));
    let slots = (0..3).filter(|&place| is_slot(place)).count();
    let mut order = [0, 1, 2];
    order.sort_by_key(|&place| {
        let costs_nothing = if slots > 1 { is_slot(place) } else { operands[place].is_none() };
        (spent_register(operands[place], spent).is_some(), costs_nothing)
    });
    order[..2].sort_by_key(|&place| !is_slot(place));
    order
}
