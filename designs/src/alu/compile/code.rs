//! Kernels in their loops, and the cycles that they take.

use std::collections::BTreeMap;

use gatesmith_frontend::loops::{Affine, Statement};

use super::graph::Graph;
use super::schedule::{self, Kernel, Pipeline};
use crate::alu::pool::Pool;

/// A loop's last iteration.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Last {
    Fixed(u32),
    /// What a kernel before it gave the sequencer.
    Computed,
}

#[derive(Debug)]
pub(crate) enum Block {
    Kernel {
        kernel: Kernel,
        last: Last,
    },
    Loop {
        depth: usize,
        last: Last,
        body: Vec<Block>,
    },
    /// Runs if the computed last iteration is not negative.
    UnlessEmpty(Vec<Block>),
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub blocks: Vec<Block>,
    /// Over the whole run, with every iteration of the loops around it.
    pub cycles: f64,
}

/// Where some code stands: within loops of `statement` that the sequencer counts.
#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub statement: &'a Statement,
    pub depths: &'a [usize],
}

impl Within<'_> {
    /// How often the code runs with each number of `trips`.
    fn tally(self, trips: Affine) -> BTreeMap<u64, f64> {
        self.statement.tally(self.depths, trips)
    }
}

impl Block {
    fn once(kernel: Kernel) -> Self {
        Self::Kernel { kernel, last: Last::Fixed(0) }
    }
}

impl Code {
    /// Its blocks, and all those within them.
    pub(crate) fn all_blocks(&self) -> impl Iterator<Item = &Block> {
        let mut open = Vec::from_iter(&self.blocks);
        std::iter::from_fn(move || {
            let block = open.pop()?;
            if let Block::Loop { body, .. } | Block::UnlessEmpty(body) = block {
                open.extend(body);
            }
            Some(block)
        })
    }

    pub(crate) fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.all_blocks().filter_map(|block| match block {
            Block::Kernel { kernel, .. } => Some(kernel),
            _ => None,
        })
    }

    pub(super) fn once(within: Within, kernel: Kernel) -> Self {
        let cycles = within.tally(1.into()).values().sum::<f64>() * kernel.pace.cycles(1);
        Self { blocks: vec![Block::once(kernel)], cycles }
    }

    /// The loop at `depth`, as a kernel.
    pub(super) fn pipelined(within: Within, pool: &Pool, depth: usize, pipeline: Pipeline) -> Self {
        let Pipeline { prologue, kernel } = pipeline;
        let pace = kernel.pace;
        let before = prologue.as_ref().map_or(0.0, |prologue| prologue.pace.cycles(1));
        let blocks = |last| {
            let main = Block::Kernel { kernel, last };
            prologue.map(Block::once).into_iter().chain([main]).collect()
        };
        Self::counted(within, pool, depth, blocks, |trips| before + pace.cycles(trips))
    }

    /// The loop at `depth`, an iteration at a time.
    pub(super) fn repeated(within: Within, pool: &Pool, depth: usize, body: Self) -> Self {
        if body.blocks.is_empty() {
            return Self::default();
        }
        let blocks = |last| vec![Block::Loop { depth, last, body: body.blocks }];
        // A cycle starts it and one ends each iteration, and each jump back takes another.
        let mut code = Self::counted(within, pool, depth, blocks, |trips| 2.0 * trips as f64);
        code.cycles += body.cycles;
        code
    }

    /// Blocks that run if the loop at `depth` has iterations, and then take `cycles`.
    fn counted(
        within: Within,
        pool: &Pool,
        depth: usize,
        blocks: impl FnOnce(Last) -> Vec<Block>,
        cycles: impl Fn(u64) -> f64,
    ) -> Self {
        let trips = within.statement.nest[depth].trips;
        let tally = within.tally(trips);
        let cycles = tally.range(1..).fold(0.0, |sum, (&trips, count)| sum + count * cycles(trips));
        match trips.as_constant() {
            Some(..1) => Self::default(),
            Some(trips) => Self { blocks: blocks(Last::Fixed((trips - 1) as u32)), cycles },
            None => {
                let limit = schedule::once(&Graph::of_limit(within.statement, trips), pool);
                let mut code = Self::once(within, limit.expect("a limit is a few steps"));
                code.blocks.push(Block::UnlessEmpty(blocks(Last::Computed)));
                let jumps = tally.get(&0).unwrap_or(&0.0);
                code.cycles += tally.values().sum::<f64>() + jumps + cycles;
                code
            }
        }
    }

    /// The fastest of some ways to do one thing.
    pub(super) fn fastest(ways: impl IntoIterator<Item = Self>) -> Option<Self> {
        ways.into_iter().min_by(|first, second| first.cycles.total_cmp(&second.cycles))
    }
}

impl FromIterator<Code> for Code {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.blocks.extend(part.blocks);
            whole.cycles += part.cycles;
        }
        whole
    }
}
