//! `gatesmith alu`.

mod costs;
mod migrate;
mod plan;
mod run;

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::arguments::Arguments;
use super::{Output, Verdict};
use crate::Result;
use crate::designs::alu::{AluFlags, Plan, PlanOptions, Sizes};

#[derive(Subcommand)]
pub(crate) enum Alu {
    /// Put a C function's statements into cutsets, and explain each choice
    Plan(plan::Explain),
    /// Run a C function, or a program image, on the simulated hardware or a board
    Run(run::Run),
    /// Write a program image of an earlier version anew, for today's hardware
    Migrate(migrate::Migrate),
    /// Measure the operators' time and space by synthesis, for --costs
    Costs(costs::Measure),
}

/// A function, and how to plan it.
#[derive(Args)]
struct Subject {
    /// A C file with one function of counted loops; `run` also takes a `.json` image
    file: PathBuf,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    flags: AluFlags,
}

impl Subject {
    fn sizes(&self) -> Sizes {
        self.arguments.integers().collect()
    }

    fn plan(&self, options: &PlanOptions, sizes: &Sizes) -> Result<Plan> {
        let plan = options.plan(&self.file, sizes)?;
        let parameters = plan.source.variables.iter().filter(|variable| variable.is_parameter);
        // A scalar can be dumped as well, so each counts as an array.
        self.arguments.check(&[], &Vec::from_iter(parameters.map(|found| &found.name[..])))?;
        for name in plan.sizes().keys().filter(|name| self.arguments.names(name)) {
            self.arguments.scalar(name, gatesmith_frontend::numbers::Element::I32)?;
        }
        Ok(plan)
    }
}

impl Alu {
    pub(crate) fn run(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Plan(plan) => plan.run(output)?,
            Self::Run(run) => run.run(output)?,
            Self::Migrate(migrate) => migrate.run(output)?,
            Self::Costs(costs) => costs.run(output)?,
        }
        Ok(Verdict::Passed)
    }
}
