//! The farm's own test: random related pairs, against the software model.

use gatesmith_sim::{Result, Sim, Tested};

use super::{Farm, FarmDriver, FarmIo};
use crate::align::{AlignError, Detail};
use crate::link::SimLink;
use crate::memory::AxiResponder;

const MEMORY_BYTES: u64 = 1 << 16;
/// The chance that any stream, of the farm's or of its bus, pauses in a cycle.
const PAUSE: f64 = 0.1;

impl Tested for Farm {
    fn test(&self, sim: &mut Sim, io: FarmIo) -> Result<()> {
        match self.run_pairs(sim, io) {
            Ok(()) => Ok(()),
            Err(AlignError::Sim(error)) => Err(error),
            Err(error) => sim.ensure(false, error),
        }
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(crate::TESTBENCH_STEPS)
    }
}

impl Farm {
    fn run_pairs(&self, sim: &mut Sim, io: FarmIo) -> Result<(), AlignError> {
        let mut pairs = self.aligner.random_pairs(sim);
        // The shortest go first, so that a testbench that stops early has a result in it.
        pairs.reverse();
        let memory = AxiResponder::attach(sim, io.memory, MEMORY_BYTES, PAUSE)?;
        let mut link = SimLink::to_streams(sim, &io.streams())?.playing_memory(memory);
        link.set_pauses(PAUSE, PAUSE)?;
        // An exact path is one that the model can judge.
        let mut driver = FarmDriver::over(&Self { trusts_tiles: false, ..self.clone() }, link);
        let detail = if self.aligner.directions { Detail::Path } else { Detail::Score };
        for pairs in pairs.chunks(2) {
            let mut windows = Vec::new();
            for (query, target) in pairs {
                windows.push((driver.store(query)?, driver.store(target)?));
            }
            for ((query, target), found) in pairs.iter().zip(driver.align(&windows, detail)?) {
                self.aligner.check_alignment((query, target), &found)?;
            }
        }
        Ok(())
    }
}
