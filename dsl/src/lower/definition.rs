//! Folds a draft's nodes, and moves its parts into a [`Definition`] that refers to the folded ones.

use std::collections::BTreeMap;
use std::mem::take;

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::{Lowering, io_cells};
use crate::draft::{self, Draft};
use crate::netlist::fold::Folder;
use crate::netlist::{AsyncReset, ClockDomain, Clocked, Definition, Memory, NetSites, NodeId, Op};
use crate::netlist::{Port, Register, Site};

/// A draft's graph after folding.
struct Folded {
    folder: Folder,
    /// What each of the draft's nodes became.
    new_ids: Vec<Option<NodeId>>,
    /// The same graph with no wire marked, if any is. An attribute changes no power-up value.
    unmarked: Option<Box<Folded>>,
}

impl Lowering {
    pub(super) fn definition(&mut self, sorted: &[NodeId]) -> Definition {
        let mut enums = self.enum_ports();
        let draft = &mut self.draft;
        let folded = Folded::of(draft, sorted, &draft.marked_wires());
        let mut module = Definition::default();
        for register in take(&mut draft.registers) {
            module.registers.push(folded.register(register, draft));
        }
        let memories = draft.memories.iter().map(|memory| memory.site).collect();
        for memory in take(&mut draft.memories) {
            module.memories.push(folded.memory(memory));
        }
        let io_cells = io_cells::find(draft);
        folded.move_other_parts(draft, &mut module);

        let Folded { folder, new_ids, .. } = folded;
        module.nodes = folder.into_nodes();
        let new = |old: NodeId| new_ids[old.index()].unwrap_or_default();
        module.reset_inputs = self.check_async_resets(&module, new);
        let child = |index| &self.draft.shared.modules[index];
        let markings = self.draft.markings.iter();
        let marked: Vec<_> = markings.filter_map(|marking| new_ids[marking.node.index()]).collect();
        module.mark_usage(&marked, |index| child(index).is_opaque(&child));
        io_cells::trace_to_ports(&io_cells, &mut module, &mut self.draft);
        self.find_enum_nets(&mut enums, &new_ids);
        self.give_names(&mut module, new);
        module.enums = enums.named(&module);
        let nets = self.net_sites(&module, &new_ids);
        module.sites = NetSites { nets, memories, places: self.places(&new_ids) };
        module
    }

    /// The place of the first node from Verilog that became each node.
    fn places(&mut self, new_ids: &[Option<NodeId>]) -> BTreeMap<NodeId, String> {
        let places = BTreeMap::from_iter(take(&mut self.draft.places)).into_iter().rev();
        places.filter_map(|(old, place)| Some((new_ids[old.index()]?, place))).collect()
    }

    /// The line of the first node that became each named net.
    fn net_sites(&self, module: &Definition, new_ids: &[Option<NodeId>]) -> Vec<(NodeId, Site)> {
        let mut is_wanted: Vec<_> = module.names.iter().map(Option::is_some).collect();
        let mut sites = Vec::new();
        for (new, &site) in new_ids.iter().zip(&self.draft.sites) {
            if let Some(new) = *new
                && take(&mut is_wanted[new.index()])
            {
                sites.push((new, site));
            }
        }
        sites
    }
}

impl Folded {
    fn of(draft: &Draft, sorted: &[NodeId], marked_wires: &FxHashSet<NodeId>) -> Self {
        let folder = Folder::with_capacity(sorted.len());
        let fold_unmarked = || Box::new(Self::of(draft, sorted, &FxHashSet::default()));
        let unmarked = (!marked_wires.is_empty()).then(fold_unmarked);
        let mut folded = Self { folder, new_ids: vec![None; draft.nodes.len()], unmarked };
        for &id in sorted {
            let node = &draft.nodes[id.index()];
            let op = folded.op(&node.op, draft);
            let mut new = folded.folder.add(op, node.width);
            if marked_wires.contains(&id) {
                new = folded.folder.boundary(new);
            }
            folded.new_ids[id.index()] = Some(new);
        }
        folded
    }

    fn new_id(&self, old: NodeId) -> NodeId {
        self.new_ids[old.index()].unwrap_or_default()
    }

    /// `old` on the folded operands.
    fn op(&self, old: &Op, draft: &Draft) -> Op {
        let mut in_loop = false;
        old.for_each_operand(|operand| in_loop |= self.new_ids[operand.index()].is_none());
        if in_loop {
            return Op::constant(BigUint::ZERO);
        }
        let op = old.map_operands(|operand| self.new_id(operand));
        // Linters refuse a constant address past the end, even where its word is ignored.
        if let Op::Read { memory, address, .. } = op
            && self.is_past_the_end(address, &draft.memories[memory as usize].body)
        {
            return Op::constant(BigUint::ZERO);
        }
        op
    }

    fn can_be_high(&self, bit: NodeId) -> bool {
        self.folder.value(bit).is_none_or(|value| value.bit(0))
    }

