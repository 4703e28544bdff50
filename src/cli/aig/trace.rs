//! Prints a trace, and records it, a cycle at a time.

use std::path::Path;

use serde_json::json;

use super::listing::{Listing, Shape};
use super::view::View;
use crate::Result;
use crate::aiger::{Aig, Cycle, Spool, Stimulus, SymbolKind, Trit};
use crate::cli::{Output, output};

/// About how much memory the cycles of one piece take.
const PIECE_BYTES: usize = 1 << 23;

pub(crate) struct Printer<'a> {
    pub aig: &'a Aig,
    pub output: Output,
    pub ignore_constraints: bool,
    pub view: View,
    pub shape: Shape,
    pub vcd: Option<&'a Path>,
}

impl Printer<'_> {
    /// `simulate` runs the next piece of the stimulus.
    pub(crate) fn print(
        &self,
        mut stimulus: Spool,
        mut simulate: impl FnMut(Stimulus) -> Result<Vec<Cycle>>,
    ) -> Result<()> {
        let cycle_bytes = 512 + 2 * (self.aig.inputs() + self.aig.results().len());
        let count = stimulus.outline().cycles;
        let mut next_piece = || -> Result<_> {
            stimulus.next_piece(PIECE_BYTES.div_ceil(cycle_bytes))?.map(&mut simulate).transpose()
        };
        let cycles =
            std::iter::from_fn(|| next_piece().transpose()).flat_map(|piece| match piece {
                Ok(cycles) => cycles.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            });
        self.list(cycles, count)?.into_iter().for_each(output::warn);
        Ok(())
    }

    /// Prints the trace of `files[number]`, which has so many cycles, among those of the others.
    pub(crate) fn print_among(
        &self,
        files: &[impl AsRef<Path>],
        number: usize,
        cycles: impl Iterator<Item = Result<Cycle>>,
        count: usize,
    ) -> Result<()> {
        let name = files[number].as_ref().display().to_string();
        output::line(match (self.output.json, number) {
            (true, 0) => format!(r#"[{{"stimulus": {}, "cycles":"#, json!(name)),
            (true, _) => format!(r#"}}, {{"stimulus": {}, "cycles":"#, json!(name)),
            (false, _) => format!("# {}", name.replace(char::is_control, " ")),
        })?;
        if let Some(warning) = self.list(cycles, count)? {
            output::warn(format!("{name}: {warning}"));
        }
        if self.output.json && number + 1 == files.len() { output::line("}]") } else { Ok(()) }
    }

    /// Returns the warning, if a constraint ended the trace.
    fn list(
        &self,
        cycles: impl Iterator<Item = Result<Cycle>>,
        count: usize,
    ) -> Result<Option<String>> {
        let mut waveform = self.vcd.map(|path| self.view.waveform(path, self.aig)).transpose()?;
        let mut listing = Listing::new(&self.shape, self.output, count);
        let mut violation = None;
        for (number, cycle) in cycles.enumerate() {
            let cycle = cycle?;
            violation = self.violation(&cycle, number);
            if violation.is_some() {
                break;
            }
            if let Some(waveform) = &mut waveform {
                waveform.add(&cycle)?;
            }
            listing.add(&cycle)?;
        }
        if let Some(waveform) = waveform {
            waveform.finish()?;
        }
        listing.finish()?;
        Ok(violation)
    }

    /// The warning, if this cycle ends the trace.
    fn violation(&self, cycle: &Cycle, number: usize) -> Option<String> {
        let violated = cycle.constraints.iter().position(|&holds| holds == Trit::Zero);
        let index = violated.filter(|_| !self.ignore_constraints)?;
        let name = self.aig.symbol(SymbolKind::Constraint, index);
        let name = name.map(|name| format!(" ({name:?})")).unwrap_or_default();
        Some(format!(
            "constraint {index}{name} is violated at cycle {number}, which ends the trace; \
             --ignore-constraints goes on"
        ))
    }
}
