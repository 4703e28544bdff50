//! A user's Verilog as a design of the catalog.

mod parameters;

use gatesmith_dsl::netlist::ones;
use gatesmith_dsl::prelude::*;
use gatesmith_dsl::{ImportedVerilog, VerilogPorts};
use gatesmith_sim::{Result, Sim, Tested};

use crate::TESTBENCH_STEPS;
pub use parameters::VerilogParameters;

/// Imported Verilog, whose test gives it random inputs.
pub struct RandomRun {
    imported: ImportedVerilog,
    has_reset: bool,
    /// How many rising edges the test takes.
    pub cycles: u64,
}

impl RandomRun {
    /// The names of its outputs and its pads.
    pub fn results(&self) -> Vec<String> {
        let io = self.io();
        io.outputs().chain(io.pads()).map(str::to_owned).collect()
    }
}

impl Design for RandomRun {
    type Io = VerilogPorts;

    fn io(&self) -> VerilogPorts {
        self.imported.io()
    }

    fn build(&self, m: &Module, io: VerilogPorts) {
        self.imported.build(m, io);
    }

    fn name(&self) -> String {
        self.imported.name()
    }

    fn about(&self) -> String {
        self.imported.about()
    }

    fn warnings(&self) -> Vec<String> {
        self.imported.warnings()
    }

    fn as_known_design(&self) -> Option<&dyn std::any::Any> {
        Some(self)
    }
}

impl Tested for RandomRun {
    /// Only its own assertions judge it.
    fn test(&self, sim: &mut Sim, io: VerilogPorts) -> Result<()> {
        let inputs = Vec::from_iter(io.inputs().map(|name| io[name]));
        for pad in io.pads() {
            sim.pull(pad, Pull::Down)?;
        }
        // Verilator misses an asynchronous reset that acts from the start, so each gets an edge.
        inputs.iter().try_for_each(|&input| sim.poke(input, ones(input.width())))?;
        inputs.iter().try_for_each(|&input| sim.poke(input, 0))?;
        if self.has_reset {
            sim.reset()?;
        }
        sim.run_with_random_inputs(&inputs, self.cycles.saturating_sub(sim.cycles()))
    }

    /// Random inputs may well break its assumptions.
    fn has_testbench(&self) -> bool {
        !self.imported.has_checks()
    }

    fn testbench_steps(&self) -> Option<u64> {
        Some(TESTBENCH_STEPS)
    }
}
