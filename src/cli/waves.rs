//! The flags that record a simulation's waveforms.

use std::path::PathBuf;

use crate::sim::SimOptions;
use crate::{Error, Result};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct WaveFlags {
    /// Record the waveforms
    #[arg(long, global = true, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Record them in GTKWave's compressed format
    #[arg(id = "later.fst", long = "fst", global = true, value_name = "FILE")]
    fst: Option<PathBuf>,
    /// Keep only so many of the last cycles, which end at any failure
    #[arg(id = "later.wave_window", long = "wave-window", global = true, value_name = "CYCLES")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    window: Option<u64>,
    /// Record nothing before this cycle, and so get there sooner
    #[arg(id = "later.wave_from", long = "wave-from", global = true, value_name = "CYCLE")]
    from: Option<u64>,
}

impl WaveFlags {
    /// The flag that names the file, and whether there is any.
    pub(super) fn file_flag(&self) -> (&'static str, bool) {
        if self.fst.is_some() { ("--fst", true) } else { ("--vcd", self.vcd.is_some()) }
    }

    pub(super) fn has_file(&self) -> bool {
        self.vcd.is_some() || self.fst.is_some()
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.vcd.is_some() && self.fst.is_some() {
            return Err(Error::input("give `.vcd` or `.fst`, not both"));
        }
        if !self.has_file() && (self.window.is_some() || self.from.is_some()) {
            return Err(Error::input("`.wave_window` and `.wave_from` need `.vcd` or `.fst`"));
        }
        Ok(())
    }

    pub(super) fn apply(&self, options: SimOptions) -> SimOptions {
        let options = self.vcd.iter().fold(options, SimOptions::vcd);
        let options = self.fst.iter().fold(options, SimOptions::fst);
        let options = self.window.into_iter().fold(options, SimOptions::wave_window);
        self.from.into_iter().fold(options, SimOptions::wave_from)
    }
}
