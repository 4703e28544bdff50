//! Runs statements as the source has them, an iteration at a time: the oracle of other tests.

use super::{Access, Operand, Statement, blocks};

/// Runs statements on the elements of each variable. Nothing if the run stops: at a division by
/// zero, or at a subscript outside its array.
pub fn interpret(statements: &[Statement], memory: &mut [Vec<i32>]) -> Option<()> {
    run(statements, &[], memory)
}

/// Runs statements that share the loops of `counters`.
fn run(statements: &[Statement], counters: &[i64], memory: &mut [Vec<i32>]) -> Option<()> {
    for block in blocks(statements, counters.len()) {
        match block[0].nest.get(counters.len()) {
            None => {
                let (element, value) = block[0].evaluate(counters, memory)?;
                *memory[block[0].target.variable].get_mut(element)? = value;
            }
            Some(around) => {
                for counter in 0..around.trips.at(counters) {
                    run(block, &[counters, &[counter]].concat(), memory)?;
                }
            }
        }
    }
    Some(())
}

impl Statement {
    /// The element of its target that one iteration writes, and the value. Nothing if it stops.
    pub fn evaluate(&self, counters: &[i64], memory: &[Vec<i32>]) -> Option<(usize, i32)> {
        let element = |access: Access, results: &[i32]| {
            let index = access.computed.map_or(access.index.at(counters), |at| results[at].into());
            usize::try_from(index).ok()
        };
        let value = |operand, results: &[i32]| match operand {
            Operand::Load(load) => memory[load.variable].get(element(load, results)?).copied(),
            Operand::Known(value) => Some(value.at(counters) as i32),
            Operand::Result(index) => Some(results[index]),
        };
        let mut results = Vec::new();
        for operation in &self.operations {
            let left = value(operation.operands[0], &results)?;
            let right = value(operation.operands[1], &results)?;
            results.push(match operation.condition {
                Some(condition) if value(condition, &results)? == 1 => left,
                Some(_) => right,
                None => operation.opcode.apply(left, right)?,
            });
        }
        Some((element(self.target, &results)?, value(self.value, &results)?))
    }
}
