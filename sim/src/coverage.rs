//! What a run has reached.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Sim;

/// A cover, taken together over all the instances and turns of a loop that its line makes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CoverPoint {
    /// The file, line and column.
    pub location: String,
    /// What it is.
    pub name: String,
    /// At how many edges it was hit.
    pub hits: u64,
}

impl Sim {
    /// Every cover so far, in the order of the source. In a circuit from
    /// [`elaborate_with_coverage`](gatesmith_dsl::elaborate_with_coverage), so is each arm, state
    /// and transition.
    pub fn coverage(&self) -> Vec<CoverPoint> {
        let mut totals = BTreeMap::new();
        let groups = self.pins.interface.groups.iter().zip(&self.pins.hits);
        for (group, hits) in groups.filter(|(group, _)| group.covers) {
            for (check, hits) in group.checks.iter().zip(hits) {
                let parts = check.location.split(':');
                let order = Vec::from_iter(parts.map(|part| (part.parse::<u32>().ok(), part)));
                *totals.entry((order, &check.location, &check.name)).or_default() += hits;
            }
        }
        let point = |((_, location, name), hits): ((_, &String, &String), u64)| CoverPoint {
            location: location.clone(),
            name: name.clone(),
            hits,
        };
        totals.into_iter().map(point).collect()
    }
}
