//! `gatesmith dae`.

mod analyze;
#[cfg(unix)]
mod cosim;
mod explore;
#[cfg(unix)]
mod opencl;
mod report;
mod tune;

use std::path::PathBuf;

use indicatif::ProgressBar;
use serde_json::json;

use super::arguments::Arguments;
use super::link::{LinkFlags, Remote};
use super::waves::WaveFlags;
use super::{Output, Verdict};
use crate::Result;
use crate::cli::output::{rounded, warn};
use crate::designs::accelerator::DEFAULT_BUS_BITS;
use crate::designs::dae::{
    Dae, DepthChoice, Depths, Driver, KernelFlags, Launch, Outcome, ShapeFlags, Testbed, Tuning,
};
use crate::designs::memory::Timing;
use crate::kernel::Kernel;
use crate::sim::{Engine, SimOptions};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Classify a kernel's loads and stores, and give each a depth
    Analyze(analyze::Analyze),
    /// Say how fast each of a kernel's loops goes, and what limits it
    Report(report::Report),
    /// Run a kernel's hardware, against a simulated memory or on a board
    Run(Run),
    /// Find the smallest depths that keep a kernel's speed
    Tune(tune::Tune),
    /// Run a program with its kernel in hardware, and compare each call with the processor
    #[cfg(unix)]
    Cosim(cosim::Cosim),
    /// Run an OpenCL host program, with its kernels as hardware
    #[cfg(unix)]
    Opencl(opencl::OpenCl),
}

impl Command {
    pub(crate) fn run(&self, output: Output) -> Result<Verdict> {
        match self {
            Self::Analyze(analyze) => analyze.run(output)?,
            Self::Report(report) => report.run(output)?,
            Self::Run(run) => run.run(output)?,
            Self::Tune(tune) => tune.run(output)?,
            #[cfg(unix)]
            Self::Cosim(cosim) => return Ok(cosim.run(output)?.into()),
            #[cfg(unix)]
            Self::Opencl(opencl) => return opencl.run(output),
        }
        Ok(Verdict::Passed)
    }
}

#[derive(clap::Args)]
struct KernelFile {
    /// A kernel in OpenCL (.cl), C (.c), C++ (.cpp) or LLVM IR (.ll)
    file: PathBuf,
    /// Files to link with it
    #[arg(value_name = "FILE")]
    more_files: Vec<PathBuf>,
    #[command(flatten)]
    flags: KernelFlags,
}

impl KernelFile {
    fn read(&self) -> Result<Kernel> {
        let kernel = self.flags.read(&self.file, &self.more_files)?;
        kernel.warnings().iter().for_each(warn);
        Ok(kernel)
    }
}

/// The flags of `run` and `tune`.
#[derive(clap::Args)]
struct Workload {
    #[command(flatten)]
    source: KernelFile,
    /// The work-items in each dimension; a single task takes none
    #[arg(long = "global", value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    global_size: Vec<u32>,
    /// The first work-item's id in each dimension [default: 0]
    #[arg(long = "offset", value_name = "X[,Y[,Z]]", value_delimiter = ',')]
    global_offset: Vec<u32>,
    #[command(flatten)]
    arguments: Arguments,
    #[command(flatten)]
    simulator: Simulator,
}

#[derive(clap::Args)]
struct Simulator {
    /// dram, or fixed:L for L cycles of latency [default: dram]
    #[arg(long, value_name = "M")]
    memory: Option<Timing>,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    /// Give up on a kernel that runs for longer [default: 20000000, or on a board never]
    #[arg(long = "max-cycles", value_name = "N")]
    most_cycles: Option<u64>,
}

impl Workload {
    fn read(&self) -> Result<(Kernel, Launch)> {
        let mut kernel = self.source.read()?;
        kernel.check_synthesizable()?;
        let names = |is_buffer| {
            let parameters = kernel.parameters().iter().filter(|it| it.is_buffer == is_buffer);
            parameters.map(|it| it.name.as_str()).collect::<Vec<_>>()
        };
        self.arguments.check(&names(false), &names(true))?;
        let mut launch =
            Launch::default().global_size(&self.global_size).global_offset(&self.global_offset);
        for parameter in &kernel.parameters().to_vec() {
            let name = &parameter.name;
            let layout = &parameter.layout;
            if let Some(room) = kernel.local_bytes(name) {
                let bytes = self.arguments.local_bytes(name, layout)?;
                if bytes > room {
                    kernel = kernel.with_local_bytes(name, bytes)?;
                }
                launch = launch.local(name, bytes);
                continue;
            }
            launch = match layout.element().filter(|_| !parameter.is_buffer) {
                Some(element) => launch.scalar(name, self.arguments.scalar(name, element)?),
                None => launch.buffer(name, self.arguments.array(name, layout.clone())?),
            };
        }
        Ok((kernel, launch))
    }

