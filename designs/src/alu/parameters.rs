//! The command line's flags.

use std::path::PathBuf;

use serde::Serialize;

use super::error::Result;
use super::self_test::EXAMPLE;
use super::{Alu, AluError, Costs, Fabric, Heuristic, Plan, PlanOptions, Program, Sizes};
use crate::generator::{Generator, GeneratorError, file_name};

const EXAMPLE_SIZE: i32 = 40;

/// The flags that `alu plan`, `alu run` and `emit alu` share.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Serialize, clap::Args)]
pub struct AluFlags {
    /// The units that a configuration may take
    #[arg(long, value_name = "UNITS", default_value_t = PlanOptions::default().space)]
    space: u32,
    /// A TOML file, `paper`, or `fabric` for the hardware's own cycles [default: paper]
    #[arg(long, value_name = "TOML")]
    #[serde(serialize_with = "file_name")]
    costs: Option<PathBuf>,
    /// The time that planning allows for configuring the whole space [default: that of the costs]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    reconfig_cost: Option<f64>,
    /// How statements are put into cutsets
    #[arg(long, value_enum, default_value_t = Heuristic::Match)]
    heuristic: Heuristic,
    /// Leave loops, the order of statements and operators as they are written
    #[arg(long)]
    no_transform: bool,
    /// The width of the hardware's memory, from 2 to 64: each doubling gives it a read port
    #[arg(long, default_value_t = Fabric::default().lanes)]
    lanes: u32,
    /// The cycles that the hardware takes to load one cell's role
    #[arg(long, value_name = "CYCLES", default_value_t = Fabric::default().unit_cycles)]
    unit_cycles: u32,
    /// The hardware's words of data: a power of two [default: 16384, or what the program needs]
    #[arg(long, value_name = "WORDS")]
    memory_words: Option<u32>,
    /// The instructions that it holds: a power of two [default: 512, or what the program needs]
    #[arg(long, value_name = "COUNT")]
    instructions: Option<u32>,
    /// Give the hardware an AXI4 port, so that data that outgrows its memory stays in DRAM
    #[arg(long)]
    dram: bool,
}

impl Default for AluFlags {
    fn default() -> Self {
        let options = PlanOptions::default();
        Self {
            space: options.space,
            costs: None,
            reconfig_cost: None,
            heuristic: options.heuristic,
            no_transform: false,
            lanes: Fabric::default().lanes,
            unit_cycles: Fabric::default().unit_cycles,
            memory_words: None,
            instructions: None,
            dram: false,
        }
    }
}

impl AluFlags {
    fn fabric(&self, units: u32) -> Result<Fabric> {
        Ok(Fabric::new(units, self.lanes)?.with_unit_cycles(self.unit_cycles)?.with_dram(self.dram))
    }

    pub fn options(&self) -> Result<PlanOptions> {
        let mut costs = match &self.costs {
            Some(name) if name.as_os_str() == "fabric" => {
                Costs::of_fabric(&self.fabric(self.space)?)
            }
            Some(path) if path.as_os_str() != "paper" => Costs::read(path)?,
            _ => Costs::default(),
        };
        if let Some(time) = self.reconfig_cost {
            costs = costs.with_reconfiguration(time)?;
        }
        let space = self.space;
        let heuristic = self.heuristic;
        let transform = !self.no_transform;
        Ok(PlanOptions { space, costs, heuristic, transform })
    }

    /// The program, for the fabric of these flags, and a warning if that had to have more units.
    pub fn compile(&self, plan: &Plan) -> Result<(Program, Option<String>)> {
        let units = self.units(plan);
        let warning = (units > self.space).then(|| {
            format!("these costs make operators smaller than they are; the pool has {units} units")
        });
        let fabric = self.fabric(units)?;
        let draft = plan.draft(&fabric)?;
        let grown = draft.grown(&fabric);
        let words = if self.dram { fabric.memory_words } else { grown.memory_words };
        let words = self.memory_words.unwrap_or(words);
        let length = self.instructions.unwrap_or(grown.instructions);
        Ok((draft.finish(&fabric.with_memory(words, length)?)?, warning))
    }

    /// The same flags, with `--dram` if the plan needs more than `--memory-words`.
    pub fn with_dram_for(&self, plan: &Plan) -> Result<Self> {
        let Some(words) = self.memory_words else { return Ok(self.clone()) };
        let needed = plan.draft(&self.fabric(self.units(plan))?)?.memory_words();
        Ok(Self { dram: self.dram || needed > u64::from(words), ..self.clone() })
    }

    fn units(&self, plan: &Plan) -> u32 {
        plan.units().clamp(self.space.into(), u32::MAX.into()) as u32
    }
}

/// The parameters of the catalog's `alu`.
#[derive(Debug, Clone, Serialize, clap::Args)]
pub struct AluParameters {
    /// A C file with one function of counted loops [default: a small example]
    #[serde(serialize_with = "file_name")]
    file: Option<PathBuf>,
    /// A parameter that loop bounds or subscripts use, or the length of an array whose subscripts
    /// are not affine [default: 100]
    #[arg(long = "arg", value_name = "NAME=NUMBER", value_parser = size)]
    sizes: Vec<(String, i32)>,
    #[command(flatten)]
    #[serde(flatten)]
    flags: AluFlags,
}

fn size(text: &str) -> Result<(String, i32), &'static str> {
    let malformed = "expected a name, `=` and an integer";
    let (name, number) = text.split_once('=').ok_or(malformed)?;
    Ok((name.to_owned(), number.parse().map_err(|_| malformed)?))
}

impl Generator for AluParameters {
    type Design = Alu;

    fn generate(self) -> Result<Alu, GeneratorError> {
        let options = self.flags.options()?;
        let mut sizes = Sizes::from_iter(self.sizes);
        let plan = match &self.file {
            Some(path) => options.plan(path, &sizes)?,
            None => {
                sizes.entry("n".to_owned()).or_insert(EXAMPLE_SIZE);
                options.plan_text("example.c", EXAMPLE, &sizes)?
            }
        };
        let is_array = |name: &String| {
            plan.source.variables.iter().any(|found| found.is_array && found.name == *name)
        };
        let is_used = |name: &String| plan.sizes().contains_key(name) || is_array(name);
        if let Some(name) = sizes.keys().find(|&name| !is_used(name)) {
            let cause = format!("`.sizes` {name}: no bound or subscript uses it");
            return Err(AluError::Refused(cause).into());
        }
        let (program, warning) = self.flags.compile(&plan)?;
        let mut alu = Alu::new(program);
        alu.warnings.extend(warning.into_iter().chain(plan.assumptions(&sizes)));
        Ok(alu)
    }
}
