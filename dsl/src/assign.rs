//! Wires and registers: declaring them and recording what is assigned to them.

use crate::draft::{Assignment, Draft, Register, Reset, Statement, Target};
use crate::naming::Subject;
use crate::netlist::{BinaryOp, NodeId, Op, Site};
use crate::{ResetKind, Sig};

impl Draft {
    fn target(&mut self, node: NodeId, register: Option<usize>, description: Option<String>) {
        self.target_of.insert(node, self.targets.len());
        self.targets.push(Target { node, block: self.context.block, register, description });
    }

    pub(crate) fn wire(&mut self, width: u32, description: Option<String>, site: Site) -> NodeId {
        let node = self.placeholder(width, site);
        self.target(node, None, description);
        node
    }

    /// A register that takes `next` at every edge.
    pub(crate) fn register_of(&mut self, next: NodeId, name: String, site: Site) -> NodeId {
        let index = self.registers.len();
        let context = self.context;
        let node = self.push(Op::Register(index as u32), self.width(next), site);
        self.clock(context.domain, site);
        self.sources.insert(node, context.domain);
        self.label(Subject::Node(node), name);
        self.registers.push(Register {
            node,
            context,
            next,
            reset: None,
            init: None,
            enable: None,
            synchronizer: false,
            starts_apart_from_reset: false,
        });
        node
    }

    /// A register that statements assign.
    pub(crate) fn register(&mut self, width: u32, name: String, site: Site) -> NodeId {
        let unassigned = self.placeholder(width, site);
        let node = self.register_of(unassigned, name, site);
        self.target(node, Some(self.registers.len() - 1), None);
        node
    }

    /// Records `to = from`; the two are equally wide.
    pub(crate) fn assign(&mut self, to: Sig, from: Sig, clocked: bool, site: Site) {
        let node = self.resolve(to, site);
        let value = self.resolve(from, site);
        if to.width == 0 || to.owner != self.owner {
            return;
        }
        let (node, low) = match self.nodes[node.index()].op {
            Op::Slice(whole, low) => (whole, low),
            _ => (node, 0),
        };
        let message = match self.target_of.get(&node) {
            Some(&target) if self.targets[target].register.is_some() == clocked => {
                let assignment = Assignment { target, low, value, site };
                let block = &mut self.blocks[self.context.block];
                block.statements.push(Statement::Assign(assignment));
                return;
            }
            Some(_) if clocked => "this is a wire or a port; assign it with `drive`",
            Some(_) => "this is a register; assign it with `next`",
            None => match self.nodes[node.index()].op {
                _ if self.pads.at_node(node).is_some() => {
                    "a pad takes `drive_when` or `open_drain`"
                }
                Op::Input(_) => "an input cannot be assigned",
                Op::InstanceOutput { .. } => "an instance's output cannot be assigned",
                _ => "only a wire, a port, a register or a slice of one can be assigned",
            },
        };
        self.report(site, message);
    }

    fn whole_register(&mut self, sig: Sig, method: &str, site: Site) -> Option<usize> {
        let node = self.resolve(sig, site);
        match self.nodes[node.index()].op {
            Op::Register(index) => return Some(index as usize),
            _ if sig.owner != self.owner => {}
            _ => {
                let hint = if method == "enable" { "; a memory has `read_sync_when`" } else { "" };
                self.report(site, format!("`{method}` applies to a whole register{hint}"));
            }
        }
        None
    }

    pub(crate) fn set_reset(&mut self, register: Sig, value: Sig, site: Site) {
        if let Some(index) = self.whole_register(register, "reset", site) {
            let context = self.registers[index].context;
            let kind = self.reset_kind(context);
            let signal = self.reset(context, site);
            let value = self.resolve(value, site);
            // The copy carries this line into reports.
            let value = self.push(Op::Pass(value), register.width, site);
            let register = &mut self.registers[index];
            register.reset = Some(Reset { signal, value, is_async: kind.is_async() });
            if kind == ResetKind::Absent {
                register.init.get_or_insert(value);
            }
        }
    }

    pub(crate) fn set_init(&mut self, register: Sig, value: Sig, site: Site) {
        if let Some(index) = self.whole_register(register, "init", site) {
            let value = self.resolve(value, site);
            self.registers[index].init = Some(self.push(Op::Pass(value), register.width, site));
        }
    }

    pub(crate) fn set_enable(&mut self, register: Sig, condition: Sig, site: Site) {
        if let Some(index) = self.whole_register(register, "enable", site) {
            let mut enable = self.condition(condition, site);
            if let Some(earlier) = self.registers[index].enable {
                enable = self.gate(BinaryOp::And, earlier, enable, site);
            }
            self.registers[index].enable = Some(enable);
        }
    }
}
