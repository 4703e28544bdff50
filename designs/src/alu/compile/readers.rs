//! Who reads each variable, so that a word which nobody will load need not be stored.

use gatesmith_frontend::loops::{Function, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each variable, how many statements read it.
pub(crate) struct Readers(Vec<usize>);

fn count_readers(statements: &[Statement]) -> FxHashMap<usize, usize> {
    let mut counts = FxHashMap::default();
    for statement in statements {
        for variable in FxHashSet::from_iter(statement.loads().map(|access| access.variable)) {
            *counts.entry(variable).or_default() += 1;
        }
    }
    counts
}

impl Readers {
    /// The caller counts as one more, for what it can see.
    pub(crate) fn of(function: &Function) -> Self {
        let counts = count_readers(&function.statements);
        let readers = |index: usize| {
            let is_seen = function.variables[index].is_parameter || function.result == Some(index);
            counts.get(&index).unwrap_or(&0) + usize::from(is_seen)
        };
        Self((0..function.variables.len()).map(readers).collect())
    }

    /// The variables that some statements read, and nothing else does.
    pub(super) fn private_to(&self, statements: &[Statement]) -> FxHashSet<usize> {
        let counts = count_readers(statements).into_iter();
        counts
            .filter(|&(variable, count)| self.0[variable] == count)
            .map(|(variable, _)| variable)
            .collect()
    }
}
