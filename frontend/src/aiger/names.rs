//! What users call the parts of a circuit.

use rustc_hash::FxHashMap;

use super::buses::gather;
use super::text::quote;
use super::{Aig, Signal, SymbolKind};
use crate::error::{Error, Result};

/// Each list with its name. Of several lists that have a name, the first is meant.
const LISTS: [(SymbolKind, &str); 7] = [
    (SymbolKind::Input, "inputs"),
    (SymbolKind::Output, "outputs"),
    (SymbolKind::Bad, "bad"),
    (SymbolKind::Constraint, "constraints"),
    (SymbolKind::Justice, "justice"),
    (SymbolKind::Fairness, "fairness"),
    (SymbolKind::Latch, "latches"),
];
/// How many names an error offers.
const OFFERED: usize = 6;

impl Aig {
    /// What a list is called: `inputs`, `latches`, `outputs`, `bad` and so on.
    pub fn list_name(kind: SymbolKind) -> &'static str {
        LISTS.iter().find(|(listed, _)| *listed == kind).expect("every kind is listed").1
    }

    /// The symbol of each bit of a list. A justice property has a bit for each literal.
    #[doc(hidden)]
    pub fn symbols(&self, kind: SymbolKind) -> Vec<Option<&str>> {
        let list = |count| (0..count).map(|index| self.symbol(kind, index)).collect();
        match kind {
            SymbolKind::Input => list(self.inputs()),
            SymbolKind::Latch => list(self.latches().len()),
            SymbolKind::Output => list(self.outputs().len()),
            SymbolKind::Bad => list(self.bad().len()),
            SymbolKind::Constraint => list(self.constraints().len()),
            SymbolKind::Fairness => list(self.fairness().len()),
            SymbolKind::Justice => {
                let properties = self.justice().iter().enumerate();
                let bits = properties.flat_map(|(index, literals)| vec![index; literals.len()]);
                bits.map(|index| self.symbol(kind, index)).collect()
            }
        }
    }

    /// A member's symbol, or else its place, such as `i3`.
    pub fn name_of(&self, kind: SymbolKind, index: usize) -> String {
        self.symbol(kind, index).map_or_else(|| place_name(kind, index), str::to_owned)
    }

    /// Each bit of a list by itself.
    pub fn bits(&self, kind: SymbolKind) -> Vec<Signal> {
        let signal = |(index, symbol): (usize, Option<&str>)| {
            let name = symbol.map_or_else(|| place_name(kind, index), str::to_owned);
            Signal { name, kind, members: vec![index] }
        };
        self.symbols(kind).into_iter().enumerate().map(signal).collect()
    }

    /// A list as buses. `a[0]` to `a[7]` become `a`, if no index is missing or repeated, and the
    /// bits with no symbol take the name of the list.
    pub fn buses(&self, kind: SymbolKind) -> Vec<Signal> {
        let buses = gather(&self.symbols(kind), Self::list_name(kind), usize::MAX).into_iter();
        buses.map(|bus| Signal { name: bus.name, kind, members: bus.members }).collect()
    }
}

fn place_name(kind: SymbolKind, index: usize) -> String {
    format!("{}{index}", &Aig::list_name(kind)[..1])
}

/// Finds a circuit's signals by name: a symbol, a bus, or a place in a list, such as `i3` or `b0`.
#[derive(Debug, Clone)]
pub struct Names {
    lists: Vec<List>,
}

#[derive(Debug, Clone)]
struct List {
    kind: SymbolKind,
    bits: usize,
    buses: Vec<Signal>,
    /// A name that several have gives `None`.
    members: FxHashMap<String, Option<Vec<usize>>>,
}

impl List {
    fn new(aig: &Aig, kind: SymbolKind) -> Self {
        let symbols = aig.symbols(kind);
        let buses = aig.buses(kind);
        let mut members = FxHashMap::default();
        let bits = symbols.iter().enumerate();
        let bits = bits.filter_map(|(index, &symbol)| Some((symbol?, vec![index])));
        for (name, own) in bits.chain(buses.iter().map(|bus| (&*bus.name, bus.members.clone()))) {
            let known = members.entry(name.to_owned()).or_insert_with(|| Some(own.clone()));
            known.take_if(|known| *known != own);
        }
        Self { kind, bits: symbols.len(), buses, members }
    }

    fn by_place(&self, name: &str) -> Option<Signal> {
        let index = name.get(1..)?.parse().ok()?;
        let is_place = index < self.bits && name == place_name(self.kind, index);
        is_place.then(|| Signal { name: name.to_owned(), kind: self.kind, members: vec![index] })
    }
}

impl Names {
    /// Of all its lists.
    pub fn new(aig: &Aig) -> Self {
        Self { lists: LISTS.iter().map(|&(kind, _)| List::new(aig, kind)).collect() }
    }

    /// Of its inputs alone.
    pub fn of_inputs(aig: &Aig) -> Self {
        Self { lists: vec![List::new(aig, SymbolKind::Input)] }
    }

    /// The one signal of this name.
    pub fn find(&self, name: &str) -> Result<Signal> {
        self.get(name).ok_or_else(|| Error::invalid(self.why_not(name)))
    }

    /// The same, but the name of a list, such as `outputs`, gives all of its buses.
    pub fn select(&self, name: &str) -> Result<Vec<Signal>> {
        let list = self.lists.iter().find(|list| Aig::list_name(list.kind) == name);
        match (list, self.get(name)) {
            (Some(list), Some(signal)) if signal.kind != list.kind => Ok(vec![signal]),
            (Some(list), _) => Ok(list.buses.clone()),
            (None, _) => Ok(vec![self.find(name)?]),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<Signal> {
        match self.list_with(name) {
            Some(list) => {
                let members = list.members[name].clone()?;
                Some(Signal { name: name.to_owned(), kind: list.kind, members })
            }
            None => self.lists.iter().find_map(|list| list.by_place(name)),
        }
    }

    fn list_with(&self, name: &str) -> Option<&List> {
        self.lists.iter().find(|list| list.members.contains_key(name))
    }

    pub(super) fn why_not(&self, name: &str) -> String {
        let quoted = quote(name.as_bytes());
        if let Some(list) = self.list_with(name) {
            let example = place_name(list.kind, 0);
            return format!("several signals are named {quoted}; give a place, such as {example}");
        }
        let what = if self.lists.len() == 1 { "input" } else { "signal" };
        let buses = self.lists.iter().flat_map(|list| &list.buses);
        let mut names = Vec::from_iter(buses.map(|bus| bus.name.as_str()));
        let wanted = name.to_lowercase();
        names.sort_by_key(|name| !name.to_lowercase().contains(&wanted));
        match names[..] {
            [] => format!("there is no {what} {quoted}, nor any other"),
            _ => format!("there is no {what} {quoted}; the circuit has {}", some_of(&names)),
        }
    }
}

/// The first few names, for a message.
pub(super) fn some_of(names: &[impl AsRef<str>]) -> String {
    let first = names.iter().take(OFFERED).map(|name| quote(name.as_ref().as_bytes()));
    let first = Vec::from_iter(first).join(", ");
    match names.len().saturating_sub(OFFERED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
