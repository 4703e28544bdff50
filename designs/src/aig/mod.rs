//! AIGER circuits as hardware.

mod cuts;
mod drive;
mod error;
mod flat;
mod hardware;
mod pipelined;
mod processor;

use std::path::PathBuf;

use gatesmith_frontend::aiger::{Aig, Stimulus};
use serde::Serialize;

pub use error::AigError;
pub use flat::{FlatAig, FlatAigIo};
pub use hardware::{AigHardware, AigHardwareIo};
pub use pipelined::PipelinedAig;
pub use processor::{
    Driver, Processor, ProcessorIo, ProcessorOptions, Program, Simulated, Transport,
};

use crate::generator::{Generator, GeneratorError, file_name};
use error::require;

/// The circuits used when no file is given: a two-bit counter, or a full adder for a pipeline.
const COUNTER: &str = include_str!("counter.aag");
const ADDER: &str = include_str!("adder.aag");

/// How a circuit becomes hardware.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Style {
    /// A gate for each gate and a flip-flop for each latch
    #[default]
    Flat,
    /// A combinational circuit, with registers every few levels: a vector a cycle
    Pipelined,
    /// Engines that run any compiled circuit from RAM, on many patterns at once
    Processor,
}

/// A style and its sizes.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[non_exhaustive]
pub struct StyleOptions {
    /// How the circuit becomes hardware
    #[arg(long, value_enum, default_value_t)]
    pub style: Style,
    /// The levels of gates between a pipeline's registers
    #[arg(long, value_name = "K", default_value_t = Self::default().levels)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub levels: u32,
    /// The sizes of a processor.
    #[command(flatten)]
    #[serde(flatten)]
    pub processor: ProcessorOptions,
}

impl Default for StyleOptions {
    fn default() -> Self {
        Self { style: Style::Flat, levels: 8, processor: ProcessorOptions::default() }
    }
}

/// The parameters of the catalog's `aig`.
#[derive(Debug, Clone, Serialize, clap::Args)]
#[non_exhaustive]
pub struct AigParameters {
    /// An AIGER file, ASCII or binary [default: a small example]
    #[serde(serialize_with = "file_name")]
    pub file: Option<PathBuf>,
    /// The style.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StyleOptions,
    /// The inputs that its test applies, a line of 0 and 1 a cycle [default: random ones]
    #[arg(long, value_name = "FILE")]
    #[serde(serialize_with = "file_name")]
    pub stimulus: Option<PathBuf>,
    /// Add the input `rst`, which returns the latches to their initial values
    #[arg(long)]
    pub reset: bool,
    /// Assert that no bad state is reached and assume the constraints, for `prove`
    #[arg(long)]
    pub properties: bool,
}

impl Generator for AigParameters {
    type Design = AigHardware;

    fn generate(self) -> Result<AigHardware, GeneratorError> {
        let style = self.options.style;
        require(style == Style::Flat || !self.properties, "`.properties` needs `.style` flat")?;
        let example = if style == Style::Pipelined { ADDER } else { COUNTER };
        let (aig, name) = match &self.file {
            Some(path) => {
                (Aig::read(path)?, path.file_stem().unwrap_or_default().to_string_lossy())
            }
            None => (Aig::parse(example.as_bytes())?, "aig".into()),
        };
        let stimulus = self.stimulus.map(|path| Stimulus::read(&path, aig.inputs())).transpose()?;
        if let Some(stimulus) = &stimulus {
            stimulus.require_two_valued()?;
        }
        let design = AigHardware::with_reset(aig, &name, &self.options, self.reset)?;
        Ok(design.with(stimulus, self.properties))
    }
}
