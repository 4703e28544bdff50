//! `map` beside BWA-MEM and minimap2.

use gatesmith::sequence::Strand;
use rand::Rng;

use crate::reads::{Errors, FEW, MANY, Sequencer, fasta, fastq};
use crate::{Desk, corpus};

/// Two places are the same if their reads would start within so many bases, or a hundredth of a read.
const NEAR: usize = 10;
/// The chromosome starts with so many N.
const UNKNOWN_BASES: usize = 10_001;

/// A read's primary line.
struct Place {
    name: String,
    sequence: String,
    is_reverse: bool,
    /// Of its first base, clipped or not, from 0.
    start: i64,
    length: usize,
    quality: u8,
}

impl Place {
    fn all(sam: &str) -> Vec<Self> {
        let lines = sam.lines().filter(|line| !line.starts_with('@'));
        lines.filter_map(|line| Self::parse(&Vec::from_iter(line.split('\t')))).collect()
    }

    fn parse(fields: &[&str]) -> Option<Self> {
        let flag = fields[1].parse::<u16>().ok().filter(|flag| flag & 0x900 == 0)?;
        let clip = fields[5].split_once('S').and_then(|(digits, _)| digits.parse().ok());
        Some(Self {
            name: fields[0].to_owned(),
            sequence: if flag & 0x4 == 0 { fields[2].to_owned() } else { "*".to_owned() },
            is_reverse: flag & 0x10 != 0,
            start: fields[3].parse::<i64>().ok()? - 1 - clip.unwrap_or(0),
            length: fields[9].len(),
            quality: fields[4].parse().ok()?,
        })
    }

    fn is_at(&self, is_reverse: bool, start: i64) -> bool {
        self.is_reverse == is_reverse
            && self.start.abs_diff(start) as usize <= NEAR.max(self.length / 100)
    }

    /// A simulated read's name has its start and its strand, and then its mate's.
    fn is_wrong(&self, side: usize) -> bool {
        let origin = self.name.split(':').nth(side).expect("it is a simulated read's");
        let (start, strand) = origin.split_at(origin.len() - 1);
        !self.is_at(strand == "-", start.parse().expect("it is a number"))
    }
}

/// So many reads of `genome`, and a mate for each.
fn simulate(genome: &[u8], count: usize, length: usize, errors: Errors) -> [String; 2] {
    let mut sequencer = Sequencer::new(length as u64);
    let mut files = [String::new(), String::new()];
    for _ in 0..count {
        let insert = length + sequencer.rng.random_range(100..350);
        let left = sequencer.rng.random_range(0..genome.len() - insert);
        let left = if genome[left] == b'N' { left + UNKNOWN_BASES } else { left };
        let mut mates = [(left, Strand::Forward), (left + insert - length, Strand::Reverse)];
        mates.rotate_left(sequencer.rng.random_range(0..2));
        let name = mates.map(|(start, strand)| format!("{start}{}", strand.symbol())).join(":");
        for (file, (start, strand)) in files.iter_mut().zip(mates) {
            *file += &fastq(&name, &sequencer.read(&genome[start..][..length], strand, errors));
        }
    }
    files
}

