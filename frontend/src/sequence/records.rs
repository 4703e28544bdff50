//! FASTA and FASTQ.

use std::io::{BufRead, Read};
use std::path::Path;

use gatesmith_tools::FileError;

use super::text::{self, Line, Lines};
use crate::error::{Error, Result};

const MOST_BYTES: usize = 1 << 30;
/// Several times the longest human chromosome.
const MOST_LETTERS: usize = 1 << 30;
const MOST_RECORDS: usize = 1 << 24;

/// A record of a FASTA or FASTQ file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sequence {
    /// Its header, up to the first white space.
    pub id: String,
    /// Its letters, in upper case. Besides A to Z there may be `*`, a protein's stop.
    pub letters: Vec<u8>,
    /// FASTQ's quality characters, one for each letter.
    pub qualities: Option<Vec<u8>>,
    /// The line of its header, counted from 1.
    pub line: usize,
}

impl Sequence {
    /// Every record of a FASTA or FASTQ file, which may be compressed with gzip.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        Self::read_each(path.as_ref())?.collect()
    }

    /// The same records one at a time, for a file that need not fit in memory. An error is the last.
    pub fn read_each(path: &Path) -> Result<impl Iterator<Item = Result<Self>> + Send + use<>> {
        let records = Reader::records(text::open(path, MOST_BYTES)?, MOST_RECORDS);
        let path = path.to_owned();
        Ok(records.map(move |record| record.map_err(|error| error.in_file(&path))))
    }

    /// The same from a source of any length, such as a pipe. Its errors call it `name`.
    pub fn read_stream<R: Read + Send + 'static>(
        source: R,
        name: &Path,
    ) -> Result<impl Iterator<Item = Result<Self>> + Send + use<R>> {
        let text = text::decode(source, usize::MAX / 2).map_err(FileError::at(name));
        let records = Reader::records(text.map_err(Error::unreadable)?, usize::MAX);
        let name = name.to_owned();
        Ok(records.map(move |record| record.map_err(|error| error.in_file(&name))))
    }

    /// Every record of FASTA or FASTQ text. There must be at least one.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        Reader::records(text.as_bytes(), MOST_RECORDS).collect()
    }
}

/// Either format may be wrapped, and have blank lines anywhere.
struct Reader<R> {
    lines: Lines<R>,
    is_fastq: bool,
    count: usize,
    most: usize,
}

impl<R: BufRead> Reader<R> {
    fn records(source: R, most: usize) -> impl Iterator<Item = Result<Sequence>> {
        let mut reader = Self { lines: Lines::new(source), is_fastq: false, count: 0, most };
        let mut has_ended = false;
        std::iter::from_fn(move || {
            let record = if has_ended { None } else { reader.record().transpose() };
            has_ended = !matches!(record, Some(Ok(_)));
            record
        })
    }

    fn record(&mut self) -> Result<Option<Sequence>> {
        let Some(Line { number: line, text: header }) = self.lines.next()? else {
            let nothing = Error::at_line(1, "there are no FASTA or FASTQ records");
            return if self.count == 0 { Err(nothing) } else { Ok(None) };
        };
        self.is_fastq |= self.count == 0 && header.starts_with('@');
        self.count += 1;
        if self.count > self.most {
            let cause = format!("a file holds at most {MOST_RECORDS} records; split it");
            return Err(Error::at_line(line, cause));
        }
        let Some(title) = header.strip_prefix(if self.is_fastq { '@' } else { '>' }) else {
            let expected = if self.is_fastq { "`@`" } else { "`>` (FASTA) or `@` (FASTQ)" };
            return Err(Error::at_line(line, format!("a record must start with {expected}")));
        };
        let id = title.split_whitespace().next().unwrap_or_default().to_owned();
        let letters = self.letters()?;
        let qualities = self.is_fastq.then(|| self.qualities(line, letters.len())).transpose()?;
        Ok(Some(Sequence { id, letters, qualities, line }))
    }

    fn letters(&mut self) -> Result<Vec<u8>> {
        let mut letters = Vec::new();
        while let Some(line) = self.lines.next_unless(if self.is_fastq { '+' } else { '>' })? {
            check(&line, "a sequence letter", |c| {
                c.is_ascii_alphabetic() || c == '*' || c.is_whitespace()
            })?;
            for run in line.text.split_whitespace() {
                letters.extend(run.as_bytes());
            }
            if letters.len() > MOST_LETTERS {
                return Err(line.error(format!("a record holds at most {MOST_LETTERS} letters")));
            }
        }
        letters.make_ascii_uppercase();
        Ok(letters)
    }

    /// Qualities may start with `@`, so only their count tells where they end.
    fn qualities(&mut self, header: usize, length: usize) -> Result<Vec<u8>> {
        let cut_short = || Error::at_line(header, "the file ends inside this record");
        let _plus = self.lines.next()?.ok_or_else(cut_short)?;
        let mut qualities = Vec::new();
        while qualities.len() < length {
            let Some(line) = self.lines.next()? else { break };
            check(&line, "a quality", |c| c.is_ascii_graphic())?;
            qualities.extend(line.text.as_bytes());
        }
        let found = qualities.len();
        if found != length {
            let cause = format!("sequence length is {length} but quality length is {found}");
            return Err(Error::at_line(header, cause));
        }
        Ok(qualities)
    }
}

fn check(line: &Line, what: &str, allowed: impl Fn(char) -> bool) -> Result<()> {
    match line.text.chars().find(|&c| !allowed(c)) {
        Some(found) => Err(line.error(format!("{found:?} is not {what}"))),
        None => Ok(()),
    }
}
