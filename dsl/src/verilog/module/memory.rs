//! A module's memories: their declarations, their writes and their first words.

use std::ops::Range;

use indexmap::IndexSet;
use num_bigint::BigUint;
use num_traits::Zero;

use super::{Writer, ram_port};
use crate::RamStyle;
use crate::netlist::{Clocked, Memory, Op};
use crate::verilog::plan::Plan;
use crate::verilog::text::{literal, range};

/// Quartus gives up on a loop after 5,000 turns, so longer ones are nested.
const LONGEST_LOOP: u64 = 4096;

impl Writer<'_> {
    pub(super) fn declare_memory(&mut self, memory: &Memory) {
        let has_two_writers = memory.ports.iter().filter(|port| !port.lanes.is_empty()).count() > 1
            || memory.writes.windows(2).any(|pair| pair[0].clock != pair[1].clock);
        if has_two_writers {
            self.out.code("/* verilator lint_off MULTIDRIVEN */");
        }
        let attributes = attributes(memory);
        if !attributes.is_empty() {
            self.out.unbroken(&format!("(* {} *)", attributes.join(", ")), 0);
        }
        let Memory { name, width, depth, .. } = memory;
        let style = quartus_style(memory).unwrap_or_default();
        self.out.unbroken(&format!("reg {}{name} [0:{}]{style};", range(*width), depth - 1), 0);
        if has_two_writers {
            self.out.code("/* verilator lint_on MULTIDRIVEN */");
        }
    }

    pub(super) fn writes(&mut self, memory: &Memory) {
        if !memory.ports.is_empty() {
            return ram_port::write(&self.plan, memory, &mut self.out);
        }
        for clock in IndexSet::<Clocked>::from_iter(memory.writes.iter().map(|write| write.clock)) {
            self.writes_on(clock, memory);
        }
    }

    fn writes_on(&mut self, clock: Clocked, memory: &Memory) {
        let plan = &self.plan;
        let head = format!("always @({}) begin", plan.event(clock));
        self.out.gap();
        self.out.block(&head, "end", |out| {
            for write in memory.writes.iter().filter(|write| write.clock == clock) {
                let word = format!("{}[{}]", memory.name, plan.address(write.address));
                let end = write.low + plan.module.node(write.data).width;
                let lane = Plan::select(&word, memory.width, write.low..end);
                let guard = match plan.module.node(write.enable).op {
                    Op::Const(_) => String::new(),
                    _ => format!("if ({}) ", plan.operand(write.enable)),
                };
                out.code(&format!("{guard}{lane} <= {};", plan.operand(write.data)));
            }
        });
        self.out.gap();
    }

    /// Sets the words that were given, and zeroes the rest.
    pub(super) fn initial_words(&mut self, memory: &Memory) {
        let Memory { name, width, depth, .. } = memory;
        let words = memory.init.as_deref().unwrap_or_default();
        let given = words.iter().rposition(|word| !word.is_zero()).map_or(0, |last| last + 1);
        let loops = self.loops_over(given as u64..*depth, &format!("{name}_index"));
        self.out.block("initial begin", "end", |out| {
            for (address, word) in words[..given].iter().enumerate() {
                out.code(&format!("{name}[{address}] = {};", literal(word, *width)));
            }
            if let Some(Loops { heads, index }) = loops {
                let zero = literal(&BigUint::ZERO, *width);
                out.code(&format!("{heads} {name}[{index}] = {zero};"));
            }
        });
    }

    /// Declares the counters of loops that visit each of `addresses`, if there is any.
    fn loops_over(&mut self, addresses: Range<u64>, stem: &str) -> Option<Loops> {
        let Range { start, end } = addresses;
        let steps = std::iter::successors(Some(1), |step| Some(step * LONGEST_LOOP));
        let mut steps: Vec<_> = steps.take_while(|&step| step < end - start).collect();
        if end - start == 1 {
            steps.push(1);
        }
        let mut outer: Option<Loops> = None;
        for step in steps.into_iter().rev() {
            let i = self.plan.namespace.claim(stem);
            self.out.code(&format!("integer {i};"));
            let heads = match outer {
                None => format!("for ({i} = {start}; {i} < {end}; {i} = {i} + {step})"),
                Some(Loops { heads, index }) => {
                    let more = format!("{i} < {index} + {} && {i} < {end}", step * LONGEST_LOOP);
                    format!("{heads}\nfor ({i} = {index}; {more}; {i} = {i} + {step})")
                }
            };
            outer = Some(Loops { heads, index: i });
        }
        outer
    }
}

fn attributes(memory: &Memory) -> Vec<String> {
    let mut attributes = Vec::new();
    if memory.ignores_collisions {
        // The first is Yosys's spelling and the second Quartus's. Vivado adds no bypass.
        attributes.push("no_rw_check".to_owned());
        if memory.style.is_none() {
            attributes.push("ramstyle = \"no_rw_check\"".to_owned());
        }
    }
    let cells = match memory.style {
        Some(RamStyle::Block) => "block",
        Some(RamStyle::Distributed) => "distributed",
        Some(RamStyle::Registers) => "registers",
        Some(RamStyle::Ultra) => "ultra",
        None => return attributes,
    };
    attributes.push(format!("ram_style = \"{cells}\""));
    if memory.writes.is_empty() {
        // Vivado has another attribute for a ROM, in which LUTs stand for registers.
        let cells = if cells == "registers" { "distributed" } else { cells };
        attributes.push(format!("rom_style = \"{cells}\""));
    }
    attributes
}

/// Quartus's choice of cells, in a comment: as an attribute, Yosys would refuse it.
fn quartus_style(memory: &Memory) -> Option<String> {
    let cells = match memory.style {
        Some(RamStyle::Block) => "M10K",
        Some(RamStyle::Distributed) => "MLAB",
        Some(RamStyle::Registers) => "logic",
        Some(RamStyle::Ultra) => "M20K",
        // Quartus gives an unclocked read LUT RAM only if it is asked to.
        None if memory.is_read_across_clocks => "MLAB",
        None => return None,
    };
    if memory.style.is_some() && memory.writes.is_empty() {
        return Some(format!(" /* synthesis romstyle = \"{cells}\" */"));
    }
    let never_collides = memory.ignores_collisions || memory.is_read_across_clocks;
    let unchecked = if never_collides && cells != "logic" { ", no_rw_check" } else { "" };
    Some(format!(" /* synthesis ramstyle = \"{cells}{unchecked}\" */"))
}

/// Nested `for`s, and the counter of the innermost.
struct Loops {
    heads: String,
    index: String,
}
