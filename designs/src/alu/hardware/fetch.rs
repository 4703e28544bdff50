//! The program's memory.

use gatesmith_dsl::prelude::*;

use super::instruction::{Header, Instruction, ROW_STRIDE, WORD_BITS};
use super::ports::{Command, CommandKind};
use super::sequencer::SequencerIo;
use crate::alu::Fabric;

/// The header of the instruction `at`, which was `upcoming` a cycle ago, and all of the one
/// that the units get.
#[named]
pub(crate) fn fetch(
    m: &Module,
    fabric: &Fabric,
    io: &SequencerIo,
    upcoming: Sig,
    at: Sig,
    fetches: Sig,
) -> (Header, Instruction) {
    // The last word is in its place before the fetches begin, a cycle after `Run`.
    let Command { word, address, .. } = m.delay(io.command);
    let writes = m.delay(io.obeys & io.command.kind.is(CommandKind::Program)).reset(0);
    let part_bits = (Instruction::rows(fabric) * ROW_STRIDE).ilog2();
    let written = address.bits(part_bits..part_bits + at.width());
    let part = |part: usize, index: Sig| {
        let program = m.memory(word, 1 << at.width());
        let is_its_own = address.truncate(part_bits).eq(Instruction::address_of(part));
        m.when(writes & is_its_own, || program.write(written, word));
        program.read_sync_when(fetches, index, Collision::Never)
    };
    let Instruction { header, .. } = io.instruction;
    let header_words = header.total_width().div_ceil(WORD_BITS) as usize;
    let early = Vec::from_iter((0..header_words).map(|word| part(word, upcoming))).pack();
    let rest = header_words..Instruction::words(fabric);
    let late = Vec::from_iter(rest.map(|word| part(word, at))).pack();
    let whole = cat([late, m.delay(early).enable(fetches)]);
    let instruction = io.instruction.unpack(whole.truncate(io.instruction.total_width()));
    (header.unpack(early.truncate(header.total_width())), m.delay(instruction).enable(fetches))
}
