//! What the compute units of a kernel do to buffers and locks that they share.

use super::signed;

/// Its inputs are an enable, and then an access's address and any operands, or a lock's number.
/// Tokens may follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shared {
    Load,
    Store,
    /// It gives the number that it found.
    Update(Atomic),
    /// It only takes its turn.
    Fence,
    Lock(LockNumbers),
    Unlock(LockNumbers),
}

/// Those that a lock's number may be, which lowering leaves open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LockNumbers {
    pub first: u32,
    pub last: u32,
}

/// What the memory can do to a word in one go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Atomic {
    Exchange,
    /// Its second operand is what it expects.
    CompareExchange,
    Add,
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    And,
    Or,
    Xor,
}

/// What a load or a store of a lowered kernel is to other units.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Its buffer is shared because of other accesses.
    Plain,
    /// It is `volatile`, or an atomic load or store.
    Volatile,
    /// The load of an atomic operation. If the memory can do that, it has the operands as inputs too.
    Fetch(Option<Atomic>),
    /// The store of one.
    WriteBack,
}

impl Shared {
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Update(_))
    }
}

impl Atomic {
    pub const BITS: u32 = 32;

    pub(crate) fn apply(self, old: u64, operand: u64, expected: u64) -> u64 {
        let rank = |is_signed: bool| {
            move |&bits: &u64| if is_signed { signed(bits, Self::BITS) } else { bits as i64 }
        };
        match self {
            Self::CompareExchange if old != expected => old,
            Self::Exchange | Self::CompareExchange => operand,
            Self::Add => old + operand,
            Self::Min { signed } => std::cmp::min_by_key(old, operand, rank(signed)),
            Self::Max { signed } => std::cmp::max_by_key(old, operand, rank(signed)),
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
        }
    }
}
