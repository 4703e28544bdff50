//! Finds in the source what Yosys would pass over, or take for something else.

use rustc_hash::FxHashSet;

use super::misread;
use super::tokens::Token;
use super::yosys::Dialect;

/// Each has its place in front.
#[derive(Default)]
pub(super) struct Findings {
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
}

/// Looks through the modules `in_use`, and whatever is outside any.
pub(super) fn find(tokens: &[Token], in_use: &FxHashSet<&str>, dialect: Dialect) -> Findings {
    let mut findings = Findings::default();
    let mut code = Vec::new();
    let mut is_hidden = false;
    for token in tokens {
        let is_in_use = token.module.is_empty() || in_use.contains(&token.module);
        if is_pragma(token, "translate_off") {
            is_hidden = true;
            if is_in_use {
                findings.add_hidden_code(token, dialect);
            }
        } else if is_pragma(token, "translate_on") {
            is_hidden = false;
        } else if is_in_use && !is_hidden {
            code.push(*token);
        }
    }
    findings.warnings.extend(misread::warnings(&code));
    code.retain(|token| !token.is_comment());
    findings.add_statements(&code);
    findings
}

fn is_pragma(token: &Token, pragma: &str) -> bool {
    let mut words = token.text.trim_matches(['/', '*']).split_whitespace();
    token.is_comment()
        && matches!(words.next(), Some("synthesis" | "synopsys"))
        && words.eq([pragma])
}

impl Findings {
    fn add_hidden_code(&mut self, pragma: &Token, dialect: Dialect) {
        let place = pragma.place();
        if dialect == Dialect::Simulation {
            self.faults.push(format!("{place}: Yosys cannot read what `translate_off` hides"));
        } else {
            self.warnings.push(format!("{place}: what `translate_off` hides is left out"));
        }
    }

    fn add_statements(&mut self, code: &[Token]) {
        let mut is_in_always = false;
        for (index, token) in code.iter().enumerate() {
            let text = token.text;
            match text {
                "always" | "always_ff" | "always_comb" | "always_latch" => is_in_always = true,
                "initial" | "task" | "function" | "module" => is_in_always = false,
                _ => {}
            }
            let fault = match text {
                "#" if is_delay(&code[..index]) => "a delay".to_owned(),
                "specify" => "a `specify` block, which gives delays,".to_owned(),
                "tran" => "a `tran` switch".to_owned(),
                "bind" if code.get(index + 1).is_some_and(Token::is_name) => "`bind`".to_owned(),
                "$readmemh" | "$readmemb" if is_in_always => format!("`{text}` outside `initial`"),
                _ if is_in_always && PRINTS.iter().any(|task| text.starts_with(task)) => {
                    self.warnings.push(format!("{}: `{text}` prints nothing", token.place()));
                    continue;
                }
                _ => continue,
            };
            self.faults.push(format!("{}: {fault} cannot be imported", token.place()));
        }
    }
}

const PRINTS: [&str; 4] = ["$display", "$write", "$strobe", "$monitor"];

/// Whether a `#` after `before` is a delay. Parameters have one too, after the name of a module.
fn is_delay(before: &[Token]) -> bool {
    let back = |count: usize| before.len().checked_sub(count).map_or("", |at| before[at].text);
    let is_label = back(2) == ":" && matches!(back(3), "begin" | "end");
    let is_event = back(2) == "@";
    // As in `module m import p::*; #(parameter W = 1)`.
    let follows_import = back(1) == ";" && back(3) == ":" && back(4) == ":";
    let follows_module = before.last().is_some_and(Token::is_name) && !is_label && !is_event;
    !follows_module && !follows_import
}
