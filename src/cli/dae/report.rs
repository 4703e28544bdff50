//! `gatesmith dae report`, and the flags of the hardware that it shares with `tune`.

use std::path::PathBuf;

use serde_json::json;

use super::KernelFile;
use crate::cli::clock::Clock;
use crate::cli::link::{find_board, rate};
use crate::cli::output::{Output, line};
use crate::designs::dae::{Dae, Depths, LoopReport, ShapeFlags};
use crate::kernel::Kernel;
use crate::synth::Board;
use crate::{Error, Result};

#[derive(Clone, clap::Args)]
pub(super) struct Build {
    /// The board that the kernel is pipelined for: a name, a TOML file or litex:NAME
    #[arg(long)]
    board: Option<PathBuf>,
    /// The frequency that it is pipelined for [default: the board's]
    #[arg(long, value_name = "MHZ", value_parser = rate)]
    clock_mhz: Option<f64>,
    /// Bits in a beat of the memory's bus, a power of two from 32 to 1024 [default: 512]
    #[arg(long, value_name = "BITS")]
    bus_bits: Option<u32>,
    #[command(flatten)]
    pub shape: ShapeFlags,
}

impl Build {
    /// The same with one flag set anew.
    pub(super) fn with(&self, flag: &str, value: &str) -> Result<Self> {
        let refusal = |cause: &str| Error::input(format!("--set {flag}={value}: {cause}"));
        let count = || value.parse().map(Some).map_err(|_| refusal("expected a whole number"));
        let mut build = self.clone();
        match flag {
            "lanes" => build.shape.lanes = count()?,
            "units" => build.shape.units = count()?,
            "clock-mhz" => build.clock_mhz = Some(rate(value).map_err(refusal)?),
            _ => return Err(refusal("only lanes, units and clock-mhz can be set")),
        }
        Ok(build)
    }

    pub(super) fn board(&self) -> Result<Option<Board>> {
        self.board.as_deref().map(find_board).transpose()
    }

    pub(super) fn clock(&self) -> Result<Clock> {
        Ok(Clock::of(self.board()?.as_ref(), self.clock_mhz))
    }

    pub(super) fn design(&self, kernel: &Kernel) -> Result<Dae> {
        let clock = self.clock()?;
        let design = Dae::new(kernel, Depths::DEFAULT)?;
        let design = self.bus_bits.into_iter().try_fold(design, Dae::with_bus_bits)?;
        Ok(self.shape.apply(clock.pipeline(design)?)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Report {
    #[command(flatten)]
    source: KernelFile,
    #[command(flatten)]
    build: Build,
}

fn row(report: &LoopReport) -> serde_json::Value {
    let place = report.line.map_or("work-items".to_owned(), |line| format!("line {line}"));
    let mut interval = report.interval.map(|least| least.to_string()).unwrap_or_default();
    if let Some(most) = report.longest_interval.filter(|&most| Some(most) != report.interval) {
        interval += &format!(" to {most}");
    }
    if report.waits_for_memory {
        interval += " + memory";
    }
    json!({
        "loop": "  ".repeat(report.depth) + &place,
        "lanes": report.lanes,
        "interval": interval.trim_start_matches(" + "),
        "latency": report.latency,
        "limited_by": report.limited_by,
        "remedy": report.remedy,
    })
}

impl Report {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        let report = self.build.design(&self.source.read()?)?.report();
        let loops: Vec<_> = report.loops.iter().map(row).collect();
        output.show_as(&report, &loops)?;
        if output.json || report.memories.is_empty() {
            return Ok(());
        }
        line("").and(output.show(&report.memories))
    }
}
