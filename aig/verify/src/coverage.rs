//! Toggle coverage: which nets are ever both 0 and 1.

use std::ops::Range;

use gatesmith_aig::Lit;
use gatesmith_aig_engines::{Backend, RandomRun, Runner, Span, Words};
use gatesmith_frontend::aiger::{Aig, Stimulus, Trit};
use gatesmith_sim::Result;
use serde::Serialize;

use crate::builder::Builder;
use crate::nets::{Nets, Stuck};
use crate::values::Values;
use crate::{Share, Stimuli, patterns_together, refused};

/// The cycles between two looks at what has toggled.
const MOST_SPAN_CYCLES: u64 = 1 << 12;
/// The most words of given inputs in a span.
const MOST_GIVEN_WORDS: u64 = 1 << 22;
/// About how many passes over a circuit take as long as compiling it.
const PASSES_WORTH_COMPILING: u64 = 256;

/// What some stimuli did to a circuit's nets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The inputs, latches and gates.
    pub nets: usize,
    /// How many were 0 in some cycle of some stimulus, and 1 in another.
    pub toggled: usize,
    /// The others, each with the value that it kept.
    pub missed: Vec<Stuck>,
}

/// Which of a circuit's nets toggle. Constraints are ignored, and there must be at least one cycle.
pub fn coverage<'a, 'b>(
    aig: &Aig,
    stimuli: impl Into<Stimuli<'a>>,
    backend: impl Into<Backend<'b>>,
) -> Result<Coverage> {
    let stimuli = stimuli.into();
    stimuli.check(aig)?;
    let (plain, image) = aig.with_constant_resets_and_image();
    let first = first_cycle(&plain, stimuli)?;
    let watch = |variable: usize| {
        let value = first.word(image[variable]) & 1 == 1;
        Watch { variable, value, change: if value { !image[variable] } else { image[variable] } }
    };
    let watches = (1..aig.variables()).map(watch).collect();
    let mut grader = Grader { aig: &plain, stimuli, backend: backend.into(), watches };
    grader.run()?;

    let names = Nets::of(aig);
    let missed = grader.watches.iter().map(|watch| names.stuck(watch.variable, watch.value));
    let nets = aig.variables() - 1;
    Ok(Coverage { nets, toggled: nets - missed.len(), missed: missed.collect() })
}

/// Any one cycle gives each net a value, so that only the other is to be looked for.
fn first_cycle(aig: &Aig, stimuli: Stimuli) -> Result<Values> {
    let first_of = |stimulus: &Stimulus| stimulus.cycles().next().map(<[Trit]>::to_vec);
    let inputs = match stimuli {
        Stimuli::Given(all) => all.iter().find_map(first_of),
        Stimuli::Random(run) => {
            first_of(&RandomRun::new(run.cycles.min(1), 1).seed(run.seed).stimulus(aig, 0))
        }
    };
    let inputs = inputs.ok_or_else(|| refused("the stimuli hold no cycles"))?;
    let leaves = inputs.into_iter().chain(aig.initial_state(Trit::Zero));
    Ok(Values::of(aig, leaves.map(|value| u64::from(value == Trit::One))))
}

/// A net that has had one value so far.
struct Watch {
    variable: usize,
    value: bool,
    /// High when it has the other.
    change: Lit,
}

struct Grader<'a> {
    aig: &'a Aig,
    stimuli: Stimuli<'a>,
    backend: Backend<'a>,
    watches: Vec<Watch>,
}

/// The circuit with an output for each watch.
struct Watcher<'a> {
    runner: Runner<'a>,
    has_toggled: Vec<bool>,
    passes: u64,
}

