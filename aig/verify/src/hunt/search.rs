//! A hunt under way.

use std::time::Instant;

use gatesmith_aig_engines::{Backend, Hit, RandomRun, Runner, Span, Words};
use gatesmith_frontend::aiger::SymbolKind;
use gatesmith_sim::Result;

use super::harness::Harness;
use super::lineage::{Origin, Stretch};
use super::population::Population;
use super::rarity::Rarity;
use super::rounds::Rounds;
use super::{Findings, Hunt, Reached};
use crate::{Share, patterns_together, refused};

/// Many hunts end early, so the circuit is compiled with care only after so many passes over it.
const HASTY_PASSES: u64 = 128;

pub(super) struct Search<'a> {
    hunt: &'a Hunt<'a>,
    harness: &'a Harness<'a>,
    backend: Backend<'a>,
    started: Instant,
    runner: Runner<'a>,
    /// The passes over the circuit that are left before it is compiled again, if it is to be.
    hasty_passes: Option<u64>,
    rarity: Rarity,
    /// For each property.
    reached: Vec<Option<Reached>>,
    found: usize,
    cycles: u64,
    depth: u64,
    was_hemmed_in: bool,
}

impl Search<'_> {
    pub(super) fn run<'a>(hunt: &Hunt<'a>, backend: Backend<'a>) -> Result<Findings<'a>> {
        let started = Instant::now();
        hunt.run.check(hunt.aig)?;
        let properties = hunt.aig.bad_or_outputs().len();
        if properties == 0 {
            return Err(refused(match hunt.aig.justice() {
                [] => "the circuit has no bad states or outputs to hunt for",
                _ => "the circuit has no bad states, and justice properties are not hunted for",
            }));
        }
        let harness = Harness::new(hunt);
        let together = patterns_together(harness.latches.len()).min(hunt.run.patterns);
        let mut search = Search {
            hunt,
            harness: &harness,
            backend,
            started,
            runner: harness.builder.compile(backend, &harness.bad, RandomRun::new(1, together))?,
            hasty_passes: matches!(backend, Backend::Cpu(_)).then_some(HASTY_PASSES),
            rarity: Rarity::new(harness.latches.len()),
            reached: vec![None; properties],
            found: 0,
            cycles: 0,
            depth: 0,
            was_hemmed_in: false,
        };
        let mut patterns = 0;
        for share in Share::all(hunt.run.patterns, together) {
            patterns += share.patterns;
            search.explore(share)?;
            if search.is_over() {
                break;
            }
        }
        let Search { reached, cycles, depth, was_hemmed_in, .. } = search;
        let reached = reached.into_iter().flatten().collect();
        Ok(Findings {
            reached,
            properties,
            cycles,
            patterns,
            depth,
            was_hemmed_in,
            harness,
            backend,
        })
    }

    fn is_over(&self) -> bool {
        let wanted = if self.hunt.stops_at_first { 1 } else { self.reached.len() };
        let is_late = self.hunt.time_limit.is_some_and(|limit| self.started.elapsed() >= limit);
        self.found >= wanted || is_late
    }

    fn explore(&mut self, share: Share) -> Result<()> {
        let harness = self.harness;
        let latches = harness.latches.len();
        let steer_every = if latches == 0 { Some(0) } else { self.hunt.steer_every };
        let mut rounds = Rounds::new(steer_every, latches, share.patterns);
        let mut population = Population::new(harness, share);
        let mut time = 0;
        while time < harness.run.cycles {
            let length = rounds.next_length().min(harness.run.cycles - time);
            let before = population.count_alive();
            self.round(&mut population, share, time, length)?;
            time += length;
            self.cycles = self.cycles.max(time);
            self.depth = self.depth.max(population.depth_at(time));
            let after = population.count_alive();
            self.was_hemmed_in |= after == 0;
            if self.is_over() {
                break;
            }
            let steers = rounds.finish(length, before, after);
            population.renew(time, steers.then_some(&mut self.rarity));
        }
        Ok(())
    }

    fn round(
        &mut self,
        population: &mut Population,
        share: Share,
        time: u64,
        length: u64,
    ) -> Result<()> {
        let Harness { run, drive, builder, bad, .. } = self.harness;
        if self.hasty_passes.take_if(|left| *left == 0).is_some() {
            let expected = RandomRun::new(run.cycles - time, share.patterns);
            self.runner = builder.compile(self.backend, bad, expected)?;
        }
        let passes = length * share.patterns.div_ceil(1024);
        self.hasty_passes = self.hasty_passes.map(|left| left.saturating_sub(passes));

        let cycles = time..time + length;
        let scripted = cycles.clone().flat_map(|time| drive.given(time - population.started));
        let span = Span {
            seed: run.seed,
            first_lane: share.first_lane(),
            patterns: share.patterns,
            cycles,
            given: &Words::alike(scripted, 1),
            records: false,
        };
        let seen = self.runner.run(&mut population.state, &span)?;
        for (index, hit) in seen.hits().enumerate() {
            if let Some(Hit { cycle, pattern }) = hit.filter(|_| self.reached[index].is_none()) {
                self.note(index, population.origin(pattern), time + cycle);
            }
        }
        Ok(())
    }

    fn note(&mut self, index: usize, mut origin: Origin, time: u64) {
        if !self.harness.has_memory() {
            origin.stretch = Stretch::new(time, None);
        }
        let aig = self.hunt.aig;
        let kind = if aig.bad().is_empty() { SymbolKind::Output } else { SymbolKind::Bad };
        let cycle = origin.stretch.depth_at(time);
        self.found += 1;
        self.depth = self.depth.max(cycle + 1);
        self.reached[index] = Some(Reached {
            property: format!("b{index}"),
            name: aig.symbol(kind, index).map(str::to_owned),
            cycle,
            pattern: origin.pattern,
            index,
            origin,
        });
    }
}
