//! Sees into a netlist's external modules, and checks them against what is around them.

use std::sync::Arc;

use gatesmith_tools::{Scratch, write_whole};

use super::crossings::Clocked;
use super::declared::{Declared, Found};
use super::graph::{Graph, at};
use super::ports::Roles;
use super::yosys::{Dialect, Job, Read, Source};
use super::{ImportedVerilog, Result, VerilogError, refuse_any};
use crate::error::warn_once;
use crate::lower::LOOP_NAMES_SHOWN;
use crate::netlist::order::order;
use crate::netlist::{ClockOrigin, Definition, Direction, ExternalBody, Flat, Netlist, NodeId};
use crate::netlist::{Op, Port, Role, Scope, ScopedNode};
use crate::verilog::is_header;
use crate::{BigUint, Circuit};

/// Why a netlist cannot do without its external Verilog.
#[derive(Debug)]
pub struct Opaque {
    /// The external module.
    pub module: String,
    /// What stands in the way.
    pub cause: VerilogError,
    /// The design does not agree with the source. Otherwise a simulator of Verilog may well run it.
    pub is_mistake: bool,
}

impl Opaque {
    fn unreadable(module: &Definition, cause: VerilogError) -> Self {
        Self { module: module.name.clone(), cause, is_mistake: false }
    }

    fn mistake(module: &Definition, fault: String) -> Self {
        Self { module: module.name.clone(), cause: VerilogError::Refused(fault), is_mistake: true }
    }
}

impl<Io> Circuit<Io> {
    /// Has Yosys read each of its [external](crate::External) modules, and refuses a port that is
    /// not as declared, a combinational loop through one, or a port that is not in the clock domain
    /// that it is declared in. The `native` engine and the export to AIGER do this themselves.
    pub fn check_externals(&self) -> Result<()> {
        see_into(self.netlist()).map(drop).map_err(|opaque| opaque.cause)
    }
}

/// The netlist with logic in place of each external module, to be flattened: a module's nodes are
/// in order only if no instance's output follows its inputs, and `Port::follows` is as it was.
pub fn see_into(netlist: &Arc<Netlist>) -> Result<Arc<Netlist>, Opaque> {
    if netlist.first_external().is_none() {
        return Ok(Arc::clone(netlist));
    }
    let scopes = netlist.scopes();
    let mut seen = Netlist::clone(netlist);
    for (module, inside) in netlist.modules.iter().zip(&mut seen.modules) {
        let scope = scopes.iter().find(|scope| std::ptr::eq(scope.module, module));
        if let Some((scope, body)) = scope.zip(module.external.as_ref()) {
            *inside = logic_of(scope, body)?;
        }
    }
    refuse_made_clocks(&scopes)?;
    refuse_loops(&seen, &scopes)?;
    Ok(Arc::new(seen))
}

fn logic_of(scope: &Scope, body: &ExternalBody) -> Result<Definition, Opaque> {
    let declared = scope.module;
    let unreadable = |cause| Opaque::unreadable(declared, cause);
    let mistake = |fault| Opaque::mistake(declared, fault);
    let Read { module, mut warnings } = read(&declared.name, body).map_err(unreadable)?;
    let module = Arc::new(module);
    let graph = Graph::new(&module).map_err(unreadable)?;
    compare_ports(scope, &graph).map_err(mistake)?;
    let clocks = clocks(declared, &graph).map_err(unreadable)?;

    let declaration = |name: &String| declared.ports.iter().find(|port| port.name == *name);
    let domain = |name| Some(body.joined_domains[declaration(name)?.domain]);
    let domains = Vec::from_iter(module.ports.keys().map(domain));
    let clocked = Clocked { graph: &graph, clocks: &clocks };
    let mut faults = Vec::new();
    for crossing in clocked.crossings(&domains) {
        if crossing.is_at_port { &mut faults } else { &mut warnings }.push(crossing.message);
    }
    refuse_any(faults).map_err(|faults| {
        let name = &declared.name;
        mistake(format!("a port of the external module `{name}` is in the wrong domain:\n{faults}"))
    })?;

    let clocks_of_ports = clocked.clocks_of_ports();
    let roles = Roles::new(&graph, clocks, &clocks_of_ports);
    let names = roles.names.clone();
    let imported = ImportedVerilog::unchecked(declared.name.clone(), &module, &graph, roles);
    let logic = imported.define(&mut warnings).map_err(unreadable)?;
    warnings.into_iter().for_each(warn_once);
    Ok(behind_ports(logic, &declared.ports, |port| {
        &names[module.ports.get_index_of(port).unwrap_or_default()]
    }))
}

