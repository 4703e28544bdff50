//! The numbers that an expression can be, as far as its form plainly shows.

use crate::loops::{Bounds, Opcode};

/// From `low` to `high`, with both. They hold any number of any of C's types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl From<Bounds> for Range {
    /// In a loop that never runs the bounds may cross, and any range is right.
    fn from(bounds: Bounds) -> Self {
        Self { low: bounds.low.into(), high: bounds.high.max(bounds.low).into() }
    }
}

impl Range {
    pub(crate) const TRUTH: Self = Self { low: 0, high: 1 };
    pub(crate) const SHIFT_COUNTS: Self = Self { low: 0, high: 31 };

    pub(crate) fn only(number: i128) -> Self {
        Self { low: number, high: number }
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    /// For a function that has its extremes at the corners.
    fn corners(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let along = |left| {
            Self::only(function(left, other.low)).union(Self::only(function(left, other.high)))
        };
        along(self.low).union(along(self.high))
    }

    /// The results of a signed opcode on numbers that do not wrap, if anything is known of them.
    pub(crate) fn of(opcode: Opcode, left: Self, right: Self) -> Option<Self> {
        let is_count = right.is_within(Self::SHIFT_COUNTS);
        Some(match opcode {
            Opcode::Add => left.corners(right, |a, b| a + b),
            Opcode::Subtract => left.corners(right, |a, b| a - b),
            Opcode::Multiply => left.corners(right, i128::saturating_mul),
            Opcode::Min => left.corners(right, i128::min),
            Opcode::Max => left.corners(right, i128::max),
            Opcode::ShiftLeft if is_count => left.corners(right, |a, b| a << b),
            Opcode::ShiftRight if is_count => left.corners(right, |a, b| a >> b),
            Opcode::ShiftRight => left.union(Self::only(0)),
            Opcode::Divide if right.low > 0 => left.corners(right, |a, b| a / b),
            Opcode::Divide if right.low == 0 => left.union(Self::only(0)),
            Opcode::Divide => Self { low: -left.magnitude(), high: left.magnitude() },
            Opcode::Remainder => {
                let most = (right.magnitude() - 1).max(0);
                Self { low: left.low.clamp(-most, 0), high: left.high.clamp(0, most) }
            }
            Opcode::And => {
                let masks = [left, right].into_iter().filter(|side| side.low >= 0);
                Self { low: 0, high: masks.map(|mask| mask.high).min()? }
            }
            Opcode::Or | Opcode::Xor if left.low >= 0 && right.low >= 0 => {
                let bits = i128::BITS - (left.high | right.high).leading_zeros();
                Self { low: 0, high: (1 << bits) - 1 }
            }
            _ if opcode.is_comparison() => Self::TRUTH,
            _ => return None,
        })
    }
}
