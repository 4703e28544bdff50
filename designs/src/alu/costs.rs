//! What operators and reconfigurations cost.

use super::error::{Result, within};
use super::pool::Pool;
use super::work::{Run, Work};
use super::{Configuration, Fabric, Operator};

const MOST_TIME: f64 = 1e15;

/// A cost model. The default is the paper's.
#[derive(Debug, Clone, PartialEq)]
pub struct Costs {
    times: [f64; 4],
    sizes: [u32; 4],
    reconfiguration: f64,
    /// With one, statements take the cycles of their code for it, whatever `times` says.
    fabric: Option<Fabric>,
}

impl Default for Costs {
    fn default() -> Self {
        let times = [3.0, 3.5, 1.0, 1.0];
        let sizes = [4, 10, 1, 1];
        Self { times, sizes, reconfiguration: 10.0, fabric: None }
    }
}

impl Costs {
    /// The most units that a plan, or one operator, may use.
    pub(super) const MOST_SPACE: u32 = 1 << 16;

    /// The cycles that a fabric takes. Its operators are pipelined, and their times are latencies.
    pub fn of_fabric(fabric: &Fabric) -> Self {
        Self {
            times: Operator::ALL.map(|operator| Fabric::latency(operator).into()),
            sizes: Operator::ALL.map(Fabric::size),
            reconfiguration: fabric.cells() as f64 * f64::from(fabric.unit_cycles),
            fabric: Some(*fabric),
        }
    }

    /// With another time and space for an operator. A fabric's cycles do not follow the time.
    pub fn with_operator(mut self, operator: Operator, time: f64, space: u32) -> Result<Self> {
        self.times[operator as usize] = within("a time", time, 0.0..=MOST_TIME)?;
        self.sizes[operator as usize] = within("a space", space, 1..=Self::MOST_SPACE)?;
        Ok(self)
    }

    /// With another time for configuring the whole space anew.
    pub fn with_reconfiguration(self, time: f64) -> Result<Self> {
        let reconfiguration = within("the reconfiguration cost", time, 0.0..=MOST_TIME)?;
        Ok(Self { reconfiguration, ..self })
    }

    /// The time of one operation.
    pub fn time(&self, operator: Operator) -> f64 {
        self.times[operator as usize]
    }

    /// The space of one operator.
    pub fn size(&self, operator: Operator) -> u32 {
        self.sizes[operator as usize]
    }

    /// The time to configure the whole space anew.
    pub fn reconfiguration(&self) -> f64 {
        self.reconfiguration
    }

    /// The space of a configuration.
    pub fn space_of(&self, configuration: Configuration) -> u64 {
        let space = |operator| u64::from(configuration[operator]) * u64::from(self.size(operator));
        Operator::ALL.map(space).iter().sum()
    }

    /// The fabric whose cycles they are.
    pub(super) fn fabric(&self) -> Option<&Fabric> {
        self.fabric.as_ref()
    }

    /// The time to change configurations in so much `space`. What the two share is not paid for.
    /// The paper does not count the first configuration. A fabric does, but loads each later one
    /// `meanwhile`, as the old one runs.
    pub(super) fn change(
        &self,
        old: Option<Configuration>,
        new: Configuration,
        space: u32,
        meanwhile: f64,
    ) -> f64 {
        let share = |units: u64| self.reconfiguration * units as f64 / f64::from(space);
        match (&self.fabric, old) {
            (None, None) => 0.0,
            (None, Some(old)) => share(self.space_of(old.union(new)) - self.space_of(old)),
            (Some(fabric), _) => {
                let old = old.map(|old| Pool::new(fabric, old));
                let cell_cycles = self.reconfiguration / fabric.cells() as f64;
                Pool::new(fabric, new).switching(old.as_ref(), meanwhile, cell_cycles)
            }
        }
    }

    /// In the paper's model, the time of runs on so many of their operator.
    pub(super) fn runs(&self, runs: &[Run], operator: Operator, multiplicity: u32) -> f64 {
        let once = |run: &Run| run.trips.div_ceil(multiplicity.into()) as f64 * self.time(operator);
        runs.iter().map(|run| run.count * once(run)).sum()
    }

    /// The same for all of some work. Infinite if an operator is missing.
    pub(super) fn execution(&self, work: &Work, configuration: Configuration) -> f64 {
        let time = |operator: Operator| match configuration[operator] {
            0 => f64::INFINITY,
            many => self.runs(&work.runs[operator as usize], operator, many),
        };
        work.widths.operators().map(time).fold(0.0, |total, time| total + time)
    }
}
