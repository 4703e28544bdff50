//! What the user asks of each input: values from a script, and a bias where it has none.

use std::collections::BTreeMap;

use gatesmith_aig::Lit;
use gatesmith_frontend::aiger::{Aig, Names, Stimulus, SymbolKind, Trit};
use gatesmith_sim::Result;

use crate::builder::Builder;
use crate::refused;

/// The bits that are kept of a probability, or of what it lacks of 1. Each costs a random input.
const SIGNIFICANT_BITS: i32 = 7;
const LEAST_PROBABILITY: f64 = 1e-12;

#[derive(Debug, Clone)]
pub(super) struct Drive {
    names: Names,
    /// By input. None is empty, and none ends in a repeat.
    scripts: BTreeMap<usize, Vec<Trit>>,
    biases: BTreeMap<usize, f64>,
}

/// An input as the user asked for it.
#[derive(Clone, Copy)]
pub(super) struct Driven {
    pub value: Lit,
    /// High while the value is by chance.
    pub is_free: Lit,
}

impl Drive {
    pub(super) fn new(aig: &Aig) -> Self {
        Self { names: Names::of_inputs(aig), scripts: BTreeMap::new(), biases: BTreeMap::new() }
    }

    pub(super) fn script(
        &mut self,
        aig: &Aig,
        name: &str,
        values: &[impl AsRef<str>],
    ) -> Result<()> {
        let signal = self.names.find(name).map_err(refused)?;
        let values = values.iter().map(|value| signal.parse(value.as_ref()).map_err(refused));
        let values = values.collect::<Result<Vec<_>>>()?;
        for (place, &input) in signal.members.iter().enumerate() {
            self.add(aig, input, values.iter().map(|bits| bits[place]).collect())?;
        }
        Ok(())
    }

    pub(super) fn script_all(&mut self, aig: &Aig, stimulus: &Stimulus) -> Result<()> {
        stimulus.require_inputs(aig.inputs()).map_err(refused)?;
        let values_of = |input| stimulus.cycles().map(|inputs| inputs[input]).collect();
        (0..aig.inputs()).try_for_each(|input| self.add(aig, input, values_of(input)))
    }

    fn add(&mut self, aig: &Aig, input: usize, mut values: Vec<Trit>) -> Result<()> {
        while matches!(values[..], [.., before, last] if before == last) {
            values.pop();
        }
        if !matches!(values[..], [] | [Trit::X]) && self.scripts.insert(input, values).is_some() {
            let name = aig.name_of(SymbolKind::Input, input);
            return Err(refused(format!("{name:?} is held or scripted twice")));
        }
        Ok(())
    }

    pub(super) fn bias(&mut self, name: &str, probability: f64) -> Result<()> {
        let rarer = probability.min(1.0 - probability);
        if !(rarer == 0.0 || rarer >= LEAST_PROBABILITY) {
            return Err(refused(format!(
                "{probability} for {name:?} is no probability: give 0, 1, or one between them \
                 that is at least {LEAST_PROBABILITY:e} from both"
            )));
        }
        let inputs = self.names.find(name).map_err(refused)?.members;
        self.biases.extend(inputs.into_iter().map(|input| (input, probability)));
        Ok(())
    }

    /// The scripts that are more than a constant, in the order of their inputs.
    fn changing(&self) -> impl Iterator<Item = &Vec<Trit>> {
        self.scripts.values().filter(|values| values.len() > 1)
    }

    /// Whether the inputs depend on the time since reset.
    pub(super) fn is_timed(&self) -> bool {
        self.changing().next().is_some()
    }

    /// What the given inputs are in a cycle from reset: for each script, whether it has a value,
    /// and which.
    pub(super) fn given(&self, cycle: u64) -> impl Iterator<Item = bool> {
        let values = self.changing().map(move |all| all[(all.len() - 1).min(cycle as usize)]);
        values.flat_map(|value| [value != Trit::X, value == Trit::One])
    }

    /// Call it for each input in turn. One that is not `needed` is low where it would be random.
    pub(super) fn build(&self, builder: &mut Builder, input: usize, needed: bool) -> Driven {
        let script = self.scripts.get(&input).map_or(&[][..], Vec::as_slice);
        if let &[held] = script {
            return Driven { value: Lit::from(held == Trit::One), is_free: Lit::FALSE };
        }
        let probability = self.biases.get(&input).copied().unwrap_or(0.5);
        let is_certain = probability == 0.0 || probability == 1.0;
        let is_random = needed && !is_certain && (script.is_empty() || script.contains(&Trit::X));
        let value =
            if is_random { biased(builder, probability) } else { Lit::from(probability == 1.0) };
        if script.is_empty() {
            return Driven { value, is_free: is_random.into() };
        }
        let has_value = builder.given_input();
        let scripted = builder.given_input();
        let is_free = builder.graph.and(!has_value, is_random.into());
        Driven { value: builder.graph.mux(has_value, scripted, value), is_free }
    }
}

/// A fair bit for each binary digit, from the last: OR adds a half to half of the probability so
/// far, and AND adds nothing.
fn biased(builder: &mut Builder, probability: f64) -> Lit {
    if probability > 0.5 {
        return !biased(builder, 1.0 - probability);
    }
    let places = SIGNIFICANT_BITS - probability.log2().ceil() as i32;
    let digits = (probability * 2f64.powi(places)).round() as u64;
    (digits.trailing_zeros()..places as u32).fold(Lit::FALSE, |so_far, place| {
        let fair = builder.drawn_input();
        match digits >> place & 1 {
            1 => builder.graph.or(fair, so_far),
            _ => builder.graph.and(fair, so_far),
        }
    })
}
