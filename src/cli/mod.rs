//! The command line: it parses, calls and prints.

mod aig;
mod align;
mod alu;
mod arguments;
mod bench;
mod boards;
mod clock;
mod completions;
mod dae;
mod doctor;
mod emit;
mod export;
mod flags;
mod host;
mod link;
mod list;
mod named_files;
mod output;
mod package;
mod pins;
mod prove;
mod report;
mod seeds;
mod sim;
mod soc;
mod sweep;
mod synth;
mod waves;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use gatesmith_designs::catalog::{Action, Choice};
use gatesmith_tools::{halt_if_interrupted, note};

use crate::dsl::Design;
use crate::{Generator, Result};
use named_files::Files;
use output::Output;

/// How a command that ran to its end came out.
#[derive(PartialEq)]
enum Verdict {
    Passed,
    Failed,
    /// That of a program of the user's.
    Status(u8),
}

impl From<bool> for Verdict {
    fn from(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// From Rust to working FPGA hardware
#[derive(Parser)]
// A later flag overrides an earlier one, which is how a sweep makes its points.
#[command(name = "gatesmith", version, args_override_self = true)]
struct Cli<C: Subcommand> {
    #[command(subcommand)]
    command: C,
    /// Print one JSON value instead of a table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// List the designs
    List,
    #[command(flatten)]
    Design(DesignCommand<Catalog>),
    /// List the boards, show one's resources, or import one
    Boards(boards::Boards),
    /// Read the reports of a Vivado or Quartus run
    Report(report::Report),
    /// Align every query with every target, on the simulated aligner or a board
    Align(align::Align),
    /// Map reads to a reference: seeds on the host, and all alignment in the hardware
    Map(align::Map),
    /// Search a database of proteins or DNA exactly, with E-values
    Search(align::Search),
    /// Simulate an AIGER circuit, hunt for its bugs, compare it with another, or grade its stimuli
    #[command(subcommand)]
    Aig(aig::Aig),
    /// Plan C loops for the configurable ALU, or run them on it
    #[command(subcommand)]
    Alu(alu::Alu),
    /// Analyse an OpenCL or C kernel, run it as hardware, or size its FIFOs
    #[command(subcommand)]
    Dae(dae::Command),
    /// Measure memory accesses or locks, over numbers of clients
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Say which tools were found, and what each enables
    Doctor,
    /// Print a script that has a shell complete commands and flags
    Completions(completions::Completions),
}

/// What can be done with any design.
#[derive(Subcommand)]
enum DesignCommand<S: Args> {
    /// Write a design's Verilog, testbench and build scripts
    Emit(WithDesign<package::EmitOrPackage, S>),
    /// Run a design's own test
    Sim(WithDesign<sim::Simulate, S>),
    /// Prove a design's assertions
    Prove(WithDesign<prove::Prove, S>),
    /// Build a design for a board, and report its area and speed
    Synth(WithDesign<synth::Synth, S>),
    /// Put a design in a LiteX SoC, with a board's DRAM and a link to the host
    Soc(WithDesign<soc::BuildSoc, S>),
    /// Simulate and synthesise a design over a grid of parameters
    Sweep(WithDesign<sweep::Sweep, S>),
    /// Write a design as an AIGER circuit
    Export(WithDesign<export::Export, S>),
    /// Move words to and from a design on a board, or in a simulation
    Host(WithDesign<host::Talk, S>),
}

#[derive(Args)]
struct WithDesign<F: Args, S: Args> {
    #[command(flatten)]
    design: S,
    #[command(flatten)]
    flags: F,
}

#[derive(Args)]
#[command(subcommand_value_name = "DESIGN", subcommand_help_heading = "Designs")]
#[command(disable_help_subcommand = true)]
struct Catalog {
    #[command(subcommand)]
    choice: Option<Choice>,
}

/// The flags of a [`DesignCommand`].
trait Task {
    fn run<G: Generator>(&self, generator: G, output: Output) -> Result<Verdict>;
}

struct Run<'a, T>(&'a T, Output);

impl<T: Task> Action for Run<'_, T> {
    type Output = Result<Verdict>;

    fn perform(self, generator: impl Generator) -> Result<Verdict> {
        self.0.run(generator, self.1)
    }
}

impl<T: Task + Args> WithDesign<T, Catalog> {
    fn run_choice(self, output: Output) -> Result<Verdict> {
        let missing = || crate::Error::input("name a design; `gatesmith list` shows them");
        self.design.choice.ok_or_else(missing)?.apply(Run(&self.flags, output))
    }
}

/// Makes the design, tells the user its warnings, and returns it with its parameters.
fn generate<G: Generator>(generator: G) -> Result<(G::Design, serde_json::Value)> {
    let parameters = serde_json::to_value(&generator).map_err(|e| crate::Error::Input(e.into()))?;
    let design = generator.generate()?;
    output::warn_of_some(&design.warnings());
    Ok((design, parameters))
}

fn exit_code(outcome: Result<Verdict>) -> ExitCode {
    halt_if_interrupted();
    ExitCode::from(match outcome {
        Ok(Verdict::Status(status)) => status,
        Ok(verdict) => u8::from(verdict == Verdict::Failed),
        Err(error) => {
            note(flags::in_place_of_fields(format!("error: {error}")));
            if error.is_failed_check() { 1 } else { 2 }
        }
    })
}

