//! `align`'s strands, its choice among pairs, and the formats of other tools.

use std::process::Command;

use crate::common::{printed, tool};
use crate::support::{Files, fields, summary};

const FLAGS: &str = "--pes 4 --mismatch -3 --gap-open 7 --gap-extend 2 --strand both";

/// After two letters, `back` is the reverse complement of the target's 4 to 23, less one.
fn files() -> Files {
    Files::new(
        "@on\nCAGGATTACAGC\n+\nABCDEFGHIJKL\n@back\nCCTCAAGCCGCTTAATCCTGA\n+\nABCDEFGHIJKLMNOPQRSTU\n",
        ">poor\nTTTTCAGGTTTT\n>good\nAAAATCAGGATTACAGCGGCTTGACCCC\n",
    )
}

#[test]
fn each_pair_gives_its_better_strand() {
    let rows = files().rows(&format!("{FLAGS} --min-score 20"));
    let rows = Vec::from_iter(rows.iter().map(|row| format!("{} {}", row["strand"], summary(row))));
    assert_eq!(rows, ["\"+\" 24 0..12 5..17 12=", "\"-\" 31 0..19 4..24 9=1D10="]);
    assert!(files().text(FLAGS).starts_with("query  target  score  query start"));
    assert!(files().text(FLAGS).contains("strand") && !files().text("--pes 4").contains("strand"));
    assert!(
        files()
            .text(&format!("{FLAGS} --format view"))
            .contains("back's reverse complement against good")
    );
}

#[test]
fn the_best_come_first() {
    let targets = |flags: &str| {
        let rows = files().rows(&format!("{FLAGS} {flags}"));
        Vec::from_iter(rows.iter().map(|row| row["target"].as_str().unwrap().to_owned())).join(" ")
    };
    assert_eq!(targets(""), "poor good poor good");
    assert_eq!(targets("--best 1"), "good good");
    assert_eq!(targets("--best 5"), "good poor good poor");
    assert_eq!(targets("--best 5 --min-score 25"), "good");
}

#[test]
fn paf_and_blast_count_on_the_query_as_it_was_given() {
    let last = |format: &str| {
        files()
            .text(&format!("{FLAGS} --best 1 --format {format}"))
            .lines()
            .last()
            .unwrap()
            .replace('\t', " ")
    };
    assert_eq!(last("paf"), "back 21 2 21 - good 28 4 24 19 20 255 NM:i:1 AS:i:31 cg:Z:9M1D10M");
    assert_eq!(last("blast"), "back good 95.000 20 0 1 3 21 24 5 5.34e-7 29.2");
    let output = files().attempt("--pes 4 --strand both --format blast");
    assert!(printed(&output).contains("\tNA\tNA\n") && printed(&output).contains("no E-value"));
}

#[test]
fn sam_has_the_other_strand_and_leaves_poor_reads_unmapped() {
    let files = files();
    let sam = files.text(&format!("{FLAGS} --format sam --min-score 25"));
    let lines = fields(&sam);
    assert_eq!(lines[0][..3], ["on", "4", "*"]);
    assert_eq!(lines[1][..6], ["back", "16", "good", "5", "255", "9=1D10=2S"]);
    assert_eq!(lines[1][9..11], ["TCAGGATTAAGCGGCTTGAGG", "UTSRQPONMLKJIHGFEDCBA"]);
    files.write("out.sam", &sam);
    assert!(
        !tool(files.folder.path(), "samtools", ["calmd", "out.sam", "targets"])
            .contains("different")
    );
}

#[test]
fn a_dash_is_standard_input() {
    let files = files();
    for (command, file) in [
        ("align - targets --pes 4 --engine native --strand both", "queries"),
        ("align queries - --pes 4 --engine native --strand both", "targets"),
        ("map - targets --pes 4 --kmer 8", "queries"),
        ("search - targets --pes 4", "queries"),
    ] {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("gzip <{file} | \"$0\" {command}"),
            env!("CARGO_BIN_EXE_gatesmith"),
        ]);
        let piped = shell.current_dir(&files.folder).output().unwrap();
        let named = files.output(&command.replace(" - ", &format!(" {file} ")));
        assert!(named.contains("good") && piped.stdout == named.as_bytes(), "{}", printed(&piped));
    }
    files.stops("align - -", "only one of the files");
}

#[test]
fn the_stats_count_the_whole_run_and_call_its_time_a_projection() {
    let files = Files::of_pair(&"ACGT".repeat(4), &"GATC".repeat(400));
    let output = files
        .attempt("--pes 16 --score-only --strand forward --stats stats --clock-mhz 100 --over uio");
    assert!(printed(&output).contains("a projection for 100 MHz over uio"), "{}", printed(&output));
    let stats = files.stats();
    // A job and 162 words of letters go in, and a result comes out.
    assert_eq!((&stats["cells"], &stats["link_bytes"]), (&25_600.into(), &(4 * 164).into()));
    let [cycles, used] = ["cycles", "pe_use_percent"].map(|key| stats[key].as_f64().unwrap());
    assert!((1600.0..1650.0).contains(&cycles) && (used - 160_000.0 / cycles).abs() < 0.01);
    let microseconds = 1e6 * stats["projection"]["seconds"].as_f64().unwrap();
    assert!((microseconds - (cycles / 100.0 + 16.3 + 0.2)).abs() < 0.01, "{stats}");
}
