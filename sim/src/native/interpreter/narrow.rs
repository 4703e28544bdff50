//! Operations on values of at most 64 bits: the interpreter's inner loop.

use super::Ram;
use super::wide::WideOp;

#[derive(Clone, Copy)]
pub(crate) enum Code {
    Not,
    And,
    /// `a & !b`, and the next `!a & !b`: and-inverter graphs are mostly these.
    AndNot,
    Nor,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    SignedShr,
    Eq,
    Ne,
    Lt,
    Le,
    SignedLt,
    All,
    Any,
    Parity,
    /// `a` if the word numbered `c` is set, else `b`.
    Mux,
    /// `a >> c`.
    Slice,
    /// `a | b << c`.
    Join,
    Repeat,
    /// Word `a` of the RAM numbered `c`.
    Read,
    /// The wide operation numbered `c`.
    Wide,
}

/// `a`, `b` and `result` number words.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub code: Code,
    /// How many of a word's top bits the result leaves clear, or for a comparison or a reduction
    /// the operands.
    pub spare: u8,
    pub result: u32,
    pub a: u32,
    pub b: u32,
    pub c: u32,
}

pub(crate) fn run(program: &[Instruction], values: &mut [u64], wide_ops: &[WideOp], rams: &[Ram]) {
    for &Instruction { code, spare, result, a, b, c } in program {
        let a = values[a as usize];
        let b = values[b as usize];
        let mask = u64::MAX >> spare;
        let at_top = |word: u64| (word << spare) as i64;
        values[result as usize] = match code {
            Code::Not => !a & mask,
            Code::And => a & b,
            Code::AndNot => a & !b,
            Code::Nor => !(a | b) & mask,
            Code::Or => a | b,
            Code::Xor => a ^ b,
            Code::Add => a.wrapping_add(b) & mask,
            Code::Sub => a.wrapping_sub(b) & mask,
            Code::Mul => a.wrapping_mul(b) & mask,
            Code::Div => a.checked_div(b).unwrap_or(0),
            Code::Rem => a.checked_rem(b).unwrap_or(0),
            Code::Shl => a.unbounded_shl(b as u32) & mask,
            Code::Shr => a.unbounded_shr(b as u32),
            Code::SignedShr => at_top(a).unbounded_shr(b as u32) as u64 >> spare,
            Code::Eq => (a == b).into(),
            Code::Ne => (a != b).into(),
            Code::Lt => (a < b).into(),
            Code::Le => (a <= b).into(),
            Code::SignedLt => (at_top(a) < at_top(b)).into(),
            Code::All => (a == mask).into(),
            Code::Any => (a != 0).into(),
            Code::Parity => (a.count_ones() & 1).into(),
            Code::Mux => std::hint::select_unpredictable(values[c as usize] != 0, a, b),
            Code::Slice => a >> c & mask,
            Code::Join => a | b << c,
            Code::Repeat => a.wrapping_neg() & mask,
            Code::Read => rams[c as usize].words.get(a as usize).copied().unwrap_or(0),
            Code::Wide => {
                wide_ops[c as usize].run(values, rams);
                continue;
            }
        };
    }
}
