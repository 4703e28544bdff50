//! The ports of an imported module.

use std::ops::Index;

use super::graph::{Graph, at};
use super::{ResetPort, Result, refuse_any};
use crate::bundle::map;
use crate::field::Field;
use crate::netlist::{Direction, StreamPart};
use crate::verilog::words::{Namespace, port_name_fault};
use crate::{Bundle, Pad, Sig, bits, pad};

/// An imported module's ports, other than its clocks and its named resets. `io["data"]` is the
/// one of that name, as plain bits.
#[derive(Debug, Clone)]
pub struct VerilogPorts(pub(super) Vec<DataPort>);

#[derive(Debug, Clone)]
pub(super) struct DataPort {
    /// Among the ports of the source.
    pub position: usize,
    name: String,
    pub direction: Direction,
    domain: String,
    is_signed: bool,
    stream_part: Option<StreamPart>,
    pub sig: Sig,
}

/// What each port of the source is to be. Each list has one item for each, unless it says otherwise.
pub(super) struct Roles {
    /// Legal ones.
    pub names: Vec<String>,
    pub domains: Vec<String>,
    /// The positions of the clocks.
    pub clocks: Vec<usize>,
    /// The positions of the resets, and whether each acts while low.
    pub resets: Vec<(usize, bool)>,
    /// An output that can be `z` is a pad, unless it is to read as zero.
    pub directions: Vec<Direction>,
}

impl Roles {
    /// With one clock, all is in the default domain. Each of several names a domain.
    pub(super) fn new(
        graph: &Graph,
        clocks: Vec<usize>,
        clocks_of_ports: &[Option<usize>],
    ) -> Self {
        let ports = &graph.module.ports;
        let mut namespace = Namespace::default();
        let is_legal = |name: &&String| port_name_fault(name).is_none();
        ports.keys().filter(is_legal).for_each(|name| namespace.reserve(name));
        let legal = |name| if is_legal(&name) { name.clone() } else { namespace.claim(name) };
        let names: Vec<_> = ports.keys().map(legal).collect();
        let domain = |clock: &Option<usize>| match *clock {
            Some(clock) if clocks.len() > 1 => names[clock].clone(),
            _ => String::new(),
        };
        let domains = clocks_of_ports.iter().map(domain).collect();
        let directions = ports.values().map(|port| port.direction).collect();
        Self { names, domains, clocks, resets: Vec::new(), directions }
    }

    pub(super) fn add_resets(&mut self, graph: &Graph, resets: &[ResetPort]) -> Result<()> {
        let mut faults = Vec::new();
        for ResetPort { name, is_active_low } in resets {
            let Some((position, _, port)) = graph.module.ports.get_full(name) else {
                faults.push(format!("there is no port `{name}` to be a reset"));
                continue;
            };
            let shares_domain =
                |&(other, _): &(usize, _)| self.domains[other] == self.domains[position];
            if port.direction != Direction::Input || port.bits.len() != 1 {
                faults.push(format!("`{name}` cannot be a reset, which is an input of one bit"));
            } else if self.clocks.contains(&position) {
                faults.push(format!("`{name}` is a clock, and so cannot be a reset"));
            } else if self.resets.iter().any(shares_domain) {
                faults.push(format!("`{name}` would be a second reset for its clock"));
            }
            self.resets.push((position, *is_active_low));
        }
        refuse_any(faults)
    }

    /// Makes pads of the outputs that can float, and returns a warning for each changed port.
    pub(super) fn adapt_ports(&mut self, graph: &Graph) -> Vec<String> {
        let mut warnings = Vec::new();
        for (position, (name, port)) in graph.module.ports.iter().enumerate() {
            let mut warn = |text| warnings.push(at(graph.place_of_net(name), text));
            let can_float = port.bits.iter().any(|&bit| graph.can_float(bit));
            if port.direction == Direction::Output && can_float {
                self.directions[position] = Direction::Inout;
                warn(format!("the output `{name}` can be `z`, and so becomes an `inout`"));
            }
            if self.names[position] != *name {
                warn(format!("the port `{name}` becomes `{}`", self.names[position]));
            }
        }
        warnings
    }
}

