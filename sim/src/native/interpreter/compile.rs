//! From the netlist to the interpreter's program.

use gatesmith_dsl::netlist::{BinaryOp, Clocked, Flat, Memory, Node, NodeId, Op, Reduction, Usage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::narrow::{Code, Instruction};
use super::wide::WideOp;
use super::{AsyncReset, Edge, Interpreter, Load, Ram, RamWrite, Slot};
use crate::native::prepare::Prepared;
use crate::words;

struct Compiler<'a> {
    design: &'a Prepared,
    flat: &'a Flat,
    interpreter: Interpreter,
    follows_input: Vec<bool>,
    /// Where the state that has no power-up value comes from, unless it is zero.
    noise: Option<ChaCha8Rng>,
}

impl Interpreter {
    /// With a seed, what has no power-up value starts at random.
    pub(crate) fn new(design: &Prepared, seed: Option<u64>) -> Self {
        let flat = &design.flat;
        let count = flat.nodes.len();
        let mut compiler = Compiler {
            design,
            flat,
            interpreter: Self { slots: vec![Slot::default(); count], ..Self::default() },
            follows_input: vec![false; count],
            noise: seed.map(noise),
        };
        for &id in &flat.sorted {
            compiler.node(id);
        }
        compiler.interpreter.pins = design.pins.iter().map(|&pin| compiler.slot(pin)).collect();
        compiler.interpreter.edges.resize_with(design.edge_count(), Edge::default);
        compiler.registers();
        compiler.memories();
        let mut interpreter = compiler.interpreter;
        drop_unread(&mut interpreter);
        interpreter
    }
}

impl Compiler<'_> {
    fn slot(&self, id: NodeId) -> Slot {
        self.interpreter.slots[id.index()]
    }

    /// The first word of a node's value.
    fn word(&self, id: NodeId) -> u32 {
        self.slot(id).start
    }

    fn node(&mut self, id: NodeId) {
        let Node { op, width } = &self.flat.nodes[id.index()];
        let mut follows_input = matches!(op, Op::Input(_));
        let mut widest = *width;
        op.for_each_operand(|operand| {
            follows_input |= self.follows_input[operand.index()];
            widest = widest.max(self.slot(operand).width);
        });
        self.follows_input[id.index()] = follows_input;
        if let Op::Pass(source) = *op {
            self.interpreter.slots[id.index()] = self.slot(source);
            return;
        }
        let result = Slot { start: self.interpreter.values.len() as u32, width: *width };
        self.interpreter.values.resize(result.words().end, 0);
        self.interpreter.slots[id.index()] = result;
        match *op {
            Op::Input(_) | Op::Register(_) => {}
            Op::Const(ref constant) => {
                words::store(&mut self.interpreter.values[result.words()], &constant.value)
            }
            Op::Slice(source, low) if low % 64 + width <= 64 => {
                let word = self.slot(source).start + low / 64;
                self.emit(id, Code::Slice, *width, [word, word, low % 64]);
            }
            _ if widest <= 64 => self.narrow(id),
            _ => {
                let mut operands = Vec::new();
                op.for_each_operand(|operand| operands.push(self.slot(operand)));
                self.emit(id, Code::Wide, 64, [0, 0, self.interpreter.wide_ops.len() as u32]);
                self.interpreter.wide_ops.push(WideOp { op: op.clone(), operands, result });
            }
        }
    }

    fn emit(&mut self, id: NodeId, code: Code, width: u32, [a, b, c]: [u32; 3]) {
        let instruction =
            Instruction { code, spare: (64 - width) as u8, result: self.slot(id).start, a, b, c };
        match self.follows_input[id.index()] {
            true => self.interpreter.input_logic.push(instruction),
            false => self.interpreter.state_logic.push(instruction),
        }
    }

    fn emit_unary(&mut self, id: NodeId, code: Code, width: u32, a: NodeId) {
        self.emit_binary(id, code, width, a, a);
    }

    fn emit_binary(&mut self, id: NodeId, code: Code, width: u32, a: NodeId, b: NodeId) {
        self.emit(id, code, width, [self.word(a), self.word(b), 0]);
    }

    fn narrow(&mut self, id: NodeId) {
        let node = &self.flat.nodes[id.index()];
        let width = node.width;
        match node.op {
            Op::Not(a) => self.emit_unary(id, Code::Not, width, a),
            Op::Repeat(a) => self.emit_unary(id, Code::Repeat, width, a),
            Op::Read { memory, address, .. } => {
                let address = self.word(address);
                self.emit(id, Code::Read, width, [address, address, memory]);
            }
            Op::Mux(condition, high, low) => {
                let operands = [self.word(high), self.word(low), self.word(condition)];
                self.emit(id, Code::Mux, width, operands);
            }
            Op::Reduce(Reduction::And, a) => self.emit_unary(id, Code::All, self.slot(a).width, a),
            Op::Reduce(Reduction::Or, a) => self.emit_unary(id, Code::Any, 1, a),
            Op::Reduce(Reduction::Xor, a) => self.emit_unary(id, Code::Parity, 1, a),
            Op::Binary(BinaryOp::And, a, b) => self.and(id, width, a, b),
            Op::Binary(op, a, b) => self.emit_binary(id, code_of(op), self.slot(a).width, a, b),
            Op::Concat(ref parts) => self.concat(id, parts),
            _ => unreachable!("`node` deals with the rest"),
        }
    }

    /// An AND, which absorbs the inversions of its operands.
    fn and(&mut self, id: NodeId, width: u32, a: NodeId, b: NodeId) {
        let inverted = |id: NodeId| match self.flat.nodes[id.index()].op {
            Op::Not(inner) => Some(inner),
            _ => None,
        };
        match (inverted(a), inverted(b)) {
            (Some(a), Some(b)) => self.emit_binary(id, Code::Nor, width, a, b),
            (Some(a), None) => self.emit_binary(id, Code::AndNot, width, b, a),
            (None, Some(b)) => self.emit_binary(id, Code::AndNot, width, a, b),
            (None, None) => self.emit_binary(id, Code::And, width, a, b),
        }
    }

    fn concat(&mut self, id: NodeId, parts: &[NodeId]) {
        let mut so_far = self.word(parts[0]);
        let mut low = self.slot(parts[0]).width;
        for &part in &parts[1..] {
            self.emit(id, Code::Join, 64, [so_far, self.word(part), low]);
            so_far = self.word(id);
            low += self.slot(part).width;
        }
    }

    fn edge_of(&mut self, clocked: Clocked) -> &mut Edge {
        &mut self.interpreter.edges[self.design.edge_of(clocked)]
    }

    fn registers(&mut self) {
        for register in &self.flat.registers {
            let slot = self.slot(register.node);
            let next = self.slot(register.next);
            let value = &mut self.interpreter.values[slot.words()];
            match (&register.init, &mut self.noise) {
                (Some(init), _) => words::store(value, init),
                (None, Some(noise)) => scramble(value, slot.width, noise),
                (None, None) => {}
            }
            if let Some(reset) = register.async_reset {
                let active = self.word(reset.signal) as usize;
                let value = self.slot(reset.value);
                self.interpreter.async_resets.push(AsyncReset { active, register: slot, value });
            }
            let edge = self.edge_of(register.clock);
            for (to, from) in slot.words().zip(next.words()) {
                edge.loads.push(Load { register: to as u32, next: from as u32 });
            }
        }
    }

    fn memories(&mut self) {
        for (index, memory) in self.flat.memories.iter().enumerate() {
            let mut ram = Ram { words: Vec::new(), stride: words::count(memory.width) };
            if memory.usage != Usage::Dead {
                ram.words = self.initial_contents(memory);
                for write in &memory.writes {
                    let compiled = RamWrite {
                        ram: index,
                        enable: self.word(write.enable) as usize,
                        address: self.word(write.address) as usize,
                        data: self.slot(write.data),
                        low: write.low,
                    };
                    self.edge_of(write.clock).writes.push(compiled);
                }
            }
            self.interpreter.rams.push(ram);
        }
    }

    fn initial_contents(&mut self, memory: &Memory) -> Vec<u64> {
        let stride = words::count(memory.width);
        let mut contents = vec![0; memory.depth as usize * stride];
        if let Some(init) = &memory.init {
            for (word, value) in contents.chunks_mut(stride).zip(init) {
                words::store(word, value);
            }
        } else if let Some(noise) = &mut self.noise {
            for word in contents.chunks_mut(stride) {
                scramble(word, memory.width, noise);
            }
        }
        contents
    }
}

