//! Turns pads into logic, so that only a pin of the top module has three states.
//!
//! Synthesis tools refuse several drivers on a wire, so ours are ORed. Below the top, a pad is
//! three plain ports: its level, and the value and the enable that the module drives it with.

use super::Lowering;
use super::pad_nets::{Bit, Net, Run, runs_of_pads};
use crate::Pull;
use crate::draft::Draft;
use crate::netlist::{
    BinaryOp, Check, CheckKind, Direction, NodeId, Op, Port, Reduction, Role, Site, Tristate,
};
use crate::pad::{DraftPad, PadKind, Pads};

/// What some drivers do together to some bits.
#[derive(Clone, Copy)]
struct Drive {
    /// It means nothing where `enable` is low.
    value: NodeId,
    enable: NodeId,
}

struct Resolver<'a> {
    draft: &'a mut Draft,
    pads: &'a Pads,
}

impl Lowering {
    pub(super) fn resolve_pads(&mut self) {
        let pads = std::mem::take(&mut self.draft.pads);
        let runs = runs_of_pads(&mut self.draft, &pads);
        let mut resolver = Resolver { draft: &mut self.draft, pads: &pads };
        for (pad, runs) in pads.all.iter().zip(&runs).filter(|(pad, _)| !pad.bits.is_empty()) {
            resolver.check_joins(pad, runs);
            resolver.give_level(pad, runs);
            if let PadKind::Port { input } = pad.kind {
                resolver.complete_port(input, runs);
            }
        }
        resolver.forbid_contention(&runs);
        self.draft.pads = pads;
    }
}

