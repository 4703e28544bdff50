//! Has Yosys turn Verilog into one flat module of word-level cells.
//!
//! A script has no way to quote, so none of the user's text is in it: names, macros and parameters
//! go in as Verilog, and each source as a copy that says where it came from.

use std::path::{Path, PathBuf};

use gatesmith_tools::{FileError, Scratch, ToolError, YOSYS, read, run, write_whole};

use super::log::Log;
use super::{Result, VerilogError, dropped, json, refuse_any};
use crate::Parameter;
use crate::verilog::parameter;
use crate::verilog::words::{is_identifier, is_printable_name};

/// Its one instance is the user's module, with the parameters.
pub(super) const WRAPPER: &str = "gatesmith_wrapper";

/// No `opt` pass may run that gives an `x` whatever value suits it, since versions differ in that.
/// Without `parallel_case`, the first arm that matches wins, as in a simulator. Yosys 0.23's `proc`
/// can leave an empty process.
const PASSES: [&str; 9] = [
    "attrmap -remove parallel_case",
    "setattr -unset keep_hierarchy",
    "setattr -mod -unset keep_hierarchy",
    "setattr -unset src * %C",
    "setattr -set keep_hierarchy 1 -set keep 1 gatesmith_wrapper/t:*",
    "proc -noopt",
    "proc_clean",
    "flatten",
    "delete t:$print t:$scopeinfo",
];

#[derive(Debug, Clone)]
pub(super) struct Source {
    pub name: String,
    text: String,
}

impl Source {
    pub(super) fn new(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        // To Yosys a CR ends no line, and so no comment.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        Self { name: name.to_owned(), text }
    }

    pub(super) fn last_line(&self) -> usize {
        self.text.lines().count()
    }

    fn is_system_verilog(&self) -> bool {
        let name = self.name.to_lowercase();
        name.ends_with(".sv") || name.ends_with(".svh")
    }
}

/// Whose view of the sources is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// `SYNTHESIS` is defined.
    Synthesis,
    /// `FORMAL` is defined, and `$anyconst` and the like are known.
    Formal,
    /// Neither is, and nothing may be hidden by `translate_off`.
    Simulation,
}

pub(super) struct Job<'a> {
    pub module: &'a str,
    pub sources: &'a [Source],
    pub macros: &'a [(String, String)],
    pub include_folders: &'a [PathBuf],
    pub parameters: &'a [(String, Parameter)],
    pub dialect: Dialect,
}

/// What Yosys made of a module.
pub(super) struct Read {
    pub module: json::Module,
    pub warnings: Vec<String>,
}

