//! The design `verilog`, through the command line.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Emitted, assert_has, assert_passes, attempt, json, printed};

const COUNTER: &str = "verilog tests/fixtures/counter.v --module counter";

/// Runs `gatesmith --json` in `folder`, and returns its exit status and what it printed.
fn run_in(folder: &Path, arguments: &[&str]) -> (Option<i32>, Value, String) {
    let output =
        attempt(folder, env!("CARGO_BIN_EXE_gatesmith"), [&["--json"], arguments].concat());
    let result = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code(), result, printed(&output))
}

#[test]
fn sim_gives_the_outputs_after_the_last_edge_and_the_same_on_every_engine() {
    let result = json(&format!("sim {COUNTER} --parameter STEP=3 --reset clear --cycles 14"), &[]);
    assert_eq!((&result["cycles"], &result["outputs"]), (&json!(14), &json!({"count": "0x1e"})));
    assert!(result["seconds"].is_f64() && result["compile_seconds"].is_f64());
    let outputs = |engine: &str, seed: u64| {
        let design = "verilog tests/verilog/storage.v --module storage --cycles 200";
        json(&format!("sim {design} --engine {engine} --seed {seed}"), &[])["outputs"].clone()
    };
    let native = outputs("native", 7);
    assert_eq!([outputs("verilator", 7), outputs("icarus", 7)], [native.clone(), native.clone()]);
    assert_ne!(outputs("native", 8), native);
}

#[test]
fn the_example_is_what_its_source_is() {
    let written = |design: &str| {
        let (folder, _) = Emitted::of(&format!("{design} --no-testbench"));
        std::fs::read_to_string(folder.path().join("rtl/running_sum.v")).unwrap()
    };
    let source = "verilog designs/src/verilog/example.v --module running_sum";
    assert_eq!(written("verilog"), written(source));
}

#[test]
fn it_is_emitted_exported_and_synthesised_under_its_own_names() {
    let (folder, emitted) = Emitted::of(COUNTER);
    emitted.is_clean();
    assert_passes(emitted.run_in_icarus());
    assert_eq!(emitted.manifest["ports"][0]["name"], "clock");
    emitted.plant("+ 8'd1", "+ 8'd2");
    assert!(!emitted.run_in_icarus().status.success());

    let aiger = json(&format!("export {COUNTER} -o"), &[&folder.path().join("counter.aig")]);
    assert_eq!([&aiger["inputs"], &aiger["latches"], &aiger["outputs"]], [1, 8, 8]);
    let report = json(&format!("synth {COUNTER} --board icebreaker -o"), &[folder.path()]);
    assert_eq!(report["clocks"][0]["name"], "clock");
    assert_has(&report["critical_path"].to_string(), &["tests/fixtures/counter.v:"]);
}

#[test]
fn its_streams_are_streams_to_a_host() {
    let (folder, _) = Emitted::of("fifo --width 8 --depth 4");
    let fifo = folder.path().join("rtl/fifo.v");
    let traffic = "--module fifo --reset rst --send s_axis=1,2,3 --receive m_axis=3";
    let expected = json("host fifo --send s_axis=1,2,3 --receive m_axis=3", &[]);
    assert_eq!(json(&format!("host verilog {traffic}"), &[&fifo]), expected);
}

#[test]
fn lines_may_end_in_any_way_and_a_file_that_is_cut_short_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let lines = ["module m(output [3:0] y);", "// five", "assign y = 5;", "endmodule", ""];
    for ending in ["\n", "\r\n", "\r"] {
        let run = |lines: &[&str]| {
            std::fs::write(folder.path().join("m.v"), lines.join(ending)).unwrap();
            run_in(folder.path(), &["sim", "verilog", "m.v", "--module=m", "--engine=native"])
        };
        assert_eq!(run(&lines).1["outputs"], json!({"y": "0x5"}), "{ending:?}");
        let (status, _, said) = run(&lines[..3]);
        assert!(status == Some(2) && said.contains("error: m.v:3: syntax error"), "{said}");
    }
}

