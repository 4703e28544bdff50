//! The instructions that compute.

use super::Lowering;
use super::calls::is_debug_note;
use super::values::Operand;
use crate::error::Result;
use crate::kernel::graph::{Binary, Compare, Float, Op, Shared, Value};
use crate::kernel::llvm::{Cursor, Token};
use crate::numbers::Precision;

/// Flags that allow other results than the exact one, which is what the hardware gives.
const FAST_MATH: [&str; 8] = ["fast", "reassoc", "contract", "arcp", "afn", "nsz", "nnan", "ninf"];
/// In the order of their bits for [`Op::FloatCompare`].
const RELATIONS: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true",
];

pub(crate) fn float_relation(name: &str) -> Option<Op> {
    RELATIONS.iter().position(|&it| it == name).map(|bits| Op::FloatCompare(bits as u8))
}

pub(crate) fn two_operand(opcode: &str) -> Option<Op> {
    let signed = opcode.starts_with(['s', 'a']);
    Some(match opcode {
        "add" => Op::Binary(Binary::Add),
        "sub" => Op::Binary(Binary::Subtract),
        "mul" => Op::Binary(Binary::Multiply),
        "udiv" | "sdiv" => Op::Binary(Binary::Divide { signed }),
        "urem" | "srem" => Op::Binary(Binary::Remainder { signed }),
        "and" => Op::Binary(Binary::And),
        "or" => Op::Binary(Binary::Or),
        "xor" => Op::Binary(Binary::Xor),
        "shl" => Op::Binary(Binary::ShiftLeft),
        "lshr" | "ashr" => Op::Binary(Binary::ShiftRight { signed }),
        "fadd" => Op::Float(Float::Add),
        "fsub" => Op::Float(Float::Subtract),
        "fmul" => Op::Float(Float::Multiply),
        "fdiv" => Op::Float(Float::Divide),
        _ => return None,
    })
}

