//! Random simulation in search of bad states.

mod drive;
mod harness;
mod lineage;
mod population;
mod rarity;
mod repair;
mod replay;
mod rounds;
mod search;

use std::time::Duration;

use gatesmith_aig_engines::{Backend, RandomRun};
use gatesmith_frontend::aiger::{Aig, Counterexample, Stimulus};
use gatesmith_sim::Result;
use serde::Serialize;

use drive::Drive;
use harness::Harness;
use lineage::Origin;
use search::Search;

/// A search for a circuit's bad states, or for its outputs if it has no properties.
///
/// Patterns count only while the constraints hold. From time to time some of them start again, and
/// some move to the rarest states that any has found. The result depends on the seed, and not on
/// the engine.
#[derive(Debug, Clone)]
pub struct Hunt<'a> {
    aig: &'a Aig,
    run: RandomRun,
    drive: Drive,
    steer_every: Option<u64>,
    starts_at_zero: bool,
    stops_at_first: bool,
    time_limit: Option<Duration>,
}

/// A bad state that was reached.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Reached {
    /// Such as `b0`.
    pub property: String,
    /// Its symbol.
    pub name: Option<String>,
    /// The cycle of its counterexample, from 0.
    pub cycle: u64,
    /// The pattern that was in it.
    pub pattern: u64,
    /// Its place among the bad states.
    #[serde(skip)]
    pub index: usize,
    #[serde(skip)]
    origin: Origin,
}

/// How a [`Hunt`] came out.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Findings<'a> {
    /// In the order of the properties.
    pub reached: Vec<Reached>,
    /// How many bad states the circuit has.
    pub properties: usize,
    /// How many cycles were run: all, unless it found what it sought or ran out of time.
    pub cycles: u64,
    /// How many patterns were started. Very many take turns, so this too may be fewer than all.
    pub patterns: u64,
    /// The most cycles from reset that a pattern is known to have kept the constraints for.
    pub depth: u64,
    /// Whether all patterns broke a constraint at once, and so had to start again.
    #[serde(skip)]
    pub was_hemmed_in: bool,
    #[serde(skip)]
    harness: Harness<'a>,
    #[serde(skip)]
    backend: Backend<'a>,
}

impl<'a> Hunt<'a> {
    /// With the cycles, the patterns and the seed of `run`.
    pub fn new(aig: &'a Aig, run: RandomRun) -> Self {
        Self {
            aig,
            run,
            drive: Drive::new(aig),
            steer_every: None,
            starts_at_zero: false,
            stops_at_first: false,
            time_limit: None,
        }
    }

    /// Keeps an input or a bus at a value, such as `0` or `0xff`. A bit of `x` stays random.
    pub fn hold(self, name: &str, value: &str) -> Result<Self> {
        self.script(name, &[value])
    }

    /// Gives an input or a bus these values in its first cycles from reset. It keeps the last.
    pub fn script(mut self, name: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        self.drive.script(self.aig, name, values)?;
        Ok(self)
    }

    /// The same for each input that is not x throughout `stimulus`.
    pub fn script_all(mut self, stimulus: &Stimulus) -> Result<Self> {
        self.drive.script_all(self.aig, stimulus)?;
        Ok(self)
    }

    /// Makes each bit of an input or a bus high with this probability, wherever it is random.
    pub fn bias(mut self, name: &str, probability: f64) -> Result<Self> {
        self.drive.bias(name, probability)?;
        Ok(self)
    }

    /// Steers after every so many cycles, in place of a mix of intervals. With 0 it never does.
    pub fn steer_every(self, cycles: u64) -> Self {
        Self { steer_every: Some(cycles), ..self }
    }

    /// Starts uninitialised latches at zero, and not at random.
    pub fn starting_at_zero(self) -> Self {
        Self { starts_at_zero: true, ..self }
    }

    /// Stops soon after any bad state is reached, and not only when all are.
    pub fn stopping_at_first(self) -> Self {
        Self { stops_at_first: true, ..self }
    }

    /// Stops after about this long.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Runs it.
    pub fn run(&self, backend: impl Into<Backend<'a>>) -> Result<Findings<'a>> {
        Search::run(self, backend.into())
    }
}

impl Findings<'_> {
    /// Runs from reset that reach all that was reached, the shortest first. Printed one after
    /// another, they are a witness file.
    pub fn counterexamples(&self) -> Result<Vec<Counterexample>> {
        replay::counterexamples(&self.harness, &self.reached, self.backend)
    }

    /// A run to the bad state that is reached soonest after reset, if any is.
    pub fn shortest_counterexample(&self) -> Result<Option<Counterexample>> {
        let soonest = self.reached.iter().min_by_key(|reached| reached.cycle).cloned();
        Ok(replay::counterexamples(&self.harness, soonest.as_slice(), self.backend)?.pop())
    }
}
