//! `search` beside parasail and BLASTP, and how busy it keeps several arrays.

use rand::Rng;

use crate::reads::{Sequencer, fasta};
use crate::{Desk, corpus};

/// BLAST's 11/1, for parasail on one thread.
const PARASAIL: &str = "parasail_aligner -x -m blosum62 -o 12 -e 1 -t 1 -g scores";

pub(crate) fn beside_blast(desk: &Desk) {
    let ours = desk.rows("$G --json search $C/HBB_HUMAN.fa $C/globins45.fa");
    let scores = desk.text(&format!(
        "{PARASAIL} -a sw -q $C/HBB_HUMAN.fa -f $C/globins45.fa <&- >&2
         sort -t, -k5,5nr -k2,2n scores | cut -d, -f2,5"
    ));
    let globins = corpus("globins45.fa");
    let is_alike = |(row, line): &(&serde_json::Value, &str)| {
        let (number, score) = line.split_once(',').unwrap();
        row["target"] == globins[number.parse::<usize>().unwrap()].id
            && row["score"] == score.parse::<i64>().unwrap()
    };
    let alike = ours.iter().zip(scores.lines()).filter(is_alike).count();
    println!("{alike} of {} hits have parasail's rank and score.", scores.lines().count());

    let table = desk.text(
        "makeblastdb -in $C/globins45.fa -dbtype prot -out globins >&2
         blastp -query $C/HBB_HUMAN.fa -db globins -comp_based_stats 0 -max_hsps 1 -outfmt '6 sseqid evalue'",
    );
    let ratio = |line: &str| {
        let (name, e_value) = line.split_once('\t').unwrap();
        let row = ours.iter().find(|row| row["target"] == name).expect("we find what BLASTP does");
        row["evalue"].as_f64().unwrap() / e_value.parse::<f64>().unwrap()
    };
    let mut ratios = Vec::from_iter(table.lines().map(ratio));
    ratios.sort_by(f64::total_cmp);
    let [least, most] = [ratios[0], ratios[ratios.len() - 1]];
    println!("{} E-values are from {least:.2} to {most:.2} times BLASTP's.", ratios.len());
}

/// The subjects are pieces of the corpus's proteins.
pub(crate) fn six_arrays(desk: &Desk) {
    let proteins = Vec::from_iter(corpus("uniprot.fa").into_iter().flat_map(|it| it.letters));
    let mut rng = Sequencer::new(4).rng;
    let mut database = |count: usize, lengths: std::ops::Range<usize>| {
        let piece = |number: usize| {
            let start = rng.random_range(0..proteins.len() - lengths.end);
            fasta(&number.to_string(), &proteins[start..][..rng.random_range(lengths.clone())])
        };
        String::from_iter((0..count).map(piece))
    };
    desk.write("mixed", database(600, 50..1000));
    desk.write("many", database(20_000, 50..1000));
    let globins = Vec::from_iter(corpus("globins45.fa").into_iter().flat_map(|it| it.letters));
    println!(
        "| a query of | PEs in each of six arrays | PE-cycles that are useful |\n|---|---|---|"
    );
    for (length, pes) in [(256, 256), (1000, 256), (146, 256), (146, 73)] {
        desk.write("query", fasta("q", &globins[..length]));
        desk.run(&format!("$G search query mixed --arrays 6 --pes {pes} --stats stats"));
        println!("| {length} | {pes} | {:.1}% |", desk.figure("pe_use_percent"));
    }

    desk.write("query", fasta("q", &globins[..1000]));
    for function in ["sw_striped_16", "sw_scan_16", "sw_striped_profile_sat"] {
        let said =
            desk.text(&format!("{PARASAIL} -v -a {function} -q query -f many <&- | grep gcups"));
        print!("parasail's {function}, on a query of 1000: {}", said.trim_start());
    }
}
