//! The Verilog that brings a circuit's pins out as the ports `p0`, `p1` and so on.
//!
//! Numbering them keeps the designer's names out of C++, where they might be mangled or clash.

use std::fmt::Write;
use std::path::Path;

use gatesmith_dsl::internal::{Declared, HARNESS_MACRO, range};
use gatesmith_dsl::netlist::Direction;
use gatesmith_dsl::{Circuit, Pull};
use gatesmith_tools::{FileError, write_whole};

use crate::interface::{Interface, PadDriver, PadPins, PinKind};
use crate::wiring::Wiring;

pub(crate) const TOP: &str = "gatesmith_harness";

/// Files for a simulator, by name.
pub(crate) struct Sources {
    pub files: Vec<(String, Vec<u8>)>,
    /// Those to put on its command line.
    pub compiled: Vec<String>,
    pub externals: Vec<Declared>,
}

impl Sources {
    /// The circuit's files and its harness.
    pub(crate) fn new(circuit: &Circuit, wiring: &Wiring) -> Self {
        let externals = Declared::all(&circuit.netlist().scopes());
        let mut sources = Self { files: Vec::new(), compiled: Vec::new(), externals };
        // An external source with no unit of its own would count in seconds on Icarus.
        let preamble = format!("`timescale 1ns / 1ps\n`define {HARNESS_MACRO}\n");
        sources.add("gatesmith_units.v".to_owned(), preamble.into(), true);
        for file in circuit.verilog() {
            let compiled = !file.is_header();
            sources.add(file.name, file.contents, compiled);
        }
        sources.add(format!("{TOP}.v"), harness(wiring).into_bytes(), true);
        sources
    }

    pub(crate) fn add(&mut self, name: String, contents: Vec<u8>, compiled: bool) {
        // With a folder in front, no file's name can pass for an option.
        if compiled {
            self.compiled.push(format!("./{name}"));
        }
        self.files.push((name, contents));
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<(), FileError> {
        self.files.iter().try_for_each(|(name, contents)| write_whole(&folder.join(name), contents))
    }
}

fn harness(wiring: &Wiring) -> String {
    let interface = &wiring.interface;
    let mut ports = Vec::new();
    let mut connections = Vec::new();
    let mut pads = String::new();
    let mut assignments = String::new();
    for (index, (pin, taps)) in interface.pins.iter().zip(&wiring.taps).enumerate() {
        let direction = if pin.is_input() { "input" } else { "output" };
        ports.push(format!("  {direction} wire {}p{index}", range(pin.width)));
        let parts: Vec<_> = taps.iter().rev().map(|tap| format!("dut.{}", tap.path)).collect();
        let parts = parts.join(",\n    ");
        match pin.kind {
            PinKind::Port(Direction::Inout, _) => {
                connections.push(format!("    .{}(pad{index})", pin.name));
                pads += &format!("  wire {}pad{index};\n", range(pin.width));
            }
            PinKind::Port(..) => connections.push(format!("    .{}(p{index})", pin.name)),
            PinKind::Oscillator => assignments += &format!("  assign {parts} = p{index};\n"),
            PinKind::Outside => {}
            _ => assignments += &format!("  assign p{index} = {{{parts}}};\n"),
        }
    }
    for pad in &interface.pads {
        let net = format!("pad{}", pad.level);
        assignments += &outside_of_pad(interface, pad, &net, |pin| format!("p{pin}"));
        assignments += &match pad.driver {
            PadDriver::Known { .. } => format!("  assign p{} = {net};\n", pad.level),
            PadDriver::External { outside_enable } => {
                resistors(pad, &net) + &contested_level(pad, &net, outside_enable)
            }
        };
    }
    let top = &interface.top;
    let ports = ports.join(",\n");
    let connections = connections.join(",\n");
    let instance = format!("  {top} dut (\n{connections}\n  );\n");
    format!("module {TOP} (\n{ports}\n);\n{pads}{instance}{assignments}endmodule\n")
}

fn bit_of(net: &str, width: usize, bit: usize) -> String {
    if width == 1 { net.to_owned() } else { format!("{net}[{bit}]") }
}

/// The Verilog that drives `net`, which is on a pad, from outside. `name` gives each pin's net.
///
/// It lets go where the design drives, since Verilator has no weak drivers and no unknown level.
pub(crate) fn outside_of_pad(
    interface: &Interface,
    pad: &PadPins,
    net: &str,
    name: impl Fn(usize) -> String,
) -> String {
    let width = interface.pins[pad.level].width as usize;
    let mut lines = String::new();
    for bit in 0..width {
        let bit = |net: &str| bit_of(net, width, bit);
        let drives = match pad.driver {
            PadDriver::Known { enable, .. } => format!("!{}", bit(&name(enable))),
            PadDriver::External { outside_enable } => bit(&name(outside_enable)),
        };
        let level = bit(&name(pad.outside));
        let _ = writeln!(lines, "  assign {} = {drives} ? {level} : 1'bz;", bit(net));
    }
    lines
}

/// Shows a pad's level. A bit that the testbench drives, and that is unknown all the same, shows
/// as the opposite of what it drives, so that the contention is reported as such.
fn contested_level(pad: &PadPins, net: &str, outside_enable: usize) -> String {
    let width = pad.pulls.len();
    let mut lines = format!("`ifdef VERILATOR\n  assign p{} = {net};\n`else\n", pad.level);
    for bit in 0..width {
        let pin = |pin: usize| bit_of(&format!("p{pin}"), width, bit);
        let [shown, outside, enable] = [pad.level, pad.outside, outside_enable].map(pin);
        let level = bit_of(net, width, bit);
        let is_contested = format!("{enable} && {level} !== {outside}");
        let _ = writeln!(lines, "  assign {shown} = {is_contested} ? !{outside} : {level};");
    }
    lines + "`endif\n"
}

fn resistors(pad: &PadPins, net: &str) -> String {
    let mut lines = String::new();
    for (bit, pull) in pad.pulls.iter().enumerate() {
        let Some(pull) = pull else { continue };
        let gate = if *pull == Pull::Up { "pullup" } else { "pulldown" };
        let _ = writeln!(lines, "  {gate} ({});", bit_of(net, pad.pulls.len(), bit));
    }
    lines
}
