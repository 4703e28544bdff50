//! Sleeping between tries at a lock.

use gatesmith_dsl::prelude::*;
use serde::Serialize;

/// How long a client sleeps after a failed try. Its first sleep follows from its number, each
/// further one is a cycle longer, and after the longest comes the shortest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::Args)]
#[non_exhaustive]
pub struct Backoff {
    /// The shortest sleep of the kinds that back off, in cycles
    #[arg(long, default_value_t = Self::default().min_backoff, value_name = "CYCLES")]
    pub min_backoff: u32,
    /// Their longest sleep
    #[arg(long, default_value_t = Self::default().max_backoff, value_name = "CYCLES")]
    pub max_backoff: u32,
}

impl Default for Backoff {
    fn default() -> Self {
        Self::new(16, 127)
    }
}

impl Backoff {
    const LONGEST: u32 = 10_000;

    /// Sleeps of `min_backoff` to `max_backoff` cycles.
    pub fn new(min_backoff: u32, max_backoff: u32) -> Self {
        Self { min_backoff, max_backoff }
    }

    /// A warning, if they were chosen for a lock that has no use for them.
    pub(super) fn warning(self, is_used: bool) -> Option<String> {
        let warning = "this kind never sleeps, so `.min_backoff` and `.max_backoff` do nothing";
        (!is_used && self != Self::default()).then(|| warning.to_owned())
    }

    /// Whether these are sleeps. If not, it refuses the design.
    pub(super) fn check(self, m: &Module) -> bool {
        let Self { min_backoff: min, max_backoff: max } = self;
        let fits = 1 <= min && min <= max && max <= Self::LONGEST;
        if !fits {
            let most = Self::LONGEST;
            m.error(format!(
                "sleeps need 1 <= min-backoff <= max-backoff <= {most}, not {min} and {max}"
            ));
        }
        fits
    }

    pub(super) fn shape(self) -> Sig {
        upto(self.max_backoff.into())
    }

    pub(super) fn first_sleep(self, client: u32) -> u32 {
        self.min_backoff + client % (self.max_backoff - self.min_backoff + 1)
    }

    /// High in the last cycle of each sleep. While `restart` is high, the next sleep is `first`.
    #[named]
    pub(super) fn wakes(self, m: &Module, first: Sig, restart: Sig, asleep: Sig) -> Sig {
        let length = m.reg(self.shape());
        let slept = m.reg(self.shape());
        let wakes = asleep & slept.eq(length);
        slept.next(asleep.mux(slept + 1, 1));
        m.when(restart, || length.next(first)).elsewhen(wakes, || {
            length.next(length.eq(self.max_backoff).mux(self.min_backoff, length + 1));
        });
        wakes
    }
}
