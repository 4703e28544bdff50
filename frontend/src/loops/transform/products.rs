//! Operator transformation: a product by a constant, as doublings and additions.

use crate::loops::{Opcode, Operand, Operation, Statement};

/// The statement with no multiplication, if each of its products has a factor from 2 up.
pub fn products_as_sums(statement: &Statement) -> Option<Statement> {
    let mut operations = Vec::new();
    let mut results = Vec::new();
    for operation in &statement.operations {
        let operation = operation.renumbered(&results);
        let mut push = |operation| {
            operations.push(operation);
            Operand::Result(operations.len() - 1)
        };
        if operation.opcode != Opcode::Multiply {
            results.push(push(operation));
            continue;
        }
        let [left, right] = operation.operands;
        let (value, factor) = match (left.as_constant(), right.as_constant()) {
            (_, Some(factor @ 2..)) => (left, factor),
            (Some(factor @ 2..), _) => (right, factor),
            _ => return None,
        };
        let mut sum = value;
        for bit in (0..factor.ilog2()).rev() {
            sum = push(Operation::new(Opcode::Add, [sum, sum]));
            if factor >> bit & 1 == 1 {
                sum = push(Operation::new(Opcode::Add, [sum, value]));
            }
        }
        results.push(sum);
    }
    Some(Statement {
        operations,
        target: statement.target.renumbered(&results),
        value: statement.value.renumbered(&results),
        ..statement.clone()
    })
}
