//! A model checker's answers, and whether its counterexamples are real.

mod abc;
mod counterexample;
mod replay;
mod standard;

use std::path::Path;

use serde::Serialize;

use super::{Aig, Stimulus, Trit, gzip};
use crate::error::{Error, Place, Result};
pub use counterexample::Counterexample;
use replay::Replay;

const MAX_BYTES: usize = 1 << 28;
const MAX_ANSWERS: usize = 1 << 20;

/// An AIGER 1.9 witness file for a circuit: one or more answers, each closed by a line `.`.
///
/// An answer is a status, which is `1` for a counterexample, `0` for a proof or `2` for neither,
/// and then the properties that it is about, such as `b0` or `j1`. A counterexample goes on with
/// the first state and each cycle's inputs. A line that starts with `c` is a comment.
///
/// What ABC's `write_cex -a` writes is read too. Either may be compressed with gzip.
#[derive(Debug, Clone)]
pub struct Witness<'a> {
    aig: &'a Aig,
    answers: Vec<Answer>,
}

#[derive(Debug, Clone)]
struct Answer {
    status: u8,
    /// Empty if the file does not say which bad state is reached.
    properties: Vec<Property>,
    state: Vec<Trit>,
    inputs: Stimulus,
}

#[derive(Debug, Clone, Copy)]
enum Property {
    Bad(usize),
    Justice(usize),
}

/// What a witness says of one property, and what replaying it showed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// Such as `b0` or `j1`.
    pub property: String,
    /// Whether the counterexample is real. `None` if the answer has none to check.
    pub confirmed: Option<bool>,
    /// The cycle, from 0, in which the bad state is first reached or the loop starts.
    pub cycle: Option<usize>,
    /// The same in words, or the reason that it is not confirmed.
    pub finding: String,
}

impl<'a> Witness<'a> {
    /// Reads a file of up to 256 MiB.
    pub fn read(path: &Path, aig: &'a Aig) -> Result<Self> {
        let bytes = gatesmith_tools::read_at_most(path, MAX_BYTES).map_err(Error::unreadable)?;
        Self::parse(&bytes, aig).map_err(|e| e.in_file(path))
    }

    /// Reads the contents of a file. Blank lines are ignored, except as the inputs of a circuit
    /// that has none, and the last `.` is optional.
    pub fn parse(bytes: &[u8], aig: &'a Aig) -> Result<Self> {
        let bytes = gzip::unpack(bytes, MAX_BYTES)?;
        let answers = match abc::lone_vector(&bytes, aig) {
            Some(answer) => vec![answer],
            None if abc::wrote(&bytes)? => abc::parse(&bytes, aig)?,
            None => standard::parse(&bytes, aig)?,
        };
        Ok(Self { aig, answers })
    }

    /// Replays each counterexample. An x is taken as a latch's reset value, or else as 0.
    pub fn check(&self) -> Vec<Claim> {
        let mut claims = Vec::new();
        for answer in &self.answers {
            let replay = Replay::new(self.aig, answer);
            let properties = match answer.properties.is_empty() {
                true => self.bad_states_of(&replay),
                false => answer.properties.clone(),
            };
            for property in properties {
                claims.push(claim(answer.status, property, &replay));
            }
        }
        claims
    }

    /// Those that a replay reaches. If it reaches none, it fails to show any of them.
    fn bad_states_of(&self, replay: &Replay) -> Vec<Property> {
        let all = 0..self.aig.bad_or_outputs().len();
        let reached: Vec<_> = all.clone().filter(|&bad| replay.reaches(bad).is_ok()).collect();
        let shown = if reached.is_empty() { all.collect() } else { reached };
        shown.into_iter().map(Property::Bad).collect()
    }
}

fn claim(status: u8, property: Property, replay: &Replay) -> Claim {
    let (name, reached, found) = match property {
        Property::Bad(index) => (format!("b{index}"), "reached in", replay.reaches(index)),
        Property::Justice(index) => (format!("j{index}"), "loops from", replay.loops(index)),
    };
    let (confirmed, finding) = match (status, &found) {
        (b'0', _) => (None, "said to hold, which no trace can show".to_owned()),
        (b'2', _) => (None, "left open".to_owned()),
        (_, Ok(cycle)) => (Some(true), format!("{reached} cycle {cycle}")),
        (_, Err(reason)) => (Some(false), replay.fault.as_ref().unwrap_or(reason).clone()),
    };
    Claim { property: name, confirmed, cycle: found.ok(), finding }
}

/// Adds an answer that was read at `line`.
fn push(answers: &mut Vec<Answer>, answer: Answer, line: usize) -> Result<()> {
    if answers.len() == MAX_ANSWERS {
        return Err(Place::Line(line).error(format!("a witness has at most {MAX_ANSWERS} answers")));
    }
    answers.push(answer);
    Ok(())
}
