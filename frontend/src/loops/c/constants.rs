//! Numbers, characters, and the constants of the standard headers.

use lang_c::ast::{Constant, Integer, IntegerBase, IntegerSize};

use super::types::Type;

#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub value: i128,
    pub kind: Type,
}

impl Number {
    pub(crate) fn int(value: i32) -> Self {
        Self { value: value.into(), kind: Type::I32 }
    }

    pub(crate) fn of(constant: &Constant) -> Result<Self, &'static str> {
        match constant {
            Constant::Integer(digits) => {
                integer(digits).ok_or("this constant fits no integer type")
            }
            Constant::Character(text) => character(text).ok_or("this is not one ASCII character"),
            Constant::Float(_) => Err("floating point is not supported"),
        }
    }

    /// What `stdbool.h`, `stdint.h` or `limits.h` defines a name as.
    pub(crate) fn standard(name: &str) -> Option<Self> {
        match name {
            "false" => return Some(Self::int(0)),
            "true" => return Some(Self::int(1)),
            "CHAR_BIT" => return Some(Self::int(8)),
            _ => {}
        }
        let (prefix, end) = name.split_once('_')?;
        let kind = match prefix {
            "INT8" | "CHAR" | "SCHAR" => Type::I8,
            "UINT8" | "UCHAR" => Type::U8,
            "INT16" | "SHRT" => Type::I16,
            "UINT16" | "USHRT" => Type::U16,
            "INT32" | "INT" => Type::I32,
            "UINT32" | "UINT" => Type::U32,
            _ => return None,
        };
        let value = match end {
            "MIN" if kind.is_signed() => kind.range().low,
            "MAX" => kind.range().high,
            _ => return None,
        };
        Some(Self { value, kind: kind.promoted() })
    }
}

/// It has the first type that holds it, of those that its base and its suffix allow.
fn integer(integer: &Integer) -> Option<Number> {
    let radix = match integer.base {
        IntegerBase::Binary => 2,
        IntegerBase::Octal => 8,
        IntegerBase::Decimal => 10,
        IntegerBase::Hexadecimal => 16,
    };
    let value = i128::from_str_radix(&integer.number, radix).ok()?;
    let suffix = &integer.suffix;
    let suits = |kind: &Type| {
        let has_sign =
            if suffix.unsigned { !kind.is_signed() } else { kind.is_signed() || radix != 10 };
        let has_size = suffix.size == IntegerSize::Int || kind.is_wide();
        has_sign && has_size && value <= kind.range().high && !suffix.imaginary
    };
    let kind = [Type::I32, Type::U32, Type::I64, Type::U64].into_iter().find(suits)?;
    Some(Number { value, kind })
}

fn character(text: &str) -> Option<Number> {
    let inside = text.strip_prefix('\'')?.strip_suffix('\'')?;
    let byte = match inside.as_bytes() {
        [b'\\', b'x', ..] => u8::from_str_radix(&inside[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] if inside.len() <= 4 => {
            u8::from_str_radix(&inside[1..], 8).ok()?
        }
        [b'\\', letter] => {
            let at = br#"abfnrtv\'"?"#.iter().position(|escape| escape == letter)?;
            b"\x07\x08\x0c\n\r\t\x0b\\'\"?"[at]
        }
        [byte] => *byte,
        _ => return None,
    };
    Some(Number::int(byte.cast_signed().into()))
}
