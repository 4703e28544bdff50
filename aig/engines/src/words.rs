//! A bit for each pattern, of several signals.

/// A row of words for each signal. Patterns go 32 to a word, whose number is its lane.
#[derive(Debug, Clone)]
pub struct Words {
    lanes: usize,
    pub(crate) words: Vec<u32>,
}

#[allow(missing_docs)]
impl Words {
    /// There is at least one lane.
    pub fn zeros(rows: usize, patterns: u64) -> Self {
        let lanes = patterns.div_ceil(32).max(1) as usize;
        Self { lanes, words: vec![0; rows * lanes] }
    }

    /// A row for each of `bits`, the same in every pattern.
    pub fn alike(bits: impl IntoIterator<Item = bool>, patterns: u64) -> Self {
        let lanes = Self::zeros(0, patterns).lanes;
        let row = |bit| std::iter::repeat_n(u32::from(bit).wrapping_neg(), lanes);
        Self { lanes, words: bits.into_iter().flat_map(row).collect() }
    }

    #[inline]
    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn rows(&self) -> usize {
        self.words.len() / self.lanes
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.words[row * self.lanes..][..self.lanes]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [u32] {
        &mut self.words[row * self.lanes..][..self.lanes]
    }

    #[inline]
    pub fn bit(&self, row: usize, pattern: usize) -> bool {
        self.row(row)[pattern / 32] >> (pattern % 32) & 1 == 1
    }

    /// Makes a bit high if `bit` is.
    #[inline]
    pub fn raise(&mut self, row: usize, pattern: usize, bit: bool) {
        self.row_mut(row)[pattern / 32] |= u32::from(bit) << (pattern % 32);
    }
}
