//! Memories: their first words, their writes and their reads.

use std::panic::Location;

use num_bigint::BigUint;

use super::{Builder, Reader, number, waived};
use crate::draft::Draft;
use crate::import::graph::at;
use crate::import::json::{self, Bit, Cell};
use crate::naming::Subject;
use crate::netlist::Write;
use crate::{MAX_MEMORY_BITS, MAX_MEMORY_WORDS, MAX_WIDTH, Memory, RamStyle, Sig, bits, lit};

pub(super) struct Array {
    memory: Memory<Sig>,
    /// The address of its first word.
    start: u64,
}

impl Builder<'_> {
    /// Declares each memory, in the module's order, with all but its reads.
    pub(super) fn memories(&self) -> Vec<Option<Array>> {
        let module = self.graph.module;
        let arrays = Vec::from_iter(module.memories.iter().map(|(name, it)| self.array(name, it)));
        let in_order = |kind: &str, order: &str| {
            let mut cells = self.graph.cells.clone();
            cells.retain(|cell| cell.kind.trim_end_matches("_v2") == kind);
            cells.sort_by_key(|cell| cell.number(order));
            cells
                .into_iter()
                .filter_map(|cell| Some((cell, arrays[module.memory_of(cell)].as_ref()?)))
        };
        in_order("$meminit", "PRIORITY").for_each(|(cell, array)| self.set_words(cell, array));
        in_order("$memwr", "PORTID").for_each(|(cell, array)| self.write(cell, array));
        arrays
    }

    fn array(&self, name: &str, source: &json::Memory) -> Option<Array> {
        let json::Memory { width, start_offset, size, ref attributes } = *source;
        let fits = (1..=MAX_MEMORY_WORDS).contains(&size)
            && width <= MAX_WIDTH as usize
            && size * width as u64 <= MAX_MEMORY_BITS;
        if !fits || start_offset < 0 {
            let cause = match fits {
                true => format!("`{name}` has negative addresses, which cannot be imported"),
                false => format!(
                    "`{name}` is over the limit of {MAX_MEMORY_WORDS} words, {MAX_WIDTH} bits in a \
                     word and {MAX_MEMORY_BITS} in all"
                ),
            };
            self.m.error(at(attributes.place(), cause));
            return None;
        }
        let memory = self.m.memory(bits(width as u32), size);
        memory.edit(|draft, index| {
            // Yosys names the tables that it makes of `case`s after its own source files.
            let name = if name.starts_with('$') { "rom" } else { name };
            draft.label(Subject::Memory(index), name.to_owned());
            let memory = &mut draft.memories[index];
            // So that no tool is told that its reads never meet a write.
            memory.has_clocked_read = true;
            memory.body.style = match &attributes.ram_style[..] {
                "block" => Some(RamStyle::Block),
                "distributed" => Some(RamStyle::Distributed),
                "registers" | "logic" => Some(RamStyle::Registers),
                "ultra" | "huge" => Some(RamStyle::Ultra),
                _ => None,
            };
        });
        Some(Array { memory, start: start_offset as u64 })
    }

    fn set_words(&self, cell: &Cell, Array { memory, start }: &Array) {
        if cell.inputs().any(|bit| matches!(bit, Bit::Wire(_))) {
            let cause = "a memory's first words must be constants".to_owned();
            return self.refuse(Reader::Cell(cell), cause);
        }
        let is_set = |bit: &Bit| bit.known() == Some(true);
        let Ok(first) = u32::try_from(number(cell.port("ADDR").iter().map(is_set))) else { return };
        let width = memory.width() as usize;
        let is_enabled = |offset: usize| cell.port("EN").get(offset).is_none_or(is_set);
        memory.edit(|draft, index| {
            let words = draft.memories[index].body.init.get_or_insert_default();
            for (address, data) in (u64::from(first)..).zip(cell.port("DATA").chunks(width)) {
                let position = address.checked_sub(*start).filter(|&it| it < memory.depth());
                let Some(position) = position.map(|it| it as usize) else { continue };
                words.resize(words.len().max(position + 1), BigUint::ZERO);
                for (offset, bit) in data.iter().enumerate().filter(|&(at, _)| is_enabled(at)) {
                    words[position].set_bit(offset as u64, is_set(bit));
                }
            }
        });
    }

    /// The position of the word that `cell` addresses, and whether there is such a word.
    fn position(&self, cell: &Cell, Array { memory, start }: &Array) -> (Sig, Sig) {
        let address = self.input(cell, "ADDR");
        let end = start + memory.depth();
        let width = memory.address_shape().width;
        let below = |limit: u64| match BigUint::from(limit).bits() > address.width.into() {
            true => lit(1, 1),
            false => address.lt(limit),
        };
        let position = address.resize(width) - lit(*start, u64::BITS).resize(width);
        (position, !below(*start) & below(end))
    }

    /// A write for each run of bits that have one enable.
    fn write(&self, cell: &Cell, array: &Array) {
        if !cell.flag("CLK_ENABLE") {
            let cause = "a memory is written with no clock, which cannot be imported".to_owned();
            return self.refuse(Reader::Cell(cell), cause);
        }
        let Some(event) = self.event_of(cell) else { return };
        let site = Location::caller();
        let (position, is_inside) = self.position(cell, array);
        let address = waived(position).node;
        let mut low = 0;
        for run in cell.port("EN").chunk_by(|&a, &b| self.graph.are_equal(a, b)) {
            let enable = waived(self.value(&run[..1], Reader::Cell(cell)) & is_inside).node;
            let data = &cell.port("DATA")[low..low + run.len()];
            let data = waived(self.value(data, Reader::Cell(cell))).node;
            let add = |draft: &mut Draft, index: usize| {
                [enable, address, data].into_iter().for_each(|node| draft.sink(node, site));
                let write =
                    Write { clock: draft.clocked(site), enable, address, data, low: low as u32 };
                let memory = &mut draft.memories[index];
                memory.write_domain.get_or_insert(draft.context.domain);
                memory.body.writes.push(write);
            };
            self.on(event, || array.memory.edit(add));
            low += run.len();
        }
    }

    /// Yosys has put the register of a clocked read after it, as a cell of its own.
    pub(super) fn read(&self, cell: &Cell, arrays: &[Option<Array>]) -> Sig {
        let nothing = lit(0, cell.output().len() as u32);
        let Some(array) = &arrays[self.graph.module.memory_of(cell)] else { return nothing };
        let (position, is_inside) = self.position(cell, array);
        is_inside.mux(array.memory.raw_read(position), nothing)
    }
}
