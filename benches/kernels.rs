//! The delays that kernels are scheduled by, the clock and the area that they reach, and what
//! their compute units pay for sharing.
//!
//! All of it takes about an hour. An argument keeps the rows that contain it, such as `delays`,
//! `clock saxpy`, `soc`, `area` or `units`.

#[path = "../tests/common/mod.rs"]
mod common;

use common::{Aby, aby, adhoc};
use gatesmith::prelude::*;
use gatesmith::synth::{Board, Flow};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A board of each family that can be routed, and the widest factors of a multiplier there.
const BOARDS: [(&str, u32); 4] =
    [("ulx3s-85f", 18), ("benches/hx8k.toml", 8), ("icebreaker", 16), ("tang-nano-9k", 18)];

/// Each kernel, with the MHz that it reached before kernels were scheduled to a clock.
const KERNELS: [(&str, &str); 5] =
    [("saxpy", "34"), ("spmv", "-"), ("hotspot", "-"), ("histogram", "-"), ("matmul", "-")];

const LOCKS: [&str; 5] = ["SPIN", "BACKOFF", "TICKET_BACKOFF", "TICKET_SLEEP", "QUEUE"];
/// How often each group takes the lock, and how many accesses each makes in the memory benchmarks.
const ROUNDS: u32 = 100;
const ACCESSES: u32 = 1024;

fn leading_zeros(value: Sig) -> Sig {
    if value.width() == 1 {
        return lit(0, 0);
    }
    let upper = value.bits(value.width() / 2..);
    let lower = value.truncate(value.width() / 2);
    cat([upper.eq(0), upper.eq(0).mux(leading_zeros(lower), leading_zeros(upper))])
}

fn read_ram(m: &Module, address: Sig, data: Sig) -> Sig {
    let ram = m.memory(data, 512);
    m.when(address.msb(), || ram.write(address.bits(9..18), data));
    ram.read_sync_when(!address.msb(), address.truncate(9), Collision::Never)
}

/// The nanoseconds from register to register through `logic`, whose operands have this width.
fn route(board: &Board, width: u32, logic: fn(&Module, Sig, Sig) -> Sig) -> Result<f64> {
    let design = adhoc(aby(width, width, 64), |m, io: Aby| {
        let (a, b) = m.delay((io.a, io.b));
        io.y.drive(m.delay(logic(m, a, b)).extend(64));
    });
    let folder = tempfile::tempdir()?;
    let project = Project::new(&elaborate(&design)?).board(board.clone()).clock_mhz(500.0);
    let report = project.synthesize(folder.path(), Flow::Open)?;
    Ok(report.critical_path.ok_or("it has no path")?.delay_ns)
}

fn delays(name: &str, factor_bits: u32) -> Result<String> {
    let board = Board::find(name)?;
    // Half of the shortest path is taken for its wire, which counts towards each operation.
    let register = route(&board, 1, |_, a, _| a)? / 2.0;
    let beyond = |width, logic| route(&board, width, logic).map(|delay| delay - register);
    let add = beyond(32, |_, a, b| a + b)?;
    let figures = [
        ("register", register),
        ("select", beyond(32, |_, a, b| (a.msb() ^ b.msb()).mux(a, b))?),
        ("add", add),
        ("wider", beyond(64, |_, a, b| a + b)? - add),
        ("equal", beyond(32, |_, a, b| a.eq(b))?),
        ("shift", beyond(32, |_, a, b| a >> b.truncate(5))?),
        ("leading_zeros", beyond(32, |_, a, _| leading_zeros(a))?),
        ("multiply", beyond(factor_bits, |_, a, b| a.widening_mul(b))?),
        ("ram", beyond(32, read_ram)?),
    ];
    let figures = figures.map(|(operation, delay)| format!("{operation} {delay:.1}"));
    Ok(format!("{}, ns: {}", board.family(), figures.join(", ")))
}

