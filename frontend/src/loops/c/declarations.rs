//! Parameters and variables.

use lang_c::ast::{
    ArraySize, Declaration, DeclarationSpecifier, Declarator, DeclaratorKind, DerivedDeclarator,
    FunctionDefinition, Initializer, StorageClassSpecifier, TypeQualifier, TypeSpecifier,
};
use lang_c::span::{Node, Span};

use super::reader::Reader;
use super::statics::Static;
use crate::error::{Error, Result};
use crate::loops::{Access, Affine, Variable};

type Specifiers = [Node<DeclarationSpecifier>];

/// What the reader knows of a variable. Each `usize` is the line of a use.
#[derive(Default)]
pub(crate) struct Symbol {
    pub is_const: bool,
    /// For each subscript, the elements that one step of it passes.
    pub pitches: Vec<i64>,
    /// Its value, while it is a loop's variable.
    pub counter: Option<Affine>,
    /// Its first value, if that is known before the function runs.
    pub initial: Option<Static>,
    pub counted: Option<usize>,
    pub assigned: Option<usize>,
    pub loaded: Option<usize>,
    /// A bound or a subscript relies on its first value.
    pub relied_on: Option<usize>,
}

impl Symbol {
    pub(crate) fn check_uses(&self, name: &str) -> Result<()> {
        if let (Some(counted), Some(line)) = (self.counted, self.loaded.or(self.relied_on)) {
            let cause =
                format!("`{name}` counts the loop at line {counted}, and is read outside it");
            return Err(Error::at_line(line, cause));
        }
        if let (Some(assigned), Some(line)) = (self.assigned, self.relied_on) {
            let cause =
                format!("a bound or subscript uses `{name}`, which line {assigned} changes");
            return Err(Error::at_line(line, cause));
        }
        Ok(())
    }

    pub(crate) fn is_only_a_name(&self) -> bool {
        self.relied_on.or(self.counted).is_some() && self.loaded.is_none()
    }
}

fn is_function(declarator: &Declarator) -> bool {
    declarator.derived.iter().any(|derived| {
        matches!(derived.node, DerivedDeclarator::Function(_) | DerivedDeclarator::KRFunction(_))
    })
}

impl<'a> Reader<'a> {
    pub(crate) fn signature(&mut self, definition: &'a FunctionDefinition) -> Result<()> {
        let declarator = &definition.declarator;
        self.function.name = self.declared_name(declarator)?.to_owned();
        let parameters = match &declarator.node.derived[..] {
            [Node { node: DerivedDeclarator::Function(list), .. }] => &list.node.parameters[..],
            [Node { node: DerivedDeclarator::KRFunction(names), .. }] if names.is_empty() => &[],
            _ => return self.refuse(declarator.span, "write `void f(int n, int a[])`, or `int f`"),
        };
        for Node { node: parameter, .. } in parameters {
            if let Some(declarator) = &parameter.declarator {
                self.declare(&parameter.specifiers, declarator, true)?;
            }
        }
        Ok(())
    }

