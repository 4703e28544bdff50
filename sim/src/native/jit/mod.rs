//! The netlist as machine code.
//!
//! ```text
//! netlist ─lower─▶ graph of words ─plan, lanes─▶ assignments ─guards, activity─▶ work under conditions
//!         ─schedule, program─▶ functions of steps ─emit─▶ code
//! ```

mod activity;
mod arithmetic;
mod banks;
mod changes;
mod code;
mod compiled;
mod emit;
mod fold;
mod graph;
mod guards;
mod lanes;
mod layout;
mod lower;
mod parts;
mod plan;
mod profile;
mod program;
mod regions;
mod schedule;
mod tiers;
mod work;

pub(super) use tiers::Tiers;

/// Why a design was not compiled.
type Refusal = Box<dyn std::error::Error + Send + Sync>;
