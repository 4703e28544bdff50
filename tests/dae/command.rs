//! `gatesmith dae`, as users call it.

use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};

use crate::common::{attempt, printed};
use crate::support::{example, file_of, list};

/// Runs in `folder`. A word such as `:saxpy.cl` stands for an example.
fn dae(folder: &Path, arguments: &str) -> Output {
    let word = |word: &str| word.strip_prefix(':').map_or(word.into(), example);
    attempt(folder, env!("CARGO_BIN_EXE_gatesmith"), arguments.split_whitespace().map(word))
}

fn report(folder: &Path, arguments: &str) -> Value {
    let output = dae(folder, &format!("--json dae {arguments}"));
    assert!(output.status.success(), "{arguments}: {}", printed(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

const GATHER: &str = ":gather.cl --engine native --global 3 --arg x=0.1,-2,3e9 --arg y=zeros:3";

#[test]
fn analyze_gives_the_promised_keys_and_takes_macros_and_headers() {
    let source = "#include \"step.h\"\nvoid other(void) {}\n\
                  void scale(int n, float *a, int *b) { for (int i = 0; i < n; i++) a[STEP * i] = a[b[i]]; }";
    let (folder, _) = file_of("k.c", source);
    let (headers, _) = file_of("step.h", "#define STEP (2 * HALF)");
    let command = format!("analyze k.c --kernel scale -D HALF=4 -I {}", headers.path().display());
    let accesses = &report(folder.path(), &command)["accesses"];
    let keys = ["buffer", "kind", "decouplable", "stride", "class", "safe_depth", "depth"];
    let row = |index: usize| json!(keys.map(|key| &accesses[index][key]));
    assert_eq!(row(0), json!(["b", "load", true, 1, "short", 4, 4]));
    assert_eq!(row(1), json!(["a", "load", false, null, "variable", 64, 64]));
    assert_eq!(row(2), json!(["a", "store", true, 8, "long", 4, 4]));
    assert_eq!(report(folder.path(), &format!("{command} --stall 40"))["accesses"][1]["depth"], 4);
}

#[test]
fn run_takes_files_and_every_kind_of_depth_and_dumps_its_buffers() {
    let (folder, _) = file_of("idx.csv", "\u{feff}2,0\r\n\r\n1");
    for (depth, depths) in [
        ("coupled", [1; 3]),
        ("5", [5; 3]),
        ("1,2,3", [1, 2, 3]),
        ("heuristic", [4; 3]),
        ("tuned", [1, 4, 1]),
    ] {
        let command = format!("run {GATHER} --arg idx=@idx.csv --depth {depth} --dump y=y.txt");
        let report = report(folder.path(), &command);
        assert!(
            report["cycles"].as_u64() > Some(60) && report["stall_percent"].as_f64() > Some(40.0),
            "{report}"
        );
        assert_eq!(report["depths"], json!(depths));
        assert_eq!(
            std::fs::read_to_string(folder.path().join("y.txt")).unwrap(),
            "3000000000.0\n0.1\n-2.0\n"
        );
    }
    let chase =
        "run :chase.c --engine native --arg head=1 --arg links=-1,-300,0,7 --dump links=links.bin";
    assert_eq!(report(folder.path(), chase)["result"], -293);
    assert_eq!(
        std::fs::read(folder.path().join("links.bin")).unwrap()[8..],
        [0, 0, 0, 0, 7, 0, 0, 0]
    );
}

#[test]
fn a_bool_is_true_unless_zero_and_a_bit_field_holds_only_what_fits() {
    let source = "struct s { unsigned a : 3; int b : 7; };\n\
                  int sum(_Bool both, struct s *p) { return both ? p->a + p->b : p->a; }";
    let (folder, _) = file_of("k.c", source);
    let command = |more: &str| format!("run k.c --engine native {more}");
    assert_eq!(report(folder.path(), &command("--arg both=2 --arg p=7,-64"))["result"], -57);
    assert_eq!(report(folder.path(), &command("--arg both=0 --arg p=7,-64"))["result"], 7);
    let output = dae(folder.path(), &format!("dae {}", command("--arg both=1 --arg p=7,64")));
    assert!(printed(&output).contains("64 does not fit a bit-field of 7 bits"));
}

#[test]
fn run_gives_what_the_source_means_and_warns_of_what_it_passes_over() {
    let strict = "#pragma STDC FENV_ACCESS ON\n#pragma sharpen
        void k(float *y) { for (int i = 0; i < 4; i++) y[i] = 3 * y[i] - 1; }";
    let own = "__attribute__((noinline)) int prefetch(int *p) { return *p * *p; }
        static void k(int *y) { for (int i = 0; i < 4; i++) y[i] = prefetch(y + i); }";
    let groups = "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void k(global int *y) {
        y[get_global_id(0)] = 10 * get_group_id(0) + get_local_id(0);
    }";
    let overflows =
        "void k(unsigned *y) { for (int i = 0; i < 4; i++) y[i] = 1u << 31 > -1u / y[i]; }";
    for (file, source, flags, expected) in [
        ("k.c", strict, "", "2.0 5.0 8.0 11.0"),
        ("k.c", own, "", "1 4 9 16"),
        ("k.cl", groups, "--global 4", "0 1 10 11"),
        ("k.c", overflows, "", "0 1 1 1"),
    ] {
        let (folder, _) = file_of(file, source);
        let usual = "--kernel k --engine native --arg y=1,2,3,4 --dump y=y.txt";
        let output = dae(folder.path(), &format!("dae run {file} {usual} {flags}"));
        assert!(output.status.success(), "{}", printed(&output));
        assert_eq!(printed(&output).contains("`#pragma sharpen` is ignored"), source == strict);
        let found = std::fs::read_to_string(folder.path().join("y.txt")).unwrap();
        assert_eq!(list(found.lines()), expected);
    }
}

#[test]
fn sim_says_so_if_it_could_not_run_the_kernel() {
    let source = "__kernel void k(__global int *a) { a[get_global_id(0) - 1] = 0; }";
    let (folder, _) = file_of("k.cl", source);
    let output = dae(folder.path(), "--json sim dae k.cl --engine native");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["warnings"][0].as_str().unwrap().contains("only its registers"), "{report}");
}

#[test]
fn tune_reports_each_choice_and_plots_them() {
    let folder = tempfile::tempdir().unwrap();
    let report = report(folder.path(), &format!("tune {GATHER} --arg idx=2,0,1 -o out"));
    let figure = |choice: &str, key: &str| report[choice][key].as_f64().unwrap();
    let speedup = figure("coupled", "cycles") / figure("tuned", "cycles");
    assert!(speedup > 1.2 && (figure("tuned", "speedup") - speedup).abs() < 1e-3);
    assert!(
        (figure("default", "efficiency") * figure("default", "memory_percent")
            / figure("default", "speedup")
            - 1.0)
            .abs()
            < 0.01
    );
    assert!((figure("coupled", "degradation_percent") - 100.0 * (1.0 - 1.0 / speedup)).abs() < 1.0);
    assert_eq!(report["sweep"].as_array().unwrap().len(), 7);
    let read = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read("tune.json")).unwrap(), report);
    assert!(
        ["speedup.svg", "stalls.svg", "storage.svg"]
            .iter()
            .all(|name| read(name).contains("<circle"))
    );
}

