//! Joins the access and execute units of one compute unit, to each other and to the memory.

use std::collections::BTreeMap;

use gatesmith_dsl::prelude::*;
use gatesmith_frontend::kernel::Access;
use gatesmith_frontend::kernel::graph::{Op, POINTER_BITS, Shared, Value};

use super::bus::Ports;
use super::control::Arguments;
use super::link::{Message, Outlet, Supply};
use super::locks::Locks;
use super::operations::label;
use super::store::StoreChannelIo;
use super::unit::{UnitIo, part};
use super::{Dae, bounds_check};
use crate::dae::registers::UNKNOWN_SIZE;
use crate::memory::Port;
use crate::stream::StreamExt;

/// The depth of a channel that does not lead through the memory.
const DIRECT_DEPTH: u64 = 4;

pub(crate) struct Wiring<'a> {
    pub m: &'a Module,
    pub design: &'a Dae,
    pub units: &'a [UnitIo],
    /// The number of the compute unit.
    pub copy: u32,
    pub locks: &'a Locks,
}

/// What the host tells the channels.
pub(crate) struct Settings {
    pub start: Sig,
    pub is_coupled: Sig,
    /// For each of the source's accesses, how many entries its channels may use.
    pub limits: Vec<Sig>,
}

impl Wiring<'_> {
    /// The number of the execute unit.
    fn execute(&self) -> usize {
        self.units.len() - 1
    }

    fn outlet(&self, value: Value) -> Outlet {
        let mut units = self.design.plan.units.iter().zip(self.units);
        let (slice, unit) =
            units.find(|(slice, _)| slice.sends.contains(&value)).expect("it is sent");
        part(&unit.send, &slice.sends, value)
    }

    fn supplies(&self, value: Value) -> impl Iterator<Item = Supply> {
        let units = self.design.plan.units.iter().zip(self.units);
        let readers = units.filter(move |(slice, _)| slice.receives.contains(&value));
        readers.map(move |(slice, unit)| part(&unit.receive, &slice.receives, value))
    }

    /// Builds every channel. Returns their ports, and whether every store has left them.
    pub(crate) fn connect(&self, settings: &Settings) -> (Ports, Sig) {
        let mut ports = Ports::default();
        let mut stores = BTreeMap::new();
        for &(source, ref access) in &self.design.plan.channels {
            let limit = settings.limits[source];
            match self.design.plan.graph[access.node].op {
                Op::Shared(what) => {
                    ports.shared.push(self.connect_shared(source, access, what, limit))
                }
                Op::Load => ports.own.push(self.connect_load(source, access, settings)),
                _ => {
                    let channel = self.connect_store(source, access, limit);
                    ports.own.push(channel.memory);
                    stores.insert(access.node, channel);
                }
            }
        }
        for &value in &self.design.plan.units[self.execute()].sends {
            if !stores.contains_key(&value) {
                self.connect_directly(value, &stores);
            }
        }
        for value in self.design.plan.graph.shared() {
            self.connect_lock(value);
        }
        ports.own.extend(&self.units[self.execute()].cache);
        let is_stored = stores.values().fold(lit(1, 1), |all, store| all & store.is_empty);
        (ports, is_stored)
    }

    fn connect_load(&self, source: usize, access: &Access, settings: &Settings) -> Port {
        let &Settings { start, is_coupled, ref limits } = settings;
        let plan = &self.design.plan;
        let load = access.node;
        let channel = self
            .m
            .instance(&self.design.load_channel(source, access))
            .named(&label(&plan.graph, load));
        let limit = limits[source].resize(channel.limit.width());
        (channel.start, channel.is_coupled, channel.limit).drive((start, is_coupled, limit));
        let Outlet { messages, is_coming } = self.outlet(load);
        let messages = messages.map(|message| Message { enable: message.enable.any(), ..message });
        channel.access.drive(Outlet { messages, is_coming });
        for (supply, reader) in self.supplies(load).zip(channel.reader) {
            supply.drive(reader);
        }
        channel.memory
    }

    fn connect_store(&self, source: usize, access: &Access, limit: Sig) -> StoreChannelIo {
        let plan = &self.design.plan;
        let store = access.node;
        let channel = self
            .m
            .instance(&self.design.store_channel(source, access))
            .named(&label(&plan.graph, store));
        channel.limit.drive(limit.resize(channel.limit.width()));
        channel.access.drive(self.outlet(store));
        channel.flush.drive(self.units[self.execute()].is_finished);
        channel
    }

    fn connect_shared(&self, source: usize, access: &Access, what: Shared, limit: Sig) -> Port {
        let channel = self.m.instance(&self.design.shared_channel(source, access, what));
        let channel = channel.named(&label(&self.design.plan.graph, access.node));
        channel.limit.drive(limit.resize(channel.limit.width()));
        channel.access.drive(self.outlet(access.node));
        let Stream { data, valid, ready } = channel.answers;
        ready.drive(self.hand_out(access.node, data, valid & ready));
        channel.memory
    }

    /// Passes over what is no lock and no fence.
    fn connect_lock(&self, value: Value) {
        let Op::Shared(what) = self.design.plan.graph[value].op else { return };
        if !what.is_access() {
            let turns = self.outlet(value).messages.stage();
            let done = self.locks.serve(self.m, self.copy, what, turns);
            done.ready.drive(self.hand_out(value, done.data, done.fire()));
        }
    }

    /// A FIFO to each reader of a value. Returns whether all have room.
    fn hand_out(&self, value: Value, data: Sig, is_sent: Sig) -> Sig {
        let mut has_room = lit(1, 1);
        for supply in self.supplies(value) {
            let sent = Stream::new(data, is_sent);
            has_room &= sent.ready;
            sent.fifo(self.m, DIRECT_DEPTH).feed(supply.values);
        }
        has_room
    }

    /// Hands out a value, or a fence, which first waits for its store.
    fn connect_directly(&self, value: Value, stores: &BTreeMap<Value, StoreChannelIo>) {
        let outlet = self.outlet(value);
        let mut is_open = lit(1, 1);
        if let Op::Fence(store) = self.design.plan.graph[value].op {
            self.m.when(outlet.is_coming, || stores[&store].flush.drive(1));
            is_open = stores[&store].is_empty;
        }
        let Stream { data, valid, ready } = outlet.messages;
        ready.drive(is_open & self.hand_out(value, data.data, valid));
    }

    /// Whether a stage of the execute unit waits for the memory, and no iteration ends.
    pub(crate) fn is_stalled(&self) -> Sig {
        let plan = &self.design.plan;
        let slice = &plan.units[self.execute()];
        let unit = &self.units[self.execute()];
        let is_memory = |value: Value| !matches!(plan.graph[value].op, Op::Final(_) | Op::Relay);
        let mut any_waits = unit.is_missing;
        for &value in &slice.receives {
            let supply = part(&unit.receive, &slice.receives, value);
            let waits = supply.is_wanted & !supply.values.valid;
            if is_memory(value) {
                any_waits |= waits;
            }
        }
        for &value in &slice.sends {
            let outlet = part(&unit.send, &slice.sends, value);
            let waits = outlet.is_coming & !outlet.messages.ready;
            if is_memory(value) {
                any_waits |= waits;
            }
        }
        any_waits & !unit.retires
    }

    /// Asserts that each access is aligned and within its buffer.
    pub(crate) fn check_bounds(&self, arguments: &Arguments) {
        let plan = &self.design.plan;
        let mut checks = BTreeMap::new();
        for (source, access) in &plan.channels {
            let site = plan.graph.site(access.node);
            let bytes = site.element_bytes();
            let messages = self.outlet(access.node).messages;
            let Message { enable, address, .. } = messages.data;
            let is_aligned = (address & (bytes - 1)).eq(0);
            let is_within = |lane: u32| {
                let address = (address & !(site.bytes - 1)) + u64::from(lane) * bytes;
                let holds = |&buffer: &usize| {
                    let offset = address - arguments.values[buffer].extend(POINTER_BITS);
                    let end = offset.widening_add(lit(bytes, POINTER_BITS));
                    let size = arguments.sizes[buffer];
                    end.le(size.extend(POINTER_BITS + 1)) | size.eq(UNKNOWN_SIZE)
                };
                access.buffers.iter().map(holds).collect::<Vec<_>>().pack().any() & is_aligned
            };
            let are_within = (0..site.lanes()).map(is_within).collect::<Vec<_>>().pack();
            *checks.entry(*source).or_insert(lit(1, 1)) &=
                !messages.fire() | (!enable | are_within).all();
        }
        for (source, holds) in checks {
            self.m.assert(&bounds_check(source), holds);
        }
    }
}
