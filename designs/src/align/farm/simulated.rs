//! A farm and a model of DRAM, in a simulation.

use gatesmith_dsl::prelude::*;
use gatesmith_sim::{Sim, SimError, SimOptions};

use super::hardware::Streams;
use super::{ADDRESS_BITS, Farm};
use crate::align::error::{Result, require};
use crate::link::SimLink;
use crate::memory::{Backdoor, MemoryModel, PortShape, Timing};

/// Round sizes let other files use the same Verilator model.
const LEAST_BYTES: u64 = 1 << 20;
const MOST_BYTES: u64 = 1 << 29;

/// A simulation of a [`Farm`] with a [`MemoryModel`] of DRAM, on any engine.
pub struct SimulatedFarm {
    sim: Sim,
    io: RigIo,
}

struct Rig<'a> {
    farm: &'a Farm,
    memory: MemoryModel,
}

#[derive(Clone, Copy, Bundle)]
struct RigIo {
    #[port(prefix = "")]
    streams: Streams,
    backdoor: Backdoor,
}

impl Design for Rig<'_> {
    type Io = RigIo;

    fn io(&self) -> RigIo {
        RigIo { streams: self.farm.io().streams(), backdoor: self.memory.io().backdoor }
    }

    #[named]
    fn build(&self, m: &Module, io: RigIo) {
        let farm = m.instance(self.farm);
        let memory = m.instance(&self.memory);
        io.streams.drive(farm.streams());
        io.backdoor.drive(memory.backdoor);
        farm.memory.serve(m, memory.client);
    }
}

impl SimulatedFarm {
    /// Starts `farm`, with room for this many letters.
    pub fn start(farm: &Farm, options: &SimOptions, letters: u64) -> Result<Self> {
        let in_byte = u64::from(8 / farm.slot_bits());
        require(letters <= MOST_BYTES * in_byte, || {
            let most = MOST_BYTES * in_byte;
            format!("a simulated memory holds {most} letters, and {letters} are needed")
        })?;
        let bytes = letters.div_ceil(in_byte).next_power_of_two().max(LEAST_BYTES);
        let shape = PortShape::new(ADDRESS_BITS, farm.bus_bits).with_len_bits(8);
        let memory = MemoryModel::new(shape, bytes, Timing::Dram);
        let circuit = elaborate(&Rig { farm, memory }).map_err(SimError::from)?;
        Ok(Self { sim: options.start(&circuit)?, io: circuit.io() })
    }

    /// Resets the farm, and takes over its streams. A simulation has one link.
    pub fn link(&mut self) -> Result<SimLink<'_>> {
        Ok(SimLink::to_streams(&mut self.sim, &self.io)?.with_memory(self.io.backdoor))
    }

    /// Ends the simulation, and with it any waveform.
    pub fn finish(self) -> Result<()> {
        Ok(self.sim.finish()?)
    }
}
