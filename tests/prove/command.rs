//! `gatesmith prove`.

use std::path::Path;
use std::process::Command;

use gatesmith::aiger::{Aig, Latch, Lit, Parts};
use serde_json::Value;

use crate::common::{corpus, gatesmith, json, printed, stand_in};

fn statuses(proof: &Value) -> Vec<&str> {
    let properties = proof["properties"].as_array().unwrap();
    assert!(properties.iter().all(|property| property["name"].is_string()));
    properties.iter().map(|property| property["status"].as_str().unwrap()).collect()
}

#[test]
fn each_stream_block_is_proved_as_it_comes() {
    for design in ["fifo", "async-fifo", "skid-buffer", "width-converter", "arbiter"] {
        let proof = json(&format!("prove {design}"), &[]);
        let mut statuses = statuses(&proof);
        statuses.dedup();
        assert_eq!(statuses, ["proved"], "{proof:#}");
    }
}

#[test]
fn random_simulation_finds_a_failure_by_itself_and_abc_shortens_it() {
    let folder = tempfile::tempdir().unwrap();
    let text = "module climb(input clk, input [3:0] key); reg [3:0] count = 0;
        always @(posedge clk) begin count <= count + (key == 9); assert (count != 6); end endmodule";
    std::fs::write(folder.path().join("climb.v"), text).unwrap();
    let depth = |path: String| {
        let mut prove = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
        prove.args("--json prove verilog climb.v --module climb".split(' '));
        let output = prove.current_dir(&folder).env("PATH", path).output().unwrap();
        let proof: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(statuses(&proof), ["failed"]);
        proof["properties"][0]["depth"].as_u64().unwrap()
    };
    assert!(depth(stand_in(folder.path(), "yosys-abc")) > 7);
    assert_eq!(depth(std::env::var("PATH").unwrap()), 7);
}

#[test]
fn an_aigs_bad_state_fails_until_a_constraint_rules_it_out() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("latch.aag");
    let traces = folder.path().join("my traces");
    let run = |aag: &str| {
        std::fs::write(&file, aag).unwrap();
        let output = gatesmith("--json prove aig --properties", &[&file, Path::new("-o"), &traces]);
        (output.status.code(), serde_json::from_slice::<Value>(&output.stdout).unwrap())
    };
    // The latch follows the input, and is the bad state.
    let (code, proof) = run("aag 2 1 1 0 0 1\n2\n4 2\n4\n");
    assert_eq!((code, statuses(&proof)), (Some(1), vec!["failed"]));
    let vcd = Path::new(proof["properties"][0]["vcd"].as_str().unwrap());
    assert!(vcd.starts_with(&traces) && vcd.exists());

    let (code, proof) = run("aag 2 1 1 0 0 1 1\n2\n4 2\n4\n3\n");
    assert_eq!((code, statuses(&proof)), (Some(0), vec!["proved"]));
    assert!(!vcd.exists());

    let (code, proof) = run("aag 2 1 1 0 0 1 1\n2\n4 2\n4\n0\n");
    assert_eq!((code, statuses(&proof)), (Some(1), vec!["bounded"]));

    // With no latch there is no clock.
    let (code, proof) = run("aag 2 1 0 2 1\n2\n2\n4\n4 2 3\n");
    assert_eq!((code, statuses(&proof)), (Some(1), vec!["failed", "proved"]));
}

/// The exit status and the properties' statuses of `prove aig --properties`.
fn prove_aig(aiger: &str, flags: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("circuit.aag");
    std::fs::write(&file, aiger).unwrap();
    let command = format!("--json prove aig --properties {flags} -o");
    let output = gatesmith(&command, &[folder.path(), &file]);
    assert!(!output.stdout.is_empty(), "{}", printed(&output));
    let proof = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code(), statuses(&proof).join(" "))
}

#[test]
fn a_proof_starts_each_latch_at_its_reset_function() {
    // Two latches keep the input's first value and its negation. Bad are both, and the first.
    let opposite = "aag 4 1 2 0 1 2\n2\n4 4 2\n6 6 3\n8\n4\n8 4 6\n";
    for flags in ["", "--reset"] {
        assert_eq!(prove_aig(opposite, flags), (Some(1), "proved failed".into()));
    }
}

/// A counter of 40 bits whose bad state is its carry, too far off for any search.
fn long_counter() -> String {
    let mut parts = Parts::default();
    let mut and = |a, b| {
        parts.gates.push([a, b]);
        40 + parts.gates.len()
    };
    let mut carry = 0;
    let mut is_inverted = true;
    for bit in 1..=40 {
        let both = and(Lit::new(bit, false), Lit::new(carry, is_inverted));
        let neither = and(Lit::new(bit, true), Lit::new(carry, !is_inverted));
        let sum = and(Lit::new(both, true), Lit::new(neither, true));
        parts.latches.push(Latch { next: Lit::new(sum, false), init: Some(false) });
        carry = both;
        is_inverted = false;
    }
    parts.bad.push(Lit::new(carry, false));
    Aig::from(parts).to_ascii()
}

#[test]
fn strict_fails_what_is_only_bounded() {
    assert_eq!(prove_aig(&long_counter(), "--time-limit 1"), (Some(0), "bounded".into()));
    assert_eq!(prove_aig(&long_counter(), "--time-limit 1 --strict"), (Some(1), "bounded".into()));
    assert_eq!(prove_aig("aag 1 0 1 0 0 1\n2 2\n2\n", "--strict"), (Some(0), "proved".into()));
}

#[test]
fn a_huge_circuit_is_refused_before_any_tool_is_looked_for() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let gates = [&b"aig 2000001 1 0 1 2000000\n4000002\n"[..], &[2, 0].repeat(2_000_000)].concat();
    for circuit in [&gates[..], b"aig 2000000 2000000 0 1 0\n2\n"] {
        std::fs::write(&file, circuit).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
        command.args(["prove", "aig", "--properties"]).arg(file.path());
        let output = command.env("PATH", "").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(printed(&output).contains("the limit for a proof is"), "{}", printed(&output));
    }
}

#[test]
fn a_design_with_no_assertions_says_so() {
    let output = gatesmith("prove aig", &[]);
    assert!(output.status.success() && printed(&output).contains("nothing was proved"));
    assert_eq!(gatesmith("prove aig --strict", &[]).status.code(), Some(1));
}

#[test]
fn a_missing_tool_names_its_package() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
    let output = command.args(["prove", "fifo"]).env("PATH", "").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(printed(&output).contains("install the package yosys"));
}

#[test]
#[ignore = "needs the corpus"]
fn real_circuits_get_their_known_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    for (name, status) in [
        ("cnt1e.aag", "failed"),
        ("texasparsesysp1.aig", "failed"),
        ("petersons-algorithm-2-threads-2-cores.aag", "proved"),
    ] {
        let file = corpus("aig").join(name);
        let output = gatesmith("--json prove aig --properties -o", &[folder.path(), &file]);
        assert_eq!(statuses(&serde_json::from_slice(&output.stdout).unwrap()), [status], "{name}");
    }
}
