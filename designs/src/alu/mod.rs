//! A configurable ALU, and a compiler of C loops for it.
//!
//! [`PlanOptions`] turn a function into a [`Plan`] of cutsets and configurations. A plan compiles
//! to a [`Program`] for a [`Fabric`], and a [`Driver`] runs that on the hardware, simulated or on a board.

mod compile;
mod configuration;
mod cost_file;
mod costs;
mod driver;
mod error;
mod fabric;
mod hardware;
mod parameters;
mod plan;
mod pool;
mod program;
mod self_test;
mod work;

pub use configuration::Configuration;
pub use costs::Costs;
pub use driver::{Driver, Results, Values};
pub use error::AluError;
pub use fabric::Fabric;
pub use gatesmith_frontend::loops::{Operator, Sizes};
pub use hardware::{Command, CommandKind, FabricIo, Outcome, PlainOperator};
pub use parameters::{AluFlags, AluParameters};
pub use plan::{Cutset, Heuristic, Plan, PlanOptions};
pub use program::{Program, Variable};
pub use self_test::Alu;
