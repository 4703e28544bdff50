//! Puts the channels of all a kernel's compute units on one AXI4 port.
//!
//! ```text
//! a unit's channels      ─▶ interconnect ────────────┐
//! another unit's         ─▶ interconnect ────────────┼─▶ interconnect ─▶ AXI4
//! everyone's shared ones ─▶ interconnect ─▶ atomics ─┘
//! ```

use std::collections::BTreeSet;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::AccessKind;

use super::Dae;
use crate::memory::{
    Atomics, Axi, AxiManager, Interconnect, Port, PortShape, Request, Response, Tailoring,
};

/// The bursts that AXI4 may have under way in each direction.
const IN_FLIGHT: u32 = 256;

/// The ports of one compute unit's channels.
#[derive(Default)]
pub(crate) struct Ports {
    pub own: Vec<Port>,
    pub shared: Vec<Port>,
}

pub(crate) struct Bus<'a> {
    m: &'a Module,
    design: &'a Dae,
    /// Every write so far has been answered.
    is_answered: Sig,
}

impl<'a> Bus<'a> {
    /// Returns whether every write is answered, and whether one of this cycle's answers is an error.
    #[named]
    pub(crate) fn attach(m: &'a Module, design: &'a Dae, units: &[Ports], axi: Axi) -> (Sig, Sig) {
        let mut bus = Self { m, design, is_answered: lit(1, 1) };
        let mut ports = Vec::new();
        ports.extend(units.iter().map(|unit| bus.join_own(&unit.own)));
        let shared: Vec<_> = units.iter().flat_map(|unit| unit.shared.clone()).collect();
        ports.extend((!shared.is_empty()).then(|| bus.join_shared(&shared)));
        let joined = if let [only] = ports[..] { only } else { bus.join_units(&ports) };

        let is_pipelined = design.plan.pace.is_tight;
        let tailoring =
            Tailoring { keeps_to_pages: true, is_unordered: !bus.needs_order(), is_pipelined };
        let manager = AxiManager::new(joined.shape()).in_flight(IN_FLIGHT).tailored(tailoring);
        let manager = m.instance(&manager);
        manager.client.drive(joined);
        axi.drive(manager.axi);
        (bus.is_answered, joined.response.valid & joined.response.data.error)
    }

    /// Whether any buffer is both read and written.
    fn needs_order(&self) -> bool {
        let buffers_without = |kind| {
            let others = self.design.kernel().accesses().iter().filter(move |it| it.kind != kind);
            others.flat_map(|access| &access.buffers).collect::<BTreeSet<_>>()
        };
        !buffers_without(AccessKind::Load).is_disjoint(&buffers_without(AccessKind::Store))
    }

    fn join(&self, ports: &[Port]) -> Port {
        Interconnect::join_planning(self.m, ports, self.design.plan.pace.is_tight)
    }

    fn join_own(&mut self, ports: &[Port]) -> Port {
        let joined = if ports.is_empty() {
            let idle = self.m.wire(self.design.port_shape().port());
            (idle.request.valid, idle.request.data, idle.response.ready).drive(0);
            self.join(&[idle])
        } else {
            self.join(ports)
        };
        self.await_writes(joined, |request| request.write & !request.continues());
        joined
    }

    /// Nothing is buffered before the interconnect, so all units see one order of what it has taken.
    fn join_shared(&mut self, ports: &[Port]) -> Port {
        let joined = self.join(ports);
        self.await_writes(joined, |request| request.write);
        let atomics = self.m.instance(&Atomics::new(joined.shape()));
        self.relay(joined, atomics.client);
        // An atomic operation is answered before it is written back, so its read counts for that.
        let is_atomics_own = |request: Request| request.id.msb();
        self.await_writes(atomics.memory, |request| request.write ^ is_atomics_own(request));
        atomics.memory
    }

    fn join_units(&self, ports: &[Port]) -> Port {
        let id_bits = ports.iter().map(|port| port.shape().id_bits).max().unwrap_or(0);
        let shape: PortShape = self.design.port_shape().with_id_bits(id_bits);
        let widened = |&port: &Port| {
            let wide = self.m.wire(shape.port());
            self.relay(port, wide);
            wide
        };
        self.join(&ports.iter().map(widened).collect::<Vec<_>>())
    }

    /// Connects a port to one whose ids and lengths may have more bits.
    fn relay(&self, from: Port, to: Port) {
        let pace = self.design.plan.pace;
        let PortShape { id_bits, len_bits, .. } = to.shape();
        let widen =
            |it: Request| Request { id: it.id.extend(id_bits), len: it.len.extend(len_bits), ..it };
        pace.relay(from.request).map(widen).feed(to.request);
        let narrow = |it: Response| Response { id: it.id.truncate(from.shape().id_bits), ..it };
        pace.stage(to.response.map(narrow)).feed(from.response);
    }

    /// The kernel does not end before each request that `will_write` has had a write's answer.
    #[named]
    fn await_writes(&mut self, port: Port, will_write: impl Fn(Request) -> Sig) {
        let m = self.m;
        let unanswered = m.reg(upto(2 * u64::from(IN_FLIGHT))).reset(0);
        let writes = port.request.fire() & will_write(port.request.data);
        let answers = port.response.fire() & port.response.data.write;
        m.when(writes & !answers, || unanswered.next(unanswered + 1))
            .elsewhen(answers & !writes, || unanswered.next(unanswered - 1));
        self.is_answered &= unanswered.eq(0);
    }
}
