//! Overlaps, extensions, bands and two prices for gaps, against the plain recurrence.
//!
//! `GATESMITH_PAIRS=10000` chooses how many pairs each kind gets.

use gatesmith::designs::align::{
    Aligner, AlignerOptions, Alignment, Detail, LongGap, Mode, Scoring, model,
};
use gatesmith::prelude::*;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::support::{Files, Letters, Pair, aligner, borrowed, drive, random_scoring, summary};

pub(crate) const MODES: [Mode; 5] =
    [Mode::Local, Mode::Global, Mode::Semiglobal, Mode::Overlap, Mode::Extension];
const PAIRS_IN_A_CASE: usize = 25;
pub(crate) const LONGEST: usize = 40;

/// A random aligner, and pairs for it.
pub(crate) struct Case {
    pub letters: Letters,
    pub options: AlignerOptions,
    pub scoring: Scoring,
    pub pairs: Vec<Pair>,
}

impl Case {
    /// Each option is on in a third of the cases.
    pub(crate) fn new(seed: u64) -> Self {
        println!("seed {seed}");
        let mut letters = Letters::new(seed);
        let mode = *MODES.choose(&mut letters.rng).unwrap();
        let matrix_size = letters.rng.random_ratio(1, 4).then_some(2 + seed as usize % 22);
        let scoring = random_scoring(&mut letters, mode, matrix_size);
        let mut options = AlignerOptions::default();
        options.pes = *[1, 2, 3, 7, 8, 16].choose(&mut letters.rng).unwrap();
        let mut pairs = Vec::new();
        for _ in 0..PAIRS_IN_A_CASE {
            let rng = &mut letters.rng;
            let [rows, columns] = [(); 2].map(|()| rng.random_range(0..LONGEST + 5).min(LONGEST));
            let columns = if rng.random() { columns } else { rows };
            // Two letters give many ties.
            let size = if rng.random_ratio(1, 3) { 2 } else { scoring.alphabet().len() };
            let (query, mut target) = letters.pair(&scoring.alphabet()[..size], rows, columns);
            if letters.rng.random_ratio(1, 8) {
                target = letters.random(&scoring.alphabet()[..size], columns);
            }
            pairs.push((query, target));
        }
        pairs[0] = (vec![scoring.alphabet()[0]; LONGEST], vec![scoring.alphabet()[1]; LONGEST]);
        let mut case = Self { letters, options, scoring, pairs };
        for add in [Self::add_band, Self::add_long_gap, Self::add_x_drop] {
            if case.letters.rng.random_ratio(1, 3) {
                add(&mut case);
            }
        }
        case
    }

    fn add_band(&mut self) {
        self.options.band = Some(self.letters.rng.random_range(1..10));
    }

    fn add_long_gap(&mut self) {
        let rng = &mut self.letters.rng;
        let open = rng.random_range(self.scoring.gap_open..=15);
        let extend = rng.random_range(0..=self.scoring.gap_extend / 2);
        self.scoring.long_gap = Some(LongGap { open, extend });
    }

    fn add_x_drop(&mut self) {
        let most = self.letters.rng.random_range(0..20);
        self.options.x_drop = (self.scoring.mode == Mode::Extension).then_some(most);
    }

    /// Each has the model's score and ends, and any path is worth that.
    #[track_caller]
    pub(crate) fn assert_right(&self, aligner: &Aligner, found: &[Alignment], detail: Detail) {
        assert_eq!(found.len(), self.pairs.len());
        let Self { scoring, options, .. } = self;
        for (pair, found) in self.pairs.iter().zip(found) {
            let [query, target] =
                [&pair.0, &pair.1].map(|letters| aligner.encode(letters).unwrap());
            let case = || format!("{query:?} {target:?} {found:?} {scoring:?} {options:?}");
            let expected = model::align_like(aligner, scoring, &query, &target);
            assert_eq!(found.end(), expected.end(), "{}", case());
            let worth = (detail == Detail::Path).then_some(found.score);
            assert_eq!(model::rescore(scoring, &query, &target, found), worth, "{}", case());
        }
    }

    fn check(mut self) {
        let rng = &mut self.letters.rng;
        self.options.runtime_scores = rng.random_ratio(1, 5);
        self.options.runtime_mode = rng.random_ratio(1, 5);
        let (inputs, outputs) =
            *[(0.0, 0.0), (0.0, 0.0), (0.3, 0.0), (0.1, 0.3)].choose(rng).unwrap();
        let bytes = *[1, 1 << 20, 1 << 20].choose(rng).unwrap();
        let other_mode = *MODES.choose(rng).unwrap();
        let most = LONGEST as u32;
        let aligner =
            Aligner::with_scoring(&self.options, self.scoring.clone(), most, most).unwrap();
        drive(&aligner, Engine::Native, |driver| {
            let mut driver = driver.trace_memory(bytes);
            driver.transport().set_pauses(inputs, outputs).unwrap();
            let found = driver.align(&borrowed(&self.pairs), Detail::Path).unwrap();
            self.assert_right(&aligner, &found, Detail::Path);
            if self.options.runtime_mode {
                self.scoring.mode = other_mode;
                driver.set_scoring(self.scoring.clone()).unwrap();
                let found = driver.align(&borrowed(&self.pairs), Detail::Score).unwrap();
                self.assert_right(&aligner, &found, Detail::Score);
            }
        });
    }
}

pub(crate) fn cases(first_seed: u64) -> impl Iterator<Item = Case> {
    let pairs = std::env::var("GATESMITH_PAIRS").map_or(750, |count| count.parse().unwrap());
    (first_seed..).take(usize::div_ceil(pairs, PAIRS_IN_A_CASE)).map(Case::new)
}

