//! The two files' records, kept small: a million reads must not fill the memory.
//!
//! Each is a line of its fields with tabs between, which no field can hold.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use gatesmith_tools::FileError;
use tempfile::SpooledTempFile;

use super::input::{self, Records};
use super::tabular::Named;
use crate::sequence::Sequence;
use crate::{Error, Result};

/// More queries than this go to a temporary file, which has no name and so cannot be left behind.
const QUERY_BYTES_IN_MEMORY: usize = 8 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub id: &'a str,
    pub letters: &'a str,
    /// Empty for FASTA.
    pub qualities: &'a str,
    /// The number of its header's line.
    line: &'a str,
}

impl<'a> Record<'a> {
    pub(crate) fn unpack(packed: &'a str) -> Self {
        let mut fields = packed.split('\t');
        let mut field = || fields.next().expect("`pack` wrote four");
        Self { id: field(), letters: field(), qualities: field(), line: field() }
    }

    pub(super) fn named(self) -> Named<'a> {
        Named { id: self.id, length: self.letters.len() }
    }

    fn pack(record: &Sequence, store: &mut impl Write) -> io::Result<()> {
        let qualities = record.qualities.as_deref().unwrap_or_default();
        for field in [record.id.as_bytes(), &record.letters, qualities] {
            store.write_all(field)?;
            store.write_all(b"\t")?;
        }
        writeln!(store, "{}", record.line)
    }
}

/// What is known of a file without going through it again.
#[derive(Default)]
pub(crate) struct Summary {
    path: PathBuf,
    /// How many records have each number of letters.
    pub lengths: BTreeMap<usize, u64>,
    pub longest_name: usize,
}

impl Summary {
    /// Reads a file into `store`.
    fn read(path: &Path, records: Records, store: &mut impl Write) -> Result<Self> {
        let mut summary = Self { path: path.to_owned(), ..Self::default() };
        for record in records {
            let record = record?;
            *summary.lengths.entry(record.letters.len()).or_default() += 1;
            summary.longest_name = summary.longest_name.max(record.id.chars().count());
            Record::pack(&record, store).map_err(store_failed)?;
        }
        store.flush().map_err(store_failed)?;
        Ok(summary)
    }

    pub(crate) fn records(&self) -> u64 {
        self.lengths.values().sum()
    }

    pub(crate) fn letters(&self) -> u64 {
        self.lengths.iter().map(|(&length, count)| length as u64 * count).sum()
    }

    /// The letters in the longest record, and at least one.
    pub(crate) fn longest(&self) -> u32 {
        self.lengths.keys().copied().fold(1, usize::max) as u32
    }

    /// `cause`, with the place of its record.
    pub(crate) fn locate(&self, record: Record, cause: impl Display) -> String {
        let line = record.line.parse().expect("`pack` wrote a number");
        input::locate(&self.path, record.id, line, cause)
    }
}

fn store_failed(cause: io::Error) -> Error {
    FileError::at(&std::env::temp_dir())(cause).into()
}

/// Every query goes through all of them, so they stay in memory.
pub(crate) struct Targets {
    pub summary: Summary,
    packed: String,
}

impl Targets {
    pub(super) fn read(path: &Path, records: Records) -> Result<Self> {
        let mut packed = Vec::new();
        let summary = Summary::read(path, records, &mut packed)?;
        Ok(Self { summary, packed: String::from_utf8(packed).expect("every field is text") })
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.packed.lines().map(Record::unpack)
    }
}

/// A copy, since they are checked before they are aligned, and a pipe can be read only once.
pub(crate) struct Queries {
    pub summary: Summary,
    packed: RefCell<SpooledTempFile>,
}

impl Queries {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut packed = SpooledTempFile::new(QUERY_BYTES_IN_MEMORY);
        let summary = Summary::read(path, input::limited(path)?, &mut BufWriter::new(&mut packed))?;
        Ok(Self { summary, packed: RefCell::new(packed) })
    }

    /// Each, for [`Record::unpack`].
    pub(crate) fn packed(&self) -> impl Iterator<Item = Result<String>> {
        let lines = BufReader::new(Cursor { store: &self.packed, position: 0 }).lines();
        lines.map(|line| line.map_err(store_failed))
    }

    pub(crate) fn try_for_each(&self, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        self.packed().try_for_each(|packed| visit(Record::unpack(&packed?)))
    }
}

struct Cursor<'a> {
    store: &'a RefCell<SpooledTempFile>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut store = self.store.borrow_mut();
        store.seek(SeekFrom::Start(self.position))?;
        let count = store.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
