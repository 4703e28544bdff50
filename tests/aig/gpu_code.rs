//! The code made for a circuit on a GPU: its PTX, carried out here, and its cache.
//! `scripts/gpu` runs it on a GPU.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::fs;

use gatesmith::aiger::plan::Network;
use gatesmith::aiger::{Aig, Latch, Lit, Parts};
use gatesmith::sim::SimError;
use gatesmith::sim::aig::{
    Gpu, Pieces, RandomRun, Receipt, Shape, Signature, Target, cached_cubin,
};
use rand::Rng;

use crate::support::{circuit, model_signature, rng};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// The bytes between two of a thread's words in global memory.
const TILE_BYTES: u64 = 4 * 256;

pub(crate) const H100: Target = Target {
    gpu: Gpu { multiprocessors: 132, shared_bytes: 227 << 10 },
    cache_bytes: 50 << 20,
    warps: 8,
};

fn scramble(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

fn key_at(key: u64, index: u64) -> u64 {
    scramble(key.wrapping_add(index.wrapping_add(1).wrapping_mul(GOLDEN)))
}

fn random_word(key: u64, lane: u32) -> u32 {
    let mut x = lane.wrapping_mul((GOLDEN >> 32) as u32).wrapping_add(key as u32);
    x = (x ^ x >> 16).wrapping_mul(0x21f0_aaad);
    x = (x ^ x >> 15 ^ (key >> 32) as u32).wrapping_mul(0x735a_2d97);
    x ^ x >> 15
}

/// Each instruction of a kernel's `LINES`, as its name and its operands.
fn instructions(source: &str) -> Vec<Vec<&str>> {
    let lines = source.lines().filter_map(|line| line.strip_prefix('"')?.split(';').next());
    let words = |line| str::split(line, [' ', ',', '{', '}', '[', ']', '+']);
    lines.map(|line| words(line).filter(|word| !word.is_empty()).collect()).collect()
}

/// One thread of `piece.cu`. A word that is `None` has not been written, or has been lost.
struct Thread {
    lane: u32,
    mask: u32,
    /// The cycle's.
    key: u64,
    near: Vec<Option<u32>>,
    near_bytes: u64,
    far: Vec<Option<u32>>,
    state: Vec<Option<u32>>,
    sum: u64,
}

impl Thread {
    fn place(&mut self, name: &str, base: &str, offset: &str) -> &mut Option<u32> {
        let (words, stride) = match (&name[3..], base) {
            ("volatile.shared.b32", "%2") => (&mut self.near, self.near_bytes),
            ("global.b32", "%3") => (&mut self.far, TILE_BYTES),
            ("global.b32", "%4") => (&mut self.state, TILE_BYTES),
            _ => panic!("{name} has no {base}"),
        };
        let offset: u64 = offset.parse().unwrap();
        assert_eq!(offset % stride, 0, "the word is another thread's");
        &mut words[(offset / stride) as usize]
    }

    /// As NVIDIA's PTX manual defines the instructions.
    fn run(&mut self, instructions: &[Vec<&str>]) {
        let spread_lane = self.lane.wrapping_mul((GOLDEN >> 32) as u32);
        let mut registers = HashMap::from([("%5", spread_lane), ("%6", self.mask)]);
        for words in instructions {
            let get = |word: &str| word.parse().unwrap_or_else(|_| registers[word]);
            let value = match words[..] {
                [".reg", ..] => continue,
                ["mov.b32", _, a] => get(a),
                ["and.b32", _, a, b] => get(a) & get(b),
                ["xor.b32", _, a, b] => get(a) ^ get(b),
                ["shr.u32", _, a, b] => get(a) >> get(b),
                ["add.u32", _, a, b] => get(a).wrapping_add(get(b)),
                ["mul.lo.u32", _, a, b] => get(a).wrapping_mul(get(b)),
                ["lop3.b32", _, a, b, c, table] => lop3([a, b, c].map(get), get(table)),
                ["mad.wide.u32", "%0", a, b, "%0"] => {
                    self.sum = self.sum.wrapping_add(u64::from(get(a)) * u64::from(get(b)));
                    continue;
                }
                ["ld.global.nc.v2.b32", _, high, "%1", offset] => {
                    let key = key_at(self.key, u64::from(get(offset)) / 8);
                    registers.insert(high, (key >> 32) as u32);
                    key as u32
                }
                [name, _, base, offset] if name.starts_with("ld.") => {
                    self.place(name, base, offset).expect("a word is read before it is written")
                }
                [name, base, offset, value] if name.starts_with("st.") => {
                    *self.place(name, base, offset) = Some(get(value));
                    continue;
                }
                _ => panic!("{words:?} is unknown"),
            };
            registers.insert(words[1], value);
        }
    }
}

/// The table is the function of 0xf0, 0xcc and 0xaa.
fn lop3([a, b, c]: [u32; 3], table: u32) -> u32 {
    let literal = |word: u32, is_set: u32| if is_set != 0 { word } else { !word };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |sum, row| sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
}

/// What the kernels of `sources` give, each launched in turn for each cycle.
fn signature(network: &Network, plan: &Pieces, sources: &[String], run: RandomRun) -> Signature {
    let kernels = Vec::from_iter(sources.iter().map(|source| instructions(source)));
    let cycle_key = |cycle| key_at(scramble(run.seed), cycle);
    let near_latches = plan.shape.near_latches as usize;
    let mut sum = 0;
    for lane in 0..run.patterns.div_ceil(32) {
        let mut thread = Thread {
            lane: lane as u32,
            mask: ((1u64 << (run.patterns - 32 * lane).min(32)) - 1) as u32,
            key: 0,
            near: vec![None; plan.near as usize],
            near_bytes: 4 * plan.shape.threads as u64,
            far: vec![None; plan.far as usize],
            state: network.initial.iter().map(|&set| Some(u32::from(set).wrapping_neg())).collect(),
            sum,
        };
        for cycle in 0..run.cycles {
            thread.key = cycle_key(cycle);
            thread.far.fill(None);
            for kernel in &kernels {
                thread.near.fill(None);
                thread.near[..near_latches].swap_with_slice(&mut thread.state[..near_latches]);
                thread.run(kernel);
                thread.near[..near_latches].swap_with_slice(&mut thread.state[..near_latches]);
            }
        }
        sum = thread.sum;
        let first_latch = (network.inputs().len() + network.observed.len()) as u64;
        for (signal, word) in (first_latch..).zip(thread.state) {
            let weight = random_word(key_at(cycle_key(run.cycles), signal), thread.lane) | 1;
            sum = sum.wrapping_add(u64::from(word.unwrap() & thread.mask) * u64::from(weight));
        }
    }
    Signature(key_at(cycle_key(run.cycles), sum))
}

fn sources(plan: &Pieces) -> Vec<String> {
    (0..plan.count()).map(|piece| plan.source(piece)).collect()
}

/// The most of a kernel's values that have been named and will be named again.
fn most_alive(source: &str) -> usize {
    let names = instructions(source).into_iter().skip(1).flatten();
    let names = Vec::from_iter(names.filter(|word| word.starts_with('v')));
    let last: HashMap<_, _> = names.iter().zip(0..).collect();
    let mut alive = HashSet::new();
    let count = |(name, time)| {
        alive.insert(name);
        if last[name] == time {
            alive.remove(name);
        }
        alive.len()
    };
    names.iter().zip(0..).map(count).max().unwrap_or(0)
}

/// Checks the code that `target` would get, and returns its plan.
pub(crate) fn check_code(aig: &Aig, target: Target, run: RandomRun) -> Pieces {
    let network = Network::fused(&aig.with_constant_resets());
    let plan = Pieces::new(&network, target);
    let sources = sources(&plan);
    assert!(plan.shared_bytes() <= target.gpu.shared_bytes);
    assert!(sources.iter().all(|source| most_alive(source) < 230), "a thread has 255 registers");
    assert_eq!(signature(&network, &plan, &sources, run), model_signature(aig, run));
    plan
}

#[test]
fn the_code_gives_the_models_signature_however_little_fits() {
    let kinds = (0..120).map(|seed| {
        let rng = &mut rng(seed);
        let aig = circuit(rng, 600, if seed % 5 == 0 { 0 } else { 120 });
        let network = Network::fused(&aig.with_constant_resets());
        let near = rng.random_range(0..24);
        let is_whole = rng.random();
        let most_latches = if is_whole { near.min(network.latches().len() as u32) } else { 0 };
        let shape = Shape {
            threads: 32 * rng.random_range(1..=8),
            registers: rng.random_range(0..12),
            near,
            near_latches: rng.random_range(0..=most_latches),
            length: if is_whole { usize::MAX } else { rng.random_range(1..200) },
        };
        let plan = Pieces::in_shape(&network, shape);
        let run = RandomRun::new(3, 35).seed(seed);
        let found = signature(&network, &plan, &sources(&plan), run);
        assert_eq!(found, model_signature(&aig, run), "seed {seed}");
        assert!(plan.near <= near);
        (plan.count() > 1, plan.near > shape.near_latches, plan.far > 0)
    });
    let kinds: HashSet<_> = kinds.collect();
    assert!(
        kinds.is_superset(&[(true, true, true), (false, true, true), (false, false, true)].into())
    );
}

/// Each latch takes the AND of two others, far apart, and one of them an input.
fn tangle(latches: usize) -> Aig {
    let other = |index: usize, step: usize| 1 + index * step % (latches + 1);
    let gate = |index| [Lit::new(other(index, 7919), false), Lit::new(other(index + 1, 31), true)];
    let latch =
        |index| Latch { next: Lit::new(2 + latches + index, true), init: Some(index % 3 == 0) };
    let gates = (0..latches).map(gate).collect();
    Parts { inputs: 1, latches: (0..latches).map(latch).collect(), gates, ..Parts::default() }
        .into()
}

#[test]
fn the_shape_suits_the_circuit_and_the_work() {
    let run = RandomRun::new(2, 3);
    let shape_of = |latches, target| {
        let plan = check_code(&tangle(latches), target, run);
        (plan.count(), plan.shape.threads, plan.shape.near_latches > 0)
    };
    assert_eq!(shape_of(100, H100), (1, 256, true));
    assert_eq!(shape_of(100, Target { warps: 1, ..H100 }), (1, 32, true));
    // With few threads, most of the state stays on the chip.
    assert_eq!(shape_of(1200, H100), (1, 64, true));
    assert_eq!(shape_of(11_000, H100), (4, 256, false));
}

#[test]
fn a_wrong_table_or_a_lost_store_is_caught() {
    let aig = tangle(40);
    let network = Network::fused(&aig);
    let shape = Shape { threads: 32, registers: 2, near: 0, near_latches: 0, length: usize::MAX };
    let plan = Pieces::in_shape(&network, shape);
    let run = RandomRun::new(3, 32);
    let with = |source: String| signature(&network, &plan, &[source], run);
    let source = plan.source(0);
    assert_eq!(with(source.clone()), model_signature(&aig, run));
    let gate = source.lines().find(|line| line.starts_with("\"lop3")).unwrap();
    let (operands, table) = gate.split(';').next().unwrap().rsplit_once(' ').unwrap();
    let inverted = format!("{operands} {};", !table.parse::<u8>().unwrap());
    assert_ne!(with(source.replace(gate, &inverted)), model_signature(&aig, run));
    assert!(
        std::panic::catch_unwind(|| with(source.replacen("\"st.global.b32 [%3", "", 1))).is_err()
    );
}

#[test]
fn the_cache_gives_only_what_was_made_from_the_same_source() {
    let folder = tempfile::tempdir().unwrap();
    let compiles = Cell::new(0);
    let check = |folder: &_, recipe: &str, source: &str| {
        let before = compiles.get();
        let cubin = format!("{source} by {recipe}").into_bytes();
        let compile = || {
            compiles.set(compiles.get() + 1);
            Ok(cubin.clone())
        };
        assert_eq!(cached_cubin(Some(folder), recipe, source, compile).unwrap(), cubin);
        compiles.get() - before
    };
    assert_eq!(check(folder.path(), "sm_90", "one"), 1);
    assert_eq!(check(folder.path(), "sm_90", "one"), 0);
    let entry = fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let cubin = entry.join("kernels.cubin");
    for damaged in ["one by sm_91", "one", ""] {
        fs::write(&cubin, damaged).unwrap();
        assert_eq!(check(folder.path(), "sm_90", "one"), 1);
    }
    assert_eq!(check(folder.path(), "sm_80", "one"), 1);
    assert_eq!(check(folder.path(), "sm_90", "two"), 1);
    assert_eq!(check(folder.path(), "sm_90", "one"), 0);
    // A file is no folder.
    assert_eq!(check(&cubin, "sm_90", "one"), 1);

    let refuse = || Err(SimError::Device("no such GPU".into()));
    let error = cached_cubin(Some(folder.path()), "sm_10", "one", refuse).unwrap_err();
    assert!(error.to_string().contains("no such GPU"));
    assert_eq!(check(folder.path(), "sm_10", "one"), 1);
}

#[test]
fn a_receipt_is_for_one_circuit_and_one_recipe() {
    let folder = tempfile::tempdir().unwrap();
    let receipt = |recipe, latches| Receipt::new(Some(folder.path()), recipe, &tangle(latches));
    assert!(!receipt("sm_90", 5).exists());
    receipt("sm_90", 5).write();
    assert!(receipt("sm_90", 5).exists());
    assert!(!receipt("sm_80", 5).exists() && !receipt("sm_90", 6).exists());
}
