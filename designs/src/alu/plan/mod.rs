//! From a function to cutsets and their configurations.

mod allocation;
mod first_pass;
mod on_fabric;
mod optimal;
mod options;
mod palette;
mod problem;
mod rewrite;
mod second_pass;

use std::path::Path;
use std::sync::Arc;

use gatesmith_frontend::loops::{self, Function, Task};
use gatesmith_tools::read_at_most;
use serde::Serialize;

pub use options::{Heuristic, PlanOptions};

use super::error::{Result, within};
use super::{Configuration, Costs, Sizes};
use problem::{Group, Problem, Solution};

/// Statements that run under one configuration.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Cutset {
    /// `S1`, `S2` and so on, in the order of the source.
    pub statements: Vec<String>,
    /// The operators that they run on.
    pub configuration: Configuration,
    /// The time to change to that configuration.
    pub reconfiguration: f64,
    /// The time that they then take.
    pub execution: f64,
    /// In the order in which they run.
    #[serde(skip)]
    pub(super) tasks: Vec<usize>,
}

/// How a function runs on a configurable ALU, and why.
#[derive(Debug, Clone)]
pub struct Plan {
    /// What the first pass gave. For [`Heuristic::Optimal`], what the search gave.
    pub pass1: Vec<Cutset>,
    /// What runs.
    pub cutsets: Vec<Cutset>,
    /// The time of `cutsets` and their reconfigurations.
    pub cost: f64,
    /// The time of the function on one ALU that does an operation at a time.
    pub sequential_cost: f64,
    /// A sentence for each change to the function.
    pub transformations: Vec<String>,
    /// A sentence for each choice of a cutset.
    pub decisions: Vec<String>,
    #[doc(hidden)]
    pub source: Function,
    #[doc(hidden)]
    pub transformed: Function,
    pub(super) tasks: Vec<Task>,
    pub(super) recipe: Arc<Recipe>,
}

/// What a plan was made from, so that it can be made again for other sizes.
#[derive(Debug)]
pub(super) struct Recipe {
    pub options: PlanOptions,
    pub text: Vec<u8>,
}

impl PlanOptions {
    /// Plans the function in a C file. `sizes` are the parameters that its loop bounds and
    /// subscripts use; one that is missing is taken to be 100. Under an array's name, they give its
    /// length, against which subscripts that are not affine are checked.
    pub fn plan(&self, path: impl AsRef<Path>, sizes: &Sizes) -> Result<Plan> {
        self.plan_bytes(path.as_ref(), &read_at_most(path.as_ref(), Function::MOST_BYTES)?, sizes)
    }

    /// Like [`plan`](Self::plan), for C text that errors call `path`.
    pub fn plan_text(&self, path: impl AsRef<Path>, text: &str, sizes: &Sizes) -> Result<Plan> {
        self.plan_bytes(path.as_ref(), text.as_bytes(), sizes)
    }

    pub(super) fn plan_bytes(&self, path: &Path, text: &[u8], sizes: &Sizes) -> Result<Plan> {
        let source = Function::parse(path, text, sizes)?;
        within("`.space`", self.space, 1..=u32::MAX)?;
        let mut function = source.clone();
        let mut transformations = Vec::new();
        if self.transform {
            transformations = loops::expose_parallelism(&mut function)?;
        }
        let tasks = loops::tasks(&function, self.transform)?;
        let written = Problem::new(self, &source, &tasks, function);
        let one_of_each = Configuration::from_fn(|_| 1);
        let sequential_cost = written.time(&Vec::from_iter(0..tasks.len()), one_of_each);

        let rewritten = if self.transform { rewrite::products(&written) } else { Vec::new() };
        let mut best = written.attempt();
        for other in rewritten {
            best = cheaper(best, other.attempt());
        }
        let Solved { problem, solution } = best?;

        transformations.extend(problem.notes.iter().cloned());
        transformations.extend(tasks.iter().flat_map(|task| task.describe(&problem.function)));
        Ok(Plan {
            pass1: problem.cutsets(&solution.first),
            cutsets: problem.cutsets(&solution.last),
            cost: solution.cost,
            sequential_cost,
            transformations,
            decisions: solution.decisions,
            transformed: problem.function,
            source,
            recipe: Arc::new(Recipe { options: self.clone(), text: text.to_vec() }),
            tasks,
        })
    }
}

struct Solved<'a> {
    problem: Problem<'a>,
    solution: Solution,
}

fn cheaper<'a>(first: Result<Solved<'a>>, second: Result<Solved<'a>>) -> Result<Solved<'a>> {
    let cost = |attempt: &Result<Solved>| match attempt {
        Ok(solved) => solved.solution.cost,
        Err(_) => f64::INFINITY,
    };
    if cost(&second) < cost(&first) { second } else { first }
}

impl<'a> Problem<'a> {
    fn attempt(self) -> Result<Solved<'a>> {
        let solution = self.solve()?;
        Ok(Solved { problem: self, solution })
    }

    fn solve(&self) -> Result<Solution> {
        self.check_space()?;
        self.limit_space(Costs::MOST_SPACE, "planning")?;
        match self.options.heuristic {
            Heuristic::Optimal => optimal::search(self),
            heuristic => Ok(self.two_passes(heuristic)),
        }
    }

    fn two_passes(&self, heuristic: Heuristic) -> Solution {
        let mut decisions = Vec::new();
        let mut first = first_pass::cut(self, heuristic, &mut decisions);
        if self.options.costs.fabric().is_some() {
            first = on_fabric::tuned(self, first);
            decisions.extend(on_fabric::describe(&first));
        }
        let last = second_pass::merge(self, &first, &mut decisions);
        Solution { cost: self.cost(&last), first, last, decisions }
    }
}

impl Plan {
    /// The parameters that bounds and subscripts use, with the values that it was planned for.
    pub fn sizes(&self) -> &Sizes {
        &self.source.sizes
    }

    /// A warning for each of its [`sizes`](Self::sizes) that was not `given`, and each such length.
    #[doc(hidden)]
    pub fn assumptions(&self, given: &Sizes) -> Vec<String> {
        let assumed = self.sizes().iter().filter(|(name, _)| !given.contains_key(*name));
        let warning =
            |(name, size)| format!("taking `{name}` to be {size}; `.sizes` {name}=N sets it");
        let of_length = |name| {
            let length = Function::ASSUMED_SIZE;
            format!("taking `{name}` to have {length} elements; `.sizes` {name}=N sets that")
        };
        assumed.map(warning).chain(self.source.assumed_lengths.iter().map(of_length)).collect()
    }

    /// How many times faster it is than one sequential ALU.
    pub fn speed_up(&self) -> f64 {
        if self.cost > 0.0 { self.sequential_cost / self.cost } else { 1.0 }
    }

    /// The time of the same cutsets under other costs, in so much space.
    pub fn cost_under(&self, costs: &Costs, space: u32) -> f64 {
        let options = PlanOptions { space, costs: costs.clone(), ..PlanOptions::default() };
        let group = |cutset: &Cutset| Group {
            tasks: cutset.tasks.clone(),
            configuration: cutset.configuration,
        };
        let groups = Vec::from_iter(self.cutsets.iter().map(group));
        Problem::new(&options, &self.source, &self.tasks, self.transformed.clone()).cost(&groups)
    }
}
