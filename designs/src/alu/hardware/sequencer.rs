//! The program, and the way through it.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::loops::MOST_DEPTH;

use super::counters::{count_loops, count_passes};
use super::instruction::{Control, Header, Instruction, ROW_STRIDE, Role, WORD_BITS};
use super::network::Beat;
use super::ports::{Command, CommandKind, Outcome};
use super::roles::Roles;
use crate::alu::Fabric;

/// The units get an instruction so many cycles after the sequencer, which then has only its header
/// to fetch in the cycle of a jump.
pub(crate) const ISSUE_LAG: u32 = 2;
/// From an instruction's issue to the fault that it finds.
const FAULT_CYCLES: u32 = 3;
/// More than the longest operation takes, so that none is under way when the host hears.
const DRAINING_CYCLES: u64 = 31;

#[derive(Bundle, Clone)]
pub(crate) struct SequencerIo {
    #[input]
    pub command: Command,
    #[input]
    pub obeys: Sig,
    #[input]
    pub advances: Sig,
    #[input]
    pub is_settled: Sig,
    #[input]
    pub is_faulty: Sig,
    /// The operand of the instruction's `limit`.
    #[input]
    pub limit: Sig,
    pub is_idle: Sig,
    pub instruction: Instruction,
    pub beat: Beat,
    pub counters: [Sig; MOST_DEPTH],
    pub roles: Vec<Enum<Role>>,
    pub outcome: Stream<Outcome>,
}

#[derive(State, Clone, Copy)]
enum Mode {
    Idle,
    Starting,
    Running,
    Draining,
    Ended,
}

pub(crate) struct Sequencer<'a> {
    pub fabric: &'a Fabric,
}

impl Design for Sequencer<'_> {
    type Io = SequencerIo;

    fn about(&self) -> String {
        "Takes an instruction a cycle, and repeats a kernel with none lost.".to_owned()
    }

    fn io(&self) -> SequencerIo {
        SequencerIo {
            command: Command::shape(),
            obeys: bit(),
            advances: bit(),
            is_settled: bit(),
            is_faulty: bit(),
            limit: bits(WORD_BITS),
            is_idle: bit(),
            instruction: Instruction::shape(self.fabric),
            beat: Beat::shape(),
            counters: [bits(WORD_BITS); MOST_DEPTH],
            roles: vec![Role::shape(); self.fabric.cells()],
            outcome: Stream::of(Outcome::shape()),
        }
    }

    #[named]
    fn build(&self, m: &Module, io: SequencerIo) {
        let mode = m.state(Mode::Idle);
        let is_running = mode.is(Mode::Running);
        // Only a kernel's repeats are decided in the cycle of the fetch, which sets the clock.
        let is_paused = m.reg(bit()).reset(0);
        let is_live = is_running & !is_paused;
        let fetches = io.advances & !mode.is(Mode::Idle);
        let upcoming = m.wire(upto(u64::from(self.fabric.addressable_instructions()) - 1));
        let at = m.delay(upcoming).enable(fetches);
        let (header, instruction) = self.fetch(m, &io, upcoming, at, fetches);
        let takes = |control| is_live & io.advances & header.control.is(control);
        let beat = m.wire(Beat::shape());
        beat.advances.drive(io.advances);
        beat.is_running.drive(is_live);
        io.instruction.drive(&instruction);
        io.beat.drive((0..ISSUE_LAG).fold(beat, |earlier, _| earlier.delayed(m)));

        let limits = beat.next_flag(m, beat.next_flag(m, io.beat.grants(instruction.limit_turn)));
        let computed = m.delay(io.limit).enable(limits);
        let operands = header.stepper;
        let last = header.is_computed.mux(computed, operands.offset);
        let starts = takes(Control::Start);
        let is_last_pass = count_passes(m, beat, header, last, starts, takes(Control::Repeat));
        let (counters, has_more) =
            count_loops(m, operands.counter, last, takes(Control::Loop), takes(Control::Next));
        io.counters.drive(counters);

        let roles = m.instance(&Roles { fabric: self.fabric });
        let upcoming_roles = cat([operands.factor, operands.offset]);
        let upcoming_roles = upcoming_roles.truncate(io.roles.total_width());
        roles.upcoming.drive(io.roles.unpack(m.delay(upcoming_roles).enable(is_live)));
        roles.clears.drive(mode.is(Mode::Idle));
        let is_switching = m.reg(bit()).reset(0);
        let waits = takes(Control::Configure) | is_switching & !roles.is_loaded;
        is_switching.next(waits & is_running);
        roles.switches.drive(is_switching & roles.is_loaded);
        io.roles
            .drive((0..ISSUE_LAG).fold(roles.active.clone(), |earlier, _| beat.next(m, earlier)));

        let following = at + 1;
        let head = m.delay(following).enable(starts);
        let jumps = takes(Control::Next) & has_more | takes(Control::Skip) & computed.msb();
        let resuming = m.reg(at);
        m.when(mode.is(Mode::Idle), || resuming.next(0)).elsewhen(is_live, || {
            let target = operands.factor.truncate(at.width());
            resuming.next(header.control.is(Control::Configure).mux::<Sig>(following, target));
        });
        // A pause lasts until the instruction that it resumes at has been fetched.
        is_paused.next(jumps | waits & is_running | is_paused & !io.advances);
        let repeats = is_live & header.control.is(Control::Repeat) & !is_last_pass;
        upcoming.drive(repeats.mux::<Sig>(head, is_live.mux::<Sig>(following, resuming)));

        let halts = takes(Control::Halt);
        let outcome = m.reg(Outcome::shape());
        let has_computed = m.reg(bit());
        let cycle = m.delay(is_running & !halts).reset(0);
        m.when(cycle, || outcome.cycles.next(outcome.cycles + 1));
        m.when(starts, || has_computed.next(true)).elsewhen(roles.switches & has_computed, || {
            outcome.reconfigurations.next(outcome.reconfigurations + 1);
        });
        let culprit = (0..ISSUE_LAG + FAULT_CYCLES).fold(at, |later, _| beat.next(m, later));
        m.when(io.is_faulty & !outcome.divided_by_zero, || {
            outcome.instruction.next(culprit.extend(outcome.instruction.width()));
            outcome.divided_by_zero.next(true);
        });
        m.when(mode.is(Mode::Idle), || (outcome, has_computed).next(0));
        io.outcome.data.drive(outcome);
        change_modes(m, &io, mode, halts | io.is_faulty);
    }
}

