//! Reset functions: a latch may start at the value that any literal has in the first cycle.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::{Aig, Latch, Lit, Trit};

/// How far the search for an order has got with a variable.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    /// It is on the path to the variable at hand.
    Open,
    Done,
}

impl Aig {
    /// The literal whose value latch number `latch` has in the first cycle, unless that latch
    /// starts at a constant or is uninitialised.
    pub fn reset_function(&self, latch: usize) -> Option<Lit> {
        self.parts.resets.get(&latch).copied()
    }

    /// The latches that have a reset function, in order, each with its function.
    pub fn reset_functions(&self) -> impl ExactSizeIterator<Item = (usize, Lit)> {
        self.parts.resets.iter().map(|(&latch, &function)| (latch, function))
    }

    /// The latches in a first cycle that has these `inputs`, with `uninitialized` in each that has
    /// no reset of either kind.
    ///
    /// # Panics
    /// Unless `inputs` has one value for each input of the circuit.
    #[track_caller]
    pub fn first_state(&self, inputs: &[Trit], uninitialized: Trit) -> Vec<Trit> {
        assert_eq!(inputs.len(), self.parts.inputs, "a cycle needs one value for each input");
        let mut state = self.initial_state(uninitialized);
        self.apply_reset_functions(inputs, &mut state);
        state
    }

    pub(super) fn apply_reset_functions(&self, inputs: &[Trit], state: &mut [Trit]) {
        if self.parts.resets.is_empty() {
            return;
        }
        let mut values = [&[Trit::Zero], inputs, state].concat();
        values.resize(self.variables(), Trit::X);
        for var in self.first_cycle_order().expect("the reader refuses cycles") {
            let value = |lit: Lit| match lit.is_negated() {
                true => !values[lit.var()],
                false => values[lit.var()],
            };
            if let Some([a, b]) = self.first_cycle_operands(var) {
                values[var] = value(a) & value(b);
            }
        }
        state.copy_from_slice(&values[1 + self.parts.inputs..self.first_gate_var()]);
    }

    /// The same behaviour with no reset function, for engines that start from constants.
    ///
    /// One more latch, the last, is high in the first cycle only. While it is, a latch's readers
    /// see its reset function, and the latch itself holds zero.
    #[doc(hidden)]
    pub fn with_constant_resets(&self) -> Cow<'_, Self> {
        self.with_constant_resets_and_image().0
    }

    /// The same, with what each variable became.
    #[doc(hidden)]
    pub fn with_constant_resets_and_image(&self) -> (Cow<'_, Self>, Vec<Lit>) {
        let mut image: Vec<_> = (0..self.variables()).map(|var| Lit::new(var, false)).collect();
        if self.parts.resets.is_empty() {
            return (Cow::Borrowed(self), image);
        }
        let is_first = Lit::new(self.first_gate_var(), false);
        let mut gates = Vec::new();
        let mut and = |mut operands: [Lit; 2]| {
            operands.sort_by_key(|&lit| Reverse(lit));
            gates.push(operands);
            Lit::new(is_first.var() + gates.len(), false)
        };
        for var in self.first_cycle_order().expect("the reader refuses cycles") {
            let Some(operands) = self.first_cycle_operands(var) else { continue };
            let [a, b] = operands.map(|lit| lit.within(&image));
            image[var] = if var >= self.first_gate_var() {
                and([a, b])
            } else {
                let from_reset = and([is_first, a]);
                !and([!from_reset, !image[var]])
            };
        }

        let mut parts = self.parts.clone();
        parts.gates = gates;
        parts.symbols.clear();
        for latch in &mut parts.latches {
            latch.next = latch.next.within(&image);
        }
        for latch in std::mem::take(&mut parts.resets).into_keys() {
            parts.latches[latch].init = Some(false);
        }
        parts.latches.push(Latch { next: Lit::FALSE, init: Some(true) });
        for lit in parts.observed_mut() {
            *lit = lit.within(&image);
        }
        (Cow::Owned(Self { parts }), image)
    }

    /// The same circuit, in which the latches with reset functions are observed after all else.
    #[doc(hidden)]
    pub fn observing_reset_latches(&self) -> Cow<'_, Self> {
        let mut aig = Cow::Borrowed(self);
        for latch in self.parts.resets.keys() {
            aig.to_mut().parts.fairness.push(Lit::new(1 + self.parts.inputs + latch, false));
        }
        aig
    }

    /// Every variable, after those that it depends on in the first cycle. The error is a latch
    /// whose reset function depends on that latch.
    pub(super) fn first_cycle_order(&self) -> Result<Vec<usize>, usize> {
        let mut visits = vec![Visit::Unseen; self.variables()];
        let mut order = Vec::with_capacity(visits.len());
        // Depth first, on a stack of our own: circuits are too deep for recursion.
        let mut path = Vec::new();
        for root in 0..visits.len() {
            if visits[root] == Visit::Unseen {
                path.push(root);
            }
            while let Some(&var) = path.last() {
                visits[var] = Visit::Open;
                let mut operands = self.first_cycle_operands(var).into_iter().flatten();
                match operands.find(|lit| visits[lit.var()] != Visit::Done).map(Lit::var) {
                    Some(operand) if visits[operand] == Visit::Open => {
                        // Gates alone make no cycle, so the path's last latch is on this one.
                        let latch = path.iter().rfind(|&&var| var < self.first_gate_var());
                        return Err(latch.expect("a cycle has a latch") - 1 - self.parts.inputs);
                    }
                    Some(operand) => path.push(operand),
                    None => {
                        visits[var] = Visit::Done;
                        order.extend(path.pop());
                    }
                }
            }
        }
        Ok(order)
    }

    /// The two literals whose AND a variable is in the first cycle, unless it is given.
    fn first_cycle_operands(&self, var: usize) -> Option<[Lit; 2]> {
        match var.checked_sub(self.first_gate_var()) {
            Some(gate) => Some(self.parts.gates[gate]),
            None => {
                Some([self.reset_function(var.checked_sub(1 + self.parts.inputs)?)?, Lit::TRUE])
            }
        }
    }

    /// How many there are, with the constant.
    #[doc(hidden)]
    pub fn variables(&self) -> usize {
        self.first_gate_var() + self.parts.gates.len()
    }
}
