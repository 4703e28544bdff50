//! The names of OpenCL's built-in functions.

use super::builtin::{Builtin, Dialect, OfFloats, OfIntegers, Update};
use super::choices::Choice;
use super::conversions::{Class, Conversion, Mode};
use super::geometry::Geometric;
use super::instructions::float_relation;
use super::math::Math;
use super::symbols::of_math;
use super::vector_memory::{GroupCopy, VectorAccess};
use crate::kernel::graph::{Binary, Float, Op, Query};

/// What has a `native_` and a `half_` form. Each is the plain function here.
const QUICK: [&str; 12] =
    ["cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"];

/// A parameter's type, or what it points to.
#[derive(Clone, Copy)]
pub(crate) struct Spelled {
    pub class: Class,
    /// Of each number.
    pub bits: u32,
    pub lanes: Option<u32>,
}

impl Spelled {
    /// The first of the types that a symbol ends in, such as `PU3AS1KDv4_f`.
    fn first_of(types: &str) -> Option<Self> {
        let mut rest = types.strip_prefix('P').unwrap_or(types);
        while let Some(qualifier) = rest.strip_prefix('U') {
            let (_, after) = counted_word(qualifier)?;
            rest = after;
        }
        rest = rest.trim_start_matches(['r', 'V', 'K']);
        let mut lanes = None;
        if let Some((count, element)) = rest.strip_prefix("Dv").and_then(|it| it.split_once('_')) {
            lanes = Some(count.parse().ok()?);
            rest = element;
        }
        let signed = Class::Integer { signed: true };
        let unsigned = Class::Integer { signed: false };
        let (class, bits) = match rest.as_bytes() {
            [b'D', b'h', ..] => (Class::Float, 16),
            [b'f', ..] => (Class::Float, 32),
            [b'd', ..] => (Class::Float, 64),
            [b'c' | b'a', ..] => (signed, 8),
            [b's', ..] => (signed, 16),
            [b'i', ..] => (signed, 32),
            [b'l' | b'x', ..] => (signed, 64),
            [b'h', ..] => (unsigned, 8),
            [b't', ..] => (unsigned, 16),
            [b'j', ..] => (unsigned, 32),
            [b'm' | b'y', ..] => (unsigned, 64),
            _ => return None,
        };
        Some(Self { class, bits, lanes })
    }
}

/// A word that follows its length, and what follows the word.
pub(super) fn counted_word(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.split_at_checked(text[..text.len() - rest.len()].parse().ok()?)
}

pub(super) fn of_opencl(name: &str, types: &str) -> Option<Builtin> {
    if let Some(query) = Query::named(name) {
        return Some(Builtin::WorkItem(query));
    }
    let first = Spelled::first_of(types);
    Some(match name {
        "prefetch" => Builtin::NoEffect,
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => Builtin::Fence,
        "barrier" | "work_group_barrier" | "wait_group_events" => Builtin::Barrier,
        "async_work_group_copy" | "async_work_group_strided_copy" => {
            Builtin::GroupCopy(GroupCopy { element: first? })
        }
        "select" => Builtin::Choice(Choice::Select),
        "bitselect" => Builtin::Choice(Choice::Bits),
        "shuffle" | "shuffle2" => Builtin::Choice(Choice::Shuffle),
        "any" => Builtin::Choice(Choice::Signs(Binary::Or)),
        "all" => Builtin::Choice(Choice::Signs(Binary::And)),
        "nan" => Builtin::Math(Math::Nan),
        _ if name.starts_with('v') => Builtin::VectorAccess(vector_access(name)?),
        _ => match (name.strip_prefix("convert_"), first?.class) {
            (Some(target), from) => Builtin::Conversion(conversion(target, from)?),
            (None, class) => of_class(name, class)?,
        },
    })
}

fn of_class(name: &str, class: Class) -> Option<Builtin> {
    let signed = class == Class::Integer { signed: true };
    if let Some(name) = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")) {
        return atomic(name, signed).map(Builtin::Atomic);
    }
    if class != Class::Float {
        return of_integers(name).map(|function| Builtin::Integers { function, signed });
    }
    let quick = name.strip_prefix("native_").or(name.strip_prefix("half_"));
    let name = match quick {
        Some("divide") => return Some(Builtin::Floats(OfFloats::Plain(Op::Float(Float::Divide)))),
        Some("recip") => return Some(Builtin::Floats(OfFloats::Reciprocal)),
        Some(plain) if QUICK.contains(&plain) => plain,
        _ => name,
    };
    (of_floats(name).map(Builtin::Floats))
        .or_else(|| relation(name).map(Builtin::Relation))
        .or_else(|| geometric(name).map(Builtin::Geometric))
        .or_else(|| Math::named(name, Dialect::OpenCl).map(Builtin::Math))
}

