//! Several arrays on one memory, with their paths traced on the chip.

use gatesmith::designs::align::{
    AlignerOptions, Alignment, Detail, Farm, FarmDriver, FarmOptions, Mode, SimulatedFarm, model,
};
use gatesmith::designs::link::Link;
use gatesmith::prelude::*;
use gatesmith::sequence::Strand;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::common::{Emitted, assert_passes, json, modelled_link, printed};
use crate::options::{Case, LONGEST, cases};
use crate::reads::{MANY, Sequencer, fasta};
use crate::support::{Files, Pair, summary};

fn align(farm: &Farm, link: impl Link, pairs: &[Pair], detail: Detail) -> Vec<Alignment> {
    let mut driver = FarmDriver::over(farm, link);
    let mut store =
        |(query, target): &Pair| (driver.store(query).unwrap(), driver.store(target).unwrap());
    let windows = Vec::from_iter(pairs.iter().map(&mut store));
    driver.align(&windows, detail).unwrap()
}

fn simulate(
    farm: &Farm,
    engine: Engine,
    pauses: f64,
    pairs: &[Pair],
    detail: Detail,
) -> Vec<Alignment> {
    let options = SimOptions::new(engine).quick_build();
    let mut simulation = SimulatedFarm::start(farm, &options, 0).unwrap();
    let mut link = simulation.link().unwrap();
    link.set_pauses(pauses, pauses).unwrap();
    align(farm, link, pairs, detail)
}

fn farm_for(case: &mut Case, tile: Option<u32>) -> Farm {
    let rng = &mut case.letters.rng;
    let mut options = FarmOptions::default();
    (options.arrays, options.tile) = (Some(rng.random_range(1..=3)), tile);
    let most = case.pairs.iter().map(|pair| pair.0.len().max(pair.1.len())).max().unwrap() as u32;
    let farm = Farm::with_scoring(&case.options, case.scoring.clone(), &options, most, most);
    farm.unwrap().with_bus_bits(*[32, 64, 256].choose(rng).unwrap()).unwrap()
}

#[test]
fn any_farm_agrees_with_the_model() {
    for (number, mut case) in cases(500_000).enumerate() {
        case.options.no_directions = number % 8 == 7;
        let detail = if case.options.no_directions { Detail::Score } else { Detail::Path };
        let farm = farm_for(&mut case, None);
        let found = simulate(&farm, Engine::Native, [0.0, 0.6][number % 2], &case.pairs, detail);
        case.assert_right(farm.aligner(), &found, detail);
    }
}

/// Tiles often miss the score of so poor a pair, and the chip holds only a part of each run after that.
#[test]
fn a_path_that_the_chip_cannot_hold_is_exact_all_the_same() {
    for mut case in cases(600_000).step_by(4) {
        case.options.pes = 32;
        let alphabet = case.scoring.alphabet().to_vec();
        let sizes = [(300, 320), (70, 2100), (420, 390)];
        case.pairs =
            sizes.map(|(rows, columns)| case.letters.pair(&alphabet, rows, columns)).into();
        let farm = farm_for(&mut case, None);
        let found = simulate(&farm, Engine::Native, 0.0, &case.pairs, Detail::Path);
        case.assert_right(farm.aligner(), &found, Detail::Path);
    }
}

#[test]
fn every_path_by_tiles_scores_back() {
    let mut exact = 0;
    let mut all = 0;
    for mut case in cases(700_000) {
        let tile = case.letters.rng.random_range(4..LONGEST as u32);
        let farm = farm_for(&mut case, Some(tile));
        let found = simulate(&farm, Engine::Native, 0.0, &case.pairs, Detail::Path);
        for (pair, found) in case.pairs.iter().zip(found) {
            let [query, target] = [&pair.0, &pair.1].map(|it| farm.aligner().encode(it).unwrap());
            assert_eq!(model::rescore(&case.scoring, &query, &target, &found), Some(found.score));
            assert!(found.score <= model::align(&case.scoring, &query, &target).score);
            let best = model::align_like(farm.aligner(), &case.scoring, &query, &target);
            exact += usize::from(found.score >= best.score);
            all += 1;
        }
    }
    assert!(10 * exact > 8 * all && exact < all, "{exact} of {all}");
}

#[test]
fn tiles_take_a_pair_that_is_longer_than_any_array_holds() {
    let mut sequencer = Sequencer::new(1);
    let target = sequencer.bases(3000);
    let pairs = [(sequencer.read(&target, Strand::Forward, MANY), target)];
    let mut options = AlignerOptions::default();
    (options.pes, options.mode, options.mismatch, options.gap_open) = (16, Mode::Global, -4, 4);
    let mut tiles = FarmOptions::default();
    tiles.tile = Some(96);
    let farm = Farm::new(&options, &tiles, 96, 96).unwrap();
    let found = simulate(&farm, Engine::Native, 0.0, &pairs, Detail::Path).remove(0);
    let [query, target] = [&pairs[0].0, &pairs[0].1].map(|it| farm.aligner().encode(it).unwrap());
    assert_eq!(found.end(), model::align(farm.aligner().scoring(), &query, &target).end());
}

