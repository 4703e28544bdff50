//! The netlist's operators as gates. A word's least significant bit is first.

use gatesmith_dsl::netlist::{BinaryOp, Reduction};

use crate::prove::query::{Leaf, Query};
use gatesmith_aig::Lit;
use gatesmith_aig::graph::Graph;

pub(crate) type Word = Vec<Lit>;

pub(crate) fn inverse(word: &[Lit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

struct Sum {
    word: Word,
    carry: Lit,
}

struct Division {
    quotient: Word,
    remainder: Word,
}

impl Query {
    fn bitwise(
        &mut self,
        a: &[Lit],
        b: &[Lit],
        gate: fn(&mut Graph<Leaf>, Lit, Lit) -> Lit,
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub(crate) fn choose(&mut self, select: Lit, high: &[Lit], low: &[Lit]) -> Word {
        high.iter().zip(low).map(|(&high, &low)| self.mux(select, high, low)).collect()
    }

    pub(crate) fn reduce(&mut self, how: Reduction, word: &[Lit]) -> Lit {
        match how {
            Reduction::And => self.all(word.iter().copied()),
            Reduction::Or => self.any(word.iter().copied()),
            Reduction::Xor => word.iter().fold(Lit::FALSE, |parity, &bit| self.xor(parity, bit)),
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, a: &[Lit], b: &[Lit]) -> Word {
        let sign = a.last().copied().unwrap_or(Lit::FALSE);
        let reversed = |word: &[Lit]| Vec::from_iter(word.iter().rev().copied());
        let biased = |word: &[Lit]| {
            let mut word = word.to_vec();
            if let Some(sign) = word.last_mut() {
                *sign = !*sign;
            }
            word
        };
        match op {
            BinaryOp::And => self.bitwise(a, b, Graph::and),
            BinaryOp::Or => self.bitwise(a, b, Graph::or),
            BinaryOp::Xor => self.bitwise(a, b, Graph::xor),
            BinaryOp::Add => self.add(a, b, Lit::FALSE).word,
            BinaryOp::Sub => self.add(a, &inverse(b), Lit::TRUE).word,
            BinaryOp::Mul | BinaryOp::SignedMul => self.multiply(a, b),
            BinaryOp::Div => self.divide(a, b).quotient,
            BinaryOp::Rem => self.divide(a, b).remainder,
            BinaryOp::Shl => reversed(&self.shift_right(&reversed(a), b, Lit::FALSE)),
            BinaryOp::Shr => self.shift_right(a, b, Lit::FALSE),
            BinaryOp::SignedShr => self.shift_right(a, b, sign),
            BinaryOp::Eq => vec![self.equal(a, b)],
            BinaryOp::Ne => vec![!self.equal(a, b)],
            BinaryOp::Lt => vec![self.less(a, b)],
            BinaryOp::Le => vec![!self.less(b, a)],
            BinaryOp::SignedLt => vec![self.less(&biased(a), &biased(b))],
        }
    }

    fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Sum {
        let sum = a.iter().zip(b).map(|(&a, &b)| {
            let differ = self.xor(a, b);
            let sum = self.xor(differ, carry);
            carry = self.mux(differ, carry, a);
            sum
        });
        Sum { word: sum.collect(), carry }
    }

    fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = vec![Lit::FALSE; a.len()];
        for (place, &digit) in b.iter().enumerate() {
            let row: Word = a[..a.len() - place].iter().map(|&bit| self.and(bit, digit)).collect();
            let sum = self.add(&product[place..], &row, Lit::FALSE);
            product[place..].copy_from_slice(&sum.word);
        }
        product
    }

    /// By long division.
    fn divide(&mut self, a: &[Lit], b: &[Lit]) -> Division {
        let minus_b = inverse(&[b, &[Lit::FALSE]].concat());
        let mut quotient = a.to_vec();
        let mut remainder = vec![Lit::FALSE; a.len()];
        for digit in quotient.iter_mut().rev() {
            remainder.insert(0, *digit);
            let Sum { word: difference, carry: fits } = self.add(&remainder, &minus_b, Lit::TRUE);
            *digit = fits;
            remainder = self.choose(fits, &difference, &remainder[..a.len()]);
        }
        Division { quotient, remainder }
    }

    fn shift_right(&mut self, word: &[Lit], amount: &[Lit], fill: Lit) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        let (within, beyond) = amount.split_at(stages.min(amount.len()));
        let mut word = word.to_vec();
        for (place, &digit) in within.iter().enumerate() {
            let mut shifted = word[1 << place..].to_vec();
            shifted.resize(word.len(), fill);
            word = self.choose(digit, &shifted, &word);
        }
        let too_far = self.any(beyond.iter().copied());
        self.choose(too_far, &vec![fill; word.len()], &word)
    }

    /// The word at `address`, or zero past the last.
    pub(crate) fn select(&mut self, address: &[Lit], words: &[Word]) -> Word {
        let zero = vec![Lit::FALSE; words[0].len()];
        let mut level = words.to_vec();
        for &digit in address {
            let choose = |pair: &[Word]| self.choose(digit, pair.get(1).unwrap_or(&zero), &pair[0]);
            level = level.chunks(2).map(choose).collect();
        }
        level.swap_remove(0)
    }

    /// For each of the first `count` addresses, whether it is `address` while `enable` is high.
    pub(crate) fn decode(&mut self, enable: Lit, address: &[Lit], count: usize) -> Word {
        let mut lines = vec![enable];
        for (place, &digit) in address.iter().enumerate().rev() {
            let halves = lines.iter().flat_map(|&line| [(line, !digit), (line, digit)]);
            lines = halves.take(count.div_ceil(1 << place)).map(|(a, b)| self.and(a, b)).collect();
        }
        lines
    }
}