fn of_floats(name: &str) -> Option<OfFloats> {
    use OfFloats::*;
    Some(match name {
        "rsqrt" => ReciprocalRoot,
        "mad" => MultiplyAdd,
        "min" => Min,
        "max" => Max,
        "clamp" => Clamp,
        _ => return of_math(name),
    })
}

fn relation(name: &str) -> Option<OfFloats> {
    let compares = |relation| float_relation(relation).map(OfFloats::Plain);
    match name {
        "isequal" => compares("oeq"),
        "isnotequal" => compares("une"),
        "isgreater" => compares("ogt"),
        "isgreaterequal" => compares("oge"),
        "isless" => compares("olt"),
        "islessequal" => compares("ole"),
        "islessgreater" => compares("one"),
        "isordered" => compares("ord"),
        "isunordered" => compares("uno"),
        "isnan" => Some(OfFloats::IsNan),
        "isinf" => Some(OfFloats::IsInfinite),
        "isfinite" => Some(OfFloats::IsFinite),
        "isnormal" => Some(OfFloats::IsNormal),
        "signbit" => Some(OfFloats::HasSign),
        _ => None,
    }
}

fn geometric(name: &str) -> Option<Geometric> {
    Some(match name {
        "dot" => Geometric::Dot,
        "cross" => Geometric::Cross,
        "length" | "fast_length" => Geometric::Length,
        "distance" | "fast_distance" => Geometric::Distance,
        "normalize" | "fast_normalize" => Geometric::Normalize,
        _ => return None,
    })
}

fn of_integers(name: &str) -> Option<OfIntegers> {
    use OfIntegers::*;
    Some(match name {
        "min" => Min,
        "max" => Max,
        "clamp" => Clamp,
        "abs" => Abs,
        "abs_diff" => Distance,
        "hadd" | "rhadd" => Mean { rounds_up: name == "rhadd" },
        "mul24" => Plain(Binary::Multiply),
        "mad24" => MultiplyAdd,
        "mul_hi" => HighProduct,
        "mad_hi" => HighMultiplyAdd,
        "mad_sat" => SaturatedMultiplyAdd,
        "add_sat" => Saturated(Binary::Add),
        "sub_sat" => Saturated(Binary::Subtract),
        "popcount" => CountOnes,
        "clz" => LeadingZeros,
        "rotate" => Rotate,
        "upsample" => Concatenate,
        _ => return None,
    })
}

fn atomic(name: &str, signed: bool) -> Option<Update> {
    match name {
        "inc" => Some(Update::Step(Binary::Add)),
        "dec" => Some(Update::Step(Binary::Subtract)),
        "cmpxchg" => Some(Update::CompareExchange),
        "min" | "max" => Some(Update::Integers { function: of_integers(name)?, signed }),
        "add" | "sub" | "and" | "or" | "xor" | "xchg" => Update::of_llvm(name),
        _ => None,
    }
}

fn without_mode(name: &str) -> (&str, Option<Mode>) {
    match name.rsplit_once('_') {
        Some((stem, "rte")) => (stem, Some(Mode::Nearest)),
        Some((stem, "rtz")) => (stem, Some(Mode::Inwards)),
        Some((stem, "rtp")) => (stem, Some(Mode::Up)),
        Some((stem, "rtn")) => (stem, Some(Mode::Down)),
        _ => (name, None),
    }
}

/// The operands' types give the count too.
fn without_count(name: &str) -> &str {
    ["2", "3", "4", "8", "16"].iter().find_map(|count| name.strip_suffix(count)).unwrap_or(name)
}

/// `target` is such as `float` or `uchar4_sat_rte`.
fn conversion(target: &str, from: Class) -> Option<Conversion> {
    let (target, mode) = without_mode(target);
    let saturated = target.strip_suffix("_sat");
    let to = match without_count(saturated.unwrap_or(target)) {
        "char" | "short" | "int" | "long" => Class::Integer { signed: true },
        "uchar" | "ushort" | "uint" | "ulong" => Class::Integer { signed: false },
        "float" | "double" if saturated.is_none() => Class::Float,
        _ => return None,
    };
    Some(Conversion { from, to, saturates: saturated.is_some(), mode })
}

fn vector_access(name: &str) -> Option<VectorAccess> {
    let (name, mode) = without_mode(name);
    let stem = without_count(name);
    let is_known = match stem {
        "vload" | "vstore" | "vload_half" | "vloada_half" => mode.is_none(),
        _ => matches!(stem, "vstore_half" | "vstorea_half"),
    };
    is_known.then_some(VectorAccess {
        halves: stem.ends_with("half").then_some(mode.unwrap_or(Mode::Nearest)),
        is_aligned: stem.ends_with("a_half"),
    })
}
