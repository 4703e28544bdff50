//! A bit or a bus of a circuit, and its values as text.

use num_bigint::BigUint;

use super::text::quote;
use super::{Cycle, SymbolKind, Trit};
use crate::error::{Error, Result};

/// Some members of one of a circuit's lists, under one name. [`Names`](super::Names) finds them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signal {
    /// A symbol, the stem of a bus's symbols, or a place in a list, such as `i3`.
    pub name: String,
    /// Its list.
    pub kind: SymbolKind,
    /// Places in the list, the least significant bit's first. Justice counts literals.
    pub members: Vec<usize>,
}

impl Signal {
    /// Its bits in a cycle, the least significant first.
    pub fn bits(&self, cycle: &Cycle) -> Vec<Trit> {
        self.members.iter().map(|&member| cycle.list(self.kind)[member]).collect()
    }

    /// Its value in a cycle: `0`, `1` or `x` for a bit, and for a bus `0x1f`, or `0b1x` if any bit
    /// is unknown.
    pub fn text(&self, cycle: &Cycle) -> String {
        let mut bits = self.bits(cycle);
        if bits.len() == 1 {
            return Trit::text(&bits);
        }
        if bits.contains(&Trit::X) {
            bits.reverse();
            return format!("0b{}", Trit::text(&bits));
        }
        let digit = |four: &[Trit]| {
            let value = four.iter().rfold(0, |value, &bit| 2 * value + bit as usize);
            char::from(b"0123456789abcdef"[value])
        };
        format!("0x{}", String::from_iter(bits.chunks(4).rev().map(digit)))
    }

    /// The bits of a value such as `12`, `-1`, `0xff`, `0b1x`, `8'hff`, `true` or `x`, the least
    /// significant first. One that does not fit is an error.
    pub fn parse(&self, text: &str) -> Result<Vec<Trit>> {
        self.parse_or_cause(text).map_err(Error::invalid)
    }

    pub(super) fn parse_or_cause(&self, text: &str) -> Result<Vec<Trit>, String> {
        let text = text.trim();
        bits_of(&text.to_ascii_lowercase(), self.members.len()).map_err(|cause| {
            format!("{} for {} {cause}", quote(text.as_bytes()), quote(self.name.as_bytes()))
        })
    }
}

const NO_NUMBER: &str = "is no value; write one such as 12, -1, 0xff, 0b1x or x";

fn too_large(width: usize) -> String {
    format!("does not fit in {width} bit{}", if width == 1 { "" } else { "s" })
}

fn bits_of(text: &str, width: usize) -> Result<Vec<Trit>, String> {
    let bits = match text {
        "x" => vec![Trit::X; width],
        "true" => vec![Trit::One],
        "false" => vec![Trit::Zero],
        _ => match text.split_once('\'') {
            Some((size, based)) => verilog(size, based, width)?,
            None if text.starts_with("0x") => digits(&text[2..], 4)?,
            None if text.starts_with("0b") => digits(&text[2..], 1)?,
            None => decimal(text, width)?,
        },
    };
    fit(bits, width)
}

fn fit(mut bits: Vec<Trit>, width: usize) -> Result<Vec<Trit>, String> {
    if bits.iter().skip(width).any(|&bit| bit == Trit::One) {
        return Err(too_large(width));
    }
    bits.resize(width, Trit::Zero);
    Ok(bits)
}

/// Such as `8'hff`. As in Verilog, a first digit of x fills the size.
fn verilog(size: &str, based: &str, width: usize) -> Result<Vec<Trit>, String> {
    let size = if size.is_empty() { width } else { size.parse().map_err(|_| NO_NUMBER)? };
    let size = size.min(width);
    let mut bits = match based.split_at_checked(1) {
        Some(("b", text)) => digits(text, 1)?,
        Some(("o", text)) => digits(text, 3)?,
        Some(("h", text)) => digits(text, 4)?,
        Some(("d", text)) => magnitude(text, size)?,
        _ => return Err(NO_NUMBER.to_owned()),
    };
    if bits.last() == Some(&Trit::X) {
        bits.resize(size.max(bits.len()), Trit::X);
    }
    fit(bits, size)
}

/// Digits of so many bits each.
fn digits(text: &str, each: u32) -> Result<Vec<Trit>, String> {
    let mut bits = Vec::new();
    for letter in text.chars().rev().filter(|&letter| letter != '_') {
        let digit = letter.to_digit(1 << each);
        if digit.is_none() && letter != 'x' {
            return Err(NO_NUMBER.to_owned());
        }
        let bit = |place: u32| digit.map_or(Trit::X, |digit| Trit::from(digit >> place & 1 == 1));
        bits.extend((0..each).map(bit));
    }
    if bits.is_empty() { Err(NO_NUMBER.to_owned()) } else { Ok(bits) }
}

/// A negative number gives its two's complement.
fn decimal(text: &str, width: usize) -> Result<Vec<Trit>, String> {
    // Not `.000`, which may be a thousand.
    let whole = text.strip_suffix(".0").or(text.strip_suffix(".00")).unwrap_or(text);
    let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let mut bits = magnitude(unsigned, width)?;
    if unsigned.starts_with('0') && unsigned.trim_start_matches('0').len() > 1 {
        return Err("may be binary or decimal; start it with 0b, or drop the zeros".to_owned());
    }
    if let Some(lowest) = bits.iter().position(|&bit| bit == Trit::One)
        && whole.starts_with('-')
    {
        bits = fit(bits, width)?;
        bits[lowest + 1..].iter_mut().for_each(|bit| *bit = !*bit);
        if bits.last() != Some(&Trit::One) {
            return Err(too_large(width));
        }
    }
    Ok(bits)
}

fn magnitude(text: &str, width: usize) -> Result<Vec<Trit>, String> {
    if !text.bytes().all(|letter| letter.is_ascii_digit() || letter == b'_') {
        return Err(NO_NUMBER.to_owned());
    }
    // Reading takes time by the square of the length.
    if text.len() > 2 * width + 64 {
        return Err(too_large(width));
    }
    let number: BigUint = text.parse().map_err(|_| NO_NUMBER)?;
    Ok((0..number.bits()).map(|place| number.bit(place).into()).collect())
}
