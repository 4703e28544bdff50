//! Toggle coverage and stuck-at faults, against a model that takes one fault at a time.

use std::path::Path;

use gatesmith::aiger::{Aig, Lit, Stimulus, Trit};
use gatesmith::sim::aig::{Cpu, RandomRun, Vectors};
use gatesmith::verify::{Stuck, coverage, faults};
use rand::prelude::*;
use serde_json::json;

use crate::common::{gatesmith, json, printed};
use crate::support::{Sample, assert_refused, circuit, rng, stimulus};

type Fault = (usize, bool);

fn value(values: &[bool], lit: Lit) -> bool {
    values[lit.var()] != lit.is_negated()
}

/// Every variable in every cycle.
fn simulate(aig: &Aig, stimulus: &Stimulus, fault: Option<Fault>) -> Vec<Vec<bool>> {
    let settle = |inputs: &[Trit], state: &[bool]| {
        let mut values = vec![false];
        let leaves = inputs.iter().map(|&bit| bit == Trit::One).chain(state.iter().copied());
        let add = |values: &mut Vec<bool>, sound| match fault {
            Some((var, stuck)) if var == values.len() => values.push(stuck),
            _ => values.push(sound),
        };
        leaves.for_each(|leaf| add(&mut values, leaf));
        for &[a, b] in aig.gates() {
            let both = value(&values, a) && value(&values, b);
            add(&mut values, both);
        }
        values
    };
    let mut state = Vec::from_iter(aig.latches().iter().map(|latch| latch.init == Some(true)));
    // Those of `circuit` read only later latches.
    for (latch, function) in Vec::from_iter(aig.reset_functions()).into_iter().rev() {
        if let Some(inputs) = stimulus.cycles().next() {
            state[latch] = value(&settle(inputs, &state), function);
        }
    }
    let step = |inputs| {
        let values = settle(inputs, &state);
        state = aig.latches().iter().map(|latch| value(&values, latch.next)).collect();
        values
    };
    stimulus.cycles().map(step).collect()
}

fn outputs(aig: &Aig, stimuli: &[Stimulus], fault: Option<Fault>) -> Vec<bool> {
    let cycles = stimuli.iter().flat_map(|stimulus| simulate(aig, stimulus, fault));
    cycles.flat_map(|values| aig.outputs().iter().map(move |&lit| value(&values, lit))).collect()
}

fn all_faults(aig: &Aig) -> impl Iterator<Item = Fault> {
    (1..aig.variables()).flat_map(|var| [(var, false), (var, true)])
}

fn listed(missed: &[Stuck]) -> Vec<Fault> {
    missed.iter().map(|stuck| (stuck.variable, stuck.value == 1)).collect()
}

/// One has at least a cycle, and the others may have none.
fn some_stimuli(rng: &mut impl Rng, aig: &Aig, most: usize) -> Vec<Stimulus> {
    let mut lengths =
        Vec::from_iter((1..rng.random_range(1..=most)).map(|_| rng.random_range(0..6)));
    lengths.push(rng.random_range(1..12));
    lengths.into_iter().map(|cycles| stimulus(rng, aig, cycles, b"01")).collect()
}

/// `GATESMITH_GATES` makes the circuits larger.
fn most_gates() -> usize {
    std::env::var("GATESMITH_GATES").map_or(50, |gates| gates.parse().unwrap())
}

fn any_cpu(rng: &mut impl Rng) -> Cpu {
    Cpu::new().vectors(*Vectors::available().choose(rng).unwrap()).threads(rng.random_range(1..=3))
}

#[test]
fn the_faults_of_200_random_circuits_are_those_that_each_shows_alone() {
    let [mut detected, mut missed] = [0, 0];
    for seed in 0..200 {
        let rng = &mut rng(seed);
        let aig = circuit(rng, most_gates(), if seed % 4 == 0 { 0 } else { 10 });
        let stimuli = some_stimuli(rng, &aig, 3);
        let sound = outputs(&aig, &stimuli, None);
        let is_hidden = |&fault: &Fault| outputs(&aig, &stimuli, Some(fault)) == sound;
        let hidden = Vec::from_iter(all_faults(&aig).filter(is_hidden));
        let graded = faults(&aig, &stimuli[..], any_cpu(rng)).unwrap();
        assert_eq!(listed(&graded.missed), hidden, "seed {seed}");
        assert_eq!(graded.faults, all_faults(&aig).count());
        assert_eq!(graded.detected, graded.faults - hidden.len());
        detected += graded.detected;
        missed += hidden.len();
    }
    assert!(detected > 2000 && missed > 2000, "{detected} and {missed}");
}

