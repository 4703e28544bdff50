//! Runs Yosys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use gatesmith_tools::{FileError, YOSYS, read, write_whole};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::recipe::Recipe;
use super::{Area, gowin};
use crate::project::is_system_verilog;
use crate::{
    ClockSource, Direction, Error, Family, LogicUnit, Project, Result, Vendor, externals, progress,
};

pub(super) const NETLIST: &str = "netlist.json";
const CELLS: &str = "cells.json";
pub(super) const RESULTS: &[&str] = &[NETLIST, CELLS];

/// Intel's I/O primitives that Yosys lacks for some family, and their ports.
const INTEL_PRIMITIVES: [(&str, &str); 3] = [
    ("alt_*buf*", "i:i i:ibar i:oe o:o o:obar io:io io:iobar"),
    ("ALT_*BUF*", "i:i i:ibar i:oe o:o o:obar io:io io:iobar"),
    ("altddio_*", "o:dataout* o:oe_out o:combout io:padio i:*"),
];

/// The mapping of a project to a family's primitives.
pub(super) struct Mapping<'a> {
    pub dir: &'a Path,
    /// Where in `dir` its files go: a name that needs no quoting.
    pub folder: &'a str,
    pub project: &'a Project,
    pub family: Family,
}

#[derive(Deserialize)]
struct Statistics {
    design: DesignStatistics,
}

#[derive(Deserialize)]
struct DesignStatistics {
    #[serde(default)]
    num_cells_by_type: BTreeMap<String, u64>,
}

impl Mapping<'_> {
    /// Maps the design and counts its cells, then runs the commands in `afterwards`.
    pub(crate) fn run(&self, afterwards: &[String]) -> Result<Area> {
        let Self { dir, folder, project, family } = *self;
        let is_gowin = family.vendor() == Vendor::Gowin;
        let tool = if is_gowin { gowin::yosys() } else { YOSYS };
        let mut yosys = tool.command()?;
        let top = &project.top;
        let mut commands = externals::guards(&project.externals);
        commands.extend(self.read_commands()?);
        if family.vendor() == Vendor::Intel {
            commands.extend(intel_primitives());
        }
        if Recipe::of(family).logic_unit == LogicUnit::LogicElements {
            // No library replaces these black boxes, which have no parameters.
            commands.push("setparam -unset width -unset intended_device_family t:altddio_*".into());
        }
        commands.extend(keep_clock_nets(project));
        let pads = if is_gowin && !project.is_pinned() { " -noiopads" } else { "" };
        let mut synthesis = format!("{}{pads} -top {top}", Recipe::of(family).command);
        let has_inout = project.ports.iter().any(|port| port.direction == Direction::Inout);
        if has_inout && family.vendor() == Vendor::Xilinx {
            // It refuses a signal of three states that it can put on no pad.
            synthesis = synthesis.replace(" -noiopad ", " ");
        }
        if is_gowin {
            commands.extend(gowin::prefer_timed_rams(dir, folder, tool, &synthesis)?);
        } else {
            commands.push(synthesis);
        }
        commands.push(format!("tee -q -o {folder}/{CELLS} stat -json -top {top}"));
        commands.extend_from_slice(afterwards);
        let script = format!("{folder}/synth.ys");
        write_whole(&dir.join(&script), commands.join("\n") + "\n")?;

        yosys.current_dir(dir).args(["-q", "-l", &format!("{folder}/yosys.log"), "-s", &script]);
        progress::run(&format!("yosys: mapping {top} to {family}"), &mut yosys)
            .map_err(externals::explain)?;
        let statistics: Statistics = read_json(&dir.join(folder).join(CELLS))?;
        Ok(Area::of(statistics.design.num_cells_by_type, family))
    }

    fn read_commands(&self) -> Result<Vec<String>> {
        // Yosys cannot take an include folder whose name has a space, so it gets copies.
        let include = format!("{}/include", self.folder);
        let copies = self.dir.join(&include);
        if copies.exists() {
            fs::remove_dir_all(&copies).map_err(FileError::at(&copies))?;
        }
        for header in self.project.headers() {
            let name = header.rsplit('/').next().unwrap_or(header);
            write_whole(&copies.join(name), read(&self.dir.join(header))?)?;
        }
        // `read_verilog` defines SYNTHESIS itself.
        let command = |file| {
            let language = if is_system_verilog(file) { " -sv" } else { "" };
            format!("read_verilog{language} -I{include} \"./{file}\"")
        };
        Ok(self.project.sources().map(command).collect())
    }
}

/// Makes black boxes of those that the design uses and does not define.
fn intel_primitives() -> impl Iterator<Item = String> {
    INTEL_PRIMITIVES.iter().map(|(cells, ports)| format!("hierarchy -generate {cells} {ports}"))
}

/// The netlist is searched for these by name, and Yosys may keep only one of a net's names.
fn keep_clock_nets(project: &Project) -> Vec<String> {
    let top = &project.top;
    let mut commands = Vec::new();
    for clock in &project.clocks {
        let (ClockSource::Pll { net, .. } | ClockSource::Net(net)) = &clock.source else {
            continue;
        };
        let Some((wire, instances)) = net.split_last() else { continue };
        let inside: String = instances.iter().map(|name| format!(" c:{name} %i %M")).collect();
        commands.push(format!("setattr -set keep 1 {top}{inside} w:{wire} %i"));
    }
    if !commands.is_empty() {
        // A module with parameters is made anew here, and would lose the attribute.
        commands.insert(0, format!("hierarchy -top {top}"));
    }
    commands
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&read(path)?).map_err(|e| Error::in_file(path, e))
}
