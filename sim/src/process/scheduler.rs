//! Moves time on to whatever comes next, and gives the processes their turns.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use gatesmith_dsl::netlist::Edge;

use super::pokes::Pokes;
use super::wait::Wake;
use super::world::{Edges, World};
use crate::{Result, Sim, SimError};

/// The picoseconds before an edge that a replay needs, to follow a poke and compare outputs.
const SETUP_TIME: u64 = 4;
/// The fewest turns at one time that count as endless, however short the patience.
const ENDLESS_TURNS: u64 = 100_000;

pub(super) struct Scheduler<'a> {
    pub world: Rc<RefCell<World<'a>>>,
    /// The processes that run in this turn.
    due: Vec<usize>,
}

impl Sim {
    /// Where a step leaves the testbench, in picoseconds.
    fn halfway(&self) -> u64 {
        if self.steps == 0 { 0 } else { self.now.midpoint(self.next_rise()) }
    }

    /// Finishes the step that was begun, if there is one.
    fn finish_step(&mut self) -> Result<()> {
        if self.steps == 0 { Ok(()) } else { self.fall() }
    }

    /// When a clock falls after its last rise.
    fn fall_time(&self, clock: usize) -> u64 {
        let state = &self.clocks[clock];
        match &self.pins.timeline {
            Some(timeline) => timeline.fall_of(clock).unwrap_or(0),
            None if state.edges == 0 => 0,
            None => state.next_edge - state.period / 2,
        }
    }

    /// Only a model with a timeline needs to be told that time passes.
    fn pass_until(&mut self, time: u64) -> Result<()> {
        if self.pins.timeline.is_some() { self.pins.pass_until(time) } else { Ok(()) }
    }

    fn set_horizon(&mut self, horizon: Option<u64>) {
        if let Some(timeline) = &mut self.pins.timeline {
            timeline.horizon = horizon;
        }
    }
}

impl World<'_> {
    pub(super) fn wakes(&self) -> impl Iterator<Item = Wake> {
        self.living().flat_map(|record| &record.waits).map(|waiting| waiting.wake)
    }

    /// The next rise, or an earlier fall that the design or a process can see.
    fn next_edge(&self) -> u64 {
        let is_awaited = |wanted: usize| {
            self.wakes().any(|wake| {
                matches!(wake, Wake::Edge { clock, edge: Edge::Falling, .. } if clock == wanted)
            })
        };
        let mut next = self.sim.next_rise();
        for (clock, edges) in self.clocks.iter().enumerate() {
            if edges.fall_time > self.now && (self.sim.pins.timeline.is_some() || is_awaited(clock))
            {
                next = next.min(edges.fall_time);
            }
        }
        next
    }

    /// When a delay next ends.
    fn next_alarm(&self) -> Option<u64> {
        let time = |wake| if let Wake::Time(time) = wake { Some(time) } else { None };
        self.wakes().filter_map(time).min()
    }

    /// Goes on to a time between edges. Edges come at even picoseconds, so it acts at an odd one.
    fn reach_alarm(&mut self, time: u64) -> Result<()> {
        self.now = time;
        self.sim.pins.draw(time)?;
        self.sim.pass_until(time | 1)
    }

    /// Goes on to just before the edges at `time`, and counts them.
    fn approach_edges(&mut self, time: u64) -> Result<()> {
        self.now = time;
        if time == self.sim.next_rise() {
            self.forbid_stalls()?;
            if self.clocks.is_empty() {
                self.sim.pass_until(time - 1)?;
            }
            self.sim.prepare_rise()?;
            self.steps += 1;
            self.sim.rising.iter().for_each(|tick| self.clocks[tick.clock].rises += 1);
        } else {
            self.sim.pass_until(time - 1)?;
            self.sim.pins.draw(time)?;
        }
        for edges in self.clocks.iter_mut().filter(|edges| edges.fall_time == time) {
            edges.falls += 1;
        }
        Ok(())
    }

    fn take_edges(&mut self) -> Result<()> {
        if self.now == self.sim.next_rise() {
            self.sim.take_rise()?;
            for tick in &self.sim.rising {
                let period = self.sim.clocks[tick.clock].period;
                self.clocks[tick.clock].fall_time = self.now + period / 2;
            }
        } else {
            self.sim.pass_until(self.now + 1)?;
        }
        self.look_ahead();
        Ok(())
    }

    pub(super) fn look_ahead(&mut self) {
        if self.sim.pins.timeline.is_some() {
            let horizon = self.next_edge();
            self.sim.set_horizon(Some(horizon));
        }
    }

    /// Gives the design what the last turn did.
    fn apply(&mut self) -> Result<()> {
        self.apply_pokes()?;
        let Sim { drivers, pins, rng, .. } = self.sim;
        drivers.decide(pins, rng)
    }

    fn is_over(&self) -> bool {
        self.foreground().next().is_none()
    }

    /// A process starts in the first turn that does not come before an edge.
    fn is_due(&self, process: usize) -> bool {
        match &self.records[process].waits[..] {
            [] => !self.is_at_edge,
            waits => waits.iter().any(|waiting| self.has_come(waiting.wake)),
        }
    }
}

