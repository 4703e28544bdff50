//! How much logic fits between two registers, on a family of FPGAs at a clock.

use gatesmith_dsl::prelude::*;
use gatesmith_synth::Family;

/// The share of a period that is planned. Wires are longer in a design than in a lone operation.
const PLANNED_SHARE: f64 = 0.85;
/// No step is longer, whatever the clock.
const LONGEST_STEP: u32 = 1000;
/// A step of fewer gates is too short for a handshake to pass through a channel.
const HANDSHAKE_GATES: u32 = 18;

/// What operations on 32 bits take with the wires to them, in tenths of a nanosecond.
#[derive(Debug, Clone, Copy)]
struct Delays {
    /// A register's own, which the others leave out.
    register: u32,
    select: u32,
    add: u32,
    /// What a sum of 64 bits takes more.
    wider: u32,
    equal: u32,
    shift: u32,
    leading_zeros: u32,
    /// Of two factors that fit a multiplier.
    multiply: u32,
    /// From a block RAM's clock to its data.
    ram: u32,
}

// `cargo bench --bench kernels -- delays` measures these. nextpnr does not time the multipliers of
// the last two, which are given a shift's delay.
const ECP5: Delays = Delays {
    register: 6,
    select: 15,
    add: 30,
    wider: 11,
    equal: 39,
    shift: 47,
    leading_zeros: 46,
    multiply: 66,
    ram: 62,
};
const ICE40: Delays = Delays {
    register: 8,
    select: 17,
    add: 56,
    wider: 48,
    equal: 39,
    shift: 53,
    leading_zeros: 48,
    multiply: 84,
    ram: 28,
};
const ICE40_ULTRA_PLUS: Delays = Delays {
    register: 22,
    select: 34,
    add: 131,
    wider: 111,
    equal: 117,
    shift: 162,
    leading_zeros: 143,
    multiply: 162,
    ram: 56,
};
const GW1N: Delays = Delays {
    register: 10,
    select: 27,
    add: 50,
    wider: 20,
    equal: 79,
    shift: 109,
    leading_zeros: 95,
    multiply: 109,
    ram: 52,
};

impl Delays {
    /// The families that no open tool routes are estimates, as docs/kernel-clock.md explains.
    fn of(family: Family) -> Self {
        use Family::*;
        match family {
            Ecp5 => ECP5,
            Ice40 => ICE40,
            Ice40UltraPlus => ICE40_ULTRA_PLUS,
            Gw1n | Gw2a => GW1N,
            UltraScalePlus => ECP5.percent(30),
            UltraScale => ECP5.percent(42),
            Series7 | StratixV | Arria10 | Cyclone10Gx => ECP5.percent(50),
            _ => ECP5.percent(70),
        }
    }

    fn percent(self, percent: u32) -> Self {
        let scaled = |delay: u32| (delay * percent).div_ceil(100);
        Self {
            register: scaled(self.register),
            select: scaled(self.select),
            add: scaled(self.add),
            wider: scaled(self.wider),
            equal: scaled(self.equal),
            shift: scaled(self.shift),
            leading_zeros: scaled(self.leading_zeros),
            multiply: scaled(self.multiply),
            ram: scaled(self.ram),
        }
    }
}

/// The delays of operations, and how much of them a stage holds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    delays: Delays,
    /// The logic of a stage takes less than this.
    pub step: u32,
    /// The widest factors of one multiplier.
    pub factor_bits: u32,
    /// Without one, delays are only proportions, and small netlists come before shallow ones.
    pub has_clock: bool,
    /// Handshakes need registers of their own.
    pub is_tight: bool,
}

impl Pace {
    /// For no clock in particular: a stage holds three sums.
    pub(crate) const USUAL: Self = Self {
        delays: Delays {
            register: 0,
            select: 1,
            add: 3,
            wider: 0,
            equal: 2,
            shift: 4,
            leading_zeros: 4,
            multiply: 8,
            ram: 3,
        },
        step: 12,
        factor_bits: 64,
        has_clock: false,
        is_tight: false,
    };

    pub(crate) fn of(family: Family, mhz: f64) -> Self {
        let delays = Delays::of(family);
        let planned = (PLANNED_SHARE * 1e4 / mhz) as u32;
        // A counter cannot be cut, so shorter steps would gain nothing.
        let shortest = delays.select + delays.add + delays.wider + 1;
        let step = planned.saturating_sub(delays.register).clamp(shortest, LONGEST_STEP);
        let factor_bits = match family {
            Family::Ice40 => 8,
            Family::Ice40UltraPlus => 16,
            Family::Series7 | Family::UltraScale | Family::UltraScalePlus => 17,
            _ => 18,
        };
        let is_tight = step < HANDSHAKE_GATES * delays.select;
        Self { delays, step, factor_bits, has_clock: true, is_tight }
    }

    /// So many levels of logic.
    pub(crate) fn gates(self, levels: u32) -> u32 {
        levels * self.delays.select
    }

    fn at_width(self, delay: u32, wider: u32, width: u32) -> u32 {
        (delay + wider * width / 32).saturating_sub(wider).max(self.gates(1))
    }

    /// A tree of gates grows more slowly than a chain of carries.
    fn tree(self, delay: u32, width: u32) -> u32 {
        self.at_width(delay, self.delays.wider.min(self.gates(1)), width)
    }

    /// A sum or a difference.
    pub(crate) fn add(self, width: u32) -> u32 {
        self.at_width(self.delays.add, self.delays.wider, width)
    }

    /// A difference, and a gate for its sign.
    pub(crate) fn less(self, width: u32) -> u32 {
        self.add(width) + self.gates(self.has_clock.into())
    }

    pub(crate) fn equal(self, width: u32) -> u32 {
        self.tree(self.delays.equal, width)
    }

    pub(crate) fn shift(self, width: u32) -> u32 {
        self.tree(self.delays.shift, width)
    }

    pub(crate) fn leading_zeros(self, width: u32) -> u32 {
        self.tree(self.delays.leading_zeros, width)
    }

    pub(crate) fn multiply(self) -> u32 {
        self.delays.multiply
    }

    pub(crate) fn ram(self) -> u32 {
        self.delays.ram
    }

    /// What an operator's first stage leaves for the choice of its operands.
    pub(crate) fn entry(self) -> u32 {
        self.gates(self.has_clock.into())
    }

    /// At a tight clock, registers a stream's words.
    #[track_caller]
    pub(crate) fn stage<T: Bundle>(self, stream: Stream<T>) -> Stream<T> {
        if self.is_tight { stream.stage() } else { stream }
    }

    /// At a tight clock, registers a stream in both directions.
    #[track_caller]
    pub(crate) fn relay<T: Bundle>(self, stream: Stream<T>) -> Stream<T> {
        if self.is_tight { stream.stage().skid() } else { stream }
    }
}
