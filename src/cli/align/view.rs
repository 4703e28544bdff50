//! An alignment for people to read.

use super::tabular;
use crate::designs::align::{Operation, Scoring};
use crate::sequence::Strand;

const COLUMNS_PER_LINE: usize = 60;

/// One sequence's letters, taken as the columns go by.
struct Row<'a> {
    label: &'a str,
    letters: &'a [u8],
    position: usize,
    /// The column in which this sequence has no letter.
    gap: Operation,
}

impl Row<'_> {
    /// The letters of the next `columns`, alone and between their positions from 1.
    fn line(&mut self, columns: &[Operation], digits: usize) -> (Vec<u8>, String) {
        let start = self.position + 1;
        let mut letters = Vec::new();
        for &column in columns {
            if column == self.gap {
                letters.push(b'-');
            } else {
                letters.push(self.letters[self.position]);
                self.position += 1;
            }
        }
        let text = String::from_utf8_lossy(&letters);
        let line = format!("{:6} {start:digits$} {text} {}", self.label, self.position);
        (letters, line)
    }
}

pub(super) fn show(pair: tabular::Row, [query, target]: [&[u8]; 2], scoring: &Scoring) -> String {
    let found = pair.found;
    let query = pair.strand.of(query);
    let strand = if pair.strand == Strand::Reverse { "'s reverse complement" } else { "" };
    let mut text =
        format!("{}{strand} against {}: score {}", pair.query.id, pair.target.id, found.score);
    let Some(path) = found.path.as_ref().filter(|path| !path.cigar.runs().is_empty()) else {
        return text + ", nothing aligned\n";
    };
    let columns: Vec<_> = path.cigar.columns().collect();
    let count = |kind| columns.iter().filter(|&&column| column == kind).count();
    let same = count(Operation::Match);
    let gaps = count(Operation::Insertion) + count(Operation::Deletion);
    let percent = 100.0 * same as f64 / columns.len() as f64;
    text += &format!(", {same} of {} identical ({percent:.1}%), {gaps} in gaps\n", columns.len());

    let row = |label, letters, position, gap| Row { label, letters, position, gap };
    let mut upper = row("query", &query, path.query_start, Operation::Deletion);
    let mut lower = row("target", target, path.target_start, Operation::Insertion);
    let digits = found.query_end.max(found.target_end).to_string().len();
    let gains =
        |a, b| scoring.code(a).zip(scoring.code(b)).is_some_and(|(a, b)| scoring.score(a, b) > 0);
    for columns in columns.chunks(COLUMNS_PER_LINE) {
        let (above, first) = upper.line(columns, digits);
        let (below, last) = lower.line(columns, digits);
        let mark = |(index, column): (usize, &Operation)| match column {
            Operation::Match => '|',
            Operation::Mismatch if gains(above[index], below[index]) => ':',
            Operation::Mismatch => '.',
            Operation::Insertion | Operation::Deletion => ' ',
        };
        let marks: String = columns.iter().enumerate().map(mark).collect();
        let middle = format!("{:6} {:digits$} {marks}", "", "");
        text += &format!("\n{first}\n{}\n{last}\n", middle.trim_end());
    }
    text
}
