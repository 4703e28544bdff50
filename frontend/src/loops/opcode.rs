//! What an operation computes.

use super::Operator;

/// An operation on 32-bit words that wrap. A comparison gives 0 or 1, and a shift takes the low
/// five bits of its count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Opcode {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Copies the sign.
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    Less,
    LessUnsigned,
    AtLeast,
    AtLeastUnsigned,
    Min,
    MinUnsigned,
    Max,
    MaxUnsigned,
    /// The left operand if the operation's condition is 1, and the right one if it is 0.
    Select,
    /// The left operand. It stops the run unless that is from 0 to below the right one, a constant.
    Subscript,
}

impl Opcode {
    /// The operator that it counts as in planning.
    pub fn operator(self) -> Operator {
        match self {
            Self::Multiply => Operator::Multiply,
            Self::Divide | Self::DivideUnsigned | Self::Remainder | Self::RemainderUnsigned => {
                Operator::Divide
            }
            Self::Subtract => Operator::Subtract,
            _ => Operator::Add,
        }
    }

    /// Whether it differs from another only in taking its operands to have no sign.
    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Self::DivideUnsigned
                | Self::RemainderUnsigned
                | Self::ShiftRightUnsigned
                | Self::LessUnsigned
                | Self::AtLeastUnsigned
                | Self::MinUnsigned
                | Self::MaxUnsigned
        )
    }

    /// The same for operands that have no sign.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Divide => Self::DivideUnsigned,
            Self::Remainder => Self::RemainderUnsigned,
            Self::ShiftRight => Self::ShiftRightUnsigned,
            Self::Less => Self::LessUnsigned,
            Self::AtLeast => Self::AtLeastUnsigned,
            Self::Min => Self::MinUnsigned,
            Self::Max => Self::MaxUnsigned,
            other => other,
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self.unsigned(), Self::ShiftLeft | Self::ShiftRightUnsigned)
    }

    pub fn is_comparison(self) -> bool {
        matches!(
            self.unsigned(),
            Self::Equal | Self::NotEqual | Self::LessUnsigned | Self::AtLeastUnsigned
        )
    }

    /// Nothing for a division by zero or a bad subscript, or for `Select`, which needs a condition.
    pub fn apply(self, left: i32, right: i32) -> Option<i32> {
        let unsigned_left = left.cast_unsigned();
        let unsigned_right = right.cast_unsigned();
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => (right != 0).then(|| left.wrapping_div(right))?,
            Self::DivideUnsigned => unsigned_left.checked_div(unsigned_right)?.cast_signed(),
            Self::Remainder => (right != 0).then(|| left.wrapping_rem(right))?,
            Self::RemainderUnsigned => unsigned_left.checked_rem(unsigned_right)?.cast_signed(),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(unsigned_right),
            Self::ShiftRight => left.wrapping_shr(unsigned_right),
            Self::ShiftRightUnsigned => unsigned_left.wrapping_shr(unsigned_right).cast_signed(),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::LessUnsigned => (unsigned_left < unsigned_right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::AtLeastUnsigned => (unsigned_left >= unsigned_right).into(),
            Self::Min => left.min(right),
            Self::MinUnsigned => unsigned_left.min(unsigned_right).cast_signed(),
            Self::Max => left.max(right),
            Self::MaxUnsigned => unsigned_left.max(unsigned_right).cast_signed(),
            Self::Select => return None,
            Self::Subscript => (unsigned_left < unsigned_right).then_some(left)?,
        })
    }
}

impl From<Operator> for Opcode {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Multiply => Self::Multiply,
            Operator::Divide => Self::Divide,
            Operator::Add => Self::Add,
            Operator::Subtract => Self::Subtract,
        }
    }
}