#[named]
fn change_modes(m: &Module, io: &SequencerIo, mode: Enum<Mode>, ends: Sig) {
    let timer = m.reg(upto(DRAINING_CYCLES));
    let runs = io.obeys & io.command.kind.is(CommandKind::Run);
    m.each_state(mode, |now| match now {
        Mode::Idle => m.on(runs, || mode.next(Mode::Starting)),
        Mode::Starting => m.on(io.is_settled, || mode.next(Mode::Running)),
        Mode::Running => {
            timer.next(DRAINING_CYCLES);
            m.when(ends, || mode.next(Mode::Draining));
        }
        Mode::Draining => {
            m.when(timer.any() & io.advances, || timer.next(timer - 1));
            m.when(timer.eq(0) & io.is_settled, || mode.next(Mode::Ended));
        }
        Mode::Ended => m.on(io.outcome.ready, || mode.next(Mode::Idle)),
    });
    io.is_idle.drive(mode.is(Mode::Idle));
    io.outcome.valid.drive(mode.is(Mode::Ended));
}

impl Sequencer<'_> {
    /// The header of the instruction `at`, which was `upcoming` a cycle ago, and all of the one
    /// that the units get.
    #[named]
    fn fetch(
        &self,
        m: &Module,
        io: &SequencerIo,
        upcoming: Sig,
        at: Sig,
        fetches: Sig,
    ) -> (Header, Instruction) {
        // The last word is in its place before the fetches begin, a cycle after `Run`.
        let Command { word, address, .. } = m.delay(io.command);
        let writes = m.delay(io.obeys & io.command.kind.is(CommandKind::Program)).reset(0);
        let part_bits = (Instruction::rows(self.fabric) * ROW_STRIDE).ilog2();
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
        let rest = header_words..Instruction::words(self.fabric);
        let late = Vec::from_iter(rest.map(|word| part(word, at))).pack();
        let whole = cat([late, m.delay(early).enable(fetches)]);
        let instruction = io.instruction.unpack(whole.truncate(io.instruction.total_width()));
        (header.unpack(early.truncate(header.total_width())), m.delay(instruction).enable(fetches))
    }
}
