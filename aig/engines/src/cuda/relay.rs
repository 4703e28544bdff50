//! Runs many patterns on the interpreter, on the circuit's own code, or on one and then the other.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ScopedJoinHandle};

use gatesmith_frontend::aiger::plan::Network;
use gatesmith_sim::Result;

use super::Ran;
use super::compiled::{Commission, Compiled, Kernels};
use super::launch::Interpreter;
use super::steps::Steps;
use super::wave::{Slice, Waves};
use crate::pace;

/// About how long the interpreter runs before it looks whether the compiler is done.
const SLICE_SECONDS: f64 = 0.03;
/// It runs no fewer cycles, since to fetch and leave the state can take half as long as one.
const SLICE_CYCLES: u64 = 16;

pub(crate) fn interpret(waves: Waves, plan: Steps) -> Result<Ran> {
    let mut interpreter = Interpreter::new(&waves, plan)?;
    let (sum, seconds) = waves.run(|waves, slice| interpreter.advance(waves, slice))?;
    Ok(Ran { sum, seconds, compiled_share: 0.0 })
}

/// Waits for the compiler.
pub(crate) fn compile(waves: Waves, commission: &Commission) -> Result<Ran> {
    let kernels = commission.compile(&AtomicBool::new(true))?;
    let mut compiled = Compiled::new(&waves, kernels.expect("they stay wanted"))?;
    let (sum, seconds) = waves.run(|waves, slice| compiled.advance(waves, slice))?;
    Ok(Ran { sum, seconds, compiled_share: 1.0 })
}

/// Interprets until the compiler is done. If the run ends first, the pieces under way are
/// finished for the cache, since NVRTC cannot be stopped.
pub(crate) fn interpret_while_compiling(waves: Waves, commission: &Commission) -> Result<Ran> {
    let is_wanted = AtomicBool::new(true);
    thread::scope(|scope| {
        let compiler = scope.spawn(|| commission.compile(&is_wanted));
        let ran = Relay::run(waves, commission.network, compiler);
        is_wanted.store(false, Ordering::Relaxed);
        ran
    })
}

struct Relay<'a> {
    network: &'a Network,
    compiler: Option<ScopedJoinHandle<'a, Result<Option<Kernels>>>>,
    interpreter: Option<Interpreter>,
    compiled: Option<Compiled>,
    /// The lanes times cycles that the compiled code has done.
    compiled_work: f64,
}

impl<'a> Relay<'a> {
    fn run(
        waves: Waves,
        network: &'a Network,
        compiler: ScopedJoinHandle<'a, Result<Option<Kernels>>>,
    ) -> Result<Ran> {
        let work = waves.run.patterns.div_ceil(32) as f64 * waves.run.cycles as f64;
        let interpreter = Some(Interpreter::new(&waves, Steps::new(network, waves.device.gpu))?);
        let compiler = Some(compiler);
        let mut relay = Self { network, compiler, interpreter, compiled: None, compiled_work: 0.0 };
        let (sum, seconds) = waves.run(|waves, slice| relay.advance(waves, slice))?;
        Ok(Ran { sum, seconds, compiled_share: relay.compiled_work / work })
    }

    fn advance(&mut self, waves: &mut Waves, mut slice: Slice) -> Result<u64> {
        self.change_over(waves)?;
        if let Some(compiled) = &mut self.compiled {
            let cycles = compiled.advance(waves, slice)?;
            self.compiled_work += (slice.lanes * cycles) as f64;
            return Ok(cycles);
        }
        let cycle = pace::interpreted(self.network, waves.device.gpu, slice.lanes);
        slice.cycles = slice.cycles.min(SLICE_CYCLES.max((SLICE_SECONDS / cycle) as u64));
        let interpreter = self.interpreter.as_mut().expect("it stays until the change");
        let cycles = interpreter.advance(waves, slice)?;
        waves.device.wait()?;
        Ok(cycles)
    }

    fn change_over(&mut self, waves: &Waves) -> Result<()> {
        let Some(compiler) = self.compiler.take_if(|compiler| compiler.is_finished()) else {
            return Ok(());
        };
        match compiler.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(kernels) => {
                // Its memory is free once the GPU has caught up.
                self.interpreter = None;
                waves.device.wait()?;
                self.compiled = Some(Compiled::new(waves, kernels.expect("they are wanted"))?);
            }
            Err(error) => {
                gatesmith_tools::note(format!("warning: the circuit stays interpreted: {error}"))
            }
        }
        Ok(())
    }
}
