//! One simulation for many launches.

use gatesmith_frontend::kernel::Machine;

use super::Testbed;
use super::rig::Simulation;
use crate::dae::driver::{collect, explain};
use crate::dae::error::Result;
use crate::dae::launch::MOST_BYTES;
use crate::dae::protocol::Protocol;
use crate::dae::{Dae, DaeError, Launch, Outcome};
use crate::link::Link;

/// A piece of this size is loaded only if the memory does not hold it already.
const PIECE_BYTES: usize = 256;
/// Fetching a large buffer that is only read would take longer than a short launch.
const CHEAP_BYTES: u64 = 1 << 14;

/// A simulation of a kernel's hardware that runs one launch after another, with no reset between.
///
/// So what the kernel keeps on chip, such as a `static` variable, lasts from each to the next. After
/// a run that fails, the hardware starts afresh.
pub struct Session {
    testbed: Testbed,
    design: Dae,
    protocol: Protocol,
    /// There is none before the first launch, which says how large a memory it takes.
    running: Option<Running>,
}

struct Running {
    simulation: Simulation,
    /// What its memory holds, up to where only zeros follow.
    contents: Vec<u8>,
}

impl Session {
    pub(super) fn new(testbed: Testbed, design: Dae) -> Self {
        Self { testbed, protocol: Protocol::new(&design), design, running: None }
    }

    /// The hardware.
    pub fn design(&self) -> &Dae {
        &self.design
    }

    /// Runs the kernel once more.
    pub fn run(&mut self, launch: &Launch) -> Result<Outcome> {
        let kernel = self.design.kernel();
        let machine = launch.machine(kernel)?;
        self.design.check_races(&machine, self.testbed.most_cycles)?;
        let bytes = machine.memory.len();
        let mut running = match self.running.take() {
            Some(running) if bytes <= running.simulation.bytes => running,
            _ => self.start(bytes)?,
        };
        running.load(&machine)?;

        let link = &mut running.simulation.link();
        let most_cycles = self.testbed.most_cycles;
        self.protocol.give_arguments(link, &launch.arguments(kernel, &machine), &[])?;
        self.protocol.start(link).map_err(|error| explain(&self.design, error))?;
        if !link.wait_for_interrupt(most_cycles).map_err(|error| explain(&self.design, error))? {
            return Err(DaeError::Unfinished(most_cycles));
        }
        let outcome = collect(kernel, &self.protocol, link, &machine, CHEAP_BYTES)?;

        for (parameter, &address) in kernel.parameters().iter().zip(&machine.values) {
            if let Some(buffer) = outcome.buffers.get(&parameter.name) {
                let bytes = buffer.bytes();
                running.contents[address as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        }
        self.running = Some(running);
        Ok(outcome)
    }

    fn start(&self, bytes: usize) -> Result<Running> {
        // A larger memory later would take a new simulation, and lose what is on chip.
        let bytes = if self.design.kernel().keeps_state() { MOST_BYTES } else { bytes };
        let mut simulation = self.testbed.simulate(&self.design, bytes)?;
        simulation.link().reset()?;
        Ok(Running { simulation, contents: Vec::new() })
    }
}

impl Running {
    /// Loading takes a cycle for each beat, and most buffers are as the last launch left them.
    fn load(&mut self, machine: &Machine) -> Result<()> {
        let memory = &machine.memory;
        self.contents.resize(self.contents.len().max(memory.len()), 0);
        let mut link = self.simulation.link();
        let pieces = memory.chunks(PIECE_BYTES).zip(self.contents.chunks_mut(PIECE_BYTES));
        for (address, (wanted, held)) in (0..).step_by(PIECE_BYTES).zip(pieces) {
            let held = &mut held[..wanted.len()];
            if wanted != held {
                link.write_memory(address, wanted)?;
                held.copy_from_slice(wanted);
            }
        }
        Ok(())
    }
}
