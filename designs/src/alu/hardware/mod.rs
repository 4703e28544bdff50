//! The fabric: cells, memory ports and a stepper on one network, all told what to do in each cycle
//! by one instruction. Nothing waits for anything but DRAM, so the compiler knows every cycle.

mod adder;
mod addresses;
mod banks;
mod cache;
mod cell;
mod counters;
mod divider;
mod dram;
mod fetch;
pub(super) mod instruction;
mod multiplier;
mod network;
mod plain;
mod ports;
mod read_ahead;
mod roles;
mod sequencer;

use gatesmith_dsl::prelude::*;

pub(super) use cache::CACHED_STORE_CYCLES;
pub(super) use divider::DIVIDER_STAGES;
pub use plain::PlainOperator;
pub use ports::{Command, CommandKind, FabricIo, Outcome};
pub(super) use read_ahead::LINE_WORDS;
pub(super) use sequencer::ISSUE_LAG;

use super::Fabric;
use crate::memory::Axi;
use crate::stream::StreamExt;
use banks::{Access, Banks, BanksIo, Store};
use cell::Cell;
use instruction::{Instruction, WORD_BITS};
use network::Network;
use sequencer::Sequencer;

/// More than the cycles from a read to its word, so that the host can read one a cycle.
const READS_IN_FLIGHT: u64 = 8;
/// From a read to its word.
const READ_CYCLES: u32 = 3;

impl Design for Fabric {
    type Io = FabricIo;

    fn io(&self) -> FabricIo {
        FabricIo {
            command: Stream::of(Command::shape()),
            word: Stream::of(bits(WORD_BITS)),
            outcome: Stream::of(Outcome::shape()),
            memory: self.has_dram.then(|| Axi::of(dram::DRAM_ADDRESS_BITS, WORD_BITS)),
        }
    }

    fn name(&self) -> String {
        "alu".to_owned()
    }

    fn about(&self) -> String {
        let Self { units, memory_words, instructions, .. } = self;
        format!(
            "A configurable ALU of {units} units in {} cells, each of which is one operator at a \
             time.\nIt holds {instructions} instructions, and {memory_words} words of which it \
             reads {} a cycle.",
            self.cells(),
            self.read_ports()
        )
    }

    #[named]
    fn build(&self, m: &Module, io: FabricIo) {
        let sequencer = m.instance(&Sequencer { fabric: self });
        let banks = m.instance(&Banks { fabric: self });
        let instruction = &sequencer.instruction;
        let network = m.wire(Network::shape(self));
        network.beat.drive(sequencer.beat);
        sequencer.command.drive(io.command.data);
        sequencer.obeys.drive(io.command.fire());
        sequencer.advances.drive(banks.advances);
        sequencer.is_settled.drive(banks.is_settled);
        sequencer.limit.drive(network.inlet(m, instruction.limit, WORD_BITS, None));
        sequencer.outcome.feed(io.outcome);
        io.outcome.assert_rules("outcome");

        let mut sources = Vec::new();
        let mut faults = Vec::new();
        for (index, (&order, &role)) in instruction.cells.iter().zip(&sequencer.roles).enumerate() {
            let shifts = index < self.shifters();
            let cell = m.instance(&Cell { fabric: self, shifts, divides: index < self.dividers() });
            cell.network.drive(&network);
            cell.order.drive(order);
            cell.role.drive(role);
            sources.push(cell.result);
            faults.push(cell.is_faulty);
        }
        sequencer.is_faulty.drive(faults.pack().any());
        sources.extend(&banks.words);
        sources.push(addresses::stepper(
            m,
            network.beat,
            instruction.header.stepper,
            &sequencer.counters,
        ));
        network.sources.drive(sources);

        reach_banks(m, io, &network, instruction, &banks, sequencer.is_idle);
        answer_reads(m, io, sequencer.is_idle, banks.words[0].word);
        if let Some((port, memory)) = io.memory.zip(banks.memory) {
            port.drive(memory);
        }
    }
}

/// The host has the write port and the first read port, while no program runs.
#[named]
fn reach_banks(
    m: &Module,
    io: FabricIo,
    network: &Network,
    instruction: &Instruction,
    banks: &BanksIo,
    is_idle: Sig,
) {
    let command = io.command.data;
    let obeys = |kind| io.command.fire() & command.kind.is(kind);
    let is_cached = m.delay(command.word.bit(0)).enable(obeys(CommandKind::Run));
    banks.forgets.drive(obeys(CommandKind::Run) & command.word.bit(0));
    let address = command.address.truncate(banks.store.access.address.width());
    let hosts = |kind| Access { is_valid: obeys(kind), is_cached: lit(0, 1), address };

    let own = addresses::store(m, network, instruction.store, is_cached);
    let put = Store { access: hosts(CommandKind::Write), word: command.word };
    let store = network.beat.next(m, is_idle.mux::<Store>(put, own));
    store.access.is_valid.reset(0);
    banks.store.drive(store);
    for (port, &order) in instruction.loads.iter().enumerate() {
        let mut load = addresses::access(m, network, order, is_cached);
        if port == 0 {
            load = is_idle.mux(hosts(CommandKind::Read), load);
        }
        let load = network.beat.next(m, load);
        load.is_valid.reset(0);
        banks.loads[port].drive(load);
    }
}

#[named]
fn answer_reads(m: &Module, io: FabricIo, is_idle: Sig, word: Sig) {
    let reads = m.reg(upto(READS_IN_FLIGHT)).reset(0);
    io.command.ready.drive(is_idle & reads.ne(READS_IN_FLIGHT));
    let gets = io.command.fire() & io.command.data.kind.is(CommandKind::Read);
    let arrives = (0..READ_CYCLES).fold(gets, |earlier, _| m.delay(earlier).reset(0));
    Stream::new(word, arrives).fifo(m, READS_IN_FLIGHT).feed(io.word);
    m.when(gets & !io.word.fire(), || reads.next(reads + 1))
        .elsewhen(io.word.fire() & !gets, || reads.next(reads - 1));
    io.word.assert_rules("word");
}
