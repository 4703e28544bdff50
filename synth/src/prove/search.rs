//! Settles each goal: by induction where it can, and otherwise by a search from power-up.

use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::ProofOptions;
use super::abc::{self, Answer, Engine};
use super::goals::Goals;
use super::hunter::{Effort, Hunter};
use super::machine::Machine;
use super::model::Model;
use super::query::{Query, Stimulus};
use super::unroll::{Start, unroll};
use crate::Result;
use gatesmith_aig::Lit;

/// What each attempt gets in the first round. Easy goals must not wait behind hard ones, so
/// the hard ones get their time in later rounds.
const FIRST_SLICE: Duration = Duration::from_secs(1);
const SLICE_GROWTH: u32 = 4;
const FIRST_BMC_STEPS: u32 = 16;
const BMC_GROWTH: u32 = 16;
const MOST_BMC_STEPS: u32 = 1 << 16;
/// By then the slices have outgrown any limit, so only goals beyond every engine are left.
const ROUNDS: usize = 10;
/// Random simulation gets this part of a slice, and in the first round so many steps.
const HUNT_SHARE: u32 = 8;
const FIRST_HUNT_STEPS: u64 = 1 << 10;

#[derive(Clone)]
pub(crate) enum Outcome {
    /// It does not happen in this many steps from power-up.
    Open(u64),
    /// This signal of the model, which is high whenever the goal happens, never is.
    Never(Lit),
    /// It happens in the last step of this run of the machine.
    Happens(Rc<Stimulus>),
}

struct Search<'a> {
    dir: &'a Path,
    model: &'a Model,
    goals: &'a Goals,
    machine: &'a mut Machine,
    outcomes: Vec<Outcome>,
    started: Instant,
    time_limit: Duration,
    slice: Duration,
}

/// The outcome of each goal, after at most about the time limit.
pub(crate) fn search(
    dir: &Path,
    model: &Model,
    goals: &Goals,
    machine: &mut Machine,
    options: &ProofOptions,
) -> Result<Vec<Outcome>> {
    let time_limit = options.time_limit;
    let outcomes = vec![Outcome::Open(0); goals.goals.len()];
    let started = Instant::now();
    let mut search =
        Search { dir, model, goals, machine, outcomes, started, time_limit, slice: FIRST_SLICE };
    let mut depth = 1;
    let mut steps = FIRST_BMC_STEPS;
    for round in 0..ROUNDS {
        if let Some(hunter) = options.hunter {
            search.hunt(hunter, round)?;
        }
        depth += usize::from(search.induct(depth)?);
        search.explore(search.open(), steps)?;
        let left = search.open();
        if left.len() > 1 {
            left.into_iter().try_for_each(|goal| search.explore(vec![goal], steps))?;
        }
        search.slice *= SLICE_GROWTH;
        steps = (steps * BMC_GROWTH).min(MOST_BMC_STEPS);
    }
    Ok(search.outcomes)
}

