//! What `emit alu` writes.

use gatesmith::designs::alu::{Alu, Fabric};
use gatesmith::prelude::*;
use serde_json::Value;

use crate::common::{Emitted, assert_clean, assert_passes, printed, start};
use crate::loops::Case;
use crate::support::options;

const SMALL: &str = "--space 16 --lanes 2 --memory-words 256 --instructions 64";

fn read(emitted: &Emitted, path: &str) -> String {
    std::fs::read_to_string(emitted.folder.join(path)).unwrap()
}

#[test]
fn a_new_program_needs_no_new_hardware() {
    let [(_a, first), (_b, second)] = ["haar", "variance"]
        .map(|name| Emitted::of(&format!("alu tests/fixtures/loops/{name}.c --arg n=10 {SMALL}")));
    for file in first.manifest["rtl"].as_array().unwrap().iter().filter_map(Value::as_str) {
        assert_eq!(read(&first, file), read(&second, file), "{file}");
    }
    let [first, second] = [first, second].map(|emitted| {
        assert_passes(emitted.run_in_icarus());
        serde_json::from_str::<Value>(&read(&emitted, "software/program.json")).unwrap()
    });
    assert!(first["version"] == 2 && first["instructions"] != second["instructions"]);
}

#[test]
fn the_testbench_fails_on_a_planted_fault() {
    for (right, wrong) in [
        ("right_written_low - ", "right_written_low + "),
        ("own_condition || !", "!own_condition || !"),
        ("active_2 <= loaded_2", "active_2 <= loaded_1"),
    ] {
        let (_folder, emitted) = Emitted::of(&format!("alu --arg n=8 {SMALL}"));
        emitted.plant(right, wrong);
        let output = emitted.run_in_icarus();
        assert!(!output.status.success(), "{wrong}: {}", printed(&output));
    }
}

#[test]
fn the_smallest_and_an_odd_fabric_lint_clean() {
    for (units, lanes) in [(1, 2), (13, 8)] {
        let fabric = Fabric::new(units, lanes).unwrap().with_memory(128, 2).unwrap();
        assert_clean(&elaborate(&fabric).unwrap());
    }
}

#[test]
fn throughput_is_the_programs_operations_a_cycle() {
    let case = Case::fixture("matvec", &[("n", 8)]);
    let fabric = Fabric::new(16, 4).unwrap();
    let alu = Alu::new(case.plan(&options(|o| o.space = 16)).compile(&fabric).unwrap());
    let circuit = elaborate(&alu).unwrap();
    let rate = alu.throughput(&mut start(&circuit, Engine::Native), circuit.io()).unwrap();
    assert_eq!(rate, Some((128.0 / alu.program().predicted_cycles() as f64, "operations")));
}

#[test]
fn a_fabric_too_small_to_be_tested_on_every_operation_says_so() {
    let warnings = |space| {
        let plan = Case::fixture("sum", &[("n", 8)]).plan(&options(|o| o.space = space));
        Alu::new(plan.compile(&Fabric::new(space, 4).unwrap()).unwrap()).warnings().concat()
    };
    assert!(warnings(8).contains("leaves out its exercise"), "{}", warnings(8));
    assert_eq!(warnings(40), "");
}
