//! Keeps only the last cycles of a waveform, which are those that led to a failure.

use std::collections::VecDeque;
use std::io;

use gatesmith_tools::WholeFile;

use super::Canvas;

/// Holds its changes back until it finishes.
pub(super) struct Window {
    canvas: Box<dyn Canvas>,
    most_cycles: u64,
    /// All that is left of what came before `events`.
    start: Snapshot,
    events: VecDeque<Event>,
    /// The values of the changes among `events`.
    words: VecDeque<u64>,
    /// Those that begin among `events`.
    cycles: u64,
}

#[derive(Default)]
struct Snapshot {
    ticks: Option<u64>,
    /// By variable.
    values: Vec<Option<Vec<u64>>>,
}

#[derive(Clone, Copy)]
enum Event {
    Cycle,
    Move(u64),
    Change { variable: u32, words: u32 },
}

impl Window {
    pub(super) fn new(canvas: Box<dyn Canvas>, most_cycles: u64) -> Self {
        Self {
            canvas,
            most_cycles,
            start: Snapshot::default(),
            events: VecDeque::new(),
            words: VecDeque::new(),
            cycles: 0,
        }
    }

    /// Moves the start on to just before the oldest cycle that is to be kept.
    fn forget_old_cycles(&mut self) {
        while let Some(&event) = self.events.front() {
            match event {
                Event::Cycle if self.cycles <= self.most_cycles => return,
                Event::Cycle => self.cycles -= 1,
                Event::Move(ticks) => self.start.ticks = Some(ticks),
                Event::Change { variable, words } => {
                    let values = &mut self.start.values;
                    values.resize(values.len().max(variable as usize + 1), None);
                    let value = values[variable as usize].get_or_insert_default();
                    value.clear();
                    value.extend(self.words.drain(..words as usize));
                }
            }
            self.events.pop_front();
        }
    }
}

impl Canvas for Window {
    fn move_to(&mut self, ticks: u64) -> io::Result<()> {
        self.events.push_back(Event::Move(ticks));
        Ok(())
    }

    fn change(&mut self, variable: usize, value: &[u64]) -> io::Result<()> {
        let change = Event::Change { variable: variable as u32, words: value.len() as u32 };
        self.events.push_back(change);
        self.words.extend(value);
        Ok(())
    }

    fn begin_cycle(&mut self) {
        self.events.push_back(Event::Cycle);
        self.cycles += 1;
        if self.cycles > self.most_cycles {
            self.forget_old_cycles();
        }
    }

    fn finish(self: Box<Self>) -> io::Result<WholeFile> {
        let Self { mut canvas, start, events, mut words, .. } = *self;
        start.ticks.into_iter().try_for_each(|ticks| canvas.move_to(ticks))?;
        for (variable, value) in start.values.iter().enumerate() {
            value.iter().try_for_each(|value| canvas.change(variable, value))?;
        }
        let mut words = &*words.make_contiguous();
        for event in events {
            match event {
                Event::Cycle => {}
                Event::Move(ticks) => canvas.move_to(ticks)?,
                Event::Change { variable, words: count } => {
                    let value = words.split_off(..count as usize).expect("each has its words");
                    canvas.change(variable as usize, value)?;
                }
            }
        }
        canvas.finish()
    }
}
