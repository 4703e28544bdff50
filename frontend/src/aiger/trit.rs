//! Three-valued logic.

use std::ops::{BitAnd, Not};

use Trit::{One, X, Zero};

/// A bit that may be unknown.
///
/// `&` and `!` follow Verilog: 0 and x is 0, while 1 and x, and not x, are x.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trit {
    /// False.
    Zero,
    /// True.
    One,
    /// Unknown.
    X,
}

impl Trit {
    /// Its value, unless that is unknown.
    pub fn known(self) -> Option<bool> {
        (self != X).then_some(self == One)
    }

    /// `0`, `1` or `x`.
    pub fn to_char(self) -> char {
        ['0', '1', 'x'][self as usize]
    }

    /// A letter for each.
    #[doc(hidden)]
    pub fn text(trits: &[Self]) -> String {
        trits.iter().map(|trit| trit.to_char()).collect()
    }
}

impl From<bool> for Trit {
    fn from(bit: bool) -> Self {
        if bit { One } else { Zero }
    }
}

// Tables rather than `match`, since a circuit's values defeat branch prediction.

impl Not for Trit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        const NOT: &[Trit; 3] = &[One, Zero, X];
        NOT[self as usize]
    }
}

impl BitAnd for Trit {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        const AND: &[[Trit; 3]; 3] = &[[Zero, Zero, Zero], [Zero, One, X], [Zero, X, X]];
        AND[self as usize][other as usize]
    }
}
