//! Whether two circuits give the same outputs.

mod classes;
mod miter;
mod ports;
mod solver;
mod sweep;

use std::time::{Duration, Instant};

use gatesmith_aig_engines::{Backend, RandomRun};
use gatesmith_frontend::aiger::{Aig, Counterexample, Evaluator, Stimulus, Trit};
use gatesmith_sim::{Result, SimError};
use serde::Serialize;

use crate::{Hunt, refused};
use ports::Ports;
use sweep::{Answer, sweep};

/// How far circuits with latches are compared if no number is asked for.
const USUAL_CYCLES: u64 = 32;
/// The random cycles of circuits with no latches.
const COMBINATIONAL_CYCLES: u64 = 8;
/// The most cycles in a bound.
const MOST_CYCLES: u64 = 1 << 20;

/// How the ports of two circuits are paired.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Matching {
    /// By their symbols.
    Name,
    /// By their places in the lists.
    Order,
}

/// A comparison of two circuits, from reset, with zero in uninitialised latches.
///
/// Properties and constraints are compared as outputs are, and none is assumed.
#[derive(Debug, Clone)]
pub struct Equivalence<'a> {
    circuits: [&'a Aig; 2],
    matching: Option<Matching>,
    cycles: Option<u64>,
    patterns: u64,
    seed: u64,
    time_limit: Duration,
}

/// What a comparison came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// No input tells them apart: in any cycle, or within the cycles that were asked for.
    Equivalent,
    /// Some input does.
    Different,
    /// Neither was shown.
    Undecided,
}

/// How an [`Equivalence`] came out.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The verdict.
    pub status: Status,
    /// How the ports were paired.
    pub matched_by: Matching,
    /// For how many cycles from reset they are proved to agree, unless they are in all.
    pub cycles: Option<u64>,
    /// What tells them apart.
    pub difference: Option<Difference>,
    /// Both circuits on the first one's inputs. Its output K is high where the first one's
    /// [observed](Aig::observed) literal K differs from its partner.
    pub miter: Aig,
}

/// An input under which two circuits differ.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// The first output that differs, by its name in the first circuit.
    pub output: String,
    /// When, from 0.
    pub cycle: usize,
    /// That output's value in each circuit.
    pub values: [bool; 2],
    /// A run of the miter that ends there. Its stimulus is one for the first circuit too.
    pub counterexample: Counterexample,
}

impl<'a> Equivalence<'a> {
    /// The time limit, unless another is set.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);

    /// The random patterns, unless another number is set.
    pub const DEFAULT_PATTERNS: u64 = 2048;

    /// Ports are paired by name. If that fails they are by order, unless a name says otherwise.
    pub fn new(first: &'a Aig, second: &'a Aig) -> Self {
        Self {
            circuits: [first, second],
            matching: None,
            cycles: None,
            patterns: Self::DEFAULT_PATTERNS,
            seed: 1,
            time_limit: Self::DEFAULT_TIME_LIMIT,
        }
    }

    /// Pairs the ports in this way.
    pub fn matching(self, matching: Matching) -> Self {
        Self { matching: Some(matching), ..self }
    }

    /// Asks only about so many cycles from reset.
    pub fn cycles(self, cycles: u64) -> Self {
        Self { cycles: Some(cycles), ..self }
    }

    /// Simulates so many random patterns before anything is proved.
    pub fn patterns(self, patterns: u64) -> Self {
        Self { patterns, ..self }
    }

