//! `gatesmith map`.

mod lines;
mod mates;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::input::{self, TELLING_LENGTH, in_batches};
use super::place::{Effort, Place};
use super::progress::Progress;
use super::records::Targets;
use super::{Output, Verdict, output, sam};
use crate::designs::align::{Mapper, MapperParameters, MappingOptions};
use crate::designs::link::Link;
use crate::sequence::Sequence;
use crate::{Error, Result};
use lines::Lines;

type AnyMapper<'a> = Mapper<&'a mut dyn Link>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// SAM, with a line at least for each read
    Sam,
    /// minimap2's PAF, which leaves out unmapped reads
    Paf,
}

#[derive(Args)]
#[command(override_usage = "gatesmith map [OPTIONS] <READS> [MATES] <REFERENCE>")]
pub(crate) struct Map {
    /// FASTA or FASTQ, which may be compressed with gzip; - is standard input
    reads: PathBuf,
    /// The reads' mates, if they have a file of their own, and then the reference
    #[arg(value_name = "[MATES] REFERENCE", required = true)]
    others: Vec<PathBuf>,
    /// Each read is followed by its mate
    #[arg(long)]
    interleaved: bool,
    /// How to print the places [default: sam]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Put the reads in a read group of this name, for this sample
    #[arg(long, value_name = "NAME", value_parser = sample)]
    sample: Option<String>,
    #[command(flatten)]
    options: MappingOptions,
    #[command(flatten)]
    place: Place,
    #[command(flatten, next_help_heading = "Mapper")]
    hardware: MapperParameters,
}

fn sample(text: &str) -> Result<String, &'static str> {
    let fits = !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic() || c == ' ');
    fits.then(|| text.to_owned()).ok_or("SAM takes only printable ASCII here")
}

impl Map {
    pub(crate) fn run(self, output: Output) -> Result<Verdict> {
        let (reference, mates) = self.others.split_last().expect("one is required");
        let files = &[std::slice::from_ref(&self.reads), mates].concat();
        self.check_flags(files, output)?;
        let farm = self.hardware.farm()?;
        let is_sam = !output.json && self.format != Some(Format::Paf);
        let reads =
            files.iter().map(|path| self.reads(path, is_sam)).collect::<Result<Vec<_>>>()?;
        let targets = read_reference(reference)?;
        if is_sam {
            sam::check_target_names(&targets)?;
        }

        let records = Vec::from_iter(targets.records());
        let letters = Vec::from_iter(records.iter().map(|record| record.letters.as_bytes()));
        let sample = self.sample.as_deref();
        let lines = Lines { reference: &records, is_sam, is_json: output.json, sample };
        let progress = Progress::new();
        let room = targets.summary.letters() + AnyMapper::SPARE_LETTERS as u64;
        let effort = self.place.with_farm(farm, room, |farm, link| {
            let mut mapper = Mapper::new(farm, link, &letters, self.options.clone())?;
            let loading = Effort::of_loading(farm, mapper.driver().link());
            if is_sam {
                progress.aside(|| sam::print_header(&targets, sample))?;
            }
            self.map_all(&mut mapper, files, reads, &lines, &progress)?;
            let driver = mapper.driver();
            Ok(Effort { usage: driver.link().usage(), cells: driver.cells(), ..loading })
        })?;
        drop(progress);
        self.place.report(&effort)?;
        Ok(Verdict::Passed)
    }

    fn check_flags(&self, files: &[PathBuf], output: Output) -> Result<()> {
        if files.len() > 2 {
            return Err(Error::input(
                "give the reads, at most one file of mates, and the reference",
            ));
        }
        if self.interleaved && files.len() > 1 {
            return Err(Error::input("with --interleaved the mates are in the file of the reads"));
        }
        if output.json && self.format.is_some() {
            return Err(Error::input("give --json or --format, not both"));
        }
        if self.sample.is_some() && (output.json || self.format == Some(Format::Paf)) {
            return Err(Error::input("--sample names a read group, which only SAM has"));
        }
        let has_mates = self.interleaved || files.len() > 1;
        if !has_mates && self.options.max_insert != MappingOptions::default().max_insert {
            output::warn("--max-insert does nothing without a file of mates or --interleaved");
        }
        self.place.check(&[], &["--clock-mhz", "--bus-bits"])
    }

    /// A file's records, each of which can be mapped and printed.
    fn reads(&self, path: &Path, is_sam: bool) -> Result<input::Records> {
        let records = input::stream(path)?;
        let path = path.to_owned();
        Ok(Box::new(records.map(move |read| {
            let read = read?;
            if read.letters.len() > AnyMapper::LONGEST_READ {
                let cause = format!("a read has at most {} letters", AnyMapper::LONGEST_READ);
                return Err(input::refuse(&path, &read, cause));
            }
            if read.letters.len() >= TELLING_LENGTH
                && input::look_like_amino_acids(read.letters.iter())
            {
                return Err(input::refuse(
                    &path,
                    &read,
                    "it holds amino acids, and `map` takes bases",
                ));
            }
            match sam::fault_in_query_name(&read.id).filter(|_| is_sam) {
                Some(cause) => Err(input::refuse(&path, &read, cause)),
                None => Ok(read),
            }
        })))
    }

    fn map_all(
        &self,
        mapper: &mut AnyMapper,
        files: &[PathBuf],
        mut reads: Vec<input::Records>,
        lines: &Lines,
        progress: &Progress,
    ) -> Result<()> {
        let owes_a_file = self.place.owes_a_file();
        if files.len() == 1 && !self.interleaved {
            return in_batches(
                reads.remove(0),
                |read| read.letters.len(),
                owes_a_file,
                |batch| {
                    let found =
                        mapper.map(&Vec::from_iter(batch.iter().map(|read| &read.letters[..])))?;
                    progress.count("reads", batch.len());
                    let mut all = batch.iter().zip(&found);
                    progress
                        .aside(|| all.try_for_each(|(read, places)| lines.print_read(read, places)))
                },
            );
        }
        let letters = |pair: &[Sequence; 2]| pair.iter().map(|read| read.letters.len()).sum();
        in_batches(mates::in_step(files, reads), letters, owes_a_file, |batch| {
            let pairs = batch.iter().map(|pair| pair.each_ref().map(|read| &read.letters[..]));
            let found = mapper.map_pairs(&Vec::from_iter(pairs))?;
            progress.count("pairs", batch.len());
            let mut all = batch.iter().zip(&found);
            progress.aside(|| all.try_for_each(|(pair, places)| lines.print_pair(pair, places)))
        })
    }
}

fn read_reference(path: &Path) -> Result<Targets> {
    let targets = Targets::read(path, input::stream(path)?)?;
    let name = input::name(path).display();
    if input::look_like_amino_acids(targets.records().flat_map(|it| it.letters.as_bytes())) {
        let cause =
            format!("{name} holds amino acids, and `map` takes bases; try `gatesmith search`");
        return Err(Error::input(cause));
    }
    if targets.records().any(|record| !record.qualities.is_empty()) {
        output::warn(format!("the reference {name} is FASTQ; the reads come first, and it last"));
    }
    Ok(targets)
}
