//! The traces of many stimuli at once, a pattern each.

use gatesmith_frontend::aiger::{Aig, Cycle, Stimulus, Trit};
use gatesmith_sim::{Result, SimError};

use crate::RandomRun;
use crate::rails::Rails;
use crate::runner::{Backend, Runner, Span};
use crate::words::Words;

/// The most words of inputs and results that wait to be read.
const MOST_WORDS: usize = 1 << 26;

/// A stimulus's cycles, in turn.
pub type Trace<'a> = &'a mut dyn Iterator<Item = Result<Cycle>>;

impl Backend<'_> {
    /// Calls `each` with the number and the cycles of each stimulus, in order. They are what
    /// [`Cpu::trace`](crate::Cpu::trace) gives, but one pass over the circuit serves many stimuli.
    pub fn traces<E: From<SimError>>(
        self,
        aig: &Aig,
        stimuli: &[Stimulus],
        uninitialized: Trit,
        mut each: impl FnMut(usize, Trace) -> Result<(), E>,
    ) -> Result<(), E> {
        let cycles = stimuli.iter().map(Stimulus::len).max().unwrap_or(0);
        let lane_words = 2 * (cycles + 1) * (1 + aig.inputs() + aig.results().len());
        let together = stimuli.len().min(MOST_WORDS / lane_words * 32);
        if together <= 1 {
            return self.one_by_one(aig, stimuli, uninitialized, each);
        }

        let start = |stimulus: &Stimulus| Rails::start(aig, stimulus.outline(), uninitialized);
        let mut rails = Rails::One;
        for stimulus in stimuli {
            if start(stimulus)?.0 == Rails::Two {
                rails = Rails::Two;
            }
        }
        let expected = RandomRun::new(cycles as u64, together as u64);
        let runner = Runner::new(self, &rails.circuit(aig), 0, expected)?;
        for (first, group) in (0..).step_by(together).zip(stimuli.chunks(together)) {
            let states = group.iter().map(|stimulus| Ok(start(stimulus)?.1));
            let states = states.collect::<Result<Vec<_>>>()?;
            let recorded = record(aig, rails, &runner, group, &states)?;
            for (pattern, (stimulus, state)) in group.iter().zip(states).enumerate() {
                let cycles = read(aig, rails, &recorded, pattern, stimulus, state);
                each(first + pattern, &mut cycles.map(Ok))?;
            }
        }
        Ok(())
    }

    /// For stimuli so long that their traces cannot wait.
    fn one_by_one<E: From<SimError>>(
        self,
        aig: &Aig,
        stimuli: &[Stimulus],
        uninitialized: Trit,
        mut each: impl FnMut(usize, Trace) -> Result<(), E>,
    ) -> Result<(), E> {
        stimuli.iter().enumerate().try_for_each(|(number, stimulus)| match self {
            Self::Cpu(cpu) => each(number, &mut cpu.trace(aig, stimulus, uninitialized)?.map(Ok)),
            Self::Cuda(cuda) => each(number, &mut cuda.trace(aig, stimulus, uninitialized)?),
        })
    }
}

fn bits_in(rails: Rails, values: usize) -> usize {
    if rails == Rails::One { values } else { 2 * values }
}

fn record(
    aig: &Aig,
    rails: Rails,
    runner: &Runner,
    stimuli: &[Stimulus],
    states: &[Vec<Trit>],
) -> Result<Words> {
    let patterns = stimuli.len() as u64;
    let cycles = stimuli.iter().map(Stimulus::len).max().unwrap_or(0);
    let mut state = Words::zeros(bits_in(rails, aig.latches().len()), patterns);
    let mut given = Words::zeros(bits_in(rails, cycles * aig.inputs()), patterns);
    for (pattern, (stimulus, first)) in stimuli.iter().zip(states).enumerate() {
        for (row, bit) in rails.encode(first).enumerate() {
            state.raise(row, pattern, bit);
        }
        for (row, bit) in stimulus.cycles().flat_map(|inputs| rails.encode(inputs)).enumerate() {
            given.raise(row, pattern, bit);
        }
    }
    let cycles = 0..cycles as u64;
    let span = Span { seed: 0, first_lane: 0, patterns, cycles, given: &given, records: true };
    Ok(runner.run(&mut state, &span)?.recorded)
}

/// The cycles of one pattern, which starts in `state`.
fn read(
    aig: &Aig,
    rails: Rails,
    recorded: &Words,
    pattern: usize,
    stimulus: &Stimulus,
    mut state: Vec<Trit>,
) -> impl Iterator<Item = Cycle> {
    let observed = aig.observed().len();
    let rows = bits_in(rails, observed + state.len());
    stimulus.cycles().enumerate().map(move |(cycle, inputs)| {
        let bits = (cycle * rows..(cycle + 1) * rows).map(|row| recorded.bit(row, pattern));
        let values = rails.decode(bits);
        let (observed, next) = values.split_at(observed);
        let before = std::mem::replace(&mut state, next.to_vec());
        Cycle::of(aig, inputs, observed, [before, next.to_vec()])
    })
}
