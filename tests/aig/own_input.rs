//! Users' own stimuli and Verilog, and the signals that a trace shows.

use std::path::Path;

use gatesmith::aiger::{Aig, Names, StimulusReader, Trit};
use gatesmith::sim::aig::{Backend, Cpu};
use rand::prelude::*;
use serde_json::json;

use crate::common::{gatesmith, json, printed, tool};
use crate::support::{Sample, assert_refused, circuit, failed, model, rng, stimulus, trace};

/// The bus `a` of four bits, out of order; `go`; and `spare`, which nothing reads. The outputs are
/// `a`'s bits, the bad state is `go`, and the latch follows it.
const CIRCUIT: &[u8] = b"aag 7 6 1 4 0 1\n2\n4\n6\n8\n10\n12\n14 10\n4\n2\n6\n8\n10\n\
    i0 a[1]\ni1 a[0]\ni2 a[2]\ni3 a[3]\ni4 go\ni5 spare\nl0 went\n\
    o0 y[0]\no1 y[1]\no2 y[2]\no3 y[3]\nb0 oops\n";
/// `a` is 1, 10 and 15, and `go` is 1, 0 and 1.
const CYCLES: &str = "010010\n100100\n111110\n";

/// The stimulus as lines of bits, or the error.
fn read(name: &str, text: &[u8], set: fn(StimulusReader) -> StimulusReader) -> String {
    let aig = Aig::parse(CIRCUIT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let stimulus = set(StimulusReader::new(&aig)).read(&folder.path().join(name));
    let prefix = format!("{}/", folder.path().display());
    stimulus.map_or_else(|error| error.to_string().replace(&prefix, ""), |it| it.to_string())
}

#[test]
fn a_table_is_read_however_it_was_saved() {
    let plain = "a,go\n1,1\n10,0\n15,1\n";
    let utf16 = [0xfeff].into_iter().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes);
    assert_eq!(read("s.csv", &Vec::from_iter(utf16), |it| it), CYCLES);
    for text in [
        plain,
        "\u{feff}a,go\r\n1,1\r\n\r\n10,0\r\n15,1",
        "sep=;\n# by hand\n\nGO;A;\nTRUE;0x1;\nfalse;0b1010;\n1;-1;\n;;\n",
        "cycle\t\"a\"\tgo\tremark\n0\t4'h1\t1\t\"one, \"\"two\"\"\"\n1\t 1_0 \t0\t\n2\t15.0\t1\n",
        ",go,a[3],a[2],a[1],i1\n0,1,0,0,0,1\n1,0,1,0,1,0\n2,1,1,1,1,1\n",
    ] {
        assert_eq!(read("s.CSV", text.as_bytes(), |it| it), CYCLES, "{text}");
    }
    assert_eq!(read("s.tsv", b"a\tgo\n0b1x\tx\n4'bx\t0\n", |it| it), "1x00x0\nxxxx00\n");
    assert_eq!(read("s.csv", b"go\n1\n", |it| it.partial()), "xxxx1x\n");
}

#[test]
fn a_mistake_in_a_table_is_named_with_its_line() {
    for (text, error) in [
        ("", "s.csv:1: expected a row that names the inputs"),
        ("1,1\n", "s.csv:1: no column has `a`, `go`; this row should name the inputs"),
        ("\na[0],a[1],a[3],go\n", "s.csv:2: no column has `a[2]`"),
        ("a,go,a[0]\n", "s.csv:1: `a[0]` is in two columns"),
        ("a,go\r\n1,1\r\n\r\n\n16,0\r\n", "s.csv:5: `16` for `a` does not fit in 4 bits"),
        ("a,go\n-9,0", "s.csv:2: `-9` for `a` does not fit"),
        ("a,go\n2'd7,0", "s.csv:2: `2\\'d7` for `a` does not fit in 2 bits"),
        ("a,go\n0010,0\n", "s.csv:2: `0010` for `a` may be binary or decimal"),
        ("a,go\n1.000,0\n", "s.csv:2: `1.000` for `a` is no value"),
        ("a,go\n#N/A,0\n", "s.csv:2: `#N/A` for `a` is no value"),
        ("a,go\n1,\n", "s.csv:2: the cell for `go` is empty"),
        ("a,go\n1,1\n,\n1,1\n", "s.csv:3: a row is empty"),
        ("a,go\n1,5,1\n", "s.csv:2: expected 2 cells, found 3"),
        ("a,go\r1,1\r", "s.csv:1: lines end in CR alone"),
    ] {
        let found = read("s.csv", text.as_bytes(), |it| it);
        assert!(found.starts_with(error), "{text:?}: {found}");
    }
    let slip = read("s.csv", b"og\n1\n", |it| it.partial());
    assert!(slip.starts_with("s.csv:1: there is no input `og`"), "{slip}");
}

