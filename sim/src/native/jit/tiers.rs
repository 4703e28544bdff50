//! When to compile, and what runs meanwhile.
//!
//! The code suits what the design did in a sample of cycles, which the interpreter takes. A design
//! that was being reset or loaded will do other things later, so it is compiled again now and then.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use super::Refusal;
use super::compiled::Compiled;
use super::profile::Sampler;
use crate::native::interpreter::Interpreter;
use crate::native::prepare::Prepared;
use crate::native::{Checks, Model};
use crate::{Result, SimError};

/// To compile a node takes about as long as to interpret it for so many cycles. To wait so long at
/// most doubles the cost of a run, whenever that ends. An unoptimised compiler is much slower.
const CYCLES_TO_COMPILE: u64 = if cfg!(debug_assertions) { 30_000 } else { 2_000 };
/// What it costs to start the compiler, as so many more nodes.
const NODES_TO_START: u64 = 200;
/// How many times longer a run has become when it is compiled again.
const GROWTH: u64 = 16;
/// How often a run asks whether the compiler has finished.
const CYCLES_BETWEEN_LOOKS: u64 = 64;

/// A model that is interpreted until it has been compiled.
pub(in crate::native) struct Tiers {
    interpreter: Interpreter,
    /// It has the state, if it is here.
    compiled: Option<Compiled>,
    /// A compiler gives up once it alone holds this.
    design: Arc<Prepared>,
    phase: Phase,
    /// The edges so far, or with no clock the changes to the inputs.
    cycles: u64,
    has_edges: bool,
    /// The phase goes on until this cycle.
    phase_end: u64,
    /// The cycle at which to compile.
    due: u64,
    waits_for_compiler: bool,
}

enum Phase {
    Running,
    /// With the code that the interpreter stands in for.
    Sampling(Sampler, Option<Box<Compiled>>),
    Compiling(JoinHandle<Result<Compiled, Refusal>>),
}

impl Tiers {
    /// Given a cycle at which to compile, it does so in the foreground.
    pub(in crate::native) fn new(
        design: Prepared,
        interpreter: Interpreter,
        due: Option<u64>,
    ) -> Result<Self> {
        let nodes = design.flat.sorted.len().max(1) as u64;
        let mut tiers = Self {
            interpreter,
            compiled: None,
            has_edges: design.busy_edges().contains(&true),
            design: Arc::new(design),
            phase: Phase::Running,
            cycles: 0,
            phase_end: 0,
            due: 0,
            waits_for_compiler: due.is_some(),
        };
        tiers.run_until(due.unwrap_or(CYCLES_TO_COMPILE * (nodes + NODES_TO_START) / nodes));
        tiers.advance()?;
        Ok(tiers)
    }

    /// Leaves things as they are until it is time to sample for a compilation that is `due`.
    fn run_until(&mut self, due: u64) {
        self.phase = Phase::Running;
        self.due = due;
        self.phase_end = due - Sampler::CYCLES.min(due.div_ceil(2));
    }

    /// Goes through the phases that are at their end.
    #[cold]
    fn advance(&mut self) -> Result<()> {
        while self.cycles >= self.phase_end {
            match std::mem::replace(&mut self.phase, Phase::Running) {
                Phase::Running => self.start_sampling(),
                Phase::Sampling(sampler, resting) => {
                    resting.into_iter().for_each(|compiled| self.switch_to(*compiled));
                    self.compile(sampler)?;
                }
                Phase::Compiling(thread) if !thread.is_finished() => {
                    self.phase = Phase::Compiling(thread);
                    break;
                }
                Phase::Compiling(thread) => match thread.join() {
                    Ok(Ok(compiled)) => self.adopt(compiled),
                    // On a processor that Cranelift does not know, say, the interpreter goes on.
                    _ => self.run_until(u64::MAX),
                },
            }
        }
        Ok(())
    }

