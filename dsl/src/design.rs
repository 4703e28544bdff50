//! From a Rust struct to a checked circuit.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use heck::ToSnakeCase;

use crate::bundle::map;
use crate::draft::{self, CIRCUIT, PART_OF_PORT, Setting, Shared};
use crate::error::warn_once;
use crate::field::Field;
use crate::netlist::{Definition, Direction, Netlist, NodeId, Op, Port, Role, Site};
use crate::pad::PadKind;
use crate::verilog::{self, VerilogFile};
use crate::{Bundle, DesignError, Module, Problem, Sig, lower};

/// A piece of hardware: a struct of parameters that knows its ports and its logic.
pub trait Design {
    /// Its ports. Fields are outputs unless marked `#[input]`.
    type Io: Bundle;

    /// The shapes of its ports.
    fn io(&self) -> Self::Io;

    /// Builds its logic.
    fn build(&self, m: &Module, io: Self::Io);

    /// Its module's name: the struct's, in snake case, unless overridden.
    fn name(&self) -> String {
        let path = std::any::type_name::<Self>().split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default().to_snake_case()
    }

    /// The comment above its module.
    fn about(&self) -> String {
        String::new()
    }

    /// What the command line should tell the user about it, such as a renamed port.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Files for the software that drives it, such as a C header, when its module is named
    /// `top`. Each is a file name and its text.
    fn software(&self, _top: &str) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Itself, if generic code of gatesmith's must be able to tell its type.
    #[doc(hidden)]
    fn as_known_design(&self) -> Option<&dyn std::any::Any> {
        None
    }
}

/// A design that has been built and has passed every check. Cloning it is cheap.
#[derive(Clone)]
pub struct Circuit<Io = ()> {
    netlist: Arc<Netlist>,
    warnings: Arc<[Problem]>,
    io: Io,
}

impl<Io> fmt::Debug for Circuit<Io> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Circuit").field(&self.name()).finish()
    }
}

/// Builds `design` and checks it, reporting every problem found.
#[track_caller]
pub fn elaborate<D: Design>(design: &D) -> Result<Circuit<D::Io>, DesignError> {
    elaborate_as(design, &design.name())
}

/// Like [`elaborate`], with another name for the top module.
#[track_caller]
pub fn elaborate_as<D: Design>(design: &D, top: &str) -> Result<Circuit<D::Io>, DesignError> {
    elaborate_top(design, top, Shared::default())
}

/// Like [`elaborate`], with a cover for each arm of a `when` or `switch`, and for each state and
/// transition of a register that holds an enum. A simulation's `coverage` then counts them.
#[track_caller]
pub fn elaborate_with_coverage<D: Design>(design: &D) -> Result<Circuit<D::Io>, DesignError> {
    elaborate_top(design, &design.name(), Shared { has_coverage: true, ..Shared::default() })
}

#[track_caller]
fn elaborate_top<D: Design>(
    design: &D,
    top: &str,
    shared: Shared,
) -> Result<Circuit<D::Io>, DesignError> {
    let site = Location::caller();
    let setting = Setting { is_top: true, ..Setting::default() };
    let (mut top, shape, shared) = define(design, top.to_owned(), shared, setting, site);
    let Shared { modules, mut problems, warnings, .. } = shared;
    let mut modules: Vec<Definition> = modules.into_iter().collect();
    let clashes = lower::name_modules(&mut top, &mut modules);
    problems.extend(clashes.into_iter().map(|message| Problem { site, message }));
    if !problems.is_empty() {
        return Err(DesignError::new(problems));
    }
    modules.push(top);
    let mut position = 0;
    let io = map(&shape, |_, leaf| {
        let port = Sig { owner: CIRCUIT, node: NodeId(position), ..leaf };
        position += 1;
        port
    });
    warnings.iter().for_each(warn_once);
    let warnings = warnings.into_iter().collect();
    Ok(Circuit { netlist: Arc::new(Netlist { modules }), warnings, io })
}

