//! How much a miss fetches: its line, or the rest of its block if it carries on from a recent one.
//!
//! Only a walk up an array does that. A gather, or two arrays that evict each other, would waste
//! most of a block.

use gatesmith_dsl::prelude::*;

use super::banks::Access;
use crate::alu::Fabric;

pub(crate) const LINE_WORDS: u32 = 32;
/// The longest burst of AXI4.
const MOST_BLOCK_WORDS: u32 = 256;
/// The arrays that can be walked together.
const WALKS: usize = 8;

impl Fabric {
    /// The most that one miss fetches: so little of the cache that the walks seldom meet in it.
    pub(crate) fn block_words(&self) -> u32 {
        (self.memory_words / (2 * WALKS as u32)).clamp(2 * LINE_WORDS, MOST_BLOCK_WORDS)
    }
}

#[derive(Bundle, Clone, Copy)]
pub(crate) struct Fetch {
    pub is_valid: Sig,
    pub address: Sig,
    /// One less than its words.
    pub len: Sig,
}

/// The fetch for a `miss`, a cycle later. `end` is the address after the last fetch.
#[named]
pub(crate) fn read_ahead(m: &Module, block_words: u32, miss: Access, end: Sig) -> Fetch {
    let line_bits = LINE_WORDS.ilog2();
    let is_valid = m.delay(miss.is_valid).reset(0);
    let line = m.delay(miss.address.bits(line_bits..));
    let mut ends = vec![end.bits(line_bits..)];
    for walk in 1..WALKS {
        ends.push(m.delay(ends[walk - 1]).enable(is_valid).reset(0));
    }
    let carries_on = Vec::from_iter(ends.iter().map(|&end| end.eq(line))).pack().any();
    let lines_left = !line.truncate(block_words.ilog2() - line_bits);
    Fetch {
        is_valid,
        address: cat([line, lit(0, line_bits)]),
        len: cat([carries_on.mux(lines_left, 0), lit(LINE_WORDS - 1, line_bits)]),
    }
}
