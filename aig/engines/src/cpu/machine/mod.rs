//! Machine code made for a circuit, for AVX2 and AVX-512.
//!
//! The code is cut into short blocks, and each is repeated for every vector of a slot. So it is
//! decoded once for all of them, and the processor overlaps their chains of dependent gates.
//! Within a block, values stay in registers as far as they fit.

mod assembler;
mod avx2;
mod avx512;
mod executable;
mod writer;

use gatesmith_frontend::aiger::Aig;
use gatesmith_frontend::aiger::plan::Network;

use super::Vectors;
use super::program::{Body, Program};
use crate::straight::{self, Stays};
use assembler::{Assembler, Unit};
pub(crate) use executable::Executable;
use writer::{Slots, Writer};

/// The tasks in a block.
const BLOCK: usize = 200;
/// With more signals and gates, the code and the values outgrow the caches, and the interpreter,
/// which fetches ahead, is the faster.
const LARGEST: usize = 400_000;
/// The same for the signals alone, where the interpreter would need just one word for each.
const MOST_SIGNALS_OF_ONE_LANE: usize = 4096;

/// For a thread that has so many `patterns` to run. There is none for portable vectors, where it
/// would be no faster, or if the system lets no new code run.
pub(crate) fn compile(aig: &Aig, vectors: Vectors, patterns: u64) -> Option<Program> {
    let signals = aig.inputs() + aig.results().len();
    if signals + aig.gates().len() > LARGEST
        || (patterns <= 32 && signals > MOST_SIGNALS_OF_ONE_LANE)
    {
        return None;
    }
    let (unit, network) = match vectors {
        Vectors::Avx512 => (Unit::Avx512, Network::fused(aig)),
        Vectors::Avx2 => (Unit::Avx2, Network::paired(aig)),
        Vectors::Portable => return None,
    };
    let lanes = if patterns <= 512 { 16 } else { 32 };
    let repeats = (patterns.min(32 * lanes as u64) as usize).div_ceil(8 * unit.bytes());
    let tasks = straight::tasks(&network, unit.room());
    let stays = Stays::new(&network, &tasks, unit.room(), |time| time / BLOCK).after;
    let slots = Slots::new(&network, &tasks);
    let mut writer = Writer::new(&network, &slots, Assembler::new(unit, lanes, repeats));
    for (tasks, stays) in tasks.chunks(BLOCK).zip(stays.chunks(BLOCK)) {
        writer.add_block(tasks, stays);
    }
    let function = writer.assembler.finish();
    let Slots { inputs, latches, observed, end } = slots;
    let slots = function.slots.max(end as usize);
    let code = Body::Machine(Executable::new(function)?);
    Some(Program { lanes, slots, initial: network.initial, inputs, latches, observed, code })
}
