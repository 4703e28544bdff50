//! The covers that [`elaborate_with_coverage`](crate::elaborate_with_coverage) adds.

use crate::draft::Draft;
use crate::netlist::{BinaryOp, Check, CheckKind, Clocked, NodeId, Op, Site};

impl Draft {
    pub(crate) fn add_coverage(
        &mut self,
        text: String,
        condition: NodeId,
        clock: Option<Clocked>,
        site: Site,
    ) {
        let kind = CheckKind::Cover;
        let wire = String::new();
        self.coverage.push(Check { kind, text, wire, condition, clock, site, place: None });
    }

    /// Covers the arm that is taken while `guard` is high. It may be logic of any domain or of
    /// none, so its cover has no clock.
    pub(crate) fn cover_arm(&mut self, text: &str, condition: NodeId, guard: NodeId, site: Site) {
        if self.shared.has_coverage {
            let is_for_reset = condition == self.reset_so_far();
            let hit = if is_for_reset { guard } else { self.outside_reset(guard, site) };
            self.add_coverage(text.to_owned(), hit, None, site);
        }
    }

    pub(crate) fn outside_reset(&mut self, condition: NodeId, site: Site) -> NodeId {
        let running = self.push(Op::Not(self.reset_so_far()), 1, site);
        self.gate(BinaryOp::And, running, condition, site)
    }
}
