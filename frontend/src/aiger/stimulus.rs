//! The inputs of a run.

use std::fmt;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use gatesmith_tools::FileError;

use super::text::{LONE_CR, trits, without_bom};
use super::{Trit, gzip};
use crate::error::{Error, Place};

pub(super) const MAX_BYTES: usize = 1 << 30;
/// Twice the most inputs that a circuit has.
const MAX_LINE_BYTES: usize = 1 << 25;

/// A value for each input of a circuit, cycle by cycle.
///
/// Its file has one line a cycle, with a `0`, `1`, `x` or `X` for each input, and may close with a
/// line that holds `.`. White space around a line is ignored. So are blank lines, unless the
/// circuit has no inputs: then each is a cycle. It may be compressed with gzip, and holds up to
/// 1 GiB.
#[derive(Debug, Clone)]
pub struct Stimulus {
    outline: Outline,
    values: Vec<Trit>,
}

/// What an engine needs to know of a stimulus before it sees the cycles.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct Outline {
    pub inputs: usize,
    pub cycles: usize,
    /// The inputs of the first cycle, which reset functions may read.
    pub first: Option<Vec<Trit>>,
    first_x: Option<Place>,
    path: Option<PathBuf>,
}

#[allow(missing_docs)]
impl Outline {
    /// Checks a file, and gives each of its cycles to `take`.
    pub(super) fn read(
        path: &Path,
        inputs: usize,
        take: impl FnMut(&[Trit]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let file =
            gatesmith_tools::open(path).map_err(FileError::at(path)).map_err(Error::unreadable)?;
        let outline = Self::parse(file, inputs, take).map_err(|e| e.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..outline })
    }

    fn parse(
        file: impl Read,
        inputs: usize,
        mut take: impl FnMut(&[Trit]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut outline = Self { inputs, ..Self::default() };
        let mut closed = false;
        for_each_line(file, |line, text| {
            match text.trim_ascii() {
                b"" if closed || inputs > 0 => {}
                _ if closed => return Err(Place::Line(line).error("text follows the closing `.`")),
                b"." => closed = true,
                _ => take(&outline.add_cycle(line, text)?)?,
            }
            Ok(())
        })?;
        Ok(outline)
    }

    fn add_cycle(&mut self, line: usize, text: &[u8]) -> Result<Vec<Trit>, Error> {
        let values = trits(line, text, "input", self.inputs)?;
        if self.first_x.is_none() {
            let column = text.iter().position(|letter| letter.eq_ignore_ascii_case(&b'x'));
            self.first_x = column.map(|column| Place::Column { line, column: column + 1 });
        }
        self.first.get_or_insert_with(|| values.clone());
        self.cycles += 1;
        Ok(values)
    }

    pub fn has_x(&self) -> bool {
        self.first_x.is_some()
    }

    pub fn require_inputs(&self, inputs: usize) -> Result<(), Error> {
        let cause = format!("the stimulus has {} inputs, and the circuit {inputs}", self.inputs);
        if inputs == self.inputs { Ok(()) } else { Err(Place::Line(1).error(cause)) }
    }

    pub fn require_two_valued(&self) -> Result<(), Error> {
        let Some(place) = self.first_x else { return Ok(()) };
        let error: Error = place.error("found x, but a two-valued simulation takes only 0 and 1");
        Err(match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        })
    }
}

/// Calls `visit` with each line's number and text, holding one line at a time.
fn for_each_line(
    file: impl Read,
    mut visit: impl FnMut(usize, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut file = gzip::stream(file, MAX_BYTES).map_err(|e| Error::at_line(1, e.to_string()))?;
    let mut buffer = Vec::new();
    for line in 1.. {
        buffer.clear();
        let read = file.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut buffer);
        if read.map_err(|e| Error::at_line(line, e.to_string()))? > MAX_LINE_BYTES {
            let cause = format!("a line holds at most {} MiB", MAX_LINE_BYTES >> 20);
            return Err(Error::at_line(line, cause));
        }
        let text = if line == 1 { without_bom(&buffer) } else { &buffer };
        if text.is_empty() {
            break;
        }
        if line == 1 && text.contains(&b'\r') && !text.ends_with(b"\n") {
            return Err(Error::at_line(line, LONE_CR));
        }
        visit(line, text)?;
    }
    Ok(())
}

/// As its file has it.
impl fmt::Display for Stimulus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.cycles().try_for_each(|inputs| writeln!(f, "{}", Trit::text(inputs)))
    }
}

impl Stimulus {
    /// Reads a file, for a circuit with so many `inputs`.
    pub fn read(path: &Path, inputs: usize) -> Result<Self, Error> {
        let mut values = Vec::new();
        let outline = Outline::read(path, inputs, |cycle| {
            values.extend(cycle);
            Ok(())
        })?;
        Ok(Self { outline, values })
    }

    /// Reads the contents of a file, for a circuit with so many `inputs`.
    pub fn parse(bytes: &[u8], inputs: usize) -> Result<Self, Error> {
        let mut values = Vec::new();
        let outline = Outline::parse(bytes, inputs, |cycle| {
            values.extend(cycle);
            Ok(())
        })?;
        Ok(Self { outline, values })
    }

    /// A two-valued stimulus, in which `bit(cycle, input)` gives each value.
    pub fn from_fn(
        inputs: usize,
        cycles: usize,
        mut bit: impl FnMut(usize, usize) -> bool,
    ) -> Self {
        let values = (0..cycles * inputs).map(|at| bit(at / inputs, at % inputs).into()).collect();
        Self::of_values(inputs, cycles, values)
    }

    /// `values` holds one cycle after another.
    pub(super) fn of_values(inputs: usize, cycles: usize, values: Vec<Trit>) -> Self {
        let first = (cycles > 0).then(|| values[..inputs].to_vec());
        let first_x = values.iter().position(|&value| value == Trit::X);
        let first_x =
            first_x.map(|at| Place::Column { line: at / inputs + 1, column: at % inputs + 1 });
        Self { outline: Outline { inputs, cycles, first, first_x, path: None }, values }
    }

    /// The same, read from a file whose first x is on that line.
    pub(super) fn in_file(mut self, path: &Path, first_x: Option<usize>) -> Self {
        self.outline.path = Some(path.to_owned());
        self.outline.first_x = first_x.map(Place::Line);
        self
    }

    #[doc(hidden)]
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The inputs of each cycle in turn.
    pub fn cycles(&self) -> impl Iterator<Item = &[Trit]> {
        let inputs = self.outline.inputs;
        // Not `chunks`, which cannot give empty ones.
        (0..self.len()).map(move |cycle| &self.values[cycle * inputs..][..inputs])
    }

    /// How many cycles there are.
    pub fn len(&self) -> usize {
        self.outline.cycles
    }

    /// Whether there are no cycles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fails unless it is for a circuit with so many `inputs`.
    pub fn require_inputs(&self, inputs: usize) -> Result<(), Error> {
        self.outline.require_inputs(inputs)
    }

    /// Fails, with the place of the first x, unless every value is 0 or 1.
    pub fn require_two_valued(&self) -> Result<(), Error> {
        self.outline.require_two_valued()
    }
}
