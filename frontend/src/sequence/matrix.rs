//! Substitution matrices, such as BLOSUM62.

use std::io::BufRead;
use std::path::Path;

use super::text::{self, Line, Lines};
use crate::error::{Error, Result};

const MOST_BYTES: usize = 1 << 20;
/// A spreadsheet writes commas or semicolons, and may quote its cells.
const SEPARATORS: [char; 5] = [' ', '\t', ',', ';', '"'];

pub(super) const AMINO_ACIDS: &[u8] = b"ARNDCQEGHILKMFPSTWYV";
/// Henikoff and Henikoff's (1992), up to the diagonal: those letters, and then NCBI's B, J, Z, X and *.
const BLOSUM62: [&[i8]; 25] = [
    &[4],
    &[-1, 5],
    &[-2, 0, 6],
    &[-2, -2, 1, 6],
    &[0, -3, -3, -3, 9],
    &[-1, 1, 0, 0, -3, 5],
    &[-1, 0, 0, 2, -4, 2, 5],
    &[0, -2, 0, -1, -3, -2, -2, 6],
    &[-2, 0, 1, -1, -3, 0, 0, -2, 8],
    &[-1, -3, -3, -3, -1, -3, -3, -4, -3, 4],
    &[-1, -2, -3, -4, -1, -2, -3, -4, -3, 2, 4],
    &[-1, 2, 0, -1, -3, 1, 1, -2, -1, -3, -2, 5],
    &[-1, -1, -2, -3, -1, 0, -2, -3, -2, 1, 2, -1, 5],
    &[-2, -3, -3, -3, -2, -3, -3, -3, -1, 0, 0, -3, 0, 6],
    &[-1, -2, -2, -1, -3, -1, -1, -2, -2, -3, -3, -1, -2, -4, 7],
    &[1, -1, 1, 0, -1, 0, 0, 0, -1, -2, -2, 0, -1, -2, -1, 4],
    &[0, -1, 0, -1, -1, -1, -1, -2, -2, -1, -1, -1, -1, -2, -1, 1, 5],
    &[-3, -3, -4, -4, -2, -2, -3, -2, -2, -3, -2, -3, -1, 1, -4, -3, -2, 11],
    &[-2, -2, -2, -3, -2, -1, -2, -3, 2, -1, -1, -2, -1, 3, -3, -2, -2, 2, 7],
    &[0, -3, -3, -3, -1, -2, -2, -3, -3, 3, 1, -2, 1, -1, -2, -2, 0, -3, -1, 4],
    &[-2, -1, 4, 4, -3, 0, 1, -1, 0, -3, -4, 0, -3, -3, -2, 0, -1, -4, -3, -3, 4],
    &[-1, -2, -3, -3, -1, -2, -3, -4, -3, 3, 3, -3, 2, 0, -3, -2, -1, -2, -1, 2, -3, 3],
    &[-1, 0, 0, 1, -3, 4, 4, -2, 0, -3, -3, 1, -1, -3, -1, 0, -1, -2, -2, -2, 0, -3, 4],
    &[
        -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
        -1,
    ],
    &[
        -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4,
        -4, 1,
    ],
];

/// A score for each pair of letters. A row is a query's letter, and a column a target's.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Matrix {
    letters: Vec<u8>,
    rows: Vec<Vec<i32>>,
}

impl Matrix {
    /// BLOSUM62, as BLAST has it.
    pub fn blosum62() -> Self {
        let letters = [AMINO_ACIDS, b"BJZX*"].concat();
        let score = |row: usize, column: usize| BLOSUM62[row.max(column)][row.min(column)].into();
        let row = |row| (0..letters.len()).map(|column| score(row, column)).collect();
        Self { rows: (0..letters.len()).map(row).collect(), letters }
    }

    /// Reads a file, or gives [`blosum62`](Self::blosum62) for that name if there is no such file.
    pub fn find(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        match path.as_os_str().eq_ignore_ascii_case("BLOSUM62") && !path.exists() {
            true => Ok(Self::blosum62()),
            false => Self::read(path),
        }
    }

    /// Reads a file in NCBI's format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_text(text::open(path, MOST_BYTES)?).map_err(|error| error.in_file(path))
    }

    /// Parses NCBI's format: `#` comments, a line of letters, then each letter with its scores.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text(text.as_bytes())
    }

    fn from_text(text: impl BufRead) -> Result<Self> {
        let mut lines = Lines::new(text);
        let heading = next_entries(&mut lines)?;
        let heading = heading.ok_or_else(|| Error::at_line(1, "there is no matrix"))?;
        let letters = columns(&heading)?;
        let mut found = vec![None; letters.len()];
        while let Some(line) = next_entries(&mut lines)? {
            add_row(&line, &letters, &mut found)?;
        }
        let mut rows = Vec::new();
        for (row, &letter) in found.into_iter().zip(&letters) {
            let missing = || heading.error(format!("{} has no row", char::from(letter)));
            rows.push(row.ok_or_else(missing)?);
        }
        Ok(Self { letters, rows })
    }

    /// Its letters, in upper case and in the order of its columns.
    pub fn letters(&self) -> &[u8] {
        &self.letters
    }

    /// Its scores. Rows and columns are both in the order of [`letters`](Matrix::letters).
    pub fn rows(&self) -> &[Vec<i32>] {
        &self.rows
    }
}

fn columns(heading: &Line) -> Result<Vec<u8>> {
    let mut letters = Vec::new();
    for word in words(&heading.text) {
        let letter = letter(heading, word)?;
        if letters.contains(&letter) {
            return Err(heading.error(format!("there are two columns for {word}")));
        }
        letters.push(letter);
    }
    Ok(letters)
}

/// Puts a line's scores in the row of its letter.
fn add_row(line: &Line, letters: &[u8], rows: &mut [Option<Vec<i32>>]) -> Result<()> {
    let mut fields = words(&line.text);
    let name = fields.next().unwrap_or_default();
    let letter = letter(line, name)?;
    let index = letters.iter().position(|&column| column == letter);
    let index = index.ok_or_else(|| line.error(format!("{name} has no column")))?;
    let scores = fields.map(|word| score(line, word)).collect::<Result<Vec<_>>>()?;
    if scores.len() != letters.len() {
        return Err(line.error(format!("{} scores for {} columns", scores.len(), letters.len())));
    }
    if rows[index].replace(scores).is_some() {
        return Err(line.error(format!("there are two rows for {name}")));
    }
    Ok(())
}

/// The next line that is neither a comment nor bare separators.
fn next_entries(lines: &mut Lines<impl BufRead>) -> Result<Option<Line>> {
    while let Some(line) = lines.next()? {
        if words(&line.text).next().is_none_or(|word| word.starts_with('#')) {
            continue;
        }
        let mut cells = line.text.trim_matches(SEPARATORS).split([',', ';']);
        if cells.any(|cell| words(cell).next().is_none()) {
            return Err(line.error("a cell is empty"));
        }
        return Ok(Some(line));
    }
    Ok(None)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(SEPARATORS).filter(|word| !word.is_empty())
}

fn letter(line: &Line, word: &str) -> Result<u8> {
    match word.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() || *letter == b'*' => {
            Ok(letter.to_ascii_uppercase())
        }
        _ => Err(line.error(format!("expected one letter or `*`, found {}", quoted(word)))),
    }
}

fn score(line: &Line, word: &str) -> Result<i32> {
    word.parse().map_err(|_| line.error(format!("{} is not a whole-number score", quoted(word))))
}

fn quoted(word: &str) -> String {
    format!("`{:.20}`", word.escape_debug().to_string())
}
