//! From a draft to a checked [`Definition`].

mod attributes;
mod coverage;
mod crossings;
mod definition;
mod drivers;
mod enums;
mod false_loops;
mod glitches;
mod gray;
mod io_cells;
mod names;
mod pad_nets;
mod pads;

use std::collections::HashSet;

use rustc_hash::FxHashMap;

pub(crate) use names::name_modules;

use crate::draft::{Draft, Reset, Shared, Sink};
use crate::naming::Subject;
use crate::netlist::order::{Order, order};
use crate::netlist::{Definition, NodeId, Op, Port, Role};
use crate::verilog::words::port_name_fault;

/// How many signals the report of a loop names.
pub(crate) const LOOP_NAMES_SHOWN: usize = 8;

/// A draft, with the name that each of its parts ended up asking for.
struct Lowering {
    draft: Draft,
    wishes: FxHashMap<Subject, String>,
    /// Nodes from here on were made from the draft's statements.
    first_driver: usize,
}

pub(crate) fn lower(mut draft: Draft, name: String, about: String) -> (Definition, Shared) {
    for action in std::mem::take(&mut draft.deferred) {
        action(&mut draft);
    }
    let wishes = names::wishes(&mut draft);
    let first_driver = draft.nodes.len();
    let mut lowering = Lowering { draft, wishes, first_driver };
    lowering.resolve_pads();
    lowering.complete_ports();
    lowering.check_port_names();
    lowering.resolve_drivers();
    if lowering.draft.shared.has_coverage {
        lowering.cover_state_machines();
    }
    let gray_inputs = lowering.check_gray_codes();
    lowering.apply_enables_and_resets();
    let mut sorted = lowering.sort();
    lowering.check_synchronized();
    lowering.check_crossings(&sorted);
    // After the checks, which an attribute must not sway, and not to report a loop twice.
    if lowering.draft.shared.problems.is_empty() && lowering.undo_shortcuts_past_marks() {
        sorted = lowering.sort();
    }
    let definition = Definition { name, about, gray_inputs, ..lowering.definition(&sorted) };
    (definition, lowering.draft.shared)
}

impl Lowering {
    /// What a report calls a node, if the designer would know it.
    fn describe(&self, node: NodeId) -> Option<String> {
        let draft = &self.draft;
        if let Some(&target) = draft.target_of.get(&node)
            && let Some(description) = &draft.targets[target].description
        {
            return Some(description.clone());
        }
        if let Some(pad) = draft.pads.at_node(node) {
            return Some(pad.description.clone());
        }
        if let Op::Input(_) = draft.nodes[node.index()].op
            && let Some((port, _)) = draft.ports.iter().find(|(port, _)| port.node == node)
            && port.pulls.is_none()
        {
            return Some(format!("input `{}`", port.name));
        }
        self.wishes.get(&Subject::Node(node)).map(|name| format!("`{name}`"))
    }

    /// Adds the clocks and resets in use, and drops empty ports.
    fn complete_ports(&mut self) {
        let draft = &mut self.draft;
        let mut ports = Vec::new();
        for (index, domain) in draft.domains.iter().enumerate() {
            let separator = if domain.name.is_empty() { "" } else { "_" };
            let reset = if domain.clocking.reset.is_active_low() { "rst_n" } else { "rst" };
            let roles = [
                (Role::Clock, "clk", domain.clock, &domain.clock_name),
                (Role::Reset, reset, domain.reset_port, &domain.reset_name),
            ];
            for (role, suffix, node, given_name) in roles {
                if matches!(draft.nodes[node.index()].op, Op::Input(_)) {
                    let usual_name = || format!("{}{separator}{suffix}", domain.name);
                    let name = given_name.clone().unwrap_or_else(usual_name);
                    let port = Port { node, ..Port::control(name, role, index) };
                    ports.push((port, draft.sites[node.index()]));
                }
            }
        }
        ports.extend(draft.ports.drain(..).filter(|(port, _)| port.width > 0));
        draft.ports = ports;
    }

    fn check_port_names(&mut self) {
        let draft = &mut self.draft;
        let ports = std::mem::take(&mut draft.ports);
        let mut taken = HashSet::new();
        for (Port { name, role, domain, .. }, site) in &ports {
            let repeated = (!taken.insert(name)).then_some("is the name of another port");
            let Some(fault) = port_name_fault(name).or(repeated) else { continue };
            let message = if matches!(role, Role::Clock | Role::Reset) {
                let domain = &draft.domains[*domain].name;
                format!("the domain name {domain:?} {fault}; rename it, since it names ports")
            } else {
                let advice = "rename the field, or use `#[port(name = \"...\")]`";
                format!("the port name {name:?} {fault}; {advice}")
            };
            draft.report(site, message);
        }
        draft.ports = ports;
    }

    fn apply_enables_and_resets(&mut self) {
        let draft = &mut self.draft;
        for index in 0..draft.registers.len() {
            let register = &draft.registers[index];
            let node = register.node;
            let enable = register.enable;
            let reset = register.reset;
            let mut next = register.next;
            let domain = register.context.domain;
            let width = draft.width(node);
            let site = draft.sites[node.index()];
            if let Some(enable) = enable {
                next = draft.push(Op::Mux(enable, next, node), width, site);
            }
            match reset {
                Some(Reset { signal, is_async: true, .. }) => {
                    draft.sinks.push(Sink { node: signal, domain, site });
                }
                Some(Reset { signal, value, .. }) => {
                    next = draft.push(Op::Mux(signal, value, next), width, site);
                }
                None => {}
            }
            draft.registers[index].next = next;
            draft.sinks.push(Sink { node: next, domain, site });
        }
    }

    /// Adds to `found` the nodes that a node follows within a cycle.
    fn dependencies(&self, id: NodeId, found: &mut Vec<NodeId>) {
        let op = &self.draft.nodes[id.index()].op;
        op.for_each_operand(|operand| found.push(operand));
        if let Op::InstanceOutput { instance, port } = *op {
            let instance = &self.draft.instances[instance as usize];
            let port = &self.draft.shared.modules[instance.module].ports[port as usize];
            found.extend(port.follows.iter().map(|&input| instance.connections[input]));
        }
        if let Op::Input(_) = op {
            let pad = self.draft.tristates.iter().find(|pad| pad.level == id);
            found.extend(pad.iter().flat_map(|pad| [pad.value, pad.enable]));
        }
    }

    fn order(&self) -> Order {
        let count = self.draft.nodes.len();
        order(count, (0..count).map(NodeId::at), |id, found| self.dependencies(id, found))
    }

    /// Orders the nodes, and reports the loops that stand in the way.
    fn sort(&mut self) -> Vec<NodeId> {
        let mut order = self.order();
        if !order.loops.is_empty() {
            self.untangle_false_loops();
            order = self.order();
        }
        for nodes in order.loops {
            let flow = nodes.iter().rev();
            let names: Vec<_> =
                flow.filter_map(|&node| self.describe(node)).take(LOOP_NAMES_SHOWN).collect();
            // Only an assignment can close a loop, so the report points at one.
            let closing = nodes.iter().rfind(|node| node.index() >= self.first_driver);
            let site = self.draft.sites[closing.unwrap_or(&nodes[0]).index()];
            let through =
                if names.is_empty() { "this line".to_owned() } else { names.join(" -> ") };
            let place = nodes.iter().find_map(|node| self.draft.places.get(node));
            let place = place.map_or(String::new(), |place| format!("{place}: "));
            self.draft.report(site, format!("{place}combinational loop through {through}"));
        }
        order.sorted
    }
}
