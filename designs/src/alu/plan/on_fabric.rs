//! Planning with a fabric's costs: a time is that of the compiled code.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::allocation::Choice;
use super::problem::{Group, Problem};
use crate::alu::compile::{Readers, Segments};
use crate::alu::pool::Pool;
use crate::alu::{Configuration, Fabric, Operator};

/// How many cells more or fewer than their share of the work the multipliers are tried with.
const LEEWAY: f64 = 2.0;

/// Remembers what has been compiled, since most is asked for again.
#[derive(Default)]
pub(crate) struct Stopwatch {
    readers: OnceCell<[Readers; 2]>,
    known: RefCell<FxHashMap<(Vec<usize>, Pool), f64>>,
}

impl Stopwatch {
    /// Infinite if an operator is missing.
    pub(crate) fn cycles(
        &self,
        problem: &Problem,
        fabric: &Fabric,
        tasks: &[usize],
        configuration: Configuration,
    ) -> f64 {
        let pool = Pool::new(fabric, configuration);
        let needed = operators(problem, tasks);
        if configuration.lacks(needed).next().is_some() || !pool.serves(needed) {
            return f64::INFINITY;
        }
        let Problem { source, function: transformed, .. } = problem;
        let readers = self.readers.get_or_init(|| [*source, transformed].map(Readers::of));
        let segments = Segments { source, transformed, tasks: problem.tasks, readers };
        let mut known = self.known.borrow_mut();
        let mut total = 0.0;
        for segment in segments.of(tasks) {
            let compile = |(segment, _): &(Vec<usize>, _)| segments.compile(segment, pool).cycles;
            total += *known.entry((segment, pool)).or_insert_with_key(compile);
        }
        total
    }
}

/// One of each operator that the tasks use.
fn operators(problem: &Problem, tasks: &[usize]) -> Configuration {
    let widths = tasks.iter().map(|&task| problem.works[task].widths);
    widths.fold(Configuration::default(), Configuration::union).at_most(1)
}

/// Of all the operations that need no divider.
fn share_of_products(problem: &Problem, tasks: &[usize]) -> f64 {
    let count = |operator: Operator| -> f64 {
        let runs = tasks.iter().flat_map(|&task| &problem.works[task].runs[operator as usize]);
        runs.map(|run| run.count * run.trips as f64).sum()
    };
    let products = count(Operator::Multiply);
    products / (products + count(Operator::Add) + count(Operator::Subtract)).max(1.0)
}

/// Of the likely ways to share the cells out that fit the space, the fastest for some tasks.
pub(crate) fn fastest(problem: &Problem, tasks: &[usize]) -> Option<Choice> {
    let fabric = problem.options.costs.fabric()?;
    let least = operators(problem, tasks);
    let cells = fabric.cells() as u32;
    let counts = |operator, most: u32| least[operator]..=least[operator] * most.max(1);
    let products = share_of_products(problem, tasks);
    let mut choices = Vec::new();
    for dividers in counts(Operator::Divide, fabric.dividers() as u32) {
        let free = cells.saturating_sub(dividers);
        let share = products * f64::from(free);
        let is_likely = |&count: &u32| count <= 1 || (f64::from(count) - share).abs() <= LEEWAY;
        for multipliers in counts(Operator::Multiply, free.saturating_sub(1)).filter(is_likely) {
            let fixed =
                least.with(Operator::Divide, dividers).with(Operator::Multiply, multipliers);
            if problem.fits(fixed) {
                choices.push(Choice::new(problem, tasks, with_adders(problem, fixed, cells)));
            }
        }
    }
    choices.into_iter().min_by(|first, second| first.time.total_cmp(&second.time))
}

/// With the cells that are left, for sums and differences in turn.
fn with_adders(problem: &Problem, mut configuration: Configuration, cells: u32) -> Configuration {
    let kinds = [Operator::Add, Operator::Subtract].into_iter();
    let used = Vec::from_iter(kinds.filter(|&operator| configuration[operator] > 0));
    let taken: u32 = Operator::ALL.map(|operator| configuration[operator]).iter().sum();
    for &operator in used.iter().cycle().take(cells.saturating_sub(taken) as usize) {
        let larger = configuration.with(operator, configuration[operator] + 1);
        if problem.fits(larger) {
            configuration = larger;
        }
    }
    configuration
}

/// The same groups, each under its [`fastest`] configuration.
pub(crate) fn tuned(problem: &Problem, mut groups: Vec<Group>) -> Vec<Group> {
    for group in &mut groups {
        if let Some(choice) = fastest(problem, &group.tasks) {
            group.configuration = choice.configuration;
        }
    }
    groups
}

/// A sentence for each of the [`tuned`] groups.
pub(crate) fn describe(groups: &[Group]) -> impl Iterator<Item = String> {
    groups.iter().zip(1..).map(|(group, number)| {
        format!(
            "pass 1: on the fabric's cells, cutset {number} is fastest with {}",
            group.configuration
        )
    })
}
