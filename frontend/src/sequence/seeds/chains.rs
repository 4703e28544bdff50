//! Joins anchors that lie on about one diagonal.

use std::cmp::Reverse;

use crate::sequence::Strand;

/// How many of the anchors before it one is tried after.
const LOOKBACK: usize = 128;

/// A word that a read shares with a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    /// The read's.
    pub strand: Strand,
    /// Which of the reference's.
    pub sequence: usize,
    /// Where it starts there.
    pub target: usize,
    /// Where it starts in that strand of the read.
    pub query: usize,
}

/// Anchors that follow each other in both sequences.
#[derive(Debug, Clone)]
pub struct Chain {
    /// About the bases that they cover, less something for each change of diagonal.
    pub score: usize,
    /// There is at least one.
    pub anchors: Vec<Anchor>,
}

impl Chain {
    /// Its first anchor.
    pub fn first(&self) -> Anchor {
        self.anchors[0]
    }

    /// Its last.
    pub fn last(&self) -> Anchor {
        self.anchors[self.anchors.len() - 1]
    }

    /// Whether it has the score of several seeds of `word` bases, which chance seldom gives.
    pub fn is_strong(&self, word: usize) -> bool {
        self.score >= 3 * word
    }

    fn split_off(&mut self, kept: usize) -> Self {
        let score = self.score - self.score * kept / self.anchors.len();
        self.score -= score;
        Self { score, anchors: self.anchors.split_off(kept) }
    }
}

/// The best first. No two share an anchor.
pub(super) fn chains(mut anchors: Vec<Anchor>, word: usize, longest_gap: usize) -> Vec<Chain> {
    anchors.sort_unstable();
    // For each anchor, the best score of a chain that ends there, and the anchor before.
    let mut ends: Vec<(usize, Option<usize>)> = Vec::new();
    for (index, anchor) in anchors.iter().enumerate() {
        let is_near = |&earlier: &usize| {
            let earlier = anchors[earlier];
            (earlier.strand, earlier.sequence) == (anchor.strand, anchor.sequence)
                && anchor.target - earlier.target <= longest_gap
        };
        let mut best = (word, None);
        for earlier in (0..index).rev().take(LOOKBACK).take_while(is_near) {
            let score = joined(ends[earlier].0, anchors[earlier], *anchor, word, longest_gap);
            if score > best.0 {
                best = (score, Some(earlier));
            }
        }
        ends.push(best);
    }

    let mut order = Vec::from_iter(0..anchors.len());
    order.sort_by_key(|&index| Reverse(ends[index].0));
    let mut is_taken = vec![false; anchors.len()];
    let mut chains = Vec::new();
    for last in order {
        let mut members = Vec::new();
        let mut next = Some(last);
        while let Some(index) = next.filter(|&index| !is_taken[index]) {
            is_taken[index] = true;
            members.push(anchors[index]);
            next = ends[index].1;
        }
        let score = ends[last].0.saturating_sub(next.map_or(0, |shared| ends[shared].0));
        if score >= word {
            members.reverse();
            chains.push(Chain { score, anchors: members });
        }
    }
    split_at_inversions(&mut chains, word);
    chains.sort_by_key(|chain| Reverse(chain.score));
    chains
}

/// A chain would step over a stretch that has been turned round, and hide the chain of that.
fn split_at_inversions(chains: &mut Vec<Chain>, word: usize) {
    let strong = chains.iter().filter(|chain| chain.is_strong(word));
    let spans = Vec::from_iter(strong.map(|chain| (chain.first(), chain.last())));
    for (first, last) in spans {
        let split = |chain: &mut Chain| {
            let own = chain.first();
            if own.sequence != first.sequence || own.strand == first.strand {
                return None;
            }
            let after =
                chain.anchors.partition_point(|anchor| anchor.target < first.target + word / 2);
            let (left, right) = (chain.anchors[..after].last()?, chain.anchors.get(after)?);
            let has_room = right.query - left.query >= last.query - first.query;
            (has_room && right.target + word / 2 > last.target).then(|| chain.split_off(after))
        };
        let rests = Vec::from_iter(chains.iter_mut().filter_map(split));
        chains.extend(rests);
    }
}

/// The score of a chain that ends at `earlier`, once it goes on to `later`; or zero if it cannot.
fn joined(score: usize, earlier: Anchor, later: Anchor, word: usize, longest_gap: usize) -> usize {
    let rows = later.query.saturating_sub(earlier.query);
    let columns = later.target - earlier.target;
    if rows == 0 || columns == 0 || rows > longest_gap {
        return 0;
    }
    let shift = rows.abs_diff(columns);
    let penalty = shift.div_ceil(7) + (shift + 1).ilog2() as usize / 2;
    (score + rows.min(columns).min(word)).saturating_sub(penalty)
}
