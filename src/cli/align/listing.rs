//! Chooses among alignments, and prints them as they come.

use clap::{Args, ValueEnum};
use serde_json::Value;

use super::output::{self, Output, Table};
use super::records::Record;
use super::tabular::{self, NO_MAPPING_QUALITY, Row};
use super::workload::{Pair, Workload};
use super::{sam, view};
use crate::designs::align::{Aligner, Detail};
use crate::sequence::{Database, Statistics};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// A row for each pair; with --json, a line of JSON for each
    Table,
    /// SAM, with each query's best pair as its primary alignment
    Sam,
    /// The letters of each pair, one above the other
    View,
    /// minimap2's PAF
    Paf,
    /// The twelve columns of BLAST's -outfmt 6
    Blast,
}

#[derive(Clone, Copy, Args)]
pub(crate) struct ListingFlags {
    /// How to print the alignments
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Leave out the pairs that score less
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    min_score: Option<i64>,
    /// Keep only each query's best N pairs, the highest score first
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    best: Option<u32>,
}

pub(crate) struct Listing<'a> {
    flags: ListingFlags,
    workload: &'a Workload,
    aligner: &'a Aligner,
    output: Output,
    database: Database,
    statistics: Option<Statistics>,
    /// The pairs so far. Headings wait for the first, so that a run that cannot start prints none.
    pairs: u64,
    /// The best of the present query's, with --best.
    kept: Vec<Pair<'a>>,
    table: Option<Table>,
    read: sam::Read,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(
        flags: ListingFlags,
        detail: Detail,
        workload: &'a Workload,
        aligner: &'a Aligner,
        output: Output,
    ) -> Result<Self> {
        if flags.format != Format::Table && (output.json || detail == Detail::Score) {
            return Err(Error::input("--json and --score-only go only with --format table"));
        }
        if flags.format == Format::Sam {
            sam::check_names(workload)?;
        }
        let targets = &workload.targets.summary;
        let needs_statistics = flags.format == Format::Blast;
        Ok(Self {
            flags,
            workload,
            aligner,
            output,
            database: Database { sequences: targets.records(), letters: targets.letters() },
            statistics: needs_statistics.then(|| tabular::statistics(aligner.scoring())).flatten(),
            pairs: 0,
            kept: Vec::new(),
            table: None,
            read: sam::Read::default(),
        })
    }

    /// Takes each pair, in file order.
    pub(crate) fn add(&mut self, query: Record, pair: Pair<'a>) -> Result<()> {
        let is_sam = self.flags.format == Format::Sam;
        if self.pairs == 0 && is_sam {
            sam::print_header(&self.workload.targets, None)?;
        }
        self.pairs += 1;
        let score = pair.found.score;
        self.read.note_score(score);
        match self.flags.best {
            _ if self.flags.min_score.is_some_and(|least| score < least) => {}
            None => self.print(query, &pair)?,
            Some(most) => {
                self.kept.insert(self.kept.partition_point(|it| it.found.score >= score), pair);
                self.kept.truncate(most as usize);
            }
        }
        if self.pairs.is_multiple_of(self.database.sequences) {
            std::mem::take(&mut self.kept).iter().try_for_each(|pair| self.print(query, pair))?;
            if is_sam {
                std::mem::take(&mut self.read).print(query)?;
            }
        }
        Ok(())
    }

    fn print(&mut self, query: Record, pair: &Pair) -> Result<()> {
        let Pair { target, strand, ref found } = *pair;
        let row = Row { query: query.named(), target: target.named(), strand, found };
        let line = match self.flags.format {
            Format::Sam => {
                self.read.add(row);
                None
            }
            Format::View => {
                let letters = [query, target].map(|record| record.letters.as_bytes());
                Some(view::show(row, letters, self.aligner.scoring()))
            }
            Format::Paf => row.paf(NO_MAPPING_QUALITY),
            Format::Blast => {
                let lengths = (row.query.length, row.target.length);
                let e_value =
                    |it: Statistics| it.e_value(found.score, lengths.0, lengths.1, self.database);
                row.blast(
                    self.statistics.map(e_value),
                    self.statistics.map(|it| it.bits(found.score)),
                )
            }
            Format::Table if self.output.json => Some(row.json().to_string()),
            Format::Table => return self.add_to_table(&row.json()),
        };
        line.map_or(Ok(()), output::line)
    }

    fn add_to_table(&mut self, row: &Value) -> Result<()> {
        // Without the columns that this run does not give.
        let has_strands = self.workload.strands.len() > 1;
        let is_shown =
            |(key, cell): &(&String, &Value)| !cell.is_null() && (has_strands || *key != "strand");
        let fields = || row.as_object().into_iter().flatten().filter(is_shown);
        let mut table = match self.table.take() {
            Some(table) => table,
            None => {
                let mut table = Table::default();
                table.fit(&Vec::from_iter(fields().map(|(key, _)| " ".repeat(self.room(key)))));
                table.print(&Vec::from_iter(fields().map(|(key, _)| output::heading(key))))?;
                table
            }
        };
        table.print(&Vec::from_iter(fields().map(|(_, cell)| output::cell(cell))))?;
        self.table = Some(table);
        Ok(())
    }

    /// The width that a column is likely to need, where its heading may be narrower.
    fn room(&self, column: &str) -> usize {
        let (query, target) = self.workload.longest();
        let digits = |number: u64| number.to_string().len();
        match column {
            "query" => self.workload.queries.summary.longest_name,
            "target" => self.workload.targets.summary.longest_name,
            "score" => digits(query.into()) + 2,
            "cycles" => digits(self.aligner.cycles(query as usize, target as usize)) + 1,
            _ => 0,
        }
    }
}