#[test]
fn tune_ranks_lanes_units_and_clocks_by_time() {
    let folder = tempfile::tempdir().unwrap();
    let tune = "tune :saxpy.cl --engine native --memory fixed:2 --global 256 --bus-bits 256 --arg a=2 \
                --arg x=zeros:256 --arg z=zeros:256 --arg y=zeros:256 --set lanes=1,3,2";
    let report = report(folder.path(), &format!("{tune} --set clock-mhz=20,200"));
    let points = report["points"].as_array().unwrap();
    let rows: Vec<_> = points.iter().map(|it| json!([it["lanes"], it["clock_mhz"]])).collect();
    assert_eq!(json!(rows[..4]), json!([[2, 200.0], [1, 200.0], [2, 20.0], [1, 20.0]]));
    assert!(points[0]["cycles"].as_u64() > points[2]["cycles"].as_u64());
    assert!(points[5]["error"].as_str().unwrap().contains("power of two"));
    assert_eq!(report["default"]["cycles"], points[0]["cycles"]);
    for (more, cause) in [("", "needs a --board"), ("--set depth=1", "only lanes, units")] {
        assert!(printed(&dae(folder.path(), &format!("dae {tune} {more}"))).contains(cause));
    }
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let (folder, _) = file_of("bad.cl", "__kernel void k(__global int *a) {\n a[0] = missing;\n}");
    let prints = "__kernel void k(__global int *a) {\n printf(\"%d\", *a);\n}";
    std::fs::write(folder.path().join("prints.cl"), prints).unwrap();
    let spins = "void wait(volatile int *flag) {\n while (!flag[0]);\n flag[1] = 1;\n}\n\
                 void halt(int *a) {\n if (a[0] < 0)\n for (;;);\n a[1] = 1;\n}";
    std::fs::write(folder.path().join("spins.c"), spins).unwrap();
    let gather = |more: &str| format!("dae run {GATHER} {more}");
    for (arguments, cause) in [
        ("dae analyze missing.cl".to_owned(), "missing.cl"),
        ("dae analyze bad.cl".to_owned(), "bad.cl:2"),
        ("dae analyze :saxpy.cl --kernel other".to_owned(), "it has saxpy"),
        ("dae analyze :saxpy.cl --stall 101".to_owned(), "0 to 100"),
        ("dae run prints.cl".to_owned(), "prints.cl:2: a call of `printf`"),
        ("emit dae prints.cl".to_owned(), "prints.cl:2: a call of `printf`"),
        ("emit dae spins.c --kernel wait".to_owned(), "spins.c:2: a loop that cannot end"),
        ("emit dae spins.c --kernel halt".to_owned(), "spins.c:7: a loop that cannot end"),
        ("dae run prints.cl --dump a=prints.cl".to_owned(), "prints.cl is named twice"),
        (gather("--arg idx=0,1,2 --dump x=y.txt --dump y=./y.txt"), "y.txt is named twice"),
        ("emit dae --depth tuned".to_owned(), "dae tune"),
        (gather(""), "`idx` needs a value"),
        (gather("--arg idx=0,1,2 --depth 0"), "1 to 4096"),
        (gather("--arg idx=0,1,2 --depth 4,4"), "2 depths do not suit 3"),
        (gather("--arg idx=0,1,2 --global 2"), "dimension 1"),
        (gather("--arg idx=0,1,3 --dump y=y.txt"), "gather.cl:5: a load from `x` is outside"),
        (gather("--arg idx=0,-1,2"), "a load from `x` is outside"),
        (gather("--arg idx=0,1,2").replace("zeros:3", "zeros:2"), "a store to `y` is outside"),
        (gather("--arg idx=0,1,2").replace("--global 3", ""), "give --global N"),
        ("dae run :chase.c --arg head=0 --arg links=0,1,2".to_owned(), "structs of 2 numbers"),
        (
            "dae run :chase.c --arg head=0 --arg links=0,1 --engine native --max-cycles 500"
                .to_owned(),
            "still running",
        ),
    ] {
        let output = dae(folder.path(), &arguments);
        assert_eq!(output.status.code(), Some(2), "{arguments}: {}", printed(&output));
        assert!(
            output.stdout.is_empty() && printed(&output).contains(cause),
            "{arguments}: {}",
            printed(&output)
        );
    }
    assert!(!folder.path().join("y.txt").exists());
}
