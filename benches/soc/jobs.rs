//! A job for each family, run on the ULX3S's simulated SoC.

use gatesmith::Result;
use gatesmith::aiger::Stimulus;
use gatesmith::designs::accelerator::{Accelerator, AcceleratorLink};
use gatesmith::designs::link::{Link, SimLink};
use gatesmith::designs::litex::Soc;
use gatesmith::designs::sync::LockBank;
use gatesmith::designs::{aig, align, alu, dae};
use gatesmith::kernel::Source;
use gatesmith::numbers::{Element, Numbers};
use gatesmith::prelude::*;
use gatesmith::synth::{Board, Exported, Family, export};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::{aby, adhoc};
use crate::rates::{Counted, Traffic};

pub(crate) struct Job {
    pub about: &'static str,
    pub work: f64,
    /// Those of the design itself.
    pub cycles: u64,
    pub traffic: Traffic,
    /// Whether it computes while the link moves words.
    pub overlaps: bool,
}

pub(crate) fn run(build: &str, mhz: f64) -> Result<Option<Job>> {
    Ok(Some(match build {
        "aligner" => aligner(mhz)?,
        "kernel" => kernel(mhz)?,
        "aig" => circuit(mhz)?,
        "alu" => filter(mhz)?,
        "locks" => locks(mhz)?,
        _ => return Ok(None),
    }))
}

/// Returns what `job` does, and the traffic that it took.
fn on_soc<R>(
    design: &impl Design,
    mhz: f64,
    job: impl FnOnce(&mut dyn Link) -> Result<R>,
) -> Result<(R, Traffic)> {
    let soc = Soc::new(Accelerator::new(design)?, Board::find("ulx3s-85f")?).clock_mhz(mhz);
    let carrier = soc.simulate(&SimOptions::new(Engine::Verilator))?;
    let mut link = AcceleratorLink::open(Counted { carrier, traffic: Traffic::default() }, design)?;
    let result = job(&mut link)?;
    Ok((result, link.carrier().traffic))
}

/// The cycles of a job whose streams never wait.
fn alone(design: &impl Design, job: impl FnOnce(&mut dyn Link) -> Result<()>) -> Result<u64> {
    let circuit = elaborate(design)?;
    let mut sim = SimOptions::new(Engine::Verilator).quick_build().start(&circuit)?;
    let mut link = SimLink::to_streams(&mut sim, &circuit.io())?;
    job(&mut link)?;
    Ok(link.cycles())
}

fn aligner(mhz: f64) -> Result<Job> {
    let mut options = align::AlignerOptions::default();
    options.pes = 128;
    let sizes = align::AlignerParameters::default();
    let design = align::Aligner::new(&options, sizes.max_query, sizes.max_target)?;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let target = Vec::from_iter((0..16_000).map(|_| b"ACGT"[random.random_range(0..4)]));
    let pairs = Vec::from_iter((1..=4).map(|read| (&target[3000 * read..][..150], &target[..])));
    let job = |link: &mut dyn Link| {
        let found = align::Driver::over(&design, link)
            .trace_memory(1 << 20)
            .align(&pairs, align::Detail::Path)?;
        assert!(found.iter().all(|alignment| alignment.score == 300));
        Ok(())
    };
    let ((), traffic) = on_soc(&design, mhz, job)?;
    let cycles = alone(&design, job)?;
    let about = "aligner: 4 reads of 150 on 16,000 bases, with paths; cells";
    Ok(Job { about, work: 4.0 * 150.0 * 16_000.0, cycles, traffic, overlaps: true })
}

pub(crate) fn bfs() -> Result<dae::Dae> {
    let kernel = Source::new("examples/kernels/bfs.cl").read()?;
    Ok(dae::Dae::new(&kernel, dae::Depths::DEFAULT)?.with_bus_bits(32)?)
}

