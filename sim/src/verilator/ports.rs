//! The ports of external modules, as Verilator reads them.

use std::collections::HashSet;
use std::path::Path;

use gatesmith_dsl::internal::{Found, parameter};
use gatesmith_dsl::netlist::Direction;
use gatesmith_tools::{read_text, run};

use super::build::verilator;
use crate::harness::Sources;
use crate::{Result, SimError};

/// Translates each external module of the `sources` in `folder` as a top of its own, whose C++
/// header lists its ports. No other listing of them is common to Verilator's versions.
pub(crate) fn check(folder: &Path, sources: &Sources) -> Result<()> {
    let mut seen = HashSet::new();
    for external in &sources.externals {
        if !seen.insert((&external.module, &external.parameters, &external.ports)) {
            continue;
        }
        let mut command = verilator(folder, sources)?;
        command.args(["--Mdir", "ports", "--prefix", "Vports", "--top-module", &external.module]);
        for (name, value) in &external.parameters {
            command.arg(format!("-G{name}={}", parameter(value)));
        }
        // A module that reaches above itself by name cannot stand alone, though it runs.
        if run(&mut command).is_ok() {
            let header = read_text(&folder.join("ports/Vports.h"))?;
            let found = Vec::from_iter(header.lines().filter_map(port));
            external.compare(&found).map_err(SimError::External)?;
        }
    }
    Ok(())
}

/// Reads a line such as `VL_OUT8(&count,7,0);`.
fn port(line: &str) -> Option<Found> {
    let (kind, arguments) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut arguments = arguments.split([',', ')']);
    let name = arguments.next()?.trim_start_matches("__SYM__").replace("___05F", "__");
    let high: i64 = arguments.next()?.parse().ok()?;
    let low: i64 = arguments.next()?.parse().ok()?;
    let direction = match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'W') {
        "IN" => Some(Direction::Input),
        "OUT" => Some(Direction::Output),
        _ => None,
    };
    Some(Found { name, direction, width: high.abs_diff(low) as u32 + 1 })
}
