//! `gatesmith emit`.

use std::path::{Path, PathBuf};

use gatesmith_designs::catalog::Action;
use gatesmith_dsl::internal::port_name_fault;
use gatesmith_hdl::surroundings;
use gatesmith_synth::pll::has_solver;
use serde_json::json;

use super::clock::Clock;
use super::named_files::folder;
use super::output::warn;
use super::pins::{self, PinFlag};
use super::{Output, Verdict, generate, list};
use crate::designs::accelerator::Accelerator;
use crate::designs::package::{Package, PackageKind};
use crate::designs::shell::{DEFAULT_BAUD, Shell};
use crate::dsl::{Design, elaborate_as};
use crate::sim::Tested;
use crate::synth::Board;
use crate::{Error, Generator, Manifest, Project, Result};

/// The flags that `emit`, `synth` and `sweep` share.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Emit {
    /// The folder to write [default: out/TOP, or out/sweep]
    #[arg(short, long, global = true, value_name = "DIR", value_parser = folder())]
    pub output: Option<PathBuf>,
    /// A board's name, or the path of its TOML file
    #[arg(long, global = true)]
    board: Option<PathBuf>,
    /// The frequency of each clock that states none; on pins, a PLL makes it [default: the board's, or 100]
    #[arg(long, global = true, value_name = "MHZ")]
    pub clock_mhz: Option<f64>,
    /// Another name for the top module
    #[arg(long, global = true, value_name = "NAME", value_parser = module_name)]
    top: Option<String>,
    /// Put a port on a resource of the board, as in led=led[0], to build a bitstream
    #[arg(id = "later.pin", long = "pin", global = true, value_name = "PORT=RESOURCE", value_parser = PinFlag::parse, conflicts_with = "shell")]
    pin: Vec<PinFlag>,
    /// Put the design behind the board's clock, reset and UART, to build a bitstream
    #[arg(long, global = true)]
    shell: bool,
    /// The speed of the shell's UART
    #[arg(long, global = true, default_value_t = DEFAULT_BAUD)]
    baud: u32,
    /// Put the design behind registers, an interrupt and an AXI4 manager, with DMA for its streams
    #[arg(id = "later.accelerator", long = "accelerator", global = true, conflicts_with_all = ["shell", "later.pin"])]
    accelerator: bool,
    /// Bits in a beat of a kernel's AXI4 manager [default: 512], or else of an accelerator's [default: 64]
    #[arg(id = "later.bus_bits", long = "bus-bits", global = true, value_name = "BITS", value_parser = bus_bits)]
    bus_bits: Option<u32>,
    /// Write no testbench, and do not run the design's test
    #[arg(id = "later.no_testbench", long = "no-testbench", global = true)]
    no_testbench: bool,
    /// Replay all of the design's test, though that of a large design is slow to record
    #[arg(
        id = "later.whole_testbench",
        long = "whole-testbench",
        global = true,
        conflicts_with = "later.no_testbench"
    )]
    whole_testbench: bool,
}

fn module_name(name: &str) -> Result<String, String> {
    match port_name_fault(name) {
        Some(fault) => Err(format!("it {fault}")),
        None => Ok(name.to_owned()),
    }
}

pub(super) fn bus_bits(text: &str) -> Result<u32, &'static str> {
    let fits = |bits: &u32| bits.is_power_of_two() && (32..=1024).contains(bits);
    text.parse().ok().filter(fits).ok_or("a beat has 32, 64, 128, 256, 512 or 1024 bits")
}

/// What is wrong with the top's name is reported where the name was given, which is this file.
fn blame_the_name(error: Error) -> Error {
    let Error::Design(design) = &error else { return error };
    match design.problems() {
        [only] if only.location().file() == file!() => {
            Error::input(format!("{} with --top", only.message()))
        }
        _ => error,
    }
}

impl Emit {
    pub fn board(&self) -> Result<Option<Board>> {
        Ok(self.board.as_ref().map(Board::find).transpose()?)
    }

