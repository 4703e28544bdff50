//! `gatesmith alu migrate`.

use std::path::PathBuf;

use gatesmith_tools::write_whole;
use serde_json::json;

use crate::Result;
use crate::cli::output::Output;
use crate::designs::alu::Program;

#[derive(clap::Args)]
pub(crate) struct Migrate {
    /// A `program.json` that `emit alu` wrote
    image: PathBuf,
    /// The image to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Migrate {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        let program = Program::read(&self.image)?;
        write_whole(&self.output, program.image())?;
        output.show(&json!({
            "fabric": program.fabric(),
            "instructions": program.instructions(),
            "predicted_cycles": program.predicted_cycles(),
        }))
    }
}
