//! Which clock each port belongs to, and what passes between clocks with no synchroniser.

use rustc_hash::FxHashSet;

use super::graph::{Driver, Graph};
use super::json::{Bit, Cell};
use crate::netlist::Direction;

/// A value that is read in another domain than its own.
pub(super) struct Crossing {
    pub message: String,
    /// It starts or ends at a port, and so goes against the domain that the port was given.
    pub is_at_port: bool,
}

/// A graph with its clocks, which are positions among its ports.
pub(super) struct Clocked<'a> {
    pub graph: &'a Graph<'a>,
    pub clocks: &'a [usize],
}

/// What reads some bits at the edges of a clock.
struct Sink<'a> {
    cell: &'a Cell,
    clock: usize,
    bits: Vec<Bit>,
}

impl<'a> Clocked<'a> {
    /// The clock of each port: that of the first register that it meets, or else the first.
    pub(super) fn clocks_of_ports(&self) -> Vec<Option<usize>> {
        let ports = &self.graph.module.ports;
        if self.clocks.len() < 2 {
            return vec![self.clocks.first().copied(); ports.len()];
        }
        let mut found = vec![None; ports.len()];
        self.clocks.iter().for_each(|&clock| found[clock] = Some(clock));
        let mut seen = FxHashSet::default();
        // A synchroniser says least about where its input comes from, so those go last.
        let resets_too = |cell: &'a Cell| self.sink(cell, cell.inputs().collect());
        let all = self.graph.cells.iter().copied().filter_map(resets_too);
        for sink in self.unsynchronized_sinks().into_iter().chain(all) {
            for source in self.sources(&sink.bits, &mut seen) {
                if let Some(Driver::Port { index, .. }) = self.graph.driver(source) {
                    found[index].get_or_insert(sink.clock);
                }
            }
        }
        for (index, port) in ports.values().enumerate() {
            if port.direction == Direction::Output {
                let sources = self.sources(&port.bits, &mut FxHashSet::default());
                found[index] = sources.into_iter().find_map(|bit| self.clock_of(bit, &found));
            }
        }
        found.into_iter().map(|clock| clock.or(Some(self.clocks[0]))).collect()
    }

    /// `domains` gives each port's, as any number. A port with none may be read by all.
    pub(super) fn crossings(&self, domains: &[Option<usize>]) -> Vec<Crossing> {
        let graph = self.graph;
        let mut crossings = Vec::new();
        let distinct = FxHashSet::from_iter(domains.iter().flatten());
        if distinct.len() < 2 {
            return crossings;
        }
        let sinks = self.unsynchronized_sinks();
        for &domain in indexmap::IndexSet::<&usize>::from_iter(domains.iter().flatten()) {
            let is_foreign = |&bit: &Bit| {
                let port = self.port_behind(bit);
                port.and_then(|port| domains[port]).is_some_and(|other| other != domain)
            };
            let mut seen = FxHashSet::default();
            for (index, (name, port)) in graph.module.ports.iter().enumerate() {
                if port.direction == Direction::Output
                    && domains[index] == Some(domain)
                    && let Some(bit) =
                        self.sources(&port.bits, &mut seen).into_iter().find(is_foreign)
                {
                    let source = self.describe(bit);
                    let cause = format!("the output `{name}` follows {source}, of another domain");
                    let message = super::graph::at(graph.place_of_net(name), cause);
                    crossings.push(Crossing { message, is_at_port: true });
                }
            }
            for sink in sinks.iter().filter(|sink| domains[sink.clock] == Some(domain)) {
                let foreign = self.sources(&sink.bits, &mut seen).into_iter().filter(is_foreign);
                crossings.extend(foreign.map(|bit| self.crossing(bit, sink)));
            }
        }
        crossings.dedup_by(|a, b| a.message == b.message);
        crossings
    }

    fn crossing(&self, bit: Bit, sink: &Sink) -> Crossing {
        let source = self.describe(bit);
        let clock = self.graph.port_name(sink.clock);
        let cause = format!("{source} crosses to the domain of `{clock}` unsynchronised");
        let is_at_port = matches!(self.graph.driver(bit), Some(Driver::Port { .. }));
        Crossing { message: self.graph.fault(sink.cell, cause), is_at_port }
    }

