//! From blocks of code to the words of instructions.

use gatesmith_dsl::{Bundle, Packed, State};
use serde::{Deserialize, Serialize};

use super::encode::Encoder;
use super::{Row, Variable};
use crate::alu::Fabric;
use crate::alu::compile::{Block, Code, Kernel, Last, Site};
use crate::alu::error::Result;
use crate::alu::hardware::instruction::{Control, Instruction, ROW_WORDS, Role, WORD_BITS};
use crate::alu::pool::Pool;

/// A cutset's code.
pub(super) struct Part {
    pub pool: Pool,
    pub code: Code,
}

/// An instruction that can stop a run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Stop {
    pub instruction: usize,
    pub line: Option<usize>,
    pub cause: String,
}

struct Assembler<'a> {
    encoder: Encoder<'a>,
    halt: Packed<Instruction>,
    instructions: Vec<Packed<Instruction>>,
    stops: Vec<Stop>,
}

/// How many instructions [`rows`] gives.
pub(super) fn length(parts: &[Part]) -> u64 {
    let own = |block: &Block| match block {
        Block::Kernel { kernel, .. } => 1 + kernel.pace.interval,
        Block::Loop { .. } => 2,
        Block::UnlessEmpty(_) => 1,
    };
    let blocks: usize = parts.iter().flat_map(|part| part.code.all_blocks()).map(own).sum();
    let configuring = parts.len() + usize::from(!parts.is_empty());
    (configuring + blocks + 1) as u64
}

/// The program, whose words from `scratch` on belong to no variable.
pub(super) fn rows(
    parts: &[Part],
    fabric: &Fabric,
    variables: &[Variable],
    scratch: u64,
) -> Result<(Vec<Row>, Vec<Stop>)> {
    let mut assembler = Assembler {
        encoder: Encoder { fabric, variables, scratch },
        halt: Packed::zero(&Instruction::shape(fabric)),
        instructions: Vec::new(),
        stops: Vec::new(),
    };
    if let Some(first) = parts.first() {
        assembler.configure(&first.pool)?;
    }
    for (index, part) in parts.iter().enumerate() {
        assembler.configure(&parts.get(index + 1).unwrap_or(part).pool)?;
        assembler.blocks(&part.code.blocks)?;
    }
    assembler.push(Control::Halt);

    let each = Instruction::rows(fabric) * ROW_WORDS;
    let mut rows = Vec::new();
    for instruction in &assembler.instructions {
        let mut words = instruction.to_bits().to_u32_digits();
        words.resize(each, 0);
        rows.extend(words.as_chunks::<ROW_WORDS>().0);
    }
    Ok((rows, assembler.stops))
}

impl Assembler<'_> {
    fn push(&mut self, control: Control) -> &mut Packed<Instruction> {
        let mut instruction = self.halt.clone();
        instruction.set_variant(|it| it.header.control, control);
        let index = self.instructions.len();
        self.instructions.push(instruction);
        &mut self.instructions[index]
    }

    /// Switches to what has been loading, and starts on `upcoming`.
    fn configure(&mut self, upcoming: &Pool) -> Result<()> {
        let role_bits = Role::shape().total_width() as usize;
        let shifted = |(cell, role): (usize, Role)| (role.code() as u64) << (cell * role_bits);
        let roles: u64 = upcoming.roles().enumerate().map(shifted).sum();
        let instruction = self.push(Control::Configure);
        instruction.set(|it| it.header.stepper.offset, roles as u32)?;
        Ok(instruction.set(|it| it.header.stepper.factor, roles >> WORD_BITS)?)
    }

    /// Pushes an instruction that starts a loop or a kernel.
    fn start(&mut self, control: Control, last: Last) -> Result<&mut Packed<Instruction>> {
        let instruction = self.push(control);
        match last {
            Last::Fixed(last) => instruction.set(|it| it.header.stepper.offset, last)?,
            Last::Computed => instruction.set(|it| it.header.is_computed, true)?,
        }
        Ok(instruction)
    }

    fn blocks(&mut self, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            let first = self.instructions.len();
            match block {
                Block::Kernel { kernel, last } => self.kernel(kernel, *last)?,
                Block::Loop { depth, last, body } => {
                    self.start(Control::Loop, *last)?
                        .set(|it| it.header.stepper.counter, *depth as u64)?;
                    self.blocks(body)?;
                    let next = self.push(Control::Next);
                    next.set(|it| it.header.stepper.counter, *depth as u64)?;
                    next.set(|it| it.header.stepper.factor, first as u64 + 1)?;
                }
                Block::UnlessEmpty(body) => {
                    self.push(Control::Skip);
                    self.blocks(body)?;
                    let end = self.instructions.len() as u64;
                    self.instructions[first].set(|it| it.header.stepper.factor, end)?;
                }
            }
        }
        Ok(())
    }

    fn kernel(&mut self, kernel: &Kernel, last: Last) -> Result<()> {
        let interval = kernel.pace.interval;
        let start = self.start(Control::Start, last)?;
        start.set(|it| it.header.stepper.factor, kernel.pace.stages as u64 - 1)?;
        start.set(|it| it.header.rotates, kernel.rotates)?;
        let first = self.instructions.len();
        for _ in 1..interval {
            self.push(Control::Issue);
        }
        self.push(Control::Repeat);
        for operation in &kernel.operations {
            let index = first + operation.time % interval;
            self.encoder.operation(
                &mut self.instructions[index],
                operation,
                operation.time / interval,
            )?;
            self.stops.extend(operation.site.map(|site| stop(index, site, self.encoder.variables)));
        }
        for capture in &kernel.captures {
            self.encoder
                .capture(&mut self.instructions[first + capture.time % interval], capture)?;
        }
        Ok(())
    }
}

fn stop(instruction: usize, site: Site, variables: &[Variable]) -> Stop {
    let statement = site.statement;
    let cause = match site.array.map(|array| &variables[array]) {
        None => format!("division by zero in S{statement}"),
        Some(Variable { name, length, .. }) => {
            format!("S{statement} uses an element outside the {length} of `{name}`")
        }
    };
    Stop { instruction, line: Some(site.line), cause }
}