impl Resolver<'_> {
    fn site(&self, pad: &DraftPad) -> Site {
        self.draft.sites[pad.node.index()]
    }

    fn check_joins(&mut self, pad: &DraftPad, runs: &[Run]) {
        let is_whole_port = |port: Bit| self.pads.all[port.index].bits.len() == pad.bits.len();
        let fault = match (pad.kind, runs) {
            (PadKind::Inout, [Run { net, .. }]) if net.port.is_some_and(is_whole_port) => {
                if net.drivers.is_empty() {
                    return;
                }
                "is an `inout` of external Verilog, so only such Verilog may drive its wire"
            }
            (PadKind::Inout, _) => "is an `inout` of external Verilog, so join it to a whole port",
            (PadKind::Instance, _) if !self.is_touched(pad) => "is never joined; use `drive`",
            _ => return,
        };
        if !self.draft.is_refused {
            self.draft.report(self.site(pad), format!("{} {fault}", pad.description));
        }
    }

    /// Whether the module does anything with an instance's pad, which has one driver of its own.
    fn is_touched(&self, pad: &DraftPad) -> bool {
        let has = |bit| pad.bits.contains(bit);
        let site = self.site(pad);
        self.pads.joins.iter().any(|(a, b, _)| has(a) || has(b))
            || self.pads.pulls.iter().any(|(bit, _, given_at)| has(bit) && *given_at != site)
            || self.pads.drivers.iter().filter(|driver| has(&driver.bits.start)).count() > 1
    }

    fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        let site = self.draft.sites[a.index()];
        self.draft.push(Op::Binary(op, a, b), self.draft.width(a), site)
    }

    fn not(&mut self, a: NodeId) -> NodeId {
        self.draft.push(Op::Not(a), self.draft.width(a), self.draft.sites[a.index()])
    }

    /// What each driver does to the bits of `run`.
    fn drives(&mut self, run: &Run) -> Vec<Drive> {
        let mut drives = Vec::new();
        for &Bit { index, offset } in &run.net.drivers {
            let driver = &self.pads.drivers[index];
            let value = self.draft.slice(driver.value, offset, run.width, driver.site);
            let enable = self.draft.slice(driver.enable, offset, run.width, driver.site);
            drives.push(Drive { value, enable });
        }
        drives
    }

    /// The bits of `run` that some driver drives high, or else low.
    fn driven(&mut self, run: &Run, high: bool, site: Site) -> NodeId {
        let mut any = self.draft.placeholder(run.width, site);
        for Drive { value, enable } in self.drives(run) {
            let matches = if high { value } else { self.not(value) };
            let driven = self.binary(BinaryOp::And, enable, matches);
            any = self.binary(BinaryOp::Or, any, driven);
        }
        any
    }

    fn together(&mut self, run: &Run, site: Site) -> Drive {
        let drives = self.drives(run);
        if let [only] = drives[..] {
            return only;
        }
        let mut enable = self.draft.placeholder(run.width, site);
        for drive in drives {
            enable = self.binary(BinaryOp::Or, enable, drive.enable);
        }
        Drive { value: self.driven(run, true, site), enable }
    }

    fn give_level(&mut self, pad: &DraftPad, runs: &[Run]) {
        let site = self.site(pad);
        let mut parts = Vec::new();
        for run in runs {
            parts.push(match run.net {
                Net { port: Some(Bit { index, offset }), .. } => {
                    let PadKind::Port { input } = self.pads.all[index].kind else { continue };
                    self.draft.slice(input, offset, run.width, site)
                }
                Net { pull: Some(Pull::Up), .. } => {
                    let low = self.driven(run, false, site);
                    self.not(low)
                }
                _ => self.driven(run, true, site),
            });
        }
        self.draft.nodes[pad.node.index()].op = side_by_side(parts);
    }

    /// Gives the port whose level is `input` its pulls, and what drives it.
    fn complete_port(&mut self, input: NodeId, runs: &[Run]) {
        let ports = &mut self.draft.ports;
        let index = ports.iter().position(|(port, _)| port.node == input).expect("its own port");
        let (port, site) = &mut ports[index];
        let site = *site;
        let pulls = runs.iter().flat_map(|run| vec![run.net.pull; run.width as usize]);
        port.pulls = Some(pulls.collect());
        if runs.iter().any(|run| !run.net.inouts.is_empty()) {
            return;
        }
        let width = port.width;
        let drives: Vec<_> = runs.iter().map(|run| self.together(run, site)).collect();
        let values = side_by_side(drives.iter().map(|drive| drive.value).collect());
        let enables = side_by_side(drives.iter().map(|drive| drive.enable).collect());
        let value = self.draft.push(values, width, site);
        let enable = self.draft.push(enables, width, site);
        if self.draft.setting.is_top {
            self.draft.tristates.push(Tristate::new(input, value, enable));
        } else {
            self.split_port(index, Drive { value, enable });
        }
    }

    fn split_port(&mut self, index: usize, drive: Drive) {
        let (port, site) = self.draft.ports[index].clone();
        let output = |suffix, role, node| {
            let name = format!("{}_{suffix}", port.name);
            let direction = Direction::Output;
            (Port { name, direction, role, node, pulls: None, ..port.clone() }, site)
        };
        let name = format!("{}_i", port.name);
        let parts = [
            (Port { name, direction: Direction::Input, ..port.clone() }, site),
            output("o", Role::PadValue, drive.value),
            output("oe", Role::PadEnable, drive.enable),
        ];
        self.draft.ports.splice(index..=index, parts);
    }

    /// Asserts, once for each wire of several drivers, that they never disagree.
    fn forbid_contention(&mut self, runs: &[Vec<Run>]) {
        let mut seen = rustc_hash::FxHashSet::default();
        for (pad, runs) in self.pads.all.iter().zip(runs) {
            for run in runs.iter().filter(|run| run.net.drivers.len() > 1) {
                let Bit { index, offset } = run.net.drivers[0];
                let bits = offset..offset + run.width;
                let unseen = bits.filter(|&offset| seen.insert((index, offset))).count();
                if unseen > 0 {
                    self.assert_agreement(pad, run);
                }
            }
        }
    }

    /// Unlike other assertions it holds in reset too, and needs no clock.
    fn assert_agreement(&mut self, pad: &DraftPad, run: &Run) {
        let last = run.net.drivers.last().expect("there are several");
        let site = self.pads.drivers[last.index].site;
        let high = self.driven(run, true, site);
        let low = self.driven(run, false, site);
        let both = self.binary(BinaryOp::And, high, low);
        let draft = &mut *self.draft;
        let contended = draft.push(Op::Reduce(Reduction::Or, both), 1, site);
        let condition = draft.push(Op::Not(contended), 1, site);
        let text = format!("no contention on {}", pad.description);
        let kind = CheckKind::Assert;
        draft.checks.push(Check {
            kind,
            text,
            wire: String::new(),
            condition,
            clock: None,
            site,
            place: None,
        });
    }
}

fn side_by_side(parts: Vec<NodeId>) -> Op {
    match parts[..] {
        [only] => Op::Pass(only),
        _ => Op::Concat(parts.into()),
    }
}
