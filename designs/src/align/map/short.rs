//! A short read: one local alignment, in the window around a chain.

use gatesmith_frontend::sequence::seeds::Chain;

use super::choice::Place;
use super::{Mapper, Mapping};
use crate::align::error::Result;
use crate::align::farm::{Task, Trace};
use crate::align::{Mode, Window};
use crate::link::Link;

impl<L: Link> Mapper<L> {
    pub(super) fn align_short(&mut self, chains: &[(&Chain, Window)]) -> Result<Vec<Place>> {
        let word = self.index.word_length();
        let mut starts = Vec::new();
        let mut tasks = Vec::new();
        for &(chain, query) in chains {
            let (first, last) = (chain.first(), chain.last());
            let sequence = self.reference[first.sequence];
            // A tail with no seed can pay for a deletion of about its own length.
            let start = first.target.saturating_sub(2 * first.query);
            let end = last.target + word + 2 * (query.len() - last.query - word);
            let end = end.min(sequence.len()).min(start + super::LONGEST_SWEEP);
            tasks.push(Task::new(
                query,
                sequence.part(start..end),
                Mode::Local.ends(),
                Trace::Exact,
            ));
            starts.push(start);
        }
        let found = self.driver.run(&tasks)?.into_iter().zip(starts).zip(chains);
        let place = found.map(|((found, start), (chain, _))| {
            Vec::from_iter((found.score > 0).then(|| Mapping::new(chain, found.shifted(0, start))))
        });
        Ok(place.collect())
    }
}
