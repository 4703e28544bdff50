//! Puts work in an order in which each region is entered as seldom as may be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Graph, RamColumn, Word};
use super::layout::Cell;
use super::regions::{Condition, Region};
use super::work::{Action, Task, Work};

#[derive(Debug, Clone, Copy)]
pub(super) enum Step {
    If(Condition),
    Else,
    End,
    Do(Action),
    /// Sets the bits of `mask` at an address within the RAM's depth. `data` has no others.
    Write {
        column: RamColumn,
        address: Word,
        data: Word,
        mask: u64,
    },
    Copy {
        from: Cell,
        to: Cell,
    },
    /// Raises the flags of what reads a RAM.
    Written {
        ram: u32,
    },
    /// Lowers the flags of a piece of work.
    Done {
        work: usize,
    },
}

/// What can be done in one region now.
#[derive(Default)]
struct Agenda {
    /// Ranks and tasks.
    tasks: BinaryHeap<Reverse<(u32, usize)>>,
    /// The regions just within it that have something to do, by their last ranks.
    inner: BinaryHeap<Reverse<(u32, Region)>>,
    /// The highest rank of all its tasks. By then, it is likely that all of them can be done.
    last_rank: u32,
    /// It is being visited, or the region around it knows that it should be.
    is_due: bool,
}

struct Scheduler<'a> {
    work: &'a Work,
    agendas: Vec<Agenda>,
    /// For each word, the tasks that have still to make it.
    makers: Vec<u32>,
    /// For each word.
    waiting_tasks: Vec<Vec<u32>>,
    /// For each task.
    missing_words: Vec<u32>,
    steps: Vec<Step>,
}

pub(super) fn schedule(graph: &Graph, work: &Work) -> Vec<Step> {
    let mut scheduler = Scheduler {
        work,
        agendas: work.regions.all().map(|_| Agenda::default()).collect(),
        makers: vec![0; graph.len()],
        waiting_tasks: vec![Vec::new(); graph.len()],
        missing_words: vec![0; work.tasks.len()],
        steps: Vec::new(),
    };
    for task in &work.tasks {
        let mut region = task.region;
        while let Some(nesting) = work.regions.nesting(region) {
            let last_rank = &mut scheduler.agendas[region.index()].last_rank;
            *last_rank = task.rank.max(*last_rank);
            region = nesting.outer;
        }
    }
    for word in work.tasks.iter().filter_map(|task| task.action.result()) {
        scheduler.makers[word.index()] += 1;
    }
    for (index, task) in work.tasks.iter().enumerate() {
        work.for_each_read(graph, task, |word| scheduler.await_word(index, word));
        if scheduler.missing_words[index] == 0 {
            scheduler.offer(index);
        }
    }
    scheduler.visit(Region::ALWAYS);
    assert!(scheduler.missing_words.iter().all(|&count| count == 0), "no task waits for itself");
    scheduler.steps
}

impl Scheduler<'_> {
    fn await_word(&mut self, task: usize, word: Word) {
        if self.makers[word.index()] > 0 {
            self.waiting_tasks[word.index()].push(task as u32);
            self.missing_words[task] += 1;
        }
    }

    fn offer(&mut self, task: usize) {
        let Task { mut region, rank, .. } = self.work.tasks[task];
        self.agendas[region.index()].tasks.push(Reverse((rank, task)));
        while !std::mem::replace(&mut self.agendas[region.index()].is_due, true)
            && let Some(nesting) = self.work.regions.nesting(region)
        {
            let last_rank = self.agendas[region.index()].last_rank;
            self.agendas[nesting.outer.index()].inner.push(Reverse((last_rank, region)));
            region = nesting.outer;
        }
    }

    /// Its own tasks come first, so that the regions within have the more to do when entered.
    fn visit(&mut self, region: Region) {
        loop {
            let agenda = &mut self.agendas[region.index()];
            if let Some(Reverse((_, task))) = agenda.tasks.pop() {
                self.perform(self.work.tasks[task].action);
            } else if let Some(Reverse((_, inner))) = agenda.inner.pop() {
                self.branch(inner);
            } else {
                agenda.is_due = false;
                return;
            }
        }
    }

    fn branch(&mut self, region: Region) {
        let regions = &self.work.regions;
        // It may have had its turn as an `else`.
        let nesting = regions.nesting(region).filter(|_| self.agendas[region.index()].is_due);
        let Some(nesting) = nesting else { return };
        self.steps.push(Step::If(nesting.condition));
        self.visit(region);
        if let Some(other) = regions.find(nesting.outer, !nesting.condition)
            && self.agendas[other.index()].is_due
        {
            self.steps.push(Step::Else);
            self.visit(other);
        }
        self.steps.push(Step::End);
    }

    fn perform(&mut self, action: Action) {
        self.steps.push(Step::Do(action));
        let Some(word) = action.result() else { return };
        self.makers[word.index()] -= 1;
        if self.makers[word.index()] > 0 {
            return;
        }
        for task in std::mem::take(&mut self.waiting_tasks[word.index()]) {
            self.missing_words[task as usize] -= 1;
            if self.missing_words[task as usize] == 0 {
                self.offer(task as usize);
            }
        }
    }
}
