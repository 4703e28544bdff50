//! The way through the program.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::loops::MOST_DEPTH;

use super::counters::{count_loops, count_passes};
use super::fetch::fetch;
use super::instruction::{Control, Header, Instruction, Role, WORD_BITS};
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
        let is_paused = m.reg(bit()).reset(0);
        let is_live = mode.is(Mode::Running) & !is_paused;
        let fetches = io.advances & !mode.is(Mode::Idle);
        let upcoming = m.wire(upto(u64::from(self.fabric.addressable_instructions()) - 1));
        let at = m.delay(upcoming).enable(fetches);
        let (header, instruction) = fetch(m, self.fabric, &io, upcoming, at, fetches);
        let beat = m.wire(Beat::shape());
        beat.advances.drive(io.advances);
        beat.is_running.drive(is_live);
        io.instruction.drive(&instruction);
        io.beat.drive((0..ISSUE_LAG).fold(beat, |earlier, _| earlier.delayed(m)));

        let step = Step { mode, at, header, beat };
        let loops = step.follow_loops(m, &io);
        let (switches, waits) = self.configure(m, &io, step);
        upcoming.drive(step.successor(m, loops));
        // A pause lasts until the instruction that it resumes at has been fetched.
        is_paused.next(loops.jumps | waits | is_paused & !io.advances);
        io.outcome.data.drive(step.tally(m, switches, io.is_faulty));
        change_modes(m, &io, mode, step.takes(Control::Halt) | io.is_faulty);
    }
}

/// The instruction that the sequencer has reached.
#[derive(Clone, Copy)]
struct Step {
    mode: Enum<Mode>,
    at: Sig,
    header: Header,
    beat: Beat,
}

/// Where the loops send the sequencer.
#[derive(Clone, Copy)]
struct Loops {
    /// To the kernel's first instruction, at once.
    repeats: Sig,
    /// To the header's target, after a pause.
    jumps: Sig,
}

impl Step {
    fn takes(self, control: Control) -> Sig {
        self.beat.is_running & self.beat.advances & self.header.control.is(control)
    }

    #[named]
    fn follow_loops(self, m: &Module, io: &SequencerIo) -> Loops {
        let Self { header, beat, .. } = self;
        let is_granted = io.beat.grants(io.instruction.limit_turn);
        let limits = beat.next_flag(m, beat.next_flag(m, is_granted));
        let computed = m.delay(io.limit).enable(limits);
        let last = header.is_computed.mux(computed, header.stepper.offset);
        let starts = self.takes(Control::Start);
        let is_last_pass = count_passes(m, beat, header, last, starts, self.takes(Control::Repeat));
        let turns = self.takes(Control::Next);
        let (counters, has_more) =
            count_loops(m, header.stepper.counter, last, self.takes(Control::Loop), turns);
        io.counters.drive(counters);
        Loops {
            repeats: beat.is_running & header.control.is(Control::Repeat) & !is_last_pass,
            jumps: turns & has_more | self.takes(Control::Skip) & computed.msb(),
        }
    }

    /// The instruction to fetch. Only a kernel's repeats are decided in the cycle of the fetch,
    /// which sets the clock.
    #[named]
    fn successor(self, m: &Module, loops: Loops) -> Sig {
        let Self { mode, at, header, beat } = self;
        let following = at + 1;
        let head = m.delay(following).enable(self.takes(Control::Start));
        let resuming = m.reg(at);
        m.when(mode.is(Mode::Idle), || resuming.next(0)).elsewhen(beat.is_running, || {
            let target = header.stepper.factor.truncate(at.width());
            resuming.next(header.control.is(Control::Configure).mux::<Sig>(following, target));
        });
        loops.repeats.mux(head, beat.is_running.mux::<Sig>(following, resuming))
    }

    /// What the host will hear of the run.
    #[named]
    fn tally(self, m: &Module, switches: Sig, is_faulty: Sig) -> Outcome {
        let Self { mode, at, beat, .. } = self;
        let outcome = m.reg(Outcome::shape());
        let has_computed = m.reg(bit());
        let cycle = m.delay(mode.is(Mode::Running) & !self.takes(Control::Halt)).reset(0);
        m.when(cycle, || outcome.cycles.next(outcome.cycles + 1));
        m.when(self.takes(Control::Start), || has_computed.next(true));
        m.when(switches & has_computed, || {
            outcome.reconfigurations.next(outcome.reconfigurations + 1);
        });
        let culprit = (0..ISSUE_LAG + FAULT_CYCLES).fold(at, |later, _| beat.next(m, later));
        m.when(is_faulty & !outcome.divided_by_zero, || {
            outcome.instruction.next(culprit.extend(outcome.instruction.width()));
            outcome.divided_by_zero.next(true);
        });
        m.when(mode.is(Mode::Idle), || (outcome, has_computed).next(0));
        outcome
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
    /// Drives the roles. Returns whether they change now, and whether the program waits for that.
    #[named]
    fn configure(&self, m: &Module, io: &SequencerIo, step: Step) -> (Sig, Sig) {
        let Step { mode, header, beat, .. } = step;
        let roles = m.instance(&Roles { fabric: self.fabric });
        let operands = cat([header.stepper.factor, header.stepper.offset]);
        let upcoming = m.delay(operands.truncate(io.roles.total_width())).enable(beat.is_running);
        roles.upcoming.drive(io.roles.unpack(upcoming));
        roles.clears.drive(mode.is(Mode::Idle));
        let is_switching = m.reg(bit()).reset(0);
        let is_due = step.takes(Control::Configure) | is_switching & !roles.is_loaded;
        let waits = is_due & mode.is(Mode::Running);
        is_switching.next(waits);
        roles.switches.drive(is_switching & roles.is_loaded);
        let lagging = (0..ISSUE_LAG).fold(roles.active, |earlier, _| beat.next(m, earlier));
        io.roles.drive(lagging);
        (roles.switches, waits)
    }
}
