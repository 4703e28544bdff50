//! The `cpu` engine, against the software model.

use std::collections::HashSet;
use std::process::Command;

use gatesmith::aiger::{Aig, Latch, Lit, Parts, Trit};
use gatesmith::sim::aig::{Cpu, RandomRun, Vectors};

use crate::common::{json, printed};
use crate::support::{
    Sample, assert_refused, circuit, model, model_signature, rng, stimulus, trace,
};

const FULL_ADDER: &str = "tests/fixtures/full_adder.aag";
const ADDER: &str = "aig sim tests/fixtures/adder.aag";

#[test]
fn traces_match_the_model_in_two_and_three_values() {
    for seed in 0..200 {
        let rng = &mut rng(seed);
        let aig = circuit(rng, 200, 20);
        // Gates are fused for a long stimulus.
        let cycles = if seed % 4 == 0 { 512 } else { 12 };
        for (letters, start) in [(&b"01"[..], Trit::Zero), (b"01", Trit::X), (b"0101x", Trit::Zero)]
        {
            let stimulus = stimulus(rng, &aig, cycles, letters);
            let found = Cpu::new().trace(&aig, &stimulus, start).unwrap();
            assert!(found.eq(model(&aig, &stimulus, start)), "seed {seed}");
        }
    }
}

#[test]
fn one_seed_gives_the_models_signature_on_every_vector_unit_and_thread_count() {
    let runs = [(0, 5), (9, 1), (3, 32), (4, 33), (2, 1100), (512, 40)];
    for (seed, (cycles, patterns)) in (0..36).zip(runs.into_iter().cycle()) {
        let aig = circuit(&mut rng(seed), 150, if seed % 5 == 0 { 0 } else { 12 });
        let run = RandomRun::new(cycles, patterns).seed(seed);
        let expected = model_signature(&aig, run);
        for (vectors, threads) in Vectors::available().into_iter().flat_map(|v| [(v, 1), (v, 3)]) {
            let found = Cpu::new().vectors(vectors).threads(threads).random(&aig, run).unwrap();
            assert_eq!(found.signature, expected, "seed {seed}, {vectors}, {threads} threads");
        }
    }
}

/// Portable vectors are always interpreted, and the test above holds them to the model.
#[test]
fn machine_code_gives_the_interpreters_signature() {
    for (seed, patterns) in (0..40).zip([1u64, 70, 300, 600, 1100].into_iter().cycle()) {
        let aig = circuit(&mut rng(seed), 1200, if seed % 4 == 0 { 0 } else { 80 });
        let run = RandomRun::new(2048u64.div_ceil(patterns.div_ceil(512)), patterns).seed(seed);
        let on = |vectors| Cpu::new().vectors(vectors).threads(1).random(&aig, run).unwrap();
        let interpreted = on(Vectors::Portable);
        assert_eq!(interpreted.compiled_share, 0.0);
        for vectors in Vectors::available().into_iter().filter(|&it| it != Vectors::Portable) {
            let compiled = on(vectors);
            assert_eq!(compiled.compiled_share, 1.0);
            assert_eq!(compiled.signature, interpreted.signature, "seed {seed}, {vectors}");
        }
    }
}

/// Gates in a chain for each latch.
fn chains(gates: usize, latches: usize) -> Aig {
    let first = 2 + latches;
    let gate = |index| [Lit::new(1, false), Lit::new(first + index - latches, true)];
    let latch = |index| Latch { next: Lit::new(first + gates - 1 - index, false), init: None };
    let gates = (0..gates).map(gate).collect();
    Parts { inputs: 1, latches: (0..latches).map(latch).collect(), gates, ..Parts::default() }
        .into()
}

