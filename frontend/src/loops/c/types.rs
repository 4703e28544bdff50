//! C's integer types, as on x86-64, and the names that its headers give them.

use lang_c::ast::{
    DeclarationSpecifier, SpecifierQualifier, TypeName, TypeQualifier, TypeSpecifier,
};
use lang_c::span::{Node, Span};

use super::ranges::Range;
use super::reader::{Named, Reader};
use crate::error::Result;
use crate::numbers::Element;

/// In the order of the usual arithmetic conversions: of two promoted types, the later one wins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Type {
    Bool,
    I8,
    U8,
    I16,
    U16,
    #[default]
    I32,
    U32,
    I64,
    U64,
}

/// The types that a file has without declaring them.
pub(crate) const STANDARD_TYPES: [(&str, Type); 12] = [
    ("bool", Type::Bool),
    ("int8_t", Type::I8),
    ("uint8_t", Type::U8),
    ("int16_t", Type::I16),
    ("uint16_t", Type::U16),
    ("int32_t", Type::I32),
    ("uint32_t", Type::U32),
    ("int64_t", Type::I64),
    ("uint64_t", Type::U64),
    ("size_t", Type::U64),
    ("ssize_t", Type::I64),
    ("ptrdiff_t", Type::I64),
];

impl Type {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 => 32,
            Self::I64 | Self::U64 => 64,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether a word is too small for it.
    pub(crate) fn is_wide(self) -> bool {
        self.bits() > 32
    }

    pub(crate) fn range(self) -> Range {
        let count = 1 << self.bits();
        let low = if self.is_signed() { -count / 2 } else { 0 };
        Range { low, high: low + count - 1 }
    }

    /// What a number becomes when it is converted to this type.
    pub(crate) fn wrap(self, number: i128) -> i128 {
        let low = self.range().low;
        match self {
            Self::Bool => (number != 0).into(),
            _ => low + (number - low).rem_euclid(1 << self.bits()),
        }
    }

    pub(crate) fn promoted(self) -> Self {
        self.max(Self::I32)
    }

    /// The type in which an operator takes this and `other`.
    pub(crate) fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }

    /// How a variable is held. A wide one keeps only its low word.
    pub(crate) fn element(self) -> Element {
        match self {
            Self::I8 => Element::I8,
            Self::Bool | Self::U8 => Element::U8,
            Self::I16 => Element::I16,
            Self::U16 => Element::U16,
            Self::I32 | Self::I64 => Element::I32,
            Self::U32 | Self::U64 => Element::U32,
        }
    }
}

/// What the words before a declared name say.
#[derive(Clone, Copy, Default)]
pub(crate) struct Specified {
    /// None for `void`.
    pub kind: Option<Type>,
    pub is_const: bool,
}

impl Reader<'_> {
    pub(crate) fn specified(&self, specifiers: &[Node<DeclarationSpecifier>]) -> Result<Specified> {
        let mut words = Vec::new();
        let mut is_const = false;
        for specifier in specifiers {
            match &specifier.node {
                DeclarationSpecifier::TypeSpecifier(word) => words.push(word),
                DeclarationSpecifier::TypeQualifier(qualifier) => {
                    is_const |= qualifier.node == TypeQualifier::Const;
                }
                _ => {}
            }
        }
        let found = self.type_of(&words)?;
        Ok(Specified { is_const: is_const || found.is_const, ..found })
    }

    /// The type of a cast. None for `void`.
    pub(crate) fn cast_type(&self, name: &Node<TypeName>) -> Result<Option<Type>> {
        if name.node.declarator.is_some() {
            return self.refuse(name.span, "a cast must be to an integer type");
        }
        let words = name.node.specifiers.iter().filter_map(|specifier| match &specifier.node {
            SpecifierQualifier::TypeSpecifier(word) => Some(word),
            _ => None,
        });
        Ok(self.type_of(&Vec::from_iter(words))?.kind)
    }

    fn type_of(&self, words: &[&Node<TypeSpecifier>]) -> Result<Specified> {
        let mut signed = Type::I32;
        let mut is_unsigned = false;
        for word in words {
            match &word.node {
                TypeSpecifier::Void => return Ok(Specified::default()),
                TypeSpecifier::TypedefName(name) => {
                    return self.named_type(&name.node.name, word.span);
                }
                TypeSpecifier::Bool => signed = Type::Bool,
                TypeSpecifier::Char => signed = Type::I8,
                TypeSpecifier::Short => signed = Type::I16,
                TypeSpecifier::Long => signed = Type::I64,
                TypeSpecifier::Unsigned => is_unsigned = true,
                TypeSpecifier::Int | TypeSpecifier::Signed => {}
                _ => return self.refuse(word.span, "the only types are integers"),
            }
        }
        let kind = match signed {
            Type::I8 if is_unsigned => Type::U8,
            Type::I16 if is_unsigned => Type::U16,
            Type::I32 if is_unsigned => Type::U32,
            Type::I64 if is_unsigned => Type::U64,
            _ => signed,
        };
        Ok(Specified { kind: Some(kind), is_const: false })
    }

    fn named_type(&self, name: &str, span: Span) -> Result<Specified> {
        let standard = STANDARD_TYPES.iter().find(|(standard, _)| *standard == name);
        match (self.named(name), standard) {
            (Some(Named::Type(specified)), _) => Ok(specified),
            (None, Some(&(_, kind))) => Ok(Specified { kind: Some(kind), is_const: false }),
            _ => self.refuse(span, format!("`{name}` is not a type")),
        }
    }
}
