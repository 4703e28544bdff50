//! Every query against every target.

use std::ops::ControlFlow;
use std::path::Path;

use super::machine::Machine;
use super::progress::Progress;
use super::records::{Queries, Record, Summary, Targets};
use super::{input, output};
use crate::designs::align::{AlignError, Aligner, Alignment, Detail};
use crate::sequence::Strand;
use crate::{Error, Result};

/// An array drains between batches, so they are long; their words are in memory, so not too long.
/// A batch has about as many letters of queries at most.
pub(super) const BATCH_CYCLES: u64 = 1 << 18;
/// For each array. However few cycles a pair takes, it takes some 600 bytes of the host's memory.
const BATCH_PAIRS: usize = 1 << 12;

/// The better strand of a query against a target.
pub(crate) struct Pair<'t> {
    pub target: Record<'t>,
    pub strand: Strand,
    pub found: Alignment,
}

/// Takes a query and one of its pairs, and says whether more are wanted.
pub(crate) type Each<'a, 't> = &'a mut dyn FnMut(Record, Pair<'t>) -> Result<ControlFlow<()>>;

pub(crate) struct Workload {
    pub queries: Queries,
    pub targets: Targets,
    /// Those of each query that are aligned.
    pub strands: &'static [Strand],
}

impl Workload {
    pub(crate) fn read(queries: &Path, targets: &Path, strands: &'static [Strand]) -> Result<Self> {
        let queries = Queries::read(queries)?;
        Ok(Self { queries, targets: Targets::read(targets, input::limited(targets)?)?, strands })
    }

    /// The letters in the longest query and the longest target, and at least one.
    pub(crate) fn longest(&self) -> (u32, u32) {
        (self.queries.summary.longest(), self.targets.summary.longest())
    }

    /// Finds any record that `aligner` cannot take, before anything runs.
    pub(crate) fn check(&self, aligner: &Aligner) -> Result<()> {
        self.queries.try_for_each(checker(
            &self.queries.summary,
            aligner,
            Aligner::encode_query,
        ))?;
        let check = checker(&self.targets.summary, aligner, Aligner::encode_target);
        self.targets.records().try_for_each(check)
    }

    /// The cycles that finding every end takes.
    pub(crate) fn cycles(&self, aligner: &Aligner) -> u64 {
        let mut cycles = 0;
        for (&query, queries) in &self.queries.summary.lengths {
            for (&target, targets) in &self.targets.summary.lengths {
                cycles += queries * targets * aligner.cycles(query, target);
            }
        }
        cycles * self.strands.len() as u64
    }

    /// Aligns all pairs in file order, and hands them on a batch at a time.
    pub(super) fn run<'t>(
        &'t self,
        aligner: &Aligner,
        machine: &mut Machine,
        detail: Detail,
        progress: &Progress,
        each: Each<'_, 't>,
    ) -> Result<()> {
        progress.start(self.cycles(aligner));
        let most_cycles = BATCH_CYCLES * u64::from(machine.arrays());
        let most_pairs = BATCH_PAIRS * machine.arrays() as usize;
        let mut run = |batch: Batch<'t>| batch.run(self.strands, machine, detail, progress, each);
        let mut batch = Batch::default();
        for packed in self.queries.packed() {
            let packed = packed?;
            let length = Record::unpack(&packed).letters.len();
            batch.queries.push(packed.clone());
            batch.letters += length as u64;
            for (number, target) in self.targets.records().enumerate() {
                let is_long = batch.cycles.max(batch.letters) >= most_cycles;
                if is_long || batch.pairs.len() == most_pairs {
                    let next = Batch { queries: vec![packed.clone()], ..Batch::default() };
                    if run(std::mem::replace(&mut batch, next))?.is_break() {
                        return Ok(());
                    }
                }
                let cycles = aligner.cycles(length, target.letters.len());
                batch.cycles += cycles * self.strands.len() as u64;
                batch.pairs.push((batch.queries.len() - 1, number, target));
            }
        }
        run(batch).map(drop)
    }
}

#[derive(Default)]
struct Batch<'t> {
    /// Packed.
    queries: Vec<String>,
    /// The number of one of those, and a target with its number.
    pairs: Vec<(usize, usize, Record<'t>)>,
    cycles: u64,
    letters: u64,
}

impl<'t> Batch<'t> {
    fn run(
        self,
        strands: &[Strand],
        machine: &mut Machine,
        detail: Detail,
        progress: &Progress,
        each: Each<'_, 't>,
    ) -> Result<ControlFlow<()>> {
        let queries = Vec::from_iter(self.queries.iter().map(|packed| Record::unpack(packed)));
        let mut letters = Vec::new();
        for query in &queries {
            letters.extend(strands.iter().map(|strand| strand.of(query.letters.as_bytes())));
        }
        let mut jobs = Vec::new();
        for &(query, number, target) in &self.pairs {
            let each_strand = query * strands.len()..(query + 1) * strands.len();
            jobs.extend(each_strand.map(|query| (query, number, target.letters.as_bytes())));
        }
        let align = || machine.align(&letters, &jobs, detail, &mut |cycles| progress.tick(cycles));
        let mut alignments = progress.batch(self.cycles, align)?.into_iter();
        progress.aside(|| {
            for &(query, _, target) in &self.pairs {
                let both = strands.iter().zip(&mut alignments);
                let better = both.min_by_key(|(_, found)| std::cmp::Reverse(found.score));
                let (&strand, found) = better.expect("each job has an alignment");
                if each(queries[query], Pair { target, strand, found })?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }
}

/// A warning of the first of some letters that has no score, given their `codes`.
pub(super) fn unscored(aligner: &Aligner, letters: &[u8], codes: &[u8]) -> Option<String> {
    let alphabet = aligner.scoring().alphabet();
    let wildcard = aligner.scoring().wildcard();
    let read_as = codes.iter().map(|&code| alphabet[usize::from(code)]);
    let mut letters = letters.iter().copied().zip(read_as);
    let (letter, read) =
        letters.find(|&(letter, read)| letter != read && Some(read) == wildcard)?;
    Some(format!(
        "{} has no score, so it and any others like it count as {}; \
         proteins and IUPAC codes need a --matrix that has their letters",
        char::from(letter),
        char::from(read)
    ))
}

/// Refuses a record that `encode` does, and warns of the file's first letter that is not scored.
pub(super) fn checker(
    file: &Summary,
    aligner: &Aligner,
    encode: fn(&Aligner, &[u8]) -> Result<Vec<u8>, AlignError>,
) -> impl FnMut(Record) -> Result<()> {
    let mut has_warned = false;
    move |record| {
        let codes = encode(aligner, record.letters.as_bytes())
            .map_err(|error| Error::input(file.locate(record, error)))?;
        if let Some(cause) =
            unscored(aligner, record.letters.as_bytes(), &codes).filter(|_| !has_warned)
        {
            output::warn(file.locate(record, cause));
            has_warned = true;
        }
        Ok(())
    }
}
