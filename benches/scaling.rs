//! How the time and memory of `emit` grow with each design's size. It needs GNU time and clang.
//!
//! An argument keeps the rows that contain it.

#[path = "../tests/common/mod.rs"]
mod common;
mod cost;

use std::fs;
use std::path::Path;

use cost::{Cost, cost};

const RUNS: usize = 5;

/// Arguments with `N` for the size, and two sizes. The larger is near the design's limit.
const DESIGNS: &[(&str, u32, u32)] = &[
    ("fifo --width N", 6400, 64_000),
    ("fifo --depth N", 10_000, 100_000),
    ("async-fifo --width N", 6400, 64_000),
    ("async-fifo --depth N", 10_000, 100_000),
    ("skid-buffer --width N", 6400, 64_000),
    ("width-converter --from 1 --to N", 6400, 64_000),
    ("width-converter --from N --to 1", 6400, 64_000),
    ("width-converter --packets --to N", 6400, 64_000),
    ("arbiter --clients N", 400, 4000),
    ("uart --depth N", 6400, 64_000),
    ("spi --khz N", 100, 1000),
    ("i2c --khz N", 100, 1000),
    ("interconnect --clients N", 100, 1000),
    ("atomics --slots N", 16, 256),
    ("axi-manager --in-flight N", 64, 1024),
    ("mutex --kind spin --clients N", 25, 250),
    ("mutex --kind backoff --clients N", 25, 250),
    ("mutex --kind ticket-backoff --clients N", 25, 250),
    ("mutex --kind ticket-sleep --clients N", 25, 250),
    ("mutex --kind ticket-sleep --clients N", 32, 256),
    ("mutex --kind queue --clients N", 25, 250),
    ("semaphore --kind memory --clients N", 25, 250),
    ("semaphore --kind on-chip --clients N", 25, 250),
    ("barrier --kind memory --clients N", 25, 250),
    ("barrier --kind on-chip --clients N", 25, 250),
    ("lock-bank --locks N", 25, 250),
    ("lock-bank --owners N", 3, 30),
    ("membench --groups N", 25, 250),
    ("membench --atomic --contended --groups N", 25, 250),
    ("aligner --pes N", 409, 4096),
    ("mapper --pes 16 --arrays N", 3, 30),
    ("aig gates-N.aag", 20_000, 200_000),
    ("aig gates-N.aag --style pipelined", 20_000, 200_000),
    ("aig gates-N.aag --style processor", 20_000, 200_000),
    ("aig --style processor --clusters N", 25, 250),
    ("alu --space N", 100, 1000),
    ("rust-hdl pwm --period N", 1000, 10_000),
    ("dae operators-N.cl", 300, 3000),
    ("dae loads-N.cl", 12, 120),
];

/// A circuit of `count` gates, 100 to a level.
fn gates(count: u32) -> String {
    let mut text = format!("aag {} 100 0 100 {count}\n", 100 + count);
    let inputs_then_outputs = (1..=100).chain(count + 1..=count + 100);
    text.extend(inputs_then_outputs.map(|variable| format!("{}\n", 2 * variable)));
    for gate in 0..count {
        let above = |column: u32| 2 * (1 + gate / 100 * 100 + column % 100);
        text += &format!("{} {} {}\n", 2 * (101 + gate), above(gate), above(gate + 7) + 1);
    }
    text
}

/// A kernel in which `steps` make `v` from `x`.
fn kernel(steps: impl Iterator<Item = String>) -> String {
    format!(
        "kernel void k(global const uint *x, global uint *y) {{
            int i = get_global_id(0); uint v = x[i]; {} y[i] = v;
        }}",
        steps.collect::<String>()
    )
}

fn write_input(folder: &Path, name: &str, size: u32) {
    let text = match name.split_once('-') {
        Some(("gates", _)) => gates(size),
        Some(("operators", _)) => kernel((0..size / 3).map(|n| format!("v = (v >> 3 ^ v) + {n};"))),
        Some(("loads", _)) => kernel((1..size).map(|n| format!("v += x[i + {}];", 17 * n))),
        _ => return,
    };
    fs::write(folder.join(name), text).unwrap();
}

fn emit(pattern: &str, size: u32) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    let arguments = pattern.replace('N', &size.to_string());
    let mut command = vec![env!("CARGO_BIN_EXE_emit")];
    command.extend(arguments.split(' '));
    write_input(folder.path(), command[2], size);
    cost(folder.path(), &command, RUNS)
}

fn main() {
    let wanted = std::env::args().skip(1).find(|it| it != "--bench").unwrap_or_default();
    println!("| `emit` | N | seconds | ratio | peak MB | ratio |\n|---|---|---|---|---|---|");
    for &(pattern, few, many) in DESIGNS.iter().filter(|(pattern, ..)| pattern.contains(&wanted)) {
        let [small, large] = [few, many].map(|size| emit(pattern, size));
        println!(
            "| `{pattern}` | {few}; {many} | {:.3}; {:.2} | {:.1} | {:.0}; {:.0} | {:.1} |",
            small.seconds,
            large.seconds,
            large.seconds / small.seconds,
            small.peak_megabytes,
            large.peak_megabytes,
            large.peak_megabytes / small.peak_megabytes,
        );
    }
}