#[test]
fn the_emitted_verilog_agrees_and_so_does_an_accelerator() {
    let mut case = Case::new(3);
    let farm = farm_for(&mut case, None);
    let found = simulate(&farm, Engine::Verilator, 0.2, &case.pairs, Detail::Path);
    case.assert_right(farm.aligner(), &found, Detail::Path);
    assert_eq!(align(&farm, modelled_link(&farm), &case.pairs, Detail::Path), found);
}

#[test]
fn its_testbench_catches_planted_faults() {
    let flags = "aligner --pes 3 --arrays 2 --tile 8 --mode global --band 4 --gap-open 3 --gap-open2 5 --gap-extend2 0";
    let (folder, emitted) = Emitted::of(flags);
    emitted.is_clean();
    assert_passes(emitted.run_in_icarus());
    for (file, right, wrong) in [
        ("aligner_farm_walker.v", "heading <= kind", "heading <= heading"),
        ("aligner_farm_worker.v", "is_first <= 1'b0", "is_first <= 1'b1"),
        ("aligner_farm_pe.v", "outside_earlier <= outside_own", "outside_earlier <= !outside_own"),
    ] {
        let path = folder.path().join("rtl").join(file);
        let original = std::fs::read_to_string(&path).unwrap();
        assert!(original.contains(right), "{file} lacks {right}:\n{original}");
        std::fs::write(&path, original.replace(right, wrong)).unwrap();
        let output = emitted.run_in_icarus();
        assert!(!output.status.success() && !printed(&output).contains("PASS"), "{wrong}");
        std::fs::write(&path, original).unwrap();
    }
}

#[test]
fn its_testbench_catches_a_band_that_is_not_kept() {
    // Only an array that is much longer than the band is wide has room for a path outside it.
    let (_folder, emitted) =
        Emitted::of("aligner --pes 8 --arrays 2 --tile 16 --mode global --band 2");
    assert_passes(emitted.run_in_icarus());
    emitted.plant("outside_earlier <= outside_own", "outside_earlier <= 1'b0");
    let said = printed(&emitted.run_in_icarus());
    assert!(said.contains("result_score is"), "{said}");
}

#[test]
fn an_option_that_is_off_has_no_port() {
    let ports = |flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        let manifest =
            json(&format!("emit aligner --pes 2 --no-testbench {flags} -o"), &[folder.path()]);
        manifest["ports"].to_string()
    };
    let plain = ports("");
    for (flags, port) in [
        ("--band 3", "job_band_below"),
        ("--mode extension --x-drop 3", "job_drops"),
        ("--runtime-mode", "job_start_both"),
        ("--runtime-scores --gap-open2 9 --gap-extend2 0", "scores_long_surcharge"),
        ("--arrays 2", "m_axi_araddr"),
    ] {
        assert!(ports(flags).contains(port) && !plain.contains(port), "{port}");
    }
}

#[test]
fn more_arrays_give_the_same_rows_in_fewer_cycles() {
    let mut sequencer = Sequencer::new(2);
    let targets = [(); 3].map(|()| sequencer.bases(400));
    let read = |number: usize| {
        let letters = &targets[number % 3][10 * number..][..60];
        fasta(&format!("r{number}"), &sequencer.read(letters, Strand::BOTH[number % 2], MANY))
    };
    let queries = String::from_iter((0..8).map(read));
    let named = targets.iter().enumerate().map(|(number, it)| fasta(&format!("t{number}"), it));
    let files = Files::new(queries, String::from_iter(named));
    let run = |flags: &str| {
        let rows = files.rows(&format!("--pes 8 --gap-open 4 --strand both --stats stats {flags}"));
        let rows = rows.iter().map(|row| format!("{} {}", row["strand"], summary(row)));
        (Vec::from_iter(rows), files.stats())
    };
    let [bare, one, four] = ["", "--arrays 1", "--arrays 4"].map(run);
    assert_eq!((&one.0, &four.0), (&bare.0, &bare.0));
    assert_eq!((&one.1["cells"], &four.1["cells"]), (&bare.1["cells"], &bare.1["cells"]));
    let figure = |run: &(_, serde_json::Value), key: &str| run.1[key].as_u64().unwrap();
    assert!(3 * figure(&four, "cycles") < figure(&one, "cycles"), "{} {}", four.1, one.1);
    assert!(50 * figure(&one, "link_bytes") < figure(&bare, "link_bytes"), "no direction leaves");
}

#[test]
fn a_window_that_was_forgotten_is_refused() {
    let mut options = AlignerOptions::default();
    options.pes = 2;
    let farm = Farm::new(&options, &FarmOptions::default(), 9, 9).unwrap();
    let mut simulation = SimulatedFarm::start(&farm, &SimOptions::new(Engine::Native), 0).unwrap();
    let mut driver = FarmDriver::over(&farm, simulation.link().unwrap());
    let kept = driver.store(b"ACGT").unwrap();
    driver.keep().unwrap();
    let old = driver.store(b"ACG").unwrap();
    assert_eq!(driver.align(&[(old, kept)], Detail::Score).unwrap()[0].score, 6);
    driver.forget();
    let new = driver.store(b"TTTT").unwrap();
    assert!(
        driver.align(&[(old, kept)], Detail::Score).unwrap_err().to_string().contains("forgotten")
    );
    assert_eq!(driver.align(&[(new, kept)], Detail::Score).unwrap()[0].score, 2);
}
