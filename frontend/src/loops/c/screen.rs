//! Refuses, ahead of the parser, what is outside the subset and what would swamp it: it recurses,
//! copies what calls and subscripts hold, and backtracks exponentially over nested declarators.

use rustc_hash::FxHashSet;

use super::tokens::{Token, quoted};
use super::types::STANDARD_TYPES;
use crate::error::Result;

const MOST_NESTING: usize = 64;
/// Subscripts and calls within each other.
const MOST_CALL_NESTING: usize = 32;
/// Casts and lists of parameters within each other.
const MOST_TYPE_NESTING: usize = 3;
/// Each `else if` is within the `if` before it.
const MOST_CONTROL_NESTING: usize = 256;
const MOST_TOKENS_A_STATEMENT: usize = 8192;
const PUNCTUATORS: &str = "+ - * / % & | ^ ~ ! << >> = ( ) [ ] { } ; , ? : < > <= >= == != && || \
    ++ -- += -= *= /= %= &= |= ^= <<= >>=";
const FLOATING_TYPES: &str = "float double _Complex";
const OTHER_TYPES: &str = "_Atomic struct union enum";
const OTHER_CONTROL: &str = "while do switch case default goto break";
const OTHER_KEYWORDS: &str =
    "sizeof _Alignas _Alignof _Generic _Static_assert _Thread_local _Noreturn";
const SPECIFIERS: &str = "int void signed unsigned char short long _Bool const volatile restrict \
    static extern inline register auto typedef";

fn is_among(words: &str, token: &Token) -> bool {
    words.contains(token.text) && words.split(' ').any(|word| word == token.text)
}

fn refusal(token: &Token) -> Option<&'static str> {
    if token.text.starts_with(|c: char| c.is_ascii_digit()) || token.is_character() {
        None
    } else if !token.text.starts_with(|c: char| c.is_ascii_graphic()) {
        Some("outside comments, write printable ASCII")
    } else if token.text == "#" {
        Some("a macro cannot quote or join tokens; run `cpp -P` first")
    } else if !token.is_name() {
        (!is_among(PUNCTUATORS, token)).then_some("the only values are integers and their arrays")
    } else if is_among(FLOATING_TYPES, token) {
        Some("there is no floating point")
    } else if is_among(OTHER_TYPES, token) {
        Some("the only types are integers and their arrays")
    } else if is_among(OTHER_CONTROL, token) {
        Some("the only control is a counted `for`, `if` and `continue`")
    } else {
        is_among(OTHER_KEYWORDS, token).then_some("write the loops in plain C")
    }
}

/// What a `(` or a `[` opens.
#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    Plain,
    /// That of an `if` or a `for`.
    Header,
    Arguments,
    Parameters,
    Cast,
    Subscript,
}

#[derive(Default)]
struct Screen<'a> {
    brackets: Vec<Bracket>,
    /// For each open brace, the `controls` outside it.
    braces: Vec<usize>,
    /// The `if`s and `for`s that may still be open.
    controls: usize,
    /// Each `?` that has no `:` yet.
    questions: usize,
    /// The tokens of the statement so far.
    length: usize,
    previous: Option<Token<'a>>,
    /// What the previous token closed.
    closed: Option<Bracket>,
    /// Every name that a `typedef` has mentioned.
    type_names: FxHashSet<&'a str>,
    is_in_typedef: bool,
}

pub(crate) fn check(tokens: &[Token]) -> Result<()> {
    let type_names = STANDARD_TYPES.iter().map(|&(name, _)| name).collect();
    let mut screen = Screen { type_names, ..Screen::default() };
    for (index, token) in tokens.iter().enumerate() {
        if let Some(reason) = refusal(token) {
            return Err(token.error(format!("{} is not supported: {reason}", quoted(token.text))));
        }
        screen.pass(*token, tokens.get(index + 1)).map_err(|cause| token.error(cause))?;
        screen.check_limits().map_err(|cause| token.error(cause))?;
    }
    Ok(())
}

