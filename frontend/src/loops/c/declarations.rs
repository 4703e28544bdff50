//! Parameters and variables.

use lang_c::ast::{
    ArraySize, Declaration, DeclarationSpecifier, Declarator, DeclaratorKind, DerivedDeclarator,
    FunctionDefinition, InitDeclarator, StorageClassSpecifier,
};
use lang_c::span::{Node, Span};

use super::ranges::Range;
use super::reader::{Named, Reader};
use super::statics::Static;
use super::types::Type;
use crate::error::{Error, Result};
use crate::loops::{Affine, Variable};

type Specifiers = [Node<DeclarationSpecifier>];

/// What the reader knows of a variable. Each `usize` is the line of a use.
#[derive(Default)]
pub(crate) struct Symbol {
    pub kind: Type,
    pub is_const: bool,
    /// The reader made it, and one statement assigns it.
    pub is_temporary: bool,
    /// Its elements, if its declaration or the caller says.
    pub length: Option<i64>,
    pub is_length_assumed: bool,
    /// For each subscript, the elements that one step of it passes.
    pub pitches: Vec<i64>,
    /// Its value, while it is a loop's variable.
    pub counter: Option<Affine>,
    /// Its only value, if that is known before the function runs.
    pub initial: Option<Static>,
    /// That of its only value.
    pub range: Option<Range>,
    pub counted: Option<usize>,
    /// An assignment to it anywhere in the function, read yet or not.
    pub changed: Option<usize>,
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
        Ok(())
    }

    pub(crate) fn is_only_a_name(&self) -> bool {
        self.relied_on.or(self.counted).is_some() && self.loaded.is_none()
    }
}

/// Where a variable gets its first value.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Caller,
    Initialiser,
    Nowhere,
}

fn has_class(specifiers: &Specifiers, class: StorageClassSpecifier) -> bool {
    specifiers.iter().any(|specifier| {
        matches!(&specifier.node, DeclarationSpecifier::StorageClass(found) if found.node == class)
    })
}

fn is_function(declarator: &Declarator) -> bool {
    declarator.derived.iter().any(|derived| {
        matches!(derived.node, DerivedDeclarator::Function(_) | DerivedDeclarator::KRFunction(_))
    })
}

impl<'a> Reader<'a> {
    /// Returns the type of the result.
    pub(crate) fn signature(&mut self, definition: &'a FunctionDefinition) -> Result<Type> {
        let declarator = &definition.declarator;
        self.function.name = self.declared_name(declarator)?.to_owned();
        let parameters = match &declarator.node.derived[..] {
            [Node { node: DerivedDeclarator::Function(list), .. }] => &list.node.parameters[..],
            [Node { node: DerivedDeclarator::KRFunction(names), .. }] if names.is_empty() => &[],
            _ => return self.refuse(declarator.span, "write `void f(int n, int a[])`, or `int f`"),
        };
        for Node { node: parameter, .. } in parameters {
            if let Some(declarator) = &parameter.declarator {
                self.declare(&parameter.specifiers, declarator, Origin::Caller)?;
            }
        }
        let returned = self.specified(&definition.specifiers)?.kind.unwrap_or_default();
        if returned.is_wide() {
            return self.refuse(declarator.span, "a result cannot have 64 bits");
        }
        Ok(returned)
    }

    /// A variable outside the function is one more parameter, unless it has a constant value.
    pub(crate) fn globals(&mut self, declaration: &'a Node<Declaration>) -> Result<()> {
        let specifiers = &declaration.node.specifiers;
        for Node { node: item, .. } in &declaration.node.declarators {
            if has_class(specifiers, StorageClassSpecifier::Typedef) {
                self.define_type(specifiers, &item.declarator)?;
            } else if is_function(&item.declarator.node) {
                if let Ok(name) = self.declared_name(&item.declarator) {
                    self.scopes[0].entry(name).or_insert(Named::Function);
                }
            } else if let Some(value) = &item.initializer {
                let variable = self.declare(specifiers, &item.declarator, Origin::Initialiser)?;
                self.initialise(variable, value)?;
            } else {
                self.declare(specifiers, &item.declarator, Origin::Caller)?;
            }
        }
        Ok(())
    }

    pub(crate) fn locals(&mut self, declaration: &'a Node<Declaration>) -> Result<()> {
        let specifiers = &declaration.node.specifiers;
        for Node { node: item, .. } in &declaration.node.declarators {
            if has_class(specifiers, StorageClassSpecifier::Typedef) {
                self.define_type(specifiers, &item.declarator)?;
            } else {
                let variable = self.declare_local(specifiers, item)?;
                item.initializer.iter().try_for_each(|value| self.initialise(variable, value))?;
            }
        }
        Ok(())
    }

