//! The registers of each inlet.
//!
//! In a loop, a result that is written to register `r` is in `r + 1` a pass later. So each takes a
//! register for every pass that it lives, and iterations never overwrite each other's.

use std::collections::{BTreeMap, BTreeSet};

use super::jobs::{Deposit, Inlet, Input, Jobs};
use super::placement::Seat;
use super::{Capture, Kernel, Pace, Placed};
use crate::alu::compile::graph::Id;
use crate::alu::hardware::instruction::{Feed, REGISTERS, ROTATING_REGISTERS};

/// An operand that is some job's result.
struct Use<'a> {
    job: usize,
    /// From the start of the iteration that made the result.
    time: i64,
    initial: &'a [Id],
}

struct Allocator<'a> {
    jobs: &'a Jobs,
    seats: &'a [Seat],
    interval: i64,
    kernel: Kernel,
    /// What the loop needs.
    deposits: BTreeSet<Deposit>,
    taken: BTreeSet<(Inlet, usize)>,
}

/// The kernel and what must be in its registers before it, unless an inlet has too few.
pub(super) fn allocate(
    jobs: &Jobs,
    seats: &[Seat],
    interval: usize,
    rotates: bool,
) -> Option<(Kernel, Vec<Deposit>)> {
    let mut allocator = Allocator {
        jobs,
        seats,
        interval: interval as i64,
        kernel: without_registers(jobs, seats, interval, rotates),
        deposits: BTreeSet::new(),
        taken: BTreeSet::new(),
    };
    for (source, job) in jobs.all.iter().enumerate() {
        for deposit in &job.deposits {
            allocator.taken.insert((deposit.inlet, deposit.register));
            allocator.capture(deposit.inlet, source, deposit.register);
        }
    }
    let mut uses: BTreeMap<(Inlet, usize), Vec<Use>> = BTreeMap::new();
    for (job, seat) in seats.iter().enumerate() {
        for (side, input) in jobs.all[job].inputs.iter().enumerate() {
            let inlet = Inlet { unit: seat.unit, side };
            match input {
                Input::Zero => {}
                &Input::Steady(node) => allocator.steady(inlet, job, node)?,
                Input::Result { job: source, initial } => {
                    let time = seat.time + (initial.len() * interval) as i64;
                    uses.entry((inlet, *source)).or_default().push(Use { job, time, initial });
                }
            }
        }
    }
    for ((inlet, source), uses) in uses {
        match rotates {
            true => allocator.rotating(inlet, source, &uses)?,
            false => allocator.still(inlet, source, &uses)?,
        }
    }
    Some((allocator.kernel, allocator.deposits.into_iter().collect()))
}

fn without_registers(jobs: &Jobs, seats: &[Seat], interval: usize, rotates: bool) -> Kernel {
    let mut operations = Vec::new();
    let mut end = 0;
    for (job, seat) in jobs.all.iter().zip(seats) {
        end = end.max(seat.time + job.latency);
        operations.push(Placed {
            action: job.action.clone(),
            site: job.site,
            stride: job.stride,
            is_conditional: job.is_conditional,
            unit: seat.unit,
            time: seat.time as usize,
            feeds: [(Feed::Zero, 0); 3],
        });
    }
    let stages = end as usize / interval + 1;
    Kernel { pace: Pace { interval, stages }, rotates, operations, captures: Vec::new() }
}

impl Allocator<'_> {
    fn ready(&self, job: usize) -> i64 {
        self.seats[job].time + self.jobs.all[job].latency
    }

    fn capture(&mut self, inlet: Inlet, source: usize, register: usize) {
        let time = self.ready(source) as usize;
        self.kernel.captures.push(Capture {
            inlet,
            source: self.seats[source].unit,
            time,
            register,
        });
    }

    /// Takes the first of some registers that is free.
    fn take(&mut self, inlet: Inlet, mut among: std::ops::Range<usize>) -> Option<usize> {
        among.find(|&register| self.taken.insert((inlet, register)))
    }

    fn steady(&mut self, inlet: Inlet, job: usize, node: Id) -> Option<()> {
        let is_same = |deposit: &&Deposit| {
            (deposit.node, deposit.inlet) == (node, inlet) && deposit.register >= ROTATING_REGISTERS
        };
        let register = match self.deposits.iter().find(is_same) {
            Some(deposit) => deposit.register,
            None => self.take(inlet, ROTATING_REGISTERS..REGISTERS)?,
        };
        self.deposits.insert(Deposit { node, inlet, register });
        self.kernel.operations[job].feeds[inlet.side] = (Feed::Register, register);
        Some(())
    }

    fn feed(&mut self, inlet: Inlet, source: usize, usage: &Use, register: usize) {
        let feed = match usage.time - self.ready(source) {
            ..0 => Feed::Own,
            0 => Feed::Passing,
            1.. => Feed::Register,
        };
        self.kernel.operations[usage.job].feeds[inlet.side] = (feed, register);
    }

    fn needs_capture(&self, source: usize, uses: &[Use]) -> bool {
        uses.iter().any(|usage| usage.time >= self.ready(source))
    }

    /// In a kernel that runs once.
    fn still(&mut self, inlet: Inlet, source: usize, uses: &[Use]) -> Option<()> {
        let deposit = self.jobs.all[source].deposits.iter().find(|deposit| deposit.inlet == inlet);
        let register = match deposit {
            Some(deposit) => deposit.register,
            None => self.take(inlet, 0..REGISTERS)?,
        };
        if deposit.is_none() && self.needs_capture(source, uses) {
            self.capture(inlet, source, register);
        }
        for usage in uses {
            self.feed(inlet, source, usage, register);
        }
        Some(())
    }

    fn rotating(&mut self, inlet: Inlet, source: usize, uses: &[Use]) -> Option<()> {
        // Ages are in passes since the capture. A first value is there from pass 0, long before.
        let interval = self.interval;
        let stage = self.ready(source) / interval;
        let age = |usage: &Use| usage.time / interval - stage;
        let oldest = uses.iter().map(age).fold(0, i64::max);
        let has_first_values = uses.iter().any(|usage| !usage.initial.is_empty());
        let youngest = uses.iter().map(age).fold(0, i64::min);
        let youngest = if has_first_values { youngest.min(1 - stage) } else { youngest };
        let mut last = 0;
        for _ in youngest..=oldest {
            last = self.take(inlet, 0..ROTATING_REGISTERS)?;
        }
        let at_age = |age: i64| (last as i64 - oldest + age) as usize;

        if self.needs_capture(source, uses) {
            self.capture(inlet, source, at_age(0));
        }
        for usage in uses {
            self.feed(inlet, source, usage, at_age(age(usage)));
            for (before, &node) in (1..).zip(usage.initial.iter().rev()) {
                self.deposits.insert(Deposit { node, inlet, register: at_age(before - stage) });
            }
        }
        Some(())
    }
}
