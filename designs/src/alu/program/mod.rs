//! A plan as instructions, with the places of its variables.

mod arguments;
mod assemble;
mod draft;
mod encode;
mod image;
mod layout;
mod version1;

use std::path::PathBuf;
use std::sync::Arc;

use gatesmith_frontend::loops::{self, Function};
use gatesmith_tools::Fault;

pub use layout::Variable;

use super::error::Result;
use super::hardware::instruction::{Instruction, ROW_WORDS};
use super::plan::Recipe;
use super::{AluError, Costs, Fabric, Plan, Sizes};
use image::Image;

/// What the hardware's counter holds.
pub(super) const CYCLE_BITS: u32 = 40;

type Row = [u32; ROW_WORDS];

/// A plan as a fabric's instructions.
#[derive(Debug, Clone)]
pub struct Program {
    image: Image,
    /// What errors call its source.
    path: PathBuf,
    /// None if it was read from an image.
    origin: Option<Origin>,
}

#[derive(Debug, Clone)]
struct Origin {
    source: Function,
    recipe: Arc<Recipe>,
}

impl Plan {
    /// The program for a fabric, which must have the units for it, and the memory or DRAM.
    pub fn compile(&self, fabric: &Fabric) -> Result<Program> {
        self.draft(fabric)?.finish(fabric)
    }

    /// The units that its largest configuration takes on a fabric.
    pub fn units(&self) -> u64 {
        let costs = Costs::of_fabric(&Fabric::default());
        self.cutsets.iter().map(|cutset| costs.space_of(cutset.configuration)).fold(0, u64::max)
    }
}

impl Program {
    /// The hardware that it was compiled for.
    pub fn fabric(&self) -> &Fabric {
        &self.image.fabric
    }

    /// Its parameters and its own variables.
    pub fn variables(&self) -> &[Variable] {
        &self.image.variables
    }

    /// The variable that it returns.
    pub fn result(&self) -> Option<&Variable> {
        self.image.result.map(|index| &self.variables()[index])
    }

    /// The parameters that bounds and subscripts use, with the values that it was compiled for.
    pub fn sizes(&self) -> &Sizes {
        &self.image.sizes
    }

    /// The cycles that it takes, apart from any that it waits for DRAM.
    pub fn predicted_cycles(&self) -> u64 {
        self.image.cycles
    }

    /// How many instructions it has.
    pub fn instructions(&self) -> usize {
        self.image.instructions.len() / Instruction::rows(self.fabric())
    }

    /// The words of memory that it uses.
    pub fn memory_words(&self) -> u64 {
        self.image.memory_words
    }

    /// Whether those are more than the fabric holds, and so are in its DRAM.
    pub fn is_in_dram(&self) -> bool {
        self.image.in_dram
    }

    /// The words of its instructions, without their padding, and the address of each.
    pub(super) fn words(&self) -> impl Iterator<Item = (u64, u32)> {
        let all = self.image.instructions.as_flattened().iter().enumerate();
        let padded = Instruction::rows(self.fabric()) * ROW_WORDS;
        let used = Instruction::words(self.fabric());
        let kept = all.filter(move |(index, _)| index % padded < used);
        kept.map(|(index, &word)| (Instruction::address_of(index) as u64, word))
    }

    pub(super) fn source(&self) -> Option<&Function> {
        self.origin.as_ref().map(|origin| &origin.source)
    }

    /// The error for a run that an instruction stopped, if that one can.
    pub(super) fn stop(&self, instruction: usize) -> Option<AluError> {
        let stop = self.image.stops.iter().find(|stop| stop.instruction == instruction)?;
        Some(self.error(stop.line, stop.cause.clone()))
    }

    fn error(&self, line: Option<usize>, cause: String) -> AluError {
        let fault = match line {
            Some(line) if self.origin.is_some() => Fault::at_line(line, cause),
            Some(line) => Fault::new(format!("at line {line} of its source, {cause}")),
            None => Fault::new(cause),
        };
        loops::Error::from(fault.in_file(&self.path)).into()
    }
}
