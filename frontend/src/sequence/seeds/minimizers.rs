//! The words that stand for a sequence, the same on either strand.

use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub(super) struct Sampling {
    /// The bases in a word.
    pub length: usize,
    /// Of so many words in a row, one at least is kept.
    pub window: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Minimizer {
    /// Of 31 bits.
    pub hash: u32,
    /// That of its first letter.
    pub position: usize,
    /// The hash is of its reverse complement.
    pub is_reverse: bool,
}

impl Sampling {
    /// Calls `found` with each minimizer, in order. No word has a letter that is not a base.
    pub(super) fn visit(self, letters: &[u8], mut found: impl FnMut(Minimizer)) {
        let mut start = 0;
        for run in letters.split(|&letter| code(letter).is_none()) {
            self.visit_run(run, start, &mut found);
            start += run.len() + 1;
        }
    }

    fn visit_run(self, bases: &[u8], start: usize, found: &mut impl FnMut(Minimizer)) {
        let mask = (1 << (2 * self.length)) - 1;
        let mut forward = 0u64;
        let mut reverse = 0u64;
        // The words that may still be the least of a window. Their hashes rise.
        let mut hopeful: VecDeque<Minimizer> = VecDeque::new();
        let mut last = None;
        for (count, base) in (1usize..).zip(bases.iter().filter_map(|&letter| code(letter))) {
            forward = (forward << 2 | base) & mask;
            reverse = reverse >> 2 | (3 - base) << (2 * self.length - 2);
            let Some(offset) = count.checked_sub(self.length) else { continue };
            let hash = scramble(forward.min(reverse));
            let position = start + offset;
            while hopeful.back().is_some_and(|word| word.hash > hash) {
                hopeful.pop_back();
            }
            hopeful.push_back(Minimizer { hash, position, is_reverse: reverse < forward });
            if hopeful[0].position + self.window <= position {
                hopeful.pop_front();
            }
            let ends_window = offset + 1 >= self.window || count == bases.len();
            if ends_window && last.replace(hopeful[0]) != Some(hopeful[0]) {
                found(hopeful[0]);
            }
        }
    }
}

fn code(letter: u8) -> Option<u64> {
    match letter.to_ascii_uppercase() {
        b'A' => Some(0),
        b'C' => Some(1),
        b'G' => Some(2),
        b'T' | b'U' => Some(3),
        _ => None,
    }
}

/// One to one for words of up to 15 bases. The constant keeps a run of A from always being the least.
fn scramble(word: u64) -> u32 {
    const MASK: u64 = (1 << 31) - 1;
    let mut hash = (word ^ (word >> 31).wrapping_mul(0x9e37_79b9) ^ 0x5bd1_e995) & MASK;
    for odd in [0x2c1b_3c6d, 0x297a_2d39] {
        hash = (hash * odd) & MASK;
        hash ^= hash >> 15;
    }
    hash as u32
}
