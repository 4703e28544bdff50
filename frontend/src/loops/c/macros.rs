//! Replaces macros, with or without parameters.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tokens::Token;
use crate::error::Result;

/// Macros within macros, or within their arguments.
const MOST_NESTING: usize = 32;
/// In bytes, counting every macro's name and every token that it gives.
const MOST_TEXT: usize = 8 << 20;

struct Macro<'a> {
    /// The position of each, if its name takes parentheses.
    parameters: Option<FxHashMap<&'a str, usize>>,
    body: &'a [Token<'a>],
}

#[derive(Clone, Copy)]
struct Piece<'a> {
    token: Token<'a>,
    /// It named a macro within that macro, and so is never replaced.
    is_final: bool,
}

/// What is still to be read, the next last. None ends the innermost macro that is being replaced.
type Input<'a> = Vec<Option<Piece<'a>>>;

#[derive(Default)]
pub(crate) struct Macros<'a> {
    defined: FxHashMap<&'a str, Rc<Macro<'a>>>,
    expanding: Vec<&'a str>,
    open_arguments: usize,
    text: usize,
}

impl<'a> Macros<'a> {
    pub(crate) fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub(crate) fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// `rest` is what follows the name on its line.
    pub(crate) fn define(&mut self, name: Token<'a>, rest: &'a [Token<'a>]) -> Result<()> {
        let definition = match rest {
            [Token { text: "(", is_spaced: false, .. }, rest @ ..] => with_parameters(rest)
                .ok_or_else(|| name.error("a macro's parameters must be names, each given once"))?,
            body => Macro { parameters: None, body },
        };
        self.defined.insert(name.text, Rc::new(definition));
        Ok(())
    }

    pub(crate) fn replace(&mut self, tokens: &[Token<'a>]) -> Result<Vec<Token<'a>>> {
        let pieces = tokens.iter().map(|&token| Piece { token, is_final: false });
        Ok(self.expand(pieces.collect())?.into_iter().map(|piece| piece.token).collect())
    }

    fn expand(&mut self, pieces: Vec<Piece<'a>>) -> Result<Vec<Piece<'a>>> {
        pieces.iter().try_for_each(|piece| self.count(piece.token))?;
        let mut input = Input::from_iter(pieces.into_iter().rev().map(Some));
        let mut output = Vec::new();
        while let Some(piece) = self.next(&mut input) {
            let name = piece.token;
            let found = self.defined.get(name.text).filter(|_| !piece.is_final).cloned();
            match found {
                Some(found) if found.parameters.is_none() || self.opens(&mut input) => {
                    let replacement = self.replacement(name, &found, &mut input)?;
                    self.expanding.push(name.text);
                    input.push(None);
                    input.extend(replacement.into_iter().rev().map(Some));
                }
                _ => output.push(piece),
            }
        }
        Ok(output)
    }

    fn count(&mut self, token: Token) -> Result<()> {
        self.text += token.text.len();
        if self.text > MOST_TEXT || self.expanding.len() + self.open_arguments > MOST_NESTING {
            let cause = format!("macros give more than 8 MiB, or nest over {MOST_NESTING} deep");
            return Err(token.error(cause));
        }
        Ok(())
    }

    fn next(&mut self, input: &mut Input<'a>) -> Option<Piece<'a>> {
        loop {
            match input.pop()? {
                Some(piece) => {
                    let is_final = piece.is_final || self.expanding.contains(&piece.token.text);
                    return Some(Piece { is_final, ..piece });
                }
                None => self.expanding.pop(),
            };
        }
    }

    /// Takes a `(`, if that comes next.
    fn opens(&mut self, input: &mut Input<'a>) -> bool {
        let Some(piece) = self.next(input) else { return false };
        if piece.token.text != "(" {
            input.push(Some(piece));
        }
        piece.token.text == "("
    }

    /// A macro's body with its arguments in place, all on the line of its name.
    fn replacement(
        &mut self,
        name: Token<'a>,
        found: &Macro<'a>,
        input: &mut Input<'a>,
    ) -> Result<Vec<Piece<'a>>> {
        let arguments = match &found.parameters {
            Some(parameters) => self.arguments(name, parameters.len(), input)?,
            None => Vec::new(),
        };
        let mut replacement = Vec::new();
        for &token in found.body {
            let itself = [Piece { token, is_final: false }];
            let position = found.parameters.as_ref().and_then(|all| all.get(token.text));
            if position.is_some() {
                self.count(Token { line: name.line, ..token })?;
            }
            for &piece in position.map_or(&itself[..], |&position| &arguments[position]) {
                let token = Token { line: name.line, ..piece.token };
                self.count(token)?;
                replacement.push(Piece { token, ..piece });
            }
        }
        Ok(replacement)
    }

    /// Reads up to the closing `)`, and replaces the macros in each argument.
    fn arguments(
        &mut self,
        name: Token,
        wanted: usize,
        input: &mut Input<'a>,
    ) -> Result<Vec<Vec<Piece<'a>>>> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        loop {
            let piece =
                self.next(input).ok_or_else(|| name.error("this macro's `)` is missing"))?;
            match (piece.token.text, depth) {
                (")", 0) => break,
                (",", 0) => arguments.push(std::mem::take(&mut current)),
                (text, _) => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push(piece);
                }
            }
        }
        if wanted > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != wanted {
            let cause =
                format!("`{}` takes {wanted} arguments, not {}", name.text, arguments.len());
            return Err(name.error(cause));
        }
        self.open_arguments += 1;
        let expanded = arguments.into_iter().map(|argument| self.expand(argument)).collect();
        self.open_arguments -= 1;
        expanded
    }
}

/// The macro whose definition goes on with `rest` after its `(`.
fn with_parameters<'a>(rest: &'a [Token<'a>]) -> Option<Macro<'a>> {
    let end = rest.iter().position(|token| token.text == ")")?;
    let mut parameters = FxHashMap::default();
    for parameter in rest[..end].split(|token| token.text == ",").filter(|_| end > 0) {
        let [name] = parameter else { return None };
        if !name.is_name() || parameters.insert(name.text, parameters.len()).is_some() {
            return None;
        }
    }
    Some(Macro { parameters: Some(parameters), body: &rest[end + 1..] })
}
