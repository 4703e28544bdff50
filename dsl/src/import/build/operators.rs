//! The cells that have no state, as Yosys's `simlib.v` defines them.

use super::{Builder, Reader};
use crate::import::json::{Bit, Cell};
use crate::operators::WIDEST_DIVISION;
use crate::{Sig, lit};

/// An operand, which is extended as its sign says.
#[derive(Clone, Copy)]
struct Number {
    bits: Sig,
    is_signed: bool,
}

impl Number {
    fn sized(self, width: u32) -> Sig {
        match self.is_signed && self.bits.width > 0 {
            true => self.bits.as_signed().resize(width).as_unsigned(),
            false => self.bits.resize(width),
        }
    }

    fn is_negative(self) -> Sig {
        if self.is_signed { self.bits.msb() } else { lit(0, 1) }
    }
}

impl Builder<'_> {
    pub(super) fn logic(&self, cell: &Cell) -> Sig {
        let width = cell.output().len() as u32;
        let result = match &cell.kind[..] {
            _ if cell.is_mux() => {
                Some(self.choose(cell, |arm| self.value_or_zero(arm, Reader::Cell(cell))))
            }
            "$initstate" => Some(self.is_first_cycle()),
            "$anyconst" => self.any_constant(width),
            _ if cell.text("A_WIDTH").is_empty() => None,
            _ => self.operator(cell, width),
        };
        result.map(|result| result.resize(width)).unwrap_or_else(|| {
            self.refuse_cell(cell);
            lit(0, width)
        })
    }

    /// What a multiplexer gives, if `arm` gives the value of each arm. No two are chosen at once.
    pub(super) fn choose(&self, cell: &Cell, arm: impl Fn(&[Bit]) -> Sig) -> Sig {
        let mut chosen = arm(cell.port("A"));
        for (&select, bits) in cell.port("S").iter().zip(cell.port("B").chunks(cell.output().len()))
        {
            chosen = self.value(&[select], Reader::Cell(cell)).mux(arm(bits), chosen);
        }
        chosen
    }

    fn operator(&self, cell: &Cell, width: u32) -> Option<Sig> {
        let a = Number { bits: self.input(cell, "A"), is_signed: cell.flag("A_SIGNED") };
        if !cell.connections.contains_key("B") {
            return unary(&cell.kind, a, width);
        }
        let b = Number { bits: self.input(cell, "B"), is_signed: cell.flag("B_SIGNED") };
        let has_x = cell.inputs().any(|bit| bit == Bit::Constant('x'));
        let widest = a.bits.width.max(b.bits.width).max(width);
        match &cell.kind[..] {
            // No value of ours is ever `x`.
            "$eqx" if has_x => Some(lit(0, 1)),
            "$nex" if has_x => Some(lit(1, 1)),
            "$eq" if has_x && cell.port("B").contains(&Bit::Constant('x')) => Some(lit(0, 1)),
            "$div" | "$mod" if widest > WIDEST_DIVISION => {
                let cause = format!("division is limited to {WIDEST_DIVISION} bits, not {widest}");
                self.refuse(Reader::Cell(cell), cause);
                Some(lit(0, width))
            }
            "$pow" => Some(power(a, b, width)),
            kind => shift(kind, a, b, width).or_else(|| binary(kind, a, b, width)),
        }
    }
}

fn unary(kind: &str, a: Number, width: u32) -> Option<Sig> {
    Some(match kind {
        "$pos" => a.sized(width),
        "$not" => !a.sized(width),
        "$neg" => -a.sized(width),
        "$reduce_and" => a.bits.all(),
        "$reduce_or" | "$reduce_bool" => a.bits.any(),
        "$reduce_xor" => a.bits.parity(),
        "$reduce_xnor" => !a.bits.parity(),
        "$logic_not" => !a.bits.any(),
        _ => return None,
    })
}

fn shift(kind: &str, a: Number, amount: Number, width: u32) -> Option<Sig> {
    let wide = || a.sized(a.bits.width.max(width));
    let either_way = |value: Sig| match amount.is_signed {
        true => amount.is_negative().mux(value << -amount.bits, value >> amount.bits),
        false => value >> amount.bits,
    };
    Some(match kind {
        "$shl" | "$sshl" => a.sized(width) << amount.bits,
        "$sshr" if a.is_signed => (wide().as_signed() >> amount.bits).as_unsigned(),
        "$shr" | "$sshr" => wide() >> amount.bits,
        "$shift" => either_way(wide()),
        "$shiftx" => either_way(a.bits.resize(a.bits.width.max(width))),
        _ => return None,
    })
}

/// These are signed only if both operands are.
fn binary(kind: &str, a: Number, b: Number, width: u32) -> Option<Sig> {
    let is_signed = a.is_signed && b.is_signed;
    let wider = a.bits.width.max(b.bits.width);
    let common = match kind {
        "$logic_and" => return Some(a.bits.any() & b.bits.any()),
        "$logic_or" => return Some(a.bits.any() | b.bits.any()),
        "$eq" | "$eqx" | "$ne" | "$nex" | "$lt" | "$le" | "$gt" | "$ge" => wider,
        "$div" | "$mod" => wider.max(width),
        _ => width,
    };
    let a = Number { is_signed, ..a }.sized(common);
    let b = Number { is_signed, ..b }.sized(common);
    let less = |a: Sig, b: Sig| if is_signed { a.as_signed().lt(b.as_signed()) } else { a.lt(b) };
    // Verilog gives `x`.
    let unless_by_zero = |result: Sig| b.eq(0).mux(lit(0, common), result);
    Some(match kind {
        "$and" => a & b,
        "$or" => a | b,
        "$xor" => a ^ b,
        "$xnor" => !(a ^ b),
        "$add" => a + b,
        "$sub" => a - b,
        "$mul" if is_signed => (a.as_signed() * b.as_signed()).as_unsigned(),
        "$mul" => a * b,
        "$div" if is_signed => unless_by_zero((a.as_signed() / b.as_signed()).as_unsigned()),
        "$div" => unless_by_zero(a / b),
        "$mod" if is_signed => unless_by_zero((a.as_signed() % b.as_signed()).as_unsigned()),
        "$mod" => unless_by_zero(a % b),
        "$eq" | "$eqx" => a.eq(b),
        "$ne" | "$nex" => a.ne(b),
        "$lt" => less(a, b),
        "$gt" => less(b, a),
        "$le" => !less(b, a),
        "$ge" => !less(a, b),
        _ => return None,
    })
}

/// By squaring. A negative exponent gives zero, unless the base is 1 or -1.
fn power(base: Number, exponent: Number, width: u32) -> Sig {
    let mut result = lit(1, width);
    let mut square = base.sized(width);
    for index in 0..exponent.bits.width {
        result = exponent.bits.bit(index).mux(result * square, result);
        square = square * square;
    }
    let is_unit = base.bits.eq(1) | base.is_negative() & base.bits.all();
    (exponent.is_negative() & !is_unit).mux(lit(0, width), result)
}
