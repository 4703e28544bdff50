//! Conditions under which work is done, as a tree of nested `if`s.

use rustc_hash::FxHashMap;

use super::graph::Word;

/// That a word is not zero, or else that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Condition {
    pub word: Word,
    pub holds: bool,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// Where some conditions all hold. It is numbered after the region around it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Region(u32);

impl Region {
    pub(super) const ALWAYS: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What makes a region of the one around it.
#[derive(Clone, Copy)]
pub(super) struct Nesting {
    pub outer: Region,
    pub condition: Condition,
}

#[derive(Default)]
pub(super) struct Regions {
    /// For each but the first.
    nestings: Vec<Nesting>,
    known: FxHashMap<(Region, Condition), Region>,
}

impl Regions {
    pub(super) fn len(&self) -> usize {
        self.nestings.len() + 1
    }

    pub(super) fn all(&self) -> impl DoubleEndedIterator<Item = Region> + use<> {
        (0..self.len() as u32).map(Region)
    }

    pub(super) fn nesting(&self, region: Region) -> Option<Nesting> {
        Some(self.nestings[region.index().checked_sub(1)?])
    }

    /// The innermost comes first.
    pub(super) fn conditions(&self, region: Region) -> impl Iterator<Item = Condition> {
        let nestings = std::iter::successors(self.nesting(region), |it| self.nesting(it.outer));
        nestings.map(|nesting| nesting.condition)
    }

    pub(super) fn implies(&self, region: Region, condition: Condition) -> bool {
        self.conditions(region).any(|own| own == condition)
    }

    pub(super) fn find(&self, outer: Region, condition: Condition) -> Option<Region> {
        self.known.get(&(outer, condition)).copied()
    }

    pub(super) fn within(&mut self, outer: Region, condition: Condition) -> Region {
        *self.known.entry((outer, condition)).or_insert_with(|| {
            self.nestings.push(Nesting { outer, condition });
            Region(self.nestings.len() as u32)
        })
    }

    /// The region of the conditions that two have in common.
    pub(super) fn common(&mut self, first: Region, second: Region) -> Region {
        if first == second {
            return first;
        }
        let Some(Nesting { outer, condition }) = self.nesting(first) else { return first };
        let around = self.common(outer, second);
        if self.implies(second, condition) { self.within(around, condition) } else { around }
    }
}
