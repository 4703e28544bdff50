//! `gatesmith bench`.

mod locks;
mod memory;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use gatesmith_tools::{FileError, Scratch, note, write_whole};
use rayon::prelude::*;
use serde::Serialize;

use super::{Output, Verdict};
use crate::cli::named_files::folder;
use crate::designs::memory::Timing;
use crate::designs::sync::MAX_QUEUE_CLIENTS;
use crate::dsl::{Design, elaborate};
use crate::plot::{Plot, Series};
use crate::sim::{Engine, SimOptions};
use crate::synth::{Area, Family};
use crate::{Error, Project, Result};

#[derive(clap::Subcommand)]
pub(crate) enum Bench {
    /// Time plain and atomic reads and writes, of one word or a word each
    Memory(memory::Memory),
    /// Compare the kinds of mutex
    Locks(locks::Locks),
}

impl Bench {
    pub(crate) fn run(&self, output: Output) -> Result<Verdict> {
        match self {
            Self::Memory(memory) => memory.run(output)?,
            Self::Locks(locks) => locks.run(output)?,
        }
        Ok(Verdict::Passed)
    }
}

/// The flags of both benchmarks.
#[derive(clap::Args)]
struct Setup {
    /// The numbers of clients, or of groups, to measure: up to 1024 for queue, and otherwise 256
    #[arg(long, visible_alias = "groups", value_name = "N,...", value_delimiter = ',')]
    #[arg(default_value = "1,2,4,8,16,32,64")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_QUEUE_CLIENTS)))]
    clients: Vec<u32>,
    /// dram, or fixed:L for L cycles of latency
    #[arg(long, default_value_t = Timing::Dram, value_name = "M")]
    memory: Timing,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    /// The FPGA family for which Yosys estimates the area
    #[arg(long, default_value_t = Family::Series7)]
    family: Family,
    /// Leave the area out, which takes most of the time and needs Yosys
    #[arg(long)]
    no_area: bool,
    /// A folder for the results as CSV and JSON, and for SVG plots
    #[arg(short, long, value_name = "DIR", value_parser = folder())]
    output: Option<PathBuf>,
}

/// A line of a benchmark's table.
trait Row: Serialize + Send + Sized + 'static {
    /// Names the files.
    const BENCHMARK: &str;
    const X_LABEL: &str;
    const CHARTS: &[Chart<Self>];

    /// The name of its line in a chart, and its number of clients.
    fn place(&self) -> (String, u32);
}

struct Chart<R> {
    name: &'static str,
    title: &'static str,
    y_label: &'static str,
    value: fn(&R) -> Option<f64>,
}

impl<R: Row> Chart<R> {
    fn svg(&self, rows: &[R]) -> Option<String> {
        let mut series: Vec<Series> = Vec::new();
        for row in rows {
            let (name, clients) = row.place();
            let point = (clients.into(), (self.value)(row)?);
            match series.iter_mut().find(|line| line.name == name) {
                Some(line) => line.points.push(point),
                None => series.push(Series { name, points: vec![point] }),
            }
        }
        Some(Plot { title: self.title, x_label: R::X_LABEL, y_label: self.y_label, series }.svg())
    }
}

impl Setup {
    fn client_counts(&self) -> Vec<u32> {
        std::collections::BTreeSet::from_iter(self.clients.iter().copied()).into_iter().collect()
    }

    fn options(&self) -> SimOptions {
        SimOptions::new(self.engine.unwrap_or_default())
    }

    fn area(&self, design: &impl Design) -> Result<Option<Area>> {
        if self.no_area {
            return Ok(None);
        }
        let scratch = Scratch::new()?;
        Project::new(&elaborate(design)?).estimate(scratch.path(), self.family).map(Some)
    }

    /// Measures each design, on every core, and reports the rows.
    fn run<D: Sync, R: Row>(
        &self,
        designs: &[D],
        measure: impl Fn(&D) -> Result<R> + Sync,
        output: Output,
    ) -> Result<()> {
        // A folder that cannot be made is better found before the work than after.
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(FileError::at(folder))?;
        }
        let finished = AtomicUsize::new(0);
        let measure = |design| {
            let row = measure(design)?;
            let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
            let (name, clients) = row.place();
            note(format_args!("{count}/{}: {name}, {clients} {}", designs.len(), R::X_LABEL));
            Ok(row)
        };
        let rows: Vec<R> =
            designs.par_iter().with_max_len(1).map(measure).collect::<Result<_>>()?;
        output.show(&rows)?;
        match &self.output {
            Some(folder) => write_files(folder, &rows),
            None => Ok(()),
        }
    }
}

/// Writes the rows as CSV and as JSON, and each chart that they have the values for.
fn write_files<R: Row>(folder: &Path, rows: &[R]) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for row in rows {
        table.serialize(row).map_err(|error| Error::Input(error.into()))?;
    }
    let table = table.into_inner().expect("a vector takes every byte");
    let json = serde_json::to_string_pretty(rows).expect("it is plain data") + "\n";
    write_whole(&folder.join(format!("{}.csv", R::BENCHMARK)), table)?;
    write_whole(&folder.join(format!("{}.json", R::BENCHMARK)), json)?;
    for chart in R::CHARTS {
        if let Some(svg) = chart.svg(rows) {
            write_whole(&folder.join(format!("{}-{}.svg", R::BENCHMARK, chart.name)), svg)?;
        }
    }
    Ok(())
}
