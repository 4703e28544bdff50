//! Copies of a loop's body, so that one pass has more to do.

use std::sync::Arc;

use gatesmith_frontend::loops::{Affine, Loop, Operand, Statement, blocks};

/// A statement in other loops, with `counter` for that of the loop at `depth`.
fn substituted(statement: &Statement, depth: usize, counter: Affine) -> Option<Statement> {
    let replaced = |value: Affine| value.without(depth).plus_scaled(value.factors[depth], &counter);
    let mut copy = statement.clone();
    copy.target.index = replaced(copy.target.index)?;
    for operand in copy.operands_mut() {
        match operand {
            Operand::Load(access) => access.index = replaced(access.index)?,
            Operand::Known(value) => *value = replaced(*value)?,
            Operand::Result(_) => {}
        }
    }
    Some(copy)
}

/// An innermost loop that does several iterations at a time.
pub(super) struct Unrolled {
    pub body: Vec<Statement>,
    /// The iterations that are left over, outside it.
    pub rest: Vec<Statement>,
}

/// Nothing unless its trips are constant, and enough.
pub(super) fn by(factor: i64, body: &[Statement]) -> Option<Unrolled> {
    let (around, outer) = body[0].nest.split_last()?;
    let depth = outer.len();
    let trips = around.trips.as_constant().filter(|&trips| trips >= 2 * factor)?;
    let shorter = Arc::new(Loop { trips: (trips / factor).into(), ..Loop::clone(around) });
    let copies = |counters: Vec<Affine>, nest: Vec<Arc<Loop>>| -> Option<Vec<Statement>> {
        let pairs =
            counters.iter().flat_map(|&counter| body.iter().map(move |each| (each, counter)));
        let copy = |(statement, counter)| {
            Some(Statement { nest: nest.clone(), ..substituted(statement, depth, counter)? })
        };
        pairs.map(copy).collect()
    };
    let first = Affine::counter(depth).times(factor)?;
    let within = (0..factor).map(|offset| first.plus(offset)).collect();
    let after = (trips - trips % factor..trips).map(Affine::from).collect();
    Some(Unrolled {
        body: copies(within, [outer, &[shorter]].concat())?,
        rest: copies(after, outer.to_vec())?,
    })
}

/// Statements that share `depth` loops, with every loop inside those written out. Nothing if one
/// has trips that vary, or if that gives more than `most` statements.
pub(super) fn fully(body: &[Statement], depth: usize, most: usize) -> Option<Vec<Statement>> {
    let mut flat = Vec::new();
    for block in blocks(body, depth) {
        let Some(around) = block[0].nest.get(depth) else {
            flat.extend_from_slice(block);
            continue;
        };
        let trips = usize::try_from(around.trips.as_constant()?).unwrap_or(0);
        let inner = fully(block, depth + 1, most)?;
        if flat.len() + trips.saturating_mul(inner.len().max(1)) > most {
            return None;
        }
        for iteration in 0..trips as i64 {
            for statement in &inner {
                let mut copy = substituted(statement, depth, iteration.into())?;
                copy.nest.truncate(depth);
                flat.push(copy);
            }
        }
    }
    Some(flat)
}
