//! The scores and penalties: constants, or registers and a RAM that are loaded at run time.

use gatesmith_dsl::BigUint;
use gatesmith_dsl::prelude::*;

use super::{AlignerIo, Job, LongCosts};
use crate::align::Aligner;

/// The inputs that every part of the array has.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Shared {
    /// Nothing changes while this is low.
    pub advance: Sig,
    #[port(prefix = "")]
    loaded: Option<Costs>,
}

impl Shared {
    pub(crate) fn shape(aligner: &Aligner) -> Self {
        Self { advance: bit(), loaded: aligner.runtime_limit.map(|_| Costs::shape(aligner)) }
    }

    /// Fixed costs are constants within each module, so they fold whether or not it is flattened.
    pub(crate) fn costs(&self, aligner: &Aligner) -> Costs {
        self.loaded.unwrap_or_else(|| Costs::fixed(aligner))
    }
}

/// What the array needs to know of the scoring.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Costs {
    /// The penalty for a gap's first letter.
    pub open: Sig,
    /// That, less the penalty for a further letter.
    pub discount: Sig,
    /// The raised scores of a match and, above it, of a mismatch.
    pub bases: Sig,
    pub long: Option<LongCosts>,
}

impl Costs {
    fn shape(aligner: &Aligner) -> Self {
        let widths = aligner.widths;
        let bases = bits(if aligner.has_matrix() { 0 } else { 2 * widths.step });
        let long = LongCosts::shape(aligner);
        Self { open: bits(widths.step), discount: bits(widths.discount), bases, long }
    }

    fn fixed(aligner: &Aligner) -> Self {
        let scoring = &aligner.scoring;
        let shape = Self::shape(aligner);
        let bases =
            if aligner.has_matrix() { BigUint::ZERO } else { aligner.packed_rows().remove(0) };
        let long_gap = scoring.long_gap_or_usual();
        let long = shape.long.map(|long| LongCosts {
            surcharge: lit(long_gap.open - scoring.gap_open, long.surcharge.width()),
            discount: lit(scoring.gap_open - long_gap.extend, long.discount.width()),
        });
        Self {
            long,
            open: lit(scoring.gap_open, shape.open.width()),
            discount: lit(scoring.gap_open - scoring.gap_extend, shape.discount.width()),
            bases: lit(bases, shape.bases.width()),
        }
    }

    /// The step that a gap's further letter makes, which is its discount.
    pub(crate) fn extension(&self) -> Sig {
        self.discount.extend(self.open.width())
    }

    /// The steps of a gap along a border: a letter in each cycle that `moves`.
    #[named]
    pub(crate) fn ramp(&self, m: &Module, is_first: Sig, moves: Sig) -> Sig {
        let Some(long) = self.long else { return is_first.mux(0, self.extension()) };
        let saving = (long.discount - self.discount).extend(long.surcharge.width());
        let unpaid = m.reg(long.surcharge).enable(moves);
        unpaid.next(is_first.mux(long.surcharge, excess(unpaid, saving)));
        is_first.mux(0, self.extension() + excess(saving, unpaid).resize(self.open.width()))
    }

    /// How far the score falls over `step`.
    pub(crate) fn fall(&self, step: Sig) -> Signed {
        self.open.widening_sub(step)
    }

    /// The raised score of zero, which is also the depth of a cell that scores zero.
    pub(crate) fn zero(&self) -> Sig {
        self.open << 1
    }
}

/// How far `value` is above `level`, or zero.
pub(crate) fn excess(value: Sig, level: Sig) -> Sig {
    let difference = value.widening_sub(level);
    difference.is_negative().mux(0, difference.as_unsigned().truncate(value.width()))
}

pub(crate) struct ScoreStore {
    loaded: Option<Costs>,
    matrix: Option<Memory<Sig>>,
}

impl ScoreStore {
    /// Also returns the jobs, each held back until the scores that it asks for are in.
    /// They load only while the array is `empty`.
    #[named]
    pub(crate) fn build(
        aligner: &Aligner,
        m: &Module,
        io: AlignerIo,
        empty: Sig,
    ) -> (Self, Stream<Job>) {
        let rows = aligner.packed_rows();
        let last_row = rows.len() as u64 - 1;
        let row_shape = bits(aligner.row_bits());
        let matrix = aligner.has_matrix().then(|| m.memory(row_shape, last_row + 1));
        let Some(words) = io.scores else {
            let matrix = matrix.map(|matrix| matrix.init(rows));
            return (Self { loaded: None, matrix }, io.job);
        };

        let shape = Costs::shape(aligner);
        let open = m.reg(words.data.open);
        let discount = m.reg(shape.discount);
        let bases = m.reg(shape.bases);
        let long = m.reg(shape.long);
        let row = m.reg(upto(last_row)).reset(0);
        let is_loaded = m.reg(bit()).reset(0);
        let waits = io.job.data.load_scores & !is_loaded;
        words.ready.drive(io.job.valid & waits & empty);
        m.when(words.fire(), || {
            open.next(words.data.open);
            discount.next(words.data.discount);
            long.next(words.data.long);
            match matrix {
                Some(matrix) => matrix.write(row, words.data.row),
                None => bases.next(words.data.row),
            }
            row.next(row.increment_upto(last_row));
            is_loaded.next(row.eq(last_row));
        });
        m.when(io.job.fire(), || is_loaded.next(0));
        let jobs = Stream::new(io.job.data, io.job.valid & !waits);
        io.job.ready.drive(jobs.ready & !waits);
        let costs = Costs { open: open.extend(shape.open.width()), discount, bases, long };
        (Self { loaded: Some(costs), matrix }, jobs)
    }

    pub(crate) fn shared(&self, advance: Sig) -> Shared {
        Shared { advance, loaded: self.loaded }
    }

    /// What a PE keeps of a query's letter, a cycle later: its code, or its row of the matrix.
    pub(crate) fn key(&self, m: &Module, letter: Sig, blank: Sig, advance: Sig) -> Sig {
        match self.matrix {
            Some(matrix) => {
                let row = letter.truncate(matrix.address_shape().width());
                matrix.read_sync_when(advance & !blank, row, Collision::Never)
            }
            None => m.delay(letter).enable(advance),
        }
    }
}
