//! A read's places, as SAM, PAF or JSON.

use serde_json::json;

use super::mates::pair_name;
use crate::Result;
use crate::cli::align::records::Record;
use crate::cli::align::sam::{self, REVERSE, UNMAPPED, flag_if};
use crate::cli::align::tabular::{Named, Row, edits};
use crate::cli::output;
use crate::designs::align::{MappedPair, Mapping};
use crate::sequence::{Sequence, Strand};

const PAIRED: u16 = 0x1;
const PROPER: u16 = 0x2;
const MATE_UNMAPPED: u16 = 0x8;
const MATE_REVERSE: u16 = 0x20;
/// The last of two has the next bit.
const FIRST_MATE: u16 = 0x40;
const SUPPLEMENTARY: u16 = 0x800;

pub(super) struct Lines<'a> {
    pub reference: &'a [Record<'a>],
    pub is_sam: bool,
    pub is_json: bool,
    pub sample: Option<&'a str>,
}

/// What a read's lines say of its pair.
#[derive(Clone, Copy)]
struct Mate<'a> {
    /// That of both.
    name: &'a str,
    /// 0 if the read is the first of the two.
    side: usize,
    is_proper: bool,
    read: &'a Sequence,
    place: Option<&'a Mapping>,
}

impl Lines<'_> {
    pub(super) fn print_read(&self, read: &Sequence, places: &[Mapping]) -> Result<()> {
        self.print(read, places, None)
    }

    pub(super) fn print_pair(&self, pair: &[Sequence; 2], found: &MappedPair) -> Result<()> {
        let name = pair_name(pair).expect("they are in step");
        (0..2).try_for_each(|side| {
            let place = found.mates[1 - side].first();
            let mate =
                Mate { name, side, is_proper: found.is_proper, read: &pair[1 - side], place };
            self.print(&pair[side], &found.mates[side], Some(mate))
        })
    }

    fn row<'a>(&'a self, read: &'a Sequence, place: &'a Mapping) -> Row<'a> {
        let query = Named { id: &read.id, length: read.letters.len() };
        let target = self.reference[place.sequence].named();
        Row { query, target, strand: place.strand, found: &place.alignment }
    }

    fn print(&self, read: &Sequence, places: &[Mapping], mate: Option<Mate>) -> Result<()> {
        if places.is_empty() && self.is_sam {
            return output::line(self.unmapped(read, mate));
        }
        if places.is_empty() && self.is_json {
            return output::line(json!({ "query": read.id, "target": null, "mapq": 0 }));
        }
        for (number, place) in places.iter().enumerate() {
            let row = self.row(read, place);
            if self.is_sam {
                output::line(self.mapped(read, places, number, mate))?;
            } else if self.is_json {
                let mut object = row.json();
                object["mapq"] = json!(place.quality);
                object["supplementary"] = json!(number > 0);
                object["proper_pair"] = json!(mate.map(|mate| mate.is_proper));
                output::line(object)?;
            } else if let Some(line) = row.paf(place.quality) {
                output::line(line + "\ttp:A:P")?;
            }
        }
        Ok(())
    }

    /// SAM puts a read that is unmapped at the place of its mate.
    fn unmapped(&self, read: &Sequence, mate: Option<Mate>) -> String {
        let name = mate.map_or(&read.id[..], |mate| mate.name);
        let flag = UNMAPPED | mate.map_or(0, pair_flags);
        let beside = mate.and_then(|mate| mate.place);
        let place = beside.map_or("*\t0".to_owned(), |place| self.position(place));
        let next = beside.map_or("*\t0".to_owned(), |place| format!("=\t{}", start(place)));
        let qualities = read.qualities.as_deref().unwrap_or_default();
        let sequence = sam::sequence(&read.letters, qualities, Strand::Forward);
        format!("{name}\t{flag}\t{place}\t0\t*\t{next}\t0\t{sequence}{}", self.shared_tags(mate))
    }

    fn mapped(
        &self,
        read: &Sequence,
        all: &[Mapping],
        number: usize,
        mate: Option<Mate>,
    ) -> String {
        let place = &all[number];
        let name = mate.map_or(&read.id[..], |mate| mate.name);
        let flag = flag_if(place.strand == Strand::Reverse, REVERSE)
            | flag_if(number > 0, SUPPLEMENTARY)
            | mate.map_or(0, pair_flags);
        // A supplementary line has only its own letters.
        let (clip, kept) = match number {
            0 => ('S', 0..read.letters.len()),
            _ => ('H', self.row(read, place).query_range()),
        };
        let qualities = read.qualities.as_ref().map_or(&[][..], |all| &all[kept.clone()]);
        let mut line = format!(
            "{name}\t{flag}\t{}\t{}\t{}\t{}\t{}\tNM:i:{}\tAS:i:{}{}",
            self.position(place),
            place.quality,
            self.cigar(read, place, clip),
            self.next(place, &all[0], mate),
            sam::sequence(&read.letters[kept], qualities, place.strand),
            self.edits(read, place),
            place.alignment.score,
            self.shared_tags(mate),
        );
        if all.len() > 1 {
            line += "\tSA:Z:";
            let others = all.iter().enumerate().filter(|&(other, _)| other != number);
            line.extend(others.map(|(_, other)| self.other_part(read, other)));
        }
        line
    }

    fn position(&self, place: &Mapping) -> String {
        format!("{}\t{}", self.reference[place.sequence].id, start(place))
    }

    fn cigar(&self, read: &Sequence, place: &Mapping, clip: char) -> String {
        let row = self.row(read, place);
        sam::clipped(row, &row.cigar().map(|it| it.without_matches()).unwrap_or_default(), clip)
    }

    fn edits(&self, read: &Sequence, place: &Mapping) -> usize {
        self.row(read, place).cigar().map_or(0, edits)
    }

    /// RNEXT, PNEXT and TLEN.
    fn next(&self, own: &Mapping, primary: &Mapping, mate: Option<Mate>) -> String {
        let Some(mate) = mate else { return "*\t0\t0".to_owned() };
        let next = mate.place.unwrap_or(primary);
        if next.sequence != own.sequence {
            return format!("{}\t0", self.position(next));
        }
        // From one 5' end to the other, as `samtools fixmate` has it.
        let outer_end = |place: &Mapping| match place.strand {
            Strand::Forward => start(place) as i64 - 1,
            Strand::Reverse => place.alignment.target_end as i64,
        };
        let length = mate.place.map_or(0, |next| outer_end(next) - outer_end(own));
        format!("=\t{}\t{length}", start(next))
    }

    fn shared_tags(&self, mate: Option<Mate>) -> String {
        let of_mate = mate.and_then(|mate| {
            let place = mate.place?;
            Some(format!("\tMC:Z:{}\tMQ:i:{}", self.cigar(mate.read, place, 'S'), place.quality))
        });
        of_mate.into_iter().chain(self.sample.map(|name| format!("\tRG:Z:{name}"))).collect()
    }

    fn other_part(&self, read: &Sequence, place: &Mapping) -> String {
        format!(
            "{},{},{},{},{},{};",
            self.reference[place.sequence].id,
            start(place),
            place.strand.symbol(),
            self.cigar(read, place, 'S'),
            place.quality,
            self.edits(read, place),
        )
    }
}

/// Counted from 1.
fn start(place: &Mapping) -> usize {
    place.alignment.ranges().1.start + 1
}

fn pair_flags(mate: Mate) -> u16 {
    PAIRED
        | FIRST_MATE << mate.side
        | flag_if(mate.is_proper, PROPER)
        | flag_if(mate.place.is_none(), MATE_UNMAPPED)
        | flag_if(mate.place.is_some_and(|place| place.strand == Strand::Reverse), MATE_REVERSE)
}
