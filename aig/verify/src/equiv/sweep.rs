//! SAT sweeping: whether an output of a circuit with no latches can be high.
//!
//! A pass copies the circuit from its inputs on, and merges each gate with an earlier one that
//! simulation could not tell from it and the solver proves equal. Each pass tries harder.

use gatesmith_aig::Lit;
use gatesmith_frontend::aiger::Aig;
use rustc_hash::FxHashMap;

use super::Limit;
use super::classes::{Dice, High, Mark, first_marks, refine};
use super::solver::{Effort, Reply, WINDOW_GROWTH, Window};
use crate::builder::Builder;

const FIRST_EFFORT: Effort = Effort { window: 144, conflicts: 200 };
/// How many of a gate's class the solver may fail on.
const TRIES: usize = 3;

pub(super) enum Answer {
    Never,
    /// For these inputs.
    High(Vec<bool>),
    Open,
}

pub(super) fn sweep(aig: Aig, seed: u64, limit: Limit) -> Answer {
    passes(aig, &mut Dice::new(seed), limit).unwrap_or_else(|High(inputs)| Answer::High(inputs))
}

fn is_settled(aig: &Aig) -> bool {
    aig.outputs().iter().all(|&output| output == Lit::FALSE)
}

fn passes(mut aig: Aig, dice: &mut Dice, limit: Limit) -> Result<Answer, High> {
    let mut marks = first_marks(&aig, dice)?;
    let mut effort = FIRST_EFFORT;
    while !is_settled(&aig) {
        if limit.has_passed() {
            return Ok(Answer::Open);
        }
        (aig, marks) = Pass::new(&aig, marks, dice, effort, limit).run()?;
        effort.window = effort.window.saturating_mul(WINDOW_GROWTH);
        effort.conflicts = effort.conflicts.saturating_mul(2);
    }
    Ok(Answer::Never)
}

struct Pass<'a> {
    aig: &'a Aig,
    marks: Vec<Mark>,
    dice: &'a mut Dice,
    effort: Effort,
    limit: Limit,
    builder: Builder,
    window: Window,
    /// What each variable became.
    image: Vec<Lit>,
    /// What each node of the new graph was merged with, or else itself.
    merged: Vec<Lit>,
    /// Each variable's digest when the pass began.
    keys: Vec<u64>,
    /// The variables that were not merged, by their keys.
    classes: FxHashMap<u64, Vec<usize>>,
}

impl<'a> Pass<'a> {
    fn new(
        aig: &'a Aig,
        marks: Vec<Mark>,
        dice: &'a mut Dice,
        effort: Effort,
        limit: Limit,
    ) -> Self {
        let mut builder = Builder::default();
        let mut merged = vec![Lit::FALSE];
        merged.extend((0..aig.inputs()).map(|_| builder.given_input()));
        let mut image = merged.clone();
        image.resize(aig.variables(), Lit::FALSE);
        let keys = Vec::from_iter(marks.iter().map(|mark| mark.digest));
        let mut classes: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (var, &key) in keys[..merged.len()].iter().enumerate() {
            classes.entry(key).or_default().push(var);
        }
        let window = Window::default();
        Self { aig, marks, dice, effort, limit, builder, window, image, merged, keys, classes }
    }

    /// The circuit that is left, with its marks.
    fn run(mut self) -> Result<(Aig, Vec<Mark>), High> {
        let aig = self.aig;
        let mut new_nodes = Vec::from_iter(0..aig.first_gate_var());
        for var in by_level(aig) {
            let [a, b] = aig.gates()[var - aig.first_gate_var()].map(|it| it.within(&self.image));
            let gate = self.builder.graph.and(a, b);
            if gate.var() == self.merged.len() {
                let partner = self.partner(var, gate)?;
                self.merged.push(partner.unwrap_or(gate));
                new_nodes.push(var);
            }
            self.image[var] = gate.within(&self.merged);
        }

        let outputs = aig.outputs().iter().map(|output| output.within(&self.image));
        let outputs = Vec::from_iter(outputs.filter(|&output| output != Lit::FALSE));
        let (parts, renumbered) = self.builder.parts(&outputs);
        let mut marks = vec![Mark::default(); parts.first_gate_var() + parts.gates.len()];
        for (there, var) in renumbered.iter().zip(new_nodes).filter(|(it, _)| it.var() != 0) {
            marks[there.var()] = self.marks[var];
        }
        Ok((parts.into(), marks))
    }

    /// An earlier signal that is proved equal to `gate`, which is what `var` became.
    fn partner(&mut self, var: usize, gate: Lit) -> Result<Option<Lit>, High> {
        let mut tried = Vec::new();
        while tried.len() < TRIES
            && let Some(other) = self.candidate(var, &tried)
            && !self.limit.has_passed()
        {
            let is_opposite = self.marks[other].phase != self.marks[var].phase;
            let partner = Lit::new(other, is_opposite).within(&self.image);
            match self.window.compare(&self.builder.graph, [gate, partner], self.effort, self.limit)
            {
                Reply::Equal => return Ok(Some(partner)),
                Reply::Differ(inputs) => self.tell_apart(&inputs)?,
                Reply::Unknown => tried.push(other),
            }
        }
        self.classes.entry(self.keys[var]).or_default().push(var);
        Ok(None)
    }

    /// The first of its class, which may be the constant, and then the latest, which are nearest.
    fn candidate(&self, var: usize, tried: &[usize]) -> Option<usize> {
        let class = self.classes.get(&self.keys[var])?;
        let is_alike = |other: &usize| self.marks[*other].digest == self.marks[var].digest;
        let first = class.iter().copied().take(1);
        first.chain(class.iter().copied().rev()).filter(is_alike).find(|it| !tried.contains(it))
    }

    /// Simulates an input that the solver found, and 63 that differ from it in a bit or two.
    fn tell_apart(&mut self, found: &[(usize, bool)]) -> Result<(), High> {
        let mut inputs = Vec::from_iter((0..self.aig.inputs()).map(|_| self.dice.throw()));
        for &(node, value) in found {
            inputs[node - 1] = u64::from(value).wrapping_neg();
        }
        for pattern in (1..64).chain(32..64).filter(|_| !found.is_empty()) {
            let (node, _) = found[self.dice.throw() as usize % found.len()];
            inputs[node - 1] ^= 1 << pattern;
        }
        refine(self.aig, &mut self.marks, &inputs)
    }
}

/// The gates, with the shallowest first, so that the two circuits of a miter advance together.
fn by_level(aig: &Aig) -> Vec<usize> {
    let mut levels = vec![0u32; aig.first_gate_var()];
    for &[a, b] in aig.gates() {
        levels.push(1 + levels[a.var()].max(levels[b.var()]));
    }
    let mut gates = Vec::from_iter(aig.first_gate_var()..aig.variables());
    gates.sort_by_key(|&var| levels[var]);
    gates
}