#[test]
fn a_blank_line_in_a_single_column_gets_a_warning() {
    let sample = Sample::new(b"aag 1 1 0 1 0\n2\n2\n", "i0\n1\n\n0\n\n");
    let output =
        gatesmith("aig sim --format csv --stimulus", &[&sample.stimulus(), &sample.circuit()]);
    assert!(printed(&output).starts_with(" 1 1 \n 0 0 \n"), "{}", printed(&output));
    assert!(printed(&output).contains("line 3 is blank, and no cycle"));
}

#[test]
fn a_wide_value_keeps_every_bit() {
    let inputs = String::from_iter((1..=100).map(|var| format!("{}\n", 2 * var)));
    let aig = Aig::parse(format!("aag 100 100 0 0 0\n{inputs}").as_bytes()).unwrap();
    let bus = Names::new(&aig).find("inputs").unwrap();
    let number = 0x9_1234_5678_9abc_def0_1357_9bdf_u128;
    let bits = Vec::from_iter((0..100).map(|place| Trit::from(number >> place & 1 == 1)));
    for text in [format!("{number}"), format!("{number:#x}"), format!("-{}", (1 << 100) - number)] {
        assert_eq!(bus.parse(&text).unwrap(), bits, "{text}");
    }
    let cycle = gatesmith::aiger::Cycle { inputs: bits, ..Default::default() };
    assert_eq!(bus.text(&cycle), format!("{number:#x}"));
}