#[test]
fn the_gpu_is_for_long_runs_of_many_patterns_or_of_a_large_shallow_circuit() {
    let prefers_gpu = |aig, cycles, patterns| {
        Cpu::new().threads(8).is_slower_than_gpu(aig, RandomRun::new(cycles, patterns))
    };
    let small = chains(10_000, 1000);
    let large = chains(200_000, 10_000);
    let deep = chains(200_000, 1);
    assert!(prefers_gpu(&small, 10_000, 1 << 20) && prefers_gpu(&large, 100_000, 1));
    assert!(!prefers_gpu(&small, 10, 1 << 20) && !prefers_gpu(&large, 100, 1));
    assert!(!prefers_gpu(&small, 1 << 30, 1) && !prefers_gpu(&deep, 100_000, 1));
}

#[test]
fn threads_share_out_the_cycles_of_a_combinational_circuit() {
    let gates =
        (3..40_000).map(|var| [Lit::new(var - 1, true), Lit::new(1 + var % 2, var % 3 == 0)]);
    let outputs = vec![Lit::new(39_999, false)];
    let chain = Aig::from(Parts { inputs: 2, gates: gates.collect(), outputs, ..Parts::default() });
    let run = RandomRun::new(530, 1);
    let found = Cpu::new().threads(2).random(&chain, run).unwrap();
    assert_eq!(found.signature, model_signature(&chain, run));
}

#[test]
fn a_state_larger_than_the_cache_gives_the_models_signature() {
    let latch = |index: usize| Latch {
        next: Lit::new(1 + (index * 7919 + 1) % 20_001, index.is_multiple_of(3)),
        init: Some(index % 5 < 2),
    };
    let aig = Aig::from(Parts {
        inputs: 1,
        latches: (0..20_000).map(latch).collect(),
        ..Parts::default()
    });
    let run = RandomRun::new(3, 40);
    assert_eq!(
        Cpu::new().threads(1).random(&aig, run).unwrap().signature,
        model_signature(&aig, run)
    );
}

#[test]
fn the_signature_depends_on_the_seed_and_on_every_output_and_last_state() {
    let aig = Aig::parse(b"aag 4 2 1 2 1\n2\n4\n6 8\n8\n7\n8 2 5\n").unwrap();
    let run = RandomRun::new(3, 35);
    let mut seen = HashSet::from([1, 2].map(|seed| model_signature(&aig, run.seed(seed))));
    for (pattern, cycle, field) in
        (0..35).flat_map(|p| (0..7).map(move |at| (p, (at / 2).min(2), at)))
    {
        let flipped = run.signature_by(&aig, 35, |stimuli| {
            let mut traces = Vec::from_iter(stimuli.iter().map(|one| model(&aig, one, Trit::Zero)));
            let cycle = &mut traces[pattern][cycle];
            let bit =
                if field == 6 { &mut cycle.next_state[0] } else { &mut cycle.outputs[field % 2] };
            *bit = !*bit;
            Ok::<_, ()>(traces)
        });
        seen.insert(flipped.unwrap());
    }
    assert_eq!(seen.len(), 2 + 35 * 7);
}

#[test]
fn random_inputs_are_even_and_no_two_patterns_are_alike() {
    let aig = Aig::parse(b"aig 8 8 0 0 0\n").unwrap();
    let run = RandomRun::new(8, 1000);
    let stimuli = (0..1000)
        .map(|pattern| Vec::from_iter(run.stimulus(&aig, pattern).cycles().flatten().copied()));
    let stimuli: HashSet<_> = stimuli.collect();
    assert_eq!(stimuli.len(), 1000);
    for (a, b) in (0..64).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let both = stimuli.iter().filter(|bits| bits[a] & bits[b] == Trit::One).count();
        assert!((180..320).contains(&both), "bits {a} and {b} are both high {both} times");
    }
}

#[test]
fn the_command_gives_one_signature_on_software_and_on_every_style_of_hardware() {
    let run = |flags: &str| {
        json(&format!("aig sim {FULL_ADDER} --random 6 --patterns 19 --seed 4 {flags}"), &[])
    };
    let first = run("");
    assert!(
        first["cycles"] == 6 && first["patterns"] == 19 && first["seconds"].is_f64(),
        "{first}"
    );
    assert_eq!(first["and_gates"], 7);
    for flags in [
        "--vectors portable --threads 2",
        "--engine auto",
        "--engine native",
        "--engine native --style pipelined",
        "--engine native --style processor",
    ] {
        assert_eq!(run(flags)["signature"], first["signature"], "{flags}");
    }
}

