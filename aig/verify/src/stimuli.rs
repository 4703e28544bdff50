//! The stimuli that are graded.

use std::borrow::Cow;

use gatesmith_aig_engines::RandomRun;
use gatesmith_frontend::aiger::{Aig, Stimulus};
use gatesmith_sim::Result;

use crate::refused;

/// Two-valued stimuli. Each starts from reset, with zero in uninitialised latches.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Stimuli<'a> {
    /// Those that the engines draw for this run.
    Random(RandomRun),
    /// A user's own.
    Given(&'a [Stimulus]),
}

impl From<RandomRun> for Stimuli<'_> {
    fn from(run: RandomRun) -> Self {
        Self::Random(run)
    }
}

impl<'a> From<&'a [Stimulus]> for Stimuli<'a> {
    fn from(stimuli: &'a [Stimulus]) -> Self {
        Self::Given(stimuli)
    }
}

impl<'a> Stimuli<'a> {
    pub(crate) fn check(self, aig: &Aig) -> Result<()> {
        match self {
            Self::Random(run) => run.check(aig),
            Self::Given(stimuli) => {
                RandomRun::new(0, 1).check(aig)?;
                stimuli.iter().try_for_each(|stimulus| {
                    let fits = stimulus.require_inputs(aig.inputs());
                    fits.and(stimulus.require_two_valued()).map_err(refused)
                })
            }
        }
    }

    pub(crate) fn count(self) -> u64 {
        match self {
            Self::Random(run) => run.patterns,
            Self::Given(stimuli) => stimuli.len() as u64,
        }
    }

    /// Of all of them together.
    pub(crate) fn cycles(self) -> u128 {
        match self {
            Self::Random(run) => u128::from(run.cycles) * u128::from(run.patterns),
            Self::Given(stimuli) => stimuli.iter().map(|stimulus| stimulus.len() as u128).sum(),
        }
    }

    pub(crate) fn get(self, aig: &Aig, number: u64) -> Cow<'a, Stimulus> {
        match self {
            Self::Random(run) => Cow::Owned(run.stimulus(aig, number)),
            Self::Given(stimuli) => Cow::Borrowed(&stimuli[number as usize]),
        }
    }
}
