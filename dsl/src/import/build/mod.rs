//! Makes hardware of Yosys's cells, in the module being built.
//!
//! Each cell's output is a wire first, so cells can be taken in any order, and loops are found as
//! in any other design. An `x` is zero.

mod checks;
mod floating;
mod memories;
mod operators;
mod parts;
mod registers;

use std::panic::Location;

use rustc_hash::{FxHashMap, FxHashSet};

use super::VerilogPorts;
use super::clocks::Event;
use super::graph::{Driver, FLOATING, Graph, at};
use super::json::{Bit, Cell};
use super::ports::Roles;
use crate::netlist::{Direction, Edge};
use crate::{Bundle, Module, ResetKind, Sig, bits, draft};
use parts::{Part, join, number};

struct Builder<'a> {
    m: &'a Module,
    graph: &'a Graph<'a>,
    roles: &'a Roles,
    /// By position. A clock has none, and nor has an inverter of one.
    ports: Vec<Option<Sig>>,
    outputs: Vec<Option<Sig>>,
    /// What a reader of each bit of an `inout` gets.
    pad_levels: FxHashMap<Bit, Part>,
}

/// Who reads some bits, for the place of a fault.
#[derive(Clone, Copy)]
enum Reader<'a> {
    Cell(&'a Cell),
    Port(usize),
}

pub(super) fn build(m: &Module, graph: &Graph, roles: &Roles, io: &VerilogPorts) {
    let ports = vec![None; roles.names.len()];
    let pad_levels = FxHashMap::default();
    let mut builder = Builder { m, graph, roles, ports, outputs: Vec::new(), pad_levels };
    builder.declare_ports(io);
    builder.outputs = graph.cells.iter().map(|cell| builder.declare_output(cell)).collect();
    builder.give_names();
    let memories = builder.memories();
    for ((name, cell), &output) in graph.module.cells.iter().zip(&builder.outputs) {
        match output {
            Some(output) if cell.is_register() => output.drive(builder.register(cell)),
            Some(output) if cell.is_read() => output.drive(builder.read(cell, &memories)),
            Some(output) => output.drive(builder.logic(cell)),
            None if cell.output().is_empty() => builder.statement(name, cell),
            None => {}
        }
    }
    builder.drive_outputs(io);
}

/// A copy that any domain may read: crossings were looked for among the cells.
fn waived(value: Sig) -> Sig {
    draft::with(|draft| {
        let node = draft.waive(value.node, Location::caller());
        draft.handle(node)
    })
}

