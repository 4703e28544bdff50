//! Which products by a constant become additions.

use gatesmith_frontend::loops::{Statement, products_as_sums};

use super::problem::Problem;
use crate::alu::Operator;
use crate::alu::work::Work;

/// A task that could add in place of multiplying.
struct Candidate {
    task: usize,
    /// How much longer it would then take. Negative if it would be faster.
    extra: f64,
    work: Work,
}

/// The problem with sums wherever they are faster, and with sums wherever they cost less than a
/// reconfiguration more. Only whole plans can tell which pays, so both are tried.
pub(crate) fn products<'a>(written: &Problem<'a>) -> Vec<Problem<'a>> {
    let mut statements = written.function.statements.clone();
    let candidates = candidates(written, &mut statements);
    let mut problems: Vec<Problem> = Vec::new();
    for allowance in [0.0, written.options.costs.reconfiguration()] {
        let chosen = Vec::from_iter(candidates.iter().filter(|it| it.extra < allowance));
        if chosen.len() == problems.last().map_or(0, |last| last.notes.len()) {
            continue;
        }
        let mut problem =
            Problem::new(written.options, written.source, written.tasks, written.function.clone());
        for &Candidate { task, extra, ref work } in chosen {
            for &at in &written.tasks[task].statements {
                problem.function.statements[at] = statements[at].clone();
            }
            problem.works[task] = work.clone();
            let why = if extra < 0.0 { "which is faster" } else { "to spare a reconfiguration" };
            let name = written.name(task);
            problem.notes.push(format!("{name} adds in place of multiplying, {why}"));
        }
        problems.push(problem);
    }
    problems
}

/// The tasks whose products can all be sums. Their `statements` are rewritten so.
fn candidates(written: &Problem, statements: &mut [Statement]) -> Vec<Candidate> {
    let alone = |work: &Work| written.options.costs.execution(work, written.preferred(work));
    let mut candidates = Vec::new();
    for (index, (task, work)) in written.tasks.iter().zip(&written.works).enumerate() {
        if work.widths[Operator::Multiply] == 0 {
            continue;
        }
        let sums = task.statements.iter().map(|&at| products_as_sums(&statements[at]));
        let Some(sums) = sums.collect::<Option<Vec<_>>>() else { continue };
        for (&at, sum) in task.statements.iter().zip(sums) {
            statements[at] = sum;
        }
        let as_sums = Work::of(&task.body, statements);
        let extra = alone(&as_sums) - alone(work);
        candidates.push(Candidate { task: index, extra, work: as_sums });
    }
    candidates
}
