//! A circuit as the synthesis flows see it.

mod clocks;
mod delays;

pub(crate) use clocks::clocks_with_logic;
use gatesmith_dsl::netlist::{Definition, Direction, Mapping, Netlist, Site};
use gatesmith_dsl::netlist::{NodeId, Op, Port, Scope};
use gatesmith_synth::Origin;

use self::clocks::Clocks;
use self::delays::delays;
use crate::dsl::Circuit;
use crate::project::Pins;
use crate::{Error, Result};

/// Refuses a circuit that has something that only a simulation could take.
pub(crate) fn describe(
    circuit: &Circuit,
    rtl: Vec<String>,
    pins: &Pins,
) -> Result<gatesmith_synth::Project> {
    let netlist = circuit.netlist();
    for module in &netlist.modules {
        if let Some(Mapping::Missing { cause, site }) = &module.mapping {
            return Err(Error::Input(format!("{site}: {cause}").into()));
        }
    }
    let top = netlist.top();
    let scopes = netlist.scopes();
    let clocks = Clocks::of(&scopes)?;
    Ok(gatesmith_synth::Project {
        top: top.name.clone(),
        rtl,
        ports: top.ports.iter().map(describe_port).collect(),
        crossings: clocks.crossings(),
        delays: delays(&scopes, pins, &clocks)?,
        clocks: clocks.into_list(),
        externals: gatesmith_synth::external_instances(netlist),
        ..Default::default()
    })
}

/// The line that made each named signal and memory.
pub fn origins(netlist: &Netlist) -> Vec<Origin> {
    let mut origins = Vec::new();
    for scope in netlist.scopes() {
        let module = scope.module;
        let nets = module.sites.nets.iter().filter(|&&(node, _)| !is_alias(module, node));
        let line = |site: &Site| format!("{}:{}", site.file(), site.line());
        let nets = nets.filter_map(|(node, site)| {
            let place = module.sites.places.get(node).cloned();
            Some((module.name_of(*node)?, place.unwrap_or_else(|| line(site))))
        });
        let memory_names = module.memories.iter().map(|memory| memory.name.as_str());
        for (name, place) in nets.chain(memory_names.zip(module.sites.memories.iter().map(line))) {
            origins.push(Origin { path: path_to(&scope, name), place });
        }
    }
    origins
}

/// Whether a net is only another name for bits that have one where they are made.
fn is_alias(module: &Definition, node: NodeId) -> bool {
    match module.node(node).op {
        Op::Slice(whole, _) => module.name_of(whole).is_some(),
        Op::Input(_) | Op::InstanceOutput { .. } => true,
        _ => false,
    }
}

fn path_to(scope: &Scope, name: &str) -> Vec<String> {
    scope.path.iter().copied().chain([name]).map(str::to_owned).collect()
}

fn describe_port(port: &Port) -> gatesmith_synth::Port {
    let direction = describe_direction(port.direction);
    gatesmith_synth::Port { name: port.name.clone(), direction, width: port.width }
}

fn describe_direction(direction: Direction) -> gatesmith_synth::Direction {
    match direction {
        Direction::Input => gatesmith_synth::Direction::Input,
        Direction::Output => gatesmith_synth::Direction::Output,
        Direction::Inout => gatesmith_synth::Direction::Inout,
    }
}
