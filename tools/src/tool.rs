//! Outside programs.

use std::io;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use crate::Scratch;
use crate::interrupt::{Leftover, Registration, register};

/// How many of a failed program's last lines an error quotes.
const QUOTED_LINES: usize = 30;
const IS_MISSING: &str = "was not found on PATH; install";

/// A program that gatesmith can use.
#[derive(Debug, Clone, Copy)]
pub struct Tool {
    /// The names it goes by on `PATH`, the preferred one first.
    pub programs: &'static [&'static str],
    /// Where it comes from, completing "install ...".
    pub package: &'static str,
    /// What it lets gatesmith do.
    pub enables: &'static str,
    /// The argument that makes it print its version.
    pub version_flag: &'static str,
}

/// The synthesis suite, which also reads Verilog for us.
pub const YOSYS: Tool = Tool {
    programs: &["yosys"],
    package: "the package yosys",
    enables: "area estimates, the open flow, proofs and importing Verilog",
    version_flag: "-V",
};

/// An outside program is missing or failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ToolError {
    /// It is not on `PATH`.
    #[error("{} {IS_MISSING} {}", .0.programs[0], .0.package)]
    Missing(Tool),
    /// It could not be started.
    #[error("cannot run {0}: {1}")]
    Spawn(String, io::Error),
    /// It ended with a failure; the text is the end of what it printed.
    #[error("{0} failed ({1}):\n{2}")]
    Failed(String, ExitStatus, String),
}

impl ToolError {
    /// Whether a message, such as another run of gatesmith printed, is of a missing tool.
    pub fn tells_of_missing_tool(message: &str) -> bool {
        message.contains(IS_MISSING)
    }
}

impl Tool {
    /// Where it is installed.
    pub fn path(&self) -> Result<PathBuf, ToolError> {
        let found = self.programs.iter().find_map(|name| which::which(name).ok());
        found.ok_or(ToolError::Missing(*self))
    }

    /// A command that runs it, with nothing on its standard input.
    pub fn command(&self) -> Result<Command, ToolError> {
        let mut command = Command::new(self.path()?);
        command.stdin(Stdio::null());
        Ok(command)
    }

    /// The first line it prints about its version.
    pub fn version(&self) -> Result<String, ToolError> {
        let output = output(self.command()?.arg(self.version_flag))?;
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        Ok(text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("").to_owned())
    }
}

/// A program under way. It is stopped when this is dropped, or when the command is interrupted.
#[derive(Debug)]
pub struct Running {
    child: Child,
    _registration: Registration,
}

impl Deref for Running {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing if it has been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Starts a command.
pub fn spawn(command: &mut Command) -> Result<Running, ToolError> {
    let (child, _registration) = start(command)?;
    Ok(Running { child, _registration })
}

fn start(command: &mut Command) -> Result<(Child, Registration), ToolError> {
    let started = register(|| command.spawn(), |child| Leftover::Process(child.id()));
    started.map_err(|error| ToolError::Spawn(program(command), error))
}

fn program(command: &Command) -> String {
    command.get_program().to_string_lossy().into_owned()
}

fn output(command: &mut Command) -> Result<Output, ToolError> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let name = program(command);
    let failed = |error| ToolError::Spawn(name.clone(), error);
    // Yosys and Icarus leave their own temporary files behind when they are stopped.
    let scratch = Scratch::new().map_err(|error| failed(io::Error::other(error)))?;
    let (child, _registration) = start(command.env("TMPDIR", scratch.path()))?;
    child.wait_with_output().map_err(failed)
}

/// Runs a command to its end, and returns its standard output. It gets no input, and a `TMPDIR`
/// that goes when it does.
pub fn run(command: &mut Command) -> Result<String, ToolError> {
    let output = output(command)?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(stdout);
    }
    let printed = stdout + &String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = printed.lines().collect();
    let tail = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
    Err(ToolError::Failed(program(command), output.status, tail))
}
