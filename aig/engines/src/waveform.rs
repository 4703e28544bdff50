//! A trace as a VCD file.

use std::io;
use std::path::{Path, PathBuf};

use gatesmith_dsl::internal::Namespace;
use gatesmith_frontend::aiger::{Aig, Cycle, Signal, SymbolKind, Trit};
use gatesmith_sim::Result;
use gatesmith_tools::{FileError, WholeFile};
use vcd::{IdCode, TimescaleUnit, Value};

const PERIOD_NS: u64 = 10;

/// Records a circuit's inputs, latches, outputs and properties, a cycle every 10 ns.
pub struct Waveform {
    path: PathBuf,
    file: WholeFile,
    variables: Vec<Variable>,
    cycles: u64,
}

struct Variable {
    signal: Signal,
    code: IdCode,
    /// The value that was written last.
    last: Vec<Trit>,
}

/// Each list is a scope, in this order.
const LISTS: [SymbolKind; 7] = [
    SymbolKind::Input,
    SymbolKind::Latch,
    SymbolKind::Output,
    SymbolKind::Bad,
    SymbolKind::Constraint,
    SymbolKind::Justice,
    SymbolKind::Fairness,
];

fn declare(file: &mut WholeFile, signals: &[Signal]) -> io::Result<Vec<Variable>> {
    let mut writer = vcd::Writer::new(file);
    let mut variables = Vec::new();
    writer.timescale(1, TimescaleUnit::NS)?;
    writer.add_module("aig")?;
    for kind in LISTS.into_iter().filter(|&kind| signals.iter().any(|it| it.kind == kind)) {
        let mut names = Namespace::default();
        writer.add_module(Aig::list_name(kind))?;
        for signal in signals.iter().filter(|signal| signal.kind == kind) {
            let code = writer.add_wire(signal.members.len() as u32, &names.claim(&signal.name))?;
            variables.push(Variable { signal: signal.clone(), code, last: Vec::new() });
        }
        writer.upscope()?;
    }
    writer.upscope()?;
    writer.enddefinitions()?;
    Ok(variables)
}

impl Waveform {
    /// Starts a file for `aig`, which appears once it is [finished](Waveform::finish).
    pub fn create(path: &Path, aig: &Aig) -> Result<Self> {
        Self::of_signals(path, &LISTS.map(|kind| aig.bits(kind)).concat())
    }

    /// The same, with each list as [buses](Aig::buses).
    pub fn of_buses(path: &Path, aig: &Aig) -> Result<Self> {
        Self::of_signals(path, &LISTS.map(|kind| aig.buses(kind)).concat())
    }

    /// The same for these signals alone.
    pub fn of_signals(path: &Path, signals: &[Signal]) -> Result<Self> {
        let mut file = WholeFile::create(path)?;
        let variables = declare(&mut file, signals).map_err(FileError::at(path))?;
        Ok(Self { path: path.to_owned(), file, variables, cycles: 0 })
    }

    /// Adds the next cycle.
    pub fn add(&mut self, cycle: &Cycle) -> Result<()> {
        let mut writer = vcd::Writer::new(&mut self.file);
        let failed = FileError::at(&self.path);
        writer.timestamp(self.cycles * PERIOD_NS).map_err(&failed)?;
        let value = |bit: &Trit| bit.known().map_or(Value::X, Value::from);
        for Variable { signal, code, last } in &mut self.variables {
            let list = cycle.list(signal.kind);
            if last.iter().eq(signal.members.iter().map(|&member| &list[member])) {
                continue;
            }
            *last = signal.bits(cycle);
            match &last[..] {
                [bit] => writer.change_scalar(*code, value(bit)),
                bits => writer.change_vector(*code, bits.iter().rev().map(value)),
            }
            .map_err(&failed)?;
        }
        self.cycles += 1;
        Ok(())
    }

    /// Ends the last cycle, and moves the file into place.
    pub fn finish(mut self) -> Result<()> {
        let end = vcd::Writer::new(&mut self.file).timestamp(self.cycles * PERIOD_NS);
        end.map_err(FileError::at(&self.path))?;
        Ok(self.file.finish()?)
    }
}