#[test]
fn a_waveform_from_icarus_is_sampled_before_each_rising_edge() {
    let testbench = "module dut(input clk, input [4:1] a, input go); endmodule
        module tb; reg clk = 0, go = 1; reg [0:3] a = 1; dut dut(clk, a, go);
        always #5 clk = !clk;
        initial begin $dumpfile(\"s.vcd\"); $dumpvars;
            @(posedge clk) begin a <= 10; go <= 0; end
            @(posedge clk) a <= 3;
            #7 begin a = 15; go = 1; end
            #6 $finish;
        end endmodule";
    let sample = Sample::new(testbench.as_bytes(), "");
    let folder = sample.file("");
    tool(&folder, "iverilog", ["-o", "tb", "sample.aag"]);
    tool(&folder, "vvp", ["tb"]);
    assert_eq!(read("s.vcd", &std::fs::read(sample.file("s.vcd")).unwrap(), |it| it), CYCLES);
}

#[test]
fn a_waveform_that_could_be_read_in_two_ways_is_not_guessed_at() {
    let scope = |name: &str, a: char| {
        format!("$scope module {name} $end $var wire 4 {a} a[3:0] $end $var wire 1 g go $end\n")
    };
    let head = scope("tb", 'a')
        + &scope("dut", 'b')
        + "$upscope $end $upscope $end $enddefinitions $end\n";
    let text = head + "#0 b1 a b1 b 1g\n#4 b1010 b 0g\n#8 b1111 b 1g";
    let with = |set| read("s.vcd", text.as_bytes(), set);
    fn every_4(reader: StimulusReader) -> StimulusReader {
        reader.period(4.try_into().unwrap())
    }
    assert_eq!(with(|it| every_4(it).scope("tb.dut")), CYCLES);
    assert!(with(|it| it).contains("it has no `clk` or `clock`"));
    assert!(with(|it| it.clock("tick")).contains("it has no clock `tick`"));
    assert!(with(every_4).starts_with("s.vcd:5: the inputs differ in `tb` and `tb.dut`"));
    assert!(
        with(|it| it.scope("dut")).contains("there is no scope `dut`; there are `tb`, `tb.dut`")
    );

    let changed = |old, new| {
        read("s.vcd", text.replace(old, new).as_bytes(), |it| every_4(it).scope("tb.dut"))
    };
    let as_clock = text.replace("g go $end", "g go $end $var wire 1 g clk $end");
    assert!(read("s.vcd", as_clock.as_bytes(), |it| it).contains("reads its clock as an input"));
    assert!(changed("#8", "#3").starts_with("s.vcd:6: the time goes backwards"));
    assert!(changed("#8", "#99999999999").contains("at most 2^30 values"));
    assert!(changed("b1010", "b1q10").starts_with("s.vcd:5: reading VCD"));
    assert!(changed(" go ", " went ").contains("no variable of its name and width has `go`"));
    assert!(changed("b1010", "bz0").contains("x0xx00"));
}

#[test]
fn a_trace_shows_named_signals_buses_and_properties() {
    let sample = Sample::new(CIRCUIT, "010010\nx00100\n");
    let shown = |flags| trace(&sample.circuit(), &sample.stimulus(), flags);
    assert_eq!(shown("--properties"), "0 010010 1000 1 1   \n1 x00100 0x01 0 0   \n");
    let table =
        "cycle  y    went  a[3]  oops\n0      0x1  0     0     1\n1      0b10x0  1     1     0\n";
    assert_eq!(shown("--show y,went,a[3],bad"), table);
    let cycles: serde_json::Value =
        serde_json::from_str(&shown("--buses --properties --json")).unwrap();
    assert_eq!(
        cycles[0],
        json!({"cycle": 0, "a": "0x1", "go": "1", "spare": "0", "y": "0x1", "oops": "1"})
    );
    assert_refused(
        "aig sim --show z --stimulus",
        &[&sample.stimulus(), &sample.circuit()],
        "no signal `z`",
    );

    // Its waveforms are stimuli again, as bits and as buses.
    for flags in ["", "--buses"] {
        let vcd = sample.file("own.vcd");
        trace(&sample.circuit(), &sample.stimulus(), &format!("{flags} --vcd {}", vcd.display()));
        assert_eq!(trace(&sample.circuit(), &vcd, ""), shown(""));
    }
}

#[test]
fn many_stimuli_at_once_give_what_each_gives_alone() {
    for seed in 0..30 {
        let rng = &mut rng(seed);
        let aig = circuit(rng, 60, 8);
        let letters: &[u8] = if seed % 2 == 0 { b"01" } else { b"0101x" };
        let lengths = Vec::from_iter(
            (0..[1, 3, 70, 600][seed as usize % 7 % 4]).map(|_| rng.random_range(0..4)),
        );
        let stimuli =
            Vec::from_iter(lengths.iter().map(|&cycles| stimulus(rng, &aig, cycles, letters)));
        let start = if seed % 3 == 0 { Trit::X } else { Trit::Zero };
        let mut traces = Vec::new();
        Backend::from(Cpu::new())
            .traces(&aig, &stimuli, start, |_, trace| -> gatesmith::Result<()> {
                traces.push(Vec::from_iter(trace.map(Result::unwrap)));
                Ok(())
            })
            .unwrap();
        assert_eq!(
            traces,
            Vec::from_iter(stimuli.iter().map(|it| model(&aig, it, start))),
            "seed {seed}"
        );
    }
}

#[test]
fn the_command_takes_stimuli_of_several_formats_together() {
    let sample = Sample::new(CIRCUIT, CYCLES);
    let table = sample.file("s.csv");
    std::fs::write(&table, "time,a,go\n5,2,0\n").unwrap();
    let paths: [&Path; 3] = [&sample.stimulus(), &table, &sample.circuit()];
    let output = gatesmith("aig sim --stimulus", &paths);
    let alone = |path: &Path| format!("# {}\n{}", path.display(), trace(paths[2], path, ""));
    assert_eq!(String::from_utf8_lossy(&output.stdout), alone(paths[0]) + &alone(paths[1]));
    assert!(
        printed(&output)
            .contains("s.csv: each row is a cycle, and only inputs are read: not `time`")
    );
    let traces = json("aig sim --show y --stimulus", &paths);
    assert_eq!(traces[1], json!({"stimulus": table, "cycles": [{"cycle": 0, "y": "0x2"}]}));
    assert_refused("aig sim --engine native --stimulus", &paths, "one stimulus at a time");
}

#[test]
fn verilog_is_simulated_hunted_and_compared() {
    let lock = Path::new("tests/fixtures/lock.v");
    let sample = Sample::new(b"", "");
    let witness = sample.file("lock.wit");
    let found = failed("aig hunt --module lock --hold clear=0 -o", &[&witness, lock]);
    assert_eq!(found["reached"][0]["name"], "lock.v:18");
    assert!(gatesmith("aig check --module lock", &[lock, &witness]).status.success());

    let keys = Path::new("tests/fixtures/lock.csv");
    let shown = trace(lock, keys, "--module lock --show open,bad");
    assert!(shown.ends_with("4      0     0\n5      1     1\n"), "{shown}");

    let counter = Path::new("tests/fixtures/counter.v");
    let exported = sample.file("counter.aig");
    json("export verilog --module counter -o", &[&exported, counter]);
    assert_eq!(json("aig equiv --module counter", &[&exported, counter])["status"], "equivalent");
    let faster = failed("aig equiv --module counter --parameter STEP=17", &[counter, &exported]);
    assert_eq!(faster["difference"]["output"], "count[4]");
    assert_refused("aig faults --random 9", &[counter], "Verilog needs --module");
    assert_refused("aig stats --module counter", &[&exported], "--module is for Verilog");
}
