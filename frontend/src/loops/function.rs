//! A function as a list of statements, each with the normalised loops around it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{Affine, Error, Opcode};
use crate::numbers::Element;

/// Values for the parameters that loop bounds and subscripts use. Under an array's name, the
/// number of its elements.
pub type Sizes = BTreeMap<String, i32>;

/// A C function of counted loops.
#[derive(Debug, Clone, Default)]
pub struct Function {
    pub path: PathBuf,
    pub name: String,
    pub variables: Vec<Variable>,
    /// In the order of the text. Those of one loop are neighbours.
    pub statements: Vec<Statement>,
    /// The scalar that it returns.
    pub result: Option<usize>,
    /// The parameters that bounds and subscripts use, and the values that they were read with.
    pub sizes: Sizes,
    /// The parameters whose computed subscripts are checked, and the lengths that they are held to.
    pub lengths: Sizes,
    /// Those of `lengths` that nothing gave, and that are [`ASSUMED_SIZE`](Self::ASSUMED_SIZE).
    pub assumed_lengths: Vec<String>,
    /// The parameters that are declared with a size. No more of an argument than that counts.
    pub declared_lengths: Sizes,
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub is_array: bool,
    /// The caller gives its value: it is a parameter, or declared outside the function.
    pub is_parameter: bool,
    /// Its elements, if the function itself decides that.
    pub length: Option<i64>,
    /// Each element takes a word, to which it is extended by its sign or by zeros.
    pub element: Element,
}

#[derive(Debug, Clone)]
pub struct Loop {
    pub counter: String,
    pub line: usize,
    /// In terms of the outer counters. Below zero counts as zero.
    pub trips: Affine,
    /// What the source's variable holds.
    pub value: Affine,
}

#[derive(Debug, Clone)]
pub struct Statement {
    /// 1 for S1. The pieces that a transformation makes of a statement keep its number.
    pub number: usize,
    pub line: usize,
    /// The outermost loop first.
    pub nest: Vec<Arc<Loop>>,
    pub target: Access,
    pub operations: Vec<Operation>,
    /// What is assigned: the last operation's result, unless that only serves a subscript.
    pub value: Operand,
}

/// An element of a variable. Arrays are flattened, and a scalar is element 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub variable: usize,
    pub index: Affine,
    /// The statement's `Subscript` operation that gives the element. Then `index` is zero.
    pub computed: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Load(Access),
    /// A constant, or a loop's variable.
    Known(Affine),
    /// The result of an earlier operation of the statement.
    Result(usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Operation {
    pub opcode: Opcode,
    pub operands: [Operand; 2],
    /// What a `Select` chooses by, which is always 0 or 1. No other operation has one.
    pub condition: Option<Operand>,
}

/// An operator that a plan gives space to, on 32-bit integers that wrap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "String")]
pub enum Operator {
    Multiply,
    Divide,
    Add,
    Subtract,
}

impl Operator {
    pub const ALL: [Self; 4] = [Self::Multiply, Self::Divide, Self::Add, Self::Subtract];

    /// Nothing for a division by zero.
    pub fn apply(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Self::Multiply => Some(left.wrapping_mul(right)),
            Self::Divide => (right != 0).then(|| left.wrapping_div(right)),
            Self::Add => Some(left.wrapping_add(right)),
            Self::Subtract => Some(left.wrapping_sub(right)),
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["*", "/", "+", "-"][*self as usize])
    }
}

impl From<Operator> for String {
    fn from(operator: Operator) -> Self {
        operator.to_string()
    }
}

impl Function {
    /// An error at a line of its file.
    pub fn error(&self, line: usize, cause: impl Into<String>) -> Error {
        Error::at_line(line, cause).in_file(&self.path)
    }

    /// How many operations a call does.
    pub fn operations(&self) -> f64 {
        let done = |statement: &Statement| {
            let runs = statement.tally(&Vec::from_iter(0..statement.nest.len()), 1.into());
            runs.values().sum::<f64>() * statement.operations.len() as f64
        };
        self.statements.iter().map(done).sum()
    }
}

impl Access {
    pub fn scalar(variable: usize) -> Self {
        Self::affine(variable, Affine::default())
    }

    pub fn affine(variable: usize, index: Affine) -> Self {
        Self { variable, index, computed: None }
    }

    /// With `results[k]`, which must be a result too, in place of the result of operation `k`.
    pub fn renumbered(self, results: &[Operand]) -> Self {
        let computed = self.computed.map(|old| match results[old] {
            Operand::Result(new) => new,
            _ => unreachable!("a subscript's check is never replaced"),
        });
        Self { computed, ..self }
    }
}

impl Operation {
    /// Any operation but a `Select`.
    pub fn new(opcode: Opcode, operands: [Operand; 2]) -> Self {
        Self { opcode, operands, condition: None }
    }

    /// Its operands, then its condition.
    pub fn inputs(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().chain(&self.condition)
    }

    /// With `results[k]` in place of the result of operation `k`.
    pub fn renumbered(self, results: &[Operand]) -> Self {
        Self {
            opcode: self.opcode,
            operands: self.operands.map(|operand| operand.renumbered(results)),
            condition: self.condition.map(|operand| operand.renumbered(results)),
        }
    }
}

impl Operand {
    pub fn constant(value: i32) -> Self {
        Self::Known(i64::from(value).into())
    }

    pub fn as_constant(&self) -> Option<i32> {
        match self {
            Self::Known(value) => value.as_constant()?.try_into().ok(),
            _ => None,
        }
    }

    /// With `results[k]` in place of the result of operation `k`.
    pub fn renumbered(self, results: &[Operand]) -> Self {
        match self {
            Self::Load(access) => Self::Load(access.renumbered(results)),
            Self::Known(_) => self,
            Self::Result(index) => results[index],
        }
    }

    /// The operation whose result it is, or whose result is its subscript.
    pub fn source(&self) -> Option<usize> {
        match *self {
            Self::Load(access) => access.computed,
            Self::Known(_) => None,
            Self::Result(index) => Some(index),
        }
    }

    /// Its subscript or its value. A computed subscript counts as zero.
    pub fn affine(&self) -> Option<Affine> {
        match *self {
            Self::Load(Access { index, .. }) | Self::Known(index) => Some(index),
            Self::Result(_) => None,
        }
    }
}

impl Statement {
    pub fn label(&self) -> String {
        format!("S{}", self.number)
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.operations.iter().flat_map(Operation::inputs).chain([&self.value])
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let inputs = self
            .operations
            .iter_mut()
            .flat_map(|operation| operation.operands.iter_mut().chain(&mut operation.condition));
        inputs.chain([&mut self.value])
    }

    pub fn loads(&self) -> impl Iterator<Item = Access> {
        self.operands().filter_map(|operand| match operand {
            Operand::Load(access) => Some(*access),
            _ => None,
        })
    }

    /// Its loads, then its target.
    pub fn accesses(&self) -> impl Iterator<Item = Access> {
        self.loads().chain([self.target])
    }

    /// The length that a computed subscript of its is held to.
    pub fn checked_length(&self, access: Access) -> Option<i32> {
        self.operations[access.computed?].operands[1].as_constant()
    }

    /// How many loops enclose both.
    pub fn shared_depth(&self, other: &Self) -> usize {
        self.nest.iter().zip(&other.nest).take_while(|(a, b)| Arc::ptr_eq(a, b)).count()
    }
}

/// Splits statements that share `depth` loops into the next loops and the statements between them.
pub fn blocks(statements: &[Statement], depth: usize) -> impl Iterator<Item = &[Statement]> {
    statements.chunk_by(move |a, b| a.shared_depth(b) > depth)
}
