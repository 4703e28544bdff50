//! `gatesmith aig hunt`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, value_parser};
use gatesmith_synth::progress;
use gatesmith_tools::write_whole;
use serde_json::json;

use super::engine::EngineFlags;
use super::source::Source;
use super::stimuli::StimulusFlags;
use super::view::{View, ViewFlags};
use crate::aiger::Aig;
use crate::cli::output::{self, rounded};
use crate::cli::{Output, Verdict};
use crate::sim::aig::RandomRun;
use crate::verify::{Findings, Hunt};
use crate::{Error, Result};

#[derive(Args)]
pub(crate) struct AigHunt {
    #[command(flatten)]
    source: Source,
    /// How long each pattern runs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u64).range(1..=RandomRun::MAX_CYCLES))]
    cycles: u64,
    /// How many run side by side; a GPU wants 100,000 or more
    #[arg(long, value_name = "P", default_value_t = 4096)]
    #[arg(value_parser = value_parser!(u64).range(1..=RandomRun::MAX_PATTERNS))]
    patterns: u64,
    /// What they follow from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Stop at the first bad state, and not only when all are reached
    #[arg(long)]
    first: bool,
    /// Stop after about this long
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds)]
    time_limit: Option<Duration>,
    /// Steer towards rare states after every so many cycles; 0 is never [default: a mix]
    #[arg(long, value_name = "CYCLES")]
    steer_every: Option<u64>,
    /// How uninitialised latches start
    #[arg(long, value_enum, default_value_t = Init::Random)]
    init: Init,
    /// Write an AIGER 1.9 witness of all that is reached
    #[arg(short, long, value_name = "WITNESS")]
    output: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineFlags,

    /// Keep an input or a bus at a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting, help_heading = "Inputs")]
    hold: Vec<Setting>,
    /// Make each bit of an input or a bus high with a probability
    #[arg(long, value_name = "NAME=PROBABILITY", value_parser = setting, help_heading = "Inputs")]
    bias: Vec<Setting>,
    /// Give an input or a bus its values from reset on; it keeps the last, and x is random
    #[arg(long, value_name = "NAME=VALUE,...", value_parser = setting, help_heading = "Inputs")]
    script: Vec<Setting>,
    /// The same from a stimulus file, which may leave inputs out
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    stimulus: Option<PathBuf>,
    #[command(flatten)]
    reading: StimulusFlags,

    /// Record the shortest way to a bad state
    #[arg(long, value_name = "FILE", help_heading = "Trace")]
    vcd: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Init {
    Random,
    Zero,
}

#[derive(Clone)]
struct Setting {
    name: String,
    value: String,
}

fn setting(text: &str) -> Result<Setting, &'static str> {
    let (name, value) = text.rsplit_once('=').ok_or("expected a name, `=` and a value")?;
    Ok(Setting { name: name.trim().to_owned(), value: value.trim().to_owned() })
}

impl AigHunt {
    pub(crate) fn run(&self, output: Output) -> Result<Verdict> {
        if self.view.is_given() && self.vcd.is_none() {
            return Err(Error::input("--show and --buses shape a waveform; add --vcd"));
        }
        let aig = self.source.read_checks()?;
        let view = self.view.of(&aig)?;
        let hunt = self.hunt(&aig)?;
        self.engine.with(&aig, RandomRun::new(self.cycles, self.patterns), |backend| {
            let start = Instant::now();
            let findings = progress::during("hunting", || hunt.run(backend))?;
            show(&findings, start.elapsed(), output)?;
            self.save(&aig, &view, &findings)?;
            Ok(findings.reached.is_empty().into())
        })
    }

    fn hunt<'a>(&self, aig: &'a Aig) -> Result<Hunt<'a>> {
        let mut hunt = Hunt::new(aig, RandomRun::new(self.cycles, self.patterns).seed(self.seed));
        hunt = self.time_limit.into_iter().fold(hunt, Hunt::time_limit);
        hunt = self.steer_every.into_iter().fold(hunt, Hunt::steer_every);
        if self.first {
            hunt = hunt.stopping_at_first();
        }
        if self.init == Init::Zero {
            hunt = hunt.starting_at_zero();
        }
        for Setting { name, value } in &self.hold {
            hunt = hunt.hold(name, value)?;
        }
        for Setting { name, value } in &self.script {
            hunt = hunt.script(name, &Vec::from_iter(value.split(',')))?;
        }
        for Setting { name, value } in &self.bias {
            let no_number = format!("--bias takes a probability such as 0.01, not {value:?}");
            hunt = hunt.bias(name, value.parse().map_err(|_| Error::input(no_number))?)?;
        }
        if let Some(path) = &self.stimulus {
            let mut reader = self.reading.reader(aig).partial();
            let script = reader.read(path)?;
            output::warn_of_some(reader.warnings());
            if script.is_empty() {
                return Err(Error::input(format!("{} holds no cycles", path.display())));
            }
            hunt = hunt.script_all(&script)?;
        }
        Ok(hunt)
    }

    fn save(&self, aig: &Aig, view: &View, findings: &Findings) -> Result<()> {
        if findings.reached.is_empty() {
            super::warn_if_stale([&self.output, &self.vcd]);
            return Ok(());
        }
        if let Some(path) = &self.output {
            let answers = findings.counterexamples()?;
            write_whole(path, String::from_iter(answers.iter().map(ToString::to_string)))?;
        }
        if let Some(path) = &self.vcd
            && let Some(shortest) = findings.shortest_counterexample()?
        {
            view.record(path, aig, &shortest)?;
        }
        Ok(())
    }
}

fn show(findings: &Findings, time: Duration, output: Output) -> Result<()> {
    let Findings { reached, properties, cycles, patterns, depth, .. } = findings;
    if output.json {
        let mut all = json!(findings);
        all["seconds"] = json!(rounded(3, time.as_secs_f64()));
        output.show(&all)?;
    } else {
        output.show(reached)?;
        let count = reached.len();
        output::line(format!(
            "{count} of {properties} bad states reached, in {cycles} cycles of {patterns} patterns"
        ))?;
    }
    if findings.was_hemmed_in && reached.len() < *properties {
        output::warn(format!(
            "every pattern broke a constraint, and none is known to have kept them for more \
                 than {depth} cycles; --hold, --bias and --script can help them along"
        ));
    }
    Ok(())
}
