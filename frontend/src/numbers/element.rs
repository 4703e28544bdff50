//! The types of numbers, and how they are written.

use std::fmt;

use super::Precision;
use crate::Error;

const NOT_A_NUMBER: &str = "is not a number";
/// Up to here an `f64` holds every whole number.
const EXACT_IN_F64: f64 = (1u64 << 53) as f64;

/// The type of a number. Values travel as their bits, in the low end of a `u64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Element {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Element {
    /// The integer of 1, 2, 4 or 8 bytes.
    pub fn integer(bytes: usize, is_signed: bool) -> Option<Self> {
        use Element::*;
        let all = if is_signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
        all.into_iter().find(|element| element.bytes() == bytes)
    }

    /// The integer of this type that has these low bits, extended to 32 or cut to them.
    #[doc(hidden)]
    pub fn to_word(self, bits: u64) -> i32 {
        match self {
            Self::I8 => (bits as i8).into(),
            Self::U8 => (bits as u8).into(),
            Self::I16 => (bits as i16).into(),
            Self::U16 => (bits as u16).into(),
            _ => bits as i32,
        }
    }

    /// Its size.
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Its format, if it is floating point.
    pub fn precision(self) -> Option<Precision> {
        match self {
            Self::F32 => Some(Precision::Single),
            Self::F64 => Some(Precision::Double),
            _ => None,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    fn unused_bits(self) -> usize {
        64 - 8 * self.bytes()
    }

    pub(super) fn mask(self) -> u64 {
        u64::MAX >> self.unused_bits()
    }

    /// The bits of a decimal number. An integer may also be `0x` and its bits, or `4.0e+00`.
    pub fn parse(self, text: &str) -> Result<u64, Error> {
        let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let bits = match hex {
            _ if self.precision().is_some() => self.parse_float(text),
            Some(digits) => self.parse_hex(digits),
            None => self.parse_decimal(text),
        };
        bits.map_err(|why| {
            let start: String = text.chars().take(40).collect();
            Error::invalid(format!("`{}` {why}", start.escape_debug()))
        })
    }

    fn parse_float(self, text: &str) -> Result<u64, String> {
        // A float that was read as a double first would be rounded twice.
        let parsed = match self {
            Self::F32 => text.parse().map(|it: f32| (it.to_bits().into(), it.is_infinite())),
            _ => text.parse().map(|it: f64| (it.to_bits(), it.is_infinite())),
        };
        let (bits, is_infinite) = parsed.map_err(|_| NOT_A_NUMBER)?;
        if is_infinite && text.contains(|c: char| c.is_ascii_digit()) {
            return Err(format!("is too large for {self}"));
        }
        Ok(bits)
    }

    fn parse_hex(self, digits: &str) -> Result<u64, String> {
        let bits = u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= self.mask());
        bits.ok_or_else(|| format!("is no bit pattern of {self}"))
    }

    fn parse_decimal(self, text: &str) -> Result<u64, String> {
        let value = match (text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(value), _) => value,
            (_, Ok(value)) if value.fract() == 0.0 && value.abs() < EXACT_IN_F64 => value as i128,
            (_, Ok(_)) => return Err(format!("is not an exact {self}")),
            _ => return Err(NOT_A_NUMBER.to_owned()),
        };
        let mask = self.mask();
        let lowest = if self.is_signed() { -i128::from(mask / 2) - 1 } else { 0 };
        let highest = lowest + i128::from(mask);
        if !(lowest..=highest).contains(&value) {
            return Err(format!("is outside {self}, {lowest} to {highest}"));
        }
        Ok(value as u64 & mask)
    }

    /// The shortest text that [`parse`](Self::parse) reads back, a NaN's payload apart.
    pub fn format(self, bits: u64) -> String {
        match self {
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
            _ if self.is_signed() => {
                ((bits << self.unused_bits()) as i64 >> self.unused_bits()).to_string()
            }
            _ => bits.to_string(),
        }
    }
}

impl From<Precision> for Element {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::Single => Self::F32,
            Precision::Double => Self::F64,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::F32 | Self::F64 => write!(f, "float{}", 8 * self.bytes()),
            _ => write!(f, "{}int{}", if self.is_signed() { "" } else { "u" }, 8 * self.bytes()),
        }
    }
}
