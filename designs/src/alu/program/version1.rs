//! Images of version 1, whose instructions each ran one operation over a vector.
//!
//! They are read back into statements on one array, which is the whole memory, and compiled.

use std::sync::Arc;

use gatesmith_frontend::loops::{
    self, Access, Affine, Function, Loop, MOST_DEPTH, Operand, Operation, Statement,
};
use gatesmith_frontend::numbers::Element;
use serde::Deserialize;

use super::assemble::Part;
use super::draft::Draft;
use super::image::Image;
use super::{Row, Variable, layout};
use crate::alu::compile::{Compiler, Readers};
use crate::alu::pool::Pool;
use crate::alu::{Configuration, Fabric, Operator, Sizes};

/// More changes of inner bounds than any function that was compiled had, with all its operations.
const MOST_IRREGULARITY: f64 = (1 << 26) as f64;

const HALT: u32 = 0;
/// Adds each field, times the counter of the loop `select`, to the next instruction's.
const OFFSET: u32 = 1;
/// What each operand of the next moves by from one element to the next.
const STRIDE: u32 = 2;
/// The operator `select`, or after those a copy. The fields are the elements, left, right and target.
const EXECUTE: u32 = 3;
/// Starts the loop `select`, of so many iterations as the first field.
const LOOP: u32 = 4;
/// Ends the loop `select`, whose body starts at the second field.
const NEXT: u32 = 5;
const CONFIGURE: u32 = 6;

#[derive(Deserialize)]
pub(super) struct Old {
    function: String,
    sizes: Sizes,
    fabric: Fabric,
    variables: Vec<Variable>,
    result: Option<usize>,
    instructions: Vec<Row>,
}

struct Instruction {
    opcode: u32,
    select: usize,
    /// For left and right: the field is the value itself, and no address.
    is_known: [bool; 2],
    fields: [i64; 4],
}

/// A loop that has started and not ended.
struct Open {
    select: usize,
    body: usize,
    around: Arc<Loop>,
}

#[derive(Default)]
struct Reader {
    open: Vec<Open>,
    /// What has been added to the next instruction's fields.
    prepared: [Affine; 4],
    is_vector: bool,
    statements: Vec<Statement>,
    irregularity: f64,
}

pub(super) fn migrate(old: Old) -> Result<Image, String> {
    let memory = loops::Variable {
        name: "memory".to_owned(),
        is_array: true,
        is_parameter: true,
        length: Some(old.fabric.memory_words.into()),
        element: Element::I32,
    };
    let statements = statements(&old.instructions)?;
    let function = &Function { statements, variables: vec![memory], ..Function::default() };
    let outside = |_| "an instruction reaches outside the memory";
    let memory = layout::variables(function, function).map_err(outside)?;

    let mut operators = Configuration::default();
    for operation in function.statements.iter().flat_map(|statement| &statement.operations) {
        operators[operation.opcode.operator()] = 1;
    }
    let pool = Pool::new(&old.fabric, operators);
    if !pool.serves(operators) {
        return Err("its fabric is too small for its operators".to_owned());
    }
    let compiler = Compiler { function, scratch: 1, readers: &Readers::of(function), pool };
    let code = compiler.as_written(&function.statements, 0);
    let draft = Draft::new(function, vec![Part { pool, code }], memory);
    let fabric = draft.grown(&old.fabric);
    let mut image = draft.finish(&fabric).map_err(|error| error.to_string())?.image;

    for stop in &mut image.stops {
        let instruction = stop.line.take().unwrap_or(0);
        stop.cause = format!("division by zero in what was instruction {instruction} in version 1");
    }
    let ends =
        old.variables.iter().map(|variable| variable.address.saturating_add(variable.length));
    let memory_words = ends.fold(image.memory_words, u64::max);
    let Old { function, sizes, variables, result, .. } = old;
    Ok(Image { function, sizes, variables, result, memory_words, ..image })
}

