//! How soon the simulators start, and how fast they run.
//!
//! Arguments choose among `testbenches`, `scaling` and the names of the workloads.

mod bare;
#[path = "../../tests/common/mod.rs"]
mod common;
mod cpu;
mod designs;
mod race;
mod scaling;
mod testbenches;
mod workloads;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    race::run(workloads::ALL.iter().filter(|workload| is_chosen(workload.name)))?;
    if is_chosen("testbenches") {
        testbenches::run()?;
    }
    if is_chosen("scaling") {
        scaling::run()?;
    }
    Ok(())
}
