//! One module inside another.

use std::panic::Location;

use crate::bundle::map;
use crate::design::define;
use crate::draft::{self, Context, Draft, Setting, Sink};
use crate::naming::Subject;
use crate::netlist::{ClockOrigin, Definition, Direction, GrayInput, Instance, NodeId, Op, Port};
use crate::netlist::{ResetInput, Role, Site, Usage};
use crate::pad::{Driver, PadKind};
use crate::{Bundle, Design, Domain, MAX_NESTING, Module};

impl Module {
    /// An instance of `design` in the current clock domain. Drive the inputs of what it returns,
    /// and read its outputs. Instances that come out equal share one Verilog module.
    ///
    /// A named domain of the design joins this module's domain of the same name.
    #[track_caller]
    pub fn instance<D: Design>(&self, design: &D) -> D::Io {
        self.instance_across(design, &[])
    }

    /// Like [`instance`](Module::instance), saying which domain each of the design's joins.
    #[track_caller]
    pub fn instance_across<D: Design>(&self, design: &D, domains: &[(&str, Domain)]) -> D::Io {
        let site = Location::caller();
        if draft::depth() >= MAX_NESTING {
            self.error(format!("modules nest more than {MAX_NESTING} deep"));
            return map(&design.io(), |_, leaf| self.wire(leaf));
        }
        let setting = setting_for(domains, site);
        let shared = draft::with(|draft| std::mem::take(&mut draft.shared));
        let (mut child, shape, shared) = define(design, design.name(), shared, setting, site);
        child.trace_combinational_paths(|index| &shared.modules[index]);
        draft::with(|draft| draft.shared = shared);
        instantiate(child, &shape, domains, site)
    }
}

/// How an instance's domains are clocked, whichever it turns out to have.
pub(crate) fn setting_for(given: &[(&str, Domain)], site: Site) -> Setting {
    draft::with(|draft| {
        let mut contexts = Vec::new();
        for &(name, domain) in given {
            contexts.push((name.to_owned(), draft.context_for(domain, site)));
        }
        contexts.push((String::new(), draft.context));
        for (index, domain) in draft.domains.iter().enumerate().skip(1) {
            contexts.push((domain.name.clone(), draft.context_in(index)));
        }
        let clocking = |(name, context): (String, Context)| (name, draft.clocking_in(context));
        let mut domains: Vec<_> = contexts.into_iter().map(clocking).collect();
        // A domain that this module has not met yet may be one that its parent has.
        domains.extend(draft.setting.domains.iter().cloned());
        Setting { is_top: false, domains }
    })
}

pub(crate) fn instantiate<Io: Bundle>(
    child: Definition,
    shape: &Io,
    domains: &[(&str, Domain)],
    site: Site,
) -> Io {
    let mut data = draft::with(|draft| draft.connect(child, domains, site)).into_iter();
    map(shape, |_, leaf| {
        draft::with(|draft| {
            let node = if leaf.width > 0 { data.next() } else { None };
            let node = node.unwrap_or_else(|| draft.placeholder(leaf.width, site));
            draft.handle(node)
        })
    })
}

impl Draft {
    /// The domain here that each of the child's joins. One that is all the child's own joins none.
    fn join_domains(
        &mut self,
        child: &Definition,
        given: &[(&str, Domain)],
        site: Site,
    ) -> Vec<Option<usize>> {
        for (name, _) in given {
            if !child.domains.iter().any(|domain| domain.name == *name) {
                self.report(site, format!("`{}` has no clock domain named `{name}`", child.name));
            }
        }
        let mut joined = Vec::new();
        for (index, inner) in child.domains.iter().enumerate() {
            if inner.origin != ClockOrigin::Port {
                let has_ports = child.ports.iter().any(|port| port.domain == index);
                joined.push(has_ports.then(|| self.domain_within(index, &inner.name, site)));
                continue;
            }
            let outer = match given.iter().find(|(name, _)| *name == inner.name) {
                Some(&(_, domain)) => self.domain_index(domain, site),
                None if inner.name.is_empty() => self.context.domain,
                None => self.domain_named(&inner.name, site),
            };
            if let Some((hz, _)) = inner.frequency {
                self.rely_on_frequency(outer, hz, site);
            }
            let domain = &mut self.domains[outer];
            domain.is_frequency_stated |= inner.is_frequency_stated;
            // A reset that came later would never reach it.
            domain.is_reset_used |= inner.forgoes_reset && domain.is_never_reset();
            joined.push(Some(outer));
        }
        joined
    }

