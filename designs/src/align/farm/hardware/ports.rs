//! A farm's ports.

use gatesmith_dsl::prelude::*;

use crate::align::farm::{ADDRESS_BITS, Farm, LEAST_LENGTH_BITS, TAG_BITS};
use crate::align::{AlignerIo, Diagonals, FreeEnds, Outcome};
use crate::memory::Axi;

/// The ports of a [`Farm`].
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct FarmIo {
    /// A word for each pair.
    #[input]
    pub job: Stream<FarmJob>,
    /// A word for each pair, in the order in which the arrays find their ends.
    pub result: Stream<Report>,
    /// The paths of the jobs that ask for one. Each array's are in the order of its results.
    pub cigar: Option<Stream<Run>>,
    /// The memory that holds the letters. It is only read.
    #[port(prefix = "m_axi_")]
    pub memory: Axi,
}

/// Two windows of the memory to align.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct FarmJob {
    /// It comes back with the result.
    pub tag: Sig,
    /// Where the query starts, counted in letters.
    pub query_start: Sig,
    /// Its letters.
    pub query_length: Sig,
    /// Where the target starts.
    pub target_start: Sig,
    /// Its letters.
    pub target_length: Sig,
    /// Send out its path. Without directions this has no bits.
    pub trace: Sig,
    /// Trace back from the end of both windows, a tile at a time. The result is the first tile's.
    pub by_tiles: Sig,
    /// Let the X-drop cut it short. Without one this has no bits.
    pub drops: Sig,
    /// The mode, if that is given at run time.
    #[port(prefix = "")]
    pub mode: Option<FreeEnds>,
    /// The band, if there is one.
    pub band: Option<Diagonals>,
}

/// The best end of a job.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Report {
    /// The job's.
    pub tag: Sig,
    /// The array that took it.
    pub array: Sig,
    /// Its score and its ends, within the windows.
    #[port(prefix = "")]
    pub outcome: Outcome,
}

/// Some columns of a path, which goes from the end backwards.
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct Run {
    /// The array that traced it.
    pub array: Sig,
    /// 1 for pairs of letters, 2 for the query's alone and 3 for the target's. 0 ends the path.
    pub kind: Sig,
    /// How many.
    pub length: Sig,
}

/// All of them but the memory.
#[derive(Debug, Clone, Copy, Bundle)]
pub(crate) struct Streams {
    #[input]
    job: Stream<FarmJob>,
    result: Stream<Report>,
    cigar: Option<Stream<Run>>,
}

impl FarmIo {
    pub(crate) fn streams(self) -> Streams {
        Streams { job: self.job, result: self.result, cigar: self.cigar }
    }

    pub(super) fn shape(farm: &Farm) -> Self {
        let AlignerIo { job, result, .. } = AlignerIo::shape(&farm.aligner);
        let job = job.data;
        let tag = bits(TAG_BITS);
        let array = upto(u64::from(farm.arrays) - 1);
        let start = bits(ADDRESS_BITS + (8 / farm.slot_bits()).ilog2());
        let length = |of_array: Sig| match farm.aligner.directions {
            true => bits(of_array.width().max(LEAST_LENGTH_BITS)),
            false => of_array,
        };
        let run = Run { array, kind: bits(2), length: bits(8) };
        Self {
            job: Stream::of(FarmJob {
                tag,
                query_start: start,
                query_length: length(job.query_length),
                target_start: start,
                target_length: length(job.target_length),
                trace: job.trace,
                by_tiles: job.trace,
                drops: job.drops,
                mode: job.mode,
                band: job.band,
            }),
            result: Stream::of(Report { tag, array, outcome: result.data }),
            cigar: farm.aligner.directions.then(|| Stream::of(run)),
            memory: Axi::of(ADDRESS_BITS, farm.bus_bits),
        }
    }
}
