//! `gatesmith sim`.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::flags::in_place_of_fields;
use super::output::{cell, line};
use super::waves::WaveFlags;
use super::{Output, Task, Verdict, generate, seeds};
use crate::designs::verilog::RandomRun;
use crate::dsl::{Design, elaborate, elaborate_with_coverage};
use crate::sim::{CoverPoint, Engine, Sim, SimOptions, Tested};
use crate::{Error, Generator, Result};

/// From this many cycles on, a Verilator model is worth optimising.
const LONG_RUN: u64 = 100_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Simulation")]
pub(crate) struct Simulate {
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long, global = true)]
    engine: Option<Engine>,
    /// Seeds the test's data and pauses
    #[arg(long, global = true, default_value_t = 1)]
    seed: u64,
    /// Try so many seeds from --seed on, on all cores, and report the first that fails
    #[arg(id = "later.seed_count", long = "seeds", global = true, value_name = "N")]
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// Start what has no power-up value at random, so that a missing reset shows; needs native
    #[arg(id = "later.random_start", long = "random-start", global = true)]
    random_start: bool,
    #[command(flatten)]
    waves: WaveFlags,
    /// List the arms, states and transitions that the test never reached
    #[arg(id = "later.coverage", long = "coverage", global = true)]
    coverage: bool,
}

/// Options for a run of the length that a test or a stimulus has.
pub(crate) fn short_run(engine: Engine, vcd: Option<&PathBuf>) -> SimOptions {
    let options = SimOptions::new(engine).quick_build();
    match vcd {
        Some(path) => options.vcd(path),
        None => options,
    }
}

impl Simulate {
    /// The first of many seeds that fails.
    fn search(&self) -> Result<Option<seeds::FailedSeed>> {
        match self.seeds {
            1 => Ok(None),
            _ if self.waves.has_file() || self.coverage => Err(Error::input(
                "`.vcd`, `.fst` and `.coverage` are for one seed, not for `.seed_count`",
            )),
            count => seeds::first_failure(self.seed, count),
        }
    }

    fn options(&self, engine: Engine, seed: u64, is_long: bool) -> SimOptions {
        let options = if is_long { SimOptions::new(engine) } else { short_run(engine, None) };
        let options = self.waves.apply(options.seed(seed));
        if self.random_start { options.random_start() } else { options }
    }
}

fn values_of(ports: &[String], sim: &mut Sim) -> Result<Map<String, Value>> {
    let value =
        |port: &String| Ok((port.clone(), json!(format!("{:#x}", sim.peek_wide(port.as_str())?))));
    ports.iter().map(value).collect()
}

fn list_unreached(points: &[CoverPoint]) -> Result<()> {
    let unreached = Vec::from_iter(points.iter().filter(|point| point.hits == 0));
    line(format!("\n{} of {} points were never reached", unreached.len(), points.len()))?;
    unreached.iter().try_for_each(|point| line(format!("{}: {}", point.location, point.name)))
}

impl Task for Simulate {
    fn run<G: Generator>(&self, generator: G, output: Output) -> Result<Verdict> {
        self.waves.check()?;
        // The seed that is reported is run here, as any other would be.
        let failed = self.search()?;
        let seed = failed.as_ref().map_or(self.seed, |failed| failed.seed);
        let started = Instant::now();
        let (design, _) = generate(generator)?;
        let verilog = design.as_known_design().and_then(|it| it.downcast_ref::<RandomRun>());
        let circuit =
            if self.coverage { elaborate_with_coverage(&design) } else { elaborate(&design) }?;
        let engine =
            self.engine.or(self.random_start.then_some(Engine::Native)).unwrap_or_default();
        let is_long = verilog.is_some_and(|run| run.cycles >= LONG_RUN);
        let mut sim = self.options(engine, seed, is_long).start(&circuit)?;
        let compile_time = started.elapsed();
        let failure = match design.test(&mut sim, circuit.io()) {
            Err(error) if !error.is_test_failure() => return Err(error.into()),
            outcome => outcome.err().map(|error| error.to_string()),
        };
        let passed = failure.is_none();
        let cycles = sim.cycles();
        let engine = engine.to_string();
        let mut summary = json!({
            "passed": passed, "cycles": cycles, "engine": engine, "seed": seed, "failure": failure,
        });
        match failed {
            // Its process was killed, say.
            Some(failed) if passed => return Err(Error::Input(failed.error.into())),
            Some(_) => summary["repeat"] = json!(seeds::command_for(seed)),
            None if self.seeds > 1 => summary["seeds"] = json!(self.seeds),
            None => {}
        }
        let mut outputs = None;
        if let Some(verilog) = verilog {
            summary["seconds"] = json!((started.elapsed() - compile_time).as_secs_f64());
            summary["compile_seconds"] = json!(compile_time.as_secs_f64());
            outputs = Some(values_of(&verilog.results(), &mut sim)?);
        }
        let coverage = self.coverage.then(|| sim.coverage());
        sim.finish()?;
        let mut whole = summary.clone();
        if let Some(outputs) = outputs {
            let shown = |(name, value): (&String, &Value)| format!("{name}={}", cell(value));
            summary["outputs"] = json!(Vec::from_iter(outputs.iter().map(shown)));
            whole["outputs"] = outputs.into();
        }
        let mut warnings = Vec::from_iter(design.warnings().into_iter().map(in_place_of_fields));
        warnings.extend(circuit.warnings().iter().map(ToString::to_string));
        whole["warnings"] = json!(warnings);
        if let Some(points) = &coverage {
            whole["coverage"] = json!(points);
        }
        output.show_as(&whole, &summary)?;
        if let Some(points) = coverage.filter(|_| !output.json) {
            list_unreached(&points)?;
        }
        Ok(passed.into())
    }
}
