//! What a memory does with a request, in software, for tests to compare with.

use std::collections::HashMap;

use gatesmith_dsl::BigUint;
use gatesmith_dsl::internal::leaves;
use gatesmith_dsl::prelude::*;

use super::{AtomicOp, PortShape, Request, Response};

/// The values of a bundle's signals as one packed word.
pub(crate) fn pack(shape: &impl Bundle, values: impl IntoIterator<Item = BigUint>) -> BigUint {
    let fields: Vec<_> = leaves(shape).into_iter().zip(values).collect();
    fields.into_iter().rfold(BigUint::ZERO, |word, (field, value)| word << field.width() | value)
}

/// The values of a packed bundle's first `N` signals, or zeros past its last.
pub(crate) fn unpack<const N: usize>(shape: &impl Bundle, mut word: BigUint) -> [BigUint; N] {
    let mut widths = leaves(shape).into_iter().map(Sig::width);
    std::array::from_fn(|_| {
        let width = widths.next().unwrap_or(0);
        let value = &word & ((BigUint::from(1u8) << width) - 1u8);
        word >>= width;
        value
    })
}

/// The low 64 bits.
pub(crate) fn small(value: &BigUint) -> u64 {
    value.iter_u64_digits().next().unwrap_or(0)
}

/// The values of a [`Request`].
#[derive(Clone)]
pub(crate) struct Access {
    pub id: u64,
    pub address: u64,
    pub len: u64,
    pub write: bool,
    pub data: BigUint,
    pub strobe: BigUint,
    pub op: AtomicOp,
    pub compare: u32,
}

impl Access {
    pub(crate) fn pack(&self, shape: Request) -> BigUint {
        let head = [self.id, self.address, self.len, self.write.into()].map(BigUint::from);
        let tail =
            [self.data.clone(), self.strobe.clone(), self.op.code().into(), self.compare.into()];
        pack(&shape, head.into_iter().chain(tail))
    }

    pub(crate) fn unpack(shape: Request, word: BigUint) -> Self {
        let [id, address, len, write, data, strobe, op, compare] = unpack(&shape, word);
        let [id, address, len, write, op, compare] =
            [id, address, len, write, op, compare].each_ref().map(small);
        let op = AtomicOp::VARIANTS.get(op as usize).map_or(AtomicOp::None, |variant| variant.0);
        Self { id, address, len, write: write == 1, data, strobe, op, compare: compare as u32 }
    }
}

/// The values of a [`Response`], with zero for data that means nothing.
#[derive(Debug, PartialEq)]
pub(crate) struct Reply {
    pub id: u64,
    pub write: bool,
    pub data: BigUint,
    pub error: bool,
    pub last: bool,
}

impl Reply {
    pub(crate) fn pack(self, shape: Response) -> BigUint {
        let Self { id, write, data, error, last } = self;
        pack(&shape, [id.into(), write.into(), data, error.into(), last.into()])
    }

    pub(crate) fn unpack(shape: Response, word: BigUint) -> Self {
        let [id, write, data, error, last] = unpack(&shape, word);
        let [write, error, last] = [write, error, last].map(|flag| flag.bit(0));
        let data = if write || error { BigUint::ZERO } else { data };
        Self { id: small(&id), write, data, error, last }
    }
}

/// A memory that starts as zeros, and refuses the addresses from its size on.
pub(crate) struct Oracle {
    bytes: HashMap<u64, u8>,
    size: u64,
    beat_bytes: u64,
    /// A beat of the write under way was refused.
    write_failed: bool,
}

impl Oracle {
    pub(crate) fn new(shape: PortShape, size: u64) -> Self {
        let beat_bytes = shape.beat_bytes().into();
        Self { bytes: HashMap::new(), size, beat_bytes, write_failed: false }
    }

    pub(crate) fn fetch(&self, address: u64, count: u64) -> Vec<u8> {
        let byte = |offset| self.bytes.get(&(address + offset)).copied().unwrap_or(0);
        (0..count).map(byte).collect()
    }

    pub(crate) fn store(&mut self, address: u64, bytes: &[u8]) {
        self.bytes.extend((address..).zip(bytes.iter().copied()));
    }

    fn load(&self, address: u64, count: u64) -> BigUint {
        BigUint::from_bytes_le(&self.fetch(address, count))
    }

    pub(crate) fn word(&self, address: u64) -> u32 {
        small(&self.load(address, 4)) as u32
    }

    pub(crate) fn set_word(&mut self, address: u64, word: u32) {
        self.store(address, &word.to_le_bytes());
    }

    /// Performs a request, and returns its answers.
    pub(crate) fn perform(&mut self, access: &Access) -> Vec<Reply> {
        let id = access.id;
        let start = access.address - access.address % self.beat_bytes;
        let is_refused = start >= self.size;
        if access.write {
            let data = access.data.to_bytes_le();
            for offset in (0..self.beat_bytes).filter(|&offset| access.strobe.bit(offset)) {
                self.write_failed |= is_refused;
                self.bytes.insert(start + offset, data.get(offset as usize).copied().unwrap_or(0));
            }
            let error = (access.len == 0).then(|| std::mem::take(&mut self.write_failed));
            let reply = |error| Reply { id, write: true, data: BigUint::ZERO, error, last: true };
            return error.map(reply).into_iter().collect();
        }
        let read = |beat| {
            let address = start + beat * self.beat_bytes;
            let error = address >= self.size;
            let data = if error { BigUint::ZERO } else { self.load(address, self.beat_bytes) };
            Reply { id, write: false, data, error, last: beat == access.len }
        };
        let replies = (0..=access.len).map(read).collect();
        if access.op != AtomicOp::None {
            let address = access.address & !3;
            let operand = small(&(&access.data >> (8 * (address - start)))) as u32;
            self.set_word(address, apply(access.op, self.word(address), operand, access.compare));
        }
        replies
    }
}

fn apply(op: AtomicOp, old: u32, operand: u32, compare: u32) -> u32 {
    match op {
        AtomicOp::Exchange => operand,
        AtomicOp::CompareSwap if old == compare => operand,
        AtomicOp::None | AtomicOp::CompareSwap => old,
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::Min => (old as i32).min(operand as i32) as u32,
        AtomicOp::Max => (old as i32).max(operand as i32) as u32,
        AtomicOp::MinUnsigned => old.min(operand),
        AtomicOp::MaxUnsigned => old.max(operand),
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
    }
}
