//! Flip-flops, with their power-up values and asynchronous resets.

use super::{Builder, Reader, number, set_place, waived};
use crate::draft::{self, Reset};
use crate::import::clocks::Event;
use crate::import::json::{Bit, Cell};
use crate::netlist::{Edge, Op};
use crate::{Bundle, Sig, bits, cat, lit};

/// One bit of a cell.
#[derive(Clone, Copy)]
struct FlipFlop {
    input: Bit,
    output: Bit,
    init: Option<bool>,
    /// What it takes while the asynchronous reset acts. With none it keeps its value.
    reset: Option<bool>,
}

impl Builder<'_> {
    /// One register for each run of bits that can be one.
    pub(super) fn register(&self, cell: &Cell) -> Sig {
        let flip_flops = self.flip_flops(cell);
        let kind = |bit: &FlipFlop| (bit.init.is_some(), bit.reset.is_some());
        let runs = flip_flops.chunk_by(|a, b| kind(a) == kind(b));
        let registers = Vec::from_iter(runs.map(|run| self.run_of_bits(cell, run)));
        cat(registers.into_iter().rev())
    }

    fn flip_flops(&self, cell: &Cell) -> Vec<FlipFlop> {
        let reset_values = match &cell.kind[..] {
            "$adff" => cell.digits("ARST_VALUE"),
            "$aldff" => cell.port("AD").to_vec(),
            _ => cell.port("Q").to_vec(),
        };
        let mut flip_flops = Vec::new();
        for ((&input, &output), value) in
            cell.port("D").iter().zip(cell.port("Q")).zip(reset_values)
        {
            if value != output && matches!(value, Bit::Wire(_) | Bit::Constant('z')) {
                let name = self.graph.describe(output);
                let cause = format!("the asynchronous reset of {name} must give a constant");
                self.refuse(Reader::Cell(cell), cause);
            }
            let reset = (value != output).then(|| value.known() == Some(true));
            let init = self.graph.inits.get(&output).copied();
            flip_flops.push(FlipFlop { input, output, init, reset });
        }
        flip_flops
    }

    /// High while the asynchronous reset of a register acts, if it has one.
    pub(super) fn async_reset(&self, cell: &Cell) -> Option<Sig> {
        let port = ["ARST", "ALOAD"].into_iter().find(|&port| !cell.port(port).is_empty())?;
        let level = self.input(cell, port);
        Some(if cell.flag(&format!("{port}_POLARITY")) { level } else { !level })
    }

    fn run_of_bits(&self, cell: &Cell, run: &[FlipFlop]) -> Sig {
        let width = run.len() as u32;
        let constant = |digit: fn(&FlipFlop) -> Option<bool>| {
            let digits: Option<Vec<_>> = run.iter().map(digit).collect();
            digits.map(|digits| lit(number(digits), width))
        };
        let init = constant(|bit| bit.init);
        let reset = self.async_reset(cell).map(waived);
        let event = self.event_of(cell);
        let Some(clock) = event.or_else(|| reset.and(self.first_clock())) else {
            if reset.is_some() {
                self.refuse(Reader::Cell(cell), "a register with a reset has no clock".to_owned());
            }
            return init.unwrap_or(lit(0, width));
        };
        let register = self.on(clock, || self.m.reg(bits(width)));
        self.name_register(register, run[0].output);
        set_place(register, self.graph.place(cell));
        if let Some(init) = init {
            register.init(init);
        }
        let inputs = Vec::from_iter(run.iter().map(|bit| bit.input));
        let mut next = event.map_or(register, |_| self.value(&inputs, Reader::Cell(cell)));
        match (reset, constant(|bit| bit.reset)) {
            (Some(signal), Some(value)) => set_async_reset(register, signal, value),
            (Some(signal), None) => next = signal.mux(register, next),
            (None, _) => {}
        }
        register.next(waived(next));
        register
    }

    /// After its net, with the position of its first bit if it is only a part of that.
    fn name_register(&self, register: Sig, first: Bit) {
        let Some((name, net)) = self.graph.home(first) else { return };
        let name = match net.bits.iter().position(|&bit| bit == first) {
            Some(low) if net.bits.len() != register.width as usize => format!("{name}_{low}"),
            _ => name.to_owned(),
        };
        draft::with(|draft| draft.name_exactly(register.node, name));
    }

    pub(super) fn first_clock(&self) -> Option<Event> {
        self.roles.clocks.first().map(|&port| Event { port, edge: Edge::Rising })
    }

    pub(super) fn is_first_cycle(&self) -> Sig {
        let Some(clock) = self.first_clock() else { return lit(1, 1) };
        let is_first = self.on(clock, || self.m.reg(bits(1))).init(1);
        is_first.next(0);
        is_first
    }

    pub(super) fn any_constant(&self, width: u32) -> Option<Sig> {
        Some(self.on(self.first_clock()?, || self.m.any_constant(bits(width))))
    }
}

fn set_async_reset(register: Sig, signal: Sig, value: Sig) {
    draft::with(|draft| {
        let Op::Register(index) = draft.nodes[register.node.index()].op else { return };
        let register = &mut draft.registers[index as usize];
        register.reset = Some(Reset { signal: signal.node, value: value.node, is_async: true });
        register.starts_apart_from_reset = true;
    });
}
