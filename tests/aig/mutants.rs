//! Circuits with one small change.

use gatesmith::aiger::{Aig, Lit, Parts, SymbolKind};
use rand::prelude::*;

/// A copy to change, with the symbols of its ports.
pub(crate) fn parts(aig: &Aig) -> Parts {
    let mut parts = Parts {
        inputs: aig.inputs(),
        latches: aig.latches().to_vec(),
        resets: aig.reset_functions().collect(),
        gates: aig.gates().to_vec(),
        outputs: aig.outputs().to_vec(),
        bad: aig.bad().to_vec(),
        constraints: aig.constraints().to_vec(),
        ..Parts::default()
    };
    for kind in [SymbolKind::Input, SymbolKind::Output] {
        for (index, symbol) in aig.symbols(kind).into_iter().enumerate() {
            parts.symbols.extend(symbol.map(|name| ((kind, index), name.to_owned())));
        }
    }
    parts
}

/// An operand of some gate is inverted, dropped, or replaced by an input.
pub(crate) fn mutant(rng: &mut impl Rng, aig: &Aig) -> Aig {
    let mut parts = parts(aig);
    if let Some(gate) = parts.gates.choose_mut(rng) {
        let input = Lit::new(rng.random_range(0..=aig.inputs()), rng.random());
        let operand = gate.choose_mut(rng).unwrap();
        *operand = *[!*operand, Lit::TRUE, input].choose(rng).unwrap();
    }
    parts.into()
}
