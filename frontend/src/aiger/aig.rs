//! The graph.

use std::cmp::Reverse;

use super::{Latch, Lit, Parts, SymbolKind, Trit};

/// A sequential circuit of AND gates, inverters and latches.
///
/// Whatever the file's numbering, variables are numbered as in binary AIGER, with no gaps: 0 is
/// false, then come the inputs, the latches and the gates, each gate after those it reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aig {
    pub(super) parts: Parts,
}

/// For a circuit that was built, not read.
#[doc(hidden)]
impl From<Parts> for Aig {
    fn from(mut parts: Parts) -> Self {
        for operands in &mut parts.gates {
            operands.sort_by_key(|&lit| Reverse(lit));
        }
        for name in parts.symbols.values_mut() {
            *name = name.replace(char::is_control, " ").trim().to_owned();
        }
        Self { parts }
    }
}

impl Aig {
    /// The circuit as a binary AIGER file, which is the form that other tools read.
    pub fn to_binary(&self) -> Vec<u8> {
        self.parts.to_binary()
    }

    /// The circuit as an ASCII AIGER file.
    pub fn to_ascii(&self) -> String {
        self.parts.to_ascii()
    }

    /// How many inputs there are. Input `i` is variable `1 + i`.
    pub fn inputs(&self) -> usize {
        self.parts.inputs
    }

    /// The latches. Latch `i` is variable `1 + inputs() + i`.
    pub fn latches(&self) -> &[Latch] {
        &self.parts.latches
    }

    /// The operands of each AND gate, the later variable first.
    /// Gate `i` is variable `1 + inputs() + latches().len() + i`.
    pub fn gates(&self) -> &[[Lit; 2]] {
        &self.parts.gates
    }

    /// The outputs.
    pub fn outputs(&self) -> &[Lit] {
        &self.parts.outputs
    }

    /// The bad-state properties: each should never be true.
    pub fn bad(&self) -> &[Lit] {
        &self.parts.bad
    }

    /// The invariant constraints: a run counts only while all are true.
    pub fn constraints(&self) -> &[Lit] {
        &self.parts.constraints
    }

    /// The justice properties: a run breaks one if each of its literals is true infinitely often.
    pub fn justice(&self) -> &[Vec<Lit>] {
        &self.parts.justice
    }

    /// The fairness constraints: an infinite run counts only if each is true infinitely often.
    pub fn fairness(&self) -> &[Lit] {
        &self.parts.fairness
    }

    /// The name that the file gives to member `index` of a list.
    ///
    /// Names are the user's text: they need not be distinct, nor legal identifiers. White space
    /// around a name is dropped, and bytes that are not UTF-8 become U+FFFD.
    pub fn symbol(&self, kind: SymbolKind, index: usize) -> Option<&str> {
        self.parts.symbols.get(&(kind, index)).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The outputs, bad states, constraints, justice literals and fairness constraints, in turn.
    pub fn observed(&self) -> Vec<Lit> {
        let Parts { outputs, bad, constraints, justice, fairness, .. } = &self.parts;
        [&outputs[..], bad, constraints, &justice.concat(), fairness].concat()
    }

    /// The latches at power-up, with `uninitialized` in each that has no constant reset value.
    /// [`first_state`](Aig::first_state) applies the reset functions too.
    pub fn initial_state(&self, uninitialized: Trit) -> Vec<Trit> {
        self.parts
            .latches
            .iter()
            .map(|latch| latch.init.map_or(uninitialized, Trit::from))
            .collect()
    }

    /// The bad states. A circuit with no property of any kind has its outputs stand for them, as
    /// they did before AIGER 1.9.
    pub fn bad_or_outputs(&self) -> &[Lit] {
        if self.bad().is_empty() && self.justice().is_empty() { self.outputs() } else { self.bad() }
    }

    /// For each variable, whether it can affect any of `targets`, in any number of cycles.
    #[doc(hidden)]
    pub fn cone(&self, targets: &[Lit]) -> Vec<bool> {
        let mut inside = vec![false; self.variables()];
        let mut pending = targets.to_vec();
        while let Some(var) = pending.pop().map(Lit::var) {
            if std::mem::replace(&mut inside[var], true) {
                continue;
            }
            if let Some(gate) = var.checked_sub(self.first_gate_var()) {
                pending.extend(self.gates()[gate]);
            } else if let Some(latch) = var.checked_sub(1 + self.inputs()) {
                pending.push(self.latches()[latch].next);
                pending.extend(self.reset_function(latch));
            }
        }
        inside
    }

    /// For each input, whether any output, property or latch depends on it.
    #[doc(hidden)]
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut targets = self.results();
        targets.extend(self.reset_functions().map(|(_, function)| function));
        self.cone(&targets)[1..=self.inputs()].to_vec()
    }

    /// All that a cycle computes: the observed literals, then the next states.
    #[doc(hidden)]
    pub fn results(&self) -> Vec<Lit> {
        self.observed()
            .into_iter()
            .chain(self.parts.latches.iter().map(|latch| latch.next))
            .collect()
    }

    #[doc(hidden)]
    pub fn first_gate_var(&self) -> usize {
        self.parts.first_gate_var()
    }
}
