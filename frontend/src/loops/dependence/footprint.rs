//! The uses of one subscript in one loop.

use std::sync::Arc;

use indexmap::IndexMap;
use num_integer::Integer;

use crate::affine::{self, Distance, Subscript};
use crate::loops::{Access, Bounds, Statement};

/// Where a computed subscript may lie.
const ANYWHERE: Bounds = Bounds { low: -1 << 40, high: 1 << 40 };

/// In the order in which they happen within an iteration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub statement: usize,
    pub writes: bool,
}

/// Uses that touch the same element in any one iteration, or one statement's computed subscript.
pub(crate) struct Footprint {
    pub variable: usize,
    subscript: Subscript,
    /// It may touch any element, in any iteration.
    is_computed: bool,
    pub uses: Vec<Use>,
    /// Positions in `uses`.
    first_write: Option<usize>,
    last_write: Option<usize>,
    /// It touches no more than every `step`th element from `low` to `high`.
    pub low: i64,
    pub high: i64,
    pub step: i64,
}

/// Each variable's footprints in statements whose indices begin at `start`.
pub(crate) fn of(statements: &[Statement], start: usize) -> IndexMap<usize, Vec<Footprint>> {
    let mut footprints = IndexMap::new();
    for (index, statement) in (start..).zip(statements) {
        let loads = statement.loads().map(|access| (access, false));
        for (access, writes) in loads.chain([(statement.target, true)]) {
            let owner = access.computed.map(|_| index);
            let key = (access, statement.nest.last().map(Arc::as_ptr), owner);
            let footprint =
                footprints.entry(key).or_insert_with(|| Footprint::new(statement, access));
            footprint.add(Use { statement: index, writes });
        }
    }
    let mut by_variable: IndexMap<usize, Vec<Footprint>> = IndexMap::new();
    for footprint in footprints.into_values() {
        by_variable.entry(footprint.variable).or_default().push(footprint);
    }
    by_variable
}

/// Each use of one element, paired with those that it directly follows.
pub(crate) fn in_turn<T: Copy + Into<Use>>(uses: impl Iterator<Item = T>) -> Vec<(T, T)> {
    let mut pairs = Vec::new();
    let mut last_write = None;
    let mut reads = Vec::new();
    for this in uses {
        pairs.extend(last_write.map(|write| (write, this)));
        if this.into().writes {
            pairs.extend(reads.drain(..).map(|read| (read, this)));
            last_write = Some(this);
        } else {
            reads.push(this);
        }
    }
    pairs
}

/// A use, and which of two footprints it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Owned {
    usage: Use,
    is_seconds: bool,
}

impl From<Owned> for Use {
    fn from(owned: Owned) -> Self {
        owned.usage
    }
}

impl Footprint {
    fn new(statement: &Statement, access: Access) -> Self {
        let Access { variable, index, computed } = access;
        let is_computed = computed.is_some();
        let trips = (0..statement.nest.len()).map(|depth| statement.most_trips(depth)).collect();
        let span = if is_computed { ANYWHERE } else { statement.span(index) };
        Self {
            variable,
            subscript: Subscript { index, trips },
            is_computed,
            uses: Vec::new(),
            first_write: None,
            last_write: None,
            low: span.low,
            high: span.high,
            step: if is_computed { 1 } else { index.spacing() },
        }
    }

    fn add(&mut self, usage: Use) {
        if usage.writes {
            self.first_write.get_or_insert(self.uses.len());
            self.last_write = Some(self.uses.len());
        }
        self.uses.push(usage);
    }

    pub(crate) fn writes(&self) -> bool {
        self.first_write.is_some()
    }

    /// See [`affine::distance`].
    pub(crate) fn distance(&self, sink: &Self, shared: usize, carrier: usize) -> Option<Distance> {
        if !self.is_computed && !sink.is_computed {
            return affine::distance(&self.subscript, &sink.subscript, shared, carrier);
        }
        let may_meet = carrier == shared || self.subscript.trips[carrier] > 1;
        may_meet.then(|| (0..shared).map(|depth| (depth < carrier).then_some(0)).collect())
    }

    /// The pairs that put all of its uses before all of `later`'s.
    pub(crate) fn then(&self, later: &Self) -> Vec<(Use, Use)> {
        let ending = &self.uses[self.last_write.unwrap_or(0)..];
        let opening = &later.uses[..later.first_write.map_or(later.uses.len(), |first| first + 1)];
        across(ending, opening, false)
    }

    /// The pairs that order its uses and `other`'s within an iteration.
    pub(crate) fn interleaved_with(&self, other: &Self) -> Vec<(Use, Use)> {
        across(&self.uses, &other.uses, true)
    }

    /// Whether whatever overlaps `earlier` must follow one of its writes too.
    pub(crate) fn hides(&self, earlier: &Self) -> bool {
        let is_on_grid = |offset: i64| Integer::is_multiple_of(&offset, &self.step);
        self.writes()
            && !self.is_computed
            && (self.low <= earlier.low && earlier.high <= self.high)
            && (is_on_grid(earlier.step) && is_on_grid(earlier.low - self.low))
    }

    /// Grows until it hides `earlier`.
    pub(crate) fn absorb(&mut self, earlier: &Self) {
        self.low = self.low.min(earlier.low);
        self.high = self.high.max(earlier.high);
        self.step = 1;
    }
}

/// The pairs of [`in_turn`] that have a use from each side.
fn across(first: &[Use], second: &[Use], is_interleaved: bool) -> Vec<(Use, Use)> {
    let firsts = first.iter().map(|&usage| Owned { usage, is_seconds: false });
    let seconds = second.iter().map(|&usage| Owned { usage, is_seconds: true });
    let mut uses = Vec::from_iter(firsts.chain(seconds));
    if is_interleaved {
        uses.sort();
    }
    let pairs = in_turn(uses.into_iter()).into_iter();
    let crossing = pairs.filter(|(earlier, later)| earlier.is_seconds != later.is_seconds);
    crossing.map(|(earlier, later)| (earlier.usage, later.usage)).collect()
}