#[test]
fn overlaps_agree_with_the_model() {
    for mut case in cases(100_000) {
        (case.scoring.mode, case.options.x_drop) = (Mode::Overlap, None);
        case.check();
    }
}

#[test]
fn extensions_with_an_x_drop_agree_with_the_model() {
    for mut case in cases(200_000) {
        case.scoring.mode = Mode::Extension;
        case.add_x_drop();
        case.check();
    }
}

#[test]
fn bands_agree_with_the_model() {
    for mut case in cases(300_000) {
        case.add_band();
        case.check();
    }
}

#[test]
fn two_prices_for_gaps_agree_with_the_model() {
    for mut case in cases(400_000) {
        case.add_long_gap();
        case.check();
    }
}

#[test]
fn the_emitted_verilog_agrees_with_the_model() {
    let mut case = Case::new(1);
    case.scoring.mode = Mode::Extension;
    (case.options.pes, case.options.runtime_mode) = (3, true);
    case.add_band();
    case.add_long_gap();
    case.add_x_drop();
    let aligner = Aligner::with_scoring(&case.options, case.scoring.clone(), 40, 40).unwrap();
    let found = drive(&aligner, Engine::Verilator, |mut driver| {
        driver.align(&borrowed(&case.pairs), Detail::Path)
    });
    case.assert_right(&aligner, &found.unwrap(), Detail::Path);
}

#[test]
fn each_option_gives_what_is_worked_out_by_hand() {
    let found = |query, target, flags| {
        summary(&Files::of_pair(query, target).rows(&format!("--pes 4 --mismatch -4 {flags}"))[0])
    };
    assert_eq!(found("GGGGGACTCA", "ACTCATTTT", "--mode overlap --gap-open 6"), "10 5..10 0..5 5=");
    assert_eq!(found("AAA", "TTT", "--mode overlap --gap-open 6"), "-4 2..3 0..1 1X");

    // The gap costs 6 + 9 × 2 at one price, and 10 + 9 at the other.
    let (short, long) = ("ACACACGAGAGA", "ACACACTTTTTTTTTTGAGAGA");
    let gaps = "--mode global --gap-open 6 --gap-extend 2 --gap-open2 10 --gap-extend2 1";
    assert_eq!(found(short, long, gaps), "5 0..12 0..22 6=10D6=");
    let swapped = "--mode global --gap-open 10 --gap-extend 1 --gap-open2 6 --gap-extend2 2";
    assert_eq!(found(short, long, swapped), "5 0..12 0..22 6=10D6=");

    assert_eq!(found("TTTTACGCA", "ACGCAGGGG", "--band 4"), "10 4..9 0..5 5=");
    assert_eq!(found("TTTTACACA", "ACACAGGGG", "--band 3"), "6 4..7 2..5 3=");

    // Four mismatches lie between 8 points and 20 more.
    let (query, target) = ("ACACTTTTGAGAGAGAGA", "ACACCCCCGAGAGAGAGA");
    let past = "12 0..18 0..18 4=4X10=";
    assert_eq!(found(query, target, "--mode extension --gap-open 20 --gap-extend 20"), past);
    assert_eq!(
        found(query, target, "--mode extension --gap-open 20 --gap-extend 20 --x-drop 16"),
        past
    );
    assert_eq!(
        found(query, target, "--mode extension --gap-open 20 --gap-extend 20 --x-drop 15"),
        "8 0..4 0..4 4="
    );
}

#[test]
fn a_band_and_an_x_drop_save_cycles() {
    let cycles = |flags: &str, pair: &Pair| {
        let aligner = aligner(&format!("--pes 8 --mismatch -4 --gap-open 6 {flags}"));
        let pairs = [(&pair.0[..], &pair.1[..]); 2];
        let [one, two] = [1, 2].map(|count| {
            drive(&aligner, Engine::Native, |mut driver| {
                driver.align(&pairs[..count], Detail::Score).unwrap();
                driver.transport().cycles()
            })
        });
        (two - one, aligner.cycles(pair.0.len(), pair.1.len()))
    };
    let mut letters = Letters::new(1);
    for length in [250, 1000] {
        let (taken, foretold) = cycles("--band 6", &letters.pair(b"ACGT", length, length));
        assert!(taken == foretold && taken < 4 * length as u64, "{taken}, {foretold}");
    }
    let strangers = (letters.random(b"ACGT", 400), letters.random(b"ACGT", 400));
    let (taken, whole) = cycles("--mode extension --x-drop 10", &strangers);
    assert!(8 * taken < whole, "{taken} of {whole}");
}

#[test]
fn flags_that_do_not_go_together_are_refused() {
    let files = Files::of_pair("A", "A");
    for (flags, cause) in [
        ("--gap-open2 4", "--gap-open2 and --gap-extend2 go together"),
        ("--gap-open2 4 --gap-extend2 5", "--gap-extend2 5 is above --gap-open2 4"),
        ("--band 0", "--band must be from 1"),
        ("--x-drop 5", "--x-drop needs --mode extension"),
        ("--x-drop 5 --mode global --arrays 2", "--x-drop needs --mode extension"),
        ("--arrays 0", "--arrays must be from 1 to 64"),
        ("--tile 3", "--tile must be from 4"),
        ("--arrays 2 --runtime-scores", "leave out --runtime-scores"),
        ("--strand both --matrix BLOSUM62", "--strand both is for bases"),
    ] {
        files.assert_refused(flags, cause);
    }
}
