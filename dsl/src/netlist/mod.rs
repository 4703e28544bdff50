//! A checked design: what the emitter, the simulators and the provers read.
//!
//! This module serves gatesmith's own crates and is not a stable API.
#![allow(missing_docs)]

mod clocks;
mod flatten;
pub(crate) mod fold;
mod node;
pub(crate) mod order;
mod pins;
mod ram_port;
mod usage;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

pub use clocks::{ClockDomain, ClockOrigin, Clocked, Edge, Oscillator, ScopedNode, period_ps};
pub use flatten::{Flat, Scope};
pub use node::{BinaryOp, Constant, Node, NodeId, Op, Reduction, ones};
pub use pins::{PinRequest, PortBits, PortDelay, Tristate};
pub use ram_port::{Lane, RamPort};
pub use usage::Usage;

/// A place in the user's source.
pub type Site = &'static Location<'static>;

/// Every distinct module of a design. A module follows those it instantiates; the top is last.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Netlist {
    pub modules: Vec<Definition>,
}

impl Netlist {
    pub fn top(&self) -> &Definition {
        self.modules.last().expect("a netlist has a top module")
    }

    /// The first module that is a user's own Verilog.
    pub fn first_external(&self) -> Option<&Definition> {
        self.modules.iter().find(|module| module.external.is_some())
    }

    /// Whether it might come out otherwise for another board or clock.
    pub fn depends_on_surroundings(&self) -> bool {
        self.modules.iter().any(|module| {
            module.mapping.is_some() || module.domains.iter().any(|it| it.frequency.is_some())
        })
    }

    /// Whether anything happens as a clock falls.
    pub fn has_falling_edges(&self) -> bool {
        self.modules.iter().any(|module| {
            let registers = module.registers.iter().map(|register| register.clock);
            let writes = module.memories.iter().flat_map(|it| &it.writes).map(|write| write.clock);
            let checks = module.checks.iter().filter_map(|check| check.clock);
            registers.chain(writes).chain(checks).any(|clock| clock.edge == Edge::Falling)
        })
    }

    pub fn has_async_resets(&self) -> bool {
        let mut registers = self.modules.iter().flat_map(|module| &module.registers);
        registers.any(|register| register.async_reset.is_some())
    }
}

/// One module. Its nodes are in dependency order; only those in use have names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Definition {
    pub name: String,
    pub about: String,
    pub ports: Vec<Port>,
    pub domains: Vec<ClockDomain>,
    /// The (from, to) pairs of domains that signals cross, here or in an instance.
    pub crossings: Vec<(usize, usize)>,
    pub nodes: Vec<Node>,
    pub names: Vec<Option<Box<str>>>,
    /// Whether the designer knows each node as two's complement. No result depends on it.
    pub signed: Vec<bool>,
    pub marked: Vec<MarkedNet>,
    pub usage: Vec<Usage>,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub instances: Vec<Instance>,
    pub checks: Vec<Check>,
    pub probes: Vec<Probe>,
    pub enums: Vec<EnumNet>,
    /// Bits of its inputs that are synchronised as Gray codes, which its parent must check.
    pub gray_inputs: Vec<GrayInput>,
    /// Bits of its inputs that reset registers at once, which its parent must keep from glitches.
    pub reset_inputs: Vec<ResetInput>,
    pub tristates: Vec<Tristate>,
    pub oscillators: Vec<Oscillator>,
    pub pins: Vec<PinRequest>,
    pub delays: Vec<PortDelay>,
    pub sites: NetSites,
    pub external: Option<ExternalBody>,
    /// What synthesis gets in its place, if it is only the model of a primitive.
    pub mapping: Option<Mapping>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Mapping {
    /// A module with the same ports, and the vendor's cells in it.
    Cells(Arc<Netlist>),
    Missing {
        cause: String,
        site: Site,
    },
}

/// The line that made each named net, and each memory. Modules that differ only in these are equal.
#[derive(Debug, Clone, Default, Eq)]
pub struct NetSites {
    pub nets: Vec<(NodeId, Site)>,
    pub memories: Vec<Site>,
    /// The file and line of a net that comes from Verilog.
    pub places: BTreeMap<NodeId, String>,
}

