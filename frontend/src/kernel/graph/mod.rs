//! A kernel as operations in a nest of loops, with no branches.
//!
//! A branch has become a select, and the condition under which a load, a store or a loop takes
//! effect. Each node belongs to a *scope*: the innermost loop in which its value can change.
//!
//! Lowering gives the graph of one work-item, and the passes make that of the whole kernel.

mod conditions;
mod memory;
mod op;
mod shared;
mod text;

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use gatesmith_tools::{Fault, Location};

pub use memory::{Block, Memory, MemoryKind, Site, Target};
pub use op::{Binary, Compare, Float, Op, Query};
pub use shared::{Atomic, LockNumbers, Shared, Sharing};

/// A node, and so the value that it gives. A node's inputs come before it, but for [`Op::Carried`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub usize);

impl Value {
    /// Its place in [`Graph::nodes`], and in any list with an entry for each node.
    pub fn index(self) -> usize {
        self.0
    }
}

/// The number of a loop, or [`ROOT`].
pub type Scope = usize;

/// What is outside every loop, and so happens once.
pub const ROOT: Scope = 0;

/// The width of a pointer, which is a byte's address.
pub const POINTER_BITS: u32 = 64;

#[derive(Debug, Clone)]
pub struct Node {
    pub op: Op,
    pub inputs: Vec<Value>,
    pub width: u32,
    pub scope: Scope,
    /// Its name in the IR, if it has one.
    pub name: String,
    /// What the source says of an access or a barrier.
    pub site: Option<Box<Site>>,
    pub narrowing: Option<Narrowing>,
}

/// An operation needs only so many low bits of its operands, and its result is then extended.
#[derive(Debug, Clone, Copy)]
pub struct Narrowing {
    pub bits: u32,
    pub is_signed: bool,
}

impl Narrowing {
    pub(crate) fn extended(self, result: u64) -> u64 {
        if self.is_signed { signed(result, self.bits) as u64 } else { result & mask(self.bits) }
    }
}

