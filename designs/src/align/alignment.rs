//! What aligning a pair gives.

use std::fmt;
use std::ops::Range;

use super::Scoring;

/// The best alignment of a pair. Positions count from 0, and an end is one past the last letter.
///
/// Of equally good ends it has the first in the target, and then the first in the query.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alignment {
    /// Its score.
    pub score: i64,
    /// Where it ends in the query.
    pub query_end: usize,
    /// Where it ends in the target.
    pub target_end: usize,
    /// The way there, if that was asked for.
    pub path: Option<Path>,
    /// Clock cycles from the pair's first input to its last output, where they can be counted.
    /// If a window was aligned again, they are the sum of both runs.
    pub cycles: Option<u64>,
}

impl Alignment {
    pub(super) fn ending(score: i64, query_end: usize, target_end: usize) -> Self {
        Self { score, query_end, target_end, path: None, cycles: None }
    }

    /// Its score, and its ends in the query and in the target.
    pub fn end(&self) -> (i64, usize, usize) {
        (self.score, self.query_end, self.target_end)
    }

    /// The letters that it covers, of the query and of the target. With no path, all up to its end.
    pub fn ranges(&self) -> (Range<usize>, Range<usize>) {
        let starts = self.path.as_ref().map(|path| (path.query_start, path.target_start));
        let (query_start, target_start) = starts.unwrap_or_default();
        (query_start..self.query_end, target_start..self.target_end)
    }

    /// Its columns, or none if it has no path.
    pub(super) fn columns(&self) -> impl Iterator<Item = Operation> + '_ {
        self.path.iter().flat_map(|path| path.cigar.columns())
    }

    /// Some of its path's runs, as one whose score is still to be found.
    pub(super) fn stretch(&self, kept: Range<usize>) -> Self {
        let runs = self.path.as_ref().map_or(&[][..], |path| path.cigar.runs());
        let (query, target) = self.ranges();
        let cell_after = |count: usize| {
            let before = Cigar(runs[..count].to_vec());
            let pairs = before.count(Operation::Match) + before.count(Operation::Mismatch);
            let row = query.start + pairs + before.count(Operation::Insertion);
            (row, target.start + pairs + before.count(Operation::Deletion))
        };
        let (query_start, target_start) = cell_after(kept.start);
        let (query_end, target_end) = cell_after(kept.end);
        let path = Some(Path { query_start, target_start, cigar: Cigar(runs[kept].to_vec()) });
        Self { path, ..Self::ending(0, query_end, target_end) }
    }

    /// Alignments that each start where the last ends, as one whose score is still to be found.
    pub(super) fn joined(pieces: &[Self]) -> Option<Self> {
        let (query, target) = pieces.first()?.ranges();
        let cigar = pieces.iter().flat_map(Self::columns).collect();
        let path = Some(Path { query_start: query.start, target_start: target.start, cigar });
        let last = pieces.last()?;
        Some(Self { path, ..Self::ending(0, last.query_end, last.target_end) })
    }

    /// The same among sequences with so many more letters in front.
    pub(super) fn shifted(mut self, rows: usize, columns: usize) -> Self {
        self.query_end += rows;
        self.target_end += columns;
        if let Some(path) = &mut self.path {
            path.query_start += rows;
            path.target_start += columns;
        }
        self
    }

    /// What each run of its path adds to the score, given the codes of its sequences.
    pub(super) fn worth_of_runs(&self, scoring: &Scoring, query: &[u8], target: &[u8]) -> Vec<i64> {
        let Some(path) = &self.path else { return Vec::new() };
        let mut query = query[path.query_start..].iter();
        let mut target = target[path.target_start..].iter();
        let worth = |&(length, operation): &(usize, Operation)| match operation {
            Operation::Insertion => -scoring.gap(query.by_ref().take(length).count()),
            Operation::Deletion => -scoring.gap(target.by_ref().take(length).count()),
            Operation::Match | Operation::Mismatch => {
                let pairs = query.by_ref().zip(target.by_ref()).take(length);
                pairs.map(|(&a, &b)| scoring.score(a, b)).sum()
            }
        };
        path.cigar.runs().iter().map(worth).collect()
    }
}

/// Where an alignment starts, and how it goes on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Path {
    /// Its first letter in the query.
    pub query_start: usize,
    /// Its first letter in the target.
    pub target_start: usize,
    /// Its columns.
    pub cigar: Cigar,
}

/// A column of an alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// `=`: the same letter in both, and not the wildcard.
    Match,
    /// `X`: any other two letters.
    Mismatch,
    /// `I`: a letter of the query alone.
    Insertion,
    /// `D`: a letter of the target alone.
    Deletion,
}

impl Operation {
    /// The column of two letters' codes.
    pub(super) fn of_pair(query: u8, target: u8, wildcard: Option<u8>) -> Self {
        if query == target && Some(query) != wildcard { Self::Match } else { Self::Mismatch }
    }

    /// Its character in a CIGAR.
    pub fn symbol(self) -> char {
        match self {
            Self::Match => '=',
            Self::Mismatch => 'X',
            Self::Insertion => 'I',
            Self::Deletion => 'D',
        }
    }
}

/// An alignment's columns. It displays as in SAM, such as `12=1X3I8=`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cigar(Vec<(usize, Operation)>);

impl Cigar {
    /// Each run of one operation, with its length.
    pub fn runs(&self) -> &[(usize, Operation)] {
        &self.0
    }

    /// How many of its columns are of this kind.
    pub fn count(&self, kind: Operation) -> usize {
        self.runs()
            .iter()
            .filter(|(_, operation)| *operation == kind)
            .map(|(length, _)| length)
            .sum()
    }

    /// Its text with `M` for both `=` and `X`, as most mappers write it.
    pub fn without_matches(&self) -> String {
        let symbol = |&(_, operation): &(usize, Operation)| match operation {
            Operation::Match | Operation::Mismatch => 'M',
            gap => gap.symbol(),
        };
        let runs = self.runs().chunk_by(|a, b| symbol(a) == symbol(b));
        let length = |runs: &[(usize, Operation)]| runs.iter().map(|run| run.0).sum::<usize>();
        runs.map(|runs| format!("{}{}", length(runs), symbol(&runs[0]))).collect()
    }

    /// Each column.
    pub fn columns(&self) -> impl Iterator<Item = Operation> + '_ {
        self.runs().iter().flat_map(|&(length, operation)| std::iter::repeat_n(operation, length))
    }
}

impl FromIterator<Operation> for Cigar {
    fn from_iter<I: IntoIterator<Item = Operation>>(columns: I) -> Self {
        let mut runs = Vec::new();
        for operation in columns {
            match runs.last_mut() {
                Some((length, last)) if *last == operation => *length += 1,
                _ => runs.push((1, operation)),
            }
        }
        Self(runs)
    }
}

impl fmt::Display for Cigar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (length, operation) in self.runs() {
            write!(f, "{length}{}", operation.symbol())?;
        }
        Ok(())
    }
}
