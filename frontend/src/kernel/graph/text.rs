//! A graph as text, for people to read.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::{Graph, Op, ROOT, Scope, Value};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let memory_of = |value: Value| match self[value].op {
            Op::Address(it) | Op::Read(it) | Op::Write(it) | Op::Lookup(it) => Some(it),
            _ => None,
        };
        for number in self.members().filter_map(memory_of).collect::<BTreeSet<_>>() {
            let memory = &self.memories[number];
            writeln!(
                f,
                "memory {number}: {}, {} bytes, {:?}",
                memory.name, memory.bytes, memory.kind
            )?;
        }
        self.write_scope(f, ROOT)?;
        match self.result {
            Some(result) => writeln!(f, "return {}", self.operand(result)),
            None => Ok(()),
        }
    }
}

impl Graph {
    fn operand(&self, value: Value) -> String {
        self.constant(value).map_or(value.to_string(), |bits| format!("{bits:#x}"))
    }

    fn remark(&self, value: Value) -> String {
        let node = &self[value];
        match (node.op, &node.site) {
            (Op::Check(number), _) => format!("  ; {}", self.checks[number].fault),
            (Op::Call(number), _) => format!("  ; {}", self.functions[number].name),
            (_, Some(site)) => format!("  ; {}", site.place),
            _ if node.name.is_empty() => String::new(),
            _ => format!("  ; {}", node.name),
        }
    }

    fn write_scope(&self, f: &mut Formatter, scope: Scope) -> fmt::Result {
        let indent = "  ".repeat(self.loops[scope].depth);
        for &value in &self.loops[scope].members {
            let node = &self[value];
            let inputs: Vec<_> = node.inputs.iter().map(|&input| self.operand(input)).collect();
            let inputs = inputs.join(", ");
            match node.op {
                Op::Constant(_) => {}
                Op::Loop(inner) => {
                    writeln!(f, "{indent}loop {inner} {{")?;
                    self.write_scope(f, inner)?;
                    writeln!(f, "{indent}}} while {inputs}")?;
                }
                op => {
                    let remark = self.remark(value);
                    let width = node.width;
                    let narrowed = node.narrowing.map(|it| format!(" in {} bits", it.bits));
                    let narrowed = narrowed.unwrap_or_default();
                    writeln!(f, "{indent}{value}:{width} = {op:?} {inputs}{narrowed}{remark}")?;
                }
            }
        }
        Ok(())
    }
}
