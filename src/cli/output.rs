//! Results on standard output, as a table or as JSON, and warnings on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use gatesmith_tools::{FileError, note};
use serde::Serialize;
use serde_json::Value;

use crate::Result;
pub(super) use crate::table::{cell, heading, rounded, significant};

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub json: bool,
}

static READER_HAS_LEFT: AtomicBool = AtomicBool::new(false);
static HAS_GIVEN_WAY: AtomicBool = AtomicBool::new(false);

/// From now on lines go to standard error, since a file goes to standard output.
pub(crate) fn give_way_to_a_file() {
    HAS_GIVEN_WAY.store(true, Ordering::Relaxed);
}

pub(crate) fn warn(message: impl Display) {
    note(super::flags::in_place_of_fields(format!("warning: {message}")));
}

/// The first few, and how many more there are.
pub(crate) fn warn_of_some(warnings: &[String]) {
    const SHOWN: usize = 10;
    warnings.iter().take(SHOWN).for_each(warn);
    if warnings.len() > SHOWN {
        warn(format!("and {} more", warnings.len() - SHOWN));
    }
}

/// Prints a line. A reader that has seen enough, such as `head`, is no error: the command still
/// owes its files and its verdict. One that prints as it works asks [`reader_has_left`].
pub(crate) fn line(text: impl Display) -> Result<()> {
    if reader_has_left() {
        return Ok(());
    }
    if HAS_GIVEN_WAY.load(Ordering::Relaxed) {
        note(text);
        return Ok(());
    }
    match io::stdout().write_all(format!("{text}\n").as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_HAS_LEFT.store(true, Ordering::Relaxed);
            Ok(())
        }
        outcome => Ok(outcome.map_err(FileError::at(Path::new("standard output")))?),
    }
}

/// Whether a line has found that nothing reads standard output any more.
pub(crate) fn reader_has_left() -> bool {
    READER_HAS_LEFT.load(Ordering::Relaxed)
}

/// Lines up rows that are printed one at a time.
#[derive(Default)]
pub(crate) struct Table {
    widths: Vec<usize>,
}

impl Table {
    /// Makes room for a row that is to come.
    pub(crate) fn fit(&mut self, row: &[String]) {
        self.widths.resize(self.widths.len().max(row.len()), 0);
        for (width, cell) in self.widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }

    /// Prints a row. A cell that is too wide widens its column from here on.
    pub(crate) fn print(&mut self, row: &[String]) -> Result<()> {
        self.fit(row);
        // Padded by hand: `{:width$}` panics at widths above 65,535.
        let mut text = String::new();
        let mut padding = 0;
        for (cell, width) in row.iter().zip(&self.widths) {
            text += &" ".repeat(padding);
            text += cell;
            padding = width - cell.chars().count() + 2;
        }
        line(text.trim_end())
    }
}

impl Output {
    /// Prints an object as a line for each key, or a list of objects as a row for each.
    pub(crate) fn show(self, result: &impl Serialize) -> Result<()> {
        self.show_as(result, result)
    }

    /// Prints `for_programs` as JSON, or else `for_people` as [`show`](Output::show) does.
    pub(crate) fn show_as(
        self,
        for_programs: &impl Serialize,
        for_people: &impl Serialize,
    ) -> Result<()> {
        if self.json {
            return line(serde_json::to_string_pretty(for_programs).expect("it is plain data"));
        }
        let rows = rows_of(&serde_json::to_value(for_people).expect("it is plain data"));
        let mut table = Table::default();
        for row in &rows {
            table.fit(row);
        }
        for row in &rows {
            table.print(row)?;
        }
        Ok(())
    }
}

fn rows_of(result: &Value) -> Vec<Vec<String>> {
    match result {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| vec![heading(key), cell(value)]).collect()
        }
        Value::Array(items) => {
            let mut rows = Vec::new();
            for item in items.iter().filter_map(Value::as_object) {
                if rows.is_empty() {
                    rows.push(item.keys().map(|key| heading(key)).collect());
                }
                rows.push(item.values().map(cell).collect());
            }
            rows
        }
        other => vec![vec![cell(other)]],
    }
}