/// Numbers of its own, which share nothing with those that a test draws from the same seed.
fn noise(seed: u64) -> ChaCha8Rng {
    let mut noise = ChaCha8Rng::seed_from_u64(seed);
    noise.set_stream(1);
    noise
}

fn scramble(value: &mut [u64], width: u32, noise: &mut ChaCha8Rng) {
    noise.fill(value);
    words::trim(value, width);
}

fn code_of(op: BinaryOp) -> Code {
    match op {
        BinaryOp::And => Code::And,
        BinaryOp::Or => Code::Or,
        BinaryOp::Xor => Code::Xor,
        BinaryOp::Add => Code::Add,
        BinaryOp::Sub => Code::Sub,
        BinaryOp::Mul | BinaryOp::SignedMul => Code::Mul,
        BinaryOp::Div => Code::Div,
        BinaryOp::Rem => Code::Rem,
        BinaryOp::Shl => Code::Shl,
        BinaryOp::Shr => Code::Shr,
        BinaryOp::SignedShr => Code::SignedShr,
        BinaryOp::Eq => Code::Eq,
        BinaryOp::Ne => Code::Ne,
        BinaryOp::Lt => Code::Lt,
        BinaryOp::Le => Code::Le,
        BinaryOp::SignedLt => Code::SignedLt,
    }
}

/// Removes the inversions that every reader has absorbed.
fn drop_unread(interpreter: &mut Interpreter) {
    let mut read = vec![false; interpreter.values.len()];
    let mut mark = |word: u32| read[word as usize] = true;
    for instruction in interpreter.state_logic.iter().chain(&interpreter.input_logic) {
        mark(instruction.a);
        mark(instruction.b);
        if let Code::Mux = instruction.code {
            mark(instruction.c);
        }
    }
    let operands = interpreter.wide_ops.iter().flat_map(|op| &op.operands);
    for slot in operands.chain(&interpreter.pins) {
        mark(slot.start);
    }
    for edge in &interpreter.edges {
        for load in &edge.loads {
            mark(load.next);
        }
        for write in &edge.writes {
            mark(write.enable as u32);
            mark(write.address as u32);
            mark(write.data.start);
        }
    }
    for program in [&mut interpreter.state_logic, &mut interpreter.input_logic] {
        program.retain(|step| !matches!(step.code, Code::Not) || read[step.result as usize]);
    }
}
