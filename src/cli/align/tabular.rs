//! A line for an alignment: JSON, PAF, or BLAST's table.

use std::ops::Range;

use serde_json::{Value, json};

use super::output;
use crate::designs::align::{Alignment, Cigar, Operation, Scoring};
use crate::sequence::{Statistics, Strand};

/// MAPQ, where there is none.
pub(super) const NO_MAPPING_QUALITY: u8 = 255;

#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub id: &'a str,
    pub length: usize,
}

/// An alignment of one strand of a query with a target.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub query: Named<'a>,
    pub target: Named<'a>,
    pub strand: Strand,
    pub found: &'a Alignment,
}

/// The columns that are not a match.
pub(super) fn edits(cigar: &Cigar) -> usize {
    cigar
        .runs()
        .iter()
        .filter(|(_, kind)| *kind != Operation::Match)
        .map(|(length, _)| length)
        .sum()
}

/// Those of `scoring`, with a warning if it has none.
pub(super) fn statistics(scoring: &Scoring) -> Option<Statistics> {
    let statistics = scoring.statistics();
    if statistics.is_none() {
        output::warn(
            "no Karlin-Altschul parameters are known for this scoring, so there is no E-value or \
             bit score; they are for local alignment with BLAST's scorings, such as --matrix \
             BLOSUM62 --gap-open 12 --gap-extend 1, or --match 2 --mismatch -3 --gap-open 7 \
             --gap-extend 2",
        );
    }
    statistics
}

impl<'a> Row<'a> {
    /// Its CIGAR, if it covers some of each sequence.
    pub(super) fn cigar(self) -> Option<&'a Cigar> {
        let (query, target) = self.found.ranges();
        let path = self.found.path.as_ref().filter(|_| !query.is_empty() && !target.is_empty());
        path.map(|path| &path.cigar)
    }

    /// Positions in the query are on the strand that was aligned.
    pub(super) fn json(self) -> Value {
        let found = self.found;
        let path = found.path.as_ref();
        json!({
            "query": self.query.id,
            "target": self.target.id,
            "score": found.score,
            "query_start": path.map(|path| path.query_start),
            "query_end": found.query_end,
            "target_start": path.map(|path| path.target_start),
            "target_end": found.target_end,
            "cycles": found.cycles,
            "strand": self.strand,
            "cigar": path.map(|path| path.cigar.to_string()),
        })
    }

    /// The letters that it covers, on the query as that was given.
    pub(super) fn query_range(self) -> Range<usize> {
        let (range, _) = self.found.ranges();
        self.strand.as_given(range, self.query.length)
    }

    pub(super) fn paf(self, quality: u8) -> Option<String> {
        let cigar = self.cigar()?;
        let span = |named: Named, range: Range<usize>| {
            format!("{}\t{}\t{}\t{}", named.id, named.length, range.start, range.end)
        };
        let matches = cigar.count(Operation::Match);
        let edits = edits(cigar);
        Some(format!(
            "{}\t{}\t{}\t{matches}\t{}\t{quality}\tNM:i:{edits}\tAS:i:{}\tcg:Z:{}",
            span(self.query, self.query_range()),
            self.strand.symbol(),
            span(self.target, self.found.ranges().1),
            matches + edits,
            self.found.score,
            cigar.without_matches(),
        ))
    }

    /// The twelve columns of `-outfmt 6`. On the other strand, the subject's start is above its end.
    pub(super) fn blast(self, e_value: Option<f64>, bits: Option<f64>) -> Option<String> {
        let cigar = self.cigar()?;
        let matches = cigar.count(Operation::Match);
        let length = matches + edits(cigar);
        let is_gap = |kind| matches!(kind, Operation::Insertion | Operation::Deletion);
        let gaps = cigar.runs().iter().filter(|&&(_, kind)| is_gap(kind)).count();
        let query = self.query_range();
        let (_, target) = self.found.ranges();
        let subject = match self.strand {
            Strand::Forward => [target.start + 1, target.end],
            Strand::Reverse => [target.end, target.start + 1],
        };
        Some(format!(
            "{}\t{}\t{:.3}\t{length}\t{}\t{gaps}\t{}\t{}\t{}\t{}\t{}\t{}",
            self.query.id,
            self.target.id,
            100.0 * matches as f64 / length as f64,
            cigar.count(Operation::Mismatch),
            query.start + 1,
            query.end,
            subject[0],
            subject[1],
            e_value.map_or("NA".to_owned(), e_value_text),
            bits.map_or("NA".to_owned(), |bits| format!("{bits:.1}")),
        ))
    }
}

fn e_value_text(e_value: f64) -> String {
    match e_value {
        0.0 => "0.0".to_owned(),
        ..0.01 => format!("{e_value:.2e}"),
        _ => format!("{e_value:.3}"),
    }
}
