//! Which chains are worth aligning, which place wins, and how sure that is.

use std::cmp::Reverse;
use std::ops::Range;

use gatesmith_frontend::sequence::seeds::Chain;

use super::{Mapper, Mapping, Read};
use crate::link::Link;

/// The chains that are aligned for one part of a read, beside those that a mate favours.
const MOST_CHAINS: usize = 4;
const MOST_PARTS: usize = 64;
pub(super) const BEST_QUALITY: f64 = 60.0;
/// What one mismatch more at the next best place is worth, for a read with no errors.
const QUALITY_OF_A_MISMATCH: f64 = 20.0;
/// A mapped read scores so many matches more than chance would give.
const MATCHES_ABOVE_CHANCE: i64 = 10;

/// The alignments along one chain. There are several if it breaks.
pub(super) type Place = Vec<Mapping>;

/// The rivals for one part of a read.
#[derive(Default)]
pub(super) struct Candidates {
    /// The numbers of those that are aligned.
    pub chains: Vec<usize>,
    /// How far the score of the best that is not falls short of the best of all.
    pub untried_shortfall: Option<usize>,
    /// The best first.
    pub places: Vec<Place>,
}

pub(super) fn score(place: &Place) -> i64 {
    place.iter().map(|mapping| mapping.alignment.score).sum()
}

impl Candidates {
    /// Two chains may lead to one alignment, which is no rival of itself.
    pub(super) fn add(&mut self, place: Place) {
        self.places.extend((!place.is_empty()).then_some(place));
        self.places.sort_by_key(|place| Reverse(score(place)));
        let mut kept: Vec<Place> = Vec::new();
        for place in self.places.drain(..) {
            if !kept.iter().any(|better| better[0].shares_an_end_with(&place[0])) {
                kept.push(place);
            }
        }
        self.places = kept;
    }
}

impl Mapping {
    fn shares_an_end_with(&self, other: &Self) -> bool {
        let diagonals = |mapping: &Self| {
            let (query, target) = mapping.alignment.ranges();
            [target.start.wrapping_sub(query.start), target.end.wrapping_sub(query.end)]
        };
        (self.sequence, self.strand) == (other.sequence, other.strand)
            && diagonals(self).iter().zip(diagonals(other)).any(|(&own, other)| own == other)
    }
}

impl Read<'_> {
    /// Shares its chains out among its parts. Chains that cover the same letters are rivals, and so
    /// is any weak one of a short read.
    pub(super) fn parts(&self, word: usize, favoured: &[usize]) -> Vec<Candidates> {
        let mut parts: Vec<Candidates> = Vec::new();
        for (number, chain) in self.chains.iter().enumerate() {
            let leader = |part: &Candidates| &self.chains[part.chains[0]];
            let is_rival = |part: &Candidates| {
                overlap(self.span_of_chain(leader(part), word), self.span_of_chain(chain, word))
            };
            let is_weak_rival = self.is_short() && !parts.is_empty() && !chain.is_strong(word);
            let Some(part) = parts.iter().position(is_rival).or(is_weak_rival.then_some(0)) else {
                if (self.is_short() || chain.is_strong(word)) && parts.len() < MOST_PARTS {
                    parts.push(Candidates { chains: vec![number], ..Candidates::default() });
                }
                continue;
            };
            let part = &mut parts[part];
            let best = leader(part).score;
            let shortfall = best - chain.score;
            let is_close = shortfall < (3 * word).max(best / 5);
            if is_close && part.chains.len() < MOST_CHAINS || favoured.contains(&number) {
                part.chains.push(number);
            } else {
                part.untried_shortfall.get_or_insert(shortfall);
            }
        }
        parts
    }

    /// Joins the parts whose alignments turn out to cover the same letters.
    pub(super) fn merge(&self, mut parts: Vec<Candidates>) -> Vec<Candidates> {
        parts.retain(|part| !part.places.is_empty());
        parts.sort_by_key(|part| Reverse(score(&part.places[0])));
        let span = |part: &Candidates| self.span_of_place(&part.places[0]);
        let mut merged: Vec<Candidates> = Vec::new();
        for part in parts {
            match merged.iter_mut().find(|better| overlap(span(better), span(&part))) {
                Some(better) => part.places.into_iter().for_each(|place| better.add(place)),
                None => merged.push(part),
            }
        }
        merged
    }

    fn span_of_chain(&self, chain: &Chain, word: usize) -> Range<usize> {
        let letters = chain.first().query..chain.last().query + word;
        chain.first().strand.as_given(letters, self.letters.len())
    }

    fn span_of_place(&self, place: &Place) -> Range<usize> {
        let (first, _) = place[0].alignment.ranges();
        let letters = first.start..place[place.len() - 1].alignment.query_end;
        place[0].strand.as_given(letters, self.letters.len())
    }
}

