//! What a waveform shows of a design's pins, and under which names.

use std::ops::Range;

use gatesmith_dsl::internal::legalize;

use crate::interface::{Interface, PinKind};

/// Variables are numbered in the order of their declarations.
pub(super) enum Declaration {
    Enter(String),
    Leave,
    Variable(Variable),
}

pub(super) struct Variable {
    pub name: String,
    pub width: u32,
    /// With these, it shows an enum's value as a variant's name.
    pub variants: Option<Vec<String>>,
}

/// A pin, and the variables that take its value.
pub(super) struct Shown {
    pub pin: usize,
    pub variables: Range<usize>,
}

pub(super) struct Variables {
    pub declarations: Vec<Declaration>,
    pub signals: Vec<Shown>,
    /// The variable of each clock.
    pub clocks: Vec<usize>,
}

impl Variables {
    pub(super) fn of(interface: &Interface) -> Self {
        let mut declarations = vec![Declaration::Enter(interface.top.clone())];
        let mut signals = Vec::new();
        let mut clocks = Vec::new();
        let mut open: Vec<&str> = Vec::new();
        let mut count = 0;
        for (pin, about) in interface.pins.iter().enumerate().filter(|(_, pin)| pin.is_shown()) {
            let mut scope: Vec<&str> = about.name.split('.').collect();
            scope.pop();
            while !scope.starts_with(&open) {
                open.pop();
                declarations.push(Declaration::Leave);
            }
            let entered = scope[open.len()..].iter();
            declarations.extend(entered.map(|inner| Declaration::Enter(legalize(inner))));
            open = scope;

            let own = variables_of(pin, interface);
            let variables = count..count + own.len();
            count = variables.end;
            declarations.extend(own.into_iter().map(Declaration::Variable));
            if about.is_clock() {
                clocks.push(variables.start);
            } else if !variables.is_empty() {
                signals.push(Shown { pin, variables });
            }
        }
        declarations.extend((0..=open.len()).map(|_| Declaration::Leave));
        Self { declarations, signals, clocks }
    }
}

fn variables_of(pin: usize, interface: &Interface) -> Vec<Variable> {
    let about = &interface.pins[pin];
    let name = last_name(&about.name);
    // Below the top a clock would only ever be sampled low.
    if about.kind == PinKind::Net && (name == "clk" || name.ends_with("_clk")) {
        return Vec::new();
    }
    let mut variables = vec![Variable { name, width: about.width, variants: None }];
    if let Some(variants) = interface.enums.get(&pin) {
        let name = name_for_variants(&about.name, interface);
        variables.push(Variable { name, width: about.width, variants: Some(variants.clone()) });
    }
    variables
}

fn last_name(path: &str) -> String {
    legalize(path.rsplit('.').next().unwrap_or_default())
}

/// What the string beside the enum at `path` is called. Nothing else in its scope has that name.
fn name_for_variants(path: &str, interface: &Interface) -> String {
    let mut path = format!("{path}_name");
    while interface.pins.iter().any(|pin| pin.name == path) {
        path.push('_');
    }
    last_name(&path)
}

impl Variable {
    /// The bits of `value`, the highest first. An empty one has none that is known.
    pub(super) fn bits(&self, value: &[u64]) -> impl Iterator<Item = Option<bool>> {
        let bit = |at: usize| value.get(at / 64).map(|word| word >> (at % 64) & 1 == 1);
        (0..self.width as usize).rev().map(bit)
    }

    /// A variant's name as one word, if it shows those.
    pub(super) fn text(&self, value: &[u64]) -> Option<String> {
        let variants = self.variants.as_ref()?;
        let Some(&code) = value.first() else { return Some("x".to_owned()) };
        Some(match variants.get(code as usize) {
            Some(name) => name.replace(char::is_whitespace, "_"),
            None => format!("invalid({code})"),
        })
    }
}
