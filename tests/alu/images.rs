//! Program images, of this version and of the first.

use std::borrow::Cow;

use gatesmith::designs::alu::{Driver, Fabric, Program, Results, Values};
use gatesmith::prelude::*;
use serde_json::{Value, json};

use crate::common::start;
use crate::loops::Case;
use crate::support::{arguments, compiled_by_cc, options, outputs};

/// As the release that wrote version 1 emitted it.
fn version_1(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/images");
    std::fs::read_to_string(format!("{folder}/{name}-version1.json")).unwrap()
}

fn run(program: &Program, values: &Values) -> Result<Results, String> {
    let circuit = elaborate(program.fabric()).unwrap();
    let mut sim = start(&circuit, Engine::Native);
    let mut driver = Driver::new(program.fabric(), &mut sim, circuit.io()).unwrap();
    driver.run(program, values).map_err(|error| error.to_string())
}

#[test]
fn images_of_version_1_run_as_their_sources_do_and_keep_their_addresses() {
    for name in ["fir", "iir", "solve", "variance"] {
        let text = version_1(name);
        let migrated = Program::parse("old.json", &text).unwrap().image();
        let program = Program::parse("new.json", &migrated).unwrap();
        let case = Case { sizes: program.sizes().clone(), ..Case::fixture(name, &[]) };
        let values = arguments(&case, &program);
        let found = run(&program, &values).unwrap();
        assert_eq!([outputs(&program, &found)], *compiled_by_cc(&[(&case, &program, &values)]));
        assert_eq!(found.cycles, program.predicted_cycles());

        let [old, new] = [text, migrated].map(|text| serde_json::from_str::<Value>(&text).unwrap());
        for (index, variable) in old["variables"].as_array().unwrap().iter().enumerate() {
            for (key, value) in variable.as_object().unwrap() {
                assert_eq!(new["variables"][index][key], *value);
            }
        }
    }
}

#[test]
fn a_stored_image_of_version_2_runs_as_its_source_does() {
    let program = Program::read("tests/fixtures/images/histogram-version2.json").unwrap();
    let values = [("samples", vec![3, 3, 0, 3, 255]), ("counts", vec![1; 256])];
    let found = run(&program, &values.map(|(name, it)| (name.to_owned(), it)).into()).unwrap();
    let counts = &found.values["counts"];
    assert_eq!([counts[0], counts[1], counts[3], counts[255]], [2, 1, 4, 2]);
}

#[test]
fn an_image_still_reports_a_division_by_zero() {
    let plan = Case::fixture("solve", &[("n", 5)]).plan(&options(|o| o.space = 23));
    let image = plan.compile(&Fabric::new(23, 4).unwrap()).unwrap().image();
    let values = Values::from([("l".into(), vec![0; 25]), ("x".into(), vec![1; 5])]);
    let [new, old] = [image, version_1("solve")]
        .map(|text| run(&Program::parse("p.json", &text).unwrap(), &values).unwrap_err());
    assert_eq!(new, "p.json: at line 5 of its source, division by zero in S1");
    assert!(old.starts_with("p.json: division by zero in what was instruction"), "{old}");
}

#[test]
fn a_program_is_compiled_again_only_for_a_length_that_it_checks() {
    let case = Case::new("int f(int k[1], int x[40]) { return x[k[0]]; }", &[]);
    let program = case.plan(&options(|_| {})).compile(&Fabric::default()).unwrap();
    let is_kept = |length| {
        let values = Values::from([("k".into(), vec![2]), ("x".into(), vec![0; length])]);
        matches!(program.for_arguments(&values).unwrap(), Cow::Borrowed(_))
    };
    assert_eq!([39, 40, 41].map(is_kept), [false, true, true]);
}

#[test]
fn a_damaged_image_is_refused_by_name() {
    let old: Value = serde_json::from_str(&version_1("fir")).unwrap();
    let new = Program::parse("p.json", &old.to_string()).unwrap().image();
    let new: Value = serde_json::from_str(&new).unwrap();
    for (image, pointer, value, cause) in [
        (&old, "/version", json!(3), "versions 1 and 2, not 3"),
        (&old, "/instructions/0/0", json!(7), "instruction 0 is none"),
        (&old, "/instructions", json!([]), "no end"),
        (&old, "/instructions", json!([[35, 1, 999, 0, 0], [0, 0, 0, 0, 0]]), "outside the memory"),
        (&old, "/fabric/units", json!(2), "too small"),
        (&old, "/fabric/lanes", json!(3), "power of two"),
        (&old, "/variables/2/address", json!(1000), "do not fit its memory"),
        (&new, "/result", json!(99), "no scalar"),
        (&new, "/in_dram", json!(true), "has none"),
        (&new, "/instructions", json!([[0, 0, 0, 0, 0]]), "do not fit its fabric"),
        (&new, "/variables/0/element", json!("float32"), "no integer"),
        (&new, "/instructions/8/1", json!(77), "`checksum`"),
        (&new, "/variables/2/address", json!(1), "`checksum`"),
        (&new, "/fabric/memory_words", json!(1 << 20), "`checksum`"),
        (&new, "/sizes/n", json!(1), "`checksum`"),
        (&new, "/variables/2/is_written", json!(true), "`checksum`"),
        (&new, "/variables/2/name", json!("other"), "`checksum`"),
        (&new, "/checksum", json!(null), "`checksum`"),
    ] {
        let mut image = image.clone();
        *image.pointer_mut(pointer).unwrap() = value;
        let error = Program::parse("p.json", &image.to_string()).unwrap_err().to_string();
        assert!(error.starts_with("p.json: ") && error.contains(cause), "{pointer}: {error}");
    }
}
