//! The memories that a kernel has on chip, and where an access may lead.

use std::sync::Arc;

use gatesmith_tools::Location;

use super::Sharing;

/// A pointer into memory on chip has these bits set, which no buffer's has.
const ON_CHIP: u64 = 0xffff << 48;
/// A constant of no more bytes is copied for each place that reads it.
const MOST_TABLE_BYTES: u64 = 4096;

#[derive(Debug, Clone)]
pub struct Memory {
    pub name: String,
    pub bytes: u64,
    pub kind: MemoryKind,
    /// What it holds at first, with zeros after these.
    pub contents: Arc<[u8]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemoryKind {
    Constant,
    /// A global or a `static` variable, which lasts from run to run.
    Static,
    /// Of one work-item at a time.
    Private,
    /// Shared by the work-items of a group.
    Local,
    /// Local, and this parameter gives the bytes of it that are in use.
    Passed(usize),
    /// It has a part for each work-item of a group, which no other touches.
    PerItem,
    /// It holds lines of buffers, so its accesses have their addresses, and those buffers as targets.
    Cache,
}

impl Memory {
    /// The low bits of a pointer, which say where in its memory it leads.
    pub const OFFSET_BITS: u32 = 32;
    /// For all of a kernel's memories together.
    pub const MOST_BYTES: u64 = 16 << 20;
    pub const CACHE_LINES: u64 = 64;
    /// A cache's line is one burst.
    pub const LINE_BEATS: u64 = 8;

    pub fn new(name: &str, bytes: u64, kind: MemoryKind) -> Self {
        Self { name: name.to_owned(), bytes, kind, contents: Arc::default() }
    }

    /// The address of the memory with this number.
    pub fn start(number: usize) -> u64 {
        ON_CHIP | (number as u64) << Self::OFFSET_BITS
    }

    pub fn is_table(&self) -> bool {
        self.kind == MemoryKind::Constant && self.bytes <= MOST_TABLE_BYTES
    }

    /// What a word of up to 8 bytes holds at first.
    pub fn word(&self, number: u64, bytes: u64) -> u64 {
        let byte = |at: u64| self.contents.get((number * bytes + at) as usize).copied();
        (0..bytes).rfold(0, |high, at| high << 8 | u64::from(byte(at).unwrap_or(0)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    /// That of a parameter.
    Buffer(usize),
    Memory(usize),
}

#[derive(Debug, Clone)]
pub struct Site {
    pub place: Location,
    /// Its place among the source's accesses, which it keeps wherever it is moved.
    pub number: usize,
    pub bytes: u64,
    /// Where it may lead, ascending.
    pub targets: Vec<Target>,
    /// It has been moved out of a loop in which the source has it.
    pub is_hoisted: bool,
    pub block: Option<Block>,
    pub sharing: Option<Sharing>,
}

/// An access to several elements at once, with a bit of its enable for each. It leaves out the low
/// bits of its address, so two of them serve a run of elements that starts anywhere.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub lanes: u32,
    /// The run starts this many bytes before the address.
    pub before: u64,
    /// The bytes of the run.
    pub span: u64,
}

impl Site {
    pub fn new(place: Location, bytes: u64) -> Self {
        Self {
            place,
            number: 0,
            bytes,
            targets: Vec::new(),
            is_hoisted: false,
            block: None,
            sharing: None,
        }
    }

    pub fn lanes(&self) -> u32 {
        self.block.map_or(1, |block| block.lanes)
    }

    pub fn element_bytes(&self) -> u64 {
        self.bytes / u64::from(self.lanes())
    }

    /// The parameters that it may go through.
    pub fn buffers(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().filter_map(|&target| match target {
            Target::Buffer(parameter) => Some(parameter),
            Target::Memory(_) => None,
        })
    }

    pub fn memories(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().filter_map(|&target| match target {
            Target::Memory(number) => Some(number),
            Target::Buffer(_) => None,
        })
    }
}
