//! The flags that trade area for speed.

use serde::Serialize;

use super::Dae;
use super::error::Result;

#[derive(Debug, Clone, Serialize, clap::Args)]
#[doc(hidden)]
pub struct ShapeFlags {
    /// The iterations that each nest of loops does at once, a power of two up to 64 [default: 1]
    #[arg(id = "later.lanes", long = "lanes", value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lanes: Option<u32>,
    /// The copies of the kernel that share out its work-groups, up to 64 [default: 1]
    #[arg(id = "later.units", long = "units", value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub units: Option<u32>,
    /// Let the terms of a sum of floats be added in another order
    #[arg(id = "later.fast_math", long = "fast-math")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    fast_math: bool,
    /// Give no buffer a cache, even if its loads then wait for its stores
    #[arg(id = "later.no_cache", long = "no-cache")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_cache: bool,
}

impl ShapeFlags {
    pub fn apply(&self, mut design: Dae) -> Result<Dae> {
        if self.no_cache {
            design = design.without_caches()?;
        }
        if self.fast_math {
            design = design.with_fast_math()?;
        }
        let (lanes, units) = self.counts();
        design.with_lanes(lanes)?.with_units(units)
    }

    /// The lanes and the units.
    pub fn counts(&self) -> (u32, u32) {
        (self.lanes.unwrap_or(1), self.units.unwrap_or(1))
    }
}