    /// The project that these flags make of `design`.
    pub fn project<'a>(&self, design: &'a impl Tested) -> Result<Project<'a>> {
        Ok(self.adjust(self.on_its_board(design).map_err(blame_the_name)?))
    }

    fn adjust<'a>(&self, mut project: Project<'a>) -> Project<'a> {
        if let Some(mhz) = self.clock_mhz {
            project = project.clock_mhz(mhz);
        }
        if self.no_testbench {
            project = project.without_testbench();
        }
        if self.whole_testbench {
            project = project.whole_testbench();
        }
        project
    }

    fn on_its_board<'a>(&self, design: &'a impl Tested) -> Result<Project<'a>> {
        let board = self.board()?;
        let _on_board = surroundings(board.as_ref(), self.clock_mhz, false).enter();
        let core = || Project::tested_as(design, &self.top_or(design.name()));
        let Some(board) = board else {
            return match (self.shell, self.pin.is_empty()) {
                (false, true) => core(),
                (true, _) => Err(Error::input("--shell needs a --board")),
                (false, false) => Err(Error::input("--pin needs a --board")),
            };
        };
        if self.shell {
            return self.in_shell(design, board);
        }
        if self.pin.is_empty() {
            let core = core()?;
            if !core.asks_for_every_pin() {
                return Ok(core.board(board));
            }
        }
        let chip = pins::chip(design, &board, &self.pin, self.clock_mhz);
        Project::chip_as(&chip, &self.top_or(chip.name())).map_err(pins::blame_the_flags)
    }

    fn in_shell<'a>(&self, design: &impl Design, board: Board) -> Result<Project<'a>> {
        let mut pll_mhz = self.clock_mhz;
        if !has_solver(board.family()) && pll_mhz.take().is_some_and(|mhz| mhz != board.clock_mhz())
        {
            let (family, mhz) = (board.family(), board.clock_mhz());
            warn(format_args!(
                "gatesmith has no PLL for the {family}, so the shell runs at {mhz} MHz"
            ));
        }
        let shell = Shell::at_clock(design, &board, self.baud, pll_mhz)?;
        let circuit = elaborate_as(&shell, &self.top_or(shell.name()))?;
        Ok(Project::new(&circuit).bitstream_for(board))
    }

    fn top_or(&self, name: String) -> String {
        self.top.clone().unwrap_or(name)
    }

    /// Does `job` with the generator's project, and its folder.
    pub fn with_project<R>(
        &self,
        mut generator: impl Generator,
        job: impl FnOnce(&Project, &Path) -> Result<R>,
    ) -> Result<R> {
        let is_accelerator = self.configure(&mut generator)?;
        let (design, parameters) = generate(generator)?;
        let accelerator = is_accelerator.then(|| self.accelerator(&design)).transpose()?;
        let project = match &accelerator {
            Some(accelerator) => self.project(accelerator)?,
            None => self.project(&design)?,
        };
        let project = project.parameters(&parameters)?;
        job(&project, &self.folder_for(&project))
    }

    /// Likewise, with a project that ends in a package.
    pub(super) fn with_package<R>(
        &self,
        kind: PackageKind,
        mut generator: impl Generator,
        job: impl FnOnce(&Project, &Path) -> Result<R>,
    ) -> Result<R> {
        let is_accelerator = self.configure(&mut generator)?;
        let (design, parameters) = generate(generator)?;
        let mut package = Package::new(kind, &design)?;
        if is_accelerator {
            package = match self.bus_bits {
                Some(bus_bits) => package.with_bus_bits(bus_bits)?,
                None => package.with_accelerator()?,
            };
        }
        let board = self.board()?;
        let _on_board = surroundings(board.as_ref(), self.clock_mhz, false).enter();
        let project = package.project_as(&self.top_or(package.name())).map_err(blame_the_name)?;
        let mut project = self.adjust(project).parameters(&parameters)?;
        if let Some(board) = board {
            project = project.board(board);
        }
        job(&project, &self.folder_for(&project))
    }

    fn folder_for(&self, project: &Project) -> PathBuf {
        self.output.clone().unwrap_or_else(|| Path::new("out").join(project.name()))
    }

    /// Gives a generator the clock and the bus. Returns whether the design must be made an
    /// accelerator, as one with no bus of its own must.
    pub fn configure(&self, generator: &mut impl Generator) -> Result<bool> {
        Clock::of(self.board()?.as_ref(), self.clock_mhz).give_to(generator);
        let needs_bus = self.bus_bits.is_some_and(|bits| !generator.set_bus_bits(bits));
        Ok(self.accelerator || needs_bus)
    }

    pub fn accelerator<'a>(&self, design: &'a impl Design) -> Result<Accelerator<'a>> {
        let accelerator = Accelerator::new(design)?;
        let bus_bits = self.bus_bits.unwrap_or(accelerator.bus_bits());
        Ok(accelerator.with_bus_bits(bus_bits)?)
    }

    /// Emits every design with its defaults, each into a folder of its name.
    pub(super) fn run_all(&self, output: Output) -> Result<Verdict> {
        let mut manifests = Vec::new();
        let mut summaries = Vec::new();
        for (name, choice) in list::defaults() {
            let folder = self.output.as_deref().unwrap_or(Path::new("out")).join(name);
            let (manifest, summary) =
                choice.apply(&Self { output: Some(folder), ..self.clone() })?;
            manifests.push(manifest);
            summaries.push(json!({ "top": summary["top"], "folder": summary["folder"] }));
        }
        output.show_as(&manifests, &summaries)?;
        Ok(Verdict::Passed)
    }
}

impl Action for &Emit {
    /// The manifest, and a summary for people.
    type Output = Result<(Manifest, serde_json::Value)>;

    fn perform(self, generator: impl Generator) -> Self::Output {
        self.with_project(generator, emit_project)
    }
}

/// Emits a project, and returns its manifest and a summary for people.
pub(super) fn emit_project(
    project: &Project,
    folder: &Path,
) -> Result<(Manifest, serde_json::Value)> {
    let manifest = project.emit(folder)?;
    if manifest.testbench.as_ref().is_some_and(|testbench| !testbench.whole) {
        warn("the testbench is only the start of a long test; --whole-testbench gives all");
    }
    let mut summary = json!({
        "top": manifest.top,
        "folder": folder.display().to_string(),
        "rtl": manifest.rtl,
        "testbench": manifest.testbench.as_ref().map(|testbench| &testbench.files),
        "scripts": manifest.scripts,
        "software": manifest.software,
    });
    if let Some(package) = &manifest.package {
        summary["package"] = json!(package.files);
    }
    Ok((manifest, summary))
}
