//! `gatesmith dae opencl`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use gatesmith_tools::note;
use serde_json::json;

use crate::cli::flags::in_place_of_fields;
use crate::cli::link::LinkFlags;
use crate::cli::output::warn;
use crate::cli::{Output, Verdict};
use crate::designs::accelerator::DEFAULT_BUS_BITS;
use crate::designs::dae::{Dae, DepthChoice, Depths, Driver, ShapeFlags, Testbed};
use crate::designs::memory::Timing;
use crate::kernel::Kernel;
use crate::opencl::{Loaded, Notice, Platform, Summary};
use crate::sim::{Engine, SimOptions};
use crate::{Error, Result};

#[derive(clap::Args)]
pub(crate) struct OpenCl {
    /// The host program, and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
    /// The channels' depths: coupled, heuristic, a number, or one for each access with commas
    #[arg(long, default_value = "64")]
    depth: DepthChoice,
    /// dram, or fixed:L for L cycles of latency [default: dram]
    #[arg(long, value_name = "M")]
    memory: Option<Timing>,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    /// Give up on a launch that runs for longer [default: 20000000, or on a board never]
    #[arg(long = "max-cycles", value_name = "N")]
    most_cycles: Option<u64>,
    /// Bits in an address on AXI4, from 32 to 64
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(32..=64))]
    address_bits: u32,
    #[command(flatten)]
    shape: ShapeFlags,
    #[command(flatten)]
    link: LinkFlags,
}

impl OpenCl {
    pub(super) fn run(&self, output: Output) -> Result<Verdict> {
        let simulating = [("--engine", self.engine.is_some()), ("--memory", self.memory.is_some())];
        self.link.check(&simulating, &["--bus-bits", "--board", "--clock-mhz"])?;
        // A board that is unknown is refused before the program starts.
        self.link.clock()?;
        if self.depth == DepthChoice::Tuned {
            let cause = "run `gatesmith dae tune`, and give --depth the numbers that it finds";
            return Err(Error::input(format!("a program's kernels are not tuned here: {cause}")));
        }
        let mut platform = Platform::new(|kernel| self.load(kernel)).on_notice(show_notice);
        if self.link.is_board() {
            platform = platform.one_at_a_time();
        }
        let summary = platform.run(Command::new(&self.program[0]).args(&self.program[1..]))?;
        show_summary(&summary, output);
        // As a shell reports a death by a signal.
        let status = summary.status.code().or(summary.status.signal().map(|signal| 128 + signal));
        Ok(match status {
            Some(0) => Verdict::from(summary.failures == 0),
            other => Verdict::Status(other.map_or(u8::MAX, |status| status as u8)),
        })
    }

    fn design(&self, kernel: &Kernel) -> Result<Dae> {
        let depths = match &self.depth {
            DepthChoice::Given(depths) => depths.clone(),
            _ => Depths::heuristic(kernel, 0.0),
        };
        let design = Dae::new(kernel, depths)?.with_address_bits(self.address_bits);
        let design = self.link.clock()?.pipeline(design)?;
        let bus_bits = self.link.bus_bits.or(self.link.is_remote().then_some(DEFAULT_BUS_BITS));
        Ok(self.shape.apply(bus_bits.into_iter().try_fold(design, Dae::with_bus_bits)?)?)
    }

    fn load(&self, kernel: &Kernel) -> Result<Loaded<'static>> {
        let design = self.design(kernel)?;
        let usual = if self.link.is_board() { u64::MAX } else { Testbed::MOST_CYCLES };
        let most_cycles = self.most_cycles.unwrap_or(usual);
        if self.link.is_remote() {
            let mut remote = self.link.open(&design)?;
            return Ok(Box::new(move |launch| {
                Driver::over(&design, remote.link()).most_cycles(most_cycles).run(launch)
            }));
        }
        let options = SimOptions::new(self.engine.unwrap_or_default());
        let testbed = Testbed::new(options, self.memory.unwrap_or_default());
        let mut session = testbed.most_cycles(most_cycles).session(&design);
        Ok(Box::new(move |launch| session.run(launch)))
    }
}

fn show_notice(notice: Notice) {
    match notice {
        Notice::Warning(message) => warn(message),
        Notice::Failure(message) => note(in_place_of_fields(format!("error: {message}"))),
    }
}

/// Standard output is the program's.
fn show_summary(summary: &Summary, output: Output) {
    let Summary { kernels, failures, .. } = summary;
    let launches: u64 = kernels.iter().map(|usage| usage.launches).sum();
    let cycles: u64 = kernels.iter().map(|usage| usage.cycles).sum();
    if output.json {
        return note(
            json!({"launches": launches, "cycles": cycles, "failures": failures, "kernels": kernels}),
        );
    }
    let work = |launches: u64, cycles: u64| {
        format!("{launches} launch{}, {cycles} cycles", if launches == 1 { "" } else { "es" })
    };
    let failed = if *failures > 0 { format!("; {failures} failed") } else { String::new() };
    note(format!("gatesmith: {}{failed}", work(launches, cycles)));
    for usage in kernels {
        note(format!("  {}: {}", usage.kernel, work(usage.launches, usage.cycles)));
    }
}
