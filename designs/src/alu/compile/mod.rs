//! From the statements of a cutset to kernels, and to the exact cycles that they take.
//!
//! ```text
//! statements ─▶ unroll ─▶ graph ─▶ schedule ─▶ code
//! ```
//!
//! A loop can be run in several ways: as fission left it or as it was written, and unrolled or not.
//! Each is compiled, and the fastest is kept.

mod code;
mod graph;
mod readers;
mod schedule;
mod segments;
mod split;
mod unroll;

use gatesmith_frontend::loops::{Function, Node, Statement, blocks};
use rustc_hash::FxHashSet;

pub(super) use code::{Block, Code, Last};
pub(super) use graph::{Action, Place, Site, Term};
pub(super) use readers::Readers;
pub(super) use schedule::{Capture, Inlet, Kernel, Placed, Unit};
pub(super) use segments::Segments;

use super::pool::Pool;
use code::Within;
use graph::{Graph, Pipelined};

/// The operations and stores that are tried as one kernel.
const MOST_WEIGHT: usize = 160;
/// How many iterations of a reduction are tried as one.
const TREE_WIDTHS: [i64; 2] = [2, 4];

/// How many iterations' stores a load is tried ahead of. Each adds a choice to its path.
const BYPASSES: [i64; 3] = [1, 2, 3];

/// For the statements of one function.
pub(super) struct Compiler<'a> {
    pub function: &'a Function,
    /// A variable that it does not have, for the results within a long statement.
    pub scratch: usize,
    pub readers: &'a Readers,
    pub pool: Pool,
}

fn weight(statements: &[Statement]) -> usize {
    statements.iter().map(|statement| statement.operations.len() + 1).sum()
}

impl Compiler<'_> {
    fn statements(&self, indices: impl IntoIterator<Item = usize>) -> Vec<Statement> {
        indices.into_iter().map(|index| self.function.statements[index].clone()).collect()
    }

    /// For statements that share `depth` loops.
    pub(super) fn as_written(&self, statements: &[Statement], depth: usize) -> Code {
        let depths = &Vec::from_iter(0..depth);
        let is_plain = |statement: &Statement| statement.nest.len() == depth;
        let together = |first: &Statement, second: &Statement| is_plain(first) == is_plain(second);
        let part = |part: &[Statement]| match is_plain(&part[0]) {
            true => self.straight(part, depths, &self.readers.private_to(part)),
            false => blocks(part, depth).map(|body| self.written_loop(body, depths)).collect(),
        };
        statements.chunk_by(together).map(part).collect()
    }

    fn written_loop(&self, body: &[Statement], depths: &[usize]) -> Code {
        let depth = depths.len();
        let private = self.readers.private_to(body);
        let flat = unroll::fully(body, depth + 1, MOST_WEIGHT).filter(|flat| !flat.is_empty());
        let pipelined = flat.and_then(|flat| self.innermost(&flat, depths, &private));
        let is_innermost = body.iter().all(|statement| statement.nest.len() == depth + 1);
        let repeated = (!is_innermost || pipelined.is_none()).then(|| {
            let within = Within { statement: &body[0], depths };
            Code::repeated(within, &self.pool, depth, self.as_written(body, depth + 1))
        });
        Code::fastest(pipelined.into_iter().chain(repeated)).expect("one way is always open")
    }

    /// For a node within the loops at `depths`.
    fn after_fission(&self, node: &Node, depths: &[usize]) -> Code {
        let (index, for_all) = node.first_leaf();
        let statement = &self.function.statements[index];
        let within = Within { statement, depths };
        let inside = |depth: usize| [depths, &[depth]].concat();
        if let &Node::Sequential { depth, ref body } = node {
            if for_all.is_none() && body.iter().all(|inner| matches!(inner, Node::Statement { .. }))
            {
                let body = self.statements(body.iter().map(|inner| inner.first_leaf().0));
                return self.written_loop(&body, depths);
            }
            let body = body.iter().map(|inner| self.after_fission(inner, &inside(depth))).collect();
            return Code::repeated(within, &self.pool, depth, body);
        }
        let alone = std::slice::from_ref(statement);
        let private = FxHashSet::default();
        let Some(depth) = for_all else { return self.straight(alone, depths, &private) };
        let around = Pipelined { is_for_all: true, ..Pipelined::at(depth) };
        self.pipelined(alone, depths, around, &private).unwrap_or_else(|| {
            let mut depths = inside(depth);
            depths.sort_unstable();
            Code::repeated(within, &self.pool, depth, self.straight(alone, &depths, &private))
        })
    }

    /// A loop with none inside it. A reduction may take several iterations at a time, as a tree.
    fn innermost(
        &self,
        body: &[Statement],
        depths: &[usize],
        private: &FxHashSet<usize>,
    ) -> Option<Code> {
        let around = Pipelined::at(depths.len());
        let plain = self.pipelined(body, depths, around, private)?;
        let tree = |width| {
            let unrolled = unroll::by(width, body)?;
            let main = self.pipelined(&unrolled.body, depths, around, private)?;
            // The rest may store a word that only `main` loads, when the loop next runs.
            let rest = self.straight(&unrolled.rest, depths, &FxHashSet::default());
            Some(Code::from_iter([main, rest]))
        };
        let is_reduction = Graph::of(body, Some(around), private).is_reduction();
        let trees = TREE_WIDTHS.into_iter().filter(|_| is_reduction).filter_map(tree);
        Code::fastest([plain].into_iter().chain(trees))
    }

    fn pipelined(
        &self,
        body: &[Statement],
        depths: &[usize],
        around: Pipelined,
        private: &FxHashSet<usize>,
    ) -> Option<Code> {
        if weight(body) > MOST_WEIGHT {
            return None;
        }
        let loads: usize = body.iter().map(|statement| statement.loads().count()).sum();
        let way = |asked| {
            let graph = Graph::of(body, Some(asked), private);
            if !graph.is_as_asked(asked) {
                return None;
            }
            let pipeline = schedule::pipeline(&graph, &self.pool)?;
            let within = Within { statement: &body[0], depths };
            Some(Code::pipelined(within, &self.pool, around.depth, pipeline))
        };
        let mut ways = vec![around];
        if loads > self.pool.fabric.read_ports() {
            ways.push(Pipelined { reuses_loads: true, ..around });
        }
        if !around.is_for_all && body.iter().any(|statement| statement.target.computed.is_some()) {
            ways.extend(BYPASSES.map(|bypassed| Pipelined { bypassed, ..around }));
        }
        Code::fastest(ways.into_iter().filter_map(way))
    }

    /// Statements that run once each time, in as few kernels as hold them.
    fn straight(
        &self,
        statements: &[Statement],
        depths: &[usize],
        private: &FxHashSet<usize>,
    ) -> Code {
        let Some(statement) = statements.first() else { return Code::default() };
        if weight(statements) <= MOST_WEIGHT
            && let Some(kernel) = schedule::once(&Graph::of(statements, None, private), &self.pool)
        {
            return Code::once(Within { statement, depths }, kernel);
        }
        let pieces = match statements {
            [only] => &split::operations(only, self.scratch),
            several => several,
        };
        let halves = pieces.chunks(pieces.len().div_ceil(2));
        halves.map(|half| self.straight(half, depths, &FxHashSet::default())).collect()
    }
}