fn kernel(mhz: f64) -> Result<Job> {
    const VERTICES: u64 = 4096;
    const DEGREE: u64 = 6;
    let design = bfs()?.for_clock(Family::Ecp5, mhz)?;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let numbers = |element, values: Vec<u64>| Numbers::from_bits(element, values);
    let layout = design.kernel().parameters()[2].layout.clone();
    let vertices = (0..VERTICES).map(|vertex| format!("{} {DEGREE} ", vertex * DEGREE));
    let edges = (0..VERTICES * DEGREE).map(|_| random.random_range(0..VERTICES));
    let launch = dae::Launch::default()
        .scalar("count", VERTICES)
        .scalar("source", 0)
        .buffer(
            "vertices",
            Numbers::parse(layout, &String::from_iter(vertices)).expect("they are numbers"),
        )
        .buffer("edges", numbers(Element::I32, edges.collect()))
        .buffer("reached", numbers(Element::U8, vec![0; VERTICES as usize]))
        .buffer("cost", numbers(Element::I32, vec![0; VERTICES as usize]));
    let (outcome, traffic) =
        on_soc(&design, mhz, |link| Ok(dae::Driver::over(&design, link).run(&launch)?))?;
    let about = "kernel: BFS of 4,096 vertices; edges";
    Ok(Job {
        about,
        work: (VERTICES * DEGREE) as f64,
        cycles: outcome.cycles,
        traffic,
        overlaps: false,
    })
}

fn circuit(mhz: f64) -> Result<Job> {
    const CYCLES: usize = 200;
    let product = adhoc(aby(24, 24, 48), |_, io| io.y.drive(io.a.widening_mul(io.b)));
    let gates = export(&elaborate(&product)?, Exported::Outputs)?;
    let mut options = aig::ProcessorOptions::default();
    options.rows = 2048;
    let design = aig::Processor::new(&options)?;
    let program = aig::Program::compile(&gates, options.clusters)?;
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut bit = |_, _| random.random::<bool>();
    let stimuli = Vec::from_iter(
        (0..options.width).map(|_| Stimulus::from_fn(gates.inputs(), CYCLES, &mut bit)),
    );
    let job = |link: &mut dyn Link| {
        Ok(aig::Driver::over(&design, &program, link)?.traces(&gates, &stimuli).map(drop)?)
    };
    let ((), traffic) = on_soc(&design, mhz, job)?;
    let work = (gates.gates().len() * CYCLES * stimuli.len()) as f64;
    let about = "AIG processor: a 24-bit multiplier, 200 cycles of 16 patterns; gates";
    Ok(Job { about, work, cycles: alone(&design, job)?, traffic, overlaps: true })
}

fn filter(mhz: f64) -> Result<Job> {
    let fabric = alu::Fabric::new(40, 4)?.with_memory(8192, 512)?;
    let mut options = alu::PlanOptions::default();
    (options.space, options.costs) = (fabric.units(), alu::Costs::of_fabric(&fabric));
    let sizes = alu::Sizes::from([("n".into(), 1000), ("taps".into(), 16)]);
    let program = options.plan("tests/fixtures/loops/fir.c", &sizes)?.compile(&fabric)?;
    let arrays =
        [("x", 1015), ("h", 16), ("y", 1000)].map(|(name, length)| (name.into(), vec![1; length]));
    let values = alu::Values::from(arrays);
    let (results, traffic) =
        on_soc(&fabric, mhz, |link| Ok(alu::Driver::over(&fabric, link).run(&program, &values)?))?;
    assert_eq!(results.values["y"], [16; 1000]);
    let about = "ALU: a FIR filter of 16 taps on 1,000 samples; products";
    Ok(Job { about, work: 16_000.0, cycles: results.cycles, traffic, overlaps: false })
}

fn locks(mhz: f64) -> Result<Job> {
    const TURNS: u32 = 100;
    let bank = LockBank::new(1, 2);
    let map = bank.registers();
    let [attempt, held, release] =
        ["TRY", "HELD", "RELEASE"].map(|name| map.find(name).expect("it has one"));
    let ((), traffic) = on_soc(&bank, mhz, |link| {
        for _ in 0..TURNS {
            map.write(link, &[(attempt, 1)])?;
            assert_eq!(map.read(link, [held])?, [1]);
            map.write(link, &[(release, 1)])?;
        }
        Ok(())
    })?;

    let circuit = elaborate(&bank)?;
    let mut sim = Sim::new(&circuit, Engine::Native)?;
    let bus = gatesmith::designs::memory::AxiLiteHost::attach(&mut sim, circuit.io().bus, 0.0)?;
    let link = &mut SimLink::new(&mut sim).with_registers(bus);
    map.write(link, &[(attempt, 1)])?;
    map.read(link, [held])?;
    map.write(link, &[(release, 1)])?;
    let about = "lock bank: take, check and release; turns";
    Ok(Job {
        about,
        work: TURNS.into(),
        cycles: u64::from(TURNS) * link.cycles(),
        traffic,
        overlaps: false,
    })
}
