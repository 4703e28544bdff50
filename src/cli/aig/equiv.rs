//! `gatesmith aig equiv`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, value_parser};
use gatesmith_synth::progress;
use gatesmith_tools::write_whole;
use serde_json::{Value, json};

use super::engine::EngineFlags;
use super::source::{VerilogFlags, is_aiger};
use super::view::{View, ViewFlags};
use crate::aiger::{Aig, Counterexample, SymbolKind, Trit};
use crate::cli::export::write_aiger;
use crate::cli::output::{self, rounded};
use crate::cli::{Output, Verdict};
use crate::sim::aig::RandomRun;
use crate::synth::Exported;
use crate::verify::{Comparison, Difference, Equivalence, Matching, Status};
use crate::{Error, Result};

/// The most buses of inputs that people are shown.
const SHOWN: usize = 16;

#[derive(Args)]
pub(crate) struct AigEquiv {
    /// An AIGER file; or Verilog, with --module
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The circuit to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Compare only so many cycles from reset [default: all, if that can be proved]
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// How ports are paired [default: name, or else order if no name says otherwise]
    #[arg(long = "match", value_enum, value_name = "BY")]
    matching: Option<By>,
    /// When to give up, undecided [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds)]
    time_limit: Option<Duration>,
    /// Exit with 1 if it is undecided too
    #[arg(long)]
    strict: bool,
    /// How many random patterns come before the proof
    #[arg(long, value_name = "P", default_value_t = Equivalence::DEFAULT_PATTERNS)]
    #[arg(value_parser = value_parser!(u64).range(1..=RandomRun::MAX_PATTERNS))]
    patterns: u64,
    /// What they follow from
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write a difference as an AIGER 1.9 witness of the miter; as a stimulus of A if it ends in .stim
    #[arg(short, long, value_name = "WITNESS")]
    output: Option<PathBuf>,
    /// Write the circuit that has both, and an output for each way in which they can differ
    #[arg(long, value_name = "FILE")]
    miter: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineFlags,

    /// The top module of what is Verilog; give it twice if A and B differ in it
    #[arg(long, value_name = "NAME", help_heading = "Verilog")]
    module: Vec<String>,
    /// Another Verilog file, which is read before A and before B
    #[arg(long, value_name = "FILE", requires = "module", help_heading = "Verilog")]
    source: Vec<PathBuf>,
    #[command(flatten)]
    verilog: VerilogFlags,

    /// Record A up to the difference
    #[arg(long, value_name = "FILE", help_heading = "Trace")]
    vcd: Option<PathBuf>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Name,
    Order,
}

impl AigEquiv {
    pub(crate) fn run(&self, output: Output) -> Result<Verdict> {
        if self.view.is_given() && self.vcd.is_none() {
            return Err(Error::input("--show and --buses shape a waveform; add --vcd"));
        }
        if self.module.len() > [&self.first, &self.second].iter().filter(|it| !is_aiger(it)).count()
        {
            return Err(Error::input("--module is given at most once for each Verilog circuit"));
        }
        let first = self.read(&self.first, self.module.first())?;
        let second = self.read(&self.second, self.module.last())?;
        let view = self.view.of(&first)?;
        let equivalence = self.equivalence(&first, &second);
        let start = Instant::now();
        let work = RandomRun::new(self.cycles.unwrap_or(1), self.patterns);
        let comparison = self.engine.with(&first, work, |backend| {
            Ok(progress::during("comparing", || equivalence.run(backend))?)
        })?;
        show(&first, &comparison, start.elapsed(), output)?;
        self.save(&first, &view, &comparison)?;
        Ok(match comparison.status {
            Status::Equivalent => Verdict::Passed,
            Status::Different => Verdict::Failed,
            _ => {
                self.warn_of_doubt(&comparison);
                (!self.strict).into()
            }
        })
    }

