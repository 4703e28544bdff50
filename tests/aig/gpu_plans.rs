//! The GPU's plans, carried out here as the kernels do, with a check that no two threads race.
//! `scripts/gpu` runs the kernels themselves.

use std::collections::HashSet;

use gatesmith::aiger::plan::{Network, Table};
use gatesmith::aiger::{Aig, Cycle, Trit};
use gatesmith::sim::aig::{Clusters, Gpu, Steps};
use rand::Rng;

use crate::support::{circuit, model, rng, stimulus};

/// Values that threads share between barriers. `None` has never been written.
struct Shared {
    values: Vec<Option<u8>>,
    /// The places and threads of the accesses since the last barrier.
    readers: Vec<(usize, usize)>,
    writes: Vec<Write>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Write {
    at: usize,
    thread: usize,
    value: u8,
}

impl Shared {
    fn new(size: usize) -> Self {
        Self { values: vec![None; size], readers: Vec::new(), writes: Vec::new() }
    }

    fn read(&mut self, thread: usize, at: u32) -> u8 {
        self.readers.push((at as usize, thread));
        self.values[at as usize].expect("a value is read before it is written")
    }

    fn write(&mut self, thread: usize, at: u32, value: u8) {
        self.writes.push(Write { at: at as usize, thread, value });
    }

    fn set(&mut self, places: impl Iterator<Item = u32>, values: &[Trit]) {
        places
            .zip(values)
            .for_each(|(at, &value)| self.values[at as usize] = Some((value == Trit::One).into()));
    }

    fn get(&self, places: impl Iterator<Item = u32>) -> Vec<Trit> {
        places.map(|at| (self.values[at as usize].unwrap() == 1).into()).collect()
    }

