//! C functions of counted loops: read, analysed for dependences, and split into for-all loops.

mod c;
mod dependence;
mod domain;
mod fission;
mod function;
mod graph;
mod graphviz;
mod interpret;
mod listing;
mod opcode;
mod transform;

pub use crate::Error;
pub use crate::affine::{MOST_DEPTH, OfCounters as Affine};
pub use dependence::{Dependence, Kind, dependences};
pub use domain::Bounds;
pub use fission::{Node, Task, tasks};
pub use function::{
    Access, Function, Loop, Operand, Operation, Operator, Sizes, Statement, Variable, blocks,
};
pub use graph::levels;
pub use graphviz::graphviz;
pub use interpret::interpret;
pub use listing::brief;
pub use opcode::Opcode;
pub use transform::{expose_parallelism, products_as_sums};