pub(crate) fn compare(desk: &Desk) {
    let chromosome = corpus("chr3_1M.fa").remove(0).letters;
    let [firsts, seconds] = simulate(&chromosome, 2000, 150, FEW);
    desk.write("short", firsts);
    desk.write("mates", seconds);
    desk.write("long", &simulate(&chromosome, 100, 5000, MANY)[0]);
    let mut sequencer = Sequencer::new(3);
    desk.write(
        "random",
        String::from_iter((0..2000).map(|it| fastq(&it.to_string(), &sequencer.bases(150)))),
    );
    desk.run("cp $C/chr3_1M.fa chr3; cp $C/ex1.fa ex1; for it in chr3 ex1; do bwa index $it; done");

    println!(
        "| reads | in all | mapped | BWA-MEM's MAPQ 20: the same | minimap2's: the same | our MAPQ 30: \
         wrong | cycles a read | bytes a read |\n|---|---|---|---|---|---|---|---|"
    );
    for (reads, reference, bwa, minimap2) in [
        ("$C/na18507.fq", "ex1", "", "sr"),
        ("$C/roche454.fq", "chr3", "", "map-ont"),
        ("short", "chr3", "", "sr"),
        ("short mates", "chr3", "", "sr"),
        ("long", "chr3", "-x ont2d", "map-ont"),
        ("random", "chr3", "", "sr"),
    ] {
        let ours = Place::all(&desk.text(&format!("$G map {reads} {reference} --stats stats")));
        let peers = [format!("bwa mem {bwa}"), format!("minimap2 -ax {minimap2}")];
        let [bwa, minimap2] = peers.map(|peer| {
            let theirs = Place::all(&desk.text(&format!("{peer} {reference} {reads}")));
            assert_eq!(theirs.len(), ours.len());
            let sure = Vec::from_iter(ours.iter().zip(&theirs).filter(|(_, it)| it.quality >= 20));
            let is_same = |(own, other): &&(&Place, &Place)| {
                own.sequence == other.sequence && own.is_at(other.is_reverse, other.start)
            };
            format!("{}: {}", sure.len(), sure.iter().filter(is_same).count())
        });
        let sides = reads.split(' ').count();
        let sure = Vec::from_iter(ours.iter().enumerate().filter(|(_, it)| it.quality >= 30));
        let wrong = match reads.starts_with('$') {
            true => "not known".to_owned(),
            false => {
                sure.iter().filter(|(index, it)| it.is_wrong(index % sides)).count().to_string()
            }
        };
        let count = ours.len() as f64;
        println!(
            "| {reads} | {count} | {} | {bwa} | {minimap2} | {}: {wrong} | {:.0} | {:.0} |",
            ours.iter().filter(|place| place.sequence != "*").count(),
            sure.len(),
            desk.figure("cycles") / count,
            (desk.figure("link_bytes") - desk.figure("load_bytes")) / count,
        );
    }
    for mapper in [
        "$G map --format paf $C/MT-orang.fa $C/MT-human.fa",
        "minimap2 -c $C/MT-human.fa $C/MT-orang.fa",
    ] {
        print!("\n{mapper}\n{}", desk.text(&format!("{mapper} | cut -f1-12")));
    }
}

/// Plants variants in a piece of the chromosome, and sees which are called from 20-fold pairs.
pub(crate) fn call_variants(desk: &Desk) {
    const LENGTH: usize = 20_000;
    const SPACING: usize = 500;
    let reference = corpus("chr3_1M.fa").remove(0).letters[500_000..][..LENGTH].to_vec();
    let mut sample = reference[..SPACING].to_vec();
    let places = Vec::from_iter((SPACING..LENGTH).step_by(SPACING));
    for (number, &place) in places.iter().enumerate() {
        match number % 3 {
            0 => sample.extend(Strand::Reverse.of(&reference[place..=place]).iter()),
            1 => sample.extend([b'G', b'A', reference[place]]),
            _ => {}
        }
        sample.extend(&reference[place + 1..place + SPACING]);
    }
    let [firsts, seconds] = simulate(&sample, 20 * LENGTH / 300, 150, FEW);
    desk.write("firsts", firsts);
    desk.write("seconds", seconds);
    desk.write("piece", fasta("piece", &reference));
    desk.run("$G map firsts seconds piece --sample planted >out.sam");
    let [called, said] = desk.run(
        "samtools sort -o out.bam out.sam; samtools index out.bam; samtools quickcheck out.bam
         bcftools mpileup -Ou -f piece out.bam | bcftools call -mv --ploidy 1 | grep -v '^#' | cut -f2",
    );
    let called = Vec::from_iter(called.lines().map(|line| line.parse::<usize>().unwrap()));
    let is_near = |a: &usize, b: &usize| a.abs_diff(*b) <= NEAR;
    println!(
        "Of {} planted variants {} are called, and {} others. samtools and bcftools say:\n{said}",
        places.len(),
        places.iter().filter(|place| called.iter().any(|call| is_near(call, place))).count(),
        called.iter().filter(|call| !places.iter().any(|place| is_near(call, place))).count(),
    );
}
