//! `gatesmith dae tune`.

use std::path::{Path, PathBuf};

use gatesmith_tools::{FileError, Scratch, write_whole};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::Workload;
use super::explore::Exploration;
use super::report::Build;
use crate::cli::named_files::folder;
use crate::cli::output::rounded;
use crate::cli::output::{Output, line};
use crate::designs::dae::{Dae, Depths, Trial, Tuning};
use crate::dsl::elaborate;
use crate::kernel::Kernel;
use crate::plot::{Plot, Series};
use crate::synth::Family;
use crate::{Project, Result};

const FORMAT_VERSION: u32 = 1;
/// The block RAM of an Arria 10 GX 1150, of which the share of memory is taken.
const DEVICE_BITS: f64 = 2713.0 * 20_480.0;

#[derive(clap::Args)]
pub(crate) struct Tune {
    #[command(flatten)]
    workload: Workload,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    exploration: Exploration,
    /// Add Yosys's estimate of the area on this FPGA family, which takes minutes
    #[arg(long, value_name = "FAMILY")]
    area: Option<Family>,
    /// A folder for the report as JSON, and for SVG plots
    #[arg(short, long, value_name = "DIR", value_parser = folder())]
    output: Option<PathBuf>,
}

#[derive(Serialize)]
struct Row {
    depths: String,
    cycles: u64,
    speedup: f64,
    stall_percent: f64,
    storage_bits: u64,
    memory_percent: f64,
    /// How much of the best speed-up it loses.
    degradation_percent: f64,
    efficiency: Option<f64>,
}

impl Row {
    fn of(trial: &Trial, tuning: &Tuning) -> Self {
        let speedup = tuning.coupled.cycles as f64 / trial.cycles as f64;
        let memory_percent = 100.0 * trial.storage_bits as f64 / DEVICE_BITS;
        Self {
            depths: trial.depths.to_string(),
            cycles: trial.cycles,
            speedup: rounded(3, speedup),
            stall_percent: rounded(2, trial.stall_percent),
            storage_bits: trial.storage_bits,
            memory_percent: rounded(5, memory_percent),
            degradation_percent: rounded(
                2,
                100.0 * (1.0 - tuning.best.cycles as f64 / trial.cycles as f64),
            ),
            efficiency: (trial.storage_bits > 0).then(|| rounded(1, speedup / memory_percent)),
        }
    }
}

/// The fields of one object, and then those of another.
fn joined(mut first: Value, second: impl Serialize) -> Value {
    let second = json!(second).as_object().cloned().unwrap_or_default();
    second.into_iter().for_each(|(key, value)| first[key] = value);
    first
}

fn estimate(design: &Dae, depths: &Depths, family: Family) -> Result<Value> {
    let scratch = Scratch::new()?;
    let circuit = elaborate(&design.with_depths(depths)?)?;
    let area = Project::new(&circuit).estimate(scratch.path(), family)?;
    Ok(
        json!({ "logic": area.logic, "registers": area.registers, "ram_blocks": area.ram_blocks, "dsps": area.dsps }),
    )
}

fn write_plots(folder: &Path, kernel: &Kernel, tuning: &Tuning) -> Result<()> {
    let speedup = |trial: &Trial| Row::of(trial, tuning).speedup;
    let by_depth = |figure: &dyn Fn(&Trial) -> f64| {
        let points = tuning.sweep.iter().filter_map(|trial| match trial.depths {
            Depths::All(depth) => Some((f64::from(depth), figure(trial))),
            _ => None,
        });
        let points: Vec<_> = points.collect();
        let level = |trial| points.iter().map(|&(depth, _)| (depth, figure(trial))).collect();
        let baseline = Series { name: "coupled".to_owned(), points: level(&tuning.coupled) };
        vec![Series { name: "decoupled".to_owned(), points }, baseline]
    };
    let point = |trial: &Trial| (trial.storage_bits as f64 / 1024.0, speedup(trial));
    let by_storage = |(name, trials): (&str, &[Trial])| Series {
        name: name.to_owned(),
        points: trials.iter().map(point).collect(),
    };
    let one = std::slice::from_ref;
    let choices = [
        ("4 to 256", &tuning.sweep[..]),
        ("default", one(&tuning.default)),
        ("heuristic", one(&tuning.heuristic)),
        ("tuned", one(&tuning.tuned)),
    ];
    for (name, x_label, y_label, series) in [
        ("speedup", "depth", "speed-up", by_depth(&speedup)),
        ("stalls", "depth", "stalls, %", by_depth(&|trial| trial.stall_percent)),
        ("storage", "FIFO storage, Kibit", "speed-up", choices.map(by_storage).into()),
    ] {
        let plot = Plot { title: kernel.name(), x_label, y_label, series };
        write_whole(&folder.join(format!("{name}.svg")), plot.svg())?;
    }
    Ok(())
}

impl Tune {
    pub(crate) fn run(&self, output: Output) -> Result<()> {
        let (kernel, launch) = self.workload.read()?;
        // A folder that cannot be made is better found before the work than after.
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(FileError::at(folder))?;
        }
        let testbed = self.workload.simulator.testbed(None);
        let (points, design) = self.exploration.run(&self.build, &kernel, &launch, &testbed)?;
        let tuning = self.workload.simulator.tune(&design, &launch)?;
        self.workload.dump(&tuning.outcome)?;

        let Tuning { coupled, default, heuristic, tuned, .. } = &tuning;
        let choices = [
            ("coupled", coupled),
            ("default", default),
            ("heuristic", heuristic),
            ("tuned", tuned),
        ];
        let describe = |&(name, trial): &(&str, &Trial)| {
            let area =
                self.area.map(|family| estimate(&design, &trial.depths, family)).transpose()?;
            Ok(joined(joined(json!({ "choice": name }), Row::of(trial, &tuning)), area))
        };
        let rows: Vec<_> = choices.par_iter().map(describe).collect::<Result<_>>()?;
        let sweep: Vec<_> = tuning.sweep.iter().map(|trial| Row::of(trial, &tuning)).collect();
        let design = design.with_depths(&tuned.depths)?;
        let channels = kernel.accesses().iter().zip(design.depths()).zip(&tuning.halved);
        let channels = channels.map(|((access, depth), halved)| {
            json!({
                "buffer": access.buffer, "kind": access.kind, "source": access.place,
                "depth": depth, "cycles_if_halved": halved,
            })
        });
        let channels: Vec<_> = channels.collect();
        let mut report = json!({
            "version": FORMAT_VERSION, "kernel": kernel.name(),
            "memory": self.workload.simulator.memory,
            "best_cycles": tuning.best.cycles, "sweep": sweep, "channels": channels,
        });
        choices.iter().zip(&rows).for_each(|(&(name, _), row)| report[name] = row.clone());
        if !points.is_empty() {
            report["points"] = json!(points);
        }

        if let Some(folder) = &self.output {
            write_whole(&folder.join("tune.json"), format!("{report:#}\n"))?;
            write_plots(folder, &kernel, &tuning)?;
        }
        if !output.json {
            if !points.is_empty() {
                output.show(&points).and(line(""))?;
            }
            output.show(&sweep).and(line("")).and(output.show(&channels)).and(line(""))?;
        }
        output.show_as(&report, &rows)
    }
}
