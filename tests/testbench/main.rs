//! Testbenches: processes, typed payloads, names in waveforms, and the one that is emitted.

#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod emitted;
mod failures;
mod i2c;
mod payloads;
mod timing;
mod turns;
mod uart;
mod waves;

use common::{Aby, Emitted, aby, adhoc, assert_passes};
use gatesmith::prelude::*;

type Outcome<T = ()> = Result<T, SimError>;

/// `y` is `a` a cycle ago, plus `b` now.
fn delayed_sum() -> Circuit<Aby> {
    elaborate(&adhoc(aby(8, 8, 8), |m, io: Aby| io.y.drive(m.delay(io.a) + io.b))).unwrap()
}

fn native<Io>(circuit: &Circuit<Io>) -> Sim {
    Sim::new(circuit, Engine::Native).unwrap()
}

/// Runs a design's test on every engine, and gives the waveform, which must be one and the same.
fn wave_on_every_engine<D: Tested>(design: &D) -> String {
    let circuit = elaborate(design).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wave.vcd");
    let mut waves = Vec::new();
    for &engine in Engine::ALL {
        let mut sim = SimOptions::new(engine).quick_build().vcd(&path).start(&circuit).unwrap();
        design.test(&mut sim, circuit.io()).and(sim.finish()).unwrap();
        waves.push(std::fs::read_to_string(&path).unwrap());
        assert!(waves.last() == waves.first(), "{engine} differs");
    }
    waves.remove(0)
}

/// Its standalone testbench passes, and fails once `right` is `wrong` in the Verilog.
fn assert_replays(design: &impl Tested, right: &str, wrong: &str) {
    let folder = tempfile::tempdir().unwrap();
    Project::tested(design).unwrap().emit(&folder).unwrap();
    let emitted = Emitted::at(folder.path());
    assert_passes(emitted.run_in_icarus());
    emitted.plant(right, wrong);
    assert!(!emitted.run_in_icarus().status.success());
}

/// The values that a variable of a VCD takes, each with its time in picoseconds.
fn trace(wave: &str, path: &str) -> Vec<(u64, String)> {
    let mut parser = vcd::Parser::new(wave.as_bytes());
    let header = parser.parse_header().unwrap();
    let variable = header.find_var(&path.split('.').collect::<Vec<_>>());
    let wanted = variable.unwrap_or_else(|| panic!("no {path}")).code;
    let (tick, _) = header.timescale.unwrap();
    let mut now = 0;
    let mut changes: Vec<(u64, String)> = Vec::new();
    for command in parser.map(Result::unwrap) {
        let value = match command {
            vcd::Command::Timestamp(time) => {
                assert!(time * u64::from(tick) >= now);
                now = time * u64::from(tick);
                continue;
            }
            vcd::Command::ChangeScalar(code, value) if code == wanted => value.to_string(),
            vcd::Command::ChangeVector(code, value) if code == wanted => value.to_string(),
            vcd::Command::ChangeString(code, value) if code == wanted => value,
            _ => continue,
        };
        changes.pop_if(|(time, _)| *time == now);
        changes.push((now, value));
    }
    changes
}