    fn start_sampling(&mut self) {
        let resting = self.switch_to_interpreter();
        self.phase = Phase::Sampling(Sampler::new(&self.interpreter), resting.map(Box::new));
        self.phase_end = self.due;
    }

    fn compile(&mut self, sampler: Sampler) -> Result<()> {
        let design = Arc::clone(&self.design);
        let compile = move || Compiled::new(&design, &sampler, &|| Arc::strong_count(&design) > 1);
        if self.waits_for_compiler {
            let refused = |cause| SimError::Misuse(format!("`native` cannot compile: {cause}"));
            self.adopt(compile().map_err(refused)?);
            return Ok(());
        }
        match thread::Builder::new().name("gatesmith-jit".to_owned()).spawn(compile) {
            Ok(thread) => self.phase = Phase::Compiling(thread),
            Err(_) => self.run_until(u64::MAX),
        }
        Ok(())
    }

    fn adopt(&mut self, compiled: Compiled) {
        self.switch_to_interpreter();
        self.switch_to(compiled);
        match self.due {
            0 => self.run_until(u64::MAX),
            // The compiler may have been slow.
            due => self.run_until(due.saturating_mul(GROWTH).max(4 * self.cycles)),
        }
    }

    /// Returns the code that was running.
    fn switch_to_interpreter(&mut self) -> Option<Compiled> {
        let mut compiled = self.compiled.take()?;
        compiled.hand_back(&mut self.interpreter);
        Some(compiled)
    }

    fn switch_to(&mut self, mut compiled: Compiled) {
        compiled.take_over(&mut self.interpreter);
        self.compiled = Some(compiled);
    }

    #[inline]
    fn count_cycle(&mut self) {
        self.cycles += 1;
        if let Phase::Sampling(sampler, _) = &mut self.phase {
            sampler.look(self.interpreter.settled_words());
        }
    }
}

impl Model for Tiers {
    fn write(&mut self, pin: usize, value: &[u64]) {
        match &mut self.compiled {
            Some(compiled) => compiled.write(pin, value),
            None => self.interpreter.write(pin, value),
        }
    }

    fn write_clock(&mut self, pin: usize, level: u64) {
        match &mut self.compiled {
            Some(compiled) => compiled.write_clock(pin, level),
            None => self.interpreter.write_clock(pin, level),
        }
    }

    #[inline]
    fn read(&mut self, pin: usize, value: &mut [u64]) {
        match &mut self.compiled {
            Some(compiled) => compiled.read(pin, value),
            None => self.interpreter.read(pin, value),
        }
    }

    #[inline]
    fn take_edges(&mut self, edges: &[usize]) {
        self.count_cycle();
        match &mut self.compiled {
            Some(compiled) => compiled.take_edges(edges),
            None => self.interpreter.take_edges(edges),
        }
    }

    fn repeat(&mut self, edge: usize, most: u64, checks: &mut Checks) -> u64 {
        let until_next_look = match self.phase {
            Phase::Running => self.phase_end.saturating_sub(self.cycles).max(1),
            Phase::Sampling(..) => 1,
            Phase::Compiling(_) => CYCLES_BETWEEN_LOOKS,
        };
        let most = most.min(until_next_look);
        if let Phase::Sampling(sampler, _) = &mut self.phase {
            sampler.look(self.interpreter.settled_words());
        }
        let taken = match &mut self.compiled {
            Some(compiled) => compiled.repeat(edge, most, checks),
            None => self.interpreter.repeat(edge, most, checks),
        };
        self.cycles += taken;
        taken
    }

    fn apply_async_resets(&mut self) -> bool {
        match &mut self.compiled {
            Some(compiled) => compiled.apply_async_resets(),
            None => self.interpreter.apply_async_resets(),
        }
    }

    #[inline]
    fn improve(&mut self) -> Result<()> {
        if !self.has_edges {
            self.count_cycle();
        }
        if self.cycles < self.phase_end { Ok(()) } else { self.advance() }
    }
}
