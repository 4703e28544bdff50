//! Adds to a flattened netlist the logic that a simulation needs around it.

use gatesmith_dsl::netlist::{BinaryOp, Clocked, Edge, Flat, NodeId, Op, Scope, Usage};

use crate::interface::PadDriver;
use crate::wiring::Wiring;

/// A design as the interpreter and the compiler take it.
pub(super) struct Prepared {
    /// Every register in it is read by something.
    pub flat: Flat,
    /// The node of each pin.
    pub pins: Vec<NodeId>,
    /// The input that each clock is.
    clocks: Vec<NodeId>,
    /// In the order of their nodes.
    #[cfg(feature = "jit")]
    pub instances: Vec<Instance>,
}

#[cfg(feature = "jit")]
#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub first_node: NodeId,
    /// The same number for all the instances of one module.
    pub module: usize,
}

impl Prepared {
    pub(super) fn new(scopes: &[Scope], wiring: &Wiring) -> Self {
        let mut flat = Flat::new(scopes);
        let pins = add_pins(&mut flat, wiring);
        resolve_pads(&mut flat, wiring, &pins);
        drop_unread_registers(&mut flat);
        complete_async_resets(&mut flat);
        let mut design = Self {
            flat,
            pins,
            clocks: Vec::new(),
            #[cfg(feature = "jit")]
            instances: Vec::from_iter(scopes.iter().map(|scope| Instance {
                first_node: scope.flat(NodeId(0)),
                module: std::ptr::from_ref(scope.module).addr(),
            })),
        };
        let clocks = wiring.interface.clocks.iter();
        design.clocks = clocks.map(|clock| design.source(design.pins[clock.pin])).collect();
        design
    }

    /// The node that `node` is a copy of, or else itself.
    pub(super) fn source(&self, mut node: NodeId) -> NodeId {
        while let Op::Pass(source) = self.flat.nodes[node.index()].op {
            node = source;
        }
        node
    }

    pub(super) fn edge_count(&self) -> usize {
        2 * self.clocks.len()
    }

    pub(super) fn edge_of(&self, clocked: Clocked) -> usize {
        let source = self.source(clocked.node);
        let clock = self.clocks.iter().position(|&clock| clock == source);
        edge_number(clock.expect("with no external module, every clock is a pin"), clocked.edge)
    }

    /// Whether anything happens at each edge.
    pub(super) fn busy_edges(&self) -> Vec<bool> {
        let memories = self.flat.memories.iter().filter(|memory| memory.usage != Usage::Dead);
        let writes = memories.flat_map(|memory| &memory.writes).map(|write| write.clock);
        let mut is_busy = vec![false; self.edge_count()];
        for clocked in self.flat.registers.iter().map(|register| register.clock).chain(writes) {
            is_busy[self.edge_of(clocked)] = true;
        }
        is_busy
    }
}

pub(super) fn edge_number(clock: usize, edge: Edge) -> usize {
    2 * clock + usize::from(edge == Edge::Falling)
}

/// Gives each pin a node that joins its taps, and returns those nodes.
fn add_pins(flat: &mut Flat, wiring: &Wiring) -> Vec<NodeId> {
    let mut pins = Vec::new();
    for (pin, taps) in wiring.interface.pins.iter().zip(&wiring.taps) {
        let op = match &taps[..] {
            [] => Op::Input(0),
            [only] => Op::Pass(only.node),
            _ => Op::Concat(taps.iter().map(|tap| tap.node).collect()),
        };
        pins.push(flat.push(op, pin.width));
    }
    pins
}

/// Makes each pad's level follow the design where that drives it, and else the outside.
fn resolve_pads(flat: &mut Flat, wiring: &Wiring, pins: &[NodeId]) {
    for pad in &wiring.interface.pads {
        let PadDriver::Known { value, enable } = pad.driver else { continue };
        let width = wiring.interface.pins[pad.level].width;
        let released = flat.push(Op::Not(pins[enable]), width);
        let inside = flat.push(Op::Binary(BinaryOp::And, pins[enable], pins[value]), width);
        let outside = flat.push(Op::Binary(BinaryOp::And, released, pins[pad.outside]), width);
        let level = wiring.taps[pad.level][0].node;
        flat.nodes[level.index()].op = Op::Binary(BinaryOp::Or, inside, outside);
    }
    if !wiring.interface.pads.is_empty() {
        flat.sort();
    }
}

fn drop_unread_registers(flat: &mut Flat) {
    let mut is_live = vec![false; flat.nodes.len()];
    flat.sorted.iter().for_each(|node| is_live[node.index()] = true);
    let is_read = |node: NodeId| is_live[node.index()] && flat.nodes[node.index()].width > 0;
    flat.registers.retain(|register| is_read(register.node));
}

/// Makes each asynchronous reset active high, and has it hold its register at edges too.
fn complete_async_resets(flat: &mut Flat) {
    let mut registers = std::mem::take(&mut flat.registers);
    for register in &mut registers {
        let Some(reset) = &mut register.async_reset else { continue };
        if std::mem::take(&mut reset.is_active_low) {
            reset.signal = flat.push(Op::Not(reset.signal), 1);
        }
        let width = flat.nodes[register.node.index()].width;
        register.next = flat.push(Op::Mux(reset.signal, reset.value, register.next), width);
    }
    flat.registers = registers;
}
