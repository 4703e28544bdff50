//! The aligner's streams, and the words that go on them.

use gatesmith_dsl::{BigUint, Bundle, Misfit, Packed, Sig, bits};

use super::extent::Band;
use super::scoring::{Ends, Slack};
use super::{Aligner, AlignerIo, Alignment, DirectionWord, Input, Job, Outcome, Output, ScoreWord};
use super::{Diagonals, FreeEnds};
use crate::link::{Channel, Endpoint, Link};

/// A driver's end of each of [`AlignerIo`]'s streams.
pub(super) struct Channels {
    pub(super) job: Channel<Job>,
    pub(super) query: Channel<Sig>,
    pub(super) target: Channel<Sig>,
    pub(super) scores: Option<Channel<ScoreWord>>,
    pub(super) result: Channel<Outcome>,
    pub(super) directions: Option<Channel<DirectionWord>>,
}

impl Channels {
    pub(super) fn of(io: AlignerIo) -> Self {
        Self {
            job: Channel::new(Input::Job.name(), &io.job.data),
            query: Channel::new(Input::Query.name(), &io.query.data),
            target: Channel::new(Input::Target.name(), &io.target.data),
            scores: io.scores.map(|port| Channel::new(Input::Scores.name(), &port.data)),
            result: Channel::new(Output::Result.name(), &io.result.data),
            directions: io
                .directions
                .map(|port| Channel::new(Output::Directions.name(), &port.data)),
        }
    }

    pub(super) fn input(&self, stream: Input) -> Option<Endpoint<'_>> {
        match stream {
            Input::Job => Some(self.job.endpoint()),
            Input::Query => Some(self.query.endpoint()),
            Input::Target => Some(self.target.endpoint()),
            Input::Scores => self.scores.as_ref().map(Channel::endpoint),
        }
    }

    pub(super) fn output(&self, stream: Output) -> Option<Endpoint<'_>> {
        match stream {
            Output::Result => Some(self.result.endpoint()),
            Output::Directions => self.directions.as_ref().map(Channel::endpoint),
        }
    }

    pub(super) fn start_timing(&self, link: &mut dyn Link) {
        link.start_timing(self.job.endpoint(), self.result.endpoint());
    }
}

/// Words of `slots` values of `width` bits each. The last word is filled up with zeros.
pub(super) fn side_by_side<V: Copy + Into<u64>>(
    values: &[V],
    slots: usize,
    width: u32,
) -> Result<Vec<BigUint>, Misfit> {
    let zero = Packed::zero(&vec![bits(width); slots]);
    let mut words = Vec::new();
    for values in values.chunks(slots) {
        let mut word = zero.clone();
        for (slot, &value) in values.iter().enumerate() {
            word.set(|slots| slots[slot], value)?;
        }
        words.push(word.to_bits());
    }
    Ok(words)
}

impl Aligner {
    pub(super) fn letter_words(&self, codes: &[u8]) -> Result<Vec<BigUint>, Misfit> {
        side_by_side(codes, (self.widths.word / self.widths.letter) as usize, self.widths.letter)
    }

    pub(super) fn score_words(
        &self,
        channel: &Channel<ScoreWord>,
    ) -> Result<Vec<Packed<ScoreWord>>, Misfit> {
        let mut word = channel.word();
        word.set(|word| word.open, self.scoring.gap_open)?;
        word.set(|word| word.discount, self.scoring.gap_open - self.scoring.gap_extend)?;
        if self.has_long_gaps {
            let gap = self.scoring.long_gap_or_usual();
            let long = |word: &ScoreWord| word.long.expect("it has long gaps");
            word.set(|word| long(word).surcharge, gap.open - self.scoring.gap_open)?;
            word.set(|word| long(word).discount, self.scoring.gap_open - gap.extend)?;
        }
        let mut words = Vec::new();
        for row in self.packed_rows() {
            word.set_wide(|word| word.row, &row)?;
            words.push(word.clone());
        }
        Ok(words)
    }

    /// Fills in a job's mode and band, where the hardware takes them.
    pub(super) fn set_limits<T: Bundle>(
        &self,
        word: &mut Packed<T>,
        fields: fn(&T) -> (Option<FreeEnds>, Option<Diagonals>),
        ends: Ends,
        band: Option<Band>,
    ) -> Result<(), Misfit> {
        for (side, slack) in [ends.start, ends.end].into_iter().enumerate() {
            let free = |job: &T| fields(job).0.map(|mode| [mode.start, mode.end][side]);
            let free = |job: &T| free(job).expect("the mode is given at run time");
            if self.runtime_mode {
                word.set(|job| free(job).target, slack >= Slack::Target)?;
                word.set(|job| free(job).query, slack >= Slack::Either)?;
                word.set(|job| free(job).both, slack == Slack::Both)?;
            }
        }
        if let Some(Band { below, above }) = band {
            let diagonals = |job: &T| fields(job).1.expect("the hardware has a band");
            word.set(|job| diagonals(job).below, below as u64)?;
            word.set(|job| diagonals(job).above, above as u64)?;
        }
        Ok(())
    }

    pub(super) fn read_result<T: Bundle>(
        &self,
        word: &Packed<T>,
        outcome: fn(&T) -> Outcome,
    ) -> Alignment {
        let score = if self.is_local() {
            word.get(|word| outcome(word).score) as i64
        } else {
            word.get_signed(|word| outcome(word).score.as_signed())
        };
        let query_end = word.get(|word| outcome(word).query_end);
        let target_end = word.get(|word| outcome(word).target_end);
        Alignment::ending(score, query_end as usize, target_end as usize)
    }
}
