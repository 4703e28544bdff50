//! The cheapest plan: a shortest path over the sets of tasks that are done, and the configuration
//! that is loaded.

use super::palette::{Palette, Route};
use super::problem::{Group, Problem, Solution, rounded};
use super::{Heuristic, on_fabric};
use crate::alu::AluError;
use crate::alu::error::Result;

const MOST_TASKS: usize = 12;
const MOST_SPACE: u32 = 2048;
/// Sums in another order differ by less than this factor.
const ROUNDING: f64 = 1.0 + 1e-12;

pub(crate) fn search(problem: &Problem) -> Result<Solution> {
    let tasks = problem.tasks.len();
    if tasks > MOST_TASKS {
        return Err(AluError::Refused(format!(
            "`.heuristic` optimal takes up to {MOST_TASKS} statements, and this function has {}; \
             use match or space",
            problem.labels(&Vec::from_iter(0..tasks)).len()
        )));
    }
    problem.limit_space(MOST_SPACE, "`.heuristic` optimal")?;
    let rivals = [Heuristic::Match, Heuristic::Space].map(|rival| problem.two_passes(rival));
    let is_possible =
        |&done: &usize| (0..tasks).all(|task| !has(done, task) || can_run(problem, done, task));
    let sets = Vec::from_iter((0..1 << tasks).filter(is_possible));
    let palette = Palette::complete(problem, sets.len());
    let palette = palette.unwrap_or_else(|| Palette::fastest(problem, &rivals));
    let groups = if problem.options.costs.fabric().is_some() {
        // The search times each task alone, and a fabric fuses neighbours. So it may be beaten.
        let found = path(&palette, &explore(problem, &palette, &sets, f64::MAX));
        let found = on_fabric::tuned(problem, without_needless_cuts(problem, found));
        let ways = [found, rivals[0].last.clone(), rivals[1].last.clone()].into_iter();
        ways.min_by(|a, b| problem.cost(a).total_cmp(&problem.cost(b))).unwrap_or_default()
    } else {
        let bound = rivals[0].cost.min(rivals[1].cost) * ROUNDING;
        without_needless_cuts(problem, path(&palette, &explore(problem, &palette, &sets, bound)))
    };
    let cost = problem.cost(&groups);
    let [found, by_match, by_space] = [cost, rivals[0].cost, rivals[1].cost].map(rounded);
    let decision = format!(
        "search: over every order, every cut and {}, the least cost is {found}; \
         match gives {by_match} and space {by_space}",
        palette.describe()
    );
    Ok(Solution { first: groups.clone(), last: groups, cost, decisions: vec![decision] })
}

fn has(set: usize, task: usize) -> bool {
    set >> task & 1 == 1
}

fn can_run(problem: &Problem, done: usize, task: usize) -> bool {
    problem.tasks[task].after.iter().all(|&earlier| has(done, earlier))
}

/// For each of `sets`, the cheapest route that finishes it under each configuration. One that
/// cannot lead to a plan within `bound` may be missed.
fn explore(problem: &Problem, palette: &Palette, sets: &[usize], bound: f64) -> Vec<Vec<Route>> {
    let tasks = problem.tasks.len();
    let configurations = &palette.configurations;
    let mut times: Vec<Vec<f64>> = Vec::new();
    for task in 0..tasks {
        times.push(configurations.iter().map(|&it| problem.time(&[task], it)).collect());
    }
    let least = |times: &Vec<f64>| times.iter().copied().fold(f64::INFINITY, f64::min);
    let least = Vec::from_iter(times.iter().map(least));
    let load = |&first| Route { cost: problem.change(None, first, 0.0), ..Route::NONE };

    let mut arrivals = vec![Vec::new(); 1 << tasks];
    for &done in sets {
        let left = || (0..tasks).filter(|&task| !has(done, task));
        let rest: f64 = left().map(|task| least[task]).sum();
        let departures = match done {
            0 => configurations.iter().map(load).collect(),
            _ => palette.reconfigure(&arrivals[done], bound - rest),
        };
        for task in left().filter(|&task| can_run(problem, done, task)) {
            let next = &mut arrivals[done | 1 << task];
            next.resize(configurations.len(), Route::NONE);
            for ((best, start), &time) in next.iter_mut().zip(&departures).zip(&times[task]) {
                best.improve(Route { last_task: task as u8, ..start.plus(time) });
            }
        }
    }
    arrivals
}

/// A group for each task.
fn path(palette: &Palette, arrivals: &[Vec<Route>]) -> Vec<Group> {
    let mut done = arrivals.len() - 1;
    let mut groups = Vec::new();
    let ends = arrivals[done].iter().enumerate();
    let mut at = ends.min_by(|(_, a), (_, b)| a.cost.total_cmp(&b.cost)).map_or(0, |(at, _)| at);
    while done > 0 {
        let Route { last_task, previous, .. } = arrivals[done][at];
        let task = usize::from(last_task);
        let configuration = palette.configurations[at];
        groups.insert(0, Group { tasks: vec![task], configuration });
        done ^= 1 << task;
        at = previous as usize;
    }
    groups
}

/// Joins neighbours wherever the configuration of one serves both as cheaply.
fn without_needless_cuts(problem: &Problem, mut groups: Vec<Group>) -> Vec<Group> {
    let least = problem.cost(&groups) * ROUNDING;
    while let Some(joined) = join_neighbours(problem, &groups, least) {
        groups = joined;
    }
    groups
}

/// The groups with the first two neighbours joined that then cost no more than `bound`.
fn join_neighbours(problem: &Problem, groups: &[Group], bound: f64) -> Option<Vec<Group>> {
    for second in 1..groups.len() {
        for kept in [second - 1, second] {
            let mut joined = groups.to_vec();
            let tasks = joined.remove(second).tasks;
            joined[second - 1].tasks.extend(tasks);
            joined[second - 1].configuration = groups[kept].configuration;
            if problem.cost(&joined) <= bound {
                return Some(joined);
            }
        }
    }
    None
}
