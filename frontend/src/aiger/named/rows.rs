//! The cycles of a stimulus, as a reader finds them.

use std::path::Path;

use super::{Inputs, StimulusReader};
use crate::aiger::names::some_of;
use crate::aiger::{Stimulus, SymbolKind, Trit};
use crate::error::{Error, Result};

pub(super) const MAX_VALUES: usize = 1 << 30;

pub(super) struct Rows {
    /// A cycle before the file's values are put in.
    pub blank: Vec<Trit>,
    pub warning: Option<String>,
    values: Vec<Trit>,
    cycles: usize,
    first_x: Option<usize>,
}

impl Rows {
    /// For a file that gives the inputs which `is_given` marks. The error names the others.
    pub(super) fn new(
        reader: &StimulusReader,
        inputs: &Inputs,
        is_given: &[bool],
    ) -> Result<Self, String> {
        let is_missing = |&input: &usize| inputs.is_used[input] && !is_given[input];
        let mut missing = Vec::new();
        for bus in inputs.buses.iter().filter(|_| !reader.is_partial) {
            if bus.members.iter().all(is_missing) {
                missing.push(bus.name.clone());
            } else {
                let bits = bus.members.iter().copied().filter(is_missing);
                missing.extend(bits.map(|input| reader.aig.name_of(SymbolKind::Input, input)));
            }
        }
        if !missing.is_empty() {
            return Err(some_of(&missing));
        }
        let blank = vec![if reader.is_partial { Trit::X } else { Trit::Zero }; is_given.len()];
        Ok(Self { blank, warning: None, values: Vec::new(), cycles: 0, first_x: None })
    }

    /// Adds so many cycles with the same inputs.
    pub(super) fn push(&mut self, line: usize, inputs: &[Trit], cycles: u64) -> Result<()> {
        let room = MAX_VALUES / inputs.len().max(1) - self.cycles;
        if cycles > room as u64 {
            return Err(Error::at_line(line, "a stimulus holds at most 2^30 values"));
        }
        if cycles > 0 && inputs.contains(&Trit::X) {
            self.first_x.get_or_insert(line);
        }
        (0..cycles).for_each(|_| self.values.extend(inputs));
        self.cycles += cycles as usize;
        Ok(())
    }

    pub(super) fn into_stimulus(self, path: &Path) -> Stimulus {
        Stimulus::of_values(self.blank.len(), self.cycles, self.values).in_file(path, self.first_x)
    }
}
