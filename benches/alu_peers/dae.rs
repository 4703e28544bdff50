//! `dae` with one lane. Each loop becomes hardware of its own, which has to be routed.

use std::path::Path;
use std::time::Instant;

use crate::examples::Example;
use crate::measure::{self, TARGET};
use crate::{Contender, Result, Run};

/// The width that a kernel has in an SoC.
const BUS: [&str; 2] = ["--bus-bits", "64"];

pub(crate) struct Dae {
    pub is_routed: bool,
}

impl Contender for Dae {
    fn run(&self, example: &Example, folder: &Path) -> Result<Run> {
        let source = example.source();
        let command = [&["dae", "run", &source][..], &BUS, &TARGET].concat();
        let (outputs, cycles) = measure::simulate(&command, example, folder)?;
        if !self.is_routed {
            return Ok(Run { outputs, cycles, build_seconds: None, route: None });
        }

        let start = Instant::now();
        let route = measure::route(&[&["dae", &source][..], &BUS].concat())?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Run { outputs, cycles, build_seconds: Some(seconds), route: Some(route) })
    }
}
