//! The flags of the design `verilog`.

use std::path::PathBuf;

use gatesmith_dsl::{BigInt, BigUint, ImportedVerilog, Parameter, Verilog};
use serde::{Serialize, Serializer};

use super::RandomRun;
use crate::generator::{Generator, GeneratorError};

/// Which Verilog to import, and how to read it.
#[derive(clap::Args, Serialize)]
pub struct VerilogParameters {
    /// Verilog or SystemVerilog, with packages first [default: a running sum, as an example]
    #[arg(value_name = "FILE", requires = "module")]
    #[serde(serialize_with = "file_names")]
    files: Vec<PathBuf>,
    /// The top module
    #[arg(long, value_name = "NAME", requires = "files")]
    module: Option<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=TEXT]", requires = "files")]
    defines: Vec<String>,
    /// Add a folder of included files
    #[arg(short = 'I', value_name = "DIR", requires = "files")]
    #[serde(skip)]
    includes: Vec<PathBuf>,
    /// Set a parameter to a number, such as 12, 0xff, 8'b101 or 1.5, or to a string
    #[arg(long, value_name = "NAME=VALUE", requires = "files")]
    parameter: Vec<String>,
    /// An input that resets it while high, for a board, an SoC or a test to drive
    #[arg(long, value_name = "PORT", requires = "files")]
    reset: Vec<String>,
    /// An input that resets it while low
    #[arg(long, value_name = "PORT", requires = "files")]
    reset_low: Vec<String>,
    /// The rising edges in its test, which gives it random inputs
    #[arg(long, default_value_t = 1000)]
    cycles: u64,
}

/// A manifest leaves out the folders, so that it is the same wherever the files were.
fn file_names<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()))
}

impl VerilogParameters {
    /// For a command that has these flags among its own.
    #[doc(hidden)]
    pub fn of(
        files: &[PathBuf],
        module: &str,
        defines: &[String],
        includes: &[PathBuf],
        parameter: &[String],
    ) -> Self {
        Self {
            files: files.to_vec(),
            module: Some(module.to_owned()),
            defines: defines.to_vec(),
            includes: includes.to_vec(),
            parameter: parameter.to_vec(),
            reset: Vec::new(),
            reset_low: Vec::new(),
            cycles: 0,
        }
    }

    fn import(&self, module: &str) -> Result<ImportedVerilog, GeneratorError> {
        let mut verilog = Verilog::new(module);
        verilog = self.files.iter().fold(verilog, Verilog::source);
        verilog = self.includes.iter().fold(verilog, Verilog::include);
        verilog = self.reset.iter().fold(verilog, |verilog, port| verilog.reset(port));
        verilog = self.reset_low.iter().fold(verilog, |verilog, port| verilog.reset_low(port));
        for define in &self.defines {
            let (name, text) = define.split_once('=').unwrap_or((define, "1"));
            verilog = verilog.define(name, text);
        }
        for setting in &self.parameter {
            let malformed = || {
                format!("`.parameter` takes NAME=VALUE, with a number or a string, not {setting:?}")
            };
            let (name, text) = setting.split_once('=').ok_or_else(malformed)?;
            verilog = verilog.parameter(name, value_of(text).ok_or_else(malformed)?);
        }
        Ok(verilog.import()?)
    }
}

impl Generator for VerilogParameters {
    type Design = RandomRun;

    fn generate(self) -> Result<RandomRun, GeneratorError> {
        let imported = match &self.module {
            Some(module) => self.import(module)?,
            None => ImportedVerilog::from_json("running_sum", include_str!("example.json"))?,
        };
        let has_reset = !(self.reset.is_empty() && self.reset_low.is_empty());
        Ok(RandomRun { imported, has_reset, cycles: self.cycles })
    }
}

/// What starts like a number must be one. Anything else is a string, in quotes or not.
fn value_of(text: &str) -> Option<Parameter> {
    if let Some(string) = text.strip_prefix('"') {
        return Some(string.strip_suffix('"')?.into());
    }
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-'".contains(c)) {
        return (!text.is_empty()).then(|| text.into());
    }
    let digits = text.replace('_', "").to_lowercase();
    if let Some((width, based)) = digits.split_once('\'') {
        let radix = [('b', 2), ('o', 8), ('d', 10), ('h', 16)];
        let in_base =
            |(letter, radix)| BigUint::parse_bytes(based.strip_prefix(letter)?.as_bytes(), radix);
        let value = radix.into_iter().find_map(in_base)?;
        let width = if width.is_empty() { 32 } else { width.parse().ok()? };
        return (width <= gatesmith_dsl::MAX_WIDTH).then_some(Parameter::Bits { width, value });
    }
    match digits.strip_prefix("0x") {
        Some(hex) => BigUint::parse_bytes(hex.as_bytes(), 16).map(Parameter::from),
        None => match digits.parse::<BigInt>() {
            Ok(number) => Some(number.into()),
            Err(_) => digits.parse::<f64>().ok().map(Parameter::from),
        },
    }
}