impl<'a> Screen<'a> {
    fn pass(&mut self, token: Token<'a>, next: Option<&Token>) -> Result<(), &'static str> {
        let mut closed = None;
        match token.text {
            "(" => self.brackets.push(self.parenthesis(next)),
            "[" => self.brackets.push(Bracket::Subscript),
            ")" | "]" => closed = self.brackets.pop(),
            "{" if !self.brackets.is_empty() => return Err("a `)` or a `]` is missing"),
            "{" if self.closed == Some(Bracket::Cast) => {
                return Err("compound values are not supported");
            }
            "{" => self.braces.push(self.controls),
            "}" => self.controls = self.braces.pop().unwrap_or(0),
            "if" | "for" => self.controls += 1,
            "?" => self.questions += 1,
            ":" => {
                self.questions = self.questions.checked_sub(1).ok_or("labels are not supported")?
            }
            "typedef" => self.is_in_typedef = true,
            ";" => self.is_in_typedef = false,
            name if self.is_in_typedef && token.is_name() => {
                self.type_names.insert(name);
            }
            _ => {}
        }
        let ends_statement = matches!(token.text, ";" | "}") && self.brackets.is_empty();
        if ends_statement && next.is_none_or(|next| next.text != "else") {
            self.controls = self.braces.last().copied().unwrap_or(0);
        }
        let is_flat = ends_statement || token.text == "," && self.is_in_list();
        self.length = if is_flat { 0 } else { self.length + 1 };
        self.previous = Some(token);
        self.closed = closed;
        Ok(())
    }

    /// What a `(` here opens.
    fn parenthesis(&self, next: Option<&Token>) -> Bracket {
        let follows_callee = match self.previous.map_or("", |previous| previous.text) {
            "if" | "for" => return Bracket::Header,
            "return" | "else" => false,
            ")" => !matches!(self.closed, Some(Bracket::Header | Bracket::Cast)),
            "]" | "++" | "--" => true,
            word => word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '\''),
        };
        let is_type =
            |word: &Token| is_among(SPECIFIERS, word) || self.type_names.contains(word.text);
        match (follows_callee, next.is_some_and(is_type)) {
            (true, true) => Bracket::Parameters,
            (true, false) => Bracket::Arguments,
            (false, true) => Bracket::Cast,
            (false, false) => Bracket::Plain,
        }
    }

    /// A list of parameters, names or values is as flat as a list of statements.
    fn is_in_list(&self) -> bool {
        let is_in_parameters = self.braces.is_empty() && self.brackets == [Bracket::Parameters];
        self.questions == 0 && (self.brackets.is_empty() || is_in_parameters)
    }

    fn check_limits(&self) -> Result<(), String> {
        let open = |kinds: &[Bracket]| self.brackets.iter().filter(|it| kinds.contains(it)).count();
        let parentheses = self.brackets.len() - open(&[Bracket::Subscript]);
        if parentheses + self.braces.len() > MOST_NESTING {
            Err(format!("brackets nest more than {MOST_NESTING} deep"))
        } else if open(&[Bracket::Subscript, Bracket::Arguments]) > MOST_CALL_NESTING {
            Err(format!("subscripts and calls nest more than {MOST_CALL_NESTING} deep"))
        } else if open(&[Bracket::Cast, Bracket::Parameters]) > MOST_TYPE_NESTING {
            Err(format!("types nest more than {MOST_TYPE_NESTING} deep"))
        } else if self.controls > MOST_CONTROL_NESTING {
            Err(format!("`if`, `else if` and `for` nest more than {MOST_CONTROL_NESTING} deep"))
        } else if self.length > MOST_TOKENS_A_STATEMENT {
            Err(format!("a statement has more than {MOST_TOKENS_A_STATEMENT} tokens"))
        } else {
            Ok(())
        }
    }
}
