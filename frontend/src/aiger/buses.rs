//! From a file's symbols, one for each bit, to named buses.
#![allow(missing_docs)]

use indexmap::IndexMap;

/// Bits of one kind that make one port or register.
#[derive(Debug, Clone)]
pub struct Bus {
    pub name: String,
    /// Whether the name comes from the file.
    pub is_symbol: bool,
    /// Positions in the file's list, the least significant bit's first.
    pub members: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Group<'a> {
    Unnamed,
    Indexed(&'a str),
    Alone(usize),
}

struct Bit {
    /// The number in its symbol's brackets.
    index: usize,
    /// Its place in the file's list.
    position: usize,
}

fn split_index(symbol: &str) -> Option<(&str, usize)> {
    let (stem, index) = symbol.strip_suffix(']')?.rsplit_once('[')?;
    Some((stem, index.parse().ok()?))
}

/// Gathers `a[0]` to `a[n]` into the bus `a`, and the bits with no symbol into `unnamed`.
/// Bits whose indices have gaps or repeats stay apart, so that no bit changes its number.
pub fn gather(symbols: &[Option<&str>], unnamed: &str, widest: usize) -> Vec<Bus> {
    let mut groups: IndexMap<Group, Vec<Bit>> = IndexMap::new();
    for (position, symbol) in symbols.iter().enumerate() {
        let (group, index) = match symbol.map(split_index) {
            None => (Group::Unnamed, position),
            Some(Some((stem, index))) => (Group::Indexed(stem), index),
            Some(None) => (Group::Alone(position), 0),
        };
        groups.entry(group).or_default().push(Bit { index, position });
    }
    let mut buses = Vec::new();
    let mut add = |name: &str, is_symbol, members: &[usize]| {
        buses.push(Bus { name: name.to_owned(), is_symbol, members: members.to_vec() });
    };
    for (group, mut bits) in groups {
        bits.sort_unstable_by_key(|bit| (bit.index, bit.position));
        let whole = bits.iter().enumerate().all(|(place, bit)| place == bit.index);
        let members: Vec<_> = bits.into_iter().map(|bit| bit.position).collect();
        match group {
            Group::Unnamed => {
                for part in members.chunks(widest) {
                    add(unnamed, false, part);
                }
            }
            Group::Indexed(stem) if whole && members.len() <= widest => add(stem, true, &members),
            _ => {
                for member in members {
                    add(symbols[member].unwrap_or_default(), true, &[member]);
                }
            }
        }
    }
    buses
}
