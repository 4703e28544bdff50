//! The words and signs of preprocessed Verilog, each with its file, line and module.

use crate::verilog::words::is_keyword;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// A name, a number, a string, a comment, or one other character.
    pub text: &'a str,
    file: &'a str,
    line: usize,
    /// Empty outside any.
    pub module: &'a str,
}

impl Token<'_> {
    pub(super) fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("/*")
    }

    pub(super) fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '\\')
            && !is_keyword(self.text)
    }

    /// Its text, without the backslash of an escaped name.
    pub(super) fn name(&self) -> &str {
        self.text.trim_start_matches('\\')
    }
}

/// Splits what Yosys's preprocessor gives, in which no comment or string goes past its line.
pub(super) fn split(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut here = Token { text: "", file: "", line: 1, module: "" };
    let mut including = Vec::new();
    let mut awaits_name = false;
    for mut rest in text.lines() {
        loop {
            rest = rest.trim_start();
            if let Some(file) = rest.strip_prefix("`file_push ") {
                including.push(here);
                here = Token { file: file.trim_matches('"'), line: 1, ..here };
                break;
            }
            if rest.starts_with("`file_pop") {
                here = Token { module: here.module, ..including.pop().unwrap_or(here) };
                break;
            }
            if rest.is_empty() {
                here.line += 1;
                break;
            }
            (here.text, rest) = rest.split_at(first_length(rest));
            match here.text {
                "module" | "macromodule" | "interface" if here.module.is_empty() => {
                    awaits_name = true;
                }
                "endmodule" | "endinterface" => here.module = "",
                name if awaits_name && !here.is_comment() => {
                    here.module = name.trim_start_matches('\\');
                    awaits_name = false;
                }
                _ => {}
            }
            tokens.push(here);
        }
    }
    tokens
}

/// The bytes in the token that `text` starts with.
fn first_length(text: &str) -> usize {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '$';
    let first = text.chars().next().unwrap_or_default();
    let end = match first {
        '/' if text.starts_with("/*") => text[2..].find("*/").map(|end| end + 4),
        '"' => string_length(text),
        '\\' => text.find(char::is_whitespace),
        _ if is_in_word(first) => text.find(|c| !is_in_word(c)),
        _ => Some(first.len_utf8()),
    };
    end.unwrap_or(text.len())
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'"' => return Some(index + 1),
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    None
}
