//! Adds a cover for each state of each register that holds an enum, and for each transition.

use indexmap::IndexMap;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::draft::Draft;
use crate::netlist::{BinaryOp, NodeId, Op, Site};

/// How far into a condition the search for a test of the state goes.
const DEEPEST: usize = 64;

impl Lowering {
    pub(super) fn cover_state_machines(&mut self) {
        for index in 0..self.draft.registers.len() {
            let node = self.draft.registers[index].node;
            if let Some(variants) = self.draft.enums.get(&node) {
                self.cover_machine(index, &variants());
            }
        }
    }

    fn cover_machine(&mut self, index: usize, variants: &[&str]) {
        let register = &self.draft.registers[index];
        let (state, next, context) = (register.node, register.next, register.context);
        let is_enabled = register.enable.unwrap_or(self.draft.blocks[0].taken);
        let site = self.draft.sites[state.index()];
        let of = self.describe(state).map_or(String::new(), |name| format!(" of {name}"));
        let draft = &mut self.draft;
        let outer = std::mem::replace(&mut draft.context, context);
        let clock = Some(draft.clocked(site));
        for (from, name) in variants.iter().enumerate() {
            let is_there = holds(draft, state, from, site);
            let is_there = draft.outside_reset(is_there, site);
            draft.add_coverage(format!("state {name}{of}"), is_there, clock, site);
            let may_leave = draft.gate(BinaryOp::And, is_there, is_enabled, site);
            let search = Search { draft, state, from, known: FxHashMap::default() };
            for (to, site) in search.destinations(next, self.first_driver) {
                let Some(destination) = variants.get(to).filter(|_| to != from) else { continue };
                let arrives = holds(draft, next, to, site);
                let moves = draft.gate(BinaryOp::And, may_leave, arrives, site);
                let text = format!("transition {name} -> {destination}{of}");
                draft.add_coverage(text, moves, clock, site);
            }
        }
        draft.context = outer;
    }
}

fn holds(draft: &mut Draft, node: NodeId, code: usize, site: Site) -> NodeId {
    let code = draft.constant(code.into(), draft.width(node), site);
    draft.gate(BinaryOp::Eq, node, code, site)
}

/// Follows logic with one register, `state`, known to hold the code `from`.
struct Search<'a> {
    draft: &'a Draft,
    state: NodeId,
    from: usize,
    known: FxHashMap<NodeId, Option<usize>>,
}

impl Search<'_> {
    /// The constants that `next` can be, each with a line that assigns it. Assignments are the
    /// copies from the node `first_driver` on.
    fn destinations(mut self, next: NodeId, first_driver: usize) -> IndexMap<usize, Site> {
        let draft = self.draft;
        let mut found = IndexMap::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(next, draft.sites[next.index()])];
        while let Some((node, site)) = pending.pop() {
            match draft.nodes[node.index()].op {
                _ if !seen.insert(node) => {}
                Op::Pass(inner) if node.index() >= first_driver => {
                    pending.push((inner, draft.sites[node.index()]));
                }
                Op::Pass(inner) => pending.push((inner, site)),
                Op::Mux(condition, high, low) => {
                    let condition = self.value(condition, DEEPEST);
                    pending.extend((condition != Some(1)).then_some((low, site)));
                    pending.extend((condition != Some(0)).then_some((high, site)));
                }
                _ => self
                    .value(node, 1)
                    .into_iter()
                    .for_each(|to| _ = found.entry(to).or_insert(site)),
            }
        }
        found
    }

    /// A node's value, if the state alone decides it.
    fn value(&mut self, node: NodeId, depth: usize) -> Option<usize> {
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        let depth = depth.checked_sub(1)?;
        let is_bit = self.draft.width(node) == 1;
        let value = match self.draft.nodes[node.index()].op {
            _ if node == self.state => Some(self.from),
            Op::Const(ref constant) => constant.value.to_usize(),
            Op::Pass(inner) => self.value(inner, depth),
            Op::Not(inner) if is_bit => self.value(inner, depth).map(|bit| bit ^ 1),
            Op::Binary(op, a, b) if is_bit => {
                match (op, self.value(a, depth), self.value(b, depth)) {
                    (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(0)) => Some(0),
                    (BinaryOp::Or, Some(1), _) | (BinaryOp::Or, _, Some(1)) => Some(1),
                    (_, Some(x), Some(y)) => {
                        op.apply(&x.into(), &y.into(), self.draft.width(a)).to_usize()
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        self.known.insert(node, value);
        value
    }
}
