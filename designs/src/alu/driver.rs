//! Runs programs on a fabric.

use std::collections::BTreeMap;

use gatesmith_dsl::{Design, Packed, Sig};
use gatesmith_sim::Sim;

use super::error::Result;
use super::{AluError, Command, CommandKind, Fabric, FabricIo, Outcome, Program, Variable};
use crate::link::{Channel, Link, SimLink, Wait};
use crate::memory::AxiResponder;

/// The commands that are sent in one batch, since a whole memory's would take gigabytes.
const COMMANDS_AT_ONCE: usize = 4096;
/// More than a command takes to be obeyed and answered.
const SPARE_CYCLES: u64 = 1000;
/// More than a cycle of a program takes when each of its loads waits for DRAM.
const MOST_DRAM_CYCLES: u64 = 4096;
const WORD_BYTES: u64 = 4;

/// Each parameter's elements. A scalar has one, and an `unsigned` keeps its bits.
pub type Values = BTreeMap<String, Vec<i32>>;

/// What a run gave.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Results {
    /// From the first instruction to the last, as the hardware counted them.
    pub cycles: u64,
    /// How often the pool was regrouped after its first configuration.
    pub reconfigurations: u64,
    /// The arguments, as the function left them.
    pub values: Values,
    /// What the function returned.
    pub result: Option<i32>,
}

/// The host of a fabric, wherever its [`Link`] leads.
pub struct Driver<'a, L = SimLink<'a>> {
    fabric: Fabric,
    link: L,
    commands: Channel<Command>,
    words: Channel<Sig>,
    outcomes: Channel<Outcome>,
    report: Box<dyn FnMut(u64) + 'a>,
}

impl<'a> Driver<'a> {
    /// Resets the fabric that `sim` runs, and takes over its streams. It plays any DRAM, which
    /// then answers at once.
    pub fn new(fabric: &Fabric, sim: &'a mut Sim, io: FabricIo) -> Result<Self> {
        let bytes = u64::from(Fabric::MOST_WORDS) * WORD_BYTES;
        let dram = io.memory.map(|port| AxiResponder::attach(sim, port, bytes, 0.0)).transpose()?;
        let link = SimLink::to_streams(sim, &io.streams())?;
        Ok(Self::over(fabric, dram.into_iter().fold(link, SimLink::playing_memory)))
    }

    /// Sets the chance, from 0 to below 1, that each stream pauses in a cycle.
    pub fn set_pause(&mut self, chance: f64) -> Result<()> {
        Ok(self.link.set_pauses(chance, chance)?)
    }
}

impl<'a, L: Link> Driver<'a, L> {
    /// A driver for `fabric`, which must be idle at the far end of `link`.
    pub fn over(fabric: &Fabric, link: L) -> Self {
        let io = fabric.io();
        Self {
            fabric: *fabric,
            link,
            commands: Channel::new("command", &io.command.data),
            words: Channel::new("word", &io.word.data),
            outcomes: Channel::new("outcome", &io.outcome.data),
            report: Box::new(drop),
        }
    }

    /// Calls `report` now and then, with the cycles that the program has run for, if its link
    /// counts them.
    pub fn on_progress(self, report: impl FnMut(u64) + 'a) -> Self {
        Self { report: Box::new(report), ..self }
    }

    /// Loads a program and its arguments, runs it, and reads back what it wrote.
    /// A division by zero, or a subscript outside its array, is an error at its line. Arguments of
    /// other sizes than the program's get [one of their own](Program::for_arguments).
    pub fn run(&mut self, program: &Program, arguments: &Values) -> Result<Results> {
        if *program.fabric() != self.fabric {
            return Err(AluError::Refused("the program is for another fabric".to_owned()));
        }
        let program = &*program.for_arguments(arguments)?;
        let mut values = arguments.clone();
        program.complete(&mut values)?;
        self.load_instructions(program)?;
        self.load_variables(program, &values)?;
        let outcome = self.execute(program)?;
        for variable in program.parameters().filter(|parameter| parameter.is_written) {
            let found = self.read(program, variable)?;
            values.entry(variable.name.clone()).or_default().splice(..found.len(), found);
        }
        let result = program.result().map(|variable| self.read(program, variable));
        Ok(Results {
            cycles: outcome.get(|outcome| outcome.cycles),
            reconfigurations: outcome.get(|outcome| outcome.reconfigurations),
            values,
            result: result.transpose()?.map(|words| words[0]),
        })
    }

