//! The module being built: an arena that signals index into.
//!
//! It lives in a thread-local stack, which is what lets `a + b` work on plain `Copy` handles.

use std::any::Any;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};

use indexmap::IndexSet;
use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::arms::Rebinding;
use crate::attribute::Marking;
use crate::clocking::Clocking;
use crate::naming::Label;
use crate::netlist::{self, Check, ClockOrigin, Clocked, Definition, Edge, Node, NodeId, Op};
use crate::netlist::{Oscillator, PinRequest, Port, PortDelay, Probe, Site, Tristate};
use crate::pad::Pads;
use crate::ram_port::DraftPort;
use crate::state::VariantNames;
use crate::{MAX_WIDTH, Problem, Sig};

thread_local! {
    /// The module being built, on top of those that instantiate it.
    static DRAFTS: RefCell<Vec<Draft>> = const { RefCell::new(Vec::new()) };
}

/// The owner of a signal that only describes a width.
pub(crate) const SHAPE: u32 = 0;
/// The owner of a finished circuit's ports.
pub(crate) const CIRCUIT: u32 = 1;
/// The owner of some bits of such a port, which a simulator refuses with advice.
pub(crate) const PART_OF_PORT: u32 = 2;
static NEXT_OWNER: AtomicU32 = AtomicU32::new(3);

/// What the modules of one design have in common. The innermost draft holds it.
#[derive(Default)]
pub(crate) struct Shared {
    pub modules: IndexSet<Definition, rustc_hash::FxBuildHasher>,
    pub problems: IndexSet<Problem>,
    pub warnings: IndexSet<Problem>,
    /// Those of imported Verilog, which start with their places in that.
    pub import_warnings: IndexSet<String>,
    /// Each arm, state and transition gets a cover.
    pub has_coverage: bool,
}

/// Where a module stands.
#[derive(Clone, Default)]
pub(crate) struct Setting {
    pub is_top: bool,
    /// What each of its domains would join, by the name that it would have.
    pub domains: Vec<(String, Clocking)>,
}

pub(crate) type Deferred = Box<dyn FnOnce(&mut Draft)>;

#[derive(Default)]
pub(crate) struct Draft {
    pub owner: u32,
    pub shared: Shared,
    pub setting: Setting,
    pub nodes: Vec<Node>,
    pub sites: Vec<Site>,
    /// The file and line of a node that comes from Verilog.
    pub places: FxHashMap<NodeId, String>,
    /// The block that each node was made in.
    pub node_blocks: Vec<u32>,
    pub rebindings: FxHashMap<NodeId, Rebinding>,
    pub labels: Vec<Label>,
    /// The nodes that have been seen as enums.
    pub enums: FxHashMap<NodeId, VariantNames>,
    /// The nodes that the designer knows as [`Signed`](crate::Signed).
    pub signed: FxHashSet<NodeId>,
    pub markings: Vec<Marking>,
    pub shortcuts: Vec<Shortcut>,
    pub ports: Vec<(Port, Site)>,
    pub domains: Vec<Domain>,
    pub targets: Vec<Target>,
    pub target_of: FxHashMap<NodeId, usize>,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub instances: Vec<netlist::Instance>,
    pub checks: Vec<Check>,
    /// The covers of arms, states and transitions.
    pub coverage: Vec<Check>,
    pub probes: Vec<Probe>,
    pub pads: Pads,
    pub tristates: Vec<Tristate>,
    pub oscillators: Vec<Oscillator>,
    pub pins: Vec<PinRequest>,
    pub delays: Vec<PortDelay>,
    /// Bodies of `when` arms; the module's own is the first.
    pub blocks: Vec<Block>,
    pub chains: Vec<Chain>,
    pub context: Context,
    /// Values that must belong to a domain.
    pub sinks: Vec<Sink>,
    /// Nodes that start a value in a domain.
    pub sources: FxHashMap<NodeId, usize>,
    /// Nodes whose value may be read in any domain.
    pub waived: FxHashSet<NodeId>,
    /// What synchronisers sample.
    pub synchronized: Vec<(NodeId, Site)>,
    /// Those of them that are Gray codes, here or in an instance.
    pub gray_codes: Vec<(NodeId, Site)>,
    pub async_resets: Vec<AsyncReset>,
    pub crossings: Vec<(usize, usize)>,
    /// What helpers remember of a signal.
    pub notes: FxHashMap<NodeId, Box<dyn Any>>,
    /// Logic that can only be built once the designer's own is known.
    pub deferred: Vec<Deferred>,
    /// The designer gave up on it, so what is left undriven is no further mistake.
    pub is_refused: bool,
}

/// A slice of `source` from the bit `low`, whose node reads what `source` is made of instead.
pub(crate) struct Shortcut {
    pub slice: NodeId,
    pub source: NodeId,
    pub low: u32,
}

