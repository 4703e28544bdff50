//! The netlist's operators on values of any width, as operations on their words.
//!
//! A value is its words, least significant first, with the bits past its width clear.

use gatesmith_dsl::netlist::{BinaryOp, Reduction};

use super::graph::Binary::{self, *};
use super::graph::{Call, Graph, Op, Word};
use super::layout::{Cell, Layout};
use crate::words;

/// The bits that a value of `width` has in each of its words.
pub(super) fn masks(width: u32) -> impl Iterator<Item = u64> {
    (0..words::count(width) as u32).map(move |index| words::mask((width - 64 * index).min(64)))
}

impl Graph {
    pub(super) fn operator(
        &mut self,
        op: BinaryOp,
        [a, b]: [&[Word]; 2],
        width: u32,
        layout: &mut Layout,
    ) -> Vec<Word> {
        let mut result = match (op, a, b) {
            (BinaryOp::And, ..) => return self.bitwise(And, a, b),
            (BinaryOp::Or, ..) => return self.bitwise(Or, a, b),
            (BinaryOp::Xor, ..) => return self.bitwise(Xor, a, b),
            (BinaryOp::Eq, ..) => return vec![self.equal(a, b)],
            (BinaryOp::Lt, ..) => return vec![self.less(a, b)],
            (BinaryOp::Ne, ..) => {
                let is_equal = self.equal(a, b);
                return vec![self.not(is_equal)];
            }
            (BinaryOp::Le, ..) => {
                let is_greater = self.less(b, a);
                return vec![self.not(is_greater)];
            }
            (BinaryOp::SignedLt, ..) => {
                let [a, b] = [a, b].map(|value| self.with_sign_flipped(value, width));
                return vec![self.less(&a, &b)];
            }
            (BinaryOp::Add, &[a], &[b]) => vec![self.wrapping(Add, a, b, width)],
            (BinaryOp::Sub, &[a], &[b]) => vec![self.wrapping(Sub, a, b, width)],
            (BinaryOp::Add, ..) => self.carried(Add, a, b),
            (BinaryOp::Sub, ..) => self.carried(Sub, a, b),
            (BinaryOp::Mul | BinaryOp::SignedMul, &[a], &[b]) => {
                vec![self.wrapping(Mul, a, b, width)]
            }
            (BinaryOp::Mul | BinaryOp::SignedMul, &[a0, a1], &[b0, b1]) => {
                let terms = [(MulHigh, a0, b0), (Mul, a0, b1), (Mul, a1, b0)];
                let terms = terms.map(|(op, a, b)| self.binary(op, a, b));
                vec![self.binary(Mul, a0, b0), self.join(Add, &terms)]
            }
            (BinaryOp::Div, &[a], &[b]) => {
                let quotient = self.binary(Div, a, b);
                let zero = self.constant(0);
                vec![self.mux(b, quotient, zero)]
            }
            (BinaryOp::Rem, &[a], &[b]) => vec![self.binary(Rem, a, b)],
            (BinaryOp::Mul | BinaryOp::SignedMul | BinaryOp::Div | BinaryOp::Rem, ..) => {
                self.call(op, [a, b].concat(), width, layout)
            }
            (BinaryOp::Shl, ..) => self.shift(Shl, a, b),
            (BinaryOp::Shr, ..) => self.shift(Shr, a, b),
            (BinaryOp::SignedShr, ..) => {
                let sign = self.bits(a, width - 1, 1);
                let signs = self.repeat(sign, width);
                let positive = self.bitwise(Xor, a, &signs);
                let shifted = self.shift(Shr, &positive, b);
                self.bitwise(Xor, &shifted, &signs)
            }
        };
        for (word, mask) in result.iter_mut().zip(masks(width)) {
            *word = self.with(And, *word, mask);
        }
        result
    }

    pub(super) fn reduce(&mut self, how: Reduction, value: &[Word], width: u32) -> Word {
        match how {
            Reduction::And => {
                let ones: Vec<_> = masks(width).map(|mask| self.constant(mask)).collect();
                self.equal(value, &ones)
            }
            Reduction::Or => self.any(value),
            Reduction::Xor => match self.join(Xor, value) {
                bit if self.is_bit(bit) => bit,
                word => {
                    let count = self.add(Op::CountOnes(word), 127);
                    self.with(And, count, 1)
                }
            },
        }
    }

    pub(super) fn any(&mut self, words: &[Word]) -> Word {
        let all_bits = self.join(Or, words);
        self.is_not_zero(all_bits)
    }

    pub(super) fn repeat(&mut self, bit: Word, width: u32) -> Vec<Word> {
        let zero = self.constant(0);
        let copies = |mask| {
            let ones = self.constant(mask);
            self.mux(bit, ones, zero)
        };
        masks(width).map(copies).collect()
    }

    /// At most 64 bits of a value.
    pub(super) fn bits(&mut self, value: &[Word], low: u32, width: u32) -> Word {
        let index = low as usize / 64;
        let in_first = width.min(64 - low % 64);
        let first = self.field(value[index], low % 64, in_first);
        if in_first == width {
            return first;
        }
        let rest = self.field(value[index + 1], 0, width - in_first);
        let rest = self.with(Shl, rest, in_first.into());
        self.binary(Or, first, rest)
    }

