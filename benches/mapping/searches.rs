//! `search` beside parasail and BLASTP, and how busy it keeps several arrays.

use rand::Rng;

use crate::reads::{Sequencer, fasta};
use crate::{Desk, corpus};

pub(crate) fn beside_blast(desk: &Desk) {
    let ours = desk.rows("$G --json search $C/HBB_HUMAN.fa $C/globins45.fa");
    let scores = desk.text(
        "parasail_aligner -a sw -x -m blosum62 -o 12 -e 1 -q $C/HBB_HUMAN.fa -f $C/globins45.fa -g scores <&- >&2
         sort -t, -k5,5nr -k2,2n scores | cut -d, -f2,5",
    );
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
    desk.write("600", database(600, 50..1000));
    desk.write("2000", database(2000, 50..1000));
    let globins = Vec::from_iter(corpus("globins45.fa").into_iter().flat_map(|it| it.letters));
    println!("| a query of | subjects | PEs in each of six arrays | PE-cycles that are useful |");
    println!("|---|---|---|---|");
    for (length, subjects, pes) in
        [(256, 2000, 256), (256, 600, 256), (1000, 600, 256), (146, 600, 256), (146, 600, 73)]
    {
        desk.write("query", fasta("q", &globins[..length]));
        desk.run(&format!("$G search query {subjects} --arrays 6 --pes {pes} --stats stats"));
        println!("| {length} | {subjects} | {pes} | {:.1}% |", desk.figure("pe_use_percent"));
    }
}

/// The rate of parasail on one core, and the cells a cycle of the largest array that is routed.
pub(crate) fn rates(desk: &Desk) {
    const QUERY: usize = 1152;
    const SUBJECT: usize = 10_000;
    let mut sequencer = Sequencer::new(5);
    desk.write("query", fasta("q", &sequencer.bases(QUERY)));
    let mut database =
        |count| String::from_iter((0..count).map(|_| fasta("s", &sequencer.bases(SUBJECT))));
    desk.write("few", database(2));
    desk.write("many", database(1000));
    desk.run(
        "$G align query few --strand forward --score-only --stats stats --arrays 1 --pes 288 --two-bit \
         --mismatch -3 --gap-open 7 --gap-extend 2",
    );
    println!("288 PEs: {:.1} cells a cycle", desk.figure("cells") / desk.figure("cycles"));
    for function in ["sw_striped_8", "sw_striped_16", "sw_scan_16"] {
        let [_, seconds] = desk.run(&format!(
            "TIMEFORMAT=%U; time parasail_aligner -a {function} -x -d -M 2 -X 3 -o 7 -e 2 -t 1 \
             -q query -f many -g scores <&-"
        ));
        let cells = (1000 * QUERY * SUBJECT) as f64;
        let seconds: f64 = seconds.trim().parse().expect("bash prints the time");
        println!("parasail's {function}: {:.1} GCUPS", cells / seconds / 1e9);
    }
}
