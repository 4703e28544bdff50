//! A program's code and variables, before the size of the fabric's memories is settled.

use gatesmith_frontend::loops::Function;

use super::assemble::{self, Part};
use super::image::{self, Image};
use super::{CYCLE_BITS, Origin, Program, Variable, layout};
use crate::alu::compile::{Action, Readers, Segments};
use crate::alu::error::Result;
use crate::alu::pool::Pool;
use crate::alu::{AluError, Fabric, Plan};

pub(crate) struct Draft<'a> {
    source: &'a Function,
    origin: Option<Origin>,
    parts: Vec<Part>,
    variables: Vec<Variable>,
    /// For the results within a statement that is too long for a kernel. They follow the variables.
    scratch_words: u64,
}

impl Plan {
    pub(in crate::alu) fn draft(&self, fabric: &Fabric) -> Result<Draft<'_>> {
        enough("units", self.units(), fabric.units.into())?;
        let Self { source, transformed, tasks, .. } = self;
        let variables = layout::variables(source, transformed)?;
        let readers = &[source, transformed].map(Readers::of);
        let segments = Segments { source, transformed, tasks, readers };
        let mut parts = Vec::new();
        for cutset in &self.cutsets {
            let pool = Pool::new(fabric, cutset.configuration);
            let each = segments.of(&cutset.tasks);
            let code = each.iter().map(|segment| segments.compile(segment, pool)).collect();
            parts.push(Part { pool, code });
        }
        let origin = Origin { source: self.source.clone(), recipe: self.recipe.clone() };
        Ok(Draft { origin: Some(origin), ..Draft::new(&self.source, parts, variables) })
    }
}

fn enough(what: &str, needed: u64, available: u64) -> Result<()> {
    let cause = format!("the program needs {needed} {what}, and the fabric allows {available}");
    if needed <= available { Ok(()) } else { Err(AluError::Refused(cause)) }
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        source: &'a Function,
        parts: Vec<Part>,
        mut variables: Vec<Variable>,
    ) -> Self {
        let mut is_reached = vec![false; variables.len()];
        let mut scratch_words = 0;
        let kernels = parts.iter().flat_map(|part| part.code.kernels());
        for operation in kernels.flat_map(|kernel| &kernel.operations) {
            let (Action::Load(place) | Action::Store { place, .. }) = operation.action else {
                continue;
            };
            match is_reached.get_mut(place.variable) {
                Some(is_reached) => *is_reached = true,
                None => scratch_words = scratch_words.max(place.index.constant as u64 + 1),
            }
        }
        // An expanded scalar whose loop was fused again stays in registers.
        for (variable, is_reached) in
            variables.iter_mut().zip(is_reached).skip(source.variables.len())
        {
            if !is_reached {
                variable.length = 0;
            }
        }
        Self { source, origin: None, parts, variables, scratch_words }
    }

    pub(in crate::alu) fn memory_words(&self) -> u64 {
        self.variables.iter().map(|variable| variable.length).sum::<u64>() + self.scratch_words
    }

    /// A fabric with memories that hold it, or with the largest that there are.
    pub(in crate::alu) fn grown(&self, fabric: &Fabric) -> Fabric {
        let grown = |needed: u64, usual: u32, most: u32| {
            (needed.clamp(usual.into(), most.into()) as u32).next_power_of_two()
        };
        let instructions = assemble::length(&self.parts);
        Fabric {
            memory_words: grown(self.memory_words(), fabric.memory_words, Fabric::MOST_WORDS),
            instructions: grown(instructions, fabric.instructions, Fabric::MOST_INSTRUCTIONS),
            ..*fabric
        }
    }

    fn cycles(&self, fabric: &Fabric) -> u64 {
        let mut total = 0.0;
        let mut previous: Option<&Part> = None;
        for part in &self.parts {
            let old = previous.map(|previous| &previous.pool);
            let meanwhile = previous.map_or(0.0, |previous| previous.code.cycles);
            total +=
                part.pool.switching(old, meanwhile, fabric.unit_cycles.into()) + part.code.cycles;
            previous = Some(part);
        }
        total as u64
    }

    /// `fabric` may differ from the one that it was drafted for in the size of its memories alone.
    pub(in crate::alu) fn finish(mut self, fabric: &Fabric) -> Result<Program> {
        let cycles = self.cycles(fabric);
        enough("cycles", cycles, (1 << CYCLE_BITS) - 1)?;
        let capacity = u64::from(fabric.memory_words);
        let in_dram = fabric.has_dram && self.memory_words() > capacity;
        let scratch = match in_dram {
            true => layout::spread(&mut self.variables, capacity),
            false => layout::pack(&mut self.variables),
        };
        let mut memory_words = scratch + self.scratch_words;
        if in_dram {
            memory_words = memory_words.next_multiple_of(fabric.block_words().into());
            enough("words of DRAM", memory_words, Fabric::MOST_WORDS.into())?;
        } else {
            let hint = |error| AluError::Refused(format!("{error}; `.dram` keeps data in DRAM"));
            enough("words of memory", memory_words, capacity).map_err(hint)?;
        }
        let length = assemble::length(&self.parts);
        enough("instructions", length, fabric.addressable_instructions().into())?;

        let (instructions, stops) = assemble::rows(&self.parts, fabric, &self.variables, scratch)?;
        let image = Image {
            version: image::VERSION,
            function: self.source.name.clone(),
            sizes: self.source.sizes.clone(),
            fabric: *fabric,
            variables: self.variables,
            result: self.source.result,
            memory_words,
            in_dram,
            cycles,
            stops,
            instructions,
        };
        Ok(Program { image, path: self.source.path.clone(), origin: self.origin })
    }
}
