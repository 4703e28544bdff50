//! Statements as C again.

use std::sync::Arc;

use super::{Access, Affine, Function, Loop, Opcode, Operand, Statement};

/// Where a listing starts a loop's variable: as the source does if it counts up by one from a
/// constant, and at zero otherwise.
pub(super) fn first_shown(around: &Loop, depth: usize) -> Option<i64> {
    around.value.without(depth).as_constant().filter(|_| around.value.factors[depth] == 1)
}

/// `value`, in the variables of `nest`.
pub(super) fn affine(value: Affine, nest: &[Arc<Loop>]) -> String {
    let mut text = String::new();
    let mut constant = i128::from(value.constant);
    let mut append = |factor: i128, term: String| {
        let signs = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
        text += signs[usize::from(factor < 0)];
        text += &term;
    };
    for (depth, (around, factor)) in nest.iter().zip(value.factors.map(i128::from)).enumerate() {
        constant -= factor * i128::from(first_shown(around, depth).unwrap_or(0));
        match factor.abs() {
            0 => {}
            1 => append(factor, around.counter.clone()),
            size => append(factor, format!("{size} * {}", around.counter)),
        }
    }
    if constant != 0 || value.as_constant().is_some() {
        append(constant, constant.abs().to_string());
    }
    text
}

/// A list for a sentence, without the middle of a long one.
pub fn brief(items: &[String]) -> String {
    match items {
        [first @ .., last] if items.len() > 12 => {
            format!("{}, ..., {last}", first[..10].join(", "))
        }
        _ => items.join(", "),
    }
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Choice,
    Bits,
    Comparison,
    Sum,
    Product,
    Atom,
}

/// An expression as text.
#[derive(Clone)]
struct Shown {
    text: String,
    binding: Binding,
}

impl Shown {
    fn atom(text: String) -> Self {
        Self { text, binding: Binding::Atom }
    }

    fn known(value: Affine, nest: &[Arc<Loop>]) -> Self {
        let text = affine(value, nest);
        let binding = if text.contains(' ') { Binding::Sum } else { Binding::Atom };
        Self { text, binding }
    }

    /// Its text, in parentheses unless it binds at least as tightly as `binding`.
    fn at_least(self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text }
    }

    fn unsigned(self) -> Self {
        Self::atom(format!("(unsigned){}", self.at_least(Binding::Atom)))
    }

    fn choice(condition: Self, left: Self, right: Self) -> Self {
        let condition = condition.at_least(Binding::Comparison);
        let [left, right] = [left, right].map(|arm| arm.at_least(Binding::Bits));
        Self { text: format!("{condition} ? {left} : {right}"), binding: Binding::Choice }
    }

    fn operation(left: Self, opcode: Opcode, right: Self) -> Self {
        let (sign, binding) = match opcode {
            Opcode::Subscript | Opcode::Select => return left,
            Opcode::Add => ("+", Binding::Sum),
            Opcode::Subtract => ("-", Binding::Sum),
            Opcode::Multiply => ("*", Binding::Product),
            Opcode::Divide | Opcode::DivideUnsigned => ("/", Binding::Product),
            Opcode::Remainder | Opcode::RemainderUnsigned => ("%", Binding::Product),
            Opcode::And => ("&", Binding::Bits),
            Opcode::Or => ("|", Binding::Bits),
            Opcode::Xor => ("^", Binding::Bits),
            Opcode::ShiftLeft => ("<<", Binding::Bits),
            Opcode::ShiftRight | Opcode::ShiftRightUnsigned => (">>", Binding::Bits),
            Opcode::Equal => ("==", Binding::Comparison),
            Opcode::NotEqual => ("!=", Binding::Comparison),
            Opcode::Less | Opcode::LessUnsigned => ("<", Binding::Comparison),
            Opcode::AtLeast | Opcode::AtLeastUnsigned => (">=", Binding::Comparison),
            Opcode::Min | Opcode::MinUnsigned => ("min", Binding::Atom),
            Opcode::Max | Opcode::MaxUnsigned => ("max", Binding::Atom),
        };
        let left = if opcode.is_unsigned() { left.unsigned() } else { left };
        // Few readers know how the operators on bits rank, so their operands get parentheses.
        let [for_left, for_right] = match binding {
            Binding::Atom => return Self::atom(format!("{sign}({}, {})", left.text, right.text)),
            Binding::Product => [Binding::Product, Binding::Atom],
            Binding::Sum => [Binding::Sum, Binding::Product],
            Binding::Comparison => [Binding::Sum; 2],
            Binding::Bits | Binding::Choice => [Binding::Atom; 2],
        };
        let text = format!("{} {sign} {}", left.at_least(for_left), right.at_least(for_right));
        Self { text, binding }
    }
}