/// Reads it as a simulator does, since its results must be those of the other engines.
fn read(module: &str, body: &ExternalBody) -> Result<Read> {
    let included = Scratch::new()?;
    let mut sources = Vec::new();
    for (name, contents) in &body.sources {
        write_whole(&included.path().join(name), contents)?;
        if !is_header(name) {
            sources.push(Source::new(name, &String::from_utf8_lossy(contents)));
        }
    }
    let job = Job {
        module,
        sources: &sources,
        macros: &[],
        include_folders: &[included.path().to_owned()],
        parameters: &body.parameters,
        dialect: Dialect::Simulation,
    };
    job.run()
}

fn compare_ports(scope: &Scope, graph: &Graph) -> Result<(), String> {
    let Some(declared) = Declared::of(scope) else { return Ok(()) };
    let mut found = Vec::new();
    for (name, port) in &graph.module.ports {
        let direction = Some(port.direction).filter(|&it| it != Direction::Inout);
        found.push(Found { name: name.clone(), direction, width: port.bits.len() as u32 });
    }
    declared.find_all(&found)?;
    declared.compare(&found)
}

/// The positions of the ports that are declared as clocks, which all that clock anything must be.
fn clocks(declared: &Definition, graph: &Graph) -> Result<Vec<usize>> {
    let ports = &graph.module.ports;
    let named = declared.ports.iter().filter(|port| port.role == Role::Clock);
    let clocks = Vec::from_iter(named.filter_map(|port| ports.get_index_of(&port.name)));
    let used = graph.clocks()?;
    let mut faults = Vec::new();
    for (position, (name, port)) in ports.iter().enumerate() {
        let mut refuse = |cause| faults.push(at(graph.place_of_net(name), cause));
        if port.direction == Direction::Inout {
            refuse(format!("`{name}` is an `inout`"));
        } else if used.contains(&position) && !clocks.contains(&position) {
            refuse(format!("`{name}` is a clock, and is not connected by `External::clock`"));
        }
    }
    refuse_any(faults).map(|()| clocks)
}

/// `logic` with the ports that were `declared`, in their order. Its other inputs are zero.
fn behind_ports<'a>(
    mut logic: Definition,
    declared: &[Port],
    own_name: impl Fn(&str) -> &'a String,
) -> Definition {
    let mut own = std::mem::take(&mut logic.ports);
    for port in declared {
        let position = own.iter().position(|own| own.name == *own_name(&port.name));
        let own = own.swap_remove(position.expect("the ports were compared"));
        logic.ports.push(Port { node: own.node, domain: own.domain, ..port.clone() });
    }
    for unconnected in own.iter().filter(|port| port.direction == Direction::Input) {
        logic.nodes[unconnected.node.index()].op = Op::constant(BigUint::ZERO);
    }
    logic
}

fn refuse_made_clocks(scopes: &[Scope]) -> Result<(), Opaque> {
    for (index, scope) in scopes.iter().enumerate() {
        for domain in scope.module.domains.iter().filter(|it| it.origin == ClockOrigin::Derived) {
            let source = ScopedNode { scope: index, node: domain.clock }.source(scopes);
            let holder = &scopes[source.scope];
            if let Op::InstanceOutput { instance, .. } = holder.module.node(source.node).op {
                let module = scopes[holder.children[instance as usize]].module;
                let cause = format!("it makes the clock of the domain `{}`", domain.name);
                return Err(Opaque::unreadable(module, VerilogError::Refused(cause)));
            }
        }
    }
    Ok(())
}

/// Each loop passes through a module that was external in the `original` scopes.
fn refuse_loops(netlist: &Netlist, original: &[Scope]) -> Result<(), Opaque> {
    let scopes = netlist.scopes();
    let flat = Flat::new(&scopes);
    let operands = |id: NodeId, found: &mut Vec<NodeId>| {
        flat.nodes[id.index()].op.for_each_operand(|operand| found.push(operand));
    };
    let loops = order(flat.nodes.len(), flat.sorted.iter().copied(), operands).loops;
    let Some(nodes) = loops.first() else { return Ok(()) };
    let first_node = |scope: &Scope| scope.flat(NodeId::default());
    let mut names = Vec::new();
    let mut external = original[0].module;
    for &id in nodes.iter().rev() {
        let index = scopes.partition_point(|scope| first_node(scope) <= id) - 1;
        let scope = &scopes[index];
        let name = scope.module.name_of(NodeId(id.0 - first_node(scope).0));
        names.extend(name.map(|name| [&scope.path[..], &[name]].concat().join(".")));
        if original[index].module.external.is_some() {
            external = original[index].module;
        }
    }
    names.truncate(LOOP_NAMES_SHOWN);
    Err(Opaque::mistake(external, format!("combinational loop through `{}`", names.join("` -> `"))))
}