/// The report of a command that builds, whether or not it meets its clock.
fn build(arguments: &str) -> Result<Value> {
    let folder = tempfile::tempdir()?;
    let output = common::gatesmith(&format!("{arguments} --json -o"), &[folder.path()]);
    serde_json::from_slice(&output.stdout).map_err(|_| common::printed(&output).into())
}

fn describe(report: &Value) -> String {
    let Value::Object(path) = &report["critical_path"] else {
        return format!("{} LUTs, {} flip-flops", report["logic"], report["registers"]);
    };
    format!(
        "{} MHz, {} LUTs, {} flip-flops, longest from {} to {}",
        report["fmax_mhz"], report["logic"], report["registers"], path["from"], path["to"]
    )
}

/// The flags for a group of one work-item on each unit.
fn on_units(kernel: &str, macros: &str, units: u32) -> String {
    let macros: String = macros.split(' ').map(|name| format!(" -D {name}")).collect();
    format!("examples/kernels/{kernel}.cl{macros} --units {units} --local 1 --bus-bits 64")
}

fn acquisitions(lock: &str, units: u32) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let counter = folder.path().join("counter.txt");
    let run = format!(
        "dae run {} --global {units} --arg words=zeros:32 --arg counter=0 --arg rounds={ROUNDS} --dump",
        on_units("mutex", lock, units)
    );
    let report = common::json(&run, &[format!("counter={}", counter.display()).as_ref()]);
    let count = units * ROUNDS;
    assert_eq!(std::fs::read_to_string(counter)?.trim(), count.to_string());
    let cycles = report["cycles"].as_f64().ok_or("it has no cycles")?;
    Ok(format!("{:.2} acquisitions in 1,000 cycles", 1000.0 * f64::from(count) / cycles))
}

fn accesses(kind: &str) -> Result<String> {
    let arguments = format!("--arg words=zeros:128 --arg sums=zeros:8 --arg accesses={ACCESSES}");
    let run = format!("dae run {} --global 8 {arguments}", on_units("membench", kind, 8));
    Ok(format!("{} cycles", common::json(&run, &[])["cycles"]))
}

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let show = |row: String, measure: &dyn Fn() -> Result<String>| -> Result<()> {
        if row.contains(&filter) {
            println!("{row}: {}", measure()?);
        }
        Ok(())
    };
    for (board, factor_bits) in BOARDS {
        show(format!("delays {board}"), &|| delays(board, factor_bits))?;
    }
    let vadd = "synth dae examples/kernels/vadd.c --no-testbench --bus-bits 32 --board arty-a7-35";
    show("area vadd (2167 LUTs before)".into(), &|| Ok(describe(&build(vadd)?)))?;
    for lock in LOCKS {
        for units in [2, 8] {
            show(format!("units {units} under {lock}"), &|| acquisitions(lock, units))?;
        }
        let synth =
            format!("synth dae {} --no-testbench --board vc707", on_units("mutex", lock, 2));
        show(format!("area of 2 under {lock}"), &|| Ok(describe(&build(&synth)?)))?;
    }
    for bits in 0..8 {
        let kinds = [["PLAIN", "ATOMIC"], ["SPREAD", "CONTENDED"], ["READ", "WRITE"]];
        let kind = [0, 1, 2].map(|at| kinds[at][bits >> (2 - at) & 1]).join(" ");
        show(format!("units 8 of {kind}"), &|| accesses(&kind))?;
    }
    for (kernel, before) in KERNELS {
        let design = format!("dae examples/kernels/{kernel}.cl --board ulx3s-85f --bus-bits 64");
        let alone = format!("synth {design} --no-testbench --clock-mhz 75");
        show(format!("clock {kernel} ({before} MHz before)"), &|| Ok(describe(&build(&alone)?)))?;
        let in_soc = format!("soc {design} --clock-mhz 50 --build");
        show(format!("soc {kernel}"), &|| Ok(describe(&build(&in_soc)?)))?;
    }
    Ok(())
}
