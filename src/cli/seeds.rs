//! Tries many seeds of `gatesmith sim` at once. Each is this command again, in a process of its
//! own, since a design need not be one that threads can share.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use gatesmith_tools::{FileError, ToolError, run};
use rayon::prelude::*;

use super::flags::in_place_of_fields;
use crate::sweep::quoted;
use crate::{Error, Result};

pub(super) struct FailedSeed {
    pub seed: u64,
    pub error: ToolError,
}

/// This command's words, for one seed alone. A later flag overrides an earlier one.
fn words_for(seed: u64) -> impl Iterator<Item = OsString> {
    let count = in_place_of_fields("`.seed_count`".to_owned());
    let more = [count, 1.to_string(), "--seed".to_owned(), seed.to_string()];
    std::env::args_os().chain(more.map(OsString::from))
}

/// The line that has a shell run one seed.
pub(super) fn command_for(seed: u64) -> String {
    String::from_utf8_lossy(&quoted(words_for(seed))).into_owned()
}

/// The lowest that fails, of `count` seeds from `first`.
pub(super) fn first_failure(first: u64, count: u32) -> Result<Option<FailedSeed>> {
    if first.checked_add(u64::from(count) - 1).is_none() {
        return Err(Error::input("`.seed_count` goes past the last seed"));
    }
    let program = std::env::current_exe().map_err(FileError::at(Path::new("this program")))?;
    let attempt = |index: u32| {
        let seed = first + u64::from(index);
        let error = run(Command::new(&program).args(words_for(seed).skip(1))).err()?;
        Some(FailedSeed { seed, error })
    };
    Ok((0..count).into_par_iter().by_exponential_blocks().find_map_first(attempt))
}
