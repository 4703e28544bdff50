//! A cycle as one straight line of tasks, for code that keeps its values in registers.

mod order;
mod stays;

use gatesmith_frontend::aiger::plan::{Network, Node};

pub(crate) use order::tasks;
pub(crate) use stays::{Stay, Stays, overflow};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Task {
    Compute(Node),
    /// Hands over the observed literal of this index.
    Observe(u32),
    /// Overwrites the latch of this index, which nothing reads afterwards, with its next state.
    Commit(u32),
}

impl Task {
    /// The distinct values that it reads, and last the one that it makes. Node 0 is none.
    pub(crate) fn touches(self, network: &Network) -> [Node; 4] {
        match self {
            Self::Compute(node) => {
                let mut touched = [0, 0, 0, node];
                for (place, operand) in network.operands(node).enumerate() {
                    touched[place] = operand;
                }
                touched
            }
            Self::Observe(index) => [network.observed[index as usize], 0, 0, 0],
            Self::Commit(index) => [network.next_state[index as usize], 0, 0, 0],
        }
    }
}
