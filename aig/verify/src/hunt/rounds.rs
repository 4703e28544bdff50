//! How many cycles go by before the patterns are looked at again.

/// The usual cycles between two steerings.
const INTERVAL: u64 = 32;
/// Of the steerings in a period, up to `BURST` come after single cycles. They keep a rare state
/// that the next random input would leave, as in a lock that wants one key after another.
const PERIOD: u64 = 96;
const BURST: u64 = 64;
/// Steering costs by the latch, so a burst is shorter beyond so many.
const LATCHES_FOR_BURSTS: u64 = 1 << 11;
/// The interval grows with the patterns beyond so many, since their states leave the GPU for it.
const PATTERNS_PER_INTERVAL: u64 = 1 << 14;
/// The longest round, which bounds how late a hunt stops.
const LONGEST: u64 = 256;

pub(super) struct Rounds {
    /// The user's interval. 0 is never.
    every: Option<u64>,
    interval: u64,
    burst: u64,
    steerings: u64,
    until_steering: u64,
    /// The longest round that the constraints let many patterns survive.
    longest: u64,
}

impl Rounds {
    pub(super) fn new(every: Option<u64>, latches: usize, patterns: u64) -> Self {
        let scale = patterns.div_ceil(PATTERNS_PER_INTERVAL).min(LONGEST / INTERVAL);
        let burst = BURST / (latches as u64).div_ceil(LATCHES_FOR_BURSTS).max(1);
        let interval = INTERVAL * scale;
        let mut rounds =
            Self { every, interval, burst, steerings: 0, until_steering: 0, longest: 1 };
        rounds.until_steering = rounds.next_interval();
        rounds
    }

    fn next_interval(&self) -> u64 {
        match self.every {
            Some(0) => u64::MAX,
            Some(cycles) => cycles,
            None if (1..=self.burst).contains(&(self.steerings % PERIOD)) => 1,
            None => self.interval,
        }
    }

    pub(super) fn next_length(&self) -> u64 {
        self.until_steering.min(self.longest)
    }

    /// Notes a round that began with `before` patterns alive and ended with `after`. Returns whether
    /// it is time to steer.
    pub(super) fn finish(&mut self, length: u64, before: u64, after: u64) -> bool {
        if 2 * after < before {
            self.longest = (length / 2).max(1);
        } else if 8 * after >= 7 * before && length == self.longest {
            self.longest = LONGEST.min(2 * length);
        }
        self.until_steering -= length;
        if self.until_steering > 0 {
            return false;
        }
        self.steerings += 1;
        self.until_steering = self.next_interval();
        true
    }
}
