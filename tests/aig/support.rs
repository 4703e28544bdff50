//! Circuits to test with, and the software model's answers.

use std::path::{Path, PathBuf};

use gatesmith::aiger::{Aig, Cycle, Evaluator, Latch, Lit, Parts, Stimulus, Trit};
use gatesmith::sim::aig::{RandomRun, Signature};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::common::{Emitted, assert_passes, gatesmith, json, printed};

/// The trace that `aig sim` prints.
pub(crate) fn trace(circuit: &Path, stimulus: &Path, flags: &str) -> String {
    let output = gatesmith(&format!("aig sim {flags} --stimulus"), &[stimulus, circuit]);
    assert!(output.status.success(), "{circuit:?} {flags}: {}", printed(&output));
    String::from_utf8(output.stdout).unwrap()
}

pub(crate) struct Sample {
    folder: tempfile::TempDir,
}

impl Sample {
    pub(crate) fn new(circuit: &[u8], stimulus: &str) -> Self {
        let sample = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::write(sample.circuit(), circuit).unwrap();
        std::fs::write(sample.stimulus(), stimulus).unwrap();
        sample
    }

    pub(crate) fn circuit(&self) -> PathBuf {
        self.folder.path().join("sample.aag")
    }

    pub(crate) fn stimulus(&self) -> PathBuf {
        self.folder.path().join("sample.stim")
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Checks the trace in software and in hardware, and the Verilog. Returns the ports' names.
    #[track_caller]
    pub(crate) fn gives(&self, expected: &str) -> Vec<String> {
        for engine in ["cpu", "native", "icarus", "native --style processor --clusters 2"] {
            let flags = format!("--init zero --ignore-constraints --engine {engine}");
            assert_eq!(trace(&self.circuit(), &self.stimulus(), &flags), expected, "{engine}");
        }
        json("emit aig", &[&self.circuit(), Path::new("-o"), self.folder.path()]);
        let emitted = Emitted::at(self.folder.path());
        emitted.is_clean();
        assert_passes(emitted.run_in_icarus());
        let ports = emitted.manifest["ports"].as_array().unwrap().iter();
        ports.map(|port| format!("{}:{}", port["name"].as_str().unwrap(), port["width"])).collect()
    }
}

/// The command exits with 2, prints no result, and names `cause`.
#[track_caller]
pub(crate) fn assert_refused(arguments: &str, more: &[&Path], cause: &str) {
    let output = gatesmith(arguments, more);
    assert_eq!(output.status.code(), Some(2), "{arguments}: {}", printed(&output));
    assert!(output.stdout.is_empty() && printed(&output).contains(cause), "{}", printed(&output));
}

/// The JSON of a command that exits with 1.
#[track_caller]
pub(crate) fn failed(arguments: &str, more: &[&Path]) -> serde_json::Value {
    let output = gatesmith(&format!("--json {arguments}"), more);
    assert_eq!(output.status.code(), Some(1), "{arguments}: {}", printed(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub(crate) fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A circuit of up to about so many gates and latches. It has constants, repeated and unused
/// values, latches that feed latches, and exclusive ors, which keep its values changing. Half of
/// those with uninitialised latches have reset functions.
pub(crate) fn circuit(rng: &mut impl Rng, gates: usize, latches: usize) -> Aig {
    let [inputs, latches, count, outputs] =
        [8, latches, gates, 12].map(|most| rng.random_range(0..=most));
    let first = 1 + inputs + latches;
    let reach = *[4, 40, 4000].choose(rng).unwrap();
    let mut pick = |end: usize, near: bool| {
        let start = if near && rng.random_ratio(3, 4) { end.saturating_sub(reach) } else { 0 };
        let end = if !near && rng.random_ratio(1, 4) { first } else { end };
        (rng.random_range(start..end), rng.random::<bool>())
    };
    let mut gates = Vec::new();
    while gates.len() < count {
        let end = first + gates.len();
        let [(a, not_a), (b, not_b), (_, is_xor)] = [(); 3].map(|()| pick(end, true));
        gates.push([Lit::new(a, not_a), Lit::new(b, not_b)]);
        if is_xor {
            gates.push([Lit::new(a, !not_a), Lit::new(b, !not_b)]);
            gates.push([Lit::new(end, true), Lit::new(end + 1, true)]);
        }
    }
    let mut list = |count| {
        Vec::from_iter(
            (0..count)
                .map(|_| pick(first + gates.len(), false))
                .map(|(var, not)| Lit::new(var, not)),
        )
    };
    let bad_count = outputs % 3;
    let next = list(latches);
    let outputs = list(outputs);
    let bad = list(bad_count);
    let latch = |next| Latch { next, init: *[None, Some(false), Some(true)].choose(rng).unwrap() };
    let latches = next.into_iter().map(latch).collect();
    let mut parts = Parts { inputs, latches, gates, outputs, bad, ..Parts::default() };
    if !parts.latches.is_empty() && rng.random() {
        add_reset_functions(rng, &mut parts);
    }
    parts.into()
}

/// Each reads only latches after its own, so that they make no cycle.
fn add_reset_functions(rng: &mut impl Rng, parts: &mut Parts) {
    let mut first_latch_read = vec![usize::MAX; 1 + parts.inputs];
    first_latch_read.extend(0..parts.latches.len());
    for [a, b] in &parts.gates {
        first_latch_read.push(first_latch_read[a.var()].min(first_latch_read[b.var()]));
    }
    for (index, latch) in parts.latches.iter().enumerate() {
        let allowed = (1..first_latch_read.len()).filter(|&var| first_latch_read[var] > index);
        if let Some(var) = allowed.choose(rng)
            && latch.init.is_none()
            && rng.random_ratio(3, 4)
        {
            parts.resets.insert(index, Lit::new(var, rng.random()));
        }
    }
}

/// So many `cycles` of these letters.
pub(crate) fn stimulus(rng: &mut impl Rng, aig: &Aig, cycles: usize, letters: &[u8]) -> Stimulus {
    let mut text = Vec::new();
    for _ in 0..cycles {
        text.extend((0..aig.inputs()).map(|_| letters.choose(rng).unwrap()).chain(b"\n"));
    }
    Stimulus::parse(&text, aig.inputs()).unwrap()
}

pub(crate) fn model(aig: &Aig, stimulus: &Stimulus, uninitialized: Trit) -> Vec<Cycle> {
    let mut model = Evaluator::new(aig, uninitialized);
    stimulus.cycles().map(|inputs| model.step(inputs)).collect()
}

pub(crate) fn model_signature(aig: &Aig, run: RandomRun) -> Signature {
    run.signature_by(aig, 1, |one| Ok::<_, ()>(vec![model(aig, &one[0], Trit::Zero)])).unwrap()
}
