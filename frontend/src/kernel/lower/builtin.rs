//! The functions of LLVM, OpenCL and C that a kernel may call without defining them.

use super::choices::Choice;
use super::conversions::Conversion;
use super::geometry::Geometric;
use super::math::Math;
use super::vector_memory::{GroupCopy, VectorAccess};
use crate::kernel::graph::{Binary, LockNumbers, Op, Query, Shared};

/// Whose function a symbol names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Llvm,
    C,
    OpenCl,
}

#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    /// It changes no result, where work-items and accesses keep their order.
    NoEffect,
    /// It gives back its first argument.
    Identity,
    Constant(u64),
    Barrier,
    Fence,
    /// It takes or releases the lock whose number it is given.
    Lock(fn(LockNumbers) -> Shared),
    Copy {
        may_overlap: bool,
    },
    Fill,
    WorkItem(Query),
    Atomic(Update),
    Convert(Op),
    Integers {
        function: OfIntegers,
        signed: bool,
    },
    Floats(OfFloats),
    /// A test of floats, which is 1 if it holds, but -1 in a vector.
    Relation(OfFloats),
    Math(Math),
    Geometric(Geometric),
    Conversion(Conversion),
    Choice(Choice),
    VectorAccess(VectorAccess),
    GroupCopy(GroupCopy),
    ComplexProduct,
    /// Of all the numbers in a vector.
    Reduce {
        function: OfIntegers,
        signed: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum OfIntegers {
    Plain(Binary),
    Saturated(Binary),
    /// A struct of the wrapped result, and whether it overflowed.
    Checked(Binary),
    Min,
    Max,
    Clamp,
    Abs,
    /// The magnitude of the difference.
    Distance,
    Mean {
        rounds_up: bool,
    },
    MultiplyAdd,
    /// The upper half of the product.
    HighProduct,
    HighMultiplyAdd,
    SaturatedMultiplyAdd,
    /// The first above the second.
    Concatenate,
    /// -1, 0 or 1.
    Order,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    Rotate,
    Funnel {
        is_left: bool,
    },
    Reverse {
        unit: u32,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum OfFloats {
    Plain(Op),
    SquareRoot,
    Reciprocal,
    ReciprocalRoot,
    MultiplyAdd,
    Canonical,
    Abs,
    CopySign,
    Min,
    Max,
    Minimum { keeps_nan: bool },
    Maximum { keeps_nan: bool },
    Clamp,
    IsNan,
    IsInfinite,
    IsFinite,
    IsNormal,
    HasSign,
    IsOfClass,
    Round(Rounding),
    RoundToInteger(Rounding),
}

impl OfFloats {
    pub(crate) fn gives_float(self) -> bool {
        use OfFloats::*;
        let is_test =
            matches!(self, IsNan | IsInfinite | IsFinite | IsNormal | HasSign | IsOfClass);
        !is_test && !matches!(self, Plain(Op::FloatCompare(_)) | RoundToInteger(_))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Inwards,
    Down,
    Up,
    HalfOutwards,
    HalfToEven,
}

/// What an atomic operation makes of the number in memory.
#[derive(Clone, Copy)]
pub(crate) enum Update {
    Integers { function: OfIntegers, signed: bool },
    Floats(OfFloats),
    Step(Binary),
    Nand,
    Exchange,
    CompareExchange,
}
