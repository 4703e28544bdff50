//! `gatesmith sweep`.
//!
//! Each point is a run of this same program, with the point's flags after the user's own.

mod grid;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use gatesmith_tools::{FileError, ToolError};

use super::emit::Emit;
use super::{Output, Task, Verdict, generate};
use crate::sim::{Engine, Tested};
use crate::sweep::jobs::{Jobs, give_answer};
use crate::sweep::{self, quoted};
use crate::synth::Flow;
use crate::{Error, Generator, Result};
pub(super) use grid::Axis;

const NEEDS_BOARD: &str = "a sweep needs a --board";

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Executor {
    /// On this machine
    #[default]
    Local,
    /// As a job array, on nodes that see this program and the output folder at the same paths
    Slurm,
}

#[derive(Args)]
pub(crate) struct Sweep {
    #[command(flatten)]
    emit: Emit,
    /// A flag and its values to try; every combination is a point
    #[arg(long, global = true, value_name = "NAME=A,B,...", help_heading = "Sweep")]
    set: Vec<Axis>,
    /// How many points run at once [default: a core each, or as many as Slurm allows]
    #[arg(long, global = true, value_name = "N", help_heading = "Sweep")]
    jobs: Option<NonZero<usize>>,
    /// Where the points run
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Sweep")]
    executor: Executor,
    /// An option for sbatch, such as --sbatch=--time=8:00:00
    #[arg(long, global = true, value_name = "OPTION", help_heading = "Sweep")]
    #[arg(allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// open (Yosys and nextpnr), vivado or quartus
    #[arg(long, global = true, default_value = "open", help_heading = "Sweep")]
    flow: Flow,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long, global = true, help_heading = "Sweep")]
    engine: Option<Engine>,
    /// Seeds the test's data and pauses
    #[arg(long, global = true, default_value_t = 1, help_heading = "Sweep")]
    seed: u64,
    /// Be one point, and answer in this file
    #[arg(long, global = true, hide = true)]
    answer: Option<PathBuf>,
    /// Answer only if the point's result is stored
    #[arg(long, global = true, hide = true)]
    if_stored: bool,
}

impl Sweep {
    fn folder(&self) -> &Path {
        self.emit.output.as_deref().unwrap_or(Path::new("out/sweep"))
    }

    fn run_grid(&self, flags: &clap::Command, output: Output) -> Result<Verdict> {
        let is_set = |name| self.set.iter().any(|axis| axis.name == name);
        if self.emit.board()?.is_none() && !is_set("board") {
            return Err(Error::input(NEEDS_BOARD));
        }
        let arguments: Vec<_> = std::env::args_os().skip(1).collect();
        let points = grid::points(&self.set, flags, &arguments)?;
        let program = std::env::current_exe().map_err(FileError::at(Path::new("this program")))?;
        let slurm = (self.executor == Executor::Slurm).then_some(&self.sbatch[..]);
        let jobs = Jobs { program, folder: self.folder(), most_at_once: self.jobs, slurm };
        let results = jobs.run(&points)?;

        results.write(self.folder(), &String::from_utf8_lossy(&quoted(arguments)))?;
        output.show_as(&results, &results.summary())?;
        let errors = || results.points.iter().filter_map(|row| row.figures.error.as_deref());
        match errors().find(|error| ToolError::tells_of_missing_tool(error)) {
            Some(error) => Err(Error::input(error)),
            None => Ok(errors().next().is_none().into()),
        }
    }

    fn run_point(&self, mut generator: impl Generator, answer: &Path) -> Result<()> {
        let board = self.emit.board()?.ok_or_else(|| Error::input(NEEDS_BOARD))?;
        let clock_mhz = self.emit.clock_mhz.unwrap_or(board.clock_mhz());
        let sweep = sweep::Sweep::new(self.folder(), board)
            .clock_mhz(clock_mhz)
            .flow(self.flow)
            .engine(self.engine.unwrap_or_default())
            .seed(self.seed);
        let is_accelerator = self.emit.configure(&mut generator)?;
        let (design, parameters) = generate(generator)?;
        if is_accelerator {
            let accelerator = self.emit.accelerator(&design)?;
            return self.measure(&sweep, &accelerator, &parameters, answer);
        }
        self.measure(&sweep, &design, &parameters, answer)
    }

    fn measure(
        &self,
        sweep: &sweep::Sweep,
        design: &impl Tested,
        parameters: &serde_json::Value,
        answer: &Path,
    ) -> Result<()> {
        let project = self.emit.project(design)?.parameters(parameters)?;
        let place = sweep.place_of(&project)?;
        if self.if_stored && !place.has_result() {
            return Ok(());
        }
        give_answer(answer, &sweep.measure(design, &project, &place)?)
    }
}

impl Task for Sweep {
    fn run<G: Generator>(&self, generator: G, output: Output) -> Result<Verdict> {
        match &self.answer {
            Some(file) => self.run_point(generator, file).map(|()| Verdict::Passed),
            None => self.run_grid(
                &G::augment_args(Self::augment_args(clap::Command::new("sweep"))),
                output,
            ),
        }
    }
}
