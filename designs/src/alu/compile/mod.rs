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
mod schedule;
mod split;
mod unroll;

use std::sync::Arc;

use gatesmith_frontend::loops::{Function, Node, Statement, Task, blocks};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use code::{Block, Code, Last};
pub(super) use graph::{Action, Place, Site, Term};
pub(super) use schedule::{Capture, Inlet, Kernel, Placed, Unit};

use super::pool::Pool;
use code::Within;
use graph::{Graph, Pipelined};

/// The tasks that are tried as one loop.
const MOST_FUSED: usize = 32;
/// The operations and stores that are tried as one kernel.
const MOST_WEIGHT: usize = 160;
/// How many iterations of a reduction are tried as one.
const TREE_WIDTHS: [i64; 2] = [2, 4];

/// For each variable, how many statements read it.
pub(super) struct Readers(Vec<usize>);

pub(super) struct Compiler<'a> {
    pub function: &'a Function,
    pub readers: &'a Readers,
    pub pool: Pool,
}

fn count_readers(statements: &[Statement]) -> FxHashMap<usize, usize> {
    let mut counts = FxHashMap::default();
    for statement in statements {
        for variable in FxHashSet::from_iter(statement.loads().map(|access| access.variable)) {
            *counts.entry(variable).or_default() += 1;
        }
    }
    counts
}

impl Readers {
    /// The caller counts as one more, for what it can see.
    pub(super) fn of(function: &Function) -> Self {
        let counts = count_readers(&function.statements);
        let readers = |index: usize| {
            let is_seen = function.variables[index].is_parameter || function.result == Some(index);
            counts.get(&index).unwrap_or(&0) + usize::from(is_seen)
        };
        Self((0..function.variables.len()).map(readers).collect())
    }

    /// The variables that some statements read, and nothing else does.
    fn private_to(&self, statements: &[Statement]) -> FxHashSet<usize> {
        let counts = count_readers(statements).into_iter();
        counts.filter(|&(variable, count)| self.0[variable] == count).map(|(variable, _)| variable).collect()
    }
}

/// Splits the tasks of a cutset into those that are compiled together: neighbours from one loop.
pub(super) fn segments(function: &Function, tasks: &[Task], cutset: &[usize]) -> Vec<Vec<usize>> {
    let outermost = |task: usize| {
        let mut statements = tasks[task].statements.iter();
        statements.find_map(|&index| function.statements[index].nest.first().map(Arc::as_ptr))
    };
    let mut sorted = cutset.to_vec();
    sorted.sort_unstable();
    let runs = sorted.chunk_by(|&first, &second| outermost(first) == outermost(second));
    runs.flat_map(|run| run.chunks(MOST_FUSED)).map(<[usize]>::to_vec).collect()
}

fn weight(statements: &[Statement]) -> usize {
    statements.iter().map(|statement| statement.operations.len() + 1).sum()
}

impl Compiler<'_> {
    /// One of the [`segments`]. Nothing that it needs comes between its tasks, so its statements
    /// may also run as the source orders them.
    pub(super) fn segment(&self, tasks: &[Task], segment: &[usize]) -> Code {
        let tasks = || segment.iter().map(|&task| &tasks[task]);
        let mut indices = Vec::from_iter(tasks().flat_map(|task| task.statements.iter().copied()));
        indices.sort_unstable();
        let written = self.as_written(&self.statements(indices), 0);
        let nodes = tasks().flat_map(|task| &task.body);
        let split = nodes.map(|node| self.after_fission(node, &[])).collect();
        Code::fastest([written, split]).expect("there are two")
    }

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
            if for_all.is_none() && body.iter().all(|inner| matches!(inner, Node::Statement { .. })) {
                let body = self.statements(body.iter().map(|inner| inner.first_leaf().0));
                return self.written_loop(&body, depths);
            }
            let body = body.iter().map(|inner| self.after_fission(inner, &inside(depth))).collect();
            return Code::repeated(within, &self.pool, depth, body);
        }
        let alone = std::slice::from_ref(statement);
        let private = FxHashSet::default();
        let Some(depth) = for_all else { return self.straight(alone, depths, &private) };
        let around = Pipelined { depth, is_for_all: true, reuses_loads: false };
        self.pipelined(alone, depths, around, &private).unwrap_or_else(|| {
            let mut depths = inside(depth);
            depths.sort_unstable();
            Code::repeated(within, &self.pool, depth, self.straight(alone, &depths, &private))
        })
    }

    /// A loop with none inside it. A reduction may take several iterations at a time, as a tree.
    fn innermost(&self, body: &[Statement], depths: &[usize], private: &FxHashSet<usize>) -> Option<Code> {
        let around = Pipelined { depth: depths.len(), is_for_all: false, reuses_loads: false };
        let plain = self.pipelined(body, depths, around, private)?;
        let tree = |width| {
            let unrolled = unroll::by(width, body)?;
            let main = self.pipelined(&unrolled.body, depths, around, private)?;
            Some(Code::from_iter([main, self.straight(&unrolled.rest, depths, private)]))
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
        let way = |reuses_loads| {
            let graph = Graph::of(body, Some(Pipelined { reuses_loads, ..around }), private);
            if reuses_loads && !graph.reuses_loads() {
                return None;
            }
            let pipeline = schedule::pipeline(&graph, &self.pool)?;
            let within = Within { statement: &body[0], depths };
            Some(Code::pipelined(within, &self.pool, around.depth, pipeline))
        };
        let sparing = (loads > self.pool.fabric.read_ports()).then(|| way(true)).flatten();
        Code::fastest(way(false).into_iter().chain(sparing))
    }

    /// Statements that run once each time, in as few kernels as hold them.
    fn straight(&self, statements: &[Statement], depths: &[usize], private: &FxHashSet<usize>) -> Code {
        let Some(statement) = statements.first() else { return Code::default() };
        if weight(statements) <= MOST_WEIGHT
            && let Some(kernel) = schedule::once(&Graph::of(statements, None, private), &self.pool)
        {
            return Code::once(Within { statement, depths }, kernel);
        }
        let pieces = match statements {
            [only] => &split::operations(only, self.function.variables.len()),
            several => several,
        };
        let halves = pieces.chunks(pieces.len().div_ceil(2));
        halves.map(|half| self.straight(half, depths, &FxHashSet::default())).collect()
    }
}
