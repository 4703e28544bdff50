//! Keeps what NVRTC has made.

use std::path::Path;

use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::Result;
use gatesmith_sim::internal::Cache;
use gatesmith_tools::write_whole;

const NAME: &str = "kernels.cubin";
const RECEIPT: &str = "compiled";

/// What `compile` makes of `source` by a `recipe`, by way of the cache in `folder` or else the usual
/// one. The key is the whole source, so no change to a circuit or a generator meets an old entry.
/// A cache that cannot be used costs only time.
pub fn cached_cubin(
    folder: Option<&Path>,
    recipe: &str,
    source: &str,
    compile: impl Fn() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut made = None;
    let kept = Cache::open(folder).and_then(|cache| {
        cache.get(NAME, [recipe, source].map(str::as_bytes), |folder| {
            let Ok(cubin) = made.insert(compile()) else { return Ok(()) };
            Ok(write_whole(&folder.join(NAME), cubin)?)
        })
    });
    let read = || std::fs::read(kept.ok()?).ok().map(Ok);
    made.or_else(read).unwrap_or_else(compile)
}

/// A note, under a circuit's hash, that all its pieces have been compiled, so that a run had better
/// fetch them than start the interpreter. If it is stale, that run waits for the compiler.
pub struct Receipt {
    cache: Option<Cache>,
    ingredients: [Vec<u8>; 2],
}

impl Receipt {
    /// The `recipe` is what else the pieces depend on.
    pub fn new(folder: Option<&Path>, recipe: &str, aig: &Aig) -> Self {
        let recipe = format!("{} {recipe}", env!("CARGO_PKG_VERSION"));
        Self { cache: Cache::open(folder).ok(), ingredients: [recipe.into(), aig.to_binary()] }
    }

    fn ingredients(&self) -> impl Iterator<Item = &[u8]> {
        self.ingredients.iter().map(Vec::as_slice)
    }

    /// Whether it has been written.
    pub fn exists(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.has(RECEIPT, self.ingredients()))
    }

    /// Writes it, if the cache can be used.
    pub fn write(&self) {
        let build = |folder: &Path| Ok(write_whole(&folder.join(RECEIPT), "")?);
        if let Some(cache) = &self.cache {
            let _ = cache.get(RECEIPT, self.ingredients(), build);
        }
    }
}
