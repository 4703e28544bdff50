//! Has Yosys turn Verilog into gates, flip-flops and memory ports.

use std::path::Path;

use gatesmith_dsl::VerilogFile;
use gatesmith_dsl::internal::yosys_json::{Design, Module as Gates};
use gatesmith_dsl::netlist::Netlist;
use gatesmith_tools::{read, write_whole};

use crate::project::is_system_verilog;
use crate::{Error, Result, YOSYS, external_instances, externals, progress};

/// Reads `files`, which are the Verilog of `netlist`, working in the empty folder `dir`.
pub(crate) fn gates(
    dir: &Path,
    netlist: &Netlist,
    files: &[VerilogFile],
    has_edge_in_every_step: bool,
) -> Result<Gates> {
    let top = &netlist.top().name;
    let bodies = netlist.modules.iter().filter_map(|module| module.external.as_ref());
    let external: Vec<_> = bodies.flat_map(|body| &body.sources).map(|(name, _)| name).collect();
    let mut script = externals::guards(&external_instances(netlist)).join("\n") + "\n";
    for file in files {
        write_whole(&dir.join("rtl").join(&file.name), &file.contents)?;
        // A user's Verilog is read as synthesis reads it. In ours, FORMAL brings in the checks
        // and leaves out the zeros that simulators start from.
        let mode = match external.contains(&&file.name) {
            true if is_system_verilog(&file.name) => "-sv",
            true => "",
            false => "-formal",
        };
        if !file.is_header() {
            script += &format!("read_verilog {mode} -noblackbox -Irtl \"rtl/{}\"\n", file.name);
        }
    }
    // `async2sync` holds only if every step has an edge of the flip-flop's clock.
    let async_resets = if has_edge_in_every_step { "async2sync" } else { "" };
    // Folded to a constant `z`, a pad that is never driven would have a level for each reader.
    let folding = if netlist.top().tristates.is_empty() { "" } else { "-noopt" };
    // No `opt` or `memory` pass may run: they give undefined values whatever suits them.
    script += &format!(
        "hierarchy -check -top {top}
        proc -norom {folding}
        setattr -unset keep_hierarchy
        setattr -mod -unset keep_hierarchy
        flatten
        check
        chformal -remove
        delete t:$print t:$scopeinfo
        {async_resets}
        dffunmap
        techmap
        setattr -unset src
        write_json gates.json\n"
    );
    write_whole(&dir.join("gates.ys"), script)?;
    let mut yosys = YOSYS.command()?;
    // Yosys joins the drivers of one net, after which they would be proved equal.
    yosys.current_dir(dir).args(["-q", "-e", "conflicting", "-s", "gates.ys"]);
    progress::run(&format!("yosys: reading {top}"), &mut yosys).map_err(externals::explain)?;

    let path = dir.join("gates.json");
    let mut design: Design =
        serde_json::from_slice(&read(&path)?).map_err(|e| Error::in_file(&path, e))?;
    design.modules.remove(top).ok_or_else(|| Error::in_file(&path, format!("it lacks `{top}`")))
}
