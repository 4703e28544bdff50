//! The expressions that the hardware computes.

use lang_c::ast::{BinaryOperator, Constant, Expression, IntegerBase, IntegerSize, UnaryOperator};
use lang_c::span::Node;

use super::reader::Reader;
use crate::error::Result;
use crate::loops::{Access, Affine, Operand, Operation, Operator};

/// The forms that an expression can take. No left operand stands for zero.
pub(crate) enum Form<'e> {
    Number(i32),
    Place,
    Arithmetic(Operator, Option<&'e Node<Expression>>, &'e Node<Expression>),
}

impl Reader<'_> {
    pub(crate) fn form<'e>(&self, expression: &'e Node<Expression>) -> Result<Form<'e>> {
        let refuse = || self.refuse(expression.span, "an expression can only use + - * /");
        Ok(match &expression.node {
            Expression::Constant(constant) => Form::Number(self.number(constant)?),
            Expression::Identifier(_) => Form::Place,
            Expression::UnaryOperator(unary) => match unary.node.operator.node {
                UnaryOperator::Plus => self.form(&unary.node.operand)?,
                UnaryOperator::Minus => {
                    Form::Arithmetic(Operator::Subtract, None, &unary.node.operand)
                }
                UnaryOperator::Indirection => Form::Place,
                _ => return refuse(),
            },
            Expression::BinaryOperator(binary) => {
                let operator = match binary.node.operator.node {
                    BinaryOperator::Index => return Ok(Form::Place),
                    BinaryOperator::Plus => Operator::Add,
                    BinaryOperator::Minus => Operator::Subtract,
                    BinaryOperator::Multiply => Operator::Multiply,
                    BinaryOperator::Divide => Operator::Divide,
                    _ => return refuse(),
                };
                Form::Arithmetic(operator, Some(&binary.node.lhs), &binary.node.rhs)
            }
            _ => return refuse(),
        })
    }

    fn number(&self, constant: &Node<Constant>) -> Result<i32> {
        if let Constant::Integer(integer) = &constant.node {
            let radix = match integer.base {
                IntegerBase::Binary => 2,
                IntegerBase::Octal => 8,
                IntegerBase::Decimal => 10,
                IntegerBase::Hexadecimal => 16,
            };
            let is_int = integer.suffix.size == IntegerSize::Int && !integer.suffix.unsigned;
            if is_int && let Ok(value) = i32::from_str_radix(&integer.number, radix) {
                return Ok(value);
            }
        }
        self.refuse(constant.span, "this constant is not an `int`")
    }

    /// The variable of `a`, `a[i][j]` or `*a`, and its subscripts. None stands for zero.
    pub(crate) fn place<'e>(
        &self,
        expression: &'e Node<Expression>,
    ) -> Result<(usize, Vec<Option<&'e Node<Expression>>>)> {
        let (array, subscript) = match &expression.node {
            Expression::Identifier(name) => {
                return Ok((self.look_up(&name.node.name, name.span)?, Vec::new()));
            }
            Expression::UnaryOperator(unary) => match unary.node.operator.node {
                UnaryOperator::Plus => return self.place(&unary.node.operand),
                UnaryOperator::Indirection => (&unary.node.operand, None),
                _ => return self.refuse(expression.span, "expected a variable"),
            },
            Expression::BinaryOperator(b) if b.node.operator.node == BinaryOperator::Index => {
                (&b.node.lhs, Some(&*b.node.rhs))
            }
            _ => return self.refuse(expression.span, "expected a variable, as in `a` or `a[i]`"),
        };
        let (variable, mut subscripts) = self.place(array)?;
        subscripts.push(subscript);
        Ok((variable, subscripts))
    }

    fn access(&mut self, expression: &Node<Expression>) -> Result<Access> {
        let (variable, subscripts) = self.place(expression)?;
        let pitches = self.symbols[variable].pitches.clone();
        if subscripts.len() != pitches.len() {
            let name = &self.function.variables[variable].name;
            let wanted = pitches.len();
            let cause = format!("`{name}` takes {wanted} subscripts, not {}", subscripts.len());
            return self.refuse(expression.span, cause);
        }
        let mut index = Affine::default();
        for (subscript, pitch) in subscripts.into_iter().zip(pitches) {
            let step = subscript.map_or(Ok(0.into()), |subscript| self.affine(subscript))?;
            index = self.within_int(index.plus_scaled(pitch, &step), expression.span)?;
        }
        Ok(Access::affine(variable, index))
    }

    pub(crate) fn target(&mut self, expression: &Node<Expression>) -> Result<Access> {
        let access = self.access(expression)?;
        let line = self.line(expression.span);
        let symbol = &mut self.symbols[access.variable];
        symbol.assigned = Some(line);
        let why = if symbol.is_const { "is `const`" } else { "counts this loop" };
        if symbol.is_const || symbol.counter.is_some() {
            let name = &self.function.variables[access.variable].name;
            return self.refuse(expression.span, format!("`{name}` {why}, and cannot be assigned"));
        }
        Ok(access)
    }

    /// Appends the operations that compute an expression.
    pub(crate) fn operand(&mut self, expression: &Node<Expression>) -> Result<Operand> {
        Ok(match self.form(expression)? {
            Form::Number(value) => Operand::constant(value),
            Form::Place => {
                let access = self.access(expression)?;
                let line = self.line(expression.span);
                let symbol = &mut self.symbols[access.variable];
                if let Some(counter) = symbol.counter {
                    return Ok(Operand::Known(counter));
                }
                symbol.loaded = Some(line);
                Operand::Load(access)
            }
            Form::Arithmetic(operator, left, right) => {
                let left = left.map_or(Ok(Operand::constant(0)), |left| self.operand(left))?;
                let right = self.operand(right)?;
                self.operation(operator, left, right)
            }
        })
    }

    pub(crate) fn operation(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let constants = left.as_constant().zip(right.as_constant());
        if let Some(result) = constants.and_then(|(left, right)| operator.apply(left, right)) {
            return Operand::constant(result);
        }
        self.operations.push(Operation::new(operator.into(), [left, right]));
        Operand::Result(self.operations.len() - 1)
    }
}
