//! The simulated hardware against the software model.

use gatesmith::designs::align::{
    AlignError, Aligner, AlignerOptions, Detail, Driver, Input, Mode, Output, Scoring, Simulated,
    Transport,
};
use gatesmith::prelude::*;
use rand::Rng;

use crate::support::{Letters, Pair, aligner, assert_right, borrowed, drive, random_scoring};

const MODES: [Mode; 3] = [Mode::Local, Mode::Global, Mode::Semiglobal];

fn check_random_aligner(seed: u64, mode: Mode, pes: usize) {
    let mut letters = Letters::new(seed);
    let matrix_size =
        [None, None, Some(1 + seed as usize % 24)][letters.rng.random_range(..3usize)];
    let scoring = random_scoring(&mut letters, mode, matrix_size);
    let mut options = AlignerOptions::default();
    options.pes = pes as u32;
    options.runtime_scores = letters.rng.random_bool(0.3);
    options.two_bit = matrix_size.is_none() && letters.rng.random_bool(0.3);
    options.word_bits = [5, 8, 32, 512][letters.rng.random_range(..4usize)];
    let alphabet = if options.two_bit { b"ACGT" } else { scoring.alphabet() }.to_vec();

    let around = [0, 1, pes - 1, pes, pes + 1, 2 * pes - 1, 2 * pes, 2 * pes + 1, 2 * pes + 9];
    let max_query = around[letters.rng.random_range(2..around.len())].max(1);
    let max_target = around[letters.rng.random_range(2..around.len())].max(1);
    let mut pairs: Vec<Pair> = Vec::new();
    for rows in around.into_iter().chain(around) {
        let columns = around[letters.rng.random_range(..around.len())];
        // Two letters give many ties.
        let alphabet = &alphabet
            [..if letters.rng.random_bool(0.3) { 2.min(alphabet.len()) } else { alphabet.len() }];
        pairs.push(letters.pair(alphabet, rows.min(max_query), columns.min(max_target)));
    }
    // The extremes, which the widths are fitted to.
    let first = alphabet[0];
    let last = alphabet[(alphabet.len() - 1).min(3)];
    for (rows, columns) in [(max_query, max_target), (max_query, 0), (0, max_target)] {
        pairs.extend([first, last].map(|letter| (vec![last; rows], vec![letter; columns])));
    }

    let aligner =
        Aligner::with_scoring(&options, scoring.clone(), max_query as u32, max_target as u32)
            .unwrap();
    let (input_pause, output_pause) =
        [(0.0, 0.0), (0.5, 0.0), (0.1, 0.4)][letters.rng.random_range(..3usize)];
    drive(&aligner, Engine::Native, |mut driver| {
        driver.transport().set_pauses(input_pause, output_pause).unwrap();
        let found = driver.align(&borrowed(&pairs), Detail::Path).unwrap();
        assert_right(&scoring, &pairs, &found, Detail::Path);
        let mut scoring = scoring.clone();
        if options.runtime_scores {
            scoring = random_scoring(&mut letters, mode, matrix_size);
            driver.set_scoring(scoring.clone()).unwrap();
        }
        let found = driver.align(&borrowed(&pairs), Detail::Score).unwrap();
        assert_right(&scoring, &pairs, &found, Detail::Score);
    });
}

#[test]
fn any_mode_scores_and_size_agree_with_the_model() {
    for (pes, rounds) in [(1, 40), (2, 40), (7, 40), (64, 4)] {
        for (seed, mode) in (1000 * pes..).zip(MODES.repeat(rounds)) {
            println!("seed {seed}");
            check_random_aligner(seed as u64, mode, pes);
        }
    }
}

#[test]
fn the_emitted_verilog_agrees_with_the_model() {
    let mut letters = Letters::new(1);
    for (engine, mode) in [(Engine::Verilator, "local"), (Engine::Icarus, "semiglobal")] {
        let aligner =
            aligner(&format!("--pes 7 --mode {mode} --mismatch -3 --gap-open 4 --max-target 40"));
        let pairs =
            [(6, 40), (7, 7), (0, 3), (15, 20), (22, 1)].map(|(m, n)| letters.pair(b"ACGTN", m, n));
        let found =
            drive(&aligner, engine, |mut driver| driver.align(&borrowed(&pairs), Detail::Path));
        assert_right(aligner.scoring(), &pairs, &found.unwrap(), Detail::Path);
    }
}

