//! Data that outgrows the banks.

use gatesmith::designs::alu::{Alu, Fabric};
use gatesmith::prelude::*;

use crate::common::start;
use crate::loops::{Case, everyday, livermore, realistic};
use crate::support::{agree, every_way, in_all_of_c, options};

/// Four lines of cache, so that most of them are evicted.
fn tiny() -> Fabric {
    Fabric::new(40, 16).unwrap().with_memory(128, 1024).unwrap().with_dram(true)
}

#[test]
fn realistic_loops_agree_from_dram_and_from_the_banks_behind_it() {
    let large = [realistic(150, 12), livermore(150), everyday(150)].concat();
    let cases = [large, realistic(9, 4)].concat();
    let way = &every_way(&tiny())[2..3];
    let runs = agree(&cases, way, &tiny(), Engine::Native);
    let is_in_dram = |case: &Case| case.plan(&way[0]).compile(&tiny()).unwrap().is_in_dram();
    assert!(is_in_dram(&cases[0]) && !is_in_dram(cases.last().unwrap()), "{runs:?}");
}

#[test]
fn random_loops_agree_from_dram() {
    let count = std::env::var("GATESMITH_LOOPS").map_or(20, |count| count.parse().unwrap());
    let cases = Vec::from_iter((0..count).map(|seed| in_all_of_c(1_000_000 + seed)));
    agree(&cases, &every_way(&tiny())[..1], &tiny(), Engine::Native);
}

#[test]
fn a_walk_is_read_ahead_and_a_gather_is_not() {
    let fabric = Fabric::new(40, 4).unwrap().with_memory(4096, 64).unwrap().with_dram(true);
    let every = |stride: i32| {
        let text = format!(
            "int f(int n, int x[]) {{
                int s = 0; for (int i = 0; i < n; i++) s += x[{stride} * i]; return s; }}"
        );
        Case::new(&text, &[("n", 19_200 / stride)])
    };
    let cases = [every(1), every(32), every(64)];
    let runs = agree(&cases, &every_way(&fabric)[2..3], &fabric, Engine::Native);
    let [walk, lines, skipping] = [0, 1, 2].map(|case| runs[case][0].cycles);
    // A word comes in each cycle, so 600 lines take 19,200. Each miss adds about 20.
    assert!(lines < 19_200 + 600 * 5 && walk < lines + 19_200 / 2 + 600, "{walk} and {lines}");
    assert!(skipping < 300 * (32 + 30), "{skipping}");
}

#[test]
fn stores_are_seen_through_what_was_read_ahead() {
    let fabric = Fabric::new(40, 16).unwrap().with_memory(2048, 256).unwrap().with_dram(true);
    let ahead = |gap: i32| {
        let text = format!(
            "void f(int n, int x[], int y[]) {{
                for (int i = 0; i < n; i++) {{ x[i + {gap}] += x[i] ^ y[i]; y[n - i] -= x[2 * i]; }} }}"
        );
        Case::new(&text, &[("n", 1100)])
    };
    let cases = [17, 32, 100, 129, 2048].map(ahead);
    agree(&cases, &every_way(&fabric)[2..3], &fabric, Engine::Native);
}

#[test]
fn the_emitted_hardware_passes_its_own_test_from_dram() {
    let plan = Case::fixture("project", &[("n", 60)]).plan(&options(|o| o.space = 40));
    let alu = Alu::new(plan.compile(&tiny()).unwrap());
    assert!(alu.program().is_in_dram());
    let circuit = elaborate(&alu).unwrap();
    alu.test(&mut start(&circuit, Engine::Icarus), circuit.io()).unwrap();
}
