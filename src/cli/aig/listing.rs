//! A trace as text: lines of bits, a table of signals, or one JSON array.

use std::collections::HashSet;

use serde_json::json;

use super::view::{PROPERTIES, View};
use crate::Result;
use crate::aiger::{Aig, Cycle, Signal, Trit};
use crate::cli::{Output, output};

/// About how much text is printed at a time.
const TEXT_BYTES: usize = 1 << 16;

/// What is shown of a cycle.
pub(crate) enum Shape {
    Bits {
        with_properties: bool,
    },
    /// Each has a name of its own.
    Table(Vec<Signal>),
}

impl Shape {
    pub(crate) fn new(aig: &Aig, view: &View, with_properties: bool) -> Self {
        let Some(mut columns) = view.columns(aig, with_properties) else {
            return Self::Bits { with_properties };
        };
        let mut taken = HashSet::from(["cycle".to_owned()]);
        for (place, column) in (1..).zip(&mut columns) {
            column.name = column.name.replace(char::is_control, " ");
            while !taken.insert(column.name.clone()) {
                column.name += &format!(" ({place})");
            }
        }
        Self::Table(columns)
    }

    /// Each key of a cycle's JSON object, with its value. No value needs an escape.
    fn fields<'a>(&'a self, cycle: &Cycle) -> Vec<(&'a str, String)> {
        match self {
            Self::Table(columns) => columns.iter().map(|it| (&*it.name, it.text(cycle))).collect(),
            Self::Bits { with_properties } => {
                let mut lists = vec![
                    ("state", &cycle.state[..]),
                    ("inputs", &cycle.inputs),
                    ("outputs", &cycle.outputs),
                    ("next_state", &cycle.next_state),
                ];
                if *with_properties {
                    lists.extend(PROPERTIES.map(|kind| (Aig::list_name(kind), cycle.list(kind))));
                }
                lists.into_iter().map(|(key, bits)| (key, Trit::text(bits))).collect()
            }
        }
    }
}

pub(crate) struct Listing<'a> {
    shape: &'a Shape,
    json: bool,
    /// Of a table's columns.
    widths: Vec<usize>,
    cycles: usize,
    /// Its last line is left open, for the comma that JSON may need.
    unprinted: String,
}

impl<'a> Listing<'a> {
    /// For up to `count` cycles.
    pub(crate) fn new(shape: &'a Shape, output: Output, count: usize) -> Self {
        let json = output.json;
        let mut listing =
            Self { shape, json, widths: Vec::new(), cycles: 0, unprinted: String::new() };
        if let Shape::Table(columns) = shape
            && !json
        {
            let width = |signal: &Signal| match signal.members.len() {
                1 => 1,
                bits => 2 + bits.div_ceil(4),
            };
            listing.widths.push(count.to_string().len());
            listing.widths.extend(columns.iter().map(width));
            let names = columns.iter().map(|column| column.name.clone());
            listing.unprinted = listing.row("cycle".to_owned(), names);
        }
        listing
    }

    /// A cell that is too wide widens its column from here on.
    fn row(&mut self, first: String, cells: impl Iterator<Item = String>) -> String {
        let mut text = String::new();
        for (cell, width) in [first].into_iter().chain(cells).zip(&mut self.widths) {
            let length = cell.chars().count();
            *width = length.max(*width);
            text += &cell;
            text += &" ".repeat(*width - length + 2);
        }
        text.trim_end().to_owned()
    }

    fn text(&mut self, cycle: &Cycle) -> String {
        let fields = self.shape.fields(cycle).into_iter();
        let is_table = matches!(self.shape, Shape::Table(_));
        if self.json {
            let number = is_table.then(|| format!(r#"    "cycle": {}"#, self.cycles));
            let fields = fields.map(|(key, value)| format!(r#"    {}: "{value}""#, json!(key)));
            return format!(
                "  {{\n{}\n  }}",
                Vec::from_iter(number.into_iter().chain(fields)).join(",\n")
            );
        }
        let values = fields.map(|(_, value)| value);
        if is_table {
            self.row(self.cycles.to_string(), values)
        } else {
            Vec::from_iter(values).join(" ")
        }
    }

    pub(crate) fn add(&mut self, cycle: &Cycle) -> Result<()> {
        if self.json {
            self.unprinted.push(if self.cycles == 0 { '[' } else { ',' });
        }
        if self.unprinted.len() > TEXT_BYTES {
            output::line(&self.unprinted)?;
            self.unprinted.clear();
        } else if !self.unprinted.is_empty() {
            self.unprinted.push('\n');
        }
        let text = self.text(cycle);
        self.unprinted += &text;
        self.cycles += 1;
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<()> {
        match (self.json, self.unprinted.is_empty()) {
            (true, true) => output::line("[]"),
            (true, false) => output::line(self.unprinted + "\n]"),
            (false, true) => Ok(()),
            (false, false) => output::line(self.unprinted),
        }
    }
}
