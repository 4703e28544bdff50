//! The name `-`, which is standard input to a reader and standard output to a writer.

use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use crate::at_most;

/// Whether `path` is `-`. A file of that name is `./-`.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// All of standard input, which is kept, since some files are read twice.
pub(crate) fn input(most: usize) -> io::Result<&'static [u8]> {
    static KEPT: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(bytes) = KEPT.get() {
        return Ok(bytes);
    }
    let mut bytes = Vec::new();
    at_most(io::stdin(), most).read_to_end(&mut bytes)?;
    Ok(KEPT.get_or_init(|| bytes))
}
