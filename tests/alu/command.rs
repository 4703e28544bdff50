//! `gatesmith alu`, as scripts use it.

use std::path::Path;

use gatesmith::designs::alu::{Costs, Fabric, Operator};
use gatesmith::designs::shell::SimulatedBoard;
use gatesmith::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common::{printed, tool};
use crate::loops::Case;
use crate::support::{assert_refused, gatesmith_in, write};

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["six", "fir", "variance", "solve", "clamp", "histogram"] {
        write(folder.path(), &format!("{name}.c"), Case::fixture(name, &[]).text);
    }
    folder
}

#[track_caller]
fn json_in(folder: &Path, arguments: &str) -> Value {
    let output = gatesmith_in(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{}", printed(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

const SMALL: &str = "--space 16 --lanes 2 --engine native";

#[test]
fn plan_gives_cutsets_as_json_and_a_graph_that_graphviz_reads() {
    let folder = folder();
    let plan =
        json_in(folder.path(), "alu plan six.c --no-transform --heuristic match --dot g.dot");
    assert_eq!(plan["pass1"][0]["statements"], json!(["S1", "S2"]));
    assert_eq!(plan["pass1"][1]["configuration"], json!({ "/": 9, "+": 9 }));
    let first =
        json!({ "from": "S1", "to": "S2", "kind": "flow", "variable": "A", "distance": [0] });
    assert_eq!(plan["dependences"][0], first);
    assert!(plan["speed_up"].as_f64() > Some(5.0) && plan["cost"].is_number());
    let drawn = tool(folder.path(), "dot", ["-Tplain", "g.dot"]);
    let count = |kind| drawn.lines().filter(|line| line.starts_with(kind)).count();
    assert_eq!((count("node"), count("edge")), (6, 6));

    let merged = json_in(folder.path(), "alu plan six.c --reconfig-cost 100000");
    assert_eq!(merged["cutsets"].as_array().unwrap().len(), 1);
}

#[test]
fn plan_explains_itself_and_says_which_sizes_it_assumed() {
    let said = printed(&gatesmith_in(folder().path(), "alu plan six.c"));
    for part in [
        "S1 -> S2: flow A (0)",
        "S3, of level 2, opens cutset 2",
        "pass 2: cutsets 1 and 2",
        "speed-up",
    ] {
        assert!(said.contains(part), "{said}");
    }
    let said = printed(&gatesmith_in(folder().path(), "alu plan fir.c --arg n=8"));
    assert!(
        said.contains("warning: taking `taps` to be 100") && !said.contains("taking `n`"),
        "{said}"
    );
}

#[test]
fn a_board_gives_what_a_simulation_does() {
    let folder = folder();
    write(
        folder.path(),
        "f.c",
        "int f(int a[]) {\n  for (int i = 0; i < 40; i++)\n    a[i] = 90 / a[i] * i;\n  return a[3];\n}",
    );
    let fabric = Fabric::new(16, 2).unwrap();
    let board = SimulatedBoard::start(&fabric, &SimOptions::new(Engine::Native)).unwrap();
    let on_board = format!("--space 16 --lanes 2 --port {}", board.port());
    let divisors = Vec::from_iter((0..40).map(|i| (2 * i - 41).to_string())).join(",");
    let run = |place: &str| {
        let command = format!("alu run f.c --arg a={divisors} --dump a=a.txt {place}");
        let mut summary = json_in(folder.path(), &command);
        let dumped = std::fs::read_to_string(folder.path().join("a.txt")).unwrap();
        std::fs::remove_file(folder.path().join("a.txt")).unwrap();
        summary["a"] = dumped.split_whitespace().map(|it| it.parse::<i32>().unwrap()).collect();
        summary
    };
    let mut expected = run(SMALL);
    assert_eq!(expected["a"], json!(Vec::from_iter((0..40).map(|i| 90 / (2 * i - 41) * i))));
    assert_eq!(expected["result"], -6);
    expected["engine"] = json!("board");
    assert_eq!(run(&on_board), expected);

    let fail = |place: &str| {
        let output = gatesmith_in(folder.path(), &format!("alu run f.c --arg a=zeros:40 {place}"));
        assert_eq!(output.status.code(), Some(2));
        printed(&output)
    };
    assert!(fail(&on_board).contains("division by zero"));
    assert_eq!(fail(&on_board), fail(SMALL));
    assert!(fail(&on_board.replace("--lanes 2", "--lanes 4")).contains("holds another design"));
    board.finish().unwrap();
}

#[test]
fn run_reads_arguments_and_dumps_results() {
    let folder = folder();
    write(folder.path(), "x.txt", "\u{feff}1, 2\r\n3 -4\r\n\r\n");
    let arguments =
        "--arg n=3 --arg taps=2 --arg x=@x.txt --arg h=10,1 --arg y=zeros:4 --dump y=y.txt";
    let ran = json_in(folder.path(), &format!("alu run fir.c {arguments} {SMALL}"));
    assert_eq!(std::fs::read_to_string(folder.path().join("y.txt")).unwrap(), "21\n32\n-37\n0\n");
    assert!(ran["cycles"].as_u64() > Some(0) && ran["cycles"] == ran["predicted_cycles"]);
    assert!(ran["reconfigurations"].is_u64());
    let ran =
        json_in(folder.path(), &format!("alu run variance.c --arg n=4 --arg x=1,3,5,11 {SMALL}"));
    assert_eq!(ran["result"], 14);
}

#[test]
fn arguments_and_results_have_the_types_of_the_source() {
    let folder = folder();
    let clamp = format!("alu run clamp.c --arg n=3 --arg gain=512 --arg y=zeros:3 {SMALL}");
    json_in(folder.path(), &format!("{clamp} --arg x=-5,20000,-20000 --dump y=y.txt"));
    let dumped = std::fs::read_to_string(folder.path().join("y.txt")).unwrap();
    assert_eq!(dumped, "-10\n32767\n-32768\n");
    assert_refused(gatesmith_in(folder.path(), &format!("{clamp} --arg x=1,2,70000")), "--arg x");
    write(folder.path(), "f.c", "unsigned f(unsigned x) { return x - 1; }");
    assert_eq!(
        json_in(folder.path(), &format!("alu run f.c --arg x=0 {SMALL}"))["result"],
        u32::MAX
    );

    let counting = format!("alu run histogram.c --arg n=2 --arg samples=1,200 {SMALL}");
    let short = gatesmith_in(folder.path(), &format!("{counting} --arg counts=zeros:10"));
    assert_refused(short, "histogram.c:5: S1 uses an element outside the 10 of `counts`");
}

#[test]
fn data_that_outgrows_the_memory_stays_in_dram() {
    let folder = folder();
    write(folder.path(), "x.txt", "1 3 5 11\n".repeat(250));
    let run = format!("alu run variance.c --arg n=1000 --arg x=@x.txt {SMALL}");
    let [inside, outside] =
        ["", "--memory-words 256"].map(|it| json_in(folder.path(), &format!("{run} {it}")));
    assert_eq!((&inside["result"], &inside["in_dram"]), (&json!(14), &json!(false)));
    assert_eq!((&outside["result"], &outside["in_dram"]), (&json!(14), &json!(true)));
    assert!(outside["cycles"].as_u64() > outside["predicted_cycles"].as_u64());
}

#[test]
fn an_image_of_version_1_runs_as_it_is_and_once_migrated() {
    let folder = folder();
    write(folder.path(), "old.json", include_str!("../fixtures/images/variance-version1.json"));
    json_in(folder.path(), "alu migrate old.json -o new.json");
    for image in ["old.json", "new.json"] {
        let run = format!("alu run {image} --arg x=1,3,5,11,1,3,5,11,1,3,5,11 --engine native");
        assert_eq!(json_in(folder.path(), &run)["result"], 14);
        assert_refused(gatesmith_in(folder.path(), &format!("{run} --space 9")), "takes no flags");
        assert_refused(gatesmith_in(folder.path(), &format!("{run} --arg n=4")), "is for `n` = 12");
    }
}

#[test]
fn the_pool_and_the_memory_grow_to_hold_the_plan() {
    let folder = folder();
    write(folder.path(), "tiny.toml", "multiply = { space = 1 }");
    write(
        folder.path(),
        "f.c",
        "int f(int a[]) { for (int i = 0; i < 9; i++) a[i] *= a[i]; return a[8]; }",
    );
    let arguments = "--arg a=0,1,2,3,4,5,6,7,8 --costs tiny.toml";
    let said =
        printed(&gatesmith_in(folder.path(), &format!("alu run f.c {arguments} {SMALL} --json")));
    assert!(said.contains("the pool has 36 units") && said.contains("\"result\": 64"), "{said}");
    json_in(folder.path(), "emit alu solve.c --arg n=200 --space 16 --lanes 2 -o out");
    let image = std::fs::read(folder.path().join("out/software/program.json")).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&image).unwrap()["fabric"]["memory_words"], 65536);
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let folder = folder();
    let solve = format!("alu run solve.c --arg n=2 {SMALL} --dump x=x.txt");
    for (arguments, cause) in [
        ("alu plan missing.c", "missing.c"),
        ("alu plan six.c --space 0", "--space must be from 1"),
        ("alu plan six.c --space 4", "six.c:5: the space of 4 is too small for S1"),
        ("alu plan six.c --reconfig-cost -1", "must be from 0"),
        ("alu plan six.c --reconfig-cost nan", "must be from 0"),
        ("alu plan six.c --costs missing.toml", "missing.toml"),
        ("alu plan six.c --costs fabric --lanes 3", "power of two"),
        ("alu plan six.c --arg z=1", "--arg z"),
        ("alu plan fir.c --arg n=many", "--arg n"),
        ("alu run fir.c", "`n` needs a value"),
        ("emit alu six.c --space 5000", "from 1 to 1000"),
        ("emit alu six.c --memory-words 128", "words of memory"),
        ("emit alu six.c --arg z=1", "--arg z"),
        (&format!("{solve} --arg l=1,0,1,1"), "`x` needs a value"),
        (&format!("{solve} --arg l=1,0,1 --arg x=1,2"), "solve.c:5: this uses l[3], of 3 elements"),
        (&format!("{solve} --arg l=1,0,1,0 --arg x=1,2"), "solve.c:5: division by zero in S1"),
    ] {
        assert_refused(gatesmith_in(folder.path(), arguments), cause);
    }
    assert!(!folder.path().join("x.txt").exists());
}

/// Costs measured on a board, after planning with them.
fn measured(board: &str) -> Costs {
    let folder = folder();
    json_in(folder.path(), &format!("alu costs --board {board} -o measured.toml"));
    let costs = Costs::read(folder.path().join("measured.toml")).unwrap();
    assert_eq!((costs.size(Operator::Add), costs.time(Operator::Add)), (1, 1.0));
    let plan = json_in(folder.path(), "alu plan six.c --costs measured.toml --space 1000");
    assert_eq!(plan["pass1"][0]["configuration"]["*"], 1000 / (1 + costs.size(Operator::Multiply)));
    costs
}

#[test]
fn space_is_measured_by_synthesis() {
    assert!(measured("arty-a7-35").size(Operator::Divide) > 20);
}

#[test]
#[ignore = "routing a divider takes minutes"]
fn time_is_measured_where_the_flow_routes() {
    let costs = measured("icebreaker");
    assert!(costs.time(Operator::Divide) > 10.0 && costs.time(Operator::Multiply) >= 1.0);
}