impl<Io> Circuit<Io> {
    /// The top module's name.
    pub fn name(&self) -> &str {
        &self.netlist.top().name
    }

    /// Its ports, as a simulator takes them.
    pub fn io(&self) -> Io
    where
        Io: Clone,
    {
        self.io.clone()
    }

    /// The same circuit without the type of its ports, which are then reached by name.
    pub fn untyped(&self) -> Circuit {
        Circuit { netlist: Arc::clone(&self.netlist), warnings: Arc::clone(&self.warnings), io: () }
    }

    /// What is legal in it, but seldom meant. [`elaborate`] has printed these on standard error.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Its Verilog: a file for each module, the top last, after any external sources.
    pub fn verilog(&self) -> Vec<VerilogFile> {
        verilog::files(&self.netlist)
    }

    #[doc(hidden)]
    pub fn netlist(&self) -> &Arc<Netlist> {
        &self.netlist
    }
}

/// The position in its circuit's `Io` of a port that came from [`Circuit::io`].
pub fn port_position(sig: Sig) -> Option<u32> {
    (sig.owner == CIRCUIT).then_some(sig.node.0)
}

/// Whether a testbench cut it from a port that came from [`Circuit::io`].
pub fn is_part_of_port(sig: Sig) -> bool {
    sig.owner == PART_OF_PORT
}

/// A handle for the port at `position`, as [`Circuit::io`] makes them.
#[track_caller]
pub fn port_handle(position: u32, width: u32) -> Sig {
    Sig { owner: CIRCUIT, node: NodeId(position), width, site: Location::caller() }
}

/// The port for the signal at `field`, not yet tied to a node or a domain.
pub fn port_for(field: &Field, position: usize, width: u32) -> Port {
    // A bare signal, a tuple or a `Vec` has no field to be named after.
    let name = field.name_under("");
    let unnamed = name.chars().next().is_none_or(|first| first.is_ascii_digit());
    let direction = match field.is_flipped() {
        _ if field.is_pad() => Direction::Inout,
        true => Direction::Input,
        false => Direction::Output,
    };
    Port {
        name: if unnamed { field.name_under("io") } else { name },
        about: field.about().to_owned(),
        direction,
        role: Role::Data(position as u32),
        stream_part: field.stream_part(),
        width,
        is_signed: field.is_signed(),
        domain: 0,
        node: NodeId::default(),
        follows: Vec::new(),
        pulls: field.is_pad().then(|| vec![None; width as usize]),
        has_io_cell: false,
    }
}

/// Builds one module. Returns it with the shape of its ports.
pub(crate) fn define<D: Design>(
    design: &D,
    name: String,
    shared: Shared,
    setting: Setting,
    site: Site,
) -> (Definition, D::Io, Shared) {
    let (draft, shape) = draft::open(shared, setting, site, || {
        let shape = design.io();
        design.build(&Module::CURRENT, map(&shape, declare_port));
        shape
    });
    let (definition, shared) = lower::lower(draft, name, design.about());
    (definition, shape, shared)
}

fn declare_port(field: &Field, shape: Sig) -> Sig {
    draft::with(|draft| {
        let site = shape.site;
        let mut port = port_for(field, draft.ports.len(), shape.width);
        port.domain = draft.domain_named(field.domain(), site);
        port.node = match port.direction {
            Direction::Input => {
                let node = draft.push(Op::Input(draft.nodes.len() as u32), port.width, site);
                draft.sources.insert(node, port.domain);
                node
            }
            Direction::Output => {
                let node = draft.wire(port.width, Some(format!("output `{}`", port.name)), site);
                draft.sinks.push(draft::Sink { node, domain: port.domain, site });
                node
            }
            Direction::Inout => draft.push(Op::Input(draft.nodes.len() as u32), port.width, site),
        };
        let mut node = port.node;
        if field.is_pad() {
            let kind = PadKind::Port { input: port.node };
            node = draft.add_pad(port.width, kind, format!("pad `{}`", port.name), site);
        }
        let handle = draft.handle(node);
        draft.ports.push((port, site));
        handle
    })
}
