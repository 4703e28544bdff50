//! Calls. A function that the file defines is inlined, whatever its name.

use super::builtin::{Builtin, Dialect};
use super::math::Math;
use super::symbols::Callee;
use super::values::Operand;
use super::{Lowering, MOST_DEPTH};
use crate::error::Result;
use crate::kernel::graph::Value;
use crate::kernel::llvm::{Cursor, Function, Kind, Token, Type};

const DEBUG_NOTES: [&str; 5] =
    ["llvm.dbg.value", "llvm.dbg.declare", "llvm.dbg.label", "llvm.dbg.addr", "llvm.dbg.assign"];
/// The rounding that a constrained operation may ask for. Nothing can change the dynamic one.
const NEAREST: [&str; 2] = ["round.tonearest", "round.dynamic"];

/// Whether a statement only tells a debugger something.
pub(crate) fn is_debug_note(cursor: Cursor) -> bool {
    cursor
        .rest
        .iter()
        .any(|token| matches!(token, Token::Global(name) if DEBUG_NOTES.contains(name)))
}

/// What an argument of the form `metadata !"text"` says.
fn text_of<'a>(part: &Cursor<'a>) -> Option<&'a str> {
    let [Token::Word("metadata"), .., Token::Text(text)] = part.rest else { return None };
    Some(text)
}

impl<'a> Lowering<'a> {
    pub(super) fn call(&mut self, mut cursor: Cursor<'a>) -> Result<Value> {
        let returns = cursor.ty()?;
        let symbol = match cursor.take() {
            Some(Token::Global(alias)) if cursor.module.has_global(alias) => {
                return Ok(self.unknown(&format!("a call of the alias `{alias}`"), cursor));
            }
            Some(Token::Global(label)) if cursor.module.has_label(label) => {
                return Ok(self.unknown(&format!("a call of `{label}`, which is assembly"), cursor));
            }
            Some(Token::Global(symbol)) => symbol,
            _ => return Ok(self.unknown("a call through a pointer, or assembly", cursor)),
        };
        let mut parts = cursor.clone().group()?;
        let texts: Vec<_> = parts.iter().filter_map(text_of).collect();
        parts.retain(|part| part.peek() != Some(Token::Word("metadata")));
        if let Some(function) = cursor.module.function(symbol) {
            return self.own_call(&function?, &parts, cursor);
        }
        let is_other_rounding =
            |text: &&&str| text.starts_with("round.") && !NEAREST.contains(text);
        if let Some(mode) = texts.iter().find(is_other_rounding) {
            return Ok(self.unknown(&format!("the rounding mode `{mode}`"), cursor));
        }
        let callee = Callee::of(symbol, texts.first().copied());
        if let Some(result) = self.builtin_call(&callee, &returns, &mut parts)? {
            return Ok(result);
        }
        Ok(self.unknown(&format!("a call of `{}`", callee.name), cursor))
    }

