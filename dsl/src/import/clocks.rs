//! Finds the inputs that are clocks, and the edge that each cell takes.

use super::graph::{Driver, Graph};
use super::json::{Bit, Cell};
use super::{Result, refuse_any};
use crate::netlist::Edge;

/// The crossing check has 64 domains, of which the default one has no clock if there are several.
const MOST_CLOCKS: usize = 63;

/// One edge of an input.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Event {
    pub port: usize,
    pub edge: Edge,
}

/// Where a bit comes from, if inverters are all that is on the way.
pub(super) enum Root {
    /// An input of one bit, with the edge of it at which the bit rises.
    Input(Event),
    Constant,
    Logic,
}

impl Cell {
    /// The one bit that it passes on, and whether it inverts that.
    fn passes_on(&self) -> Option<(Bit, bool)> {
        let (&[operand], [_]) = (self.port("A"), self.output()) else { return None };
        match &self.kind[..] {
            "$not" | "$logic_not" => Some((operand, true)),
            "$pos" | "$reduce_or" | "$reduce_bool" => Some((operand, false)),
            _ => None,
        }
    }
}

impl Graph<'_> {
    pub(super) fn root_of(&self, mut bit: Bit) -> Root {
        let mut is_inverted = false;
        // The bound only matters in a ring of inverters.
        for _ in 0..=self.cells.len() {
            match self.driver(bit) {
                None => return Root::Constant,
                Some(Driver::Port { index, .. }) if self.module.ports[index].bits.len() == 1 => {
                    let edge = if is_inverted { Edge::Falling } else { Edge::Rising };
                    return Root::Input(Event { port: index, edge });
                }
                Some(Driver::Port { .. }) => break,
                Some(Driver::Cell { index, .. }) => {
                    let Some((operand, inverts)) = self.cells[index].passes_on() else { break };
                    bit = operand;
                    is_inverted ^= inverts;
                }
            }
        }
        Root::Logic
    }

    /// Each bit whose edge `cell` waits for, with what that comes from.
    fn triggers(&self, cell: &Cell) -> Vec<(Bit, Root)> {
        let (bits, levels) = match &cell.kind[..] {
            "$check" => (cell.port("TRG"), cell.digits("TRG_POLARITY")),
            _ if cell.is_read() => return Vec::new(),
            _ => (cell.port("CLK"), cell.digits("CLK_POLARITY")),
        };
        let trigger = |(&bit, level): (&Bit, Bit)| match self.root_of(bit) {
            Root::Input(Event { port, edge }) => {
                let is_rising = (edge == Edge::Rising) == (level.known() == Some(true));
                let edge = if is_rising { Edge::Rising } else { Edge::Falling };
                (bit, Root::Input(Event { port, edge }))
            }
            other => (bit, other),
        };
        bits.iter().zip(levels).map(trigger).collect()
    }

    /// The edge of one of `clocks` at which `cell` acts. It has none if its clock is tied off.
    pub(super) fn event_of(&self, cell: &Cell, clocks: &[usize]) -> Option<Event> {
        self.triggers(cell).into_iter().find_map(|(_, root)| match root {
            Root::Input(event) if clocks.contains(&event.port) => Some(event),
            _ => None,
        })
    }

    /// The positions of the ports that clock anything, in order.
    pub(super) fn clocks(&self) -> Result<Vec<usize>> {
        let mut clocks = Vec::new();
        let mut faults = Vec::new();
        for cell in &self.cells {
            // An assertion with two is in a block with an asynchronous reset, whose clock is known.
            match self.triggers(cell)[..] {
                [(_, Root::Input(event))] if !clocks.contains(&event.port) => {
                    clocks.push(event.port);
                }
                [(bit, ref root)] if matches!(root, Root::Logic) || self.pads.contains(&bit) => {
                    let clock = self.describe(bit);
                    let advice = "a clock must be an input of one bit, so use an enable";
                    let cause = format!("{clock} cannot be imported as a clock; {advice}");
                    faults.push(self.fault(cell, cause));
                }
                _ => {}
            }
        }
        if clocks.len() > MOST_CLOCKS {
            faults.push(format!("{} clocks are over the limit of {MOST_CLOCKS}", clocks.len()));
        }
        refuse_any(faults)?;
        clocks.sort_unstable();
        Ok(clocks)
    }

    /// Whether `bit` is one of `clocks`, or its inverse.
    pub(super) fn is_clock(&self, bit: Bit, clocks: &[usize]) -> bool {
        matches!(self.root_of(bit), Root::Input(event) if clocks.contains(&event.port))
    }
}