impl<'a> Grader<'a> {
    fn run(&mut self) -> Result<()> {
        let aig = self.aig;
        let together = patterns_together(aig.first_gate_var()).min(self.stimuli.count());
        let start = Vec::from_iter(aig.latches().iter().map(|latch| latch.init == Some(true)));
        let mut watcher = self.compile(together, 1)?;
        let mut length = 1;
        for share in Share::all(self.stimuli.count(), together) {
            let mut state = Words::alike(start.iter().copied(), share.patterns);
            let cycles = self.cycles_of(share);
            let mut done = 0;
            while done < cycles && watcher.has_toggled.contains(&false) {
                let left = watcher.has_toggled.iter().filter(|&&toggled| !toggled).count();
                let has_halved = 2 * left <= watcher.has_toggled.len();
                if has_halved && watcher.passes >= PASSES_WORTH_COMPILING {
                    self.drop_toggled(&watcher);
                    watcher = self.compile(together, cycles)?;
                }
                let end = cycles.min(done + length.min(self.longest_span(share)));
                self.advance(&mut watcher, &mut state, share, done..end)?;
                done = end;
                length = MOST_SPAN_CYCLES.min(2 * length);
            }
        }
        self.drop_toggled(&watcher);
        Ok(())
    }

    fn drop_toggled(&mut self, watcher: &Watcher) {
        let mut has_toggled = watcher.has_toggled.iter();
        self.watches.retain(|_| has_toggled.next() == Some(&false));
    }

    fn compile(&self, patterns: u64, cycles: u64) -> Result<Watcher<'a>> {
        let aig = self.aig;
        let mut builder = Builder::default();
        let is_given = matches!(self.stimuli, Stimuli::Given(_));
        let input = if is_given { Builder::given_input } else { Builder::drawn_input };
        let inputs = Vec::from_iter((0..aig.inputs()).map(|_| input(&mut builder)));
        // A stimulus may end before the others do.
        let is_running = if is_given { builder.given_input() } else { Lit::TRUE };
        let all = vec![true; aig.variables()];
        let state = builder.latches_of(aig, &all);
        let image = builder.machine(aig, &all, &inputs, &state);
        let changes = self.watches.iter().map(|watch| watch.change.within(&image));
        let outputs = Vec::from_iter(changes.map(|change| builder.graph.and(change, is_running)));
        let runner = builder.compile(self.backend, &outputs, RandomRun::new(cycles, patterns))?;
        Ok(Watcher { runner, has_toggled: vec![false; outputs.len()], passes: 0 })
    }

    fn given_of(&self, share: Share) -> &'a [Stimulus] {
        match self.stimuli {
            Stimuli::Given(all) => &all[share.first as usize..][..share.patterns as usize],
            Stimuli::Random(_) => &[],
        }
    }

    fn cycles_of(&self, share: Share) -> u64 {
        match self.stimuli {
            Stimuli::Random(run) => run.cycles,
            _ => self.given_of(share).iter().map(Stimulus::len).max().unwrap_or(0) as u64,
        }
    }

    fn longest_span(&self, share: Share) -> u64 {
        let words = (1 + self.aig.inputs()) * self.given_of(share).len().div_ceil(32);
        (MOST_GIVEN_WORDS / words.max(1) as u64).max(1)
    }

    fn advance(
        &self,
        watcher: &mut Watcher,
        state: &mut Words,
        share: Share,
        cycles: Range<u64>,
    ) -> Result<()> {
        let (seed, given) = match self.stimuli {
            Stimuli::Random(run) => (run.seed, Words::zeros(0, 1)),
            _ => (0, pack(self.given_of(share), self.aig.inputs(), &cycles)),
        };
        watcher.passes += (cycles.end - cycles.start) * share.patterns.div_ceil(1024);
        let first_lane = share.first_lane();
        let patterns = share.patterns;
        let span = Span { seed, first_lane, patterns, cycles, given: &given, records: false };
        let seen = watcher.runner.run(state, &span)?;
        for (has_toggled, hit) in watcher.has_toggled.iter_mut().zip(seen.hits()) {
            *has_toggled |= hit.is_some();
        }
        Ok(())
    }
}

/// For each cycle, a row for each input and one that is high while a stimulus lasts.
fn pack(stimuli: &[Stimulus], inputs: usize, cycles: &Range<u64>) -> Words {
    let count = (cycles.end - cycles.start) as usize;
    let mut words = Words::zeros(count * (inputs + 1), stimuli.len() as u64);
    for (pattern, stimulus) in stimuli.iter().enumerate() {
        let own = stimulus.cycles().skip(cycles.start as usize).take(count);
        for (row, &value) in own.flat_map(|values| values.iter().chain(&[Trit::One])).enumerate() {
            words.raise(row, pattern, value == Trit::One);
        }
    }
    words
}
