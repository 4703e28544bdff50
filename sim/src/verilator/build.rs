//! Runs Verilator and the C++ compiler. Make is left out: it fails on paths with spaces.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gatesmith_tools::{FileError, read_text, run};

use super::cache::Cache;
use super::toolchain::Toolchain;
use super::{VERILATOR, ports};
use crate::Result;
use crate::harness::{Sources, TOP};

const MODEL: &str = include_str!("model.cpp");

const VERILATOR_FLAGS: &str = "--cc -I. --assert --timing --timescale 1ns/1ps \
    --x-assign 0 --x-initial 0 -Wno-fatal -Wno-lint -Wno-style -Wno-ZERODLY --output-split-cfuncs 1000";
/// Verilator makes coroutines of processes that wait.
const COROUTINES: &str = "-std=gnu++20";

/// Less C++ than this is not worth a second compiler.
const BYTES_PER_COMPILER: u64 = 400_000;

/// One model to build.
pub(crate) struct Job<'a> {
    /// Keeps its symbols apart from those of models linked beside it.
    pub name: &'a str,
    pub sources: &'a Sources,
    pub pins: usize,
    pub optimize: bool,
}

impl Job<'_> {
    pub(crate) fn entry(&self) -> String {
        format!("gatesmith_{}", self.name)
    }

    /// The model as a shared library, from the cache if it is there.
    pub(crate) fn library(&self, cache: &Cache) -> Result<PathBuf> {
        let toolchain = Toolchain::get()?;
        let library = toolchain.library().unwrap_or_default();
        let recipe =
            [&toolchain.identity, VERILATOR_FLAGS, MODEL, self.name, self.level(), library]
                .map(str::as_bytes);
        let files = self.sources.files.iter().flat_map(|(name, text)| [name.as_bytes(), text]);
        cache.get("model.so", recipe.into_iter().chain(files), |folder| {
            let objects = self.objects(folder, cache)?;
            let mut link = toolchain.cxx(folder);
            link.args(["-shared", "-o", "model.so"]).args(objects);
            run(link.args(toolchain.library().map(|name| format!("-l{name}"))))?;
            Ok(())
        })
    }

    fn level(&self) -> &'static str {
        if self.optimize { "-O1" } else { "-O0" }
    }

    /// Builds the model in an empty `folder`. Returns its objects, the run-time library last.
    pub(crate) fn objects(&self, folder: &Path, cache: &Cache) -> Result<Vec<PathBuf>> {
        let toolchain = Toolchain::get()?;
        let class = format!("V{}", self.name);
        self.sources.write(folder)?;
        ports::check(folder, self.sources)?;
        let mut translate = verilator(folder, self.sources)?;
        run(translate.args(["--Mdir", "obj", "--prefix", &class, "--top-module", TOP]))?;

        let folder = folder.join("obj");
        let mut units = translation_units(&folder)?;
        let mut flags = vec![self.level()];
        if read_text(&folder.join(format!("{class}_classes.mk")))?.contains("VM_TIMING = 1") {
            flags.push(COROUTINES);
            units[0] += "#include \"verilated_timing.cpp\"\n";
        }
        let pins: String = (0..self.pins).map(|pin| format!("&model->top->p{pin}, ")).collect();
        let entry = self.entry();
        units[0] +=
            &format!("#include \"{class}.h\"\n#define MODEL {class}\n#define ENTRY {entry}\n");
        units[0] += &format!("#define PINS {pins}\n{MODEL}");
        compile_side_by_side(toolchain, cache, &folder, &units, &flags)
    }
}

/// Returns an object for each unit, and then the run-time library.
fn compile_side_by_side(
    toolchain: &Toolchain,
    cache: &Cache,
    folder: &Path,
    units: &[String],
    flags: &[&str],
) -> Result<Vec<PathBuf>> {
    std::thread::scope(|scope| {
        let runtime = scope.spawn(|| toolchain.runtime(cache));
        let precompiled = toolchain.precompiled(cache, flags)?;
        let mut running = Vec::new();
        for (index, unit) in units.iter().enumerate() {
            let precompiled = precompiled.clone();
            running.push(scope.spawn(move || {
                let stem = format!("unit{index}");
                toolchain.compile(folder, &stem, unit, flags, precompiled.as_deref())
            }));
        }
        running.push(runtime);
        running.into_iter().map(|thread| thread.join().expect("it does not panic")).collect()
    })
}

/// A command that translates the `sources` in `folder`, still to be told which module and where to.
pub(super) fn verilator(folder: &Path, sources: &Sources) -> Result<Command> {
    let mut command = VERILATOR.command()?;
    command.current_dir(folder).args(VERILATOR_FLAGS.split(' ')).args(&sources.compiled);
    Ok(command)
}

/// A source for the compiler, which includes some of Verilator's files.
#[derive(Clone)]
struct Unit {
    text: String,
    included_bytes: u64,
}

/// Verilator's output as lists of `#include`s of about equal size, at most one for each core.
fn translation_units(folder: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(FileError::at(folder))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".cpp") {
            files.push((entry.metadata().map_err(FileError::at(folder))?.len(), name));
        }
    }
    files.sort();
    let total: u64 = files.iter().map(|(bytes, _)| bytes).sum();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let count = ((total / BYTES_PER_COMPILER) as usize).clamp(1, cores);
    let empty = Unit { text: "#include \"prelude.h\"\n".to_owned(), included_bytes: 0 };
    let mut units = vec![empty; count];
    for (bytes, name) in files.into_iter().rev() {
        units.sort_by_key(|unit| unit.included_bytes);
        units[0].included_bytes += bytes;
        units[0].text += &format!("#include \"{name}\"\n");
    }
    Ok(units.into_iter().map(|unit| unit.text).collect())
}
