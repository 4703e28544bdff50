//! `gatesmith search`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::input::{
    self, BATCH_LETTERS, TELLING_LENGTH, in_batches, look_like_amino_acids, look_like_bases,
};
use super::place::{Effort, Place};
use super::progress::Progress;
use super::records::{Record, Targets};
use super::tabular::{self, NO_MAPPING_QUALITY, Named, Row};
use super::{Output, Verdict, output, view, workload};
use crate::designs::align::{
    Aligner, AlignerOptions, AlignerParameters, Farm, FarmOptions, Hit, Scoring, SearchOptions,
    Searcher,
};
use crate::designs::link::Link;
use crate::sequence::{Sequence, Statistics};
use crate::{Error, Result};

/// In a simulation: twice the longest protein.
const LONGEST_QUERY: u32 = 1 << 16;
/// A longer subject goes in windows.
const LONGEST_WINDOW: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The twelve columns of BLAST's -outfmt 6
    Blast,
    /// minimap2's PAF
    Paf,
    /// The letters of each hit, one above the other
    View,
}

#[derive(Args)]
pub(crate) struct Search {
    /// FASTA or FASTQ, which may be compressed with gzip; - is standard input
    queries: PathBuf,
    /// The same
    database: PathBuf,
    /// How to print the hits [default: blast]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// With --json, give the score and the two ends, from arrays that keep no directions
    #[arg(long)]
    score_only: bool,
    #[command(flatten)]
    options: SearchOptions,
    #[command(flatten)]
    place: Place,
    #[command(flatten, next_help_heading = "Aligner")]
    hardware: Hardware,
}

/// The scoring's defaults are those of BLASTP or BLASTN, by the letters of the database.
#[derive(Args)]
struct Hardware {
    /// Processing elements in each array
    #[arg(long, value_name = "N", default_value_t = 64)]
    pes: u32,
    /// Arrays behind one dispatcher
    #[arg(long, value_name = "N", default_value_t = 1)]
    arrays: u32,
    /// BLOSUM62, or a file with a matrix in NCBI's format [default: BLOSUM62 for amino acids]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["matched", "mismatch"])]
    matrix: Option<PathBuf>,
    /// The score of two equal bases [default: 2]
    #[arg(long = "match", value_name = "S", allow_negative_numbers = true)]
    matched: Option<i32>,
    /// The score of two different bases [default: -3]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    mismatch: Option<i32>,
    /// The penalty for a gap's first letter, so BLAST's 11/1 is 12 [default: 12, or 7 for bases]
    #[arg(long, value_name = "P")]
    gap_open: Option<u32>,
    /// The penalty for each further letter of a gap [default: 1, or 2 for bases]
    #[arg(long, value_name = "P")]
    gap_extend: Option<u32>,
    /// A second penalty for a gap's first letter; a gap costs the lesser of its two prices
    #[arg(long, value_name = "P")]
    gap_open2: Option<u32>,
    /// The penalty for each further letter at that price
    #[arg(long, value_name = "P")]
    gap_extend2: Option<u32>,
    /// Letters in the longest query [default: 65536; on a board, as for `aligner`]
    #[arg(long, value_name = "N")]
    max_query: Option<u32>,
    /// Letters in the longest window of a subject [default: enough; on a board, as for `aligner`]
    #[arg(long, value_name = "N")]
    max_target: Option<u32>,
}

impl Search {
    pub(crate) fn run(self, output: Output) -> Result<Verdict> {
        self.check_flags(output)?;
        let queries = input::stream(&self.queries)?;
        let targets = Targets::read(&self.database, input::stream(&self.database)?)?;
        let farm = self.farm(&targets)?;
        let aligner = farm.aligner().clone();
        let scoring = aligner.scoring();
        let statistics = tabular::statistics(scoring);
        let subjects = Vec::from_iter(targets.records());
        let check = workload::checker(&targets.summary, &aligner, Aligner::encode);
        subjects.iter().copied().try_for_each(check)?;

        let letters = Vec::from_iter(subjects.iter().map(|record| record.letters.as_bytes()));
        let mut has_warned = false;
        let queries = queries.map(|query| self.check_query(&aligner, query?, &mut has_warned));
        let longest = self.hardware.max_query.unwrap_or(LONGEST_QUERY);
        let room = targets.summary.letters() + 2 * (BATCH_LETTERS as u64 + u64::from(longest));
        let progress = Progress::new();
        let effort = self.place.with_farm(farm, room, |farm, link| {
            let mut searcher = Searcher::new(farm, link, &letters, self.options.clone())?;
            let loading = Effort::of_loading(farm, searcher.driver().link());
            let print = |query: &Sequence, hit: &Hit| {
                let line =
                    self.line(query, subjects[hit.subject], hit, scoring, statistics, output);
                line.map_or(Ok(()), output::line)
            };
            let search = |batch: &[Sequence]| {
                let letters = Vec::from_iter(batch.iter().map(|query| &query.letters[..]));
                for (query, hits) in batch.iter().zip(searcher.search(&letters)?) {
                    progress.aside(|| hits.iter().try_for_each(|hit| print(query, hit)))?;
                }
                progress.count("queries", batch.len());
                Ok(())
            };
            in_batches(queries, |query| query.letters.len(), self.place.owes_a_file(), search)?;
            Ok(Effort {
                usage: searcher.driver().link().usage(),
                cells: searcher.cells(),
                ..loading
            })
        })?;
        drop(progress);
        self.place.report(&effort)?;
        Ok(Verdict::Passed)
    }

