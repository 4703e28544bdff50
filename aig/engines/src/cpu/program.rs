//! A circuit compiled for one width of slot.

use gatesmith_frontend::aiger::plan::Network;
use memmap2::MmapMut;

use super::kernel::Code;
use super::machine::Executable;
use super::runs;
use super::vector::Vector;
use crate::layout::{Layout, Slot};

pub(crate) struct Program {
    /// The 32-bit words in a slot.
    pub lanes: usize,
    pub slots: usize,
    pub initial: Vec<bool>,
    pub inputs: Vec<Slot>,
    pub latches: Vec<Slot>,
    pub observed: Vec<Slot>,
    /// Afterwards the observed slots and the latches hold the cycle's results.
    pub code: Body,
}

pub(crate) enum Body {
    Interpreted(Code),
    Machine(Executable),
}

impl Body {
    /// One cycle.
    #[inline(always)]
    pub(crate) fn run<V: Vector, const LANES: usize>(&self, unit: V, values: &mut [[u32; LANES]]) {
        match self {
            Self::Interpreted(code) => code.run(unit, values),
            Self::Machine(code) => code.run(values),
        }
    }
}

impl Program {
    /// For a thread that has so many `patterns` to run.
    pub(crate) fn new(network: &Network, patterns: u64) -> Self {
        let lanes = match patterns {
            ..=32 => 1,
            33..=512 => 16,
            _ => 32,
        };
        // Longer runs keep more values alive, which costs little while each is one word.
        let window = if lanes == 1 { 1 << 14 } else { 1 << 10 };
        let Layout { slots, inputs, latches, observed, mut code, commits } =
            Layout::new(network, &runs::schedule(network, window), u32::MAX);
        code.extend(commits);
        let slots = slots as usize;
        let initial = network.initial.clone();
        let code = Body::Interpreted(Code::new(&code, lanes));
        Self { lanes, slots, initial, inputs, latches, observed, code }
    }

    /// Room for the values: aligned, zeroed, and in large pages where the system has them.
    pub(crate) fn memory(&self) -> std::io::Result<MmapMut> {
        let memory = MmapMut::map_anon(4 * self.slots * self.lanes)?;
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(memory)
    }
}
