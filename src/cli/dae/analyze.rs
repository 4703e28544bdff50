//! `gatesmith dae analyze`.

use std::path::PathBuf;

use gatesmith_tools::{FileError, write_whole};
use serde_json::json;

use super::KernelFile;
use crate::Result;
use crate::cli::named_files::folder;
use crate::cli::output::{Output, warn};
use crate::designs::dae::KernelFlags;
use crate::kernel::{Access, Shaping};

#[derive(clap::Args)]
pub(crate) struct Analyze {
    #[command(flatten)]
    source: KernelFile,
    /// The coupled baseline's stalls, for the heuristic
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = KernelFlags::percentage)]
    stall: f64,
    /// Write the kernel as text after each of the compiler's passes, a file for each
    #[arg(long, value_name = "DIR", value_parser = folder())]
    passes: Option<PathBuf>,
}

impl Analyze {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        let kernel = self.source.read()?;
        if let Some(folder) = &self.passes {
            std::fs::create_dir_all(folder).map_err(FileError::at(folder))?;
            for (number, (name, graph)) in
                kernel.stages(&Shaping::default()).into_iter().enumerate()
            {
                let file = format!("{number}-{}.txt", name.replace(' ', "-"));
                write_whole(&folder.join(file), graph.to_string())?;
            }
        }
        let describe = |access: &Access| {
            json!({
                "buffer": access.buffer,
                "kind": access.kind,
                "decouplable": access.decouplable,
                "stride": access.stride,
                "class": access.class(),
                "safe_depth": access.safe_depth(),
                "depth": access.heuristic_depth(self.stall),
                "source": access.place,
            })
        };
        let accesses: Vec<_> = kernel.accesses().iter().map(describe).collect();
        let refusal = kernel.check_synthesizable().err();
        if let Some(refusal) = &refusal {
            warn(refusal);
        }
        let report = json!({
            "kernel": kernel.name(),
            "dimensions": kernel.dimensions(),
            "synthesizable": refusal.is_none(),
            "accesses": accesses,
        });
        output.show_as(&report, &accesses)
    }
}
