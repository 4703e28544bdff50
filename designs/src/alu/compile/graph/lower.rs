//! From statements to nodes. A word that the iteration has stored or loaded is not loaded again.

use gatesmith_frontend::loops::{Access, Affine, Opcode, Operand, Statement};

use super::{Action, Graph, Id, Place, Site, Term};
use crate::alu::hardware::instruction::PASSES;

struct Lowering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    /// What some places hold by now.
    contents: Vec<(Place, Id)>,
    /// Those of the statement's operations so far.
    results: Vec<Id>,
}

pub(super) fn statements(graph: &mut Graph, statements: &[Statement]) {
    let mut lowering = Lowering { graph, contents: Vec::new(), results: Vec::new() };
    for statement in statements {
        lowering.statement(statement);
    }
}

impl Lowering<'_, '_> {
    fn statement(&mut self, statement: &Statement) {
        self.results.clear();
        for (index, operation) in statement.operations.iter().enumerate() {
            let [left, right] = operation.operands.map(|operand| self.operand(operand));
            let result = match operation.condition.map(|condition| self.operand(condition)) {
                Some(condition) => self.graph.select(condition, left, right),
                None => self.graph.compute(operation.opcode, left, right),
            };
            if self.graph.can_stop(result) && self.graph.nodes[result].site.is_none() {
                let checked = statement.accesses().find(|access| access.computed == Some(index));
                let array = checked.map(|access| access.variable);
                let site = Site { line: statement.line, statement: statement.number, array };
                self.graph.nodes[result].site = Some(site);
                self.graph.effects.push(result);
            }
            self.results.push(result);
        }
        let word = self.operand(statement.value);
        let place = self.place(statement.target);
        let base = self.graph.base(place);
        let store =
            self.graph.push(Action::Store { place, is_final: false }, [base, Some(word), None]);
        self.graph.effects.push(store);
        self.contents.retain(|&(other, _)| !self.graph.may_coincide(place, other));
        self.contents.push((place, word));
    }

    fn operand(&mut self, operand: Operand) -> Id {
        let place = match operand {
            Operand::Known(value) => return self.graph.affine(value),
            Operand::Result(index) => return self.results[index],
            Operand::Load(access) => self.place(access),
        };
        if let Some(&(_, word)) = self.contents.iter().find(|&&(known, _)| known == place) {
            return word;
        }
        let base = self.graph.base(place);
        let load = self.graph.push(Action::Load(place), [base, None, None]);
        self.contents.push((place, load));
        load
    }

    fn place(&self, Access { variable, index, computed }: Access) -> Place {
        let computed = computed.map(|operation| self.results[operation]);
        match computed.and_then(|subscript| self.graph.as_constant(subscript)) {
            Some(element) => Place { variable, index: i64::from(element).into(), computed: None },
            None => Place { variable, index, computed },
        }
    }
}

impl Graph<'_> {
    pub(super) fn constant(&mut self, offset: i32) -> Id {
        self.shared(Action::Step(Term { counter: PASSES, factor: 0, offset }), [None; 3])
    }

    /// A step for each loop that moves it, and their sum.
    pub(super) fn affine(&mut self, value: Affine) -> Id {
        let mut offset = value.constant as i32;
        let mut sum = None;
        for (depth, factor) in value.factors.into_iter().enumerate() {
            if factor == 0 {
                continue;
            }
            let is_pipelined = self.around.is_some_and(|around| around.depth == depth);
            let counter = if is_pipelined { PASSES } else { depth };
            let term = Term { counter, factor: factor as i32, offset: std::mem::take(&mut offset) };
            let step = self.shared(Action::Step(term), [None; 3]);
            sum = Some(sum.map_or(step, |sum| self.compute(Opcode::Add, sum, step)));
        }
        sum.unwrap_or_else(|| self.constant(offset))
    }

    /// The part of an address that its port does not work out.
    pub(super) fn base(&mut self, place: Place) -> Option<Id> {
        let outer = self.around.map_or(place.index, |around| place.index.without(around.depth));
        let outer = Affine { constant: 0, ..outer };
        place.computed.or_else(|| outer.as_constant().is_none().then(|| self.affine(outer)))
    }
}