    /// Sends a command for each address and word, and waits until all are taken.
    fn send(&mut self, kind: CommandKind, items: impl Iterator<Item = (u64, u32)>) -> Result<()> {
        let mut items = items.peekable();
        while items.peek().is_some() {
            let mut batch = Vec::new();
            for (address, word) in items.by_ref().take(COMMANDS_AT_ONCE) {
                let mut command = self.commands.word();
                command.set_variant(|command| command.kind, kind);
                command.set(|command| command.address, address)?;
                command.set(|command| command.word, word)?;
                batch.push(command);
            }
            let cycles = batch.len() as u64 + SPARE_CYCLES;
            self.commands.send(&mut self.link, batch)?;
            self.link.flush(Wait::new(cycles, "there is no room for a command"))?;
        }
        Ok(())
    }

    fn load_instructions(&mut self, program: &Program) -> Result<()> {
        self.send(CommandKind::Program, program.words())
    }

    /// The function's own variables start at zero, whatever ran before.
    fn load_variables(&mut self, program: &Program, values: &Values) -> Result<()> {
        let words = |variable: &Variable| {
            let given = values.get(&variable.name).filter(|_| variable.is_parameter);
            (0..variable.length)
                .map(move |index| given.map_or(0, |given| given[index as usize]) as u32)
        };
        let variables = program.variables().iter().filter(|variable| variable.length > 0);
        if !program.is_in_dram() {
            let placed = variables.flat_map(|variable| (variable.address..).zip(words(variable)));
            return self.send(CommandKind::Write, placed);
        }
        self.link.limit_memory(program.memory_words() * WORD_BYTES)?;
        for variable in variables {
            let bytes = Vec::from_iter(words(variable).flat_map(u32::to_le_bytes));
            self.link.write_memory(variable.address * WORD_BYTES, &bytes)?;
        }
        Ok(())
    }

    fn execute(&mut self, program: &Program) -> Result<Packed<Outcome>> {
        self.send(CommandKind::Run, [(0, program.is_in_dram().into())].into_iter())?;
        let mut elapsed = 0;
        let mut report = |cycles| {
            elapsed += cycles;
            (self.report)(elapsed);
        };
        let slowing = if program.is_in_dram() { MOST_DRAM_CYCLES } else { 2 };
        let emptying = u64::from(self.fabric.memory_words);
        let most_cycles = slowing * program.predicted_cycles() + emptying + SPARE_CYCLES;
        let wait = Wait::new(most_cycles, "the program runs far longer than predicted");
        let outcome = self.outcomes.receive_one(&mut self.link, wait.reporting(&mut report))?;
        if outcome.get(|outcome| outcome.divided_by_zero) == 0 {
            return Ok(outcome);
        }
        let instruction = outcome.get(|outcome| outcome.instruction);
        let stray = || self.link.fault("it stopped at an instruction that cannot stop it").into();
        Err(program.stop(instruction as usize).unwrap_or_else(stray))
    }

    fn read(&mut self, program: &Program, variable: &Variable) -> Result<Vec<i32>> {
        if program.is_in_dram() {
            let count = (variable.length * WORD_BYTES) as usize;
            let bytes = self.link.read_memory(variable.address * WORD_BYTES, count)?;
            return Ok(bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect());
        }
        let addresses = variable.address..variable.address + variable.length;
        self.send(CommandKind::Read, addresses.map(|address| (address, 0)))?;
        let mut elements = Vec::new();
        for start in (0..variable.length as usize).step_by(COMMANDS_AT_ONCE) {
            let count = COMMANDS_AT_ONCE.min(variable.length as usize - start);
            let wait = Wait::new(SPARE_CYCLES, "a word that was read is overdue");
            let words = self.words.receive(&mut self.link, count, wait)?;
            elements.extend(words.iter().map(|word| word.get(|&word| word) as i32));
        }
        Ok(elements)
    }
}
