//! The gatesmith hardware description language and its Verilog emitter.
//!
//! This crate is a part of `gatesmith`. Only what that crate re-exports is a stable API.

// The macros name this crate the same way inside it as outside.
extern crate self as gatesmith_dsl;

mod arms;
mod assign;
mod attribute;
mod bundle;
mod clocked_read;
mod clocking;
mod control;
mod coverage;
mod design;
mod domain;
mod draft;
mod encoding;
mod error;
mod external;
mod field;
mod fixed;
mod hex;
mod import;
mod instance;
mod lower;
mod memory;
mod module;
mod naming;
#[doc(hidden)]
pub mod netlist;
mod notes;
mod operand;
mod operators;
mod packed;
mod pad;
mod pattern;
mod payload;
mod pins;
mod primitive;
mod ram_collisions;
mod ram_port;
mod reset;
mod sig;
mod signed;
mod state;
mod stream;
mod surroundings;
mod synchronize;
mod verilog;

pub use bundle::{Bundle, Scalar};
pub use control::{Switch, When};
pub use design::{Circuit, Design, elaborate, elaborate_as, elaborate_with_coverage};
pub use domain::Domain;
pub use error::{DesignError, Problem};
pub use external::{External, Parameter, Real};
pub use field::Record;
pub use fixed::{FixedPoint, Overflow, Rounding, SFixed, UFixed, sfixed, ufixed};
pub use gatesmith_macros::{Bundle, Payload, State, named};
pub use import::{ImportedVerilog, Verilog, VerilogError, VerilogPorts};
pub use memory::{Collision, MAX_MEMORY_BITS, MAX_MEMORY_WORDS, Memory, RamStyle};
pub use module::Module;
pub use num_bigint::{BigInt, BigUint};
pub use operand::Operand;
pub use packed::{Misfit, Packed};
pub use pad::{Pad, Pull, pad};
pub use payload::Payload;
pub use ram_port::{RamAccess, WriteMode};
pub use reset::ResetKind;
pub use sig::{Sig, bit, bits, cat, lit, upto};
pub use signed::{Signed, signed, signed_lit};
pub use state::{Enum, State};
pub use stream::{Pipe, Stream};
pub use verilog::VerilogFile;

/// The widest signal, which is the widest that Verilog-2005 obliges every tool to take.
pub const MAX_WIDTH: u32 = 1 << 16;

/// How deep modules can nest.
pub const MAX_NESTING: usize = 64;

/// All that a design needs.
pub mod prelude {
    pub use crate::{
        Bundle, Circuit, Collision, Design, Enum, External, Memory, Module, Pad, Pipe, Pull,
        Record, ResetKind, Sig, Signed, State, Stream, bit, bits, cat, elaborate, lit, named, pad,
        signed, signed_lit, upto,
    };
    pub use crate::{Overflow, Rounding, SFixed, UFixed, sfixed, ufixed};
    pub use crate::{RamAccess, RamStyle, WriteMode};
}

/// What the macros and gatesmith's other crates need. Not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::bundle::{leaves, map};
    pub use crate::clocking::{CLOCK_TOLERANCE, hertz, megahertz};
    pub use crate::design::{is_part_of_port, port_for, port_handle, port_position};
    pub use crate::field::Field;
    pub use crate::import::declared::{Declared, Found};
    pub use crate::import::externals::{Opaque, see_into};
    pub use crate::import::json as yosys_json;
    pub use crate::naming::{Fixed, Mark, Mutable, NameBundle, NameNothing, Settled};
    pub use crate::notes::{Arm, with_notes};
    pub use crate::operand::encode;
    pub use crate::payload::ValueOf;
    pub use crate::primitive::{Primitive, clock_signal, oscillator, primitive};
    pub use crate::state::variant_lit;
    pub use crate::surroundings::{Entered, Surroundings};
    pub use crate::verilog::HARNESS_MACRO;
    pub use crate::verilog::parameter;
    pub use crate::verilog::text::{comment, literal, range, string};
    pub use crate::verilog::words::{Namespace, legalize, port_name_fault};
}
