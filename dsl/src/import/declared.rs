//! Compares what a design declares of its external modules with their sources.
#![allow(missing_docs)]

use crate::Parameter;
use crate::netlist::{Direction, Port, Scope};

/// An instance of an external module, as the design declares it.
pub struct Declared {
    /// The instance names that lead to it from the top, joined by dots.
    pub path: String,
    pub module: String,
    pub parameters: Vec<(String, Parameter)>,
    pub ports: Vec<Port>,
}

/// A port as a tool read it in the source.
pub struct Found {
    pub name: String,
    /// `None` for an `inout`, which may be declared either way.
    pub direction: Option<Direction>,
    pub width: u32,
}

impl Declared {
    pub fn all(scopes: &[Scope]) -> Vec<Self> {
        scopes.iter().filter_map(Self::of).collect()
    }

    pub(super) fn of(scope: &Scope) -> Option<Self> {
        Some(Self {
            parameters: scope.module.external.as_ref()?.parameters.clone(),
            path: scope.path.join("."),
            module: scope.module.name.clone(),
            ports: scope.module.ports.clone(),
        })
    }

    /// Refuses a port that the source lacks.
    pub(super) fn find_all(&self, found: &[Found]) -> Result<(), String> {
        let Self { module, path, ports, .. } = self;
        let is_absent = |port: &&Port| found.iter().all(|source| source.name != port.name);
        let Some(Port { name, .. }) = ports.iter().find(is_absent) else { return Ok(()) };
        Err(format!("the external module `{module}` ({path}) has no port `{name}`"))
    }

    /// Icarus only warns of a parameter that is not among those `known` to the source.
    pub fn compare_parameters(&self, known: &[&str]) -> Result<(), String> {
        let Self { module, path, parameters, .. } = self;
        let Some((name, _)) = parameters.iter().find(|(name, _)| !known.contains(&name.as_str()))
        else {
            return Ok(());
        };
        let choices = match known {
            [] => "none".to_owned(),
            _ => format!("`{}`", known.join("`, `")),
        };
        Err(format!(
            "the external module `{module}` ({path}) has no parameter `{name}` to set; \
             it has {choices}"
        ))
    }

    /// Simulators pad, cut or tie off a port that differs. One that is absent they refuse themselves.
    pub fn compare(&self, found: &[Found]) -> Result<(), String> {
        let fault = |port: &Port| {
            let source = found.iter().find(|source| source.name == port.name)?;
            let (has, declared) = match source.direction {
                Some(direction) if direction != port.direction => {
                    (noun(direction).to_owned(), noun(port.direction).to_owned())
                }
                _ if source.width == port.width => return None,
                _ => (format!("{} bits wide", source.width), format!("{} bits", port.width)),
            };
            let Self { module, path, .. } = self;
            Some(format!(
                "port `{}` of the external module `{module}` ({path}) is {has} in its source, \
                 but is declared as {declared}",
                port.name
            ))
        };
        let faults: Vec<_> = self.ports.iter().filter_map(fault).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    }
}

fn noun(direction: Direction) -> &'static str {
    match direction {
        Direction::Input => "an input",
        Direction::Output => "an output",
        Direction::Inout => "a pad",
    }
}
