//! Proofs of a circuit's own checks.
//!
//! Yosys reads the emitted Verilog into gates, which become a `Model`. Each check is a `Goal`
//! there, and `search` settles the goals by putting queries to ABC.

mod abc;
mod clocks;
mod flip_flop;
mod goals;
mod hunter;
mod import;
mod machine;
mod model;
mod proof;
pub(crate) mod query;
mod search;
mod size;
mod trace;
mod unroll;
mod yosys;

use std::path::{Path, PathBuf};
use std::time::Duration;

use gatesmith_dsl::netlist::Netlist;
use gatesmith_dsl::{Circuit, VerilogFile};
use gatesmith_tools::Scratch;

pub(crate) use abc::ABC;
pub use hunter::Hunter;
pub use proof::{Cover, CoverStatus, Proof, Property, PropertyStatus};
pub use size::check_proof_size;

use crate::flow::remove_stale;
use crate::{Result, YOSYS, progress};
use clocks::Clocks;
use goals::{Goal, Goals, Kind};
use machine::Machine;
use model::Model;
use search::Outcome;
use trace::Trace;

/// How to prove a circuit.
#[derive(Debug, Clone)]
pub struct ProofOptions {
    time_limit: Duration,
    traces: Option<PathBuf>,
    hunter: Option<Hunter>,
}

impl Default for ProofOptions {
    fn default() -> Self {
        Self { time_limit: Self::DEFAULT_TIME_LIMIT, traces: None, hunter: None }
    }
}

impl ProofOptions {
    /// The time limit, unless another is set.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(120);

    /// The default time limit, and no traces.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the search after about this long, not counting the time to read the Verilog.
    /// Properties that are still open are then [bounded](PropertyStatus::Bounded).
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Writes a VCD file into `folder` for each property that fails.
    pub fn traces(self, folder: impl Into<PathBuf>) -> Self {
        Self { traces: Some(folder.into()), ..self }
    }

    /// Tries random simulation before each round of the search. It finds deep failures and covers
    /// that a solver does not.
    pub fn hunter(self, hunter: Hunter) -> Self {
        Self { hunter: Some(hunter), ..self }
    }

    /// Proves the assertions of `circuit` and looks for its covers. A failed check is no error:
    /// see [`Proof`].
    pub fn prove<Io>(&self, circuit: &Circuit<Io>) -> Result<Proof> {
        self.prove_verilog(circuit, &circuit.verilog())
    }

    /// Proves `files` in place of the circuit's own Verilog, so that tests can plant faults.
    #[doc(hidden)]
    pub fn prove_verilog<Io>(&self, circuit: &Circuit<Io>, files: &[VerilogFile]) -> Result<Proof> {
        let netlist = circuit.netlist();
        let top = circuit.name();
        if netlist.modules.iter().all(|module| module.checks.is_empty()) {
            return Ok(Proof::default());
        }
        size::check(netlist)?;
        YOSYS.path().and(ABC.path())?;
        let scratch = Scratch::new()?;
        let mut model = read_model(scratch.path(), netlist, files)?;
        let goals = Goals::find(netlist, &mut model)?;
        let mut machine = Machine::new(&model, goals.assumed);
        let outcomes = progress::during(&format!("abc: proving {top}"), || {
            search::search(scratch.path(), &model, &goals, &mut machine, self)
        })?;

        let may_be_vacuous = goals.goals.iter().zip(&outcomes).any(|(goal, outcome)| {
            goal.kind == Kind::AssumptionsMet && !matches!(outcome, Outcome::Happens(_))
        });
        let mut proof = Proof::default();
        for (goal, outcome) in goals.goals.iter().zip(&outcomes) {
            if matches!(goal.kind, Kind::Cover | Kind::AssumptionsMet) {
                proof.covers.push(cover(goal, outcome));
                continue;
            }
            let mut property = property(goal, outcome, may_be_vacuous);
            if let Some(folder) = &self.traces {
                let name = format!("{:03}_{:.80}.vcd", proof.properties.len(), goal.wire);
                if let Outcome::Happens(stimulus) = outcome {
                    let path = folder.join(name);
                    Trace { top, model: &model, machine: &machine, stimulus }.save(&path)?;
                    property.vcd = Some(path);
                } else {
                    // An earlier run's counterexample must not outlive its fault.
                    remove_stale(folder, &[&name])?;
                }
            }
            proof.properties.push(property);
        }
        Ok(proof)
    }
}

/// The model of `files`, which are the Verilog of `netlist`.
fn read_model(dir: &Path, netlist: &Netlist, files: &[VerilogFile]) -> Result<Model> {
    let mut clocks = Clocks::of(netlist);
    let mut gates = yosys::gates(dir, netlist, files, clocks.has_edge_in_every_step())?;
    // Those of external Verilog show only once it is read, and they change how to read it.
    if !clocks.has_falling_edges && import::has_falling_edges(&gates) {
        clocks.has_falling_edges = true;
        gates = yosys::gates(dir, netlist, files, clocks.has_edge_in_every_step())?;
    }
    import::import(&gates, &clocks)
}

fn property(goal: &Goal, outcome: &Outcome, may_be_vacuous: bool) -> Property {
    let (status, depth) = match outcome {
        Outcome::Happens(stimulus) => (PropertyStatus::Failed, Some(stimulus.len() as u64)),
        // Assumptions that no run meets would prove anything.
        _ if may_be_vacuous => (PropertyStatus::Bounded, Some(0)),
        Outcome::Never(_) => (PropertyStatus::Proved, None),
        Outcome::Open(depth) => (PropertyStatus::Bounded, Some(*depth)),
    };
    Property {
        name: goal.name.clone(),
        status,
        assumption: goal.kind == Kind::Obligation,
        instance: goal.instance.clone(),
        location: goal.location.clone(),
        depth,
        vcd: None,
    }
}

fn cover(goal: &Goal, outcome: &Outcome) -> Cover {
    let (status, cycle, depth) = match outcome {
        Outcome::Happens(stimulus) => (CoverStatus::Reached, Some(stimulus.len() as u64 - 1), None),
        Outcome::Never(_) => (CoverStatus::Unreachable, None, None),
        Outcome::Open(depth) => (CoverStatus::NotFound, None, Some(*depth)),
    };
    Cover {
        name: goal.name.clone(),
        status,
        instance: goal.instance.clone(),
        location: goal.location.clone(),
        cycle,
        depth,
    }
}
