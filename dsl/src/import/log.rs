//! What Yosys's log tells: the preprocessed source, the modules in use, warnings and the error.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::dropped::Findings;
use super::tokens::{self, Token};
use super::yosys::{Job, WRAPPER, copy_of};

const DUMP_START: &str = "-- Verilog code after preprocessor --\n";
const DUMP_END: &str = "-- END OF DUMP --\n";
const ELABORATED: &str = "Generating RTLIL representation for module `";

/// Parts of the warnings that are of no matter, or that we give better ourselves.
const IDLE_WARNINGS: [&str; 12] = [
    "Replacing memory",
    "Replacing floating point parameter",
    "converting real value",
    "Resizing cell port",
    "is assigned in a continuous assignment",
    "tri-state logic",
    "outside initial block is unsupported",
    "Encountered `",
    "Latch inferred",
    "Async reset value",
    "Complex async reset",
    "did not match any",
];

pub(super) struct Log {
    source: String,
    /// All but the source, so that nothing in that can pass for a message.
    messages: String,
}

/// A warning or an error.
struct Message<'a> {
    /// Empty, or with a line of 0, if Yosys does not know.
    place: &'a str,
    text: &'a str,
}

impl Log {
    pub(super) fn new(text: &[u8]) -> Self {
        let mut log = Self { source: String::new(), messages: String::new() };
        let mut is_source = false;
        for line in String::from_utf8_lossy(text).split_inclusive('\n') {
            match line {
                DUMP_START => is_source = true,
                DUMP_END => is_source = false,
                _ if is_source => log.source += line,
                _ => log.messages += line,
            }
        }
        log
    }

    pub(super) fn tokens(&self) -> Vec<Token<'_>> {
        tokens::split(&self.source)
    }

    /// With parameters, a module `m` goes by `$paramod\m\W=8` or `$paramod$hash\m`.
    pub(super) fn modules_in_use(&self) -> FxHashSet<&str> {
        let named = self.messages.lines().filter_map(|line| line.strip_prefix(ELABORATED));
        named.filter_map(|name| name.trim_end_matches("'.").split('\\').nth(1)).collect()
    }

    fn marked(&self, mark: &'static str) -> impl Iterator<Item = Message<'_>> {
        self.messages.lines().filter_map(move |line| {
            let (before, text) = line.split_once(mark)?;
            let place = if before.is_empty() { before } else { before.strip_suffix(": ")? };
            let has_line = place.ends_with(|c: char| c.is_ascii_digit());
            (place.is_empty() || has_line).then_some(Message { place, text })
        })
    }

    pub(super) fn error(&self) -> Option<&str> {
        // What the source itself prints may look like one, but the log then goes on to its end.
        let has_ended = self.messages.contains("\nEnd of script.");
        self.marked("ERROR: ").last().filter(|_| !has_ended).map(|error| error.text)
    }

    /// Greater for a run that got further.
    pub(super) fn progress(&self) -> impl Ord {
        let last = self.marked("ERROR: ").last();
        let line = last.and_then(|error| error.place.rsplit(':').next()?.parse::<usize>().ok());
        let passes = self.messages.matches(". Executing ").count();
        (self.error().is_none(), passes, line)
    }

    /// Adds its warnings and its error, from the run of `job`.
    pub(super) fn add_findings(&self, tokens: &[Token], job: &Job, findings: &mut Findings) {
        let in_use = self.modules_in_use();
        let mut used = tokens.to_vec();
        used.retain(|token| in_use.contains(&token.module));
        for warning in self.marked("Warning: ") {
            let Message { text, .. } = warning;
            if let Some(fault) = fault_behind(text) {
                findings.faults.push(Message { text: &fault, ..warning }.placed(&used));
            } else if !IDLE_WARNINGS.iter().any(|idle| text.contains(idle)) {
                findings.warnings.push(warning.placed(&used));
            }
        }
        if let Some(error) = self.marked("ERROR: ").last().filter(|_| self.error().is_some()) {
            let fault = error.past_a_source(job).or_else(|| fault_of_job(error.text, job, tokens));
            findings.faults.push(fault.unwrap_or_else(|| error.placed(&used)));
        }
    }
}

/// What is wrong, if Yosys goes on from this warning with other hardware than was written.
fn fault_behind(warning: &str) -> Option<String> {
    let name = quoted(warning).next().filter(|_| warning.ends_with("is implicitly declared."))?;
    if name.starts_with('$') {
        Some(format!("`{name}` cannot be imported"))
    } else {
        name.contains('.').then(|| format!("the hierarchical name `{name}` cannot be imported"))
    }
}

/// What is wrong, if `error` says that the module or a parameter that was asked for is not there.
fn fault_of_job(error: &str, job: &Job, tokens: &[Token]) -> Option<String> {
    let top = job.module;
    for (name, _) in job.parameters {
        let endings = [format!("a parameter named '{name}'."), format!("for defparam `{name}`!")];
        if endings.iter().any(|ending| error.ends_with(ending)) {
            return Some(format!("`{top}` has no parameter `{name}`"));
        }
    }
    if error.starts_with("Module name in defparam") && !job.parameters.is_empty() {
        return Some(format!("a `localparam` of `{top}` cannot be set"));
    }
    let modules = IndexSet::<&str>::from_iter(tokens.iter().map(|token| token.module));
    let modules = Vec::from_iter(modules.into_iter().filter(|name| !name.is_empty()));
    match modules[..] {
        _ if modules.contains(&top) || !error.contains(WRAPPER) => None,
        [] => Some(format!("there is no module `{top}` in the sources, nor any other")),
        _ => {
            Some(format!("there is no module `{top}`; the sources have `{}`", modules.join("`, `")))
        }
    }
}

/// The names that Yosys quotes, as in `` `\name' ``.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('`').skip(1).filter_map(|rest| Some(rest.split_once('\'')?.0));
    names.map(|name| name.trim_start_matches('\\'))
}

impl Message<'_> {
    /// With the end of a source, if Yosys has read past that and so names our copy of it.
    fn past_a_source(&self, job: &Job) -> Option<String> {
        let index = (0..job.sources.len()).find(|&index| self.place.contains(&copy_of(index)))?;
        let source = &job.sources[index];
        Some(format!("{}:{}: {}", source.name, source.last_line(), self.text))
    }

    /// With its place, or failing that the first place of the first name that it quotes.
    fn placed(&self, tokens: &[Token]) -> String {
        let text = self.text.replace("`\\", "`");
        if !self.place.is_empty() && !self.place.ends_with(":0") {
            return format!("{}: {text}", self.place);
        }
        let first_use = |name| tokens.iter().find(|token| token.name() == name);
        let task = self.text.split(['\\', '.']).find(|word| word.starts_with("$readmem"));
        match quoted(self.text).chain(task).find_map(first_use) {
            Some(token) => format!("{}: {text}", token.place()),
            None if self.place.is_empty() => text,
            None => format!("{}: {text}", self.place.trim_end_matches(":0")),
        }
    }
}
