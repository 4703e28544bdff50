//! One cycle of every variable, for the few passes that are not worth compiling.

use gatesmith_aig::Lit;
use gatesmith_frontend::aiger::Aig;

/// The value of each variable in 64 patterns.
pub(crate) struct Values(Vec<u64>);

impl Values {
    /// `leaves` has the inputs, and then the latches.
    pub(crate) fn of(aig: &Aig, leaves: impl IntoIterator<Item = u64>) -> Self {
        let mut values = Self(Vec::with_capacity(aig.variables()));
        values.0.extend([0].into_iter().chain(leaves));
        assert_eq!(values.0.len(), aig.first_gate_var());
        for &[a, b] in aig.gates() {
            values.0.push(values.word(a) & values.word(b));
        }
        values
    }

    #[inline]
    pub(crate) fn word(&self, lit: Lit) -> u64 {
        self.0[lit.var()] ^ u64::from(lit.is_negated()).wrapping_neg()
    }
}
