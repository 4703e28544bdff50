//! What Yosys's `write_json` says of a design; see its `help write_json`.
#![allow(missing_docs)]

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, de};

#[derive(Deserialize)]
pub struct Design {
    pub modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
pub struct Module {
    pub ports: IndexMap<String, Port>,
    pub cells: BTreeMap<String, Cell>,
    #[serde(default)]
    pub memories: BTreeMap<String, Memory>,
    pub netnames: BTreeMap<String, Net>,
}

#[derive(Deserialize)]
pub struct Port {
    pub direction: crate::netlist::Direction,
    pub bits: Vec<Bit>,
    #[serde(default)]
    pub signed: u8,
}

#[derive(Deserialize)]
pub struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    parameters: BTreeMap<String, String>,
    pub attributes: Attributes,
    pub connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub struct Memory {
    pub width: usize,
    pub start_offset: i64,
    pub size: u64,
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Net {
    pub hide_name: u8,
    pub bits: Vec<Bit>,
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attributes {
    /// Most significant bit first.
    pub init: String,
    pub ram_style: String,
    /// As in `a.v:3.1-5.9`, with `|` between several.
    src: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bit {
    Wire(usize),
    /// `0`, `1`, `x` or `z`.
    Constant(char),
}

impl Bit {
    pub fn known(self) -> Option<bool> {
        match self {
            Self::Constant('0') => Some(false),
            Self::Constant('1') => Some(true),
            _ => None,
        }
    }
}

// Deriving it as `untagged` would make an error for each constant, and take twice as long.
impl<'de> Deserialize<'de> for Bit {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Bit;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a wire's number or a constant")
            }

            fn visit_u64<E>(self, number: u64) -> Result<Bit, E> {
                Ok(Bit::Wire(number as usize))
            }

            fn visit_str<E: de::Error>(self, digit: &str) -> Result<Bit, E> {
                digit.parse().map(Bit::Constant).map_err(E::custom)
            }
        }

        from.deserialize_any(Visitor)
    }
}

impl Module {
    /// The position among `memories` of the one that `cell` is a port of.
    pub fn memory_of(&self, cell: &Cell) -> usize {
        let is_it = |name: &String| name.trim_start_matches('\\') == cell.memory_name();
        self.memories.keys().position(is_it).expect("Yosys lists the memory of every port")
    }

    /// Each bit that has a power-up value, with that value.
    pub fn inits(&self) -> impl Iterator<Item = (Bit, bool)> {
        self.netnames.values().flat_map(|net| {
            let digits = net.attributes.init.chars().rev().map(Bit::Constant);
            net.bits.iter().zip(digits).filter_map(|(&bit, digit)| Some((bit, digit.known()?)))
        })
    }
}

impl Cell {
    pub fn port(&self, name: &str) -> &[Bit] {
        self.connections.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, parameter: &str) -> &str {
        self.parameters.get(parameter).map_or("", String::as_str)
    }

    pub fn number(&self, parameter: &str) -> u64 {
        u64::from_str_radix(self.text(parameter), 2).unwrap_or(0)
    }

    pub fn flag(&self, parameter: &str) -> bool {
        self.text(parameter).contains('1')
    }

    /// Empty unless it is a port of one.
    pub(super) fn memory_name(&self) -> &str {
        self.text("MEMID").trim_start_matches('\\')
    }

    /// A parameter as bits, least significant first.
    pub(super) fn digits(&self, parameter: &str) -> Vec<Bit> {
        self.text(parameter).chars().rev().map(Bit::Constant).collect()
    }
}

impl Attributes {
    /// The file and the line at which it starts.
    pub(super) fn place(&self) -> Option<String> {
        self.place_of(|span| span.split('-').next())
    }

    /// The file and the line at which it ends. Yosys starts an assertion at the token before it.
    pub(super) fn last_place(&self) -> Option<String> {
        self.place_of(|span| span.rsplit('-').next())
    }

    fn place_of(&self, end_of: impl Fn(&str) -> Option<&str>) -> Option<String> {
        self.src.split('|').find_map(|place| {
            let (file, span) = place.rsplit_once(':')?;
            let line = end_of(span)?.split('.').next().filter(|&line| line != "0")?;
            Some(format!("{file}:{line}"))
        })
    }
}
