//! What a testbench sees of a circuit: ports, probes and checks, all as numbered pins.

use std::collections::BTreeMap;

use gatesmith_dsl::Pull;
use gatesmith_dsl::netlist::{CheckKind, Direction, Edge, Role};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Interface {
    pub top: String,
    /// The top's ports come first, in order.
    pub pins: Vec<Pin>,
    pub clocks: Vec<Clock>,
    /// The top's domains, each with its clock, but for those whose clock no pin carries.
    pub domains: BTreeMap<String, usize>,
    /// The names of the variants, for each pin that holds an enum.
    pub enums: BTreeMap<usize, Vec<String>>,
    /// The reset ports that act while low.
    pub low_resets: Vec<usize>,
    pub pads: Vec<PadPins>,
    pub groups: Vec<CheckGroup>,
    /// It holds external Verilog, which can tell the time.
    pub has_externals: bool,
    pub has_falling_edges: bool,
    pub has_async_resets: bool,
}

impl Interface {
    /// Whether more happens in it than at the rising edges of its clock ports.
    pub(crate) fn is_timed(&self) -> bool {
        let has_oscillators = self.pins.iter().any(|pin| pin.kind == PinKind::Oscillator);
        self.has_externals || self.has_falling_edges || self.has_async_resets || has_oscillators
    }
}

/// Compares domains' names. The default one's is empty, and `memcmp` with AVX-512 takes as long as
/// a whole step over the dangling pointer of an empty string.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a.bytes().eq(b.bytes())
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pin {
    /// Inner names are paths from the top, with dots.
    pub name: String,
    pub width: u32,
    pub kind: PinKind,
    /// The clock that a port belongs to, if its domain has one.
    pub clock: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum PinKind {
    Port(Direction, Role),
    Probe,
    /// A named net, brought out for waveforms.
    Net,
    /// The conditions of a [`CheckGroup`].
    Checks,
    /// A clock within a primitive's model, which the simulation drives as it does a port.
    Oscillator,
    /// What the testbench does to a pad.
    Outside,
}

impl Pin {
    pub(crate) fn is_input(&self) -> bool {
        use PinKind::*;
        matches!(self.kind, Port(Direction::Input, _) | Oscillator | Outside)
    }

    pub(crate) fn is_clock(&self) -> bool {
        self.role() == Some(Role::Clock) || self.kind == PinKind::Oscillator
    }

    /// Whether a user may name it, and sees it in waveforms.
    pub(crate) fn is_shown(&self) -> bool {
        !matches!(self.kind, PinKind::Checks | PinKind::Outside)
    }

    pub(crate) fn role(&self) -> Option<Role> {
        if let PinKind::Port(_, role) = self.kind { Some(role) } else { None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// An oscillator has none.
    pub domain: Option<String>,
    pub pin: usize,
    /// In picoseconds, if the design gives its frequency.
    pub period: Option<u64>,
}

/// The pins that make up a pad of the top module.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PadPins {
    /// The port.
    pub level: usize,
    /// Its level where the design does not drive it.
    pub outside: usize,
    pub driver: PadDriver,
    /// The design's own.
    pub pulls: Vec<Option<Pull>>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) enum PadDriver {
    /// These pins show what the design drives.
    Known { value: usize, enable: usize },
    /// External Verilog may drive it. This pin gives the bits that the testbench does.
    External { outside_enable: usize },
}

/// Up to 64 checks of one edge, a bit each, so that one read tests them all.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CheckGroup {
    pub pin: usize,
    /// With none, they are judged before every edge.
    pub edge: Option<(usize, Edge)>,
    pub covers: bool,
    pub checks: Vec<CheckInfo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CheckInfo {
    pub kind: CheckKind,
    pub name: String,
    pub instance: String,
    pub location: String,
}
