//! `gatesmith aig`.

mod engine;
mod equiv;
mod grade;
mod hardware;
mod hunt;
mod listing;
mod sim;
mod source;
mod stimuli;
mod trace;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use gatesmith_tools::write_whole;
use serde::Serialize;
use serde_json::json;

use super::{Output, Verdict, output};
use crate::Result;
use crate::aiger::{Clustering, Stats, Witness};
use crate::cli::output::rounded;
use crate::designs::aig::{Processor, ProcessorOptions, Program};
use crate::synth::Exported;
use source::Source;

#[derive(Subcommand)]
pub(crate) enum Aig {
    /// Print a circuit's trace under a stimulus, or the signature of random stimuli
    Sim(sim::AigSim),
    /// Look for bad states, with random stimuli that keep the constraints
    Hunt(hunt::AigHunt),
    /// Prove that two circuits give the same outputs, or find an input for which they do not
    Equiv(equiv::AigEquiv),
    /// Count the nets that stimuli make both 0 and 1, and name the rest
    Coverage(grade::Grade),
    /// Count the stuck-at faults that stimuli detect, and name the rest
    Faults(grade::Grade),
    /// Replay a model checker's counterexamples
    ///
    /// The last file is an AIGER 1.9 witness, or what ABC's `write_cex -a` wrote.
    #[command(override_usage = "gatesmith aig check [OPTIONS] <FILE>... <WITNESS>")]
    Check(Source),
    /// Count a circuit's parts and levels, and show how it divides into clusters
    Stats {
        #[command(flatten)]
        source: Source,
        /// How many clusters to divide it among
        #[arg(long, value_name = "N", default_value_t = 8)]
        #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
        clusters: u16,
    },
    /// Compile a circuit for the processor
    Compile {
        #[command(flatten)]
        source: Source,
        /// Write the program's image
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        options: ProcessorOptions,
    },
}

#[derive(Serialize)]
struct Description {
    #[serde(flatten)]
    stats: Stats,
    #[serde(flatten)]
    clustering: Clustering,
}

impl Aig {
    pub(crate) fn run(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Sim(sim) => sim.run(output)?,
            Self::Hunt(hunt) => return hunt.run(output),
            Self::Equiv(equiv) => return equiv.run(output),
            Self::Coverage(grade) => grade.coverage(output)?,
            Self::Faults(grade) => grade.faults(output)?,
            Self::Check(mut source) => {
                let witness = source.take_last("the witness")?;
                let claims = Witness::read(&witness, &source.read_checks()?)?.check();
                output.show(&claims)?;
                if claims.iter().all(|claim| claim.confirmed.is_none()) {
                    output::warn(format!("{} holds no counterexample", witness.display()));
                }
                return Ok(claims.iter().all(|claim| claim.confirmed != Some(false)).into());
            }
            Self::Stats { source, clusters } => {
                let aig = source.read(Exported::Both)?;
                let mut clustering = aig.clustering(clusters.into());
                clustering.balance = rounded(3, clustering.balance);
                output.show(&Description { stats: aig.stats(), clustering })?;
            }
            Self::Compile { source, output: path, options } => {
                let program = Program::compile(&source.read(Exported::Both)?, options.clusters)?;
                let processor = Processor::to_fit(&options, &program)?;
                if let Some(warning) = processor.warning_for(&program) {
                    output::warn(warning);
                }
                if let Some(path) = path {
                    write_whole(&path, program.image(&processor)?)?;
                }
                output.show(&json!({
                    "clusters": program.clusters(), "rows": program.rows(),
                    "values": program.values(), "utilization": rounded(3, program.utilization()),
                }))?;
            }
        }
        Ok(Verdict::Passed)
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

/// For files that there is nothing to write to, and that could pass for this run's.
fn warn_if_stale(paths: [&Option<PathBuf>; 2]) {
    for path in paths.into_iter().flatten().filter(|path| path.is_file()) {
        output::warn(format!("nothing was found, so {} is as it was", path.display()));
    }
}