impl Job<'_> {
    pub(super) fn run(&self) -> Result<Read> {
        refuse_any(self.unwritable_text())?;
        let scratch = Scratch::new()?;
        let folder = scratch.path();
        let mut log = self.attempt(folder, false)?;
        // Many a `.v` file is SystemVerilog, and many another uses its keywords as names.
        if log.error().is_some() && !self.sources.iter().all(Source::is_system_verilog) {
            let second = self.attempt(folder, true)?;
            log = if second.progress() > log.progress() { second } else { log };
        }
        let tokens = log.tokens();
        let mut findings = dropped::find(&tokens, &log.modules_in_use(), self.dialect);
        log.add_findings(&tokens, self, &mut findings);
        refuse_any(findings.faults)?;
        let mut design = parse(&read(&folder.join("cells.json"))?)?;
        let instance = take(&mut design, WRAPPER)?.cells.into_values().next();
        let mut module = take(&mut design, instance.as_ref().map_or(self.module, |it| &it.kind))?;
        module.tidy();
        Ok(Read { module, warnings: findings.warnings })
    }

    /// What would mean something else in the Verilog that carries it.
    fn unwritable_text(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let parameter_names = self.parameters.iter().map(|(name, _)| name.as_str());
        for name in parameter_names.chain([self.module]).filter(|name| !is_printable_name(name)) {
            faults.push(format!("{name:?} cannot be written as a Verilog name"));
        }
        for (name, value) in self.parameters {
            faults.extend(value.fault().map(|fault| format!("the parameter `{name}` {fault}")));
        }
        for (name, text) in self.macros {
            if !is_identifier(name) {
                faults.push(format!("{name:?} is not the name of a macro"));
            } else if text.contains(char::is_control) || text.ends_with('\\') {
                faults.push(format!("the text of the macro `{name}` must be one line"));
            }
        }
        for Source { name, text } in self.sources {
            if name.contains(|c: char| c.is_control() || c == '"') {
                faults.push(format!("Yosys cannot take the file name {name:?}"));
            } else if let Some(line) = text.lines().position(|line| line.contains('\0')) {
                faults.push(format!("{name}:{}: a NUL byte is no part of a text", line + 1));
            }
        }
        if self.sources.is_empty() {
            faults.push(format!("`{}` has no source", self.module));
        }
        faults
    }

    /// Runs Yosys in the present folder, from which `$readmemh` finds its files.
    fn attempt(&self, folder: &Path, is_all_system_verilog: bool) -> Result<Log> {
        let script = folder.join("import.ys");
        let log = folder.join("import.log");
        write_whole(&script, self.script(folder, is_all_system_verilog)?)?;
        let outcome =
            run(YOSYS.command()?.args(["-q", "-q", "-l"]).arg(&log).arg("-s").arg(script));
        match (outcome, read(&log).map(|text| Log::new(&text))) {
            (Err(_), Ok(log)) if log.error().is_some() => Ok(log),
            (Err(ToolError::Failed(_, status, _)), _) if status.code().is_none() => {
                let cause = "as it does on a recursive instance with no end";
                let module = self.module;
                Err(VerilogError::Refused(format!("Yosys died on `{module}` ({status}), {cause}")))
            }
            (Err(failure), _) => Err(failure.into()),
            (Ok(_), log) => Ok(log?),
        }
    }

    /// Writes what the script reads into `folder`, and returns the script.
    fn script(&self, folder: &Path, is_all_system_verilog: bool) -> Result<String> {
        let put = |name: &str, text: String| -> Result<String> {
            write_whole(&folder.join(name), text)?;
            Ok(format!("\"{}\"", folder.join(name).display()))
        };
        let mut options = String::from(match self.dialect {
            Dialect::Synthesis => "-defer -noblackbox",
            Dialect::Formal => "-defer -noblackbox -formal",
            Dialect::Simulation => "-defer -noblackbox -nosynthesis",
        });
        for (index, included) in self.include_folders.iter().enumerate() {
            options += &format!(" -I{}", one_word_for(included, folder, index)?);
        }
        let wrapper = put(&format!("{WRAPPER}.v"), self.wrapper())?;
        let mut script = format!("read_verilog {options} {wrapper}\n");
        for (index, source) in self.sources.iter().enumerate() {
            let Source { name, text } = source;
            let copy = format!("`file_push \"{name}\"\n{text}\n`file_pop\n");
            let copy = put(&copy_of(index), copy)?;
            let mode = if is_all_system_verilog || source.is_system_verilog() { "-sv" } else { "" };
            script += &format!("read_verilog {options} -ppdump {mode} {copy}\n");
        }
        let cells = folder.join("cells.json");
        // Yosys checks the whole design after each line, so these share one.
        script += &format!("hierarchy -check -top {WRAPPER}; {}; ", PASSES.join("; "));
        Ok(script + &format!("write_json \"{}\"\n", cells.display()))
    }

    fn wrapper(&self) -> String {
        let definition = |(name, text): &(String, String)| format!("`define {name} {text}\n");
        let macros: String = self.macros.iter().map(definition).collect();
        let binding = |(name, value): &(String, _)| format!(".\\{name} ({})", parameter(value));
        let bindings = Vec::from_iter(self.parameters.iter().map(binding)).join(", ");
        let bindings = if bindings.is_empty() { bindings } else { format!("#({bindings})") };
        format!("{macros}module {WRAPPER};\n\\{} {bindings} top ();\nendmodule\n", self.module)
    }
}

/// The name of the copy of a source.
pub(super) fn copy_of(index: usize) -> String {
    format!("gatesmith_source{index}.v")
}

pub(super) fn parse(text: &[u8]) -> Result<json::Design> {
    let unreadable = |error| VerilogError::Refused(format!("Yosys's JSON is unreadable: {error}"));
    serde_json::from_slice(text).map_err(unreadable)
}

pub(super) fn take(design: &mut json::Design, name: &str) -> Result<json::Module> {
    let missing = || VerilogError::Refused(format!("Yosys made nothing of `{name}`"));
    design.modules.remove(name).ok_or_else(missing)
}

/// A path to `included` that a script takes as one word: its own, or else a link in `scratch`.
fn one_word_for(included: &Path, scratch: &Path, index: usize) -> Result<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "/\\:._-+".contains(c);
    let as_word = |path: &Path| path.to_str().filter(|it| it.chars().all(is_plain)).map(Into::into);
    let target = included.canonicalize().map_err(FileError::at(included))?;
    if let Some(word) = as_word(included) {
        return Ok(word);
    }
    let link = scratch.join(format!("include{index}"));
    #[cfg(unix)]
    if !link.exists() {
        std::os::unix::fs::symlink(&target, &link).map_err(FileError::at(&link))?;
    }
    as_word(&link).filter(|_| link.exists()).ok_or_else(|| {
        VerilogError::Refused(format!("Yosys cannot look for included files in {target:?}"))
    })
}