pub(crate) fn conversion(opcode: &str) -> Option<Op> {
    Some(match opcode {
        "sext" => Op::Resize { signed: true },
        "zext" | "trunc" | "addrspacecast" | "ptrtoint" | "ptrtoaddr" | "inttoptr" => {
            Op::Resize { signed: false }
        }
        "fpext" | "fptrunc" => Op::ChangePrecision,
        "sitofp" | "uitofp" => Op::ToFloat { signed: opcode == "sitofp" },
        "fptosi" | "fptoui" => Op::ToInteger { signed: opcode == "fptosi" },
        _ => return None,
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn instruction(&mut self, statement: Cursor<'a>) -> Result<()> {
        let mut cursor = statement;
        let is_named = matches!(cursor.rest, [Token::Local(_), Token::Mark('='), ..]);
        if is_named {
            cursor.advance(2);
        }
        if is_debug_note(cursor) {
            return Ok(());
        }
        self.visit(statement)?;
        let is_loose =
            |token: &Token| matches!(token, Token::Word(word) if FAST_MATH.contains(word));
        self.found.latitude.in_rounding |= cursor.rest.iter().any(is_loose);
        let opcode = cursor.word()?;
        let value = match self.wide_instruction(opcode, cursor)? {
            Some(value) => value,
            None => self.narrow_instruction(opcode, statement, cursor)?,
        };
        if is_named { self.define(statement, value) } else { Ok(()) }
    }

    fn narrow_instruction(
        &mut self,
        opcode: &str,
        statement: Cursor<'a>,
        cursor: Cursor<'a>,
    ) -> Result<Value> {
        Ok(match opcode {
            "call" | "tail" | "musttail" | "notail" => self.call(cursor)?,
            "load" => self.load_instruction(cursor)?,
            "store" => self.store_instruction(cursor)?,
            "getelementptr" => self.element_pointer(cursor)?,
            "atomicrmw" => self.atomic_instruction(cursor)?,
            "cmpxchg" => self.exchange_instruction(cursor)?,
            "fence" => self.synchronize(Shared::Fence, &[]),
            "extractvalue" | "insertvalue" => self.member_instruction(cursor)?,
            "extractelement" => self.extract_lane(cursor)?,
            "insertelement" => self.insert_lane(cursor)?,
            "shufflevector" => self.shuffle(cursor)?,
            "bitcast" => self.reinterpret(cursor)?,
            "alloca" => self.allocate(statement, cursor)?,
            _ => self.computation(opcode, cursor)?,
        })
    }

    fn pair(&mut self, cursor: &mut Cursor<'a>) -> Result<[Operand; 2]> {
        let first = self.operand(cursor)?;
        cursor.mark(',')?;
        let second = Operand { value: self.value(cursor, &first.ty)?, ty: first.ty.clone() };
        Ok([first, second])
    }

    fn computation(&mut self, opcode: &str, mut cursor: Cursor<'a>) -> Result<Value> {
        let result = match (opcode, two_operand(opcode), conversion(opcode)) {
            (_, Some(op), _) => {
                let is_sum = cursor.flags()?.contains(&"disjoint");
                let operands = self.pair(&mut cursor)?;
                self.lanewise(&operands, |this, inputs| match op {
                    _ if is_sum => Some(this.builder.binary(Binary::Add, inputs[0], inputs[1])),
                    Op::Binary(op) => Some(this.builder.binary(op, inputs[0], inputs[1])),
                    _ => Some(this.float(op, inputs)),
                })
            }
            (_, _, Some(op)) => self.cast(op, &mut cursor)?,
            ("freeze", ..) => Some(self.operand(&mut cursor)?.value),
            ("fneg", ..) => {
                let operands = self.operands::<1>(&mut cursor)?;
                self.lanewise(&operands, |this, inputs| {
                    let sign = this.precision(inputs[0]).sign();
                    Some(this.builder.with(Binary::Xor, inputs[0], sign))
                })
            }
            ("select", ..) => {
                let operands = self.operands::<3>(&mut cursor)?;
                self.lanewise(&operands, |this, inputs| {
                    Some(this.builder.select(inputs[0], inputs[1], inputs[2]))
                })
            }
            ("icmp", ..) => {
                let relation = cursor.flags()?.pop().unwrap_or_default();
                let operands = self.pair(&mut cursor)?;
                self.lanewise(&operands, |this, inputs| this.relate(relation, inputs[0], inputs[1]))
            }
            ("fcmp", ..) => {
                let relation = float_relation(cursor.flags()?.pop().unwrap_or_default());
                let operands = self.pair(&mut cursor)?;
                self.lanewise(&operands, |this, inputs| Some(this.float(relation?, inputs)))
            }
            ("frem", ..) => {
                let whole = cursor;
                let operands = self.pair(&mut cursor)?;
                Some(self.float_remainder(&operands, whole)?)
            }
            _ => Some(self.unknown(&format!("the instruction `{opcode}`"), cursor)),
        };
        result.ok_or_else(|| cursor.expected("a comparison"))
    }

    /// Takes `i32 %a to i64`, say.
    fn cast(&mut self, op: Op, cursor: &mut Cursor<'a>) -> Result<Option<Value>> {
        let operand = self.operand(cursor)?;
        cursor.word()?;
        let ty = cursor.ty()?;
        let width = self.width(&ty);
        Ok(self.lanewise(&[operand], |this, inputs| Some(this.convert(op, inputs[0], width))))
    }

    /// Something that hardware lacks, and that depends on every name ahead.
    pub(super) fn unknown(&mut self, what: &str, cursor: Cursor<'a>) -> Value {
        self.obstacle(what);
        let named = |token: &Token| match token {
            Token::Local(name) => self.names.values.get(*name).copied(),
            _ => None,
        };
        let inputs: Vec<_> = cursor.rest.iter().filter_map(named).collect();
        self.builder.unique(Op::Unknown, &inputs, 64)
    }

    pub(super) fn float(&mut self, op: Op, inputs: &[Value]) -> Value {
        let width = self.precision(inputs[0]).bits();
        let inputs: Vec<_> =
            inputs.iter().map(|&input| self.builder.resize(input, width, false)).collect();
        self.builder.pure(op, &inputs, if let Op::FloatCompare(_) = op { 1 } else { width })
    }

    pub(super) fn convert(&mut self, op: Op, value: Value, width: u32) -> Value {
        let float_width = Precision::of_width(width).bits();
        let given_width = self.precision(value).bits();
        match op {
            Op::Resize { signed } => self.builder.resize(value, width, signed),
            Op::ToFloat { .. } => self.builder.pure(op, &[value], float_width),
            Op::ChangePrecision if given_width == float_width => value,
            _ => {
                let value = self.builder.resize(value, given_width, false);
                let width = if op == Op::ChangePrecision { float_width } else { width };
                self.builder.pure(op, &[value], width)
            }
        }
    }

    pub(super) fn relate(&mut self, relation: &str, a: Value, b: Value) -> Option<Value> {
        let less = Compare::Less { signed: relation.starts_with('s') };
        let (op, a, b, is_negated) = match relation.trim_start_matches(['s', 'u']) {
            "eq" => (Compare::Equal, a, b, false),
            "ne" => (Compare::Equal, a, b, true),
            "lt" => (less, a, b, false),
            "ge" => (less, a, b, true),
            "gt" => (less, b, a, false),
            "le" => (less, b, a, true),
            _ => return None,
        };
        let holds = self.builder.compare(op, a, b);
        Some(if is_negated { self.builder.not(holds) } else { holds })
    }
}