impl Node {
    pub(crate) fn new(op: Op, inputs: Vec<Value>, width: u32, scope: Scope) -> Self {
        Self { op, inputs, width, scope, name: String::new(), site: None, narrowing: None }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Loop {
    pub parent: Scope,
    /// How many loops hold its body.
    pub depth: usize,
    /// The nodes of this scope that matter, in the order of the program.
    pub members: Vec<Value>,
    /// Its [`Op::Loop`], which the root lacks.
    pub node: Option<Value>,
    /// Its iterations are work-items of one group.
    pub is_over_items: bool,
    /// It waits for another work-item, and so stays even if it does nothing else.
    pub waits: bool,
    /// So many operations take turns at each operator, as its iterations are that far apart anyway.
    pub turns: u32,
    /// How many of the source's iterations one of its own does, if more than one.
    pub lanes: u32,
    /// The source has none for a loop over work-items.
    pub place: Option<Location>,
}

/// What fails a simulation.
#[derive(Debug, Clone)]
pub struct Check {
    pub fault: Fault,
    /// An access leaves its buffer or its array.
    pub is_of_bounds: bool,
}

/// A function of the math library.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// The bits of each parameter.
    pub parameters: Vec<u32>,
    pub graph: Graph,
}

#[derive(Debug, Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub loops: Vec<Loop>,
    /// What the function returns.
    pub result: Option<Value>,
    pub memories: Vec<Memory>,
    /// None has loops or accesses.
    pub functions: Vec<Arc<Function>>,
    pub checks: Vec<Check>,
    /// Its loops go over all the work-items, so that it is run once.
    pub has_all_items: bool,
    /// The compute units that share those out, each of which runs it once.
    pub units: u32,
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Graph {
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.nodes.len()).map(Value)
    }

    /// The nodes that matter, loop by loop.
    pub fn members(&self) -> impl Iterator<Item = Value> {
        self.loops.iter().flat_map(|body| body.members.iter().copied())
    }

    /// The accesses that matter, in the order of the program.
    pub fn accesses(&self) -> Vec<Value> {
        let mut found: Vec<_> = self.members().filter(|&it| self[it].op.is_access()).collect();
        found.sort_unstable();
        found
    }

    /// The operations on what units share, in the order of the program.
    pub fn shared(&self) -> Vec<Value> {
        let mut found: Vec<_> =
            self.members().filter(|&it| matches!(self[it].op, Op::Shared(_))).collect();
        found.sort_unstable();
        found
    }

    /// These buffers, and all others that one of the `accesses` may choose in place of them.
    pub(crate) fn with_alternatives(
        &self,
        accesses: &[Value],
        buffers: BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        let mut all = buffers.clone();
        for site in accesses.iter().map(|&access| self.site(access)) {
            if site.buffers().any(|buffer| all.contains(&buffer)) {
                all.extend(site.buffers());
            }
        }
        if all == buffers { all } else { self.with_alternatives(accesses, all) }
    }

    /// The members of a loop and of those within it, in the order of the program.
    pub fn all_within(&self, scope: Scope) -> Vec<Value> {
        let mut found = Vec::new();
        for &member in &self.loops[scope].members {
            if let Op::Loop(inner) = self[member].op {
                found.extend(self.all_within(inner));
            }
            found.push(member);
        }
        found
    }

    /// Whether it is a loop that matters, and holds no other.
    pub fn is_innermost(&self, scope: Scope) -> bool {
        let members = &self.loops[scope].members;
        let is_loop = |&member: &Value| matches!(self[member].op, Op::Loop(_));
        scope != ROOT && !members.is_empty() && !members.iter().any(is_loop)
    }

    /// The values that a loop carries.
    pub fn carried(&self, scope: Scope) -> impl Iterator<Item = Value> {
        let members = self.loops[scope].members.iter().copied();
        members.filter(move |&member| self[member].op == Op::Carried(scope))
    }

    /// The values that leave a loop.
    pub fn finals(&self, scope: Scope) -> impl Iterator<Item = Value> {
        let outside = self.loops[self.loops[scope].parent].members.iter().copied();
        outside.filter(move |&member| self[member].op == Op::Final(scope))
    }

    /// The condition on which a loop goes round again.
    pub fn again(&self, scope: Scope) -> Value {
        self[self.loops[scope].node.expect("it is a loop")].inputs[0]
    }

    /// A value and all that it follows from in one iteration of `scope`, ascending.
    pub fn cone(&self, value: Value, scope: Scope) -> BTreeSet<Value> {
        let mut cone = BTreeSet::new();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let node = &self[value];
            if node.scope == scope && cone.insert(value) && node.op != Op::Carried(scope) {
                pending.extend(&node.inputs);
            }
        }
        cone
    }

    /// Those of `candidates`, which ascend, that follow from `source` through one another.
    pub(crate) fn followers(
        &self,
        source: Value,
        candidates: impl IntoIterator<Item = Value>,
    ) -> impl Iterator<Item = Value> {
        let mut found = BTreeSet::from([source]);
        candidates.into_iter().filter(move |&value| {
            self[value].inputs.iter().any(|input| found.contains(input)) && found.insert(value)
        })
    }

    pub fn site(&self, value: Value) -> &Site {
        self[value].site.as_ref().expect("an access or a barrier has a site")
    }

    /// Whether it is an access to a cache.
    pub fn is_cached(&self, value: Value) -> bool {
        let is_cache = |memory: usize| self.memories[memory].kind == MemoryKind::Cache;
        matches!(self[value].op, Op::Read(memory) | Op::Write(memory) if is_cache(memory))
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    /// A scope and those around it, out to the root.
    pub fn nest(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(scope), |&inner| {
            (inner != ROOT).then(|| self.loops[inner].parent)
        })
    }

    /// Whether `inner` is `outer` or within it.
    pub fn is_within(&self, inner: Scope, outer: Scope) -> bool {
        self.nest(inner).any(|scope| scope == outer)
    }

    /// The member of `scope` that is `value` or the loop around it, if `value` is within `scope`.
    pub fn member_for(&self, value: Value, scope: Scope) -> Option<Value> {
        let outwards = |&member: &Value| self.loops[self[member].scope].node;
        std::iter::successors(Some(value), outwards).find(|&member| self[member].scope == scope)
    }
}

/// The low `width` bits set, or all 64.
pub fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(u64::BITS.saturating_sub(width)).unwrap_or(0)
}

/// `bits` read as two's complement of `width` bits.
pub fn signed(bits: u64, width: u32) -> i64 {
    (bits << (u64::BITS - width)) as i64 >> (u64::BITS - width)
}
