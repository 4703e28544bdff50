//! Where each variable lies in the fabric's memory.

use gatesmith_frontend::loops::{Access, Function, Statement};
use gatesmith_frontend::numbers::Element;
use serde::{Deserialize, Serialize};

use crate::alu::error::Result;
use crate::alu::hardware::LINE_WORDS;

/// The types that a word holds.
const ELEMENTS: [Element; 6] =
    [Element::I8, Element::I16, Element::I32, Element::U8, Element::U16, Element::U32];

/// A variable of a program.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the source.
    pub name: String,
    /// Whether it has subscripts. An array of arrays is flat, a row after a row.
    pub is_array: bool,
    /// Whether the caller gives its value.
    pub is_parameter: bool,
    /// Its first word in the memory.
    pub address: u64,
    /// Its elements, up to the last that the function uses.
    pub length: u64,
    /// Whether the function assigns to it.
    pub is_written: bool,
    /// Its type. Each element takes a word, to which it is extended.
    #[serde(default = "int", serialize_with = "by_name", deserialize_with = "from_name")]
    pub element: Element,
    /// The line that uses its last element.
    #[serde(skip)]
    pub(in crate::alu) line: Option<usize>,
}

fn int() -> Element {
    Element::I32
}

fn by_name<S: serde::Serializer>(element: &Element, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(element)
}

fn from_name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Element, D::Error> {
    let name = String::deserialize(from)?;
    let found = ELEMENTS.into_iter().find(|element| element.to_string() == name);
    found
        .ok_or_else(|| serde::de::Error::custom(format!("{name:?} is no integer of up to 32 bits")))
}

impl Variable {
    /// The word that holds `number`, converted to its type.
    pub(in crate::alu) fn wrapped(&self, number: i32) -> i32 {
        self.element.to_word(number as u64)
    }
}

/// The variables of `transformed`, with their lengths. Refuses a subscript outside its array.
pub(super) fn variables(source: &Function, transformed: &Function) -> Result<Vec<Variable>> {
    let unused = |variable: &gatesmith_frontend::loops::Variable| Variable {
        name: variable.name.clone(),
        is_array: variable.is_array,
        is_parameter: variable.is_parameter,
        address: 0,
        length: 0,
        is_written: false,
        element: variable.element,
        line: None,
    };
    let mut variables = Vec::from_iter(transformed.variables.iter().map(unused));
    for function in [source, transformed] {
        for statement in &function.statements {
            reach(&mut variables, function, statement)?;
        }
    }
    if let Some(result) = source.result {
        variables[result].length = 1;
    }
    Ok(variables)
}

/// Lays the variables side by side. Returns the first word past them.
pub(super) fn pack(variables: &mut [Variable]) -> u64 {
    let mut end = 0;
    for variable in variables {
        variable.address = end;
        end += variable.length;
    }
    end
}

/// The same in DRAM, behind a cache of so many words. Arrays that a loop walks together would
/// evict each other if they began in one line of it, so their starts are spread evenly.
pub(super) fn spread(variables: &mut [Variable], cache_words: u64) -> u64 {
    let line = u64::from(LINE_WORDS);
    let (long, short): (Vec<_>, Vec<_>) = variables.iter_mut().partition(|it| it.length > line);
    let spacing = cache_words / line / (long.len() as u64).max(1) * line;
    let mut end: u64 = 0;
    for (variable, position) in long.into_iter().zip(0..) {
        variable.address = end + (position * spacing).wrapping_sub(end) % cache_words;
        end = variable.address + variable.length;
    }
    for variable in short {
        variable.address = end;
        end += variable.length;
    }
    end
}

/// The least and the greatest element that an access may reach, if it ever runs.
fn span(statement: &Statement, access: Access) -> Option<(i64, i64)> {
    let affine = statement.exact_span(access.index)?;
    let length = statement.checked_length(access);
    Some(length.map_or(affine, |length| (0, i64::from(length) - 1)))
}

fn reach(variables: &mut [Variable], function: &Function, statement: &Statement) -> Result<()> {
    variables[statement.target.variable].is_written = true;
    for access in statement.accesses() {
        let Some((low, high)) = span(statement, access) else { return Ok(()) };
        let variable = &mut variables[access.variable];
        let declared = function.variables[access.variable].length.unwrap_or(i64::MAX);
        if low < 0 || high >= declared {
            let name = &variable.name;
            let index = if low < 0 { low } else { high };
            let cause = format!("{} uses {name}[{index}], which is outside it", statement.label());
            return Err(function.error(statement.line, cause).into());
        }
        if high as u64 >= variable.length {
            variable.length = high as u64 + 1;
            variable.line = Some(statement.line);
        }
    }
    Ok(())
}
