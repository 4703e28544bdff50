//! How stimulus files are read.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::Result;
use crate::aiger::{Aig, Stimulus, StimulusFormat, StimulusReader};
use crate::cli::output;

#[derive(Args)]
pub(crate) struct StimulusFlags {
    /// How the stimuli are written [default: by their names: .csv, .tsv, .vcd, or else bits]
    #[arg(long, value_enum, requires = "stimulus", help_heading = "Stimulus files")]
    format: Option<Format>,
    /// Sample a VCD just before each rising edge of this signal [default: clk or clock]
    #[arg(long, value_name = "NAME", requires = "stimulus", help_heading = "Stimulus files")]
    clock: Option<String>,
    /// Sample a VCD after every so many of its units of time
    #[arg(long, value_name = "T", requires = "stimulus", help_heading = "Stimulus files")]
    #[arg(conflicts_with = "clock")]
    period: Option<NonZeroU64>,
    /// The scope of a VCD that has the inputs, such as tb.dut
    #[arg(long, value_name = "PATH", requires = "stimulus", help_heading = "Stimulus files")]
    scope: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A line of 0, 1 and x for each cycle
    Bits,
    /// A row of names, and a row of values for each cycle
    Csv,
    /// A waveform
    Vcd,
}

impl StimulusFlags {
    pub(crate) fn reader<'a>(&self, aig: &'a Aig) -> StimulusReader<'a> {
        let format = self.format.map(|format| match format {
            Format::Bits => StimulusFormat::Bits,
            Format::Csv => StimulusFormat::Csv,
            Format::Vcd => StimulusFormat::Vcd,
        });
        let mut reader = StimulusReader::new(aig);
        reader = format.into_iter().fold(reader, StimulusReader::format);
        reader = self.clock.iter().fold(reader, StimulusReader::clock);
        reader = self.period.into_iter().fold(reader, StimulusReader::period);
        self.scope.iter().fold(reader, StimulusReader::scope)
    }

    pub(crate) fn read_all(&self, aig: &Aig, paths: &[PathBuf]) -> Result<Vec<Stimulus>> {
        let mut reader = self.reader(aig);
        let stimuli = reader.read_all(paths)?;
        output::warn_of_some(reader.warnings());
        for (path, _) in paths.iter().zip(&stimuli).filter(|(_, stimulus)| stimulus.is_empty()) {
            output::warn(format!("{} holds no cycles", path.display()));
        }
        Ok(stimuli)
    }
}
