//! SAM, version 1.6.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::output;
use super::records::{Queries, Record, Targets};
use super::tabular::{NO_MAPPING_QUALITY, Row, edits};
use super::workload::Workload;
use crate::sequence::Strand;
use crate::{Error, Result};

pub(super) const UNMAPPED: u16 = 0x4;
pub(super) const REVERSE: u16 = 0x10;
const SECONDARY: u16 = 0x100;
const LONGEST_QUERY_NAME: usize = 254;

/// Refuses the names that SAM cannot hold.
pub(crate) fn check_names(Workload { queries, targets, .. }: &Workload) -> Result<()> {
    check_query_names(queries)?;
    check_target_names(targets)
}

fn is_made_of(name: &str, but: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic() && !but.contains(c))
}

/// Why SAM cannot hold this name of a query, if it cannot.
pub(super) fn fault_in_query_name(name: &str) -> Option<&'static str> {
    let fits = is_made_of(name, "@") && name.len() <= LONGEST_QUERY_NAME;
    (!fits).then_some("a query's name in SAM is 1 to 254 ASCII characters, and has no @")
}

fn check_query_names(queries: &Queries) -> Result<()> {
    // Half a digest takes far less memory than a sequencer's name for a read.
    let mut names = HashSet::<[u8; 16]>::new();
    queries.try_for_each(|query| {
        let refuse = |cause| Err(Error::input(queries.summary.locate(query, cause)));
        fault_in_query_name(query.id).map_or(Ok(()), refuse)?;
        if !names.insert(*Sha256::digest(query.id).first_chunk().expect("it has 32 bytes")) {
            return refuse(
                "an earlier query has this name, and SAM would take the two for one read; \
                 make the names differ, as with /1 and /2 for mates",
            );
        }
        Ok(())
    })
}

pub(super) fn check_target_names(targets: &Targets) -> Result<()> {
    let mut names = HashSet::new();
    for target in targets.records() {
        let refuse = |cause| Err(Error::input(targets.summary.locate(target, cause)));
        if !is_made_of(target.id, "\\,\"'`()[]{}<>") || target.id.starts_with(['*', '=']) {
            return refuse(
                "a target's name in SAM is ASCII with no backslash, comma, quote or bracket, \
                 and starts with neither * nor =",
            );
        }
        if !names.insert(target.id) {
            return refuse("an earlier target has this name, and SAM needs them to differ");
        }
    }
    Ok(())
}

pub(crate) fn print_header(targets: &Targets, sample: Option<&str>) -> Result<()> {
    output::line("@HD\tVN:1.6\tSO:unsorted\tGO:query")?;
    // SAM has no reference of length 0, and nothing maps to one.
    for target in targets.records().filter(|target| !target.letters.is_empty()) {
        output::line(format_args!("@SQ\tSN:{}\tLN:{}", target.id, target.letters.len()))?;
    }
    if let Some(sample) = sample {
        output::line(format_args!("@RG\tID:{sample}\tSM:{sample}"))?;
    }
    output::line(concat!("@PG\tID:gatesmith\tPN:gatesmith\tVN:", env!("CARGO_PKG_VERSION")))
}

/// One query's alignments, which wait until the best is known.
#[derive(Default)]
pub(crate) struct Read {
    mapped: Vec<Mapping>,
    best_score: Option<i64>,
}

struct Mapping {
    /// The fields from RNAME to CIGAR.
    place: Box<str>,
    strand: Strand,
    score: i64,
    edits: usize,
}

impl Read {
    pub(super) fn note_score(&mut self, score: i64) {
        self.best_score = self.best_score.max(Some(score));
    }

    /// Keeps an alignment that covers some of each sequence.
    pub(super) fn add(&mut self, row: Row) {
        let Some(cigar) = row.cigar() else { return };
        let position = row.found.ranges().1.start + 1;
        let clipped = clipped(row, &cigar.to_string(), 'S');
        let place =
            format!("{}\t{position}\t{NO_MAPPING_QUALITY}\t{clipped}", row.target.id).into();
        let Row { strand, found, .. } = row;
        self.mapped.push(Mapping { place, strand, score: found.score, edits: edits(cigar) });
    }

    /// A line for each mapping, the first of the best being primary; or else one that is unmapped.
    /// A line cannot be both secondary and unmapped, so the other pairs get none.
    pub(crate) fn print(&self, query: Record) -> Result<()> {
        let [letters, qualities] = [query.letters, query.qualities].map(str::as_bytes);
        let read = |strand| format!("*\t0\t0\t{}", sequence(letters, qualities, strand));
        let id = query.id;
        let best = (0..self.mapped.len()).rev().max_by_key(|&index| self.mapped[index].score);
        let Some(primary) = best else {
            let score = self.best_score.unwrap_or_default();
            let read = read(Strand::Forward);
            return output::line(format_args!(
                "{id}\t{UNMAPPED}\t*\t0\t0\t*\t{read}\tAS:i:{score}"
            ));
        };
        for (index, Mapping { place, strand, score, edits }) in self.mapped.iter().enumerate() {
            let flag =
                flag_if(index != primary, SECONDARY) | flag_if(*strand == Strand::Reverse, REVERSE);
            let read = read(*strand);
            output::line(format_args!(
                "{id}\t{flag}\t{place}\t{read}\tAS:i:{score}\tNM:i:{edits}"
            ))?;
        }
        Ok(())
    }
}

pub(super) fn flag_if(condition: bool, flag: u16) -> u16 {
    if condition { flag } else { 0 }
}

/// A CIGAR, with clips of this `kind` for the rest of the query.
pub(super) fn clipped(row: Row, cigar: &str, kind: char) -> String {
    let clip = |length: usize| if length > 0 { format!("{length}{kind}") } else { String::new() };
    let (covered, _) = row.found.ranges();
    format!("{}{cigar}{}", clip(covered.start), clip(row.query.length - covered.end))
}

/// SEQ and QUAL, which SAM has on the reference's strand.
pub(super) fn sequence(letters: &[u8], qualities: &[u8], strand: Strand) -> String {
    let mut qualities = qualities.to_vec();
    if strand == Strand::Reverse {
        qualities.reverse();
    }
    let text = |bytes: &[u8]| match bytes {
        [] => "*".to_owned(),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    let is_rna = letters.contains(&b'U') && !super::input::look_like_amino_acids(letters.iter());
    // SAM has no character for a protein's stop, and BAM none for U.
    let spelling = |&letter: &u8| match letter {
        b'*' => b'X',
        b'U' if is_rna => b'T',
        other => other,
    };
    let letters = Vec::from_iter(strand.of(letters).iter().map(spelling));
    format!("{}\t{}", text(&letters), text(&qualities))
}
