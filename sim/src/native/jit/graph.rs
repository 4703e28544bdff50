//! Logic as operations on 64-bit words, in which equal operations are one.

use gatesmith_dsl::netlist::BinaryOp;
use rustc_hash::FxHashMap;

use super::lanes::Lanes;
use super::layout::Cell;

/// The result of an operation. It comes after its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Word(u32);

impl Word {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Const(u64),
    Load(Cell),
    Binary(Binary, Word, Word),
    /// The second unless the first is zero, and then the third.
    Mux(Word, Word, Word),
    CountOnes(Word),
    /// At an address within the RAM's depth.
    Read(RamColumn, Word),
    /// The [`Call`] of this number, which has no value of its own.
    Call(u32),
    /// What a call leaves in a cell.
    Result(Word, Cell),
    /// One of the [`Flags`](super::activity::Flags).
    Flag(u32),
    // The rest give vectors, as a load and a mux can too.
    Constants(List),
    Gather(List),
    Splat(Word),
    /// A comparison gives lanes of all ones. A shift's amount is one word for all lanes.
    Lanewise(Binary, Word, Word),
    /// The second in the lanes where the first is all ones, and the third where it is zero.
    Blend(Word, Word, Word),
}

/// A word for each lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct List(u32);

/// All are unsigned, and wrap. A shift's amount is below 64, and a divisor of 0 counts as 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    And,
    /// `a & !b`.
    AndNot,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// The upper word of the product.
    MulHigh,
    Div,
    Rem,
    Shl,
    Shr,
    Eq,
    Lt,
}

/// One of the 64-bit words that a RAM has at each address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RamColumn {
    pub ram: u32,
    pub column: u32,
}

/// A product, quotient or remainder that is too wide to write out.
pub(super) struct Call {
    pub op: BinaryOp,
    pub width: u32,
    /// The words of one, then those of the other.
    pub operands: Vec<Word>,
    /// The offset of room for the operands and then the result.
    pub scratch: u32,
}

struct Node {
    op: Op,
    /// The bits that can be set.
    mask: u64,
    /// The most operations between it and a leaf.
    depth: u32,
    is_vector: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    known: FxHashMap<Op, Word>,
    lists: Vec<Lanes>,
    pub calls: Vec<Call>,
}

impl Binary {
    pub(super) fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Self::Div => a / b.max(1),
            Self::Rem => a % b.max(1),
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => a.wrapping_shr(b as u32),
            Self::Eq => (a == b).into(),
            Self::Lt => (a < b).into(),
        }
    }

    pub(super) fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, And | Or | Xor | Add | Mul | MulHigh | Eq)
    }
}

impl Graph {
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn words(
        &self,
    ) -> impl DoubleEndedIterator<Item = Word> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(Word)
    }

    pub(super) fn op(&self, word: Word) -> Op {
        self.nodes[word.index()].op
    }

    /// The bits that can be set, which is also the most that it can be.
    pub(super) fn mask(&self, word: Word) -> u64 {
        self.nodes[word.index()].mask
    }

    pub(super) fn depth(&self, word: Word) -> u32 {
        self.nodes[word.index()].depth
    }

    pub(super) fn is_bit(&self, word: Word) -> bool {
        self.mask(word) <= 1
    }

    pub(super) fn value(&self, word: Word) -> Option<u64> {
        if let Op::Const(value) = self.op(word) { Some(value) } else { None }
    }

    /// Whether it is a constant or a cell, or a field or test of one. That is had anew at each use,
    /// which is cheaper than to keep it.
    pub(super) fn is_leaf(&self, word: Word) -> bool {
        let is_cell = |word: Word| matches!(self.op(word), Op::Load(_));
        let is_shifted_cell =
            |word: Word| matches!(self.by_constant(word), Some((Binary::Shr, a, _)) if is_cell(a));
        match self.by_constant(word) {
            Some((Binary::And, a, _)) => is_cell(a) || is_shifted_cell(a),
            Some((Binary::Shr | Binary::Eq, a, _)) => is_cell(a),
            _ => {
                matches!(self.op(word), Op::Const(_) | Op::Load(_) | Op::Flag(_) | Op::Constants(_))
            }
        }
    }

    /// The operation, operand and constant of a word that has those.
    pub(super) fn by_constant(&self, word: Word) -> Option<(Binary, Word, u64)> {
        let Op::Binary(op, a, b) = self.op(word) else { return None };
        Some((op, a, self.value(b)?))
    }

    pub(super) fn for_each_operand(&self, word: Word, mut visit: impl FnMut(Word)) {
        match self.op(word) {
            Op::Const(_) | Op::Load(_) | Op::Flag(_) | Op::Constants(_) => {}
            Op::Gather(list) => self.lanes(list).into_iter().for_each(visit),
            Op::CountOnes(a) | Op::Read(_, a) | Op::Result(a, _) | Op::Splat(a) => visit(a),
            Op::Binary(_, a, b) | Op::Lanewise(_, a, b) => [a, b].into_iter().for_each(visit),
            Op::Mux(a, b, c) | Op::Blend(a, b, c) => [a, b, c].into_iter().for_each(visit),
            Op::Call(call) => self.calls[call as usize].operands.iter().copied().for_each(visit),
        }
    }

    /// Adds `op` as it is. Only the bits of `mask` can be set in its result.
    pub(super) fn add(&mut self, op: Op, mask: u64) -> Word {
        let op = if mask == 0 { Op::Const(0) } else { op };
        let word = Word(self.nodes.len() as u32);
        let known = *self.known.entry(op).or_insert(word);
        if known == word {
            self.nodes.push(Node { op, mask, depth: 0, is_vector: false });
            let mut depth = 0;
            self.for_each_operand(word, |operand| depth = depth.max(self.depth(operand) + 1));
            self.nodes[word.index()].depth = depth;
        }
        known
    }

    pub(super) fn vector(&mut self, op: Op) -> Word {
        let word = self.add(op, u64::MAX);
        self.nodes[word.index()].is_vector = true;
        word
    }

    pub(super) fn list(&mut self, lanes: Lanes) -> List {
        self.lists.push(lanes);
        List(self.lists.len() as u32 - 1)
    }

    pub(super) fn lanes(&self, list: List) -> Lanes {
        self.lists[list.0 as usize]
    }

    pub(super) fn is_vector(&self, word: Word) -> bool {
        self.nodes[word.index()].is_vector
    }

    pub(super) fn constant(&mut self, value: u64) -> Word {
        self.add(Op::Const(value), value)
    }
}
