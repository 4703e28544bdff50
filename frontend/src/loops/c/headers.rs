//! The headers of `for` loops, normalised to count from 0 by 1.

use std::sync::Arc;

use lang_c::ast::{ForInitializer, ForStatement, Initializer};
use lang_c::span::{Node, Span};

use super::changes::names_in;
use super::forms::{Assignment, Form, Syntax, name_of, parts};
use super::ranges::Range;
use super::reader::Reader;
use super::statics::{Static, WRAPS};
use super::types::Type;
use crate::error::Result;
use crate::loops::{Affine, Loop, MOST_DEPTH, Opcode, domain};

const UNCOUNTED: &str = "a loop must compare its variable with a bound that it moves towards";
const UNSTEPPED: &str = "a loop must step its variable by a constant other than 0";

/// A variable that a header both starts and steps.
struct Counter {
    variable: usize,
    /// At the start, and once its step is known, in each iteration.
    value: Affine,
}

/// A loop's condition, in terms of its counter.
struct Condition {
    /// The loop goes on while this is above zero.
    gap: Affine,
    /// It is `!=`, so the gap must come to exactly zero.
    is_inequality: bool,
    /// The sides that are taken as unsigned.
    unsigned: Vec<Affine>,
}

/// The name that an expression assigns to.
fn assigned_name(expression: &Syntax) -> Option<&str> {
    name_of(Assignment::of(&expression.node)?.target)
}

/// The variables that a header tests and steps, and those that it steps by a plain number.
fn counter_names<'e>(condition: &Syntax, steps: &'e [Syntax]) -> Vec<&'e str> {
    let tested = names_in(condition);
    let counter_name = |step: &'e Syntax| {
        let change = Assignment::of(&step.node)?;
        let is_plain = matches!(change.opcode, Some(Opcode::Add | Opcode::Subtract))
            && change.value.is_none_or(|value| names_in(value).is_empty());
        name_of(change.target).filter(|name| is_plain || tested.contains(name))
    };
    steps.iter().filter_map(counter_name).collect()
}

impl<'a> Reader<'a> {
    pub(crate) fn counted_loop(&mut self, found: &'a Node<ForStatement>) -> Result<()> {
        let header = &found.node;
        let span = found.span;
        if self.nest.len() == MOST_DEPTH {
            return self.refuse(span, format!("loops nest more than {MOST_DEPTH} deep"));
        }
        let countdown = header.condition.as_deref().and_then(|condition| self.countdown(condition));
        let (condition, steps) = match (&header.condition, header.step.as_deref(), countdown) {
            (Some(condition), Some(step), None) | (Some(condition), None, Some(step)) => {
                (condition, parts(step))
            }
            _ => return self.refuse(span, "a loop needs a condition and one step"),
        };
        let mut counters = self.start(&header.initializer, &counter_names(condition, steps))?;
        let other_steps = self.step_all(&mut counters, steps)?;
        let trips = match countdown {
            Some(_) => self.trips_down(&mut counters[0], condition.span)?,
            None => self.trips(&counters, condition)?,
        };

        let line = self.line(span);
        let Counter { variable, value } = counters[0];
        let counter = self.function.variables[variable].name.clone();
        self.nest.push(Arc::new(Loop { counter, line, trips, value }));
        for &Counter { variable, value } in &counters {
            self.symbols[variable].counter = Some(self.within_int(Some(value), span)?);
            self.symbols[variable].counted = Some(line);
        }
        self.body(header, &other_steps)?;
        for counter in &counters {
            self.symbols[counter.variable].counter = None;
        }
        self.nest.pop();
        Ok(())
    }

    fn body(&mut self, header: &'a ForStatement, other_steps: &[&Syntax]) -> Result<()> {
        let guard = self.guard;
        let had_continue = self.has_continue;
        self.statement(&header.statement)?;
        self.guard = guard;
        self.has_continue = had_continue;
        other_steps.iter().try_for_each(|step| self.effect(step))
    }

