//! A fabric's size, and how long its operators take.

use serde::{Deserialize, Serialize};

use super::error::{Result, within};
use super::hardware::instruction::{Instruction, ROW_STRIDE};
use super::hardware::{CACHED_STORE_CYCLES, Command, DIVIDER_STAGES};
use super::{AluError, Operator};

const UNITS_IN_A_CELL: u32 = 10;
/// One for each role.
const LEAST_CELLS: u32 = 3;
/// The network grows with their square.
const MOST_CELLS: u32 = 32;
/// A divider is as large as two cells, and one keeps up with the write port.
const UNITS_FOR_A_DIVIDER: u32 = 100;

/// The configurable ALU's hardware. It runs any [`Program`](super::Program) compiled for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Fabric {
    pub(super) units: u32,
    pub(super) lanes: u32,
    pub(super) unit_cycles: u32,
    pub(super) memory_words: u32,
    pub(super) instructions: u32,
    #[serde(rename = "dram")]
    pub(super) has_dram: bool,
}

/// A fabric as a file states it, not yet checked.
#[derive(Deserialize)]
struct Stated {
    units: u32,
    lanes: u32,
    unit_cycles: u32,
    memory_words: u32,
    instructions: u32,
    #[serde(default)]
    dram: bool,
}

impl<'de> Deserialize<'de> for Fabric {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let stated = Stated::deserialize(from)?;
        Self::new(stated.units, stated.lanes)
            .and_then(|fabric| fabric.with_unit_cycles(stated.unit_cycles))
            .and_then(|fabric| fabric.with_memory(stated.memory_words, stated.instructions))
            .map(|fabric| fabric.with_dram(stated.dram))
            .map_err(serde::de::Error::custom)
    }
}

impl Default for Fabric {
    fn default() -> Self {
        Self {
            units: 100,
            lanes: 16,
            unit_cycles: 1,
            memory_words: 1 << 14,
            instructions: 1 << 9,
            has_dram: false,
        }
    }
}

impl Fabric {
    pub(super) const MOST_UNITS: u32 = 1000;
    pub(super) const MOST_WORDS: u32 = 1 << 24;
    pub(super) const MOST_INSTRUCTIONS: u32 = 1 << 20;

    /// A pool of `units`, whose memory has one read port for 2 `lanes`, two for 4, and so on.
    pub fn new(units: u32, lanes: u32) -> Result<Self> {
        let units = within("a fabric's space", units, 1..=Self::MOST_UNITS)?;
        let lanes = power_of_two("`.lanes`", lanes, 2, 64)?;
        Ok(Self { units, lanes, ..Self::default() })
    }

    /// With so many cycles to load one cell's role.
    pub fn with_unit_cycles(self, cycles: u32) -> Result<Self> {
        Ok(Self { unit_cycles: within("`.unit_cycles`", cycles, 1..=1 << 16)?, ..self })
    }

    /// With room for so many words of data and so many instructions, each a power of two.
    pub fn with_memory(self, words: u32, instructions: u32) -> Result<Self> {
        Ok(Self {
            memory_words: power_of_two("`.memory_words`", words, 128, Self::MOST_WORDS)?,
            instructions: power_of_two(
                "`.instructions`",
                instructions,
                2,
                Self::MOST_INSTRUCTIONS,
            )?,
            ..self
        })
    }

    /// With or without an AXI4 port. With one, data that outgrows its memory stays in DRAM.
    pub fn with_dram(self, has_dram: bool) -> Self {
        Self { has_dram, ..self }
    }

    /// The units in its pool.
    pub fn units(&self) -> u32 {
        self.units
    }

    /// The units that make one operator.
    pub const fn size(operator: Operator) -> u32 {
        match operator {
            Operator::Multiply => 4,
            Operator::Divide => 10,
            Operator::Add | Operator::Subtract => 1,
        }
    }

    /// The operators that it can be at once: one for every ten units, from 3 to 32.
    pub fn cells(&self) -> usize {
        self.units.div_ceil(UNITS_IN_A_CELL).clamp(LEAST_CELLS, MOST_CELLS).min(self.units) as usize
    }

    pub(super) fn multiplies(&self) -> bool {
        self.units >= Self::size(Operator::Multiply)
    }

    /// The cells that can be dividers.
    pub(super) fn dividers(&self) -> usize {
        let divides = self.units >= Self::size(Operator::Divide);
        if divides { self.units.div_ceil(UNITS_FOR_A_DIVIDER) as usize } else { 0 }
    }

    /// The cells that can shift: a shifter is a quarter of a cell, so only the first half have one.
    /// Those include the first that is no divider, which always adds.
    pub(super) fn shifters(&self) -> usize {
        self.cells().div_ceil(2)
    }

    pub(super) fn read_ports(&self) -> usize {
        self.lanes.ilog2() as usize
    }

    /// The results on its network: those of the cells, of the read ports and of the stepper.
    pub(super) fn sources(&self) -> usize {
        self.cells() + self.read_ports() + 1
    }

    /// The bits of a word's address.
    pub(super) fn address_bits(&self) -> u32 {
        if self.has_dram { Command::ADDRESS_BITS } else { self.memory_words.ilog2() }
    }

    /// The instructions that it holds. A command's address may reach fewer than were asked for.
    pub(super) fn addressable_instructions(&self) -> u32 {
        let each = (Instruction::rows(self) * ROW_STRIDE) as u32;
        self.instructions.min((1 << Command::ADDRESS_BITS) / each)
    }

    /// From an operation to the first that can use its result on another cell: a cycle to take
    /// the operands from the network, and those to compute.
    pub(super) const fn latency(operator: Operator) -> u32 {
        1 + match operator {
            Operator::Multiply => 2,
            Operator::Divide => DIVIDER_STAGES + 1,
            Operator::Add | Operator::Subtract => 1,
        }
    }

    /// From a store to the first load that sees it.
    pub(super) fn store_cycles(&self) -> u32 {
        if self.has_dram { CACHED_STORE_CYCLES } else { 1 }
    }
}

fn power_of_two(field: &str, value: u32, least: u32, most: u32) -> Result<u32> {
    match within(field, value, least..=most)?.is_power_of_two() {
        true => Ok(value),
        false => Err(AluError::Refused(format!("{field} must be a power of two, not {value}"))),
    }
}
