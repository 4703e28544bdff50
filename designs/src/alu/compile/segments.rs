//! The tasks of a cutset, put together again where fission parted them.

use std::collections::BTreeSet;
use std::sync::Arc;

use gatesmith_frontend::loops::{Function, Statement, Task};

use super::{Code, Compiler, Readers};
use crate::alu::hardware::instruction::Role;
use crate::alu::pool::Pool;

/// The tasks that are tried as one loop.
const MOST_FUSED: usize = 32;

/// A function as it was written and as it was planned.
#[derive(Clone, Copy)]
pub(crate) struct Segments<'a> {
    pub source: &'a Function,
    pub transformed: &'a Function,
    pub tasks: &'a [Task],
    /// Those of `source`, and of `transformed`.
    pub readers: &'a [Readers; 2],
}

impl<'a> Segments<'a> {
    /// Splits a cutset's tasks into those that are compiled together: neighbours from one loop.
    pub(crate) fn of(self, cutset: &[usize]) -> Vec<Vec<usize>> {
        let outermost = |task: usize| {
            let written = |&index: &usize| self.transformed.statements[index].number - 1;
            let first = self.tasks[task].statements.first().map(written)?;
            self.source.statements[first].nest.first().map(Arc::as_ptr)
        };
        let mut sorted = cutset.to_vec();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(|&first, &second| outermost(first) == outermost(second));
        runs.flat_map(|run| run.chunks(MOST_FUSED)).map(<[usize]>::to_vec).collect()
    }

    /// Nothing that a segment needs comes between its tasks, so its statements may also run in
    /// their first order. If they are whole loops, they need not even be transformed.
    pub(crate) fn compile(self, segment: &[usize], pool: Pool) -> Code {
        let scratch = self.transformed.variables.len();
        let [of_source, readers] = self.readers;
        let compiler = Compiler { function: self.transformed, scratch, readers, pool };
        let tasks = || segment.iter().map(|&task| &self.tasks[task]);
        let indices = BTreeSet::from_iter(tasks().flat_map(|task| task.statements.iter().copied()));
        let statements = compiler.statements(indices);
        let fused = match self.whole_loops(&statements, pool) {
            Some(whole) => Compiler { function: self.source, readers: of_source, ..compiler }
                .as_written(whole, 0),
            None => compiler.as_written(&statements, 0),
        };
        let alone = |task: &Task| {
            let parted = task.body.iter().map(|node| compiler.after_fission(node, &[])).collect();
            let statements = compiler.statements(task.statements.iter().copied());
            let is_nest = statements.iter().any(|statement| statement.nest.len() > 1);
            let written = is_nest.then(|| compiler.as_written(&statements, 0));
            Code::fastest([parted].into_iter().chain(written))
        };
        let one_by_one = tasks().filter_map(alone).collect();
        Code::fastest([fused, one_by_one]).expect("there are two")
    }

    /// The source of some transformed statements, if that is all of its loops and `pool` can run it.
    /// Their numbers tell, since the pieces of a statement are all in one task.
    fn whole_loops(self, statements: &[Statement], pool: Pool) -> Option<&'a [Statement]> {
        let all = &self.source.statements;
        let indices = BTreeSet::from_iter(statements.iter().map(|statement| statement.number - 1));
        let span = *indices.first()?..indices.last()? + 1;
        let is_boundary =
            |at: usize| at == 0 || at == all.len() || all[at - 1].shared_depth(&all[at]) == 0;
        let written = &all[span.clone()];
        let mut operations = written.iter().flat_map(|statement| &statement.operations);
        let is_whole =
            span.len() == indices.len() && is_boundary(span.start) && is_boundary(span.end);
        (is_whole && operations.all(|it| !pool.cells_of(Role::of(it.opcode.operator())).is_empty()))
            .then_some(written)
    }
}
