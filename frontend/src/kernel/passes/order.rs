//! Gives each access a further input, of no bits, for each access that it must follow.

use std::collections::BTreeMap;

use super::addresses::Addresses;
use super::dependences::{self, Dependence};
use super::turns;
use crate::kernel::graph::{Graph, Node, Op, Scope, Value};

pub(super) fn order_accesses(graph: &Graph) -> Graph {
    let mut tokens = Tokens { graph: graph.clone(), made: BTreeMap::new() };
    let addresses = Addresses::of(graph);
    for dependence in [dependences::of, turns::of].iter().flat_map(|of| of(graph, &addresses)) {
        let token = tokens.keeping(dependence);
        tokens.graph[dependence.later].inputs.push(token);
    }
    tokens.graph
}

struct Tokens {
    graph: Graph,
    made: BTreeMap<(Value, Scope, bool), Value>,
}

impl Tokens {
    /// On chip, the accesses of one loop all go through one pipeline, run after run. So the order
    /// of its stages keeps theirs, or else a comparison of their addresses can.
    fn keeping(&mut self, dependence: Dependence) -> Value {
        let Dependence { earlier, later, scope, is_carried } = dependence;
        let graph = &self.graph;
        let own_scope = graph[earlier].scope;
        let is_on_chip = matches!(graph[earlier].op, Op::Read(_) | Op::Write(_));
        if !is_on_chip || own_scope != graph[later].scope {
            return self.token(earlier, scope, is_carried);
        }
        if earlier < later {
            return self.token(earlier, own_scope, false);
        }
        let address = graph[earlier].inputs[1];
        let is_known_in_time = graph.cone(address, own_scope).range(later..).all(|&needed| {
            !graph[needed].op.has_effect() && !matches!(graph[needed].op, Op::Final(_))
        });
        if graph[earlier].op.writes() && !graph[later].op.writes() && is_known_in_time {
            return self.hazard(earlier, later);
        }
        self.token(earlier, scope, is_carried)
    }

    /// Puts it before the read, with all that the write's address needs.
    fn hazard(&mut self, write: Value, read: Value) -> Value {
        let scope = self.graph[read].scope;
        let address = self.graph[write].inputs[1];
        let needed = self.graph.cone(address, scope);
        let hazard = self.add(Op::Hazard(write), vec![address], scope);
        let members = &mut self.graph.loops[scope].members;
        let at = members.iter().position(|&member| member == read).expect("it is a member");
        let (early, late): (Vec<_>, Vec<_>) =
            members.drain(at..).partition(|member| needed.contains(member));
        members.extend(early.into_iter().chain([hazard]).chain(late));
        hazard
    }

    fn add(&mut self, op: Op, inputs: Vec<Value>, scope: Scope) -> Value {
        self.graph.nodes.push(Node::new(op, inputs, 0, scope));
        Value(self.graph.nodes.len() - 1)
    }

    /// A value of `scope` that comes once `access` is done with this iteration, or if it
    /// `is_carried` with the one before.
    fn token(&mut self, access: Value, scope: Scope, is_carried: bool) -> Value {
        if let Some(&token) = self.made.get(&(access, scope, is_carried)) {
            return token;
        }
        let member = self.graph.member_for(access, scope).expect("the scope holds the access");
        let (op, inputs) = match (self.graph[access].op, self.graph[member].op) {
            _ if is_carried => (Op::Carried(scope), vec![self.token(access, scope, false); 2]),
            (Op::Store, _) => (Op::Fence(access), vec![member]),
            (_, Op::Loop(inner)) => (Op::Final(inner), vec![self.token(access, inner, false)]),
            (Op::Write(_), _) => return access,
            _ => (Op::Token, vec![access]),
        };
        let token = self.add(op, inputs, scope);
        let members = &mut self.graph.loops[scope].members;
        let after = members.iter().position(|&other| other == member).map_or(0, |at| at + 1);
        members.insert(if is_carried { 0 } else { after }, token);
        self.made.insert((access, scope, is_carried), token);
        token
    }
}