/// How often each operation's result is used.
fn uses(statement: &Statement) -> Vec<usize> {
    let mut uses = vec![0; statement.operations.len()];
    for index in statement.operands().filter_map(Operand::source).chain(statement.target.computed) {
        uses[index] += 1;
    }
    uses
}

/// A statement that is being written out.
struct Writer<'a> {
    function: &'a Function,
    nest: &'a [Arc<Loop>],
    uses: Vec<usize>,
    results: Vec<Shown>,
}

impl Writer<'_> {
    fn result(&mut self, index: usize) -> Shown {
        let result = &mut self.results[index];
        match self.uses[index] {
            1 => Shown { text: std::mem::take(&mut result.text), ..*result },
            _ => result.clone(),
        }
    }

    fn element(&mut self, access: Access) -> String {
        let variable = &self.function.variables[access.variable];
        match access.computed {
            Some(index) => format!("{}[{}]", variable.name, self.result(index).text),
            None if variable.is_array => {
                format!("{}[{}]", variable.name, affine(access.index, self.nest))
            }
            None => variable.name.clone(),
        }
    }

    fn operand(&mut self, operand: Operand) -> Shown {
        match operand {
            Operand::Load(access) => Shown::atom(self.element(access)),
            Operand::Known(value) => Shown::known(value, self.nest),
            Operand::Result(index) => self.result(index),
        }
    }
}

impl Function {
    /// A statement without its loops. A result that is used twice gets a name.
    pub fn text(&self, statement: &Statement) -> String {
        let nest = &statement.nest;
        let mut writer =
            Writer { function: self, nest, uses: uses(statement), results: Vec::new() };
        let mut named = String::new();
        for (index, operation) in statement.operations.iter().enumerate() {
            let [left, right] = operation.operands.map(|operand| writer.operand(operand));
            let mut result = match operation.condition {
                Some(condition) => Shown::choice(writer.operand(condition), left, right),
                None => Shown::operation(left, operation.opcode, right),
            };
            if writer.uses[index] > 1 {
                named += &format!("_{index} = {}, ", result.text);
                result = Shown::atom(format!("_{index}"));
            }
            writer.results.push(result);
        }
        let target = writer.element(statement.target);
        format!("{named}{target} = {};", writer.operand(statement.value).text)
    }

    /// The statements in their loops, a line each, with indentation for braces.
    pub fn listing(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut previous: Option<&Statement> = None;
        for statement in &self.statements {
            let nest = &statement.nest;
            let indent = |depth| "    ".repeat(depth);
            for depth in previous.map_or(0, |other| other.shared_depth(statement))..nest.len() {
                let name = &nest[depth].counter;
                let first = first_shown(&nest[depth], depth).unwrap_or(0);
                let end = affine(nest[depth].trips.plus(first), nest);
                let heading = format!("for ({name} = {first}; {name} < {end}; {name}++)");
                lines.push(indent(depth) + &heading);
            }
            let text = self.text(statement);
            let label = statement.label();
            lines.push(format!("{}{text}  // {label}", indent(nest.len())));
            previous = Some(statement);
        }
        lines
    }
}
