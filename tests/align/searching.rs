//! `gatesmith search`, and the statistics of its scores.

use gatesmith::designs::align::{Aligner, AlignerOptions, model};
use gatesmith::sequence::{Database, Matrix, Statistics, Strand};
use serde_json::Value;

use crate::common::printed;
use crate::reads::{Sequencer, fasta};
use crate::support::{Files, Letters, fields};

const AMINO_ACIDS: &[u8] = b"ARNDCQEGHILKMFPSTWYV";

fn rows(files: &Files, flags: &str) -> Vec<Value> {
    let text = files.output(&format!("--json search queries targets {flags}"));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn hits_are_ranked_by_their_exact_scores() {
    let mut letters = Letters::new(1);
    let query = letters.random(AMINO_ACIDS, 50);
    let subjects = Vec::from_iter((1..=20).map(|number| match number % 2 {
        0 => letters.random(AMINO_ACIDS, 7 * number),
        _ => letters.related(AMINO_ACIDS, &query, 7 * number),
    }));
    let named = subjects.iter().enumerate().map(|(number, it)| fasta(&number.to_string(), it));
    let files = Files::new(fasta("q", &query), String::from_iter(named) + ">empty\n");

    let mut options = AlignerOptions::default();
    (options.matrix, options.gap_open) = (Some("BLOSUM62".into()), 12);
    let aligner = Aligner::new(&options, 200, 200).unwrap();
    let codes = |letters: &[u8]| aligner.encode(letters).unwrap();
    let score =
        |subject: &Vec<u8>| model::align(aligner.scoring(), &codes(&query), &codes(subject)).score;
    let mut expected = Vec::from_iter((0..).zip(subjects.iter().map(score)));
    expected.sort_by_key(|&(_, score)| -score);

    let ranks = |flags: &str| {
        let rank = |row: &Value| {
            (row["target"].as_str().unwrap().parse().unwrap(), row["score"].as_i64().unwrap())
        };
        Vec::<(usize, i64)>::from_iter(rows(&files, &format!("--pes 16 {flags}")).iter().map(rank))
    };
    assert_eq!(ranks("--evalue 1e9 --arrays 3"), expected);
    assert_eq!(ranks("--evalue 1e9 --score-only"), expected);
    assert_eq!(ranks("--best 3"), expected[..3]);
    let sure = ranks("--evalue 1e-3");
    assert!(sure.len() >= 8 && sure.iter().all(|(subject, _)| subject % 2 == 0), "{sure:?}");
}

#[test]
fn bases_are_searched_on_both_strands_and_across_windows() {
    let subject = Sequencer::new(1).bases(3000);
    let query = |number: usize| {
        let letters = &subject[330 * number + 100..][..100];
        fasta(&format!("q{number}"), &Strand::BOTH[number % 2].of(letters))
    };
    let files = Files::new(String::from_iter((0..6).map(query)), fasta("s", &subject));
    let search =
        |flags| files.output(&format!("search queries targets --pes 16 --evalue 1e-9 {flags}"));
    let table = search("");
    assert_eq!(search("--max-target 400 --arrays 2"), table);
    let lines = fields(&table);
    assert!(lines.len() == 6 && lines.iter().all(|line| line.len() == 12));
    assert_eq!((&lines[0][8..10], &lines[1][8..10]), (&["101", "200"][..], &["530", "431"][..]));
}

/// BLASTP 2.12 and BLASTN gave these, with no adjustment for composition.
#[test]
fn e_values_and_bit_scores_are_blasts() {
    let blosum62 = Statistics::of_matrix(&Matrix::blosum62(), 12, 1).unwrap();
    let globins = Database { sequences: 45, letters: 6519 };
    for (score, subject, bits, e_value) in
        [(740, 146, 289.0, 7.47e-106), (111, 153, 47.4, 1.04e-10)]
    {
        let ratio = blosum62.e_value(score, 146, subject, globins) / e_value;
        assert!(
            (blosum62.bits(score) - bits).abs() < 1.0 && (0.9..1.1).contains(&ratio),
            "{ratio}"
        );
    }
    assert!((Statistics::of_bases(2, -3, 7, 2).unwrap().bits(120) - 109.0).abs() < 1.0);
    let dear = Statistics::of_bases(1, -2, 7, 2).unwrap().bits(60);
    assert!(
        (dear - 116.0).abs() < 1.0 && Statistics::of_bases(2, -4, 14, 4).unwrap().bits(120) == dear
    );
    assert_eq!(Statistics::of_matrix(&Matrix::blosum62(), 30, 1), None);
}

#[test]
fn a_scoring_with_no_parameters_gets_no_e_value_and_says_so() {
    let files = Files::of_pair("MKVLEEFFPQILWW", "AAMKVLEEFFPQILWWAA");
    let output = files.run("search queries targets --pes 4 --gap-open 30");
    assert!(output.stdout.ends_with(b"\t1\t14\t3\t16\tNA\tNA\n"), "{}", printed(&output));
    assert!(printed(&output).contains("no Karlin-Altschul parameters"));
    assert!(rows(&files, "--pes 4 --gap-open 30")[0]["evalue"].is_null());
    files.stops("search queries targets --gap-open 30 --evalue 1", "--evalue needs a scoring");
}

#[test]
fn a_query_of_the_other_kind_is_refused_after_those_before_it() {
    let protein = "MKVLEEFFPQILWWMKVLEEFFPQILWW";
    let files = Files::new(
        format!(">p\n{protein}\n>d\n{}\n", "ACGT".repeat(9)),
        format!(">t\n{protein}\n"),
    );
    let before =
        files.stops("search queries targets --pes 4", "queries:3: record \"d\": it holds bases");
    assert!(before.starts_with("p\tt\t100.000\t28\t"));
    files.stops(
        "search queries targets --pes 4 --match 1",
        "queries:1: record \"p\": it holds amino acids",
    );
}

#[test]
fn several_arrays_are_kept_busy() {
    let mut letters = Letters::new(2);
    let query = letters.random(AMINO_ACIDS, 32);
    let subject = |number: usize| fasta("s", &letters.random(AMINO_ACIDS, 100 + number * 37 % 400));
    let files = Files::new(fasta("q", &query), String::from_iter((0..150).map(subject)));
    files.output("search queries targets --pes 16 --arrays 6 --best 1 --stats stats");
    assert!(files.stats()["pe_use_percent"].as_f64() > Some(90.0), "{}", files.stats());
}

#[test]
fn a_primer_with_ambiguous_bases_is_no_protein() {
    let files = Files::of_pair("GTGYCAGCMGCCGCGGTAAR", "TTTGTGCCAGCAGCCGCGGTAATTT");
    assert_eq!(rows(&files, "--pes 4")[0]["cigar"], "3=1X4=1X10=");
}

#[test]
fn a_querys_unscored_letter_gets_a_warning_and_a_flag_with_no_use_is_refused() {
    let files = Files::of_pair("ACGTACGRTTGACCA", "ACGTACGATTGACCA");
    assert!(printed(&files.run("search queries targets --pes 4")).contains("R has no score"));
    let unpaired = files.run("map queries targets --max-insert 300 --pes 4 --engine native");
    assert!(printed(&unpaired).contains("--max-insert does nothing"), "{}", printed(&unpaired));
    files.stops("map queries targets --format paf --sample me", "only SAM");
    files.stops("align queries targets --arrays 1 --trace-memory 1", "--trace-memory");
    files.stops("align queries targets --arrays 1 --word-bits 8", "--word-bits");
}