#[test]
fn a_path_traced_in_slices_is_the_one_traced_whole() {
    for seed in 0..30 {
        let mut letters = Letters::new(seed);
        let scoring = random_scoring(&mut letters, MODES[seed as usize % 3], None);
        let mut options = AlignerOptions::default();
        options.pes = [1, 2, 7, 8][seed as usize % 4];
        let aligner = Aligner::with_scoring(&options, scoring, 30, 60).unwrap();
        let pairs = [(30, 60), (3, 60), (0, 9), (29, 31)].map(|(m, n)| letters.pair(b"ACGT", m, n));
        let [whole, sliced] = [1 << 20, 200].map(|bytes| {
            drive(&aligner, Engine::Native, |driver| {
                driver.trace_memory(bytes).align(&borrowed(&pairs), Detail::Path).unwrap()
            })
        });
        assert_right(aligner.scoring(), &pairs, &sliced, Detail::Path);
        assert!(whole.iter().zip(&sliced).all(|(whole, sliced)| whole.path == sliced.path));
        if aligner.scoring().mode == Mode::Global {
            assert!(sliced[0].cycles > whole[0].cycles, "it took more than one slice");
        }
    }
}

/// Like a board's, its directions are dear, so the driver finds each end first.
struct Slow<'a>(Simulated<'a>);

impl Transport for Slow<'_> {
    fn send(&mut self, stream: Input, words: Vec<BigUint>) -> Result<(), AlignError> {
        self.0.send(stream, words)
    }

    fn receive(&mut self, stream: Output, cycles: u64) -> Result<BigUint, AlignError> {
        self.0.receive(stream, cycles)
    }
}

#[test]
fn the_window_around_an_end_holds_the_path() {
    for seed in 0..80 {
        let mut letters = Letters::new(seed);
        let mode = [Mode::Local, Mode::Semiglobal][seed as usize % 2];
        let scoring = random_scoring(&mut letters, mode, None);
        let mut options = AlignerOptions::default();
        options.pes = 7;
        let aligner = Aligner::with_scoring(&options, scoring, 20, 150).unwrap();
        let sizes = [(20, 150), (9, 9), (1, 80), (0, 5), (14, 20), (7, 150)];
        let mut pairs = sizes.map(|(m, n)| letters.pair(b"ACGT", m, n)).to_vec();
        // The longest deletion that can pay.
        let parted =
            [&b"TTTTTTTTTTTTTTTTTTTTAAAAAA"[..], &vec![b'T'; seed as usize / 2], b"CCCCCCTT"];
        pairs.push((b"AAAAAACCCCCC".to_vec(), parted.concat()));

        let circuit = elaborate(&aligner).unwrap();
        let mut sim = Sim::new(&circuit, Engine::Native).unwrap();
        let mut driver =
            Driver::new(&aligner, Slow(Simulated::new(&mut sim, circuit.io()).unwrap()))
                .trace_memory(if seed % 4 < 2 { 1 << 20 } else { 1 });
        let found = driver.align(&borrowed(&pairs), Detail::Path).unwrap();
        assert_right(aligner.scoring(), &pairs, &found, Detail::Path);
    }
}

/// The words here are packed as the manual says, with no help from the driver.
#[test]
fn new_scores_wait_for_the_job_before_them() {
    for (pes, columns) in [(1, 6u64), (3, 1), (3, 6), (8, 6)] {
        let flags = format!(
            "--pes {pes} --max-query 7 --max-target 7 --two-bit --runtime-scores --mode global"
        );
        let circuit = elaborate(&aligner(&flags)).unwrap();
        let mut sim = Sim::new(&circuit, Engine::Native).unwrap();
        let io = circuit.io();
        sim.reset().unwrap();
        let job = sim.source(io.job).unwrap();
        let scores = sim.source(io.scores.unwrap()).unwrap();
        let query = sim.source(io.query).unwrap();
        let target = sim.source(io.target).unwrap();
        let result = sim.sink(io.result).unwrap();
        let costs = [(2, 1), (9, 4), (1, 15), (15, 0)];
        for (matched, gap) in costs {
            sim.send(job, [7 | columns << 3 | 1 << 7]).unwrap();
            sim.send(scores, [gap | (matched + 2 * gap) << 8]).unwrap();
            sim.send(query, [0u64]).unwrap();
            sim.send(target, [0u64]).unwrap();
        }
        let width = io.result.data.score.width();
        let expected = costs.map(|(matched, gap)| {
            let score = (matched * columns).wrapping_sub(gap * (7 - columns)) % (1 << width);
            score | (7 | columns << 3) << width
        });
        sim.expect_words(result, expected).unwrap();
    }
}

#[test]
fn new_scores_must_fit_the_hardware() {
    let refusal = |flags: &str, change: fn(&mut Scoring)| {
        let aligner = aligner(&format!("--pes 1 {flags}"));
        let mut scoring = aligner.scoring().clone();
        change(&mut scoring);
        drive(&aligner, Engine::Native, |mut driver| {
            driver.set_scoring(scoring).unwrap_err().to_string()
        })
    };
    assert!(refusal("", |it| it.gap_open = 2).contains("`.runtime_scores`"));
    assert!(refusal("--runtime-scores", |it| it.mode = Mode::Global).contains("the same mode"));
    assert!(refusal("--runtime-scores", |it| it.gap_open = 16).contains("`.score_limit` 15"));
}