    /// The domain here for one whose clock the next instance makes itself. It has the same name,
    /// unless another clock has that.
    fn domain_within(&mut self, domain: usize, name: &str, site: Site) -> usize {
        let instance = self.instances.len();
        let mut outer = self.domain_named(name, site);
        if self.is_clocked(outer) || self.domains[outer].origin != ClockOrigin::Port {
            outer = self.add_domain(format!("{name} of instance {instance}"), site);
        }
        self.domains[outer].origin = ClockOrigin::Instance { instance, domain };
        outer
    }

    /// Adds an instance, and returns the nodes of its data ports.
    fn connect(
        &mut self,
        mut child: Definition,
        given: &[(&str, Domain)],
        site: Site,
    ) -> Vec<NodeId> {
        let instance = self.instances.len();
        let joined = self.join_domains(&child, given, site);
        if let Some(body) = &mut child.external {
            let first_alike = |outer| joined.iter().position(|other| other == outer);
            body.joined_domains = joined.iter().filter_map(first_alike).collect();
        }
        let crossings =
            child.crossings.iter().filter_map(|&(from, to)| joined[from].zip(joined[to]));
        self.crossings.extend(crossings);
        let mut connections = Vec::new();
        let mut data = Vec::new();
        for (index, port) in child.ports.iter().enumerate() {
            let domain = joined[port.domain].expect("a domain with ports is joined");
            let node = self.connection(&child, index, domain, site);
            if let (Role::PadEnable, [.., level, value]) = (port.role, &connections[..]) {
                let bits =
                    self.pads.at_node(*level).expect("a pad's ports are in order").bits.clone();
                self.pads.drivers.push(Driver { bits, value: *value, enable: node, site });
            }
            if matches!(port.role, Role::Data(_)) {
                data.push(node);
            }
            connections.push(node);
        }
        for GrayInput { port, bits, site } in &child.gray_inputs {
            let code = self.slice(connections[*port], bits.start, bits.len() as u32, site);
            self.gray_codes.push((code, site));
        }
        for &ResetInput { port, bit, is_inverted, unsynchronized } in &child.reset_inputs {
            let level = self.slice(connections[port], bit, 1, site);
            let node = if is_inverted { self.push(Op::Not(level), 1, site) } else { level };
            let is_synchronized = unsynchronized.is_none();
            self.async_resets.push(draft::AsyncReset { node, site, is_synchronized });
        }
        let (module, _) = self.shared.modules.insert_full(child);
        self.instances.push(Instance {
            name: String::new(),
            module,
            connections,
            usage: Usage::Dead,
        });
        self.label(Subject::Instance(instance), String::new());
        data
    }

    /// The node for the port at `index` of the next instance, which is in `domain` here.
    fn connection(
        &mut self,
        child: &Definition,
        index: usize,
        domain: usize,
        site: Site,
    ) -> NodeId {
        let port = &child.ports[index];
        let node = match (port.role, port.direction) {
            (Role::Clock, _) => return self.clock(domain, site),
            (_, Direction::Output) => {
                let instance = self.instances.len() as u32;
                let op = Op::InstanceOutput { instance, port: index as u32 };
                let node = self.push(op, port.width, site);
                self.sources.insert(node, domain);
                return node;
            }
            (Role::Reset, _) => {
                let kind = child.domains[port.domain].reset;
                let reset = self.reset(self.context_in(domain), site);
                if kind.is_active_low() { self.push(Op::Not(reset), 1, site) } else { reset }
            }
            _ if port.pulls.is_some() => self.instance_pad(child, port, site),
            _ => {
                let description = format!("input `{}` of `{}`", port.name, child.name);
                self.wire(port.width, Some(description), site)
            }
        };
        self.sinks.push(Sink { node, domain, site });
        node
    }

    fn instance_pad(&mut self, child: &Definition, port: &Port, site: Site) -> NodeId {
        let (kind, name) = match port.direction {
            Direction::Inout => (PadKind::Inout, &port.name[..]),
            _ => (PadKind::Instance, port.name.strip_suffix("_i").unwrap_or(&port.name)),
        };
        let first = self.pads.bit_count();
        for (bit, pull) in (first..).zip(port.pulls.iter().flatten()) {
            self.pads.pulls.extend(pull.map(|pull| (bit, pull, site)));
        }
        self.add_pad(port.width, kind, format!("pad `{name}` of `{}`", child.name), site)
    }
}
