//! Watches for two compute units that touch one byte, with nothing to order them.
//!
//! Each unit counts its releases, and learns of another's count when it acquires what that has
//! released. A touch is ordered before a unit's present if the unit has learnt of a later count.

use rustc_hash::FxHashMap;

const UNIT_BITS: u32 = 6;

/// A unit, below its count at the time. Counts start at 1, so 0 stands for no touch.
type Stamp = u32;

/// Where units hand each other what they know.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Address(u64),
    Lock(u64),
}

/// The last two units that did something.
type Latest = [Stamp; 2];

pub(super) struct Touches {
    /// For each byte, who has seen it before storing there, and who has stored since it changed.
    bytes: Vec<[Latest; 2]>,
    /// For each unit, the counts of all that it knows.
    known: Vec<Vec<u32>>,
    released: FxHashMap<Place, Vec<u32>>,
}

fn unit_of(stamp: Stamp) -> usize {
    stamp as usize % (1 << UNIT_BITS)
}

fn note(latest: &mut Latest, stamp: Stamp) {
    let other = latest[usize::from(unit_of(latest[0]) == unit_of(stamp))];
    *latest = [stamp, other];
}

fn learn(known: &mut [u32], from: &[u32]) {
    known.iter_mut().zip(from).for_each(|(own, &other)| *own = other.max(*own));
}

impl Touches {
    pub(super) fn new(bytes: usize, units: usize) -> Self {
        let own_count = |unit| (0..units).map(|other| u32::from(other == unit)).collect();
        let known = (0..units).map(own_count).collect();
        Self { bytes: vec![[[0; 2]; 2]; bytes], known, released: FxHashMap::default() }
    }

    pub(super) fn acquire(&mut self, unit: usize, place: Place) {
        learn(&mut self.known[unit], self.released.get(&place).map_or(&[], Vec::as_slice));
    }

    pub(super) fn release(&mut self, unit: usize, place: Place) {
        let own = &mut self.known[unit];
        learn(self.released.entry(place).or_insert_with(|| own.clone()), own);
        own[unit] += 1;
    }

    /// Returns whether it is a race. A store `changes` the byte or not, and a load has no say.
    /// Several units may store one value, as those of a search do. Unless the buffer `is_shared`,
    /// nothing orders them.
    pub(super) fn touch(
        &mut self,
        unit: usize,
        at: usize,
        changes: Option<bool>,
        is_shared: bool,
    ) -> bool {
        let known = &self.known[unit];
        let is_loose = |&stamp: &Stamp| {
            let is_ordered = is_shared && stamp >> UNIT_BITS <= known[unit_of(stamp)];
            stamp != 0 && unit_of(stamp) != unit && !is_ordered
        };
        let now = known[unit] << UNIT_BITS | unit as u32;
        let [readers, authors] = &mut self.bytes[at];
        let is_author = authors[0] != 0 && unit_of(authors[0]) == unit;
        let stores = changes.is_some_and(|changes| changes || authors[0] != 0);
        let is_race = if stores {
            readers.iter().any(is_loose) || changes == Some(true) && authors.iter().any(is_loose)
        } else {
            is_loose(&authors[0])
        };
        note(if stores || is_author { authors } else { readers }, now);
        is_race
    }
}
