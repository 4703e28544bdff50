//! The plan for code made for a circuit: each thread takes 32 patterns through straight lines.
//!
//! A large circuit is cut into pieces, a kernel each, which compile side by side. A circuit of one
//! piece runs many cycles in a launch, with its latches in shared memory as far as they fit.
#![allow(missing_docs)]

mod lines;
mod shape;
mod source;

use gatesmith_frontend::aiger::plan::{Network, Table};

use crate::straight;
pub use shape::{Shape, Target};

/// About how many instructions it takes to make a random word.
const RANDOM_WORD: usize = 10;

/// A name for a value within a piece. Each is written once, and 0 is false.
type Register = u32;

/// A word of a thread's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    /// In shared memory.
    Near(u32),
    /// In global memory.
    Far(u32),
    /// A latch's own place in global memory.
    State(u32),
}

/// A signal is an input or an observed literal, counted in that order.
#[derive(Debug, Clone, Copy)]
enum Line {
    Gate {
        result: Register,
        operands: [Register; 3],
        table: Table,
    },
    Load {
        result: Register,
        from: Place,
    },
    Store {
        value: Register,
        to: Place,
    },
    /// Makes an input's random word.
    Draw {
        result: Register,
        signal: u32,
    },
    /// Adds an observed word to the signature's sum.
    Add {
        value: Register,
        signal: u32,
    },
}

#[derive(Debug)]
pub struct Pieces {
    pub shape: Shape,
    /// The words that a thread has in shared memory, and in global memory beside its state.
    pub near: u32,
    pub far: u32,
    pieces: Vec<Vec<Line>>,
}

impl Pieces {
    /// In the shape that should be fastest.
    pub fn new(network: &Network, target: Target) -> Self {
        shape::fastest(network, &straight::tasks(network, shape::REGISTERS), target)
    }

    pub fn in_shape(network: &Network, shape: Shape) -> Self {
        lines::write(network, &straight::tasks(network, shape.registers), shape)
    }

    pub fn count(&self) -> usize {
        self.pieces.len()
    }

    pub fn shared_bytes(&self) -> usize {
        4 * self.shape.threads * self.near as usize
    }
}