    fn barrier(&mut self) {
        self.writes.sort_unstable();
        assert!(
            self.writes.is_sorted_by(|first, second| first.at < second.at),
            "two threads write one value"
        );
        for (at, reader) in self.readers.drain(..) {
            let write = self.writes.binary_search_by_key(&at, |write| write.at);
            assert!(
                write.ok().is_none_or(|index| self.writes[index].thread == reader),
                "a read races a write"
            );
        }
        for Write { at, value, .. } in self.writes.drain(..) {
            self.values[at] = Some(value);
        }
    }
}

fn steps_give(aig: &Aig, plan: &Steps, cycles: &[Cycle]) -> bool {
    let mut slots = Shared::new((plan.near + plan.far) as usize);
    let (inputs, rest) = plan.signals.split_at(aig.inputs());
    let (observed, latches) = rest.split_at(aig.observed().len());
    slots.values[0] = Some(0);
    slots.set(latches.iter().copied(), &cycles[0].state);
    cycles.iter().all(|cycle| {
        slots.set(inputs.iter().copied(), &cycle.inputs);
        for step in plan.code.chunks(plan.ways).take(plan.steps) {
            for (way, words) in step.iter().enumerate().filter(|(_, words)| words[3] != 0) {
                let table =
                    Table(words.iter().rev().fold(0, |rows, word| rows << 2 | (word >> 30) as u8));
                let [a, b, c, result] = words.map(|word| word << 2 >> 2);
                let value = table.get([a, b, c].map(|slot| slots.read(way, slot)));
                slots.write(way, result, value);
            }
            slots.barrier();
        }
        slots.get(observed.iter().copied()) == cycle.observed()
            && slots.get(latches.iter().copied()) == cycle.next_state
    })
}

fn run_cluster(
    plan: &Clusters,
    (block, counts): (usize, &[u32; 6]),
    global: &mut Shared,
    bank: u32,
) {
    let [start, instructions, levels, imports, exports, wide] = counts.map(|count| count as usize);
    let (code, rest) = plan.code[start..].split_at(2 * instructions);
    let (level_ends, rest) = rest.split_at(levels);
    let ends = [&[0], level_ends].concat();
    assert!(ends[wide..].windows(2).all(|level| level[1] - level[0] <= 32), "a warp does these");
    let results = 1 + imports as u32;
    let mut values = Shared::new(1 + imports + instructions);
    values.values[0] = Some(0);
    for (value, address) in values.values[1..].iter_mut().zip(&rest[..imports]) {
        *value = Some(global.read(block, address ^ bank));
    }
    for (index, words) in (0..).zip(code.chunks(2)) {
        let operands = [words[0] & 0xffff, words[0] >> 16, words[1] & 0xffff];
        let value =
            Table((words[1] >> 16) as u8).get(operands.map(|at| values.read(index as usize, at)));
        values.write(index as usize, results + index, value);
        if level_ends.binary_search(&(index + 1)).is_ok() {
            values.barrier();
        }
    }
    for export in rest[imports..][..2 * exports].chunks(2) {
        global.write(block, export[1] ^ bank, values.read(0, results + export[0]));
    }
}

fn clusters_give(aig: &Aig, plan: &Clusters, cycles: &[Cycle]) -> bool {
    let mut global = Shared::new(2 * plan.bank as usize);
    let first_observed = aig.inputs() as u32;
    let first_latch = (aig.inputs() + aig.observed().len()) as u32;
    global.set(first_latch.., &cycles[0].state);
    cycles.iter().zip([0, plan.bank].into_iter().cycle()).all(|(cycle, bank)| {
        global.set(bank.., &cycle.inputs);
        for stage in plan.table.chunks(plan.blocks) {
            stage
                .iter()
                .enumerate()
                .for_each(|cluster| run_cluster(plan, cluster, &mut global, bank));
            global.barrier();
        }
        let latches = (first_latch + (bank ^ plan.bank)..).take(aig.latches().len());
        global.get(bank + first_observed..bank + first_latch) == cycle.observed()
            && global.get(latches) == cycle.next_state
    })
}

/// Returns how many stages the clusters have, and whether the steps use global memory.
pub(crate) fn check_plans(aig: &Aig, gpu: Gpu, rng: &mut impl Rng) -> (usize, bool) {
    let network = Network::fused(aig);
    let cycles = model(aig, &stimulus(rng, aig, 3, b"01"), Trit::Zero);
    let steps = Steps::new(&network, gpu);
    let clusters = Clusters::new(&network, gpu);
    assert!(steps.shared_bytes().max(clusters.shared_bytes()) <= gpu.shared_bytes);
    assert!(steps.parts * steps.ways <= 1024 && clusters.blocks <= gpu.multiprocessors);
    assert!(steps_give(aig, &steps, &cycles) && clusters_give(aig, &clusters, &cycles));
    (clusters.stages, steps.far > 0)
}

#[test]
fn both_plans_give_the_models_cycles_on_gpus_of_any_size() {
    let kinds = (0..150).map(|seed| {
        let rng = &mut rng(seed);
        let gpu = Gpu {
            multiprocessors: rng.random_range(1..9),
            shared_bytes: 256 << rng.random_range(0..8),
        };
        let (stages, is_far) = check_plans(&circuit(rng, 800, 60), gpu, rng);
        (stages > 1, is_far)
    });
    assert!(kinds.collect::<HashSet<_>>().is_superset(&[(false, false), (true, true)].into()));
}

#[test]
#[should_panic = "before it is written"]
fn a_missing_barrier_is_caught() {
    let gates = Vec::from_iter(
        (0..7).map(|gate| format!("{} {} {}\n", 18 + 2 * gate, 16 + 2 * gate, 2 + 2 * gate)),
    );
    let aig = Aig::parse(
        format!("aag 15 8 0 1 7\n2\n4\n6\n8\n10\n12\n14\n16\n30\n{}", gates.concat()).as_bytes(),
    )
    .unwrap();
    let mut plan =
        Steps::new(&Network::fused(&aig), Gpu { multiprocessors: 1, shared_bytes: 1 << 16 });
    plan.ways *= 2;
    steps_give(&aig, &plan, &model(&aig, &stimulus(&mut rng(1), &aig, 1, b"01"), Trit::Zero));
}
