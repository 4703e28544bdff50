//! Yosys's cells, with what drives each bit and what it is called.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::json::{self, Bit, Cell, Net};
use super::{Result, refuse_any};
use crate::MAX_WIDTH;
use crate::netlist::Direction;

pub(super) const FLOATING: Bit = Bit::Constant('z');

/// A bit of a cell's output, or of an input port, by their positions in the module.
#[derive(Clone, Copy)]
pub(super) enum Driver {
    Cell { index: usize, offset: usize },
    Port { index: usize, offset: usize },
}

pub(super) struct Graph<'a> {
    pub module: &'a json::Module,
    pub cells: Vec<&'a Cell>,
    pub inits: FxHashMap<Bit, bool>,
    /// The source's own nets, with the best name for any bits first.
    pub nets: Vec<(&'a str, &'a Net)>,
    /// The multiplexers that can give a `z`.
    pub floating: FxHashSet<usize>,
    /// The wires of its `inout`s. A `z` stops there: whoever reads one gets its level.
    pub pads: FxHashSet<Bit>,
    drivers: FxHashMap<Bit, Driver>,
    /// The first of `nets` that has each bit.
    homes: FxHashMap<Bit, usize>,
}

impl Cell {
    pub(super) fn is_read(&self) -> bool {
        matches!(&self.kind[..], "$memrd" | "$memrd_v2")
    }

    pub(super) fn is_write(&self) -> bool {
        self.kind == "$memwr_v2"
    }

    pub(super) fn is_register(&self) -> bool {
        matches!(&self.kind[..], "$dff" | "$adff" | "$aldff")
    }

    pub(super) fn is_mux(&self) -> bool {
        matches!(&self.kind[..], "$mux" | "$pmux")
    }

    /// Of a module, which is a black box since it was not flattened.
    pub(super) fn is_instance(&self) -> bool {
        !self.kind.starts_with('$') || self.kind.starts_with("$paramod")
    }

    pub(super) fn is_output(&self, port: &str) -> bool {
        matches!(port, "Y" | "Q") || port == "DATA" && self.is_read()
    }

    pub(super) fn output(&self) -> &[Bit] {
        let mut ports = self.connections.iter();
        ports.find(|(port, _)| self.is_output(port)).map_or(&[], |(_, bits)| bits)
    }

    /// What it reads, but for its clock.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Bit> {
        let is_data = |port: &str| !self.is_output(port) && !matches!(port, "CLK" | "TRG");
        let ports = self.connections.iter().filter(move |(port, _)| is_data(port));
        ports.flat_map(|(_, bits)| bits.iter().copied())
    }

    /// The values that a multiplexer chooses from.
    fn arms(&self) -> impl Iterator<Item = &Bit> {
        self.port("A").iter().chain(self.port("B"))
    }
}

impl<'a> Graph<'a> {
    pub(super) fn new(module: &'a json::Module) -> Result<Self> {
        let named = module.netnames.iter().filter(|(_, net)| net.hide_name == 0);
        let mut nets = Vec::from_iter(named.map(|(name, net)| (name.as_str(), net)));
        // A port keeps its name anyway, and a `$` is in the names of a function's variables.
        nets.sort_by_key(|&(name, _)| {
            let is_port = module.ports.contains_key(name);
            (name.contains('$'), is_port, name.matches('.').count())
        });
        let mut homes = FxHashMap::default();
        for (index, (_, net)) in nets.iter().enumerate().rev() {
            homes.extend(net.bits.iter().map(|&bit| (bit, index)));
        }
        let inouts = module.ports.values().filter(|port| port.direction == Direction::Inout);
        let pads = inouts.flat_map(|port| &port.bits).filter(|bit| matches!(bit, Bit::Wire(_)));
        let mut graph = Self {
            module,
            cells: module.cells.values().collect(),
            inits: module.inits().collect(),
            nets,
            floating: FxHashSet::default(),
            drivers: FxHashMap::default(),
            pads: pads.copied().collect(),
            homes,
        };
        refuse_any(graph.oversized())?;
        refuse_any(graph.find_drivers())?;
        graph.find_floating();
        Ok(graph)
    }

    fn oversized(&self) -> Vec<String> {
        let is_oversized = |net: &&Net| net.bits.len() > MAX_WIDTH as usize;
        let fault = |net: &Net| {
            let bits = net.bits.len();
            let cause = format!("a signal of {bits} bits is over the limit of {MAX_WIDTH}");
            at(net.attributes.place(), cause)
        };
        self.module.netnames.values().filter(is_oversized).map(fault).collect()
    }

