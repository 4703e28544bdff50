//! `gatesmith aig coverage` and `gatesmith aig faults`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, value_parser};
use gatesmith_synth::progress;
use serde_json::{Value, json};

use super::engine::EngineFlags;
use super::source::Source;
use super::stimuli::StimulusFlags;
use crate::Result;
use crate::aiger::{Aig, Stimulus};
use crate::cli::Output;
use crate::cli::output::{self, rounded};
use crate::sim::aig::{Backend, RandomRun};
use crate::synth::Exported;
use crate::verify::{self, Stimuli, Stuck};

/// How many of the missed people are shown, unless they ask for all.
const SHOWN: usize = 20;

#[derive(Args)]
#[command(group(ArgGroup::new("inputs").required(true).args(["stimulus", "random"])))]
pub(crate) struct Grade {
    #[command(flatten)]
    source: Source,
    /// Stimuli, each from reset: lines of 0 and 1, CSV or VCD
    #[arg(long, value_name = "FILE", num_args = 1..)]
    stimulus: Vec<PathBuf>,
    /// So many cycles of random stimuli, as `aig sim` draws them
    #[arg(long, value_name = "CYCLES", value_parser = value_parser!(u64).range(1..=RandomRun::MAX_CYCLES))]
    random: Option<u64>,
    /// How many random stimuli
    #[arg(long, value_name = "P", default_value_t = 1, conflicts_with = "stimulus")]
    #[arg(value_parser = value_parser!(u64).range(1..=RandomRun::MAX_PATTERNS))]
    patterns: u64,
    /// What they follow from
    #[arg(long, default_value_t = 1, conflicts_with = "stimulus")]
    seed: u64,
    /// List all that was missed, as --json does
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    reading: StimulusFlags,
}

impl Grade {
    pub(crate) fn coverage(&self, output: Output) -> Result<()> {
        let aig = self.source.read(Exported::Outputs)?;
        let coverage = self.grade(
            &aig,
            "simulating",
            |run| run,
            |stimuli, backend| Ok(verify::coverage(&aig, stimuli, backend)?),
        )?;
        if output.json {
            return output.show(&coverage);
        }
        let verify::Coverage { nets, toggled, missed, .. } = &coverage;
        output.show(
            &json!({ "nets": nets, "toggled": toggled, "percent": percent(*toggled, *nets) }),
        )?;
        self.list(missed, ["never toggled", "always"], output)
    }

    pub(crate) fn faults(&self, output: Output) -> Result<()> {
        let aig = self.source.read(Exported::Outputs)?;
        if aig.outputs().is_empty() {
            output::warn("the circuit has no outputs, so no fault can be detected");
        }
        // Each fault is a pattern, which takes the stimuli one after another.
        let faults = 2 * aig.variables() as u64;
        let work = |run: RandomRun| RandomRun::new(run.cycles.saturating_mul(run.patterns), faults);
        let graded = self.grade(&aig, "simulating faults", work, |stimuli, backend| {
            Ok(verify::faults(&aig, stimuli, backend)?)
        })?;
        if output.json {
            return output.show(&graded);
        }
        let verify::Faults { faults, detected, missed, .. } = &graded;
        let percent = percent(*detected, *faults);
        output.show(&json!({ "faults": faults, "detected": detected, "percent": percent }))?;
        self.list(missed, ["not detected", "stuck at"], output)
    }

    /// `work` says about how much the engine has to do for some stimuli.
    fn grade<R>(
        &self,
        aig: &Aig,
        title: &str,
        work: impl FnOnce(RandomRun) -> RandomRun,
        job: impl FnOnce(Stimuli, Backend) -> Result<R>,
    ) -> Result<R> {
        if !aig.constraints().is_empty() {
            output::warn("the circuit's constraints are ignored: every cycle counts");
        }
        let given = self.reading.read_all(aig, &self.stimulus)?;
        let random =
            self.random.map(|cycles| RandomRun::new(cycles, self.patterns).seed(self.seed));
        let stimuli = random.map_or(Stimuli::Given(&given), Stimuli::Random);
        let longest = given.iter().map(Stimulus::len).max().unwrap_or(0);
        let run = random.unwrap_or(RandomRun::new(longest as u64, given.len() as u64));
        self.engine
            .with(aig, work(run), |backend| progress::during(title, || job(stimuli, backend)))
    }

    fn list(&self, missed: &[Stuck], [net, value]: [&str; 2], output: Output) -> Result<()> {
        if missed.is_empty() {
            return Ok(());
        }
        let shown = if self.all { missed.len() } else { missed.len().min(SHOWN) };
        let row =
            |it: &Stuck| json!({ net: it.net.replace(char::is_control, " "), value: it.value });
        output::line("")?;
        output.show(&Vec::from_iter(missed[..shown].iter().map(row)))?;
        match missed.len() - shown {
            0 => Ok(()),
            more => output::line(format!("and {more} more, which --all lists")),
        }
    }
}

/// Rounded down, so that 100 means all.
fn percent(part: usize, whole: usize) -> Value {
    json!((1000 * part).checked_div(whole).map(|tenths| rounded(1, tenths as f64 / 10.0)))
}
