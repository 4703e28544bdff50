//! What the end-to-end tests share.
#![allow(dead_code)] // Each test uses a part.

pub(crate) mod processors;
pub(crate) mod proofs;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gatesmith::designs::accelerator::{Accelerator, AcceleratorLink, SimCarrier};
use gatesmith::designs::litex::{Soc, SocCarrier};
use gatesmith::designs::memory::Timing;
use gatesmith::prelude::*;
use gatesmith::synth::Board;
use serde_json::Value;

/// A design made of a shape and a closure.
pub(crate) struct Adhoc<Io, F>(pub Io, pub F);

impl<Io: Bundle, F: Fn(&Module, Io)> Design for Adhoc<Io, F> {
    type Io = Io;

    fn io(&self) -> Io {
        self.0.clone()
    }

    fn build(&self, m: &Module, io: Io) {
        self.1(m, io);
    }
}

pub(crate) fn adhoc<Io: Bundle, F: Fn(&Module, Io)>(io: Io, build: F) -> Adhoc<Io, F> {
    Adhoc(io, build)
}

/// Two inputs and an output.
#[derive(Clone, Copy, Bundle)]
pub(crate) struct Aby {
    #[input]
    pub a: Sig,
    #[input]
    pub b: Sig,
    pub y: Sig,
}

#[track_caller]
pub(crate) fn aby(a: u32, b: u32, y: u32) -> Aby {
    Aby { a: bits(a), b: bits(b), y: bits(y) }
}

