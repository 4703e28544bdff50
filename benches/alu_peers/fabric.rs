//! The `alu` fabric. It is routed once, and a new loop needs only a plan.

use std::path::Path;

use crate::examples::Example;
use crate::measure::{self, Route};
use crate::{Contender, Result, Run};

pub(crate) struct Fabric {
    route: Option<Route>,
}

impl Fabric {
    pub(crate) fn new(is_routed: bool) -> Result<Self> {
        Ok(Self { route: is_routed.then(|| measure::route(&["alu"])).transpose()? })
    }
}

impl Contender for Fabric {
    fn run(&self, example: &Example, folder: &Path) -> Result<Run> {
        let source = example.source();
        let run = ["alu", "run", &source, "--costs", "fabric"];
        let (outputs, cycles) = measure::simulate(&run, example, folder)?;

        let scalars = example.scalar_flags();
        let mut plan = vec!["alu", "plan", &source, "--costs", "fabric"];
        plan.extend(scalars.iter().map(String::as_str));
        let seconds = measure::least_seconds(|| measure::gatesmith(folder, &plan).map(drop))?;
        Ok(Run { outputs, cycles, build_seconds: Some(seconds), route: self.route })
    }
}
