//! `gatesmith align`, `map` and `search`.

mod input;
mod listing;
mod machine;
mod map;
mod place;
mod progress;
mod records;
mod roofline;
mod sam;
mod search;
mod strand;
mod tabular;
mod view;
mod workload;

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

pub(super) use map::Map;
pub(super) use search::Search;

use super::{Output, Verdict, output};
use crate::designs::align::{
    Aligner, AlignerOptions, AlignerParameters, Detail, Farm, FarmOptions,
};
use crate::designs::link::{Link, SimLink};
use crate::dsl::{Design, elaborate};
use crate::sequence::Strand;
use crate::sim::SimOptions;
use crate::{Error, Result};
use listing::{Listing, ListingFlags};
use machine::Machine;
use place::{Effort, Place};
use progress::Progress;
use roofline::{Measured, RooflineFlags};
use workload::{BATCH_CYCLES, Each, Workload};

/// Below this many PE-cycles, an optimised Verilator model saves less time than it takes to build.
const SHORT_RUN: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Strands {
    /// The queries as they are given
    Forward,
    /// Their reverse complements too; each pair gives the better
    Both,
}

#[derive(Args)]
pub(crate) struct Align {
    /// FASTA or FASTQ, which may be compressed with gzip; - is standard input
    queries: PathBuf,
    /// The same
    targets: PathBuf,
    /// Give the score and the two ends, with no start or CIGAR
    #[arg(long)]
    score_only: bool,
    /// Which strands to align [default: forward, with a warning where that is in doubt]
    #[arg(long, value_enum)]
    strand: Option<Strands>,
    #[command(flatten)]
    listing: ListingFlags,
    /// The directions to keep at once; a pair with more is traced in slices, which takes longer
    #[arg(long, value_name = "MIB", default_value_t = 128, conflicts_with_all = ["arrays", "tile"])]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    trace_memory: u16,
    #[command(flatten)]
    place: Place,
    #[command(flatten, next_help_heading = "Aligner")]
    options: AlignerOptions,
    #[command(flatten)]
    farm: FarmOptions,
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
        self.check_flags()?;
        let roofline = self.roofline.check(&self.place.link)?;
        let strands: &[_] =
            if self.strand == Some(Strands::Both) { &Strand::BOTH } else { &[Strand::Forward] };
        let workload = Workload::read(&self.queries, &self.targets, strands)?;
        let (aligner, farm) = self.hardware(&workload)?;
        aligner.warnings().iter().for_each(output::warn);
        workload.check(&aligner)?;
        let has_strands = aligner.scoring().is_of_bases();
        if strands.len() > 1 && !has_strands {
            return Err(Error::input(
                "--strand both is for bases, and this --matrix has amino acids",
            ));
        }
        let detail = if self.score_only { Detail::Score } else { Detail::Path };

        if let Some(roofline) = roofline {
            let measure = |detail| {
                let each: Each = &mut |_, _| Ok(ControlFlow::Continue(()));
                self.simulate(&aligner, &workload, detail, each).map(|(measured, _)| measured)
            };
            let mut runs = vec![measure(Detail::Score)?];
            runs.extend((!self.score_only).then(|| measure(Detail::Path)).transpose()?);
            roofline.report(&aligner, &runs, output)?;
            return Ok(Verdict::Passed);
        }

        let mut listing = Listing::new(self.listing, detail, &workload, &aligner, output)?;
        if has_strands && self.strand.is_none() {
            strand::warn(&workload)?;
        }
        let each: Each = &mut |query, pair| {
            listing.add(query, pair)?;
            let is_wanted = !output::reader_has_left() || self.place.owes_a_file();
            Ok(if is_wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        };
        let effort = match farm {
            Some(farm) => self.on_farm(farm, &workload, detail, each)?,
            None if self.place.link.is_remote() => {
                let mut remote = self.place.link.open(&aligner)?;
                self.on_array(&aligner, remote.link(), &workload, detail, &Progress::new(), each)?
            }
            None => self.simulate(&aligner, &workload, detail, each)?.1,
        };
        // A script that asks for nothing new hears nothing new.
        if self.place.asks_for_stats() || self.farm.are_given() || std::io::stderr().is_terminal() {
            self.place.report(&effort)?;
        }
        Ok(Verdict::Passed)
    }

