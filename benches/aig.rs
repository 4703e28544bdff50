//! The `cpu` engine beside ABC, on four circuits of the corpus.
//!
//! With `-- --plot FILE` it draws the engine's speed against the number of patterns instead.

#[path = "engines/cpu.rs"]
mod clock;
#[allow(dead_code, unused_imports)] // Only a part is used here.
#[path = "../src/plot.rs"]
mod plot;

use std::path::PathBuf;
use std::process::Command;

use gatesmith::aiger::Aig;
use gatesmith::sim::aig::{Cpu, RandomRun, Vectors};
use plot::{Plot, Series};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each circuit, with the 32-bit words at a time that suit ABC best.
const CIRCUITS: [(&str, u64); 4] =
    [("multiplier", 1024), ("hyp", 1024), ("s38417", 64), ("6s286rb30297", 1024)];
const PATTERNS: u64 = 4096;
/// Gates times patterns in a trial: ours, and ABC's.
const WORK: [u64; 2] = [1_500_000_000_000, 60_000_000_000];
/// The contenders take turns, and each keeps its best.
const TRIALS: usize = 3;

fn path(name: &str) -> PathBuf {
    let corpus = std::env::var_os("GATESMITH_CORPUS").unwrap_or("../shared/corpus".into());
    PathBuf::from(corpus).join(format!("aig/{name}.aig"))
}

/// In 10⁹ gates times patterns a second of one core.
fn ours(aig: &Aig, cpu: Cpu, patterns: u64, work: u64) -> Result<f64> {
    let per_cycle = aig.gates().len() as u64 * patterns;
    let cycles = work.div_ceil(per_cycle);
    let run = || Ok(cpu.random(aig, RandomRun::new(cycles, patterns))?);
    // The engine compiles on this thread, and simulates on others.
    let ((_, compiling), seconds) = clock::in_all(|| clock::on_this_thread(run))?;
    Ok((per_cycle * cycles) as f64 / (seconds - compiling) / 1e9)
}

/// The same, from the time that more frames add, so that ABC's start and reading do not count.
fn abc(name: &str, aig: &Aig, words: u64) -> Result<f64> {
    let seconds = |frames: u64| -> Result<f64> {
        let script = match aig.latches() {
            [] => format!("read {name}.aig; sim -n -m -W {words} -F {frames}"),
            _ => format!("&r {name}.aig; &sim -W {words} -F {frames}"),
        };
        let mut command = Command::new("yosys-abc");
        command.args(["-c", &script]).current_dir(path(name).with_file_name(""));
        Ok(clock::in_all(|| Ok(gatesmith_tools::run(&mut command)?))?.1)
    };
    let per_frame = aig.gates().len() as u64 * 32 * words;
    let frames = WORK[1].div_ceil(per_frame).max(6);
    let mut short = f64::MAX;
    let mut long = f64::MAX;
    for _ in 0..2 {
        (short, long) = (short.min(seconds(1)?), long.min(seconds(1 + frames)?));
    }
    Ok((per_frame * frames) as f64 / (long - short) / 1e9)
}

fn compare() -> Result<()> {
    let units = Vectors::available();
    let heads = String::from_iter(units.iter().map(|unit| format!(" {unit} | ratio |")));
    println!("10^9 gates x patterns a second of one core\n");
    println!("| circuit | ABC |{heads} on each of two threads | one pattern |");
    println!("{}|", "|---".repeat(4 + 2 * units.len()));
    let cpu = Cpu::new().threads(1);
    let mut products = vec![1.0; units.len()];
    for (name, words) in CIRCUITS {
        let aig = Aig::read(&path(name))?;
        let mut best = vec![0.0f64; 3 + units.len()];
        for _ in 0..TRIALS {
            let mut rates = vec![
                abc(name, &aig, words)?,
                ours(&aig, cpu.threads(2), PATTERNS, WORK[0])?,
                ours(&aig, cpu, 1, WORK[0] / 500)?,
            ];
            for &unit in &units {
                let work = if unit == Vectors::Portable { WORK[0] / 4 } else { WORK[0] };
                rates.push(ours(&aig, cpu.vectors(unit), PATTERNS, work)?);
            }
            best.iter_mut().zip(rates).for_each(|(best, rate)| *best = best.max(rate));
        }
        let [abc, shared, single, ref rates @ ..] = best[..] else { unreachable!() };
        print!("| {name} | {abc:.0} |");
        for (rate, product) in rates.iter().zip(&mut products) {
            print!(" {rate:.0} | {:.1} |", rate / abc);
            *product *= rate / abc;
        }
        println!(" {shared:.0} | {single:.2} |");
    }
    println!();
    for (unit, product) in units.iter().zip(products) {
        println!("With {unit}, the geometric mean against ABC is {:.1}.", product.powf(0.25));
    }
    Ok(())
}

fn draw(file: &str) -> Result<()> {
    let mut series = Vec::new();
    for (name, _) in CIRCUITS {
        let aig = Aig::read(&path(name))?;
        let point = |patterns: u64| {
            let rate =
                ours(&aig, Cpu::new().threads(1), patterns, 1_500_000_000 * patterns.min(1024))?;
            Ok((patterns as f64, rate))
        };
        let points =
            [1, 8, 32, 128, 512, 1024, 4096].into_iter().map(point).collect::<Result<_>>()?;
        series.push(Series { name: name.to_owned(), points });
    }
    let title = "The cpu engine, on one core";
    let y_label = "10⁹ gates × patterns a second";
    Ok(std::fs::write(file, Plot { title, x_label: "patterns", y_label, series }.svg())?)
}

fn main() -> Result<()> {
    std::env::args()
        .skip_while(|argument| argument != "--plot")
        .nth(1)
        .map_or_else(compare, |file| draw(&file))
}