    /// What the random patterns follow from.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Gives up, [undecided](Status::Undecided), after about this long.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs it. The engine does the random simulation, and the proofs are on this processor.
    pub fn run<'b>(&self, backend: impl Into<Backend<'b>>) -> Result<Comparison> {
        if self.cycles.is_some_and(|cycles| !(1..=MOST_CYCLES).contains(&cycles)) {
            return Err(refused(format!("`.cycles` is from 1 to {MOST_CYCLES}")));
        }
        let limit = Limit { started: Instant::now(), time: self.time_limit };
        for aig in self.circuits {
            RandomRun::new(1, self.patterns).check(aig)?;
        }
        let ports = Ports::pair(self.circuits, self.matching)?;
        let miter = miter::side_by_side(self.circuits, &ports);
        let finding = match self.simulate(&miter, backend.into(), limit)? {
            Some(stimulus) => Finding::Differ(stimulus),
            None => self.prove(&miter, &ports, limit),
        };
        let (status, cycles, difference) = match finding {
            Finding::Agree => (Status::Equivalent, None, None),
            Finding::AgreeFor(cycles) if Some(cycles) == self.cycles => {
                (Status::Equivalent, Some(cycles), None)
            }
            Finding::AgreeFor(cycles) => (Status::Undecided, Some(cycles), None),
            Finding::Differ(stimulus) => {
                (Status::Different, None, Some(self.confirm(&miter, &ports, &stimulus)?))
            }
        };
        Ok(Comparison { status, matched_by: ports.matched_by, cycles, difference, miter })
    }

    fn simulate(&self, miter: &Aig, backend: Backend, limit: Limit) -> Result<Option<Stimulus>> {
        let cycles = match miter.latches() {
            [] => COMBINATIONAL_CYCLES,
            _ => self.cycles.unwrap_or(USUAL_CYCLES * USUAL_CYCLES),
        };
        let hunt = Hunt::new(miter, RandomRun::new(cycles, self.patterns).seed(self.seed));
        let findings = hunt.stopping_at_first().time_limit(limit.time / 4).run(backend)?;
        Ok(findings.shortest_counterexample()?.map(|run| run.stimulus))
    }

    fn prove(&self, miter: &Aig, ports: &Ports, limit: Limit) -> Finding {
        let is_combinational = miter.latches().is_empty();
        let one_step =
            miter::with_latches_paired(self.circuits, ports).filter(|_| !is_combinational);
        let share = Limit { time: limit.time / 2, ..limit };
        if one_step.is_some_and(|step| matches!(sweep(step, self.seed, share), Answer::Never)) {
            return Finding::Agree;
        }
        let wanted = if is_combinational { 1 } else { self.cycles.unwrap_or(USUAL_CYCLES) };
        let mut proved = 0;
        // Few cycles first, so that a bound beyond reach still gives what can be had.
        while proved < wanted {
            let cycles = wanted.min(4 * proved).max(1);
            let Some(unrolled) = miter::unrolled(miter, proved..cycles, limit) else { break };
            match sweep(unrolled, self.seed, limit) {
                Answer::Never if is_combinational => return Finding::Agree,
                Answer::Never => proved = cycles,
                Answer::Open => break,
                Answer::High(inputs) => {
                    let bit = |cycle, input| inputs[cycle * miter.inputs() + input];
                    return Finding::Differ(Stimulus::from_fn(
                        miter.inputs(),
                        cycles as usize,
                        bit,
                    ));
                }
            }
        }
        Finding::AgreeFor(proved)
    }

    /// Runs both circuits as they were given, in the software model, up to their first difference.
    fn confirm(&self, miter: &Aig, ports: &Ports, stimulus: &Stimulus) -> Result<Difference> {
        let [mut first, mut second] = self.circuits.map(|aig| Evaluator::new(aig, Trit::Zero));
        for (cycle, inputs) in stimulus.cycles().enumerate() {
            let own = first.step(inputs).observed();
            let other = second.step(&ports.inputs_of_second(inputs, Trit::Zero)).observed();
            let differs = |&index: &usize| own[index] != other[ports.observed[index]];
            let Some(index) = (0..own.len()).find(differs) else { continue };
            let so_far = Vec::from_iter(stimulus.cycles().take(cycle + 1));
            let bit = |cycle: usize, input: usize| so_far[cycle][input] == Trit::One;
            let stimulus = Stimulus::from_fn(miter.inputs(), cycle + 1, bit);
            return Ok(Difference {
                output: ports::observed_names(self.circuits[0]).swap_remove(index),
                cycle,
                values: [own[index] == Trit::One, own[index] != Trit::One],
                counterexample: Counterexample::new(miter, vec![index], |_| false, stimulus),
            });
        }
        Err(SimError::Device("a difference was found, and was gone when it was replayed".into()))
    }
}

enum Finding {
    Agree,
    AgreeFor(u64),
    Differ(Stimulus),
}

#[derive(Clone, Copy)]
struct Limit {
    started: Instant,
    time: Duration,
}

impl Limit {
    fn has_passed(self) -> bool {
        self.started.elapsed() >= self.time
    }
}
