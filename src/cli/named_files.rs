//! The files that a command line names. None is written over, or written twice.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use clap::builder::{PathBufValueParser, TypedValueParser};
use gatesmith_tools::{FileError, is_standard, protect_input};

use super::output;
use crate::{Error, Result};

/// The flags that name a file to write, by their fields.
const WRITTEN: [&str; 8] =
    ["dot", "dumps", "later.fst", "miter", "output", "roofline", "stats", "vcd"];

/// The files that a command line names.
#[derive(Default)]
pub(crate) struct Files {
    read: Vec<Named>,
    written: Vec<Named>,
    /// How many are `-`.
    from_stdin: usize,
    to_stdout: usize,
}

struct Named {
    given: PathBuf,
    /// The same for every name of one file.
    resolved: PathBuf,
    /// The array that `--arg` reads from it, or `--dump` writes to it.
    array: Option<String>,
}

impl Files {
    pub(crate) fn named_in(matches: &ArgMatches) -> Result<Self> {
        // Global flags are repeated in the innermost command, which so has every path.
        if let Some((_, inner)) = matches.subcommand() {
            return Self::named_in(inner);
        }
        let mut files = Self::default();
        for id in matches.ids().map(clap::Id::as_str) {
            let is_written = WRITTEN.contains(&id);
            for path in values::<PathBuf>(matches, id) {
                files.add(path, None, is_written)?;
            }
            for (array, path) in values::<(String, PathBuf)>(matches, id) {
                files.add(path, Some(array), is_written)?;
            }
            for (array, value) in values::<(String, String)>(matches, id) {
                if let Some(path) = value.strip_prefix('@') {
                    files.add(Path::new(path), Some(array), false)?;
                }
            }
        }
        files.allow_updates();
        Ok(files)
    }

    /// An array may be updated in place. Its file is then an output like any other.
    fn allow_updates(&mut self) {
        let is_update = |output: &&Named| self.read.iter().any(|input| output.updates(input));
        let updated: Vec<_> = self.written.iter().filter(is_update).collect();
        self.read.retain(|input| {
            input.array.is_none() || updated.iter().all(|output| output.resolved != input.resolved)
        });
    }

    fn add(&mut self, path: &Path, array: Option<&String>, is_written: bool) -> Result<()> {
        let mut reached = path;
        if is_standard(path) {
            let count = if is_written { &mut self.to_stdout } else { &mut self.from_stdin };
            *count += 1;
            // The shell may have joined it to a file.
            reached = Path::new(if is_written { "/dev/stdout" } else { "/dev/stdin" });
        }
        let resolved = match reached.canonicalize() {
            Ok(found) if found.is_file() => found,
            Err(_) if is_written => resolve_new(reached)?,
            _ => return Ok(()),
        };
        let list = if is_written { &mut self.written } else { &mut self.read };
        list.push(Named { given: path.to_owned(), resolved, array: array.cloned() });
        Ok(())
    }

    /// Refuses, before any work, an output that is named as an input or as another output too.
    pub(crate) fn refuse_overwriting(&self) -> Result<()> {
        for (index, output) in self.written.iter().enumerate() {
            let mut others = self.read.iter().chain(&self.written[..index]);
            if others.any(|other| other.resolved == output.resolved) {
                let path = output.given.display();
                return Err(Error::input(format!(
                    "{path} is named twice, and would be written over; give the output another name"
                )));
            }
        }
        Ok(())
    }

    /// Leaves standard output to the file that is named `-`, if one is.
    pub(crate) fn claim_stdout(&self) -> Result<()> {
        match self.to_stdout {
            0 => {}
            1 => output::give_way_to_a_file(),
            _ => return Err(named_twice("output")),
        }
        Ok(())
    }

    /// Only one file can be standard input, and the processes of a sweep have none.
    pub(crate) fn check_stdin(&self, is_sweep: bool) -> Result<()> {
        match self.from_stdin {
            1.. if is_sweep => Err(Error::input("a sweep cannot read `-`; give it a file")),
            2.. => Err(named_twice("input")),
            _ => Ok(()),
        }
    }

    /// Guards the inputs against outputs that no flag names: a default, or a file in a folder.
    pub(crate) fn protect_inputs(&self) {
        for input in &self.read {
            protect_input(&input.resolved);
        }
    }
}

impl Named {
    fn updates(&self, input: &Self) -> bool {
        self.array.is_some() && self.array == input.array && self.resolved == input.resolved
    }
}

fn named_twice(stream: &str) -> Error {
    Error::input(format!("standard {stream}, `-`, can stand for only one of the files"))
}

/// The parser of a flag that names a folder to write in.
pub(crate) fn folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match is_standard(&path) {
        true => Err("a folder cannot be standard output; one of that name is ./-"),
        false => Ok(path),
    })
}

fn values<'a, T: Clone + Send + Sync + 'static>(
    matches: &'a ArgMatches,
    id: &str,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    matches.try_get_many(id).into_iter().flatten().flatten()
}

/// Where a file that does not exist yet will be.
fn resolve_new(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).map_err(FileError::at(path))?;
    let through_links =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    Ok(path.ancestors().find_map(through_links).unwrap_or(path.clone()))
}
