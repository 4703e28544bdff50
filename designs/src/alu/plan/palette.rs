//! The configurations that the search chooses among, and the cheapest ways between them.

use std::collections::BTreeSet;

use super::allocation::Curves;
use super::on_fabric;
use super::problem::{Problem, Solution};
use crate::alu::{Configuration, Operator};

/// The most pairs of a set of tasks and a configuration. Each takes 16 bytes.
const MOST_STATES: usize = 1 << 25;
const MOST_CONFIGURATIONS: usize = 1 << 20;

/// The cheapest way found to some point.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub cost: f64,
    pub last_task: u8,
    /// The configuration that it comes from.
    pub previous: u32,
}

impl Route {
    pub(crate) const NONE: Self = Self { cost: f64::INFINITY, last_task: 0, previous: 0 };

    pub(crate) fn plus(self, cost: f64) -> Self {
        Self { cost: self.cost + cost, ..self }
    }

    pub(crate) fn improve(&mut self, other: Self) {
        if other.cost < self.cost {
            *self = other;
        }
    }
}

pub(crate) struct Palette {
    /// Ascending.
    pub configurations: Vec<Configuration>,
    changes: Changes,
}

enum Changes {
    /// Any change is some operators dropped and some added, one at a time.
    Steps {
        /// For each configuration and operator: the configuration with one fewer.
        fewer: Vec<[Option<u32>; 4]>,
        /// For each operator: the cost of one more.
        one_more: [f64; 4],
    },
    /// From each configuration to each.
    Pairs(Vec<Vec<f64>>),
}

impl Palette {
    /// Every configuration that fits, unless there are too many for so many `sets` of tasks.
    pub(crate) fn complete(problem: &Problem, sets: usize) -> Option<Self> {
        if problem.options.costs.fabric().is_some() {
            return None;
        }
        let none = Configuration::default();
        let useful = problem.useful();
        let mut all = vec![none];
        let most = MOST_CONFIGURATIONS.min(MOST_STATES / sets);
        for operator in Operator::ALL {
            let grown = all.iter().flat_map(|before| {
                let choices = (0..=useful[operator]).map(|many| before.with(operator, many));
                choices.take_while(|&choice| problem.fits(choice))
            });
            all = grown.take(most + 1).collect();
            if all.len() > most {
                return None;
            }
        }
        let fewer = |from: &Configuration| {
            Operator::ALL.map(|operator| {
                let fewer = from.with(operator, from[operator].checked_sub(1)?);
                Some(all.binary_search(&fewer).ok()? as u32)
            })
        };
        let one_more =
            Operator::ALL.map(|operator| problem.change(Some(none), none.with(operator, 1), 0.0));
        let changes = Changes::Steps { fewer: all.iter().map(fewer).collect(), one_more };
        Some(Self { configurations: all, changes })
    }

    /// The fastest configuration of every set of tasks, or on a fabric of every task, and those
    /// that the heuristics use.
    pub(crate) fn fastest(problem: &Problem, rivals: &[Solution]) -> Self {
        let groups = rivals.iter().flat_map(|rival| rival.first.iter().chain(&rival.last));
        let mut found = BTreeSet::from_iter(groups.map(|group| group.configuration));
        let tasks = 0..problem.tasks.len();
        if problem.options.costs.fabric().is_some() {
            let each = tasks.filter_map(|task| on_fabric::fastest(problem, &[task]));
            found.extend(each.map(|choice| choice.configuration));
        } else {
            let mut sets = vec![Curves::default()];
            for task in tasks {
                let own = Curves::of(problem, &[task]);
                sets.extend(Vec::from_iter(sets.iter().map(|set| set.plus(&own))));
            }
            found.extend(sets.iter().filter_map(|set| Some(set.fastest(problem)?.configuration)));
        }
        let from = |&old| found.iter().map(|&new| problem.change(Some(old), new, 0.0)).collect();
        let changes = Changes::Pairs(found.iter().map(from).collect());
        Self { configurations: found.into_iter().collect(), changes }
    }

    pub(crate) fn describe(&self) -> String {
        let count = self.configurations.len();
        match self.changes {
            Changes::Steps { .. } => format!("all {count} configurations"),
            Changes::Pairs(_) => {
                format!("the {count} configurations that suit some statements best")
            }
        }
    }

    /// Given a route that ends in each configuration, the cheapest to each after a change.
    /// Routes that cost over `bound` may be left out.
    pub(crate) fn reconfigure(&self, arrivals: &[Route], bound: f64) -> Vec<Route> {
        let staying = (0..).zip(arrivals).map(|(previous, &route)| Route { previous, ..route });
        let mut routes = Vec::from_iter(staying);
        match &self.changes {
            Changes::Steps { fewer, one_more } => change_by_steps(&mut routes, fewer, one_more),
            Changes::Pairs(changes) => change_by_pairs(&mut routes, changes, bound),
        }
        routes
    }
}

/// Improves each route by dropping operators, which is free, and then by adding some.
fn change_by_steps(routes: &mut [Route], fewer: &[[Option<u32>; 4]], one_more: &[f64; 4]) {
    for (from, fewer) in fewer.iter().enumerate().rev() {
        let route = routes[from];
        for &to in fewer.iter().flatten() {
            routes[to as usize].improve(route);
        }
    }
    for (to, fewer) in fewer.iter().enumerate() {
        for (from, &cost) in fewer.iter().zip(one_more) {
            let route = from.map_or(Route::NONE, |from| routes[from as usize]);
            routes[to].improve(route.plus(cost));
        }
    }
}

/// Improves each route by one change from any that costs no more than `bound`.
fn change_by_pairs(routes: &mut [Route], changes: &[Vec<f64>], bound: f64) {
    let mut sources = Vec::from_iter(routes.iter().copied().filter(|route| route.cost <= bound));
    sources.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    for source in sources {
        // Two changes in a row cost no less than one, so a beaten source is no use.
        let at = source.previous as usize;
        if routes[at].previous == source.previous {
            for (route, &cost) in routes.iter_mut().zip(&changes[at]) {
                route.improve(source.plus(cost));
            }
        }
    }
}
