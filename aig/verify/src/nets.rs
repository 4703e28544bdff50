//! Names for a circuit's inputs, latches and gates.

use gatesmith_frontend::aiger::{Aig, SymbolKind};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// A net at one value: a fault, or a net that never had the other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stuck {
    /// The name of an input or a latch. A gate takes that of what it drives, such as `sum`, `!sum`
    /// or `next(carry)`, and is otherwise `n` and its variable.
    pub net: String,
    /// Its variable, as binary AIGER numbers them.
    pub variable: usize,
    /// 0 or 1.
    pub value: u8,
}

pub(crate) struct Nets<'a> {
    aig: &'a Aig,
    gate_names: FxHashMap<usize, String>,
}

impl<'a> Nets<'a> {
    pub(crate) fn of(aig: &'a Aig) -> Self {
        let next = Vec::from_iter(aig.latches().iter().map(|latch| latch.next));
        let mut gate_names = FxHashMap::default();
        for (kind, list) in [
            (SymbolKind::Output, aig.outputs()),
            (SymbolKind::Bad, aig.bad()),
            (SymbolKind::Constraint, aig.constraints()),
            (SymbolKind::Latch, &next),
        ] {
            for (index, lit) in list.iter().enumerate() {
                let not = if lit.is_negated() { "!" } else { "" };
                gate_names.entry(lit.var()).or_insert_with(|| match kind {
                    SymbolKind::Latch => format!("{not}next({})", aig.name_of(kind, index)),
                    _ => format!("{not}{}", aig.name_of(kind, index)),
                });
            }
        }
        Self { aig, gate_names }
    }

    pub(crate) fn stuck(&self, variable: usize, value: bool) -> Stuck {
        let aig = self.aig;
        let net = if variable <= aig.inputs() {
            aig.name_of(SymbolKind::Input, variable - 1)
        } else if variable < aig.first_gate_var() {
            aig.name_of(SymbolKind::Latch, variable - 1 - aig.inputs())
        } else {
            self.gate_names.get(&variable).cloned().unwrap_or_else(|| format!("n{variable}"))
        };
        Stuck { net, variable, value: value.into() }
    }
}
