//! Verilator at its fastest, with nothing of gatesmith around the model.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use gatesmith::dsl::netlist::{Direction, Port, Role};
use gatesmith::prelude::*;

use crate::common::tool;
use crate::workloads::Opening;
use crate::{Result, cpu};

const VERILATOR: &str = "--cc --exe bare.cpp -O3 --x-assign fast --x-initial fast --no-timing \
    -Wno-fatal -Wno-lint -Wno-style --prefix Vmodel --Mdir . --top-module";
const MAKE: [&str; 5] =
    ["-s", "-fVmodel.mk", "OBJCACHE=", "OPT_FAST=-O3 -march=native", "OPT_GLOBAL=-O3"];
/// The run-time library, which an edit does not change.
const LIBRARY: [&str; 2] = ["verilated.o", "verilated_threads.o"];

/// The ports that go one way, but for the clock.
pub(crate) fn ports(circuit: &Circuit, direction: Direction) -> impl Iterator<Item = &Port> {
    let ports = circuit.netlist().top().ports.iter();
    ports.filter(move |port| port.direction == direction && port.role != Role::Clock)
}

/// A value as Verilator keeps it: in the smallest integer that fits, or else in 32-bit words.
pub(crate) fn stored(value: &BigUint, port: &Port) -> Vec<u8> {
    let size = match port.width {
        ..=64 => port.width.div_ceil(8).next_power_of_two(),
        _ => 4 * port.width.div_ceil(32),
    };
    let mut bytes = value.to_bytes_le();
    bytes.resize(size as usize, 0);
    bytes
}

/// A running model, which has replayed its opening.
pub(crate) struct Bare {
    program: Child,
    /// Those of its outputs.
    bytes: usize,
}

/// Builds a program in `folder`. Returns the seconds that it took, without the run-time library.
pub(crate) fn build(folder: &Path, circuit: &Circuit, opening: &Opening) -> Result<f64> {
    let mut sources = Vec::new();
    for file in circuit.verilog() {
        std::fs::write(folder.join(&file.name), &file.contents)?;
        sources.extend((!file.is_header()).then_some(file.name));
    }
    let list = |direction| -> String {
        ports(circuit, direction).map(|port| format!(" X({})", port.name)).collect()
    };
    let (inputs, outputs) = (list(Direction::Input), list(Direction::Output));
    let header = format!("#define INPUTS(X){inputs}\n#define OUTPUTS(X){outputs}\n");
    std::fs::write(folder.join("ports.h"), header)?;
    std::fs::write(folder.join("bare.cpp"), include_str!("bare.cpp"))?;
    let values = opening.iter().flat_map(|row| row.iter().zip(ports(circuit, Direction::Input)));
    let bytes: Vec<_> = values.flat_map(|(value, port)| stored(value, port)).collect();
    std::fs::write(folder.join("opening"), bytes)?;

    let flags = VERILATOR.split_whitespace().chain([circuit.name()]);
    let arguments = flags.chain(sources.iter().map(String::as_str));
    let (_, translating) = cpu::in_all(|| Ok(tool(folder, "verilator", arguments)))?;
    tool(folder, "make", MAKE.into_iter().chain(LIBRARY));
    let (_, compiling) = cpu::in_all(|| Ok(tool(folder, "make", MAKE)))?;
    Ok(translating + compiling)
}

impl Bare {
    pub(crate) fn start(folder: &Path, circuit: &Circuit) -> Result<Self> {
        let mut command = Command::new(folder.join("Vmodel"));
        command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let outputs = ports(circuit, Direction::Output);
        let bytes = outputs.map(|port| stored(&BigUint::ZERO, port).len()).sum();
        Ok(Self { program: command.spawn()?, bytes })
    }

    /// The outputs after so many more cycles, and the seconds that those took.
    pub(crate) fn run(&mut self, cycles: u64) -> Result<(Vec<u8>, f64)> {
        let Child { stdin: Some(orders), stdout: Some(answers), .. } = &mut self.program else {
            unreachable!("it was started with both");
        };
        orders.write_all(&cycles.to_ne_bytes())?;
        let mut seconds = [0; 8];
        let mut outputs = vec![0; self.bytes];
        answers.read_exact(&mut seconds)?;
        answers.read_exact(&mut outputs)?;
        Ok((outputs, f64::from_ne_bytes(seconds)))
    }

    pub(crate) fn finish(self) -> Result {
        assert!(self.program.wait_with_output()?.status.success());
        Ok(())
    }
}
