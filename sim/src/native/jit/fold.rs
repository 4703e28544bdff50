//! Builds the simplest words for an operation, given which bits of its operands can be set.

use super::graph::Binary::{self, *};
use super::graph::{Graph, Op, Word};
use super::regions::Condition;
use crate::words;

/// How far a field is followed into what its word was made of, which keeps folding linear.
const MOST_DESCENT: usize = 200;

/// Every bit up to the highest of `most`.
fn up_to(most: u64) -> u64 {
    u64::MAX.unbounded_shr(most.leading_zeros())
}

impl Graph {
    pub(super) fn binary(&mut self, op: Binary, a: Word, b: Word) -> Word {
        let is_swapped = match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => return self.constant(op.apply(a, b)),
            (Some(_), None) => true,
            (None, Some(_)) => false,
            (None, None) => b < a,
        };
        let (a, b) = if is_swapped && op.commutes() { (b, a) } else { (a, b) };
        let simpler = match self.value(b) {
            Some(constant) => self.fold_constant(op, a, constant),
            None => self.fold_pair(op, a, b),
        };
        simpler.unwrap_or_else(|| self.add(Op::Binary(op, a, b), self.mask_of(op, a, b)))
    }

    /// An operation whose second operand is a constant.
    pub(super) fn with(&mut self, op: Binary, a: Word, constant: u64) -> Word {
        let constant = self.constant(constant);
        self.binary(op, a, constant)
    }

    pub(super) fn not(&mut self, bit: Word) -> Word {
        self.with(Xor, bit, 1)
    }

    pub(super) fn is_not_zero(&mut self, word: Word) -> Word {
        let is_zero = self.with(Eq, word, 0);
        self.not(is_zero)
    }

    fn mask_of(&self, op: Binary, a: Word, b: Word) -> u64 {
        let is_fixed = self.value(b).is_some();
        let (a, b) = (self.mask(a), self.mask(b));
        match op {
            And => a & b,
            AndNot => a,
            Or | Xor => a | b,
            Add => up_to(a.saturating_add(b)),
            Sub => u64::MAX,
            Mul => up_to(a.saturating_mul(b)),
            MulHigh => up_to(op.apply(a, b)),
            Shl | Shr if is_fixed => op.apply(a, b),
            Shl => up_to(a.saturating_mul(1 << b.min(63))),
            Div | Rem | Shr => up_to(a),
            Eq | Lt => 1,
        }
    }

    /// The condition and the two values of a choice between constants.
    fn between_constants(&self, word: Word) -> Option<(Word, u64, u64)> {
        let Op::Mux(condition, high, low) = self.op(word) else { return None };
        Some((condition, self.value(high)?, self.value(low)?))
    }

    fn fold_constant(&mut self, op: Binary, a: Word, b: u64) -> Option<Word> {
        if let Some((condition, high, low)) = self.between_constants(a) {
            let high = self.constant(op.apply(high, b));
            let low = self.constant(op.apply(low, b));
            return Some(self.mux(condition, high, low));
        }
        let mask = self.mask(a);
        Some(match (op, self.by_constant(a)) {
            (Or | Xor | Add | Sub | Shl | Shr, _) if b == 0 => a,
            (And, _) if mask & !b == 0 => a,
            (Or, _) if mask & !b == 0 => self.constant(b),
            (AndNot, _) => self.with(And, a, !b),
            (Mul, _) if b.is_power_of_two() => self.with(Shl, a, b.ilog2().into()),
            (Div, _) if b.is_power_of_two() => self.with(Shr, a, b.ilog2().into()),
            (Rem, _) if b.is_power_of_two() => self.with(And, a, b - 1),
            (Eq, _) if b & !mask != 0 => self.constant(0),
            (Eq, _) if mask == 1 => self.with(Xor, a, b ^ 1),
            (Lt, _) if mask < b || b == 0 => self.constant((mask < b).into()),
            (Eq, Some((Xor, inner, first))) => self.with(Eq, inner, first ^ b),
            (And | Or | Xor | Add, Some((earlier, inner, first))) if earlier == op => {
                self.with(op, inner, op.apply(first, b))
            }
            (Shl | Shr, Some((earlier, inner, first))) if earlier == op && first + b < 64 => {
                self.with(op, inner, first + b)
            }
            (Shl, Some((Shr, inner, first))) if first == b => self.with(And, inner, u64::MAX << b),
            // A field that goes back to where it was.
            (Shl, Some((And, field, kept))) => match self.by_constant(field)? {
                (Shr, inner, first) if first == b => self.with(And, inner, kept << b),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn fold_pair(&mut self, op: Binary, a: Word, b: Word) -> Option<Word> {
        if let Some(simpler) = self.fold_inversions(op, a, b) {
            return Some(simpler);
        }
        match op {
            Lt if self.value(a) == Some(0) => Some(self.is_not_zero(b)),
            And | Or if a == b => Some(a),
            AndNot | Xor | Sub | Lt if a == b => Some(self.constant(0)),
            Eq if a == b => Some(self.constant(1)),
            Lt if self.value(a).is_some_and(|a| a >= self.mask(b)) => Some(self.constant(0)),
            And => self.fold_and(a, b).or_else(|| self.fold_and(b, a)),
            Or => self.fold_or(a, b),
            _ => None,
        }
    }

    /// Moves inversions of bits towards the result, since a choice by that gets them for nothing.
    fn fold_inversions(&mut self, op: Binary, a: Word, b: Word) -> Option<Word> {
        if !self.is_bit(a) || !self.is_bit(b) {
            return None;
        }
        let [(a, is_a_inverted), (b, is_b_inverted)] =
            [a, b].map(|bit| match self.by_constant(bit) {
                Some((Xor, inner, 1)) => (inner, true),
                _ => (bit, false),
            });
        let (op, a, b, is_inverted) = match (op, is_a_inverted, is_b_inverted) {
            (And, false, true) => (AndNot, a, b, false),
            (And, true, false) | (AndNot, true, true) => (AndNot, b, a, false),
            (And, true, true) | (AndNot, true, false) => (Or, a, b, true),
            (AndNot, false, true) => (And, a, b, false),
            (Or, false, true) => (AndNot, b, a, true),
            (Or, true, false) => (AndNot, a, b, true),
            (Or, true, true) => (And, a, b, true),
            (Xor, true, _) | (Xor, _, true) => (Xor, a, b, is_a_inverted != is_b_inverted),
            (Eq, ..) => (Xor, a, b, is_a_inverted == is_b_inverted),
            _ => return None,
        };
        let result = self.binary(op, a, b);
        Some(self.with(Xor, result, is_inverted.into()))
    }

    /// An AND with an inversion, or with copies of a bit.
    fn fold_and(&mut self, a: Word, b: Word) -> Option<Word> {
        let covers = |bits: u64| self.mask(a) & !bits == 0;
        match (self.by_constant(b), self.between_constants(b)) {
            (Some((Xor, inner, bits)), _) if covers(bits) => Some(self.binary(AndNot, a, inner)),
            (_, Some((condition, high, low))) if high.min(low) == 0 && covers(high | low) => {
                let zero = self.constant(0);
                let (high, low) = if low == 0 { (a, zero) } else { (zero, a) };
                Some(self.mux(condition, high, low))
            }
            _ => None,
        }
    }

    /// Two fields of one word.
    fn fold_or(&mut self, a: Word, b: Word) -> Option<Word> {
        match (self.by_constant(a)?, self.by_constant(b)?) {
            ((And, word, some), (And, other, more)) if word == other => {
                Some(self.with(And, word, some | more))
            }
            _ => None,
        }
    }

    /// The simplest way to say that a word is not zero.
    pub(super) fn test(&self, mut word: Word) -> Condition {
        let mut holds = true;
        loop {
            word = match self.by_constant(word) {
                Some((Xor, bit, 1)) if self.is_bit(bit) => bit,
                Some((Eq, inner, 0)) => inner,
                _ => return Condition { word, holds },
            };
            holds = !holds;
        }
    }

    /// As [`test`](Self::test), and a bit is tested where it lies if its mask fits in an instruction.
    pub(super) fn condition(&mut self, word: Word) -> Condition {
        let mut condition = self.test(word);
        if let Some((And, shifted, 1)) = self.by_constant(condition.word)
            && let Some((Shr, whole, by @ ..31)) = self.by_constant(shifted)
        {
            condition.word = self.with(And, whole, 1 << by);
        }
        condition
    }

    pub(super) fn mux(&mut self, condition: Word, high: Word, low: Word) -> Word {
        let Condition { word: condition, holds } = self.condition(condition);
        let (mut high, mut low) = if holds { (high, low) } else { (low, high) };
        if let Op::Mux(inner, same, _) = self.op(high)
            && inner == condition
        {
            high = same;
        }
        if let Op::Mux(inner, _, same) = self.op(low)
            && inner == condition
        {
            low = same;
        }
        match (self.value(condition), self.value(high), self.value(low)) {
            _ if high == low => high,
            (Some(0), ..) => low,
            (Some(_), ..) => high,
            (_, Some(1), Some(0)) => self.is_not_zero(condition),
            (_, Some(0), Some(1)) => self.with(Eq, condition, 0),
            _ => self.add(Op::Mux(condition, high, low), self.mask(high) | self.mask(low)),
        }
    }

    /// `width` bits of a word from `low` up, taken from what the word was made of if they can be.
    pub(super) fn field(&mut self, mut word: Word, mut low: u32, mut width: u32) -> Word {
        for _ in 0..MOST_DESCENT {
            width = width.min(64 - low);
            let wanted = words::mask(width) << low;
            let misses = |part: Word| self.mask(part) & wanted == 0;
            (word, low) = match (self.op(word), self.by_constant(word)) {
                (Op::Binary(Or, a, b), _) if misses(a) => (b, low),
                (Op::Binary(Or, a, b), _) if misses(b) => (a, low),
                (_, Some((And, a, kept))) if wanted & !kept == 0 => (a, low),
                (_, Some((Shl, a, by))) if by as u32 <= low => (a, low - by as u32),
                (_, Some((Shr, a, by))) if by as u32 + low < 64 => (a, low + by as u32),
                _ => break,
            };
        }
        let shifted = self.with(Shr, word, low.into());
        self.with(And, shifted, words::mask(width))
    }

    /// A word with the same low `width` bits, for which any higher ones were not cleared.
    pub(super) fn untrimmed(&self, word: Word, width: u32) -> Word {
        match self.by_constant(word) {
            Some((And, inner, kept)) if words::mask(width) & !kept == 0 => inner,
            _ => word,
        }
    }
}
