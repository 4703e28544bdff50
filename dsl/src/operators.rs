//! Arithmetic, logic, shifts and comparisons. Operands have equal widths, and results wrap.

use std::ops;
use std::panic::Location;

use crate::arms::rebound;
use crate::netlist::{BinaryOp, Op, ones};
use crate::operand::{Given, Operand};
use crate::{Bundle, Scalar, Sig, Signed, draft, lit, upto};

/// Verilator divides, and multiplies signed numbers, in buffers of this many bits.
pub(crate) const WIDEST_DIVISION: u32 = 512;

#[track_caller]
fn node(op: BinaryOp, a: Sig, b: Sig) -> Sig {
    let site = Location::caller();
    let b = draft::with(|draft| draft.resolve(b, site));
    a.derive(if op.compares() { 1 } else { a.width }, |a| Op::Binary(op, a, b))
}

#[track_caller]
fn matching<T: Bundle>(left: T, right: impl Operand<T>) -> T {
    right.given().shaped_like(&left, Location::caller())
}

/// Dividing by zero gives all ones and leaves the dividend as the remainder, as in RISC-V.
#[track_caller]
fn divide(op: BinaryOp, a: Sig, b: Sig) -> Sig {
    if a.width > WIDEST_DIVISION {
        let message = format!("division is limited to {WIDEST_DIVISION} bits, not {}", a.width);
        return Sig::refused(a.width, message);
    }
    let by_zero = if op == BinaryOp::Div { lit(ones(a.width), a.width) } else { a };
    // Icarus 11 can give zero for a value of more than 64 bits divided by one.
    let by_one = if op == BinaryOp::Div && a.width > u64::BITS { b.eq(1) } else { lit(0, 1) };
    b.eq(0).mux(by_zero, by_one.mux(a, node(op, a, b)))
}

/// Rounds towards zero, so a remainder has the dividend's sign.
#[track_caller]
fn divide_signed(op: BinaryOp, a: Signed, b: Signed) -> Sig {
    let magnitude = divide(op, a.abs(), b.abs());
    let negative = match op {
        BinaryOp::Div => (a.is_negative() ^ b.is_negative()) & b.ne(0),
        _ => a.is_negative(),
    };
    negative.mux(-magnitude, magnitude)
}

#[track_caller]
fn shift(op: BinaryOp, a: Sig, amount: Given<Sig>) -> Sig {
    let amount = amount.natural(Location::caller());
    if amount.width < u32::BITS {
        return node(op, a, amount);
    }
    // Tools read only the low word of an amount, and Verilator 5.006 folds its top bit as a sign.
    let enough = upto(a.width.into()).width;
    node(op, a, amount.bits(enough..).any().mux(a.width, amount.bits(..enough)))
}

#[track_caller]
fn unsigned(op: BinaryOp, a: Sig, b: impl Operand<Sig>) -> Sig {
    match op {
        BinaryOp::Shl | BinaryOp::Shr => shift(op, a, b.given()),
        BinaryOp::Div | BinaryOp::Rem => divide(op, a, matching(a, b)),
        _ => node(op, a, matching(a, b)),
    }
}

#[track_caller]
fn signed(op: BinaryOp, a: Signed, b: impl Operand<Signed>) -> Signed {
    let b = matching(a, b);
    signed_result(match op {
        BinaryOp::Div | BinaryOp::Rem => divide_signed(op, a, b),
        BinaryOp::Mul if a.width() <= WIDEST_DIVISION => node(BinaryOp::SignedMul, a.0, b.0),
        _ => node(op, a.0, b.0),
    })
}

#[track_caller]
fn signed_shift(op: BinaryOp, a: Signed, amount: impl Operand<Sig>) -> Signed {
    signed_result(shift(op, a.0, amount.given()))
}

fn signed_result(bits: Sig) -> Signed {
    draft::with(|draft| draft.note_sign(bits.node, true));
    Signed(bits)
}

#[track_caller]
fn at_most(a: Sig, b: Sig) -> Sig {
    node(BinaryOp::Le, a, b)
}

/// Verilator 5.006 gets a signed `<=` of equal constants wrong.
#[track_caller]
fn signed_at_most(a: Signed, b: Signed) -> Sig {
    !b.lt(a)
}

