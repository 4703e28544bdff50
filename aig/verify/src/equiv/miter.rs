//! Circuits whose outputs are high where two others differ.

use std::ops::Range;

use gatesmith_aig::{Lit, SymbolKind};
use gatesmith_frontend::aiger::Aig;

use super::Limit;
use super::ports::{Ports, by_names, observed_names};
use crate::builder::Builder;

/// The most nodes in the cycles that are laid side by side.
const MOST_NODES: usize = 1 << 24;

fn within(lits: &[Lit], image: &[Lit]) -> Vec<Lit> {
    lits.iter().map(|lit| lit.within(image)).collect()
}

fn next_state(aig: &Aig, image: &[Lit]) -> Vec<Lit> {
    aig.latches().iter().map(|latch| latch.next.within(image)).collect()
}

fn inputs(builder: &mut Builder, count: usize) -> Vec<Lit> {
    (0..count).map(|_| builder.given_input()).collect()
}

/// For each of `own`, whether it differs from its partner among `other`.
fn differences(builder: &mut Builder, own: &[Lit], other: &[Lit], partners: &[usize]) -> Vec<Lit> {
    own.iter()
        .zip(partners)
        .map(|(&own, &partner)| builder.graph.xor(own, other[partner]))
        .collect()
}

/// Both circuits, each with latches of its own, under the first one's names.
pub(super) fn side_by_side(circuits: [&Aig; 2], ports: &Ports) -> Aig {
    let mut builder = Builder::default();
    let first_inputs = inputs(&mut builder, circuits[0].inputs());
    let second_inputs = ports.inputs_of_second(&first_inputs, Lit::FALSE);
    let mut copy = |aig: &Aig, inputs: &[Lit]| {
        let aig = &*aig.with_constant_resets();
        let all = vec![true; aig.variables()];
        let state = builder.latches_of(aig, &all);
        within(&aig.observed(), &builder.machine(aig, &all, inputs, &state))
    };
    let own = copy(circuits[0], &first_inputs);
    let other = copy(circuits[1], &second_inputs);
    let outputs = differences(&mut builder, &own, &other, &ports.observed);

    let (mut parts, _) = builder.parts(&outputs);
    for (index, symbol) in circuits[0].symbols(SymbolKind::Input).into_iter().enumerate() {
        parts.symbols.extend(symbol.map(|name| ((SymbolKind::Input, index), name.to_owned())));
    }
    for (index, name) in observed_names(circuits[0]).into_iter().enumerate() {
        parts.symbols.insert((SymbolKind::Output, index), format!("{name} differs"));
    }
    parts.into()
}

/// One cycle from any state, if the latches pair up and start alike. Should neither an output nor a
/// next state differ there, none ever does.
pub(super) fn with_latches_paired(circuits: [&Aig; 2], ports: &Ports) -> Option<Aig> {
    let [first, second] = circuits.map(Aig::with_constant_resets);
    let count = first.latches().len();
    // Any pairing is sound, so this one may be a guess.
    let named = by_names([&first, &second], SymbolKind::Latch, [None, None]);
    let partners = match named {
        Ok(partners) => Vec::from_iter(partners.into_iter().flatten()),
        Err(_) => Vec::from_iter(0..count),
    };
    let start = |aig: &Aig, latch: usize| aig.latches()[latch].init == Some(true);
    let starts_alike = |latch: usize| start(&first, latch) == start(&second, partners[latch]);
    if second.latches().len() != count || !(0..count).all(starts_alike) {
        return None;
    }

    let mut builder = Builder::default();
    let first_inputs = inputs(&mut builder, first.inputs());
    let second_inputs = ports.inputs_of_second(&first_inputs, Lit::FALSE);
    let first_state = inputs(&mut builder, count);
    let mut second_state = first_state.clone();
    for (&partner, &value) in partners.iter().zip(&first_state) {
        second_state[partner] = value;
    }
    let all = vec![true; first.variables().max(second.variables())];
    let own = builder.cycle(&first, &all, &first_inputs, &first_state);
    let other = builder.cycle(&second, &all, &second_inputs, &second_state);
    let observed = [within(&first.observed(), &own), within(&second.observed(), &other)];
    let next = [next_state(&first, &own), next_state(&second, &other)];
    let mut outputs = differences(&mut builder, &observed[0], &observed[1], &ports.observed);
    outputs.extend(differences(&mut builder, &next[0], &next[1], &partners));
    Some(builder.circuit(&outputs))
}

/// A miter's outputs in some `cycles` from reset, with inputs for each cycle up to their end. There
/// is none if it would be too large, or too late.
pub(super) fn unrolled(miter: &Aig, cycles: Range<u64>, limit: Limit) -> Option<Aig> {
    let mut builder = Builder::default();
    let cone = miter.cone(miter.outputs());
    let mut state =
        Vec::from_iter(miter.latches().iter().map(|it| Lit::from(it.init == Some(true))));
    let mut outputs = Vec::new();
    for cycle in 0..cycles.end {
        if builder.graph.nodes.len() + outputs.len() > MOST_NODES || limit.has_passed() {
            return None;
        }
        let inputs = inputs(&mut builder, miter.inputs());
        let image = builder.cycle(miter, &cone, &inputs, &state);
        if cycles.contains(&cycle) {
            outputs.extend(within(miter.outputs(), &image));
        }
        state = next_state(miter, &image);
    }
    Some(builder.circuit(&outputs))
}
