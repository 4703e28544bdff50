//! An imported module as a design.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use super::build::build;
use super::crossings::Clocked;
use super::graph::Graph;
use super::ports::Roles;
use super::yosys::{self, Read};
use super::{ResetPort, Result, VerilogPorts, json, refuse_any};
use crate::design::define;
use crate::draft::{Setting, Shared};
use crate::netlist::Definition;
use crate::verilog::words::legalize;
use crate::{Design, Module};

/// A [`Verilog`](crate::Verilog) module, to be elaborated alone or made an instance in another
/// design. Cloning it is cheap.
///
/// Its one clock becomes the default domain, and each of several a domain with the name of its port.
#[derive(Clone)]
pub struct ImportedVerilog {
    name: String,
    module: Arc<json::Module>,
    roles: Arc<Roles>,
    ports: VerilogPorts,
    warnings: Vec<String>,
    has_checks: bool,
}

impl fmt::Debug for ImportedVerilog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("ImportedVerilog").field(&self.name).finish()
    }
}

impl ImportedVerilog {
    pub(super) fn new(name: &str, read: Read, resets: &[ResetPort]) -> Result<Self> {
        let Read { module, mut warnings } = read;
        let module = Arc::new(module);
        let graph = Graph::new(&module)?;
        let clocks = graph.clocks()?;
        let clocked = Clocked { graph: &graph, clocks: &clocks };
        let clocks_of_ports = clocked.clocks_of_ports();
        // The ports' clocks were only inferred, so a crossing at one is no more certain than another.
        warnings.extend(clocked.crossings(&clocks_of_ports).into_iter().map(|it| it.message));
        let mut roles = Roles::new(&graph, clocks, &clocks_of_ports);
        roles.add_resets(&graph, resets)?;
        warnings.extend(roles.adapt_ports(&graph));

        let mut legal = legalize(name);
        // Verilator refuses a top module with a port of its own name.
        while roles.names.contains(&legal) {
            legal += "_top";
        }
        if legal != name {
            warnings.push(format!("the module `{name}` becomes `{legal}`"));
        }
        let mut design = Self::unchecked(legal, &module, &graph, roles);
        let definition = design.define(&mut warnings)?;
        design.has_checks = !definition.checks.is_empty();
        design.warnings = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(warnings));
        Ok(design)
    }

    /// The module `name` in Yosys's JSON, which is trusted.
    #[doc(hidden)]
    pub fn from_json(name: &str, json: &str) -> Result<Self> {
        let module = yosys::take(&mut yosys::parse(json.as_bytes())?, name)?;
        Self::new(name, Read { module, warnings: Vec::new() }, &[])
    }

    /// Whether it has assertions, assumptions or covers.
    #[doc(hidden)]
    pub fn has_checks(&self) -> bool {
        self.has_checks
    }

    pub(super) fn unchecked(
        name: String,
        module: &Arc<json::Module>,
        graph: &Graph,
        roles: Roles,
    ) -> Self {
        Self {
            name,
            module: Arc::clone(module),
            ports: VerilogPorts::new(graph, &roles),
            roles: Arc::new(roles),
            warnings: Vec::new(),
            has_checks: false,
        }
    }

    /// Builds it alone, so that its faults are told by their places in the Verilog only.
    pub(super) fn define(&self, warnings: &mut Vec<String>) -> Result<Definition> {
        let setting = Setting { is_top: true, ..Setting::default() };
        let (definition, _, shared) =
            define(self, self.name(), Shared::default(), setting, Location::caller());
        refuse_any(shared.problems.into_iter().map(|problem| problem.message))?;
        warnings.extend(shared.import_warnings);
        Ok(definition)
    }
}

impl Design for ImportedVerilog {
    type Io = VerilogPorts;

    fn io(&self) -> VerilogPorts {
        self.ports.clone()
    }

    fn build(&self, m: &Module, io: VerilogPorts) {
        match Graph::new(&self.module) {
            Ok(graph) => build(m, &graph, &self.roles, &io),
            Err(error) => m.error(error.to_string()),
        }
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn about(&self) -> String {
        "Imported from Verilog.".to_owned()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
