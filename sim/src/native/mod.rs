//! The built-in engine, which runs the flattened netlist: in an interpreter at first, and with the
//! feature `jit` as machine code once that pays.

mod interpreter;
#[cfg(feature = "jit")]
mod jit;
mod prepare;

use gatesmith_dsl::netlist::{Edge, Scope};

use crate::Result;
use crate::checks::{Tick, all_hold};
use crate::engine::Backend;
use crate::interface::CheckGroup;
use crate::wiring::Wiring;
use interpreter::Interpreter;
use prepare::{Prepared, edge_number};

/// A design's state and logic. The logic follows the inputs and the state whenever it is needed.
trait Model: Send {
    fn write(&mut self, pin: usize, value: &[u64]);

    /// No logic reads a clock, so none has to follow.
    fn write_clock(&mut self, pin: usize, level: u64);

    fn read(&mut self, pin: usize, value: &mut [u64]);

    /// Takes these [edges](edge_number) at once.
    fn take_edges(&mut self, edges: &[usize]);

    /// Applies together all that are active, since one may end another. Says if a value changed.
    fn apply_async_resets(&mut self) -> bool;

    /// Takes one edge up to `most` times, while the checks hold. Returns how often, which is at
    /// least once if they do.
    fn repeat(&mut self, edge: usize, most: u64, checks: &mut Checks) -> u64 {
        for taken in 0..most {
            let mut word = [0];
            let read = |pin| {
                self.read(pin, &mut word);
                Some(word[0])
            };
            if !all_hold(checks.groups, checks.hits, read) {
                return taken;
            }
            self.take_edges(&[edge]);
            while checks.has_async_resets && self.apply_async_resets() {}
        }
        most
    }

    /// Comes before each use that follows a change, so that it may become a quicker model.
    fn improve(&mut self) -> Result<()> {
        Ok(())
    }
}

/// What has to be looked at between the edges of a run.
struct Checks<'a> {
    groups: &'a [CheckGroup],
    hits: &'a mut [Vec<u64>],
    has_async_resets: bool,
}

struct Clock {
    is_high: bool,
    /// Its level when time last passed.
    was_high: bool,
}

/// Turns the clocks' levels and pulses into a model's edges.
struct Native<M> {
    model: M,
    clocks: Vec<Clock>,
    /// For each pin.
    clock_at: Vec<Option<usize>>,
    /// For each edge, whether anything happens at it.
    is_busy: Vec<bool>,
    /// Those being taken. It is kept for its room.
    edges: Vec<usize>,
    has_async_resets: bool,
    /// Nothing has changed since the asynchronous resets last acted.
    is_steady: bool,
}

/// With a seed, what has no power-up value starts at random.
pub(crate) fn start(
    scopes: &[Scope],
    wiring: &Wiring,
    seed: Option<u64>,
    compile_after: Option<u64>,
) -> Result<Box<dyn Backend>> {
    let design = Prepared::new(scopes, wiring);
    let is_busy = design.busy_edges();
    let interpreter = Interpreter::new(&design, seed);
    match compile_after {
        Some(u64::MAX) => Ok(Native::boxed(interpreter, wiring, is_busy)),
        #[cfg(feature = "jit")]
        _ => {
            Ok(Native::boxed(jit::Tiers::new(design, interpreter, compile_after)?, wiring, is_busy))
        }
        #[cfg(not(feature = "jit"))]
        None => Ok(Native::boxed(interpreter, wiring, is_busy)),
        #[cfg(not(feature = "jit"))]
        Some(_) => Err(crate::SimError::Misuse("`compile_after` needs the feature `jit`".into())),
    }
}

impl<M: Model + 'static> Native<M> {
    fn boxed(model: M, wiring: &Wiring, is_busy: Vec<bool>) -> Box<dyn Backend> {
        let mut clocks = Vec::new();
        let mut clock_at = vec![None; wiring.interface.pins.len()];
        for clock in &wiring.interface.clocks {
            clock_at[clock.pin] = Some(clocks.len());
            clocks.push(Clock { is_high: false, was_high: false });
        }
        Box::new(Self {
            model,
            clocks,
            clock_at,
            is_busy,
            edges: Vec::new(),
            has_async_resets: wiring.interface.has_async_resets,
            is_steady: false,
        })
    }

    fn let_resets_act(&mut self) -> Result<()> {
        if !self.is_steady {
            self.model.improve()?;
            while self.has_async_resets && self.model.apply_async_resets() {}
            self.is_steady = true;
        }
        Ok(())
    }

    fn take_edges(&mut self) {
        self.edges.retain(|&edge| self.is_busy[edge]);
        if !self.edges.is_empty() {
            self.model.take_edges(&self.edges);
            self.edges.clear();
            self.is_steady = false;
        }
    }
}

impl<M: Model + 'static> Backend for Native<M> {
    fn write(&mut self, pin: usize, value: &[u64]) {
        if let Some(clock) = self.clock_at[pin] {
            self.clocks[clock].is_high = value[0] == 1;
            self.model.write_clock(pin, value[0]);
        } else {
            self.model.write(pin, value);
            self.is_steady = false;
        }
    }

    #[inline]
    fn read(&mut self, pin: usize, value: &mut [u64]) -> bool {
        self.model.read(pin, value);
        true
    }

    #[inline]
    fn settle(&mut self) -> Result<()> {
        self.model.improve()
    }

    /// Takes the edges of the clock pins that were written.
    fn wait(&mut self, _picoseconds: u64) -> Result<()> {
        for (index, clock) in self.clocks.iter_mut().enumerate() {
            if std::mem::replace(&mut clock.was_high, clock.is_high) != clock.is_high {
                let edge = if clock.is_high { Edge::Rising } else { Edge::Falling };
                self.edges.push(edge_number(index, edge));
            }
        }
        self.take_edges();
        self.let_resets_act()
    }

    fn runs_without_time(&self) -> bool {
        true
    }

    fn run(
        &mut self,
        tick: &mut Tick,
        end: u64,
        groups: &[CheckGroup],
        hits: &mut [Vec<u64>],
    ) -> Result<()> {
        self.let_resets_act()?;
        let edge = edge_number(tick.clock, Edge::Rising);
        let mut checks = Checks { groups, hits, has_async_resets: self.has_async_resets };
        while tick.cycle < end {
            self.model.improve()?;
            match self.model.repeat(edge, end - tick.cycle, &mut checks) {
                0 => break,
                taken => tick.cycle += taken,
            }
        }
        Ok(())
    }

    #[inline]
    fn pulse(&mut self, clocks: &[Tick]) -> Result<()> {
        if let [only] = clocks {
            let edge = edge_number(only.clock, Edge::Rising);
            if self.is_busy[edge] {
                self.model.take_edges(&[edge]);
            }
            return Ok(());
        }
        for tick in clocks {
            self.edges.push(edge_number(tick.clock, Edge::Rising));
        }
        self.take_edges();
        Ok(())
    }
}
