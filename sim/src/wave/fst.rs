//! Waveforms in GTKWave's compressed format, FST.

use std::io;

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType, FstWriteError,
};
use gatesmith_tools::WholeFile;

use super::Canvas;
use super::variables::{Declaration, Variable};

/// The bytes of changes that are gathered, and then compressed as one block.
const BLOCK_BYTES: usize = 16 << 20;
/// A picosecond is ten to this power of a second.
const PICOSECOND: i8 = -12;

struct Fst {
    writer: FstBodyWriter<WholeFile>,
    signals: Vec<Signal>,
    now: u64,
    /// Those of the latest change. It is kept for its room.
    digits: Vec<u8>,
}

struct Signal {
    variable: Variable,
    id: FstSignalId,
    /// The library has no strings, so a variant's name is a vector of so many characters.
    characters: Option<usize>,
}

fn as_io(error: FstWriteError) -> io::Error {
    if let FstWriteError::Io(error) = error { error } else { io::Error::other(error) }
}

/// `tick` is in picoseconds.
pub(super) fn create(
    file: WholeFile,
    declarations: Vec<Declaration>,
    tick: u64,
) -> io::Result<Box<dyn Canvas>> {
    let info = FstInfo {
        start_time: 0,
        timescale_exponent: PICOSECOND + tick.ilog10() as i8,
        version: "gatesmith".to_owned(),
        date: String::new(),
        file_type: FstFileType::Verilog,
    };
    let mut header = FstHeaderWriter::new(file, &info).map_err(as_io)?;
    let mut signals = Vec::new();
    for declaration in declarations {
        let declared = match declaration {
            Declaration::Enter(name) => header.scope(name, "", FstScopeType::Module),
            Declaration::Leave => header.up_scope(),
            Declaration::Variable(variable) => {
                declare(&mut header, variable).map(|signal| signals.push(signal))
            }
        };
        declared.map_err(as_io)?;
    }
    let writer = header.finish().map_err(as_io)?;
    Ok(Box::new(Fst { writer, signals, now: 0, digits: Vec::new() }))
}

fn declare(
    header: &mut FstHeaderWriter<WholeFile>,
    variable: Variable,
) -> Result<Signal, FstWriteError> {
    let characters = variable.variants.as_ref().and_then(|variants| {
        let codes = (0..variants.len() as u64).chain([crate::words::mask(variable.width)]);
        codes.filter_map(|code| Some(variable.text(&[code])?.len())).max()
    });
    let width = characters.map_or(variable.width, |count| 8 * count as u32);
    let kind = FstSignalType::bit_vec(width);
    let id = header.var(&variable.name, kind, FstVarType::Wire, FstVarDirection::Implicit, None)?;
    Ok(Signal { variable, id, characters })
}

impl Canvas for Fst {
    fn move_to(&mut self, ticks: u64) -> io::Result<()> {
        // A block can end only just before a new time.
        if std::mem::replace(&mut self.now, ticks) < ticks && self.writer.size() > BLOCK_BYTES {
            self.writer.flush().map_err(as_io)?;
        }
        self.writer.time_change(ticks).map_err(as_io)
    }

    fn change(&mut self, variable: usize, value: &[u64]) -> io::Result<()> {
        let Signal { variable, id, characters } = &self.signals[variable];
        let digit = |bit: Option<bool>| bit.map_or(b'x', |bit| b'0' + u8::from(bit));
        self.digits.clear();
        match variable.text(value).zip(*characters) {
            Some((text, characters)) => {
                for byte in text.bytes().chain(std::iter::repeat(b' ')).take(characters) {
                    self.digits.extend((0..8).rev().map(|at| b'0' + (byte >> at & 1)));
                }
            }
            None => self.digits.extend(variable.bits(value).map(digit)),
        }
        self.writer.signal_change(*id, &self.digits).map_err(as_io)
    }

    fn finish(self: Box<Self>) -> io::Result<WholeFile> {
        self.writer.finish().map_err(as_io)
    }
}
