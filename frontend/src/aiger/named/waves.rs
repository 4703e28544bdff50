//! A stimulus as a VCD file, which is sampled once in each cycle.

use std::io::{self, BufRead, Read};

use rustc_hash::FxHashMap;
use vcd::{Command, IdCode, Parser, Value};

use super::rows::Rows;
use super::variables::{Bit, Source, Variable, sources};
use super::{Inputs, StimulusReader};
use crate::aiger::Trit;
use crate::aiger::text::quote;
use crate::error::{Error, Result};

/// The waveforms that gatesmith writes of a circuit have this scope and period, and no clock.
const OWN_SCOPE: &str = "aig.inputs";
const OWN_PERIOD: u64 = 10;
/// Deeper scopes are refused, since each variable keeps its path.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Sampling {
    Clock(IdCode),
    Period(u64),
}

fn sampling(
    reader: &StimulusReader,
    inputs: &Inputs,
    variables: &[Variable],
    source: &Source,
) -> Result<Sampling, String> {
    const HINT: &str = "say what a cycle is, with `.clock` or `.period`";
    match (reader.period, &reader.clock) {
        (Some(period), _) => Ok(Sampling::Period(period.get())),
        (None, Some(name)) => {
            let is_named =
                |it: &Variable| *name == it.name || *name == format!("{}.{}", it.scope, it.name);
            let missing = || format!("it has no clock {}", quote(name.as_bytes()));
            nearest(variables, source, is_named).map(Sampling::Clock).ok_or_else(missing)
        }
        (None, None) if source.scope == OWN_SCOPE => Ok(Sampling::Period(OWN_PERIOD)),
        (None, None) => {
            let named = |name| nearest(variables, source, |it| it.name.eq_ignore_ascii_case(name));
            let clock = match [named("clk"), named("clock")] {
                [Some(one), Some(other)] if one != other => Err("both a `clk` and a `clock`"),
                [one, other] => one.or(other).ok_or("no `clk` or `clock`"),
            };
            let clock = clock.map_err(|what| format!("it has {what}; {HINT}"))?;
            // It would be low in every cycle.
            if source.bits.iter().any(|(&input, bit)| bit.code == clock && inputs.is_used[input]) {
                return Err(format!("the circuit reads its clock as an input; {HINT}"));
            }
            Ok(Sampling::Clock(clock))
        }
    }
}

/// A variable of one bit that is `wanted`: in the scope of `source`, or else nearest the top.
fn nearest(
    variables: &[Variable],
    source: &Source,
    wanted: impl Fn(&Variable) -> bool,
) -> Option<IdCode> {
    let found = variables.iter().filter(|variable| variable.width == 1 && wanted(variable));
    found.min_by_key(|it| (it.scope != source.scope, it.scope.len())).map(|variable| variable.code)
}

/// The next command, and its line.
fn next(parser: &mut Parser<impl BufRead>) -> Result<Option<(usize, Command)>> {
    let command = parser.next().transpose();
    let line = parser.line() as usize;
    let explain = |error: io::Error| {
        let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<vcd::ParseError>());
        let cause = inner.map_or_else(|| error.to_string(), |inner| inner.kind().to_string());
        Error::at_line(line, format!("reading VCD: {cause}"))
    };
    Ok(command.map_err(explain)?.map(|command| (line, command)))
}

fn declarations(parser: &mut Parser<impl BufRead>) -> Result<Vec<Variable>> {
    let mut variables = Vec::new();
    let mut scopes = Vec::new();
    while let Some((line, command)) = next(parser)? {
        match command {
            Command::ScopeDef(_, name) => scopes.push(name),
            Command::Upscope => drop(scopes.pop()),
            Command::VarDef(_, width, code, name, index) => {
                let scope = scopes.join(".");
                if scope.len() > MAX_PATH_BYTES {
                    let cause = format!("a scope's path has at most {MAX_PATH_BYTES} bytes");
                    return Err(Error::at_line(line, cause));
                }
                variables.push(Variable::new(scope, &name, index, width as usize, code));
            }
            Command::Enddefinitions => return Ok(variables),
            _ => {}
        }
    }
    Err(Error::at_line(parser.line() as usize, "the file ends before `$enddefinitions`"))
}

struct Sampler {
    sampling: Sampling,
    sources: Vec<Source>,
    rows: Rows,
    /// Of the variables that matter, the most significant bit first.
    values: FxHashMap<IdCode, Vec<Value>>,
    /// Those of the present time, which a clock's edge at that time does not see.
    changes: Vec<(IdCode, Vec<Value>)>,
    now: Option<u64>,
    /// When a period next starts.
    due: u64,
}