impl Search<'_> {
    fn time_left(&self) -> Duration {
        self.time_limit.saturating_sub(self.started.elapsed())
    }

    fn open(&self) -> Vec<usize> {
        let is_open = |&goal: &usize| matches!(self.outcomes[goal], Outcome::Open(_));
        (0..self.outcomes.len()).filter(is_open).collect()
    }

    /// The model's signals that are proved to be always high.
    fn lemmas(&self) -> impl Iterator<Item = Lit> {
        self.outcomes.iter().filter_map(|outcome| match *outcome {
            Outcome::Never(signal) => Some(!signal),
            _ => None,
        })
    }

    /// Settles the open goals that random simulation makes happen.
    fn hunt(&mut self, hunter: Hunter, round: usize) -> Result<()> {
        let set = self.open();
        let time = (self.slice / HUNT_SHARE).min(self.time_left());
        if set.is_empty() || time.is_zero() {
            return Ok(());
        }
        let Machine { query, image, allowed } = &*self.machine;
        let goals = set.iter().map(|&goal| self.goals.goals[goal].happens.within(image));
        let steps = (FIRST_HUNT_STEPS << (4 * round)).min(MOST_BMC_STEPS.into());
        let effort = Effort { steps, time, seed: round as u64 };
        for stimulus in hunter.runs(query, &Vec::from_iter(goals), *allowed, effort) {
            self.confirm(&self.open(), stimulus);
        }
        self.shorten(set)
    }

    /// The steps of the run in which a goal happens, if there is one.
    fn length(&self, goal: usize) -> Option<usize> {
        match &self.outcomes[goal] {
            Outcome::Happens(stimulus) => Some(stimulus.len()),
            _ => None,
        }
    }

    /// A random run wanders, so each gives way to the shortest, if that is soon found.
    fn shorten(&mut self, mut set: Vec<usize>) -> Result<()> {
        let until = self.time_left().saturating_sub(FIRST_SLICE * SLICE_GROWTH);
        set.retain(|&goal| self.length(goal) > Some(1));
        while let Some(longest) = set.iter().filter_map(|&goal| self.length(goal)).max() {
            let time = self.time_left().saturating_sub(until);
            if time.is_zero() {
                break;
            }
            let target = self.target(&set);
            let engine = Engine::Bmc(longest as u32 - 1);
            let Answer::Reached(stimulus) =
                abc::ask(self.dir, &self.machine.query, target, engine, time)?
            else {
                break;
            };
            // Nothing happens sooner than this, so those that are no longer are done.
            let shortest = Some(stimulus.len());
            let count = set.len();
            set.retain(|&goal| self.length(goal) > shortest);
            self.confirm(&set, stimulus);
            set.retain(|&goal| self.length(goal) > shortest);
            if set.len() == count {
                break;
            }
        }
        Ok(())
    }

    /// Proves the largest set of open goals that rule each other out by induction over `depth`
    /// steps. A goal that drops out supports no other, since the rest start again without it.
    /// Returns whether it finished; if not, a deeper induction would only be harder.
    fn induct(&mut self, depth: usize) -> Result<bool> {
        let until = self.time_left().saturating_sub(self.slice * SLICE_GROWTH);
        let mut set = self.open();
        for start in [Start::PowerUp, Start::AnyState] {
            if set.is_empty() || self.time_left() <= until {
                return Ok(false);
            }
            let mut query = Query::default();
            let steps = depth + usize::from(start == Start::AnyState);
            let images = unroll(self.model, &mut query, start, steps);
            loop {
                let escapes = self.escapes(&mut query, &images, start, &set);
                let any = query.any(escapes.clone());
                let time = self.time_left();
                match abc::ask(self.dir, &query, any, Engine::Sat, time.saturating_sub(until))? {
                    Answer::Never => break,
                    Answer::Reached(stimulus) if self.time_left() > until => {
                        let values = query.replay(&stimulus).last().unwrap_or_default();
                        let mut escaped =
                            escapes.iter().map(|escape| escape.value(&values) == Some(true));
                        set.retain(|_| escaped.next() != Some(true));
                    }
                    _ => return Ok(false),
                }
            }
        }
        for goal in set {
            self.outcomes[goal] = Outcome::Never(self.goals.goals[goal].poised);
        }
        Ok(true)
    }

    /// For each goal of `set`, the signal that it breaks the base case or the inductive step.
    /// Goals count with or without an edge, or a step with none would tell induction nothing.
    fn escapes(
        &self,
        query: &mut Query,
        images: &[Vec<Lit>],
        start: Start,
        set: &[usize],
    ) -> Vec<Lit> {
        let mut escapes = vec![Lit::FALSE; set.len()];
        let mut allowed = Lit::TRUE;
        for (step, image) in images.iter().enumerate() {
            let given = self.lemmas().chain([self.goals.assumed]).map(|lit| lit.within(image));
            allowed = query.all(given.chain([allowed]));
            let poised = set.iter().map(|&goal| self.goals.goals[goal].poised.within(image));
            if start == Start::AnyState && step + 1 < images.len() {
                allowed = query.all(poised.map(|poised| !poised).chain([allowed]));
                continue;
            }
            for (escape, poised) in escapes.iter_mut().zip(poised) {
                let now = query.and(allowed, poised);
                *escape = query.or(*escape, now);
            }
        }
        escapes
    }

    /// Looks for a run in which any of `set` happens, and goes on with the rest if there is one.
    fn explore(&mut self, mut set: Vec<usize>, steps: u32) -> Result<()> {
        for engine in [Engine::Bmc(steps), Engine::Pdr] {
            loop {
                set.retain(|&goal| matches!(self.outcomes[goal], Outcome::Open(_)));
                if set.is_empty() || self.time_left().is_zero() {
                    return Ok(());
                }
                let target = self.target(&set);
                let time = self.slice.min(self.time_left());
                match abc::ask(self.dir, &self.machine.query, target, engine, time)? {
                    Answer::Never => set.iter().for_each(|&goal| {
                        self.outcomes[goal] = Outcome::Never(self.goals.goals[goal].happens);
                    }),
                    Answer::Reached(stimulus) => {
                        if matches!(engine, Engine::Bmc(_)) {
                            self.deepen(&set, stimulus.len().saturating_sub(1) as u64);
                        }
                        if !self.confirm(&set, stimulus) {
                            break;
                        }
                    }
                    Answer::NotWithin(depth) => {
                        self.deepen(&set, depth);
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// The machine's signal that one of `set` happens. Lemmas help only if they add no state.
    fn target(&mut self, set: &[usize]) -> Lit {
        let lemmas: Vec<_> = self.lemmas().collect();
        let Machine { query, image, allowed } = &mut *self.machine;
        let any = query.any(set.iter().map(|&goal| self.goals.goals[goal].happens.within(image)));
        let target = query.and(any, *allowed);
        let lemmas = query.near(target, lemmas.iter().map(|lemma| lemma.within(image)));
        query.all(lemmas.into_iter().chain([target]))
    }

    fn deepen(&mut self, set: &[usize], depth: u64) {
        for &goal in set {
            if let Outcome::Open(known) = &mut self.outcomes[goal] {
                *known = depth.max(*known);
            }
        }
    }

    /// Replays a run, and settles the goals that happen at its end. Returns whether any does.
    fn confirm(&mut self, set: &[usize], stimulus: Stimulus) -> bool {
        let Machine { query, image, allowed } = &*self.machine;
        let Some(values) = query.replay(&stimulus).last() else { return false };
        let is_high = |lit: Lit| lit.value(&values) == Some(true);
        let stimulus = Rc::new(stimulus);
        let mut any = false;
        for &goal in set {
            if is_high(*allowed) && is_high(self.goals.goals[goal].happens.within(image)) {
                self.outcomes[goal] = Outcome::Happens(Rc::clone(&stimulus));
                any = true;
            }
        }
        any
    }
}
