//! Keeps what NVRTC has made.

use std::path::Path;

use gatesmith_sim::Result;
use gatesmith_sim::internal::Cache;
use gatesmith_tools::write_whole;

const NAME: &str = "kernels.cubin";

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
