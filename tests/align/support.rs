//! What the aligner's tests share.

use std::path::{Path, PathBuf};
use std::process::Output;

use clap::Parser;
use gatesmith::Generator;
use gatesmith::designs::align::{
    Aligner, AlignerOptions, AlignerParameters, Alignment, Detail, Driver, Mode, Scoring,
    Simulated, Substitution, model,
};
use gatesmith::prelude::*;
use gatesmith::sequence::Matrix;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::common::{attempt, printed};

pub(crate) type Pair = (Vec<u8>, Vec<u8>);

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// The aligner that `gatesmith emit aligner` makes of these flags and this matrix.
pub(crate) fn aligner_with(flags: &str, matrix: Option<PathBuf>) -> Aligner {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        parameters: AlignerParameters,
    }
    let words = ["aligner"].into_iter().chain(flags.split_whitespace());
    let mut parameters = Flags::try_parse_from(words).unwrap().parameters;
    parameters.options.matrix = matrix;
    parameters.generate().unwrap()
}

pub(crate) fn aligner(flags: &str) -> Aligner {
    aligner_with(flags, None)
}

/// Does `work` with a driver of the simulated `aligner`.
pub(crate) fn drive<R>(
    aligner: &Aligner,
    engine: Engine,
    work: impl FnOnce(Driver<Simulated>) -> R,
) -> R {
    let circuit = elaborate(aligner).unwrap();
    let mut sim = SimOptions::new(engine).quick_build().start(&circuit).unwrap();
    work(Driver::new(aligner, Simulated::new(&mut sim, circuit.io()).unwrap()))
}

pub(crate) fn borrowed(pairs: &[Pair]) -> Vec<(&[u8], &[u8])> {
    pairs.iter().map(|(query, target)| (&query[..], &target[..])).collect()
}

/// Each alignment has the model's score and ends, and for [`Detail::Path`] a path of that worth.
#[track_caller]
pub(crate) fn assert_right(scoring: &Scoring, pairs: &[Pair], found: &[Alignment], detail: Detail) {
    assert_eq!(found.len(), pairs.len());
    let codes = |letters: &[u8]| -> Vec<_> {
        letters.iter().map(|&letter| scoring.code(letter).unwrap()).collect()
    };
    for ((query, target), found) in pairs.iter().zip(found) {
        let case = || format!("{} {} {scoring:?}", query.escape_ascii(), target.escape_ascii());
        let query = codes(query);
        let target = codes(target);
        assert_eq!(found.end(), model::align(scoring, &query, &target).end(), "{}", case());
        let worth = (detail == Detail::Path).then_some(found.score);
        assert_eq!(model::rescore(scoring, &query, &target, found), worth, "{found:?} {}", case());
    }
}

/// Any scores at all: a match may lose, a mismatch gain, a gap be free and a matrix lopsided.
pub(crate) fn random_scoring(
    letters: &mut Letters,
    mode: Mode,
    matrix_size: Option<usize>,
) -> Scoring {
    let rng = &mut letters.rng;
    let mut scoring = AlignerOptions::default().scoring().unwrap();
    let most = [1, 3, 7, 15][rng.random_range(..4usize)];
    let is_usual = rng.random_bool(0.7);
    scoring.mode = mode;
    scoring.gap_open = rng.random_range(0..=most as u32);
    let is_linear = rng.random_bool(0.3);
    scoring.gap_extend =
        if is_linear { scoring.gap_open } else { rng.random_range(0..=scoring.gap_open) };
    let mut score = |same: bool| match (is_usual, same) {
        (true, true) => rng.random_range(1..=most),
        (true, false) => rng.random_range(-most..=0),
        (false, _) => rng.random_range(-most..=most),
    };
    scoring.substitution = match matrix_size {
        None => Substitution::Dna { matched: score(true), mismatched: score(false) },
        Some(size) => {
            let names = || "XARNDCQEGHILKMFPSTWYVBZ*".chars().take(size);
            let mut text: String = names().flat_map(|name| [name, ' ']).collect();
            for row in names() {
                text += &format!("\n{row}");
                text.extend(names().map(|column| format!(" {}", score(row == column))));
            }
            Substitution::Matrix(Matrix::parse(&text).unwrap())
        }
    };
    scoring
}

/// Seeded sequences.
pub(crate) struct Letters {
    pub rng: ChaCha8Rng,
}

impl Letters {
    pub(crate) fn new(seed: u64) -> Self {
        Self { rng: ChaCha8Rng::seed_from_u64(seed) }
    }

