//! Which states are rare. Latches go eight to a bin, and each value of each bin is counted.

use gatesmith_aig_engines::Words;

const BIN: usize = 8;
/// How many of the rarest states are taken up.
const CHOSEN: usize = 64;

/// Each bit of a byte, moved to the low end of a byte of its own.
const SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte >> 1] << 8 | byte as u64 & 1;
        byte += 1;
    }
    table
};

pub(super) struct Rarity {
    latches: usize,
    counts: Vec<[u32; 1 << BIN]>,
}

impl Rarity {
    /// For the first so many rows of a state.
    pub(super) fn new(latches: usize) -> Self {
        Self { latches, counts: vec![[0; 1 << BIN]; latches.div_ceil(BIN)] }
    }

    /// Counts the states of `patterns`, which are in rising order, and gives those in the rarest,
    /// the rarest first. Of those that seem to be in one state, it gives one.
    pub(super) fn rank(&mut self, state: &Words, patterns: &[usize]) -> Vec<usize> {
        let mut lanes = Vec::new();
        let mut places = Vec::new();
        for &pattern in patterns {
            if lanes.last() != Some(&(pattern / 32)) {
                lanes.push(pattern / 32);
            }
            places.push(32 * (lanes.len() - 1) + pattern % 32);
        }
        let mut scores = vec![0u64; patterns.len()];
        let mut bytes = vec![[0; 8]; 4 * lanes.len()];
        for (first, counts) in (0..).step_by(BIN).zip(&mut self.counts) {
            let rows =
                Vec::from_iter((first..self.latches.min(first + BIN)).map(|it| state.row(it)));
            let values = transpose(&rows, &lanes, &mut bytes);
            // A bin that is alike in all tells none from another.
            if places.iter().all(|&place| values[place] == values[places[0]]) {
                let count = &mut counts[usize::from(values[places[0]])];
                *count = count.saturating_add(places.len() as u32);
                continue;
            }
            for &place in &places {
                let count = &mut counts[usize::from(values[place])];
                *count = count.saturating_add(1);
            }
            // The value is added to tell apart states that are equally rare.
            let weight = |value: usize| u64::from(u32::MAX / counts[value].max(1)) << 16;
            let weights: [u64; 1 << BIN] = std::array::from_fn(|it| weight(it) + it as u64);
            for (score, &place) in scores.iter_mut().zip(&places) {
                *score = score.saturating_add(weights[usize::from(values[place])]);
            }
        }
        best(&scores).map(|index| patterns[index]).collect()
    }
}

/// The places of the highest scores, the highest first, and one for each score.
fn best(scores: &[u64]) -> impl Iterator<Item = usize> + use<> {
    let mut best: Vec<(u64, usize)> = Vec::new();
    for (index, &score) in scores.iter().enumerate() {
        if best.get(CHOSEN - 1).is_none_or(|&(least, _)| score > least)
            && let Err(place) = best.binary_search_by(|(other, _)| score.cmp(other))
        {
            best.insert(place, (score, index));
            best.truncate(CHOSEN);
        }
    }
    best.into_iter().map(|(_, index)| index)
}

/// A byte for each pattern of `lanes`, with a bit for each row.
fn transpose<'a>(rows: &[&[u32]], lanes: &[usize], bytes: &'a mut [[u8; 8]]) -> &'a [u8] {
    for (&lane, bytes) in lanes.iter().zip(bytes.chunks_mut(4)) {
        let mut quarters = [0; 4];
        for (bit, row) in rows.iter().enumerate() {
            for (quarter, byte) in quarters.iter_mut().zip(row[lane].to_le_bytes()) {
                *quarter |= SPREAD[usize::from(byte)] << bit;
            }
        }
        bytes.copy_from_slice(&quarters.map(u64::to_le_bytes));
    }
    bytes.as_flattened()
}
