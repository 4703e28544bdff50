//! When two accesses of one loop reach the same element, and so must keep their order.

use gatesmith_frontend::loops::{Affine, Bounds};

use super::{Graph, Id, Place};

/// The iterations in which a second access reaches what a first one does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Meeting {
    Never,
    /// So many later, or earlier if negative.
    After(i64),
    /// Both stay on one element.
    Always,
    /// If at all, then in the same iteration.
    PerhapsAtOnce,
    Perhaps,
}

/// `later` must follow what `earlier` did so many iterations before.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Order {
    pub earlier: Id,
    pub later: Id,
    pub distance: i64,
}

impl Graph<'_> {
    /// Whether `value`, plus any multiple of `stride` up to `reach` either way, can be zero.
    fn may_vanish(&self, value: Affine, stride: i64, reach: i64) -> bool {
        let Bounds { low, high } = self.sample.span(value);
        let spacing = num_integer::gcd(value.spacing(), stride);
        low <= reach && -reach <= high && value.constant.checked_rem(spacing).unwrap_or(0) == 0
    }

    /// Whether they can be one element within an iteration.
    pub(super) fn may_coincide(&self, first: Place, second: Place) -> bool {
        first.variable == second.variable
            && gap(first, second).is_none_or(|gap| self.may_vanish(gap, 0, 0))
    }

    pub(super) fn meeting(&self, first: Place, second: Place) -> Meeting {
        let at_once =
            if self.may_coincide(first, second) { Meeting::PerhapsAtOnce } else { Meeting::Never };
        let Some(around) = self.around.filter(|_| first.variable == second.variable) else {
            return at_once;
        };
        let unknown = if around.is_for_all { at_once } else { Meeting::Perhaps };
        let Some(gap) = gap(first, second) else { return unknown };
        let last = self.sample.most_trips(around.depth) - 1;
        let stride = self.stride(second.index);
        match gap.as_constant() {
            Some(0) if stride == 0 => Meeting::Always,
            Some(gap) if stride != 0 && gap % stride == 0 && (gap / stride).abs() <= last => {
                Meeting::After(gap / stride)
            }
            Some(_) => Meeting::Never,
            None => {
                // Seen from the access that moves less, the other is never far from the gap.
                let slower = stride.abs().min(self.stride(first.index).abs());
                let meets = self.may_vanish(gap, slower, slower.saturating_mul(last));
                if meets { unknown } else { Meeting::Never }
            }
        }
    }

    /// The orders among the accesses that `are_scheduled` together.
    pub(crate) fn orders(&self, are_scheduled: impl Fn(Id) -> bool) -> Vec<Order> {
        let mut accesses = self.accesses();
        accesses.retain(|&(id, _)| are_scheduled(id));
        let mut orders = Vec::new();
        for (position, &(second, at_second)) in accesses.iter().enumerate() {
            for &(first, at_first) in &accesses[..position] {
                if !self.is_store(first) && !self.is_store(second) {
                    continue;
                }
                let forward = |distance| Order { earlier: first, later: second, distance };
                let backward = |distance| Order { earlier: second, later: first, distance };
                match self.meeting(at_first, at_second) {
                    Meeting::Never => {}
                    Meeting::After(distance @ 0..) => orders.push(forward(distance)),
                    Meeting::After(distance) => orders.push(backward(-distance)),
                    Meeting::PerhapsAtOnce => orders.push(forward(0)),
                    Meeting::Always | Meeting::Perhaps => {
                        // A load stays ahead of what it bypasses, or the two could collide.
                        let ahead = self.bypassed(first);
                        orders.extend([forward(-ahead), backward(1 + ahead)]);
                    }
                }
            }
        }
        orders
    }
}

/// The first index less the second, if both are affine.
fn gap(first: Place, second: Place) -> Option<Affine> {
    let are_affine = first.computed.is_none() && second.computed.is_none();
    first.index.plus_scaled(-1, &second.index).filter(|_| are_affine)
}
