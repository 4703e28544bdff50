//! The aligner's own test: random related pairs, against the software model.

use gatesmith_sim::{Result, Sim, Tested};

use super::{AlignError, Aligner, AlignerIo, Alignment, Detail, Driver, model};
use crate::link::SimLink;

/// The chances that the inputs and the outputs pause, for each round of pairs.
const PAUSES: [(f64, f64); 3] = [(0.0, 0.0), (0.6, 0.0), (0.2, 0.5)];
/// Targets are kept this short, and with them the standalone testbench.
const LONGEST_TARGET: usize = 48;

type Pair = (Vec<u8>, Vec<u8>);

impl Tested for Aligner {
    fn test(&self, sim: &mut Sim, io: AlignerIo) -> Result<()> {
        let mut rounds = Vec::from(PAUSES.map(|pauses| (pauses, self.random_pairs(sim))));
        // A short pair goes ahead alone, so that a testbench that stops early has a result in it.
        let short = rounds[0].1.split_off(3);
        rounds.insert(0, (PAUSES[0], short));
        match self.run_rounds(sim, io, &rounds) {
            Ok(()) => Ok(()),
            Err(AlignError::Sim(error)) => Err(error),
            Err(error) => sim.ensure(false, error),
        }
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(crate::TESTBENCH_STEPS)
    }

    fn throughput(&self, sim: &mut Sim, io: AlignerIo) -> Result<Option<(f64, &'static str)>> {
        match self.cells_a_cycle(sim, io) {
            Ok(cells) => Ok(Some((cells, "cells"))),
            Err(AlignError::Sim(error)) => Err(error),
            Err(error) => sim.ensure(false, error).map(|()| None),
        }
    }
}

impl Aligner {
    /// Over a batch of the longest pairs that it takes, cut to what simulates in seconds.
    fn cells_a_cycle(&self, sim: &mut Sim, io: AlignerIo) -> Result<f64, AlignError> {
        let letters = |most: u32| vec![self.scoring.alphabet()[0]; most as usize];
        let query = letters(self.max_query.min(self.pes.max(1024)));
        let target = letters(self.max_target.min((8 * self.pes).max(1024)));
        let mut driver = Driver::over(self, SimLink::to_streams(sim, &io)?);
        let pairs = driver.align(&[(&query[..], &target[..]); 4], Detail::Score)?.len();
        Ok((pairs * query.len() * target.len()) as f64 / driver.transport().cycles() as f64)
    }

    fn run_rounds(
        &self,
        sim: &mut Sim,
        io: AlignerIo,
        rounds: &[((f64, f64), Vec<Pair>)],
    ) -> Result<(), AlignError> {
        let mut driver = Driver::over(self, SimLink::to_streams(sim, &io)?);
        for (round, ((inputs, outputs), pairs)) in rounds.iter().enumerate() {
            let detail = if self.directions && round != 2 { Detail::Path } else { Detail::Score };
            let pairs: Vec<_> =
                pairs.iter().map(|(query, target)| (&query[..], &target[..])).collect();
            driver.transport().set_pauses(*inputs, *outputs)?;
            for (&pair, found) in pairs.iter().zip(driver.align(&pairs, detail)?) {
                self.check_alignment(pair, &found)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_alignment(
        &self,
        pair: (&[u8], &[u8]),
        found: &Alignment,
    ) -> Result<(), AlignError> {
        let query = self.encode_query(pair.0)?;
        let target = self.encode_target(pair.1)?;
        let end = found.end();
        let expected = model::align_like(self, &self.scoring, &query, &target).end();
        if end != expected {
            return Err(AlignError::Inconsistent(format!(
                "score and ends {end:?}, not {expected:?}"
            )));
        }
        let worth = model::rescore(&self.scoring, &query, &target, found);
        if found.path.is_some() && worth != Some(found.score) {
            return Err(AlignError::Inconsistent(format!(
                "the path of {end:?} is worth {worth:?}"
            )));
        }
        Ok(())
    }

    /// Queries of several passes, of a full array and of a few letters or none. Each target is a
    /// changed copy of its query's end, so that the best cell is in the last PE used.
    pub(super) fn random_pairs(&self, sim: &mut Sim) -> Vec<Pair> {
        let pes = self.pes as usize;
        let letter = |sim: &mut Sim| self.random_letter(sim);
        let lengths = [2 * pes + 1, pes, sim.random_below(4) as usize, LONGEST_TARGET / 2];
        let pair = |length: usize| {
            let length = length.min(self.max_query as usize);
            let query: Vec<_> = (0..length).map(|_| letter(sim)).collect();
            let mut target = vec![letter(sim); sim.random_below(3) as usize];
            for &original in &query[length.saturating_sub(LONGEST_TARGET)..] {
                match sim.random_below(16) {
                    0 => {}
                    1 => target.push(letter(sim)),
                    2 => target.extend([letter(sim), letter(sim), original]),
                    _ => target.push(original),
                }
            }
            target.truncate(self.max_target as usize);
            (query, target)
        };
        let mut pairs = Vec::from(lengths.map(pair));
        if let Some(band) = self.band {
            pairs.insert(lengths.len() - 1, self.pair_beyond(band, sim));
        }
        pairs
    }

    /// A pair whose best path would lie just outside the band, as far as a short one can.
    fn pair_beyond(&self, band: u32, sim: &mut Sim) -> Pair {
        let shift = band as usize + 1;
        let longest = self.max_query.min(self.max_target) as usize;
        let length = (4 * shift).min(LONGEST_TARGET).min(longest);
        let target = Vec::from_iter((0..length).map(|_| self.random_letter(sim)));
        let mut query = target.clone();
        query.rotate_right(shift.min(length));
        (query, target)
    }

    fn random_letter(&self, sim: &mut Sim) -> u8 {
        self.scoring.alphabet()[sim.random_below(self.alphabet_size().into()) as usize]
    }
}
