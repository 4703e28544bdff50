//! The iterations of a statement's loops.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Affine, Loop, MOST_DEPTH, Statement};

/// The numbers from `low` to `high`, with both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

/// Bounds on `value` over a nest. They are exact if no loop is ever empty, and wider otherwise.
/// A span that overflows comes out beyond the range of `int`.
pub(super) fn span(nest: &[Arc<Loop>], value: Affine) -> Bounds {
    let extreme = |sign: i64| {
        let pushed = nest.iter().enumerate().try_rfold(value, |value, (depth, around)| {
            let factor = value.factors[depth];
            let reach = if factor.signum() == sign { factor } else { 0 };
            value.without(depth).plus_scaled(reach, &around.trips.plus(-1))
        });
        pushed.map_or(sign << 40, |value| value.constant)
    };
    Bounds { low: extreme(-1), high: extreme(1) }
}

/// Whether the trips of a loop further in depend on the counter at `depth`.
pub(super) fn shapes_inner_loops(nest: &[Arc<Loop>], depth: usize) -> bool {
    nest.iter().any(|inner| inner.trips.factors[depth] != 0)
}

impl Statement {
    /// Bounds on `value` over its loops: exact if no loop is ever empty, and wider otherwise.
    pub fn span(&self, value: Affine) -> Bounds {
        span(&self.nest, value)
    }

    /// No fewer than the trips that the loop at `depth` ever makes.
    pub fn most_trips(&self, depth: usize) -> i64 {
        self.span(self.nest[depth].trips).high.max(0)
    }

    /// How many boxes of iterations it takes to cover its loops at most, beyond the first.
    pub fn irregularity(&self) -> f64 {
        let shaping = (0..self.nest.len()).filter(|&depth| shapes_inner_loops(&self.nest, depth));
        shaping.map(|depth| self.most_trips(depth).max(1) as f64).product::<f64>() - 1.0
    }

    /// Splits the iterations of the loops at `depths` into boxes that are not empty, and visits
    /// each with its first counters and its sides. Other loops count as making one trip.
    fn each_box(&self, depths: &[usize], visit: &mut impl FnMut(&[i64], &[i64])) {
        self.boxes_from(depths, [0; MOST_DEPTH], [1; MOST_DEPTH], visit);
    }

    fn boxes_from(
        &self,
        depths: &[usize],
        mut corner: [i64; MOST_DEPTH],
        mut sides: [i64; MOST_DEPTH],
        visit: &mut impl FnMut(&[i64], &[i64]),
    ) {
        let Some((&depth, inner)) = depths.split_first() else { return visit(&corner, &sides) };
        let trips = self.nest[depth].trips.at(&corner);
        if shapes_inner_loops(&self.nest, depth) {
            for counter in 0..trips {
                corner[depth] = counter;
                self.boxes_from(inner, corner, sides, visit);
            }
        } else if trips > 0 {
            sides[depth] = trips;
            self.boxes_from(inner, corner, sides, visit);
        }
    }

    /// The least and the greatest that `value` really is, or nothing if the statement never runs.
    pub fn exact_span(&self, value: Affine) -> Option<(i64, i64)> {
        let mut found: Option<(i64, i64)> = None;
        self.each_box(&Vec::from_iter(0..self.nest.len()), &mut |corner, sides| {
            let mut low = value.at(corner);
            let mut high = low;
            for (factor, side) in value.factors.iter().zip(sides) {
                let reach = factor * (side - 1);
                low += reach.min(0);
                high += reach.max(0);
            }
            let (least, most) = found.unwrap_or((low, high));
            found = Some((least.min(low), most.max(high)));
        });
        found
    }

    /// How often `value` is each number, over the iterations of the loops at `depths`. It must be
    /// a constant, or the trips of one of the statement's loops.
    pub fn tally(&self, depths: &[usize], value: Affine) -> BTreeMap<u64, f64> {
        let mut tally = BTreeMap::new();
        self.each_box(depths, &mut |corner, sides| {
            let iterations: f64 = sides.iter().map(|&side| side as f64).product();
            let number = value.at(corner).max(0);
            *tally.entry(number as u64).or_default() += iterations;
        });
        tally
    }
}
