//! Each family in a LiteX SoC: its area and clocks, and then the rate that each link allows it.
//!
//! The builds take about two hours, so their reports are kept under `target/tmp/soc`; delete that to
//! build again. An argument keeps the rows that contain it.

#[path = "../../tests/common/mod.rs"]
mod common;
mod jobs;
mod rates;

use std::path::Path;

use serde_json::Value;

/// A name, and the arguments of `gatesmith soc`.
const BUILDS: [(&str, &str); 8] = [
    ("aligner", "aligner --pes 128 --board ulx3s-85f --clock-mhz 50"),
    ("mapper", "mapper --board ulx3s-85f --clock-mhz 50"),
    (
        "largest",
        "aligner --arrays 1 --pes 288 --no-directions --two-bit --mismatch -3 --gap-open 7 \
         --gap-extend 2 --board ulx3s-85f --clock-mhz 50",
    ),
    ("kernel", "dae examples/kernels/bfs.cl --board ulx3s-85f --bus-bits 32"),
    (
        "ethernet",
        "aligner --pes 16 --board litex:colorlight_i5 --link ethernet --soc-mhz 50 --bus-bits 32",
    ),
    ("aig", "aig --style processor --rows 2048 --board ulx3s-85f"),
    ("locks", "lock-bank --board ulx3s-85f --bus-bits 32"),
    (
        "alu",
        "alu --space 40 --lanes 4 --memory-words 8192 --board ulx3s-85f --clock-mhz 60 --bus-bits 32",
    ),
];

fn build(name: &str, arguments: &str) -> Value {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("soc").join(name);
    let kept = folder.join("report.json");
    if !kept.exists() {
        let report = common::json(&format!("soc {arguments} --build -o"), &[&folder]);
        std::fs::write(&kept, report.to_string()).expect("the folder is there");
    }
    serde_json::from_slice(&std::fs::read(kept).expect("it is there")).expect("it is JSON")
}

fn main() -> gatesmith::Result<()> {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let mut clocks = Vec::new();
    println!(
        "| `gatesmith soc` | LUTs | flip-flops | RAM blocks | MHz needed, and reached |\n|---|---|---|---|---|"
    );
    for (name, arguments) in BUILDS.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let report = build(name, arguments);
        let area = ["logic", "registers", "ram_blocks"].map(|key| report[key].to_string());
        let timed = report["clocks"].as_array().into_iter().flatten();
        let timed = timed.map(|clock| format!("{}, {}", clock["target_mhz"], clock["fmax_mhz"]));
        println!("| `{arguments}` | {} | {} |", area.join(" | "), Vec::from_iter(timed).join("; "));
        clocks.push((name, report["clock_mhz"].as_f64().expect("it has a clock")));
    }

    let links = rates::links()?;
    println!();
    links.iter().for_each(|link| println!("{link:?}"));
    println!(
        "\n| job | cycles | words in, out; trips | the design | {} |",
        links.map(|link| link.name).join(" | ")
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (name, mhz) in clocks {
        if let Some(job) = jobs::run(name, mhz)? {
            println!("{}", rates::row(&job, mhz, &links));
        }
    }
    Ok(())
}
