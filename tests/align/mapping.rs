//! `gatesmith map`, on reads whose places are known.

use std::ops::Range;

use gatesmith::sequence::Strand::{self, Forward, Reverse};
use rand::Rng;

use crate::common::{printed, tool};
use crate::reads::{Errors, FEW, MANY, Sequencer, fasta, fastq};
use crate::support::{Files, fields};

/// Few PEs are quick to simulate.
const MAP: &str = "map --pes 16";
const NONE: Errors = Errors { wrong: 0.0, gap: 0.0 };
/// These letters of `one` are in `two` as well, from its 1,000th.
const REPEAT: Range<usize> = 8000..8300;

struct Genome {
    sequencer: Sequencer,
    one: Vec<u8>,
    files: Files,
}

impl Genome {
    fn new() -> Self {
        let mut sequencer = Sequencer::new(7);
        let one = sequencer.bases(12_000);
        let two =
            [&b"NNNN"[..], &sequencer.bases(996), &one[REPEAT], &sequencer.bases(700)].concat();
        let files = Files::new("", fasta("one", &one) + &fasta("two", &two));
        Self { sequencer, one, files }
    }

    fn read(&mut self, name: &str, place: Range<usize>, strand: Strand, errors: Errors) -> String {
        fastq(name, &self.sequencer.read(&self.one[place], strand, errors))
    }

    /// The SAM of these reads, which samtools takes with no word, and whose NM it counts alike.
    fn map(&self, reads: impl AsRef<[u8]>, flags: &str) -> String {
        self.files.write("queries", reads);
        let sam = self.files.output(&format!("{MAP} queries {flags} targets"));
        self.files.write("out.sam", &sam);
        assert_eq!(self.samtools("sort -o out.bam out.sam") + &self.samtools("index out.bam"), "");
        assert!(!self.samtools("calmd out.bam targets").contains("different"));
        sam
    }

    fn samtools(&self, arguments: &str) -> String {
        tool(self.files.folder.path(), "samtools", arguments.split(' '))
    }
}

fn number(field: &str) -> usize {
    field.parse().unwrap()
}

#[test]
fn short_reads_get_their_place_and_strand_in_input_order() {
    let mut genome = Genome::new();
    let starts = Vec::from_iter((0..30).map(|_| genome.sequencer.rng.random_range(0..7800)));
    let mut reads = String::new();
    for (index, &start) in starts.iter().enumerate() {
        reads +=
            &genome.read(&format!("r{index}"), start..start + 100, Strand::BOTH[index % 2], FEW);
    }
    reads += &genome.read("repeat", 8100..8200, Forward, NONE);
    reads += &(fastq("stranger", &genome.sequencer.bases(150))
        + &fastq("empty", b"")
        + &fastq("n", b"NNNN"));
    let sam = genome.map(&reads, "");
    let lines = fields(&sam);
    for (index, (line, start)) in lines.iter().zip(starts).enumerate() {
        let expected = format!("r{index} {} one {} 60", 16 * (index % 2), start + 1);
        assert_eq!(line[..5].join(" "), expected);
        assert!(!line[5].contains('S'), "a mismatch at an end is not clipped: {line:?}");
    }
    assert_eq!((lines[30][4], lines[30][5]), ("0", "100M"));
    assert!(
        lines[31..].iter().all(|line| line[1..6] == ["4", "*", "0", "0", "*"]) && lines.len() == 34
    );
    assert_eq!(
        genome.samtools("fastq out.sam").split("[M::").next(),
        Some(&reads.replace("@empty\n\n+\n\n", "")[..])
    );
}

#[test]
fn gaps_clips_and_a_wrong_last_base_are_in_the_cigar() {
    let genome = Genome::new();
    let one = &genome.one;
    let flipped = |base: &[u8]| Reverse.of(base).into_owned();
    let reads = [
        [&one[100..160], &one[190..250]].concat(),
        [&one[400..460], &flipped(&one[460..461]).repeat(7)[..], &one[460..520]].concat(),
        [&one[700..780], &b"AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC"[..]].concat(),
        [flipped(&one[900..901]), one[901..979].to_vec(), flipped(&one[979..980])].concat(),
    ];
    let sam = genome.map(String::from_iter(reads.iter().map(|read| fasta("r", read))), "");
    let lines = fields(&sam);
    assert!(lines[0][5].contains("M30D") && lines[0][12] == "AS:i:186", "{:?}", lines[0]);
    assert!(lines[1][5].contains("M7I") && lines[1][12] == "AS:i:222", "{:?}", lines[1]);
    assert!(lines[2][5].ends_with('S') && lines[2][3] == "701", "{:?}", lines[2]);
    assert_eq!((lines[3][3], lines[3][5], lines[3][11]), ("901", "80M", "NM:i:2"));
}

