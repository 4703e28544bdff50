//! Runs a kernel's hardware against a simulated memory.

mod rig;
mod session;

use gatesmith_frontend::kernel::Machine;
use gatesmith_sim::SimOptions;

use super::driver::{collect, explain};
use super::error::Result;
use super::protocol::Protocol;
use super::registers::first_setting;
use super::{Dae, DaeError, Launch, Outcome};
use crate::link::Link;
use crate::memory::Timing;
use rig::Simulation;
pub use session::Session;

/// Launches of about one size share a memory, and so a compiled model.
const FEWEST_BYTES: usize = 1 << 20;
/// More than it takes to write a register.
const CYCLES_FOR_A_REGISTER: u64 = 4;

/// A simulator, and the memory that it gives a kernel.
#[derive(Debug, Clone)]
pub struct Testbed {
    options: SimOptions,
    timing: Timing,
    most_cycles: u64,
}

impl Testbed {
    /// How long a kernel may run, unless told otherwise.
    pub const MOST_CYCLES: u64 = 20_000_000;

    /// A testbed whose memory has this timing.
    pub fn new(options: SimOptions, timing: Timing) -> Self {
        Self { options, timing, most_cycles: Self::MOST_CYCLES }
    }

    /// The same, but it gives up on a kernel after this many cycles.
    pub fn most_cycles(self, most_cycles: u64) -> Self {
        Self { most_cycles, ..self }
    }

    /// Runs `design` through its AXI4 and AXI4-Lite ports.
    pub fn run(&self, design: &Dae, launch: &Launch) -> Result<Outcome> {
        self.set_up(design, launch)?.run(&[])
    }

    /// Keeps one simulation of `design` for many launches.
    pub fn session(&self, design: &Dae) -> Session {
        Session::new(self.clone(), design.clone())
    }

    pub(super) fn set_up<'a>(&self, design: &'a Dae, launch: &Launch) -> Result<Setup<'a>> {
        let machine = launch.machine(design.kernel())?;
        design.check_races(&machine, self.most_cycles)?;
        Ok(Setup {
            design,
            simulation: self.simulate(design, machine.memory.len())?,
            protocol: Protocol::new(design),
            arguments: launch.arguments(design.kernel(), &machine),
            machine,
            most_cycles: self.most_cycles,
        })
    }

    /// A simulation whose memory has at least so many bytes.
    fn simulate(&self, design: &Dae, bytes: usize) -> Result<Simulation> {
        let bytes = bytes.next_power_of_two().max(FEWEST_BYTES);
        Simulation::start(design, bytes, self.timing, &self.options)
    }
}

/// A simulation that can run one launch again and again.
pub(super) struct Setup<'a> {
    design: &'a Dae,
    simulation: Simulation,
    protocol: Protocol,
    arguments: Machine,
    machine: Machine,
    most_cycles: u64,
}

impl Setup<'_> {
    /// Runs it afresh. Adjustable hardware needs its `settings`.
    pub(crate) fn run(&mut self, settings: &[u32]) -> Result<Outcome> {
        let Self { design, simulation, protocol, arguments, machine, most_cycles } = self;
        let kernel = design.kernel();
        let link = &mut simulation.link();
        link.reset()?;
        link.write_memory(0, &machine.memory)?;
        // The start is a fixed time after a reset, so that each run meets the same refreshes.
        link.reset()?;
        let registers = first_setting(kernel) / 4 + kernel.accesses().len() as u64;
        let start = link.cycles() + CYCLES_FOR_A_REGISTER * registers;
        protocol.give_arguments(link, arguments, settings)?;
        let idle_cycles = start - link.cycles();
        link.sim().run(idle_cycles)?;

        protocol.start(link).map_err(|error| explain(design, error))?;
        let cycles_left = most_cycles.saturating_add(1).saturating_sub(link.cycles() - start);
        if !link.wait_for_interrupt(cycles_left).map_err(|error| explain(design, error))? {
            return Err(DaeError::Unfinished(*most_cycles));
        }

        let cheap_bytes = link.cheap_bytes();
        collect(kernel, protocol, link, machine, cheap_bytes)
    }
}
