//! The cycles of all the stimuli, one after another, with what a sound circuit answers.

use std::ops::Range;

use gatesmith_aig_engines::{Backend, Cpu, Words};
use gatesmith_frontend::aiger::{Aig, Trit};
use gatesmith_sim::Result;

use crate::{Stimuli, refused};

const MOST_VALUES: u128 = 1 << 30;

/// A cycle has the inputs, the right outputs, and whether a stimulus ends with it.
pub(super) struct Vectors {
    pub width: usize,
    values: Vec<bool>,
}

impl Vectors {
    pub(super) fn new(aig: &Aig, stimuli: Stimuli) -> Result<Self> {
        let width = aig.inputs() + aig.outputs().len() + 1;
        if stimuli.cycles() == 0 {
            return Err(refused("the stimuli hold no cycles"));
        }
        if stimuli.cycles() * width as u128 > MOST_VALUES {
            let most = MOST_VALUES / width as u128;
            return Err(refused(format!(
                "this circuit's faults take at most {most} cycles in all"
            )));
        }
        let mut values = Vec::new();
        // Random ones are made a few at a time.
        for first in (0..stimuli.count()).step_by(1024) {
            let numbers = first..stimuli.count().min(first + 1024);
            let some = Vec::from_iter(numbers.map(|number| stimuli.get(aig, number).into_owned()));
            let backend = Backend::from(Cpu::new().threads(1));
            backend.traces(aig, &some, Trit::Zero, |number, trace| -> Result<()> {
                for (count, cycle) in (1..).zip(trace) {
                    let cycle = cycle?;
                    let ports = cycle.inputs.iter().chain(&cycle.outputs);
                    values.extend(ports.map(|&value| value == Trit::One));
                    values.push(count == some[number].len());
                }
                Ok(())
            })?;
        }
        Ok(Self { width, values })
    }

    pub(super) fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub(super) fn given(&self, cycles: Range<usize>) -> Words {
        let values = &self.values[cycles.start * self.width..cycles.end * self.width];
        Words::alike(values.iter().copied(), 1)
    }
}