impl Sampler {
    fn bit(&self, Bit { code, place }: Bit) -> Trit {
        let value = &self.values[&code];
        // Zeros extend a short value, unless it starts with x or z.
        let filler = value.first().map(|&first| if first == Value::V1 { Value::V0 } else { first });
        match value.iter().rev().nth(place).copied().or(filler) {
            Some(Value::V0) => Trit::Zero,
            Some(Value::V1) => Trit::One,
            _ => Trit::X,
        }
    }

    fn sample(&mut self, line: usize, cycles: u64) -> Result<()> {
        let inputs_in = |source: &Source| {
            let mut inputs = self.rows.blank.clone();
            source.bits.iter().for_each(|(&input, &bit)| inputs[input] = self.bit(bit));
            inputs
        };
        let inputs = inputs_in(&self.sources[0]);
        if let Some(other) = self.sources[1..].iter().find(|other| inputs_in(other) != inputs) {
            let [one, other] = [&self.sources[0], other].map(|it| quote(it.scope.as_bytes()));
            let cause = format!("the inputs differ in {one} and {other}; choose with `.scope`");
            return Err(Error::at_line(line, cause));
        }
        self.rows.push(line, &inputs, cycles)
    }

    /// Ends the present time, whose last line is `line`, and goes on to `time`.
    fn advance(&mut self, line: usize, time: u64) -> Result<()> {
        if let Sampling::Clock(code) = self.sampling {
            let last = self.changes.iter().rfind(|(changed, _)| *changed == code);
            let is_high = last.is_some_and(|(_, value)| value[..] == [Value::V1]);
            if is_high && self.bit(Bit { code, place: 0 }) == Trit::Zero {
                self.sample(line, 1)?;
            }
        }
        self.values.extend(self.changes.drain(..));
        if self.now.replace(time).is_none() {
            self.due = time;
        }
        if let Sampling::Period(period) = self.sampling
            && time > self.due
        {
            let cycles = (time - self.due).div_ceil(period);
            self.due = self.due.saturating_add(cycles.saturating_mul(period));
            self.sample(line, cycles)?;
        }
        Ok(())
    }

    fn change(&mut self, code: IdCode, value: impl IntoIterator<Item = Value>) {
        if self.values.contains_key(&code) {
            self.changes.push((code, value.into_iter().collect()));
        }
    }

    fn run(mut self, parser: &mut Parser<impl BufRead>) -> Result<Rows> {
        let mut last_change = parser.line() as usize;
        while let Some((line, command)) = next(parser)? {
            match command {
                Command::Timestamp(time) if Some(time) < self.now => {
                    return Err(Error::at_line(line, "the time goes backwards"));
                }
                Command::Timestamp(time) if Some(time) > self.now => {
                    self.advance(last_change, time)?;
                }
                Command::ChangeScalar(code, value) => self.change(code, [value]),
                Command::ChangeVector(code, value) => self.change(code, &value),
                Command::ChangeReal(code, _) | Command::ChangeString(code, _)
                    if self.values.contains_key(&code) =>
                {
                    return Err(Error::at_line(line, "an input has a value that is not bits"));
                }
                _ => {}
            }
            last_change = line;
        }
        if let Some(now) = self.now.filter(|_| !self.changes.is_empty()) {
            self.advance(last_change, now.saturating_add(1))?;
        }
        Ok(self.rows)
    }
}

pub(super) fn read(
    reader: &StimulusReader,
    inputs: &Inputs,
    file: Box<dyn BufRead>,
) -> Result<Rows> {
    // The parser wants white space after the last word.
    let mut parser = Parser::new(file.chain(&b"\n"[..]));
    let variables = declarations(&mut parser)?;
    let sources = sources(reader, inputs, &variables).map_err(Error::invalid)?;
    let Source { scope, bits } = &sources[0];
    if bits.is_empty() && reader.is_partial {
        return Err(Error::invalid("none of its variables is an input of the circuit"));
    }
    let is_given = Vec::from_iter((0..reader.aig.inputs()).map(|input| bits.contains_key(&input)));
    let rows = Rows::new(reader, inputs, &is_given).map_err(|missing| {
        let scope = quote(scope.as_bytes());
        Error::invalid(format!("no variable of its name and width has {missing}, in {scope}"))
    })?;
    let sampling = sampling(reader, inputs, &variables, &sources[0]).map_err(Error::invalid)?;

    let bits = sources.iter().flat_map(|source| source.bits.values());
    let mut values = FxHashMap::from_iter(bits.map(|bit| (bit.code, Vec::new())));
    if let Sampling::Clock(code) = sampling {
        values.insert(code, Vec::new());
    }
    Sampler { sampling, sources, rows, values, changes: Vec::new(), now: None, due: 0 }
        .run(&mut parser)
}
