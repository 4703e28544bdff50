//! Runs `gatesmith`, and reads what it reports.

use std::path::Path;
use std::time::Instant;

use serde_json::Value;

use crate::examples::{Example, Outputs};
use crate::{Result, common};

/// What every contender is built for.
pub(crate) const TARGET: [&str; 4] = ["--board", "ulx3s-85f", "--clock-mhz", "75"];

/// A design's size and speed, once it is placed and routed.
#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub luts: f64,
    pub mhz: f64,
}

/// The report of a command. A design that misses its clock still has one.
pub(crate) fn gatesmith(folder: &Path, arguments: &[&str]) -> Result<Value> {
    let arguments = [arguments, &["--json"]].concat();
    let output = common::attempt(folder, env!("CARGO_BIN_EXE_gatesmith"), arguments);
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(report) if output.status.success() || report["timing_met"] == false => Ok(report),
        _ => Err(common::printed(&output).into()),
    }
}

/// Synthesises, places and routes a design, which is given as the arguments of `gatesmith synth`.
pub(crate) fn route(design: &[&str]) -> Result<Route> {
    let folder = tempfile::tempdir()?;
    let arguments = [&["synth"], design, &TARGET, &["--no-testbench"]].concat();
    let report = gatesmith(folder.path(), &arguments)?;
    let figure = |key: &str| report[key].as_f64().ok_or_else(|| format!("no {key} in {report}"));
    Ok(Route { luts: figure("logic")?, mhz: figure("fmax_mhz")? })
}

/// Gives an example's arguments to `alu run` or `dae run`. Returns its outputs and its cycles.
pub(crate) fn simulate(
    command: &[&str],
    example: &Example,
    folder: &Path,
) -> Result<(Outputs, u64)> {
    let mut flags = example.scalar_flags();
    for (name, array) in example.arrays() {
        let lines: String = array.values.iter().map(|value| format!("{value}\n")).collect();
        std::fs::write(folder.join(format!("{name}.txt")), lines)?;
        flags.push(format!("--arg={name}=@{name}.txt"));
        flags.push(format!("--dump={name}={name}-after.txt"));
    }
    let flags = Vec::from_iter(flags.iter().map(String::as_str));
    let report = gatesmith(folder, &[command, &["--engine", "native"], &flags].concat())?;

    let mut outputs = Outputs::default();
    for (name, _) in example.arrays() {
        let dump = std::fs::read_to_string(folder.join(format!("{name}-after.txt")))?;
        outputs.arrays.insert(name, numbers(&dump)?);
    }
    outputs.result = report["result"].as_i64().map(i32::try_from).transpose()?;
    Ok((outputs, report["cycles"].as_u64().ok_or("it reports no cycles")?))
}

pub(crate) fn numbers(text: &str) -> Result<Vec<i32>> {
    text.split_whitespace().map(|word| Ok(word.parse()?)).collect()
}

/// The wall time of a short job, as the least of five.
pub(crate) fn least_seconds(job: impl Fn() -> Result) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..5 {
        let start = Instant::now();
        job()?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}