/// The input goes down a line of latches to the output, so a fault shows only once its effect has
/// come out, and the faults' states have by then been packed and divided several times.
#[test]
fn a_fault_keeps_its_state_while_others_are_dropped() {
    const STAGES: usize = 1500;
    const CYCLES: usize = 1100;
    let latches =
        String::from_iter((1..=STAGES).map(|var| format!("{} {}\n", 2 * var + 2, 2 * var)));
    let text = format!("aag {} 1 {STAGES} 1 0\n2\n{latches}{}\n", STAGES + 1, 2 * STAGES + 2);
    let aig = Aig::parse(text.as_bytes()).unwrap();
    let low = [Stimulus::from_fn(1, CYCLES, |_, _| false)];
    let is_hidden = |&(var, stuck): &Fault| !stuck || STAGES + 1 - var >= CYCLES;
    for threads in [1, 2] {
        let graded = faults(&aig, &low[..], Cpu::new().threads(threads)).unwrap();
        assert_eq!(listed(&graded.missed), Vec::from_iter(all_faults(&aig).filter(is_hidden)));
    }
}

/// Such a run is worth machine code, which portable vectors do without.
#[test]
fn a_long_run_detects_the_same_faults_on_any_vectors_and_threads() {
    for seed in 0..4 {
        let aig = circuit(&mut rng(seed), 600, 12);
        let run = RandomRun::new(700, 9);
        let plainest = faults(&aig, run, Cpu::new().vectors(Vectors::Portable)).unwrap();
        for (threads, vectors) in (1..).zip(Vectors::available().into_iter().rev().skip(1)) {
            let cpu = Cpu::new().vectors(vectors).threads(threads);
            assert_eq!(faults(&aig, run, cpu).unwrap(), plainest, "seed {seed}");
        }
    }
}

#[test]
fn the_nets_that_toggle_are_those_that_the_model_has_at_both_values() {
    for seed in 0..100 {
        let rng = &mut rng(seed);
        let aig = circuit(rng, most_gates(), 10);
        let stimuli = some_stimuli(rng, &aig, if seed % 10 == 0 { 70 } else { 3 });
        let cycles = Vec::from_iter(stimuli.iter().flat_map(|it| simulate(&aig, it, None)));
        let is_kept = |&(var, value): &Fault| cycles.iter().all(|values| values[var] == value);
        let covered = coverage(&aig, &stimuli[..], any_cpu(rng)).unwrap();
        assert_eq!(listed(&covered.missed), Vec::from_iter(all_faults(&aig).filter(is_kept)));
        assert_eq!(covered.toggled + covered.missed.len(), aig.variables() - 1);
    }
}

#[test]
fn random_stimuli_are_those_of_a_random_run() {
    for seed in 0..30 {
        let rng = &mut rng(seed);
        let aig = circuit(rng, 200, 10);
        let (cycles, patterns) = [(3, 1), (2, 40), (700, 2)][seed as usize % 3];
        let run = RandomRun::new(cycles, patterns).seed(seed);
        let given = Vec::from_iter((0..patterns).map(|pattern| run.stimulus(&aig, pattern)));
        let cpu = any_cpu(rng);
        assert_eq!(coverage(&aig, run, cpu).unwrap(), coverage(&aig, &given[..], cpu).unwrap());
        assert_eq!(faults(&aig, run, cpu).unwrap(), faults(&aig, &given[..], cpu).unwrap());
    }
}

#[test]
fn the_commands_name_what_was_missed() {
    let sample = Sample::new(include_bytes!("../fixtures/counter.aag"), "1\n0\n");
    let paths: [&Path; 3] = [&sample.circuit(), "--stimulus".as_ref(), &sample.stimulus()];
    let covered = json("aig coverage", &paths);
    assert_eq!([&covered["nets"], &covered["toggled"]], [9, 2]);
    assert_eq!(covered["missed"][0], json!({"net": "state[1]", "variable": 3, "value": 0}));
    assert_eq!(covered["missed"][4]["net"], "carry");

    let table = printed(&gatesmith("aig faults --all", &paths));
    assert!(table.contains("faults    18\n") && table.contains("next(state[1])  0"), "{table}");
    let all = json("aig faults --random 200 --engine auto", &[&sample.circuit()]);
    assert_eq!(all, json!({"faults": 18, "detected": 18, "missed": []}));

    std::fs::write(sample.stimulus(), "1\nx\n").unwrap();
    assert_refused("aig faults", &paths, "sample.stim:2:1: found x");
    std::fs::write(sample.stimulus(), "").unwrap();
    assert_refused("aig coverage", &paths, "the stimuli hold no cycles");
    assert_refused("aig faults --random 4000000000", &paths[..1], "cycles in all");
}