    fn check_flags(&self, output: Output) -> Result<()> {
        if output.json && self.format.is_some() {
            return Err(Error::input("give --json or --format, not both"));
        }
        if self.score_only && !output.json {
            return Err(Error::input("--score-only goes only with --json"));
        }
        self.place.check(&[], &["--clock-mhz", "--bus-bits"])
    }

    fn farm(&self, database: &Targets) -> Result<Farm> {
        let flags = &self.hardware;
        let is_of_proteins = flags.matched.or(flags.mismatch).is_none()
            && look_like_amino_acids(database.records().flat_map(|it| it.letters.as_bytes()));
        let mut options = AlignerOptions::default();
        options.pes = flags.pes;
        options.no_directions = self.score_only;
        options.matrix = flags.matrix.clone().or(is_of_proteins.then(|| "BLOSUM62".into()));
        options.matched = flags.matched.unwrap_or(2);
        options.mismatch = flags.mismatch.unwrap_or(-3);
        let (open, extend) = if options.scoring()?.is_of_bases() { (7, 2) } else { (12, 1) };
        options.gap_open = flags.gap_open.unwrap_or(open);
        options.gap_extend = flags.gap_extend.unwrap_or(extend);
        options.gap_open2 = flags.gap_open2;
        options.gap_extend2 = flags.gap_extend2;

        let usual = AlignerParameters::default();
        let window = database.summary.longest().min(LONGEST_WINDOW).next_power_of_two();
        let (query, target) = match self.place.link.is_board() {
            true => (usual.max_query, usual.max_target),
            false => (LONGEST_QUERY, window.max(usual.max_target)),
        };
        let mut farm = FarmOptions::default();
        farm.arrays = Some(flags.arrays);
        let [query, target] =
            [flags.max_query.unwrap_or(query), flags.max_target.unwrap_or(target)];
        Ok(Farm::new(&options, &farm, query, target)?)
    }

    /// Refuses a query that the arrays cannot take, or that is plainly of the other kind. Warns of
    /// the first letter that has no score.
    fn check_query(
        &self,
        aligner: &Aligner,
        query: Sequence,
        has_warned: &mut bool,
    ) -> Result<Sequence> {
        let refuse = |cause: &dyn std::fmt::Display| input::refuse(&self.queries, &query, cause);
        let codes = aligner.encode_query(&query.letters).map_err(|error| refuse(&error))?;
        let (is_other_kind, kinds) = match aligner.scoring().is_of_bases() {
            true => (look_like_amino_acids(query.letters.iter()), ["amino acids", "bases"]),
            false => (look_like_bases(query.letters.iter()), ["bases", "amino acids"]),
        };
        let is_implied = self.hardware.matrix.is_none() && query.letters.len() >= TELLING_LENGTH;
        if is_implied && is_other_kind {
            return Err(refuse(&format!(
                "it holds {}, and the search is of {}; nothing is translated, and with a --matrix \
                 any letters are taken",
                kinds[0], kinds[1]
            )));
        }
        if let Some(cause) =
            workload::unscored(aligner, &query.letters, &codes).filter(|_| !*has_warned)
        {
            output::warn(refuse(&cause));
            *has_warned = true;
        }
        Ok(query)
    }

    fn line(
        &self,
        query: &Sequence,
        subject: Record,
        hit: &Hit,
        scoring: &Scoring,
        statistics: Option<Statistics>,
        output: Output,
    ) -> Option<String> {
        let named = Named { id: &query.id, length: query.letters.len() };
        let row = Row {
            query: named,
            target: subject.named(),
            strand: hit.strand,
            found: &hit.alignment,
        };
        let bits = statistics.map(|statistics| statistics.bits(hit.alignment.score));
        if output.json {
            let mut object = row.json();
            object["evalue"] = json!(hit.e_value);
            object["bit_score"] = json!(bits.map(output::significant));
            return Some(object.to_string());
        }
        match self.format.unwrap_or(Format::Blast) {
            Format::Blast => row.blast(hit.e_value, bits),
            Format::Paf => row.paf(NO_MAPPING_QUALITY),
            Format::View => {
                Some(view::show(row, [&query.letters, subject.letters.as_bytes()], scoring))
            }
        }
    }
}
