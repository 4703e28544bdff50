//! The aligner's ports.

use gatesmith_dsl::prelude::*;

use crate::align::Aligner;
use crate::align::scoring::{Ends, Slack};

/// The ports of an [`Aligner`].
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct AlignerIo {
    /// A word for each pair.
    #[input]
    pub job: Stream<Job>,
    /// Each query's letters, the first in the low bits. A sequence starts a new word.
    #[input]
    pub query: Stream<Sig>,
    /// Each target's letters, packed the same way.
    #[input]
    pub target: Stream<Sig>,
    /// Run-time scores, for each job that asks to load them.
    #[input]
    pub scores: Option<Stream<ScoreWord>>,
    /// A word for each pair.
    pub result: Stream<Outcome>,
    /// A word for each anti-diagonal of the jobs that ask for a trace.
    pub directions: Option<Stream<DirectionWord>>,
}

/// A pair to align.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Job {
    /// Letters in the query.
    pub query_length: Sig,
    /// Letters in the target.
    pub target_length: Sig,
    /// Send out its directions. Without a direction stream this has no bits.
    pub trace: Sig,
    /// Read a new set of scores first. With fixed scores this has no bits.
    pub load_scores: Sig,
    /// Let the X-drop cut it short. Without one this has no bits.
    pub drops: Sig,
    /// The mode, if that is given at run time.
    #[port(prefix = "")]
    pub mode: Option<FreeEnds>,
    /// The band, if there is one.
    pub band: Option<Diagonals>,
}

/// What an alignment may leave out for nothing.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct FreeEnds {
    /// Before its start.
    pub start: FreeEnd,
    /// After its end.
    pub end: FreeEnd,
}

/// The letters that may be left out at one end.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct FreeEnd {
    /// The target's.
    pub target: Sig,
    /// The query's.
    pub query: Sig,
    /// Some of each at once. The other two are then high as well.
    pub both: Sig,
}

/// A band: two diagonals or more, among them that of the last cell.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Diagonals {
    /// How many letters the query may be ahead of the target.
    pub below: Sig,
    /// How many it may be behind.
    pub above: Sig,
}

/// Run-time scores: one word for DNA, or one for each row of a matrix.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct ScoreWord {
    /// The penalty for a gap's first letter.
    pub open: Sig,
    /// That, less the penalty for a further letter.
    pub discount: Sig,
    /// A match and a mismatch, or a matrix's row, the first in the low bits. Each is
    /// max(score + 2 * open, 0).
    pub row: Sig,
    /// With two prices for gaps, that of a long one.
    pub long: Option<LongCosts>,
}

/// The price of a long gap, beside the usual one.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct LongCosts {
    /// How much more it costs to open.
    pub surcharge: Sig,
    /// The usual penalty for a first letter, less its own for a further one.
    pub discount: Sig,
}

/// The best alignment of a pair.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Outcome {
    /// Unsigned if the alignment is local, and otherwise two's complement.
    pub score: Sig,
    /// One past the query's last aligned letter.
    pub query_end: Sig,
    /// One past the target's last aligned letter.
    pub target_end: Sig,
}

/// The directions of one anti-diagonal.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct DirectionWord {
    /// A pass starts here. Element i's cell of target letter j is 1 + i + j words on.
    pub first: Sig,
    /// A direction from each processing element, the first in the low bits.
    pub cells: Sig,
}

impl AlignerIo {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        let widths = aligner.widths;
        let runtime = aligner.runtime_limit.is_some();
        let query_length = upto(aligner.max_query.into());
        let target_length = upto(aligner.max_target.into());
        let trace = bits(aligner.directions.into());
        let load_scores = bits(runtime.into());
        let score = bits(widths.score);
        let cells = bits(aligner.pes * widths.direction);
        let job = Job {
            query_length,
            target_length,
            trace,
            load_scores,
            drops: bits(aligner.x_drop.is_some().into()),
            mode: aligner.runtime_mode.then(FreeEnds::shape),
            band: aligner.band.map(|_| Diagonals { below: query_length, above: target_length }),
        };
        Self {
            job: Stream::of(job),
            query: Stream::of(bits(widths.word)),
            target: Stream::of(bits(widths.word)),
            scores: runtime.then(|| Stream::of(ScoreWord::shape(aligner))),
            result: Stream::of(Outcome {
                score,
                query_end: query_length,
                target_end: target_length,
            }),
            directions: aligner
                .directions
                .then(|| Stream::of(DirectionWord { first: bit(), cells })),
        }
    }
}

impl ScoreWord {
    fn shape(aligner: &Aligner) -> Self {
        let penalty = bits(aligner.widths.discount);
        let row = bits(aligner.row_bits());
        Self { open: penalty, discount: penalty, row, long: LongCosts::shape(aligner) }
    }
}

impl LongCosts {
    pub(super) fn shape(aligner: &Aligner) -> Option<Self> {
        let surcharge = bits(aligner.widths.long_discount);
        aligner.has_long_gaps.then_some(Self { surcharge, discount: bits(aligner.widths.discount) })
    }
}

impl FreeEnds {
    fn shape() -> Self {
        let end = FreeEnd { target: bit(), query: bit(), both: bit() };
        Self { start: end, end }
    }

    /// Those that a job gave, or else the constants of the aligner's mode.
    pub(super) fn given_or_fixed(given: Option<Self>, aligner: &Aligner) -> Self {
        let fixed = |slack: Slack| {
            let allows = |least| lit(u8::from(slack >= least), 1);
            FreeEnd {
                target: allows(Slack::Target),
                query: allows(Slack::Either),
                both: allows(Slack::Both),
            }
        };
        let Ends { start, end } = aligner.scoring.mode.ends();
        given.unwrap_or_else(|| Self { start: fixed(start), end: fixed(end) })
    }
}
