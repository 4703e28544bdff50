//! Build products kept by the hash of what they were made from.
//!
//! A product is built in a scratch folder and renamed into place, so a kill leaves nothing half
//! made. A lock, which the system drops with its holder, has parallel tests build it only once.
//! One that no longer has its digest is built again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use gatesmith_tools::{FileError, Scratch, write_whole};
use twox_hash::XxHash3_128;

use crate::Result;

const SCRATCH_PREFIX: &str = "scratch";

/// A folder of them.
pub struct Cache(PathBuf);

impl Cache {
    /// The folder `chosen`, or else `$GATESMITH_CACHE`, or else the user's.
    pub fn open(chosen: Option<&Path>) -> Result<Self> {
        let from_environment = std::env::var_os("GATESMITH_CACHE").filter(|path| !path.is_empty());
        let folder = chosen.map(Path::to_owned).or(from_environment.map(PathBuf::from));
        let folder = folder.unwrap_or_else(|| users_cache_folder().join("gatesmith"));
        Ok(Self(std::path::absolute(&folder).map_err(FileError::at(&folder))?))
    }

    fn home<'a>(&self, ingredients: impl IntoIterator<Item = &'a [u8]>) -> PathBuf {
        let mut hash = XxHash3_128::new();
        for part in ingredients {
            hash.write(&part.len().to_le_bytes());
            hash.write(part);
        }
        self.0.join(format!("{:032x}", hash.finish_128()))
    }

    /// Whether [`Cache::get`] would have nothing to build.
    pub fn has<'a>(&self, name: &str, ingredients: impl IntoIterator<Item = &'a [u8]>) -> bool {
        is_intact(&self.home(ingredients).join(name))
    }

    /// The file `name` made from `ingredients`. If it is new, `build` makes it in a given folder.
    pub fn get<'a>(
        &self,
        name: &str,
        ingredients: impl IntoIterator<Item = &'a [u8]>,
        build: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let home = self.home(ingredients);
        let product = home.join(name);
        if is_intact(&product) {
            return Ok(product);
        }
        let failed = FileError::at(&home);
        fs::create_dir_all(&home).map_err(&failed)?;
        let lock = File::create(home.join("lock")).map_err(&failed)?;
        lock.lock().map_err(&failed)?;
        if !is_intact(&product) {
            for entry in fs::read_dir(&home).map_err(&failed)?.flatten() {
                if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX) {
                    // A killed build's compiler may still be writing there, so this can fail.
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
            let scratch = Scratch::within(&home, SCRATCH_PREFIX)?;
            build(scratch.path())?;
            let built = scratch.path().join(name);
            write_whole(&seal_of(&product), digest(&built).map_err(&failed)?)?;
            fs::rename(built, &product).map_err(&failed)?;
        }
        Ok(product)
    }
}

fn users_cache_folder() -> PathBuf {
    choose_native_strategy().map_or_else(|_| std::env::temp_dir(), |folders| folders.cache_dir())
}

/// The file that holds a product's digest.
fn seal_of(product: &Path) -> PathBuf {
    product.with_extension("xxh128")
}

fn digest(file: &Path) -> io::Result<String> {
    Ok(format!("{:032x}", XxHash3_128::oneshot(&fs::read(file)?)))
}

/// Whether a product is as it was built. Loading a library that was cut short kills the process.
fn is_intact(product: &Path) -> bool {
    let sealed = fs::read_to_string(seal_of(product));
    sealed.is_ok_and(|sealed| digest(product).is_ok_and(|found| found == sealed))
}
