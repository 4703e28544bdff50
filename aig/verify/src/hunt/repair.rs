//! Makes random inputs keep the constraints, where a look at one input at a time can tell how.
//!
//! The inputs are decided in turn, with those still to come unknown. One is inverted if its random
//! value would break a constraint whatever they are. So inputs that were right stay as they were.

use std::collections::BTreeSet;

use gatesmith_aig::Lit;
use gatesmith_aig::graph::Graph;
use gatesmith_frontend::aiger::Aig;
use rustc_hash::FxHashMap;

use super::drive::Driven;

/// An input that more of the constraints' gates depend on is left to chance.
const MOST_DEPENDENTS: usize = 1 << 10;
/// The same for all inputs together, beside one for each gate of the circuit.
const SPARE_DEPENDENTS: usize = 1 << 14;

/// A value that may be unknown.
#[derive(Clone, Copy)]
struct Bounds {
    surely: Lit,
    maybe: Lit,
}

impl Bounds {
    const UNKNOWN: Self = Self { surely: Lit::FALSE, maybe: Lit::TRUE };

    fn known(value: Lit) -> Self {
        Self { surely: value, maybe: value }
    }
}

/// The gates that the constraints read within a cycle.
struct Logic<'a> {
    aig: &'a Aig,
    /// Literals that must all be high.
    demands: BTreeSet<Lit>,
    gates: BTreeSet<usize>,
    readers: FxHashMap<usize, Vec<usize>>,
}

impl<'a> Logic<'a> {
    fn of(aig: &'a Aig) -> Self {
        let operands = |var: usize| Some(aig.gates()[var.checked_sub(aig.first_gate_var())?]);
        let mut demands = BTreeSet::new();
        let mut split = BTreeSet::new();
        let mut pending = aig.constraints().to_vec();
        while let Some(lit) = pending.pop() {
            match operands(lit.var()).filter(|_| !lit.is_negated()) {
                Some(both) if split.insert(lit) => pending.extend(both),
                Some(_) => {}
                None => drop(demands.insert(lit)),
            }
        }

        let mut gates = BTreeSet::new();
        let mut readers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        pending.extend(&demands);
        while let Some(var) = pending.pop().map(Lit::var) {
            for operand in operands(var).filter(|_| gates.insert(var)).into_iter().flatten() {
                readers.entry(operand.var()).or_default().push(var);
                pending.push(operand);
            }
        }
        Self { aig, demands, gates, readers }
    }

    /// A variable and the gates that depend on it, unless they are too many.
    fn dependents(&self, var: usize) -> Option<BTreeSet<usize>> {
        let mut found = BTreeSet::new();
        let mut pending = vec![var];
        while let Some(var) = pending.pop() {
            if found.insert(var) {
                pending.extend(self.readers.get(&var).into_iter().flatten());
            }
            if found.len() > MOST_DEPENDENTS {
                return None;
            }
        }
        Some(found)
    }

    /// As many of `inputs` as there is room for. Those with many dependents are likely to say what
    /// is asked of the rest, so they come first.
    fn in_turn(&self, inputs: impl Iterator<Item = usize>) -> Vec<usize> {
        let sized = inputs.filter_map(|input| Some((self.dependents(1 + input)?.len(), input)));
        let mut sized = Vec::from_iter(sized);
        sized.sort_unstable();
        let mut room = Some(SPARE_DEPENDENTS + self.aig.gates().len());
        sized.retain(|(size, _)| {
            room = room.and_then(|room| room.checked_sub(size - 1));
            room.is_some()
        });
        sized.into_iter().rev().map(|(_, input)| input).collect()
    }

    fn update(&self, graph: &mut Graph<()>, bounds: &mut [Bounds], vars: &BTreeSet<usize>) {
        let first = self.aig.first_gate_var();
        for &var in vars.range(first..) {
            let [a, b] = self.aig.gates()[var - first].map(|lit| bounds_of(bounds, lit));
            let surely = graph.and(a.surely, b.surely);
            bounds[var] = Bounds { surely, maybe: graph.and(a.maybe, b.maybe) };
        }
    }

    fn demands_among(&self, vars: &BTreeSet<usize>) -> Vec<Lit> {
        let lits = vars.iter().flat_map(|&var| [false, true].map(|not| Lit::new(var, not)));
        lits.filter(|lit| self.demands.contains(lit)).collect()
    }
}

fn bounds_of(bounds: &[Bounds], lit: Lit) -> Bounds {
    let Bounds { surely, maybe } = bounds[lit.var()];
    if lit.is_negated() { Bounds { surely: !maybe, maybe: !surely } } else { bounds[lit.var()] }
}

/// The inputs of `aig` in a cycle that starts in `state`.
pub(super) fn repaired(
    graph: &mut Graph<()>,
    aig: &Aig,
    driven: &[Driven],
    state: &[Lit],
) -> Vec<Lit> {
    let mut inputs = Vec::from_iter(driven.iter().map(|input| input.value));
    if aig.constraints().is_empty() {
        return inputs;
    }
    let logic = Logic::of(aig);
    let leaves = [&[Lit::FALSE], &inputs[..], state].concat();
    let mut bounds = Vec::from_iter(leaves.into_iter().map(Bounds::known));
    bounds.resize(aig.variables(), Bounds::UNKNOWN);

    let chosen = logic.in_turn((0..inputs.len()).filter(|&it| driven[it].is_free != Lit::FALSE));
    chosen.iter().for_each(|input| bounds[1 + input] = Bounds::UNKNOWN);
    logic.update(graph, &mut bounds, &logic.gates);
    for input in chosen {
        let dependents = logic.dependents(1 + input).unwrap_or_default();
        let Driven { value, is_free } = driven[input];
        bounds[1 + input] = Bounds::known(value);
        logic.update(graph, &mut bounds, &dependents);
        let demands = logic.demands_among(&dependents).into_iter();
        let may_hold = graph.all(demands.map(|demand| bounds_of(&bounds, demand).maybe));
        let is_inverted = graph.and(is_free, !may_hold);
        inputs[input] = graph.xor(value, is_inverted);
        bounds[1 + input] = Bounds::known(inputs[input]);
        logic.update(graph, &mut bounds, &dependents);
    }
    inputs
}
