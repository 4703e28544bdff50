//! The faults that no output has shown yet, packed side by side.

use gatesmith_aig_engines::Words;

use super::Fault;

pub(super) struct Survivors {
    pub faults: Vec<Fault>,
    /// The latches of each, in the pattern of its place.
    pub state: Words,
}

impl Survivors {
    pub(super) fn with_room_for(all: &Self) -> Self {
        Self { faults: Vec::new(), state: Words::zeros(all.state.rows(), all.faults.len() as u64) }
    }

    /// Adds those of `faults` that were not `detected`, with their first rows of `state`.
    pub(super) fn add(&mut self, faults: &[Fault], state: &Words, detected: &[u32]) {
        let first = self.faults.len();
        let mut kept = vec![0; detected.len()];
        for (place, &fault) in faults.iter().enumerate() {
            let bit = 1 << (place % 32) & !detected[place / 32];
            kept[place / 32] |= bit;
            self.faults.extend((bit != 0).then_some(fault));
        }
        for row in 0..self.state.rows() {
            let packed = self.state.row_mut(row);
            let mut place = first;
            for (&word, &kept) in state.row(row).iter().zip(&kept).filter(|(_, it)| **it != 0) {
                let bits = extract(word, kept) << (place % 32);
                packed[place / 32] |= bits as u32;
                if bits >> 32 != 0 {
                    packed[place / 32 + 1] |= (bits >> 32) as u32;
                }
                place += kept.count_ones() as usize;
            }
        }
    }
}

/// The bits of `word` that `mask` has, moved down together.
fn extract(word: u32, mask: u32) -> u64 {
    // Most latches are alike under most faults.
    if word & mask == 0 || word & mask == mask {
        return u64::from(word & mask != 0) * ((1 << mask.count_ones()) - 1);
    }
    let places = (0..32).rev().filter(|place| mask >> place & 1 == 1);
    places.fold(0, |bits, place| bits << 1 | u64::from(word >> place & 1))
}