    /// A variable outside the function is one more parameter, unless it has a constant value.
    pub(crate) fn globals(&mut self, declaration: &'a Node<Declaration>) -> Result<()> {
        for Node { node: item, .. } in &declaration.node.declarators {
            if !is_function(&item.declarator.node) {
                let is_parameter = item.initializer.is_none();
                let variable =
                    self.declare(&declaration.node.specifiers, &item.declarator, is_parameter)?;
                if let Some(value) = &item.initializer {
                    self.initialise(variable, value)?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn locals(&mut self, declaration: &'a Node<Declaration>) -> Result<()> {
        let outlives_a_call = declaration.node.specifiers.iter().any(|specifier| {
            use StorageClassSpecifier::{Extern, Static};
            let DeclarationSpecifier::StorageClass(class) = &specifier.node else { return false };
            matches!(class.node, Static | Extern)
        });
        for Node { node: item, span } in &declaration.node.declarators {
            let variable = self.declare(&declaration.node.specifiers, &item.declarator, false)?;
            if outlives_a_call && !self.symbols[variable].is_const {
                return self.refuse(*span, "a `static` variable must be `const`");
            }
            if let Some(value) = &item.initializer {
                self.initialise(variable, value)?;
            }
        }
        Ok(())
    }

    fn initialise(&mut self, variable: usize, value: &Node<Initializer>) -> Result<()> {
        match &value.node {
            Initializer::Expression(value) if !self.function.variables[variable].is_array => {
                self.symbols[variable].initial = self.static_value(value).ok();
                let operand = self.operand(value)?;
                self.assign(Access::scalar(variable), operand, value.span)
            }
            _ => self.refuse(value.span, "an array cannot have initial values; pass it in"),
        }
    }

    fn declared_name(&self, declarator: &'a Node<Declarator>) -> Result<&'a str> {
        match &declarator.node.kind.node {
            DeclaratorKind::Identifier(name) => Ok(&name.node.name),
            _ => self.refuse(declarator.span, "expected a name"),
        }
    }

    pub(crate) fn declare(
        &mut self,
        specifiers: &Specifiers,
        declarator: &'a Node<Declarator>,
        is_parameter: bool,
    ) -> Result<usize> {
        let name = self.declared_name(declarator)?;
        let span = declarator.span;
        let mut symbol = Symbol { is_const: self.is_const(specifiers, span)?, ..Symbol::default() };
        let length = self.shape(declarator, &mut symbol.pitches)?;
        if length.is_none() && !is_parameter {
            let cause = format!("`{name}` must be a scalar, or an array with a size");
            return self.refuse(span, cause);
        }
        let is_array = !symbol.pitches.is_empty();
        let length = length.filter(|_| !(is_array && is_parameter));
        let variable = self.add(
            Variable {
                name: name.into(),
                is_array,
                is_parameter,
                length,
                element: crate::numbers::Element::I32,
            },
            symbol,
        );
        match self.scopes.last_mut().and_then(|scope| scope.insert(name, variable)) {
            Some(_) => self.refuse(span, format!("`{name}` is declared twice")),
            None => Ok(variable),
        }
    }

    /// Refuses `void`, which is the only other type that gets this far.
    fn is_const(&self, specifiers: &Specifiers, span: Span) -> Result<bool> {
        let mut is_const = false;
        for specifier in specifiers {
            match &specifier.node {
                DeclarationSpecifier::TypeQualifier(qualifier) => {
                    is_const |= qualifier.node == TypeQualifier::Const;
                }
                DeclarationSpecifier::TypeSpecifier(Node { node: TypeSpecifier::Void, .. }) => {
                    return self.refuse(span, "the only type is `int`");
                }
                _ => {}
            }
        }
        Ok(is_const)
    }

    /// Fills in the pitches, and returns how many elements there are if every dimension has a size.
    fn shape(
        &mut self,
        declarator: &'a Node<Declarator>,
        pitches: &mut Vec<i64>,
    ) -> Result<Option<i64>> {
        let span = declarator.span;
        // From the last dimension, each one's pitch is the size of all that follow it.
        let mut length = Some(1);
        for derived in declarator.node.derived.iter().rev() {
            let size = self.dimension(derived, pitches.len())?;
            let Some(pitch) = length else {
                return self.refuse(span, "only the first dimension can lack a size");
            };
            pitches.insert(0, pitch);
            length = size.map(|size| size * pitch);
            if length.is_some_and(|length| !(0..=i32::MAX.into()).contains(&length)) {
                let name = self.declared_name(declarator)?;
                return self.refuse(span, format!("`{name}` must have from 0 to 2^31 elements"));
            }
        }
        Ok(length)
    }

    /// The size of a dimension that `later` ones follow.
    fn dimension(
        &mut self,
        derived: &Node<DerivedDeclarator>,
        later: usize,
    ) -> Result<Option<i64>> {
        match &derived.node {
            DerivedDeclarator::Pointer(_) if later == 0 => Ok(None),
            DerivedDeclarator::Array(array) => match &array.node.size {
                ArraySize::VariableExpression(size) | ArraySize::StaticExpression(size) => {
                    self.constant(size, "an array's size").map(Some)
                }
                _ => Ok(None),
            },
            _ => self.refuse(derived.span, "expected `int`, `int *` or an array of `int`"),
        }
    }

    pub(crate) fn add(&mut self, variable: Variable, symbol: Symbol) -> usize {
        self.function.variables.push(variable);
        self.symbols.push(symbol);
        self.symbols.len() - 1
    }

    pub(crate) fn look_up(&self, name: &str, span: Span) -> Result<usize> {
        match self.scopes.iter().rev().find_map(|scope| scope.get(name)) {
            Some(&variable) => Ok(variable),
            None => self.refuse(span, format!("`{name}` is not declared")),
        }
    }
}
