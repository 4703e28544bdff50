//! What every command does alike: pipes, interrupts, limits and arguments.

mod common;

use std::fs;
use std::io::PipeWriter;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use common::{printed, stand_in, tool};
use tempfile::TempDir;

const SIGHUP: i32 = 1;
const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;
const ALU_RUN: &str = "alu run add.c --space 16 --lanes 2 --engine native";

/// A folder to work in, with a `tmp` of its own.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.path().join("tmp")).unwrap();
        folder.write("a.fa", ">a\nACGT\n");
        folder.write("half.c", "void half(float *x) { x[0] *= 0.5f; }");
        let add = "void add(int n, int x[], int y[]) { for (int i = 0; i < n; i++) x[i] += y[i]; }";
        folder.write("add.c", add);
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Every name in it, at any depth.
    fn listing(&self) -> Vec<String> {
        let found = tool(self.path(), "find", ["."]);
        let mut names = Vec::from_iter(found.lines().map(str::to_owned));
        names.sort();
        names
    }

    /// `gatesmith`, after an option of `env`. A test that runs in the background would otherwise
    /// hand on the signals that it ignores.
    fn command_after(&self, option: &str, arguments: &str) -> Command {
        let mut command = Command::new("env");
        command.args(["--default-signal", option, env!("CARGO_BIN_EXE_gatesmith")]);
        command.args(arguments.split_whitespace());
        command.current_dir(self.path()).env("TMPDIR", self.path().join("tmp"));
        command
    }

    fn command(&self, arguments: &str) -> Command {
        self.command_after("--", arguments)
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", printed(&output));
        output
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, cause: &str) {
        let output = self.command(arguments).output().unwrap();
        let said = printed(&output);
        assert!(output.status.code() == Some(2) && said.contains(cause), "{arguments}: {said}");
    }

    /// Starts `command`, and returns once a name that holds `part` has appeared.
    fn start_until(&self, command: &mut Command, part: &str) -> Child {
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Not `listing`, since files come and go meanwhile.
        let find = || common::attempt(self.path(), "find", ["."]).stdout;
        while !String::from_utf8_lossy(&find()).contains(part) {
            assert!(process.try_wait().unwrap().is_none(), "it ended before it made {part}");
            std::thread::sleep(Duration::from_millis(10));
        }
        process
    }
}

fn send(signal: i32, process: &Child) {
    tool(Path::new("."), "bash", ["-c", &format!("kill -{signal} {}", process.id())]);
}

#[track_caller]
fn assert_ends_by(signal: i32, mut process: Child) {
    send(signal, &process);
    assert_eq!(process.wait().unwrap().signal(), Some(signal));
}

fn pipe_that_nothing_reads() -> PipeWriter {
    let (_, writer) = std::io::pipe().unwrap();
    writer
}

