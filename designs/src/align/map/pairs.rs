//! Two reads from the ends of one fragment, which face each other on opposite strands.

use gatesmith_frontend::sequence::Strand;
use gatesmith_frontend::sequence::seeds::Chain;

use super::choice::{BEST_QUALITY, Candidates, score};
use super::{Mapper, Mapping, Read, batches};
use crate::align::Mode;
use crate::align::error::Result;
use crate::align::farm::{Task, Trace};
use crate::link::Link;

/// How many of a read's chains are looked at for its mate, and how many the mate may then add.
const FAVOURED_CHAINS: usize = 4;
/// Mates that do not lie as a pair lose what so many mismatches would cost.
const UNPAIRED_IN_MISMATCHES: i64 = 4;
/// The most that a mate adds to a read's MAPQ.
const QUALITY_FROM_MATE: f64 = 40.0;

/// The places of two mates.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MappedPair {
    /// Those of each, as [`Mapper::map`] gives them.
    pub mates: [Vec<Mapping>; 2],
    /// Their best places face each other, within the longest insert.
    pub is_proper: bool,
}

/// A place for each mate, or one that was not aligned.
#[derive(Clone, Copy)]
struct Pairing {
    places: [Option<usize>; 2],
    score: i64,
}

/// In a batch, each read is next to its mate.
fn mate_of(read: usize) -> usize {
    read ^ 1
}

fn in_twos<T>(items: Vec<T>) -> impl Iterator<Item = [T; 2]> {
    let mut items = items.into_iter();
    std::iter::from_fn(move || Some([items.next()?, items.next()?]))
}

impl<L: Link> Mapper<L> {
    /// Maps each read with its mate's help. Long ones are mapped as if they had none.
    pub fn map_pairs(&mut self, pairs: &[[&[u8]; 2]]) -> Result<Vec<MappedPair>> {
        let mut all = Vec::new();
        for batch in batches(pairs, |[first, second]| first.len() + second.len()) {
            let mut reads = self.start(batch.iter().flatten().copied())?;
            let favoured =
                (0..reads.len()).map(|it| self.favoured(&reads[it], &reads[mate_of(it)]));
            let favoured = Vec::from_iter(favoured);
            let mut parts = self.align(&mut reads, |read| favoured[read].clone())?;
            self.rescue(&mut reads, &mut parts)?;

            let (mates, _) = reads.as_chunks();
            let chosen =
                mates.iter().zip(in_twos(parts)).map(|(reads, it)| self.choose_pair(reads, it));
            let mut mappings = Vec::from_iter(chosen.flatten());
            self.align_tails(&reads, &mut mappings)?;
            all.extend(in_twos(mappings).map(|mates| {
                let best = mates[0].first().zip(mates[1].first());
                let is_proper = best.is_some_and(|(first, second)| self.is_proper(first, second));
                MappedPair { mates, is_proper }
            }));
        }
        Ok(all)
    }

    /// The numbers of a read's chains that lie near the best of its mate's.
    fn favoured(&self, read: &Read, mate: &Read) -> Vec<usize> {
        let is_near = |own: &Chain, other: &Chain| {
            let (own, other) = (own.first(), other.first());
            own.sequence == other.sequence
                && own.strand != other.strand
                && own.target.abs_diff(other.target) <= self.options.max_insert
        };
        let best = &mate.chains[..mate.chains.len().min(FAVOURED_CHAINS)];
        let has_mate = |&number: &usize| best.iter().any(|it| is_near(&read.chains[number], it));
        (0..read.chains.len()).filter(has_mate).take(FAVOURED_CHAINS).collect()
    }

    fn is_proper(&self, first: &Mapping, second: &Mapping) -> bool {
        let (left, right) =
            if first.strand == Strand::Forward { (first, second) } else { (second, first) };
        let [(_, left_span), (_, right_span)] = [left, right].map(|it| it.alignment.ranges());
        let insert = right_span.end.saturating_sub(left_span.start);
        // Mates that have passed each other face outwards.
        let least = left_span.len().min(right_span.len()) / 2 + 1;
        first.sequence == second.sequence
            && first.strand != second.strand
            && (least..=self.options.max_insert).contains(&insert)
    }

