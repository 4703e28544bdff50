//! Turns tasks into instructions, and gives each value a register, a slot or both.

use gatesmith_frontend::aiger::plan::{Network, Node, Pool};

use super::assembler::{Assembler, Operand, Register, Unit};
use crate::layout::{Slot, by_first_use};
use crate::straight::{Stay, Task};

/// The slots of the constants. The code fills the second.
const FALSE: Slot = 0;
pub(super) const TRUE: Slot = 1;

/// Each signal has a slot of its own. What is spilled lies from `end` on.
pub(super) struct Slots {
    pub inputs: Vec<Slot>,
    pub latches: Vec<Slot>,
    pub observed: Vec<Slot>,
    pub end: Slot,
}

impl Slots {
    pub(super) fn new(network: &Network, tasks: &[Task]) -> Self {
        let mut pool = Pool::starting_at(TRUE + 1);
        let inputs = network.inputs().map(|_| pool.take()).collect();
        let observed = network.observed.iter().map(|_| pool.take()).collect();
        let first_latch = network.latches().start;
        let met = tasks.iter().flat_map(|&task| match task {
            Task::Commit(index) => [first_latch + index, 0, 0, 0],
            _ => task.touches(network),
        });
        let mut latches = vec![FALSE; network.latches().len()];
        for latch in by_first_use(network, met) {
            latches[(latch - first_latch) as usize] = pool.take();
        }
        Self { inputs, latches, observed, end: pool.end }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    register: Option<Register>,
    slot: Option<Slot>,
    /// What is kept is its inverse, as a result never is.
    pub is_inverse: bool,
    pub is_result: bool,
}

pub(super) struct Writer<'a> {
    network: &'a Network,
    slots: &'a Slots,
    pub values: Vec<Value>,
    /// A bit for each register.
    pub free: u32,
    spills: Pool,
    pub assembler: Assembler,
}

impl<'a> Writer<'a> {
    pub(super) fn new(network: &'a Network, slots: &'a Slots, mut assembler: Assembler) -> Self {
        let mut values = vec![Value::default(); network.size()];
        let given = [FALSE].iter().chain(&slots.inputs).chain(&slots.latches);
        for (value, &slot) in values.iter_mut().zip(given) {
            value.slot = Some(slot);
        }
        for &node in network.observed.iter().chain(&network.next_state) {
            values[node as usize].is_result = true;
        }
        if assembler.unit == Unit::Avx2 {
            assembler.ones(0);
            assembler.store(TRUE, 0);
        }
        let free = u32::MAX >> (32 - assembler.unit.registers());
        Self { network, slots, values, free, spills: Pool::starting_at(slots.end), assembler }
    }

    pub(super) fn add_block(&mut self, tasks: &[Task], stays: &[[Stay; 4]]) {
        for (&task, &stays) in tasks.iter().zip(stays) {
            self.perform(task, stays);
        }
        self.assembler.end_block();
    }

    fn perform(&mut self, task: Task, stays: [Stay; 4]) {
        let touched = task.touches(self.network);
        let operands = touched.into_iter().zip(stays).take(3).filter(|&(node, _)| node != 0);
        // The registers that are free once the operands have been read.
        let mut spent = 0;
        for (node, stay) in operands.clone() {
            if stay == Stay::Register || !matches!(task, Task::Compute(_)) {
                self.load(node);
            }
            if stay != Stay::Register {
                spent |= self.values[node as usize].register.map_or(0, |register| 1 << register);
            }
        }
        match task {
            Task::Compute(node) => {
                // The result may take an operand's register.
                for (operand, _) in operands.clone().filter(|&(_, stay)| stay == Stay::Memory) {
                    self.spill(operand);
                }
                self.compute(node, spent);
            }
            Task::Observe(index) => self.hand_over(touched[0], self.slots.observed[index as usize]),
            Task::Commit(index) => self.hand_over(touched[0], self.slots.latches[index as usize]),
        }
        self.free |= spent;
        operands.for_each(|(node, stay)| self.leave(node, stay));
        if let Task::Compute(node) = task {
            self.settle(node, stays[3]);
        }
    }

    /// Keeps a new value's register, or moves the value to a slot.
    fn settle(&mut self, node: Node, stay: Stay) {
        let register = self.values[node as usize].register.expect("it has just been computed");
        self.free |= 1 << register;
        match stay {
            Stay::Register => self.free &= !(1 << register),
            Stay::Near | Stay::Memory => self.spill(node),
            Stay::Nowhere => {}
        }
        self.leave(node, stay);
    }

    fn leave(&mut self, node: Node, stay: Stay) {
        if stay != Stay::Register {
            self.values[node as usize].register = None;
        }
        if stay == Stay::Nowhere {
            self.give_up_slot(node);
        }
    }

    fn give_up_slot(&mut self, node: Node) {
        let slot = self.values[node as usize].slot.take();
        self.spills.free.extend(slot.filter(|&slot| slot >= self.slots.end));
    }

    /// A result's slot keeps it for the rest of the cycle, so it needs no other.
    fn hand_over(&mut self, node: Node, slot: Slot) {
        let register = self.load(node);
        self.assembler.store(slot, register);
        self.give_up_slot(node);
        self.values[node as usize].slot = Some(slot);
    }

    fn spill(&mut self, node: Node) {
        let value = &mut self.values[node as usize];
        if let (None, Some(register)) = (value.slot, value.register) {
            self.assembler.store(*value.slot.insert(self.spills.take()), register);
        }
    }

    /// The lowest of the registers that are free or `spent`.
    pub(super) fn take_register(&mut self, spent: u32) -> Register {
        let register = (self.free | spent).trailing_zeros() as Register;
        assert!(
            register < self.assembler.unit.registers(),
            "no more values stay in registers than fit"
        );
        self.free &= !(1 << register);
        register
    }

    pub(super) fn operand(&self, node: Node) -> Operand {
        let Value { register, slot, .. } = self.values[node as usize];
        register.map(Operand::Register).or(slot.map(Operand::Slot)).expect("it is kept somewhere")
    }

    fn load(&mut self, node: Node) -> Register {
        let register = self.in_register(self.operand(node));
        *self.values[node as usize].register.insert(register)
    }

    /// Its own register, or a free one with a copy.
    pub(super) fn in_register(&mut self, operand: Operand) -> Register {
        if let Operand::Register(register) = operand {
            return register;
        }
        let register = self.take_register(0);
        self.assembler.copy(register, operand);
        register
    }

    fn compute(&mut self, node: Node, spent: u32) {
        let free = self.free;
        let op = self.network.op(node);
        let register = match self.assembler.unit {
            Unit::Avx2 => self.binary(node, op, spent),
            Unit::Avx512 => self.ternary(op, spent),
        };
        // Any that it took are free again, and `settle` decides on the result's.
        self.free = free;
        self.values[node as usize].register = Some(register);
    }
}