    fn describe(&self, bit: Bit) -> String {
        let name = self.graph.describe(bit);
        match self.graph.cell_of(bit).and_then(|(cell, _)| self.graph.event_of(cell, self.clocks)) {
            Some(event) => format!("{name} on `{}`", self.graph.port_name(event.port)),
            None => format!("the input {name}"),
        }
    }

    /// The input that `source` is, or the clock of the register that it is.
    fn port_behind(&self, source: Bit) -> Option<usize> {
        match self.graph.driver(source)? {
            Driver::Port { index, .. } => Some(index),
            Driver::Cell { index, .. } => {
                Some(self.graph.event_of(self.graph.cells[index], self.clocks)?.port)
            }
        }
    }

    fn clock_of(&self, source: Bit, clocks_of_ports: &[Option<usize>]) -> Option<usize> {
        clocks_of_ports[self.port_behind(source)?]
    }

    /// The bits of inputs and registers that reach `bits` within a cycle, but for those by way of
    /// what was `seen` before. A memory's words belong to no clock.
    fn sources(&self, bits: &[Bit], seen: &mut FxHashSet<Bit>) -> Vec<Bit> {
        let mut sources = Vec::new();
        let mut pending = bits.to_vec();
        while let Some(bit) = pending.pop() {
            let logic = self.graph.cell_of(bit).filter(|(cell, _)| !cell.is_register());
            // All the bits of a cell's output follow all of its inputs.
            if self.graph.driver(bit).is_none()
                || !seen.insert(logic.map_or(bit, |(cell, _)| cell.output()[0]))
            {
                continue;
            }
            match logic {
                Some((cell, _)) => pending.extend(cell.inputs()),
                None => sources.push(bit),
            }
        }
        sources
    }

    fn sink(&self, cell: &'a Cell, bits: Vec<Bit>) -> Option<Sink<'a>> {
        let event = self.graph.event_of(cell, self.clocks)?;
        (cell.is_register() || cell.is_write()).then_some(Sink { cell, clock: event.port, bits })
    }

    /// All that is sampled, but for the data of a synchroniser's first stage: a flip-flop that
    /// takes its value with no logic, and gives it in the same way to another on its clock.
    fn unsynchronized_sinks(&self) -> Vec<Sink<'a>> {
        let cells = || self.graph.cells.iter().copied();
        let mut passed_on = FxHashSet::default();
        for cell in cells().filter(|cell| cell.is_register()) {
            let clock = self.graph.event_of(cell, self.clocks).map(|event| event.port);
            let inputs = cell.port("D").iter().map(|&bit| self.behind_resets(bit, &mut Vec::new()));
            passed_on.extend(inputs.map(|bit| (bit, clock)));
        }
        let mut sinks = Vec::new();
        for mut sink in cells().filter_map(|cell| self.sink(cell, Vec::new())) {
            if sink.cell.is_write() {
                sink.bits.extend(sink.cell.inputs());
            }
            for (&input, &output) in sink.cell.port("D").iter().zip(sink.cell.port("Q")) {
                let source = self.behind_resets(input, &mut sink.bits);
                let is_logic = self.graph.cell_of(source).is_some_and(|(it, _)| !it.is_register());
                if is_logic || !passed_on.contains(&(output, Some(sink.clock))) {
                    sink.bits.push(source);
                }
            }
            sinks.push(sink);
        }
        sinks
    }

    /// Goes back from `bit` past synchronous resets, which it adds to `resets`.
    fn behind_resets(&self, mut bit: Bit, resets: &mut Vec<Bit>) -> Bit {
        // The bound only matters in a loop, which is reported by itself.
        for _ in &self.graph.cells {
            let Some((mux, offset)) = self.graph.cell_of(bit).filter(|(it, _)| it.kind == "$mux")
            else {
                break;
            };
            bit = match (mux.port("A")[offset], mux.port("B")[offset]) {
                (Bit::Constant(_), other) | (other, Bit::Constant(_)) => other,
                _ => break,
            };
            resets.extend(mux.port("S"));
        }
        bit
    }
}