    /// Returns a fault for each net that has several.
    fn find_drivers(&mut self) -> Vec<String> {
        let mut faults = IndexSet::new();
        for (index, (name, port)) in self.module.ports.iter().enumerate() {
            let inputs =
                port.bits.iter().enumerate().filter(|_| port.direction == Direction::Input);
            for (offset, &bit) in inputs {
                if !self.add_driver(bit, Driver::Port { index, offset }) {
                    let fault = format!("the input `{name}` is joined to another driver");
                    faults.insert(at(self.place_of_net(name), fault));
                }
            }
        }
        for (index, cell) in self.module.cells.values().enumerate() {
            for (offset, &bit) in cell.output().iter().enumerate() {
                if !self.add_driver(bit, Driver::Cell { index, offset }) {
                    let fault = match bit {
                        Bit::Constant(_) => "a net is driven by logic and by a constant".to_owned(),
                        _ => format!("{} has more than one driver", self.describe(bit)),
                    };
                    faults.insert(self.fault(cell, fault));
                }
            }
        }
        faults.into_iter().collect()
    }

    /// Returns whether it is the only one.
    fn add_driver(&mut self, bit: Bit, driver: Driver) -> bool {
        matches!(bit, Bit::Wire(_)) && self.drivers.insert(bit, driver).is_none()
    }

    fn find_floating(&mut self) {
        let mut readers = vec![Vec::new(); self.cells.len()];
        let mut pending = Vec::new();
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| cell.is_mux()) {
            for &bit in cell.arms() {
                match self.driver(bit) {
                    _ if bit == FLOATING => pending.push(index),
                    Some(Driver::Cell { index: source, .. }) if !self.pads.contains(&bit) => {
                        readers[source].push(index);
                    }
                    _ => {}
                }
            }
        }
        while let Some(index) = pending.pop() {
            if self.floating.insert(index) {
                pending.extend(&readers[index]);
            }
        }
    }

    /// Whether a reader of `bit` can get a `z`.
    pub(super) fn can_float(&self, bit: Bit) -> bool {
        !self.pads.contains(&bit) && self.can_be_let_go(bit)
    }

    pub(super) fn can_be_let_go(&self, bit: Bit) -> bool {
        match self.driver(bit) {
            Some(Driver::Cell { index, .. }) => self.floating.contains(&index),
            _ => bit == FLOATING,
        }
    }

    pub(super) fn driver(&self, bit: Bit) -> Option<Driver> {
        self.drivers.get(&bit).copied()
    }

    /// The cell that drives `bit`, and which bit of its output that is.
    pub(super) fn cell_of(&self, bit: Bit) -> Option<(&'a Cell, usize)> {
        match self.driver(bit)? {
            Driver::Cell { index, offset } => Some((self.cells[index], offset)),
            Driver::Port { .. } => None,
        }
    }

    /// Whether two bits are one, or are alike all through the multiplexers that give them.
    pub(super) fn are_equal(&self, a: Bit, b: Bit) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            match (self.driver(a), self.driver(b)) {
                _ if a == b || !seen.insert((a, b)) => {}
                (
                    Some(Driver::Cell { index, offset }),
                    Some(Driver::Cell { index: other, offset: other_offset }),
                ) if index == other && self.cells[index].is_mux() => {
                    let mux = self.cells[index];
                    let arms = mux.port("B").chunks(mux.output().len()).chain([mux.port("A")]);
                    pending.extend(arms.map(|arm| (arm[offset], arm[other_offset])));
                }
                _ => return false,
            }
        }
        true
    }

    /// The net that best names `bit`.
    pub(super) fn home(&self, bit: Bit) -> Option<(&'a str, &'a Net)> {
        let is_wire = matches!(bit, Bit::Wire(_));
        self.homes.get(&bit).filter(|_| is_wire).map(|&index| self.nets[index])
    }

    /// What a message calls `bit`.
    pub(super) fn describe(&self, bit: Bit) -> String {
        let name = match self.driver(bit) {
            Some(Driver::Port { index, .. }) => Some(self.port_name(index)),
            _ => self.home(bit).map(|(name, _)| name),
        };
        name.map_or("a signal".to_owned(), |name| format!("`{name}`"))
    }

    pub(super) fn port_name(&self, index: usize) -> &'a str {
        self.module.ports.get_index(index).map_or("", |(name, _)| name)
    }

    pub(super) fn place_of_net(&self, name: &str) -> Option<String> {
        self.module.netnames.get(name)?.attributes.place()
    }

    pub(super) fn place(&self, cell: &Cell) -> Option<String> {
        let of_output = || self.home(*cell.output().first()?)?.1.attributes.place();
        cell.attributes.place().or_else(of_output)
    }

    pub(super) fn fault(&self, cell: &Cell, cause: String) -> String {
        at(self.place(cell), cause)
    }
}

/// `cause`, after its place if that is known.
pub(super) fn at(place: Option<String>, cause: String) -> String {
    place.map_or(cause.clone(), |place| format!("{place}: {cause}"))
}