#[test]
fn a_long_noisy_read_is_aligned_from_end_to_end_and_a_chimera_in_parts() {
    let mut genome = Genome::new();
    let chimera = [&genome.one[200..1400], &Reverse.of(&genome.one[10_000..10_800])].concat();
    let parted = [&genome.one[3000..3600], &genome.one[4000..4600]].concat();
    let reads = genome.read("long", 5000..9000, Reverse, MANY)
        + &fastq("chimera", &genome.sequencer.read(&chimera, Forward, FEW))
        + &fastq("parted", &parted)
        + &fastq("stranger", &genome.sequencer.bases(3000));
    let sam = genome.map(&reads, "");
    let lines = fields(&sam);
    let flags =
        Vec::from_iter(lines.iter().map(|line| format!("{} {} {}", line[0], line[1], line[4])));
    assert_eq!(
        flags,
        ["long 16 60", "chimera 0 60", "chimera 2064 60", "parted 0 60", "stranger 4 0"]
    );
    assert!(lines[3][5].contains("M400D"));
    assert!(
        lines[1][13].starts_with(&format!("SA:Z:one,{},-,", lines[2][3]))
            && lines[2][5].ends_with('H')
    );

    let paf = genome.files.output(&format!("{MAP} queries targets --format paf"));
    let lines = fields(&paf);
    for (line, (strand, start, end)) in
        lines.iter().zip([("-", 5000, 9000), ("+", 200, 1400), ("-", 10_000, 10_800)])
    {
        assert!(
            line[4] == strand
                && number(line[7]).abs_diff(start) < 15
                && number(line[8]).abs_diff(end) < 15,
            "{line:?}"
        );
    }
    assert!(lines.len() == 4 && number(lines[2][2]).abs_diff(1200) < 15);
}

#[test]
fn each_part_of_a_rearranged_read_is_kept() {
    let genome = Genome::new();
    let one = &genome.one;
    let parts = |read: Vec<u8>| {
        genome.map(fasta("r", &read), "");
        let paf = genome.files.output(&format!("{MAP} queries targets --format paf"));
        // An end may go on for a few letters that match by chance.
        let hundreds = |field: &str| (number(field) + 50) / 100;
        let part = |line: &Vec<&str>| {
            format!("{}{}-{} {}", line[4], hundreds(line[7]), hundreds(line[8]), line[11])
        };
        Vec::from_iter(fields(&paf).iter().map(part)).join(", ")
    };
    assert_eq!(parts([&one[1000..2000], &one[3200..3700]].concat()), "+10-20 60, +32-37 60");
    let inverted = [&one[1000..1800], &Reverse.of(&one[1800..2100]), &one[2100..2700]].concat();
    assert_eq!(parts(inverted), "+10-18 60, +21-27 60, -18-21 60");
    assert_eq!(parts([&one[1000..1200], &one[5000..5100]].concat()), "+10-12 60, +50-51 60");
}

#[test]
fn rna_is_written_as_dna_and_samtools_finds_the_same_inserts() {
    let mut genome = Genome::new();
    let rna = genome.read("rna", 100..200, Forward, NONE).replace('T', "U");
    assert_eq!(fields(&genome.map(rna, ""))[0][9].as_bytes(), &genome.one[100..200]);

    let mut reads = String::new();
    for (name, forward, reverse) in
        [("passed", 520, 500), ("level", 900, 900), ("outward", 1299, 1200)]
    {
        reads += &genome.read(name, reverse..reverse + 100, Reverse, NONE);
        reads += &genome.read(name, forward..forward + 100, Forward, NONE);
    }
    let sam = genome.map(reads, "--interleaved");
    let inserts = |sam: &str| Vec::from_iter(fields(sam).iter().map(|line| line[8].to_owned()));
    assert_eq!(inserts(&sam), inserts(&genome.samtools("fixmate -O sam out.sam -")));
    let flags = Vec::from_iter(fields(&sam).iter().step_by(2).map(|line| line[1]));
    assert_eq!(flags, ["83", "83", "81"]);
}