/// Where statements go, and what clocks and resets new registers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub block: usize,
    /// High when the enclosing `when` arms are all taken.
    pub guard: NodeId,
    pub domain: usize,
    pub edge: Edge,
    /// Stands in for the domain's own reset.
    pub reset: Option<NodeId>,
}

/// What resets registers with no edge, and so must not glitch.
pub(crate) struct AsyncReset {
    pub node: NodeId,
    pub site: Site,
    /// Those registers are a synchroniser, so it may end at any time.
    pub is_synchronized: bool,
}

/// A clock or a reset becomes a port once it is used; until then it is a constant zero.
pub(crate) struct Domain {
    pub name: String,
    pub clock: NodeId,
    pub origin: ClockOrigin,
    pub clocking: Clocking,
    /// Its frequency and a line that needs it, unless the module works at any.
    pub frequency: Option<(u64, Site)>,
    pub is_frequency_stated: bool,
    /// High in reset, whatever the level of the port.
    pub reset: NodeId,
    pub reset_port: NodeId,
    /// What resets it in place of a port.
    pub reset_source: Option<NodeId>,
    pub is_reset_used: bool,
    /// What imported Verilog calls its ports, in place of `clk` and `rst`.
    pub clock_name: Option<String>,
    pub reset_name: Option<String>,
}

/// A wire or a register: something that can be assigned.
pub(crate) struct Target {
    pub node: NodeId,
    /// The block that declares it; conditions outside that block don't apply to it.
    pub block: usize,
    pub register: Option<usize>,
    /// What errors call it, when it has no name of its own.
    pub description: Option<String>,
}

pub(crate) struct Register {
    pub node: NodeId,
    pub context: Context,
    pub next: NodeId,
    pub reset: Option<Reset>,
    pub init: Option<NodeId>,
    pub enable: Option<NodeId>,
    pub synchronizer: bool,
    /// Its power-up value is `init` alone, as in imported Verilog, and not that of its reset.
    pub starts_apart_from_reset: bool,
}

/// A register loads `value` while `signal` is high.
#[derive(Clone, Copy)]
pub(crate) struct Reset {
    pub signal: NodeId,
    pub value: NodeId,
    pub is_async: bool,
}

pub(crate) struct Memory {
    pub body: netlist::Memory,
    pub site: Site,
    pub write_domain: Option<usize>,
    pub guarded: bool,
    pub reads_old_data: bool,
    pub has_clocked_read: bool,
    /// The domain of each read that has no clock.
    pub unclocked_reads: Vec<usize>,
    pub ports: Vec<DraftPort>,
    pub is_checked_across_clocks: bool,
}

/// The body of an arm, or of the module.
#[derive(Default)]
pub(crate) struct Block {
    pub statements: Vec<Statement>,
    pub parent: usize,
    /// High when it is taken, given that its parent is.
    pub taken: NodeId,
    /// It is still being built.
    pub is_open: bool,
}

