//! Drops buffers, and the cells that nothing reads. Yosys's `opt_clean` would take a third of its time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::json::{Bit, Cell, Module};

impl Module {
    pub(super) fn tidy(&mut self) {
        self.drop_buffers();
        self.drop_unread_cells();
    }

    fn drop_buffers(&mut self) {
        let mut sources = Sources::default();
        self.cells.retain(|_, cell| !(cell.kind == "$pos" && sources.bridge(cell)));
        let cells = self.cells.values_mut().flat_map(|cell| cell.connections.values_mut());
        let ports = self.ports.values_mut().map(|port| &mut port.bits);
        let nets = self.netnames.values_mut().map(|net| &mut net.bits);
        for bit in cells.chain(ports).chain(nets).flatten() {
            *bit = sources.of(*bit);
        }
    }

    fn drop_unread_cells(&mut self) {
        let mut is_read = self.cells_that_are_read().into_iter();
        let mut lost = FxHashSet::default();
        self.cells.retain(|_, cell| {
            let is_kept = is_read.next() == Some(true);
            lost.extend(cell.output().iter().copied().filter(|_| !is_kept));
            is_kept
        });
        // With no driver, a register's net would pass for its power-up value.
        for net in self.netnames.values_mut().filter(|net| !net.attributes.init.is_empty()) {
            let digits = net.attributes.init.chars().rev().zip(&net.bits);
            let digits = digits.map(|(digit, bit)| if lost.contains(bit) { 'x' } else { digit });
            net.attributes.init = Vec::from_iter(digits).into_iter().rev().collect();
        }
        let used = FxHashSet::from_iter(self.cells.values().map(Cell::memory_name));
        self.memories.retain(|name, _| used.contains(name.trim_start_matches('\\')));
    }

    /// For each cell, whether a port or a check depends on it.
    fn cells_that_are_read(&self) -> Vec<bool> {
        let cells = Vec::from_iter(self.cells.values());
        let mut drivers: FxHashMap<Bit, Vec<usize>> = FxHashMap::default();
        let mut writers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let mut pending = Vec::new();
        for (index, cell) in cells.iter().enumerate() {
            // These are kept to be refused: a black box, and what fights with a constant.
            let is_faulty = cell.is_instance()
                || cell.output().iter().any(|bit| matches!(bit, Bit::Constant(_)));
            match cell.output() {
                [] if !cell.memory_name().is_empty() => {
                    writers.entry(cell.memory_name()).or_default().push(index);
                }
                output if output.is_empty() || is_faulty => pending.push(index),
                output => {
                    output.iter().for_each(|&bit| drivers.entry(bit).or_default().push(index))
                }
            }
        }
        let port_bits = self.ports.values().flat_map(|port| &port.bits);
        pending.extend(port_bits.filter_map(|bit| drivers.remove(bit)).flatten());
        let mut is_read = vec![false; cells.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_read[index], true) {
                let cell = cells[index];
                let operands = cell.connections.iter().filter(|(port, _)| !cell.is_output(port));
                let bits = operands.flat_map(|(_, bits)| bits);
                pending.extend(bits.filter_map(|bit| drivers.remove(bit)).flatten());
                pending.extend(writers.remove(cell.memory_name()).into_iter().flatten());
            }
        }
        is_read
    }
}

/// What the outputs of the buffers that were dropped stand for.
#[derive(Default)]
struct Sources(FxHashMap<Bit, Bit>);

impl Sources {
    fn of(&self, mut bit: Bit) -> Bit {
        while let Some(&source) = self.0.get(&bit) {
            bit = source;
        }
        bit
    }

    /// Stands in for a buffer, which extends its input. One that is a second driver or closes a
    /// loop has to stay, to be refused.
    fn bridge(&mut self, buffer: &Cell) -> bool {
        let input = buffer.port("A");
        let sign = input.last().copied().filter(|_| buffer.flag("A_SIGNED"));
        let extension = std::iter::repeat(sign.unwrap_or(Bit::Constant('0')));
        let mut is_whole = true;
        for (&output, source) in buffer.output().iter().zip(input.iter().copied().chain(extension))
        {
            let source = self.of(source);
            is_whole &=
                matches!(output, Bit::Wire(_)) && output != source && !self.0.contains_key(&output);
            if is_whole {
                self.0.insert(output, source);
            }
        }
        is_whole
    }
}
