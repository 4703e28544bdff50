//! Stuck-at faults: each pattern is a copy of the circuit with a fault of its own.

mod group;
mod survivors;
mod vectors;

use gatesmith_aig::Lit;
use gatesmith_aig_engines::{Backend, Words};
use gatesmith_frontend::aiger::Aig;
use gatesmith_sim::Result;
use serde::Serialize;

use crate::nets::{Nets, Stuck};
use crate::{Stimuli, patterns_together};
use group::Group;
use survivors::Survivors;
use vectors::Vectors;

/// About how many passes over a circuit's faults take as long as compiling it.
const PASSES_WORTH_COMPILING: u64 = 128;

/// Which faults some stimuli detect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// Stuck-at-0 and stuck-at-1 on every input, latch and gate.
    pub faults: usize,
    /// How many make an output differ in some cycle.
    pub detected: usize,
    /// The others.
    pub missed: Vec<Stuck>,
}

#[derive(Clone, Copy)]
struct Fault {
    /// Twice the variable in the user's circuit, and one more for stuck-at-1.
    number: usize,
    /// The literal of the simulated circuit that is stuck at 1.
    high: Lit,
}

/// Simulates every stuck-at fault until an output shows it. All that read a net see its fault,
/// from the first cycle on. Constraints are ignored.
pub fn faults<'a, 'b>(
    aig: &Aig,
    stimuli: impl Into<Stimuli<'a>>,
    backend: impl Into<Backend<'b>>,
) -> Result<Faults> {
    let stimuli = stimuli.into();
    stimuli.check(aig)?;
    let vectors = Vectors::new(aig, stimuli)?;
    let (plain, image) = aig.with_constant_resets_and_image();
    let cone = plain.cone(plain.outputs());
    let simulator = Simulator { aig: &plain, cone, vectors, backend: backend.into() };

    let numbers = 2..2 * aig.variables();
    let fault = |number: usize| {
        let high = Lit::new(number / 2, number.is_multiple_of(2)).within(&image);
        Fault { number, high }
    };
    let (visible, mut missed): (Vec<_>, Vec<_>) =
        numbers.clone().map(fault).partition(|fault| simulator.cone[fault.high.var()]);
    for faults in visible.chunks(patterns_together(plain.latches().len()) as usize) {
        missed.extend(simulator.undetected(faults)?);
    }
    missed.sort_unstable_by_key(|fault| fault.number);

    let names = Nets::of(aig);
    let missed = missed.iter().map(|fault| names.stuck(fault.number / 2, fault.number % 2 == 1));
    let faults = numbers.len();
    Ok(Faults { faults, detected: faults - missed.len(), missed: missed.collect() })
}

struct Simulator<'a> {
    aig: &'a Aig,
    /// What the outputs depend on.
    cone: Vec<bool>,
    vectors: Vectors,
    backend: Backend<'a>,
}

impl Simulator<'_> {
    /// Drops the faults that were detected whenever the cycles so far have doubled.
    fn undetected(&self, faults: &[Fault]) -> Result<Vec<Fault>> {
        let latches = self.aig.latches().iter().zip(&self.cone[1 + self.aig.inputs()..]);
        let start = latches.filter(|(_, is_kept)| **is_kept).map(|(it, _)| it.init == Some(true));
        let state = Words::alike(start, faults.len() as u64);
        let mut live = Survivors { faults: faults.to_vec(), state };
        let mut done = 0;
        while done < self.vectors.len() && !live.faults.is_empty() {
            let end = self.vectors.len().min(2 * done + 2);
            let size = self.group_size(live.faults.len() as u64, (end - done) as u64);
            let mut survivors = Survivors::with_room_for(&live);
            for (first, faults) in (0..).step_by(size).zip(live.faults.chunks(size)) {
                let mut group = Group::new(self, faults, &live.state, first / 32, end - done)?;
                group.run(&self.vectors, done..end)?;
                survivors.add(faults, &group.state, group.detected());
            }
            live = survivors;
            done = end;
        }
        Ok(live.faults)
    }

    /// A group's faults slow each of its passes, and each group is compiled. This balances the two.
    fn group_size(&self, faults: u64, cycles: u64) -> usize {
        let width = self.backend.width();
        let passes = faults.div_ceil(width);
        let groups = (cycles * passes / PASSES_WORTH_COMPILING).isqrt().max(1);
        (passes.div_ceil(groups) * width) as usize
    }
}
