//! The circuit that a hunt runs: the user's, behind its inputs' drive and under its constraints.

use gatesmith_aig::Lit;
use gatesmith_aig_engines::RandomRun;
use gatesmith_frontend::aiger::Aig;

use super::Hunt;
use super::drive::Drive;
use super::repair::repaired;
use crate::builder::Builder;
use crate::chance;

pub(super) struct Harness<'a> {
    pub aig: &'a Aig,
    pub run: RandomRun,
    pub drive: Drive,
    pub builder: Builder,
    /// What the user's circuit gets.
    pub inputs: Vec<Lit>,
    /// Each is high if its bad state is reached and the constraints have always held.
    pub bad: Vec<Lit>,
    /// The latches that matter. After them comes one that says that a constraint was broken.
    pub latches: Vec<Kept>,
}

pub(super) struct Kept {
    /// In the user's circuit.
    pub index: usize,
    /// `None` is at random.
    pub start: Option<bool>,
}

impl<'a> Harness<'a> {
    pub(super) fn new(hunt: &Hunt<'a>) -> Self {
        let plain = &*hunt.aig.with_constant_resets();
        let cone = plain.cone(&[plain.bad_or_outputs(), plain.constraints()].concat());
        let mut builder = Builder::default();
        let drive = |input| hunt.drive.build(&mut builder, input, cone[1 + input]);
        let driven = Vec::from_iter((0..plain.inputs()).map(drive));
        let state = builder.latches_of(plain, &cone);
        let inputs = repaired(&mut builder.graph, plain, &driven, &state);
        let image = builder.machine(plain, &cone, &inputs, &state);

        let usual = hunt.starts_at_zero.then_some(false);
        let kept = (0..state.len()).filter(|&index| state[index] != Lit::FALSE);
        let kept = kept.map(|index| Kept { index, start: plain.latches()[index].init.or(usual) });
        let latches = Vec::from_iter(kept);

        let was_broken = builder.latch(false);
        let constraints = plain.constraints().iter().map(|lit| lit.within(&image));
        let counts = builder.graph.all(constraints.chain([!was_broken]));
        let bad = plain.bad_or_outputs().iter();
        let bad = bad.map(|bad| builder.graph.and(bad.within(&image), counts)).collect();
        builder.feed(was_broken, !counts);
        Self {
            aig: hunt.aig,
            run: hunt.run,
            drive: hunt.drive.clone(),
            builder,
            inputs,
            bad,
            latches,
        }
    }

    /// If not, every cycle is a first one.
    pub(super) fn has_memory(&self) -> bool {
        !self.latches.is_empty() || !self.aig.constraints().is_empty() || self.drive.is_timed()
    }

    /// A row of the state, in a lane that starts from reset at `time`.
    pub(super) fn start(&self, row: usize, time: u64, lane: u32) -> u32 {
        match self.latches.get(row).map_or(Some(false), |latch| latch.start) {
            Some(value) => u32::from(value).wrapping_neg(),
            None => chance(self.run, time, row, lane),
        }
    }
}
