//! Processor time as Linux counts it, which other work on the machine changes little.

use crate::Result;

/// The unit of `/proc/self/stat`.
const TICKS_A_SECOND: f64 = 100.0;

/// The seconds that this thread has run for.
fn of_thread() -> Result<f64> {
    // That brings the count up to date.
    std::thread::yield_now();
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(counts.split(' ').next().ok_or("no time")?.parse::<f64>()? / 1e9)
}

/// The seconds of this process's threads, and of the programs that it has waited for.
fn of_all() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = status.rsplit_once(") ").ok_or("no name")?;
    let times = fields.split(' ').skip(11).take(4).map(str::parse::<f64>);
    Ok(times.sum::<std::result::Result<f64, _>>()? / TICKS_A_SECOND)
}

fn measure<T>(clock: fn() -> Result<f64>, work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = clock()?;
    let outcome = work()?;
    Ok((outcome, clock()? - start))
}

/// What `work` gives, and the seconds that it took on this thread.
pub(crate) fn on_this_thread<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    measure(of_thread, work)
}

/// What `work` gives, and the seconds that it took with its threads and programs, to a hundredth.
pub(crate) fn in_all<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    measure(of_all, work)
}
