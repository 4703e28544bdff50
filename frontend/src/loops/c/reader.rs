//! From the syntax tree to statements.

use std::sync::Arc;

use lang_c::ast::{
    self, BinaryOperator, BlockItem, Expression, ExternalDeclaration, UnaryOperator,
};
use lang_c::driver::Parse;
use lang_c::span::{Node, Span};
use rustc_hash::FxHashMap;

use super::declarations::Symbol;
use crate::error::{Error, Result};
use crate::loops::{
    Access, Function, Loop, Operand, Operation, Operator, Sizes, Statement, Variable,
};

/// The most iterations, over all statements, of loops that the trips of inner loops depend on.
const MOST_IRREGULARITY: f64 = (1 << 22) as f64;

pub(crate) struct Reader<'a> {
    pub function: Function,
    pub sizes: &'a Sizes,
    /// One for each variable of the function.
    pub symbols: Vec<Symbol>,
    pub scopes: Vec<FxHashMap<&'a str, usize>>,
    pub nest: Vec<Arc<Loop>>,
    /// Those of the statement being read.
    pub operations: Vec<Operation>,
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
        operations: Vec::new(),
        newlines: parsed.source.match_indices('\n').map(|(at, _)| at).collect(),
        irregularity: 0.0,
    };
    let ast::TranslationUnit(items) = &parsed.unit;
    for item in items {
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
            reader.signature(definition)?;
            let ast::Statement::Compound(items) = &definition.statement.node else { return Ok(()) };
            for (index, item) in items.iter().enumerate() {
                match &item.node {
                    BlockItem::Statement(Node { node: ast::Statement::Return(value), .. })
                        if index + 1 == items.len() =>
                    {
                        value.iter().try_for_each(|value| reader.result(value))?;
                    }
                    _ => reader.item(item)?,
                }
            }
            Ok(())
        })
    }

    fn result(&mut self, value: &Node<Expression>) -> Result<()> {
        self.function.result = Some(match self.operand(value)? {
            Operand::Load(load) if !self.function.variables[load.variable].is_array => {
                load.variable
            }
            operand => {
                let name = "return".to_owned();
                let length = Some(1);
                let variable = Variable {
                    name,
                    is_array: false,
                    is_parameter: false,
                    length,
                    element: crate::numbers::Element::I32,
                };
                let variable = self.add(variable, Symbol::default());
                self.assign(Access::scalar(variable), operand, value.span)?;
                variable
            }
        });
        Ok(())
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
            ast::Statement::Expression(Some(expression)) => self.assignment(expression),
            ast::Statement::Expression(None) => Ok(()),
            _ => self.refuse(statement.span, "`return` can only end the function"),
        }
    }

    fn assignment(&mut self, expression: &Node<Expression>) -> Result<()> {
        let Some(Assignment { target, operator, value }) = Assignment::of(expression) else {
            return self.refuse(expression.span, "a statement must be one assignment");
        };
        let access = self.target(target)?;
        let mut value = value.map_or(Ok(Operand::constant(1)), |value| self.operand(value))?;
        if let Some(operator) = operator {
            let old = self.operand(target)?;
            value = self.operation(operator, old, value);
        }
        self.assign(access, value, expression.span)
    }

    pub(crate) fn assign(&mut self, target: Access, value: Operand, span: Span) -> Result<()> {
        let line = self.line(span);
        let nest = self.nest.clone();
        let operations = std::mem::take(&mut self.operations);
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
        Ok(function)
    }
}

/// `target = value` or `target += value`, say. `target++` has no value.
pub(crate) struct Assignment<'a> {
    pub target: &'a Node<Expression>,
    pub operator: Option<Operator>,
    pub value: Option<&'a Node<Expression>>,
}

impl<'a> Assignment<'a> {
    pub(crate) fn of(expression: &'a Node<Expression>) -> Option<Self> {
        match &expression.node {
            Expression::BinaryOperator(binary) => {
                let operator = match binary.node.operator.node {
                    BinaryOperator::Assign => None,
                    BinaryOperator::AssignPlus => Some(Operator::Add),
                    BinaryOperator::AssignMinus => Some(Operator::Subtract),
                    BinaryOperator::AssignMultiply => Some(Operator::Multiply),
                    BinaryOperator::AssignDivide => Some(Operator::Divide),
                    _ => return None,
                };
                Some(Self { target: &binary.node.lhs, operator, value: Some(&binary.node.rhs) })
            }
            Expression::UnaryOperator(unary) => {
                let operator = Some(match unary.node.operator.node {
                    UnaryOperator::PreIncrement | UnaryOperator::PostIncrement => Operator::Add,
                    UnaryOperator::PreDecrement | UnaryOperator::PostDecrement => {
                        Operator::Subtract
                    }
                    _ => return None,
                });
                Some(Self { target: &unary.node.operand, operator, value: None })
            }
            _ => None,
        }
    }
}
