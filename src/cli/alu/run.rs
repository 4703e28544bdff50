//! `gatesmith alu run`.

use std::time::Duration;

use gatesmith_frontend::numbers::{Element, Numbers};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Subject;
use crate::Result;
use crate::cli::link::LinkFlags;
use crate::cli::output::{self, Output};
use crate::cli::waves::WaveFlags;
use crate::designs::alu::{Driver, Program, Results, Values};
use crate::dsl::elaborate;
use crate::sim::{Engine, SimOptions};

/// Below this, optimising a Verilator model takes longer than it saves.
const LONG_RUN: u64 = 1_000_000;

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    subject: Subject,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    #[command(flatten)]
    waves: WaveFlags,
    #[command(flatten)]
    link: LinkFlags,
}

impl Run {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        self.waves.check()?;
        self.link.check(&[("--engine", self.engine.is_some()), self.waves.file_flag()], &[])?;
        let plan = self.subject.plan()?;
        let arguments = &self.subject.arguments;
        // Here no size is assumed.
        plan.sizes().keys().try_for_each(|name| arguments.scalar(name, Element::I32).map(drop))?;
        let (program, warning) = self.subject.flags.compile(&plan)?;
        warning.iter().for_each(output::warn);
        let mut values = self.values(&program)?;
        program.complete(&mut values)?;

        let (results, engine) = if self.link.is_remote() {
            let mut remote = self.link.open(program.fabric())?;
            let results = Driver::over(program.fabric(), remote.link()).run(&program, &values)?;
            (results, self.link.engine_name().to_owned())
        } else {
            let engine = self.engine.unwrap_or_default();
            (self.simulate(&program, &values, engine)?, engine.to_string())
        };
        arguments.dump(|name| {
            let bits = results.values[name].iter().map(|&value| u64::from(value as u32));
            Ok(Numbers::from_bits(Element::I32, bits))
        })?;
        output.show(&json!({
            "cycles": results.cycles,
            "reconfigurations": results.reconfigurations,
            "predicted_cycles": program.predicted_cycles(),
            "result": results.result,
            "engine": engine,
        }))
    }

    /// A parameter that the function never uses needs no value.
    fn values(&self, program: &Program) -> Result<Values> {
        let arguments = &self.subject.arguments;
        let mut values = Values::new();
        for variable in program.variables().iter().filter(|variable| variable.is_parameter) {
            let name = &variable.name;
            let bits = match variable.is_array {
                _ if variable.length == 0 && !arguments.names(name) => continue,
                true => arguments.array(name, Element::I32)?.bits().collect(),
                false => vec![arguments.scalar(name, Element::I32)?],
            };
            values.insert(name.clone(), bits.into_iter().map(|bits| bits as i32).collect());
        }
        Ok(values)
    }

    fn simulate(&self, program: &Program, values: &Values, engine: Engine) -> Result<Results> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% ({elapsed})");
        let bar =
            ProgressBar::new(program.predicted_cycles()).with_finish(ProgressFinish::AndClear);
        let bar = bar.with_style(style.expect("the template is valid")).with_message("building");
        bar.enable_steady_tick(Duration::from_millis(200));

        let mut options = self.waves.apply(SimOptions::new(engine));
        if program.predicted_cycles() < LONG_RUN {
            options = options.quick_build();
        }
        let circuit = elaborate(program.fabric())?;
        let mut sim = options.start(&circuit)?;
        bar.set_message("running");
        let driver = Driver::new(program.fabric(), &mut sim, circuit.io())?;
        let results = driver.on_progress(|cycle| bar.set_position(cycle)).run(program, values);
        sim.finish()?;
        Ok(results?)
    }
}
