//! Runs of very many pairs.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::Files;

const FORMATS: [&str; 4] = ["--format=table", "--json", "--format=sam", "--format=view"];

fn records(count: usize) -> String {
    (0..count).map(|index| format!(">r{index}\nA\n")).collect()
}

fn start(files: &Files, format: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
    command.args(["align", "queries", "targets", "--pes", "1", "--engine", "native", format]);
    command.current_dir(&files.folder).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn peak_kilobytes(process: &Child) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn it_stops_when_its_reader_has_seen_enough() {
    // A hundred million pairs, which would take hours.
    let files = Files::new(records(100_000), records(1_000));
    for format in FORMATS {
        let mut process = start(&files, format);
        let mut first = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut first).unwrap();
        assert!(!first.is_empty() && process.wait().unwrap().success(), "{format}");
    }
}

#[test]
fn more_rows_take_no_more_memory() {
    let files = Files::new(records(1_010), records(1_000));
    let mut process = start(&files, "--format=table");
    let mut rows = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    // It waits while its pipe is full, so it is still there to be measured.
    let mut peak_after_more_rows = |count| {
        assert_eq!(rows.by_ref().take(count).count(), count);
        peak_kilobytes(&process)
    };
    let earlier = peak_after_more_rows(100_000);
    let at_a_million = peak_after_more_rows(900_000);
    assert!(rows.last().unwrap().starts_with("r1009 ") && process.wait().unwrap().success());
    assert!(at_a_million < 100_000, "{at_a_million} kB");
    // The heap grows in a few steps of its own, which are far less than 16 bytes a row.
    assert!(at_a_million < earlier + 14_400, "{earlier} kB, then {at_a_million}");
}

#[test]
fn queries_may_come_through_a_pipe_and_be_too_many_to_keep_in_memory() {
    let padded = |index| format!(">{index}{}\nCA\n", "_".repeat(100_000));
    let files = Files::new(String::from_iter((0..100).map(padded)), ">t\nGCAT");
    let script = "cat queries | \"$0\" align /dev/stdin targets --pes 2 --engine native --json";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_gatesmith")]).current_dir(&files.folder);
    let text = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    assert_eq!(text.lines().count(), 100);
    for (index, row) in text.lines().enumerate() {
        assert!(row.starts_with(&format!("{{\"query\":\"{index}_")) && row.ends_with("\"2=\"}"));
    }
}