    fn check_flags(&self) -> Result<()> {
        let has_roofline = self.roofline.is_asked_for();
        if has_roofline && (self.farm.are_given() || self.place.asks_for_stats()) {
            return Err(Error::input("--roofline takes no --arrays, --tile, --stats or --over"));
        }
        if self.options.no_directions && !self.score_only {
            return Err(Error::input("with --no-directions there is no path; add --score-only"));
        }
        let uses = [
            ("--board", has_roofline),
            ("--clock-mhz", has_roofline || self.farm.are_given() || self.place.asks_for_stats()),
            ("--bus-bits", self.farm.are_given()),
        ];
        let own = uses.iter().filter(|(_, is_used)| *is_used).map(|(flag, _)| *flag);
        self.place.check(&[("--roofline", has_roofline)], &Vec::from_iter(own))
    }

    /// An array, and the farm of them if one is asked for.
    fn hardware(&self, workload: &Workload) -> Result<(Aligner, Option<Farm>)> {
        let mut options = self.options.clone();
        let is_board = self.place.link.is_board();
        let usual = AlignerParameters::default();
        let (query, target) = workload.longest();
        let (query, target) = if is_board {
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
        options.no_directions |= self.score_only && !is_board;
        let query = self.max_query.unwrap_or(query);
        let target = self.max_target.unwrap_or(target);
        if !self.farm.are_given() {
            return Ok((Aligner::new(&options, query, target)?, None));
        }
        let farm = Farm::new(&options, &self.farm, query, target)?;
        Ok((farm.aligner().clone(), Some(farm)))
    }

    fn on_farm<'t>(
        &self,
        farm: Farm,
        workload: &'t Workload,
        detail: Detail,
        each: Each<'_, 't>,
    ) -> Result<Effort> {
        let batch = BATCH_CYCLES * u64::from(farm.arrays()) + 6 * u64::from(workload.longest().0);
        let progress = Progress::new();
        self.place.with_farm(farm, workload.targets.summary.letters() + 2 * batch, |farm, link| {
            let mut machine = Machine::farm(farm, link, &workload.targets)?;
            workload.run(farm.aligner(), &mut machine, detail, &progress, each)?;
            Ok(machine.effort())
        })
    }

    fn on_array<'t>(
        &self,
        aligner: &Aligner,
        link: &mut dyn Link,
        workload: &'t Workload,
        detail: Detail,
        progress: &Progress,
        each: Each<'_, 't>,
    ) -> Result<Effort> {
        let mut machine = Machine::array(aligner, link, usize::from(self.trace_memory) << 20);
        workload.run(aligner, &mut machine, detail, progress, each)?;
        Ok(machine.effort())
    }

    fn simulate<'t>(
        &self,
        aligner: &Aligner,
        workload: &'t Workload,
        detail: Detail,
        each: Each<'_, 't>,
    ) -> Result<(Measured, Effort)> {
        let circuit = elaborate(aligner)?;
        let progress = Progress::new();
        let mut options = SimOptions::new(self.place.engine.unwrap_or_default());
        if workload.cycles(aligner) < SHORT_RUN / u64::from(aligner.pes()) {
            options = options.quick_build();
        }
        let mut sim = self.place.waves.apply(options).start(&circuit)?;
        let mut link = SimLink::to_streams(&mut sim, &circuit.io())?;
        let effort = self.on_array(aligner, &mut link, workload, detail, &progress, each)?;
        let bytes = link.bits_moved().div_ceil(8);
        let measured = Measured { detail, cells: effort.cells, cycles: link.cycles(), bytes };
        sim.finish()?;
        Ok((measured, effort))
    }
}
