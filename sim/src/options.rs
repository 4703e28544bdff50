//! How a simulation is set up.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use gatesmith_dsl::Circuit;

use crate::engine::Backend;
use crate::externals::netlist_for;
use crate::harness::Sources;
use crate::icarus::Icarus;
use crate::watchdog::Watchdog;
use crate::wave::{Format, Span};
use crate::wiring::Wiring;
use crate::{Engine, Result, Sim, SimError, native, verilator};

/// Settings for a [`Sim`].
#[derive(Debug, Clone)]
pub struct SimOptions {
    engine: Engine,
    pub(crate) seed: u64,
    pub(crate) wave: Option<(PathBuf, Format)>,
    pub(crate) wave_span: Span,
    inner_nets: bool,
    random_start: bool,
    pub(crate) patience: u64,
    hang_timeout: Duration,
    optimize: bool,
    compile_after: Option<u64>,
    cache: Option<PathBuf>,
}

impl SimOptions {
    /// The defaults, on `engine`.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            seed: 1,
            wave: None,
            wave_span: Span::default(),
            inner_nets: false,
            random_start: false,
            patience: 100_000,
            hang_timeout: Duration::from_secs(120),
            optimize: true,
            compile_after: None,
            cache: None,
        }
    }

    /// Seeds the stream drivers and [`Sim::random`]. One seed gives one run on every engine.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Records every port and named net in a VCD file, written when the simulation ends.
    pub fn vcd(self, path: impl Into<PathBuf>) -> Self {
        Self { wave: Some((path.into(), Format::Vcd)), inner_nets: true, ..self }
    }

    /// Like [`vcd`](SimOptions::vcd), and in its place, in GTKWave's compressed format.
    #[cfg(feature = "fst")]
    pub fn fst(self, path: impl Into<PathBuf>) -> Self {
        Self { wave: Some((path.into(), Format::Fst)), inner_nets: true, ..self }
    }

    /// Has the waveform keep only the last `cycles` of the run, which end at any failure.
    pub fn wave_window(self, cycles: u64) -> Self {
        Self { wave_span: Span { window: Some(cycles), ..self.wave_span }, ..self }
    }

    /// Has the waveform begin at `cycle`. The run gets there without looking at any net.
    pub fn wave_from(self, cycle: u64) -> Self {
        Self { wave_span: Span { first_cycle: cycle, ..self.wave_span }, ..self }
    }

    /// Lets [`Sim::peek`] read every named net by its path in the Verilog, such as `u_fifo.head`.
    pub fn inner_nets(self) -> Self {
        Self { inner_nets: true, ..self }
    }

    /// Starts the registers and memories that have no power-up value at random, from the seed, so
    /// that a missing reset shows. The test's own random numbers stay the same. It needs `native`.
    pub fn random_start(self) -> Self {
        Self { random_start: true, ..self }
    }

    /// How many cycles a wait may go without progress before it times out; 100,000 by default.
    pub fn patience(self, cycles: u64) -> Self {
        Self { patience: cycles, ..self }
    }

    /// How long external Verilog may take over one step; two minutes by default. With
    /// `Duration::MAX` nothing watches it, and Verilator's steps are quicker.
    pub fn hang_timeout(self, limit: Duration) -> Self {
        Self { hang_timeout: limit, ..self }
    }

    /// Builds a Verilator model without optimisation, which suits a large circuit and a short run.
    pub fn quick_build(self) -> Self {
        Self { optimize: false, ..self }
    }

    /// Has `native` stop and compile after exactly this many clock edges, and again after each
    /// 16 times as many: 0 compiles once, at the start, and `u64::MAX` never. Left alone, it compiles
    /// in the background once a run is long enough to gain. No result depends on it. It needs the
    /// feature `jit`.
    pub fn compile_after(self, edges: u64) -> Self {
        Self { compile_after: Some(edges), ..self }
    }

    /// Where Verilator models are kept. By default that is `$GATESMITH_CACHE`, or else
    /// `gatesmith` in the user's cache folder.
    pub fn cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Starts simulating `circuit`, from power-up, with every input low and no reset acting.
    pub fn start<Io>(&self, circuit: &Circuit<Io>) -> Result<Sim> {
        if self.random_start && self.engine != Engine::Native {
            let engine = self.engine;
            return Err(SimError::Misuse(format!("a random start needs `native`, not `{engine}`")));
        }
        let circuit = circuit.untyped();
        let netlist = netlist_for(self.engine, circuit.netlist())?;
        let external = netlist.first_external();
        let scopes = netlist.scopes();
        let wiring = Wiring::new(&netlist, &scopes, self.inner_nets);
        let interface = Arc::new(wiring.interface.clone());
        let backend: Box<dyn Backend> = match self.engine {
            Engine::Native => {
                let seed = self.random_start.then_some(self.seed);
                native::start(&scopes, &wiring, seed, self.compile_after)?
            }
            Engine::Icarus => {
                // Only external Verilog can hang, and a large netlist may well be this slow.
                let limit = external.map_or(Duration::MAX, |_| self.hang_timeout);
                Box::new(Icarus::start(Sources::new(&circuit, &wiring), &interface, limit)?)
            }
            Engine::Verilator => {
                let sources = Sources::new(&circuit, &wiring);
                let model =
                    verilator::start(&sources, &interface, self.optimize, self.cache.as_deref())?;
                match external.filter(|_| self.hang_timeout < Duration::MAX) {
                    Some(_) => Box::new(Watchdog::new(Box::new(model), self.hang_timeout)),
                    None => Box::new(model),
                }
            }
        };
        Sim::on(backend, interface, wiring.paths(), self)
    }
}