    fn dump(&self, outcome: &Outcome) -> Result<()> {
        self.arguments.dump(|name| Ok(outcome.buffers[name].clone()))
    }
}

impl Simulator {
    fn testbed(&self, waves: Option<&WaveFlags>) -> Testbed {
        let options = SimOptions::new(self.engine.unwrap_or_default());
        let options = waves.into_iter().fold(options, |options, waves| waves.apply(options));
        let testbed = Testbed::new(options, self.memory.unwrap_or_default());
        self.most_cycles.into_iter().fold(testbed, Testbed::most_cycles)
    }

    fn tune(&self, design: &Dae, launch: &Launch) -> Result<Tuning> {
        let progress = ProgressBar::new_spinner().with_message("compiling the model");
        progress.tick();
        let tuning = self.testbed(None).tune_design(design, launch, |trial| {
            progress.set_message(format!("depths {}: {} cycles", trial.depths, trial.cycles));
        });
        progress.finish_and_clear();
        Ok(tuning?)
    }
}

/// The flags of `run` and `cosim` that say which hardware runs, and where.
#[derive(clap::Args)]
struct Hardware {
    /// The channels' depths: coupled, heuristic, tuned, a number, or one for each access with commas
    #[arg(long, default_value = "64")]
    depth: DepthChoice,
    #[command(flatten)]
    waves: WaveFlags,
    /// Bits in an address on AXI4, from 32 to 64
    #[arg(long, default_value_t = 32, value_parser = clap::value_parser!(u32).range(32..=64))]
    address_bits: u32,
    #[command(flatten)]
    shape: ShapeFlags,
    #[command(flatten)]
    link: LinkFlags,
}

impl Hardware {
    fn check(&self, simulator: &Simulator) -> Result<()> {
        self.waves.check()?;
        let simulating = [
            ("--engine", simulator.engine.is_some()),
            ("--memory", simulator.memory.is_some()),
            self.waves.file_flag(),
        ];
        self.link.check(&simulating, &["--bus-bits", "--board", "--clock-mhz"])
    }

    fn design(&self, kernel: &Kernel, launch: &Launch, simulator: &Simulator) -> Result<Dae> {
        let coupled = Dae::new(kernel, Depths::Coupled)?.with_address_bits(self.address_bits);
        let coupled = self.link.clock()?.pipeline(coupled)?;
        let bus_bits = self.link.bus_bits.or(self.link.is_remote().then_some(DEFAULT_BUS_BITS));
        let coupled = bus_bits.into_iter().try_fold(coupled, Dae::with_bus_bits)?;
        let coupled = self.shape.apply(coupled)?;
        let depths = match &self.depth {
            DepthChoice::Given(depths) => depths.clone(),
            DepthChoice::Tuned => simulator.tune(&coupled, launch)?.tuned.depths,
            DepthChoice::Heuristic => {
                let baseline = simulator.testbed(None).run(&coupled, launch)?;
                Depths::heuristic(kernel, baseline.stall_percent())
            }
        };
        Ok(coupled.with_depths(&depths)?)
    }

    fn testbed(&self, simulator: &Simulator) -> Testbed {
        simulator.testbed(Some(&self.waves))
    }

    fn run_over(
        &self,
        remote: &mut Remote,
        design: &Dae,
        launch: &Launch,
        simulator: &Simulator,
    ) -> Result<Outcome> {
        let usual = if self.link.is_board() { u64::MAX } else { Testbed::MOST_CYCLES };
        let driver = Driver::over(design, remote.link());
        Ok(driver.most_cycles(simulator.most_cycles.unwrap_or(usual)).run(launch)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    hardware: Hardware,
}

impl Run {
    fn run(&self, output: Output) -> Result<()> {
        let Self { workload, hardware } = self;
        let simulator = &workload.simulator;
        hardware.check(simulator)?;
        let (kernel, launch) = workload.read()?;
        let design = hardware.design(&kernel, &launch, simulator)?;
        let outcome = if hardware.link.is_remote() {
            hardware.run_over(&mut hardware.link.open(&design)?, &design, &launch, simulator)?
        } else {
            hardware.testbed(simulator).run(&design, &launch)?
        };
        workload.dump(&outcome)?;
        let mut report = json!({
            "cycles": outcome.cycles,
            "stall_percent": rounded(2, outcome.stall_percent()),
            "depths": design.depths(),
            "storage_bits": design.storage_bits(),
        });
        if let Some((element, bits)) = kernel.returns().zip(outcome.result) {
            // JSON has no number for a NaN or an infinity.
            let text = element.format(bits);
            report["result"] = serde_json::from_str(&text).unwrap_or(text.into());
        }
        output.show(&report)
    }
}