    pub(crate) fn random(&mut self, alphabet: &[u8], length: usize) -> Vec<u8> {
        (0..length).map(|_| alphabet[self.rng.random_range(..alphabet.len())]).collect()
    }

    /// `length` letters, among which is a piece of `original` with changes and gaps.
    pub(crate) fn related(&mut self, alphabet: &[u8], original: &[u8], length: usize) -> Vec<u8> {
        let lead = self.rng.random_range(..=length.saturating_sub(original.len()));
        let mut copy = self.random(alphabet, lead);
        let mut at = self.rng.random_range(..=original.len().saturating_sub(length));
        while at < original.len() {
            let run = self.rng.random_range(1..5);
            match self.rng.random_range(0..20) {
                0 => at += run,
                1 => copy.extend(self.random(alphabet, run)),
                2 => {
                    copy.extend(self.random(alphabet, 1));
                    at += 1;
                }
                _ => {
                    copy.push(original[at]);
                    at += 1;
                }
            }
        }
        copy.extend(self.random(alphabet, length));
        copy.truncate(length);
        copy
    }

    pub(crate) fn pair(&mut self, alphabet: &[u8], rows: usize, columns: usize) -> Pair {
        let query = self.random(alphabet, rows);
        let target = self.related(alphabet, &query, columns);
        (query, target)
    }
}

/// A folder with the files `queries` and `targets`.
pub(crate) struct Files {
    pub folder: tempfile::TempDir,
}

impl Files {
    pub(crate) fn new(queries: impl AsRef<[u8]>, targets: impl AsRef<[u8]>) -> Self {
        let files = Self { folder: tempfile::tempdir().unwrap() };
        files.write("queries", queries);
        files.write("targets", targets);
        files
    }

    pub(crate) fn of_pair(query: &str, target: &str) -> Self {
        Self::new(format!(">q\n{query}\n"), format!(">t\n{target}\n"))
    }

    pub(crate) fn of_fixtures() -> Self {
        let read = |name| std::fs::read(fixture(name)).unwrap();
        Self::new(read("reads.fq"), read("reference.fa"))
    }

    /// Runs any of `gatesmith`'s commands in the folder.
    pub(crate) fn run(&self, arguments: &str) -> Output {
        attempt(self.folder.path(), env!("CARGO_BIN_EXE_gatesmith"), arguments.split_whitespace())
    }

    /// What such a command prints, which must succeed.
    #[track_caller]
    pub(crate) fn output(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", printed(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    /// It exits as for bad input, and says `cause`. Returns what it had printed by then.
    #[track_caller]
    pub(crate) fn stops(&self, arguments: &str, cause: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}: {}", printed(&output));
        assert!(printed(&output).contains(cause), "{arguments}: {}", printed(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    pub(crate) fn stats(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.folder.path().join("stats")).unwrap()).unwrap()
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(name), contents).unwrap();
    }

    /// Runs `gatesmith align`, on the native engine unless `flags` name an engine or a port.
    pub(crate) fn attempt(&self, flags: &str) -> Output {
        let is_placed = flags.contains("--engine") || flags.contains("--port");
        let engine = if is_placed { "" } else { "--engine native" };
        self.run(&format!("align queries targets {engine} {flags}"))
    }

    #[track_caller]
    pub(crate) fn text(&self, flags: &str) -> String {
        let output = self.attempt(flags);
        assert!(output.status.success(), "{flags}: {}", printed(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn rows(&self, flags: &str) -> Vec<Value> {
        let text = self.text(&format!("--json {flags}"));
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// It exits as for bad input, prints no result, and says `cause`.
    #[track_caller]
    pub(crate) fn assert_refused(&self, flags: &str, cause: &str) {
        let output = self.attempt(flags);
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{}",
            printed(&output)
        );
        assert!(printed(&output).contains(cause), "{flags}: {}", printed(&output));
    }
}

/// A JSON row's score, ranges and CIGAR.
pub(crate) fn summary(row: &Value) -> String {
    let [score, a, b, c, d] = ["score", "query_start", "query_end", "target_start", "target_end"]
        .map(|key| row[key].as_i64().unwrap());
    format!("{score} {a}..{b} {c}..{d} {}", row["cigar"].as_str().unwrap()).trim_end().to_owned()
}

/// The fields of each line that is no header of SAM's.
pub(crate) fn fields(text: &str) -> Vec<Vec<&str>> {
    text.lines().filter(|line| !line.starts_with('@')).map(|it| it.split('\t').collect()).collect()
}
