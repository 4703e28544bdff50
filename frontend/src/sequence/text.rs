//! The lines of a file, whether or not it is compressed, one at a time.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use gatesmith_tools::{FileError, at_most};

use crate::error::{Error, Result};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// More than any human chromosome, which some files have on one line.
const LONGEST_LINE: usize = 256 << 20;

/// The text of a file of at most `most` bytes, both before and after it is unpacked.
pub(crate) fn open(path: &Path, most: usize) -> Result<Box<dyn BufRead + Send>> {
    let opened = gatesmith_tools::open(path).and_then(|file| decode(file, most));
    opened.map_err(FileError::at(path)).map_err(Error::unreadable)
}

/// The same from any source.
pub(crate) fn decode(
    source: impl Read + Send + 'static,
    most: usize,
) -> io::Result<Box<dyn BufRead + Send>> {
    let mut source = at_most(source, most);
    let mut start = Vec::new();
    source.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
    let is_gzip = start == GZIP_MAGIC;
    let source = io::Cursor::new(start).chain(source);
    let bytes: Box<dyn Read + Send> = if is_gzip {
        Box::new(at_most(MultiGzDecoder::new(source), most))
    } else {
        Box::new(source)
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(BufReader::new(text)))
}

/// A line that is not blank, trimmed.
pub(crate) struct Line {
    pub number: usize,
    pub text: String,
}

impl Line {
    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        Error::at_line(self.number, cause)
    }
}

/// Lines end in a line feed, a carriage return or both.
pub(crate) struct Lines<R> {
    source: R,
    number: usize,
    follows_return: bool,
    peeked: Option<Line>,
}

impl<R: BufRead> Lines<R> {
    pub(crate) fn new(source: R) -> Self {
        Self { source, number: 0, follows_return: false, peeked: None }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Line>> {
        if self.peeked.is_some() {
            return Ok(self.peeked.take());
        }
        let mut bytes = Vec::new();
        loop {
            self.number += 1;
            bytes.clear();
            let goes_on = self.read_line(&mut bytes);
            let goes_on =
                goes_on.map_err(|error| Error::at_line(self.number, error.to_string()))?;
            let text = String::from_utf8_lossy(&bytes);
            if !text.trim().is_empty() {
                return Ok(Some(Line { number: self.number, text: text.trim().to_owned() }));
            }
            if !goes_on {
                return Ok(None);
            }
        }
    }

    /// The next line, unless it starts with `mark`.
    pub(crate) fn next_unless(&mut self, mark: char) -> Result<Option<Line>> {
        self.peeked = self.next()?;
        Ok(self.peeked.take_if(|line| !line.text.starts_with(mark)))
    }

    /// Returns whether the line had an end, which the last may not.
    fn read_line(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        if std::mem::take(&mut self.follows_return) && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        loop {
            let buffer = self.source.fill_buf()?;
            let end = buffer.iter().position(|&byte| byte == b'\n' || byte == b'\r');
            let length = end.unwrap_or(buffer.len());
            if line.len() + length > LONGEST_LINE {
                let most = LONGEST_LINE >> 20;
                return Err(io::Error::other(format!("a line holds at most {most} MiB")));
            }
            line.extend(&buffer[..length]);
            if let Some(end) = end {
                self.follows_return = buffer[end] == b'\r';
                self.source.consume(end + 1);
                return Ok(true);
            }
            if length == 0 {
                return Ok(false);
            }
            self.source.consume(length);
        }
    }
}
