//! `gatesmith boards`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use gatesmith_tools::{is_standard, write_whole};
use serde_json::{Value, json};

use super::{Output, Verdict, output};
use crate::dsl::Pull;
use crate::synth::{Board, ImportedBoard, Level, Resource};
use crate::{Error, Result};

#[derive(Args)]
pub(crate) struct Boards {
    /// Show the resources and pins of this built-in board, or board's file
    board: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a board's file from the installed litex-boards
    Import(Import),
}

#[derive(Args)]
struct Import {
    /// The platform, such as litex:digilent_arty
    #[arg(value_name = "litex:NAME")]
    source: String,
    /// Give the platform an option, such as variant=a7-100 or revision=2.0
    #[arg(long = "set", value_name = "OPTION=VALUE")]
    options: Vec<String>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Boards {
    pub(crate) fn run(&self, output: Output) -> Result<Verdict> {
        match (&self.command, &self.board) {
            (Some(_), Some(_)) => return Err(Error::input("give a board or `import`, not both")),
            (Some(Command::Import(import)), None) => import.run(output)?,
            (None, Some(board)) => show(&Board::find(board)?, output)?,
            (None, None) => list(output)?,
        }
        Ok(Verdict::Passed)
    }
}

fn summary(board: &Board, resources: Value) -> Value {
    let family = board.family().to_string();
    json!({ "name": board.name(), "family": family, "part": board.part(), "resources": resources })
}

fn names(board: &Board) -> Vec<&str> {
    board.resources().iter().map(|resource| resource.name.as_str()).collect()
}

fn list(output: Output) -> Result<()> {
    let mut for_programs = Vec::new();
    let mut for_people = Vec::new();
    for name in Board::names() {
        let board = Board::find(name)?;
        let mut groups: Vec<_> = names(&board).iter().flat_map(|it| it.split('.').next()).collect();
        groups.dedup();
        for_programs.push(summary(&board, json!(names(&board))));
        for_people.push(summary(&board, json!(groups.join(" "))));
    }
    output.show_as(&for_programs, &for_people)
}

fn show(board: &Board, output: Output) -> Result<()> {
    let resources: Vec<_> = board.resources().iter().map(details).collect();
    let rows: Vec<_> = board.resources().iter().map(row).collect();
    output.show_as(&summary(board, json!(resources)), &rows)
}

fn details(resource: &Resource) -> Value {
    json!({
        "name": resource.name,
        "io_standard": resource.io_standard,
        "active": resource.active.map(|level| if level == Level::Low { "low" } else { "high" }),
        "pull": resource.pull.map(|pull| if pull == Pull::Up { "up" } else { "down" }),
        "mhz": resource.mhz,
        "pins": resource.pins,
        "pins_n": resource.pins_n,
    })
}

/// The pins are one column, the last, with a pair as `P/N`.
fn row(resource: &Resource) -> Value {
    let mut pins = resource.pins.clone();
    for (pin, negative) in pins.iter_mut().zip(&resource.pins_n) {
        *pin = format!("{pin}/{negative}");
    }
    let mut row = details(resource);
    row["pins"] = json!(pins.join(" "));
    row.as_object_mut().expect("it is an object").shift_remove("pins_n");
    row
}

impl Import {
    fn run(&self, output: Output) -> Result<()> {
        let source = &self.source;
        let Some(name) = source.strip_prefix("litex:") else {
            return Err(Error::input(format!(
                "cannot import {source:?}; give litex:NAME, such as litex:digilent_arty"
            )));
        };
        let mut options = Vec::new();
        for option in &self.options {
            let malformed = || Error::input(format!("--set takes OPTION=VALUE, not {option:?}"));
            options.push(option.split_once('=').ok_or_else(malformed)?);
        }
        let ImportedBoard { text, board, warnings, .. } =
            ImportedBoard::from_litex(name, &options)?;
        warnings.iter().for_each(output::warn);

        let mut for_programs = summary(&board, json!(names(&board)));
        for_programs["warnings"] = json!(warnings);
        if !is_standard(&self.output) {
            write_whole(&self.output, &text)?;
            return output.show_as(&for_programs, &summary(&board, json!(board.resources().len())));
        }
        for_programs["text"] = json!(text);
        let shown = if output.json { &format!("{for_programs:#}") } else { text.trim_end() };
        Ok(write_whole(&self.output, format!("{shown}\n"))?)
    }
}
