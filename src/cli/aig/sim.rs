//! `gatesmith aig sim`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ArgGroup, Args, ValueEnum, value_parser};
use serde_json::json;

use super::hardware::{Hardware, Place};
use super::listing::Shape;
use super::source::TopModule;
use super::stimuli::StimulusFlags;
use super::trace::Printer;
use super::view::ViewFlags;
use crate::aiger::{Aig, Stimulus, Trit};
use crate::cli::link::LinkFlags;
use crate::cli::sim::short_run;
use crate::cli::{Output, output};
use crate::designs::aig::{Style, StyleOptions};
use crate::sim::Engine;
use crate::sim::aig::{Backend, Cpu, Cuda, Kernel, RandomRun, Signature, Trace, Vectors};
use crate::synth::Exported;
use crate::{Error, Result};

/// The most values in the traces that hardware gives for one group of random stimuli.
const MAX_TRACED_VALUES: u128 = 1 << 31;

#[derive(Args)]
#[command(group(ArgGroup::new("inputs").required(true).args(["stimulus", "random"])))]
pub(crate) struct AigSim {
    /// An AIGER file, ASCII or binary; or Verilog files, with --module
    #[arg(value_name = "FILE", required_unless_present = "stimulus")]
    files: Vec<PathBuf>,
    /// What simulates it
    #[arg(long, value_enum, default_value_t = AigEngine::Cpu)]
    engine: AigEngine,

    /// Stimuli, each from reset: a line of 0, 1 and x for each cycle, or CSV or VCD
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Trace")]
    stimulus: Vec<PathBuf>,
    /// How uninitialised latches start [default: x on cpu and auto, else zero]
    #[arg(long, value_enum, help_heading = "Trace")]
    init: Option<Init>,
    /// Go on past a violated constraint
    #[arg(long, help_heading = "Trace")]
    ignore_constraints: bool,
    /// Record the waveforms: the circuit's, or on a simulator the hardware's
    #[arg(long, value_name = "FILE", conflicts_with = "random", help_heading = "Trace")]
    vcd: Option<PathBuf>,
    /// Show the bad states, constraints, justice and fairness too
    #[arg(long, conflicts_with = "random", help_heading = "Trace")]
    properties: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    reading: StimulusFlags,
    #[command(flatten)]
    verilog: TopModule,