pub(crate) enum Statement {
    Assign(Assignment),
    Chain(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Assignment {
    pub target: usize,
    pub low: u32,
    pub value: NodeId,
    pub site: Site,
}

/// The arms of one `when` or `switch`, of which the first that holds is taken.
pub(crate) struct Chain {
    pub arms: Vec<Arm>,
    /// No two conditions can hold at once.
    pub exclusive: bool,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// It can happen that no arm is taken.
    Open,
    /// The conditions cover every value.
    Exhaustive,
    /// The last arm has no condition of its own.
    Otherwise,
}

pub(crate) struct Arm {
    pub condition: NodeId,
    pub block: usize,
    pub site: Site,
}

pub(crate) struct Sink {
    pub node: NodeId,
    pub domain: usize,
    pub site: Site,
}

/// Runs `action` on the module being built.
#[track_caller]
pub(crate) fn with<R>(action: impl FnOnce(&mut Draft) -> R) -> R {
    try_with(action).expect(
        "signals can only be combined inside a design's `build`; \
         in a testbench, `peek` whole ports and work on the numbers",
    )
}

pub(crate) fn try_with<R>(action: impl FnOnce(&mut Draft) -> R) -> Option<R> {
    DRAFTS.with_borrow_mut(|drafts| drafts.last_mut().map(action))
}

/// Runs `action` on the module being built, unless there is none or it is in use already.
pub(crate) fn with_unless_busy(action: impl FnOnce(&mut Draft)) {
    DRAFTS.with(|drafts| drafts.try_borrow_mut().ok()?.last_mut().map(action));
}

/// Runs `body` with a new draft on top of the stack, and returns that draft.
pub(crate) fn open<R>(
    shared: Shared,
    setting: Setting,
    site: Site,
    body: impl FnOnce() -> R,
) -> (Draft, R) {
    /// Takes the draft off the stack if `body` panics.
    struct Unwind {
        depth: usize,
    }
    impl Drop for Unwind {
        fn drop(&mut self) {
            DRAFTS.with_borrow_mut(|drafts| drafts.truncate(self.depth));
        }
    }

    let owner = NEXT_OWNER.fetch_add(1, Ordering::Relaxed);
    let body_block = Block { is_open: true, ..Block::default() };
    let mut draft = Draft { owner, shared, setting, blocks: vec![body_block], ..Draft::default() };
    draft.context.guard = draft.constant(1u32.into(), 1, site);
    draft.blocks[0].taken = draft.context.guard;
    draft.domain_named("", site);
    draft.context.edge = draft.domains[0].clocking.edge;
    let _unwind = Unwind { depth: depth() };
    DRAFTS.with_borrow_mut(|drafts| drafts.push(draft));
    let result = body();
    let draft = DRAFTS.with_borrow_mut(Vec::pop).expect("the draft pushed above");
    (draft, result)
}

/// How many modules are being built, one inside another.
pub(crate) fn depth() -> usize {
    DRAFTS.with_borrow(Vec::len)
}

impl Draft {
    pub(crate) fn report(&mut self, site: Site, message: impl Into<String>) {
        self.shared.problems.insert(Problem { site, message: message.into() });
    }

    pub(crate) fn warn(&mut self, site: Site, message: impl Into<String>) {
        self.shared.warnings.insert(Problem { site, message: message.into() });
    }

    pub(crate) fn push(&mut self, op: Op, width: u32, site: Site) -> NodeId {
        self.nodes.push(Node { op, width });
        self.sites.push(site);
        self.node_blocks.push(self.context.block as u32);
        NodeId::at(self.nodes.len() - 1)
    }

    pub(crate) fn constant(&mut self, value: BigUint, width: u32, site: Site) -> NodeId {
        self.push(Op::constant(value), width, site)
    }

    /// A zero whose `op` may be replaced later.
    pub(crate) fn placeholder(&mut self, width: u32, site: Site) -> NodeId {
        self.constant(BigUint::ZERO, width, site)
    }

    pub(crate) fn width(&self, id: NodeId) -> u32 {
        self.nodes[id.index()].width
    }

    pub(crate) fn handle(&self, node: NodeId) -> Sig {
        Sig { node, owner: self.owner, width: self.width(node), site: self.sites[node.index()] }
    }

    /// `width`, or after a report the widest allowed.
    pub(crate) fn checked_width(&mut self, width: u64, site: Site) -> u32 {
        if width > u64::from(MAX_WIDTH) {
            self.report(site, format!("a signal of {width} bits is over the limit of {MAX_WIDTH}"));
        }
        width.min(MAX_WIDTH.into()) as u32
    }

    /// The node behind `sig`, or after a report a zero of its width.
    pub(crate) fn resolve(&mut self, sig: Sig, site: Site) -> NodeId {
        let message = match sig.owner {
            owner if owner == self.owner => return self.seen_from_here(sig.node),
            SHAPE => "this is only a shape; make a signal of it with `m.wire`, `m.reg` or `lit`",
            _ => "this signal belongs to another module; pass it in through a port",
        };
        self.report(site, message);
        self.placeholder(sig.width, site)
    }

    /// The node behind `sig`, which must be one bit wide.
    pub(crate) fn condition(&mut self, sig: Sig, site: Site) -> NodeId {
        if sig.width == 1 {
            return self.resolve(sig, site);
        }
        let width = sig.width;
        self.report(site, format!("a condition has 1 bit, not {width}; compare it or use `any`"));
        self.placeholder(1, site)
    }

    pub(crate) fn slice(&mut self, source: NodeId, low: u32, width: u32, site: Site) -> NodeId {
        match self.nodes[source.index()].op {
            _ if width == self.width(source) => source,
            Op::Slice(inner, from) => {
                let slice = self.push(Op::Slice(inner, from + low), width, site);
                self.shortcuts.push(Shortcut { slice, source, low });
                slice
            }
            _ => self.push(Op::Slice(source, low), width, site),
        }
    }

    /// A gate on one-bit nodes.
    pub(crate) fn gate(
        &mut self,
        op: netlist::BinaryOp,
        a: NodeId,
        b: NodeId,
        site: Site,
    ) -> NodeId {
        self.push(Op::Binary(op, a, b), 1, site)
    }

    /// The edge that clocks what is made now.
    pub(crate) fn clocked(&mut self, site: Site) -> Clocked {
        Clocked { node: self.clock(self.context.domain, site), edge: self.context.edge }
    }

    /// Requires `node` to belong to the current domain.
    pub(crate) fn sink(&mut self, node: NodeId, site: Site) {
        self.sinks.push(Sink { node, domain: self.context.domain, site });
    }
}
