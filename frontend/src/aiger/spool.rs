//! A stimulus of any length, in constant memory.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use gatesmith_tools::FileError;

use super::{Outline, Stimulus, Trit};
use crate::error::{Error, Result};

/// A stimulus that was checked to its end, and waits in a nameless temporary file. So a mistake
/// is found before any result is given, even in a pipe.
pub struct Spool {
    outline: Outline,
    /// A byte for each value.
    values: File,
    cycles_left: usize,
}

fn failed(error: io::Error) -> Error {
    Error::unreadable(FileError::at(&std::env::temp_dir())(error))
}

impl Spool {
    /// Reads what [`Stimulus::read`] does.
    pub fn read(path: &Path, inputs: usize) -> Result<Self> {
        Self::filled_by(|take| Outline::read(path, inputs, take))
    }

    pub(super) fn of(stimulus: &Stimulus) -> Result<Self> {
        Self::filled_by(|take| {
            stimulus.cycles().try_for_each(take).map(|()| stimulus.outline().clone())
        })
    }

    fn filled_by(
        fill: impl FnOnce(&mut dyn FnMut(&[Trit]) -> Result<()>) -> Result<Outline>,
    ) -> Result<Self> {
        let mut writer = BufWriter::new(tempfile::tempfile().map_err(failed)?);
        let mut bytes = Vec::new();
        let outline = fill(&mut |cycle| {
            bytes.clear();
            bytes.extend(cycle.iter().map(|&value| value as u8));
            writer.write_all(&bytes).map_err(failed)
        })?;
        let mut values = writer.into_inner().map_err(|error| failed(error.into_error()))?;
        values.rewind().map_err(failed)?;
        Ok(Self { cycles_left: outline.cycles, outline, values })
    }

    /// Of the whole stimulus.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// Up to `most` of the next cycles, unless none is left.
    pub fn next_piece(&mut self, most: usize) -> Result<Option<Stimulus>> {
        let cycles = self.cycles_left.min(most);
        self.cycles_left -= cycles;
        let mut bytes = vec![0; cycles * self.outline.inputs];
        self.values.read_exact(&mut bytes).map_err(failed)?;
        let values = bytes.into_iter().map(|byte| [Trit::Zero, Trit::One, Trit::X][byte as usize]);
        Ok((cycles > 0).then(|| Stimulus::of_values(self.outline.inputs, cycles, values.collect())))
    }
}
