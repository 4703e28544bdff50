//! `gatesmith export`.

use std::path::{Path, PathBuf};

use gatesmith_tools::write_whole;
use serde_json::json;

use super::{Output, Task, Verdict, generate};
use crate::aiger::Aig;
use crate::dsl::elaborate;
use crate::synth::{Exported, export};
use crate::{Generator, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Export {
    /// The file to write, in ASCII if it ends in .aag [default: out/TOP.aig]
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give assertions as bad states and assumptions as constraints, in place of the outputs
    #[arg(long, global = true)]
    checks: bool,
}

impl Task for Export {
    fn run<G: Generator>(&self, generator: G, output: Output) -> Result<Verdict> {
        let (design, _) = generate(generator)?;
        let circuit = elaborate(&design)?;
        let aig = export(&circuit, if self.checks { Exported::Checks } else { Exported::Outputs })?;
        let path =
            self.output.clone().unwrap_or_else(|| format!("out/{}.aig", circuit.name()).into());
        write_aiger(&path, &aig)?;
        let mut summary = json!(aig.stats());
        summary["file"] = json!(path.display().to_string());
        output.show(&summary)?;
        Ok(Verdict::Passed)
    }
}

/// In ASCII if the name ends in `.aag`.
pub(super) fn write_aiger(path: &Path, aig: &Aig) -> Result<()> {
    let is_ascii = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("aag"));
    Ok(write_whole(path, if is_ascii { aig.to_ascii().into_bytes() } else { aig.to_binary() })?)
}
