//! A circuit in which pattern K has a group's fault K.
//!
//! The faults stand in a square. A latch for each row and each column is high in the patterns of
//! its faults, so a fault is on where its row meets its column, and few latches serve many faults.

use std::ops::Range;

use gatesmith_aig::Lit;
use gatesmith_aig_engines::{RandomRun, Runner, Span, Words};
use gatesmith_sim::Result;
use rustc_hash::FxHashMap;

use super::vectors::Vectors;
use super::{Fault, Simulator};
use crate::builder::Builder;

/// The most inputs and outputs that are handed over at a time.
const MOST_GIVEN: usize = 1 << 22;

pub(super) struct Group<'a> {
    runner: Runner<'a>,
    faults: usize,
    /// The circuit's latches, the square's, and last whether an output has differed.
    pub state: Words,
}

/// The faults on each variable: the literal that is stuck at 1, and when.
#[derive(Default)]
struct Sites(FxHashMap<usize, Vec<(Lit, Lit)>>);

impl Sites {
    fn new(builder: &mut Builder, faults: &[Fault], side: usize) -> Self {
        let rows = Vec::from_iter((0..side).map(|_| builder.latch(false)));
        let columns = Vec::from_iter((0..side).map(|_| builder.latch(false)));
        let mut sites = Self::default();
        for (place, fault) in faults.iter().enumerate() {
            let is_on = builder.graph.and(rows[place / side], columns[place % side]);
            sites.0.entry(fault.high.var()).or_default().push((fault.high, is_on));
        }
        sites
    }

    /// What the readers of `var` see, where a sound circuit has `value`.
    fn apply(&self, builder: &mut Builder, var: usize, value: Lit) -> Lit {
        let force = |value, &(high, is_on): &(Lit, Lit)| match high.is_negated() {
            true => builder.graph.and(value, !is_on),
            false => builder.graph.or(value, is_on),
        };
        self.0.get(&var).into_iter().flatten().fold(value, force)
    }
}

fn build(simulator: &Simulator, faults: &[Fault], side: usize) -> Builder {
    let Simulator { aig, cone, .. } = simulator;
    let mut builder = Builder::default();
    let given = Vec::from_iter((0..simulator.vectors.width).map(|_| builder.given_input()));
    let (inputs, answers) = given.split_at(aig.inputs());
    let is_last = answers[aig.outputs().len()];
    let latches = builder.latches_of(aig, cone);
    let sites = Sites::new(&mut builder, faults, side);

    let mut image = vec![Lit::FALSE];
    for &leaf in inputs.iter().chain(&latches) {
        image.push(sites.apply(&mut builder, image.len(), leaf));
    }
    for &[a, b] in aig.gates() {
        let value = builder.graph.and(a.within(&image), b.within(&image));
        image.push(sites.apply(&mut builder, image.len(), value));
    }
    for (latch, &copy) in aig.latches().iter().zip(&latches).filter(|(_, it)| **it != Lit::FALSE) {
        let start = Lit::from(latch.init == Some(true));
        let next = builder.graph.mux(is_last, start, latch.next.within(&image));
        builder.feed(copy, next);
    }
    let was_detected = builder.latch(false);
    let outputs = Vec::from_iter(aig.outputs().iter().map(|output| output.within(&image)));
    let agrees = builder.graph.equal(&outputs, &answers[..outputs.len()]);
    let is_detected = builder.graph.or(was_detected, !agrees);
    builder.feed(was_detected, is_detected);
    builder
}

impl<'a> Group<'a> {
    /// The faults have the latches in `states`, from `first_lane` on.
    pub(super) fn new(
        simulator: &Simulator<'a>,
        faults: &[Fault],
        states: &Words,
        first_lane: usize,
        cycles: usize,
    ) -> Result<Self> {
        let side = faults.len().isqrt() + 1;
        let expected = RandomRun::new(cycles as u64, faults.len() as u64);
        let runner = build(simulator, faults, side).compile(simulator.backend, &[], expected)?;

        let latches = states.rows();
        let mut state = Words::zeros(latches + 2 * side + 1, faults.len() as u64);
        let lanes = first_lane..first_lane + state.lanes();
        for row in 0..latches {
            state.row_mut(row).copy_from_slice(&states.row(row)[lanes.clone()]);
        }
        for place in 0..faults.len() {
            state.raise(latches + place / side, place, true);
            state.raise(latches + side + place % side, place, true);
        }
        Ok(Self { runner, faults: faults.len(), state })
    }

    pub(super) fn run(&mut self, vectors: &Vectors, cycles: Range<usize>) -> Result<()> {
        let step = MOST_GIVEN.div_ceil(vectors.width);
        for first in cycles.clone().step_by(step) {
            let count = step.min(cycles.end - first);
            let span = Span {
                seed: 0,
                first_lane: 0,
                patterns: self.faults as u64,
                cycles: 0..count as u64,
                given: &vectors.given(first..first + count),
                records: false,
            };
            self.runner.run(&mut self.state, &span)?;
        }
        Ok(())
    }

    /// A bit for each fault.
    pub(super) fn detected(&self) -> &[u32] {
        self.state.row(self.state.rows() - 1)
    }
}
