//! A design's checks, as things that a search tries to make happen.

use gatesmith_dsl::netlist::{CheckKind, Edge, Netlist, Role};

use super::import::derived_clock;
use super::model::Model;
use crate::{Error, Result};
use gatesmith_aig::Lit;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Assertion,
    /// An instance's assumption, which its surroundings must keep.
    Obligation,
    Cover,
    /// The cover that every design with assumptions gets.
    AssumptionsMet,
}

/// An assertion's failure, or a cover's hit.
pub(crate) struct Goal {
    pub kind: Kind,
    pub name: String,
    pub instance: String,
    pub location: String,
    pub wire: String,
    /// It would happen if its clock had an edge now.
    pub poised: Lit,
    pub happens: Lit,
}

pub(crate) struct Goals {
    pub goals: Vec<Goal>,
    /// The top's assumptions hold in this step.
    pub assumed: Lit,
}

impl Goals {
    pub(crate) fn find(netlist: &Netlist, model: &mut Model) -> Result<Self> {
        let top = netlist.top();
        let mut goals = Vec::new();
        let mut assumed = Lit::TRUE;
        let any_edge = any_edge(model);
        for scope in netlist.scopes() {
            let path = |name: &str| [&scope.path[..], &[name]].concat().join(".");
            for check in &scope.module.checks {
                let mut edge = any_edge;
                if let Some(clocked) = check.clock {
                    let clock = path(scope.module.name_of(clocked.node).unwrap_or_default());
                    let known = model.edges.get(&(net(model, &clock)?, clocked.edge));
                    edge = *known.ok_or_else(|| derived_clock(&clock))?;
                }
                let condition = net(model, &path(&check.wire))?;
                let (kind, poised) = match check.kind {
                    CheckKind::Assume if scope.path.is_empty() => {
                        let kept = model.graph.or(condition, !edge);
                        assumed = model.graph.and(assumed, kept);
                        continue;
                    }
                    CheckKind::Assume => (Kind::Obligation, !condition),
                    CheckKind::Assert => (Kind::Assertion, !condition),
                    CheckKind::Cover => (Kind::Cover, condition),
                };
                goals.push(Goal {
                    kind,
                    name: check.text.clone(),
                    instance: [&[top.name.as_str()], &scope.path[..]].concat().join("."),
                    location: check.location(),
                    wire: check.wire.clone(),
                    poised,
                    happens: model.graph.and(poised, edge),
                });
            }
        }
        if let Some(first) = top.checks.iter().find(|check| check.kind == CheckKind::Assume) {
            // Reset excuses every assumption, so a run that stays in reset shows nothing.
            let rises = model.edges.iter().filter(|((_, edge), _)| *edge == Edge::Rising);
            let mut running: Vec<_> = rises.map(|(_, &rises)| rises).collect();
            for reset in top.ports.iter().filter(|port| port.role == Role::Reset) {
                let is_high = net(model, &reset.name)?;
                let is_active_low = top.domains[reset.domain].reset.is_active_low();
                running.push(if is_active_low { is_high } else { !is_high });
            }
            let running = model.graph.all(running);
            goals.push(Goal {
                kind: Kind::AssumptionsMet,
                name: "the assumptions can be met".to_owned(),
                instance: top.name.clone(),
                location: first.location(),
                wire: String::new(),
                poised: running,
                happens: running,
            });
        }
        Ok(Self { goals, assumed })
    }
}

/// The steps in which a check with no clock of its own applies.
fn any_edge(model: &mut Model) -> Lit {
    if model.edges.is_empty() {
        return Lit::TRUE;
    }
    let absent: Vec<_> = model.edges.values().map(|&edge| !edge).collect();
    !model.graph.all(absent)
}

fn net(model: &Model, name: &str) -> Result<Lit> {
    let found = model.nets.get(name).and_then(|bits| bits.first().copied());
    found.ok_or_else(|| Error::Invalid(format!("Yosys found no net `{name}` in the Verilog")))
}
