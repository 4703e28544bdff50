//! The ports and parameters of external modules, as Icarus reads them.

use std::collections::HashMap;

use gatesmith_dsl::internal::{Declared, Found};
use gatesmith_dsl::netlist::Direction;

use crate::{Result, SimError};

/// What an instance has in its source.
#[derive(Default)]
struct Compiled<'a> {
    ports: Vec<Found>,
    parameters: Vec<&'a str>,
}

/// Compares `externals` with the compiled `program`, in which the design is the instance `top`.
pub(crate) fn check(program: &str, top: &str, externals: &[Declared]) -> Result<()> {
    let mut paths: HashMap<&str, String> = HashMap::new();
    let mut instances: HashMap<String, Compiled> = HashMap::new();
    let mut current = String::new();
    for line in program.lines() {
        if let Some(scope) = scope(line) {
            current = match paths.get(scope.parent) {
                Some(parent) => format!("{parent}.{}", scope.name),
                None => scope.name.to_owned(),
            };
            paths.insert(scope.label, current.clone());
            instances.entry(current.clone()).or_default();
        } else if let Some(port) = port(line) {
            instances.entry(current.clone()).or_default().ports.push(port);
        } else if let Some(name) = overridable_parameter(line) {
            instances.entry(current.clone()).or_default().parameters.push(name);
        }
    }
    for external in externals {
        let Some(instance) = instances.get(&format!("{top}.{}", external.path)) else { continue };
        // A parameter may set a port's width, so its fault is the one to report.
        external.compare_parameters(&instance.parameters).map_err(SimError::External)?;
        external.compare(&instance.ports).map_err(SimError::External)?;
    }
    Ok(())
}

struct Scope<'a> {
    label: &'a str,
    name: &'a str,
    parent: &'a str,
}

/// Reads a line such as `S_1 .scope module, "u_counter" "counter" 2 2, 3 1 0, S_0;`.
fn scope(line: &str) -> Option<Scope<'_>> {
    let (label, rest) = line.split_once(" .scope ")?;
    let parent = rest.trim_end_matches(';').rsplit(' ').next()?;
    Some(Scope { label, name: rest.split('"').nth(1)?, parent })
}

/// Reads a line such as `.port_info 2 /OUTPUT 8 "count";`.
fn port(line: &str) -> Option<Found> {
    let mut words = line.trim().strip_prefix(".port_info ")?.split(' ').skip(1);
    let direction = match words.next()? {
        "/INPUT" => Some(Direction::Input),
        "/OUTPUT" => Some(Direction::Output),
        _ => None,
    };
    let width = words.next()?.parse().ok()?;
    Some(Found { name: words.next()?.split('"').nth(1)?.to_owned(), direction, width })
}

/// Reads a line such as `P_1 .param/l "STEP" 0 2 1, +C4<01>;`, which has a 1 for a `localparam`.
fn overridable_parameter(line: &str) -> Option<&str> {
    let (_, rest) = line.strip_prefix("P_")?.split_once(" .param/")?;
    let (_, rest) = rest.split_once('"')?;
    let (name, rest) = rest.split_once("\" ")?;
    rest.starts_with('0').then_some(name)
}
