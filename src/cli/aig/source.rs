//! The circuit that a command is given: AIGER, or Verilog.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::aiger::Aig;
use crate::cli::{generate, output};
use crate::designs::verilog::VerilogParameters;
use crate::dsl::elaborate;
use crate::dsl::netlist::CheckKind;
use crate::synth::{Exported, export};
use crate::{Error, Result};

#[derive(Args)]
pub(crate) struct Source {
    /// An AIGER file, ASCII or binary; or Verilog files, with --module
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    verilog: TopModule,
}

#[derive(Args)]
pub(crate) struct TopModule {
    /// Read Verilog or SystemVerilog, with this top module
    #[arg(long, value_name = "NAME", help_heading = "Verilog")]
    module: Option<String>,
    #[command(flatten)]
    flags: VerilogFlags,
}

#[derive(Args)]
pub(crate) struct VerilogFlags {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=TEXT]", requires = "module", help_heading = "Verilog")]
    defines: Vec<String>,
    /// Add a folder of included files
    #[arg(short = 'I', value_name = "DIR", requires = "module", help_heading = "Verilog")]
    includes: Vec<PathBuf>,
    /// Set a parameter of the top module
    #[arg(long, value_name = "NAME=VALUE", requires = "module", help_heading = "Verilog")]
    parameter: Vec<String>,
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|end| endings.iter().any(|it| end.eq_ignore_ascii_case(it)))
}

pub(crate) fn is_aiger(path: &Path) -> bool {
    ends_in(path, &["aig", "aag", "gz"])
}

impl Source {
    /// Takes a file that follows the circuit's. As an argument of its own, it could not follow a flag.
    pub(crate) fn take_last(&mut self, what: &str) -> Result<PathBuf> {
        let last = self.files.pop().filter(|_| !self.files.is_empty());
        last.ok_or_else(|| Error::input(format!("give the circuit, and then {what}")))
    }

    /// Verilog gives what is `shown` of it, or its outputs if it has no assertions.
    pub(crate) fn read(&self, shown: Exported) -> Result<Aig> {
        self.verilog.read(&self.files, shown)
    }

    /// For its bad states.
    pub(crate) fn read_checks(&self) -> Result<Aig> {
        let aig = self.read(Exported::Checks)?;
        if let Some(module) = self.verilog.module.as_ref().filter(|_| aig.bad().is_empty()) {
            output::warn(format!(
                "`{module}` has no assertions, so its outputs stand for bad states"
            ));
        }
        Ok(aig)
    }
}

impl TopModule {
    pub(crate) fn read(&self, files: &[PathBuf], shown: Exported) -> Result<Aig> {
        self.flags.read(files, self.module.as_deref(), shown)
    }
}

impl VerilogFlags {
    pub(crate) fn read(
        &self,
        files: &[PathBuf],
        module: Option<&str>,
        shown: Exported,
    ) -> Result<Aig> {
        let refuse =
            |file: &PathBuf, cause| Err(Error::input(format!("{}: {cause}", file.display())));
        match (files, module) {
            (_, Some(module)) => match files.iter().find(|file| is_aiger(file)) {
                Some(file) => refuse(file, "--module is for Verilog, and this is named as AIGER"),
                None => self.import(files, module, shown),
            },
            ([file, ..], None) if ends_in(file, &["v", "sv"]) => {
                refuse(file, "Verilog needs --module, with the name of its top module")
            }
            ([file], None) => Ok(Aig::read(file)?),
            ([_, second, ..], None) => refuse(second, "a circuit is one AIGER file"),
            ([], None) => Err(Error::input("name the circuit's file")),
        }
    }

    fn import(&self, files: &[PathBuf], module: &str, shown: Exported) -> Result<Aig> {
        let Self { defines, includes, parameter } = self;
        let (design, _) =
            generate(VerilogParameters::of(files, module, defines, includes, parameter))?;
        let circuit = elaborate(&design)?;
        let mut checks = circuit.netlist().modules.iter().flat_map(|module| &module.checks);
        let has_assertions = checks.any(|check| check.kind == CheckKind::Assert);
        let shown =
            if shown == Exported::Checks && !has_assertions { Exported::Both } else { shown };
        Ok(export(&circuit, shown)?)
    }
}
