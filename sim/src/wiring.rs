//! Finds a circuit's pins, and where each is in the netlist and in the Verilog.

use std::collections::BTreeMap;

use gatesmith_dsl::internal::Namespace;
use gatesmith_dsl::netlist::period_ps;
use gatesmith_dsl::netlist::{CheckKind, Direction, Netlist, NodeId, Role, Scope, ScopedNode};

use crate::interface::{CheckGroup, CheckInfo, Clock, Interface, PadDriver, PadPins, Pin, PinKind};

/// Where one part of a pin is found.
pub(crate) struct Tap {
    /// In the flattened netlist.
    pub node: NodeId,
    /// In the Verilog, from the top.
    pub path: String,
}

/// An interface, with the parts of each pin, least significant first. The outside of a pad has none.
pub(crate) struct Wiring {
    pub interface: Interface,
    pub taps: Vec<Vec<Tap>>,
    /// What makes each clock.
    clock_sources: Vec<ScopedNode>,
}

impl Wiring {
    pub(crate) fn new(netlist: &Netlist, scopes: &[Scope], with_nets: bool) -> Self {
        let interface = Interface {
            top: netlist.top().name.clone(),
            has_externals: netlist.first_external().is_some(),
            has_falling_edges: netlist.has_falling_edges(),
            has_async_resets: netlist.has_async_resets(),
            ..Interface::default()
        };
        let mut wiring = Self { interface, taps: Vec::new(), clock_sources: Vec::new() };
        wiring.add_ports(&scopes[0]);
        wiring.add_oscillators(scopes);
        wiring.give_ports_clocks(scopes);
        wiring.add_pads(&scopes[0]);
        for scope in scopes {
            for probe in &scope.module.probes {
                wiring.watch(scope, &probe.name, &probe.wire, probe.node, PinKind::Probe);
            }
            if with_nets {
                wiring.add_nets(scope);
            }
        }
        wiring.add_checks(scopes);
        wiring.find_domains(scopes);
        wiring.find_enums(scopes);
        wiring
    }

    /// Where each pin, or its first part, is in the Verilog.
    pub(crate) fn paths(&self) -> Vec<String> {
        let pins = self.interface.pins.iter().zip(&self.taps);
        pins.map(|(pin, taps)| taps.first().map_or(&pin.name, |tap| &tap.path).clone()).collect()
    }

    fn add(&mut self, name: String, width: u32, kind: PinKind, taps: Vec<Tap>) -> usize {
        self.interface.pins.push(Pin { name, width, kind, clock: None });
        self.taps.push(taps);
        self.taps.len() - 1
    }

    /// Adds a pin called `name` for a node that the Verilog calls `wire`.
    fn watch(
        &mut self,
        scope: &Scope,
        name: &str,
        wire: &str,
        node: NodeId,
        kind: PinKind,
    ) -> usize {
        let width = scope.module.node(node).width;
        self.add(path(scope, name), width, kind, vec![tap(scope, node, wire)])
    }

    fn add_ports(&mut self, top: &Scope) {
        for port in &top.module.ports {
            let kind = PinKind::Port(port.direction, port.role);
            let pin = self.watch(top, &port.name, &port.name, port.node, kind);
            let domain = &top.module.domains[port.domain];
            if port.role == Role::Clock {
                let period = domain.frequency.map(|(hz, _)| period_ps(hz));
                self.interface.clocks.push(Clock {
                    domain: Some(domain.name.clone()),
                    pin,
                    period,
                });
                self.clock_sources.push(ScopedNode { scope: 0, node: port.node });
            } else if port.role == Role::Reset && domain.reset.is_active_low() {
                self.interface.low_resets.push(pin);
            }
        }
    }

    fn add_oscillators(&mut self, scopes: &[Scope]) {
        for (index, scope) in scopes.iter().enumerate() {
            for oscillator in &scope.module.oscillators {
                let name = scope.module.name_of(oscillator.node).expect("every one is named");
                let pin = self.watch(scope, name, name, oscillator.node, PinKind::Oscillator);
                let period = Some(period_ps(oscillator.hz));
                self.interface.clocks.push(Clock { domain: None, pin, period });
                self.clock_sources.push(ScopedNode { scope: index, node: oscillator.node });
            }
        }
    }

    /// The clock that `node` carries, unless external Verilog makes it.
    fn clock_at(&self, scopes: &[Scope], node: ScopedNode) -> Option<usize> {
        let source = node.source(scopes);
        self.clock_sources.iter().position(|&known| known == source)
    }

