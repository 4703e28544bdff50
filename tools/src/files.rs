//! Files that appear whole or not at all, and errors that name them.

use std::fs;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::interrupt::{Leftover, Registration, register, uninterrupted};
use crate::is_standard;

/// A file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: io::Error,
}

impl FileError {
    /// For `map_err`: ties an I/O error to `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self { path: path.to_owned(), cause }
    }
}

fn protected() -> MutexGuard<'static, Vec<PathBuf>> {
    static PROTECTED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PROTECTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on this process refuses to write over the file at `path`, under any name.
pub fn protect_input(path: &Path) {
    protected().extend(path.canonicalize());
}

/// Writes a file in one piece, creating its folder.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    let mut file = WholeFile::create(path)?;
    file.write_all(contents.as_ref()).map_err(FileError::at(path))?;
    file.finish()
}

/// A file that takes its name only once [`WholeFile::finish`] is called. A link, a pipe or a
/// device of that name stays what it is, and is then written through. So is `-`.
pub struct WholeFile {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
    writes_through: bool,
    _registration: Registration,
}

impl WholeFile {
    /// Starts a draft, creating the folder.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        if path.canonicalize().is_ok_and(|file| protected().contains(&file)) {
            let cause = "it is an input, and would be written over; give the output another name";
            return Err(FileError::at(path)(io::Error::other(cause)));
        }
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
        let folder = parent.unwrap_or(Path::new("."));
        uninterrupted(|| fs::create_dir_all(folder)).map_err(FileError::at(folder))?;
        let present = fs::symlink_metadata(path).ok();
        let writes_through = is_standard(path) || present.as_ref().is_some_and(|it| !it.is_file());
        let make = || match writes_through {
            true => NamedTempFile::new(),
            false => draft_in(folder, present.as_ref()),
        };
        let made = register(make, |draft| Leftover::File(draft.path().to_owned()));
        let (draft, _registration) = made.map_err(FileError::at(path))?;
        let draft = BufWriter::new(draft);
        Ok(Self { path: path.to_owned(), draft, writes_through, _registration })
    }

    /// Moves the draft into place.
    pub fn finish(self) -> Result<(), FileError> {
        let place = || {
            let draft = self.draft.into_inner()?;
            if self.writes_through {
                return write_through(&draft, &self.path);
            }
            uninterrupted(|| draft.persist(&self.path))?;
            Ok(())
        };
        place().map_err(FileError::at(&self.path))
    }
}

/// A draft with the permissions of the file that it `replaces`, or else the user's usual ones.
fn draft_in(folder: &Path, replaces: Option<&fs::Metadata>) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |draft| {
        let file = fs::File::create_new(draft)?;
        if let Some(old) = replaces {
            file.set_permissions(old.permissions())?;
        }
        Ok(file)
    })
}

fn write_through(draft: &NamedTempFile, path: &Path) -> io::Result<()> {
    let copy = |to: &mut dyn Write| io::copy(&mut draft.reopen()?, to).and_then(|_| to.flush());
    let copy_to_path = || copy(&mut fs::File::create(path)?);
    let outcome = if is_standard(path) {
        copy(&mut io::stdout())
    } else if path.is_file() {
        uninterrupted(copy_to_path)
    } else {
        copy_to_path()
    };
    match outcome {
        // A reader that has seen enough, such as `head`, is no error.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

impl Seek for WholeFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.draft.seek(to)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    use super::write_whole;

    #[test]
    fn a_link_a_pipe_and_a_private_file_stay_what_they_are() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, pipe] = ["file", "link", "pipe"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        write_whole(&file, "new").unwrap();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        symlink(&file, &link).unwrap();
        write_whole(&link, "linked").unwrap();
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"linked");

        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let far_end = pipe.clone();
        let reader = std::thread::spawn(|| fs::read(far_end).unwrap());
        write_whole(&pipe, "piped").unwrap();
        assert!(pipe.metadata().unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), b"piped");
    }
}
