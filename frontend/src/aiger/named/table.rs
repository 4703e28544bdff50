//! A stimulus as CSV: a row of names, and a row of values for each cycle.

use std::io::{BufRead, Cursor, Read};

use csv::{ByteRecord, ReaderBuilder, Trim};

use super::rows::Rows;
use super::{Inputs, StimulusReader};
use crate::aiger::names::some_of;
use crate::aiger::text::{LONE_CR, quote};
use crate::aiger::{Signal, SymbolKind, Trit};
use crate::error::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The row of names.
struct Heading {
    line: usize,
    text: Vec<u8>,
}

impl Heading {
    /// Passes over blank rows, comments, and the `sep=;` of a spreadsheet.
    fn read(file: &mut impl BufRead) -> Result<Self> {
        let mut line = 0;
        loop {
            line += 1;
            let mut text = Vec::new();
            let read = file.read_until(b'\n', &mut text);
            if read.map_err(|error| Error::at_line(line, error.to_string()))? == 0 {
                return Err(Error::at_line(line, "expected a row that names the inputs"));
            }
            let bare = text.trim_ascii();
            if bare.contains(&b'\r') {
                return Err(Error::at_line(line, LONE_CR));
            }
            let is_blank = bare.iter().all(|byte| SEPARATORS.contains(byte));
            if !(is_blank || bare.starts_with(b"#") || bare.starts_with(b"sep=")) {
                return Ok(Self { line, text });
            }
        }
    }

    /// The first that stands outside quotes.
    fn separator(&self) -> u8 {
        let mut unquoted = self.text.split(|&byte| byte == b'"').step_by(2).flatten();
        unquoted.find(|byte| SEPARATORS.contains(byte)).copied().unwrap_or(b',')
    }
}

/// The input of each column, if it has one.
struct Columns(Vec<Option<Signal>>);

impl Columns {
    fn new(
        reader: &StimulusReader,
        inputs: &Inputs,
        heading: &ByteRecord,
    ) -> Result<(Self, Rows), String> {
        let mut is_given = vec![false; reader.aig.inputs()];
        let mut columns = Vec::new();
        let mut ignored = Vec::new();
        for name in heading.iter().map(String::from_utf8_lossy) {
            let input = input_named(inputs, &name);
            for &member in input.iter().flat_map(|input| &input.members) {
                if std::mem::replace(&mut is_given[member], true) {
                    let name = reader.aig.name_of(SymbolKind::Input, member);
                    return Err(format!("{} is in two columns", quote(name.as_bytes())));
                }
            }
            let is_count = name.is_empty() || name.eq_ignore_ascii_case("cycle");
            if input.is_none() && !is_count {
                // No missing input would give a slip away.
                if reader.is_partial {
                    return Err(inputs.names.why_not(&name));
                }
                ignored.push(name);
            }
            columns.push(input);
        }
        let mut rows = Rows::new(reader, inputs, &is_given).map_err(|missing| {
            let found = some_of(&Vec::from_iter(heading.iter().map(String::from_utf8_lossy)));
            format!("no column has {missing}; this row should name the inputs, and has {found}")
        })?;
        rows.warning = (!ignored.is_empty()).then(|| {
            format!("each row is a cycle, and only inputs are read: not {}", some_of(&ignored))
        });
        Ok((Self(columns), rows))
    }

    fn fill(&self, row: &ByteRecord, cycle: &mut [Trit]) -> Result<(), String> {
        let Self(columns) = self;
        if row.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
            return Err(format!("expected {} cells, found {}", columns.len(), row.len()));
        }
        for (index, input) in columns.iter().enumerate() {
            let Some(input) = input else { continue };
            let cell = String::from_utf8_lossy(row.get(index).unwrap_or_default());
            if cell.is_empty() {
                let name = quote(input.name.as_bytes());
                return Err(format!("the cell for {name} is empty; give a value, or x"));
            }
            for (&member, bit) in input.members.iter().zip(input.parse_or_cause(&cell)?) {
                cycle[member] = bit;
            }
        }
        Ok(())
    }
}

/// By its name, or else by the one name that differs only in case.
fn input_named(inputs: &Inputs, name: &str) -> Option<Signal> {
    inputs.names.get(name).or_else(|| {
        let mut alike = inputs.buses.iter().filter(|bus| bus.name.eq_ignore_ascii_case(name));
        alike.next().filter(|_| alike.next().is_none()).cloned()
    })
}

pub(super) fn read(
    reader: &StimulusReader,
    inputs: &Inputs,
    mut file: Box<dyn BufRead>,
) -> Result<Rows> {
    let heading = Heading::read(&mut file)?;
    let mut table = ReaderBuilder::new()
        .delimiter(heading.separator())
        // With CRLF as the end, a row's line would count from the LF before it.
        .terminator(csv::Terminator::Any(b'\n'))
        .flexible(true)
        .trim(Trim::All)
        .from_reader(Cursor::new(&heading.text).chain(file).chain(&b"\n"[..]));
    let at_heading = |cause: String| Error::at_line(heading.line, cause);
    let names = table.byte_headers().map_err(|error| at_heading(error.to_string()))?;
    let (columns, mut rows) = Columns::new(reader, inputs, names).map_err(at_heading)?;

    let mut row = ByteRecord::new();
    let mut cycle = rows.blank.clone();
    let mut first_empty_row = None;
    let mut last_line = None;
    loop {
        let read = table.read_byte_record(&mut row);
        // The reader now stands at the start of the next line.
        let line = heading.line + table.position().line() as usize - 2;
        if !read.map_err(|error| Error::at_line(line + 1, error.to_string()))? {
            return Ok(rows);
        }
        if row.iter().all(<[u8]>::is_empty) {
            first_empty_row = first_empty_row.or((row.len() > 1).then_some(line));
            continue;
        }
        if let Some(line) = first_empty_row {
            return Err(Error::at_line(line, "a row is empty; give its values, or remove it"));
        }
        // This is how a spreadsheet saves an empty cell that has no neighbour.
        if let Some(last) = last_line.replace(line).filter(|last| line > last + 1 && row.len() == 1)
        {
            rows.warning.get_or_insert_with(|| format!("line {} is blank, and no cycle", last + 1));
        }
        columns.fill(&row, &mut cycle).map_err(|cause| Error::at_line(line, cause))?;
        rows.push(line, &cycle, 1)?;
    }
}
