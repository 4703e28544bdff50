//! From `--set` to the command line of each point.

use std::ffi::OsString;
use std::str::FromStr;

use crate::sweep::jobs::Invocation;
use crate::{Error, Result};

const MOST_POINTS: usize = 10_000;
/// Flags that say how the sweep runs, and so are the same for every point.
const FIXED: [&str; 7] = ["set", "jobs", "executor", "sbatch", "output", "answer", "if-stored"];

/// One `--set`.
#[derive(Clone)]
pub(crate) struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, list) = text.split_once('=').ok_or("write it as NAME=A,B,C")?;
        let mut values = Vec::new();
        for value in list.trim_end().split_terminator(',').map(str::trim) {
            if value.is_empty() {
                return Err("one of its values is empty");
            }
            if values.len() <= MOST_POINTS && !values.iter().any(|known| known == value) {
                values.push(value.to_owned());
            }
        }
        let name = name.trim().trim_start_matches('-').replace('_', "-");
        if values.is_empty() { Err("it has no values") } else { Ok(Self { name, values }) }
    }
}

/// Every combination, the last axis changing fastest. Each has the user's `arguments`, and after them
/// those that override them.
pub(crate) fn points(
    axes: &[Axis],
    flags: &clap::Command,
    arguments: &[OsString],
) -> Result<Vec<Invocation>> {
    let count = axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.values.len()));
    if count > MOST_POINTS {
        return Err(Error::input(format!("a sweep can have at most {MOST_POINTS} points")));
    }
    if arguments.contains(&"--".into()) {
        return Err(Error::input("a sweep takes no `--`; write a name such as -a.aig as ./-a.aig"));
    }
    let mut points = vec![Invocation { arguments: arguments.to_vec(), ..Invocation::default() }];
    for (index, axis) in axes.iter().enumerate() {
        if axes[..index].iter().any(|earlier| earlier.name == axis.name) {
            return Err(Error::input(format!("--set names {} twice", axis.name)));
        }
        let flag = find(flags, &axis.name)?;
        let mut wider = Vec::new();
        for point in &points {
            for value in &axis.values {
                let mut point = point.clone();
                point.settings.0.push((axis.name.clone(), value.clone()));
                point.arguments.extend(argument(flag, value, arguments)?);
                wider.push(point);
            }
        }
        points = wider;
    }
    Ok(points)
}

fn name_of(flag: &clap::Arg) -> String {
    flag.get_long().unwrap_or(flag.get_id().as_str()).replace('_', "-")
}

fn find<'a>(flags: &'a clap::Command, name: &str) -> Result<&'a clap::Arg> {
    let settable = || flags.get_arguments().filter(|flag| !FIXED.contains(&&name_of(flag)[..]));
    settable().find(|flag| name_of(flag) == name).ok_or_else(|| {
        let names: Vec<_> = settable().map(name_of).collect();
        Error::input(format!("--set {name}: no such flag; there are {}", names.join(", ")))
    })
}

/// What gives `flag` this value.
fn argument(flag: &clap::Arg, value: &str, given: &[OsString]) -> Result<Option<OsString>> {
    let Some(long) = flag.get_long().map(|long| format!("--{long}")) else {
        return Ok(Some(value.into()));
    };
    if flag.get_action().takes_values() {
        return Ok(Some(format!("{long}={value}").into()));
    }
    match &value.to_lowercase()[..] {
        _ if given.contains(&(&long).into()) => {
            Err(Error::input(format!("{long} is on at every point; leave it to --set")))
        }
        "true" | "yes" | "on" | "1" => Ok(Some(long.into())),
        "false" | "no" | "off" | "0" => Ok(None),
        _ => Err(Error::input(format!("{long} is a switch: set it to true or false, not {value}"))),
    }
}