    fn read(&self, file: &PathBuf, module: Option<&String>) -> Result<Aig> {
        let module = module.filter(|_| !is_aiger(file));
        let shared = self.source.iter().filter(|_| module.is_some());
        let files = Vec::from_iter(shared.chain([file]).cloned());
        let aig = self.verilog.read(&files, module.map(String::as_str), Exported::Outputs)?;
        let count = aig.stats().uninitialized_latches;
        if count > 0 {
            output::warn(format!(
                "{}: {count} uninitialised latches start at zero",
                file.display()
            ));
        }
        Ok(aig)
    }

    fn equivalence<'a>(&self, first: &'a Aig, second: &'a Aig) -> Equivalence<'a> {
        let matching = self.matching.map(|by| match by {
            By::Name => Matching::Name,
            By::Order => Matching::Order,
        });
        let mut equivalence =
            Equivalence::new(first, second).patterns(self.patterns).seed(self.seed);
        equivalence = matching.into_iter().fold(equivalence, Equivalence::matching);
        equivalence = self.cycles.into_iter().fold(equivalence, Equivalence::cycles);
        self.time_limit.into_iter().fold(equivalence, Equivalence::time_limit)
    }

    fn warn_of_doubt(&self, comparison: &Comparison) {
        output::warn(match comparison.cycles {
            Some(cycles @ 1..) if self.cycles.is_none() => format!(
                "they agree for {cycles} cycles, and nothing is known beyond; --cycles sets a bound"
            ),
            Some(cycles @ 1..) => {
                format!("they agree for {cycles} cycles; more were beyond the limits")
            }
            _ => "no difference was found, and the proof ran out of time".to_owned(),
        });
    }

    fn save(&self, first: &Aig, view: &View, comparison: &Comparison) -> Result<()> {
        if let Some(path) = &self.miter {
            write_aiger(path, &comparison.miter)?;
        }
        let Some(difference) = &comparison.difference else {
            super::warn_if_stale([&self.output, &self.vcd]);
            return Ok(());
        };
        let run = &difference.counterexample;
        if let Some(path) = &self.output {
            let is_stimulus = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("stim"));
            write_whole(
                path,
                if is_stimulus { run.stimulus.to_string() } else { run.to_string() },
            )?;
        }
        self.vcd.iter().try_for_each(|path| view.record(path, first, &run_of(first, difference)))
    }
}

/// The first circuit's part in a difference.
fn run_of(first: &Aig, difference: &Difference) -> Counterexample {
    Counterexample::new(first, Vec::new(), |_| false, difference.counterexample.stimulus.clone())
}

fn show(first: &Aig, comparison: &Comparison, time: Duration, output: Output) -> Result<()> {
    let Comparison { status, matched_by, cycles, difference, .. } = comparison;
    let mut for_programs = json!({
        "status": status, "matched_by": matched_by, "cycles": cycles, "difference": null,
        "seconds": rounded(3, time.as_secs_f64()),
    });
    let mut for_people = json!({ "status": status, "ports paired by": matched_by });
    if let Some(cycles) = cycles {
        for_people["cycles proved"] = json!(cycles);
    }
    if let Some(difference) = difference {
        let Difference { output: name, cycle, counterexample, .. } = difference;
        let [a, b] = difference.values.map(u8::from);
        let inputs = Vec::from_iter(counterexample.stimulus.cycles().map(Trit::text));
        for_programs["difference"] =
            json!({ "output": name, "cycle": cycle, "values": [a, b], "inputs": inputs });
        for_people["difference"] =
            json!(format!("{name} is {a} in A and {b} in B, in cycle {cycle}"));
        for_people["inputs then"] = last_inputs(first, difference);
    }
    output.show_as(&for_programs, &for_people)
}

fn last_inputs(first: &Aig, difference: &Difference) -> Value {
    let inputs = difference.counterexample.stimulus.cycles().last().unwrap_or_default().to_vec();
    let cycle = crate::aiger::Cycle { inputs, ..Default::default() };
    let buses = first.buses(SymbolKind::Input);
    let shown = buses.iter().take(SHOWN).map(|bus| format!("{}={}", bus.name, bus.text(&cycle)));
    let rest = (buses.len() > SHOWN).then(|| "and more, which -o writes".to_owned());
    shown.chain(rest).collect()
}