impl PartialEq for NetSites {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for NetSites {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A net with attributes. It is hardware, whatever reads it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct MarkedNet {
    pub node: NodeId,
    pub name: String,
    pub is_kept: bool,
    pub attributes: Vec<(String, crate::Parameter)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GrayInput {
    pub port: usize,
    pub bits: std::ops::Range<u32>,
    pub site: Site,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResetInput {
    pub port: usize,
    pub bit: u32,
    /// It resets while low.
    pub is_inverted: bool,
    /// A line that has it reset a domain with no synchroniser between.
    pub unsynchronized: Option<Site>,
}

impl Definition {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// Whether it or a module within it is external or has a marked net, and so may be there for
    /// more than its outputs.
    pub fn is_opaque<'a>(&self, module: &impl Fn(usize) -> &'a Self) -> bool {
        self.external.is_some()
            || !self.marked.is_empty()
            || self.instances.iter().any(|i| module(i.module).is_opaque(module))
    }

    /// The edges at which the Verilog itself tests a check: its own, or with none all that rise.
    pub(crate) fn clocks_of(&self, check: &Check) -> Vec<Clocked> {
        let ports = self.ports.iter().filter(|port| port.role == Role::Clock);
        let rising = ports.map(|port| Clocked { node: port.node, edge: Edge::Rising });
        check.clock.map_or_else(|| rising.collect(), |own| vec![own])
    }

    pub fn name_of(&self, id: NodeId) -> Option<&str> {
        self.names[id.index()].as_deref()
    }
}

/// Which way a port points, seen from inside its module.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
    /// A pad of the top module, or one that reaches external Verilog. Its node is its level.
    Inout,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Clock,
    Reset,
    /// The signal at this position in the design's `Io`.
    Data(u32),
    /// Follows the input that is a pad's level.
    PadValue,
    /// Follows a pad's value.
    PadEnable,
}

/// A signal's part in a stream, whose ports are its payload's, then valid, then ready.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StreamPart {
    Payload,
    Valid,
    Ready,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Port {
    pub name: String,
    pub about: String,
    pub direction: Direction,
    pub role: Role,
    pub stream_part: Option<StreamPart>,
    pub width: u32,
    pub is_signed: bool,
    pub domain: usize,
    pub node: NodeId,
    /// For an output of an instantiated module, the input ports that reach it within a cycle.
    pub follows: Vec<usize>,
    /// For the level of a pad, how each bit is pulled.
    pub pulls: Option<Vec<Option<crate::Pull>>>,
    /// A vendor's I/O cell is on it, so it must go straight to a pin. In synthesis, the cell drives
    /// a pad through its level, and the pad's value and enable mean nothing.
    pub has_io_cell: bool,
}

impl Port {
    /// Whether it is where `node` comes into its module.
    pub(crate) fn takes_in(&self, node: NodeId) -> bool {
        self.node == node && self.direction != Direction::Output
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Register {
    pub node: NodeId,
    pub clock: Clocked,
    /// The value after an edge, with its enable and any synchronous reset.
    pub next: NodeId,
    pub async_reset: Option<AsyncReset>,
    pub init: Option<BigUint>,
    pub synchronizer: bool,
}

/// A register is `value`, a constant, while `signal` is at its level. That is its power-up value
/// too, unless it comes from Verilog.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AsyncReset {
    pub signal: NodeId,
    pub is_active_low: bool,
    pub value: NodeId,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Memory {
    pub name: String,
    pub width: u32,
    pub depth: u64,
    /// The first words; the rest are zero.
    pub init: Option<Vec<BigUint>>,
    /// Later writes win. Only those of different `ports`, or from Verilog, can have different clocks.
    pub writes: Vec<Write>,
    /// If there are any, all the writes are theirs.
    pub ports: Vec<RamPort>,
    pub style: Option<crate::RamStyle>,
    /// No clocked read relies on what the RAM itself returns while its word is written.
    pub ignores_collisions: bool,
    /// Every read has no clock and is in another domain than the writes, so none meets a write.
    pub is_read_across_clocks: bool,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Write {
    pub clock: Clocked,
    pub enable: NodeId,
    pub address: NodeId,
    /// Goes to the word's bits from `low` up.
    pub data: NodeId,
    pub low: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub name: String,
    pub module: usize,
    /// One node for each of the module's ports.
    pub connections: Vec<NodeId>,
    /// Never dead: an instance that drives no hardware still has its checks.
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CheckKind {
    Assert,
    Assume,
    Cover,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Check {
    pub kind: CheckKind,
    pub text: String,
    /// The wire that carries `condition` in the Verilog.
    pub wire: String,
    /// High while an assertion or assumption holds, or when a cover is hit.
    pub condition: NodeId,
    /// With none, it is judged before every edge of every clock.
    pub clock: Option<Clocked>,
    pub site: Site,
    /// Its file and line, if it comes from Verilog.
    pub place: Option<String>,
}

impl Check {
    /// Where its author wrote it.
    pub fn location(&self) -> String {
        self.place.clone().unwrap_or_else(|| self.site.to_string())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Probe {
    pub name: String,
    pub wire: String,
    pub node: NodeId,
}

/// A port or a named net that holds an enum.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct EnumNet {
    pub name: String,
    /// In the order of their codes.
    pub variants: Vec<&'static str>,
}

/// What stands in for the logic of a module written in Verilog.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ExternalBody {
    pub parameters: Vec<(String, crate::Parameter)>,
    pub attributes: Vec<(String, crate::Parameter)>,
    /// File names and contents.
    pub sources: Vec<(String, Vec<u8>)>,
    /// For each of its domains, the first of them that joins the same one around the instance.
    pub joined_domains: Vec<usize>,
}
