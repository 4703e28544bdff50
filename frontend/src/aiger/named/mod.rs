//! Stimuli that name their inputs: tables and waveforms.

mod rows;
mod table;
mod variables;
mod waves;

use std::io::{BufRead, BufReader};
use std::num::NonZeroU64;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use gatesmith_tools::FileError;

use super::stimulus::MAX_BYTES;
use super::{Aig, Names, Signal, Spool, Stimulus, SymbolKind, gzip};
use crate::error::{Error, Result};

/// How a stimulus is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StimulusFormat {
    /// A line for each cycle, with a letter for each input, as [`Stimulus::read`] takes it.
    Bits,
    /// A row of names, and then a row of values for each cycle.
    Csv,
    /// A waveform, which is sampled at a clock's rising edges or at a period.
    Vcd,
}

impl StimulusFormat {
    /// By the ending of the name, before any `.gz`: `.csv`, `.tsv`, `.vcd`, or any other.
    pub fn of(path: &Path) -> Self {
        let name = path.to_string_lossy().to_ascii_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.') {
            Some((_, "csv" | "tsv")) => Self::Csv,
            Some((_, "vcd")) => Self::Vcd,
            _ => Self::Bits,
        }
    }
}

/// Reads a circuit's stimuli, in any [`StimulusFormat`].
#[derive(Debug)]
pub struct StimulusReader<'a> {
    aig: &'a Aig,
    format: Option<StimulusFormat>,
    clock: Option<String>,
    period: Option<NonZeroU64>,
    scope: Option<String>,
    is_partial: bool,
    /// Made for the first file that has names.
    inputs: Option<Inputs>,
    warnings: Vec<String>,
}

/// What is needed to match names with inputs.
#[derive(Debug)]
struct Inputs {
    names: Names,
    buses: Vec<Signal>,
    is_used: Vec<bool>,
}

impl Inputs {
    fn of(aig: &Aig) -> Self {
        let buses = aig.buses(SymbolKind::Input);
        Self { names: Names::of_inputs(aig), buses, is_used: aig.used_inputs() }
    }
}

impl<'a> StimulusReader<'a> {
    /// Takes each file's format from its name.
    pub fn new(aig: &'a Aig) -> Self {
        Self {
            aig,
            format: None,
            clock: None,
            period: None,
            scope: None,
            is_partial: false,
            inputs: None,
            warnings: Vec::new(),
        }
    }

    /// Takes every file to have this format.
    pub fn format(self, format: StimulusFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Samples a waveform just before each rising edge of this signal, in place of `clk` or `clock`.
    pub fn clock(self, name: impl Into<String>) -> Self {
        Self { clock: Some(name.into()), period: None, ..self }
    }

    /// Samples a waveform at its start, and then after every so many of its units of time.
    pub fn period(self, period: NonZeroU64) -> Self {
        Self { period: Some(period), clock: None, ..self }
    }

    /// Takes a waveform's inputs from this scope, such as `tb.dut`.
    pub fn scope(self, path: impl Into<String>) -> Self {
        Self { scope: Some(path.into()), ..self }
    }

    /// Lets a file leave inputs out, which are then x.
    pub fn partial(self) -> Self {
        Self { is_partial: true, ..self }
    }

    fn format_of(&self, path: &Path) -> StimulusFormat {
        self.format.unwrap_or_else(|| StimulusFormat::of(path))
    }

    /// Reads a file of up to 1 GiB, which may be compressed with gzip.
    pub fn read(&mut self, path: &Path) -> Result<Stimulus> {
        let read = match self.format_of(path) {
            StimulusFormat::Bits => return Stimulus::read(path, self.aig.inputs()),
            StimulusFormat::Csv => table::read,
            StimulusFormat::Vcd => waves::read,
        };
        let text = open(path)?;
        let inputs = self.inputs.take().unwrap_or_else(|| Inputs::of(self.aig));
        let rows = read(self, &inputs, text);
        self.inputs = Some(inputs);
        let mut rows = rows.map_err(|error| error.in_file(path))?;
        let in_file = |warning| format!("{}: {warning}", path.display());
        self.warnings.extend(rows.warning.take().map(in_file));
        Ok(rows.into_stimulus(path))
    }

    /// The same, to be taken a piece at a time. Lines of bits are never in memory together.
    #[doc(hidden)]
    pub fn spool(&mut self, path: &Path) -> Result<Spool> {
        match self.format_of(path) {
            StimulusFormat::Bits => Spool::read(path, self.aig.inputs()),
            _ => Spool::of(&self.read(path)?),
        }
    }

    /// Reads files that hold up to 2³⁰ values together.
    pub fn read_all(&mut self, paths: &[impl AsRef<Path>]) -> Result<Vec<Stimulus>> {
        let mut stimuli = Vec::new();
        let mut values = 0;
        for path in paths.iter().map(AsRef::as_ref) {
            let stimulus = self.read(path)?;
            values += stimulus.len() * self.aig.inputs();
            if values > rows::MAX_VALUES {
                let cause = "the stimuli hold at most 2^30 values together";
                return Err(Error::invalid(cause).in_file(path));
            }
            stimuli.push(stimulus);
        }
        Ok(stimuli)
    }

    /// What was ignored in the files so far. They are yours to print.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    let bytes = gatesmith_tools::open(path).and_then(|file| gzip::stream(file, MAX_BYTES));
    let bytes = bytes.map_err(FileError::at(path)).map_err(Error::unreadable)?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::new(text)))
}
