//! Clock domains: making them, and putting things in them.

use std::panic::Location;

use crate::clocking::Clocking;
use crate::draft::{self, Context, Draft};
use crate::netlist::{ClockOrigin, Edge, NodeId, Op, Site};
use crate::{Module, Sig};

/// The crossing check keeps a set of domains in one word.
const MAX_DOMAINS: usize = 64;

/// A clock, the edge of it that registers take, and a reset.
///
/// Unless it is told otherwise it has the rising edge and a synchronous, active-high reset, or in
/// an instance whatever the domain that it joins has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Domain {
    owner: u32,
    index: usize,
    edge: Edge,
}

impl Domain {
    /// The same clock and reset, on the falling edge. Values pass between the two edges freely,
    /// and have half a cycle to do so.
    #[must_use = "put registers in it with `m.within`"]
    pub fn falling_edge(self) -> Self {
        Self { edge: Edge::Falling, ..self }
    }

    /// The same clock and reset, on the rising edge.
    #[must_use = "put registers in it with `m.within`"]
    pub fn rising_edge(self) -> Self {
        Self { edge: Edge::Rising, ..self }
    }
}

impl Draft {
    pub(crate) fn domain_named(&mut self, name: &str, site: Site) -> usize {
        match self.domains.iter().position(|domain| domain.name == name) {
            Some(index) => index,
            None => self.add_domain(name.to_owned(), site),
        }
    }

    pub(crate) fn add_domain(&mut self, name: String, site: Site) -> usize {
        if self.domains.len() == MAX_DOMAINS {
            self.report(site, format!("a module can have at most {MAX_DOMAINS} clock domains"));
            return 0;
        }
        let domain = draft::Domain {
            clocking: self.inherited_clocking(&name),
            name,
            origin: ClockOrigin::Port,
            frequency: None,
            is_frequency_stated: false,
            clock: self.placeholder(1, site),
            reset: self.placeholder(1, site),
            reset_port: self.placeholder(1, site),
            reset_source: None,
            is_reset_used: false,
            clock_name: None,
            reset_name: None,
        };
        self.domains.push(domain);
        self.domains.len() - 1
    }

    fn inherited_clocking(&self, name: &str) -> Clocking {
        let joined = self.setting.domains.iter().find(|(joined, _)| joined == name);
        joined.map(|&(_, clocking)| clocking).unwrap_or_default()
    }

    pub(crate) fn domain_index(&mut self, domain: Domain, site: Site) -> usize {
        if domain.owner == self.owner {
            return domain.index;
        }
        self.report(site, "this clock domain belongs to another module");
        0
    }

    /// What errors call a domain.
    pub(crate) fn describe_domain(&self, index: usize) -> String {
        match &self.domains[index].name[..] {
            "" => "the default clock domain".to_owned(),
            name => format!("clock domain `{name}`"),
        }
    }

    /// Whether a domain has a clock so far, or has only ports.
    pub(crate) fn is_clocked(&self, domain: usize) -> bool {
        !matches!(self.nodes[self.domains[domain].clock.index()].op, Op::Const(_))
    }

    pub(crate) fn use_as_port(&mut self, node: NodeId) -> NodeId {
        let op = &mut self.nodes[node.index()].op;
        if matches!(op, Op::Const(_)) {
            *op = Op::Input(node.0);
        }
        node
    }

    pub(crate) fn clock(&mut self, domain: usize, site: Site) -> NodeId {
        if let ClockOrigin::Instance { .. } = self.domains[domain].origin {
            let domain = self.describe_domain(domain);
            self.report(site, format!("the clock of {domain} is inside an instance; make it here"));
        }
        self.use_as_port(self.domains[domain].clock)
    }

    /// The current context moved to `domain`. A stand-in reset stays with its own domain.
    pub(crate) fn context_in(&self, domain: usize) -> Context {
        if domain == self.context.domain {
            return self.context;
        }
        Context { domain, edge: self.domains[domain].clocking.edge, reset: None, ..self.context }
    }

    pub(crate) fn context_for(&mut self, domain: Domain, site: Site) -> Context {
        let index = self.domain_index(domain, site);
        Context { edge: domain.edge, ..self.context_in(index) }
    }

    pub(crate) fn domain_handle(&self, index: usize) -> Domain {
        Domain { owner: self.owner, index, edge: self.domains[index].clocking.edge }
    }

    /// Whether `node` is an output of external Verilog or of a primitive.
    fn can_be_clock(&self, node: NodeId) -> bool {
        let Op::InstanceOutput { instance, .. } = self.nodes[node.index()].op else { return false };
        let module = &self.shared.modules[self.instances[instance as usize].module];
        module.external.is_some() || module.mapping.is_some()
    }

    /// Gives the domain `name`, which must have had no clock and no reset, this clock.
    pub(crate) fn derive_domain(&mut self, name: &str, clock: NodeId, site: Site) -> Domain {
        let index = self.domain_named(name, site);
        let domain = &self.domains[index];
        let is_taken = domain.origin != ClockOrigin::Port || domain.is_reset_used;
        if name.is_empty() || is_taken || self.is_clocked(index) {
            self.report(site, format!("there is already a clock domain named `{name}`"));
        } else {
            // What this module said of it stays, and what a parent's namesake gave it goes.
            let inherited = self.inherited_clocking(name);
            let domain = &mut self.domains[index];
            let hz = domain.frequency.map(|(hz, _)| hz);
            let own_reset = Some(domain.clocking.reset).filter(|&kind| kind != inherited.reset);
            domain.clock = clock;
            domain.origin = ClockOrigin::Derived;
            domain.clocking =
                Clocking { hz, edge: Edge::Rising, reset: own_reset.unwrap_or_default() };
        }
        self.domain_handle(index)
    }
}

impl Module {
    /// The domain with the ports `{name}_clk` and `{name}_rst`. The default one, with `clk` and
    /// `rst`, has the empty name. Either port exists only if something uses it.
    #[track_caller]
    pub fn domain(&self, name: &str) -> Domain {
        let site = Location::caller();
        draft::with(|draft| {
            let index = draft.domain_named(name, site);
            draft.domain_handle(index)
        })
    }

    /// A domain clocked by an output of an [external](Module::external) module, such as a
    /// transceiver. Ports may be in it. Say its [frequency](Domain::mhz), or it cannot be timed.
    /// It has no reset until [`reset_by`](Domain::reset_by) or
    /// [`with_reset`](Module::with_reset) gives one.
    #[track_caller]
    pub fn derived_domain(&self, name: &str, clock: Sig) -> Domain {
        let site = Location::caller();
        draft::with(|draft| {
            let clock = draft.condition(clock, site);
            if !draft.can_be_clock(clock) {
                draft.report(site, "a clock must come from an external module; use an enable");
                let index = draft.domain_named(name, site);
                return draft.domain_handle(index);
            }
            draft.derive_domain(name, clock, site)
        })
    }

    /// The domain that new registers belong to.
    pub fn current_domain(&self) -> Domain {
        draft::with(|draft| {
            let Context { domain, edge, .. } = draft.context;
            Domain { edge, ..draft.domain_handle(domain) }
        })
    }

    /// Puts the registers, memory ports, instances and checks that `body` makes in `domain`.
    #[track_caller]
    pub fn within<R>(&self, domain: Domain, body: impl FnOnce() -> R) -> R {
        let site = Location::caller();
        let context = draft::with(|draft| draft.context_for(domain, site));
        self.in_context(context, body)
    }
}
