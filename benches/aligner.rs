//! The aligner's area on a 7-series part, as Yosys estimates it, and its Fmax on Lattice parts.

use std::process::Command;

use serde_json::Value;

const PAPERS: &str = "--pes 256 --max-query 256 --max-target 65536 --two-bit --word-bits 512";
const AFFINE: &str = "--mismatch -3 --gap-open 5 --gap-extend 2";

fn synth(flags: &str) -> Value {
    let folder = tempfile::tempdir().expect("a folder to work in");
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatesmith"));
    command
        .args(["--json", "synth", "aligner"])
        .args(flags.split_whitespace())
        .arg("-o")
        .arg(folder.path());
    let output = command.output().expect("gatesmith runs");
    let report = serde_json::from_slice(&output.stdout);
    report.unwrap_or_else(|_| panic!("{flags}: {}", String::from_utf8_lossy(&output.stderr)))
}

fn main() {
    println!("| one PE | LUTs | flip-flops |\n|---|---|---|");
    for flags in ["", AFFINE, "--runtime-scores --score-bits 16"] {
        let [small, large] =
            [16, 32].map(|pes| synth(&format!("--board vc707 --pes {pes} {flags}")));
        let each = |key| (large[key].as_f64().unwrap() - small[key].as_f64().unwrap()) / 16.0;
        println!("| `{flags}` | {:.0} | {:.0} |", each("logic"), each("registers"));
    }
    println!("\n| the whole | LUTs | flip-flops | block RAMs | Fmax, MHz |\n|---|---|---|---|---|");
    for flags in [
        format!("--board arty-a7-35 {PAPERS}"),
        format!(
            "--board benches/hx8k.toml --clock-mhz 60 --pes 16 --max-query 256 --max-target 1024 {AFFINE}"
        ),
        "--board ulx3s-85f --shell --pes 64".to_owned(),
        format!("--board vc707 --arrays 1 --pes 256 --two-bit --no-directions {AFFINE}"),
    ] {
        let report = synth(&flags);
        let figures =
            ["logic", "registers", "ram_blocks", "fmax_mhz"].map(|key| report[key].to_string());
        println!("| `{flags}` | {} |", figures.join(" | "));
    }
}
