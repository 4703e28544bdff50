//! Concurrent processes: `async` code that awaits clocks, time, conditions and streams.

mod idle;
mod pokes;
mod ports;
mod report;
mod scheduler;
mod streams;
mod timing;
mod wait;
mod world;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::panic::Location;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use gatesmith_dsl::BigUint;
use gatesmith_dsl::netlist::Site;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use twox_hash::XxHash3_128;

use crate::{Result, Sim, SimError, words};
use scheduler::Scheduler;
use wait::{Goal, Wake};
use world::{Record, World};

/// One process's way to a simulation. [`Sim::run_processes`] makes the first.
///
/// Processes run in turns. In a turn they all see the same values, and their pokes take effect
/// together once it is over. A process that an edge wakes is like a register on that edge: it sees
/// the values from just before it, and the design sees its pokes just after.
pub struct Process<'a> {
    world: Rc<RefCell<World<'a>>>,
    id: usize,
    seed: u64,
    rng: RefCell<ChaCha8Rng>,
    /// How many processes of each name it has started.
    children: RefCell<HashMap<String, u64>>,
}

/// A process that was started, to [`join`](Process::join) or [`cancel`](Process::cancel).
/// Dropping this leaves it running.
pub struct Task<T> {
    run: Rc<()>,
    id: usize,
    outcome: Rc<Cell<Option<T>>>,
}

impl Sim {
    /// Runs `main` as a [`Process`], until it and all that were [spawned](Process::spawn) have
    /// ended, and returns its value. The first error ends them all.
    #[track_caller]
    pub fn run_processes<'a, T: 'a>(
        &'a mut self,
        main: impl AsyncFnOnce(&Process<'a>) -> Result<T> + 'a,
    ) -> Result<T> {
        let seed = self.rng.random();
        let scheduler = Scheduler::new(self)?;
        let record = Record::new("main".to_owned(), seed, Location::caller());
        let task = start(&scheduler.world, record, main);
        scheduler.run()?;
        Ok(task.outcome.take().expect("a run lasts until its main process has ended"))
    }
}

fn start<'a, T: 'a>(
    world: &Rc<RefCell<World<'a>>>,
    mut record: Record<'a>,
    body: impl AsyncFnOnce(&Process<'a>) -> Result<T> + 'a,
) -> Task<T> {
    let id = world.borrow().records.len();
    let process = Process {
        world: Rc::clone(world),
        id,
        seed: record.seed,
        rng: RefCell::new(ChaCha8Rng::seed_from_u64(record.seed)),
        children: RefCell::default(),
    };
    let outcome = Rc::new(Cell::new(None));
    let task = Task { run: Rc::clone(&world.borrow().identity), id, outcome: Rc::clone(&outcome) };
    record.body = Some(Box::pin(async move {
        outcome.set(Some(body(&process).await?));
        Ok(())
    }));
    world.borrow_mut().add(record);
    task
}

impl<'a> Process<'a> {
    /// Acts on the simulation for the user's line `site`.
    fn at<R>(&self, site: Site, action: impl FnOnce(&mut World<'a>) -> R) -> R {
        let mut world = self.world.borrow_mut();
        world.records[self.id].site = site;
        action(&mut world)
    }

    /// A child's random numbers follow from its name, not from when it was started.
    fn child(&self, name: &str, site: Site) -> Record<'a> {
        let mut children = self.children.borrow_mut();
        let namesakes = children.entry(name.to_owned()).or_default();
        *namesakes += 1;
        let key = [&namesakes.to_le_bytes(), name.as_bytes()].concat();
        Record::new(name.to_owned(), XxHash3_128::oneshot_with_seed(self.seed, &key) as u64, site)
    }

    /// Starts a process, in the next turn. The run lasts until it ends.
    ///
    /// It may borrow what lives outside the run. Use `async move` to give it anything else.
    #[track_caller]
    pub fn spawn<T: 'a>(
        &self,
        name: &str,
        body: impl AsyncFnOnce(&Process<'a>) -> Result<T> + 'a,
    ) -> Task<T> {
        start(&self.world, self.child(name, Location::caller()), body)
    }

    /// Like [`spawn`](Process::spawn), for a model or a monitor that need never end. The run does
    /// not wait for it, and it never runs out of patience. Its errors count.
    #[track_caller]
    pub fn background(
        &self,
        name: &str,
        body: impl AsyncFnOnce(&Process<'a>) -> Result<()> + 'a,
    ) -> Task<()> {
        let mut record = self.child(name, Location::caller());
        record.is_background = true;
        start(&self.world, record, body)
    }

    fn id_of<T>(&self, task: &Task<T>, site: Site) -> Result<usize> {
        match self.at(site, |world| Rc::ptr_eq(&world.identity, &task.run)) {
            true => Ok(task.id),
            false => Err(SimError::Misuse("this task belongs to another run".to_owned())),
        }
    }

    /// Waits for a process to end, and gives its value.
    #[track_caller]
    pub fn join<T>(&self, task: Task<T>) -> impl Future<Output = Result<T>> {
        let site = Location::caller();
        async move {
            let process = self.id_of(&task, site)?;
            self.wait(self.waiting(Goal::Plain, Wake::End { process }, site)).await;
            Ok(task.outcome.take().expect("a process that can be joined was not cancelled"))
        }
    }

    /// Ends a process wherever it waits, once this turn is over.
    #[track_caller]
    pub fn cancel<T>(&self, task: Task<T>) -> Result<()> {
        let process = self.id_of(&task, Location::caller())?;
        self.world.borrow_mut().records[process].is_cancelled = true;
        Ok(())
    }

    /// Awaits both until one ends, and drops the other. In a tie `one` wins.
    pub async fn first<T>(
        &self,
        one: impl Future<Output = Result<T>>,
        other: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut one = pin!(one);
        let mut other = pin!(other);
        poll_fn(|context| {
            let earlier_waits = self.wait_count();
            let mut outcome = one.as_mut().poll(context);
            if outcome.is_pending() {
                outcome = other.as_mut().poll(context);
            }
            if outcome.is_ready() {
                self.world.borrow_mut().records[self.id].waits.truncate(earlier_waits);
            }
            outcome
        })
        .await
    }

    /// Awaits `work`, and fails if `limit` ends before it: `p.timeout(p.delay_ns(500), work)`.
    #[track_caller]
    pub fn timeout<T>(
        &self,
        limit: impl Future<Output = Result<()>>,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        let site = Location::caller();
        async move {
            let start = self.world.borrow().steps;
            let waits_of_work = Cell::new(0..0);
            let mut work = pin!(work);
            let watched_work = poll_fn(|context| -> Poll<_> {
                let first = self.wait_count();
                let outcome = work.as_mut().poll(context);
                waits_of_work.set(first..self.wait_count());
                outcome
            });
            let expiry = async {
                limit.await?;
                Err(self.at(site, |world| {
                    world.timeout(&world.records[self.id].waits[waits_of_work.take()], start)
                }))
            };
            self.first(watched_work, expiry).await
        }
    }

    fn wait_count(&self) -> usize {
        self.world.borrow().records[self.id].waits.len()
    }

    /// `width` random bits. Each process has its own, from the simulation's seed and its name.
    pub fn random(&self, width: u32) -> BigUint {
        words::random(&mut *self.rng.borrow_mut(), width)
    }

    /// A random number below `limit`, or zero if that is zero.
    pub fn random_below(&self, limit: u64) -> u64 {
        self.rng.borrow_mut().random_range(0..limit.max(1))
    }
}
