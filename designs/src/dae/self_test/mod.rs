//! A test for any kernel: arguments that it can run on, and its source's word on the result.

mod cases;

use gatesmith_frontend::kernel::{Ending, Error, Kernel};
use gatesmith_sim::{Result, Sim, Tested};
use gatesmith_tools::note;

use super::protocol::Protocol;
use super::registers::Registers;
use super::{Dae, DaeIo};
use crate::link::{Link, SimLink};
use crate::memory::{AxiLiteHost, AxiResponder};
use cases::Case;

const FEWEST_ITEMS: u64 = 4;
/// A simulation costs its cycles times the kernel's operations. This many take some seconds.
const MOST_WORK: u64 = 1 << 24;
/// The work-items in the measure of throughput.
const MEASURED_ITEMS: u64 = 2048;
/// More than an access takes, even if it waits for the memory.
const CYCLES_FOR_AN_ACCESS: u64 = 64;

/// Finds the first case whose result the language defines, and has it end as the kernel's source
/// does on this computer. Returns its number, if there is one.
fn ask_source(kernel: &Kernel, cases: &mut [Case]) -> Result<Option<usize>, Error> {
    let reference = kernel.reference()?;
    for (number, case) in cases.iter_mut().enumerate() {
        if let Some(ending) = reference.ending(&case.before, &case.after)? {
            case.after = ending;
            return Ok(Some(number));
        }
    }
    Ok(None)
}

fn words(memory: &[u8]) -> impl Iterator<Item = (u64, u32)> {
    let (words, _) = memory.as_chunks();
    let addresses = (0..).step_by(4);
    addresses.zip(words.iter().map(|&bytes| u32::from_le_bytes(bytes)))
}

impl Dae {
    /// What its test leaves unchecked. That the source cannot judge is known only after a test.
    pub(super) fn test_warning(&self) -> Option<String> {
        if cases::has_any(&self.plan, self.tested_items(), 0) {
            return self.oracle_warning.get().cloned();
        }
        let name = self.kernel().name();
        Some(format!(
            "no small arguments suit `{name}`, so its testbench checks only its registers"
        ))
    }

    /// The case to test, of some with the best first.
    fn chosen(&self, mut cases: Vec<Case>) -> Case {
        let kernel = self.kernel();
        let is_open = self.plan.shaping.fast_math;
        let answer = || if is_open { Ok(None) } else { ask_source(kernel, &mut cases) };
        match kernel.has_source().then(answer) {
            Some(Ok(Some(number))) => return cases.swap_remove(number),
            Some(Ok(None)) => self.warn_of_oracle("the language leaves its result open"),
            Some(Err(error)) => {
                self.warn_of_oracle(&format!("its source did not run on this computer: {error}"));
            }
            None if self.is_example => {}
            None => self.warn_of_oracle("IR has no source to run"),
        }
        cases.swap_remove(0)
    }

    /// A design's other warnings were shown before its test began, so this one is printed here.
    fn warn_of_oracle(&self, cause: &str) {
        let warning = format!(
            "the test of `{}` expects what gatesmith's own interpreter gives, so it cannot show a \
             misread kernel: {cause}",
            self.kernel().name()
        );
        if self.oracle_warning.set(warning.clone()).is_ok() {
            note(format_args!("warning: {warning}"));
        }
    }

    /// More cycles than an iteration can take unless the hardware hangs.
    fn iteration_cycles(&self) -> u64 {
        let steps = self.plan.spans.iter().map(|span| u64::from(span.end)).max().unwrap_or(0);
        let accesses = self.kernel().accesses().len() as u64 * self.copies();
        steps + CYCLES_FOR_AN_ACCESS * (accesses + 1)
    }

    fn copies(&self) -> u64 {
        self.plan.shaping.units.into()
    }

    fn affordable_cycles(&self) -> u64 {
        MOST_WORK / self.copies() / self.plan.operations().max(1) as u64
    }

    /// A large kernel gets fewer, so that its test still ends within the testbench.
    fn tested_items(&self) -> u64 {
        (self.affordable_cycles() / self.iteration_cycles()).clamp(FEWEST_ITEMS, cases::MOST_ITEMS)
    }

    /// Runs a case, and returns its cycles.
    fn run_case(&self, sim: &mut Sim, io: DaeIo, case: &Case, pause: f64) -> Result<u64> {
        let Case { before, after: Ending { memory, result }, .. } = case;
        sim.reset()?;
        let bus = AxiLiteHost::attach(sim, io.control, pause)?;
        let responder = AxiResponder::attach(sim, io.memory, before.memory.len() as u64, pause)?;
        let link = SimLink::new(sim).with_registers(bus).with_interrupt(io.done);
        let link = &mut link.playing_memory(responder);
        let protocol = Protocol::new(self);
        link.write_memory(0, &before.memory)?;
        protocol.give_arguments(link, before, &[])?;
        protocol.start(link)?;
        // A kernel may well take longer than the simulator's patience.
        let most = case.iterations * self.iteration_cycles();
        let has_ended = link.wait_for_interrupt(most)?;
        link.sim().ensure(has_ended, format_args!("no end after {most} cycles"))?;
        let left = link.read_memory(0, memory.len())?;
        for ((address, expected), (_, found)) in words(memory).zip(words(&left)) {
            link.sim().ensure(
                found == expected,
                format_args!("the word at {address:#x} is {found:#x}, not {expected:#x}"),
            )?;
        }
        let found = protocol.result(link)?.unwrap_or(0);
        link.sim()
            .ensure(found == *result, format_args!("the result is {found:#x}, not {result:#x}"))?;
        Ok(protocol.cycles(link)?)
    }

    fn check_registers(&self, sim: &mut Sim, io: DaeIo) -> Result<()> {
        sim.reset()?;
        let bus = AxiLiteHost::attach(sim, io.control, 0.2)?;
        let mut link = SimLink::new(sim).with_registers(bus);
        let Registers { map, arguments, global_size, .. } = Registers::of(self);
        for field in arguments.iter().map(|argument| argument.value).chain([global_size]) {
            let address = map.address(field);
            let value = link.sim().random_below(256) as u32;
            link.write_registers(&[(address, value)])?;
            let is_kept = link.read_registers(&[address])? == [value];
            link.sim()
                .ensure(is_kept, format_args!("the register {address:#x} loses its value"))?;
        }
        sim.expect(io.done, 0)
    }
}

impl Tested for Dae {
    fn test(&self, sim: &mut Sim, io: DaeIo) -> Result<()> {
        let seeds = [sim.random_below(u64::MAX), 0];
        let mut batches =
            seeds.into_iter().map(|seed| cases::best(&self.plan, self.tested_items(), seed));
        match batches.find(|cases| !cases.is_empty()) {
            Some(cases) => self.run_case(sim, io, &self.chosen(cases), 0.2).map(drop),
            None => self.check_registers(sim, io),
        }
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(self.affordable_cycles())
    }

    fn throughput(&self, sim: &mut Sim, io: DaeIo) -> Result<Option<(f64, &'static str)>> {
        // The test has left its mark on any state.
        if self.kernel().keeps_state() {
            return Ok(None);
        }
        let Some(case) = cases::best(&self.plan, MEASURED_ITEMS, 0).into_iter().next() else {
            return Ok(None);
        };
        let items: f64 = case.before.global_size.map(f64::from).iter().product();
        let (work, unit) =
            if self.kernel().dimensions() == 0 { (1.0, "runs") } else { (items, "work-items") };
        Ok(Some((work / self.run_case(sim, io, &case, 0.0)? as f64, unit)))
    }
}
