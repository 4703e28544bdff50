//! Sorts the parser's expressions into the few forms that are read.

use lang_c::ast::{BinaryOperator, CallExpression, Expression, UnaryOperator};
use lang_c::span::Node;

use super::constants::Number;
use super::reader::{Named, Reader};
use super::types::Type;
use crate::error::Result;
use crate::loops::Opcode;

const NO_PLACE: &str = "expected a variable, as in `a` or `a[i]`; a pointer cannot move";

pub(crate) type Syntax = Node<Expression>;

pub(crate) enum Form<'e> {
    Number(Number),
    Place,
    Negation(&'e Syntax),
    Complement(&'e Syntax),
    Not(&'e Syntax),
    Absolute(&'e Syntax),
    Cast(Type, &'e Syntax),
    /// The opcode is the one for signed operands.
    Binary(Opcode, &'e Syntax, &'e Syntax),
    /// `&&` or `||`, as `And` or `Or`.
    Logical(Opcode, &'e Syntax, &'e Syntax),
    /// A condition, then the values for true and for false.
    Choice(&'e Syntax, [&'e Syntax; 2]),
    Assignment(Assignment<'e>),
}

/// `target = value` or `target += value`, say. `target++` has no value.
#[derive(Clone, Copy)]
pub(crate) struct Assignment<'e> {
    pub target: &'e Syntax,
    pub opcode: Option<Opcode>,
    pub value: Option<&'e Syntax>,
    /// As an expression, it gives what the target held before.
    pub is_postfix: bool,
}

impl<'e> Assignment<'e> {
    pub(crate) fn of(expression: &'e Expression) -> Option<Self> {
        match expression {
            Expression::BinaryOperator(binary) => {
                let opcode = match binary.node.operator.node {
                    BinaryOperator::Assign => None,
                    BinaryOperator::AssignPlus => Some(Opcode::Add),
                    BinaryOperator::AssignMinus => Some(Opcode::Subtract),
                    BinaryOperator::AssignMultiply => Some(Opcode::Multiply),
                    BinaryOperator::AssignDivide => Some(Opcode::Divide),
                    BinaryOperator::AssignModulo => Some(Opcode::Remainder),
                    BinaryOperator::AssignBitwiseAnd => Some(Opcode::And),
                    BinaryOperator::AssignBitwiseOr => Some(Opcode::Or),
                    BinaryOperator::AssignBitwiseXor => Some(Opcode::Xor),
                    BinaryOperator::AssignShiftLeft => Some(Opcode::ShiftLeft),
                    BinaryOperator::AssignShiftRight => Some(Opcode::ShiftRight),
                    _ => return None,
                };
                let value = Some(&*binary.node.rhs);
                Some(Self { target: &binary.node.lhs, opcode, value, is_postfix: false })
            }
            Expression::UnaryOperator(unary) => {
                let (opcode, is_postfix) = match unary.node.operator.node {
                    UnaryOperator::PreIncrement => (Opcode::Add, false),
                    UnaryOperator::PostIncrement => (Opcode::Add, true),
                    UnaryOperator::PreDecrement => (Opcode::Subtract, false),
                    UnaryOperator::PostDecrement => (Opcode::Subtract, true),
                    _ => return None,
                };
                Some(Self {
                    target: &unary.node.operand,
                    opcode: Some(opcode),
                    value: None,
                    is_postfix,
                })
            }
            _ => None,
        }
    }
}

/// The name that an expression is, if it is only that.
pub(crate) fn name_of(expression: &Syntax) -> Option<&str> {
    match &expression.node {
        Expression::Identifier(name) => Some(&name.node.name),
        Expression::UnaryOperator(unary) if unary.node.operator.node == UnaryOperator::Plus => {
            name_of(&unary.node.operand)
        }
        _ => None,
    }
}

/// The expressions that commas part.
pub(crate) fn parts(expression: &Syntax) -> &[Syntax] {
    match &expression.node {
        Expression::Comma(parts) => parts,
        _ => std::slice::from_ref(expression),
    }
}

fn binary<'e>(operator: &BinaryOperator, left: &'e Syntax, right: &'e Syntax) -> Form<'e> {
    let opcode = match operator {
        BinaryOperator::Plus => Opcode::Add,
        BinaryOperator::Minus => Opcode::Subtract,
        BinaryOperator::Multiply => Opcode::Multiply,
        BinaryOperator::Divide => Opcode::Divide,
        BinaryOperator::Modulo => Opcode::Remainder,
        BinaryOperator::BitwiseAnd => Opcode::And,
        BinaryOperator::BitwiseOr => Opcode::Or,
        BinaryOperator::BitwiseXor => Opcode::Xor,
        BinaryOperator::ShiftLeft => Opcode::ShiftLeft,
        BinaryOperator::ShiftRight => Opcode::ShiftRight,
        BinaryOperator::Equals => Opcode::Equal,
        BinaryOperator::NotEquals => Opcode::NotEqual,
        BinaryOperator::Less => Opcode::Less,
        BinaryOperator::GreaterOrEqual => Opcode::AtLeast,
        BinaryOperator::Greater => return Form::Binary(Opcode::Less, right, left),
        BinaryOperator::LessOrEqual => return Form::Binary(Opcode::AtLeast, right, left),
        BinaryOperator::LogicalAnd => return Form::Logical(Opcode::And, left, right),
        BinaryOperator::LogicalOr => return Form::Logical(Opcode::Or, left, right),
        // But for the assignments, only a subscript is left.
        _ => return Form::Place,
    };
    Form::Binary(opcode, left, right)
}

impl Reader<'_> {
    pub(crate) fn form<'e>(&self, expression: &'e Syntax) -> Result<Form<'e>> {
        if let Some(assignment) = Assignment::of(&expression.node) {
            return Ok(Form::Assignment(assignment));
        }
        let refuse = |cause| self.refuse(expression.span, cause);
        Ok(match &expression.node {
            Expression::Constant(constant) => match Number::of(&constant.node) {
                Ok(number) => Form::Number(number),
                Err(cause) => return refuse(cause),
            },
            Expression::Identifier(name) => match Number::standard(&name.node.name) {
                Some(number) if self.named(&name.node.name).is_none() => Form::Number(number),
                _ => Form::Place,
            },
            Expression::UnaryOperator(unary) => match unary.node.operator.node {
                UnaryOperator::Plus => self.form(&unary.node.operand)?,
                UnaryOperator::Minus => Form::Negation(&unary.node.operand),
                UnaryOperator::Complement => Form::Complement(&unary.node.operand),
                UnaryOperator::Negate => Form::Not(&unary.node.operand),
                UnaryOperator::Indirection => Form::Place,
                _ => return refuse("`&` cannot take an address"),
            },
            Expression::BinaryOperator(found) => {
                binary(&found.node.operator.node, &found.node.lhs, &found.node.rhs)
            }
            Expression::Conditional(found) => {
                let found = &found.node;
                Form::Choice(&found.condition, [&found.then_expression, &found.else_expression])
            }
            Expression::Cast(cast) => match self.cast_type(&cast.node.type_name)? {
                Some(kind) => Form::Cast(kind, &cast.node.expression),
                None => return refuse("a `void` has no value"),
            },
            Expression::Call(call) => self.built_in(call)?,
            Expression::Comma(_) => return refuse("a comma can only part whole assignments"),
            _ => return refuse("structures and compound values are not supported"),
        })
    }

    fn built_in<'e>(&self, call: &'e Node<CallExpression>) -> Result<Form<'e>> {
        // Only `abs` is sure to mean the same where the file has a prototype for it.
        let name = name_of(&call.node.callee).filter(|&name| match self.named(name) {
            None => name != self.function.name,
            Some(named) => name == "abs" && matches!(named, Named::Function),
        });
        match (name, &call.node.arguments[..]) {
            (Some("min" | "MIN"), [left, right]) => Ok(Form::Binary(Opcode::Min, left, right)),
            (Some("max" | "MAX"), [left, right]) => Ok(Form::Binary(Opcode::Max, left, right)),
            (Some("abs"), [value]) => Ok(Form::Absolute(value)),
            _ => self.refuse(call.span, "the only calls are `min(a, b)`, `max(a, b)` and `abs(a)`"),
        }
    }

    /// The variable of `a`, `a[i][j]` or `*a`, and its subscripts. None stands for zero.
    pub(crate) fn place<'e>(
        &self,
        expression: &'e Syntax,
    ) -> Result<(usize, Vec<Option<&'e Syntax>>)> {
        let (array, subscript) = match &expression.node {
            Expression::Identifier(name) => {
                return Ok((self.look_up(&name.node.name, name.span)?, Vec::new()));
            }
            Expression::UnaryOperator(unary) => match unary.node.operator.node {
                UnaryOperator::Plus => return self.place(&unary.node.operand),
                UnaryOperator::Indirection => (&unary.node.operand, None),
                _ => return self.refuse(expression.span, NO_PLACE),
            },
            Expression::BinaryOperator(b) if b.node.operator.node == BinaryOperator::Index => {
                (&b.node.lhs, Some(&*b.node.rhs))
            }
            _ => return self.refuse(expression.span, NO_PLACE),
        };
        let (variable, mut subscripts) = self.place(array)?;
        subscripts.push(subscript);
        Ok((variable, subscripts))
    }
}