macro_rules! operators {
    ($type:ident with $right:ident by $build:ident:
     $($trait:ident $method:ident $assign:ident $update:ident $op:ident),*) => {$(
        impl<R: Operand<$right>> ops::$trait<R> for $type {
            type Output = $type;
            #[track_caller]
            fn $method(self, right: R) -> $type {
                $build(BinaryOp::$op, self, right)
            }
        }

        /// Rebinds the Rust variable, under the enclosing `when`s; it assigns no wire or register.
        impl<R: Operand<$right>> ops::$assign<R> for $type {
            #[track_caller]
            fn $update(&mut self, right: R) {
                *self = rebound(*self, $build(BinaryOp::$op, *self, right));
            }
        }
    )*};
}

operators!(Sig with Sig by unsigned: Shl shl ShlAssign shl_assign Shl, Shr shr ShrAssign shr_assign Shr);
operators!(Signed with Sig by signed_shift:
    Shl shl ShlAssign shl_assign Shl, Shr shr ShrAssign shr_assign SignedShr);

/// What the two number types have in common.
macro_rules! numbers {
    ($type:ident by $build:ident, $less:ident, $at_most:ident) => {
        operators!($type with $type by $build:
            Add add AddAssign add_assign Add, Sub sub SubAssign sub_assign Sub,
            Mul mul MulAssign mul_assign Mul, Div div DivAssign div_assign Div,
            Rem rem RemAssign rem_assign Rem, BitAnd bitand BitAndAssign bitand_assign And,
            BitOr bitor BitOrAssign bitor_assign Or, BitXor bitxor BitXorAssign bitxor_assign Xor);

        impl ops::Not for $type {
            type Output = $type;
            #[track_caller]
            fn not(self) -> $type {
                Self::from_bits(self.to_bits().derive(self.width(), Op::Not))
            }
        }

        impl ops::Neg for $type {
            type Output = $type;
            #[track_caller]
            fn neg(self) -> $type {
                matching(self, 0) - self
            }
        }

        impl $type {
            /// Whether the two are equal.
            #[track_caller]
            pub fn eq(self, other: impl Operand<$type>) -> Sig {
                node(BinaryOp::Eq, self.to_bits(), matching(self, other).to_bits())
            }

            /// Whether the two differ.
            #[track_caller]
            pub fn ne(self, other: impl Operand<$type>) -> Sig {
                node(BinaryOp::Ne, self.to_bits(), matching(self, other).to_bits())
            }

            /// Whether this is below `other`.
            #[track_caller]
            pub fn lt(self, other: impl Operand<$type>) -> Sig {
                node(BinaryOp::$less, self.to_bits(), matching(self, other).to_bits())
            }

            /// Whether this is at most `other`.
            #[track_caller]
            pub fn le(self, other: impl Operand<$type>) -> Sig {
                $at_most(self, matching(self, other))
            }

            /// Whether this is above `other`.
            #[track_caller]
            pub fn gt(self, other: impl Operand<$type>) -> Sig {
                matching(self, other).lt(self)
            }

            /// Whether this is at least `other`.
            #[track_caller]
            pub fn ge(self, other: impl Operand<$type>) -> Sig {
                matching(self, other).le(self)
            }

            /// The smaller of the two.
            #[track_caller]
            pub fn min(self, other: impl Operand<$type>) -> $type {
                let other = matching(self, other);
                self.lt(other).mux(self, other)
            }

            /// The larger of the two.
            #[track_caller]
            pub fn max(self, other: impl Operand<$type>) -> $type {
                let other = matching(self, other);
                self.lt(other).mux(other, self)
            }

            /// The exact sum, one bit wider than the wider operand.
            #[track_caller]
            pub fn widening_add(self, other: impl Operand<$type>) -> $type {
                let other = other.given().natural(Location::caller());
                let width = self.width().max(other.width()) + 1;
                self.extend(width) + other.extend(width)
            }

            /// The exact difference, signed, and one bit wider than the wider operand.
            #[track_caller]
            pub fn widening_sub(self, other: impl Operand<$type>) -> Signed {
                let other = other.given().natural(Location::caller());
                let width = self.width().max(other.width()) + 1;
                Signed((self.extend(width) - other.extend(width)).to_bits())
            }

            /// The exact product, as wide as both operands together.
            #[track_caller]
            pub fn widening_mul(self, other: impl Operand<$type>) -> $type {
                let other = other.given().natural(Location::caller());
                let width = self.width() + other.width();
                self.extend(width) * other.extend(width)
            }
        }
    };
}

numbers!(Sig by unsigned, Lt, at_most);
numbers!(Signed by signed, SignedLt, signed_at_most);