    /// Sets `width` bits of `whole` from `low` up, which were clear, to `part`.
    pub(super) fn insert(&mut self, whole: &mut [Word], low: u32, part: &[Word], width: u32) {
        let mut done = 0;
        while done < width {
            let at = low + done;
            let run = (width - done).min(64 - at % 64);
            let piece = self.bits(part, done, run);
            let piece = self.with(Shl, piece, (at % 64).into());
            let word = &mut whole[at as usize / 64];
            *word = self.binary(Or, *word, piece);
            done += run;
        }
    }

    /// One or more words, with `op` between them.
    pub(super) fn join(&mut self, op: Binary, words: &[Word]) -> Word {
        words[1..].iter().fold(words[0], |so_far, &word| self.binary(op, so_far, word))
    }

    fn bitwise(&mut self, op: Binary, a: &[Word], b: &[Word]) -> Vec<Word> {
        a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect()
    }

    /// An operation in which no bit affects a lower one. Its result is still to be trimmed.
    fn wrapping(&mut self, op: Binary, a: Word, b: Word, width: u32) -> Word {
        self.binary(op, self.untrimmed(a, width), self.untrimmed(b, width))
    }

    fn equal(&mut self, a: &[Word], b: &[Word]) -> Word {
        if let (&[a], &[b]) = (a, b) {
            return self.binary(Eq, a, b);
        }
        let differences = self.bitwise(Xor, a, b);
        let any = self.join(Or, &differences);
        self.with(Eq, any, 0)
    }

    fn less(&mut self, a: &[Word], b: &[Word]) -> Word {
        let mut is_less = self.binary(Lt, a[0], b[0]);
        for (&a, &b) in a.iter().zip(b).skip(1) {
            let is_tied = self.binary(Eq, a, b);
            let is_less_here = self.binary(Lt, a, b);
            is_less = self.mux(is_tied, is_less, is_less_here);
        }
        is_less
    }

    fn with_sign_flipped(&mut self, value: &[Word], width: u32) -> Vec<Word> {
        let mut flipped = value.to_vec();
        let top = value.len() - 1;
        flipped[top] = self.with(Xor, value[top], 1 << ((width - 1) % 64));
        flipped
    }

    /// A sum or a difference.
    fn carried(&mut self, op: Binary, a: &[Word], b: &[Word]) -> Vec<Word> {
        let mut carry = self.constant(0);
        let mut result = Vec::new();
        for (&a, &b) in a.iter().zip(b) {
            let partial = self.binary(op, a, b);
            let whole = self.binary(op, partial, carry);
            let wraps = [(a, partial), (partial, whole)].map(|(before, after)| match op {
                Add => self.binary(Lt, after, before),
                _ => self.binary(Lt, before, after),
            });
            carry = self.join(Or, &wraps);
            result.push(whole);
        }
        result
    }

    /// Moves whole words, and then the bits within them.
    fn shift(&mut self, op: Binary, value: &[Word], amount: &[Word]) -> Vec<Word> {
        let zero = self.constant(0);
        // In this order, bits move towards the first word.
        let mut words = value.to_vec();
        if op == Shl {
            words.reverse();
        }
        let stages = value.len().next_power_of_two().ilog2();
        for stage in (0..stages).rev() {
            let moves = self.field(amount[0], 6 + stage, 1);
            for index in 0..words.len() {
                let moved = words.get(index + (1 << stage)).copied().unwrap_or(zero);
                words[index] = self.mux(moves, moved, words[index]);
            }
        }

        let mut excess = amount.to_vec();
        excess[0] = self.with(Shr, amount[0], (6 + stages).into());
        let is_too_far = self.join(Or, &excess);
        let within = self.with(And, amount[0], 63);
        let rest = self.with(Xor, within, 63);
        let back = if op == Shl { Shr } else { Shl };
        for index in 0..words.len() {
            let own = self.binary(op, words[index], within);
            let neighbour = self.with(back, words.get(index + 1).copied().unwrap_or(zero), 1);
            let entering = self.binary(back, neighbour, rest);
            let shifted = self.binary(Or, own, entering);
            words[index] = self.mux(is_too_far, zero, shifted);
        }
        if op == Shl {
            words.reverse();
        }
        words
    }

    fn call(
        &mut self,
        op: BinaryOp,
        operands: Vec<Word>,
        width: u32,
        layout: &mut Layout,
    ) -> Vec<Word> {
        let count = words::count(width) as u32;
        let scratch = layout.words(3 * count as usize);
        self.calls.push(Call { op, width, operands, scratch });
        let call = self.add(Op::Call(self.calls.len() as u32 - 1), 1);
        let cells = (2 * count..).map(|index| Cell::word(scratch, index));
        cells.zip(masks(width)).map(|(cell, mask)| self.add(Op::Result(call, cell), mask)).collect()
    }
}
