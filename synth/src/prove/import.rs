//! From Yosys's gates to a [`Model`].

use rustc_hash::FxHashMap;

use super::clocks::Clocks;
use super::flip_flop::{AsyncReset, FlipFlop};
use super::model::{Memory, Model, Read, Register, Source, Write};
use crate::error::require;
use crate::{Error, Result};
use gatesmith_aig::Lit;
use gatesmith_aig::graph::constant;
use gatesmith_dsl::internal::yosys_json::{Bit, Cell, Module as Gates};
use gatesmith_dsl::netlist::Edge;

const GATES: [&str; 6] = ["$_NOT_", "$_AND_", "$_OR_", "$_XOR_", "$_XNOR_", "$_MUX_"];
const READS: [&str; 2] = ["$memrd", "$memrd_v2"];
const WRITE: &str = "$memwr_v2";
const INIT: &str = "$meminit_v2";

struct Import<'a> {
    gates: &'a Gates,
    model: Model,
    wires: FxHashMap<Bit, Lit>,
    /// A cell for each of the model's registers, by its index there.
    flip_flops: Vec<(usize, &'a Cell)>,
    /// What each output of a flip-flop with an asynchronous reset is while that does not act.
    stored: FxHashMap<Bit, Lit>,
}

pub(crate) fn import(gates: &Gates, clocks: &Clocks) -> Result<Model> {
    let mut import = Import {
        gates,
        model: Model::default(),
        wires: FxHashMap::default(),
        flip_flops: Vec::new(),
        stored: FxHashMap::default(),
    };
    import.refuse_what_has_no_model()?;
    for net in clocks.nets.iter().filter_map(|name| gates.netnames.get(name)) {
        let clock = clocks.add_one(&mut import.model);
        import.wires.insert(net.bits[0], clock);
    }
    import.declare_registers();
    import.declare_memories();
    import.logic()?;
    import.connect_registers()?;
    import.connect_writes()?;
    for (name, net) in gates.netnames.iter().filter(|(_, net)| net.hide_name == 0) {
        let bits = import.word(&net.bits);
        import.model.nets.insert(name.clone(), bits);
    }
    Ok(import.model)
}

pub(crate) fn has_falling_edges(gates: &Gates) -> bool {
    gates.cells.values().any(|cell| match FlipFlop::of_type(&cell.kind) {
        Some(flip_flop) => flip_flop.edge == Edge::Falling,
        None => cell.kind == WRITE && edge_of_write(cell) == Edge::Falling,
    })
}

fn edge_of_write(cell: &Cell) -> Edge {
    if cell.number("CLK_POLARITY") == 1 { Edge::Rising } else { Edge::Falling }
}

/// The ports through which a cell's output follows its inputs within a step.
struct Ports {
    inputs: &'static [&'static str],
    output: &'static str,
}

fn ports(cell: &Cell) -> Ports {
    match cell.kind.as_str() {
        kind if READS.contains(&kind) => Ports { inputs: &["ADDR"], output: "DATA" },
        kind if FlipFlop::of_type(kind).is_some() => Ports { inputs: &["R"], output: "Q" },
        _ => Ports { inputs: &["A", "B", "S"], output: "Y" },
    }
}

