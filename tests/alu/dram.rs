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
fn the_emitted_hardware_passes_its_own_test_from_dram() {
    let plan = Case::fixture("project", &[("n", 60)]).plan(&options(|o| o.space = 40));
    let alu = Alu::new(plan.compile(&tiny()).unwrap());
    assert!(alu.program().is_in_dram());
    let circuit = elaborate(&alu).unwrap();
    alu.test(&mut start(&circuit, Engine::Icarus), circuit.io()).unwrap();
}
