//! The fabric's ports.

use gatesmith_dsl::prelude::*;

use super::instruction::WORD_BITS;
use crate::alu::Fabric;
use crate::alu::program::CYCLE_BITS;
use crate::memory::Axi;

/// What a [`Command`] does.
#[derive(Debug, State, Clone, Copy)]
#[non_exhaustive]
pub enum CommandKind {
    /// Writes a word of the program. The address is 8 times its row's index, plus 0 to 4.
    Program,
    /// Writes a word of memory.
    Write,
    /// Asks for a word of memory.
    Read,
    /// Runs the program from its first instruction. A word of 1 says that its data is in DRAM.
    Run,
}

/// A request from the host.
#[derive(Debug, Bundle, Clone, Copy)]
#[non_exhaustive]
pub struct Command {
    /// The word to write
    pub word: Sig,
    /// Where to write or read
    pub address: Sig,
    /// 0 writes the program, 1 writes memory, 2 reads memory, 3 runs
    pub kind: Enum<CommandKind>,
}

/// How a run ended.
#[derive(Debug, Bundle, Clone, Copy)]
#[non_exhaustive]
pub struct Outcome {
    /// The cycles that it took
    pub cycles: Sig,
    /// How often the pool was regrouped after its first configuration
    pub reconfigurations: Sig,
    /// The instruction that ended the run early
    pub instruction: Sig,
    /// One did: it divided by zero, or found a subscript outside its array
    pub divided_by_zero: Sig,
}

/// The ports of a [`Fabric`].
#[derive(Debug, Bundle, Clone, Copy)]
#[non_exhaustive]
pub struct FabricIo {
    /// Commands, which wait while a program runs
    #[input]
    pub command: Stream<Command>,
    /// The words that were read, in order
    pub word: Stream<Sig>,
    /// One for each run
    pub outcome: Stream<Outcome>,
    /// The DRAM, for a fabric that has it
    #[port(prefix = "m_axi_")]
    pub memory: Option<Axi>,
}

/// All of them but the DRAM.
#[derive(Debug, Bundle, Clone, Copy)]
pub(crate) struct Streams {
    #[input]
    command: Stream<Command>,
    word: Stream<Sig>,
    outcome: Stream<Outcome>,
}

impl FabricIo {
    pub(crate) fn streams(self) -> Streams {
        Streams { command: self.command, word: self.word, outcome: self.outcome }
    }
}

impl Command {
    pub(crate) const ADDRESS_BITS: u32 = Fabric::MOST_WORDS.ilog2();

    pub(super) fn shape() -> Self {
        let word = bits(WORD_BITS);
        let address = bits(Self::ADDRESS_BITS);
        Self { word, address, kind: CommandKind::shape() }
    }
}

impl Outcome {
    pub(super) fn shape() -> Self {
        let index = bits(Fabric::MOST_INSTRUCTIONS.ilog2());
        Self {
            cycles: bits(CYCLE_BITS),
            reconfigurations: index,
            instruction: index,
            divided_by_zero: bit(),
        }
    }
}
