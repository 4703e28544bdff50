//! Random simulation, which a crate with a simulator lends to proofs.

use std::time::Duration;

use gatesmith_aig::{Lit, Parts};

use super::query::{Leaves, Numbered, Query, Stimulus};

/// The inputs that are high, by their numbers, for each step.
type Run = Vec<Vec<usize>>;

/// Takes a circuit, and the steps, time and seed of a search. Gives a run for each bad state that
/// it reaches, which ends there.
type Hunt = fn(Parts, u64, Duration, u64) -> Vec<Run>;

/// A search by random simulation, for [`ProofOptions::hunter`](super::ProofOptions::hunter). The
/// crate `gatesmith` has one, as `synth::HUNTER`. A proof replays whatever it finds.
#[derive(Debug, Clone, Copy)]
pub struct Hunter(Hunt);

#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub steps: u64,
    pub time: Duration,
    pub seed: u64,
}

impl Hunter {
    #[doc(hidden)]
    pub const fn new(hunt: Hunt) -> Self {
        Self(hunt)
    }

    /// Runs that end with one of `goals` high, and have `allowed` high throughout.
    pub(super) fn runs(
        self,
        query: &Query,
        goals: &[Lit],
        allowed: Lit,
        effort: Effort,
    ) -> Vec<Stimulus> {
        let inside = query.cone(goals.iter().copied().chain([allowed]));
        let Leaves { inputs, latches } = query.leaves(&inside);
        let Numbered { mut parts, image } = query.numbered(&inputs, &latches, &inside);
        parts.bad = goals.iter().map(|goal| goal.within(&image)).collect();
        parts.constraints = vec![allowed.within(&image)];
        let Self(hunt) = self;
        let mut runs = hunt(parts, effort.steps, effort.time, effort.seed);
        runs.iter_mut().flatten().flatten().for_each(|input| *input = inputs[*input]);
        runs
    }
}
