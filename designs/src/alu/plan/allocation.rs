//! The fastest configuration for some tasks together, in the paper's model.

use super::problem::Problem;
use crate::alu::{Configuration, Operator};

/// The time of some tasks on one of each operator, on two, and so on. Operators take turns, so
/// their times add up, and so do the curves of two sets of tasks.
#[derive(Clone, Default)]
pub(crate) struct Curves {
    /// Empty for an operator that is not used. Past its end, more gain nothing or do not fit.
    times: [Vec<f64>; 4],
}

/// A configuration of some of the operators.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice {
    pub configuration: Configuration,
    pub time: f64,
    /// The units that it takes.
    space: usize,
}

impl Choice {
    pub(crate) fn new(problem: &Problem, tasks: &[usize], configuration: Configuration) -> Self {
        let space = problem.space_of(configuration) as usize;
        Self { configuration, time: problem.time(tasks, configuration), space }
    }
}

impl Curves {
    pub(crate) fn of(problem: &Problem, tasks: &[usize]) -> Self {
        let costs = &problem.options.costs;
        let space = problem.options.space;
        let mut total = Self::default();
        for &task in tasks {
            let work = &problem.works[task];
            let times = Operator::ALL.map(|operator| {
                let most = work.widths[operator].min(space / costs.size(operator));
                let runs = &work.runs[operator as usize];
                (1..=most).map(|many| costs.runs(runs, operator, many)).collect()
            });
            total = total.plus(&Self { times });
        }
        total
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let at = |times: &[f64], index: usize| *times.get(index).or(times.last()).unwrap_or(&0.0);
        let times = std::array::from_fn(|operator| {
            let ours = &self.times[operator];
            let theirs = &other.times[operator];
            let sum = |index| at(ours, index) + at(theirs, index);
            (0..ours.len().max(theirs.len())).map(sum).collect()
        });
        Self { times }
    }

    /// The smallest of the fastest configurations and its time, if the operators fit together.
    pub(crate) fn fastest(&self, problem: &Problem) -> Option<Choice> {
        let space = problem.options.space as usize;
        let mut choices = vec![Choice::default()];
        for (operator, times) in Operator::ALL.into_iter().zip(&self.times) {
            let size = problem.options.costs.size(operator) as usize;
            if times.is_empty() {
                continue;
            }
            let most = space.min(choices.last()?.space + times.len() * size);
            let mut by_space: Vec<Option<Choice>> = vec![None; most + 1];
            for (many, &time) in gains((1..).zip(times), |&(_, &time)| time) {
                for before in &choices {
                    let choice = Choice {
                        configuration: before.configuration.with(operator, many),
                        time: before.time + time,
                        space: before.space + many as usize * size,
                    };
                    let Some(slot) = by_space.get_mut(choice.space) else { break };
                    if slot.is_none_or(|rival| choice.time < rival.time) {
                        *slot = Some(choice);
                    }
                }
            }
            choices = gains(by_space.into_iter().flatten(), |choice| choice.time).collect();
        }
        choices.last().copied()
    }
}

/// The items that are faster than all before them.
fn gains<T>(items: impl Iterator<Item = T>, time: fn(&T) -> f64) -> impl Iterator<Item = T> {
    let mut best = f64::INFINITY;
    items.filter(move |item| {
        let gains = time(item) < best;
        best = best.min(time(item));
        gains
    })
}