    fn arguments(&mut self, parts: &[Cursor<'a>]) -> Result<Vec<Operand>> {
        parts.iter().map(|part| self.operand(&mut part.clone())).collect()
    }

    fn argument_values(&mut self, parts: &[Cursor<'a>]) -> Result<Vec<Value>> {
        Ok(self.arguments(parts)?.iter().map(|operand| operand.value).collect())
    }

    fn own_call(
        &mut self,
        function: &Function<'a>,
        parts: &[Cursor<'a>],
        whole: Cursor<'a>,
    ) -> Result<Value> {
        let mut arguments = self.argument_values(parts)?;
        if self.callers.contains(&function.name) {
            return Ok(self.unknown("recursion", whole));
        }
        if self.depth >= MOST_DEPTH {
            return Ok(self.unknown(&format!("calls that nest over {MOST_DEPTH} deep"), whole));
        }
        for (parameter, argument) in function.parameters.iter().zip(&mut arguments) {
            if let Some(ty) = &parameter.copied {
                *argument = self.private_copy(&parameter.name, ty, *argument)?;
            }
        }
        self.depth += 1;
        self.callers.push(function.name);
        let result = self.inline(function, &arguments);
        self.callers.pop();
        self.depth -= 1;
        result
    }

    /// There is no result if the function has no hardware, or is called with other arguments.
    fn builtin_call(
        &mut self,
        callee: &Callee,
        returns: &Type,
        parts: &mut [Cursor<'a>],
    ) -> Result<Option<Value>> {
        Ok(match (callee.builtin, parts) {
            (Some(Builtin::NoEffect), _) => Some(self.builder.truth(false)),
            (Some(Builtin::Barrier), _) => Some(self.barrier()),
            (Some(Builtin::Identity), [first, ..]) => Some(self.operand(first)?.value),
            (Some(Builtin::Copy { may_overlap }), [to, from, count, ..]) => {
                Some(self.copy(to, from, count, may_overlap)?)
            }
            (Some(Builtin::Fill), [to, byte, count, ..]) => Some(self.fill(to, byte, count)?),
            (Some(Builtin::Atomic(update)), [pointer, rest @ ..]) => {
                let pointer = self.pointer(pointer)?;
                let operands = self.argument_values(rest)?;
                self.atomic(update, pointer, returns, &operands)?
            }
            (_, parts) => {
                let operands = self.arguments(parts)?;
                self.call_with(callee, returns, &operands)?
            }
        })
    }

    fn call_with(
        &mut self,
        callee: &Callee,
        returns: &Type,
        operands: &[Operand],
    ) -> Result<Option<Value>> {
        // No function of C takes a vector.
        if callee.dialect == Dialect::C && operands.iter().any(|it| it.ty.lanes().is_some()) {
            return Ok(None);
        }
        match callee.builtin {
            Some(Builtin::Math(math)) => self.math_call(math, callee.dialect, returns, operands),
            Some(Builtin::Geometric(function)) => self.geometric_call(function, returns, operands),
            Some(Builtin::Conversion(conversion)) => {
                self.conversion_call(conversion, returns, operands)
            }
            Some(Builtin::Choice(choice)) => Ok(self.choice_call(choice, operands)),
            Some(Builtin::VectorAccess(access)) => self.vector_access(access, returns, operands),
            Some(Builtin::GroupCopy(copy)) => self.group_copy(copy, operands),
            _ => Ok(self.pure_call(callee, returns, operands)),
        }
    }

    /// `frem`, which is `fmod`.
    pub(super) fn float_remainder(
        &mut self,
        operands: &[Operand],
        whole: Cursor<'a>,
    ) -> Result<Value> {
        let result =
            self.math_call(Math::OfFloats("fmod"), Dialect::Llvm, &operands[0].ty, operands)?;
        Ok(result.unwrap_or_else(|| self.unknown("a call of `fmod`", whole)))
    }

    fn pure_call(
        &mut self,
        callee: &Callee,
        returns: &Type,
        operands: &[Operand],
    ) -> Option<Value> {
        let first_member = returns.members().and_then(|members| members.first().copied());
        let width = self.width(first_member.unwrap_or(returns));
        let has_lanes = operands.iter().any(|operand| operand.ty.lanes().is_some());
        // A struct of vectors has no form here.
        if has_lanes && returns.members().is_some() {
            self.obstacle("a vector type");
        }
        // A C function that is called with no prototype gets integers as they are.
        let first_kind = operands.first().map(|operand| &operand.ty.element().kind);
        let is_of_floats = matches!(first_kind, Some(Kind::Float(_) | Kind::OtherFloat));
        // A prototype of the user's may mix precisions, as no library's does.
        let types = operands.iter().map(|operand| &operand.ty).chain([returns]).map(Type::element);
        let mut sizes = types.filter(|ty| matches!(ty.kind, Kind::Float(_))).map(|ty| ty.bytes);
        let is_uniform = sizes.next().is_none_or(|first| sizes.all(|size| size == first));
        let returns_float = matches!(returns.element().kind, Kind::Float(_) | Kind::OtherFloat);
        match (callee.builtin?, operands) {
            // Such as the user's own `int round(double)`, from another file.
            (Builtin::Floats(function), _) if function.gives_float() != returns_float => None,
            (Builtin::Constant(bits), []) => Some(self.builder.constant(bits, width)),
            (Builtin::Fence, [flags]) => Some(self.memory_fence(flags.value)),
            (Builtin::Lock(what), [number]) => Some(self.lock(what, number.value)),
            (Builtin::WorkItem(query), [] | [_]) => {
                self.work_item(query, operands.first().map(|dimension| dimension.value))
            }
            (Builtin::Convert(op), [_]) => {
                self.lanewise(operands, |this, inputs| Some(this.convert(op, inputs[0], width)))
            }
            (Builtin::Floats(function), _) if is_of_floats && is_uniform => {
                self.lanewise(operands, |this, inputs| this.float_function(function, inputs, width))
            }
            (Builtin::Relation(test), _) if is_uniform => {
                self.lanewise(operands, |this, inputs| {
                    let holds = this.float_function(test, inputs, 1)?;
                    Some(this.builder.resize(holds, width, has_lanes))
                })
            }
            (Builtin::Integers { function, signed }, _) if !is_of_floats => self
                .lanewise(operands, |this, inputs| {
                    this.integer_function(function, signed, inputs, width)
                }),
            (Builtin::ComplexProduct, [a, b, c, d]) if is_of_floats && is_uniform => {
                let parts = self.complex_product([a, b, c, d].map(|part| part.value));
                match returns.members() {
                    Some(_) => Some(self.builder.group(&parts)),
                    None => returns.lanes().map(|_| self.joined(&parts)),
                }
            }
            (Builtin::Reduce { function, signed }, [vector]) => {
                let mut lanes = self.lanes(vector).into_iter();
                let first = lanes.next()?;
                lanes.try_fold(first, |all, lane| {
                    self.integer_function(function, signed, &[all, lane], width)
                })
            }
            _ => None,
        }
    }
}
