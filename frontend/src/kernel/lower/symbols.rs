//! Which builtin a symbol names. A name is matched whole, and whatever is not here is refused.

use super::builtin::{Builtin, Dialect, OfFloats, OfIntegers, Rounding, Update};
use super::instructions::{conversion, float_relation, two_operand};
use super::math::Math;
use super::opencl::{counted_word, of_opencl};
use crate::kernel::graph::{Binary, Op, Query, Shared};

/// A function that the file calls and does not define.
pub(crate) struct Callee<'a> {
    /// Without the types that its symbol spells out.
    pub name: &'a str,
    pub builtin: Option<Builtin>,
    pub dialect: Dialect,
}

impl<'a> Callee<'a> {
    /// `relation` is the one that a constrained comparison is given.
    pub(crate) fn of(symbol: &'a str, relation: Option<&str>) -> Self {
        if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
            let name = without_types(intrinsic);
            let constrained = name.strip_prefix("experimental.constrained.");
            let builtin = match constrained {
                Some(name) => of_strict(name, relation),
                None => of_llvm(name),
            };
            return Self { name: constrained.unwrap_or(name), builtin, dialect: Dialect::Llvm };
        }
        match symbol.strip_prefix("_Z").and_then(counted_word) {
            Some((name, types)) => {
                Self { name, builtin: of_opencl(name, types), dialect: Dialect::OpenCl }
            }
            // That is what clang makes of a `memcmp` that is compared with 0.
            None if symbol == "bcmp" => Self { name: "memcmp", builtin: None, dialect: Dialect::C },
            None => Self { name: symbol, builtin: of_c(symbol), dialect: Dialect::C },
        }
    }
}

