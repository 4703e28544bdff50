//! Signs of life on stderr while a tool runs.

use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use gatesmith_tools::{ToolError, note};

const LINE_EVERY: Duration = Duration::from_secs(10);

/// Runs a command to its end, showing `title` and the time so far.
pub fn run(title: &str, command: &mut Command) -> Result<(), ToolError> {
    during(title, || gatesmith_tools::run(command).map(drop))
}

/// Does `work`, showing `title` and the time so far.
pub fn during<R>(title: &str, work: impl FnOnce() -> R) -> R {
    let (running, done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || show(title, &done));
        let _running = running;
        work()
    })
}

/// Shows `title` until the other end of `done` is dropped.
fn show(title: &str, done: &Receiver<()>) {
    #[cfg(feature = "spinners")]
    spin_on_a_terminal(title, done);
    let start = Instant::now();
    while still_runs_after(LINE_EVERY, done) {
        note(format_args!("{title} ({} s)", start.elapsed().as_secs()));
    }
}

/// Returns at once if stderr is no terminal, and otherwise when the work is done.
#[cfg(feature = "spinners")]
fn spin_on_a_terminal(title: &str, done: &Receiver<()>) {
    use std::sync::LazyLock;

    use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

    const TICK: Duration = Duration::from_millis(200);
    /// Shared, so that runs in parallel get a line each.
    static SPINNERS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").unwrap();
    let spinner = SPINNERS.add(ProgressBar::new_spinner().with_style(style));
    while !spinner.is_hidden() && still_runs_after(TICK, done) {
        spinner.set_message(title.to_owned());
        spinner.tick();
    }
    spinner.finish_and_clear();
}

fn still_runs_after(time: Duration, done: &Receiver<()>) -> bool {
    done.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
}