#[test]
fn a_waveform_has_unknown_values_and_names_that_stay_text() {
    let sample = Sample::new(b"aag 2 1 1 1 0\n2\n4 2 4\n5\ni0 a $end\no0 y[0]\n", "1\nx\nx\n");
    let path = sample.file("wave.vcd");
    trace(&sample.circuit(), &sample.stimulus(), &format!("--vcd {}", path.display()));
    let mut parser = vcd::Parser::new(std::io::BufReader::new(std::fs::File::open(path).unwrap()));
    let header = parser.parse_header().unwrap();
    let commands: Vec<_> = parser.map(Result::unwrap).collect();
    let changes = |scope, name| {
        let code = header.find_var(&["aig", scope, name]).unwrap().code;
        let shown = commands.iter().filter_map(|command| match *command {
            vcd::Command::Timestamp(time) => Some(format!("@{time}")),
            vcd::Command::ChangeScalar(changed, value) if changed == code => {
                Some(value.to_string())
            }
            _ => None,
        });
        Vec::from_iter(shown).join(" ")
    };
    assert_eq!(changes("inputs", "a_end"), "@0 1 @10 x @20 @30");
    assert_eq!(changes("latches", "l0"), "@0 x @10 1 @20 x @30");
    assert_eq!(changes("outputs", "y_0"), "@0 x @10 0 @20 x @30");
}

#[test]
fn with_no_gpu_the_cuda_engine_says_so() {
    for flags in ["--random 1", "--stimulus tests/fixtures/adder.stim"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
        command.args(format!("{ADDER} --engine cuda {flags}").split(' '));
        let output = command.env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
        assert!(
            output.status.code() == Some(2) && printed(&output).contains("no GPU"),
            "{output:?}"
        );
    }
}

#[test]
fn with_no_gpu_auto_is_the_cpu_engine_even_where_it_would_prefer_one() {
    // Few of its gates are used, which the guess does not know.
    let gates = (2..200_000).map(|var| [Lit::new(1, false), Lit::new(var / 2, true)]).collect();
    let outputs = vec![Lit::new(9, false)];
    let aig = Aig::from(Parts { inputs: 1, gates, outputs, ..Parts::default() });
    let run = RandomRun::new(100, 1 << 16);
    assert!(Cpu::new().threads(1).is_slower_than_gpu(&aig, run));
    let sample = Sample::new(&aig.to_binary(), "");
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
    command.args("aig sim --random 100 --patterns 65536 --threads 1 --engine auto".split(' '));
    let output = command.arg(sample.circuit()).env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    let expected = Cpu::new().random(&aig, run).unwrap().signature.to_string();
    assert!(output.status.success() && printed(&output).contains(&expected), "{output:?}");

    let unknown = Sample::new(b"aag 1 0 1 0 0\n2 2 2\n", "\n");
    assert_eq!(trace(&unknown.circuit(), &unknown.stimulus(), "--engine auto"), "x   x\n");
}

#[test]
fn runs_that_make_no_sense_or_are_too_large_are_refused() {
    for (flags, cause) in [
        ("", "--stimulus"),
        ("--random 1 --patterns 0", "--patterns"),
        ("--random 99999999999", "--random"),
        ("--random 1 --threads 0", "--threads"),
        ("--random 1 --vcd x.vcd", "--vcd"),
        ("--random 1 --style processor", "--engine"),
        ("--random 4000000000 --engine native", "too long"),
        ("--stimulus tests/fixtures/adder.stim --patterns 2", "--patterns"),
    ] {
        assert_refused(&format!("{ADDER} {flags}"), &[], cause);
    }
    let huge = Sample::new(b"aig 16777216 16777216 0 1 0\n2\n", "");
    assert_refused("aig sim --random 1", &[&huge.circuit()], "the limit is 16777216");
}
