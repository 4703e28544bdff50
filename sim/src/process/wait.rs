//! What a process can wait for, and the one place where it gives up its turn.

use std::future::poll_fn;
use std::task::Poll;

use gatesmith_dsl::netlist::{Edge, Site};

use super::Process;
use super::world::World;

/// What wakes a process.
#[derive(Clone, Copy)]
pub(super) enum Wake {
    /// A clock has had `count` such edges in this run.
    Edge {
        clock: usize,
        edge: Edge,
        count: u64,
    },
    /// In picoseconds.
    Time(u64),
    /// A later turn than this, and none that comes before an edge.
    TurnAfter(u64),
    /// A driver has moved more words than `moved`.
    Word {
        driver: usize,
        moved: u64,
    },
    End {
        process: usize,
    },
}

/// What it looks for when it wakes. If that is not so, it waits again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Nothing more.
    Plain,
    Condition,
    /// A wider value is only a condition.
    Value {
        pin: usize,
        value: u64,
    },
    Change {
        pin: usize,
    },
    Words {
        left: u64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub goal: Goal,
    pub wake: Wake,
    pub site: Site,
    /// The step at which it began.
    pub since: u64,
}

impl Waiting {
    pub(super) fn is_join(&self) -> bool {
        matches!(self.wake, Wake::End { .. })
    }
}

impl World<'_> {
    pub(super) fn edge_count(&self, clock: usize, edge: Edge) -> u64 {
        match edge {
            Edge::Rising => self.clocks[clock].rises,
            Edge::Falling => self.clocks[clock].falls,
        }
    }

    pub(super) fn has_come(&self, wake: Wake) -> bool {
        match wake {
            Wake::Edge { clock, edge, count } => self.edge_count(clock, edge) >= count,
            Wake::Time(time) => self.now >= time,
            Wake::TurnAfter(turn) => self.turn > turn && !self.is_at_edge,
            Wake::Word { driver, moved } => self.sim.drivers.moved(driver) > moved,
            Wake::End { process } => {
                self.records[process].ended_in.is_some_and(|turn| turn < self.turn)
            }
        }
    }
}

impl Process<'_> {
    /// A wait that begins now.
    pub(super) fn waiting(&self, goal: Goal, wake: Wake, site: Site) -> Waiting {
        Waiting { goal, wake, site, since: self.world.borrow().steps }
    }

    pub(super) fn wait(&self, waiting: Waiting) -> impl Future<Output = ()> {
        poll_fn(move |_| {
            self.at(waiting.site, |world| {
                if !world.has_come(waiting.wake) {
                    world.records[self.id].waits.push(waiting);
                    return Poll::Pending;
                }
                // To look at a condition that is still false is no progress.
                let is_a_look = matches!(waiting.wake, Wake::TurnAfter(_));
                world.has_progressed |= !is_a_look || waiting.goal == Goal::Plain;
                Poll::Ready(())
            })
        })
    }
}
