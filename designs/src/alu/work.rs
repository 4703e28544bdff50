//! A task in the paper's model: operations on vectors, and how often each runs.

use gatesmith_frontend::loops::{Node, Statement};

use super::Configuration;

/// An operation that runs `count` times over so many iterations.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub trips: u64,
    pub count: f64,
}

/// All that the cost of a task depends on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Work {
    /// For each operator.
    pub runs: [Vec<Run>; 4],
    /// The most of each operator that it can keep busy.
    pub widths: Configuration,
}

impl Work {
    pub(crate) fn of(body: &[Node], statements: &[Statement]) -> Self {
        let mut work = Self::default();
        work.add(body, statements);
        work
    }

    fn add(&mut self, body: &[Node], statements: &[Statement]) {
        for node in body {
            match node {
                Node::Sequential { body, .. } => self.add(body, statements),
                &Node::Statement { index, for_all } => {
                    self.add_statement(&statements[index], for_all)
                }
            }
        }
    }

    fn add_statement(&mut self, statement: &Statement, for_all: Option<usize>) {
        let trips = for_all.map_or(1.into(), |depth| statement.nest[depth].trips);
        let sequential = (0..statement.nest.len()).filter(|&depth| Some(depth) != for_all);
        let tally = statement.tally(&Vec::from_iter(sequential), trips);
        let widest = tally.keys().last().map_or(1, |&trips| trips.clamp(1, u32::MAX.into()) as u32);
        for operation in &statement.operations {
            let operator = operation.opcode.operator();
            let runs = tally.iter().map(|(&trips, &count)| Run { trips, count });
            self.runs[operator as usize].extend(runs);
            self.widths[operator] = self.widths[operator].max(widest);
        }
    }
}
