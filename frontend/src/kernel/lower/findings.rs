//! What lowering finds besides the graph.

use gatesmith_tools::{Fault, Location};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::graph::{Graph, Scope, Value};
use crate::kernel::llvm::Type;

#[derive(Default)]
pub(crate) struct Findings {
    /// Each load and store, with the type of the value that it moves all or part of.
    pub types: Vec<(Value, Type)>,
    pub loops: Vec<SourceLoop>,
    pub obstacles: Obstacles,
    /// For a pointer, a struct that it was used as.
    pub pointees: FxHashMap<Value, Type>,
    /// Each pointer that a memory holds at first, after that memory's number.
    pub first_pointers: Vec<(usize, Value)>,
    pub latitude: Latitude,
    /// It has a lock, a fence, or an atomic that orders other accesses.
    pub synchronizes: bool,
}

pub(crate) struct SourceLoop {
    pub scope: Scope,
    pub place: Location,
    pub has_exit: bool,
}

impl SourceLoop {
    /// Whether it may go round for ever, or until another changes a buffer. Any other condition that
    /// it cannot change is one that clang has found to be false.
    pub(super) fn may_spin(&self, graph: &Graph) -> bool {
        let Some(node) = graph.loops[self.scope].node else { return false };
        let again = graph[node].inputs[0];
        if graph[again].scope == self.scope || graph.constant(again) == Some(0) {
            return false;
        }
        let mut seen = FxHashSet::default();
        let mut pending = vec![again];
        while let Some(value) = pending.pop() {
            if graph[value].site.as_ref().is_some_and(|site| site.is_hoisted) {
                return true;
            }
            pending.extend(graph[value].inputs.iter().filter(|&&input| seen.insert(input)));
        }
        !self.has_exit
    }
}

/// The things that keep a kernel from becoming hardware, each with the first places that have it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Obstacles {
    faults: Vec<Fault>,
}

impl Obstacles {
    const MOST: usize = 64;
    const MOST_PLACES: usize = 4;

    pub(crate) fn add(&mut self, what: &str, place: &Location) {
        let places: Vec<_> =
            self.iter().filter(|it| it.cause == what).map(|it| &it.location).collect();
        let has_room = self.faults.len() < Self::MOST && places.len() < Self::MOST_PLACES;
        if has_room && !places.contains(&place) {
            self.faults.push(place.clone().fault(what));
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter()
    }
}

/// Where the language lets two right results differ.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Latitude {
    /// Float operations may be fused or reordered.
    pub in_rounding: bool,
    /// A minimum or a maximum may take either zero.
    pub in_zeros: bool,
    /// A vector of three may be stored with any fourth lane.
    pub in_spare_lanes: bool,
}