    fn is_past_the_end(&self, address: NodeId, memory: &Memory) -> bool {
        self.folder.value(address).is_some_and(|address| *address >= memory.depth.into())
    }

    fn register(&self, register: draft::Register, draft: &mut Draft) -> Register {
        let reset_value = register.reset.map(|reset| reset.value);
        let start = register.init.or(reset_value.filter(|_| !register.starts_apart_from_reset));
        let unmarked = self.unmarked.as_deref().unwrap_or(self);
        let init = start.and_then(|value| unmarked.folder.value(unmarked.new_id(value)).cloned());
        if let Some(given) = register.init
            && init.is_none()
        {
            draft.report(draft.sites[given.index()], "a power-up value must be constant");
        }
        let clock = self.new_id(draft.domains[register.context.domain].clock);
        let mut folded = Register {
            node: self.new_id(register.node),
            clock: Clocked { node: clock, edge: register.context.edge },
            next: self.new_id(register.next),
            async_reset: None,
            init,
            synchronizer: register.synchronizer,
        };
        let has_bits = draft.width(register.node) > 0;
        if let Some(reset) = register.reset.filter(|reset| reset.is_async && has_bits) {
            let value = self.folder.value(self.new_id(reset.value));
            if register.starts_apart_from_reset || value.is_some() && value == folded.init.as_ref()
            {
                self.add_async_reset(&mut folded, reset);
            } else {
                let rule =
                    "an asynchronous reset must give a constant, which is the power-up value";
                draft.report(draft.sites[reset.value.index()], rule);
            }
        }
        folded
    }

    fn add_async_reset(&self, register: &mut Register, reset: draft::Reset) {
        let value = self.new_id(reset.value);
        let signal = self.new_id(reset.signal);
        match *self.folder.op(signal) {
            Op::Const(ref always) if always.value.bit(0) => {
                register.next = value;
                register.init = self.folder.value(value).cloned();
            }
            Op::Const(_) => {}
            Op::Not(signal) => {
                register.async_reset = Some(AsyncReset { signal, is_active_low: true, value });
            }
            _ => register.async_reset = Some(AsyncReset { signal, is_active_low: false, value }),
        }
    }

    /// The memory without the writes and the ports that can never act.
    fn memory(&self, memory: draft::Memory) -> Memory {
        let is_read_across_clocks = memory.is_read_across_clocks();
        let mut memory = Memory { is_read_across_clocks, ..memory.body };
        for write in take(&mut memory.writes) {
            let write = write.map(|old| self.new_id(old));
            if self.can_be_high(write.enable) && !self.is_past_the_end(write.address, &memory) {
                memory.writes.push(write);
            }
        }
        for port in take(&mut memory.ports) {
            let mut port = port.map(|old| self.new_id(old));
            if !port.lanes.iter().any(|lane| self.can_be_high(lane.enable)) {
                port.lanes.clear();
            }
            if self.can_be_high(port.enable) && !self.is_past_the_end(port.address, &memory) {
                memory.ports.push(port);
            }
        }
        if memory.writes.is_empty() {
            memory.init.get_or_insert_default();
        }
        memory
    }

    /// Moves the parts that only need their nodes renumbered.
    fn move_other_parts(&self, draft: &mut Draft, module: &mut Definition) {
        for (port, _) in take(&mut draft.ports) {
            module.ports.push(Port { node: self.new_id(port.node), ..port });
        }
        for domain in take(&mut draft.domains) {
            let forgoes_reset = domain.is_reset_used && domain.is_never_reset();
            let draft::Domain { name, origin, frequency, is_frequency_stated, clocking, .. } =
                domain;
            let clock = self.new_id(domain.clock);
            module.domains.push(ClockDomain {
                name,
                clock,
                origin,
                frequency,
                is_frequency_stated,
                reset: clocking.reset,
                forgoes_reset,
            });
        }
        module.tristates = take(&mut draft.tristates);
        for pad in &mut module.tristates {
            for node in [&mut pad.level, &mut pad.value, &mut pad.enable] {
                *node = self.new_id(*node);
            }
        }
        module.oscillators = take(&mut draft.oscillators);
        for oscillator in &mut module.oscillators {
            oscillator.node = self.new_id(oscillator.node);
        }
        module.pins = take(&mut draft.pins);
        module.delays = take(&mut draft.delays);
        module.crossings = take(&mut draft.crossings);
        module.instances = take(&mut draft.instances);
        for node in module.instances.iter_mut().flat_map(|instance| &mut instance.connections) {
            *node = self.new_id(*node);
        }
        module.checks = take(&mut draft.checks);
        // What the design's parameters rule out is no gap in a test.
        draft.coverage.retain(|cover| self.can_be_high(self.new_id(cover.condition)));
        module.checks.append(&mut draft.coverage);
        for check in &mut module.checks {
            check.condition = self.new_id(check.condition);
            check.clock = check.clock.map(|clock| clock.map(|old| self.new_id(old)));
        }
        module.probes = take(&mut draft.probes);
        for probe in &mut module.probes {
            probe.node = self.new_id(probe.node);
        }
    }
}
