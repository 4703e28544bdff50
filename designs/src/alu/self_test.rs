//! A fabric with a program, and their test: random arguments, against an interpreter of the source.

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::loops::interpret;
use gatesmith_sim::{Sim, SimError, Tested};

use super::error::Result;
use super::{
    AluError, Costs, Driver, FabricIo, PlanOptions, Program, Results, Sizes, Values, Variable,
};

pub(super) const EXAMPLE: &str = include_str!("example.c");
/// Every kind of operation, so that the test reaches what the fabric's own program does not.
const EXERCISE: &str = include_str!("exercise.c");
/// The most cycles and words of a program that the test runs, which the testbench then replays.
const LONGEST_TEST: u64 = 50_000;
/// For a fabric whose own program is too long. It needs one unit and a few words.
const STAND_IN: &str = "void f(int a[]) { for (int i = 0; i < 20; i++) a[i] += a[i + 1]; }";
/// The chance that a stream pauses in a cycle.
const PAUSE: f64 = 0.2;

/// A [`Fabric`](super::Fabric) with a program, which its testbench runs and `emit` writes.
#[derive(Debug, Clone)]
pub struct Alu {
    program: Program,
    pub(super) warnings: Vec<String>,
}

impl Alu {
    /// The fabric that `program` was compiled for.
    pub fn new(program: Program) -> Self {
        let mut alu = Self { program, warnings: Vec::new() };
        if alu.program.source().is_some() && !alu.is_short() {
            let warning = format!(
                "the program takes over {LONGEST_TEST} cycles to load and run, so the test runs a \
                 short one; `.sizes` gives smaller sizes"
            );
            alu.warnings.push(warning);
        }
        alu
    }

    /// Its program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    fn is_short(&self) -> bool {
        let program = &self.program;
        let loading = program.memory_words() + program.words().count() as u64;
        program.source().is_some() && program.predicted_cycles() + loading <= LONGEST_TEST
    }

    /// Some C of our own, for the same fabric.
    fn compile(&self, text: &str) -> Result<Program> {
        let fabric = self.program.fabric();
        let costs = Costs::of_fabric(fabric);
        let options = PlanOptions { space: fabric.units, costs, ..PlanOptions::default() };
        options.plan_text("exercise.c", text, &Sizes::new())?.compile(fabric)
    }

    fn check_all(&self, sim: &mut Sim, io: FabricIo) -> Result<()> {
        let own = if self.is_short() { self.program.clone() } else { self.compile(STAND_IN)? };
        // `warnings` says so, if the fabric is too small for the exercise.
        let programs = Vec::from_iter([own].into_iter().chain(self.compile(EXERCISE).ok()));
        check(&programs, sim, io, PAUSE).map(drop)
    }
}

/// Runs programs in turn. Returns the operations that the last did in a cycle, unless its
/// arguments stopped it.
fn check(programs: &[Program], sim: &mut Sim, io: FabricIo, pause: f64) -> Result<Option<f64>> {
    let memories = Vec::from_iter(programs.iter().map(|program| random_memory(program, sim)));
    let mut driver = Driver::new(programs[0].fabric(), sim, io)?;
    driver.set_pause(pause)?;
    let run =
        |(program, memory): (&Program, &Vec<_>)| driver.run(program, &parameters(program, memory));
    let runs = Vec::from_iter(programs.iter().zip(&memories).map(run));
    drop(driver);
    let mut rate = None;
    for ((program, memory), found) in programs.iter().zip(memories).zip(runs) {
        rate = judge(program, memory, found, sim)?;
    }
    Ok(rate)
}

fn judge(
    program: &Program,
    mut memory: Vec<Vec<i32>>,
    found: Result<Results>,
    sim: &Sim,
) -> Result<Option<f64>> {
    let source = program.source().expect("it is short, or was just compiled");
    let is_defined = interpret(&source.statements, &mut memory).is_some();
    if !is_defined {
        let is_reported = matches!(found, Err(AluError::Source(_)));
        return Ok(sim
            .ensure(is_reported, "a division by zero or a bad subscript was missed")
            .map(|()| None)?);
    }
    let found = found?;
    for (name, expected) in parameters(program, &memory) {
        sim.ensure(found.values[&name] == expected, format_args!("`{name}` is wrong"))?;
    }
    let result = source.result.map(|index| memory[index][0]);
    sim.ensure(found.result == result, "the result is wrong")?;
    let cycles = found.cycles;
    let predicted = program.predicted_cycles();
    let is_on_time = cycles == predicted || program.is_in_dram();
    sim.ensure(is_on_time, format_args!("it took {cycles} cycles, not {predicted}"))?;
    Ok(Some(source.operations() / cycles.max(1) as f64))
}

/// Arguments of every magnitude, and none of them zero. Where the function checks subscripts, they
/// are small enough to serve as those.
fn random_memory(program: &Program, sim: &mut Sim) -> Vec<Vec<i32>> {
    let statements = program.source().into_iter().flat_map(|source| &source.statements);
    let accesses = statements.flat_map(|statement| statement.accesses());
    let checked = accesses.filter(|access| access.computed.is_some());
    let bound =
        checked.map(|access| program.variables()[access.variable].length.max(1) as i32).min();
    let mut number = |variable: &Variable| {
        let any = sim.random_below(1 << 32) as i32 >> sim.random_below(28);
        let number = bound.map_or(any, |bound| any.rem_euclid(bound));
        match variable.wrapped(number) {
            0 if bound != Some(1) => 1,
            other => other,
        }
    };
    let elements = |variable: &Variable| match program.sizes().get(&variable.name) {
        _ if !variable.is_parameter => vec![0; variable.length as usize],
        Some(&size) => vec![size],
        None => (0..variable.length).map(|_| number(variable)).collect(),
    };
    program.variables().iter().map(elements).collect()
}

fn parameters(program: &Program, memory: &[Vec<i32>]) -> Values {
    let given = program.variables().iter().zip(memory).filter(|(found, _)| found.is_parameter);
    given.map(|(variable, elements)| (variable.name.clone(), elements.clone())).collect()
}

fn as_failure<T: Default>(outcome: Result<T>, sim: &Sim) -> Result<T, SimError> {
    match outcome {
        Ok(value) => Ok(value),
        Err(AluError::Sim(error)) => Err(error),
        Err(error) => sim.ensure(false, error).map(|()| T::default()),
    }
}

impl Design for Alu {
    type Io = FabricIo;

    fn io(&self) -> FabricIo {
        self.program.fabric().io()
    }

    fn build(&self, m: &Module, io: FabricIo) {
        self.program.fabric().build(m, io);
    }

    fn about(&self) -> String {
        self.program.fabric().about()
    }

    fn warnings(&self) -> Vec<String> {
        let left_out = self
            .compile(EXERCISE)
            .err()
            .map(|cause| format!("the test leaves out its exercise of every operation: {cause}"));
        self.warnings.iter().cloned().chain(left_out).collect()
    }

    fn software(&self, _top: &str) -> Vec<(String, String)> {
        vec![("program.json".to_owned(), self.program.image())]
    }
}

impl Tested for Alu {
    fn test(&self, sim: &mut Sim, io: FabricIo) -> Result<(), SimError> {
        as_failure(self.check_all(sim, io), sim)
    }

    fn throughput(
        &self,
        sim: &mut Sim,
        io: FabricIo,
    ) -> Result<Option<(f64, &'static str)>, SimError> {
        if !self.is_short() {
            return Ok(None);
        }
        let rate = as_failure(check(std::slice::from_ref(&self.program), sim, io, 0.0), sim)?;
        Ok(rate.map(|rate| (rate, "operations")))
    }
}