/// All of a circuit's Verilog.
pub(crate) fn verilog<Io>(circuit: &Circuit<Io>) -> String {
    circuit.verilog().into_iter().map(|file| String::from_utf8(file.contents).unwrap()).collect()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

pub(crate) fn start<Io>(circuit: &Circuit<Io>, engine: Engine) -> Sim {
    SimOptions::new(engine).quick_build().start(circuit).unwrap()
}

pub(crate) fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Runs a program that must be installed.
pub(crate) fn attempt(
    folder: &Path,
    program: &str,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Output {
    let output = Command::new(program).current_dir(folder).args(arguments).output();
    output.unwrap_or_else(|error| panic!("cannot run {program}: {error}; see scripts/test"))
}

/// Runs a program that must succeed, and returns all that it printed.
pub(crate) fn tool(
    folder: &Path,
    program: &str,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> String {
    let output = attempt(folder, program, arguments);
    assert!(output.status.success(), "{program} failed in {folder:?}:\n{}", printed(&output));
    printed(&output)
}

/// Runs `gatesmith` with arguments split at spaces, then `more`.
pub(crate) fn gatesmith(arguments: &str, more: &[&Path]) -> Output {
    let words =
        arguments.split_whitespace().map(OsStr::new).chain(more.iter().map(|p| p.as_os_str()));
    attempt(Path::new("."), env!("CARGO_BIN_EXE_gatesmith"), words)
}

/// Runs `gatesmith --json`, which must succeed.
pub(crate) fn json(arguments: &str, more: &[&Path]) -> Value {
    let output = gatesmith(&format!("--json {arguments}"), more);
    assert!(output.status.success(), "gatesmith {arguments}:\n{}", printed(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Installs `tests/stand_ins/{program}.sh` in `folder`, and returns a `PATH` that finds it first.
pub(crate) fn stand_in(folder: &Path, program: &str) -> String {
    let script = format!("{}/tests/stand_ins/{program}.sh", env!("CARGO_MANIFEST_DIR"));
    tool(folder, "install", ["-D", &script, &format!("bin/{program}")]);
    format!("{}/bin:{}", folder.display(), std::env::var("PATH").unwrap())
}

/// A folder that `emit` wrote.
pub(crate) struct Emitted {
    pub folder: PathBuf,
    pub manifest: Value,
}

impl Emitted {
    pub(crate) fn at(folder: &Path) -> Self {
        let manifest = std::fs::read(folder.join("manifest.json")).unwrap();
        Self { folder: folder.to_owned(), manifest: serde_json::from_slice(&manifest).unwrap() }
    }

    /// Runs `gatesmith emit` with these arguments, into a folder that goes when it is dropped.
    pub(crate) fn of(arguments: &str) -> (tempfile::TempDir, Self) {
        let folder = tempfile::tempdir().unwrap();
        json(&format!("emit {arguments} -o"), &[folder.path()]);
        let emitted = Self::at(folder.path());
        (folder, emitted)
    }

    fn text(&self, pointer: &str) -> &str {
        self.manifest.pointer(pointer).and_then(Value::as_str).unwrap()
    }

    fn files(&self, pointer: &str) -> Vec<&str> {
        let files = self.manifest.pointer(pointer).and_then(Value::as_array).unwrap();
        files.iter().map(|file| file.as_str().unwrap()).collect()
    }

    /// Verilator's lint has nothing to say, with or without the simulation-only parts.
    pub(crate) fn lints_clean(&self) {
        let read = |file| std::fs::read_to_string(self.folder.join(file)).unwrap();
        let mut files = [self.files("/rtl"), self.files("/headers")].concat().into_iter();
        let has_such_parts = files.any(|file| read(file).contains("SYNTHESIS"));
        for define in ["-DSIMULATION"].into_iter().chain(has_such_parts.then_some("-DSYNTHESIS")) {
            let options = ["--lint-only", "-Wall", define, "--top-module", self.text("/top")];
            let said =
                tool(&self.folder, "verilator", [&options[..], &self.files("/rtl")].concat());
            assert!(!said.contains('%'), "{said}");
        }
    }

    /// It lints clean, and Icarus and Yosys read it without a warning.
    pub(crate) fn is_clean(&self) {
        self.lints_clean();
        let top = self.text("/top");
        let rtl = self.files("/rtl");
        let options = ["-g2005", "-tnull", "-s", top];
        assert_eq!(tool(&self.folder, "iverilog", [&options[..], &rtl].concat()), "");
        let script = format!("hierarchy -check -top {top}; proc");
        let options =
            ["-q", "-w", "Replacing memory", "-w", "support for tri-state", "-p", &script];
        assert_eq!(tool(&self.folder, "yosys", [&options[..], &rtl].concat()), "");
    }

    fn with_testbench<'a>(&'a self, options: &[&'a str]) -> Vec<&'a str> {
        [
            options,
            &[self.text("/testbench/top")],
            &self.files("/rtl"),
            &self.files("/testbench/files"),
        ]
        .concat()
    }

    pub(crate) fn run_in_icarus(&self) -> Output {
        tool(&self.folder, "iverilog", self.with_testbench(&["-g2005", "-o", "tb.vvp", "-s"]));
        attempt(&self.folder, "vvp", ["tb.vvp"])
    }

    /// Runs the tests of `tests/cocotb/{module}.py` against it. They all passed if this succeeds.
    pub(crate) fn run_cocotb(&self, module: &str) -> Output {
        let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cocotb");
        attempt(&scripts, "python3", ["run.py".as_ref(), module.as_ref(), self.folder.as_os_str()])
    }

    /// Plants a fault: replaces the first `right` in the design's Verilog with `wrong`.
    #[track_caller]
    pub(crate) fn plant(&self, right: &str, wrong: &str) {
        let read = |file| std::fs::read_to_string(self.folder.join(file)).unwrap();
        let file = self.files("/rtl").into_iter().find(|&file| read(file).contains(right));
        let file = file.unwrap_or_else(|| panic!("no {right:?} in {:?}", self.folder));
        std::fs::write(self.folder.join(file), read(file).replacen(right, wrong, 1)).unwrap();
    }

    pub(crate) fn testbench_lints_clean(&self) {
        let options = ["--lint-only", "-Wall", "--timing", "--top-module"];
        let said = tool(&self.folder, "verilator", self.with_testbench(&options));
        assert!(!said.contains('%'), "{said}");
    }

    pub(crate) fn run_in_verilator(&self) -> Output {
        // The headers are parsed once, and the run-time library is compiled once for all tests.
        let quick = "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0 OBJCACHE=ccache";
        let options = ["--binary", "-Wall", "-MAKEFLAGS", quick, "-o", "tb", "--top-module"];
        tool(&self.folder, "verilator", self.with_testbench(&options));
        attempt(&self.folder, self.folder.join("obj_dir/tb").to_str().unwrap(), [""; 0])
    }
}

#[track_caller]
pub(crate) fn assert_passes(testbench: Output) {
    let said = printed(&testbench);
    assert!(testbench.status.success() && said.lines().any(|line| line == "PASS"), "{said}");
}

/// Emits a circuit and checks that every tool takes it without a warning.
pub(crate) fn assert_clean<Io>(circuit: &Circuit<Io>) {
    // Left behind on a failure, to be looked at.
    let folder = tempfile::tempdir().unwrap().keep();
    Project::new(circuit).emit(&folder).unwrap();
    Emitted::at(&folder).is_clean();
    std::fs::remove_dir_all(folder).unwrap();
}

/// A file or folder of the corpus, which must be there.
pub(crate) fn corpus(path: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let path = std::env::var_os("GATESMITH_CORPUS").map_or_else(beside, PathBuf::from).join(path);
    assert!(path.exists(), "{path:?} is missing; set GATESMITH_CORPUS");
    path
}

/// A link to a design in a board's simulated SoC, as `--link litex-sim` makes it.
pub(crate) fn litex_link(design: &impl Design, board: &str) -> AcceleratorLink<SocCarrier> {
    let soc = Soc::new(Accelerator::new(design).unwrap(), Board::find(board).unwrap());
    let carrier = soc.simulate(&SimOptions::new(Engine::Verilator)).unwrap();
    AcceleratorLink::open(carrier, design).unwrap()
}

/// The same with our own model of DRAM, which the host fills and empties in next to no time.
pub(crate) fn modelled_link(design: &impl Design) -> AcceleratorLink<SimCarrier> {
    let options = SimOptions::new(Engine::Native);
    let carrier =
        SimCarrier::start(&Accelerator::new(design).unwrap(), &options, 1 << 23, Timing::Dram);
    AcceleratorLink::open(carrier.unwrap(), design).unwrap()
}
