//! The flat style: the circuit's own gates and latches.

use gatesmith_dsl::internal::{Namespace, legalize};
use gatesmith_dsl::prelude::*;
use gatesmith_frontend::aiger::buses::{self, Bus};
use gatesmith_frontend::aiger::{Aig, Lit, Stimulus, SymbolKind};

/// The latches are probed this many at a time.
pub(super) const LATCHES_PER_PROBE: usize = 1024;

/// An AIGER circuit, gate for gate, with its symbols as port names.
///
/// Bad states, constraints, justice and fairness literals are outputs too. Latches start at their
/// initial values at power-up. One with a reset function shows that until the first edge.
#[derive(Debug, Clone)]
pub struct FlatAig {
    pub(super) aig: Aig,
    name: String,
    pub(super) inputs: Vec<Bus>,
    /// Positions count through the outputs, bad states, constraints, justice and fairness.
    pub(super) outputs: Vec<Bus>,
    warnings: Vec<String>,
    pub(super) stimulus: Option<Stimulus>,
    reset: bool,
    pub(super) properties: bool,
}

/// The ports of a [`FlatAig`].
#[derive(Debug, Clone, Bundle)]
#[non_exhaustive]
pub struct FlatAigIo {
    #[allow(missing_docs)] // A description would head the ports in the Verilog.
    #[input]
    #[port(prefix = "")]
    pub inputs: Record<Sig>,
    #[allow(missing_docs)]
    #[port(prefix = "")]
    pub outputs: Record<Sig>,
}

fn symbols(aig: &Aig, kind: SymbolKind, count: usize) -> Vec<Option<&str>> {
    (0..count).map(|index| aig.symbol(kind, index)).collect()
}

fn gather(symbols: &[Option<&str>], unnamed: &str) -> Vec<Bus> {
    buses::gather(symbols, unnamed, gatesmith_dsl::MAX_WIDTH as usize)
}

fn output_buses(aig: &Aig) -> Vec<Bus> {
    let mut justice = Vec::new();
    for (index, literals) in aig.justice().iter().enumerate() {
        let name = aig.symbol(SymbolKind::Justice, index);
        for bit in 0..literals.len() {
            justice.push(name.map(|name| format!("{name}[{bit}]")));
        }
    }
    let kinds = [
        ("outputs", symbols(aig, SymbolKind::Output, aig.outputs().len())),
        ("bad", symbols(aig, SymbolKind::Bad, aig.bad().len())),
        ("constraints", symbols(aig, SymbolKind::Constraint, aig.constraints().len())),
        ("justice", justice.iter().map(Option::as_deref).collect()),
        ("fairness", symbols(aig, SymbolKind::Fairness, aig.fairness().len())),
    ];
    let mut buses = Vec::new();
    let mut first = 0;
    for (unnamed, symbols) in kinds {
        for mut bus in gather(&symbols, unnamed) {
            for member in &mut bus.members {
                *member += first;
            }
            buses.push(bus);
        }
        first += symbols.len();
    }
    buses
}

impl FlatAig {
    /// The hardware for `aig`, as a module named after `name`.
    pub fn new(aig: Aig, name: &str) -> Self {
        Self::with_reset(aig, name, false)
    }

    pub(super) fn with_reset(aig: Aig, name: &str, reset: bool) -> Self {
        let mut inputs = gather(&symbols(&aig, SymbolKind::Input, aig.inputs()), "inputs");
        let mut outputs = output_buses(&aig);
        let mut namespace = Namespace::default();
        if !aig.latches().is_empty() {
            namespace.reserve("clk");
        }
        let has_constant = aig.latches().iter().any(|latch| latch.init.is_some());
        if reset && (has_constant || aig.reset_functions().len() > 0) {
            namespace.reserve("rst");
        }
        // Symbols that are legal as they stand choose first.
        let mut ports: Vec<_> = inputs.iter_mut().chain(&mut outputs).collect();
        ports.sort_by_cached_key(|bus| !bus.is_symbol || legalize(&bus.name) != bus.name);
        let mut warnings = Vec::new();
        for bus in ports {
            let wish = std::mem::take(&mut bus.name);
            bus.name = namespace.claim(&wish);
            if bus.is_symbol && bus.name != wish {
                warnings.push(format!("the symbol {wish:?} is the port `{}`", bus.name));
            }
        }
        let name = namespace.claim(name);
        Self { aig, name, inputs, outputs, warnings, stimulus: None, reset, properties: false }
    }

    /// The circuit.
    pub fn aig(&self) -> &Aig {
        &self.aig
    }

    /// A register for each named bus of latches, and for each other latch.
    fn latch_buses(&self) -> Vec<Bus> {
        let latches = self.aig.latches();
        let mut buses = Vec::new();
        for bus in gather(&symbols(&self.aig, SymbolKind::Latch, latches.len()), "") {
            let has_init = |&member: &usize| latches[member].init.is_some();
            let is_alike = |member| has_init(member) == has_init(&bus.members[0]);
            if bus.is_symbol && bus.members.iter().all(is_alike) {
                buses.push(bus);
                continue;
            }
            for member in bus.members {
                let name = self.aig.symbol(SymbolKind::Latch, member);
                let name = name.map_or_else(|| format!("latch{member}"), str::to_owned);
                buses.push(Bus { name, is_symbol: true, members: vec![member] });
            }
        }
        buses
    }

