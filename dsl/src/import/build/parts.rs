//! Words, from the single bits that Yosys connects.

use num_bigint::BigUint;

use crate::netlist::NodeId;
use crate::{Sig, cat, lit};

/// Where one bit is found.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Constant(bool),
    Of { whole: Sig, offset: u32 },
}

/// The value of constant bits.
pub(super) fn number(digits: impl IntoIterator<Item = bool>) -> BigUint {
    let mut value = BigUint::ZERO;
    for (position, digit) in (0..).zip(digits) {
        value.set_bit(position, digit);
    }
    value
}

/// `parts` side by side, the least significant first.
pub(super) fn join(parts: &[Part]) -> Sig {
    let mut pieces = Vec::new();
    let mut rest = parts;
    while let Some(&first) = rest.first() {
        let piece = match first {
            Part::Constant(_) => {
                let digits = Vec::from_iter(rest.iter().map_while(|part| match *part {
                    Part::Constant(digit) => Some(digit),
                    Part::Of { .. } => None,
                }));
                lit(number(digits.iter().copied()), digits.len() as u32)
            }
            Part::Of { whole, offset } => {
                let run = |step: u32| {
                    let continues =
                        |(index, part): &(u32, &Part)| part.is(whole.node, offset + step * index);
                    (0..).zip(rest).take_while(continues).count() as u32
                };
                match run(0) {
                    1 => whole.bits(offset..offset + run(1)),
                    copies => whole.bit(offset).repeat(copies),
                }
            }
        };
        rest = &rest[piece.width as usize..];
        pieces.push(piece);
    }
    if let [only] = pieces[..] { only } else { cat(pieces.into_iter().rev()) }
}

impl Part {
    fn is(&self, node: NodeId, position: u32) -> bool {
        matches!(*self, Self::Of { whole, offset } if whole.node == node && offset == position)
    }

    pub(super) fn of(whole: Sig, offset: usize) -> Self {
        Self::Of { whole, offset: offset as u32 }
    }
}
