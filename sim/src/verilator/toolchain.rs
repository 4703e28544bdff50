//! The C++ compiler, and what it compiles once for all models.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use gatesmith_tools::{ToolError, run, write_whole};

use super::cache::Cache;
use super::{CXX, VERILATOR};
use crate::Result;

const PRELUDE: &str = include_str!("prelude.h");
const RUNTIME: &str = include_str!("runtime.cpp");
const CXX_FLAGS: &str = "-std=gnu++17 -w -fPIC -fvisibility=hidden -faligned-new -pthread";

pub(crate) struct Toolchain {
    compiler: cc::Tool,
    include: PathBuf,
    /// Differs whenever the same sources could build differently.
    pub(super) identity: String,
}

impl Toolchain {
    pub(crate) fn get() -> Result<&'static Self> {
        static FOUND: OnceLock<Toolchain> = OnceLock::new();
        if let Some(found) = FOUND.get() {
            return Ok(found);
        }
        let root = run(VERILATOR.command()?.args(["--getenv", "VERILATOR_ROOT"]))?;
        let target = env!("GATESMITH_TARGET");
        let mut build = cc::Build::new();
        build.cpp(true).target(target).host(target).opt_level(0).debug(false).warnings(false);
        build.cargo_metadata(false).cargo_warnings(false).emit_rerun_if_env_changed(false);
        let compiler = build.try_get_compiler().map_err(|_| ToolError::Missing(CXX))?;
        let version =
            run(compiler.to_command().arg("--version")).map_err(|_| ToolError::Missing(CXX))?;
        let identity = format!(
            "{}{root}{version}{:?}{CXX_FLAGS}{PRELUDE}",
            VERILATOR.version()?,
            compiler.args()
        );
        let include = Path::new(root.trim()).join("include");
        Ok(FOUND.get_or_init(|| Self { compiler, include, identity: identity + RUNTIME }))
    }

    pub(super) fn cxx(&self, folder: &Path) -> Command {
        let mut command = self.compiler.to_command();
        command.current_dir(folder).args(CXX_FLAGS.split(' '));
        command
    }

    /// What a model must be linked with. Clang calls into it where GCC has built-ins.
    pub(crate) fn library(&self) -> Option<&'static str> {
        (self.compiler.is_like_clang() && cfg!(target_os = "linux")).then_some("atomic")
    }

    /// A command that compiles in `folder`, and finds `prelude.h` and Verilator's headers.
    fn with_headers(&self, folder: &Path, flags: &[&str]) -> Result<Command> {
        // Not beside the sources, where it would be found before the precompiled one.
        write_whole(&folder.join("include/prelude.h"), PRELUDE)?;
        let mut command = self.cxx(folder);
        command.args(flags).arg("-Iinclude");
        command.arg("-I").arg(&self.include).arg("-I").arg(self.include.join("vltstd"));
        Ok(command)
    }

    /// Compiles `source` in `folder` to `{stem}.o`.
    pub(super) fn compile(
        &self,
        folder: &Path,
        stem: &str,
        source: &str,
        flags: &[&str],
        precompiled: Option<&Path>,
    ) -> Result<PathBuf> {
        let file = format!("{stem}.cpp");
        let object = folder.join(format!("{stem}.o"));
        write_whole(&folder.join(&file), source)?;
        let mut command = self.with_headers(folder, flags)?;
        if let Some(folder) = precompiled {
            command.arg("-iquote").arg(folder);
        }
        run(command.args(["-c", &file, "-o"]).arg(&object))?;
        Ok(object)
    }

    /// The folder that holds `prelude.h` precompiled with these flags. Parsing Verilator's headers
    /// is most of a small model's build. Only GCC's survive being moved into the cache.
    pub(super) fn precompiled(&self, cache: &Cache, flags: &[&str]) -> Result<Option<PathBuf>> {
        const NAME: &str = "prelude.h.gch";
        if !self.compiler.is_like_gnu() {
            return Ok(None);
        }
        let recipe = [&self.identity[..], NAME].into_iter().chain(flags.iter().copied());
        let header = cache.get(NAME, recipe.map(str::as_bytes), |folder| {
            let mut command = self.with_headers(folder, flags)?;
            run(command.args(["-x", "c++-header", "include/prelude.h", "-o", NAME]))?;
            Ok(())
        })?;
        Ok(header.parent().map(Path::to_owned))
    }

    /// Verilator's run-time library, as an object.
    pub(super) fn runtime(&self, cache: &Cache) -> Result<PathBuf> {
        cache.get("runtime.o", [self.identity.as_bytes()], |folder| {
            self.compile(folder, "runtime", RUNTIME, &["-O1"], None).map(drop)
        })
    }
}
