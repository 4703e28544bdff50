//! `gatesmith align`.

mod listing;
mod progress;
mod records;
mod roofline;
mod sam;
mod strand;
mod view;
mod workload;

use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;

use super::link::LinkFlags;
use super::waves::WaveFlags;
use super::{Output, Verdict, output};
use crate::designs::align::{Aligner, AlignerOptions, AlignerParameters, Detail, Driver};
use crate::designs::link::{Link, SimLink};
use crate::dsl::{Design, elaborate};
use crate::sim::{Engine, SimOptions};
use crate::{Error, Result};
use listing::{Format, Listing};
use progress::Progress;
use roofline::{Measured, RooflineFlags};
use workload::{Each, Workload};

/// Below this many PE-cycles, an optimised Verilator model saves less time than it takes to build.
const SHORT_RUN: u64 = 2_000_000;

#[derive(Args)]
pub(crate) struct Align {
    /// FASTA or FASTQ, which may be compressed with gzip
    queries: PathBuf,
    /// The same
    targets: PathBuf,
    /// Give the score and the two ends, with no start or CIGAR
    #[arg(long)]
    score_only: bool,
    /// How to print the alignments
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// The directions to keep at once; a pair with more is traced in slices, which takes longer
    #[arg(long, value_name = "MIB", default_value_t = 128)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    trace_memory: u16,
    /// native, verilator or icarus [default: verilator where it is installed, else native]
    #[arg(long)]
    engine: Option<Engine>,
    #[command(flatten)]
    waves: WaveFlags,
    #[command(flatten)]
    link: LinkFlags,
    #[command(flatten, next_help_heading = "Aligner")]
    options: AlignerOptions,
    /// Letters in the longest query [default: enough; on a board, as for `aligner`]
    #[arg(long, value_name = "N")]
    max_query: Option<u32>,
    /// Letters in the longest target [default: enough; on a board, as for `aligner`]
    #[arg(long, value_name = "N")]
    max_target: Option<u32>,
    #[command(flatten, next_help_heading = "Roofline")]
    roofline: RooflineFlags,
}

impl Align {
    pub(crate) fn run(self, output: Output) -> Result<Verdict> {
        self.waves.check()?;
        let has_roofline = self.roofline.is_asked_for();
        let simulating = [
            ("--engine", self.engine.is_some()),
            self.waves.file_flag(),
            ("--roofline", has_roofline),
        ];
        self.link
            .check(&simulating, if has_roofline { &["--board", "--clock-mhz"] } else { &[] })?;
        let roofline = self.roofline.check(&self.link)?;
        let workload = Workload::read(&self.queries, &self.targets)?;
        let aligner = self.aligner(&workload)?;
        aligner.warnings().iter().for_each(output::warn);
        workload.check(&aligner)?;
        if self.options.no_directions && !self.score_only {
            return Err(Error::input("with --no-directions there is no path; add --score-only"));
        }
        let detail = if self.score_only { Detail::Score } else { Detail::Path };

        if let Some(roofline) = roofline {
            let measure = |detail| {
                let each: Each = &mut |_, _, _| Ok(ControlFlow::Continue(()));
                self.simulate(&aligner, &workload, detail, each)
            };
            let mut runs = vec![measure(Detail::Score)?];
            runs.extend((!self.score_only).then(|| measure(Detail::Path)).transpose()?);
            roofline.report(&aligner, &runs, output)?;
            return Ok(Verdict::Passed);
        }

        let mut listing = Listing::new(self.format, detail, &workload, &aligner, output)?;
        if aligner.scoring().is_of_bases() {
            strand::warn(&workload)?;
        }
        let each: Each = &mut |query, target, found| {
            listing.add(query, target, found)?;
            let is_wanted = !output::reader_has_left() || self.waves.has_file();
            Ok(if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        };
        if self.link.is_remote() {
            let mut remote = self.link.open(&aligner)?;
            let mut driver = self.driver(&aligner, remote.link());
            workload.run(&aligner, &mut driver, detail, &Progress::new(), each)?;
        } else {
            self.simulate(&aligner, &workload, detail, each)?;
        }
        Ok(Verdict::Passed)
    }

    fn aligner(&self, workload: &Workload) -> Result<Aligner> {
        let mut options = self.options.clone();
        let usual = AlignerParameters::default();
        let (query, target) = workload.longest();
        let (query, target) = if self.link.is_board() {
            (usual.max_query, usual.max_target)
        } else if options.score_bits.is_some() {
            (query, target)
        } else {
            // Round sizes let other files use the same Verilator model.
            let round = |length: u32, least: u32| length.next_power_of_two().max(least);
            let query =
                if query <= options.pes { options.pes } else { round(query, usual.max_query) };
            (query, round(target, usual.max_target))
        };
        options.no_directions |= self.score_only && !self.link.is_board();
        let query = self.max_query.unwrap_or(query);
        let target = self.max_target.unwrap_or(target);
        Ok(Aligner::new(&options, query, target)?)
    }

    fn driver<L: Link>(&self, aligner: &Aligner, link: L) -> Driver<L> {
        Driver::over(aligner, link).trace_memory(usize::from(self.trace_memory) << 20)
    }

    fn simulate(
        &self,
        aligner: &Aligner,
        workload: &Workload,
        detail: Detail,
        each: Each,
    ) -> Result<Measured> {
        let circuit = elaborate(aligner)?;
        let progress = Progress::new();
        let mut options = SimOptions::new(self.engine.unwrap_or_default());
        if workload.cycles(aligner) < SHORT_RUN / u64::from(aligner.pes()) {
            options = options.quick_build();
        }
        let mut sim = self.waves.apply(options).start(&circuit)?;
        let mut driver = self.driver(aligner, SimLink::to_streams(&mut sim, &circuit.io())?);
        workload.run(aligner, &mut driver, detail, &progress, each)?;
        let cycles = driver.transport().cycles();
        let bits = driver.transport().bits_moved();
        drop(driver);
        sim.finish()?;
        Ok(Measured { detail, cells: workload.cells(), cycles, bytes: bits.div_ceil(8) })
    }
}