impl Builder<'_> {
    fn declare_ports(&mut self, io: &VerilogPorts) {
        let Self { m, roles, .. } = *self;
        let site = Location::caller();
        for &clock in &roles.clocks {
            draft::with(|draft| {
                let domain = draft.domain_named(&roles.domains[clock], site);
                draft.domains[domain].clock_name = Some(roles.names[clock].clone());
                draft.clock(domain, site);
            });
        }
        for &(reset, is_active_low) in &roles.resets {
            let kind = if is_active_low { ResetKind::SyncLow } else { ResetKind::SyncHigh };
            let is_acting = m.within(m.domain(&roles.domains[reset]).reset(kind), || m.in_reset());
            self.ports[reset] = Some(if is_active_low { !is_acting } else { is_acting });
            draft::with(|draft| {
                let domain = draft.domain_named(&roles.domains[reset], site);
                draft.domains[domain].reset_name = Some(roles.names[reset].clone());
            });
        }
        for port in &io.0 {
            self.ports[port.position] = Some(port.sig);
            self.declare_pad(port);
        }
    }

    fn declare_output(&self, cell: &Cell) -> Option<Sig> {
        let &first = cell.output().first()?;
        if self.graph.is_clock(first, &self.roles.clocks) {
            return None;
        }
        let wire = self.m.wire(bits(cell.output().len() as u32));
        set_place(wire, self.graph.place(cell));
        Some(wire)
    }

    /// Of several names for one signal the last is kept, so the best is given last.
    fn give_names(&self) {
        let ports = FxHashSet::from_iter(self.ports.iter().flatten().map(|port| port.node));
        for &(name, net) in self.graph.nets.iter().rev() {
            let parts: Option<Vec<_>> = net.bits.iter().map(|&bit| self.find(bit)).collect();
            if let Some(parts) = parts.filter(|parts| !parts.is_empty()) {
                let signal = join(&parts);
                if !ports.contains(&signal.node) {
                    draft::with(|draft| draft.name_exactly(signal.node, name.to_owned()));
                    set_place(signal, net.attributes.place());
                }
            }
        }
    }

    /// Where `bit` is, unless it is a clock or nothing drives it.
    fn find(&self, bit: Bit) -> Option<Part> {
        self.pad_levels.get(&bit).copied().or_else(|| self.find_driven(bit))
    }

    /// Like `find`, but on a pad it gives what the module drives that with.
    fn find_driven(&self, bit: Bit) -> Option<Part> {
        match (bit, self.graph.driver(bit)) {
            (Bit::Constant(digit), _) => Some(Part::Constant(digit == '1')),
            (_, Some(Driver::Cell { index, offset })) => {
                Some(Part::of(self.outputs[index]?, offset))
            }
            (_, Some(Driver::Port { index, offset })) => Some(Part::of(self.ports[index]?, offset)),
            (_, None) => self.graph.inits.get(&bit).map(|&value| Part::Constant(value)),
        }
    }

    /// The value of `bits`, none of which may float.
    fn value(&self, bits: &[Bit], reader: Reader) -> Sig {
        if let Some(&bit) = bits.iter().find(|&&bit| self.graph.can_float(bit)) {
            let what = if bit == FLOATING { "a signal".into() } else { self.graph.describe(bit) };
            let cause = format!("{what} can be `z` where it is read; only a port may float");
            self.refuse(reader, cause);
        }
        self.value_or_zero(bits, reader)
    }

    /// The value of `bits`, which are zero while they float.
    fn value_or_zero(&self, bits: &[Bit], reader: Reader) -> Sig {
        let part = |&bit: &Bit| self.find(bit).unwrap_or_else(|| self.missing(bit, reader));
        join(&Vec::from_iter(bits.iter().map(part)))
    }

    /// Reports a bit that `find` has not found, and stands in for it.
    fn missing(&self, bit: Bit, reader: Reader) -> Part {
        let name = self.graph.describe(bit);
        if self.graph.driver(bit).is_some() {
            let cause = format!("the clock {name} is read as data, which cannot be imported");
            self.refuse(reader, cause);
        } else if let Some((_, net)) = self.graph.home(bit) {
            let warning =
                at(net.attributes.place(), format!("{name} has no driver, and reads as zero"));
            draft::with(|draft| draft.shared.import_warnings.insert(warning));
        }
        Part::Constant(false)
    }

    fn input(&self, cell: &Cell, port: &str) -> Sig {
        self.value(cell.port(port), Reader::Cell(cell))
    }

    fn refuse(&self, reader: Reader, cause: String) {
        self.m.error(match reader {
            Reader::Cell(cell) => self.graph.fault(cell, cause),
            Reader::Port(position) => {
                at(self.graph.place_of_net(self.graph.port_name(position)), cause)
            }
        });
    }

    /// Refuses a cell that we have no hardware for.
    fn refuse_cell(&self, cell: &Cell) {
        let name = cell.output().first().map_or(String::new(), |&bit| self.graph.describe(bit));
        let cause = match &cell.kind[..] {
            "$dlatch" | "$adlatch" | "$dlatchsr" | "$sr" => {
                format!("{name} is a latch, which cannot be imported; assign it in every case")
            }
            "$dffsr" => {
                format!("{name} has several asynchronous values, and only one can be imported")
            }
            "$ff" => format!("{name} is on `$global_clock`, which cannot be imported"),
            kind if cell.is_instance() => {
                format!("`{kind}` is a black box, which cannot be imported")
            }
            kind => format!("`{kind}` cannot be imported"),
        };
        self.refuse(Reader::Cell(cell), cause);
    }

    /// Puts what `body` makes on the edge `event`.
    fn on<R>(&self, event: Event, body: impl FnOnce() -> R) -> R {
        let domain = self.m.domain(&self.roles.domains[event.port]);
        match event.edge {
            Edge::Rising => self.m.within(domain.rising_edge(), body),
            Edge::Falling => self.m.within(domain.falling_edge(), body),
        }
    }

    fn event_of(&self, cell: &Cell) -> Option<Event> {
        self.graph.event_of(cell, &self.roles.clocks)
    }

    fn drive_outputs(&self, io: &VerilogPorts) {
        let enables = self.enables();
        for port in &io.0 {
            let bits = &self.graph.module.ports[port.position].bits;
            match port.direction {
                Direction::Input => {}
                Direction::Output => {
                    port.sig.drive(waived(self.value_or_zero(bits, Reader::Port(port.position))));
                }
                Direction::Inout => self.drive_pad(port, bits, &enables),
            }
        }
    }
}

/// Says where in the Verilog a signal comes from, unless that has been said.
fn set_place(signal: Sig, place: Option<String>) {
    if let Some(place) = place {
        draft::with(|draft| _ = draft.places.entry(signal.node).or_insert(place));
    }
}
