//! Pipelined arithmetic: IEEE 754 floats and doubles, and the slow operations on integers.
//!
//! Floats round to the nearest, ties to even, and keep their subnormals. A NaN passes through, made
//! quiet, the first operand's before the second's. An invalid operation gives the negative NaN with
//! no payload, as x86 does.

mod convert;
mod cuts;
mod float;
mod integer;
mod parts;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::numbers::Precision;
use gatesmith_synth::Family;

use crate::pace::Pace;
use cuts::{Cuts, Pieces};
pub use float::compare_floats;
pub(crate) use integer::subtract_if_fits;
pub(crate) use parts::leading_zeros;

/// What an [`Operator`] computes from `a`, or from `a` and `b`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Operation {
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatSquareRoot,
    /// The float nearest to an integer.
    ToFloat {
        width: u32,
        signed: bool,
    },
    /// A float without its fraction. It saturates, and a NaN gives 0.
    ToInteger {
        width: u32,
        signed: bool,
    },
    /// The low half of the product.
    Multiply {
        width: u32,
    },
    /// Towards zero. Dividing by zero gives all ones, or 1 from a negative number.
    Divide {
        width: u32,
        signed: bool,
    },
    /// With the dividend's sign. Dividing by zero leaves the dividend.
    Remainder {
        width: u32,
        signed: bool,
    },
    /// The double that equals a float.
    Widen,
    /// The float nearest to a double.
    Narrow,
}

/// An operation as a pipeline that takes operands in every cycle.
#[derive(Debug, Clone, Copy)]
pub struct Operator {
    operation: Operation,
    precision: Precision,
    pace: Pace,
}

/// The ports of an [`Operator`].
#[derive(Debug, Clone, Copy, Bundle)]
#[non_exhaustive]
pub struct OperatorIo {
    /// A bit for each stage but the last: it passes its work on at this edge.
    #[input]
    pub advance: Sig,
    /// The first operand.
    #[input]
    pub a: Sig,
    /// The second operand, which has no bits if the operation takes none.
    #[input]
    pub b: Sig,
    /// The result of the last stage, which is not yet registered.
    pub y: Sig,
}

impl Operator {
    /// An operator for `operation`, whose integers have 1 to 64 bits.
    pub fn new(operation: Operation) -> Self {
        Self { operation, precision: Precision::Single, pace: Pace::USUAL }
    }

    /// The format of its floats, which is single unless this is called.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// The same in as many stages as it needs on `family` at this frequency.
    pub fn for_clock(self, family: Family, mhz: f64) -> Self {
        self.at(Pace::of(family, mhz))
    }

    pub(crate) fn at(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// Its stages. With `advance` high, a result comes one cycle less after its operands.
    pub fn stages(&self) -> u32 {
        cuts::stages(&self.pieces(), self.pace)
    }

    fn pieces(&self) -> Pieces {
        use Operation::*;
        let Self { operation, precision, pace } = *self;
        // Other widths are refused when it is built.
        let [given, _, result] = self.widths().map(|width| width.clamp(1, 64));
        match operation {
            FloatAdd | FloatSubtract => float::add_pieces(pace, precision),
            FloatMultiply => float::multiply_pieces(pace, precision),
            FloatDivide => float::divide_pieces(pace, precision),
            FloatSquareRoot => float::square_root_pieces(pace, precision),
            ToFloat { .. } => convert::to_float_pieces(pace, given, precision),
            ToInteger { .. } => convert::to_integer_pieces(pace, result, precision),
            Widen => convert::widen_pieces(pace),
            Narrow => convert::narrow_pieces(pace),
            Multiply { .. } => vec![integer::product_pieces(pace, given, result), vec![0]],
            Divide { .. } | Remainder { .. } => integer::divide_pieces(pace, given),
        }
    }

    /// The widths of `a`, `b` and `y`.
    fn widths(&self) -> [u32; 3] {
        use Operation::*;
        let float = self.precision.bits();
        match self.operation {
            FloatAdd | FloatSubtract | FloatMultiply | FloatDivide => [float; 3],
            FloatSquareRoot => [float, 0, float],
            ToFloat { width, .. } => [width, 0, float],
            ToInteger { width, .. } => [float, 0, width],
            Widen => [32, 0, 64],
            Narrow => [64, 0, 32],
            Multiply { width } | Divide { width, .. } | Remainder { width, .. } => [width; 3],
        }
    }
}

impl Design for Operator {
    type Io = OperatorIo;

    fn io(&self) -> OperatorIo {
        let [a, b, y] = self.widths().map(bits);
        OperatorIo { advance: bits(self.stages() - 1), a, b, y }
    }

    fn name(&self) -> String {
        use Operation::*;
        let integer = |width, signed| format!("{}int{width}", if signed { "" } else { "u" });
        let float = if self.precision == Precision::Double { "double" } else { "float" };
        match self.operation {
            FloatAdd => format!("{float}_add"),
            FloatSubtract => format!("{float}_subtract"),
            FloatMultiply => format!("{float}_multiply"),
            FloatDivide => format!("{float}_divide"),
            FloatSquareRoot => format!("{float}_square_root"),
            ToFloat { width, signed } => format!("{}_to_{float}", integer(width, signed)),
            ToInteger { width, signed } => format!("{float}_to_{}", integer(width, signed)),
            Widen => "float_to_double".to_owned(),
            Narrow => "double_to_float".to_owned(),
            Multiply { width } => format!("{}_multiply", integer(width, true)),
            Divide { width, signed } => format!("{}_divide", integer(width, signed)),
            Remainder { width, signed } => format!("{}_remainder", integer(width, signed)),
        }
    }

    fn about(&self) -> String {
        format!("An operator in {} stages.", self.stages())
    }

    fn build(&self, m: &Module, OperatorIo { advance, a, b, y }: OperatorIo) {
        use Operation::*;
        if ![a, y].iter().all(|number| (1..=64).contains(&number.width())) {
            return m.error("an operator's integers have 1 to 64 bits");
        }
        let mut all_cuts = Cuts::new(m, &self.pieces(), self.pace, advance);
        let cuts = &mut all_cuts;
        y.drive(match self.operation {
            FloatAdd => float::add(cuts, a, b, false),
            FloatSubtract => float::add(cuts, a, b, true),
            FloatMultiply => float::multiply(cuts, a, b),
            FloatDivide => float::divide(cuts, a, b),
            FloatSquareRoot => float::square_root(cuts, a),
            ToFloat { signed, .. } => convert::to_float(cuts, a, signed, self.precision),
            Widen => convert::widen(cuts, a),
            Narrow => convert::narrow(cuts, a),
            ToInteger { width, signed } => convert::to_integer(cuts, a, width, signed),
            Multiply { width } => {
                let (product, _) = integer::product(cuts, a, b, width, lit(0, 0));
                product
            }
            Divide { signed, .. } => integer::divide(cuts, a, b, signed).quotient,
            Remainder { signed, .. } => integer::divide(cuts, a, b, signed).remainder,
        });
        all_cuts.finish();
    }
}