#[test]
fn closed_pipes_change_no_exit_status_and_lose_no_file() {
    let folder = Folder::new();
    let dump = format!("{ALU_RUN} --arg n=1 --arg x=1 --arg y=2 --dump x=x.txt");
    for (arguments, status) in [
        ("list", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("align a.fa a.fa --pes 2 --engine native", 0),
        ("alu plan add.c", 0),
        (&dump, 0),
        ("sweep fifo --board vc707 --set depth=0,none", 1),
        ("emit fifo --depth 0", 2),
        ("emit nonsense", 2),
    ] {
        let mut command = folder.command(arguments);
        command.stdout(pipe_that_nothing_reads()).stderr(pipe_that_nothing_reads());
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
    assert_eq!(folder.read("x.txt"), "3\n");
}

#[test]
fn a_full_disk_behind_standard_output_is_an_error() {
    let full = fs::File::create("/dev/full").unwrap();
    let output = Folder::new().command("list").stdout(full).output().unwrap();
    assert!(output.status.code() == Some(2) && printed(&output).contains("standard output"));
}

#[test]
fn an_interrupt_removes_the_draft_and_keeps_the_earlier_file() {
    let folder = Folder::new();
    folder.write("long.fa", &format!(">long\n{}", "ACGT".repeat(10_000)));
    folder.write("waves.vcd", "earlier");
    let before = folder.listing();
    let arguments = "align long.fa long.fa --pes 1 --engine native --vcd waves.vcd";
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        assert_ends_by(signal, folder.start_until(&mut folder.command(arguments), "/.tmp"));
        assert_eq!(folder.listing(), before);
        assert_eq!(folder.read("waves.vcd"), "earlier");
    }

    let mut under_nohup = folder.command_after("--ignore-signal=HUP", arguments);
    let process = folder.start_until(&mut under_nohup, "/.tmp");
    send(SIGHUP, &process);
    assert_ends_by(SIGTERM, process);
}

#[test]
fn an_interrupt_stops_a_tool_with_its_children_and_removes_their_files() {
    let folder = Folder::new();
    let path = stand_in(folder.path(), "clang");
    let mut command = folder.command("dae analyze half.c");
    assert_ends_by(SIGINT, folder.start_until(command.env("PATH", path), "started"));
    assert_eq!(fs::read_dir(folder.path().join("tmp")).unwrap().count(), 0);
    // Empty too for one that has ended, and only waits to be reaped.
    let command_line = fs::read(format!("/proc/{}/cmdline", folder.read("started").trim()));
    assert_eq!(command_line.unwrap_or_default(), b"");
}

#[test]
fn an_interrupted_sweep_leaves_only_its_folder() {
    let folder = Folder::new();
    // Its job waits for ever for this circuit.
    tool(folder.path(), "mkfifo", ["circuit.aag"]);
    fs::create_dir(folder.path().join("out")).unwrap();
    let before = folder.listing();
    let mut command = folder.command("sweep aig circuit.aag --board vc707 -o out");
    assert_ends_by(SIGTERM, folder.start_until(&mut command, "0.log"));
    assert_eq!(folder.listing(), before);
}

#[test]
fn an_input_without_end_is_refused_at_its_limit() {
    let folder = Folder::new();
    let numbers = format!("{ALU_RUN} --arg n=1 --arg x=@/dev/zero --arg y=1");
    for (arguments, limit) in [
        ("align /dev/zero a.fa", "256 MiB"),
        ("align a.fa /dev/zero", "256 MiB"),
        ("align a.fa a.fa --matrix /dev/zero", "1 MiB"),
        ("alu plan /dev/zero", "8 MiB"),
        ("alu plan add.c --costs /dev/zero", "1 MiB"),
        ("dae analyze /dev/zero", "16 MiB"),
        ("emit fifo --board /dev/zero", "1 MiB"),
        (&numbers, "1024 MiB"),
    ] {
        folder.assert_refused(arguments, &format!("holds at most {limit}"));
    }
}

#[test]
fn an_array_may_be_updated_in_place_and_no_other_input_is_written_over() {
    let folder = Folder::new();
    folder.write("x.txt", "1 2");
    folder.write("y.txt", "10 20");
    std::os::unix::fs::symlink("y.txt", folder.path().join("link.txt")).unwrap();
    let add = format!("{ALU_RUN} --arg n=2 --arg x=@x.txt --arg y=@y.txt");
    for output in [
        "--dump x=y.txt",
        "--dump x=link.txt",
        "--dump x=add.c",
        "--vcd tmp/../x.txt",
        "--dump x=x.txt --dump y=x.txt",
    ] {
        folder.assert_refused(&format!("{add} {output}"), "would be written over");
    }
    assert_eq!([folder.read("x.txt"), folder.read("y.txt")], ["1 2", "10 20"]);
    folder.run(&format!("{add} --dump x=x.txt"));
    assert_eq!(folder.read("x.txt"), "11\n22\n");
}

#[test]
fn a_dash_is_standard_input_or_output_and_never_a_file() {
    let folder = Folder::new();
    folder.write("x.txt", "1\n2\n");
    folder.write("not.aag", "aag 1 1 0 1 0\n2\n3\n");
    folder.write("not.stim", "0\n1\n");
    let before = folder.listing();
    let piped = |input: &str, arguments: &str| {
        let input = fs::File::open(folder.path().join(input)).unwrap();
        let output = folder.command(arguments).stdin(input).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", printed(&output));
        [output.stdout, output.stderr].map(|said| String::from_utf8(said).unwrap())
    };
    let run = format!("{ALU_RUN} --arg n=2 --arg y=10,20");
    let [dump, report] = piped("x.txt", &format!("{run} --arg x=@- --dump x=-"));
    assert!(dump == "11\n22\n" && report.contains("cycles"), "{dump}{report}");
    let from_stdin = run.replace("add.c", "-");
    assert_eq!(piped("add.c", &format!("{from_stdin} --arg x=1,2 --dump x=-"))[0], dump);
    assert!(piped("add.c", "alu plan - --dot -")[0].starts_with("digraph"));
    let [trace, _] = piped("x.txt", "aig sim not.aag --stimulus not.stim");
    assert_eq!(piped("not.aag", "aig sim - --stimulus not.stim")[0], trace);
    assert_eq!(piped("not.stim", "aig sim not.aag --stimulus -")[0], trace);

    folder.assert_refused(&format!("{run} --arg x=1,2 --dump x=- --dump y=-"), "only one of");
    folder.assert_refused("sweep aig - --board icebreaker --set clock-mhz=12", "cannot read `-`");
    let source = fs::File::open(folder.path().join("add.c")).unwrap();
    let over_itself = folder.command("alu plan - --dot add.c").stdin(source).output().unwrap();
    assert!(printed(&over_itself).contains("written over"), "{}", printed(&over_itself));
    folder.assert_refused("emit fifo -o -", "a folder cannot");
    folder.assert_refused("aig sim - --stimulus -", "only one of");
    assert_eq!(folder.listing(), before);
}

#[test]
fn an_output_that_no_flag_names_does_not_replace_an_input() {
    let folder = Folder::new();
    folder.write("manifest.json", "A\nA 1\n");
    folder.assert_refused("emit aligner --pes 1 --matrix manifest.json -o .", "it is an input");
    assert_eq!(folder.read("manifest.json"), "A\nA 1\n");
}

#[test]
fn an_array_of_one_is_a_number_and_a_files_name_needs_its_mark() {
    let folder = Folder::new();
    folder.run(&format!("{ALU_RUN} --arg n=1 --arg x=-7 --arg y=0x10 --dump x=x.txt"));
    assert_eq!(folder.read("x.txt"), "9\n");
    folder.run("dae run half.c --engine native --arg x=3 --dump x=x.txt");
    assert_eq!(folder.read("x.txt"), "1.5\n");
    folder.assert_refused("dae run half.c --engine native --arg x=x.txt", "give @FILE");
}

#[test]
fn a_spreadsheets_error_is_refused_and_its_decimal_commas_get_a_warning() {
    let folder = Folder::new();
    let run = "dae run half.c --engine native --arg x=@x.csv";
    folder.write("x.csv", "8\n#REF!\n6\n");
    folder.assert_refused(run, "x.csv:2: `#REF!` looks like a spreadsheet's error");
    folder.write("x.csv", "0,75\n3,5\n");
    let said = printed(&folder.run(run));
    assert!(said.contains("warning: x.csv:1: `0,75` is read as 2 numbers"), "{said}");
}

#[test]
fn each_simulation_takes_the_flags_for_waveforms() {
    let folder = Folder::new();
    let add = format!("{ALU_RUN} --arg n=2 --arg x=1,2 --arg y=3,4");
    let half = "dae run half.c --arg x=1,2 --engine native";
    for command in ["sim fifo --engine native", "align a.fa a.fa --engine native", &add, half] {
        folder.run(&format!("{command} --vcd last.vcd --wave-from 2 --wave-window 3"));
        let clock = folder.read("last.vcd").lines().filter(|&line| line == "1!").count();
        assert_eq!(clock, 3, "{command}");
        folder.run(&format!("{command} --fst all.fst"));
        assert!(fst_reader::is_fst_file(
            &mut fs::File::open(folder.path().join("all.fst")).unwrap()
        ));
        folder.assert_refused(&format!("{command} --wave-from 9"), "need --vcd or --fst");
        folder.assert_refused(&format!("{command} --fst a --vcd b"), "--vcd or --fst, not both");
    }
    folder.assert_refused("align a.fa a.fa --fst a.fa", "would be written over");
}

#[test]
fn clang_builds_a_verilator_model() {
    let folder = Folder::new();
    let output = folder.command_after("CXX=clang++", "sim fifo --engine verilator").output();
    assert!(output.as_ref().unwrap().status.success(), "{}", printed(&output.unwrap()));
}
