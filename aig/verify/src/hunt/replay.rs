//! Runs the patterns that reached bad states again, from reset, to learn their inputs.

use std::sync::Arc;

use gatesmith_aig_engines::{Backend, RandomRun, Runner, Span, Words};
use gatesmith_frontend::aiger::{Counterexample, Stimulus};
use gatesmith_sim::{Result, SimError};

use super::Reached;
use super::harness::Harness;
use super::lineage::Step;
use crate::refused;

/// The most patterns that are run again together.
const TOGETHER: usize = 512;
/// The most words that are recorded at a time.
const MOST_WORDS: usize = 1 << 22;
/// What a witness file can hold.
const MOST_BYTES: u64 = 1 << 28;

/// One pattern's way from reset, and the bad states on it.
struct Path<'a> {
    /// The last cycle's comes last.
    reached: &'a [&'a Reached],
    steps: Vec<Step>,
    /// The inputs of each cycle in turn, as far as they are known.
    inputs: Vec<bool>,
}

pub(super) fn counterexamples(
    harness: &Harness,
    reached: &[Reached],
    backend: Backend,
) -> Result<Vec<Counterexample>> {
    let key = |it: &Reached| (it.origin.stretch.since, it.pattern, Arc::as_ptr(&it.origin.stretch));
    let mut reached = Vec::from_iter(reached);
    reached.sort_by_key(|it| (key(it), it.cycle));
    let mut groups = Vec::from_iter(reached.chunk_by(|a, b| key(a) == key(b)));
    let cycles = |group: &[&Reached]| group[group.len() - 1].cycle + 1;
    groups.sort_by_key(|group| (cycles(group), group[0].index));
    let Some(longest) = groups.last().map(|group| cycles(group)) else { return Ok(Vec::new()) };

    let line = 1 + harness.aig.inputs() as u64;
    let state = harness.aig.latches().len() as u64;
    if groups.iter().map(|group| state + cycles(group) * line).sum::<u64>() > MOST_BYTES {
        return Err(refused(
            "the witness would be over 256 MiB; hunt for fewer cycles, or `.first`",
        ));
    }
    let circuit = harness.builder.circuit(&[&harness.inputs[..], &harness.bad].concat());
    let expected = RandomRun::new(longest, groups.len().min(TOGETHER) as u64);
    let runner = Runner::new(backend, &circuit, 0, expected)?;
    let mut counterexamples = Vec::new();
    for groups in groups.chunks(TOGETHER) {
        let mut paths = Vec::from_iter(groups.iter().map(|reached| Path::to(reached)));
        follow(harness, &runner, &mut paths)?;
        counterexamples.extend(paths.iter().map(|path| path.counterexample(harness)));
    }
    Ok(counterexamples)
}

impl<'a> Path<'a> {
    fn to(reached: &'a [&'a Reached]) -> Self {
        let last = reached[reached.len() - 1];
        Self { reached, steps: last.origin.steps(last.cycle), inputs: Vec::new() }
    }

    fn start(&self, harness: &Harness, row: usize) -> bool {
        let Step { time, pattern } = self.steps[0];
        harness.start(row, time, (pattern / 32) as u32) >> (pattern % 32) & 1 == 1
    }

    /// All of the harness's inputs in a cycle, the random ones too.
    fn given(&self, harness: &Harness, cycle: usize) -> impl Iterator<Item = bool> {
        let Step { time, pattern } = self.steps[cycle];
        let words = (0..harness.builder.drawn_inputs() as u64)
            .map(move |input| harness.run.word(time, input, (pattern / 32) as u32));
        let drawn = words.map(move |word| word >> (pattern % 32) & 1 == 1);
        drawn.chain(harness.drive.given(cycle as u64))
    }

    /// Takes what the harness showed in a cycle, which has a bit for each output.
    fn take(
        &mut self,
        harness: &Harness,
        cycle: usize,
        shown: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let inputs = harness.inputs.len();
        self.inputs.extend((0..inputs).map(&shown));
        let mut due = self.reached.iter().filter(|reached| reached.cycle == cycle as u64);
        match due.find(|reached| !shown(inputs + reached.index)) {
            Some(Reached { property, .. }) => Err(SimError::Device(format!(
                "the engine reached {property}, and did not when the run was repeated"
            ))),
            None => Ok(()),
        }
    }

    fn counterexample(&self, harness: &Harness) -> Counterexample {
        let inputs = harness.inputs.len();
        let bit = |cycle, input| self.inputs[cycle * inputs + input];
        let stimulus = Stimulus::from_fn(inputs, self.steps.len(), bit);
        let start = |latch| {
            let row = harness.latches.binary_search_by_key(&latch, |kept| kept.index);
            row.is_ok_and(|row| self.start(harness, row))
        };
        let mut properties = Vec::from_iter(self.reached.iter().map(|reached| reached.index));
        properties.sort_unstable();
        Counterexample::new(harness.aig, properties, start, stimulus)
    }
}

/// Fills in the inputs of `paths`, of which the last is the longest.
fn follow(harness: &Harness, runner: &Runner, paths: &mut [Path]) -> Result<()> {
    let patterns = paths.len() as u64;
    let mut state = Words::zeros(harness.latches.len() + 1, patterns);
    for (pattern, path) in paths.iter().enumerate() {
        (0..state.rows()).for_each(|row| state.raise(row, pattern, path.start(harness, row)));
    }
    let given_rows = paths[0].given(harness, 0).count();
    let recorded_rows = harness.inputs.len() + harness.bad.len() + state.rows();
    let step = MOST_WORDS.div_ceil((given_rows + recorded_rows) * state.lanes());
    let longest = paths[paths.len() - 1].steps.len();
    for first in (0..longest).step_by(step) {
        let end = longest.min(first + step);
        let mut given = Words::zeros((end - first) * given_rows, patterns);
        for (pattern, path) in paths.iter().enumerate() {
            let bits = (first..end.min(path.steps.len())).flat_map(|it| path.given(harness, it));
            bits.enumerate().for_each(|(row, bit)| given.raise(row, pattern, bit));
        }
        let cycles = first as u64..end as u64;
        let span = Span { seed: 0, first_lane: 0, patterns, cycles, given: &given, records: true };
        let recorded = runner.run(&mut state, &span)?.recorded;
        for (pattern, path) in paths.iter_mut().enumerate() {
            for cycle in first..end.min(path.steps.len()) {
                let first_row = (cycle - first) * recorded_rows;
                path.take(harness, cycle, |output| recorded.bit(first_row + output, pattern))?;
            }
        }
    }
    Ok(())
}
