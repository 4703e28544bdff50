//! The software model that hardware and faster engines are checked against.

use std::fmt;

use super::{Aig, Lit, SymbolKind, Trit};

/// What a circuit holds and shows in one clock cycle.
///
/// It displays as a line of a trace: `state inputs outputs next-state`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cycle {
    /// The latches, before the clock edge.
    pub state: Vec<Trit>,
    /// The inputs.
    pub inputs: Vec<Trit>,
    /// The outputs.
    pub outputs: Vec<Trit>,
    /// The latches, after the clock edge.
    pub next_state: Vec<Trit>,
    /// The bad-state properties.
    pub bad: Vec<Trit>,
    /// The invariant constraints.
    pub constraints: Vec<Trit>,
    /// The literals of all justice properties, one property after another.
    pub justice: Vec<Trit>,
    /// The fairness constraints.
    pub fairness: Vec<Trit>,
}

impl Cycle {
    /// A cycle of `aig`, in which its [observed](Aig::observed) literals have these values.
    #[doc(hidden)]
    pub fn of(aig: &Aig, inputs: &[Trit], observed: &[Trit], states: [Vec<Trit>; 2]) -> Self {
        let [state, next_state] = states;
        let mut observed = observed.iter().copied();
        let mut take = |count: usize| observed.by_ref().take(count).collect();
        Self {
            state,
            inputs: inputs.to_vec(),
            outputs: take(aig.outputs().len()),
            next_state,
            bad: take(aig.bad().len()),
            constraints: take(aig.constraints().len()),
            justice: take(aig.justice().iter().map(Vec::len).sum()),
            fairness: take(aig.fairness().len()),
        }
    }

    /// The values of one of the circuit's lists. Those of the latches are the `state`.
    pub fn list(&self, kind: SymbolKind) -> &[Trit] {
        match kind {
            SymbolKind::Input => &self.inputs,
            SymbolKind::Latch => &self.state,
            SymbolKind::Output => &self.outputs,
            SymbolKind::Bad => &self.bad,
            SymbolKind::Constraint => &self.constraints,
            SymbolKind::Justice => &self.justice,
            SymbolKind::Fairness => &self.fairness,
        }
    }

    /// The values of the circuit's [observed](Aig::observed) literals.
    pub fn observed(&self) -> Vec<Trit> {
        [&self.outputs[..], &self.bad, &self.constraints, &self.justice, &self.fairness].concat()
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = [&self.state, &self.inputs, &self.outputs, &self.next_state];
        let fields = fields.map(|trits| Trit::text(trits));
        f.write_str(&fields.join(" "))
    }
}

/// Runs a circuit in three-valued logic, a gate at a time.
///
/// An unknown is not tracked to its source, so `a & !a` is x when `a` is. Constraints are reported
/// and not enforced.
#[derive(Debug, Clone)]
pub struct Evaluator<'a> {
    aig: &'a Aig,
    state: Vec<Trit>,
    /// The reset functions are still to be applied, since they may read the first inputs.
    is_in_reset: bool,
    /// For each variable, its value and the negation of that.
    values: Vec<[Trit; 2]>,
}

impl<'a> Evaluator<'a> {
    /// Starts from reset, with `uninitialized` in each latch that has no reset value.
    pub fn new(aig: &'a Aig, uninitialized: Trit) -> Self {
        Self { is_in_reset: true, ..Self::from_state(aig, aig.initial_state(uninitialized)) }
    }

    pub(super) fn from_state(aig: &'a Aig, state: Vec<Trit>) -> Self {
        let values = vec![[Trit::Zero, Trit::One]; aig.first_gate_var() + aig.gates().len()];
        Self { aig, state, is_in_reset: false, values }
    }

    /// Runs one clock cycle.
    ///
    /// # Panics
    /// Unless `inputs` has one value for each input of the circuit.
    #[track_caller]
    pub fn step(&mut self, inputs: &[Trit]) -> Cycle {
        let aig = self.aig;
        let values = self.values.as_mut_slice();
        assert_eq!(inputs.len(), aig.inputs(), "a cycle needs one value for each input");
        if std::mem::take(&mut self.is_in_reset) {
            aig.apply_reset_functions(inputs, &mut self.state);
        }

        for (var, &value) in (1..).zip(inputs.iter().chain(&self.state)) {
            values[var] = [value, !value];
        }
        for (var, &[a, b]) in (aig.first_gate_var()..).zip(aig.gates()) {
            let value = value_of(values, a) & value_of(values, b);
            values[var] = [value, !value];
        }

        let read = |lits: &[Lit]| lits.iter().map(|&lit| value_of(values, lit)).collect::<Vec<_>>();
        let next_state: Vec<_> =
            aig.latches().iter().map(|latch| value_of(values, latch.next)).collect();
        Cycle {
            state: std::mem::replace(&mut self.state, next_state.clone()),
            inputs: inputs.to_vec(),
            outputs: read(aig.outputs()),
            next_state,
            bad: read(aig.bad()),
            constraints: read(aig.constraints()),
            justice: read(&aig.justice().concat()),
            fairness: read(aig.fairness()),
        }
    }
}

#[inline]
fn value_of(values: &[[Trit; 2]], lit: Lit) -> Trit {
    values[lit.var()][usize::from(lit.is_negated())]
}
