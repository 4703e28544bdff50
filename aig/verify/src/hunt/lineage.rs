//! Where a pattern's state came from. Its inputs follow from the seed, so none is stored.

use std::sync::Arc;

/// What a lane has done since it last took a state from elsewhere.
pub(super) struct Stretch {
    /// The time of the hunt at which it began.
    pub since: u64,
    /// The cycles from reset before that.
    depth: u64,
    /// The pattern whose state all of the lane took, unless it started from reset.
    parent: Option<Origin>,
}

/// A pattern's past.
#[derive(Clone)]
pub(super) struct Origin {
    pub stretch: Arc<Stretch>,
    pub pattern: u64,
}

/// A cycle, as the time and the pattern that its random inputs belong to.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub time: u64,
    pub pattern: u64,
}

impl Stretch {
    pub(super) fn new(since: u64, parent: Option<Origin>) -> Arc<Self> {
        let depth = parent.as_ref().map_or(0, |parent| parent.stretch.depth_at(since));
        Arc::new(Self { since, depth, parent })
    }

    /// The cycles from reset up to `time`.
    pub(super) fn depth_at(&self, time: u64) -> u64 {
        self.depth + time - self.since
    }
}

/// A long chain is too deep to drop by recursion.
impl Drop for Stretch {
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut stretch) = next.and_then(|origin| Arc::into_inner(origin.stretch)) {
            next = stretch.parent.take();
        }
    }
}

impl Origin {
    /// The cycles from reset, up to and including `last`.
    pub(super) fn steps(&self, last: u64) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut end = self.stretch.since + (last + 1 - self.stretch.depth);
        let mut next = Some(self);
        while let Some(&Self { ref stretch, pattern }) = next {
            steps.extend((stretch.since..end).rev().map(|time| Step { time, pattern }));
            end = stretch.since;
            next = stretch.parent.as_ref();
        }
        steps.reverse();
        steps
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "pattern {} since {}", self.pattern, self.stretch.since)
    }
}
