//! Pads, and the `z` that lets go of one.
//!
//! A multiplexer that can give a `z` has a twin, which chooses between the enables of its arms.

use rustc_hash::FxHashMap;

use super::{Builder, Part, Reader, join, waived};
use crate::import::graph::{Driver, FLOATING};
use crate::import::json::Bit;
use crate::import::ports::DataPort;
use crate::netlist::Direction;
use crate::{Bundle, Sig, bits};

/// Which bits each such multiplexer drives, by its position among the cells.
type Enables = FxHashMap<usize, Sig>;

impl Builder<'_> {
    pub(super) fn declare_pad(&mut self, port: &DataPort) {
        let source = &self.graph.module.ports[port.position];
        if source.direction != Direction::Inout {
            return;
        }
        for (offset, &bit) in source.bits.iter().enumerate() {
            let is_input = matches!(self.graph.driver(bit), Some(Driver::Port { .. }));
            if is_input || matches!(bit, Bit::Constant(_)) {
                continue;
            }
            let is_joined = self.pad_levels.insert(bit, Part::of(port.sig, offset)).is_some();
            if is_joined && (self.graph.driver(bit).is_none() || self.graph.can_be_let_go(bit)) {
                let name = self.graph.port_name(port.position);
                let cause =
                    format!("`{name}` is joined to another `inout`, which cannot be imported");
                self.refuse(Reader::Port(port.position), cause);
            }
        }
    }

    pub(super) fn enables(&self) -> Enables {
        let cells = self.graph.cells.iter().enumerate();
        let floating =
            Vec::from_iter(cells.filter(|(index, _)| self.graph.floating.contains(index)));
        let mut enables = Enables::default();
        for &(index, cell) in &floating {
            enables.insert(index, self.m.wire(bits(cell.output().len() as u32)));
        }
        for (index, cell) in floating {
            let enable = |&bit: &Bit| match self.graph.pads.contains(&bit) {
                true => Part::Constant(true),
                false => self.enable(bit, &enables),
            };
            let arm = |bits: &[Bit]| join(&Vec::from_iter(bits.iter().map(enable)));
            enables[&index].drive(self.choose(cell, arm));
        }
        enables
    }

    fn enable(&self, bit: Bit, enables: &Enables) -> Part {
        match self.graph.driver(bit) {
            Some(Driver::Cell { index, offset }) if enables.contains_key(&index) => {
                Part::of(enables[&index], offset)
            }
            _ => Part::Constant(bit != FLOATING && self.find_driven(bit).is_some()),
        }
    }

    pub(super) fn drive_pad(&self, port: &DataPort, bits: &[Bit], enables: &Enables) {
        let value = |&bit: &Bit| match self.find_driven(bit) {
            None if self.graph.driver(bit).is_some() => {
                self.missing(bit, Reader::Port(port.position))
            }
            found => found.unwrap_or(Part::Constant(false)),
        };
        let value = join(&Vec::from_iter(bits.iter().map(value)));
        let enable = join(&Vec::from_iter(bits.iter().map(|&bit| self.enable(bit, enables))));
        port.pad().drive_when(waived(enable), waived(value));
    }
}