#[test]
fn a_users_paths_and_values_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let odd = "a b; $x [*] #é";
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let source = "\u{feff}`include \"beside.vh\"\r\n`include \"far.vh\"\r\n\
        module \\top;1 #(parameter S = \"\", N = 0, B = 0) (output [63:0] text, output [7:0] y, z);\r\n\
        reg [7:0] words [0:0]; initial $readmemh(\"words.hex\", words);\r\n\
        assign text = S, y = `BESIDE + `FAR + `GIVEN + `FLAG + words[0], z = {N < 0, B};\r\n\
        endmodule";
    write(&format!("{odd}/{odd}.v"), source);
    write(&format!("{odd}/beside.vh"), "`define BESIDE 1\n");
    write(&format!("{odd}/headers/far.vh"), "`define FAR 2\n");
    write("words.hex", "10\n");
    let file = format!("{odd}/{odd}.v");
    let headers = format!("{odd}/headers");
    let mut arguments = vec!["sim", "verilog", &file, "--module", "top;1", "--engine", "native"];
    arguments.extend(["-I", &headers, "-D", "GIVEN=(4 + 4)", "-DFLAG"]);
    for setting in ["S=a\"; b", "N=-1", "B=3'b101"] {
        arguments.extend(["--parameter", setting]);
    }
    let (_, result, said) = run_in(folder.path(), &arguments);
    assert_eq!(
        result["outputs"],
        json!({"text": "0x61223b2062", "y": "0x1c", "z": "0xd"}),
        "{said}"
    );

    write(&format!("{odd}/beside.vh"), "`define BESIDE 1\nmodule m; assign = ; endmodule\n");
    let (status, _, said) = run_in(folder.path(), &arguments);
    assert!(status == Some(2) && said.contains(&format!("{odd}/beside.vh:2: syntax")), "{said}");
}

#[test]
fn a_failed_assertion_exits_with_1_and_bad_input_with_2() {
    let folder = tempfile::tempdir().unwrap();
    let text = "module m(input clk, input [1:0] a);\n`ifdef FORMAL\nalways @(posedge clk) assert (a != 3);\n`endif\nendmodule";
    std::fs::write(folder.path().join("m.v"), text).unwrap();
    for (arguments, expected, cause) in [
        ("sim verilog m.v --module m -D FORMAL --engine native", 1, "(m.v:3)"),
        ("prove verilog m.v --module m -D FORMAL", 1, "\"location\": \"m.v:3\""),
        ("sim verilog m.v", 2, "--module"),
        ("sim verilog --module m", 2, "<FILE>"),
        ("sim verilog m.v --module m --parameter W=8x", 2, "--parameter takes NAME=VALUE"),
        ("export verilog m.v --module m -o m.v", 2, "would be written over"),
    ] {
        let (status, _, said) = run_in(folder.path(), &Vec::from_iter(arguments.split(' ')));
        assert!(status == Some(expected) && said.contains(cause), "{arguments}: {said}");
    }
}

#[test]
fn many_seeds_give_the_first_that_fails_and_a_command_that_repeats_it() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        "module m(input clk, input [2:0] a); always @(posedge clk) assert (a != 3); endmodule";
    std::fs::write(folder.path().join("m.sv"), text).unwrap();
    let run = |flags: &str| {
        let words =
            format!("sim --seed 2 verilog m.sv --module m --cycles 1 --engine native {flags}");
        run_in(folder.path(), &Vec::from_iter(words.split_whitespace()))
    };
    let first = (2..40).find(|seed| run(&format!("--seed {seed}")).0 == Some(1)).unwrap();
    assert!(first > 3, "some seeds pass before it");

    let (status, passing, _) = run(&format!("--seeds {}", first - 2));
    assert_eq!((status, &passing["seeds"]), (Some(0), &json!(first - 2)));
    let (status, failing, _) = run("--seeds 1000");
    assert_eq!((status, &failing["seed"]), (Some(1), &json!(first)));
    let repeated = attempt(folder.path(), "sh", ["-c", failing["repeat"].as_str().unwrap()]);
    let repeated: Value = serde_json::from_slice(&repeated.stdout).unwrap();
    assert_eq!([&repeated["seed"], &repeated["failure"]], [&failing["seed"], &failing["failure"]]);

    for flags in ["--seeds 0", "--seeds 2 --vcd w.vcd", "--seeds 2 --seed 18446744073709551615"] {
        let (status, _, said) = run(flags);
        assert!(status == Some(2) && said.contains("--seeds"), "{flags}: {said}");
    }
}
