//! Watches for two units that touch one byte, as the units run one after another.

/// For each byte of the memory, the numbers of two units.
pub(super) struct Touches {
    first: Vec<Option<u8>>,
    /// The last that stored there, if any changed it.
    author: Vec<Option<u8>>,
}

impl Touches {
    pub(super) fn new(bytes: usize) -> Self {
        Self { first: vec![None; bytes], author: vec![None; bytes] }
    }

    /// Returns whether that is a race.
    pub(super) fn load(&mut self, unit: u8, at: usize) -> bool {
        self.first[at].get_or_insert(unit);
        self.author[at].is_some_and(|author| author != unit)
    }

    /// The same. Several units may store one value, as those of a search do.
    pub(super) fn store(&mut self, unit: u8, at: usize, changes: bool) -> bool {
        if changes || self.author[at].is_some() {
            self.author[at] = Some(unit);
        }
        *self.first[at].get_or_insert(unit) != unit && changes
    }
}