impl<'a> Import<'a> {
    fn cells(&self, kinds: &[&str]) -> Vec<&'a Cell> {
        self.gates.cells.values().filter(|cell| kinds.contains(&cell.kind.as_str())).collect()
    }

    fn flip_flop_cells(&self) -> Vec<(&'a Cell, FlipFlop)> {
        let cells = self.gates.cells.values();
        cells.filter_map(|cell| Some((cell, FlipFlop::of_type(&cell.kind)?))).collect()
    }

    fn free(&mut self) -> Lit {
        self.model.graph.leaf(Source::Free)
    }

    /// An `x`, a `z` and a wire with no driver can be anything.
    fn lit(&mut self, bit: Bit) -> Lit {
        let graph = &mut self.model.graph;
        match bit {
            Bit::Wire(_) => *self.wires.entry(bit).or_insert_with(|| graph.leaf(Source::Free)),
            Bit::Constant(_) => bit.known().map_or_else(|| self.free(), Lit::from),
        }
    }

    fn bit(&mut self, port: &[Bit]) -> Lit {
        port.first().map_or(Lit::FALSE, |&bit| self.lit(bit))
    }

    fn word(&mut self, port: &[Bit]) -> Vec<Lit> {
        port.iter().map(|&bit| self.lit(bit)).collect()
    }

    /// A name for a port's net, for errors.
    fn name(&self, port: &[Bit]) -> &'a str {
        let mut named = self.gates.netnames.iter().filter(|(_, net)| net.hide_name == 0);
        let found = named.find(|(_, net)| port.first().is_some_and(|bit| net.bits.contains(bit)));
        found.map_or("an unnamed net", |(name, _)| name)
    }

    fn refuse_what_has_no_model(&self) -> Result<()> {
        for (name, memory) in &self.gates.memories {
            require!(
                memory.start_offset >= 0,
                "a proof cannot model the negative addresses of `{name}`"
            );
        }
        for (name, cell) in &self.gates.cells {
            let kind = cell.kind.as_str();
            let is_modelled = match kind {
                INIT => true,
                WRITE => cell.number("CLK_ENABLE") == 1,
                _ if READS.contains(&kind) => cell.number("CLK_ENABLE") == 0,
                _ => GATES.contains(&kind) || FlipFlop::of_type(kind).is_some(),
            };
            require!(
                is_modelled,
                "a proof cannot model `{}`, a {kind} cell: it takes logic, memories and \
                 flip-flops, whose asynchronous resets must give constants",
                if cell.port("Q").is_empty() { name } else { self.name(cell.port("Q")) }
            );
        }
        Ok(())
    }

    fn declare_registers(&mut self) {
        let inits = FxHashMap::from_iter(self.gates.inits());
        // Twins become one, so that a check's copy of a register tells induction its value.
        let mut twins = FxHashMap::default();
        for (cell, kind) in self.flip_flop_cells() {
            let output = cell.port("Q")[0];
            let Model { graph, registers, .. } = &mut self.model;
            let init = inits.get(&output).copied();
            // Two that start undefined can differ until their first edge.
            let likeness = (kind, ["C", "D", "R"].map(|port| cell.port(port)), init.ok_or(output));
            let lit = *twins.entry(likeness).or_insert_with(|| {
                let lit = graph.leaf(Source::Register(registers.len()));
                self.flip_flops.push((registers.len(), cell));
                registers.push(Register { init, next: lit });
                lit
            });
            let outputs = if kind.reset.is_some() { &mut self.stored } else { &mut self.wires };
            outputs.insert(output, lit);
        }
    }

    fn declare_memories(&mut self) {
        self.model.memories.extend(self.gates.memories.values().map(|memory| Memory {
            width: memory.width,
            addresses: memory.start_offset as u64..memory.start_offset as u64 + memory.size,
            init: Default::default(),
            writes: Vec::new(),
        }));
        let mut inits = self.cells(&[INIT]);
        inits.sort_by_key(|cell| cell.number("PRIORITY"));
        for cell in inits {
            let index = self.gates.memory_of(cell);
            let Memory { width, init, .. } = &mut self.model.memories[index];
            let digits = cell.port("ADDR").iter().rev().map(|bit| bit.known() == Some(true));
            let first = digits.fold(0, |number, digit| number << 1 | u64::from(digit));
            for (address, data) in (first..).zip(cell.port("DATA").chunks(*width)) {
                let word = init.entry(address).or_insert_with(|| vec![None; *width]);
                for ((bit, new), enable) in word.iter_mut().zip(data).zip(cell.port("EN")) {
                    *bit = if enable.known() == Some(true) { new.known() } else { *bit };
                }
            }
        }
    }

    /// Adds the gates, reads and asynchronous resets, each after those that drive it.
    fn logic(&mut self) -> Result<()> {
        let mut cells = self.cells(&[&GATES[..], &READS].concat());
        let flip_flops = self.flip_flop_cells().into_iter();
        cells.extend(flip_flops.filter(|(_, kind)| kind.reset.is_some()).map(|(cell, _)| cell));
        let mut drivers = FxHashMap::default();
        for (index, cell) in cells.iter().enumerate() {
            drivers.extend(cell.port(ports(cell).output).iter().map(|&bit| (bit, index)));
        }
        let mut entered = vec![false; cells.len()];
        let mut done = vec![false; cells.len()];
        let mut pending: Vec<_> = (0..cells.len()).collect();
        while let Some(&index) = pending.last() {
            let cell = cells[index];
            let Ports { inputs, output } = ports(cell);
            let bits = inputs.iter().flat_map(|input| cell.port(input));
            let awaited = bits.filter_map(|bit| drivers.get(bit)).find(|&&driver| !done[driver]);
            entered[index] = true;
            if let Some(&driver) = awaited {
                require!(!entered[driver], "`{}` is in a loop", self.name(cell.port(output)));
                pending.push(driver);
                continue;
            }
            pending.pop();
            if !std::mem::replace(&mut done[index], true) {
                let lits = match output {
                    "Y" => vec![self.gate(cell)],
                    "Q" => vec![self.unless_reset(cell, self.stored[&cell.port("Q")[0]])],
                    _ => self.read(cell),
                };
                self.wires.extend(cell.port(output).iter().copied().zip(lits));
            }
        }
        Ok(())
    }

    fn gate(&mut self, cell: &Cell) -> Lit {
        let [a, b, select] = ["A", "B", "S"].map(|port| self.bit(cell.port(port)));
        let graph = &mut self.model.graph;
        match cell.kind.as_str() {
            "$_NOT_" => !a,
            "$_AND_" => graph.and(a, b),
            "$_OR_" => graph.or(a, b),
            "$_XOR_" => graph.xor(a, b),
            "$_XNOR_" => !graph.xor(a, b),
            _ => graph.mux(select, b, a),
        }
    }

    /// `otherwise`, but for the steps in which a flip-flop's asynchronous reset acts.
    fn unless_reset(&mut self, cell: &Cell, otherwise: Lit) -> Lit {
        let reset = FlipFlop::of_type(&cell.kind).and_then(|kind| kind.reset);
        let Some(AsyncReset { level, value }) = reset else { return otherwise };
        let is_high = self.bit(cell.port("R"));
        self.model.graph.mux(if level { is_high } else { !is_high }, value.into(), otherwise)
    }

    /// Past either end of its memory, a read can give anything.
    fn read(&mut self, cell: &Cell) -> Vec<Lit> {
        let memory = self.gates.memory_of(cell);
        let address = self.word(cell.port("ADDR"));
        let Model { graph, memories, reads, .. } = &mut self.model;
        let Memory { width, addresses, .. } = &memories[memory];
        let port = reads.len();
        let below = graph.less(&address, &constant(addresses.start));
        let before_end = graph.less(&address, &constant(addresses.end));
        let inside = graph.and(!below, before_end);
        reads.push(Read { memory, address });
        let bit = |bit| {
            let stored = graph.leaf(Source::Read { port, bit });
            let any = graph.leaf(Source::Free);
            graph.mux(inside, stored, any)
        };
        (0..*width).map(bit).collect()
    }

    fn edge(&mut self, port: &[Bit], edge: Edge) -> Result<Lit> {
        let clock = self.bit(port);
        let known = self.model.edges.get(&(clock, edge));
        known.copied().ok_or_else(|| derived_clock(self.name(port)))
    }

    fn connect_registers(&mut self) -> Result<()> {
        for (index, cell) in std::mem::take(&mut self.flip_flops) {
            let kind = FlipFlop::of_type(&cell.kind).expect("it was found by its type");
            let edge = self.edge(cell.port("C"), kind.edge)?;
            let new = self.bit(cell.port("D"));
            let old = self.bit(cell.port("Q"));
            let next = self.model.graph.mux(edge, new, old);
            self.model.registers[index].next = self.unless_reset(cell, next);
        }
        Ok(())
    }

    fn connect_writes(&mut self) -> Result<()> {
        let mut writes = self.cells(&[WRITE]);
        writes.sort_by_key(|cell| cell.number("PORTID"));
        for cell in writes {
            let memory = self.gates.memory_of(cell);
            let edge = self.edge(cell.port("CLK"), edge_of_write(cell))?;
            let address = self.word(cell.port("ADDR"));
            let mut enables = self.word(cell.port("EN"));
            let data = self.word(cell.port("DATA"));
            for enable in &mut enables {
                *enable = self.model.graph.and(*enable, edge);
            }
            self.model.memories[memory].writes.push(Write { address, enables, data });
        }
        Ok(())
    }
}

pub(crate) fn derived_clock(net: &str) -> Error {
    Error::Invalid(format!("a proof needs every clock to come from a port, and `{net}` does not"))
}
