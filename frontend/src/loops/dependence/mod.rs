//! Which statements must come before which.
//!
//! The graph leaves out what follows from the rest: of many statements that write one element in
//! turn, each depends only on the one before. That keeps it about as large as the function.

mod footprint;
mod pairs;

use indexmap::IndexMap;
use serde::Serialize;

use super::function::blocks;
use super::{Function, MOST_DEPTH, Statement};
use crate::affine::Distance;
use crate::error::Result;
use footprint::{Footprint, Use};

/// The most pairs of subscripts compared and dependences found, together.
const MOST_WORK: usize = 1 << 22;
/// How many footprints of earlier loops a variable keeps apart.
const MOST_REMEMBERED: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A write, then a read.
    Flow,
    /// A read, then a write.
    Anti,
    /// Two writes.
    Output,
}

/// Statement `from` may touch an element before statement `to` does. Both are indices.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependence {
    pub from: usize,
    pub to: usize,
    pub kind: Kind,
    pub variable: usize,
    /// The iterations between the two, for each loop around both. None if that varies.
    pub distance: Distance,
}

impl Dependence {
    /// The depth of the loop that carries it from one iteration to a later one.
    pub fn carrier(&self) -> Option<usize> {
        self.distance.iter().position(|&distance| distance != Some(0))
    }

    /// As in `flow a (1, *)`.
    pub fn describe(&self, function: &Function) -> String {
        let kind = ["flow", "anti", "output"][self.kind as usize];
        let entry = |distance: &Option<i64>| distance.map_or("*".to_owned(), |d| d.to_string());
        let distance = Vec::from_iter(self.distance.iter().map(entry)).join(", ");
        let name = &function.variables[self.variable].name;
        if distance.is_empty() {
            format!("{kind} {name}")
        } else {
            format!("{kind} {name} ({distance})")
        }
    }
}

/// The dependences among some statements of a function, sorted.
pub fn dependences(function: &Function, statements: &[Statement]) -> Result<Vec<Dependence>> {
    let mut finder = Finder { statements, found: Vec::new(), work: 0 };
    let mut earlier: IndexMap<usize, Earlier> = IndexMap::new();
    let mut start = 0;
    for block in blocks(statements, 0) {
        for (variable, footprints) in footprint::of(block, start) {
            if finder.add(earlier.entry(variable).or_default(), footprints).is_none() {
                let name = &function.variables[variable].name;
                let cause = format!("`{name}` has too many overlapping subscripts to compare");
                return Err(function.error(block[0].line, cause));
            }
        }
        start += block.len();
    }
    finder.found.sort();
    finder.found.dedup();
    Ok(finder.found)
}

/// A variable's footprints in the loops so far.
#[derive(Default)]
struct Earlier {
    written: Vec<Footprint>,
    only_read: Vec<Footprint>,
}

struct Finder<'a> {
    statements: &'a [Statement],
    found: Vec<Dependence>,
    work: usize,
}

impl<'a> Finder<'a> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work + self.found.len() <= MOST_WORK).then_some(())
    }

    /// Takes in a variable's footprints in one outermost loop. Gives up past [`MOST_WORK`].
    fn add(&mut self, earlier: &mut Earlier, mut new: Vec<Footprint>) -> Option<()> {
        let first_writer = new.iter().position(Footprint::writes);
        let mut old = std::mem::take(&mut earlier.written);
        if first_writer.is_some() {
            old.append(&mut earlier.only_read);
        }
        self.spend(old.len().saturating_sub(MOST_REMEMBERED))?;
        for footprint in &new {
            self.within(footprint);
        }
        self.link_overlapping(&mut old, &new)?;
        if let Some(writer) = first_writer.filter(|_| old.len() > MOST_REMEMBERED) {
            self.forget(&mut old, &mut new[writer]);
        }
        for footprint in old.into_iter().chain(new) {
            if footprint.writes() {
                earlier.written.push(footprint);
            } else {
                earlier.only_read.push(footprint);
            }
        }
        Some(())
    }

    /// Links the `new` footprints to each other and to the `old`, and drops those that they hide.
    fn link_overlapping(&mut self, old: &mut Vec<Footprint>, new: &[Footprint]) -> Option<()> {
        let all = Vec::from_iter(old.iter().chain(new));
        let mut is_hidden = vec![false; old.len()];
        pairs::overlapping(&all, |first, second| {
            if first >= old.len() {
                self.between(all[first], all[second]);
            } else if second >= old.len() {
                self.link(all[first].then(all[second]), all[first].variable, &[]);
                is_hidden[first] |= all[second].hides(all[first]);
            }
            self.spend(usize::from(second >= old.len() || old.len() > MOST_REMEMBERED))
        })?;
        let mut is_hidden = is_hidden.into_iter();
        old.retain(|_| is_hidden.next() == Some(false));
        Some(())
    }

    /// Lets one write stand for all the `old` footprints, at the price of needless dependences.
    fn forget(&mut self, old: &mut Vec<Footprint>, writer: &mut Footprint) {
        for forgotten in old.drain(..) {
            self.link(forgotten.then(writer), forgotten.variable, &[]);
            writer.absorb(&forgotten);
        }
    }

    fn within(&mut self, footprint: &Footprint) {
        if footprint.writes() {
            let same = &[Some(0); MOST_DEPTH][..self.statement(footprint).nest.len()];
            let pairs = footprint::in_turn(footprint.uses.iter().copied());
            self.link(pairs, footprint.variable, same);
            self.carried(footprint, footprint);
        }
    }

    fn between(&mut self, a: &Footprint, b: &Footprint) {
        self.carried(a, b);
        self.carried(b, a);
        let shared = self.statement(a).shared_depth(self.statement(b));
        if let Some(same) = a.distance(b, shared, shared) {
            self.work += a.uses.len() + b.uses.len();
            self.link(a.interleaved_with(b), a.variable, &same);
        }
    }

    fn carried(&mut self, from: &Footprint, to: &Footprint) {
        let shared = self.statement(from).shared_depth(self.statement(to));
        for carrier in 0..shared {
            if let Some(distance) = from.distance(to, shared, carrier) {
                self.link(from.then(to), from.variable, &distance);
            }
        }
    }

    fn link(&mut self, pairs: Vec<(Use, Use)>, variable: usize, distance: &[Option<i64>]) {
        let is_carried = distance.iter().any(|&distance| distance != Some(0));
        for (first, second) in pairs {
            let kind = match (first.writes, second.writes) {
                (true, true) => Kind::Output,
                (true, false) => Kind::Flow,
                (false, _) => Kind::Anti,
            };
            let from = first.statement;
            let to = second.statement;
            if from != to || is_carried {
                self.found.push(Dependence { from, to, kind, variable, distance: distance.into() });
            }
        }
    }

    fn statement(&self, footprint: &Footprint) -> &'a Statement {
        &self.statements[footprint.uses[0].statement]
    }
}
