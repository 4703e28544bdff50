//! C's tokens, with their lines and without comments.

use crate::error::{Error, Result};

/// The longest first.
const LONG_PUNCTUATORS: [&str; 21] = [
    "<<=", ">>=", "++", "--", "+=", "-=", "*=", "/=", "<=", ">=", "!=", "==", "<<", ">>", "&&",
    "||", "->", "%=", "&=", "|=", "^=",
];

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
    /// White space or a comment comes before it.
    pub is_spaced: bool,
}

impl Token<'_> {
    pub(crate) fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub(crate) fn is_character(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('\'')
    }

    pub(crate) fn error(&self, cause: impl Into<String>) -> Error {
        Error::at_line(self.line, cause)
    }
}

/// The user's text, made short and printable for a message.
pub(crate) fn quoted(text: &str) -> String {
    let shown =
        |c: char| if c.is_ascii_graphic() { c.into() } else { c.escape_debug().to_string() };
    format!("`{}`", text.chars().take(40).map(shown).collect::<String>())
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '.'
}

/// The bytes of the comment or the white space that `text` starts with, if it does.
fn blank_length(text: &str, line: usize) -> Result<Option<usize>> {
    Ok(if let Some(comment) = text.strip_prefix("/*") {
        let end =
            comment.find("*/").ok_or_else(|| Error::at_line(line, "this comment never ends"))?;
        Some(end + "/**/".len())
    } else if text.starts_with("//") {
        let mut ends = text.match_indices('\n').map(|(at, _)| at);
        Some(ends.find(|&at| !text[..at].ends_with('\\')).unwrap_or(text.len()))
    } else if text.starts_with("\\\n") {
        Some(2)
    } else {
        text.chars().next().filter(|first| first.is_whitespace()).map(char::len_utf8)
    })
}

/// The bytes of the token that `text` starts with, whose first letter is `first`.
fn token_length(first: char, text: &str) -> usize {
    if is_in_word(first) {
        text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
    } else if let Some(long) = LONG_PUNCTUATORS.iter().find(|&long| text.starts_with(long)) {
        long.len()
    } else {
        character_length(text).unwrap_or(first.len_utf8())
    }
}

/// The bytes of the `'a'` or `'\x41'` that `text` starts with, if it does.
fn character_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\'', b'\\', b' '..=b'~', rest @ ..] => {
            let digits = rest.iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
            (rest.get(digits) == Some(&b'\'')).then_some(digits + 4)
        }
        [b'\'', b' '..=b'~', b'\'', ..] => Some(3),
        _ => None,
    }
}

/// The tokens of each logical line: a backslash or a block comment carries one on.
pub(crate) fn split(mut text: &str) -> Result<Vec<Vec<Token<'_>>>> {
    let mut lines = Vec::new();
    let mut current = Vec::new();
    let mut line = 1;
    let mut is_spaced = true;
    while let Some(first) = text.chars().next() {
        let blank = blank_length(text, line)?;
        let (piece, rest) = text.split_at(blank.unwrap_or_else(|| token_length(first, text)));
        if blank.is_none() {
            current.push(Token { text: piece, line, is_spaced });
        } else if first == '\n' && !current.is_empty() {
            lines.push(std::mem::take(&mut current));
        }
        is_spaced = blank.is_some();
        line += piece.matches('\n').count();
        text = rest;
    }
    lines.push(current);
    Ok(lines)
}

/// Text with each token on its own line.
pub(crate) fn join(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut line = 1;
    for token in tokens {
        text.extend((line..token.line).map(|_| '\n').chain([' ']));
        text += token.text;
        line = token.line;
    }
    text
}