fn statements(rows: &[Row]) -> Result<Vec<Statement>, String> {
    let mut reader = Reader::default();
    for (index, &[header, trips, left, right, target]) in rows.iter().enumerate() {
        let instruction = Instruction {
            opcode: header & 7,
            select: (header >> 3 & 7) as usize,
            is_known: [6, 7].map(|bit| header >> bit & 1 == 1),
            fields: [trips, left, right, target].map(|field| (field as i32).into()),
        };
        if instruction.opcode == HALT && reader.open.is_empty() {
            return Ok(reader.statements);
        }
        if reader.take(index, &instruction).is_none() {
            return Err(format!("instruction {index} is none that gatesmith wrote in version 1"));
        }
    }
    Err("its instructions have no end".to_owned())
}

impl Reader {
    fn take(&mut self, index: usize, instruction: &Instruction) -> Option<()> {
        let &Instruction { opcode, select, fields, .. } = instruction;
        match opcode {
            OFFSET => {
                let depth = self.open.iter().position(|open| open.select == select)?;
                self.prepare(depth, fields)
            }
            STRIDE if fields[0] == 0 && self.open.len() < MOST_DEPTH => {
                self.is_vector = true;
                self.prepare(self.open.len(), fields)
            }
            EXECUTE => self.execute(index, instruction),
            LOOP if self.open.len() < MOST_DEPTH && !self.is_vector => {
                let [trips, ..] = self.values(fields);
                self.open.push(Open { select, body: index + 1, around: counted(trips) });
                Some(())
            }
            NEXT if self.prepared == [Affine::default(); 4] => {
                let open = self.open.pop()?;
                (open.select == select && open.body as i64 == fields[1]).then_some(())
            }
            CONFIGURE => Some(()),
            _ => None,
        }
    }

    fn prepare(&mut self, depth: usize, fields: [i64; 4]) -> Option<()> {
        for (value, factor) in self.prepared.iter_mut().zip(fields) {
            value.factors[depth] = i32::try_from(value.factors[depth] + factor).ok()?.into();
        }
        Some(())
    }

    fn values(&mut self, fields: [i64; 4]) -> [Affine; 4] {
        let prepared = std::mem::take(&mut self.prepared);
        std::array::from_fn(|field| prepared[field].plus(fields[field]))
    }

    fn execute(&mut self, index: usize, instruction: &Instruction) -> Option<()> {
        let values = self.values(instruction.fields);
        let [trips, left, right, target] = values;
        let mut nest = Vec::from_iter(self.open.iter().map(|open| open.around.clone()));
        if std::mem::take(&mut self.is_vector) {
            nest.push(counted(trips));
        } else if trips != 1.into() {
            return None;
        }
        let word = |index| Access::affine(0, index);
        let operand = |value, side: usize| match instruction.is_known[side] {
            true => Operand::Known(value),
            false => Operand::Load(word(value)),
        };
        let operands = [operand(left, 0), operand(right, 1)];
        let operation = |&operator: &Operator| Operation::new(operator.into(), operands);
        let operations = Vec::from_iter(Operator::ALL.get(instruction.select).map(operation));
        let value = if operations.is_empty() { operands[0] } else { Operand::Result(0) };
        let statement =
            Statement { number: index, line: index, nest, target: word(target), operations, value };

        let is_int = |value: Affine| {
            let bounds = statement.span(value);
            i32::try_from(bounds.low).is_ok() && i32::try_from(bounds.high).is_ok()
        };
        let mut all = values.into_iter().chain(statement.nest.iter().map(|around| around.trips));
        self.irregularity += statement.irregularity();
        let is_valid = all.all(is_int)
            && instruction.select <= Operator::ALL.len()
            && self.irregularity <= MOST_IRREGULARITY;
        is_valid.then(|| self.statements.push(statement))
    }
}

fn counted(trips: Affine) -> Arc<Loop> {
    Arc::new(Loop { counter: String::new(), line: 0, trips, value: Affine::default() })
}
