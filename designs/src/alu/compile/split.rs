//! A statement that is too long for a kernel, as one for each of its operations.

use gatesmith_frontend::loops::{Access, Opcode, Operand, Operation, Statement};

/// The statements, whose results pass through elements of the variable `scratch`.
pub(super) fn operations(whole: &Statement, scratch: usize) -> Vec<Statement> {
    let elements = elements(whole);
    let saved =
        |operation: usize| Access { index: elements[operation].into(), ..Access::scalar(scratch) };
    let empty = Statement { operations: Vec::new(), ..whole.clone() };
    let mut pieces = Vec::new();
    for (index, &operation) in whole.operations.iter().enumerate() {
        let mut piece = Piece { whole, saved: &saved, operations: Vec::new() };
        let operands = operation.operands.map(|operand| piece.operand(operand));
        let condition = operation.condition.map(|operand| piece.operand(operand));
        // Each access checks its own subscript, so that an error can name the array.
        let value = if operation.opcode == Opcode::Subscript {
            operands[0]
        } else {
            piece.operations.push(Operation { operands, condition, ..operation });
            Operand::Result(piece.operations.len() - 1)
        };
        let operations = piece.operations;
        pieces.push(Statement { target: saved(index), operations, value, ..empty.clone() });
    }
    let mut last = Piece { whole, saved: &saved, operations: Vec::new() };
    let value = last.operand(whole.value);
    let target = last.access(whole.target);
    pieces.push(Statement { target, operations: last.operations, value, ..empty });
    pieces
}

struct Piece<'a> {
    whole: &'a Statement,
    saved: &'a dyn Fn(usize) -> Access,
    operations: Vec<Operation>,
}

impl Piece<'_> {
    fn operand(&mut self, operand: Operand) -> Operand {
        match operand {
            Operand::Result(operation) => Operand::Load((self.saved)(operation)),
            Operand::Load(access) => Operand::Load(self.access(access)),
            Operand::Known(_) => operand,
        }
    }

    fn access(&mut self, access: Access) -> Access {
        let Some(subscript) = access.computed else { return access };
        let mut check = self.whole.operations[subscript];
        check.operands[0] = Operand::Load((self.saved)(subscript));
        self.operations.push(check);
        Access { computed: Some(self.operations.len() - 1), ..access }
    }
}

/// An element for each operation's result. One is free again after its last reader.
fn elements(statement: &Statement) -> Vec<i64> {
    let count = statement.operations.len();
    let mut last_reader = Vec::from_iter(0..count);
    let mut read = |operand: Operand, reader: usize| match operand {
        Operand::Result(result) | Operand::Load(Access { computed: Some(result), .. }) => {
            last_reader[result] = reader;
        }
        _ => {}
    };
    for (index, operation) in statement.operations.iter().enumerate() {
        for operand in operation.operands.into_iter().chain(operation.condition) {
            read(operand, index);
        }
    }
    read(statement.value, count);
    read(Operand::Load(statement.target), count);

    let mut busy_until: Vec<usize> = Vec::new();
    let mut elements = Vec::new();
    for (index, until) in last_reader.into_iter().enumerate() {
        let free = busy_until.iter().position(|&busy| busy <= index);
        elements.push(free.unwrap_or(busy_until.len()) as i64);
        match free {
            Some(element) => busy_until[element] = until,
            None => busy_until.push(until),
        }
    }
    elements
}
