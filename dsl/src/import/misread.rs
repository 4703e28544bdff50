//! Finds Verilog that means one thing to synthesis, and so to Yosys, and another to a simulator.
//!
//! These go by words alone, with no scopes, and so are only warnings.

use rustc_hash::FxHashSet;

use super::tokens::Token;

/// A warning for each. `tokens` has the comments, since a pragma may be one.
pub(super) fn warnings(tokens: &[Token]) -> Vec<String> {
    let mut warnings = Vec::from_iter(first_open_full_case(tokens).map(|token| {
        let cause = "where no arm of a full or `unique` case matches, all that it assigns is zero";
        format!("{}: {cause}; give it a `default`", token.place())
    }));
    let code = Vec::from_iter(tokens.iter().copied().filter(|token| !token.is_comment()));
    for module in code.chunk_by(|a, b| a.module == b.module) {
        let signals = signals_of(module);
        let mut rest = module;
        while let Some(first) = rest.first() {
            let item = &rest[..item_length(rest)];
            let mut warn = |name: Option<&str>, cause: &str| {
                warnings.extend(name.map(|name| format!("{}: `{name}` {cause}", first.place())));
            };
            match Vec::from_iter(item.iter().take(3).map(|token| token.text))[..] {
                ["always", "@", "("] => {
                    let cause = "is not in this block's list of events, and is taken to be";
                    warn(unlisted(item, &signals), cause);
                }
                ["initial" | "reg" | "logic", ..] => {
                    let values = item.split(|token| token.text == ";").flat_map(after_equals);
                    let cause = "gives an initial value, and is taken to drive it for good";
                    warn(first_read(values, item, &signals), cause);
                }
                _ => {}
            }
            rest = &rest[item.len()..];
        }
    }
    warnings
}

/// The first `case` that is said to cover every value, and has no `default`.
fn first_open_full_case<'a>(tokens: &[Token<'a>]) -> Option<Token<'a>> {
    let mut open: Vec<Option<Token>> = Vec::new();
    let mut is_next_full = false;
    for &token in tokens {
        match token.text {
            "unique" | "priority" | "full_case" => is_next_full = true,
            "case" | "casez" | "casex" => {
                open.push(std::mem::take(&mut is_next_full).then_some(token))
            }
            "if" => is_next_full = false,
            "endcase" => match open.pop().flatten() {
                None => {}
                found => return found,
            },
            "default" => open.last_mut().into_iter().for_each(|case| *case = None),
            text if token.is_comment() && text.contains(" full_case") => {
                open.last_mut().into_iter().for_each(|case| *case = Some(token));
            }
            _ => {}
        }
    }
    None
}

/// The names that a module declares as inputs, wires and variables.
fn signals_of<'a>(module: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut signals = FxHashSet::default();
    let mut constants = FxHashSet::default();
    let mut declaring = None;
    for (index, token) in module.iter().enumerate() {
        let next = module.get(index + 1).map_or("", |next| next.text);
        match token.text {
            "parameter" | "localparam" | "function" | "genvar" => declaring = Some(&mut constants),
            "input" | "output" | "inout" => declaring = Some(&mut signals),
            "wire" | "reg" | "logic" if declaring.is_none() => declaring = Some(&mut signals),
            ";" | "=" => declaring = None,
            name if token.is_name() && matches!(next, "," | ";" | "=" | ")") => {
                declaring.iter_mut().for_each(|names| _ = names.insert(name));
            }
            _ => {}
        }
    }
    &signals - &constants
}

/// The tokens in the statement, declaration or function that `tokens` starts with.
fn item_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "begin" | "case" | "casez" | "casex" | "function" | "task" => depth += 1,
            ")" | "end" | "endcase" | "endfunction" | "endtask" => depth -= 1,
            _ => {}
        }
        let goes_on = tokens.get(index + 1).is_some_and(|next| next.text == "else");
        if depth <= 0
            && !goes_on
            && (token.text == ";" || token.text.starts_with("end") && !token.is_name())
        {
            return index + 1;
        }
    }
    tokens.len()
}

/// What is assigned in a simple statement.
fn after_equals<'a, 'b>(statement: &'a [Token<'b>]) -> &'a [Token<'b>] {
    let is_check = statement.iter().any(|it| matches!(it.text, "assert" | "assume" | "cover"));
    let equals = statement.iter().position(|token| token.text == "=").filter(|_| !is_check);
    equals.map_or(&[], |at| &statement[at..])
}

/// A signal that an `always @(...)` with no edge reads, and does not wait for.
fn unlisted<'a>(block: &[Token<'a>], signals: &FxHashSet<&str>) -> Option<&'a str> {
    let (list, body) = block.split_at(block.iter().position(|token| token.text == ")")?);
    let is_listed = |text: &str| list.iter().any(|token| token.text == text);
    if ["*", "posedge", "negedge"].into_iter().any(is_listed) {
        return None;
    }
    first_read(body.iter().filter(|token| !is_listed(token.text)), block, signals)
}

/// The first of `tokens` that is one of `signals`, and that `item` does not assign.
fn first_read<'a: 'b, 'b>(
    mut tokens: impl Iterator<Item = &'b Token<'a>>,
    item: &[Token],
    signals: &FxHashSet<&str>,
) -> Option<&'a str> {
    let assigned = assigned_in(item);
    let is_read = |token: &&Token| signals.contains(token.text) && !assigned.contains(token.text);
    tokens.find(is_read).map(|token| token.text)
}

/// The names before an `=` or a `<=`, outside brackets. Some may only be compared.
fn assigned_in<'a>(item: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut assigned = FxHashSet::default();
    let mut names = Vec::new();
    let mut brackets = 0;
    for (index, token) in item.iter().enumerate() {
        let is_comparison = || item.get(index + 1).is_some_and(|next| next.text == "=");
        match token.text {
            "[" => brackets += 1,
            "]" => brackets -= 1,
            _ if brackets > 0 => {}
            "=" if !is_comparison() => assigned.extend(names.drain(..)),
            "{" | "}" | "," | "<" | "." => {}
            name if token.is_name() => names.push(name),
            _ => names.clear(),
        }
    }
    assigned
}