/// `ctpop` of `ctpop.i32`, and `memset` of `memset.p0.i64`.
fn without_types(name: &str) -> &str {
    let is_type = |at: &usize| {
        matches!(name.as_bytes()[at + 1..], [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    };
    &name[..name.match_indices('.').map(|(at, _)| at).find(is_type).unwrap_or(name.len())]
}

fn of_llvm(name: &str) -> Option<Builtin> {
    use OfIntegers::*;
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        return match (two_operand(name), of_llvm(name)) {
            (Some(Op::Binary(op)), _) => {
                Some(Builtin::Reduce { function: Plain(op), signed: false })
            }
            (_, Some(Builtin::Integers { function, signed })) => {
                Some(Builtin::Reduce { function, signed })
            }
            _ => None,
        };
    }
    let signed = name.starts_with('s') || name == "abs";
    let integers = |function| Builtin::Integers { function, signed };
    Some(match name {
        "assume"
        | "donothing"
        | "sideeffect"
        | "fake.use"
        | "prefetch"
        | "var.annotation"
        | "codeview.annotation"
        | "lifetime.start"
        | "lifetime.end"
        | "invariant.start"
        | "invariant.end"
        | "experimental.noalias.scope.decl"
        | "stacksave"
        | "stackrestore" => Builtin::NoEffect,
        "expect"
        | "expect.with.probability"
        | "annotation"
        | "ptr.annotation"
        | "ssa.copy"
        | "arithmetic.fence"
        | "threadlocal.address"
        | "launder.invariant.group"
        | "strip.invariant.group" => Builtin::Identity,
        // To the nearest, which nothing can change.
        "get.rounding" | "flt.rounds" => Builtin::Constant(1),
        "memcpy" | "memcpy.inline" => Builtin::Copy { may_overlap: false },
        "memmove" => Builtin::Copy { may_overlap: true },
        "memset" | "memset.inline" => Builtin::Fill,
        "fptosi.sat" => Builtin::Convert(Op::ToInteger { signed: true }),
        "fptoui.sat" => Builtin::Convert(Op::ToInteger { signed: false }),
        "sadd.sat" | "uadd.sat" => integers(Saturated(Binary::Add)),
        "ssub.sat" | "usub.sat" => integers(Saturated(Binary::Subtract)),
        "sshl.sat" | "ushl.sat" => integers(Saturated(Binary::ShiftLeft)),
        "sadd.with.overflow" | "uadd.with.overflow" => integers(Checked(Binary::Add)),
        "ssub.with.overflow" | "usub.with.overflow" => integers(Checked(Binary::Subtract)),
        "smul.with.overflow" | "umul.with.overflow" => integers(Checked(Binary::Multiply)),
        "smin" | "umin" => integers(Min),
        "smax" | "umax" => integers(Max),
        "scmp" | "ucmp" => integers(Order),
        "abs" => integers(Abs),
        "ctpop" => integers(CountOnes),
        "ctlz" => integers(LeadingZeros),
        "cttz" => integers(TrailingZeros),
        "fshl" | "fshr" => integers(Funnel { is_left: name == "fshl" }),
        "bswap" => integers(Reverse { unit: 8 }),
        "bitreverse" => integers(Reverse { unit: 1 }),
        "minnum" => Builtin::Floats(OfFloats::Min),
        "maxnum" => Builtin::Floats(OfFloats::Max),
        "minimum" | "minimumnum" => {
            Builtin::Floats(OfFloats::Minimum { keeps_nan: name == "minimum" })
        }
        "maximum" | "maximumnum" => {
            Builtin::Floats(OfFloats::Maximum { keeps_nan: name == "maximum" })
        }
        "fmuladd" => Builtin::Floats(OfFloats::MultiplyAdd),
        "canonicalize" => Builtin::Floats(OfFloats::Canonical),
        "is.fpclass" => Builtin::Floats(OfFloats::IsOfClass),
        _ => of_floats(name, Dialect::Llvm)?,
    })
}

/// What follows `llvm.experimental.constrained.`. No exception can be seen, so each is the plain one.
fn of_strict(name: &str, relation: Option<&str>) -> Option<Builtin> {
    match name {
        "fcmp" | "fcmps" => Some(Builtin::Floats(OfFloats::Plain(float_relation(relation?)?))),
        "fadd" | "fsub" | "fmul" | "fdiv" => {
            Some(Builtin::Floats(OfFloats::Plain(two_operand(name)?)))
        }
        "sitofp" | "uitofp" | "fptosi" | "fptoui" | "fpext" | "fptrunc" => {
            conversion(name).map(Builtin::Convert)
        }
        "frem" => of_llvm("fmod"),
        _ => {
            of_llvm(name).filter(|builtin| matches!(builtin, Builtin::Floats(_) | Builtin::Math(_)))
        }
    }
}

fn of_floats(name: &str, dialect: Dialect) -> Option<Builtin> {
    of_math(name).map(Builtin::Floats).or(Math::named(name, dialect).map(Builtin::Math))
}

/// The names that all three share.
pub(super) fn of_math(name: &str) -> Option<OfFloats> {
    use {OfFloats::*, Rounding::*};
    Some(match name {
        "sqrt" => SquareRoot,
        "fabs" => Abs,
        "copysign" => CopySign,
        "fmin" => Min,
        "fmax" => Max,
        "trunc" => Round(Inwards),
        "floor" => Round(Down),
        "ceil" => Round(Up),
        "round" => Round(HalfOutwards),
        "rint" | "nearbyint" | "roundeven" => Round(HalfToEven),
        "lround" | "llround" => RoundToInteger(HalfOutwards),
        "lrint" | "llrint" => RoundToInteger(HalfToEven),
        _ => return None,
    })
}

fn of_c(name: &str) -> Option<Builtin> {
    match name {
        "memcpy" | "memmove" | "memset" => of_llvm(name),
        "__mulsc3" | "__muldc3" => Some(Builtin::ComplexProduct),
        "abs" | "labs" | "llabs" | "imaxabs" => of_llvm("abs"),
        "gatesmith_lock" => Some(Builtin::Lock(Shared::Lock)),
        "gatesmith_unlock" => Some(Builtin::Lock(Shared::Unlock)),
        "lgammaf_r" => of_floats("lgamma_r", Dialect::C),
        // Some names end in an `f` of their own.
        _ => (of_floats(name, Dialect::C))
            .or_else(|| of_floats(name.strip_suffix('f')?, Dialect::C))
            .or(Query::named(name).map(Builtin::WorkItem)),
    }
}

impl Update {
    /// The operation of an `atomicrmw`.
    pub(crate) fn of_llvm(name: &str) -> Option<Self> {
        let integers = |function| Self::Integers { function, signed: !name.starts_with('u') };
        Some(match name {
            "xchg" => Self::Exchange,
            "nand" => Self::Nand,
            "min" | "umin" => integers(OfIntegers::Min),
            "max" | "umax" => integers(OfIntegers::Max),
            "fmin" | "fmax" => Self::Floats(of_math(name)?),
            _ => match two_operand(name)? {
                Op::Binary(op) => integers(OfIntegers::Plain(op)),
                op => Self::Floats(OfFloats::Plain(op)),
            },
        })
    }
}
