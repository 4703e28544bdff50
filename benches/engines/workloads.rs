//! Designs that stay busy for millions of cycles, once an opening has set them going.

use gatesmith::designs::align::{Aligner, AlignerOptions};
use gatesmith::designs::alu::{self, Costs, Fabric, PlanOptions, Sizes, Values};
use gatesmith::designs::dae::{self, Dae, Depths, Launch};
use gatesmith::designs::link::SimLink;
use gatesmith::designs::memory::AxiLiteHost;
use gatesmith::dsl::netlist::Direction;
use gatesmith::kernel::Source;
use gatesmith::numbers::{Element, Numbers};
use gatesmith::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::bare::ports;
use crate::common::processors::{Computer, Processor};
use crate::designs::{FedAligner, FedPipeline, KernelWithDram, Pipeline};

/// The inputs for each cycle, in the order of the ports. The last row stays.
pub(crate) type Opening = Vec<Vec<BigUint>>;

pub(crate) struct Workload {
    pub name: &'static str,
    /// Those of one timed round.
    pub cycles: u64,
    /// Does all that must follow an edit.
    pub make: fn() -> Result<Job>,
}

pub(crate) struct Job {
    pub circuit: Circuit,
    /// What Verilator gets: the same, with the source of any Verilog that was imported.
    pub original: Box<dyn FnOnce() -> Result<Circuit>>,
    pub open: Box<dyn FnOnce() -> Result<Opening>>,
}

pub(crate) const ALL: &[Workload] = &[
    Workload { name: "pipeline", cycles: 500_000, make: pipeline },
    Workload { name: "aligner", cycles: 10_000, make: aligner },
    Workload { name: "kernel", cycles: 20_000, make: kernel },
    Workload { name: "alu", cycles: 10_000, make: alu },
    Workload { name: "picorv32", cycles: 100_000, make: || computer(Processor::PicoRv32) },
    Workload { name: "vexriscv", cycles: 50_000, make: || computer(Processor::VexRiscv) },
];

const ALU_LOOP: &str = "void f(int n, int rounds, int a[], const int b[]) {
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < n; i++)
            a[i] = a[i] * b[i] + b[i + 1] - a[i] / 7;
}";

impl Job {
    /// Its opening is the first `steps` of `drive`, which must take more.
    fn new<Io: Clone + 'static>(
        circuit: Circuit<Io>,
        steps: u64,
        drive: impl FnOnce(&mut Sim, Io) -> Result + 'static,
    ) -> Self {
        let untyped = circuit.untyped();
        let open = move || {
            let mut outcome = Ok(());
            let record = Sim::new(&circuit, Engine::Native)?.record_at_most(steps, "", |sim| {
                outcome = drive(sim, circuit.io());
                Ok(())
            })?;
            assert!(!record.is_whole, "it ends within its opening: {outcome:?}");
            inputs_in(&record.vectors.1, &circuit.untyped())
        };
        let same = untyped.clone();
        Self { circuit: untyped, original: Box::new(|| Ok(same)), open: Box::new(open) }
    }

    fn from_reset<Io: Clone + 'static>(circuit: Circuit<Io>) -> Self {
        Self::new(circuit, 8, |sim, _| Ok(sim.reset().and_then(|()| sim.run(8))?))
    }
}

/// A testbench's table has a field for each port, after its first.
fn inputs_in(table: &str, circuit: &Circuit) -> Result<Opening> {
    let all = &circuit.netlist().top().ports;
    let mut rows = Vec::new();
    for line in table.lines().filter(|line| !line.starts_with("//")) {
        let fields = line.split('_').skip(1).zip(all);
        let inputs =
            fields.filter(|(_, port)| ports(circuit, Direction::Input).any(|it| it == *port));
        let values = inputs.map(|(digits, _)| BigUint::parse_bytes(digits.as_bytes(), 16));
        rows.push(values.collect::<Option<_>>().ok_or("a field is not a number")?);
    }
    Ok(rows)
}

fn pipeline() -> Result<Job> {
    Ok(Job::from_reset(elaborate(&FedPipeline(Pipeline { stages: 64 }))?))
}

fn aligner() -> Result<Job> {
    let mut options = AlignerOptions::default();
    options.pes = 256;
    let aligner = Aligner::new(&options, 256, 1024)?;
    Ok(Job::from_reset(elaborate(&FedAligner { aligner, query_length: 256, target_length: 1024 })?))
}

/// A product of float matrices.
fn kernel() -> Result<Job> {
    const SIDE: u32 = 128;
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kernels/matmul.cl");
    let design =
        KernelWithDram { kernel: Dae::new(&Source::new(source).read()?, Depths::DEFAULT)? };
    Ok(Job::new(elaborate(&design)?, 8000, move |sim, io| {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut launch = Launch::default().global_size(&[SIDE, SIDE]).scalar("inner", SIDE.into());
        for name in ["a", "b", "c"] {
            let floats = (0..SIDE * SIDE).map(|_| rng.random_range(-1f32..1.0).to_bits().into());
            launch = launch.buffer(name, Numbers::from_bits(Element::F32, floats));
        }
        let bus = AxiLiteHost::attach(sim, io.control, 0.0)?;
        let link = SimLink::new(sim).with_registers(bus).with_interrupt(io.done);
        dae::Driver::over(&design.kernel, link.with_memory(io.backdoor)).run(&launch)?;
        Ok(())
    }))
}

fn alu() -> Result<Job> {
    const LENGTH: i32 = 1000;
    let fabric = Fabric::default();
    Ok(Job::new(elaborate(&fabric)?, 3000, move |sim, io| {
        let mut options = PlanOptions::default();
        (options.space, options.costs) = (fabric.units(), Costs::of_fabric(&fabric));
        let sizes = Sizes::from([("n".into(), LENGTH), ("rounds".into(), 10_000)]);
        let program = options.plan_text("f.c", ALU_LOOP, &sizes)?.compile(&fabric)?;
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut numbers = || (0..=LENGTH).map(|_| rng.random()).collect();
        let arguments = Values::from([("a".into(), numbers()), ("b".into(), numbers())]);
        alu::Driver::new(&fabric, sim, io)?.run(&program, &arguments)?;
        Ok(())
    }))
}

fn computer(processor: Processor) -> Result<Job> {
    let computer = Computer::new(processor);
    let job = Job::from_reset(elaborate(&computer)?);
    let original = move || Ok(elaborate(&computer.with_original_source())?.untyped());
    Ok(Job { original: Box::new(original), ..job })
}
