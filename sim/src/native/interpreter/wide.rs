//! Operations with an operand or a result of more than 64 bits.

use gatesmith_dsl::netlist::{BinaryOp, Op, Reduction};

use super::{Ram, Slot};
use crate::words;

pub(crate) struct WideOp {
    /// Only its kind matters here; `operands` stands for its nodes.
    pub op: Op,
    pub operands: Vec<Slot>,
    pub result: Slot,
}

impl WideOp {
    #[inline(never)]
    pub(crate) fn run(&self, values: &mut [u64], rams: &[Ram]) {
        // A result is always stored after its operands.
        let (earlier, rest) = values.split_at_mut(self.result.start as usize);
        let result = &mut rest[..words::count(self.result.width)];
        let operand = |index: usize| &earlier[self.operands[index].words()];
        let a = operand(0);
        let width = self.operands[0].width;
        match self.op {
            Op::Not(_) => zip_words(result, a, a, |a, _| !a),
            Op::Binary(op, ..) => binary(op, result, a, operand(1), width),
            Op::Mux(..) => result.copy_from_slice(operand(if a[0] == 1 { 1 } else { 2 })),
            Op::Slice(_, low) => words::copy_bits(result, 0, a, low, self.result.width),
            Op::Repeat(_) => result.fill(a[0].wrapping_neg()),
            Op::Reduce(how, _) => {
                let set: u32 = a.iter().map(|word| word.count_ones()).sum();
                result[0] = u64::from(match how {
                    Reduction::And => set == width,
                    Reduction::Or => set > 0,
                    Reduction::Xor => set % 2 == 1,
                });
            }
            Op::Concat(_) => {
                let mut low = 0;
                for part in &self.operands {
                    words::copy_bits(result, low, &earlier[part.words()], 0, part.width);
                    low += part.width;
                }
            }
            Op::Read { memory, .. } => {
                let ram = &rams[memory as usize];
                match ram.span(a[0]) {
                    Some(span) => result.copy_from_slice(&ram.words[span]),
                    None => result.fill(0),
                }
            }
            _ => unreachable!("sources and copies are not computed"),
        }
        words::trim(result, self.result.width);
    }
}

fn zip_words(result: &mut [u64], a: &[u64], b: &[u64], mut combine: impl FnMut(u64, u64) -> u64) {
    for (word, (&a, &b)) in result.iter_mut().zip(a.iter().zip(b)) {
        *word = combine(a, b);
    }
}

fn binary(op: BinaryOp, result: &mut [u64], a: &[u64], b: &[u64], width: u32) {
    match op {
        BinaryOp::And => zip_words(result, a, b, |a, b| a & b),
        BinaryOp::Or => zip_words(result, a, b, |a, b| a | b),
        BinaryOp::Xor => zip_words(result, a, b, |a, b| a ^ b),
        BinaryOp::Eq => result[0] = (a == b).into(),
        BinaryOp::Ne => result[0] = (a != b).into(),
        BinaryOp::Add | BinaryOp::Sub => {
            let (invert, mut carry) = if op == BinaryOp::Sub { (u64::MAX, 1) } else { (0, 0) };
            zip_words(result, a, b, |a, b| {
                let sum = u128::from(a) + u128::from(b ^ invert) + carry;
                carry = sum >> 64;
                sum as u64
            });
        }
        _ => words::store(result, &op.apply(&words::to_big(a), &words::to_big(b), width)),
    }
}
