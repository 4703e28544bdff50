//! From the syntax tree to statements.

use std::sync::Arc;

use lang_c::ast::{self, BlockItem, ExternalDeclaration};
use lang_c::driver::Parse;
use lang_c::span::{Node, Span};
use rustc_hash::FxHashMap;

use super::accesses::settle_lengths;
use super::changes::{self, Changes};
use super::declarations::Symbol;
use super::forms::Syntax;
use super::operations::{Guard, Operations};
use super::types::{Specified, Type};
use crate::error::{Error, Result};
use crate::loops::{Access, Function, Loop, Operand, Sizes, Statement, Variable};

/// The most iterations, over all statements, of loops that the trips of inner loops depend on.
const MOST_IRREGULARITY: f64 = (1 << 22) as f64;

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Named {
    Variable(usize),
    Type(Specified),
    Function,
}

pub(crate) struct Reader<'a> {
    pub function: Function,
    pub sizes: &'a Sizes,
    /// One for each variable of the function.
    pub symbols: Vec<Symbol>,
    pub scopes: Vec<FxHashMap<&'a str, Named>>,
    pub changes: Changes,
    pub nest: Vec<Arc<Loop>>,
    /// Those of the statement being read.
    pub operations: Operations,
    pub guard: Guard,
    /// A `continue` of the innermost loop has been read within the innermost `if`.
    pub has_continue: bool,
    /// The expression being read is evaluated once whenever its statement is.
    pub may_assign: bool,
    temporaries: usize,
    newlines: Vec<usize>,
    irregularity: f64,
}

pub(crate) fn read(parsed: &Parse, sizes: &Sizes) -> Result<Function> {
    let mut reader = Reader {
        function: Function::default(),
        sizes,
        symbols: Vec::new(),
        scopes: vec![FxHashMap::default()],
        nest: Vec::new(),
        changes: changes::of(&parsed.unit),
        operations: Operations::default(),
        guard: Guard::constant(true),
        has_continue: false,
        may_assign: true,
        temporaries: 0,
        newlines: parsed.source.match_indices('\n').map(|(at, _)| at).collect(),
        irregularity: 0.0,
    };
    let ast::TranslationUnit(items) = &parsed.unit;
    // The first item only names the standard types.
    for item in items.iter().skip(1) {
        match &item.node {
            ExternalDeclaration::Declaration(declaration) => reader.globals(declaration)?,
            ExternalDeclaration::FunctionDefinition(found) if reader.function.name.is_empty() => {
                reader.definition(&found.node)?;
            }
            _ => return reader.refuse(item.span, "the file must define only one function"),
        }
    }
    reader.finish()
}

impl<'a> Reader<'a> {
    pub(crate) fn line(&self, span: Span) -> usize {
        1 + self.newlines.partition_point(|&at| at < span.start)
    }

    pub(crate) fn refuse<T>(&self, span: Span, cause: impl Into<String>) -> Result<T> {
        Err(Error::at_line(self.line(span), cause))
    }

    pub(crate) fn scoped(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.scopes.push(FxHashMap::default());
        read(self)?;
        self.scopes.pop();
        Ok(())
    }

    fn definition(&mut self, definition: &'a ast::FunctionDefinition) -> Result<()> {
        self.scoped(|reader| {
            let returned = reader.signature(definition)?;
            let ast::Statement::Compound(items) = &definition.statement.node else { return Ok(()) };
            for (index, item) in items.iter().enumerate() {
                match &item.node {
                    BlockItem::Statement(Node { node: ast::Statement::Return(value), .. })
                        if index + 1 == items.len() =>
                    {
                        value.iter().try_for_each(|value| reader.result(returned, value))?;
                    }
                    _ => reader.item(item)?,
                }
            }
            Ok(())
        })
    }

    fn result(&mut self, kind: Type, value: &Syntax) -> Result<()> {
        let operand = self.value_as(kind, value)?.operand;
        let suits = |variable: &Variable| !variable.is_array && variable.element == kind.element();
        self.function.result = Some(match operand {
            Operand::Load(load) if suits(&self.function.variables[load.variable]) => load.variable,
            _ => {
                let variable = self.add_scalar("return".to_owned(), kind);
                self.assign(Access::scalar(variable), operand, value.span)?;
                variable
            }
        });
        Ok(())
    }

    fn add_scalar(&mut self, name: String, kind: Type) -> usize {
        let element = kind.element();
        let variable =
            Variable { name, is_array: false, is_parameter: false, length: Some(1), element };
        self.add(variable, Symbol { kind, is_temporary: true, ..Symbol::default() })
    }

    /// Ends the statement by assigning a word to a new scalar, and returns a load of that.
    pub(crate) fn save(&mut self, purpose: &str, value: Operand, span: Span) -> Result<Operand> {
        self.temporaries += 1;
        let scalar = self.add_scalar(format!("_{purpose}{}", self.temporaries), Type::I32);
        self.assign(Access::scalar(scalar), value, span)?;
        Ok(Operand::Load(Access::scalar(scalar)))
    }

    fn item(&mut self, item: &'a Node<BlockItem>) -> Result<()> {
        match &item.node {
            BlockItem::Declaration(declaration) => self.locals(declaration),
            BlockItem::Statement(statement) => self.statement(statement),
            BlockItem::StaticAssert(_) => Ok(()),
        }
    }

    pub(crate) fn statement(&mut self, statement: &'a Node<ast::Statement>) -> Result<()> {
        match &statement.node {
            ast::Statement::Compound(items) => {
                self.scoped(|reader| items.iter().try_for_each(|item| reader.item(item)))
            }
            ast::Statement::For(header) => self.scoped(|reader| reader.counted_loop(header)),
            ast::Statement::Expression(Some(expression)) => self.effect(expression),
            ast::Statement::If(found) => self.branch(&found.node),
            ast::Statement::Continue => self.skip_rest(statement.span),
            ast::Statement::Expression(None) => Ok(()),
            _ => self.refuse(statement.span, "`return` can only end the function"),
        }
    }

    pub(crate) fn assign(
        &mut self,
        mut target: Access,
        mut value: Operand,
        span: Span,
    ) -> Result<()> {
        let line = self.line(span);
        let nest = self.nest.clone();
        let operations = self.operations.take(&mut target, &mut value);
        let statement = Statement { number: 0, line, nest, target, operations, value };
        self.irregularity += statement.irregularity();
        if self.irregularity > MOST_IRREGULARITY {
            let cause = format!("inner bounds change more than {MOST_IRREGULARITY} times in all");
            return self.refuse(span, cause);
        }
        self.function.statements.push(statement);
        Ok(())
    }

    fn finish(self) -> Result<Function> {
        let Self { mut function, symbols, .. } = self;
        if function.name.is_empty() {
            return Err(Error::at_line(1, "the file defines no function"));
        }
        for (symbol, variable) in symbols.iter().zip(&function.variables) {
            symbol.check_uses(&variable.name)?;
        }
        // A variable that only names a bound or a subscript is never computed.
        function.statements.retain(|found| !symbols[found.target.variable].is_only_a_name());
        for (statement, number) in function.statements.iter_mut().zip(1..) {
            statement.number = number;
        }
        settle_lengths(&mut function, &symbols);
        Ok(function)
    }
}
