//! Public circuits, against the traces of an independent simulator.

use std::path::{Path, PathBuf};

use gatesmith::aiger::{Aig, Stimulus, Trit};
use gatesmith::designs::aig::{Driver, Processor, ProcessorOptions, Program, Simulated};
use gatesmith::designs::link::Link;
use gatesmith::prelude::*;
use gatesmith::sim::aig::{Cpu, RandomRun, Vectors};
use gatesmith::verify::{Equivalence, Status};
use sha2::{Digest, Sha256};

use crate::common::{Emitted, assert_passes, corpus, json, litex_link, modelled_link, start, tool};
use crate::gpu_code::{H100, check_code};
use crate::gpu_plans::check_plans;
use crate::hunts::abc_confirms;
use crate::mutants::mutant;
use crate::support::{failed, model_signature, rng, trace};

/// The rows of the corpus that start at `init`: a circuit, its stimulus, and its trace's hash.
fn rows(init: &str) -> Vec<(PathBuf, PathBuf, String)> {
    let table = std::fs::read_to_string(corpus("aig/expected.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let file = |name: &str| corpus(&format!("aig/{name}"));
    let rows = rows.filter(|row| row[2] == init);
    rows.map(|row| (file(row[0]), file(row[1]), row[3].to_owned())).collect()
}

fn is_small(circuit: &Path) -> bool {
    json("aig stats", &[circuit])["and_gates"].as_u64().unwrap() < 60_000
}

#[test]
#[ignore = "needs the corpus"]
fn every_corpus_circuit_emits_and_the_smaller_ones_lint_clean() {
    let rows = rows("zero");
    assert_eq!(rows.len(), 28);
    for (circuit, ..) in rows {
        let folder = tempfile::tempdir().unwrap();
        json("emit aig -o", &[folder.path(), &circuit]);
        if is_small(&circuit) {
            Emitted::at(folder.path()).lints_clean();
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_hardware_gives_the_corpus_traces() {
    for (circuit, stimulus, sha256) in rows("zero") {
        let engine = if is_small(&circuit) { "verilator" } else { "native" };
        let trace = trace(&circuit, &stimulus, &format!("--engine {engine} --ignore-constraints"));
        assert_eq!(format!("{:x}", Sha256::digest(trace)), sha256, "{circuit:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_standalone_testbench_replays_a_corpus_stimulus_in_verilator() {
    let folder = tempfile::tempdir().unwrap();
    let circuit = corpus("aig/s38417.aig");
    let stimulus = corpus("aig/traces/s38417.two.stim");
    json("emit aig -o", &[folder.path(), &circuit, Path::new("--stimulus"), &stimulus]);
    let emitted = Emitted::at(folder.path());
    emitted.is_clean();
    assert_passes(emitted.run_in_verilator());
}

#[test]
#[ignore = "needs the corpus"]
fn the_cpu_engine_gives_every_trace() {
    for init in ["zero", "x"] {
        assert_eq!(rows(init).len(), 28);
        for (circuit, stimulus, sha256) in rows(init) {
            let trace = trace(&circuit, &stimulus, &format!("--init {init} --ignore-constraints"));
            assert_eq!(format!("{:x}", Sha256::digest(trace)), sha256, "{stimulus:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn one_seed_gives_one_signature() {
    for (circuit, ..) in rows("zero") {
        let aig = Aig::read(&circuit).unwrap();
        let long = RandomRun::new(512, 1);
        if aig.gates().len() < 60_000 {
            assert_eq!(
                Cpu::new().random(&aig, long).unwrap().signature,
                model_signature(&aig, long)
            );
        }
        let wide = RandomRun::new(6, 3000);
        let plain = Cpu::new().threads(8).random(&aig, wide).unwrap().signature;
        for vectors in Vectors::available() {
            let found = Cpu::new().vectors(vectors).threads(1).random(&aig, wide).unwrap();
            assert_eq!(found.signature, plain, "{circuit:?} on {vectors}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_gpu_plans_give_the_models_cycles() {
    for (circuit, ..) in rows("zero") {
        let aig = Aig::read(&circuit).unwrap();
        check_plans(&aig, H100.gpu, &mut rng(1));
        if aig.gates().len() < 60_000 {
            check_code(&aig, H100, RandomRun::new(2, 3));
        }
    }
}

fn check_style(style: &str, takes: impl Fn(&Aig) -> bool) -> usize {
    let mut rows = rows("zero");
    rows.retain(|(circuit, ..)| {
        Aig::read(circuit).is_ok_and(|aig| aig.gates().len() < 60_000 && takes(&aig))
    });
    for (circuit, stimulus, sha256) in &rows {
        let flags = format!("--engine verilator --style {style} --ignore-constraints");
        assert_eq!(
            &format!("{:x}", Sha256::digest(trace(circuit, stimulus, &flags))),
            sha256,
            "{circuit:?}"
        );
    }
    rows.len()
}

#[test]
#[ignore = "needs the corpus"]
fn the_pipeline_gives_the_traces_of_the_combinational_circuits() {
    assert_eq!(check_style("pipelined", |aig| aig.latches().is_empty()), 8);
}

#[test]
#[ignore = "needs the corpus"]
fn the_processor_gives_the_traces() {
    assert_eq!(check_style("processor", |_| true), 21);
}

#[test]
#[ignore = "needs the corpus"]
fn one_processor_runs_s38417_with_most_slots_busy_and_then_the_multiplier() {
    let processor = Processor::new(&ProcessorOptions::default()).unwrap();
    let circuit = elaborate(&processor).unwrap();
    let mut sim = start(&circuit, Engine::Verilator);
    let mut transport = Simulated::new(&mut sim, circuit.io()).unwrap();
    for name in ["s38417", "multiplier"] {
        let aig = Aig::read(&corpus(&format!("aig/{name}.aig"))).unwrap();
        let stimulus =
            Stimulus::read(&corpus(&format!("aig/traces/{name}.two.stim")), aig.inputs());
        let stimulus = stimulus.unwrap();
        let program = Program::compile(&aig, 8).unwrap();
        let mut driver = Driver::load(&processor, &program, transport).unwrap();
        let found = driver.traces(&aig, &[stimulus]).unwrap().concat();
        let expected = std::fs::read_to_string(corpus(&format!("aig/traces/{name}.two.trace")));
        assert!(found.iter().map(ToString::to_string).eq(expected.unwrap().lines()), "{name}");
        assert!(found.iter().any(|cycle| cycle.outputs.contains(&Trit::One)));

        // From the last output of one cycle to that of the 32nd after it.
        let cycles = vec![vec![BigUint::ZERO; aig.inputs()]; 32];
        driver.run(&cycles[..1]).unwrap();
        let before = driver.transport().sim().cycles();
        driver.run(&cycles).unwrap();
        let clocks = driver.transport().sim().cycles() - before;
        let busy = (32 * aig.gates().len()) as f64 / (8 * clocks) as f64;
        println!("{name}: {clocks} clocks for 32 cycles, and {busy:.3} of the slots do a gate");
        assert!(busy >= 0.75 && (busy - program.utilization()).abs() < 0.01);
        transport = driver.into_transport();
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_processor_gives_a_corpus_trace_through_litex() {
    let mut rows = rows("zero").into_iter();
    let (circuit, stimulus, sha256) =
        rows.find(|(circuit, ..)| circuit.ends_with("abp4.aig")).unwrap();
    let trace = trace(&circuit, &stimulus, "--link litex-sim --ignore-constraints");
    assert_eq!(format!("{:x}", Sha256::digest(trace)), sha256);

    let aig = Aig::read(&circuit).unwrap();
    let stimuli = [Stimulus::read(&stimulus, aig.inputs()).unwrap()];
    let options = ProcessorOptions::default();
    let processor = Processor::new(&options).unwrap();
    let program = Program::compile(&aig, options.clusters).unwrap();
    let run = |link: &mut dyn Link| {
        Driver::over(&processor, &program, link).unwrap().traces(&aig, &stimuli).unwrap()
    };
    let mut litex = litex_link(&processor, "ulx3s-85f");
    let mut modelled = modelled_link(&processor);
    assert!(run(&mut litex) == run(&mut modelled));
    println!("abp4: {} cycles, and {} on `dram`", litex.cycles(), modelled.cycles());
}

#[test]
#[ignore = "needs the corpus"]
fn a_hunt_reaches_the_bad_state_of_texasparsesysp1_as_abc_confirms() {
    let folder = tempfile::tempdir().unwrap();
    let circuit = corpus("aig/texasparsesysp1.aig");
    let witness = folder.path().join("found.wit");
    assert_eq!(failed("aig hunt -o", &[&witness, &circuit])["reached"][0]["cycle"], 9);
    assert_eq!(json("aig check", &[&circuit, &witness])[0]["confirmed"], true);
    assert!(abc_confirms(&circuit, &witness));
}

#[test]
#[ignore = "needs the corpus"]
fn abc_and_equiv_agree_on_optimised_copies_and_their_mutants() {
    let folder = tempfile::tempdir().unwrap();
    let abc = |script: String| tool(folder.path(), "yosys-abc", ["-c", &script]);
    let copy = folder.path().join("copy.aig");
    for name in ["adder", "ctrl"] {
        let circuit = corpus(&format!("aig/{name}.aig"));
        abc(format!("read {}; dc2; write_aiger -s copy.aig", circuit.display()));
        assert_eq!(json("aig equiv", &[&circuit, &copy])["status"], "equivalent");
        let [original, optimised] = [&circuit, &copy].map(|path| Aig::read(path).unwrap());
        for seed in 0..10 {
            let changed = mutant(&mut rng(seed), &optimised);
            std::fs::write(&copy, changed.to_binary()).unwrap();
            let said = abc(format!("cec {} copy.aig", circuit.display()));
            let status = Equivalence::new(&original, &changed).run(Cpu::new()).unwrap().status;
            let verdict =
                if status == Status::Different { "NOT EQUIVALENT" } else { "are equivalent" };
            assert!(said.contains(verdict) && status != Status::Undecided, "{name} {seed}: {said}");
        }
    }
}