/// Whether they share half of the shorter.
fn overlap(a: Range<usize>, b: Range<usize>) -> bool {
    2 * a.end.min(b.end).saturating_sub(a.start.max(b.start)) >= a.len().min(b.len())
}

impl<L: Link> Mapper<L> {
    pub(super) fn matched(&self) -> i64 {
        self.driver.scoring().score(0, 0)
    }

    /// What a mismatch costs, against a match in its place.
    pub(super) fn mismatch_cost(&self) -> i64 {
        self.matched() - self.driver.scoring().score(0, 1)
    }

    /// That of the longest exact match that a random read has with the reference.
    fn chance_score(&self, read: &Read) -> i64 {
        let pairs = 2.0 * read.letters.len() as f64 * self.reference_letters as f64;
        (pairs.max(1.0).log2() / 2.0).ceil() as i64 * self.matched()
    }

    pub(super) fn least_score(&self, read: &Read) -> i64 {
        let usual = || self.chance_score(read) + MATCHES_ABOVE_CHANCE * self.matched();
        self.options.min_score.unwrap_or_else(usual).max(1)
    }

    /// The most that a place which was not aligned is likely to score. A mismatch takes at most a
    /// seed's length from a chain.
    pub(super) fn untried_score(&self, read: &Read, candidates: &Candidates) -> i64 {
        let best = candidates.places.first().map_or(0, score);
        let word = self.index.word_length() as i64;
        let estimate = |shortfall: usize| best - shortfall as i64 * self.mismatch_cost() / word;
        self.chance_score(read).max(candidates.untried_shortfall.map_or(0, estimate))
    }

    /// The MAPQ of a place whose score is so far ahead of the next. A lead means less in a read that
    /// has many errors, or many seeds that were too common to try.
    pub(super) fn quality(&self, read: &Read, place: &Place, lead: i64) -> f64 {
        let letters: usize = place.iter().map(|it| it.alignment.ranges().0.len()).sum();
        let soundness = score(place) as f64 / (letters as i64 * self.matched()) as f64;
        let mismatches = lead.max(0) as f64 / self.mismatch_cost() as f64;
        let quality = QUALITY_OF_A_MISMATCH * mismatches * soundness.max(0.0).powi(2);
        quality.min(BEST_QUALITY) * (1.0 - read.repeated_share)
    }

    /// That of one of a part's places, on the read's own evidence.
    pub(super) fn quality_alone(&self, read: &Read, candidates: &Candidates, chosen: usize) -> f64 {
        let others = candidates.places.iter().enumerate().filter(|&(index, _)| index != chosen);
        let untried = self.untried_score(read, candidates);
        let rival = others.map(|(_, place)| score(place)).fold(untried, i64::max);
        let place = &candidates.places[chosen];
        self.quality(read, place, score(place) - rival)
    }

    /// The best place of each part, the best of all first.
    pub(super) fn choose(&self, read: &Read, parts: Vec<Candidates>) -> Vec<Mapping> {
        let mut chosen = Vec::new();
        for mut candidates in parts {
            let quality = self.quality_alone(read, &candidates, 0).round() as u8;
            let place = candidates.places.swap_remove(0);
            chosen.extend(place.into_iter().map(|mapping| Mapping { quality, ..mapping }));
        }
        chosen.retain(|mapping| mapping.alignment.score >= self.least_score(read));
        chosen.sort_by_key(|mapping| Reverse(mapping.alignment.score));
        chosen
    }
}