    /// Looks for a read beside its mate's best place, if none of its own is there.
    fn rescue(&mut self, reads: &mut [Read], parts: &mut [Vec<Candidates>]) -> Result<()> {
        let mut sought = Vec::new();
        let mut tasks = Vec::new();
        for number in 0..reads.len() {
            let places =
                |read: usize| parts[read].iter().flat_map(|part| &part.places).map(|it| &it[0]);
            let is_sure =
                |mate: &&Mapping| mate.alignment.score >= self.least_score(&reads[mate_of(number)]);
            let Some(mate) = places(mate_of(number)).next().filter(is_sure) else { continue };
            if !reads[number].is_short() || places(number).any(|own| self.is_proper(own, mate)) {
                continue;
            }
            let sequence = self.reference[mate.sequence];
            let (_, span) = mate.alignment.ranges();
            let insert = self.options.max_insert;
            let window = match mate.strand {
                Strand::Forward => span.start..sequence.len().min(span.start + insert),
                Strand::Reverse => span.end.saturating_sub(insert)..span.end,
            };
            let strand = mate.strand.opposite();
            sought.push((number, mate.sequence, strand, window.start));
            let query = reads[number].store(&mut self.driver, strand)?;
            tasks.push(Task::new(query, sequence.part(window), Mode::Local.ends(), Trace::Exact));
        }
        for ((number, sequence, strand, start), found) in
            sought.into_iter().zip(self.driver.run(&tasks)?)
        {
            if found.score >= self.least_score(&reads[number]) {
                let alignment = found.shifted(0, start);
                let mut rescued = Candidates::default();
                rescued.add(vec![Mapping { sequence, strand, alignment, quality: 0 }]);
                parts[number].push(rescued);
                parts[number] = reads[number].merge(std::mem::take(&mut parts[number]));
            }
        }
        Ok(())
    }

    fn choose_pair(&self, reads: &[Read; 2], mut parts: [Vec<Candidates>; 2]) -> [Vec<Mapping>; 2] {
        let has_places = |side: usize| {
            let best = parts[side].first().and_then(|part| part.places.first());
            reads[side].is_short()
                && best.is_some_and(|it| score(it) >= self.least_score(&reads[side]))
        };
        if !has_places(0) || !has_places(1) {
            return [0, 1].map(|side| self.choose(&reads[side], std::mem::take(&mut parts[side])));
        }
        let mut lesser_parts = parts.each_mut().map(|parts| parts.split_off(1));
        let candidates = [&parts[0][0], &parts[1][0]];
        let pairings = self.pairings(reads, candidates);
        let is_aligned = |pairing: &&Pairing| pairing.places.iter().all(Option::is_some);
        let best = pairings.iter().filter(is_aligned).rev().max_by_key(|pairing| pairing.score);
        let best = best.expect("each mate has a place");
        [0, 1].map(|side| {
            let chosen = best.places[side].expect("it is aligned");
            let others = pairings.iter().filter(|other| other.places[side] != Some(chosen));
            let lead = best.score - others.map(|other| other.score).max().unwrap_or(0);
            let place = &candidates[side].places[chosen];
            let alone = self.quality_alone(&reads[side], candidates[side], chosen);
            let most = (alone + QUALITY_FROM_MATE).min(BEST_QUALITY);
            let quality = self.quality(&reads[side], place, lead).min(most).round() as u8;
            let mut mappings = vec![Mapping { quality, ..place[0].clone() }];
            mappings.extend(self.choose(&reads[side], std::mem::take(&mut lesser_parts[side])));
            mappings
        })
    }

    /// Two places that were not aligned may well be a pair, as in a long repeat.
    fn pairings(&self, reads: &[Read; 2], candidates: [&Candidates; 2]) -> Vec<Pairing> {
        let choices = |side: usize| {
            let places = candidates[side].places.iter().enumerate();
            let untried = (None, self.untried_score(&reads[side], candidates[side]));
            places.map(|(index, place)| (Some(index), score(place))).chain([untried])
        };
        let mut pairings = Vec::new();
        for (first, first_score) in choices(0) {
            for (second, second_score) in choices(1) {
                let is_pair = match first.zip(second) {
                    Some((a, b)) => {
                        self.is_proper(&candidates[0].places[a][0], &candidates[1].places[b][0])
                    }
                    None => first == second,
                };
                let loss = if is_pair { 0 } else { UNPAIRED_IN_MISMATCHES * self.mismatch_cost() };
                pairings.push(Pairing {
                    places: [first, second],
                    score: first_score + second_score - loss,
                });
            }
        }
        pairings
    }
}