    /// The `i--` of the condition `i-- > 0`, which is how an unsigned variable counts down.
    fn countdown<'e>(&self, condition: &'e Syntax) -> Option<&'e Syntax> {
        let Ok(Form::Binary(Opcode::Less, bound, step)) = self.form(condition) else { return None };
        let change = Assignment::of(&step.node)?;
        let Ok(Form::Number(number)) = self.form(bound) else { return None };
        let is_zero = number.value == 0 && number.kind == Type::I32;
        (is_zero && change.is_postfix && change.opcode == Some(Opcode::Subtract)).then_some(step)
    }

    /// The variables among `names`, with their first values. Others are simply assigned.
    fn start(&mut self, start: &'a Node<ForInitializer>, names: &[&str]) -> Result<Vec<Counter>> {
        let is_stepped = |name: &str| names.contains(&name);
        let mut counters = Vec::new();
        match &start.node {
            ForInitializer::Declaration(Node { node: declaration, .. }) => {
                for Node { node: item, .. } in &declaration.declarators {
                    let variable = self.declare_local(&declaration.specifiers, item)?;
                    let Some(initializer) = &item.initializer else { continue };
                    match &initializer.node {
                        Initializer::Expression(first)
                            if is_stepped(&self.function.variables[variable].name) =>
                        {
                            counters.push(self.counter(variable, first)?);
                        }
                        _ => self.initialise(variable, initializer)?,
                    }
                }
            }
            ForInitializer::Expression(expression) => {
                for part in parts(expression) {
                    match Assignment::of(&part.node) {
                        Some(Assignment { target, opcode: None, value: Some(first), .. })
                            if name_of(target).is_some_and(is_stepped) =>
                        {
                            let (variable, _) = self.place(target)?;
                            self.check_assignable(variable, target.span)?;
                            counters.push(self.counter(variable, first)?);
                        }
                        _ => self.effect(part)?,
                    }
                }
            }
            _ => {}
        }
        if counters.is_empty() {
            return self.refuse(
                start.span,
                "a loop must start by setting the variable that it tests and steps",
            );
        }
        Ok(counters)
    }

    fn counter(&mut self, variable: usize, first: &Syntax) -> Result<Counter> {
        let symbol = &self.symbols[variable];
        if self.function.variables[variable].is_array || symbol.kind == Type::Bool {
            return self
                .refuse(first.span, "a loop must count with an integer; a pointer cannot move");
        }
        let found = self.static_as(symbol.kind, first)?;
        let value = self.rely_on(found, first.span);
        self.symbols[variable].counter = Some(value);
        Ok(Counter { variable, value })
    }

    /// Gives each counter its step. Returns the steps of other variables.
    fn step_all<'e>(
        &mut self,
        counters: &mut [Counter],
        steps: &'e [Syntax],
    ) -> Result<Vec<&'e Syntax>> {
        let depth = self.nest.len();
        for counter in counters.iter() {
            self.symbols[counter.variable].counter = None;
        }
        let mut others = Vec::new();
        let mut has_stepped = false;
        for step in steps {
            let name = assigned_name(step);
            let is_named =
                |counter: &Counter| Some(&*self.function.variables[counter.variable].name) == name;
            match counters.iter().position(is_named) {
                Some(at) if counters[at].value.factors[depth] == 0 => {
                    counters[at].value.factors[depth] = self.step(counters[at].variable, step)?;
                    has_stepped = true;
                }
                Some(_) => return self.refuse(step.span, "a loop must step its variable once"),
                // It runs at the end of the body, where the counters have not yet moved.
                None if has_stepped && self.names_any(step, counters) => {
                    return self
                        .refuse(step.span, "put this step before that of the loop's variable");
                }
                None => others.push(step),
            }
        }
        for counter in counters.iter() {
            self.symbols[counter.variable].counter = Some(counter.value);
        }
        Ok(others)
    }

    fn names_any(&self, expression: &Syntax, counters: &[Counter]) -> bool {
        let names = names_in(expression);
        counters
            .iter()
            .any(|counter| names.contains(&*self.function.variables[counter.variable].name))
    }

    fn step(&mut self, variable: usize, step: &Syntax) -> Result<i64> {
        let Some(change) = Assignment::of(&step.node) else {
            return self.refuse(step.span, UNSTEPPED);
        };
        let itself = Affine::counter(self.nest.len());
        self.symbols[variable].counter = Some(itself);
        let found = change.value.map_or(Ok(Static::int(1)), |value| self.static_value(value))?;
        self.symbols[variable].counter = None;
        let kind = self.symbols[variable].kind.common(found.kind);
        let found = self.static_cast(found, kind, step.span)?;
        let value = self.rely_on(found, step.span);
        let amount = match change.opcode {
            None => value.plus_scaled(-1, &itself),
            Some(Opcode::Add) => Some(value),
            Some(Opcode::Subtract) => value.times(-1),
            Some(_) => None,
        };
        match amount.and_then(|amount| amount.as_constant()) {
            Some(amount) if amount != 0 => Ok(amount),
            _ => self.refuse(step.span, UNSTEPPED),
        }
    }

    fn loop_condition(&mut self, condition: &Syntax) -> Result<Condition> {
        let span = condition.span;
        let Form::Binary(opcode, left, right) = self.form(condition)? else {
            return self.refuse(span, UNCOUNTED);
        };
        let sides = [self.static_value(left)?, self.static_value(right)?];
        let common = sides[0].kind.common(sides[1].kind);
        let unsigned = sides.iter().filter(|side| !(side.kind.is_signed() && common.is_signed()));
        let unsigned = unsigned.map(|side| side.value).collect();
        let [left, right] = sides.map(|side| self.rely_on(side, span));
        let depth = self.nest.len();
        let (low, high) = match opcode {
            Opcode::Less => (left, right),
            Opcode::AtLeast => (right, left.plus(1)),
            Opcode::NotEqual if left.factors[depth] > right.factors[depth] => (left, right),
            Opcode::NotEqual => (right, left),
            _ => return self.refuse(span, UNCOUNTED),
        };
        let gap = self.within_int(high.plus_scaled(-1, &low), span)?;
        Ok(Condition { gap, is_inequality: opcode == Opcode::NotEqual, unsigned })
    }

    fn trips(&mut self, counters: &[Counter], condition: &Syntax) -> Result<Affine> {
        let span = condition.span;
        let Condition { gap, is_inequality, unsigned } = self.loop_condition(condition)?;
        let depth = self.nest.len();
        // The gap starts as `room`, and each iteration takes `fall` from it.
        let room = gap.without(depth);
        let fall = -gap.factors[depth];
        if fall <= 0 {
            return self.refuse(span, UNCOUNTED);
        }
        if room.spacing() % fall != 0 {
            return self.refuse(span, "the step must divide how the bounds move with outer loops");
        }
        let overshoots = room.constant % fall != 0 || domain::span(&self.nest, room).low < 0;
        if is_inequality && overshoots {
            return self.refuse(span, "the variable may never equal this bound; use `<` or `>`");
        }
        let trips = room.map(|number| num_integer::div_ceil(number, fall));
        for side in unsigned {
            self.check_tested(side, Type::U32, trips, span)?;
        }
        for counter in counters {
            match self.symbols[counter.variable].kind {
                Type::I32 | Type::I64 => {}
                kind => self.check_tested(counter.value, kind, trips, span)?,
            }
        }
        Ok(trips)
    }

    /// For `i-- > 0`, whose body sees the variable after its step.
    fn trips_down(&self, counter: &mut Counter, span: Span) -> Result<Affine> {
        let trips = counter.value.without(self.nest.len());
        if !self.symbols[counter.variable].kind.is_signed()
            && domain::span(&self.nest, trips).low < 0
        {
            return self.refuse(span, WRAPS);
        }
        counter.value = counter.value.plus(-1);
        Ok(trips)
    }

    /// Refuses a value that leaves its type at any test of the condition, the one that fails too.
    fn check_tested(&self, value: Affine, kind: Type, trips: Affine, span: Span) -> Result<()> {
        let depth = self.nest.len();
        let first = value.without(depth);
        let last = first.plus_scaled(value.factors[depth], &trips);
        let range = |value| Range::from(domain::span(&self.nest, value));
        // A loop that makes no trip is only tested at its start, so `last` counts on its far side.
        let fits = last.map(range).is_some_and(|last| match value.factors[depth] > 0 {
            true => last.high <= kind.range().high,
            false => last.low >= kind.range().low,
        });
        if fits && range(first).is_within(kind.range()) { Ok(()) } else { self.refuse(span, WRAPS) }
    }
}