    pub(crate) fn declare_local(
        &mut self,
        specifiers: &Specifiers,
        item: &'a InitDeclarator,
    ) -> Result<usize> {
        use StorageClassSpecifier::{Extern, Static};
        let origin = if item.initializer.is_some() { Origin::Initialiser } else { Origin::Nowhere };
        let variable = self.declare(specifiers, &item.declarator, origin)?;
        let outlives_a_call = has_class(specifiers, Static) || has_class(specifiers, Extern);
        if outlives_a_call && !self.symbols[variable].is_const {
            return self.refuse(item.declarator.span, "a `static` variable must be `const`");
        }
        Ok(variable)
    }

    fn define_type(
        &mut self,
        specifiers: &Specifiers,
        declarator: &'a Node<Declarator>,
    ) -> Result<()> {
        if !declarator.node.derived.is_empty() {
            return self.refuse(declarator.span, "a `typedef` can only name an integer type");
        }
        let named = Named::Type(self.specified(specifiers)?);
        self.bind(self.declared_name(declarator)?, named, declarator.span)
    }

    fn bind(&mut self, name: &'a str, named: Named, span: Span) -> Result<()> {
        match (self.scopes.last_mut().and_then(|scope| scope.insert(name, named)), named) {
            (None | Some(Named::Function), _) | (Some(Named::Type(_)), Named::Type(_)) => Ok(()),
            _ => self.refuse(span, format!("`{name}` is declared twice")),
        }
    }

    fn declared_name(&self, declarator: &'a Node<Declarator>) -> Result<&'a str> {
        match &declarator.node.kind.node {
            DeclaratorKind::Identifier(name) => Ok(&name.node.name),
            _ => self.refuse(declarator.span, "expected a name"),
        }
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers,
        declarator: &'a Node<Declarator>,
        origin: Origin,
    ) -> Result<usize> {
        let name = self.declared_name(declarator)?;
        let span = declarator.span;
        let specified = self.specified(specifiers)?;
        let Some(kind) = specified.kind else {
            return self.refuse(span, format!("`{name}` cannot be `void`"));
        };
        let changed = self.changes.get(&span.start).map(|&change| self.line(change));
        let mut symbol =
            Symbol { kind, is_const: specified.is_const, changed, ..Symbol::default() };
        let declared = self.shape(declarator, &mut symbol.pitches)?;
        let is_array = !symbol.pitches.is_empty();
        let is_parameter = origin == Origin::Caller;
        let is_pointer = declarator
            .node
            .derived
            .iter()
            .any(|derived| matches!(derived.node, DerivedDeclarator::Pointer(_)));
        if declared.is_none() && !is_parameter && (is_pointer || origin == Origin::Nowhere) {
            let cause = format!(
                "`{name}` must be a scalar, or an array with a size; a pointer cannot move"
            );
            return self.refuse(span, cause);
        }
        if is_array && kind.is_wide() {
            return self.refuse(span, format!("the elements of `{name}` cannot have 64 bits"));
        }
        let given = self.sizes.get(name).filter(|_| is_array && is_parameter);
        let given = given.map(|&length| i64::from(length).max(0));
        symbol.length = declared.into_iter().chain(given).min();
        if let Some(length) = declared.filter(|_| is_array && is_parameter) {
            self.function.declared_lengths.insert(name.into(), length as i32);
        }
        let length = declared.filter(|_| !(is_array && is_parameter));
        let element = kind.element();
        let variable = self
            .add(Variable { name: name.into(), is_array, is_parameter, length, element }, symbol);
        self.bind(name, Named::Variable(variable), span)?;
        Ok(variable)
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
            _ => self
                .refuse(derived.span, "expected an integer, a pointer to one or an array of them"),
        }
    }

    pub(crate) fn add(&mut self, variable: Variable, symbol: Symbol) -> usize {
        self.function.variables.push(variable);
        self.symbols.push(symbol);
        self.symbols.len() - 1
    }

    pub(crate) fn named(&self, name: &str) -> Option<Named> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name)).copied()
    }

    pub(crate) fn look_up(&self, name: &str, span: Span) -> Result<usize> {
        match self.named(name) {
            Some(Named::Variable(variable)) => Ok(variable),
            Some(_) => self.refuse(span, format!("`{name}` is not a variable")),
            None => self.refuse(span, format!("`{name}` is not declared")),
        }
    }
}
