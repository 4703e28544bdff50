//! One attempt at a unit and a time for each job.
//!
//! It goes from the last job to the first. A result must come in a cycle in which the inlets that
//! need it capture nothing else, and once those are known its job can always move earlier.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jobs::{Inlet, Jobs, Unit};
use super::windows::Windows;
use crate::alu::compile::graph::Site;
use crate::alu::pool::Pool;

#[derive(Debug, Clone, Copy)]
pub(super) struct Seat {
    pub unit: Unit,
    pub time: i64,
}

/// What is taken, in each cycle of the interval.
struct Table<'a> {
    jobs: &'a Jobs,
    interval: i64,
    seats: Vec<Option<Seat>>,
    units: FxHashSet<(Unit, i64)>,
    /// With the job whose result is captured.
    inlets: FxHashMap<(Inlet, i64), usize>,
    /// The hardware reports only the instruction that stopped it, so each has one cause.
    sites: FxHashMap<i64, Site>,
}

/// Each job's seat, with the first at time 0. With `random`, choices are made by chance.
pub(super) fn place(
    jobs: &Jobs,
    pool: &Pool,
    mut windows: Windows,
    mut random: Option<&mut ChaCha8Rng>,
) -> Option<Vec<Seat>> {
    let interval = windows.interval;
    let mut table = Table {
        jobs,
        interval,
        seats: vec![None; jobs.all.len()],
        units: FxHashSet::default(),
        inlets: FxHashMap::default(),
        sites: FxHashMap::default(),
    };
    let mut waiting = Vec::from_iter(0..jobs.all.len());
    if let Some(random) = &mut random {
        waiting.shuffle(random);
    }
    // Jobs on a recurrence have the least room, so they go first.
    let urgency = |windows: &Windows, job: usize| {
        let room = windows.latest[job] - windows.earliest[job];
        (room.min(interval), -windows.latest[job])
    };
    while let Some(next) = (0..waiting.len()).min_by_key(|&at| urgency(&windows, waiting[at])) {
        let job = waiting.remove(next);
        let mut units = jobs.all[job].need.units(pool);
        let first = random.as_mut().map_or(job, |random| random.random_range(0..units.len()));
        let turn = first % units.len();
        units.rotate_left(turn);
        let latest = windows.latest[job];
        let times = (windows.earliest[job].max(latest - interval)..=latest).rev();
        let mut seats = times.flat_map(|time| units.iter().map(move |&unit| Seat { unit, time }));
        let seat = seats.find(|&seat| table.take(job, seat))?;
        windows.fix(jobs, job, seat.time);
    }
    let seats = Vec::from_iter(table.seats.into_iter().flatten());
    let start = seats.iter().map(|seat| seat.time).min().unwrap_or(0);
    Some(seats.into_iter().map(|seat| Seat { time: seat.time - start, ..seat }).collect())
}

impl Table<'_> {
    /// Gives `job` the seat, if it is free.
    fn take(&mut self, job: usize, seat: Seat) -> bool {
        let slot = seat.time.rem_euclid(self.interval);
        let site = self.jobs.all[job].site;
        let has_other_site =
            site.zip(self.sites.get(&slot)).is_some_and(|(own, &other)| own != other);
        if has_other_site || self.units.contains(&(seat.unit, slot)) {
            return false;
        }
        let Some(captures) = self.captures(job, seat) else { return false };
        self.inlets.extend(captures);
        self.units.insert((seat.unit, slot));
        self.sites.extend(site.map(|site| (slot, site)));
        self.seats[job] = Some(seat);
        true
    }

    /// Those that join a job in this seat to the jobs that are placed, unless one is not possible.
    fn captures(&self, job: usize, seat: Seat) -> Option<Vec<((Inlet, i64), usize)>> {
        let seat_of = |other: usize| if other == job { Some(seat) } else { self.seats[other] };
        let ready = |job: usize, seat: Seat| seat.time + self.jobs.all[job].latency;
        let mut wanted = Vec::new();
        for deposit in &self.jobs.all[job].deposits {
            wanted.push(((deposit.inlet, ready(job, seat).rem_euclid(self.interval)), job));
        }
        for edge in &self.jobs.touching[job] {
            let (Some(from), Some(to), Some(side)) =
                (seat_of(edge.from), seat_of(edge.to), edge.side)
            else {
                continue;
            };
            let ready = ready(edge.from, from);
            if to.time + edge.distance * self.interval >= ready {
                let inlet = Inlet { unit: to.unit, side };
                wanted.push(((inlet, ready.rem_euclid(self.interval)), edge.from));
            } else if from.unit != to.unit {
                return None;
            }
        }
        let is_free = |&(capture, source): &((Inlet, i64), usize)| {
            self.inlets.get(&capture).is_none_or(|&other| other == source)
                && wanted.iter().all(|&(rival, other)| rival != capture || other == source)
        };
        wanted.iter().all(is_free).then_some(wanted)
    }
}
