//! The modes against parasail's, and what a band or tiles lose.

use gatesmith::designs::align::{
    AlignerOptions, Detail, Farm, FarmDriver, FarmOptions, Mode, SimulatedFarm, model,
};
use gatesmith::designs::link::Link;
use gatesmith::prelude::*;
use gatesmith::sequence::Strand;
use rand::Rng;

use crate::reads::{MANY, Sequencer, fasta};
use crate::{Desk, corpus};

/// A hundred noisy pieces of one sequence against a hundred more.
pub(crate) fn beside_parasail(desk: &Desk) {
    let mut sequencer = Sequencer::new(1);
    let original = sequencer.bases(90);
    for file in ["queries", "targets"] {
        let piece = |number: usize| {
            let place = sequencer.rng.random_range(0..40)..sequencer.rng.random_range(50..90);
            fasta(&number.to_string(), &sequencer.read(&original[place], Strand::Forward, MANY))
        };
        desk.write(file, String::from_iter((0..100).map(piece)));
    }
    println!("| flags | parasail's function | pairs | equal scores |\n|---|---|---|---|");
    for (flags, function) in [
        ("--mode overlap", "sg"),
        ("--mode overlap --arrays 3", "sg"),
        ("--mode semiglobal --runtime-mode", "sg_dx"),
    ] {
        let scores = "--match 2 --mismatch -3 --gap-open 5 --gap-extend 2";
        let ours = desk.rows(&format!(
            "$G --json align queries targets --strand forward --pes 16 --engine native {scores} {flags}"
        ));
        let theirs = desk.text(&format!(
            "parasail_aligner -a {function} -x -d -M 2 -X 3 -o 5 -e 2 -t 1 -q queries -f targets \
             -g scores <&- >&2; sort -t, -n -k1,1 -k2,2 scores | cut -d, -f5"
        ));
        let equal = ours
            .iter()
            .zip(theirs.lines())
            .filter(|(row, score)| row["score"].as_i64() == score.parse().ok());
        println!("| `{flags}` | `{function}` | {} | {} |", ours.len(), equal.count());
    }
}

/// Noisy reads, each aligned from end to end with its origin.
pub(crate) fn losses(_: &Desk) {
    const READS: usize = 200;
    const LENGTH: usize = 2000;
    let chromosome = corpus("chr3_1M.fa").remove(0).letters;
    let mut sequencer = Sequencer::new(2);
    let pair = |_| {
        let origin = &chromosome[sequencer.rng.random_range(20_000..990_000)..][..LENGTH];
        (sequencer.read(origin, Strand::Forward, MANY), origin)
    };
    let pairs = Vec::from_iter((0..READS).map(pair));
    let mut options = AlignerOptions::default();
    (options.mode, options.mismatch, options.gap_open, options.gap_extend) =
        (Mode::Global, -4, 6, 2);
    let mut best = Vec::new();
    println!("| of {READS} reads of {LENGTH} | lose the best score | by at most | cycles a base |");
    println!("|---|---|---|---|");
    let bands = [8, 16, 32].map(|band| (Some(band), None));
    for (band, tile) in bands.into_iter().chain([48, 96, 192].map(|tile| (None, Some(tile)))) {
        (options.band, options.no_directions) = (band, tile.is_none());
        let mut tiles = FarmOptions::default();
        tiles.tile = tile;
        let farm = Farm::new(&options, &tiles, 4096, 4096).unwrap();
        let mut simulation =
            SimulatedFarm::start(&farm, &SimOptions::new(Engine::Native), 0).unwrap();
        let mut driver = FarmDriver::over(&farm, simulation.link().unwrap());
        let store = |(read, origin): &(Vec<u8>, &[u8])| {
            (driver.store(read).unwrap(), driver.store(origin).unwrap())
        };
        let windows = Vec::from_iter(pairs.iter().map(store));
        let detail = if tile.is_some() { Detail::Path } else { Detail::Score };
        let found = driver.align(&windows, detail).unwrap();
        let aligner = farm.aligner();
        best.extend(pairs[best.len()..].iter().map(|(read, origin)| {
            let [query, target] = [&read[..], origin].map(|it| aligner.encode(it).unwrap());
            model::align(aligner.scoring(), &query, &target).score
        }));
        let losses = Vec::from_iter(best.iter().zip(found).map(|(best, found)| best - found.score));
        let flag =
            band.map_or_else(|| format!("--tile {}", tile.unwrap()), |it| format!("--band {it}"));
        let cycles = driver.link().usage().unwrap().cycles;
        println!(
            "| `{flag}` | {} | {} | {:.1} |",
            losses.iter().filter(|&&loss| loss > 0).count(),
            losses.iter().max().unwrap(),
            cycles as f64 / (READS * LENGTH) as f64,
        );
    }
}