#[test]
fn mates_place_each_other() {
    let mut genome = Genome::new();
    // No seed survives a wrong base in every twelve.
    let mut seedless = genome.one[2300..2400].to_vec();
    seedless.iter_mut().skip(5).step_by(12).for_each(|base| *base = Reverse.of(&[*base])[0]);
    let firsts = [
        genome.read("plain/1", 1300..1400, Reverse, NONE),
        genome.read("repeat/1", 7800..7900, Forward, NONE),
        genome.read("rescued/1", 2000..2100, Forward, NONE),
        genome.read("far/1", 100..200, Forward, NONE),
        genome.read("SRR1.5.1", 500..600, Forward, NONE),
    ];
    let seconds = [
        genome.read("plain/2", 1000..1100, Forward, NONE),
        genome.read("repeat/2", 8100..8200, Reverse, NONE),
        fastq("rescued/2", &Reverse.of(&seedless)),
        genome.read("far/2", 5000..5100, Reverse, NONE),
        fastq("SRR1.5.2", &genome.sequencer.bases(100)),
    ];
    genome.files.write("mates", seconds.concat());
    let sam = genome.map(firsts.concat(), "mates --sample me");
    let lines = fields(&sam);
    let brief =
        Vec::from_iter(lines.iter().map(|line| [&line[..4], &line[6..9]].concat().join(" ")));
    assert_eq!(
        brief,
        [
            "plain 83 one 1301 = 1001 -400",
            "plain 163 one 1001 = 1301 400",
            "repeat 99 one 7801 = 8101 400",
            "repeat 147 one 8101 = 7801 -400",
            "rescued 99 one 2001 = 2301 400",
            "rescued 147 one 2301 = 2001 -400",
            "far 97 one 101 = 5001 5000",
            "far 145 one 5001 = 101 -5000",
            "SRR1.5 73 one 501 = 501 0",
            "SRR1.5 133 one 501 = 501 0",
        ]
    );
    assert_eq!(lines[3][4], "40");
    assert!(
        sam.contains("@RG\tID:me\tSM:me\n") && lines.iter().all(|line| line.contains(&"RG:Z:me"))
    );
    let by_turns = String::from_iter(firsts.iter().zip(&seconds).map(|(a, b)| a.clone() + b));
    assert_eq!(genome.map(by_turns, "--interleaved --sample me"), sam);
}

#[test]
fn a_broken_record_is_an_error_after_the_finished_ones() {
    let mut genome = Genome::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| genome.read(name, 100..150, Forward, NONE));
    let files = &genome.files;
    let names = |reads: String, mates: String, flags: &str, cause: &str| {
        files.write("queries", reads);
        files.write("mates", mates);
        let sam = files.stops(&format!("{MAP} queries {flags} targets"), cause);
        String::from_iter(fields(&sam).iter().map(|line| line[0]))
    };
    let all = a.clone() + &b + &c;
    assert_eq!(
        names(all[..all.len() - 9].to_owned(), a.clone(), "", "queries:9: sequence length is 50"),
        "ab"
    );
    assert_eq!(
        names(a.clone() + &c.replace("@c", "@c@"), a.clone(), "", "queries:5: record \"c@\""),
        "a"
    );
    assert_eq!(
        names(
            all.clone(),
            a.clone() + &c,
            "mates",
            "mates:5: record \"c\": the mates are out of step"
        ),
        "aa"
    );
    assert_eq!(
        names(all.clone(), a.clone() + &b, "mates", "queries:9: record \"c\": it has no mate"),
        "aabb"
    );
    assert_eq!(names(a.clone(), all, "mates", "mates:5: record \"b\": it has no mate"), "aa");
    assert_eq!(
        names(a.repeat(3), a.clone(), "--interleaved", "queries:9: record \"a\": it has no mate"),
        "aa"
    );

    let first = a.replace("@a", "@a/1");
    assert_eq!(names(first.clone(), first, "mates", "out of step"), "");

    files.write("protein", ">p\nMKVLEEFFPQIL\n");
    for (flags, cause) in [
        ("protein", "holds amino acids"),
        ("targets --kmer 40", "--kmer must be from 8 to 31"),
        ("targets --mismatch 1", "--mismatch below"),
        ("targets --max-insert 5000", "--max-insert is at most 2048"),
        ("mates targets --interleaved", "with --interleaved"),
    ] {
        assert_eq!(files.stops(&format!("{MAP} queries {flags}"), cause), "");
    }
}

#[test]
fn a_read_of_150_bases_takes_few_cycles_and_bytes() {
    let mut genome = Genome::new();
    let read = |index: usize| {
        genome.read("r", 300 * index..300 * index + 150, Strand::BOTH[index % 2], FEW)
    };
    let reads = String::from_iter((0..20).map(read));
    genome.files.write("queries", reads);
    let output = genome.files.run("map queries targets --stats stats");
    assert!(printed(&output).contains("a projection for 50 MHz over udp"), "{}", printed(&output));
    let stats = genome.files.stats();
    let [cycles, bytes, load] =
        ["cycles", "link_bytes", "load_bytes"].map(|key| stats[key].as_u64().unwrap());
    assert!(cycles <= 20 * 1000 && bytes - load <= 20 * 150 && load == 7000, "{stats}");
}

#[test]
#[ignore = "builds a LiteX SoC"]
fn an_soc_maps_alike() {
    let mut genome = Genome::new();
    let reads = genome.read("short", 100..200, Reverse, FEW)
        + &genome.read("long", 900..1500, Forward, MANY);
    assert_eq!(genome.map(&reads, "--pes 4 --link litex-sim"), genome.map(&reads, "--pes 4"));
}
