//! Pairs the ports of two circuits.

use gatesmith_frontend::aiger::{Aig, SymbolKind};
use gatesmith_sim::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Matching;
use crate::refused;

/// The lists of [`Aig::observed`].
const OBSERVED: [SymbolKind; 5] = [
    SymbolKind::Output,
    SymbolKind::Bad,
    SymbolKind::Constraint,
    SymbolKind::Justice,
    SymbolKind::Fairness,
];
const WHICH: [&str; 2] = ["first", "second"];

pub(super) struct Ports {
    pub matched_by: Matching,
    /// For each input of the second circuit, that of the first. An unused one may have none.
    inputs: Vec<Option<usize>>,
    /// For each observed literal of the first circuit, that of the second.
    pub observed: Vec<usize>,
}

pub(super) fn observed_names(aig: &Aig) -> Vec<String> {
    OBSERVED.into_iter().flat_map(|kind| aig.bits(kind)).map(|bit| bit.name).collect()
}

impl Ports {
    pub(super) fn pair(circuits: [&Aig; 2], matching: Option<Matching>) -> Result<Self> {
        match matching {
            Some(matching) => Self::by(circuits, matching),
            None if !circuits.into_iter().all(has_port_names) => {
                Self::by(circuits, Matching::Order)
            }
            None => match Self::by(circuits, Matching::Name) {
                Err(_) if order_keeps_names(circuits) => Self::by(circuits, Matching::Order),
                by_name => by_name,
            },
        }
    }

    fn by(circuits: [&Aig; 2], matched_by: Matching) -> Result<Self> {
        let mut observed = Vec::new();
        for kind in OBSERVED {
            // Properties seldom have names, even where the ports do.
            let by_name = matched_by == Matching::Name
                && (kind == SymbolKind::Output || circuits.iter().all(|aig| has_names(aig, kind)));
            let partners = match by_name {
                true => by_names(circuits, kind, [None, None])?.into_iter().flatten().collect(),
                false => by_order(circuits, kind)?,
            };
            let before = observed.len();
            observed.extend(partners.into_iter().map(|partner| before + partner));
        }
        if observed.is_empty() {
            return Err(refused("the circuits have no outputs or properties to compare"));
        }

        let mut inputs = vec![None; circuits[1].inputs()];
        let partners = match matched_by {
            Matching::Order => {
                by_order(circuits, SymbolKind::Input)?.into_iter().map(Some).collect()
            }
            Matching::Name => {
                by_names(circuits, SymbolKind::Input, circuits.map(|aig| Some(aig.used_inputs())))?
            }
        };
        for (own, partner) in partners.into_iter().enumerate() {
            if let Some(partner) = partner {
                inputs[partner] = Some(own);
            }
        }
        Ok(Self { matched_by, inputs, observed })
    }

    /// The second circuit's inputs, given the first one's.
    pub(super) fn inputs_of_second<T: Copy>(&self, first: &[T], unused: T) -> Vec<T> {
        self.inputs.iter().map(|own| own.map_or(unused, |own| first[own])).collect()
    }
}

/// Whether pairing by order would pair each name that both circuits have with itself.
fn order_keeps_names(circuits: [&Aig; 2]) -> bool {
    [SymbolKind::Input, SymbolKind::Output].into_iter().all(|kind| {
        let [first, second] = circuits.map(|aig| aig.symbols(kind));
        let names = FxHashSet::from_iter(second.iter().flatten());
        let is_kept = |(own, other): (&Option<&str>, &Option<&str>)| {
            own == other || own.is_none_or(|name| !names.contains(&name))
        };
        first.len() == second.len() && first.iter().zip(&second).all(is_kept)
    })
}

fn has_port_names(aig: &Aig) -> bool {
    let ports = [SymbolKind::Input, SymbolKind::Output].map(|kind| aig.symbols(kind));
    ports.iter().flatten().any(Option::is_some)
}

/// Whether each member has a name of its own.
fn has_names(aig: &Aig, kind: SymbolKind) -> bool {
    aig.symbols(kind).iter().all(Option::is_some) && places(aig, kind).is_ok()
}

/// The place of each name, where a member with no symbol goes by its place. The error is a name
/// that two have.
fn places(aig: &Aig, kind: SymbolKind) -> Result<FxHashMap<String, usize>, String> {
    let mut places = FxHashMap::default();
    for (place, bit) in aig.bits(kind).into_iter().enumerate() {
        if places.insert(bit.name.clone(), place).is_some() {
            return Err(bit.name);
        }
    }
    Ok(places)
}

/// The partner of each of the first circuit's members. Those that are not `used` need none.
pub(super) fn by_names(
    circuits: [&Aig; 2],
    kind: SymbolKind,
    used: [Option<Vec<bool>>; 2],
) -> Result<Vec<Option<usize>>> {
    let list = Aig::list_name(kind);
    let hint = "`.matching` order pairs the ports by their places";
    let places_in = |side: usize| {
        places(circuits[side], kind).map_err(|name| {
            refused(format!("two {list} of the {} circuit are named {name:?}; {hint}", WHICH[side]))
        })
    };
    let places = [places_in(0)?, places_in(1)?];
    for side in 0..2 {
        let is_needed = |place: usize| used[side].as_ref().is_none_or(|used| used[place]);
        let alone = places[side].iter().filter(|(name, _)| !places[1 - side].contains_key(*name));
        if let Some((name, _)) = alone.filter(|(_, it)| is_needed(**it)).min_by_key(|(_, it)| **it)
        {
            let which = WHICH[side];
            return Err(refused(format!(
                "only the {which} circuit's {list} have {name:?}; {hint}"
            )));
        }
    }
    Ok(circuits[0].bits(kind).iter().map(|bit| places[1].get(&bit.name).copied()).collect())
}

fn by_order(circuits: [&Aig; 2], kind: SymbolKind) -> Result<Vec<usize>> {
    let [first, second] = circuits.map(|aig| aig.symbols(kind).len());
    if first != second {
        let list = Aig::list_name(kind);
        return Err(refused(format!(
            "the circuits differ in their {list}: the first has {first}, and the second {second}"
        )));
    }
    Ok((0..first).collect())
}
