//! Reading, always up to a limit: a name may lead to a device or a pipe that never ends.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{FileError, is_standard, standard};

const MOST_BYTES: usize = 1 << 30;
const MOST_TEXT_BYTES: usize = 256 << 20;

/// A file, to read as a stream. Standard input may hold 1 GiB.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    if is_standard(path) {
        return Ok(Box::new(standard::input(MOST_BYTES)?));
    }
    Ok(Box::new(File::open(path)?))
}

/// The bytes of a file of at most 1 GiB.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    read_at_most(path, MOST_BYTES)
}

/// The bytes of a file, which is refused if it holds more than `most`, a whole number of MiB.
pub fn read_at_most(path: &Path, most: usize) -> Result<Vec<u8>, FileError> {
    let read = || {
        if is_standard(path) {
            return Ok(standard::input(most)?.to_vec());
        }
        let file = File::open(path)?;
        if file.metadata()?.len() > most as u64 {
            return Err(too_long(most));
        }
        let mut bytes = Vec::new();
        at_most(file, most).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(FileError::at(path))
}

/// The text of a file of at most 256 MiB.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    read_text_at_most(path, MOST_TEXT_BYTES)
}

/// The text of a file of at most `most` bytes.
pub fn read_text_at_most(path: &Path, most: usize) -> Result<String, FileError> {
    Ok(decode(&read_at_most(path, most)?))
}

/// As UTF-8, unless a byte-order mark says UTF-16.
#[cfg(feature = "utf16")]
fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

#[cfg(not(feature = "utf16"))]
fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}

/// `source`, which fails once it has given more than `most` bytes, a whole number of MiB.
pub fn at_most(source: impl Read, most: usize) -> impl Read {
    Limited { source: source.take(most as u64 + 1), most }
}

struct Limited<R> {
    source: io::Take<R>,
    most: usize,
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        if self.source.limit() == 0 { Err(too_long(self.most)) } else { Ok(count) }
    }
}

fn too_long(most: usize) -> io::Error {
    io::Error::other(format!("such a file holds at most {} MiB", most >> 20))
}

#[cfg(test)]
mod tests {
    use super::read_at_most;

    #[test]
    fn a_file_past_its_limit_is_refused_and_one_at_it_is_whole() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |bytes| {
            file.as_file().set_len(bytes).unwrap();
            read_at_most(file.path(), 1 << 20)
        };
        assert_eq!(read(1 << 20).unwrap().len(), 1 << 20);
        assert!(read((1 << 20) + 1).unwrap_err().to_string().ends_with("at most 1 MiB"));
        let endless = read_at_most("/dev/zero".as_ref(), 1 << 20);
        assert_eq!(endless.unwrap_err().to_string(), "/dev/zero: such a file holds at most 1 MiB");
    }
}
