//! A circuit as an and-inverter graph.

mod gates;
mod size;
mod words;

use gatesmith_aig::{Lit, Parts, SymbolKind};
use gatesmith_dsl::Circuit;
use gatesmith_dsl::internal::{Opaque, see_into};
use gatesmith_dsl::netlist::{CheckKind, Direction, Flat, Netlist, Port, Scope};
use rustc_hash::FxHashMap;

use crate::error::require;
use crate::prove::query::Numbered;
use crate::{Error, Result};
use gates::Gates;

/// The most gates, by an estimate made before any is built.
const MAX_GATES: u64 = 1 << 25;

/// What an exported circuit shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exported {
    /// Its output ports, for simulators and logic optimisers.
    Outputs,
    /// Its assertions as bad states and its assumptions as constraints, for model checkers.
    Checks,
    /// Its output ports, and such checks as it has.
    Both,
}

/// A signal with its name in the symbol table.
struct Named {
    lit: Lit,
    name: String,
}

/// The signals that can be seen from outside.
#[derive(Default)]
struct Observed {
    outputs: Vec<Named>,
    bad: Vec<Named>,
    constraints: Vec<Named>,
}

/// The circuit as an and-inverter graph, in which a cycle is a clock's edge.
pub fn export<Io>(circuit: &Circuit<Io>, shown: Exported) -> Result<Parts> {
    let netlist = &see_into(circuit.netlist()).map_err(|Opaque { module, cause, .. }| {
        Error::Invalid(format!("AIGER cannot hold `{module}`, which is external Verilog: {cause}"))
    })?;
    refuse_what_aiger_lacks(netlist)?;
    let scopes = netlist.scopes();
    let flat = Flat::new(&scopes);
    let size = size::estimate(&flat);
    require!(
        size <= MAX_GATES,
        "the design would take about {size} gates; the limit is {MAX_GATES}"
    );

    let ports = &netlist.top().ports;
    let mut gates = Gates::new(&flat, &scopes, ports);
    let observed = match shown {
        Exported::Outputs => outputs(&gates, ports),
        Exported::Checks => checks(&mut gates, &scopes),
        Exported::Both => {
            Observed { outputs: outputs(&gates, ports).outputs, ..checks(&mut gates, &scopes) }
        }
    };
    require!(shown != Exported::Checks || !observed.bad.is_empty(), "the design has no assertions");
    Ok(assemble(&gates, &observed))
}

fn refuse_what_aiger_lacks(netlist: &Netlist) -> Result<()> {
    let pad = netlist.top().ports.iter().find(|port| port.direction == Direction::Inout);
    let pad = pad.map_or("", |port| &port.name);
    require!(pad.is_empty(), "AIGER cannot hold `{pad}`, which is a pad");
    let pll = netlist.modules.iter().find(|module| !module.oscillators.is_empty());
    let pll = pll.map_or("", |module| &module.name);
    require!(pll.is_empty(), "AIGER cannot hold `{pll}`, which makes a clock");
    require!(!netlist.has_falling_edges(), "AIGER cannot hold logic on a falling edge");
    require!(!netlist.has_async_resets(), "AIGER cannot hold an asynchronous reset");
    Ok(())
}

fn outputs(gates: &Gates, ports: &[Port]) -> Observed {
    let mut observed = Observed::default();
    for port in ports.iter().filter(|port| port.direction == Direction::Output) {
        observed.outputs.extend(named_bits(&port.name, &gates.word(port.node)));
    }
    observed
}

fn checks(gates: &mut Gates, scopes: &[Scope]) -> Observed {
    let mut observed = Observed::default();
    for scope in scopes {
        for check in &scope.module.checks {
            let edge = check.clock.map_or(Lit::TRUE, |it| gates.word(scope.flat(it.node))[0]);
            let holds = gates.word(scope.flat(check.condition))[0];
            let fails = gates.graph.and(edge, !holds);
            let name = path(scope, &check.text);
            match check.kind {
                CheckKind::Assert => observed.bad.push(Named { lit: fails, name }),
                CheckKind::Assume => observed.constraints.push(Named { lit: !fails, name }),
                CheckKind::Cover => {}
            }
        }
    }
    observed
}

/// Leaves out the gates and latches that nothing observed depends on.
fn assemble(gates: &Gates, observed: &Observed) -> Parts {
    let Observed { outputs, bad, constraints } = observed;
    let targets = outputs.iter().chain(bad).chain(constraints);
    let inside = gates.graph.cone(targets.map(|signal| signal.lit));
    let is_kept_latch = |node: &usize| inside[*node] && gates.latches.contains_key(node);
    let latches: Vec<_> = (0..inside.len()).filter(is_kept_latch).collect();
    let inputs: Vec<_> = gates.inputs.iter().map(|input| input.lit.var()).collect();

    let Numbered { mut parts, image } = gates.graph.numbered(&inputs, &latches, &inside);
    let renumber = |list: &[Named]| list.iter().map(|signal| signal.lit.within(&image)).collect();
    parts.outputs = renumber(outputs);
    parts.bad = renumber(bad);
    parts.constraints = renumber(constraints);

    // Ports choose their names before latches do.
    let mut names = DistinctNames::default();
    for (kind, list) in [
        (SymbolKind::Input, &gates.inputs),
        (SymbolKind::Output, outputs),
        (SymbolKind::Bad, bad),
        (SymbolKind::Constraint, constraints),
    ] {
        for (index, signal) in list.iter().enumerate() {
            parts.symbols.insert((kind, index), names.claim(&signal.name));
        }
    }
    for (index, node) in latches.iter().enumerate() {
        let latch = &gates.latches[node];
        parts.latches[index].init = latch.init;
        parts.symbols.insert((SymbolKind::Latch, index), names.claim(&latch.name));
    }
    parts
}

/// ABC refuses a name that is used twice.
#[derive(Default)]
struct DistinctNames<'a> {
    uses: FxHashMap<&'a str, usize>,
}

impl<'a> DistinctNames<'a> {
    fn claim(&mut self, name: &'a str) -> String {
        let uses = self.uses.entry(name).or_default();
        *uses += 1;
        if *uses == 1 { name.to_owned() } else { format!("{name} ({uses})") }
    }
}

fn named_bits(name: &str, word: &[Lit]) -> Vec<Named> {
    let name = |bit| if word.len() == 1 { name.to_owned() } else { format!("{name}[{bit}]") };
    word.iter().enumerate().map(|(bit, &lit)| Named { lit, name: name(bit) }).collect()
}

fn path(scope: &Scope, name: &str) -> String {
    [&scope.path[..], &[name]].concat().join(".")
}