/// Reads the arguments, and readies the process for the command that they give.
fn start<C: Subcommand>(
    mut parser: clap::Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Result<(C, Output, Files)> {
    let matches = parser.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    flags::remember(&parser, &matches);
    let files = Files::named_in(&matches)?;
    files.claim_stdout()?;
    files.refuse_overwriting()?;
    let parsed = Cli::<C>::from_arg_matches(&matches);
    let Cli { command, json } = parsed.unwrap_or_else(|error| error.format(&mut parser).exit());
    #[cfg(unix)]
    gatesmith_tools::clean_up_on_interrupt().map_err(|error| crate::Error::Input(error.into()))?;
    Ok((command, Output { json }, files))
}

/// Runs `gatesmith` with these arguments, the first being the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let (command, output, files) = match start(Cli::<Command>::command(), arguments) {
        Ok(parsed) => parsed,
        Err(error) => return exit_code(Err(error)),
    };
    files.protect_inputs();
    let is_sweep = matches!(command, Command::Design(DesignCommand::Sweep(_)));
    if let Err(error) = files.check_stdin(is_sweep) {
        return exit_code(Err(error));
    }
    exit_code(match command {
        Command::List => list::run(output),
        Command::Design(DesignCommand::Emit(emit)) if emit.design.choice.is_none() => {
            emit.flags.run_all(output)
        }
        Command::Design(DesignCommand::Emit(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Sim(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Prove(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Synth(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Soc(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Sweep(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Export(command)) => command.run_choice(output),
        Command::Design(DesignCommand::Host(command)) => command.run_choice(output),
        Command::Boards(boards) => boards.run(output),
        Command::Report(report) => report.run(output),
        Command::Align(align) => align.run(output),
        Command::Map(map) => map.run(output),
        Command::Search(search) => search.run(output),
        Command::Aig(aig) => aig.run(output),
        Command::Alu(alu) => alu.run(output),
        Command::Dae(dae) => dae.run(output),
        Command::Bench(bench) => bench.run(output),
        Command::Completions(completions) => completions.run(Cli::<Command>::command()),
        Command::Doctor => doctor::run(output),
    })
}

/// A whole `main` for a design of your own: the commands `emit`, `sim`, `prove`, `synth`, `soc`,
/// `sweep`, `export` and `host`, with the fields of `G` as their flags.
pub fn main<G: Generator>() -> ExitCode {
    let parser = Cli::<DesignCommand<G>>::command().about(None).version(None);
    let parser = parser.mut_subcommands(flags::give_way);
    let parsed = refuse_clash(&parser, std::env::args_os().skip(1))
        .and_then(|()| start::<DesignCommand<G>>(parser, std::env::args_os()));
    // Its files are not protected: any path among a design's own parameters may be an output.
    let (command, output, _files) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return exit_code(Err(error)),
    };
    exit_code(match command {
        DesignCommand::Emit(command) => command.flags.run(command.design, output),
        DesignCommand::Sim(command) => command.flags.run(command.design, output),
        DesignCommand::Prove(command) => command.flags.run(command.design, output),
        DesignCommand::Synth(command) => command.flags.run(command.design, output),
        DesignCommand::Soc(command) => command.flags.run(command.design, output),
        DesignCommand::Sweep(command) => command.flags.run(command.design, output),
        DesignCommand::Export(command) => command.flags.run(command.design, output),
        DesignCommand::Host(command) => command.flags.run(command.design, output),
    })
}

/// Only the command being run is checked, so that a new flag of ours breaks no other.
fn refuse_clash(parser: &clap::Command, mut words: impl Iterator<Item = OsString>) -> Result<()> {
    let Some(command) = words.find_map(|word| parser.find_subcommand(word)) else { return Ok(()) };
    let mut names = std::collections::HashSet::from(["help"]);
    let flags = command.get_arguments().chain(parser.get_arguments());
    match flags.filter_map(clap::Arg::get_long).find(|name| !names.insert(name)) {
        Some(name) => Err(crate::Error::input(format!(
            "--{name} is a flag of `{}` itself; give the design's parameter another name",
            command.get_name()
        ))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use clap::{Arg, Args, Command, CommandFactory, FromArgMatches};

    use super::{Cli, DesignCommand, flags};

    #[test]
    fn a_parameter_keeps_its_name_from_a_flag_that_came_later() {
        #[derive(Args)]
        struct Theirs {
            #[arg(long)]
            bus_bits: String,
        }
        let parser = Cli::<DesignCommand<Theirs>>::command().mut_subcommands(flags::give_way);
        let words = ["x", "emit", "--bus-bits", "wide", "--gatesmith-bus-bits", "128"];
        let matches = parser.try_get_matches_from(words).unwrap();
        let parsed = Cli::<DesignCommand<Theirs>>::from_arg_matches(&matches).unwrap();
        let DesignCommand::Emit(emit) = parsed.command else { panic!("it is `emit`") };
        assert_eq!(emit.design.bus_bits, "wide");
    }

    #[test]
    fn a_parameter_named_like_a_flag_is_refused_by_that_command_alone() {
        let seed = |id| Arg::new(id).long("seed");
        let sim = Command::new("sim").args([seed("ours"), seed("theirs")]);
        let parser = Command::new("x").subcommands([sim, Command::new("emit").arg(seed("theirs"))]);
        let run = |command: &str| super::refuse_clash(&parser, [command.into()].into_iter());
        assert!(run("sim").unwrap_err().to_string().starts_with("--seed is a flag of `sim`"));
        assert!(run("emit").is_ok());
    }
}
