//! An operation on AVX2. With no instruction that inverts its result, a value is kept as it comes.

use gatesmith_frontend::aiger::plan::{Node, Op, Table};

use super::assembler::{Binary, Operand, Register};
use super::writer::{TRUE, Writer};

const A: u8 = Table::OPERANDS[0].0;
const B: u8 = Table::OPERANDS[1].0;

#[derive(Clone, Copy)]
enum Gate {
    /// Node 0 is false.
    Copy(Node),
    Binary(Binary, Node, Node),
}

/// The gate that gives `op` or its inverse, and whether it is the inverse.
fn lower(op: Op) -> (Gate, bool) {
    let [a, b, c] = op.operands;
    assert_eq!(c, 0, "an operation has two operands");
    let given = |node: Node, table: u8| Table(if node == 0 { 0 } else { table });
    let table = op.table.of([given(a, A), given(b, B), Table(0)]);
    // Each instruction makes 0 of two zeros.
    let is_inverse = table.0 & 1 == 1;
    let gate = match table.inverted_if(is_inverse).0 {
        0 => Gate::Copy(0),
        A => Gate::Copy(a),
        B => Gate::Copy(b),
        table if table == A & B => Gate::Binary(Binary::And, a, b),
        table if table == !A & B => Gate::Binary(Binary::AndNot, a, b),
        table if table == A & !B => Gate::Binary(Binary::AndNot, b, a),
        table if table == A | B => Gate::Binary(Binary::Or, a, b),
        _ => Gate::Binary(Binary::Xor, a, b),
    };
    (gate, is_inverse)
}

impl Writer<'_> {
    /// Returns the result's register, which may be one of those `spent`.
    pub(super) fn binary(&mut self, node: Node, op: Op, spent: u32) -> Register {
        let inverses = op.operands.map(|operand| self.values[operand as usize].is_inverse);
        let (gate, is_inverse) = lower(Op { table: op.table.with_inverted(inverses), ..op });
        let result = match gate {
            Gate::Copy(from) => {
                let result = self.take_register(spent);
                self.assembler.copy(result, self.operand(from));
                result
            }
            Gate::Binary(binary, first, second) => {
                let mut operands = [first, second].map(|node| self.operand(node));
                if binary != Binary::AndNot && matches!(operands[0], Operand::Slot(_)) {
                    operands.reverse();
                }
                let free = self.free;
                let first = self.in_register(operands[0]);
                let result = self.take_register(spent | free);
                self.assembler.binary(binary, result, first, operands[1]);
                result
            }
        };
        let value = &mut self.values[node as usize];
        value.is_inverse = is_inverse && !value.is_result;
        if is_inverse && value.is_result {
            self.assembler.binary(Binary::Xor, result, result, Operand::Slot(TRUE));
        }
        result
    }
}
