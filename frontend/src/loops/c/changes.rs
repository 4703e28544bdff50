//! Finds the scalars that are ever assigned. Any other keeps its first value, which a bound or a
//! subscript may then rely on.

use lang_c::ast::{
    Declarator, DeclaratorKind, Expression, FunctionDefinition, Identifier, InitDeclarator,
    ParameterDeclaration, Statement, TranslationUnit,
};
use lang_c::span::{Node, Span};
use lang_c::visit::{self, Visit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::{Assignment, Syntax, name_of};

/// By where a variable's declarator starts, the first assignment to it.
pub(crate) type Changes = FxHashMap<usize, Span>;

pub(crate) fn of(unit: &TranslationUnit) -> Changes {
    let mut finder = Finder { scopes: vec![FxHashMap::default()], changes: Changes::default() };
    finder.visit_translation_unit(unit);
    finder.changes
}

/// Every name that an expression mentions.
pub(crate) fn names_in(expression: &Syntax) -> FxHashSet<&str> {
    let mut names = Names::default();
    names.visit_expression(&expression.node, &expression.span);
    names.0
}

#[derive(Default)]
struct Names<'a>(FxHashSet<&'a str>);

impl<'a> Visit<'a> for Names<'a> {
    fn visit_identifier(&mut self, identifier: &'a Identifier, _: &'a Span) {
        self.0.insert(&identifier.name);
    }
}

struct Finder<'a> {
    /// Where each name's declarator starts.
    scopes: Vec<FxHashMap<&'a str, usize>>,
    changes: Changes,
}

impl<'a> Finder<'a> {
    fn declare(&mut self, declarator: &'a Node<Declarator>) {
        if let DeclaratorKind::Identifier(name) = &declarator.node.kind.node
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.insert(&name.node.name, declarator.span.start);
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        self.scopes.push(FxHashMap::default());
        visit(self);
        self.scopes.pop();
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_function_definition(&mut self, definition: &'a FunctionDefinition, _: &'a Span) {
        self.scoped(|finder| {
            finder.visit_declarator(&definition.declarator.node, &definition.declarator.span);
            finder.visit_statement(&definition.statement.node, &definition.statement.span);
        });
    }

    fn visit_parameter_declaration(&mut self, parameter: &'a ParameterDeclaration, _: &'a Span) {
        parameter.declarator.iter().for_each(|declarator| self.declare(declarator));
    }

    fn visit_init_declarator(&mut self, item: &'a InitDeclarator, _: &'a Span) {
        self.declare(&item.declarator);
        if let Some(value) = &item.initializer {
            self.visit_initializer(&value.node, &value.span);
        }
    }

    fn visit_statement(&mut self, statement: &'a Statement, span: &'a Span) {
        self.scoped(|finder| visit::visit_statement(finder, statement, span));
    }

    fn visit_expression(&mut self, expression: &'a Expression, span: &'a Span) {
        if let Some(name) = Assignment::of(expression).and_then(|found| name_of(found.target))
            && let Some(&declared) = self.scopes.iter().rev().find_map(|scope| scope.get(name))
        {
            self.changes.entry(declared).or_insert(*span);
        }
        visit::visit_expression(self, expression, span);
    }
}
