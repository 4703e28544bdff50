//! As much of the preprocessor as a file of loops needs, so that reading one takes no compiler.

use super::macros::Macros;
use super::tokens::{Token, quoted};
use crate::error::Result;

/// An `#ifdef` that is open.
struct Condition<'a> {
    directive: Token<'a>,
    holds: bool,
    /// Whether all those around it hold.
    is_reached: bool,
}

#[derive(Default)]
struct Preprocessor<'a> {
    macros: Macros<'a>,
    conditions: Vec<Condition<'a>>,
    /// The text since the last directive. A macro's arguments may go on over several lines.
    waiting: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
}

pub(crate) fn expand<'a>(lines: &'a [Vec<Token<'a>>]) -> Result<Vec<Token<'a>>> {
    let mut state = Preprocessor::default();
    for line in lines {
        match &line[..] {
            [Token { text: "#", .. }] => {}
            [Token { text: "#", .. }, directive, rest @ ..] => {
                state.flush()?;
                state.obey(*directive, rest)?;
            }
            tokens if state.is_active() => state.waiting.extend(tokens),
            _ => {}
        }
    }
    state.flush()?;
    match state.conditions.last() {
        Some(open) => Err(open.directive.error("this has no `#endif`")),
        None => Ok(state.output),
    }
}

impl<'a> Preprocessor<'a> {
    fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|open| open.holds && open.is_reached)
    }

    fn obey(&mut self, directive: Token<'a>, rest: &'a [Token<'a>]) -> Result<()> {
        let is_active = self.is_active();
        let unopened = || directive.error("this has no `#ifdef`");
        match (directive.text, rest) {
            ("ifdef" | "ifndef", [name]) => {
                let holds = self.macros.is_defined(name.text) == (directive.text == "ifdef");
                self.conditions.push(Condition { directive, holds, is_reached: is_active });
            }
            ("if", [value @ Token { text: "0" | "1", .. }]) => {
                let holds = value.text == "1";
                self.conditions.push(Condition { directive, holds, is_reached: is_active });
            }
            ("else", _) => {
                let open = self.conditions.last_mut().ok_or_else(unopened)?;
                open.holds = !open.holds;
            }
            ("endif", _) => {
                self.conditions.pop().ok_or_else(unopened)?;
            }
            (other, _) if !is_active && !other.contains("if") => {}
            ("pragma", _) | ("include", [Token { text: "<", .. }, ..]) => {}
            ("define", [name, rest @ ..]) if name.is_name() => self.macros.define(*name, rest)?,
            ("undef", [name]) => self.macros.undefine(name.text),
            (other, _) => {
                let name = quoted(&format!("#{other}"));
                return Err(directive.error(format!("this {name} is not read; run `cpp -P` first")));
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        for token in self.macros.replace(&std::mem::take(&mut self.waiting))? {
            let is_restrict = matches!(token.text, "__restrict" | "__restrict__");
            self.output.push(if is_restrict { Token { text: "restrict", ..token } } else { token });
        }
        Ok(())
    }
}
