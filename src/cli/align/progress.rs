//! A progress bar on a terminal's standard error, which counts the array's cycles.

use std::cell::Cell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) struct Progress {
    bar: ProgressBar,
    /// Where the bar stands once the batch under way is done. Tracing again takes cycles that
    /// cannot be foreseen, and the bar waits there for them.
    limit: Cell<u64>,
}

impl Progress {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} building the aligner ({elapsed})");
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        bar.set_style(style.expect("the template is valid"));
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, limit: Cell::new(0) }
    }

    pub(crate) fn start(&self, cycles: u64) {
        let style = ProgressStyle::with_template("aligning {wide_bar} {percent:>3}% ({eta} left)");
        self.bar.set_style(style.expect("the template is valid"));
        self.bar.set_length(cycles);
        self.bar.reset();
    }

    /// For work of unknown length: says how many `things` are done.
    pub(crate) fn count(&self, things: &str, done: usize) {
        let style = ProgressStyle::with_template("{spinner} {pos} {msg} ({elapsed})");
        self.bar.set_style(style.expect("the template is valid"));
        self.bar.set_message(things.to_owned());
        self.bar.inc(done as u64);
    }

    /// Does `work`, which should take `cycles`.
    pub(crate) fn batch<R>(&self, cycles: u64, work: impl FnOnce() -> R) -> R {
        self.limit.set(self.limit.get() + cycles);
        let result = work();
        self.bar.set_position(self.limit.get());
        result
    }

    pub(crate) fn tick(&self, cycles: u64) {
        self.bar.set_position(self.limit.get().min(self.bar.position() + cycles));
    }

    /// Takes the bar off the screen while `print` runs.
    pub(crate) fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        self.bar.suspend(print)
    }
}
