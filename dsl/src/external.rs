//! Instances of Verilog that a user already has.

use std::panic::Location;
use std::path::PathBuf;

use num_bigint::{BigInt, BigUint};

use crate::bundle::map;
use crate::design::port_for;
use crate::instance::instantiate;
use crate::netlist::{ClockDomain, Definition, Direction, ExternalBody, NodeId, Port, Role};
use crate::verilog::words::is_printable_name;
use crate::{Bundle, Domain, Module};

/// A module written in Verilog, or a vendor's primitive.
///
/// Its sources are copied beside the emitted files. Verilator and Icarus simulate them, and the
/// `native` engine has Yosys import them. [`elaborate`](crate::elaborate) does not see into it;
/// [`check_externals`](crate::Circuit::check_externals) does.
#[derive(Debug, Clone)]
pub struct External {
    name: String,
    files: Vec<PathBuf>,
    body: ExternalBody,
    clocks: Vec<(String, Option<Domain>)>,
}

/// The value of a Verilog parameter. An integer, an `f64` or a string converts into one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// A whole number.
    Integer(BigInt),
    /// A string.
    Text(String),
    /// A real number, which must be finite.
    Real(Real),
    /// A vector of `width` bits, which `value` must fit.
    #[allow(missing_docs)]
    Bits { width: u32, value: BigUint },
}

/// An `f64` that equals only itself, bit for bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Real(u64);

impl Real {
    /// The number.
    pub fn value(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}

impl Parameter {
    /// Why Verilog cannot hold it, if it cannot.
    pub(crate) fn fault(&self) -> Option<String> {
        match self {
            Self::Real(real) if !real.value().is_finite() => Some(format!("is {}", real.value())),
            Self::Bits { width, value } if *width == 0 || value.bits() > u64::from(*width) => {
                Some(format!("is {value}, which does not fit in {width} bits"))
            }
            _ => None,
        }
    }
}

macro_rules! parameters {
    ($variant:ident: $($type:ty),*) => {$(
        impl From<$type> for Parameter {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

parameters!(Integer: bool, i32, u32, i64, u64, usize, BigInt, BigUint);
parameters!(Real: f64);
parameters!(Text: &str, String);

impl External {
    /// The module of this name.
    pub fn new(module: &str) -> Self {
        Self {
            name: module.to_owned(),
            files: Vec::new(),
            body: ExternalBody::default(),
            clocks: Vec::new(),
        }
    }

    /// Adds a file that it needs. One that ends in `.vh` or `.svh` is only there to be included.
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds a file by its name and its text, as from `include_str!`.
    pub fn source_text(mut self, file_name: &str, text: &str) -> Self {
        self.body.sources.push((file_name.to_owned(), text.into()));
        self
    }

    /// Overrides a parameter. A later value for the same name replaces the earlier.
    pub fn parameter(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        set(&mut self.body.parameters, name, value.into());
        self
    }

    /// Puts `(* name = value *)` on the instance, in place of any earlier value for that name.
    pub fn attribute(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        set(&mut self.body.attributes, name, value.into());
        self
    }

    /// Connects `port` to the clock of the domain that the instance is made in.
    pub fn clock(mut self, port: &str) -> Self {
        self.clocks.push((port.to_owned(), None));
        self
    }

    /// Connects `port` to the clock of `domain`.
    pub fn clock_of(mut self, port: &str, domain: Domain) -> Self {
        self.clocks.push((port.to_owned(), Some(domain)));
        self
    }
}

pub(crate) fn set(settings: &mut Vec<(String, Parameter)>, name: &str, value: Parameter) {
    settings.retain(|(earlier, _)| earlier != name);
    settings.push((name.to_owned(), value));
}

impl Module {
    /// An instance of `external`, whose ports other than clocks are `io`. A reset is an ordinary
    /// input, to be driven from [`in_reset`](Module::in_reset). An `inout` is a
    /// [`Pad`](crate::Pad), to be joined to a whole port.
    #[track_caller]
    pub fn external<Io: Bundle>(&self, external: &External, io: Io) -> Io {
        let mut child = Definition { name: external.name.clone(), ..Definition::default() };
        let mut joins = Vec::new();
        for (name, domain) in &external.clocks {
            joins.push((name.as_str(), domain.unwrap_or(self.current_domain())));
            let domain = child.domain_named(name);
            child.ports.push(Port::control(name.clone(), Role::Clock, domain));
        }
        map(&io, |field, leaf| {
            let domain = child.domain_named(field.domain());
            if leaf.width > 0 {
                child.ports.push(Port { domain, ..port_for(field, 0, leaf.width) });
            }
            leaf
        });
        let body = self.read_sources(external);
        self.check_external_names(&child, &body);
        child.external = Some(body);
        instantiate(child, &io, &joins, Location::caller())
    }

    /// The body of `external`, with the contents of its files.
    #[track_caller]
    fn read_sources(&self, external: &External) -> ExternalBody {
        let mut body = external.body.clone();
        for path in &external.files {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            match gatesmith_tools::read(path) {
                Ok(contents) => body.sources.push((name, contents)),
                Err(error) => self.error(error.to_string()),
            }
        }
        body
    }

    #[track_caller]
    fn check_external_names(&self, child: &Definition, body: &ExternalBody) {
        for (name, _) in &body.sources {
            if matches!(&name[..], "" | "." | "..") || name.contains(['/', '\\', '"', '\n']) {
                self.error(format!("{name:?} is not a plain file name"));
            }
        }
        let ports = child.ports.iter().map(|port| &port.name);
        let settings = || body.parameters.iter().chain(&body.attributes);
        for (name, value) in settings() {
            if let Some(fault) = value.fault() {
                self.error(format!("`{name}` {fault}"));
            }
        }
        let parameters = settings().map(|(name, _)| name);
        for name in ports.chain(parameters).chain([&child.name]) {
            if !is_printable_name(name) {
                self.error(format!("{name:?} cannot be written as a Verilog name"));
            }
        }
    }
}

impl Definition {
    /// The index of an external module's domain, which is added if it is new.
    fn domain_named(&mut self, name: &str) -> usize {
        if let Some(index) = self.domains.iter().position(|domain| domain.name == name) {
            return index;
        }
        self.domains.push(ClockDomain { name: name.to_owned(), ..ClockDomain::default() });
        self.domains.len() - 1
    }
}

impl Port {
    /// A clock or reset input.
    pub(crate) fn control(name: String, role: Role, domain: usize) -> Self {
        Self {
            name,
            about: String::new(),
            direction: Direction::Input,
            role,
            stream_part: None,
            width: 1,
            is_signed: false,
            domain,
            node: NodeId::default(),
            follows: Vec::new(),
            pulls: None,
            has_io_cell: false,
        }
    }
}