    fn give_ports_clocks(&mut self, scopes: &[Scope]) {
        for (pin, port) in scopes[0].module.ports.iter().enumerate() {
            let clock = ScopedNode::clock_of(scopes, 0, port.domain);
            self.interface.pins[pin].clock = self.clock_at(scopes, clock);
        }
    }

    fn find_domains(&mut self, scopes: &[Scope]) {
        for (index, domain) in scopes[0].module.domains.iter().enumerate() {
            let clock = self.clock_at(scopes, ScopedNode::clock_of(scopes, 0, index));
            self.interface.domains.extend(clock.map(|clock| (domain.name.clone(), clock)));
        }
    }

    fn find_enums(&mut self, scopes: &[Scope]) {
        let mut by_path = BTreeMap::new();
        for scope in scopes {
            by_path.extend(scope.module.enums.iter().map(|net| (path(scope, &net.name), net)));
        }
        for (index, pin) in self.interface.pins.iter().enumerate() {
            if let Some(net) = by_path.get(&pin.name).filter(|_| pin.kind != PinKind::Probe) {
                let variants = net.variants.iter().map(|&name| name.to_owned());
                self.interface.enums.insert(index, variants.collect());
            }
        }
    }

    fn add_pads(&mut self, top: &Scope) {
        let mut names = Namespace::default();
        top.module.ports.iter().for_each(|port| names.reserve(&port.name));
        for (level, port) in top.module.ports.iter().enumerate() {
            if port.direction != Direction::Inout {
                continue;
            }
            let mut add_outside = |wiring: &mut Self, suffix| {
                let name = names.claim(&format!("{}_{suffix}", port.name));
                wiring.add(name, port.width, PinKind::Outside, Vec::new())
            };
            let outside = add_outside(self, "outside");
            let driver = match top.module.tristates.iter().find(|pad| pad.level == port.node) {
                Some(pad) => {
                    let mut probe = |wire, node| self.watch(top, wire, wire, node, PinKind::Probe);
                    let value = probe(&pad.value_wire, pad.value);
                    PadDriver::Known { value, enable: probe(&pad.enable_wire, pad.enable) }
                }
                None => PadDriver::External { outside_enable: add_outside(self, "outside_enable") },
            };
            let pulls = port.pulls.clone().unwrap_or_default();
            self.interface.pads.push(PadPins { level, outside, driver, pulls });
        }
    }

    /// Adds the named nets of `scope`, but for those that have pins already.
    fn add_nets(&mut self, scope: &Scope) {
        let module = scope.module;
        for (index, name) in module.names.iter().enumerate() {
            let Some(name) = name.as_deref() else { continue };
            let node = NodeId::at(index);
            let is_port = scope.path.is_empty() && module.ports.iter().any(|it| it.name == name);
            if !is_port && module.oscillators.iter().all(|it| it.node != node) {
                self.watch(scope, name, name, node, PinKind::Net);
            }
        }
    }

    /// A check on a clock from external Verilog is left to the Verilog's own `$fatal`.
    fn add_checks(&mut self, scopes: &[Scope]) {
        let mut sorted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, scope) in scopes.iter().enumerate() {
            for check in &scope.module.checks {
                let mut edge = None;
                if let Some(clocked) = check.clock {
                    let node = ScopedNode { scope: index, node: clocked.node };
                    let Some(clock) = self.clock_at(scopes, node) else { continue };
                    edge = Some((clock, clocked.edge));
                }
                let info = CheckInfo {
                    kind: check.kind,
                    name: check.text.clone(),
                    instance: [&[&self.interface.top[..]], &scope.path[..]].concat().join("."),
                    location: check.location(),
                };
                let group = sorted.entry((check.kind == CheckKind::Cover, edge)).or_default();
                group.push((info, tap(scope, check.condition, &check.wire)));
            }
        }
        for ((covers, edge), members) in sorted {
            let mut members = members.into_iter().peekable();
            while members.peek().is_some() {
                let (checks, taps): (Vec<_>, Vec<_>) = members.by_ref().take(64).unzip();
                let pin = self.add(String::new(), checks.len() as u32, PinKind::Checks, taps);
                self.interface.groups.push(CheckGroup { pin, edge, covers, checks });
            }
        }
    }
}

fn path(scope: &Scope, name: &str) -> String {
    [&scope.path[..], &[name]].concat().join(".")
}

fn tap(scope: &Scope, node: NodeId, wire: &str) -> Tap {
    Tap { node: scope.flat(node), path: path(scope, wire) }
}
