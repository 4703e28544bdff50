//! Which variables of a VCD file are a circuit's inputs.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use vcd::{IdCode, ReferenceIndex};

use super::{Inputs, StimulusReader};
use crate::aiger::names::some_of;
use crate::aiger::text::quote;
use crate::aiger::{Signal, SymbolKind};

pub(super) struct Variable {
    /// A path with dots.
    pub scope: String,
    pub name: String,
    pub index: Option<ReferenceIndex>,
    pub width: usize,
    pub code: IdCode,
}

impl Variable {
    /// Some writers leave no space before the index, and some escape the name.
    pub(super) fn new(
        scope: String,
        name: &str,
        index: Option<ReferenceIndex>,
        width: usize,
        code: IdCode,
    ) -> Self {
        let name = name.strip_prefix('\\').unwrap_or(name);
        let joined = name.rfind('[').filter(|_| index.is_none());
        let joined = joined.and_then(|at| Some((&name[..at], name[at..].parse().ok()?)));
        let (name, index) = joined.map_or((name, index), |(name, index)| (name, Some(index)));
        Self { scope, name: name.to_owned(), index, width, code }
    }
}

/// A bit of a variable, counted from the least significant.
#[derive(Clone, Copy)]
pub(super) struct Bit {
    pub code: IdCode,
    pub place: usize,
}

/// A scope, and its bit for each input that it has.
pub(super) struct Source {
    pub scope: String,
    pub bits: FxHashMap<usize, Bit>,
}

/// A name as a writer that takes only identifiers gives it: `a[3]` becomes `a_3`.
fn identifier(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

struct Matcher<'a> {
    inputs: &'a Inputs,
    /// One that several have gives `None`.
    by_identifier: FxHashMap<String, Option<Signal>>,
}

impl<'a> Matcher<'a> {
    fn new(reader: &StimulusReader, inputs: &'a Inputs) -> Self {
        let mut by_identifier = FxHashMap::default();
        for signal in reader.aig.bits(SymbolKind::Input).iter().chain(&inputs.buses) {
            let known = by_identifier.entry(identifier(&signal.name));
            known.or_insert(Some(signal.clone())).take_if(|known| known.members != signal.members);
        }
        Self { inputs, by_identifier }
    }

    fn named(&self, name: &str) -> Option<Signal> {
        let alike = || self.by_identifier.get(&identifier(name))?.clone();
        self.inputs.names.get(name).or_else(alike)
    }

    /// The inputs that a variable gives, each with the place of its bit.
    fn inputs_of(&self, variable: &Variable) -> Vec<(usize, usize)> {
        let Variable { name, index, width, .. } = variable;
        // A whole bus goes by value, however either side numbers its bits.
        if let Some(bus) = self.named(name).filter(|bus| bus.members.len() == *width)
            && !matches!(index, Some(ReferenceIndex::BitSelect(1..)))
        {
            return bus.members.into_iter().zip(0..).collect();
        }
        let (high, low) = match *index {
            Some(ReferenceIndex::Range(high, low)) => (high, low),
            Some(ReferenceIndex::BitSelect(only)) => (only, only),
            None => return Vec::new(),
        };
        let bit = |place: usize| {
            let number = i64::from(low) + place as i64 * if high < low { -1 } else { 1 };
            let signal = self.inputs.names.get(&format!("{name}[{number}]"))?;
            (signal.members.len() == 1).then(|| (signal.members[0], place))
        };
        (0..*width.min(&self.inputs.is_used.len())).filter_map(bit).collect()
    }
}

/// The scopes that have the most of the inputs, or the one that was asked for.
pub(super) fn sources(
    reader: &StimulusReader,
    inputs: &Inputs,
    variables: &[Variable],
) -> Result<Vec<Source>, String> {
    let matcher = Matcher::new(reader, inputs);
    let mut scopes: IndexMap<&str, FxHashMap<usize, Bit>> = IndexMap::new();
    for variable in variables {
        let bits = scopes.entry(&variable.scope).or_default();
        let is_exact = inputs.names.get(&variable.name).is_some();
        for (input, place) in matcher.inputs_of(variable) {
            if is_exact || !bits.contains_key(&input) {
                bits.insert(input, Bit { code: variable.code, place });
            }
        }
    }
    if let Some(wanted) = &reader.scope {
        if !scopes.contains_key(&**wanted) {
            let known = some_of(&Vec::from_iter(scopes.keys()));
            return Err(format!(
                "there is no scope {}; there are {known}",
                quote(wanted.as_bytes())
            ));
        }
        scopes.retain(|scope, _| scope == wanted);
    }
    let most = scopes.values().map(FxHashMap::len).max().ok_or("it declares no variables")?;
    let best = scopes.into_iter().filter(|(_, bits)| bits.len() == most);
    Ok(best.map(|(scope, bits)| Source { scope: scope.to_owned(), bits }).collect())
}
