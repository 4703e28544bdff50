//! From a function of LLVM IR to the graph of one work-item.

mod aggregates;
mod atomics;
mod builtin;
mod calls;
mod choices;
mod complex;
mod control;
mod conversions;
mod copies;
mod findings;
mod floats;
mod geometry;
mod instructions;
mod integers;
mod library;
mod math;
mod memory;
mod nest;
mod opencl;
mod parameters;
mod pointers;
mod products;
mod sharing;
mod symbols;
mod values;
mod variables;
mod vector_memory;
mod vectors;
mod wide;
mod work_items;

use gatesmith_tools::Location;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::graph::{Graph, Op, Query, Value};
use super::llvm::{Cursor, Function, Padded, Slot};
use super::passes::settle;
use crate::error::{Error, Result};
pub(crate) use findings::{Findings, Latitude, Obstacles};
pub(crate) use parameters::{Passing, passing};
use values::STRUCT_VALUE;

/// Bounds the instructions read, those of inlined functions each time.
const MOST_WORK: usize = 100_000;
/// Bounds the calls and the constant expressions within one another.
const MOST_DEPTH: usize = 16;
const LOCAL_SPACE: u64 = 3;

pub(crate) struct Lowered {
    pub graph: Graph,
    pub found: Findings,
}

#[derive(Default)]
struct Names {
    values: FxHashMap<String, Value>,
    /// The names in the order in which they were bound.
    log: Vec<String>,
}

struct Lowering<'a> {
    builder: Builder,
    names: Names,
    /// Whether the present block runs.
    enable: Value,
    /// The statement in hand.
    statement: Cursor<'a>,
    /// The last that had a line of the source.
    located: Cursor<'a>,
    work: usize,
    /// How many calls and constant expressions are open.
    depth: usize,
    /// The functions that are open, the kernel first.
    callers: Vec<&'a str>,
    /// The loads and stores so far.
    accesses: usize,
    found: Findings,
    /// The address of each global variable that has been used.
    variables: FxHashMap<&'a str, Value>,
    /// For each of the kernel's parameters, its `_BitInt`s. None if its type is unknown.
    padded: Vec<Option<Padded>>,
}

/// An error at a statement's line of the source, or else of the IR.
fn refusal(statement: Cursor, cause: &str) -> Error {
    Error::at(statement.source_line().unwrap_or_else(|| statement.location()), cause)
}

pub(crate) fn lower(function: &Function) -> Result<Lowered> {
    let mut lowering = Lowering::new(function);
    let arguments = lowering.arguments_of_kernel(function)?;
    let result = lowering.inline(function, &arguments)?;
    lowering.give_result(function, result);

    let Lowering { builder: Builder { mut graph, .. }, mut found, .. } = lowering;
    pointers::resolve(function, &mut graph, &mut found);
    sharing::mark(&mut graph, found.synchronizes);
    let graph = settle(graph);
    for endless in found.loops.iter().filter(|found| found.may_spin(&graph)) {
        found
            .obstacles
            .add("a loop that cannot end itself, such as a wait for a flag", &endless.place);
    }
    if graph.members().any(|member| graph[member].op == Op::Group) {
        let header = function.header;
        found.obstacles.add(STRUCT_VALUE, &header.source_line().unwrap_or(header.location()));
    }
    Ok(Lowered { graph, found })
}

impl<'a> Lowering<'a> {
    fn new(function: &Function<'a>) -> Self {
        let mut builder = Builder::new();
        let padded = |index| Some(function.declared(Slot::Parameter(index))?.padded);
        Self {
            enable: builder.pure(Op::Item(Query::Exists, 0), &[], 1),
            builder,
            names: Names::default(),
            statement: function.header,
            located: function.header,
            work: 0,
            depth: 0,
            callers: vec![function.name],
            accesses: 0,
            found: Findings::default(),
            variables: FxHashMap::default(),
            padded: (0..function.parameters.len()).map(padded).collect(),
        }
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work.max(self.builder.graph.nodes.len() / 4) > MOST_WORK {
            return Err(refusal(self.statement, "a kernel has at most 100,000 instructions"));
        }
        Ok(())
    }

    fn visit(&mut self, statement: Cursor<'a>) -> Result<()> {
        self.statement = statement;
        if statement.source_line().is_some() {
            self.located = statement;
        }
        self.spend(1 + statement.rest.len() / 64)
    }

    fn place(&self) -> Location {
        self.located.source_line().unwrap_or_else(|| self.statement.location())
    }

    fn obstacle(&mut self, what: &str) {
        let place = self.place();
        self.found.obstacles.add(what, &place);
    }
}