    /// Whether each variable is read more than once, and so deserves a name.
    fn shared_variables(&self, outputs: &[Lit]) -> Vec<bool> {
        let aig = &self.aig;
        let mut reads = vec![0u8; 1 + aig.inputs() + aig.latches().len() + aig.gates().len()];
        let next_states = aig.latches().iter().map(|latch| latch.next);
        let resets = aig.reset_functions().map(|(_, function)| function);
        let others = aig.gates().iter().flatten().chain(outputs).copied();
        for literal in others.chain(next_states).chain(resets) {
            reads[literal.var()] = reads[literal.var()].saturating_add(1);
        }
        reads.into_iter().map(|count| count > 1).collect()
    }

    /// Has each latch with a reset function show that function until the first edge. A function may
    /// read any gate, so this returns a wire for each, to drive once the gates exist.
    fn show_reset_functions(&self, m: &Module, latches: &mut [Sig]) -> Vec<Sig> {
        let wires: Vec<_> = self.aig.reset_functions().map(|_| m.wire(bit())).collect();
        if wires.is_empty() {
            return wires;
        }
        let is_first = m.delay(lit(0, 1)).named("first_cycle");
        if self.reset {
            is_first.reset(1);
        } else {
            is_first.init(1);
        }
        for ((latch, _), &wire) in self.aig.reset_functions().zip(&wires) {
            latches[latch] = is_first.mux(wire, latches[latch]);
        }
        wires
    }

    /// Adds a variable for each gate.
    fn add_gates(&self, variables: &mut Vec<Sig>, outputs: &[Lit]) {
        let shared = self.shared_variables(outputs);
        for &[a, b] in self.aig.gates() {
            let gate = signal(variables, a) & signal(variables, b);
            let variable = variables.len();
            variables.push(if shared[variable] {
                gate.named(&format!("n{variable}"))
            } else {
                gate
            });
        }
    }

    /// Gives the register of a bus of latches its next value, and its initial one if it has any.
    fn drive_latches(&self, bus: &Bus, register: Sig, variables: &[Sig]) {
        let latches = self.aig.latches();
        register.next(pack(variables, bus, |member| latches[member].next));
        if latches[bus.members[0]].init.is_none() {
            return;
        }
        let start = pack(variables, bus, |member| {
            if latches[member].init == Some(true) { Lit::TRUE } else { Lit::FALSE }
        });
        if self.reset {
            register.reset(start);
        } else {
            register.init(start);
        }
    }

    fn state_properties(&self, m: &Module, variables: &[Sig]) {
        let aig = &self.aig;
        // Before version 1.9 had bad states, the outputs stood for them.
        let bad = if aig.bad().is_empty() { aig.outputs() } else { aig.bad() };
        for (index, &literal) in aig.constraints().iter().enumerate() {
            m.assume(&format!("constraint {index}"), signal(variables, literal));
        }
        for (index, &literal) in bad.iter().enumerate() {
            m.assert(&format!("bad state {index} is not reached"), !signal(variables, literal));
        }
    }
}

/// A literal's value, given a signal for each variable.
pub(super) fn signal(variables: &[Sig], literal: Lit) -> Sig {
    let variable = variables[literal.var()];
    if literal.is_negated() { !variable } else { variable }
}

/// The word that has a `literal` for each member of a bus.
fn pack(variables: &[Sig], bus: &Bus, literal: impl Fn(usize) -> Lit) -> Sig {
    let bits: Vec<_> =
        bus.members.iter().map(|&member| signal(variables, literal(member))).collect();
    bits.pack()
}

/// Puts each bit of a bus's `word` in its member's place.
fn spread(bus: &Bus, word: Sig, places: &mut [Sig]) {
    for (&member, bit) in bus.members.iter().zip(word.chunks(1)) {
        places[member] = bit;
    }
}

impl Design for FlatAig {
    type Io = FlatAigIo;

    fn name(&self) -> String {
        self.name.clone()
    }

    fn about(&self) -> String {
        let gates = self.aig.gates().len();
        let latches = self.aig.latches().len();
        format!(
            "An AIGER circuit of {gates} AND gates and {latches} latches. Wire nK is its variable K."
        )
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn io(&self) -> FlatAigIo {
        let port = |bus: &Bus| (bus.name.clone(), bits(bus.members.len() as u32));
        let ports = |buses: &[Bus]| Record(buses.iter().map(port).collect());
        FlatAigIo { inputs: ports(&self.inputs), outputs: ports(&self.outputs) }
    }

    fn build(&self, m: &Module, io: FlatAigIo) {
        let aig = &self.aig;
        let first_latch = 1 + self.aig.inputs();
        let mut variables = vec![lit(0, 1); first_latch + aig.latches().len()];
        let Record(input_ports) = io.inputs;
        for (bus, (_, port)) in self.inputs.iter().zip(input_ports) {
            spread(bus, port, &mut variables[1..]);
        }
        let latches = self.latch_buses();
        let mut registers = Vec::new();
        for bus in &latches {
            let register = m.reg(bits(bus.members.len() as u32)).named(&bus.name);
            spread(bus, register, &mut variables[first_latch..]);
            registers.push(register);
        }
        let reset_wires = self.show_reset_functions(m, &mut variables[first_latch..]);
        for (index, state) in variables[first_latch..].chunks(LATCHES_PER_PROBE).enumerate() {
            m.probe(&format!("latches{index}"), state.to_vec().pack());
        }

        let outputs = aig.observed();
        self.add_gates(&mut variables, &outputs);
        for ((_, function), wire) in aig.reset_functions().zip(reset_wires) {
            wire.drive(signal(&variables, function));
        }
        let Record(output_ports) = io.outputs;
        for (bus, (_, port)) in self.outputs.iter().zip(output_ports) {
            port.drive(pack(&variables, bus, |member| outputs[member]));
        }
        for (bus, register) in latches.iter().zip(registers) {
            self.drive_latches(bus, register, &variables);
        }
        if self.properties {
            self.state_properties(m, &variables);
        }
    }
}
