//! What a node does.

use super::{Scope, Shared, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(u64),
    Parameter(usize),
    /// The bytes in a parameter's buffer, which only a simulation knows.
    Size(usize),
    /// An answer about the work-items in a dimension. Only the host's are left after the passes.
    Item(Query, usize),
    /// Where a memory on chip starts.
    Address(usize),
    Binary(Binary),
    Compare(Compare),
    /// Of a condition, the value if it holds, and the value otherwise.
    Select,
    Resize {
        signed: bool,
    },
    CountOnes,
    LeadingZeros,
    /// Floating point is in the precision that its width tells.
    Float(Float),
    /// True if the bit for the relation is set: equal 1, greater 2, less 4, unordered 8.
    FloatCompare(u8),
    ToFloat {
        signed: bool,
    },
    ToInteger {
        signed: bool,
    },
    /// From a float to a double, or back.
    ChangePrecision,
    /// Of the number of an entry in a constant memory. Past its end are zeros.
    Lookup(usize),
    /// Of the arguments for one of [`super::Graph::functions`].
    Call(usize),
    /// Its first input in a loop's first iteration, and then its second of the iteration before.
    /// A token has no first value, and comes from the iteration before in whichever run.
    Carried(Scope),
    /// Runs a loop once, and again while its input holds. One that is skipped runs once too, with
    /// its loads and stores disabled.
    Loop(Scope),
    /// Its input as of a loop's last iteration.
    Final(Scope),
    /// Of an enable, an address and any tokens to wait for.
    Load,
    /// Of an enable, an address, the data and any tokens to wait for.
    Store,
    /// Like a load, of an offset in a memory on chip.
    Read(usize),
    /// Like a store, of an offset in a memory on chip. It has no bits, and is its own token.
    Write(usize),
    /// It goes by itself to where all compute units see it, and is done when its value comes.
    Shared(Shared),
    /// Its inputs side by side, the first lowest: the enables or the data of a [`Block`](super::Block).
    Join,
    /// One of the elements that a [`Block`](super::Block) has read.
    Lane(u32),
    /// The data of a read, where it can be handed to other units.
    Relay,
    /// Of an enable. All the work-items of a group come here before any goes on.
    Barrier,
    /// Of a condition that fails a simulation, as one of [`super::Graph::checks`] says.
    Check(usize),
    /// Of no bits: the data of a load or a read has come.
    Token,
    /// Of no bits: the memory has this store's data so far. Its input is the store or a loop around.
    Fence(Value),
    /// Of no bits, and of this write's address. A read that has it waits only while an earlier
    /// iteration is yet to write where it reads.
    Hazard(Value),
    /// A struct or a vector as one value, of its inputs. It lasts only while the graph is built.
    Group,
    /// Something that is analysed but not built.
    Unknown,
}

impl Op {
    /// Whether it touches a buffer or a memory on chip, and so has a [`Site`](super::Site).
    pub fn is_access(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Read(_) | Self::Write(_))
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Write(_))
    }

    /// Whether it is sent ahead through a channel, which gives its value.
    pub fn is_asked_for(self) -> bool {
        matches!(self, Self::Load | Self::Shared(_))
    }

    /// Whether it does more than give a value that follows from its inputs.
    pub fn has_effect(self) -> bool {
        self.is_access()
            || matches!(self, Self::Shared(_) | Self::Loop(_) | Self::Barrier | Self::Check(_))
    }
}

/// What a kernel may ask about its work-items.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Query {
    GlobalId,
    GlobalSize,
    GlobalOffset,
    LocalId,
    LocalSize,
    GroupId,
    Groups,
    /// How many the host gave. This and those below are asked of dimension 0.
    Dimensions,
    /// Whether this work-item is one of the range, since a loop runs once even over none.
    Exists,
    /// Whether it is the first of its group, in however many dimensions.
    IsFirst,
    /// The number of the compute unit, which no source can ask.
    Unit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide { signed: bool },
    Remainder { signed: bool },
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight { signed: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    Less { signed: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Float {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
}
