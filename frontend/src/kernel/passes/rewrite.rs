//! Copies a graph node by node, so that a pass has only to say what it changes.

use crate::kernel::builder::Builder;
use crate::kernel::graph::{Graph, Loop, Op, ROOT, Scope, Value};

/// Gives what takes a node's place, or nothing to have it copied.
pub(super) type Rule<'r> = dyn FnMut(&mut Rewriter, Value) -> Option<Value> + 'r;

pub(super) struct Rewriter<'a> {
    pub old: &'a Graph,
    pub new: &'a mut Builder,
    /// For each old value, the one that stands for it.
    pub values: Vec<Option<Value>>,
    /// For each old loop that has been copied, the new one.
    scopes: Vec<Scope>,
}

/// The settled graph that `build` makes, with the memories, functions and checks of `old`.
pub(super) fn rebuild(old: &Graph, build: impl FnOnce(&mut Rewriter) -> Option<Value>) -> Graph {
    let mut new = Builder::new();
    new.graph.memories.clone_from(&old.memories);
    new.graph.functions.clone_from(&old.functions);
    new.graph.checks.clone_from(&old.checks);
    new.graph.has_all_items = old.has_all_items;
    new.graph.units = old.units;
    new.graph.result = build(&mut Rewriter::new(old, &mut new));
    super::settle(new.graph)
}

pub(super) fn rewrite(
    old: &Graph,
    mut rule: impl FnMut(&mut Rewriter, Value) -> Option<Value>,
) -> Graph {
    rebuild(old, |rewriter| rewriter.copy_all(&mut rule))
}

/// Adds a call of a graph that has no accesses, and returns its result.
pub(crate) fn inline(callee: &Graph, arguments: &[Value], caller: &mut Builder) -> Option<Value> {
    let first_memory = caller.graph.memories.len();
    caller.graph.memories.extend_from_slice(&callee.memories);
    Rewriter::new(callee, caller).copy_all(&mut |rewriter, value| {
        let node = &callee[value];
        match node.op {
            Op::Parameter(index) => Some(rewriter.new.resize(arguments[index], node.width, false)),
            Op::Lookup(memory) => {
                let entry = rewriter.inputs(value);
                Some(rewriter.new.pure(Op::Lookup(first_memory + memory), &entry, node.width))
            }
            _ => None,
        }
    })
}

impl<'a> Rewriter<'a> {
    fn new(old: &'a Graph, new: &'a mut Builder) -> Self {
        Self { old, new, values: vec![None; old.nodes.len()], scopes: vec![ROOT; old.loops.len()] }
    }

    pub(super) fn get(&self, value: Value) -> Value {
        self.values[value.index()].expect("a value is copied before what reads it")
    }

    pub(super) fn set(&mut self, value: Value, new: Value) {
        self.new.name(new, &self.old[value].name);
        self.values[value.index()] = Some(new);
    }

    pub(super) fn inputs(&self, value: Value) -> Vec<Value> {
        self.old[value].inputs.iter().map(|&input| self.get(input)).collect()
    }

    /// Returns the result.
    pub(super) fn copy_all(&mut self, rule: &mut Rule) -> Option<Value> {
        for &member in &self.old.loops[ROOT].members {
            self.copy(member, rule);
        }
        self.old.result.map(|result| self.get(result))
    }

    /// Copies a node, or a loop with all that it holds, unless that has been done.
    pub(super) fn copy(&mut self, value: Value, rule: &mut Rule) -> Value {
        if let Some(copy) = self.values[value.index()] {
            return copy;
        }
        let new = rule(self, value).unwrap_or_else(|| match self.old[value].op {
            Op::Loop(scope) => self.copy_loop(scope, rule),
            Op::Carried(_) => self.new.carried(self.get(self.old[value].inputs[0])),
            _ => self.with_inputs(value, &self.inputs(value)),
        });
        self.set(value, new);
        new
    }

    /// Copies a value ahead of its turn, with all that it lacks, none of which has an effect.
    pub(super) fn copy_early(&mut self, value: Value) -> Value {
        for needed in self.old.cone(value, self.old[value].scope) {
            self.copy(needed, &mut |_, _| None);
        }
        self.get(value)
    }

    fn copy_loop(&mut self, scope: Scope, rule: &mut Rule) -> Value {
        self.new.open_loop();
        for &member in &self.old.loops[scope].members {
            self.copy(member, rule);
        }
        let closed = self.close_loop(scope);
        self.node_of(closed)
    }

    /// Ends the copy of a loop whose members have all been copied, and returns its number.
    pub(super) fn close_loop(&mut self, scope: Scope) -> Scope {
        let old = self.old;
        for carried in old.carried(scope) {
            self.new.carry(self.get(carried), self.get(old[carried].inputs[1]));
        }
        self.close_loop_on(scope, self.get(old.again(scope)))
    }

    /// Ends the open loop, which stands for an old one, and returns its number.
    pub(super) fn close_loop_on(&mut self, scope: Scope, again: Value) -> Scope {
        let closed = self.new.close_loop(again);
        self.scopes[scope] = closed;
        let Loop { parent, depth, node, .. } = self.new.graph.loops[closed];
        let body = self.old.loops[scope].clone();
        self.new.graph.loops[closed] = Loop { parent, depth, node, members: Vec::new(), ..body };
        closed
    }

    pub(super) fn node_of(&self, closed: Scope) -> Value {
        self.new.graph.loops[closed].node.expect("it is closed")
    }

    /// The data of a load or a read like an old one.
    pub(super) fn load_like(&mut self, access: Value, enable: Value, address: Value) -> Value {
        let data = self.with_inputs(access, &[enable, address]);
        match self.old[access].op {
            Op::Read(_) => self.new.pure(Op::Relay, &[data], self.old[access].width),
            _ => data,
        }
    }

    /// A node like an old one, of new inputs.
    pub(super) fn with_inputs(&mut self, value: Value, inputs: &[Value]) -> Value {
        let node = &self.old[value];
        let new = &mut *self.new;
        match (node.op, inputs, &node.site) {
            (op, _, Some(site)) => new.at_site(op, inputs, node.width, (**site).clone()),
            (op @ (Op::Check(_) | Op::Unknown), ..) => new.unique(op, inputs, node.width),
            (Op::Relay, &[data], _) if !matches!(new.graph[data].op, Op::Read(_) | Op::Lane(_)) => {
                data
            }
            (Op::Final(scope), &[last], _) => new.after(self.scopes[scope], last),
            (Op::Binary(op), &[a, b], _) => new.binary(op, a, b),
            (Op::Select, &[condition, high, low], _) => new.select(condition, high, low),
            (Op::Resize { signed }, &[a], _) => new.resize(a, node.width, signed),
            (op, ..) => new.pure(op, inputs, node.width),
        }
    }
}