    /// Run so many cycles of random stimuli, and give their signature
    #[arg(long, value_name = "CYCLES", help_heading = "Random stimuli")]
    #[arg(value_parser = value_parser!(u64).range(..=RandomRun::MAX_CYCLES))]
    random: Option<u64>,
    /// How many independent stimuli
    #[arg(
        long,
        value_name = "P",
        default_value_t = 1,
        conflicts_with = "stimulus",
        help_heading = "Random stimuli"
    )]
    #[arg(value_parser = value_parser!(u64).range(1..=RandomRun::MAX_PATTERNS))]
    patterns: u64,
    /// What they follow from
    #[arg(long, default_value_t = 1, conflicts_with = "stimulus", help_heading = "Random stimuli")]
    seed: u64,
    /// The most threads for the cpu engine [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Random stimuli")]
    #[arg(value_parser = value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// The cpu engine's instructions [default: the widest that the processor has]
    #[arg(long, value_enum, help_heading = "Random stimuli")]
    vectors: Option<VectorKind>,
    /// The cuda engine's code
    #[arg(long, value_enum, default_value_t = KernelKind::Auto, help_heading = "Random stimuli")]
    kernel: KernelKind,
    /// Run the plain kernel that the cuda engine is measured against
    #[arg(long, hide = true)]
    yardstick: bool,

    #[command(flatten, next_help_heading = "Hardware")]
    options: StyleOptions,
    #[command(flatten)]
    link: LinkFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum AigEngine {
    /// This processor's vector units
    Cpu,
    /// An NVIDIA GPU
    Cuda,
    /// cuda if there is a GPU and it should be the faster, and else cpu
    Auto,
    /// The hardware's netlist
    Native,
    /// The emitted Verilog
    Verilator,
    /// The emitted Verilog
    Icarus,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Init {
    X,
    Zero,
}

#[derive(Clone, Copy, ValueEnum)]
enum VectorKind {
    Avx512,
    Avx2,
    Portable,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelKind {
    /// The interpreter, until the compiled code is ready
    Auto,
    /// Kernels that read the gates from memory
    Interpreted,
    /// Code made for the circuit, which the run waits for
    Compiled,
}

/// What a run of random stimuli gave, and where.
struct Measured {
    signature: Signature,
    seconds: f64,
    compile_seconds: f64,
    compiled_share: f64,
    device: String,
}

impl AigSim {
    pub(crate) fn run(mut self, output: Output) -> Result<()> {
        // In `--stimulus A B FILE`, the circuit has been taken for one more stimulus.
        if self.files.is_empty() && self.stimulus.len() > 1 {
            self.files.extend(self.stimulus.pop());
        }
        if self.files.is_empty() {
            return Err(Error::input("name the circuit's file too"));
        }
        if self.random.is_some() && self.view.is_given() {
            return Err(Error::input("--show and --buses shape a trace, which needs --stimulus"));
        }
        self.link.check(&[("--engine", self.engine != AigEngine::Cpu)], &[])?;
        if self.place().is_none() && self.options.style != Style::Flat {
            return Err(Error::input("--style chooses hardware; add --engine native or verilator"));
        }
        let aig = self.verilog.read(&self.files, Exported::Both)?;
        let is_two_valued = self.place().is_some() || self.random.is_some();
        if is_two_valued && self.init == Some(Init::X) && aig.stats().uninitialized_latches > 0 {
            return Err(Error::input(
                "hardware and --random have no unknown values; use --init zero",
            ));
        }
        match &self.stimulus[..] {
            [] => self.random(&aig, output),
            [path] => self.trace(&aig, path, output),
            _ => self.traces(&aig, output),
        }
    }

    /// Where the hardware is, if the engine is not software.
    fn place(&self) -> Option<Place<'_>> {
        let engine = match self.engine {
            _ if self.link.is_remote() => return Some(Place::Remote(&self.link)),
            AigEngine::Cpu | AigEngine::Cuda | AigEngine::Auto => return None,
            AigEngine::Native => Engine::Native,
            AigEngine::Verilator => Engine::Verilator,
            AigEngine::Icarus => Engine::Icarus,
        };
        Some(Place::Simulator(short_run(engine, self.vcd.as_ref())))
    }

    fn on_hardware<R>(
        &self,
        aig: &Aig,
        place: Place,
        job: impl FnOnce(Hardware) -> Result<R>,
    ) -> Result<R> {
        let name = self.files[0].file_stem().unwrap_or_default().to_string_lossy();
        Hardware::with(aig, &name, &self.options, place, job)
    }

    fn printer<'a>(&'a self, aig: &'a Aig, output: Output) -> Result<Printer<'a>> {
        let vcd =
            self.vcd.as_deref().filter(|_| !matches!(self.place(), Some(Place::Simulator(_))));
        let view = self.view.of(aig)?;
        let shape = Shape::new(aig, &view, self.properties);
        Ok(Printer { aig, output, ignore_constraints: self.ignore_constraints, view, shape, vcd })
    }

    /// What uninitialised latches start as.
    fn start(&self) -> Trit {
        let usual = if self.engine == AigEngine::Cuda { Init::Zero } else { Init::X };
        if self.init.unwrap_or(usual) == Init::X { Trit::X } else { Trit::Zero }
    }

    fn trace(&self, aig: &Aig, path: &Path, output: Output) -> Result<()> {
        let printer = self.printer(aig, output)?;
        let mut reader = self.reading.reader(aig);
        let stimulus = reader.spool(path)?;
        output::warn_of_some(reader.warnings());
        if stimulus.outline().cycles == 0 {
            output::warn(format!("{} holds no cycles", path.display()));
        }
        match self.place() {
            Some(place) => {
                stimulus.outline().require_two_valued()?;
                self.on_hardware(aig, place, |mut hardware| {
                    hardware.run(|tracer| {
                        printer.print(stimulus, |piece| Ok(tracer(&[piece])?.swap_remove(0)))
                    })
                })
            }
            None => {
                let outline = stimulus.outline();
                let start = self.start();
                let run = RandomRun::new(outline.cycles as u64, 1);
                let Some(cuda) = self.gpu(aig, run, Cpu::new().threads(1))? else {
                    let mut step = Cpu::new().tracer(aig, outline, start)?;
                    return printer
                        .print(stimulus, |piece| Ok(piece.cycles().map(&mut step).collect()));
                };
                let mut tracer = cuda.tracer(aig, outline, start)?;
                printer
                    .print(stimulus, |piece| Ok(tracer.advance(&Vec::from_iter(piece.cycles()))?))
            }
        }
    }

    /// Of several stimuli, a pattern each.
    fn traces(&self, aig: &Aig, output: Output) -> Result<()> {
        if self.place().is_some() || self.vcd.is_some() {
            return Err(Error::input("hardware and --vcd take one stimulus at a time"));
        }
        let printer = self.printer(aig, output)?;
        let stimuli = self.reading.read_all(aig, &self.stimulus)?;
        let print = |number: usize, trace: Trace| {
            let cycles = trace.map(|cycle| Ok(cycle?));
            printer.print_among(&self.stimulus, number, cycles, stimuli[number].len())
        };
        let cycles = stimuli.iter().map(Stimulus::len).max().unwrap_or(0);
        let cuda =
            self.gpu(aig, RandomRun::new(cycles as u64, stimuli.len() as u64), self.cpu())?;
        let backend = cuda.as_ref().map_or(Backend::from(self.cpu()), Backend::from);
        backend.traces(aig, &stimuli, self.start(), print)
    }

    /// The GPU, if it is to do `run` in place of `cpu`.
    fn gpu(&self, aig: &Aig, run: RandomRun, cpu: Cpu) -> Result<Option<Cuda>> {
        let cuda = match self.engine {
            AigEngine::Cuda => Some(Cuda::open()?),
            AigEngine::Auto if cpu.is_slower_than_gpu(aig, run) => Cuda::open().ok(),
            _ => None,
        };
        let kernel = match self.kernel {
            KernelKind::Auto => Kernel::Auto,
            KernelKind::Interpreted => Kernel::Interpreted,
            KernelKind::Compiled => Kernel::Compiled,
        };
        Ok(cuda.map(|cuda| cuda.kernel(kernel)))
    }

    fn vectors(&self) -> Vectors {
        match self.vectors {
            None => Vectors::available()[0],
            Some(VectorKind::Avx512) => Vectors::Avx512,
            Some(VectorKind::Avx2) => Vectors::Avx2,
            Some(VectorKind::Portable) => Vectors::Portable,
        }
    }

    fn cpu(&self) -> Cpu {
        let cpu = Cpu::new().vectors(self.vectors());
        self.threads.map_or(cpu, |threads| cpu.threads(threads.into()))
    }

    fn random_on_hardware(&self, aig: &Aig, run: RandomRun, place: Place) -> Result<Measured> {
        let start = Instant::now();
        self.on_hardware(aig, place, |mut hardware| {
            let group = hardware.patterns();
            let per_cycle = 256 + 2 * (aig.inputs() + aig.results().len()) as u128;
            let patterns = run.patterns.min(group as u64);
            if per_cycle * u128::from(run.cycles) * u128::from(patterns) > MAX_TRACED_VALUES {
                return Err(Error::input("the run is too long for hardware; use --engine cpu"));
            }
            let compile_seconds = start.elapsed().as_secs_f64();
            let start = Instant::now();
            let signature =
                run.signature_by(aig, group, |stimuli| hardware.run(|tracer| tracer(stimuli)))?;
            let seconds = start.elapsed().as_secs_f64();
            let device = "hardware".to_owned();
            Ok(Measured { signature, seconds, compile_seconds, compiled_share: 0.0, device })
        })
    }

    fn random_in_software(&self, aig: &Aig, run: RandomRun) -> Result<Measured> {
        let (outcome, device) = if let Some(cuda) = self.gpu(aig, run, self.cpu())? {
            let kernel = if self.yardstick { Cuda::random_on_yardstick } else { Cuda::random };
            (kernel(&cuda, aig, run)?, cuda.name().to_owned())
        } else {
            (self.cpu().random(aig, run)?, self.vectors().to_string())
        };
        Ok(Measured {
            signature: outcome.signature,
            seconds: outcome.seconds,
            compile_seconds: outcome.compile_seconds,
            compiled_share: outcome.compiled_share,
            device,
        })
    }

    fn random(&self, aig: &Aig, output: Output) -> Result<()> {
        let run = RandomRun::new(self.random.unwrap_or(0), self.patterns).seed(self.seed);
        let Measured { signature, seconds, compile_seconds, compiled_share, device } =
            match self.place() {
                Some(place) => self.random_on_hardware(aig, run, place)?,
                None => self.random_in_software(aig, run)?,
            };
        let gates = aig.gates().len();
        let rate = gates as f64 * run.cycles as f64 * run.patterns as f64 / seconds;
        let for_programs = json!({
            "and_gates": gates, "cycles": run.cycles, "patterns": run.patterns, "seconds": seconds,
            "signature": signature, "compile_seconds": compile_seconds, "gates_per_second": rate,
            "device": device, "compiled_share": compiled_share,
        });
        let mut for_people = for_programs.clone();
        for_people["seconds"] = json!(format!("{seconds:.3}"));
        for_people["compile_seconds"] = json!(format!("{compile_seconds:.3}"));
        for_people["compiled_share"] = json!(format!("{compiled_share:.2}"));
        for_people["gates_per_second"] = json!(format!("{rate:.2e}"));
        output.show_as(&for_programs, &for_people)
    }
}
