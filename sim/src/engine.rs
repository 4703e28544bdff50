//! The simulators, and the little that a testbench needs of one.

use std::fmt;
use std::str::FromStr;

use crate::Result;
use crate::checks::{Tick, all_hold};
use crate::interface::CheckGroup;
use crate::verilator::{CXX, VERILATOR};

/// A simulator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Built in. It needs no tool and starts at once, and it runs the netlist, not the Verilog.
    /// With the feature `jit`, a long run becomes machine code.
    Native,
    /// Compiles the emitted Verilog to C++.
    Verilator,
    /// Interprets the emitted Verilog, with unknown values.
    Icarus,
}

impl Engine {
    /// Every engine.
    pub const ALL: &[Self] = &[Self::Native, Self::Verilator, Self::Icarus];

    fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Verilator => "verilator",
            Self::Icarus => "icarus",
        }
    }
}

impl Default for Engine {
    /// Verilator where it and a C++ compiler are installed, and otherwise `Native`.
    fn default() -> Self {
        if VERILATOR.path().is_ok() && CXX.path().is_ok() { Self::Verilator } else { Self::Native }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|engine| engine.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| "the engines are native, verilator and icarus".to_owned())
    }
}

/// A running model, seen through the pins of its [`Interface`](crate::interface::Interface).
pub(crate) trait Backend: Send {
    fn write(&mut self, pin: usize, value: &[u64]);

    /// Reads an output as of the last `settle`. Returns false if a bit is unknown.
    fn read(&mut self, pin: usize, value: &mut [u64]) -> bool;

    /// Lets the logic follow the inputs and the state.
    fn settle(&mut self) -> Result<()>;

    /// Settles, and lets this much time pass. Only external Verilog can tell.
    fn wait(&mut self, _picoseconds: u64) -> Result<()> {
        self.settle()
    }

    /// Gives a settled model a pulse on each of these clocks at once. A timed one has its clock
    /// pins written instead.
    fn pulse(&mut self, clocks: &[Tick]) -> Result<()>;

    /// Whether [`run`](Backend::run) suits even a timed model, whose asynchronous resets then act.
    fn runs_without_time(&self) -> bool {
        false
    }

    /// Pulses a lone clock, and counts its cycles, until `end` or until an assertion would fail.
    /// Being here, the loop is compiled for each engine, with no dynamic call in it.
    fn run(
        &mut self,
        tick: &mut Tick,
        end: u64,
        groups: &[CheckGroup],
        hits: &mut [Vec<u64>],
    ) -> Result<()> {
        while tick.cycle < end {
            self.settle()?;
            let mut word = [0];
            if !all_hold(groups, hits, |pin| self.read(pin, &mut word).then_some(word[0])) {
                break;
            }
            self.pulse(&[*tick])?;
            tick.cycle += 1;
        }
        Ok(())
    }
}