impl<'a> Scheduler<'a> {
    pub(super) fn new(sim: &'a mut Sim) -> Result<Self> {
        sim.finish_step()?;
        // The peeks so far may have let time pass for external Verilog.
        let timeline = sim.pins.timeline.as_ref().filter(|_| sim.pins.interface.has_externals);
        let reached = timeline.map_or(0, |timeline| timeline.now & !1).max(sim.processes_ended);
        let edges = |clock| Edges { fall_time: sim.fall_time(clock), ..Edges::default() };
        let mut world = World {
            identity: Rc::default(),
            now: reached.max(sim.halfway()).min(sim.next_rise() - 1),
            steps: sim.steps,
            turn: 0,
            is_at_edge: false,
            has_progressed: false,
            clocks: (0..sim.clocks.len()).map(edges).collect(),
            records: Vec::new(),
            living: Vec::new(),
            pokes: Pokes::default(),
            claims: Vec::new(),
            sim,
        };
        world.look_ahead();
        Ok(Self { world: Rc::new(RefCell::new(world)), due: Vec::new() })
    }

    pub(super) fn run(mut self) -> Result<()> {
        self.run_to_the_end().map_err(|cause| self.world.borrow().report(cause))
    }

    fn run_to_the_end(&mut self) -> Result<()> {
        let start = self.world.borrow().now;
        self.world.borrow_mut().sim.pins.draw(start)?;
        self.settle()?;
        while !self.world.borrow().is_over() {
            self.advance()?;
        }
        let mut world = self.world.borrow_mut();
        world.apply_pokes()?;
        world.sim.finish_step()
    }

    /// Goes on to the next time at which anything happens, and through its turns.
    fn advance(&mut self) -> Result<()> {
        let mut world = self.world.borrow_mut();
        world.skip_idle_steps()?;
        let edge = world.next_edge();
        if let Some(alarm) = world.next_alarm().filter(|alarm| alarm + SETUP_TIME <= edge) {
            world.reach_alarm(alarm)?;
            drop(world);
            return self.settle();
        }
        world.approach_edges(edge)?;
        drop(world);
        // The drivers have counted this edge's words, so it is taken even if a process fails.
        let outcome = self.take_turn(true);
        let taken = self.world.borrow_mut().take_edges();
        outcome.and(taken)?;
        self.settle()
    }

    /// Gives turns until no process gets any further.
    fn settle(&mut self) -> Result<()> {
        let most_turns = self.world.borrow().sim.patience.max(ENDLESS_TURNS);
        for _ in 0..most_turns {
            self.world.borrow_mut().apply()?;
            self.take_turn(false)?;
            let world = self.world.borrow();
            if !world.has_progressed || world.is_over() {
                return Ok(());
            }
        }
        let message = format!("the processes took {most_turns} turns and let no time pass");
        Err(SimError::Misuse(message))
    }

    fn take_turn(&mut self, is_at_edge: bool) -> Result<()> {
        let mut world = self.world.borrow_mut();
        world.turn += 1;
        world.is_at_edge = is_at_edge;
        world.has_progressed = false;
        self.due.clear();
        self.due.extend(world.living.iter().filter(|&&process| world.is_due(process)));
        if self.due.is_empty() {
            return Ok(());
        }
        world.claims.clear();
        world.sim.drivers.are_held = true;
        drop(world);
        let outcome = self.due.iter().try_for_each(|&process| self.resume(process));
        self.world.borrow_mut().sim.drivers.are_held = false;
        outcome.map(|()| self.bury())
    }

    fn resume(&self, process: usize) -> Result<()> {
        let mut world = self.world.borrow_mut();
        world.has_progressed |= world.records[process].waits.is_empty();
        let record = &mut world.records[process];
        record.waits.clear();
        let mut body = record.body.take().expect("a living process has a body");
        drop(world);
        let progress = body.as_mut().poll(&mut Context::from_waker(Waker::noop()));

        let mut world = self.world.borrow_mut();
        let turn = world.turn;
        let record = &mut world.records[process];
        record.body = Some(body);
        let outcome = match progress {
            Poll::Ready(outcome) => outcome.map(|()| record.ended_in = Some(turn)),
            Poll::Pending if record.waits.is_empty() => {
                let message = "a process can await only what its own `Process` gives it";
                Err(SimError::Misuse(message.to_owned()))
            }
            Poll::Pending => Ok(()),
        };
        record.has_failed = outcome.is_err();
        outcome
    }

    /// Drops the processes that have ended or were cancelled.
    fn bury(&self) {
        let mut bodies = Vec::new();
        let mut world = self.world.borrow_mut();
        let World { living, records, turn, has_progressed, .. } = &mut *world;
        living.retain(|&process| {
            let record = &mut records[process];
            let is_gone = record.is_cancelled || record.ended_in.is_some();
            if is_gone {
                record.ended_in = Some(*turn);
                *has_progressed = true;
                bodies.push(record.body.take());
            }
            !is_gone
        });
        // What a process holds may call on it as it is dropped.
        drop(world);
    }
}

/// Each process holds the world that holds it, so they must be dropped by hand.
impl Drop for Scheduler<'_> {
    fn drop(&mut self) {
        let mut world = self.world.borrow_mut();
        let bodies: Vec<_> = world.records.iter_mut().map(|record| record.body.take()).collect();
        world.sim.processes_ended = world.now;
        world.sim.drivers.are_held = false;
        world.sim.set_horizon(None);
        drop(world);
        drop(bodies);
    }
}
