//! Sequences from a file or from standard input, a batch at a time.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;

use gatesmith_tools::{FileError, Location, is_standard};

use super::output;
use crate::sequence::Sequence;
use crate::{Error, Result};

/// Fewer letters than this say little of their kind.
pub(super) const TELLING_LENGTH: usize = 20;
const BATCH_RECORDS: usize = 1024;
pub(super) const BATCH_LETTERS: usize = 1 << 18;

pub(super) type Records = Box<dyn Iterator<Item = Result<Sequence>>>;

/// What messages call a file.
pub(super) fn name(path: &Path) -> &Path {
    if is_standard(path) { Path::new("standard input") } else { path }
}

/// The records of a file of any length.
pub(super) fn stream(path: &Path) -> Result<Records> {
    Ok(if is_standard(path) {
        Box::new(Sequence::read_stream(std::io::stdin(), name(path))?.map(|record| Ok(record?)))
    } else {
        let file = File::open(path).map_err(FileError::at(path))?;
        Box::new(Sequence::read_stream(file, path)?.map(|record| Ok(record?)))
    })
}

/// Those of a file that is kept whole, and so has a limit.
pub(super) fn limited(path: &Path) -> Result<Records> {
    if is_standard(path) {
        return stream(path);
    }
    Ok(Box::new(Sequence::read_each(path)?.map(|record| Ok(record?))))
}

/// `cause`, with the place of its record.
pub(super) fn locate(path: &Path, id: &str, line: usize, cause: impl Display) -> String {
    Location::new(name(path), line).fault(format!("record {id:?}: {cause}")).to_string()
}

pub(super) fn refuse(path: &Path, record: &Sequence, cause: impl Display) -> Error {
    Error::input(locate(path, &record.id, record.line, cause))
}

/// Hands `items` to `work` in batches, until the output has no reader, unless it `owes_a_file`. Those
/// before an error are done before it is returned.
pub(super) fn in_batches<T>(
    items: impl Iterator<Item = Result<T>>,
    letters: impl Fn(&T) -> usize,
    owes_a_file: bool,
    mut work: impl FnMut(&[T]) -> Result<()>,
) -> Result<()> {
    let mut batch = Vec::new();
    let mut total = 0;
    for item in items {
        let item = item.or_else(|error| work(&batch).and(Err(error)))?;
        total += letters(&item);
        batch.push(item);
        if batch.len() == BATCH_RECORDS || total >= BATCH_LETTERS {
            work(&std::mem::take(&mut batch))?;
            total = 0;
            if output::reader_has_left() && !owes_a_file {
                break;
            }
        }
    }
    work(&batch)
}

/// Whether over a tenth are amino acids that stand for no base. A protein has about a third.
pub(super) fn look_like_amino_acids<'a>(letters: impl Iterator<Item = &'a u8>) -> bool {
    share_of(b"EFILPQ", letters) > 0.1
}

/// Whether nine in ten are plain bases.
pub(super) fn look_like_bases<'a>(letters: impl Iterator<Item = &'a u8>) -> bool {
    share_of(b"ACGTUN", letters) >= 0.9
}

fn share_of<'a>(kinds: &[u8], letters: impl Iterator<Item = &'a u8>) -> f64 {
    const SAMPLE: usize = 1 << 20;
    let (mut found, mut all) = (0, 0);
    for letter in letters.take(SAMPLE) {
        found += u32::from(kinds.contains(letter));
        all += 1;
    }
    f64::from(found) / f64::from(all.max(1))
}
