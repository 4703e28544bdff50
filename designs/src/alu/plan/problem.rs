//! Tasks to put into cutsets, and what a choice costs.

use std::collections::BTreeSet;

use gatesmith_frontend::loops::{Function, Task, brief};

use super::on_fabric::Stopwatch;
use super::{Cutset, PlanOptions};
use crate::alu::error::Result;
use crate::alu::work::Work;
use crate::alu::{AluError, Configuration};

pub(crate) struct Problem<'a> {
    pub options: &'a PlanOptions,
    pub tasks: &'a [Task],
    pub source: &'a Function,
    /// As transformed.
    pub function: Function,
    /// One for each task.
    pub works: Vec<Work>,
    /// A sentence for each statement whose operators were changed.
    pub notes: Vec<String>,
    pub stopwatch: Stopwatch,
}

/// A cutset in the making.
#[derive(Clone, Default)]
pub(crate) struct Group {
    pub tasks: Vec<usize>,
    pub configuration: Configuration,
}

pub(crate) struct Solution {
    pub first: Vec<Group>,
    pub last: Vec<Group>,
    pub cost: f64,
    pub decisions: Vec<String>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(
        options: &'a PlanOptions,
        source: &'a Function,
        tasks: &'a [Task],
        function: Function,
    ) -> Self {
        let works = tasks.iter().map(|task| Work::of(&task.body, &function.statements)).collect();
        let stopwatch = Stopwatch::default();
        Self { options, tasks, source, function, works, notes: Vec::new(), stopwatch }
    }

    pub(crate) fn space_of(&self, configuration: Configuration) -> u64 {
        self.options.costs.space_of(configuration)
    }

    pub(crate) fn fits(&self, configuration: Configuration) -> bool {
        self.space_of(configuration) <= u64::from(self.options.space)
    }

    /// The most of each operator that any task can keep busy.
    pub(crate) fn useful(&self) -> Configuration {
        self.works.iter().fold(Configuration::default(), |all, work| all.union(work.widths))
    }

    /// Space that the function could not fill costs no time to plan for, so it does not count.
    pub(crate) fn limit_space(&self, most: u32, what: &str) -> Result<()> {
        if self.options.space <= most || self.space_of(self.useful()) <= u64::from(most) {
            return Ok(());
        }
        Err(AluError::Refused(format!("{what} fills at most {most} units; give less `.space`")))
    }

    pub(crate) fn check_space(&self) -> Result<()> {
        let least = |task: usize| self.works[task].widths.at_most(1);
        let Some(task) = (0..self.tasks.len()).find(|&task| !self.fits(least(task))) else {
            return Ok(());
        };
        let name = self.name(task);
        let needed = self.space_of(least(task));
        let cause = format!(
            "the space of {} is too small for {name}, which needs {needed} units for {}",
            self.options.space,
            least(task)
        );
        let line = self.function.statements[self.tasks[task].statements[0]].line;
        Err(self.function.error(line, cause).into())
    }

    /// The most iterations of some work that fit together, with `kept` staying as it is.
    pub(crate) fn width(&self, work: &Work, kept: Configuration) -> u32 {
        let mut low = 0;
        let mut high = work.widths.widest().min(self.options.space);
        while low < high {
            let middle = (low + high).div_ceil(2);
            match self.fits(kept.union(work.widths.at_most(middle))) {
                true => low = middle,
                false => high = middle - 1,
            }
        }
        low
    }

    /// What some work would have if it had the whole space: as many of each of its operators.
    pub(crate) fn preferred(&self, work: &Work) -> Configuration {
        work.widths.at_most(self.width(work, Configuration::default()))
    }

    pub(crate) fn time(&self, tasks: &[usize], configuration: Configuration) -> f64 {
        if let Some(fabric) = self.options.costs.fabric() {
            return self.stopwatch.cycles(self, fabric, tasks, configuration);
        }
        let time = |&task: &usize| self.options.costs.execution(&self.works[task], configuration);
        tasks.iter().map(time).fold(0.0, |total, time| total + time)
    }

    /// See [`Costs::change`](crate::alu::Costs::change).
    pub(crate) fn change(
        &self,
        old: Option<Configuration>,
        new: Configuration,
        meanwhile: f64,
    ) -> f64 {
        self.options.costs.change(old, new, self.options.space, meanwhile)
    }

    /// Groups with their times, and as yet without their statements' names.
    fn timed(&self, groups: &[Group]) -> Vec<Cutset> {
        let mut cutsets: Vec<Cutset> = Vec::new();
        for &Group { ref tasks, configuration } in groups {
            let old = cutsets.last().map(|previous| previous.configuration);
            let meanwhile = cutsets.last().map_or(0.0, |previous| previous.execution);
            cutsets.push(Cutset {
                statements: Vec::new(),
                configuration,
                reconfiguration: self.change(old, configuration, meanwhile),
                execution: self.time(tasks, configuration),
                tasks: tasks.clone(),
            });
        }
        cutsets
    }

    pub(crate) fn cutsets(&self, groups: &[Group]) -> Vec<Cutset> {
        let named = |cutset: Cutset| Cutset { statements: self.labels(&cutset.tasks), ..cutset };
        self.timed(groups).into_iter().map(named).collect()
    }

    pub(crate) fn cost(&self, groups: &[Group]) -> f64 {
        let add = |total, cutset: &Cutset| total + cutset.reconfiguration + cutset.execution;
        self.timed(groups).iter().fold(0.0, add)
    }

    pub(crate) fn labels(&self, tasks: &[usize]) -> Vec<String> {
        let statements = tasks.iter().flat_map(|&task| &self.tasks[task].statements);
        let numbers = statements.map(|&index| self.function.statements[index].number);
        BTreeSet::from_iter(numbers).into_iter().map(|number| format!("S{number}")).collect()
    }

    pub(crate) fn name(&self, task: usize) -> String {
        match &self.labels(&[task])[..] {
            [only] => only.clone(),
            several => format!("{{{}}}", brief(several)),
        }
    }
}

/// A time, for a sentence.
pub(crate) fn rounded(time: f64) -> f64 {
    (time * 100.0).round() / 100.0
}