impl VerilogPorts {
    pub(super) fn new(graph: &Graph, roles: &Roles) -> Self {
        let mut ports = Vec::new();
        for (position, port) in graph.module.ports.values().enumerate() {
            let is_reset = roles.resets.iter().any(|&(reset, _)| reset == position);
            if !is_reset && !roles.clocks.contains(&position) {
                ports.push(DataPort {
                    position,
                    name: roles.names[position].clone(),
                    direction: roles.directions[position],
                    domain: roles.domains[position].clone(),
                    is_signed: port.signed == 1,
                    stream_part: None,
                    sig: bits(port.bits.len() as u32),
                });
            }
        }
        let stem = |port: &DataPort| Some(port.name.strip_suffix("tvalid")?.to_owned());
        for stem in Vec::from_iter(ports.iter().filter_map(stem)) {
            gather_stream(&mut ports, &stem);
        }
        Self(ports)
    }

    /// The port of this name, if there is one. For an `inout` it is the level.
    pub fn get(&self, name: &str) -> Option<Sig> {
        self.0.iter().find(|port| port.name == name).map(|port| port.sig)
    }

    /// The `inout` of this name, if there is one.
    pub fn pad(&self, name: &str) -> Option<Pad> {
        let port = self.0.iter().find(|port| port.name == name)?;
        (port.direction == Direction::Inout).then(|| port.pad())
    }

    /// The names of the inputs.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.pointing(Direction::Input)
    }

    /// The names of the outputs.
    pub fn outputs(&self) -> impl Iterator<Item = &str> {
        self.pointing(Direction::Output)
    }

    /// The names of the `inout`s.
    pub fn pads(&self) -> impl Iterator<Item = &str> {
        self.pointing(Direction::Inout)
    }

    fn pointing(&self, direction: Direction) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |port| port.direction == direction).map(|port| &port.name[..])
    }
}

impl DataPort {
    pub(super) fn pad(&self) -> Pad {
        map(&pad(self.sig.width()), |_, _| self.sig)
    }
}

/// Marks the ports of an AXI4-Stream whose names start with `stem`, if they make one, and puts
/// them in a stream's order.
fn gather_stream(ports: &mut Vec<DataPort>, stem: &str) {
    let part_of = |port: &DataPort| match port.name.strip_prefix(stem)? {
        "tdata" | "tstrb" | "tkeep" | "tlast" | "tid" | "tdest" | "tuser" => {
            Some(StreamPart::Payload)
        }
        "tvalid" => Some(StreamPart::Valid),
        "tready" => Some(StreamPart::Ready),
        _ => None,
    };
    let only = |part| ports.iter().find(|port| part_of(port) == Some(part) && port.sig.width == 1);
    let (Some(valid), Some(ready)) = (only(StreamPart::Valid), only(StreamPart::Ready)) else {
        return;
    };
    let agrees = |port: &DataPort| {
        let points_along = port.direction == valid.direction;
        port.direction != Direction::Inout
            && port.domain == valid.domain
            && points_along == (port.position != ready.position)
    };
    if !ports.iter().filter(|port| part_of(port).is_some()).all(agrees) {
        return;
    }
    let first = ports.iter().position(|port| part_of(port).is_some()).unwrap_or_default();
    let mut stream = Vec::from_iter(ports.extract_if(.., |port| part_of(port).is_some()));
    stream.iter_mut().for_each(|port| port.stream_part = part_of(port));
    stream.sort_by_key(|port| port.stream_part.map(|part| part as u8));
    ports.splice(first..first, stream);
}

impl Index<&str> for VerilogPorts {
    type Output = Sig;

    /// Panics, listing the ports, if none has this name.
    #[track_caller]
    fn index(&self, name: &str) -> &Sig {
        let Some(port) = self.0.iter().find(|port| port.name == name) else {
            panic!("no port `{name}` among {:?}", Vec::from_iter(self.0.iter().map(|it| &it.name)))
        };
        &port.sig
    }
}

impl Bundle for VerilogPorts {
    fn map_signals(&self, at: &Field, new: &mut dyn FnMut(&Field, Sig) -> Sig) -> Self {
        let map = |port: &DataPort| {
            let field = at.child(&port.name);
            let field = if port.domain.is_empty() { field } else { field.in_domain(&port.domain) };
            let field = port.stream_part.map_or(field, |part| field.in_stream(part));
            let field = match port.direction {
                Direction::Input => field.flip(),
                Direction::Output => field,
                Direction::Inout => field.as_pad(),
            };
            let is_signed = port.is_signed && port.direction != Direction::Inout;
            let field = if is_signed { field.as_signed() } else { field };
            DataPort { sig: new(&field, port.sig), ..port.clone() }
        };
        Self(self.0.iter().map(map).collect())
    }
}
