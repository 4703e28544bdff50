//! The same C loops on the `alu` fabric, as `dae` hardware and on a VexRiscv: cycles, LUTs, routed
//! clock and the time from source to result. Every run must give what `cc -fwrapv` gives.
//!
//! Arguments choose among `fabric`, `dae` and `processor`, and among the examples. `dae` places and
//! routes each example, which takes minutes; `unrouted` leaves out every route.

#[path = "../../tests/common/mod.rs"]
mod common;
mod dae;
mod examples;
mod fabric;
mod measure;
mod processor;

use std::path::Path;

use examples::{Example, Outputs};
use measure::Route;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const CONTENDERS: [&str; 3] = ["fabric", "dae", "processor"];
const UNROUTED: &str = "unrouted";

/// What a contender made of an example.
struct Run {
    outputs: Outputs,
    cycles: u64,
    /// The wall time from the source to something that a board can run.
    build_seconds: Option<f64>,
    route: Option<Route>,
}

trait Contender {
    /// Builds and simulates an example, in an empty folder.
    fn run(&self, example: &Example, folder: &Path) -> Result<Run>;
}

fn contender(name: &str, is_routed: bool) -> Result<Box<dyn Contender>> {
    Ok(match name {
        "fabric" => Box::new(fabric::Fabric::new(is_routed)?),
        "dae" => Box::new(dae::Dae { is_routed }),
        _ => Box::new(processor::VexRiscv::new(is_routed)?),
    })
}

fn duration(seconds: f64) -> String {
    match seconds < 1.0 {
        true => format!("{:.1} ms", seconds * 1e3),
        false => format!("{seconds:.1} s"),
    }
}

/// A run's four cells of the table.
fn cells(run: &Run) -> String {
    let cycles = run.cycles;
    match (run.build_seconds, run.route) {
        (Some(build_seconds), Some(Route { luts, mhz })) => {
            let time = duration(build_seconds + cycles as f64 / (mhz * 1e6));
            format!("{cycles} | {luts} | {mhz:.1} | {time}")
        }
        (Some(build_seconds), None) => {
            format!("{cycles} | - | - | {} and the run", duration(build_seconds))
        }
        (None, _) => format!("{cycles} | - | - | -"),
    }
}

fn row(example: &Example, contenders: &[(&str, Box<dyn Contender>)]) -> Result<String> {
    let expected = example.run_on_host()?;
    let mut row = format!("| `{}` |", example.name);
    for (name, contender) in contenders {
        let folder = tempfile::tempdir()?;
        let blame = |error| format!("{} on {name}: {error}", example.name);
        let run = contender.run(example, folder.path()).map_err(blame)?;
        run.outputs.check(&expected).map_err(blame)?;
        row += &format!(" {} |", cells(&run));
    }
    Ok(row)
}

/// The names that are among the words, in the words' order, or else all of them.
fn chosen<'a>(names: &[&'a str], words: &'a [String]) -> Vec<&'a str> {
    let named = Vec::from_iter(words.iter().map(String::as_str).filter(|it| names.contains(it)));
    if named.is_empty() { names.to_vec() } else { named }
}

fn main() -> Result {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let examples = examples::all()?;
    let example_names = Vec::from_iter(examples.keys().copied());
    let known = [&CONTENDERS[..], &[UNROUTED], &example_names].concat();
    if let Some(word) = words.iter().find(|word| !known.contains(&word.as_str())) {
        return Err(format!("`{word}` is none of {}", known.join(", ")).into());
    }
    let is_routed = !words.iter().any(|word| word == UNROUTED);

    let mut contenders = Vec::new();
    let mut heading = "| loop |".to_owned();
    for name in chosen(&CONTENDERS, &words) {
        contenders.push((name, contender(name, is_routed)?));
        heading += &format!(" {name}: cycles | LUTs | MHz | source to result |");
    }
    println!("{heading}\n|---|{}", "---|".repeat(4 * contenders.len()));
    for name in chosen(&example_names, &words) {
        println!("{}", row(&examples[name], &contenders)?);
    }
    Ok(())
}
