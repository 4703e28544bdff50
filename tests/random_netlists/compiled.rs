//! Machine code against the interpreter, where the other tests do not take it: on inputs that seldom
//! change, so that logic rests, and on rows of like modules, which share vectors.

use gatesmith::prelude::*;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::batch::{Batch, Simulator};
use crate::common::adhoc;
use crate::operators::{OPERATORS, Signals};
use crate::recipe::value;
use crate::seeds;

/// Few enough that each part of them has a flag of its own.
const NETLISTS_TOGETHER: u64 = 10;

/// Pokes each input now and then, and compares the outputs in each half of a cycle. The code is
/// made from a sample of the first `edges`, and runs for as many cycles.
fn compare<Io>(circuit: &Circuit<Io>, inputs: &[Sig], outputs: &[Sig], seed: u64, edges: u64) {
    let start = |simulator: Simulator| simulator.options().random_start().start(circuit).unwrap();
    let mut sims = [Simulator::Interpreter, Simulator::Compiled(edges)].map(start);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    for half in 0..4 * edges {
        for &port in inputs {
            if rng.random_ratio(1, 20) {
                let value = value(&mut rng, port.width());
                sims.iter_mut().for_each(|sim| sim.poke(port, value.clone()).unwrap());
            }
        }
        for (index, &port) in outputs.iter().enumerate() {
            let [expected, found] = sims.each_mut().map(|sim| sim.peek_wide(port).unwrap());
            assert_eq!(found, expected, "seed {seed}, output {index}, half cycle {half}");
        }
        for sim in &mut sims {
            if half % 2 == 0 { sim.rise() } else { sim.fall() }.unwrap();
        }
    }
}

#[test]
fn logic_that_rests_wakes_when_it_must() {
    for first in seeds(3_000_000..3_000_040).step_by(NETLISTS_TOGETHER as usize) {
        let batch = Batch::new(first..first + NETLISTS_TOGETHER);
        let io = batch.circuit.io();
        let inputs: Vec<_> = io.iter().flat_map(|ports| ports.inputs.clone()).collect();
        let outputs: Vec<_> = io.iter().flat_map(|ports| ports.outputs.clone()).collect();
        compare(&batch.circuit, &inputs, &outputs, first, 200);
    }
}

const CELLS: u32 = 19;
const WIDTHS: [u32; 8] = [1, 1, 3, 8, 11, 15, 16, 16];

/// Random logic on narrow registers, its neighbour's, and what all cells share.
struct Cell {
    seed: u64,
}

#[derive(Clone, Bundle)]
struct CellIo {
    #[input]
    shared: Vec<Sig>,
    #[input]
    position: Sig,
    #[input]
    before: Vec<Sig>,
    after: Vec<Sig>,
}

fn shared() -> Vec<Sig> {
    [1, 7, 40].map(bits).into()
}

impl Design for Cell {
    type Io = CellIo;

    fn io(&self) -> CellIo {
        let registers = Vec::from(WIDTHS.map(bits));
        CellIo { shared: shared(), position: bits(5), before: registers.clone(), after: registers }
    }

    fn build(&self, m: &Module, io: CellIo) {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let registers = WIDTHS.map(|width| m.reg(bits(width)));
        let mut nets = [&registers[..], &io.before, &io.shared, &[io.position]].concat();
        for (register, output) in registers.into_iter().zip(io.after) {
            let mut next = register;
            for _ in 0..rng.random_range(1..4) {
                let [b, c] = [(); 2].map(|()| *nets.choose(&mut rng).unwrap());
                let operands = if rng.random() { [next, b, c] } else { [b, next, c] };
                let operator = OPERATORS.choose(&mut rng).unwrap();
                next = (operator.build)(&Signals::new(operands, rng.random_range(0..20)));
                next = next.resize(next.width().clamp(1, 20));
                nets.push(next);
            }
            // That keeps it from settling at a constant.
            let stirred = next.resize(register.width()) + io.position.resize(register.width());
            let enable =
                (nets.choose(&mut rng).unwrap().bit(0) | io.position.bit(0)) & io.shared[0];
            register.next(enable.mux(stirred, register));
            output.drive(register);
        }
    }
}

#[derive(Clone, Bundle)]
struct RowIo {
    #[input]
    inputs: Vec<Sig>,
    outputs: Vec<Sig>,
}

/// Cells in a row, each with the logic of its `seed`. They share what `share` makes of the inputs.
fn row(seed: impl Fn(u32) -> u64, share: fn(&Module, &[Sig]) -> Vec<Sig>) -> Circuit<RowIo> {
    let outputs = WIDTHS.repeat(CELLS as usize).into_iter().map(bits).collect();
    let design = adhoc(RowIo { inputs: shared(), outputs }, |m, io: RowIo| {
        let shared = share(m, &io.inputs);
        let mut link = Vec::from(WIDTHS.map(|width| io.inputs[2].truncate(width)));
        for (position, outputs) in (0..CELLS).zip(io.outputs.chunks(WIDTHS.len())) {
            let cell = m.instance(&Cell { seed: seed(position) });
            cell.shared.drive(&shared);
            cell.position.drive(position);
            cell.before.drive(link);
            outputs.to_vec().drive(&cell.after);
            link = cell.after;
        }
    });
    elaborate(&design).unwrap()
}

#[test]
fn like_cells_share_vectors() {
    for seed in seeds(0..20) {
        let circuit = row(|_| seed, |_, inputs| inputs.to_vec());
        let RowIo { inputs, outputs } = circuit.io();
        compare(&circuit, &inputs, &outputs, seed, 10);
    }
}

/// An enable that seldom changes, and a word of a RAM, both of which follow from a busy counter.
fn seldom(m: &Module, inputs: &[Sig]) -> Vec<Sig> {
    let count = m.reg(bits(7)).init(0);
    count.next(count + 1);
    let ram = m.memory(count, 2);
    m.when(count.truncate(5).eq(7), || ram.write(count.msb(), count));
    vec![(count * 5).truncate(4).eq(3), ram.read_async(inputs[0]), inputs[2]]
}

#[test]
fn a_rare_change_in_busy_logic_wakes_its_readers() {
    for seed in seeds(0..3) {
        let circuit = row(|position| seed << 8 | u64::from(position), seldom);
        let RowIo { inputs, outputs } = circuit.io();
        compare(&circuit, &inputs, &outputs, seed, 200);
    }
}

#[test]
fn a_write_wakes_what_follows_from_a_ram() {
    let design = adhoc(RowIo { inputs: shared(), outputs: vec![bits(7)] }, |m, io: RowIo| {
        let word = seldom(m, &io.inputs)[1];
        io.outputs[0].drive((0..300).fold(word, |mixed, _| mixed * 3 + word));
    });
    let circuit = elaborate(&design).unwrap();
    let RowIo { inputs, outputs } = circuit.io();
    compare(&circuit, &inputs, &outputs, 0, 200);
}
